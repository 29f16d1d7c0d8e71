"""Running text with whatever its corpus marks. What a corpus does not mark is unknown, and teaches nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.splitting import Span


class Unit(NamedTuple):
    """Words of one sentence that express an emotion. The experiencer is a mention, "writer", "doxa" or None."""

    span: Span
    mode: str | None
    categories: tuple[str, ...]
    experiencer: Span | str | None
    character: int | None
    denied: bool | None  # None if its corpus does not say


class Rating(NamedTuple):
    """For one sentence or several, the share of annotators who chose each label. A label left out is unknown."""

    span: Span
    shares: Mapping[str, float]


@dataclass(frozen=True)
class Marked:
    """A text and its marks. With `units` or `mentions` given, there is no other in `sentences`."""

    text: str
    sentences: Sequence[Span]
    ratings: Sequence[Rating] = ()
    units: Sequence[Unit] | None = None
    mentions: Sequence[Mention] | None = None
    under_marked: Sequence[str] = ()  # modes whose absence from an emotional sentence means little
