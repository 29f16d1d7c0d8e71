"""The report: one HTML page that needs no other file, for one text, several texts, or sheets."""

import base64
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import chain, groupby
from typing import NamedTuple

from emo_helpers.document import Document
from emo_helpers.readers.inputs import STANDARD_INPUT, Item
from emo_helpers.reports import display
from emo_helpers.reports.page import comparison, markup, sheet
from emo_helpers.reports.page.text import Text
from emo_helpers.reports.wording import Wording, wording

_FOLDERS = re.compile(r"(?s).*[/\\]")


class _Part(NamedTuple):
    """What is kept of a file until all are done. A text has an `entry` in the comparison, and a sheet `counts`."""

    key: str
    file: str
    html: str
    entry: comparison.Entry | None = None
    counts: str = ""


class _Seen:
    """What the legend has to explain."""

    def __init__(self) -> None:
        self.lang, self.units, self.denial = "en", False, False
        self.emotions: set[str] = set()

    def noting(self, results: Iterable[tuple[Item, Document]]) -> Iterator[tuple[Item, Document]]:
        for item, document in results:
            self.lang = document.lang
            self.units |= document.identified or document.lang == "fr"
            self.denial |= any(unit.denied for unit in document.units)
            self.emotions.update(name for sentence in document.sentences for name in sentence.categories)
            yield item, document

    def legend(self, say: Wording) -> str:
        lines = display.legend(say, markup.LOOK, self.emotions, units=self.units, denial=self.denial)
        body = "".join(f"<p>{line}</p>" for line in [*lines, say("caution")])
        return f'<section class="legend"><h2>{say("legend")}</h2>{body}</section>\n'


def page(results: Iterable[tuple[Item, Document]]) -> Iterator[str]:
    """Yield the page in pieces, in the language of the documents. Its summaries come first, so it reads them all."""
    seen = _Seen()
    groups = groupby(seen.noting(results), lambda result: result[0].sheet or result[0])
    parts = [_part(group, f"t{number}", wording(seen.lang)) for number, (_, group) in enumerate(groups, 1)]
    say = wording(seen.lang)
    shared = _FOLDERS.match(os.path.commonprefix([part.file for part in parts]))
    names = [part.file[shared.end() if shared else 0 :] for part in parts]
    is_named = len(parts) == 1 and names != [STANDARD_INPUT]
    yield _head(escape(say("titled", name=names[0]) if is_named else say("title")), say)
    if len(parts) > 1:
        yield from _several(list(zip(names, parts, strict=True)), seen.legend(say), say)
    elif parts:
        alone = parts[0].counts + seen.legend(say) + parts[0].html
        yield re.sub("(</?)h3", r"\1h2", alone)  # no heading names the file
    else:
        yield markup.note(say("empty"))
    yield (
        f'</main><dialog id="list" aria-labelledby="listed" data-see="{say("see", number="{number}")}">'
        f'<form method="dialog"><h2 id="listed"></h2><button>{say("close")}</button></form><ul></ul></dialog>'
        f'<button id="back" aria-keyshortcuts="Escape" hidden>← {say("back")}</button></body></html>\n'
    )


def _part(results: Iterator[tuple[Item, Document]], key: str, say: Wording) -> _Part:
    item, document = first = next(results)
    if item.sheet:
        counts, rows = sheet.html(chain([first], results), key, say)
        return _Part(key, item.file, rows, counts=counts)
    text = Text(document, key, say)
    entry = comparison.entry(text, _FOLDERS.sub("", item.file))
    return _Part(key, item.file, text.html(), entry)


def _several(named: list[tuple[str, _Part]], legend: str, say: Wording) -> Iterator[str]:
    """Yield the comparison and the counts, then each file, folded: it is not laid out or printed until opened."""
    entries = [(name, part.entry) for name, part in named if part.entry]
    if entries:
        yield f'<h2 id="comparison">{say("comparison")}</h2>{comparison.table(entries, say)}'
    yield from (f"<h2>{escape(name)}</h2>{part.counts}" for name, part in named if part.counts)
    yield f'{legend}<p class="note on-screen">{say("folded")}</p>'
    top = f'<nav><a href="#comparison">↑ {say("comparison")}</a></nav>' * bool(entries)
    for name, part in named:
        yield f'<details class="folded" id="{part.key}">'
        yield f"<summary><h2>{escape(name)}</h2></summary>\n{part.html}{top}</details>\n"


def _head(title_html: str, say: Wording) -> str:
    """Open the page. Its policy lets it fetch nothing, and run no script but its own."""
    here = files(__name__)
    script = "".join(here.joinpath(name).read_text("utf-8") for name in ("rows.js", "lists.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    styles = [f".{name}{{{display.style(category=name)}}}" for name in display.COLOURS]
    styles += [f".{name}{{{display.style(mode=name)}}}" for name in display.LINES]
    styles.append(f".denied{{{display.style(denied=True)}}}")
    return (
        f'<!doctype html>\n<html lang="{say.lang}"><head><meta charset="utf-8">\n'
        '<meta name="generator" content="emo-helpers"><meta name="viewport" content="width=device-width">\n'
        '<meta http-equiv="Content-Security-Policy" '
        f"content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'\">\n"
        f"<title>{title_html}</title>\n<style>{here.joinpath('style.css').read_text('utf-8')}{''.join(styles)}</style>\n"
        f"<script>{script}</script></head><body><main><h1>{title_html}</h1>\n"
    )
