"""Give each quotation its speaker.

A label settles it. Other turns form a chain (a conditional random field): each candidate's cues are added up, and
so are those for having spoken one or two turns before. One tag can thus settle bare turns on both sides of it.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.pronouns import PRONOUNS, plain
from emo_helpers.annotator.characters.quotes import Speech
from emo_helpers.annotator.characters.speaker_cues import STRANGERS, cued
from emo_helpers.annotator.characters.speaker_turns import Dialogue, Turn, subject_of
from emo_helpers.annotator.splitting import Span

WEIGHTS = Path(__file__).with_suffix(".json")
CANDIDATES = 9  # kept for each turn, the strangers included
SURE_ENOUGH = 0.3  # below this probability, the speaker is unknown
_CLASH = 0.05  # below this probability, the speakers of two turns are not both right
_BLOCK = 4000  # turns in one chain, which bounds the memory

_ARTICLE = re.compile(r"(?:l[ea]|les|une?|the|an?|his|her|[sm](?:on|a)|my)\s|l['’]", re.IGNORECASE)
_THING = re.compile(
    r"\b(?:it|on|voice|voix|sign|letter|note|report|statement|message|text|label|card|headline|paper|book|proverb|article"
    r"|panneau|lettre|rapport|communiqué|texte|journal|livre|proverbe|affiche|billet)\Z"
)


class Voice(NamedTuple):
    """Who speaks and to whom, as characters, and the index of the mention that the tag or label names."""

    speaker: int | None
    addressee: int | None
    tag: int | None


def with_speakers(text: str, quotes: Sequence[Speech], mentions: Sequence[Mention], lang: str) -> list[Mention]:
    """Return the mentions in order, with each label as one mention, and with the subjects of tags that were missed."""
    if not quotes:
        return list(mentions)
    starts = [mention.start for mention in mentions]
    added, replaced = {}, set()
    for quote in quotes:
        found = subject_of(text, quote, mentions, starts)
        if quote.label:
            seen = Mention(0, 0, "name") if found is None else mentions[found]
            added[quote.label] = _noun(text, quote.label)._replace(gender=seen.gender, plural=seen.plural)
            while found is not None and found < len(starts) and starts[found] < quote.label[1]:
                replaced.add(found)
                found += 1
            continue
        if quote.subject and found is not None and _is_stub(mentions[found], quote.subject):
            replaced.add(found)
            found = None
        if quote.subject and found is None and not _THING.search(words := plain(text[slice(*quote.subject)])):
            if pronoun := PRONOUNS[lang].get(words):
                added[quote.subject] = Mention(*quote.subject, "pronoun", pronoun.gender, pronoun.plural)
            elif text[quote.subject[0]].islower():
                added[quote.subject] = Mention(*quote.subject, "description")
            else:
                added[quote.subject] = _noun(text, quote.subject)
    kept = (mention for i, mention in enumerate(mentions) if i not in replaced)
    return sorted([*kept, *added.values()], key=lambda mention: mention.start)


def _is_stub(mention: Mention, subject: Span) -> bool:
    """Say whether only the first word of a subject was tagged, and as a pronoun: "ma" of "ma tante"."""
    return mention.kind == "pronoun" and mention.start == subject[0] and mention.end < subject[1]


def _noun(text: str, span: Span) -> Mention:
    return Mention(*span, "description" if _ARTICLE.match(text, *span) else "name")


def attribute(
    text: str, quotes: Sequence[Speech], mentions: Sequence[Mention], characters: Sequence[int | None], lang: str
) -> list[Voice]:
    """Return the voice of each quotation, given the character of each mention where it is known."""
    if not quotes:
        return []
    starts = [mention.start for mention in mentions]
    tags = [subject_of(text, quote, mentions, starts) for quote in quotes]
    speakers = [
        characters[tag] if quote.label and tag is not None else None for quote, tag in zip(quotes, tags, strict=True)
    ]
    called: list[int | None] = [None] * len(quotes)
    if free := [i for i, quote in enumerate(quotes) if not quote.label]:
        turns = cued(Dialogue(text, [quotes[i] for i in free], mentions, characters, lang))
        for turn, speaker in zip(turns, choose(turns, _weights()), strict=True):
            for i in turn.quotes:
                speakers[free[i]] = speaker
                called[free[i]] = next((who for who in turn.called if who != speaker), None)
    return [Voice(*voice) for voice in zip(speakers, called, tags, strict=True)]


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_text("utf-8"))


def choose(turns: Sequence[Turn], weights: Mapping[str, float]) -> list[int | None]:
    """Return the likeliest speaker of each turn, or None where there is too much doubt."""
    blocks = (turns[start : start + _BLOCK] for start in range(0, len(turns), _BLOCK))
    return [speaker for block in blocks for speaker in _choose(block, weights)]


def _choose(turns: Sequence[Turn], weights: Mapping[str, float]) -> list[int | None]:
    who, scores = shortlist(turns, weights)
    links = np.array([[sum(weights.get(cue, 0.0) for cue in cues) for cues in turn.links] for turn in turns])
    pairs = Chain(who, scores, np.tril(links, -1)).pairs
    chances = pairs.sum(axis=1) * (who >= 0)
    rows, best = np.arange(len(who)), chances.argmax(axis=1)
    is_sure = chances.max(axis=1) >= np.maximum(SURE_ENOUGH, 1 - chances.sum(axis=1))  # likelier than the strangers
    # Someone who has one side of an exchange, but nobody knows which, is the likeliest for every turn of it.
    clashes = (pairs[rows, np.roll(best, 1), best] < _CLASH) & is_sure & np.roll(is_sure, 1) & (rows > 0)
    is_sure &= ~(clashes & np.roll(clashes, -1) | clashes & np.roll(clashes, 1))
    return [one if sure else None for one, sure in zip(who[rows, best].tolist(), is_sure, strict=True)]


def shortlist(turns: Sequence[Turn], weights: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
    """Return the (turn, candidate) characters whose cues score best, and their scores. Empty places cannot win."""
    rows = []
    for turn in turns:
        scored = [(sum([weights.get(cue, 0.0) for cue in cues]), who) for who, cues in turn.cues.items()]
        scored.sort(key=lambda pair: (pair[1] not in STRANGERS, -pair[0]))
        rows.append([*scored, *[(-np.inf, STRANGERS[0])] * (CANDIDATES - len(scored))][:CANDIDATES])
    table = np.array(rows)
    return table[..., 1].astype(np.int64), table[..., 0]


class Chain:
    """The forward-backward algorithm over turns, whose state is the speakers of the last turn and of this one.

    `pairs[t, b, c]` is the probability that turn t - 1 is by its candidate b, and turn t by its candidate c.
    """

    def __init__(self, who: np.ndarray, scores: np.ndarray, links: np.ndarray) -> None:
        self.same = [np.roll(who, lag, 0)[:, :, None] == who[:, None, :] for lag in (1, 2)]
        top = scores.max(axis=1, keepdims=True)
        self.step = np.exp((scores - top)[:, None, :] + self.same[0] * links[:, 0, None, None])
        self.skip = np.exp(self.same[1] * links[:, 1, None, None])
        self.forward, self.backward = np.empty_like(self.step), np.empty_like(self.step)
        totals = np.empty(len(who))
        state = np.full(self.step.shape[1:], 1 / CANDIDATES**2)
        for t, (step, skip) in enumerate(zip(self.step, self.skip, strict=True)):
            state = state.T.dot(skip) * step
            totals[t] = total = state.sum()
            self.forward[t] = state = state / total
        self.step /= totals[:, None, None]
        state = np.ones_like(state)
        for t in reversed(range(len(who))):
            self.backward[t] = state
            state = self.skip[t].dot((self.step[t] * state).T)
        self.pairs = self.forward * self.backward
        self.log_total = float(np.log(totals).sum() + top.sum())
