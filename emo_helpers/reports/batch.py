"""Label many inputs into one output. A bad input is named, and the others are done."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
from tqdm import tqdm

from emo_helpers.annotator.language import LanguageWarning
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.document import Document
from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.readers.inputs import STANDARD_INPUT, Input, Item, say
from emo_helpers.reports import page, spreadsheets, writers

_LINES: dict[str, Callable[[writers.Results], Iterator[str]]] = {
    "table": writers.table,
    "jsonl": writers.json_lines,
    "html": page.page,
}


@contextmanager
def progress(annotator: Annotator, sources: Sequence[Source] = ()) -> Iterator[tuple[Annotator, tqdm]]:
    """Yield an annotator that counts sentences on a bar, shown in a terminal after a second. It does not warn."""

    def network(ids: np.ndarray, members: np.ndarray) -> Mapping[str, np.ndarray]:
        bar.update(min(len(members), bar.total - bar.n))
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


def annotate(
    annotator: Annotator, inputs: Sequence[Input], form: str, output: Path | None, *, any_language: bool = False
) -> list[str]:
    """Write to `output`, whole or not at all, or to standard output. Return the names of the inputs that failed."""
    if output:
        check_output(output, inputs)
    elif form == "xlsx":
        raise EmoError("Name the workbook to write with -o.")
    failed: list[str] = []
    with progress(annotator) as (counted, bar), _opened(output) as file:
        results = _results(counted, inputs, failed, bar, any_language)
        if (first := next(results, None)) is None and failed:
            raise EmoError("Nothing was written.")
        everything = chain([first] if first else [], results)
        if form in _LINES:
            file.writelines(piece.encode("utf-8", "backslashreplace") for piece in _LINES[form](everything))
            return failed
        sheet = first[0].sheet if first else None
        headers = [sheet.header] if sheet and len(inputs) == 1 else list(_headers(inputs))
        rows = writers.rows(everything, headers, annotator)
        if form == "xlsx":
            spreadsheets.write_xlsx(rows, file)
        else:
            spreadsheets.write_csv(rows, file, sheet.delimiter if sheet else ",", for_excel=bool(output))
    return failed


def _headers(inputs: Sequence[Input]) -> Iterator[list[str] | None]:
    for one in inputs:
        with suppress(EmoError):  # reported when its turn comes
            yield one.sheet().header if one.is_sheet else None


def _results(
    annotator: Annotator, inputs: Sequence[Input], failed: list[str], bar: tqdm, any_language: bool
) -> Iterator[tuple[Item, Document]]:
    waiting: deque[Item] = deque()

    def sources() -> Iterator[Source]:
        for number, one in enumerate(inputs, 1):
            try:
                items, found = one.read(annotator.lang, any_language=any_language)
            except EmoError as error:
                say(f"{one.name}: {error}")
                failed.append(one.name)
                continue
            waiting.extend(items)
            bar.total += sum(len(source.sentences) for source in found)
            bar.set_description(f"file {number} of {len(inputs)}", refresh=False)
            yield from found

    doubted, example = 0, ""
    for document in annotator.pipe(sources()):
        item = waiting.popleft()
        if document.warning:
            doubted, example = doubted + 1, example or f"{item.id} {document.warning}"
        yield item, replace(document, id=item.id, chapters=list(item.chapters))
    if doubted:
        say(f"texts in another language: {doubted}. Their labels mean little. {example}.")


@contextmanager
def _opened(output: Path | None) -> Iterator[BinaryIO]:
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.flush()
    else:
        with replacing(output) as partial, partial.open("wb") as file:
            yield file
