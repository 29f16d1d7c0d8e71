"""A document as highlighted text.

GitHub, and Jupyter with an untrusted notebook, strip styles. So a tag in brackets says everything in words, and the
colour (for the category) and the line (for the mode) only repeat it.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from html import escape
from itertools import pairwise
from typing import NamedTuple

from emo_helpers.document import Document, Experiencer
from emo_helpers.labels import CATEGORIES, EMOTIONS, NO_EMOTION

# Paul Tol's light and pale schemes. Twelve colours cannot all stay apart for every reader, hence the tags.
COLOURS = {
    "admiration": "#44BB99",
    "anger": "#EE8866",
    "disgust": "#AAAA00",
    "embarrassment": "#FFAABB",
    "fear": "#BBCCEE",
    "guilt": "#FFCCCC",
    "jealousy": "#BBCC33",
    "joy": "#EEDD88",
    "pride": "#CCDDAA",
    "sadness": "#77AADD",
    "shame": "#FFAABB",
    "surprise": "#99DDFF",
    "other": "#DDDDDD",
}
LINES = {"labeled": "solid", "behavioral": "dashed", "displayed": "wavy", "suggested": "dotted"}
_NAMES = {"doxa": "people in general"}
_MODES = {"labeled": "named", "behavioral": "acted out", "displayed": "by the wording", "suggested": "by the situation"}
_TAG = "font-size:.7em;color:#555;user-select:none"
_BREAK = '<br style="display:none">\n'  # one line break, with styles or without
# Jupyter would typeset the text between two dollar signs as a formula, but for these classes.
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"
_FRAME = (
    f'<div class="{NO_FORMULAS}" '
    'style="font-family:sans-serif;line-height:2;color:#111;background:#fff;padding:.6em;max-width:55em">'
)


class _Mark(NamedTuple):
    start: int
    end: int
    category: str | None
    mode: str | None
    tag: str
    hint: str = ""


def by_sentence(document: Document) -> dict[tuple[int, str], list[str]]:
    """Return what each experiencer feels, by the sentence's number and the experiencer's name."""
    starts = [sentence.start for sentence in document.sentences]
    felt: dict[tuple[int, str], list[str]] = defaultdict(list)
    for start, who, emotions in _feelings(document):
        known = felt[bisect_right(starts, start) - 1, _name(who)]
        known += [emotion for emotion in emotions if emotion not in known]
    return felt


def who_feels(document: Document, *, detailed: bool = False) -> list[list[str]]:
    """Name each sentence's experiencers and, if `detailed`, what each feels there."""
    names: list[list[str]] = [[] for _ in document.sentences]
    for (number, name), emotions in by_sentence(document).items():
        names[number].append(f"{name}: {', '.join(emotions)}" if detailed else name)
    return names


def _feelings(document: Document) -> Iterator[tuple[int, Experiencer, list[str]]]:
    """Yield a place in the text, who feels something there, and what."""
    for unit in document.units:
        if unit.experiencer is not None:
            yield unit.start, document.experiencers[unit.experiencer], unit.categories
    for who in document.experiencers if document.lang == "en" else ():
        if who.start is not None:
            yield who.start, who, who.emotions
        else:
            yield from ((one.start, who, one.writer) for one in document.sentences if one.writer)


def _name(who: Experiencer) -> str:
    return _NAMES.get(who.text, who.text) if who.start is None else " ".join(who.text.split())


def _marks(document: Document) -> Iterator[_Mark]:
    for unit in document.units:
        who = "" if unit.experiencer is None else f": {_name(document.experiencers[unit.experiencer])}"
        mode = f"{unit.mode} " if unit.mode else ""
        yield _Mark(unit.start, unit.end, unit.categories[0], unit.mode, mode + " + ".join(unit.categories) + who)
    for one in document.experiencers:
        if one.scores and one.start is not None and one.end is not None:
            strongest = max(one.emotions, key=one.scores.__getitem__)
            colour = None if strongest == NO_EMOTION else strongest
            yield _Mark(one.start, one.end, colour, None, " + ".join(one.emotions), ", ".join(one.appraisals))
    for sentence in document.sentences:
        for tag in (sentence.writer and f"writer: {' + '.join(sentence.writer)}", " + ".join(sentence.custom or ())):
            if tag:
                yield _Mark(sentence.end, sentence.end, None, None, tag)


def to_html(document: Document, *, with_legend: bool = True) -> str:
    """Return the text and a legend, with inline styles only."""
    marks = list(_marks(document))
    starting, ending = defaultdict(list), defaultdict(list)
    mentions: Counter[int] = Counter()
    for mark in marks:
        starting[mark.start].append(mark)
        ending[mark.end].append(mark)
    for experiencer in document.experiencers:
        if experiencer.start is not None and experiencer.end is not None:
            mentions[experiencer.start] += 1
            mentions[experiencer.end] -= 1
    parts, depth = [], 0
    active: list[_Mark] = []
    for start, end in pairwise(sorted({0, len(document.text), *starting, *ending, *mentions})):
        active = [mark for mark in active + starting[start] if mark.end > start]
        depth += mentions[start]
        part = escape(document.text[start:end]).replace("\n", _BREAK)
        if depth:
            part = f"<b>{part}</b>"
        if active:  # where units overlap, the shortest shows
            shortest = min(active, key=lambda mark: mark.end - mark.start)
            part = _marked(part, shortest.category, shortest.mode, shortest.hint)
        tags = dict.fromkeys(mark.tag for mark in ending[end])
        parts += [part, *(f'<small style="{_TAG}"> [{escape(tag)}]</small>' for tag in tags)]
    text = f'<div lang="{escape(document.lang)}" style="white-space:pre-wrap">{"".join(parts)}</div>'
    if document.warning:
        text = f"<div><b>⚠ This text {escape(document.warning)}: its labels mean little.</b></div>{text}"
    key = legend(document.lang, {mark.category for mark in marks}) if marks else _footer("No emotion found.")
    return f"{_FRAME}{text}{key * with_legend}</div>"


def _marked(html: str, category: str | None, mode: str | None, hint: str = "") -> str:
    line = f"text-decoration:underline;text-underline-offset:.3em;text-decoration-style:{LINES[mode]}" if mode else ""
    colour, title = COLOURS[category] if category else "none", f' title="{escape(hint)}"' if hint else ""
    mark = f'<mark{title} style="color:#111;padding:.15em 0;background:{colour};{line}">{html}</mark>'
    return f'<i style="font-style:normal">{mark}</i>'  # italics, where styles and marks are stripped


def legend(lang: str, found: Collection[str | None] | None = None) -> str:
    """Explain the tags, and show the colours of the emotions `found`: by default, all of a language's."""
    shown = found or (CATEGORIES if lang == "fr" else EMOTIONS)
    colours = ", ".join(_marked(category, category, None) for category in COLOURS if category in shown)
    if lang == "fr":
        modes = ", ".join(f"{_marked(mode, None, mode)} ({meaning})" for mode, meaning in _MODES.items())
        lines = ["After the words of an emotion: [mode emotion: <b>who feels it</b>].", f"Modes: {modes}."]
    else:
        lines = ["After <b>each person</b>: [what they feel]. After a sentence: [writer: what the writer feels]."]
        lines.append("Point at a person to see their appraisals.")
    return _footer("<br>".join([*lines, *[f"Emotions: {colours}."] * bool(colours)]))


def _footer(html: str) -> str:
    return f'<p style="font-size:.8em;line-height:2;border-top:1px solid #ccc;margin:.6em 0 0">{html}</p>'
