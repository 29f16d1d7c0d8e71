"""The two linear models of `emo train`. Each scores sentences, and learns from labels that belong to whole rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.linalg import LinearOperator, cg

from emo_helpers.annotator.adapter import sigmoid
from emo_helpers.annotator.words import BUCKETS, Words

CORRECTION_PENALTY, SHIFT_PENALTY = 400.0, 0.3  # on the squared weights of standardised features, and of the constant
BALANCE = 0.35  # in a correction, a yes weighs the number of noes per yes, to this power
# The ridge regression's penalty, and the length of the standardised features beside words of length 1.
CAUTIOUS, BOLD = (4.0, 0.7), (1.0, 2.0)  # for a label on which people disagree, and for a clear-cut one


@dataclass(frozen=True)
class Sentences:
    """By sentence, in the sheet's order: its row, its `adapter.features` and its `words.terms`."""

    row_of: np.ndarray
    seen: np.ndarray
    terms: Sequence[np.ndarray]

    def part(self, some: np.ndarray) -> "Sentences":
        return Sentences(self.row_of[some], self.seen[some], list(compress(self.terms, some)))

    @cached_property
    def starts(self) -> np.ndarray:
        """The first sentence of each row."""
        return np.unique(self.row_of, return_index=True)[1]

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of sentences in each row."""
        return np.diff(self.starts, append=len(self.row_of))

    @cached_property
    def _scale(self) -> tuple[np.ndarray, np.ndarray]:
        centre, spread = self.seen.mean(axis=0), self.seen.std(axis=0) + 1e-3
        centre[-1], spread[-1] = 0, 1  # the constant
        return centre, spread

    def standardised(self) -> np.ndarray:
        """Return the features with a mean of 0 and a spread of 1."""
        return (self.seen - self._scale[0]) / self._scale[1]

    def unscaled(self, weights: np.ndarray) -> np.ndarray:
        """Turn weights over the `standardised` features into weights over the features as they are."""
        weights = weights / self._scale[1][:, None]
        weights[-1] -= self._scale[0] @ weights
        return weights

    def tf_idf(self, words: Words) -> sparse.csr_array:
        """Return a `Words.vector` for each sentence."""
        places, values = zip(*map(words.vector, self.terms), strict=True)
        cells = np.concatenate(values), np.concatenate(places), np.cumsum([0, *map(len, places)])
        return sparse.csr_array(cells, shape=(len(places), len(words.buckets)))


def correct(sentences: Sentences, truth: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Return weights (feature, label) whose sum, added to the model's `margins`, better fits each sentence's `truth`.

    This is a logistic regression pulled towards no change. A row's log-odds are those of its likeliest sentence.
    """
    x, starts, sizes = sentences.standardised(), sentences.starts, sentences.sizes
    truth = truth[starts].astype(float)
    importance = np.clip((1 - truth).sum(axis=0) / truth.sum(axis=0).clip(1), 1, 50) ** (BALANCE * truth)
    penalties = np.append(np.full(x.shape[1] - 1, CORRECTION_PENALTY), SHIFT_PENALTY)[:, None]
    units = (penalties + len(x) / 20) ** -0.5  # in which the loss curves about equally along every weight

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(units), -1) * units
        logits = margins + x @ weights.astype(np.float32)
        top = np.maximum.reduceat(logits, starts)
        leads = logits == top.repeat(sizes, axis=0)
        errors = importance * (sigmoid(top) - truth) / np.add.reduceat(leads, starts)
        gradient = x.T @ (leads * errors.repeat(sizes, axis=0)).astype(np.float32) + penalties * weights
        value = (importance * (np.logaddexp(0, top) - truth * top)).sum() + (penalties * weights**2).sum() / 2
        return value, (gradient * units).ravel()

    start = np.zeros(len(units) * truth.shape[1])
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40})
    return sentences.unscaled(found.x.reshape(len(units), -1) * units)


def learn(sentences: Sentences, truth: np.ndarray, bold: np.ndarray) -> tuple[np.ndarray, Words]:
    """Return weights (feature, label) and the words' weights of a ridge regression that starts from nothing.

    It is fitted on each row's sum of sentences, for all labels at once, by conjugate gradients. `bold` is by label.
    """
    counts = np.bincount(np.concatenate(sentences.terms), minlength=BUCKETS)
    buckets = np.flatnonzero(counts >= 2).astype(np.int32)
    words = Words(buckets, (1 + np.log(len(truth) / counts[buckets])).astype(np.float32), np.empty(0))
    shares = sentences.sizes.repeat(sentences.sizes).astype(np.float32) ** -0.5
    pooling = sparse.csr_array((shares, np.arange(len(truth)), np.append(sentences.starts, len(truth))))
    dense, bag = pooling @ sentences.standardised(), pooling @ sentences.tf_idf(words)
    target = truth[sentences.starts].astype(np.float32)
    target -= target.mean(axis=0)
    penalty, length = np.where(bold[:, None], BOLD, CAUTIOUS).T.astype(np.float32)
    share, duals = length**2 / dense.shape[1], np.zeros_like(target)
    for some in filter(np.any, (bold, ~bold)):
        duals[:, some] = _duals(dense, bag, target[:, some], share[some], penalty[some])
    return sentences.unscaled(dense.T @ duals * share), replace(words, weights=bag.T @ duals)


def _duals(
    dense: np.ndarray, bag: sparse.csr_array, target: np.ndarray, share: np.ndarray, penalty: np.ndarray
) -> np.ndarray:
    """Solve for a weight per row and label, which needs neither the features' covariance nor the rows'."""

    def product(flat: np.ndarray) -> np.ndarray:
        duals = flat.reshape(target.shape)
        return (dense @ (dense.T @ duals * share) + bag @ (bag.T @ duals) + penalty * duals).ravel()

    system = LinearOperator((target.size, target.size), product, dtype=np.float32)
    return cg(system, target.ravel(), rtol=3e-3, maxiter=300)[0].reshape(target.shape)
