"""A sheet's part of a page: the counts by emotion, then its rows with all their columns, which a script filters."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from html import escape

from emo_helpers.document import Document
from emo_helpers.readers.inputs import Item
from emo_helpers.readers.sheets import as_text
from emo_helpers.reports import display
from emo_helpers.reports.highlighting import Highlighted
from emo_helpers.reports.page import markup
from emo_helpers.reports.wording import Wording

Kind = tuple[str, str]  # what rows are counted and filtered by: an emotion, a label of the user's own, or a state
_STATES = ("any_emotion", "no_emotion", "denial", "no_text")
TEXT_WIDTH, COLUMN_WIDTH = 24, 7  # rem


def html(results: Iterable[tuple[Item, Document]], key: str, say: Wording) -> str:
    """Return the part for all the rows of one sheet."""
    say = replace(say, phrases={**say.phrases, "writer": say("row_writer")})
    counts: Counter[Kind] = Counter()
    codes: dict[Kind, int] = {}
    rows, header = [], []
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
    options, lines = [f'<option value="">{say("all_rows")} ({say.number(len(rows))})'], []
    for kind in order:
        (group, name), count, share = kind, say.number(counts[kind]), counts[kind] / len(rows)
        words = escape(say(name) if group == "state" else say.label(name) if group == "emotion" else name)
        options.append(f'<option value="{codes[kind]}">{words} ({count})')
        label = f'<mark class="{markup.colour(name)}">{words}</mark>' if group == "emotion" else words
        link = f'<a href="#{key}-rows" data-filter="{codes[kind]}" aria-label="{words} {count}">{count}</a>'
        bar = f'<span class="share">{escape(say.percent(share))}</span><i style="width:calc({share:.3f}*(100% - 3.2rem))"></i>'
        lines.append(markup.row([label, link, bar], f' class="{group}"'))
    return (
        f'<div class="sheet"><h3>{say("counts")}</h3>{markup.note(say("about_counts", rows=say.count(len(rows), "row")))}'
        f"{markup.table('counts', [say('emotion'), say('rows'), say('share')], lines, 1)}{markup.LEGEND}"
        f'<h3 id="{key}-rows">{say("rows")}</h3><div class="filters scripted-only">'
        f"<label>{say('emotion')} <select>{''.join(options)}</select></label>"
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
