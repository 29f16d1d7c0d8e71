"""A document as highlighted text in a notebook, and the legend that the report shares.

GitHub, and Jupyter with an untrusted notebook, strip styles. So a tag in brackets says everything in words, and the
colour (for the category) and the line (for the mode) only repeat it.
"""

from collections.abc import Collection
from html import escape

from emo_helpers.document import Document
from emo_helpers.reports.highlighting import Highlighted, Look, Mark
from emo_helpers.reports.wording import Wording, wording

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
# Jupyter would typeset the text between two dollar signs as a formula, but for these classes.
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"
_FRAME = "font-family:sans-serif;line-height:2;color:#111;background:#fff;padding:.6em;max-width:55em"
_FOOTER = "font-size:.8em;line-height:1.8;border-top:1px solid #ccc;margin:.6em 0 0;padding-top:.3em"


def style(category: str | None = None, mode: str | None = None, denied: bool = False) -> str:
    """Return the CSS that stands for a category, a mode or a denial."""
    parts = [f"background:{COLOURS[category]}"] if category in COLOURS else []
    parts += [f"text-underline-offset:.3em;text-decoration:underline {LINES[mode]}"] if mode else []
    return ";".join(parts + ["outline:1px solid #555"] * denied)


def _marked(html: str, mark: Mark) -> str:
    own = style(mark.category, mark.mode, mark.denied)
    html = f'<mark style="color:#111;padding:.15em 0;background:none;{own}">{html}</mark>'
    return f'<i style="font-style:normal">{html}</i>'  # italics, where styles and marks are stripped


_INLINE = Look(
    _marked,
    '<small style="font-size:.75em;color:#555;user-select:none"> [{}]</small>',
    '<br style="display:none">\n',  # one line break, with styles or without
)


def legend(say: Wording, look: Look, emotions: Collection[str | None], *, units: bool, denial: bool) -> list[str]:
    """Explain the tags, the colours of `emotions`, and the modes. With no `units`, it is people who are tagged."""

    def sample(name: str, category: str | None = None, mode: str | None = None, denied: bool = False) -> str:
        return look.marked(say.label(name), Mark(0, 0, "", category, mode, denied))

    lines = [f"{say('legend_tags')} <b>{say('legend_bold')}</b>" if units else say("legend_people")]
    if colours := ", ".join(sample(name, category=name) for name in COLOURS if name in emotions):
        lines.append(f"{say('legend_emotions')} {colours}.")
    if units:
        lines += [say("legend_modes"), *(f"• {sample(mode, mode=mode)} – {say(mode)}" for mode in LINES)]
    return lines + [f"{sample(say('denied').capitalize(), denied=True)} – {say('legend_denied')}."] * denial


def warning(document: Document, say: Wording) -> str:
    """Say so if the text is in another language."""
    return f"<div><b>⚠ {escape(say('warning', warning=document.warning))}</b></div>" if document.warning else ""


def to_html(document: Document) -> str:
    """Return the text and a legend, with inline styles only. Labels are in English, as in `to_dict()`."""
    say = wording("en")
    highlighted = Highlighted(document, say, _INLINE)
    marks, text = highlighted.marks, highlighted.between(0, len(document.text))
    emotions, denial = {mark.category for mark in marks}, any(mark.denied for mark in marks)
    key = legend(say, _INLINE, emotions, units=bool(document.units), denial=denial) if marks else [say("nothing")]
    return (
        f'<div class="{NO_FORMULAS}" style="{_FRAME}">{warning(document, say)}'
        f'<div lang="{escape(document.lang)}" style="white-space:pre-wrap">{text}</div>'
        f'<p style="{_FOOTER}">{"<br>".join(key)}</p></div>'
    )
