"""A document as highlighted text: colour for the category, line style for the mode, and a tag that says it in words."""

from collections import Counter, defaultdict
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emo_helpers.document import Document, Unit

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
    "surprise": "#99DDFF",
    "other": "#DDDDDD",
}
LINES = {"labeled": "solid", "behavioral": "dashed", "displayed": "wavy", "suggested": "dotted"}
_NAMES = {"doxa": "people in general"}
_TAG = "font-size:.7em;color:#555;margin:0 .3em;user-select:none"
# Jupyter would typeset the text between two dollar signs as a formula, but for these classes.
_FRAME = (
    '<div class="tex2jax_ignore mathjax_ignore" '
    'style="font-family:sans-serif;line-height:2;color:#111;background:#fff;padding:.6em;max-width:55em">'
)


def to_html(document: "Document") -> str:
    """Return the text and a legend, with inline styles only."""
    starting, ending = defaultdict(list), defaultdict(list)
    mentions: Counter[int] = Counter()
    for unit in document.units:
        starting[unit.start].append(unit)
        ending[unit.end].append(unit)
    for experiencer in document.experiencers:
        if experiencer.start is not None and experiencer.end is not None:
            mentions[experiencer.start] += 1
            mentions[experiencer.end] -= 1
    parts, depth = [], 0
    active: list[Unit] = []
    for start, end in pairwise(sorted({0, len(document.text), *starting, *ending, *mentions})):
        active = [unit for unit in active if unit.end > start] + starting[start]
        depth += mentions[start]
        part = escape(document.text[start:end])
        if depth:
            part = f"<b>{part}</b>"
        if active:  # where units overlap, the shortest shows
            shortest = min(active, key=lambda unit: unit.end - unit.start)
            part = _mark(part, shortest.categories[0], shortest.mode)
        tags = dict.fromkeys(_tag(document, unit) for unit in ending[end])
        parts += [part, *(f'<small style="{_TAG}">{escape(tag)}</small>' for tag in tags)]
    text = f'<div lang="{escape(document.lang)}" style="white-space:pre-wrap">{"".join(parts)}</div>'
    return f"{_FRAME}{text}{_legend(document)}</div>"


def _mark(html: str, category: str | None, mode: str | None) -> str:
    line = f"text-decoration:underline {LINES[mode]} #111 1.5px;text-underline-offset:.3em" if mode else ""
    colour = COLOURS[category] if category else "none"
    return f'<mark style="color:#111;padding:.15em 0;background:{colour};{line}">{html}</mark>'


def _tag(document: "Document", unit: "Unit") -> str:
    words = " + ".join(unit.categories)
    if unit.experiencer is None:
        return words
    who = document.experiencers[unit.experiencer]
    return f"{words}: {_NAMES.get(who.text, who.text) if who.start is None else ' '.join(who.text.split())}"


def _legend(document: "Document") -> str:
    found = {category for unit in document.units for category in unit.categories}
    keys = [_mark(category, category, None) for category in COLOURS if category in found]
    keys += [*(_mark(mode, None, mode) for mode in LINES), "<b>who feels it</b>"]
    words = " &ensp;".join(keys) if found else "No emotion found."
    return f'<div style="font-size:.8em;border-top:1px solid #ccc;margin-top:.6em">{words}</div>'
