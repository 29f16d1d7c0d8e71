"""Offsets that skip white space, and a fingerprint by which a passage is found again in its file."""

import hashlib
from typing import NamedTuple

import numpy as np

from emo_helpers.annotator.splitting import Span

_SPACES = [code for code in range(0x3001) if chr(code).isspace()]


class Fingerprint(NamedTuple):
    """Where a passage was, and its characters' number, the sum of their code points and their hash."""

    start: int
    length: int
    total: int
    digest: str


class Unspaced:
    """A text whose characters are counted without white space, so that line ends and wrapping move no offset."""

    def __init__(self, text: str) -> None:
        codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
        self.text = text
        self._places = np.flatnonzero(~np.isin(codes, _SPACES))
        self._codes = codes[self._places]

    def counted(self, span: Span) -> Span:
        """Turn a span of the text into offsets that skip white space."""
        start, end = np.searchsorted(self._places, span).tolist()
        return start, end

    def placed(self, counted: Span) -> Span:
        """Turn such offsets back into a span of the text, which neither starts nor ends on a space."""
        return int(self._places[counted[0]]), int(self._places[counted[1] - 1]) + 1

    def fingerprint(self, span: Span) -> Fingerprint:
        """Describe a span of the text without quoting it."""
        start, end = self.counted(span)
        return Fingerprint(start, end - start, int(self._codes[start:end].sum()), self._digest(start, end - start))

    def find(self, wanted: Fingerprint) -> Span | None:
        """Return the span that has this fingerprint, even if it has moved, or None if its characters have changed."""
        if self._digest(wanted.start, wanted.length) == wanted.digest:
            return self.placed((wanted.start, wanted.start + wanted.length))
        running = np.concatenate([[0], self._codes.cumsum(dtype=np.int64)])
        for start in np.flatnonzero(running[wanted.length :] - running[: -wanted.length] == wanted.total).tolist():
            if self._digest(start, wanted.length) == wanted.digest:
                return self.placed((start, start + wanted.length))
        return None

    def _digest(self, start: int, length: int) -> str:
        return hashlib.sha256(self._codes[start : start + length].tobytes()).hexdigest()[:10]
