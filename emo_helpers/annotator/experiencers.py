"""Decode English experiencers, with their emotions and appraisals. That is all that first-edition networks give."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from emo_helpers.annotator.decoding import Reading, Word, runs, tagged_words
from emo_helpers.annotator.splitting import Span
from emo_helpers.document import Experiencer, Unit
from emo_helpers.labels import APPRAISALS, EMOTIONS, FEELINGS, NO_EMOTION, with_an_emotion

CATEGORIES = tuple(name for name in EMOTIONS if name != NO_EMOTION)
LABELS = ("emotional", *CATEGORIES)

OF_WRITER, OF_MENTION = (slice(first, first + len(FEELINGS)) for first in (1, 2))  # in outputs, and in tags

MENTION_EDGE = 0.7  # a mention spreads over the words that score this share of its threshold
NEW_MENTION = 0.9  # and is cut before a word that is this sure to begin another
LOOSE = re.compile(r"\W+|and|or|of|to|with|a|an|the|my|our|your|their|s|in|on|at|by|for|beside|who|that", re.IGNORECASE)


@dataclass(frozen=True)
class Found:
    """A mention or, with no span, the writer, and a score for each emotion and appraisal."""

    span: Span | None
    scores: np.ndarray


class Experiencers:
    """The first English `Scheme`. Its outputs speak for the writer, and its tags for the mention that a token is in."""

    OUTPUTS = ("writer", *FEELINGS)
    TAGS = ("begin", "mention", *FEELINGS)
    LABELS = LABELS
    CATEGORIES = CATEGORIES
    THRESHOLDS = ("emotional", "writer", "mention", *FEELINGS)
    HAS_LINKS = False

    def score(self, text: str, readings: Sequence[Reading], thresholds: Mapping[str, float]) -> dict[str, float]:
        """Give a sentence each emotion's highest score among its experiencers. With none, all stay under threshold."""
        limits = np.array([thresholds[name] for name in FEELINGS])
        unlisted = [reading.scores[0] * np.minimum(reading.scores[1:], limits) for reading in readings]
        best = np.max([*unlisted, *(one.scores for one in self.find(text, readings, set(), thresholds))], axis=0)
        scores = dict(zip(CATEGORIES, rounded(best), strict=False))
        return {"emotional": max(scores.values()), **scores}

    def choose_labels(self, scores: Mapping[str, float], thresholds: Mapping[str, float]) -> set[str]:
        """Apply thresholds. A sentence that is not emotional has no category."""
        passed = {label for label in LABELS if scores[label] >= thresholds[label]}
        return passed if "emotional" in passed else set()

    def find(
        self, text: str, readings: Sequence[Reading], on: set[str], thresholds: Mapping[str, float]
    ) -> list[Found]:
        """Return a sentence's experiencers."""
        return find(text, readings, thresholds)

    def writers_emotions(self, found: Iterable[Found], thresholds: Mapping[str, float]) -> list[str]:
        """Return what the writer feels, of all that was found in one sentence."""
        scores = [dict(zip(FEELINGS, rounded(one.scores), strict=True)) for one in found if one.span is None]
        return [name for name in CATEGORIES if any(one[name] >= thresholds[name] for one in scores)]

    def link(
        self, text: str, found: Iterable[Found], thresholds: Mapping[str, float]
    ) -> tuple[list[Unit], list[Experiencer]]:
        """List the experiencers. The writer comes once, with all that they feel anywhere in the text."""
        best: dict[Span | None, np.ndarray] = {}
        for one in found:
            best[one.span] = np.maximum(best.get(one.span, 0), one.scores)
        experiencers = []
        for span, values in best.items():
            scores = dict(zip(FEELINGS, rounded(values), strict=True))
            on = with_an_emotion(name for name in FEELINGS if scores[name] >= thresholds[name])
            emotions, appraisals = ([name for name in names if name in on] for names in (EMOTIONS, APPRAISALS))
            start, end, words = (*span, text[slice(*span)]) if span else (None, None, "writer")
            experiencers.append(Experiencer(start, end, words, emotions, appraisals, scores))
        return [], experiencers


def find(text: str, readings: Sequence[Reading], thresholds: Mapping[str, float]) -> list[Found]:
    """Return a sentence's experiencers."""
    found = [
        Found(None, reading.scores[OF_WRITER]) for reading in readings if reading.scores[0] >= thresholds["writer"]
    ]
    is_writer = bool(found)
    if any(reading.tags[:, 1].max() >= thresholds["mention"] for reading in readings):
        tags, words = tagged_words(text, readings)
        for mention in _mentions(text, tags, words, thresholds["mention"]):
            tokens = np.concatenate([tokens for tokens, _ in mention])
            span = (mention[0][1][0], mention[-1][1][1])
            if not (is_writer and text[slice(*span)].lower() in ("i", "me")):
                found.append(Found(span, tags[tokens, OF_MENTION].mean(axis=0)))
    return found


def _mentions(text: str, tags: np.ndarray, words: list[Word], threshold: float) -> Iterator[list[Word]]:
    inside = np.array([tags[tokens, 1].mean() if tokens[1:] else tags[tokens[0], 1] for tokens, _ in words])
    for first, last in runs(inside >= MENTION_EDGE * threshold):
        cuts = [i for i in range(first + 1, last + 1) if tags[words[i][0][0], 0] >= NEW_MENTION]
        for start, end in pairwise([first, *cuts, last + 1]):
            while start < end and LOOSE.fullmatch(text[slice(*words[end - 1][1])]):
                end -= 1
            while start < end and not text[words[start][1][0]].isalnum():
                start += 1
            if start < end and inside[start:end].max() >= threshold:
                yield words[start:end]


def rounded(values: np.ndarray) -> list[float]:
    """Return scores as a document holds them."""
    return values.astype(float).round(4).tolist()
