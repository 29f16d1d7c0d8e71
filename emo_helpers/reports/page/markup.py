"""The pieces of HTML that the parts of a page share. Arguments named `html` are trusted; any other text is escaped."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import cycle

from emo_helpers.reports.display import COLOURS
from emo_helpers.reports.highlighting import Look, Mark


def _marked(html: str, mark: Mark) -> str:
    names = " ".join(filter(None, [mark.category, mark.mode, "denied" * mark.denied]))
    return f'<mark class="{escape(names)}">{html}</mark>'


LOOK = Look(_marked, "<small> [{}]</small>", "\n")


def note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>' if text else ""


def colour(emotion: str) -> str:
    """Return the class that gives an emotion its colour."""
    return emotion if emotion in COLOURS else "other"


def row(cells_html: Sequence[str], attributes_html: str = "") -> str:
    """Return a table's row, headed by its first cell."""
    first, *others = cells_html
    return f'<tr{attributes_html}><th scope="row">{first}<td>{"<td>".join(others)}</tr>\n'


def table(kind: str, header: Sequence[str], rows_html: Iterable[str], width: int) -> str:
    """Return a table whose rows become cards wherever it has less than `width` rem, on a screen or on paper."""
    body = "".join(rows_html)
    if kind != "rows":  # a sheet's many cells are named by the script, as they are shown
        names = cycle(header[1:])
        body = re.sub("<td>", lambda _: f'<td data-name="{escape(next(names))}">', body)
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in header)
    return (
        f'<div class="table" style="font-size:{width}rem"><table class="{kind}"><thead><tr>{head}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>\n"
    )
