"""REMAN (Kim and Klinger 2018): three sentences of a novel, with the words of emotion marked in the middle one."""

from xml.etree.ElementTree import Element, fromstring
from zlib import crc32

from emo_helpers.annotator import splitting
from emo_helpers.annotator.splitting import Span
from emo_helpers.lab.data import public
from emo_helpers.lab.data.marked import Marked, Rating, Unit

ARCHIVE = "reman"
EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "other")
_CATEGORIES = {**{name: name for name in EMOTIONS[:-1]}, "surprise": "other", "other-emotion": "other"}
_DOUBTFUL = ("trust", "anticipation")  # emotions in this corpus, and seldom in the others
_SPLITS = ("train",) * 3 + ("validation", "test")


def split_of(author: str) -> str:
    """Return the split of all an author's passages. The corpus has none of its own."""
    return _SPLITS[crc32(author.encode()) % len(_SPLITS)]


def by_author(split: str) -> dict[str, list[Marked]]:
    """Return the passages of a split, under their authors."""
    [file] = public.listed(ARCHIVE, split)
    return public.parsed(file, lambda data: parse(data, split))


def load(split: str) -> list[Marked]:
    """Return the passages of a split. Only the middle sentence is in `sentences`: the others are its context."""
    return [passage for passages in by_author(split).values() for passage in passages]


def parse(data: bytes, split: str) -> dict[str, list[Marked]]:
    """Read the passages of one split from the corpus's XML."""
    found: dict[str, list[Marked]] = {}
    for document in fromstring(data):
        author = document.attrib["author"]
        if split_of(author) == split and (passage := _passage(document)):
            found.setdefault(author, []).append(passage)
    return found


def _passage(document: Element) -> Marked | None:
    """The file does not say where the middle sentence is, so a passage is left out unless we too find three."""
    text = document.findtext("text", "")
    sentences = splitting.split(text, "en")
    marks = {mark.attrib["annotation_id"]: mark for mark in document.iterfind("adjudicated/spans/span")}
    cues = {key: mark for key, mark in marks.items() if mark.get("type") in (*_CATEGORIES, *_DOUBTFUL)}
    if len(sentences) != 3:
        return None
    first, last = middle = sentences[1]
    if not all(first <= start < end <= last for start, end in map(_span, cues.values())):
        return None
    felt_by = {
        link.get("source_annotation_id"): _span(marks[target])
        for link in document.iterfind("adjudicated/relations/relation[@type='experiencer']")
        if (target := link.attrib["target_annotation_id"]) in marks
    }
    units: dict[tuple[Span, bool], Unit] = {}  # the same words may be marked with several emotions
    for key, cue in cues.items():
        if category := _CATEGORIES.get(cue.attrib["type"]):
            span, denied = _span(cue), _is_denied(cue)
            unit = units.get((span, denied), Unit(span, None, (), None, None, denied))
            categories = tuple(sorted({*unit.categories, category}))
            units[span, denied] = unit._replace(categories=categories, experiencer=unit.experiencer or felt_by.get(key))
    felt = {category for unit in units.values() if not unit.denied for category in unit.categories}
    shares = {"emotional": float(bool(felt)), **{emotion: float(emotion in felt) for emotion in EMOTIONS}}
    if any(cue.get("type") in _DOUBTFUL and not _is_denied(cue) for cue in cues.values()):
        shares = {label: share for label, share in shares.items() if share or label not in ("emotional", "other")}
    return Marked(text, [middle], [Rating(middle, shares)], [units[key] for key in sorted(units)])


def _span(mark: Element) -> Span:
    return int(mark.attrib["cbegin"]), int(mark.attrib["cend"])


def _is_denied(cue: Element) -> bool:
    return cue.get("modifier") == "negated"
