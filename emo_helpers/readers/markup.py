"""Turn a tree of elements into paragraphs, given what each element is. HTML, OpenDocument and TEI share this."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from xml.etree.ElementTree import Element

from emo_helpers.readers.prose import Block

_SPACES = re.compile(r"[ \t\r\n\f]+")
_BREAK = re.compile(r" ?\0 ?")  # XML holds no null character, so one can stand for a line break until spaces are merged
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Role(Enum):
    """What an element does to the text."""

    INLINE = auto()
    UNSEEN = auto()
    PARAGRAPH = auto()
    HEADING = auto()
    PREFORMATTED = auto()  # a paragraph that keeps its line breaks
    BOX = auto()  # read after the paragraph that holds it
    SUPERSCRIPT = auto()
    SPACE = auto()
    LINE_BREAK = auto()


def name(element: Element) -> str:
    """Return an element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, key: str) -> str | None:
    """Return an attribute, whatever its namespace. An absent element has none."""
    found = () if element is None else element.attrib.items()
    return next((value for own, value in found if own.rpartition("}")[2] == key), None)


def raised(text: str) -> str:
    """Keep a superscript number raised, so that a footnote mark does not become part of a word."""
    return text.translate(_RAISED) if re.fullmatch(r"[\d, ]+", text) else text


def blocks(root: Element, role_of: Callable[[Element], Role]) -> Iterator[Block]:
    """Yield the paragraphs under `root`, with spaces merged as a browser merges them."""
    words: list[str] = []
    boxes: list[Element] = []

    def ended(outer: Role) -> Iterator[Block]:
        text = _BREAK.sub("\n", _SPACES.sub(" ", "".join(words)))
        words.clear()
        yield Block(text, text if outer is Role.HEADING else "")
        while boxes:
            for child in boxes.pop(0):
                yield from blocks(child, role_of)

    # No recursion: a page whose tags are never closed is thousands of elements deep.
    todo: list[tuple[Element | str | None, Role]] = [(None, Role.PARAGRAPH), (root, Role.PARAGRAPH)]
    while todo:
        item, outer = todo.pop()
        if item is None:
            yield from ended(outer)
        elif isinstance(item, str):
            item = raised(item) if outer is Role.SUPERSCRIPT else item
            words.append(item.replace("\n", "\0") if outer is Role.PREFORMATTED else item)
        elif (role := role_of(item)) is Role.BOX:
            boxes.append(item)
        elif role is not Role.UNSEEN:
            inner = role if role is Role.SUPERSCRIPT and outer is Role.PARAGRAPH else outer
            if role in (Role.PARAGRAPH, Role.HEADING, Role.PREFORMATTED):
                yield from ended(outer)
                inner = outer if role is Role.PARAGRAPH and outer is not Role.SUPERSCRIPT else role
                todo.append((None, inner))
            words.append("\0" if role is Role.LINE_BREAK else " " if role is Role.SPACE else "")
            for child in reversed(item):
                todo += [(child.tail or "", inner), (child, inner)]
            todo.append((item.text or "", inner))
