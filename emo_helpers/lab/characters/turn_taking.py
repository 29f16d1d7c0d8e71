"""Fit the weights with which the annotator gives a quotation its speaker, on training texts alone.

    python -m emo_helpers.lab.characters.turn_taking

The cues come from the annotator's own characters, errors included, so the weights say how far to trust them.
"""

import argparse
import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from emo_helpers.annotator import folder
from emo_helpers.annotator.characters import identifying, speakers, voices
from emo_helpers.annotator.characters.cast import Cast
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.speaker_cues import STRANGERS, cued
from emo_helpers.annotator.characters.speaker_turns import Dialogue, Turn
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.annotator.splitting import Span
from emo_helpers.document import Document
from emo_helpers.lab.characters import antecedents
from emo_helpers.lab.data import litbank, model_labelled
from emo_helpers.lab.data.model_labelled import Passage
from emo_helpers.lab.data.works import Work

PENALTY = 2.0  # on the sum of squared weights
DOUBT = 3.0  # log odds against a label being wrong, as one is when a character is matched with the wrong person
STEPS = 40


class Example(NamedTuple):
    """A turn, and the annotator's characters that are its speaker: several if it split one, none if unlabelled."""

    turn: Turn
    right: frozenset[int]


def examples(reference: Work | Passage, document: Document, mentions: Sequence[Mention]) -> list[Example]:
    """Return the turns that the annotator finds in a text, each with its speaker according to the reference."""
    tracer, speech, flat = identifying.traced(document, mentions, Cast.of(None))
    flat, known, _, _ = voices.numbered(tracer, speech, flat)
    quotes = [quote for quote in speech if not quote.label]
    dialogue = Dialogue(document.text, quotes, flat, known, document.lang)
    spoken, named = _marks(reference)
    said = [_at(spoken, sum(quotes[turn.quotes[0]].spoken[0]) // 2) for turn in dialogue.turns]
    has_name = {who for who, one in zip(known, flat, strict=True) if one.kind == "name"} | dialogue.narrators

    def tells(i: int) -> bool:
        """Say whether a mention tells who a character is. Whoever has a name is known by that alone."""
        if flat[i].kind == "description":
            return known[i] not in has_name
        return flat[i].kind == "name" or known[i] in dialogue.narrators

    votes: defaultdict[int | None, Counter[int | None]] = defaultdict(Counter)
    for i in filter(tells, range(len(flat))):
        votes[known[i]][_at(named, flat[i].end - 1)] += 1
    for turn, person in zip(dialogue.turns, said, strict=True):
        if turn.tag is not None and tells(turn.tag):
            votes[known[turn.tag]][person] += 1
    parts = defaultdict(set)
    for who, counts in votes.items():
        del counts[None]
        if who is not None and counts:
            parts[counts.most_common(1)[0][0]].add(who)
    rights = (frozenset(parts[person] & has_name or parts[person]) for person in said)
    return list(map(Example, cued(dialogue), rights))


def _marks(reference: Work | Passage) -> tuple[list[tuple[Span, int | None]], list[tuple[Span, int | None]]]:
    """Return the spans of speech and those of mentions, in order, each with its person."""
    if isinstance(reference, Work):
        spoken = [(part, speaker) for parts, speaker in reference.quotations for part in parts]
        named = [(mention[:2], chain) for mention, chain in reference.flat]
    else:
        spoken = [(span, speaker) for span, speaker in reference.quotes]
        named = [(span, person) for person, span in enumerate(reference.characters) if span]
    return sorted(spoken, key=lambda mark: mark[0]), sorted(named)


def _at(marks: Sequence[tuple[Span, int | None]], place: int) -> int | None:
    i = bisect_right(marks, place, key=lambda mark: mark[0][0])
    return marks[i - 1][1] if i and place < marks[i - 1][0][1] else None


def fit(found: Sequence[Example], penalty: float = PENALTY, steps: int = STEPS) -> dict[str, float]:
    """Return the weights under which the right speakers are likeliest. The first round only mends the shortlists."""
    seen = Counter(cue for turn, _ in found for cues in (*turn.cues.values(), *turn.links) for cue in cues)
    weights = dict.fromkeys(sorted(seen), 0.1)
    for length in (steps // 3, steps):
        weights = _improved(found, weights, np.array([seen[cue] for cue in weights]), penalty, length)
    return {cue: round(weight, 2) for cue, weight in weights.items()}


def _improved(
    found: Sequence[Example], weights: Mapping[str, float], counts: np.ndarray, penalty: float, steps: int
) -> dict[str, float]:
    who, scores = speakers.shortlist([turn for turn, _ in found], weights)
    rows = list(zip(found, who.tolist(), strict=True))
    own = _matrix([turn.cues.get(one, []) for (turn, _), row in rows for one in row], weights)
    linked = _matrix([cues for turn, _ in found for cues in turn.links], weights)
    right = np.array(
        [[not right or one in (right.intersection(row) or STRANGERS) for one in row] for (_, right), row in rows]
    )
    scale = 1 / np.sqrt(0.05 * counts + penalty)  # rare cues need longer steps

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        vector = scaled * scale
        free = np.where(np.isfinite(scores), (own @ vector).reshape(who.shape), -np.inf)
        total, slope = penalty / 2 * vector @ vector, penalty * vector
        for sign, allowed in ((1, free), (-1, np.where(right, free, free - DOUBT))):
            chain = speakers.Chain(who, allowed, (linked @ vector).reshape(-1, 2))
            total += sign * chain.log_total
            slope += sign * (own.T @ chain.pairs.sum(axis=1).ravel() + linked.T @ _repeats(chain).ravel())
        return total, slope * scale

    start = np.array(list(weights.values())) / scale
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps})
    return dict(zip(weights, (best.x * scale).tolist(), strict=True))


def _matrix(rows: Sequence[Sequence[str]], cues: Mapping[str, float]) -> sparse.csr_array:
    numbers = {cue: number for number, cue in enumerate(cues)}
    columns = [numbers[cue] for row in rows for cue in row]
    return sparse.csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])), (len(rows), len(cues)))


def _repeats(chain: speakers.Chain) -> np.ndarray:
    """Return the (turn, 2) probabilities that a turn has the speaker of the last one, and of the one before."""
    skipping = chain.skip * (np.roll(chain.forward, 1, axis=0) @ (chain.step * chain.backward))
    return np.stack([(chain.pairs * chain.same[0]).sum(axis=(1, 2)), (skipping * chain.same[1]).sum(axis=(1, 2))], 1)


def training(models: Sequence[Annotator]) -> list[Example]:
    """Return the turns of LitBank and of the model-labelled passages. The French LitBank labels no bare turn."""
    found = []
    for work in litbank.load("train"):
        found += examples(work, antecedents.document_of(work), antecedents.blurred(work))
    for model in models:
        for passage in model_labelled.load(model.lang, ["train"]):
            found += examples(passage, *antecedents.heard(model, passage.text)) if len(passage.quotes) > 2 else []
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", default=["fr", "en"], help="fr, en or model folders; by default both")
    found = training([folder.load(model) for model in parser.parse_args().models])
    speakers.WEIGHTS.write_text(json.dumps(fit(found), indent=0) + "\n", "utf-8")
    print(f"Fitted on {sum(bool(right) for _, right in found):,} turns, and saved in {speakers.WEIGHTS}.")


if __name__ == "__main__":
    main()
