"""Read a table from a CSV, TSV, Excel or JSON Lines file. A cell is never taken for a missing value or a number."""

import csv
import json
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO, StringIO
from itertools import islice, takewhile
from typing import Any

from emo_helpers.errors import EmoError
from emo_helpers.labels import fold
from emo_helpers.readers import texts

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
TEXT_COLUMNS = ("text", "texte", "sentence", "phrase", "targetsentence", "texts", "textes", "sentences", "phrases")
MAX_ROWS, MAX_CELLS = 1_000_000, 20_000_000
_TITLE_ROWS = 30
_ONE_COLUMN = "\0"  # as a delimiter: no text holds it

Row = list[Any]


@dataclass(frozen=True)
class Choices:
    """What a user may say about a sheet."""

    column: str | None = None
    document_column: str | None = None
    worksheet: str | None = None
    header: bool = True


@dataclass(frozen=True)
class Sheet:
    """A header, and rows of the same width. `numbers` are the rows' own, as a spreadsheet shows them."""

    header: list[str]
    rows: list[Row]
    numbers: Sequence[int]
    delimiter: str = ","

    def index(self, name: str) -> int:
        """Find a column by its name, whatever its case and accents."""
        found = [i for i, own in enumerate(self.header) if own == name] or _named(self.header, [fold(name)])
        if len(found) != 1:
            raise EmoError(f"{len(found)} columns are named {name!r}. The columns are: {self._names()}.")
        return found[0]

    def text_index(self, choices: Choices) -> int:
        """Find the column to label: the one chosen, or named like `text`, or else the only one that holds prose."""
        if choices.column:
            return self.index(choices.column)
        found = _named(self.header, TEXT_COLUMNS)
        if not found:
            columns = range(len(self.header))
            found = [i for i in columns if len(columns) == 1 or _mostly_prose(row[i] for row in self.rows[:200])]
            if len(found) == 1 and _is_prose(self.header[found[0]], words=4):
                raise EmoError(
                    f"its first row, {self.header[found[0]]!r:.50}, reads like a text, not like a header. "
                    "Add --no-header if it is a text, or name it with --column."
                )
        if len(found) != 1:
            raise EmoError(f"say with --column which column holds the text. The columns are: {self._names()}.")
        return found[0]

    def _names(self) -> str:
        return ", ".join(f"{name!r:.60}" for name in self.header[:40])


def as_text(cell: Any) -> str:
    """Write a cell as text."""
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False)
    return "" if cell is None else str(cell)


def read(data: bytes, suffix: str, choices: Choices) -> Sheet:
    """Read a file's bytes. Title rows above the header, and empty rows after the last, are left out."""
    if suffix == ".jsonl":
        return _json_lines(texts.plain(data))
    if suffix == ".xlsx":
        return _sheet(_workbook(data, choices), choices)
    text = texts.plain(data)
    csv.field_size_limit(texts.MAX_BYTES)
    delimiter, spaced = _dialect(text, "\t;," if suffix == ".tsv" else ";,\t|", choices)
    try:
        rows = _records(text, delimiter=delimiter, skipinitialspace=spaced)
        if delimiter == "\t" and any("\t" in cell and "\n" in cell for row in rows for cell in row):
            raise csv.Error("a quotation runs over several rows")
    except csv.Error as error:
        if delimiter not in ("\t", _ONE_COLUMN):
            raise EmoError(f"{error}. Inside a quoted cell, write each quotation mark twice.") from error
        # Tab-separated files and lists are often typed with no quoting at all: "Viens", dit-il.
        rows = _records(text, delimiter=delimiter, quoting=csv.QUOTE_NONE)
    return _sheet(rows, choices, delimiter)


def _records(text: str, **dialect: Any) -> list[Row]:
    reader = csv.reader(StringIO(text, newline=""), strict=True, **dialect)
    try:
        return _bounded(reader)
    except csv.Error as error:
        raise csv.Error(f"a quotation mark is out of place on or before line {reader.line_num}") from error


def _bounded(rows: Iterable[Sequence[Any]]) -> list[Row]:
    """Read rows, and stop at the limits."""
    kept: list[Row] = []
    cells = 0
    for row in rows:
        cells += len(row)
        kept.append(list(row))
        if len(kept) > MAX_ROWS + _TITLE_ROWS or cells > MAX_CELLS:
            raise EmoError(f"it has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Divide it.")
    return kept


def _dialect(text: str, candidates: str, choices: Choices) -> tuple[str, bool]:
    """Return the delimiter under which the header and the rows fit best, and whether a space follows it."""

    def fitness(delimiter: str) -> tuple[bool, bool, float, bool]:
        opening = csv.reader(StringIO(text[:200_000], newline=""), delimiter=delimiter)
        rows = [row for row in islice(opening, 200) if row] or [[]]
        header, *body = rows[_header_row(rows, choices) :]
        even = (1 + sum(len(row) == len(header) for row in body)) / (1 + len(body))
        named = choices.header and bool(_named(header, _wanted(choices)))
        spaced = all(cell.startswith(" ") for cell in header[1:])
        # A space after each comma is a sign of prose, unless the first row is plainly a header.
        is_prose = spaced and not named and (even < 1 or not choices.header or _is_prose(" ".join(header), words=4))
        return named, len(header) > 1 and not is_prose, even, spaced

    best = max(candidates, key=lambda delimiter: fitness(delimiter)[:3])
    _, divides, _, spaced = fitness(best)
    return (best, spaced) if divides else (_ONE_COLUMN, False)


def _wanted(choices: Choices) -> Sequence[str]:
    return [fold(choices.column)] if choices.column else TEXT_COLUMNS


def _named(header: Row, names: Sequence[str]) -> list[int]:
    return [i for i, name in enumerate(header) if isinstance(name, str) and fold(name[:500]) in names]


def _filled(row: Row) -> int:
    return sum(bool(as_text(cell).strip()) for cell in row)


def _header_row(rows: list[Row], choices: Choices) -> int:
    """Find the header, below any title rows."""
    early = rows[:_TITLE_ROWS]
    # An export's index column has no name.
    widths = [_filled(row) + (len(row) > 1 and _filled(row) == len(row) - 1 == _filled(row[1:])) for row in early]
    if not choices.header:
        return next((i for i, width in enumerate(widths) if width), 0)
    is_data = [any(_is_prose(cell) or as_text(cell).isdecimal() for cell in row) for row in early]
    named = [
        i
        for i, row in enumerate(early)
        if _named(row, _wanted(choices)) and not (is_data[i] and max(widths[:i], default=0) >= widths[i])
    ]
    if named:
        return max(named, key=lambda i: min(widths[i], 2))
    usual = Counter(filter(None, map(_filled, rows[:200]))).most_common(1)
    top, *others = [i for i, width in enumerate(widths) if width >= min(usual[0][0] if usual else 1, 2)] or [0]
    for i in takewhile(lambda i: not is_data[i], others):
        if widths[i] > widths[top] or (widths[i] > 1 and not widths[i - 1]):  # after a title of several cells
            return i
    return top


def _sheet(rows: list[Row], choices: Choices, delimiter: str | None = None) -> Sheet:
    while rows and not _filled(rows[-1]):
        rows.pop()
    if not rows:
        raise EmoError("it is empty.")
    top = _header_row(rows, choices)
    width = max(map(len, rows[top:]))
    header = [as_text(name) for name in rows[top]] if choices.header else [str(i + 1) for i in range(width)]
    first = top + choices.header
    numbered = dict(enumerate(rows[first:], first + 1))
    if delimiter:
        if delimiter != _ONE_COLUMN:  # a blank line is no row, unless a row is one cell
            numbered = {number: row for number, row in numbered.items() if len(row) > 1 or _filled(row)}
        for number, row in numbered.items():
            if _filled(row[len(header) :]):
                raise EmoError(
                    f"row {number} has {len(row)} cells and the header {len(header)}. "
                    f"Put quotation marks round a cell that holds {delimiter!r}."
                )
        width = len(header)
    body = [row[:width] + [None] * (width - len(row)) for row in numbered.values()]
    return Sheet(header + [""] * (width - len(header)), body, list(numbered), ";" if delimiter == ";" else ",")


def _workbook(data: bytes, choices: Choices) -> list[Row]:
    """Return the one worksheet that can be meant. A formula gives its saved value or, with none, its own text."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def cells(sheet: Any, limit: int | None = None) -> list[Row]:
        sheet.reset_dimensions()  # some programs declare a wrong size
        return _bounded(islice(sheet.iter_rows(values_only=True), limit))

    try:
        texts.archive(data).close()
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = load_workbook(BytesIO(data), read_only=True)
            openings = {one.title: cells(one, _TITLE_ROWS) for one in book.worksheets if one.sheet_state == "visible"}
            name = _worksheet(openings, choices)
            rows = cells(book[name])
            if any(_is_formula(cell) for row in rows for cell in row):
                saved = cells(load_workbook(BytesIO(data), read_only=True, data_only=True)[name])
                rows = [list(map(_computed, *pair)) for pair in zip(rows, saved, strict=True)]
    except (*texts.ZIP_ERRORS, OSError, ValueError, TypeError) as error:
        raise EmoError(f"this is not a readable .xlsx file ({error}). Save it again, with no password.") from error
    for row in rows:
        while row and row[-1] is None:
            row.pop()
    return [[unescape(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]


def _is_formula(cell: Any) -> bool:
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _computed(cell: Any, saved: Any) -> Any:
    return getattr(cell, "text", cell) if saved is None else saved


def _worksheet(openings: dict[str, list[Row]], choices: Choices) -> str:
    used = [name for name, rows in openings.items() if any(map(_filled, rows))] or list(openings)[:1]
    named = [name for name in used if any(_named(row, _wanted(choices)) for row in openings[name])]
    found = [name for name in openings if fold(name) == fold(choices.worksheet)] if choices.worksheet else named or used
    if len(found) != 1:
        raise EmoError(f"say with --worksheet which one to read: {', '.join(map(repr, used))}.")
    return found[0]


def _json_lines(text: str) -> Sheet:
    records = []
    for number, (line,) in enumerate(_bounded([line] for line in StringIO(text, newline=None)), 1):
        try:
            record = json.loads(line, parse_constant=lambda _: None) if line.strip() else None
        except (ValueError, RecursionError) as error:
            raise EmoError(f"line {number} is not JSON ({error}). Write one object on each line.") from error
        if not isinstance(record, dict | str | None):
            raise EmoError(f'line {number} is not an object, such as {{"text": "..."}}.')
        if record is not None:
            records.append({"text": record} if isinstance(record, str) else record)
    if not records:
        raise EmoError("it is empty.")
    header = list(dict.fromkeys(name for record in records for name in record))
    return Sheet(
        header, _bounded([record.get(name) for name in header] for record in records), range(1, len(records) + 1)
    )


def _is_prose(cell: Any, words: int = 3) -> bool:
    text = as_text(cell).strip()
    return len(text.split()) >= words or (" " in text and text[-1] in ".!?…")


def _mostly_prose(cells: Iterable[Any]) -> bool:
    filled = [cell for cell in cells if as_text(cell).strip()]
    return 2 * sum(map(_is_prose, filled)) > len(filled)
