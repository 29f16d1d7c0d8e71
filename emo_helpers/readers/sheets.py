"""A table: its header, its rows, and which column holds the text."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from emo_helpers.errors import EmoError
from emo_helpers.labels import fold

TEXT_NAMES = re.compile("(texte?|sentence|phrase)s?|targetsentence")
LIKELY_NAMES = re.compile(
    "(customer|user|full|your|votre|vos)?(texte?|avis|review|message|[ck]omment(aire|ar)?|comentario|reponse|response"
    "|answer|verbatim|tweet|conten[tu]|opinion|feedback|temoignage|bewertung)s?(texte?|body|client|libre)?s?"
)
USUAL_NAMES = re.compile(
    "(id|n|no|nom|prenom|name|auteur|author|user|eleve|student|personnage|character|speaker|locuteur|client|customer"
    "|produit|product|titre|title|date|source|type|label|emotion|sentiment|categor(ie|y)|note|description|remarque"
    "|body|post|quote|citation|extrait|enonce|utterance|recit|story)s?"
)
MAX_ROWS, MAX_CELLS = 1_000_000, 20_000_000
OPENING = 30  # rows, among which the header is looked for
SAMPLE = 200  # rows, from which a column is judged

_SIGN = re.compile("((?:emo_)*)(?:score_emotional|experiencers)")
_ANNOTATIONS = "(emotional|modes|types|categories|custom|experiencers|(emo_)*(units|denied|speakers)|score_.+|warning)"

Row = list[Any]


@dataclass(frozen=True)
class Choices:
    """What a user may say about a sheet. `header_row` counts from 1, as a spreadsheet does."""

    column: str | None = None
    document_column: str | None = None
    worksheet: str | None = None
    header: bool = True
    header_row: int | None = None

    def names(self, row: Row, *, likely: bool = False) -> list[int]:
        """Return the cells that name the column of text: as chosen, or else like `text` or, if `likely`, `review`."""
        names = {i: fold(cell[:500]) for i, cell in enumerate(row) if isinstance(cell, str)}
        if self.column:
            return [i for i, name in names.items() if name == fold(self.column)]
        return [i for i, name in names.items() if TEXT_NAMES.fullmatch(name) or likely and LIKELY_NAMES.fullmatch(name)]


@dataclass(frozen=True)
class Sheet:
    """A header, and rows of the same width. `numbers` are the rows' own; `notices` say what was chosen to read them."""

    header: list[str]
    rows: list[Row]
    numbers: Sequence[int]
    delimiter: str = ","
    notices: Sequence[str] = ()

    def index(self, name: str) -> int:
        """Find a column by its name, whatever its case and accents."""
        found = [i for i, own in enumerate(self.header) if own == name] or Choices(name).names(self.header)
        if len(found) != 1:
            raise EmoError(f"{len(found)} columns are named {name!r}. The columns are: {quoted(self.header)}.")
        return found[0]

    def annotations(self) -> list[int]:
        """Return the columns that `emo annotate` added, from `emotional` to `warning`."""
        found: set[int] = set()
        for prefix in {sign[1] for name in self.header if (sign := _SIGN.fullmatch(name))}:
            ours = re.compile(prefix + _ANNOTATIONS)
            start = max((i for i, name in enumerate(self.header) if name == f"{prefix}emotional"), default=0)
            end = next((i for i, name in enumerate(self.header) if name == f"{prefix}warning"), len(self.header))
            found |= {i for i, name in enumerate(self.header) if start <= i <= end and ours.fullmatch(name)}
        return sorted(found)

    def text_index(self, choices: Choices) -> int:
        """Find the column to label: the one chosen, or named like `text`, or else the only one that can be meant."""
        if choices.column:
            return self.index(choices.column)
        ours = self.annotations()
        theirs = [i for i, name in enumerate(self.header) if i not in ours and not (ours and name == "file")]
        worded = {i for i in theirs if any(map(str.isalpha, "".join(_column(self.rows, i))))}
        named, prose = set(choices.names(self.header)), {i for i in theirs if holds_prose(self.rows, i)}
        likely = worded.intersection(choices.names(self.header, likely=True))
        found = named & worded or likely & prose or named | likely | prose or worded or set(theirs)
        if len(found) != 1:
            raise EmoError(f"say with --column which column holds the text. The columns are: {quoted(self.header)}.")
        (column,) = found
        if choices.header and not choices.header_row and not self._has_names(column):
            raise EmoError(
                f"its first row ({quoted(self.header[:5])}) could be data as well as a header. "
                "Add --no-header if it is to be labelled, or give the header's number, as in --header-row 1."
            )
        return column

    def _has_names(self, column: int) -> bool:
        """Say whether something shows that the header is not one more row of data. In doubt, it may be."""
        rows = [row for row in self.rows[:SAMPLE] if row != self.header]  # joined files repeat their header
        below = ((name.strip(), _column(rows, i)) for i, name in enumerate(self.header))
        names = [(name, cells) for name, cells in below if name not in cells]
        if any(known.fullmatch(fold(name)) for name, _ in names for known in (TEXT_NAMES, LIKELY_NAMES, USUAL_NAMES)):
            return True
        if over_numbers := _over_numbers(self.header, rows):
            return not all(name[0].isdigit() for name in over_numbers)
        is_question = len(self.header) > 1 and self.header[column].strip().endswith(("?", ":"))
        return is_question or any(_stands_out(name, cells) for name, cells in names)


def table(rows: list[Row], choices: Choices, delimiter: str | None = None, notices: Sequence[str] = ()) -> Sheet:
    """Make a sheet of a file's rows. Those of a text file have their `delimiter`, which is empty for one column."""
    if not rows:
        raise EmoError("it is empty.")
    first = next(i for i, row in enumerate(rows) if filled(row))
    top = _header_row(rows, first, choices)
    width = len(rows[top]) if delimiter and choices.header else max(map(len, rows[top:]))
    header = [as_text(name) for name in rows[top]] if choices.header else [str(i + 1) for i in range(width)]
    numbered = dict(enumerate(rows[top + choices.header :], top + choices.header + 1))
    if delimiter:  # a blank line is no row, unless a row is one cell
        numbered = {number: row for number, row in numbered.items() if len(row) > 1 or filled(row)}
    for number, row in numbered.items():
        if filled(row[width:]):
            raise EmoError(
                f"row {number} has {len(row)} cells and the header, row {top + 1}, {width}. Put quotation marks round "
                f"a cell that holds {delimiter!r} or, if the header is another row, give its number with --header-row."
            )
    body = bounded((row[:width] + [None] * (width - len(row)) for row in numbered.values()), trimmed=False)
    titles = [as_text(cell) for row in rows[:top] for cell in row if as_text(cell).strip()]
    said = f"header in row {top + 1}" + f" (not read, above it: {quoted(titles)})" * bool(titles)
    notices = [*notices, said if choices.header else "no header"]
    return Sheet(header + [""] * (width - len(header)), body, list(numbered), ";" if delimiter == ";" else ",", notices)


def _header_row(rows: list[Row], first: int, choices: Choices) -> int:
    """Take the first row that names a column of text, else the first of several cells. Above it may be titles only."""
    if choices.header_row:
        if choices.header_row > len(rows) or not filled(rows[choices.header_row - 1]):
            raise EmoError(f"row {choices.header_row} is empty, so it is not the header.")
        return choices.header_row - 1
    if not choices.header:
        return first
    used = [i for i in range(first, min(first + OPENING, len(rows))) if filled(rows[i])]
    left = min(next(j for j, cell in enumerate(rows[i]) if filled([cell])) for i in used)

    def prose(i: int, columns: Iterable[int]) -> list[int]:
        return [column for column in columns if holds_prose(rows[i + 1 : i + SAMPLE], column)]

    named = (i for i in used if prose(i, choices.names(rows[i], likely=True)))
    wide = (i for i in used if filled(rows[i][left + 1 :]))
    top = next(named, next(wide, first))
    header, above = rows[top], [rows[i] for i in used if i < top]
    if not above:
        return first
    # A row with something in the column of text could be data. Only above a row that is plainly a header is it a
    # title: if it is a cell alone, or a first row that is set apart.
    texts = prose(top, range(len(header)))
    names, gap = choices.names(header, likely=True), not filled(rows[top - 1])
    if names or (gap and any(name[0].isalpha() for name in _over_numbers(header, rows[top + 1 : top + SAMPLE]))):
        apart = gap or filled(above[0]) == 1
        texts, above = names or texts, [row for row in above[apart:] if not filled(row) == 1 < filled(header)]
    if any(filled(row[column : column + 1]) for row in above for column in texts or [left]):
        raise EmoError(
            f"its header could be row {first + 1} ({quoted(rows[first][:5])}) or row {top + 1} ({quoted(header[:5])}). "
            "Give its number with --header-row, or add --no-header if it has none."
        )
    return top


def bounded(rows: Iterable[Sequence[Any]], *, trimmed: bool = True) -> list[Row]:
    """Gather rows, and stop at the limits. If `trimmed`, empty rows after the last neither stay nor count."""
    kept: list[Row] = []
    cells = last = 0
    for row in rows:
        kept.append(list(row))
        cells += len(row)
        if not trimmed or any(as_text(cell).strip() for cell in row):
            last = len(kept)
        if last > MAX_ROWS + OPENING or len(kept) > 2 * MAX_ROWS or cells > MAX_CELLS:
            raise EmoError(f"it has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Divide it.")
    return kept[:last]


def as_text(cell: Any) -> str:
    """Write a cell as text."""
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False)
    return "" if cell is None else str(cell)


def quoted(cells: Sequence[Any]) -> str:
    """List cells in a message."""
    return ", ".join(repr(text[:60] + "..." * (len(text) > 60)) for text in map(as_text, cells[:40]))


def filled(row: Sequence[Any]) -> int:
    """Count the cells that hold something."""
    return sum(bool(as_text(cell).strip()) for cell in row)


def is_prose(text: str) -> bool:
    """Say whether a cell reads like a sentence: four words, or two and a final mark."""
    return len(text.split()) >= 4 or (" " in text and text[-1] in ".!?…")


def holds_prose(rows: list[Row], column: int) -> bool:
    """Say whether at least half of a column's filled cells read like sentences."""
    cells = _column(rows, column)
    return 2 * sum(map(is_prose, cells)) >= len(cells) > 0


def _over_numbers(header: Row, rows: list[Row]) -> list[str]:
    """Return the names of the columns that hold numbers or dates."""
    columns = ((as_text(name).strip(), _column(rows, i)) for i, name in enumerate(header))
    return [name for name, cells in columns if name and cells and all(cell[0].isdigit() for cell in cells)]


def _stands_out(name: str, cells: list[str]) -> bool:
    """Say whether a name is one word, and has a capital where no cell under it has one, or the reverse."""
    return name.replace("_", "").isalnum() and (
        "_" in name or {cell[0].isupper() for cell in cells} == {not name[0].isupper()}
    )


def _column(rows: list[Row], column: int) -> list[str]:
    return [text for row in rows[:SAMPLE] if column < len(row) and (text := as_text(row[column]).strip())]
