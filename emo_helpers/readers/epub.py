"""Read an EPUB e-book."""

import posixpath
from urllib.parse import unquote

from emo_helpers.errors import EmoError
from emo_helpers.readers import pages
from emo_helpers.readers.prose import Block, Prose
from emo_helpers.readers.unpacking import Archive, archive

_LOCKED = "it is locked by DRM (copy protection). Use a copy that has none."
_LICENCES = ("rights.xml", "license.lcpl", "sinf.xml")  # those of Adobe and Kobo, of Readium, and of Apple


def epub(data: bytes) -> Prose:
    """Return a book's pages in reading order. A page with no heading takes its title from the table of contents."""
    with archive(data, ".epub") as book:
        rootfile = book.xml("META-INF/container.xml").find(".//{*}rootfile")
        if rootfile is None:
            raise ValueError("it has no META-INF/container.xml")
        home = rootfile.attrib["full-path"]
        package = book.xml(home)
        items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
        paths = {key: _path(home, item.attrib["href"]) for key, item in items.items()}
        kinds = {paths[key]: f"{item.get('media-type')} {item.get('properties')}" for key, item in items.items()}
        spine = {paths[one.get("idref")]: one.get("linear") for one in package.iterfind("{*}spine/{*}itemref")}
        if not spine:
            raise ValueError("it lists no page")
        # Fonts are often encrypted too, in books that are not locked.
        ciphers = book.xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        if any(_path("", one.get("URI", "")) in spine for one in ciphers):
            raise EmoError(_LOCKED)
        contents = [path for path, kind in kinds.items() if "nav" in kind.split() or "ncx" in kind]
        pictures = [path for path in spine if kinds[path].startswith("image/")]
        aside = [path for path, linear in spine.items() if linear == "no"]
        unread = {*contents, *pictures, *aside}
        read = [path for path in spine if path not in unread]
        book.check(map(book.getinfo, read))
        try:
            titles = _titles(book, contents)
            blocks = [block for path in read for block in _page(book.part(path), titles.get(path, ""))]
        except EmoError as error:
            if any(name.endswith(_LICENCES) for name in book.namelist()):
                raise EmoError(_LOCKED) from error
            raise
    return Prose.of(blocks, [f"pages outside the reading order are not read: {', '.join(aside)}"] * bool(aside))


def _path(origin: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), unquote(link.partition("#")[0])))


def _titles(book: Archive, contents: list[str]) -> dict[str, str]:
    """Return the first title that the table of contents gives to each page."""
    titles: dict[str, str] = {}
    for path in filter(book.namelist().__contains__, contents):
        tree = pages.parse(book.part(path))
        links = [(one.get("href"), one) for one in tree.iterfind(".//nav[1]//a")]
        links += [(to.get("src"), one[0]) for one in tree.iter("navpoint") for to in one.findall("content")]
        for link, label in links:
            titles.setdefault(_path(path, link or ""), "".join(label.itertext()))
    return titles


def _page(data: bytes, title: str) -> list[Block]:
    blocks = [block for block in pages.blocks(data) if block.text.strip()]
    if blocks and not any(block.title for block in blocks):
        blocks[0] = Block(blocks[0].text, title)
    return blocks
