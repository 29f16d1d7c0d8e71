"""Turn files, folders and standard input into texts to label."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from emo_helpers.annotator import language
from emo_helpers.annotator.pipeline import Source
from emo_helpers.errors import EmoError
from emo_helpers.labels import fold
from emo_helpers.readers import sheets, texts
from emo_helpers.readers.sheets import Choices, Row, Sheet, as_text

SUFFIXES = (*texts.READERS, *sheets.SUFFIXES)
STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Item:
    """What one document comes from: a file, or a row of its sheet."""

    id: str
    file: str
    sheet: Sheet | None = None
    row: Row | None = None


@dataclass(frozen=True)
class Input:
    """A file, or standard input, and how to read it."""

    name: str
    suffix: str
    choices: Choices = Choices()

    @property
    def is_sheet(self) -> bool:
        return self.suffix in sheets.SUFFIXES

    @cached_property
    def _piped(self) -> bytes:
        return sys.stdin.buffer.read(texts.MAX_BYTES + 1)

    def _bytes(self) -> bytes:
        try:
            if self.name == STANDARD_INPUT:
                data = self._piped
            else:
                with Path(self.name).open("rb") as file:
                    data = file.read(texts.MAX_BYTES + 1 if self.suffix in SUFFIXES else 0)
        except OSError as error:
            raise EmoError(f"it cannot be read: {error.strerror}.") from error
        if self.suffix not in SUFFIXES:
            raise EmoError(f"this kind of file is not read. Save it as one of {', '.join(SUFFIXES)}, or use --read-as.")
        if len(data) > texts.MAX_BYTES:
            raise EmoError(f"it is larger than the limit, {texts.MAX_BYTES // 10**6} MB. Divide it.")
        return data

    def sheet(self) -> Sheet:
        """Read a table."""
        if not self.is_sheet:
            raise EmoError(f"this is not a sheet ({', '.join(sheets.SUFFIXES)}).")
        return sheets.read(self._bytes(), self.suffix, self.choices)

    def read(
        self, lang: str, *, any_language: bool = False, sheet: Sheet | None = None
    ) -> tuple[list[Item], list[Source]]:
        """Return the items, and sources that give one document for each. Whatever is wrong is raised here."""
        if self.is_sheet:
            items, sources = self._rows(sheet or self.sheet(), lang)
        else:
            data = self._bytes()
            items, sources = [Item(self.name, self.name)], [Source.of(texts.READERS[self.suffix](data), lang)]
        doubt = language.doubt(" ".join(source.text for source in sources), lang)
        if doubt and not any_language:
            raise EmoError(f"the text {doubt}. Choose the model with --lang, or add --any-language to label it anyway.")
        return items, sources

    def _rows(self, sheet: Sheet, lang: str) -> tuple[list[Item], list[Source]]:
        column = sheet.text_index(self.choices)
        ids = [i for i, name in enumerate(sheet.header) if fold(name) == "id"]
        items, sources = [], []
        for number, row in zip(sheet.numbers, sheet.rows, strict=True):
            items.append(Item((as_text(row[ids[0]]) if ids else "") or f"{self.name}:{number}", self.name, sheet, row))
            try:
                sources.append(Source.of(row[column] if isinstance(row[column], list) else as_text(row[column]), lang))
            except EmoError as error:
                raise EmoError(f"row {number}: {error}") from error
        if not self.choices.document_column:
            return items, sources
        group = sheet.index(self.choices.document_column)
        runs = groupby(range(len(items)), key=lambda i: as_text(sheet.rows[i][group]).strip() or i)
        return items, [Source.joined([sources[i] for i in rows]) for _, rows in runs]


def gather(names: Sequence[str], choices: Choices, read_as: str | None = None) -> Iterator[Input]:
    """Yield the inputs named, and the readable files in each folder but for hidden ones and Office's lock files."""
    for name in dict.fromkeys(names):
        paths = [name]
        if name != STANDARD_INPUT and Path(name).is_dir():
            paths = [
                str(path)
                for path in sorted(Path(name).rglob("*"))
                if path.suffix.lower() in SUFFIXES
                and not path.is_dir()
                and not any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(name).parts)
            ]
            if not paths:
                raise EmoError(f"{name} holds no file of these kinds: {', '.join(SUFFIXES)}.")
        for path in paths:
            yield Input(path, f".{read_as}" if read_as else Path(path).suffix.lower() or ".txt", choices)
