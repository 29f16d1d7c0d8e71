"""Documents as lines of JSON, lines of a table for the terminal, or rows of a sheet."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.document import Document, Sentence, Unit
from emo_helpers.readers.inputs import Item
from emo_helpers.readers.sheets import Row
from emo_helpers.reports import who

Results = Iterable[tuple[Item, Document]]

_LONGEST = 32_000  # characters of `units`, so that a text that fits in a cell of Excel has a list that fits too
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_LINE_BREAKS = {ord(mark): f"\\u{ord(mark):04x}" for mark in "\x85\u2028\u2029"}  # to `str.splitlines`, not to JSON


def json_lines(results: Results) -> Iterator[str]:
    """Yield `to_dict()` of each document. A row also has its sheet's `columns`."""
    for item, document in results:
        record = document.to_dict()
        if item.sheet and item.row is not None:
            names = (f"{name}.{n}" if n else name for name, n in numbered(item.sheet.header))
            record["columns"] = dict(zip(names, item.row, strict=True))
        line = json.dumps(record, ensure_ascii=False, default=str)
        yield (line.translate(_LINE_BREAKS) if re.search("[\x85\u2028\u2029]", line) else line) + "\n"


class _Said(NamedTuple):
    """A sentence, who feels what in it, who speaks in it, and its units."""

    sentence: Sentence
    felt: dict[str, list[str]]
    speakers: list[str]
    units: list[Unit]

    @property
    def denied(self) -> list[str]:
        return list(dict.fromkeys(name for unit in self.units if unit.denied for name in unit.categories))


def _said(document: Document) -> list[_Said]:
    return list(
        map(_Said, who.with_modes(document), who.by_sentence(document), who.speakers(document), who.units(document))
    )


def table(results: Results) -> Iterator[str]:
    """Yield a line per sentence, under the name of its file."""
    file = None
    for item, document in results:
        line = "{:>8}  {:18}  {:21}  {:18}  " + "{speaker:14}  " * document.identified + "{}\n"
        if item.file != file:
            header = line.format(
                "row" if item.sheet else "sentence", "emotion", "mode", "who", "text", speaker="speaker"
            )
            yield "\n" * bool(file) + f"{one_line(item.file)}\n{header}"
            file = item.file
        for number, said in enumerate(_said(document), 1):
            sentence = said.sentence
            place = item.id.removeprefix(f"{item.file}:") if item.sheet else str(number)
            labels = [*sentence.categories, *(sentence.custom or ())] or ["emotional"] * sentence.emotional
            lists = (labels + [f"{name} (denied)" for name in said.denied], sentence.modes, said.felt, said.speakers)
            *cells, speaker = (one_line(", ".join(words)) or "-" for words in lists)
            yield line.format(one_line(place), *cells, one_line(sentence.text), speaker=speaker)


def rows(results: Results, headers: Sequence[Sequence[str] | None], annotator: Annotator) -> Iterator[Row]:
    """Yield a header, then a sheet's own rows with their labels added, and a row per sentence of any other text.

    `headers` has each input's, None for a text. If a sheet already has the name of a label or a score, all of our
    names get a prefix. `units`, `denied` and `speakers` are everyday headings, and each gets one without the others.
    """
    sentence_header = ["sentence", "start", "end", "text"]
    theirs = list(dict.fromkeys(key for header in headers for key in numbered(header or sentence_header)))
    lead = ["file"] * (len(headers) > 1 or None in headers)
    is_french, is_new = annotator.lang == "fr", not annotator.first_edition
    lists = (
        ["modes"] * (is_french or is_new) + ["types"] * is_french + ["categories"] + ["custom"] * bool(annotator.custom)
    )
    labels, scores = ["emotional", *lists, "experiencers"], [*(f"score_{name}" for name in annotator.labels), "warning"]
    start = prefix([*lead, *labels, *scores], theirs)
    details = [prefix([start + name], theirs) + name for name in ("units", "denied", "speakers") if is_new]
    ours = [start + name for name in (*labels, *details, *scores)]
    yield [*(start + name for name in lead), *(name for name, _ in theirs), *ours]

    def row(item: Item, header: Sequence[str], cells: Row, some: list[_Said], note: str | None) -> Row:
        own = dict(zip(numbered(header), cells, strict=True))
        opening, sentences = [*[item.file][: len(lead)], *map(own.get, theirs)], [one.sentence for one in some]
        if not any(sentence.text.strip() for sentence in sentences):
            return opening + [None] * len(ours)
        listed = (_joined(", ", (getattr(one, name) for one in sentences)) for name in lists)
        people = dict.fromkeys(name for one in some for name in one.felt)
        felt = "; ".join(f"{name}: {_joined(', ', (one.felt.get(name, ()) for one in some))}" for name in people)
        best = (max(one.scores[label] for one in sentences) for label in annotator.labels)
        emotional = int(any(one.emotional for one in sentences))
        return [*opening, emotional, *listed, felt, *(_details(some) if is_new else ()), *best, note]

    for item, document in results:
        if item.sheet and item.row is not None:
            yield row(item, item.sheet.header, item.row, _said(document), document.warning)
            continue
        for number, said in enumerate(_said(document), 1):
            one = said.sentence
            yield row(item, sentence_header, [number, one.start, one.end, one.text], [said], document.warning)


def _details(some: list[_Said]) -> Row:
    """Return the cells of `units`, `denied` and `speakers`."""
    units = "; ".join(_described(unit) for one in some for unit in one.units)
    if len(units) > _LONGEST:
        units = units[: units.rfind("; ", 0, _LONGEST) + 1] + " …"
    return [units, _joined(", ", (one.denied for one in some)), _joined("; ", (one.speakers for one in some))]


def _described(unit: Unit) -> str:
    mode = f", {unit.mode}" if unit.mode else ""
    return f"{one_line(unit.text)} ({'denied ' * unit.denied}{' + '.join(unit.categories)}{mode})"


def _joined(separator: str, lists: Iterable[Iterable[str]]) -> str:
    return separator.join(dict.fromkeys(words for some in lists for words in some))


def prefix(ours: Sequence[str], theirs: Sequence[tuple[str, int]]) -> str:
    """Return what to put before our columns' names so that none is that of a sheet's `numbered` columns."""
    taken = {name.lower() for name, _ in theirs}
    start = ""
    while not taken.isdisjoint(start + name for name in ours):
        start += "emo_"
    return start


def numbered(header: Sequence[str]) -> list[tuple[str, int]]:
    """Tell columns of the same name apart."""
    seen: defaultdict[str, Iterator[int]] = defaultdict(count)
    return [(name, next(seen[name])) for name in header]


def one_line(text: str) -> str:
    """Replace line breaks, and control characters that a terminal would obey, by spaces."""
    return _UNPRINTABLE.sub(" ", text).strip()
