"""The table that compares and ranks several texts."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from emo_helpers.reports.complexity import RANKING
from emo_helpers.reports.page import markup
from emo_helpers.reports.page.text import Text, about_shares, title
from emo_helpers.reports.wording import Wording

SHARES = (RANKING, "positive", "negative", "labeled", "complex")
MOST = 3  # emotions, and characters


class Entry(NamedTuple):
    """What is kept of a text for its row. `shares` and `others` are the HTML of cells."""

    key: str
    words: int
    ranking: float | None
    shares: dict[str, str]
    others: list[str]


def entry(text: Text, name: str) -> Entry:
    profile = text.profile
    shares = {measure: text.share(measure, name) for measure in SHARES if profile.counts[measure][1]}
    characters = ", ".join(text.character(one, name) for one in list(text.cast)[:MOST])
    others = [text.emotions(name, MOST), characters]
    return Entry(text.finder.key, profile.words, profile.share(RANKING), shares, others)


def table(entries: Sequence[tuple[str, Entry]], say: Wording) -> str:
    """Rank named texts. Equal shares have equal ranks, and an empty text has none."""
    shown = [measure for measure in SHARES if any(measure in one.shares for _, one in entries)]
    ranks: dict[float | None, str] = {None: ""}
    rows = []
    ordered = sorted(entries, key=lambda named: 1 if named[1].ranking is None else -named[1].ranking)
    for place, (name, one) in enumerate(ordered, 1):
        rank, size = ranks.setdefault(one.ranking, f"{place}. "), markup.note(say.count(one.words, "word"))
        shares = (one.shares.get(measure, "–") for measure in shown)
        rows.append(markup.row([f'{rank}<a href="#{one.key}">{escape(name)}</a>{size}', *shares, *one.others]))
    header = [say("file"), *(title(measure, say) for measure in shown), say("main_emotions"), say("main_characters")]
    html = markup.table("comparison", header, rows, 54)
    return markup.note(say("about_comparison")) + html + markup.note(about_shares(shown, say))
