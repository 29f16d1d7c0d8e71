"""Read an OpenDocument text, as LibreOffice Writer saves it."""

from xml.etree.ElementTree import Element

from emo_helpers.errors import EmoError
from emo_helpers.readers import markup
from emo_helpers.readers.markup import Role, attribute, name
from emo_helpers.readers.prose import Prose
from emo_helpers.readers.unpacking import archive

_NAMES = {
    # Deleted text is kept under tracked-changes. `title` and `desc` describe a picture; `number` is a list's own.
    Role.UNSEEN: "tracked-changes annotation note desc number ruby-text binary-data script index-title-template "
    "covered-table-cell",
    Role.PARAGRAPH: "p",
    Role.HEADING: "h",
    Role.BOX: "frame custom-shape",
    Role.SPACE: "s tab",
    Role.LINE_BREAK: "line-break",
}
_ROLES = {one: role for role, names in _NAMES.items() for one in names.split()}


def odt(data: bytes) -> Prose:
    """Return a document's body, tables and frames included, as it reads with every revision accepted."""
    with archive(data, ".odt") as opened:
        if opened.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise EmoError("it has a password. Save it again without one.")
        content = opened.xml("content.xml")
        body = content.find("{*}body/{*}text")
        if body is None:
            raise ValueError("it holds no text document")
        styles = {
            attribute(style, "name"): style
            for tree in (opened.xml("styles.xml"), content)
            for style in tree.iterfind("*/{*}style")
        }

        def lineage(key: str | None) -> list[str]:
            found: list[str] = []
            while key and key not in found:
                found.append(key)
                key = attribute(styles.get(key), "parent-style-name")
            return found

        def role(element: Element) -> Role:
            keys = lineage(attribute(element, "style-name"))
            settings = [styles[key].find("{*}text-properties") for key in keys if key in styles]
            display = next(filter(None, (attribute(one, "display") for one in [element, *settings])), None)
            hidden = display == "none" or attribute(element, "is-hidden") == "true"
            if hidden or element.tag.endswith("svg-compatible:1.0}title"):
                return Role.UNSEEN
            if name(element) == "p" and any(key.startswith(("Heading_20_", "Title")) for key in keys):
                return Role.HEADING
            if name(element) == "span" and any("super" in (attribute(one, "text-position") or "") for one in settings):
                return Role.SUPERSCRIPT
            return _ROLES.get(name(element), Role.INLINE)

        has_notes = body.find(".//{*}note") is not None
        return Prose.of(markup.blocks(body, role), ["its notes are not read"] * has_notes)
