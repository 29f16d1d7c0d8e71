"""Alm's fairy tales (Alm 2007): two annotators gave each sentence one emotion, or none."""

from collections.abc import Sequence
from typing import NamedTuple

from emo_helpers.annotator.splitting import Span
from emo_helpers.lab.data import public
from emo_helpers.lab.data.marked import Marked, Rating

ARCHIVE = "alm-tales"
EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "other")
_CODES = {
    "A": "anger", "D": "disgust", "F": "fear", "H": "joy", "Sa": "sadness", "Su+": "other", "Su-": "other", "N": None,
}  # fmt: skip


class Tale(NamedTuple):
    """A tale's sentences joined by spaces, and for each the emotion that either annotator chose."""

    text: str
    sentences: list[Span]
    choices: list[tuple[str | None, str | None]]


def tales(split: str) -> list[Tale]:
    """Return the tales of a split, which is that of Christ et al. (2024)."""
    return [public.parsed(file, parse) for file in public.listed(ARCHIVE, split)]


def parse(data: bytes) -> Tale:
    """Read lines of id, both emotions, both moods and sentence."""
    text, sentences, choices = "", [], []
    for line in data.splitlines():
        _, emotions, _, written = line.decode().split("\t")
        first, second = emotions.split(":")
        if sentence := written.strip():
            sentences.append((len(text), len(text) + len(sentence)))
            choices.append((_CODES[first], _CODES[second]))
            text += sentence + " "
    return Tale(text.rstrip(), sentences, choices)


def marked(tale: Tale) -> Marked:
    """Return a tale with the share of annotators behind each label of each sentence."""
    return Marked(tale.text, tale.sentences, list(map(Rating, tale.sentences, map(shares, tale.choices))))


def load(split: str) -> list[Marked]:
    """Return the tales of a split, rated sentence by sentence."""
    return list(map(marked, tales(split)))


def shares(chosen: Sequence[str | None]) -> dict[str, float]:
    """Return the share of these choices that each label has."""
    emotions = {emotion: chosen.count(emotion) / len(chosen) for emotion in EMOTIONS}
    return {"emotional": 1 - chosen.count(None) / len(chosen), **emotions}
