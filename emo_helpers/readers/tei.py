"""Read TEI, the XML of literary corpora."""

from xml.etree.ElementTree import Element, ParseError, fromstring

from emo_helpers.errors import EmoError
from emo_helpers.readers import markup
from emo_helpers.readers.markup import Role, name
from emo_helpers.readers.prose import Prose

_NAMES = {
    Role.UNSEEN: "teiHeader front back note fw del figDesc desc facsimile standOff",
    Role.PARAGRAPH: "p ab div lg item cell speaker trailer opener closer salute signed dateline byline epigraph",
    Role.HEADING: "head",
    Role.LINE_BREAK: "l lb",
}
_ROLES = {one: role for role, names in _NAMES.items() for one in names.split()}


def tei(data: bytes) -> Prose:
    """Return the body of a work. Where the editor offers a choice, the corrected reading is taken."""
    try:
        root = fromstring(data)
    except (ParseError, ValueError, LookupError) as error:
        raise EmoError(f"this is not well-formed XML ({error}).") from error
    if name(root) not in ("TEI", "TEI.2", "teiCorpus"):
        raise EmoError("the only XML that is read is TEI. Save its text as .txt, or try --read-as html.")
    originals = {one for kind in ("sic", "orig", "abbr") for one in root.iterfind(f".//{{*}}choice/{{*}}{kind}")}

    def role(element: Element) -> Role:
        calls_a_note = name(element) == "ref" and not any(map(str.isalpha, "".join(element.itertext())))
        if element in originals or calls_a_note or element.get("break") == "no":
            return Role.UNSEEN
        return _ROLES.get(name(element), Role.INLINE)

    kinds = {"front": "front matter", "back": "back matter", "note": "notes"}
    left = [words for kind, words in kinds.items() if root.find(f"{{*}}text//{{*}}{kind}") is not None]
    return Prose.of(markup.blocks(root, role), [f"not read: its {', '.join(left)}"] * bool(left))
