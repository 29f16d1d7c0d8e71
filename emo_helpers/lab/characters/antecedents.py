"""Fit the two scorers that trace people: that of pronouns (`ranking`), and that of descriptions (`merging`).

They learn from the training splits of both LitBanks, whose mentions are marked, so no network is needed.
`python -m emo_helpers.lab.characters.antecedents` writes their weights into the package, in under a minute.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from emo_helpers.annotator.characters import families, identifying, merging, ranking
from emo_helpers.annotator.characters.cast import Cast
from emo_helpers.annotator.characters.context import Use
from emo_helpers.annotator.characters.entities import Entity
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.pronouns import Gender
from emo_helpers.annotator.characters.scorer import Scorer, Weights
from emo_helpers.annotator.characters.tracing import Tracer
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.document import Document, Sentence
from emo_helpers.lab.data import litbank, litbank_fr
from emo_helpers.lab.data.works import Work

MAX_MENTIONS = 4000  # of one work, so that three whole novels do not outweigh the rest
UNKNOWN = {"name": 0.25, "description": 0.5, "pronoun": 1}  # the share of words whose gender is hidden


class Choice(NamedTuple):
    """The `ranking.features` of one mention's candidates and of "none of them", and which rows are right."""

    rows: np.ndarray
    right: list[bool]


def document_of(work: Work) -> Document:
    """Return a work as a document with its sentences, and no emotion."""
    sentences = [Sentence(*span, work.text[slice(*span)], False, [], [], [], {}) for span in work.sentences]
    return Document(None, work.lang, work.text, sentences, [], [])


def heard(model: Annotator, text: str) -> tuple[Document, Sequence[Mention]]:
    """Return what a model hands to `identify`: a document with no characters yet, and its mentions."""
    found: list[Mention] = []

    def keep(document: Document, mentions: Sequence[Mention], _: Cast) -> Document:
        found.extend(mentions)
        return document

    return replace(model, identify=keep).annotate(text), found


def blurred(work: Work) -> list[Mention]:
    """Return a work's mentions with the doubts about gender that the network would have.

    The corpus knows a gender only where some pronoun gives it. So that "unknown" should not mean "no pronoun stands
    for them", those who have none are given one at random.
    """

    def one(mention: Mention) -> Mention:
        chance = random.Random(f"{work.name} {work.text[mention.start : mention.end].lower()}")
        gender: Gender = mention.gender or ("feminine" if chance.random() < 0.3 else "masculine")
        return mention._replace(gender=None if chance.random() < UNKNOWN[mention.kind] else gender)

    return list(map(one, work.mentions))


@dataclass(frozen=True)
class Lesson:
    """A text to learn from, and who each of its mentions is, where that is known."""

    document: Document
    uses: list[Use]
    chains: Mapping[Use, int | None]

    @classmethod
    def of_work(cls, work: Work) -> "Lesson":
        """Learn from a corpus's own mentions."""
        document = document_of(work)
        uses = identifying.placed(document, blurred(work), Cast.of(None))[2][:MAX_MENTIONS]
        chains = {item[:2]: item.chain for item in work.references} | {one[:2]: chain for one, chain in work.flat}
        return cls(document, uses, {use: chains.get((use.start, use.end)) for use in uses})

    def choices(self, weights: Weights | None) -> tuple[list[Choice], list[Choice]]:
        """Return the choices for pronouns and for descriptions, after right answers or those that `weights` give."""
        found: list[Choice] = []
        chain_of: dict[Entity, int | None] = {}

        def chances(use: Use, candidates: Sequence[Entity], lang: str) -> list[float]:
            for entity in candidates:
                if entity.last_noun and (known := self.chains[entity.last_noun]) is not None:
                    chain_of[entity] = known
            rows = ranking.features(use, candidates, lang)
            if choice := _choice(rows, self.chains[use], map(chain_of.get, candidates)):
                found.append(choice)
            if weights:
                return ranking.SCORER.chances(rows, weights)
            return list(map(float, choice.right[:-1])) if choice else [0.0] * len(candidates)

        tracer = Tracer(self.document.text, self.uses, self.document.lang, Cast.of(None), chances)
        families.merge(tracer)
        votes: dict[Entity, Counter[int | None]] = defaultdict(Counter)
        for index, use in enumerate(self.uses):
            if (entity := tracer.at(index)) and self.chains[use] is not None:
                votes[entity][self.chains[use]] += 1 if use.pronoun else 3
        commonest = {entity: counts.most_common(1)[0][0] for entity, counts in votes.items()}
        merges = (
            _choice(rows, commonest.get(entity), map(commonest.get, candidates))
            for entity, candidates, _, rows in merging.questions(tracer)
        )
        return found, list(filter(None, merges))


def _choice(rows: np.ndarray, chain: int | None, candidates: Iterable[int | None]) -> Choice | None:
    right = [other == chain for other in candidates]
    return None if chain is None else Choice(rows, [*right, not any(right)])


def fit(
    size: int, choices: Sequence[Choice], hidden: int = 32, epochs: int = 6, decay: float = 0.3, seed: int = 0
) -> Weights:
    """Maximise the probability of the right rows, with Adam, weight decay and a falling rate."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(choices))
    batches = [_batch(size, [choices[i] for i in part]) for part in np.array_split(order, max(len(order) // 128, 1))]
    weights = rng.normal(0, 0.05, (size, hidden)).astype("f"), rng.normal(0, 0.3, hidden).astype("f")
    moments = [(np.zeros_like(one), np.zeros_like(one)) for one in weights]
    steps = np.concatenate([rng.permutation(len(batches)) for _ in range(epochs)])
    for step, number in enumerate(steps, 1):
        rate = 0.01 * (1 - step / len(steps))
        for values, slope, (mean, square) in zip(weights, _slopes(weights, *batches[number]), moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            values -= rate * (mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-6) + decay * values)
    return weights


def _batch(size: int, choices: Sequence[Choice]) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Return the rows as a matrix of zeros and ones, which rows are right, and the choice that each is in."""
    rows = np.concatenate([choice.rows for choice in choices])
    starts = np.arange(len(rows) + 1) * rows.shape[1]
    matrix = sparse.csr_array((np.ones(rows.size, "f"), rows.ravel(), starts), (len(rows), size))
    groups = np.repeat(np.arange(len(choices)), [len(choice.rows) for choice in choices])
    return matrix, np.concatenate([choice.right for choice in choices]), groups


def _slopes(weights: Weights, matrix: sparse.csr_array, right: np.ndarray, groups: np.ndarray) -> Weights:
    vectors, output = weights
    states = np.maximum(matrix @ vectors, 0)
    odds = np.exp(states @ output)
    wanted = odds * right
    errors = (odds / np.bincount(groups, odds)[groups] - wanted / np.bincount(groups, wanted)[groups]).astype("f")
    errors /= groups[-1] + 1
    return matrix.T @ (np.outer(errors, output) * (states > 0)), errors @ states


def averaged(several: Sequence[Weights]) -> Weights:
    """Return one wider scorer, whose score is the mean of several scorers'."""
    vectors, outputs = zip(*several, strict=True)
    return np.hstack(vectors), np.concatenate(outputs) / len(several)


def learn(lessons: Sequence[Lesson]) -> dict[Scorer, Weights]:
    """Fit on the right answers. Then fit again, also where that first scorer's mistakes lead, to learn to recover."""
    pronouns = [choice for lesson in lessons for choice in lesson.choices(None)[0]]
    first = fit(ranking.SCORER.size, pronouns)
    descriptions: list[Choice] = []
    for lesson in lessons:
        for gathered, choices in zip((pronouns, descriptions), lesson.choices(first), strict=True):
            gathered += choices
    return {
        ranking.SCORER: averaged([fit(ranking.SCORER.size, pronouns, hidden=20, seed=seed) for seed in range(2)]),
        merging.SCORER: averaged([fit(merging.SCORER.size, descriptions, 16, 10, 1.0, seed) for seed in range(5)]),
    }


def main() -> None:
    lessons = list(map(Lesson.of_work, litbank.load("train") + litbank_fr.load("train")))
    for scorer, (vectors, output) in learn(lessons).items():
        np.savez(scorer.path, vectors=vectors, output=output)
        print(f"Saved {scorer.path}.")


if __name__ == "__main__":
    main()
