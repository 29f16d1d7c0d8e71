"""What every reader of running text returns: the text, its chapters, and the parts of it to label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from emo_helpers.annotator.splitting import Span
from emo_helpers.document import Chapter
from emo_helpers.readers import gutenberg

Heading = tuple[int, str]  # where a chapter starts, and its title


class Block(NamedTuple):
    """A paragraph. One that opens a chapter has its `title`."""

    text: str
    title: str = ""


@dataclass(frozen=True)
class Prose:
    """A file's text. Only its `parts` are labelled, and `notices` say what was left out."""

    text: str
    parts: list[Span]
    chapters: list[Chapter]
    notices: list[str]

    @classmethod
    def whole(cls, text: str, headings: Sequence[Heading], notices: Sequence[str] = ()) -> "Prose":
        """Keep a text as it is. A chapter runs from its heading to the next."""
        parts = gutenberg.books(text)
        chapters = []
        for first, last in parts:
            inside = [heading for heading in headings if first <= heading[0] < last]
            for (start, title), (end, _) in pairwise([*inside, (last, "")]):
                chapters.append(Chapter(" ".join(title.split()), start, start + len(text[start:end].rstrip())))
        return cls(text, parts, chapters, [*notices, *[gutenberg.NOTICE] * (parts != [(0, len(text))])])

    @classmethod
    def of(cls, blocks: Iterable[Block], notices: Sequence[str] = ()) -> "Prose":
        """Join paragraphs with blank lines. No file has this very text, so what is not to be labelled is cut out."""
        text, headings = _joined(blocks)
        found = cls.whole(text, headings, notices)
        if gutenberg.NOTICE not in found.notices:
            return found
        titles, kept = dict(headings), []
        for first, last in found.parts:
            cuts = [first, *(start for start in titles if first < start < last), last]
            kept += [Block(text[start:end], titles.get(start, "")) for start, end in pairwise(cuts)]
        return cls.whole(*_joined(kept), found.notices)


def _joined(blocks: Iterable[Block]) -> tuple[str, list[Heading]]:
    kept = [Block(text, block.title) for block in blocks if (text := block.text.strip())]
    starts = accumulate((len(block.text) + 2 for block in kept), initial=0)
    headings = [(start, block.title) for start, block in zip(starts, kept, strict=False) if block.title.strip()]
    return "\n\n".join(block.text for block in kept), headings
