"""A tiny network that chooses among candidates, or none of them. `lab.characters.antecedents` fits it.

Each candidate is a row of small integers. Each integer picks a vector, their sum goes through one hidden layer to a
score, and the scores of the candidates and of "none of them" go through a softmax.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

FAR = 255  # any greater value counts as this
SCALE = (1, 2, 3, 4, 6, 9, 14, 24, 50, FAR)

Weights = tuple[np.ndarray, np.ndarray]  # (vector, hidden) and (hidden,)


class Scorer:
    """`features` gives the values at which each starts a new vector. The first `shared` are the question's."""

    def __init__(self, name: str, features: Mapping[str, Sequence[int]], shared: int) -> None:
        self.path = Path(__file__).with_name(f"{name}.npz")
        sizes = np.array([len(edges) + 2 for edges in features.values()])  # with a vector for "none of them"
        firsts = sizes.cumsum() - sizes
        self.size, self._shared, self._none = int(sizes.sum()), shared, (firsts + sizes - 1)[shared:]
        vectors = [np.searchsorted(edges, np.arange(FAR + 1), side="right") for edges in features.values()]
        self._vectors = (np.array(vectors) + firsts[:, None]).ravel()
        self._columns = np.arange(len(features)) * (FAR + 1)

    @cached_property
    def weights(self) -> Weights:
        with np.load(self.path) as stored:
            return stored["vectors"], stored["output"]

    def rows(self, values: list[int]) -> np.ndarray:
        """Turn the candidates' features, end to end, into (candidate + 1, feature) numbers of vectors."""
        width = len(self._columns)
        table = np.minimum(np.fromiter(values + values[-width:], np.intp), FAR).reshape(-1, width)
        rows = self._vectors[table + self._columns]
        rows[-1, self._shared :] = self._none
        return rows

    def chances(self, rows: np.ndarray, weights: Weights | None = None) -> list[float]:
        """Return the probability of each candidate. What is left is that of none of them."""
        vectors, output = weights or self.weights
        odds = np.exp(np.maximum(vectors.take(rows.T, axis=0).sum(axis=0), 0) @ output).tolist()
        total = sum(odds)
        return [one / total for one in odds[:-1]]
