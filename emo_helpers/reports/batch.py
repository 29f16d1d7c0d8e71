"""Label many inputs into one output. A bad input is named, and the others are done."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
from tqdm import tqdm

from emo_helpers.annotator.characters.cast import Cast
from emo_helpers.annotator.language import LanguageWarning
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.document import Document
from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.readers.inputs import STANDARD_INPUT, Input, Item, say
from emo_helpers.readers.sheets import quoted
from emo_helpers.reports import page, profiles, spreadsheets, writers

_LINES: dict[str, Callable[[writers.Results], Iterator[str]]] = {
    "table": writers.table,
    "jsonl": writers.json_lines,
    "html": page.page,
}


@contextmanager
def progress(annotator: Annotator, sources: Sequence[Source] = ()) -> Iterator[tuple[Annotator, tqdm]]:
    """Yield an annotator that counts sentences on a bar, shown in a terminal after a second. It does not warn."""

    def network(ids: np.ndarray, members: np.ndarray) -> Mapping[str, np.ndarray]:
        bar.update(min(members[..., 0].size, bar.total - bar.n))
        return annotator.network(ids, members)

    total = sum(len(source.sentences) for source in sources)
    bar = tqdm(total=total, unit=" sentences", delay=1, disable=None, leave=False)
    with bar, warnings.catch_warnings(action="ignore", category=LanguageWarning):
        yield annotator if bar.disable else replace(annotator, network=network), bar


def check_output(output: Path, inputs: Sequence[Input]) -> None:
    """Refuse an output that is an input under any name, or that is not a file."""
    if not output.exists():
        return
    if not output.is_file():
        raise EmoError(f"{output} is not a file. Name the file to write.")
    paths = (Path("/dev/stdin" if one.name == STANDARD_INPUT else one.name) for one in inputs)
    if any(path.exists() and path.samefile(output) for path in paths):
        raise EmoError(f"{output} is also an input, and would be overwritten. Write somewhere else.")


@dataclass(frozen=True)
class Job:
    """Inputs to label. With `by`, one of `profiles.LEVELS`, their measures are written in place of their labels."""

    annotator: Annotator
    inputs: Sequence[Input]
    any_language: bool = False
    cast: Cast | None = None
    by: str | None = None


def write(job: Job, form: str, output: Path | None) -> list[str]:
    """Write to `output`, whole or not at all, or to standard output. Return the names of the inputs that failed."""
    if output:
        check_output(output, job.inputs)
    elif form == "xlsx":
        raise EmoError("Name the workbook to write with -o.")
    failed: list[str] = []
    with progress(job.annotator) as (counted, bar), _opened(output) as file:
        results = _results(replace(job, annotator=counted), failed, bar)
        if (first := next(results, None)) is None and failed:
            raise EmoError("Nothing was written.")
        everything = chain([first] if first else [], results)
        if form in _LINES:
            pieces = profiles.table(everything, job.by) if job.by else _LINES[form](everything)
            file.writelines(piece.encode("utf-8", "backslashreplace") for piece in pieces)
            return failed
        sheet = first[0].sheet if first else None
        headers = [sheet.header] if sheet and len(job.inputs) == 1 else list(_headers(job.inputs))
        if job.by:
            rows = profiles.rows(everything, job.by, headers, job.annotator.scheme.CATEGORIES)
        else:
            rows = writers.rows(everything, headers, job.annotator)
        if form == "xlsx":
            spreadsheets.write_xlsx(rows, file)
        else:
            spreadsheets.write_csv(rows, file, sheet.delimiter if sheet else ",", for_excel=bool(output))
    return failed


def _headers(inputs: Sequence[Input]) -> Iterator[list[str] | None]:
    for one in inputs:
        with suppress(EmoError):  # reported when its turn comes
            yield one.sheet().header if one.is_sheet else None


def _results(job: Job, failed: list[str], bar: tqdm) -> Iterator[tuple[Item, Document]]:
    waiting: deque[Item] = deque()

    def sources() -> Iterator[Source]:
        for number, one in enumerate(job.inputs, 1):
            try:
                items, found = one.read(job.annotator.lang, any_language=job.any_language, merged=bool(job.by))
            except EmoError as error:
                say(f"{one.name}: {error}")
                failed.append(one.name)
                continue
            waiting.extend(items)
            bar.total += sum(len(source.sentences) for source in found)
            bar.set_description(f"file {number} of {len(job.inputs)}", refresh=False)
            yield from found

    doubted, example = 0, ""
    unseen = dict.fromkeys(job.cast.name_of.values() if job.cast else ())
    for document in job.annotator.pipe(sources(), job.cast):
        item = waiting.popleft()
        for character in document.characters:
            unseen.pop(character.name, None)
        if document.warning:
            doubted, example = doubted + 1, example or f"{item.id} {document.warning}"
        yield item, replace(document, id=item.id, chapters=list(item.chapters))
    if doubted:
        say(f"texts in another language: {doubted}. Their labels mean little. {example}.")
    if unseen and len(failed) < len(job.inputs):
        say(f"in the cast, but found in no text: {quoted(list(unseen))}. Check the spelling.")


@contextmanager
def _opened(output: Path | None) -> Iterator[BinaryIO]:
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.flush()
    else:
        with replacing(output) as partial, partial.open("wb") as file:
            yield file
