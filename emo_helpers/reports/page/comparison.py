"""The table that compares and ranks several texts."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from emo_helpers.reports.complexity import RANKING
from emo_helpers.reports.page import markup
from emo_helpers.reports.page.text import Text
from emo_helpers.reports.wording import Wording

MOST = 3  # emotions, and characters


class Entry(NamedTuple):
    """What is kept of a text for its row: the share that ranks it, and the HTML of its cells."""

    key: str
    share: float | None
    cells: list[str]


def entry(text: Text, name: str) -> Entry:
    characters = ", ".join(text.character(one, name) for one in list(text.cast)[:MOST])
    shares = (text.share(measure, name) for measure in (RANKING, "positive", "negative"))
    cells = [text.finder.say.number(text.profile.words), *shares, text.emotions(name, MOST), characters]
    return Entry(text.finder.key, text.profile.share(RANKING), cells)


def table(entries: Sequence[tuple[str, Entry]], say: Wording) -> str:
    """Rank named texts. Equal shares have equal ranks, and an empty text has none."""
    ranks: dict[float | None, str] = {None: ""}
    rows = []
    ordered = sorted(entries, key=lambda named: 1 if named[1].share is None else -named[1].share)
    for place, (name, one) in enumerate(ordered, 1):
        rank = ranks.setdefault(one.share, f"{place}. ")
        rows.append(markup.row([f'{rank}<a href="#{one.key}">{escape(name)}</a>', *one.cells]))
    header = map(say, ("file", "words", RANKING, "positive", "negative", "main_emotions", "main_characters"))
    return markup.note(say("about_comparison")) + markup.table("comparison", list(header), rows, 50)
