"""Turn sentences into the windows of tokens that the network reads, in training as in use."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from tokenizers import Tokenizer

from emo_helpers.annotator import spelling
from emo_helpers.annotator.splitting import Span


@dataclass(frozen=True)
class Layout:
    """How windows are built. A `size` counts every token of a window.

    `overlap` is the most tokens that it repeats of the window before. No recipe sets it, but a stored model that was
    trained with some is read with as many.
    """

    start_id: int
    end_id: int
    size: int = 128
    overlap: int = 0
    context: bool = True  # False: a window per sentence


@dataclass(frozen=True)
class Segment:
    """A sentence, or one part of a sentence too long for a window."""

    sentence: Span
    number: int
    ids: list[int]
    offsets: np.ndarray  # (token, 2), in the text


@dataclass(frozen=True)
class Window:
    """Consecutive segments of one text. The first `repeated` were scored in the window before."""

    segments: list[Segment]
    repeated: int = 0

    def places(self) -> list[slice]:
        """Return where each segment's tokens are in `<s> segment </s> segment </s>`."""
        starts = accumulate((len(segment.ids) + 1 for segment in self.segments), initial=1)
        return [slice(start, start + len(segment.ids)) for start, segment in zip(starts, self.segments, strict=False)]

    def __len__(self) -> int:
        return 1 + _length(self.segments)

    def inputs(self, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
        """Return the token ids, and a (segment, token) matrix of which segment each belongs to."""
        ids = np.full(len(self), layout.end_id, np.int64)
        ids[0] = layout.start_id
        members = np.zeros((len(self.segments), len(ids)), np.float32)
        for row, segment, place in zip(members, self.segments, self.places(), strict=True):
            ids[place] = segment.ids
            row[place] = 1
        return ids, members

    def offsets(self) -> np.ndarray:
        """Return each token's span in the text; (0, 0) for the separators."""
        offsets = np.zeros((len(self), 2), np.int64)
        for segment, place in zip(self.segments, self.places(), strict=True):
            offsets[place] = segment.offsets
        return offsets


def segments(tokenizer: Tokenizer, layout: Layout, text: str, sentences: Iterable[Span]) -> Iterator[Segment]:
    """Tokenize each sentence, dividing a long one into even parts. A sentence with no token gives none."""
    for number, (start, end) in enumerate(sentences):
        ids, offsets = spelling.encode(tokenizer, text[start:end])
        parts = -(-len(ids) // (layout.size - 2))
        for part in range(parts):
            cut = slice(part * len(ids) // parts, (part + 1) * len(ids) // parts)
            yield Segment((start, end), number, ids[cut], offsets[cut] + start)


def pack(stream: Iterable[Segment], layout: Layout, first_size: int | None = None) -> Iterator[Window]:
    """Fill windows with whole segments. Training varies `first_size`, which moves every later cut."""
    held: list[Segment] = []
    repeated, size = 0, first_size or layout.size
    for segment in stream:
        if held and (not layout.context or 1 + _length([*held, segment]) > size):
            yield Window(held, repeated)
            room = min(layout.overlap, layout.size - 1 - _length([segment])) if layout.context else 0
            repeated = sum(total <= room for total in accumulate(_length([old]) for old in reversed(held)))
            held, size = held[len(held) - repeated :], layout.size
        held.append(segment)
    if held:
        yield Window(held, repeated)


def _length(some: Iterable[Segment]) -> int:
    return sum(len(segment.ids) + 1 for segment in some)
