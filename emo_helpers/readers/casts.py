"""Read the file of `--cast`: JSON like the Python argument, or a text or sheet with a character on each line."""

import json
import re
import unicodedata
from typing import Any

from emo_helpers.annotator.characters.cast import Cast
from emo_helpers.errors import EmoError
from emo_helpers.labels import fold
from emo_helpers.readers.cells import WorksheetError
from emo_helpers.readers.inputs import Input, say
from emo_helpers.readers.sheets import OPENING, Choices, as_text, quoted
from emo_helpers.readers.unpacking import decode

SUFFIXES = (".txt", ".json", ".csv", ".tsv", ".xlsx")

_NAME = re.compile("(character|full)?names?|(pre)?noms?(complets?|d[eu]s?personnages?)?|characters?|personnages?")
_ALIASES = re.compile(r"(alias(es)?|aka|nicknames?|othernames?|variante?s?|surnoms?|autres?noms?|appellations?)\d*")
_BETWEEN_ALIASES = re.compile(r"[,;|/\t\r\n]")
_BETWEEN_CELLS = re.compile(r"[,;|/\t:=()\[\]→]|\s(?:[-–—]|[-=]>)\s")
_LIST_ITEM = re.compile(r"\s*(?:[-*•–—]|\d+[.)])\s")
_EXAMPLE = "as in `Mme Perrin: la directrice, Jeanne`"


def read(path: str) -> Cast:
    """Return a checked cast, and say on standard error what was read."""
    try:
        given = _given(Input.of(path, Choices(header=False)))
        if not given:
            raise EmoError(f"it names nobody. Write a name and its aliases on each line, {_EXAMPLE}.")
        cast = Cast(given)
    except EmoError as error:
        raise EmoError(f"--cast {path}: {error}") from error
    say(f"{path}: a cast of {len(given)}: {quoted(list(given)[:10])}{'...' * (len(given) > 10)}.")
    return cast


def _given(file: Input) -> Any:
    if file.suffix not in SUFFIXES:
        raise EmoError(f"a cast is read from one of {', '.join(SUFFIXES)}. Save it as one of those.")
    if file.is_sheet:
        try:
            sheet = file.sheet()
        except WorksheetError as error:
            raise EmoError("it has several worksheets. Save the cast in a workbook of its own.") from error
        rows = {n: [_composed(as_text(cell)) for cell in row] for n, row in zip(sheet.numbers, sheet.rows, strict=True)}
        return _from_rows(file.name, rows)
    text = _composed(decode(Input(file.name, ".txt").content()))
    if file.suffix == ".txt" and not text.lstrip().startswith("{"):
        return _from_rows(file.name, {number: [line] for number, line in enumerate(text.splitlines(), 1)})
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise EmoError(f'it is not JSON ({error}). Write it as {{"Mme Perrin": ["la directrice"]}}.') from error


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, aliases in pairs:
        if name in found:
            raise EmoError(f"{name!r:.60} is there twice. Put all of its aliases in one list.")
        found[name] = aliases
    return found


def _from_rows(path: str, rows: dict[int, list[str]]) -> dict[str, list[str]]:
    """Take a row's first name for the character's, and the others for aliases. Rows that share a name add up."""
    rows = {number: row for number, row in rows.items() if "".join(row).strip()[:1] not in ("", "#")}
    for number, row in rows.items():
        if _LIST_ITEM.match(row[0]):
            raise EmoError(f"line {number} is an item of a list. Start each line with a name, {_EXAMPLE}.")
    table = {number: _BETWEEN_CELLS.split(row[0]) if len(row) == 1 else row for number, row in rows.items()}
    top, columns = _header(path, table)
    given: dict[str, list[str]] = {}
    for number, row in table.items():
        if number <= top:
            continue
        cells = [row[i] for i in columns if i < len(row)] + row[len(table[top]) :] if top else row
        if words := [word for cell in cells for part in _BETWEEN_ALIASES.split(cell) if (word := _bare(part))]:
            if top and not _bare(cells[0]):
                raise EmoError(f"row {number} has aliases but no name.")
            given.setdefault(words[0], []).extend(words[1:])
    return given


def _header(path: str, table: dict[int, list[str]]) -> tuple[int, list[int]]:
    """Return the header's number, or 0, and the columns to read: that of names, then those of aliases."""
    for number, row in list(table.items())[:OPENING]:
        headed = [i for i, cell in enumerate(row) if cell.strip()]
        aliases = [i for i in headed if _ALIASES.fullmatch(fold(row[i]))]
        names = [i for i in headed if _NAME.fullmatch(fold(row[i]))]
        if aliases or names:
            if not (names := names or [i for i in headed if i not in aliases]):
                raise EmoError(f"row {number} heads a column of aliases, and none of names. Add one headed `name`.")
            aliases += [i for i in range((aliases or names)[0], len(row)) if i not in headed]
            if unread := [row[i].strip() for i in headed if i not in (names[0], *aliases)]:
                say(f"{path}: columns that are not read: {quoted(unread)}. Head a column of aliases `aliases`.")
            return number, [names[0], *aliases]
        if len(headed) > 1:  # only titles stand above a header
            break
    return 0, []


def _bare(words: str) -> str:
    """Take off spaces and quotation marks, and the apostrophe that keeps a spreadsheet's cell as text."""
    return " ".join(words.split()).strip(" \"'«»“”‘’")
