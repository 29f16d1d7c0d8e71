"""What decoding needs in either language: the network's readings, and the words that its tokens make."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Protocol, TypeVar

import numpy as np

from emo_helpers.annotator.cleaning import clean
from emo_helpers.annotator.splitting import Span
from emo_helpers.annotator.windows import Segment
from emo_helpers.document import Experiencer, Unit

Word = tuple[list[int], Span]  # its tokens, and its place in the text
Found = TypeVar("Found")  # what a language finds in a sentence

# What `clean` leaves as it is: it acts only on digits, brackets, markup, and a hyphen at the end of a line.
_PLAIN = re.compile(r"""(?:[A-Za-zÀ-ÖØ-öø-ÿŒœ.,;:!?'’…«»"“”—\s]|-(?!\s*\n))*+""")


@dataclass(frozen=True)
class Reading:
    """The network's outputs for one segment."""

    segment: Segment
    scores: np.ndarray  # (label,)
    tags: np.ndarray  # (token, tag)
    links: np.ndarray  # (token, unnamed + window token); empty in English
    states: np.ndarray  # (hidden,): the mean of the tokens' states; empty in a folder of format 1
    window: np.ndarray  # (window token, 2): offsets in the text
    # Words are costly, and kept once found: by sentence number, and under None for the window. Its readings share this.
    words: dict[int | None, list[Word]] = field(default_factory=dict)


class Scheme(Protocol[Found]):
    """A language's labels, and how the network's readings become them."""

    @property
    def OUTPUTS(self) -> tuple[str, ...]:
        """What the network scores for each sentence."""

    @property
    def TAGS(self) -> tuple[str, ...]:
        """What it scores for each token."""

    @property
    def HAS_LINKS(self) -> bool:
        """Whether it also points from each token to an experiencer."""

    @property
    def LABELS(self) -> tuple[str, ...]:
        """What a document's sentences have scores for."""

    @property
    def CATEGORIES(self) -> tuple[str, ...]:
        """The labels that name an emotion."""

    @property
    def THRESHOLDS(self) -> tuple[str, ...]:
        """The thresholds that a model must have."""

    def score(self, text: str, readings: Sequence[Reading], thresholds: Mapping[str, float]) -> dict[str, float]:
        """Give a sentence a score for each of `LABELS`."""

    def choose_labels(self, scores: Mapping[str, float], thresholds: Mapping[str, float]) -> set[str]:
        """Return the labels that are on."""

    def find(
        self, text: str, readings: Sequence[Reading], on: set[str], thresholds: Mapping[str, float]
    ) -> list[Found]:
        """Return the units or mentions of a sentence whose labels are `on`."""

    def writers_emotions(self, found: Iterable[Found], thresholds: Mapping[str, float]) -> list[str] | None:
        """Return a sentence's `writer` field."""

    def link(
        self, text: str, found: Iterable[Found], thresholds: Mapping[str, float]
    ) -> tuple[list[Unit], list[Experiencer]]:
        """Turn all that was found in a text into its units and experiencers."""


def tagged_words(text: str, readings: Sequence[Reading]) -> tuple[np.ndarray, list[Word]]:
    """Return the tags of a sentence's tokens, and its words."""
    first = readings[0]
    tags = first.tags if len(readings) == 1 else np.concatenate([reading.tags for reading in readings])
    if (number := first.segment.number) not in first.words:
        offsets = np.concatenate([reading.segment.offsets for reading in readings])
        first.words[number] = words_of(text, offsets) or [(list(range(len(offsets))), first.segment.sentence)]
    return tags, first.words[number]


def window_words(text: str, reading: Reading) -> list[Word]:
    """Return the words of the whole window that a reading comes from."""
    if None not in reading.words:
        reading.words[None] = words_of(text, reading.window)
    return reading.words[None]


def words_of(text: str, offsets: np.ndarray) -> list[Word]:
    """Group tokens into words and punctuation marks, so that no span ends inside a word or before its accent."""
    words: list[Word] = []
    word = (0, 0)
    for token, (start, end) in enumerate(offsets.tolist()):
        piece = text[start:end]
        if not (solid := piece.strip()):
            continue
        if solid != piece:
            start += piece.index(solid)
            end = start + len(solid)
        while text[end : end + 1] >= "\u0300" and _is_accent(text[end]):
            end += 1
        if words and text[word[1] : start] != " " and _same_word(text, word, (start, end)):
            word = (word[0], max(end, word[1]))
            words[-1] = ([*words[-1][0], token], word)
        else:
            word = (start, end)
            words.append(([token], word))
    return words


def totals(words: Sequence[Word], scores: np.ndarray) -> list[float]:
    """Add up the scores of each word's tokens."""
    listed = scores.tolist()
    return [listed[tokens[0]] if len(tokens) == 1 else sum([listed[one] for one in tokens]) for tokens, _ in words]


def _is_accent(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Me")


def _same_word(text: str, word: Span, token: Span) -> bool:
    """Say whether a token goes on with a word, whatever invisible characters, markup or line-end hyphen lie between."""
    end, start = word[1], token[0]
    if start < end:
        return True
    if _PLAIN.fullmatch(text, max(word[0], end - 40), token[1]):
        return text[end - 1 : end + 1].isalnum()
    before, both = (_visible(text[max(word[0], end - 40) : stop]) for stop in (end, token[1]))
    meeting = both[max(len(before) - 1, 0) : len(before) + 1]
    return len(meeting) == 2 and (meeting[0].isalnum() or _is_accent(meeting[0])) and meeting[1].isalnum()


def _visible(text: str) -> str:
    return "".join(character for character in clean(text).text if unicodedata.category(character) != "Cf")


def runs(flags: np.ndarray) -> Iterator[tuple[int, int]]:
    """Yield the first and last index of each stretch of true flags."""
    for flag, group in groupby(range(len(flags)), key=flags.tolist().__getitem__):
        if flag:
            indices = list(group)
            yield indices[0], indices[-1]
