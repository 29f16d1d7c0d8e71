"""Read the text of a plain, Markdown or Word file."""

import re
from collections.abc import Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from charset_normalizer import from_bytes

from emo_helpers.errors import EmoError

MAX_BYTES = 100_000_000
ZIP_ERRORS = (BadZipFile, ZlibError, ParseError, KeyError, EOFError, RuntimeError)

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_GARBLED = re.compile("Ã[©¨ª§®´¢]|â€™")
_FRONT_MATTER = re.compile(r"\A---\r?\n(?=[\w-]+:).*?\n(?:---|\.\.\.)\r?\n", re.DOTALL)
_WORD_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved-away text, a second copy for older readers, and settings, whose tab stops are no tabs.
_WORD_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr"}


def plain(data: bytes) -> str:
    """Decode UTF-8, UTF-16 with its byte-order mark, or Windows-1252."""
    # Short dialogue and emoji can look like noise, so no reading is rejected for its looks.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    found = min(readings, key=lambda one: one.encoding == "cp1252", default=None)
    if found is None or "\0" in (text := str(found)):
        raise EmoError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    if found.encoding == "cp1252" and _GARBLED.search(text):
        raise EmoError("it is UTF-8 only in part: it was cut, or pieced together from two encodings. Save it as UTF-8.")
    return text


def markdown(data: bytes) -> str:
    """Return the prose, without its markup, fenced code, link addresses and front matter."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default").disable("code")  # in a story, an indented paragraph is prose
    blocks = (token.children for token in parser.parse(_FRONT_MATTER.sub("", plain(data))) if token.children)
    return "\n\n".join("".join("\n" if "break" in part.type else part.content for part in parts) for parts in blocks)


def archive(data: bytes) -> ZipFile:
    """Open an Office file, unless its XML would expand past the limit."""
    opened = ZipFile(BytesIO(data))
    size = sum(member.file_size for member in opened.infolist() if "/media/" not in member.filename)
    if size > MAX_BYTES:
        raise EmoError(f"it expands to {size // 10**6:,} MB; the limit is {MAX_BYTES // 10**6} MB. Divide it.")
    return opened


def word(data: bytes) -> str:
    """Return a document's body, tables and text boxes included, as it reads with every revision accepted."""
    try:
        with archive(data) as opened:
            parts = [name for name in opened.namelist() if re.fullmatch(r"word/document\d*\.xml", name)]
            body = fromstring(opened.read(min(parts, default="word/document.xml")))
        return "".join(_word_text(body, [])).strip()
    except ZIP_ERRORS as error:
        raise EmoError(f"this is not a readable .docx file ({error}). Save it again, with no password.") from error


def _word_text(element: Element, boxes: list[Element]) -> Iterator[str]:
    name = element.tag.rpartition("}")[2]
    if name in _WORD_UNSEEN or (name == "r" and element.find("{*}rPr/{*}vanish") is not None):
        return
    yield (element.text or "") if name == "t" else _WORD_CHARACTERS.get(name, "")
    if name == "txbxContent":  # read after the paragraph that holds it
        boxes += element
        return
    inner = [] if name == "p" else boxes
    for child in element:
        yield from _word_text(child, inner)
    if name == "p":
        yield "\n\n" * (element.find("{*}pPr/{*}rPr/{*}del") is None)
        for paragraph in inner:
            yield from _word_text(paragraph, [])


READERS = {".txt": plain, ".md": markdown, ".docx": word}
