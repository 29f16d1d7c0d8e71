"""Which words of a document are highlighted, and the tag that says in words what each highlight means."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from html import escape
from itertools import pairwise
from typing import NamedTuple

from emo_helpers.document import Document, Experiencer
from emo_helpers.labels import NO_EMOTION
from emo_helpers.reports import who
from emo_helpers.reports.wording import Wording

_UNWRITTEN = {"writer": "writer", "people in general": "doxa"}
_LINE_BREAK = re.compile(r"\r\n?|\n")


class Mark(NamedTuple):
    """Some words and their tag. One that is empty puts its tag after a sentence."""

    start: int
    end: int
    tag: str
    category: str | None = None
    mode: str | None = None
    denied: bool = False


class Look(NamedTuple):
    """The HTML of a highlight, of a tag and of a line break."""

    marked: Callable[[str, Mark], str]
    tag: str
    line_break: str


class Highlighted:
    """A document's text as HTML, cut wherever a sentence, a mark or an experiencer starts or ends."""

    def __init__(self, document: Document, say: Wording, look: Look) -> None:
        self.marks = list(_marks(document, say))
        starting, ending = defaultdict(list), defaultdict(list)
        for mark in self.marks:
            starting[mark.start].append(mark)
            ending[mark.end].append(mark)
        bold: Counter[int] = Counter()
        hints = {}
        for one in document.experiencers:
            if one.start is not None and one.end is not None and (_felt(one) or not document.identified):
                bold[one.start] += 1
                bold[one.end] -= 1
                hints[one.start] = f' title="{escape(", ".join(one.appraisals))}"' * bool(one.appraisals)
        edges = (place for sentence in document.sentences for place in (sentence.start, sentence.end))
        self._cuts = sorted({0, len(document.text), *starting, *ending, *bold, *edges})
        self._pieces = []
        depth = 0
        active: list[Mark] = []
        for start, end in pairwise(self._cuts):
            active = [mark for mark in active + starting[start] if mark.end > start]
            depth += bold[start]
            piece = _LINE_BREAK.sub(look.line_break, escape(document.text[start:end], quote=False))
            if depth:
                piece = f"<b{hints.get(start, '')}>{piece}</b>"
            if active:  # where units overlap, the shortest shows
                piece = look.marked(piece, min(active, key=lambda mark: mark.end - mark.start))
            tags = dict.fromkeys(mark.tag for mark in ending[end])
            self._pieces.append(piece + "".join(look.tag.format(escape(tag, quote=False)) for tag in tags))

    def between(self, start: int, end: int) -> str:
        """Return the HTML between two cuts."""
        return "".join(self._pieces[bisect_left(self._cuts, start) : bisect_left(self._cuts, end)])


def shown_name(name: str, say: Wording) -> str:
    """Translate the two names that stand for no words of the text."""
    return say(_UNWRITTEN[name]) if name in _UNWRITTEN else name


def _felt(one: Experiencer) -> list[str]:
    return [name for name in one.emotions if name != NO_EMOTION]


def _marks(document: Document, say: Wording) -> Iterator[Mark]:
    """Yield the units, then whatever else is felt, so that a tag tells each label that a table may count."""
    starts = [sentence.start for sentence in document.sentences]
    told: defaultdict[int, set[tuple[str | None, str]]] = defaultdict(set)  # by sentence, who feels what

    def tell(place: int, emotions: list[str], name: str | None) -> None:
        told[bisect_right(starts, place) - 1].update((one, emotion) for one in (name, None) for emotion in emotions)

    def tag(emotions: list[str], name: str | None = None, mode: str | None = None) -> str:
        what = " + ".join(map(say.label, emotions))
        what = say("tag_mode", emotion=what, mode=say.label(mode)) if mode else what
        return say("tag_who", emotion=what, who=shown_name(name, say)) if name else what

    for unit in document.units:
        if unit.denied:
            yield Mark(unit.start, unit.end, say("tag_denied", emotion=tag(unit.categories)), denied=True)
            continue
        name = None if unit.experiencer is None else who.name(document, document.experiencers[unit.experiencer])
        tell(unit.start, unit.categories, name)
        yield Mark(unit.start, unit.end, tag(unit.categories, name, unit.mode), unit.categories[0], unit.mode)
    # An English folder of format 1 to 3 finds no unit. People then take the colour of what they feel.
    for one in () if document.identified else document.experiencers:
        if one.scores and one.start is not None and one.end is not None:
            tell(one.start, one.emotions, who.name(document, one))
            strongest = max(_felt(one), key=one.scores.__getitem__, default=None)
            yield Mark(one.start, one.end, tag(one.emotions), strongest)
    felt = who.by_sentence(document) if starts else []
    for number, sentence in enumerate(document.sentences):
        for name, emotions in [*felt[number].items(), (None, sentence.categories)]:
            if untold := [emotion for emotion in emotions if (name, emotion) not in told[number]]:
                tell(sentence.start, untold, name)
                yield Mark(sentence.end, sentence.end, tag(untold, name))
        if sentence.custom:
            yield Mark(sentence.end, sentence.end, " + ".join(sentence.custom))
