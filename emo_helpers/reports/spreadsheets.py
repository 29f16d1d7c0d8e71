"""Write rows as CSV or Excel, so that a user's text stays text."""

import codecs
import csv
import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.readers.sheets import Row, as_text

_FORMULA = re.compile(r"(?![-+]?\d+([.,]\d+)?([eE][-+]?\d+)?\Z)\s*[-+=@]")
_DATES = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}


def write_csv(rows: Iterable[Row], file: BinaryIO, delimiter: str = ",", *, for_excel: bool = True) -> None:
    """Write UTF-8, with the byte-order mark that Excel needs. An apostrophe goes before what it would run."""
    text = codecs.getwriter("utf-8-sig" if for_excel else "utf-8")(file, "backslashreplace")
    writer = csv.writer(text, delimiter=delimiter)
    for row in rows:
        writer.writerow("'" * bool(_FORMULA.match(cell)) + cell for cell in map(as_text, map(_day, row)))


def write_xlsx(rows: Iterable[Row], file: BinaryIO) -> None:
    """Write one worksheet, a row at a time."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    packed = _Buffer()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(packed, {"constant_memory": True, "tmpdir": scratch})
        sheet = book.add_worksheet()
        try:
            _fill(book, sheet, rows)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError inside
        finally:
            with suppress(OSError):
                sheet.row_data_fh.close()
    file.write(packed.getbuffer())


class _Buffer(BytesIO):
    """Stays open. After a failure XlsxWriter abandons its archive, which writes its ending whenever it is collected."""

    def close(self) -> None:
        pass


def _fill(book: Any, sheet: Any, rows: Iterable[Row]) -> None:
    sheet.freeze_panes(1, 0)
    formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _DATES.items()}
    for i, row in enumerate(rows):
        for j, cell in enumerate(map(_day, row)):
            if cell is None or cell == "":
                continue
            if isinstance(cell, int | float) and abs(cell) < 1e15:
                failed = (sheet.write_boolean if isinstance(cell, bool) else sheet.write_number)(i, j, cell)
            elif type(cell) in formats:
                failed = sheet.write_datetime(i, j, cell, formats[type(cell)])
            else:
                failed = sheet.write_string(i, j, as_text(cell).encode("utf-8", "backslashreplace").decode())
            if failed:
                raise EmoError(
                    f"Row {i + 1} does not fit in Excel (1,048,576 rows; 32,767 characters a cell). Write csv or jsonl."
                )


def check_name(path: Path) -> None:
    """Refuse a name that `save` could not write."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise EmoError(f"{path} must end in .xlsx or .csv.")


def save(rows: Iterable[Row], path: Path) -> None:
    """Write a .xlsx or .csv file, whole or not at all."""
    check_name(path)
    with replacing(path) as partial, partial.open("wb") as file:
        (write_xlsx if path.suffix.lower() == ".xlsx" else write_csv)(rows, file)


def _day(cell: Any) -> Any:
    """Excel's dates are read as midnights."""
    return cell.date() if isinstance(cell, datetime.datetime) and cell.time() == datetime.time() else cell
