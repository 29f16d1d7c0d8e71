"""Turn files, folders and standard input into texts to label, and say on standard error what was chosen."""

import glob
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path

from tqdm import tqdm

from emo_helpers.annotator import language
from emo_helpers.annotator.pipeline import Source
from emo_helpers.document import Chapter
from emo_helpers.errors import EmoError
from emo_helpers.labels import fold
from emo_helpers.readers import cells, epub, opendocument, pages, plain, tei, unpacking, word
from emo_helpers.readers.prose import Prose
from emo_helpers.readers.sheets import Choices, Row, Sheet, as_text, quoted

_PROSE: dict[str, Callable[[bytes], Prose]] = {
    ".txt": plain.text,
    ".md": plain.markdown,
    ".docx": word.docx,
    ".odt": opendocument.odt,
    ".epub": epub.epub,
    **dict.fromkeys([".html", ".htm", ".xhtml"], pages.html),
    ".xml": tei.tei,
    ".conllu": plain.conllu,
}
_SHEETS: dict[str, Callable[[bytes, Choices], Sheet]] = {
    ".csv": cells.delimited,
    ".tsv": partial(cells.delimited, delimiters="\t;,"),
    ".xlsx": cells.workbook,
    ".jsonl": cells.json_lines,
}
SUFFIXES = (*_PROSE, *_SHEETS)
STANDARD_INPUT = "-"

_SKIPPED_NAMED = 20
_OWN_REPORT = re.compile(
    rb'<meta name="generator" content="emo-helpers">|Content-Security-Policy.*<title>Emotions</title>', re.DOTALL
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def say(notice: str) -> None:
    """Write a line on standard error, above any progress bar."""
    tqdm.write(f"emo: {_CONTROL.sub(' ', notice)}", file=sys.stderr)


@dataclass(frozen=True)
class Item:
    """What one document comes from: a file, or a row of its sheet, with its `number` and its `column` of text."""

    id: str
    file: str
    sheet: Sheet | None = None
    row: Row | None = None
    chapters: Sequence[Chapter] = ()
    number: int | None = None
    column: int | None = None


@dataclass(frozen=True)
class Input:
    """A file, or standard input, and how to read it. If `forced`, the user has said what kind of file it is."""

    name: str
    suffix: str
    choices: Choices = Choices()
    forced: bool = False

    @classmethod
    def of(cls, path: str | Path, choices: Choices | None = None, read_as: str | None = None) -> "Input":
        """Take the kind of file from its name, unless `read_as` gives it."""
        suffix = f".{read_as}" if read_as else Path(path).suffix.lower() or ".txt"
        return cls(str(path), suffix, choices or Choices(), bool(read_as))

    @property
    def is_sheet(self) -> bool:
        return self.suffix in _SHEETS

    @cached_property
    def _piped(self) -> bytes:
        return sys.stdin.buffer.read(unpacking.MAX_BYTES + 1)

    def content(self) -> bytes:
        """Read the bytes, within the limit."""
        try:
            if self.name == STANDARD_INPUT:
                data = self._piped
            else:
                with Path(self.name).open("rb") as file:
                    data = file.read(unpacking.MAX_BYTES + 1 if self.suffix in SUFFIXES else 0)
        except OSError as error:
            raise EmoError(f"it cannot be read: {error.strerror}.") from error
        if self.suffix not in SUFFIXES:
            raise EmoError(f"this kind of file is not read. Save it as one of {', '.join(SUFFIXES)}, or use --read-as.")
        if len(data) > unpacking.MAX_BYTES:
            raise EmoError(f"it is larger than the limit, {unpacking.MAX_BYTES // 10**6} MB. Divide it.")
        return data

    def sheet(self) -> Sheet:
        """Read a table, in silence: what was chosen is in its `notices`."""
        if not self.is_sheet:
            raise EmoError(f"this is not a sheet ({', '.join(_SHEETS)}).")
        return _SHEETS[self.suffix](self.content(), self.choices)

    def prose(self) -> Prose:
        """Read a running text, in silence: what was left out is in its `notices`."""
        if self.is_sheet:
            raise EmoError("this is a sheet, not a running text.")
        data = self.content()
        found = _PROSE[self.suffix](data)
        if self.suffix == ".txt" and not self.forced and pages.is_html(found.text):
            return Prose.of(pages.blocks(data), ["it holds HTML and is read as such; --read-as txt keeps the tags"])
        return found

    def read(
        self, lang: str, *, any_language: bool = False, sheet: Sheet | None = None, merged: bool = False
    ) -> tuple[list[Item], list[Source]]:
        """Return the items, and sources that give one document for each. Whatever is wrong is raised here.

        If `merged`, the rows that the document column joins are one item.
        """
        items, sources = self._rows(sheet or self.sheet(), lang, merged) if self.is_sheet else self._text(lang)
        labelled = [one.labelled() for one in sources if one.sentences]
        if not any(map(str.strip, labelled)):
            say(f"{self.name}: it is empty of text, so there is nothing to label.")
        doubt = language.doubt("\n".join(labelled), lang)
        if doubt and not any_language:
            raise EmoError(f"the text {doubt}. Choose the model with --lang, or add --any-language to label it anyway.")
        return items, sources

    def _say(self, notices: Sequence[str]) -> None:
        if notices:
            say(f"{self.name}: {'; '.join(notices)}.")

    def _text(self, lang: str) -> tuple[list[Item], list[Source]]:
        prose = self.prose()
        self._say(prose.notices)
        sentences = [
            (first + start, first + end)
            for first, last in prose.parts
            for start, end in Source.of(prose.text[first:last], lang).sentences
        ]
        return [Item(self.name, self.name, chapters=prose.chapters)], [Source(prose.text, sentences)]

    def _rows(self, sheet: Sheet, lang: str, merged: bool) -> tuple[list[Item], list[Source]]:
        column = sheet.text_index(self.choices)
        self._say([*sheet.notices, f"text in column {quoted([sheet.header[column] or column + 1])}"])
        ids = [i for i, name in enumerate(sheet.header) if fold(name) == "id"]
        items, sources = [], []
        for number, row in zip(sheet.numbers, sheet.rows, strict=True):
            name = (as_text(row[ids[0]]) if ids else "") or f"{self.name}:{number}"
            items.append(Item(name, self.name, sheet, row, number=number, column=column))
            try:
                sources.append(Source.of(row[column] if isinstance(row[column], list) else as_text(row[column]), lang))
            except EmoError as error:
                raise EmoError(f"row {number}: {error}") from error
        if not self.choices.document_column:
            return items, sources
        group = sheet.index(self.choices.document_column)
        runs = [
            list(run) for _, run in groupby(range(len(items)), lambda i: as_text(sheet.rows[i][group]).strip() or i)
        ]
        joined = [Source.joined([sources[i] for i in run]) for run in runs]
        if not merged:
            return items, joined
        wholes = [_merged(items[run[0]], [sheet.rows[i] for i in run], group) for run in runs]
        return wholes, [replace(source, parts=None) for source in joined]


def _merged(first: Item, rows: list[Row], group: int) -> Item:
    """Name a text by its document column, and keep the cells on which its rows agree."""
    row = [cells[0] if cells.count(cells[0]) == len(cells) else None for cells in zip(*rows, strict=True)]
    row[group] = rows[0][group]
    return replace(first, id=as_text(row[group]).strip() or first.id, row=row)


def gather(names: Sequence[str], choices: Choices, read_as: str | None = None) -> Iterator[Input]:
    """Yield the inputs that are named, that match a pattern such as `*.txt`, or that are in a folder."""
    matches = (match for name in names for match in _matches(name))
    for name in dict.fromkeys(matches):
        is_folder = name != STANDARD_INPUT and Path(name).is_dir()
        for path in _inside(Path(name)) if is_folder else [name]:
            yield Input.of(path, choices, read_as)


def _matches(name: str) -> list[str]:
    """Expand a pattern, which Windows leaves to the program. Brackets are part of a name."""
    if not re.search("[*?]", name) or os.path.lexists(name):
        return [name]
    found = glob.glob(name.replace("[", "[[]"), recursive=True)  # noqa: PTH207, as Path.glob takes no absolute pattern
    return sorted(path for path in found if not Path(path).name.startswith("~$")) or [name]


def _inside(folder: Path) -> list[Path]:
    """Return a folder's readable files, and name the others, but for hidden ones and Office's lock files."""
    read: list[Path] = []
    skipped: list[Path] = []
    for path in sorted(folder.rglob("*")):
        if not any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts):
            if path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK):
                continue
            (read if _is_readable(path) else skipped).append(path)
    for path in skipped[:_SKIPPED_NAMED]:
        say(f"{path}: skipped, as it is not a text or sheet of a kind that is read.")
    if rest := Counter(path.suffix.lower() or "other" for path in skipped[_SKIPPED_NAMED:]):
        say(f"{folder}: also skipped: {', '.join(f'{count:,} {suffix}' for suffix, count in rest.most_common())}.")
    if not read:
        raise EmoError(f"{folder} holds no file of these kinds: {', '.join(SUFFIXES)}.")
    return read


def _is_readable(path: Path) -> bool:
    """Go by the name, but leave out XML that is not TEI, and the pages that `emo annotate` wrote."""
    suffix = path.suffix.lower()
    if suffix in (".xml", ".html", ".htm"):
        with suppress(OSError), path.open("rb") as file:  # an error is reported when the file's turn comes
            opening = file.read(4000)
            return b"<tei" in opening.lower() if suffix == ".xml" else not _OWN_REPORT.search(opening)
    return suffix in SUFFIXES
