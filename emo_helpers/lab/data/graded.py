"""French stories for children at four reading levels (Hernandez, Faine and Oulbaz 2022). For measuring only."""

import csv
import re
from collections.abc import Sequence
from io import StringIO
from typing import NamedTuple

from emo_helpers.lab.data import public

ARCHIVE = "graded-stories"
LEVELS = (1, 2, 3, 4)

# The corpus has a space between any two tokens, and a stray full stop where its authors cut a paragraph.
_SPACING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\s+", " "),
        (r'([.!?…](?: [»"])?) \.(?!\.)', r"\1"),
        (r"(?<=[^\W\d]) ?(['’]) ", r"\1"),
        (r"(?<=[^\W\d]) - ?(?=[^\W\d])", "-"),
        (r" (?=[,.…)])|(?<=\() ", ""),
        (r"(?<=[.!?…:»]) (?=— )", "\n"),
    ]
]
_QUOTE = re.compile(r'(:?) ?" ?([,.]?)')


class Passage(NamedTuple):
    """Part of a book, or a whole short one. Neighbouring rows are often of one book. Level 1 is the easiest."""

    row: int
    level: int
    text: str


def load() -> list[Passage]:
    """Return the passages in order, with ordinary spacing."""
    (file,) = public.listed(ARCHIVE)
    return public.parsed(file, parse)


def parse(data: bytes) -> list[Passage]:
    """Read rows of `text`, with a 1 in the column of their level."""
    passages = []
    for row, cells in enumerate(csv.DictReader(StringIO(data.decode(), newline=""))):
        (level,) = (level for level in LEVELS if cells[f"level{level}"] == "1")
        passages.append(Passage(row, level, restore(cells["text"])))
    return passages


def restore(text: str) -> str:
    """Take out the spaces that tokenising put in, and start a line at each turn of dialogue."""
    for pattern, replacement in _SPACING:
        text = pattern.sub(replacement, text)
    is_open = False

    def attached(quote: re.Match[str]) -> str:
        nonlocal is_open
        is_open = bool(quote[1]) or not (is_open or quote[2])  # some quotations have lost one of their marks
        return f'{quote[1]} "{quote[2]}' if is_open else f'"{quote[2] or " "}'

    return re.sub(" +", " ", _QUOTE.sub(attached, text)).strip()


def sample(passages: Sequence[Passage], words: int) -> list[Passage]:
    """Take about as many words of each level, `words` in all. Passages are evenly spaced, to come from many books."""
    chosen = []
    for level in LEVELS:
        own = [one for one in passages if one.level == level]
        share = words / len(LEVELS) / max(sum(len(one.text.split()) for one in own), 1)
        chosen += [one for i, one in enumerate(own) if int((i + 1) * share) > int(i * share)]
    return chosen
