"""Tell a book from the header and the licence that Project Gutenberg puts round it."""

import re

from emo_helpers.annotator.splitting import Span

NOTICE = "Project Gutenberg's header and licence are not labelled"

_NAME = r"projec?t\s+gutenberg"
_LINE = r"[^\r\n]*+"
_PARAGRAPH = rf"{_LINE}(?:\r?\n[ \t]*+\S{_LINE}){{0,5}}"
_STARRED = rf"\b[^*\r\n]{{0,60}}?{_NAME}(?:[^*]{{0,300}}+\*++[ \t]*+(?![^\r\n])|{_LINE})"  # a long title wraps
_CREDITS = (
    r"\s*+(?:produced by|transcribed from|credits:|produit par"
    rf"|(?:this )?e-?(?:text|book) (?:was )?(?:prepared|produced|created|scanned))\b{_PARAGRAPH}"
)
_EDITION = r"(?:['’]s|,? e-?(?:book|text))"
_START = rf"(?:\*++\s?(?:start of|d[ée]but d[eu]){_STARRED}|\*++ ?end[* ]+the small print{_LINE})(?:{_CREDITS})?"
_END = rf"\*++\s?(?:end of|fin d[eu]){_STARRED}|(?:the )?(?:end of|fin d[eu]) (?:the |this |ce )?{_NAME}{_EDITION}"
_LIKELY_END = rf"(?:the )?(?:end of|fin d[eu])\b[^\r\n]{{0,40}}?{_NAME}"  # counts only after a start
_MARKER = re.compile(rf"(?<![^\r\n])[ \t]*+(?:(?P<start>{_START})|(?P<end>{_END})|{_LIKELY_END})", re.IGNORECASE)


def books(text: str) -> list[Span]:
    """Return the span of each book between the markers, or of the whole text if it has none."""
    if not any(name in text for name in ("Gutenberg", "GUTENBERG", "SMALL PRINT")):
        return [(0, len(text))]
    spans: list[Span] = []
    start: int | None = 0
    for marker in _MARKER.finditer(text.replace("\xa0", " ")):
        if marker["start"]:
            start = marker.end()
        elif start or (start == 0 and marker["end"]):
            spans.append((start, marker.start()))
            start = None
    return spans if start is None else [*spans, (start, len(text))]
