"""Read HTML: a web page, or a chapter of an e-book."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder

from charset_normalizer.utils import any_specified_encoding

from emo_helpers.readers import markup
from emo_helpers.readers.markup import Role
from emo_helpers.readers.prose import Block, Prose
from emo_helpers.readers.unpacking import decode

_NAMES = {
    Role.UNSEEN: "title script style template noscript iframe svg nav select datalist audio video rt rp annotation",
    Role.PARAGRAPH: "p div section article aside main header footer blockquote center address figure figcaption hr "
    "ul ol li dl dt dd table caption tr td th form fieldset legend button details summary dialog",
    Role.HEADING: "h1 h2 h3 h4 h5 h6",
    Role.PREFORMATTED: "pre textarea",
    Role.SUPERSCRIPT: "sup",
    Role.LINE_BREAK: "br",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# Page numbers and calls to notes, which would land in the middle of a sentence, and Wikipedia's "[edit]".
_MARKS = {"pagenum", "pagebreak", "doc-pagebreak", "mw-editsection"}
_MARKS |= {"noteref", "doc-noteref", "doc-backlink", "fnanchor", "footnote-ref", "footnote-back"}
_LIKE_WINDOWS_1252 = (None, "ascii", "latin_1", "utf_8", "utf_16")  # as browsers read a page that is not Unicode


def html(data: bytes) -> Prose:
    """Return what a page shows, less its menus."""
    return Prose.of(blocks(data))


def is_html(text: str) -> bool:
    """Say whether a text is a whole page. The annotator itself reads past a few tags."""
    return bool(re.match(r"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)[\s>]", text))


def parse(data: bytes) -> Element:
    """Parse HTML or XHTML, however untidy. Nothing that it refers to is fetched."""
    from lxml import etree

    declared = any_specified_encoding(data)
    text = decode(data, "cp1252" if declared is None or declared in _LIKE_WINDOWS_1252 else declared)
    # The parser's own tree stops at a fixed depth, and at the first </html>.
    builder = _Builder()
    return etree.fromstring(text.encode() or b" ", etree.HTMLParser(target=builder, encoding="utf-8", huge_tree=True))


def blocks(data: bytes) -> Iterator[Block]:
    """Yield a page's paragraphs."""
    return markup.blocks(parse(data), _role)


class _Builder:
    """Gathers the parser's events under one root."""

    def __init__(self) -> None:
        self.tree = TreeBuilder()
        self.root = self.tree.start("page", {})
        self.end, self.data = self.tree.end, self.tree.data

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.tree.start(tag, dict(attributes))

    def close(self) -> Element:
        self.tree.end("page")
        return self.root


def _role(element: Element) -> Role:
    role = _ROLES.get(element.tag, Role.INLINE)
    if not element.attrib:
        return role
    kinds = " ".join(element.get(key, "") for key in ("class", "role", "epub:type")).split()
    is_mark = role is Role.INLINE and not _MARKS.isdisjoint(kinds)
    return Role.UNSEEN if is_mark or "hidden" in element.attrib or _HIDDEN.search(element.get("style", "")) else role
