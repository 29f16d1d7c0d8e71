"""Documents as lines of JSON, lines of a table for the terminal, or rows of a sheet."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.document import Document, Sentence
from emo_helpers.readers.inputs import Item
from emo_helpers.readers.sheets import Row
from emo_helpers.reports.display import who_feels

Results = Iterable[tuple[Item, Document]]

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_LINE_BREAKS = {ord(mark): f"\\u{ord(mark):04x}" for mark in "\x85\u2028\u2029"}  # to `str.splitlines`, not to JSON


def json_lines(results: Results) -> Iterator[str]:
    """Yield `to_dict()` of each document. A row also has its sheet's `columns`."""
    for item, document in results:
        record = document.to_dict()
        if item.sheet and item.row is not None:
            names = (f"{name}.{n}" if n else name for name, n in _numbered(item.sheet.header))
            record["columns"] = dict(zip(names, item.row, strict=True))
        line = json.dumps(record, ensure_ascii=False, default=str)
        yield (line.translate(_LINE_BREAKS) if re.search("[\x85\u2028\u2029]", line) else line) + "\n"


def table(results: Results) -> Iterator[str]:
    """Yield a line per sentence, under the name of its file."""
    file = None
    for item, document in results:
        if item.file != file:
            first = "row" if item.sheet else "sentence"
            yield (
                "\n" * bool(file)
                + f"{one_line(item.file)}\n{first:>8}  {'emotion':18}  {'mode':21}  {'who':18}  text\n"
            )
            file = item.file
        for number, (sentence, who) in enumerate(zip(document.sentences, who_feels(document), strict=True), 1):
            place = item.id.removeprefix(f"{item.file}:") if item.sheet else str(number)
            labels = [*sentence.categories, *(sentence.custom or ())] or ["emotional"] * sentence.emotional
            emotions, modes, names = (one_line(", ".join(words)) or "-" for words in (labels, sentence.modes, who))
            yield f"{one_line(place):>8}  {emotions:18}  {modes:21}  {names:18}  {one_line(sentence.text)}\n"


def rows(results: Results, headers: Sequence[Sequence[str] | None], annotator: Annotator) -> Iterator[Row]:
    """Yield a header, then a sheet's own rows with their labels added, and a row per sentence of any other text.

    `headers` has each input's, None for a text. If a sheet already has one of our names, all of ours get a prefix.
    """
    sentence_header = ["sentence", "start", "end", "text"]
    theirs = list(dict.fromkeys(key for header in headers for key in _numbered(header or sentence_header)))
    ours = ["file"] * (len(headers) > 1 or None in headers)
    lists = ["modes", "types"] * (annotator.lang == "fr") + ["categories"] + ["custom"] * bool(annotator.custom)
    ours += ["emotional", *lists, "experiencers", *(f"score_{label}" for label in annotator.labels), "warning"]
    while {name.lower() for name, _ in theirs}.intersection(ours):
        ours = [f"emo_{name}" for name in ours]
    lead = int(ours[0].endswith("file"))
    yield [*ours[:lead], *(name for name, _ in theirs), *ours[lead:]]

    def row(
        item: Item, header: Sequence[str], cells: Row, some: list[Sentence], who: list[str], note: str | None
    ) -> Row:
        own = dict(zip(_numbered(header), cells, strict=True))
        start = [*[item.file][:lead], *map(own.get, theirs)]
        if not any(sentence.text.strip() for sentence in some):
            return start + [None] * (len(ours) - lead)
        labels = (", ".join(dict.fromkeys(label for one in some for label in getattr(one, name))) for name in lists)
        scores = (max(one.scores[label] for one in some) for label in annotator.labels)
        return [*start, int(any(one.emotional for one in some)), *labels, "; ".join(who), *scores, note]

    for item, document in results:
        feeling = who_feels(document, detailed=True)
        if item.sheet and item.row is not None:
            everyone = list(dict.fromkeys(words for names in feeling for words in names))
            yield row(item, item.sheet.header, item.row, document.sentences, everyone, document.warning)
            continue
        for number, (one, who) in enumerate(zip(document.sentences, feeling, strict=True), 1):
            yield row(item, sentence_header, [number, one.start, one.end, one.text], [one], who, document.warning)


def _numbered(header: Sequence[str]) -> list[tuple[str, int]]:
    """Tell columns of the same name apart."""
    seen: defaultdict[str, Iterator[int]] = defaultdict(count)
    return [(name, next(seen[name])) for name in header]


def one_line(text: str) -> str:
    """Replace line breaks, and control characters that a terminal would obey, by spaces."""
    return _UNPRINTABLE.sub(" ", text).strip()
