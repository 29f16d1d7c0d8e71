"""Decode units in either language: the words that carry an emotion, who feels it, and whether it is denied."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from emo_helpers.annotator.characters import mentions
from emo_helpers.annotator.decoding import Reading, Word, runs, tagged_words, totals, window_words
from emo_helpers.annotator.splitting import Span
from emo_helpers.labels import MODES

UNNAMED = (None, "writer", "doxa")  # the first links; the others point at the window's tokens
DENIED = "denied"  # a tag and its threshold. The tag is learned on the tokens of units alone

UNIT_EDGE = 0.3  # a unit spreads over the words that score this share of the sentence's best
UNIT_PEAK = 0.85  # and its own best word must score this share
DENIED_UNIT = 0.25  # a denied unit has no sentence label to vouch for it: its words must score this much
SURE_ALONE = 0.5
MENTION_EDGE = 0.3
ELSEWHERE = 0.3  # what a link into another sentence is worth
NO_PERSON = 0.2  # and one to a word that is not tagged as a person
# A "never" that leads up to a comparison stresses the emotion, as in "jamais eu aussi peur".
_STRESSING = re.compile(
    r"\b(?:jamais|never)\b(?:(?!\b(?:et|mais|même|and|but|even)\b)[^,;:.!?]){0,40}?"
    r"\b(?:aussi|si|autant|tant|tellement|tel(?:le)?s?|pareil(?:le)?s?|so|such|this|more)\b",
    re.IGNORECASE,
)

Who = Span | str | None
Stretch = tuple[np.ndarray, Span]  # some words' tokens, and their place in the text


@dataclass(frozen=True)
class Found:
    """A unit, before its experiencer has an index."""

    span: Span
    mode: str | None
    categories: list[str]
    who: Who
    denied: bool = False


@dataclass(frozen=True)
class Tagging:
    """Where a language's network puts its tags: the column of each mode, each category and `DENIED`, if it has it."""

    columns: Mapping[str, int]
    categories: tuple[str, ...]
    loose: re.Pattern[str]  # words that end no unit

    @property
    def is_first_edition(self) -> bool:
        return DENIED not in self.columns

    @cached_property
    def category_columns(self) -> list[int]:
        return [self.columns[name] for name in self.categories]


class Tagged:
    """A sentence's words and the tags of its tokens. Denied units are set apart, and their tags rubbed out."""

    def __init__(self, text: str, readings: Sequence[Reading], tagging: Tagging, thresholds: Mapping[str, float]):
        self.text, self.readings, self.tagging = text, readings, tagging
        self.tags = self._as_read = readings[0].tags if len(readings) == 1 else np.vstack([r.tags for r in readings])
        self.denied: list[Found] = []
        if not tagging.is_first_edition and DENIED in thresholds:
            self._set_denials_apart(thresholds[DENIED])

    @cached_property
    def words(self) -> list[Word]:
        return tagged_words(self.text, self.readings)[1]

    def _by_word(self, scores: np.ndarray) -> np.ndarray:
        return np.divide(totals(self.words, scores), [len(tokens) for tokens, _ in self.words])

    def _stretch(self, first: int, last: int) -> Stretch:
        while last > first and self.tagging.loose.fullmatch(self.text[slice(*self.words[last][1])]):
            last -= 1
        while first < last and not self.tagging.is_first_edition and self.text[self.words[first][1][0]] in ",;:.":
            first += 1
        tokens, spans = zip(*self.words[first : last + 1], strict=True)
        return np.concatenate(tokens), (spans[0][0], spans[-1][1])

    def stretches(self, tag: str) -> Iterator[Stretch]:
        """Yield the runs of words that score best for a mode or a category. There is always one."""
        scores = self._by_word(self.tags[:, self.tagging.columns[tag]])
        for first, last in runs(scores >= UNIT_EDGE * scores.max()):
            if scores[first : last + 1].max() >= UNIT_PEAK * scores.max():
                yield self._stretch(first, last)

    def fit(self, tokens: np.ndarray, names: Sequence[str]) -> np.ndarray:
        """Return how well some tokens fit each of some modes or categories."""
        return self.tags[tokens].mean(axis=0)[[self.tagging.columns[name] for name in names]]

    def best(self, tokens: np.ndarray, names: Sequence[str]) -> str:
        """Return the mode or category that some tokens fit best."""
        return names[int(self.fit(tokens, names).argmax())]

    def _set_denials_apart(self, threshold: float) -> None:
        denial = self.tags[:, self.tagging.columns[DENIED]]
        if denial.max() < threshold:
            return
        strength = self.tags[:, self.tagging.category_columns].max(axis=1)
        if not (is_core := (denial >= threshold) & (strength >= DENIED_UNIT)).any():
            return
        self.tags = self.tags.copy()
        inside = (self._by_word(denial) >= threshold / 2) & (self._by_word(strength) >= DENIED_UNIT / 2)
        for first, last in runs(inside):
            tokens, span = self._stretch(first, last)
            is_sure = is_core[tokens].any() and np.average(denial[tokens], weights=strength[tokens]) >= threshold
            if is_sure and not self._is_stressed(span):
                category = self.best(tokens, self.tagging.categories)
                mode = None if category == "other" else self.best(tokens, MODES)
                self.denied.append(Found(span, mode, [category], self.who(tokens), denied=True))
                rows = np.concatenate([tokens for tokens, _ in self.words[first : last + 1]])
                self.tags[rows[:, None], [*self.tagging.columns.values()]] = 0

    def _is_stressed(self, span: Span) -> bool:
        start = max(self.readings[0].segment.sentence[0], span[0] - 80)
        return any(found.end() + 8 >= span[0] for found in _STRESSING.finditer(self.text, start, span[1]))

    def undenied(self, scores: dict[str, float], thresholds: Mapping[str, float]) -> dict[str, float]:
        """Bring under its threshold the score of each label that rests on denied words."""
        if not self.denied:
            return scores

        def lowered(label: str, to: float) -> float:
            return round(min(scores[label], to, thresholds[label] / 2), 4)

        kept, whole = self.tags.max(axis=0).tolist(), self._as_read.max(axis=0).tolist()
        for label, column in self.tagging.columns.items():
            if label in scores and kept[column] < max(whole[column] / 2, DENIED_UNIT):
                scores[label] = lowered(label, kept[column])
        if all(scores[name] < thresholds[name] for name in self.tagging.categories):
            best = max(scores[name] for name in self.tagging.categories)
            return {label: lowered(label, best) for label in scores}
        return scores

    def who(self, tokens: np.ndarray) -> Who:
        """Follow the links of a unit's tokens, within the window in which it starts."""
        for reading in self.readings:
            if tokens[0] < len(reading.links):
                break
            tokens = tokens - len(reading.links)
        links = reading.links[tokens[tokens < len(reading.links)]].mean(axis=0)
        unnamed, pointed = links[: len(UNNAMED)], links[len(UNNAMED) :]
        if not self.tagging.is_first_edition:
            pointed = pointed * _worth(reading)
        candidates: list[tuple[float, Who]] = list(zip(unnamed.tolist(), UNNAMED, strict=True))
        if unnamed.max() < pointed.sum() and (words := window_words(self.text, reading)):
            masses = totals(words, pointed)
            scores = np.array(masses) / [len(word) for word, _ in words]
            for first, last in runs(scores >= MENTION_EDGE * scores.max()):
                candidates.append((sum(masses[first : last + 1]), (words[first][1][0], words[last][1][1])))
        return max(candidates, key=lambda candidate: candidate[0])[1]


def named_alone(unit: Found, tags: np.ndarray, tagging: Tagging) -> Found:
    """Give a denied unit the category that its words have alone. Beside their negation, "not sad" leans to joy."""
    scores = tags[:, tagging.category_columns].max(axis=0)
    category = tagging.categories[scores.argmax()]
    if scores.max() < SURE_ALONE or "other" in (category, *unit.categories):
        return unit
    return replace(unit, categories=[category])


def _worth(reading: Reading) -> np.ndarray:
    """Return what a link to each token of the window is worth. A sentence with a person seldom points outside."""
    person = reading.tags[:, mentions.FIRST_COLUMN]
    worth = np.full(len(reading.window), ELSEWHERE)
    if person.max() >= mentions.THRESHOLD:
        worth /= 4
        worth[reading.window[:, 0] >= reading.segment.sentence[1]] = 0
    first = (reading.window == reading.segment.offsets[0]).all(axis=1).argmax()
    worth[first : first + len(person)] = np.maximum(person, NO_PERSON)
    return worth
