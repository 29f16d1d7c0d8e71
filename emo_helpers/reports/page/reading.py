"""A whole text, highlighted, in blocks that a browser lays out one by one."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from itertools import pairwise

from emo_helpers.document import Document
from emo_helpers.reports.highlighting import Highlighted
from emo_helpers.reports.page import markup
from emo_helpers.reports.page.finder import Finder

BLOCK = 4000  # characters, after which a block ends at the next line break between sentences
UNBROKEN_BLOCK = 40_000  # and after which it ends with no line break
_AFTER_FULL_LINE = re.compile(r"\r?\n(?=[^\s\-–—])(?<=[^\n]{55}\n)")
_BLANK_LINES = re.compile(r"\n[^\S\n]*+\n\s++")


def unwrapped(document: Document) -> Document:
    """Turn into spaces the line breaks of a text wrapped at a fixed width, which a phone would wrap twice."""
    starts = [sentence.start for sentence in document.sentences]
    places = [gap.start() for gap in _AFTER_FULL_LINE.finditer(document.text)]
    inside = sum(place < document.sentences[bisect_right(starts, place) - 1].end for place in places)
    if 2 * inside <= len(places):
        return document
    return replace(document, text=_AFTER_FULL_LINE.sub(lambda gap: " " * len(gap[0]), document.text))


def blocks(document: Document, finder: Finder) -> Iterator[str]:
    """Yield the text from its first sentence to its last. Call it last: only the sentences linked to get an id."""
    document = unwrapped(document)
    text, sentences = document.text, document.sentences
    highlighted = Highlighted(document, finder.say, markup.LOOK)
    titles = {finder.numbers(one.start, one.end).start: one.title for one in document.chapters}
    cuts = [0]
    for number, (before, sentence) in enumerate(pairwise(sentences), 1):
        most = BLOCK if "\n" in text[before.end : sentence.start] else UNBROKEN_BLOCK
        if number in titles or sentence.start - sentences[cuts[-1]].start > most:
            cuts.append(number)
    title = ""
    for first, last in pairwise([*cuts, len(sentences)]):
        title, parts = titles.get(first, title), []
        for number in range(first, last):
            sentence = sentences[number]
            html = highlighted.between(sentence.start, sentence.end)
            parts.append(f'<span id="{finder.id(number)}">{html}</span>' if number in finder.linked else html)
            if number + 1 < len(sentences):
                parts.append(_BLANK_LINES.sub("\n\n", highlighted.between(sentence.end, sentences[number + 1].start)))
        chapter = f' data-chapter="{escape(title)}"' * bool(title)
        height = (sentences[last - 1].end - sentences[first].start) // 35 + 2  # a guess, until it is laid out
        kind, style = "block opening" if first in titles else "block", f"contain-intrinsic-height:auto {height}em"
        yield f'<div class="{kind}"{chapter} style="{style}">{"".join(parts)}</div>\n'
