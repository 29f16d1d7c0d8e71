"""What the annotator is given: a text, checked and cut into sentences."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from emo_helpers.annotator import splitting
from emo_helpers.annotator.splitting import Span
from emo_helpers.errors import EmoError

MAX_CHARACTERS = 20_000_000
MAX_SENTENCE_CHARACTERS = 100_000

Text = str | Sequence[str]

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class Source:
    """A text and the spans of its sentences."""

    text: str
    sentences: list[Span]
    parts: list[tuple[Span, int]] | None = None

    @classmethod
    def joined(cls, sources: Sequence["Source"]) -> "Source":
        """Join texts that are each other's context. Each still gives a document of its own."""
        placed = list(zip(sources, accumulate((len(one.text) + 1 for one in sources), initial=0), strict=False))
        return cls(
            "\n".join(one.text for one in sources),
            [(start + shift, end + shift) for one, shift in placed for start, end in one.sentences],
            [((shift, shift + len(one.text)), len(one.sentences)) for one, shift in placed],
        )

    def labelled(self) -> str:
        """Return the text from its first sentence to its last: a file's header or licence may lie outside them."""
        return self.text[self.sentences[0][0] : self.sentences[-1][1]] if self.sentences else ""

    def documents(self) -> list[tuple[Span, int]]:
        """Return the span of each document, and its number of sentences."""
        return self.parts or [((0, len(self.text)), len(self.sentences))]

    @classmethod
    def of(cls, given: "Text | Source", lang: str = "fr") -> "Source":
        """Split a text, or join sentences that are already split with line breaks."""
        if isinstance(given, Source):
            return given
        if isinstance(given, str):
            text, spans = given, None
        else:
            items = _sentences(given)
            starts = accumulate((len(item) + 1 for item in items), initial=0)
            text, spans = (
                "\n".join(items),
                [(start, start + len(item)) for item, start in zip(items, starts, strict=False)],
            )
        if len(text) > MAX_CHARACTERS:
            raise EmoError(f"This text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Divide it.")
        if broken := _SURROGATE.search(text):
            raise EmoError(f"Character {broken.start()} is half of a surrogate pair: the text was decoded wrongly.")
        spans = splitting.split(text, lang) if spans is None else spans
        for start, end in spans:
            if end - start > MAX_SENTENCE_CHARACTERS:
                raise EmoError(
                    f"The sentence at character {start:,} runs for {end - start:,} characters; the limit is "
                    f"{MAX_SENTENCE_CHARACTERS:,}. Divide it with punctuation or blank lines."
                )
        return cls(text, spans)


def _sentences(given: object) -> list[str]:
    expected = "A text is a string or a list of sentences"
    if is_table(given):
        raise EmoError(f"{expected}, not a {type(given).__name__}. Take the text out of it, as in row['text'].")
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise EmoError(f"{expected}, but this one holds {given!r:.40}.")
    items = list(given)
    for position, item in enumerate(items):
        if not isinstance(item, str):
            raise EmoError(f"{expected}, but this one holds {item!r:.40} at position {position}.")
    return items


def is_table(given: object) -> bool:
    """Say whether looping over this would give the names of its columns, and not its texts."""
    return isinstance(given, Mapping) or hasattr(given, "columns")
