"""Read a Word document."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from emo_helpers.errors import EmoError
from emo_helpers.readers.markup import attribute, name, raised
from emo_helpers.readers.prose import Block, Prose
from emo_helpers.readers.unpacking import archive

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WINGDINGS = {0xF04A: "🙂", 0xF04B: "😐", 0xF04C: "🙁"}  # what Word makes of a typed smiley
# Deleted and moved-away text, a second copy for older readers, phonetic guides, and settings, whose tabs are stops.
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr"}
_OTHER_PARTS = {"notes": "(foot|end)notes", "headers and footers": r"(head|foot)er\d*", "diagrams": r"diagrams/data\d*"}


def docx(data: bytes) -> Prose:
    """Return a document's body, tables and text boxes included, as it reads with every revision accepted."""
    with archive(data, ".docx") as opened:

        def parts(pattern: str) -> list[str]:
            return sorted(one for one in opened.namelist() if re.fullmatch(rf"word/{pattern}\.xml", one))

        if not (main := parts(r"document\d*")):
            raise ValueError("it holds no Word document")
        body = opened.xml(main[0])
        if body.find(".//{*}altChunk") is not None:
            raise EmoError("part of its text is in an embedded file. Open it in Word and save it again.")
        left = [
            words
            for words, pattern in _OTHER_PARTS.items()
            if any(one.text for part in parts(pattern) for one in opened.xml(part).iterfind(".//{*}t"))
        ]
        styles = _Styles(opened.xml(min(parts(r"styles\d*"), default="")))
        return Prose.of(_blocks(body, styles), [f"not read: its {', '.join(left)}"] * bool(left))


class _Styles:
    """A document's styles. Each inherits what it does not set from the one that it is based on."""

    def __init__(self, root: Element) -> None:
        self.styles = {attribute(style, "styleId"): style for style in root.iterfind("{*}style")}
        self.defaults = {attribute(one, "type"): key for key, one in self.styles.items() if _on(one, "default", "0")}
        self.all_hidden = _on(root.find("{*}docDefaults/{*}rPrDefault/{*}rPr/{*}vanish"))
        self.found: dict[tuple[str | None, str], Element | None] = {}

    def setting(self, key: str | None, path: str) -> Element | None:
        if (key, path) not in self.found:
            self.found[key, path] = None  # meanwhile, in case a style is based on itself
            if (style := self.styles.get(key)) is not None:
                own, parent = style.find(path), attribute(style.find("{*}basedOn"), "val")
                self.found[key, path] = self.setting(parent, path) if own is None else own
        return self.found[key, path]

    def of(self, element: Element, kind: str) -> str | None:
        """Return the style of a paragraph, a run ("character") or a table."""
        tag = name(element)
        return attribute(element.find(f"{{*}}{tag}Pr/{{*}}{tag}Style"), "val") or self.defaults.get(kind)

    def hides(self, element: Element, kind: str) -> bool:
        return _on(self.setting(self.of(element, kind), "{*}rPr/{*}vanish"))

    def is_hidden(self, run: Element, hidden_outside: bool) -> bool:
        """A run's own setting decides. Else its style and its paragraph's each switch hiding, so that two cancel."""
        own = run.find("{*}rPr/{*}vanish")
        return (self.all_hidden or hidden_outside != self.hides(run, "character")) if own is None else _on(own)

    def is_heading(self, paragraph: Element) -> bool:
        key, path = self.of(paragraph, "paragraph"), "{*}pPr/{*}outlineLvl"
        level = attribute(paragraph.find(path), "val") or attribute(self.setting(key, path), "val")
        title = attribute(self.setting(key, "{*}name"), "val") or key or ""
        return level != "9" if level else bool(re.fullmatch(r"(?i)heading ?\d|title", title))


def _on(element: Element | None, key: str = "val", unsaid: str = "1") -> bool:
    return element is not None and (attribute(element, key) or unsaid) not in ("0", "false", "off")


def _blocks(element: Element, styles: _Styles, hidden: bool = False) -> Iterator[Block]:
    carried = ""  # the text of paragraphs whose end was deleted, and which run on into the next
    for child in element:
        if name(child) == "p":
            boxes: list[Element] = []
            carried += "".join(_words(child, styles, hidden != styles.hides(child, "paragraph"), boxes))
            if child.find("{*}pPr/{*}rPr/{*}del") is None:
                yield Block(carried, carried if styles.is_heading(child) else "")
                carried = ""
            for box in boxes:
                yield from _blocks(box, styles)
        elif name(child) == "r":  # outside any paragraph, as some programs write it
            carried += "" if styles.is_hidden(child, hidden) else "".join(_words(child, styles, hidden, []))
        elif name(child) not in _UNSEEN and len(child):
            yield Block(carried)
            carried = ""
            yield from _blocks(child, styles, styles.hides(child, "table") if name(child) == "tbl" else hidden)
    yield Block(carried)


def _words(element: Element, styles: _Styles, hidden: bool, boxes: list[Element]) -> Iterator[str]:
    for child in element:
        tag = name(child)
        if tag == "t":
            is_raised = attribute(element.find("{*}rPr/{*}vertAlign"), "val") == "superscript"
            yield raised(child.text or "") if is_raised else child.text or ""
        elif tag in ("sym", "symEx"):  # a symbol font's character, or an emoji
            code = int(attribute(child, "char") or "20", 16)
            yield _WINGDINGS.get(code, " " if 0xD800 <= code < 0xF900 or code > 0x10FFFF else chr(code))
        elif tag == "txbxContent":  # read after the paragraph that holds it
            boxes.append(child)
        elif tag == "AlternateContent":  # the same thing in several forms, of which the first with any text is read
            count = len(boxes)
            for form in child:
                yield (text := "".join(_words(form, styles, hidden, boxes)))
                if text or len(boxes) > count:
                    break
        elif tag not in _UNSEEN and not (tag == "r" and styles.is_hidden(child, hidden)):
            yield _CHARACTERS.get(tag, "")
            yield from _words(child, styles, hidden, boxes)
