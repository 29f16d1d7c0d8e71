"""A sheet's part of a page: the counts by emotion, then its rows with all their columns, which a script filters."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from html import escape
from typing import NamedTuple

from emo_helpers.document import Document
from emo_helpers.readers.inputs import Item
from emo_helpers.readers.sheets import as_text
from emo_helpers.reports import display
from emo_helpers.reports.highlighting import Highlighted
from emo_helpers.reports.page import markup
from emo_helpers.reports.wording import Wording

Kind = tuple[str, str]  # what rows are counted and filtered by: an emotion, a label of the user's own, or a state
_STATES = ("any_emotion", "no_emotion", "denial", "no_text")
TEXT_WIDTH, COLUMN_WIDTH = 24, 8  # rem


class _Filter(NamedTuple):
    kind: Kind
    code: int  # what stands for it in the page, since a user's label may hold anything
    rows: int

    def words(self, say: Wording) -> str:
        group, name = self.kind
        return escape(say(name) if group == "state" else say.label(name) if group == "emotion" else name)


def html(results: Iterable[tuple[Item, Document]], key: str, say: Wording) -> tuple[str, str]:
    """Return the counts and the rows of one sheet."""
    say = replace(say, phrases={**say.phrases, "writer": say("row_writer")})
    counts: Counter[Kind] = Counter()
    codes: dict[Kind, int] = {}
    rows = []
    header: list[str] = []
    for item, document in results:
        kinds = _kinds(document)
        counts.update(kinds)
        has = " ".join(str(codes.setdefault(kind, len(codes))) for kind in kinds)
        text = Highlighted(document, say, markup.LOOK).between(0, len(document.text)) + display.warning(document, say)
        cells = [escape(as_text(cell)) for column, cell in enumerate(item.row or ()) if column != item.column]
        rows.append(markup.row([str(item.number), text, *cells], f' data-has="{has}"'))
        if not header and item.sheet:
            header = list(item.sheet.header)
            header = [say("row_number"), header.pop(item.column or 0), *header]
    order = [kind for kind, _ in counts.most_common() if kind[0] != "state"]
    order += [("state", name) for name in _STATES if counts["state", name]]
    filters = [_Filter(kind, codes[kind], counts[kind]) for kind in order]
    return _counts(filters, len(rows), key, say), _rows(filters, header, rows, key, say)


def _counts(filters: Sequence[_Filter], total: int, key: str, say: Wording) -> str:
    lines = []
    for one in filters:
        (group, name), words, count, share = one.kind, one.words(say), say.number(one.rows), one.rows / total
        label = f'<mark class="{markup.colour(name)}">{words}</mark>' if group == "emotion" else words
        link = f'<a href="#{key}-rows" data-filter="{one.code}" aria-label="{words} {count}">{count}</a>'
        bar = f'<span class="share">{escape(say.percent(share))}</span><i style="--share:{share:.3f}"></i>'
        lines.append(markup.row([label, link, bar], f' class="{group}"'))
    about = markup.note(say("about_counts", rows=say.count(total, "row")))
    table = markup.table("counts", [say("emotion"), say("rows"), say("share")], lines, 1)
    return f"<h3>{say('counts')}</h3>{about}{table}"


def _rows(filters: Sequence[_Filter], header: Sequence[str], rows: Sequence[str], key: str, say: Wording) -> str:
    options = "".join(f'<option value="{one.code}">{one.words(say)} ({say.number(one.rows)})' for one in filters)
    return (
        f'<div class="sheet" id="{key}-rows"><h3>{say("rows")}</h3><div class="filters scripted-only">'
        f'<label>{say("emotion")} <select><option value="">{say("all_rows")}{options}</select></label>'
        f'<label>{say("search")} <input type="search"></label></div>'
        f'<p role="status" data-words="{say("shown")}"></p>'
        f"{markup.table('rows', header, rows, TEXT_WIDTH + COLUMN_WIDTH * (len(header) - 2))}"
        f'<div class="more scripted-only"><button>{say("more")}</button><button value="all">{say("show_all")}</button>'
        "</div></div>\n"
    )


def _kinds(document: Document) -> list[Kind]:
    sentences = [sentence for sentence in document.sentences if sentence.text.strip()]
    state = "any_emotion" if any(one.emotional for one in sentences) else "no_emotion" if sentences else "no_text"
    kinds = [("emotion", name) for one in sentences for name in one.categories]
    kinds += [("custom", name) for one in sentences for name in one.custom or ()]
    kinds += [("state", "denial") for unit in document.units if unit.denied]
    return list(dict.fromkeys([*kinds, ("state", state)]))
