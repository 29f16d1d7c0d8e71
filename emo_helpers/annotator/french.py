"""Turn the network's scores into labels, units and experiencers that agree with each other."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from emo_helpers.annotator.splitting import Span
from emo_helpers.annotator.windows import Segment
from emo_helpers.document import Experiencer, Sentence, Unit
from emo_helpers.labels import CATEGORIES, LABELS, MODES, TYPES, with_implied

# What the network says of each token: in a unit of which mode, of which category, and felt by whom.
TAGS = (*MODES, *CATEGORIES)
UNNAMED = (None, "writer", "doxa")  # the first links; the others point at the window's tokens

UNIT_EDGE = 0.3  # a unit spreads over the words that score this share of the sentence's best
UNIT_PEAK = 0.8  # and its own best word must score this share
SECOND_CATEGORY = 0.7  # a unit has each category that scores this share of its best
MENTION_EDGE = 0.3

Who = Span | str | None


@dataclass(frozen=True)
class Reading:
    """The network's probabilities for one segment."""

    segment: Segment
    scores: np.ndarray  # (label,)
    tags: np.ndarray  # (token, tag)
    links: np.ndarray  # (token, unnamed + window token)
    window: np.ndarray  # (window token, 2): offsets in the text


@dataclass(frozen=True)
class Found:
    """A unit, before its experiencer has an index."""

    span: Span
    mode: str | None
    categories: list[str]
    who: Who


def choose_labels(scores: Mapping[str, float], thresholds: Mapping[str, float]) -> set[str]:
    """Apply thresholds under the corpus's rules.

    An emotional sentence has a category, and any category but "other" has a mode. Where none passes its threshold,
    the closest does. Types follow from the categories.
    """

    def passing(labels: Sequence[str]) -> set[str]:
        passed = {label for label in labels if scores[label] >= thresholds[label]}
        return passed or {max(labels, key=lambda label: scores[label] / thresholds[label])}

    if scores["emotional"] < thresholds["emotional"]:
        return set()
    categories = passing(CATEGORIES)
    return with_implied(categories | (set() if categories == {"other"} else passing(MODES)))


def decode(
    text: str, span: Span, readings: Sequence[Reading], thresholds: Mapping[str, float]
) -> tuple[Sentence, list[Found]]:
    """Decode one sentence. Merging its units gives exactly its labels, as in the corpus."""
    best = np.max([reading.scores for reading in readings], axis=0) if readings else np.zeros(len(LABELS))
    scores = dict(zip(LABELS, best.astype(float).round(4).tolist(), strict=True))
    on = choose_labels(scores, thresholds)
    modes, types, categories = ([label for label in group if label in on] for group in (MODES, TYPES, CATEGORIES))
    sentence = Sentence(*span, text[span[0] : span[1]], bool(on), modes, types, categories, scores)
    return sentence, _units(text, readings, modes, categories) if on else []


def _units(text: str, readings: Sequence[Reading], modes: list[str], categories: list[str]) -> list[Found]:
    offsets = np.concatenate([reading.segment.offsets for reading in readings])
    tags = np.concatenate([reading.tags for reading in readings])
    words = _words(text, offsets) or [(np.arange(len(offsets)), readings[0].segment.sentence)]

    def stretches(tag: str) -> Iterator[tuple[np.ndarray, Span]]:
        scores = np.array([tags[tokens, TAGS.index(tag)].mean() for tokens, _ in words])
        for first, last in _runs(scores >= UNIT_EDGE * scores.max()):
            if scores[first : last + 1].max() >= UNIT_PEAK * scores.max():
                tokens, spans = zip(*words[first : last + 1], strict=True)
                yield np.concatenate(tokens), (spans[0][0], spans[-1][1])

    found = [Found(span, None, ["other"], None) for _, span in stretches("other")] if "other" in categories else []
    named = [category for category in categories if category != "other"]
    if spans := [(mode, tokens, span) for mode in modes for tokens, span in stretches(mode)]:
        fit = np.array([tags[tokens].mean(axis=0)[[TAGS.index(name) for name in named]] for _, tokens, _ in spans])
        has = (fit >= SECOND_CATEGORY * fit.max(axis=1, keepdims=True)) | (fit == fit.max(axis=0))
        for (mode, tokens, span), flags in zip(spans, has, strict=True):
            chosen = [name for name, flag in zip(named, flags, strict=True) if flag]
            found.append(Found(span, mode, chosen, _who(text, readings, tokens)))
    return sorted(found, key=lambda unit: unit.span)


def _who(text: str, readings: Sequence[Reading], tokens: np.ndarray) -> Who:
    """Follow the links of a unit's tokens, within the window in which it starts."""
    for reading in readings:
        if tokens[0] < len(reading.links):
            break
        tokens = tokens - len(reading.links)
    links = reading.links[tokens[tokens < len(reading.links)]].mean(axis=0)
    unnamed, pointed = links[: len(UNNAMED)], links[len(UNNAMED) :]
    candidates: list[tuple[float, Who]] = list(zip(unnamed.tolist(), UNNAMED, strict=True))
    if words := _words(text, reading.window):
        scores = np.array([pointed[word].mean() for word, _ in words])
        for first, last in _runs(scores >= MENTION_EDGE * scores.max()):
            mass = sum(pointed[word].sum() for word, _ in words[first : last + 1])
            candidates.append((mass, (words[first][1][0], words[last][1][1])))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _words(text: str, offsets: np.ndarray) -> list[tuple[np.ndarray, Span]]:
    """Group tokens into words and punctuation marks, so that no span ends inside a word or before its accent."""
    words: list[tuple[list[int], Span]] = []
    for token, (start, end) in enumerate(offsets.tolist()):
        piece = text[start:end]
        if not piece.strip():
            continue
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        while end < len(text) and _is_accent(text[end]):
            end += 1
        if words and _same_word(text, words[-1][1][1], start):
            tokens, (start, earlier_end) = words.pop()
            words.append(([*tokens, token], (start, max(end, earlier_end))))
        else:
            words.append(([token], (start, end)))
    return [(np.array(tokens), span) for tokens, span in words]


def _is_accent(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Me")


def _same_word(text: str, end: int, start: int) -> bool:
    """Say whether a token that starts at `start` goes on with the word that ends at `end`, soft hyphens aside."""
    unbroken = all(unicodedata.category(character) == "Cf" for character in text[end:start])
    return start < end or (
        unbroken and (text[end - 1].isalnum() or _is_accent(text[end - 1])) and text[start].isalnum()
    )


def _runs(flags: np.ndarray) -> Iterator[tuple[int, int]]:
    """Yield the first and last index of each stretch of true flags."""
    for flag, group in groupby(range(len(flags)), key=flags.__getitem__):
        if flag:
            indices = list(group)
            yield indices[0], indices[-1]


def link(text: str, found: Iterable[Found]) -> tuple[list[Unit], list[Experiencer]]:
    """List each experiencer once, with all that it feels, and point the units at it."""
    index: dict[Span | str, int] = {}
    units = []
    for unit in found:
        number = None if unit.who is None else index.setdefault(unit.who, len(index))
        units.append(Unit(*unit.span, text[unit.span[0] : unit.span[1]], unit.mode, unit.categories, number))
    experiencers = [
        Experiencer(None, None, who, [], [])
        if isinstance(who, str)
        else Experiencer(*who, text[who[0] : who[1]], [], [])
        for who in index
    ]
    for linked in units:
        if linked.experiencer is not None:
            emotions = experiencers[linked.experiencer].emotions
            emotions += [category for category in linked.categories if category not in emotions]
    return units, experiencers
