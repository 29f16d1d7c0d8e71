"""A linear correction to a model's sentence scores, learned from a user's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from emo_helpers.annotator.decoding import Reading
from emo_helpers.annotator.words import Words

WORDS = "adapter.npz"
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


def merged(
    scores: Mapping[str, float], new: Mapping[str, float], thresholds: Mapping[str, float], gated: Sequence[str]
) -> dict[str, float]:
    """Lay corrected scores over a sentence's. `gated` are the labels that only an emotional sentence can have."""
    found = {**scores, **new}
    if "emotional" not in new and any(new[label] >= thresholds[label] for label in new if label in gated):
        found["emotional"] = max(scores["emotional"], thresholds["emotional"])
    return found


@dataclass(frozen=True)
class Adapter:
    """Weights over `features` and words, by label. Their sum is added to the model's log-odds, 0 for a new label."""

    weights: Mapping[str, np.ndarray]
    words: Words | None = None

    @classmethod
    def read(cls, folder: Path, settings: Mapping[str, Any]) -> "Adapter | None":
        """Open a model folder's adapter, if it has one. Before format 3, none has words."""
        weights = {label: np.array(values, float) for label, values in settings.get("adapter", {}).items()}
        if not settings.get("adapter_has_words"):
            return cls(weights) if weights else None
        with (folder / WORDS).open("rb") as file, np.load(file) as arrays:
            words = Words(**arrays)
        if words.weights.shape != (len(words.buckets), len(weights)) or words.rarity.shape != words.buckets.shape:
            raise ValueError(f"{WORDS} does not match the adapter")
        return cls(weights, words)

    def write(self, folder: Path) -> dict[str, Any]:
        """Write the words' file, and return what belongs in the folder's settings."""
        if self.words:
            np.savez(folder / WORDS, **asdict(self.words))
        weights = {label: values.tolist() for label, values in self.weights.items()}
        return {"adapter": weights, "adapter_has_words": bool(self.words)}

    @cached_property
    def _matrix(self) -> np.ndarray:
        return np.array(list(self.weights.values()))

    def adjust(self, scores: Mapping[str, float], seen: np.ndarray, sentence: str) -> dict[str, float]:
        """Return the scores of the labels that have weights, given a sentence's `features` and its text."""
        logits = logit(np.array([scores.get(label, 0.5) for label in self.weights])) + self._matrix @ seen
        if self.words:
            logits += self.words.logits(sentence)
        return dict(zip(self.weights, sigmoid(logits).round(4).tolist(), strict=True))
