"""Fit the scorer that traces pronouns, `annotator.characters.ranking`, on the training splits of both LitBanks.

`python -m emo_helpers.lab.characters.antecedents` writes its weights into the package, in under a minute.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from emo_helpers.annotator.characters import identifying, merging, ranking
from emo_helpers.annotator.characters.cast import Cast
from emo_helpers.annotator.characters.context import Use
from emo_helpers.annotator.characters.entities import Entity
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.pronouns import Gender
from emo_helpers.annotator.characters.scorer import Scorer, Weights
from emo_helpers.annotator.characters.tracing import Tracer
from emo_helpers.annotator.splitting import Span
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


class Lesson:
    """A work to learn from. Tracing it gives the choices that the scorer would face."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.uses = identifying.placed(document_of(work), blurred(work), Cast.of(None))[2][:MAX_MENTIONS]
        self.chains: Mapping[Span, int] = {item[:2]: item.chain for item in work.references} | {
            mention[:2]: chain for mention, chain in work.flat
        }

    def choices(self, weights: Weights | None) -> tuple[list[Choice], list[Choice]]:
        """Return the choices for pronouns and for descriptions, after right answers or those that `weights` give."""
        found: list[Choice] = []
        chain_of: dict[Entity, int | None] = {}

        def chances(use: Use, candidates: Sequence[Entity], lang: str) -> list[float]:
            for entity in candidates:
                if entity.last and not entity.last.pronoun:
                    chain_of[entity] = self.chain(entity.last)
            rows = ranking.features(use, candidates, lang)
            if choice := _choice(rows, self.chain(use), map(chain_of.get, candidates)):
                # Of "Léa" and "la fillette" only the latest is right: whether they are one is not this scorer's job.
                found.append(Choice(rows, [row == choice.right.index(True) for row in range(len(rows))]))
            if weights or not choice:
                return ranking.SCORER.chances(rows, weights) if weights else [0.0]
            return list(map(float, choice.right[:-1]))

        tracer = Tracer(self.work.text, self.uses, self.work.lang, Cast.of(None), chances)
        votes: dict[Entity, Counter[int | None]] = defaultdict(Counter)
        for index, use in enumerate(self.uses):
            if entity := tracer.at(index):
                votes[entity][self.chain(use)] += 1 if use.pronoun else 3
        commonest = {entity: counts.most_common(1)[0][0] for entity, counts in votes.items()}
        merges = (
            _choice(rows, commonest[entity], map(commonest.get, candidates))
            for entity, candidates, _, rows in merging.questions(tracer)
        )
        return found, list(filter(None, merges))

    def chain(self, use: Use) -> int | None:
        return self.chains.get((use.start, use.end))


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


def learn(works: Sequence[Work]) -> dict[Scorer, Weights]:
    """Fit on the right answers. Then fit again, also where that first scorer's mistakes lead, to learn to recover."""
    lessons = list(map(Lesson, works))
    first, _ = _choices(lessons, None)
    pronouns, descriptions = _choices(lessons, fit(ranking.SCORER.size, first))
    return {
        ranking.SCORER: fit(ranking.SCORER.size, first + pronouns),
        merging.SCORER: fit(merging.SCORER.size, descriptions, hidden=16, epochs=10, decay=1.0),
    }


def _choices(lessons: Sequence[Lesson], weights: Weights | None) -> tuple[list[Choice], list[Choice]]:
    pronouns, descriptions = zip(*(lesson.choices(weights) for lesson in lessons), strict=True)
    return list(chain(*pronouns)), list(chain(*descriptions))


if __name__ == "__main__":
    for scorer, (vectors, output) in learn(litbank.load("train") + litbank_fr.load("train")).items():
        np.savez(scorer.path, vectors=vectors, output=output)
