"""Read the cells of a CSV, TSV, Excel or JSON Lines file. None is ever taken for a missing value or a number."""

import csv
import json
import warnings
from collections.abc import Iterator
from io import BytesIO, StringIO
from itertools import islice, zip_longest
from typing import Any

from emo_helpers.errors import EmoError
from emo_helpers.labels import fold
from emo_helpers.readers import unpacking
from emo_helpers.readers.sheets import OPENING, SAMPLE, Choices, Row, Sheet, bounded, filled, is_prose, quoted, table

_ONE_COLUMN = "\0"  # as a delimiter: no text holds it


class WorksheetError(EmoError):
    """More than one worksheet can be meant, or none."""


def delimited(data: bytes, choices: Choices, delimiters: str = ";,\t|") -> Sheet:
    """Read cells that are separated by one of the `delimiters`."""
    text = unpacking.decode(data)
    csv.field_size_limit(unpacking.MAX_BYTES)
    delimiter, spaced = _dialect(text, delimiters, choices)
    try:
        rows = _records(text, delimiter=delimiter, skipinitialspace=spaced)
        if delimiter == "\t" and any("\t" in cell and "\n" in cell for row in rows for cell in row):
            raise csv.Error("a quotation runs over several rows")
    except csv.Error as error:
        if delimiter not in ("\t", _ONE_COLUMN):
            raise EmoError(f"{error}. Inside a quoted cell, write each quotation mark twice.") from error
        # Tab-separated files and lists are often typed with no quoting at all: "Viens", dit-il.
        rows = _records(text, delimiter=delimiter, quoting=csv.QUOTE_NONE)
    if text.startswith(f"sep={delimiter}"):  # a hint to Excel
        rows = bounded([[], *rows[1:]])
    return table(rows, choices, delimiter.strip(_ONE_COLUMN))


def _records(text: str, **dialect: Any) -> list[Row]:
    reader = csv.reader(StringIO(text, newline=""), strict=True, **dialect)
    try:
        return bounded(reader)
    except csv.Error as error:
        raise csv.Error(f"a quotation mark is out of place on or before line {reader.line_num}") from error


def _dialect(text: str, candidates: str, choices: Choices) -> tuple[str, bool]:
    """Return the delimiter under which the rows fit best, and whether a space follows it."""

    def fitness(delimiter: str) -> tuple[bool, bool, float, bool]:
        rows = list(islice(csv.reader(StringIO(text[:200_000], newline=""), delimiter=delimiter), SAMPLE))
        rows = [row for row in rows[(choices.header_row or 1) - 1 :] if row]
        wide = [i for i, row in enumerate(rows[:OPENING]) if len(row) > 1]
        if not wide:
            return False, False, 0, False
        named = [i for i in wide if choices.header and choices.names(rows[i], likely=True)]
        top = (named or wide)[0]
        even = sum(len(row) == len(rows[top]) for row in rows[top:]) / len(rows[top:])
        spaced = all(cell.startswith(" ") for cell in rows[top][1:])
        # A space after each comma is a sign of prose, unless the first row is plainly a header.
        prose = spaced and (top > 0 or even < 1 or not choices.header or is_prose(delimiter.join(rows[top])))
        return bool(named), bool(named) or (not prose and (top == 0 or even > 0.5)), even, spaced

    best = max(candidates, key=lambda delimiter: fitness(delimiter)[:3])
    _, divides, _, spaced = fitness(best)
    return (best, spaced) if divides else (_ONE_COLUMN, False)


def workbook(data: bytes, choices: Choices) -> Sheet:
    """Read the one worksheet that can be meant. A formula gives its saved value or, with none, its own text."""
    from openpyxl import load_workbook

    with unpacking.archive(data, ".xlsx") as opened, warnings.catch_warnings(action="ignore"):  # about unread styles
        if "purl.oclc.org" in opened.xml("xl/workbook.xml").tag:
            raise EmoError('it is a "Strict Open XML" workbook. Save it as an ordinary "Excel Workbook (.xlsx)".')
        book = load_workbook(BytesIO(data), read_only=True)
        openings = {one.title: list(islice(filter(filled, _cells(one)), OPENING)) for one in book.worksheets}
        name = _worksheet(openings, [one.title for one in book.worksheets if one.sheet_state == "visible"], choices)
        rows = bounded(_cells(book[name]))
        if any(_is_formula(cell) for row in rows for cell in row):
            saved = _cells(load_workbook(BytesIO(data), read_only=True, data_only=True)[name])
            rows = [[_computed(*two) for two in zip_longest(*pair)] for pair in zip(rows, saved, strict=False)]
    others = [title for title, opening in openings.items() if opening and title != name]
    said = f"worksheet {name!r}" + f" (not read: {quoted(others)}; choose with --worksheet)" * bool(others)
    return table(rows, choices, notices=[said])


def _cells(worksheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    worksheet.reset_dimensions()  # some programs declare a wrong size
    for row in map(list, worksheet.iter_rows(values_only=True)):
        while row and row[-1] is None:  # formatted, but empty
            row.pop()
        yield [unescape(cell) if isinstance(cell, str) else cell for cell in row]


def _is_formula(cell: Any) -> bool:
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _computed(cell: Any, saved: Any) -> Any:
    return getattr(cell, "text", cell) if saved is None else saved


def _worksheet(openings: dict[str, list[Row]], visible: list[str], choices: Choices) -> str:
    used = [name for name in visible if openings[name]] or list(openings)[:1]
    named = [name for name in used if any(map(choices.names, openings[name]))]
    found = named or used
    if chosen := choices.worksheet:
        found = [chosen] if chosen in openings else [name for name in openings if fold(name) == fold(chosen)]
    if len(found) != 1:
        raise WorksheetError(f"say with --worksheet which one to read: {quoted(used)}.")
    return found[0]


def json_lines(data: bytes, _choices: Choices) -> Sheet:
    """Read an object, or a string, from each line."""
    records = []
    for number, (line,) in enumerate(bounded([line] for line in StringIO(unpacking.decode(data), newline=None)), 1):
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
    rows = bounded(([record.get(name) for name in header] for record in records), trimmed=False)
    return Sheet(header, rows, range(1, len(records) + 1))
