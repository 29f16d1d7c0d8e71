"""Public prose and labelled corpora: the files listed in public.csv, each pinned to a commit on GitHub."""

import csv
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import resources
from io import BytesIO
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TypeVar
from urllib.parse import quote
from zipfile import BadZipFile, ZipFile

from emo_helpers.errors import EmoError
from emo_helpers.lab.data import sources
from emo_helpers.readers.inputs import Input
from emo_helpers.readers.prose import Block, Prose
from emo_helpers.readers.unpacking import decode

HOST = "https://raw.githubusercontent.com"
FOLDER = "public"
SPLITS = ("train", "validation", "test")
LABELLED = "labelled"  # the kind of a corpus's files, which its own loader reads

T = TypeVar("T")

_TATOEBA_COLUMN = {"en": 0, "fr": 1}
_VIKIDIA = "children's encyclopedia"  # pieces of HTML, in files named .txt


@dataclass(frozen=True)
class File:
    """A text in one language. The files of one `work` share a `split`: train on none but those of "train"."""

    archive: str
    lang: str
    kind: str
    work: str
    split: str
    repository: str
    commit: str
    path: str

    @property
    def name(self) -> str:
        return f"{self.archive}/{self.path}"

    @property
    def url(self) -> str:
        return f"{HOST}/{self.repository}/{self.commit}/{quote(self.path)}"


@cache
def _table() -> list[File]:
    with resources.files(__package__).joinpath(f"{FOLDER}.csv").open(encoding="utf-8") as table:
        return [File(**row) for row in csv.DictReader(table)]


@cache
def files(lang: str) -> dict[str, File]:
    """Return the unlabelled prose of a language, by name."""
    if found := {file.name: file for file in _table() if file.lang == lang and file.kind != LABELLED}:
        return found
    raise EmoError(f"There is no public prose in {lang!r}. The languages are 'fr' and 'en'.")


def listed(archive: str, split: str | None = None) -> list[File]:
    """Return the files of an archive, or those of one split. A file with no split of its own is in all three."""
    if split not in (None, *SPLITS):
        raise EmoError(f"Unknown split {split!r}. The splits are: {', '.join(SPLITS)}.")
    return [file for file in _table() if file.archive == archive and (not split or file.split in (split, ""))]


def parsed(file: File, parse: Callable[[bytes], T]) -> T:
    """Parse a file's bytes, from its archive if that is at hand, or else by download. A damaged file is named."""
    archive = sources.data_dir() / FOLDER / f"{file.archive}.zip"
    is_packed = archive.exists()
    download = partial(sources.download_file, file.url)
    path = archive if is_packed else sources.obtain(f"{FOLDER}/{file.name}", file.url, download)
    try:
        return parse(_member(path, file.path) if is_packed else path.read_bytes())
    except (BadZipFile, zlib.error, LookupError, ValueError, SyntaxError, EmoError) as error:
        raise sources.damaged(path, f"{file.path} cannot be read ({error})") from error


def read(file: File) -> Prose:
    """Return a file's text as `emo annotate` reads it."""
    return parsed(file, partial(_prose, file))


def _member(archive: Path | BytesIO, name: str) -> bytes:
    with ZipFile(archive) as opened:
        return opened.read(name)


def _prose(file: File, data: bytes) -> Prose:
    if file.archive == "tatoeba":  # itself an archive, with a sentence and its translation on each line
        pairs = decode(_member(BytesIO(data), "fra.txt")).strip().split("\n")
        return Prose.of(Block(pair.split("\t")[_TATOEBA_COLUMN[file.lang]]) for pair in pairs)
    with TemporaryDirectory() as folder:
        copy = Path(folder, "text").with_suffix(".html" if file.kind == _VIKIDIA else PurePosixPath(file.path).suffix)
        copy.write_bytes(data)
        return Input.of(copy).prose()
