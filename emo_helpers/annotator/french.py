"""Decode French: labels, units and experiencers that agree with each other."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from emo_helpers.annotator.decoding import Reading, runs, tagged_words, words_of
from emo_helpers.annotator.splitting import Span
from emo_helpers.document import Experiencer, Unit
from emo_helpers.labels import CATEGORIES, CATEGORIES_OF_TYPE, LABELS, MODES, with_implied

# What the network says of each token: in a unit of which mode, of which category, and felt by whom.
TAGS = (*MODES, *CATEGORIES)
UNNAMED = (None, "writer", "doxa")  # the first links; the others point at the window's tokens

FURTHER = "further category"  # a threshold's name
_LOOSE = re.compile(r"[.,;:…'’]+|l[ea]?|les|une?|des?|du?|à|et|que?", re.IGNORECASE)  # words that end no unit

UNIT_EDGE = 0.3  # a unit spreads over the words that score this share of the sentence's best
UNIT_PEAK = 0.85  # and its own best word must score this share
SECOND_CATEGORY = 0.5  # a unit has each category that scores this share of its best
MENTION_EDGE = 0.3

Who = Span | str | None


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
    the closest does. A basic category beside a likelier one must also pass `FURTHER`. Types follow from the categories.
    """

    def passing(labels: Sequence[str]) -> set[str]:
        passed = {label for label in labels if scores[label] >= thresholds[label]}
        return passed or {max(labels, key=lambda label: scores[label] / thresholds[label])}

    if scores["emotional"] < thresholds["emotional"]:
        return set()
    categories = passing(CATEGORIES)
    basic = sorted(categories.intersection(CATEGORIES_OF_TYPE["basic"]), key=lambda name: (scores[name], name))
    categories -= {name for name in basic[:-1] if scores[name] < thresholds.get(FURTHER, 0)}
    return with_implied(categories | (set() if categories == {"other"} else passing(MODES)))


class French:
    """The French `Scheme`."""

    OUTPUTS = LABELS = THRESHOLDS = LABELS
    TAGS = TAGS
    CATEGORIES = CATEGORIES
    HAS_LINKS = True

    choose_labels = staticmethod(choose_labels)

    def score(self, text: str, readings: Sequence[Reading], thresholds: Mapping[str, float]) -> dict[str, float]:
        """Give a sentence each label's highest score among its parts."""
        best = np.max([reading.scores for reading in readings], axis=0)
        return dict(zip(LABELS, best.astype(float).round(4).tolist(), strict=True))

    def find(
        self, text: str, readings: Sequence[Reading], on: set[str], thresholds: Mapping[str, float]
    ) -> list[Found]:
        """Return a sentence's units. Merging them gives exactly its labels, as in the corpus."""
        if not on:
            return []
        modes, categories = ([label for label in group if label in on] for group in (MODES, CATEGORIES))
        tags, words = tagged_words(text, readings)

        def stretches(tag: str) -> Iterator[tuple[np.ndarray, Span]]:
            scores = np.array([tags[tokens, TAGS.index(tag)].mean() for tokens, _ in words])
            for first, last in runs(scores >= UNIT_EDGE * scores.max()):
                if scores[first : last + 1].max() >= UNIT_PEAK * scores.max():
                    while last > first and _LOOSE.fullmatch(text[slice(*words[last][1])]):
                        last -= 1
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

    def writers_emotions(self, found: Iterable[Found], thresholds: Mapping[str, float]) -> None:
        """French sentences have no such field: a unit says that the writer feels it."""

    def link(
        self, text: str, found: Iterable[Found], thresholds: Mapping[str, float]
    ) -> tuple[list[Unit], list[Experiencer]]:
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


def _who(text: str, readings: Sequence[Reading], tokens: np.ndarray) -> Who:
    """Follow the links of a unit's tokens, within the window in which it starts."""
    for reading in readings:
        if tokens[0] < len(reading.links):
            break
        tokens = tokens - len(reading.links)
    links = reading.links[tokens[tokens < len(reading.links)]].mean(axis=0)
    unnamed, pointed = links[: len(UNNAMED)], links[len(UNNAMED) :]
    candidates: list[tuple[float, Who]] = list(zip(unnamed.tolist(), UNNAMED, strict=True))
    if words := words_of(text, reading.window):
        scores = np.array([pointed[word].mean() for word, _ in words])
        for first, last in runs(scores >= MENTION_EDGE * scores.max()):
            mass = sum(pointed[word].sum() for word, _ in words[first : last + 1])
            candidates.append((mass, (words[first][1][0], words[last][1][1])))
    return max(candidates, key=lambda candidate: candidate[0])[1]
