"""A linear correction to a model's sentence scores, learned from a user's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emo_helpers.annotator.decoding import Reading

_EDGE = 1e-4


def logit(scores: np.ndarray) -> np.ndarray:
    """Return log-odds, finite even at 0 and 1."""
    scores = np.clip(scores, _EDGE, 1 - _EDGE)
    return np.log(scores / (1 - scores))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Undo `logit`."""
    return (1 + np.tanh(logits / 2)) / 2


def features(scores: Mapping[str, float], readings: Sequence[Reading]) -> np.ndarray:
    """Return what an adapter reads of a sentence: the model's own scores, the encoder's mean state, and a 1."""
    states = np.mean([reading.states for reading in readings], axis=0)
    return np.concatenate([logit(np.array(list(scores.values()))), states, [1]])


@dataclass(frozen=True)
class Adapter:
    """Weights over `features`, by label. Their sum is added to the model's log-odds, or to 0 for a new label."""

    weights: Mapping[str, np.ndarray]

    @cached_property
    def _matrix(self) -> np.ndarray:
        return np.array(list(self.weights.values()))

    def adjust(
        self, scores: Mapping[str, float], seen: np.ndarray, thresholds: Mapping[str, float], gated: Sequence[str]
    ) -> dict[str, float]:
        """Return the corrected scores. `gated` are the labels that only an emotional sentence can have."""
        logits = logit(np.array([scores.get(label, 0.5) for label in self.weights])) + self._matrix @ seen
        new = dict(zip(self.weights, sigmoid(logits).round(4).tolist(), strict=True))
        if "emotional" not in new and any(new[label] >= thresholds[label] for label in new if label in gated):
            new["emotional"] = max(scores["emotional"], thresholds["emotional"])
        return {**scores, **new}
