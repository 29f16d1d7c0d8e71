"""Sheets that `emo annotate` wrote: which columns are the model's, and its JSON Lines laid out as its CSV is."""

import re
from dataclasses import fields, replace
from typing import Any

from emo_helpers.document import Document, Sentence
from emo_helpers.errors import EmoError
from emo_helpers.readers.sheets import Sheet

LISTS = ("modes", "types", "categories", "custom")
_NAMES = ("emotional", *LISTS)
_SIGN = re.compile(r"((?:emo_)*)(?:experiencers|score_emotional)|((?:emo_)+)(?:emotional|categories)")
_BY_SENTENCE = ["file", "sentence", "start", "end", "text"]


def model_columns(sheet: Sheet) -> list[dict[int, str]]:
    """Return the columns of labels that each pass of `emo annotate` added, oldest first, with their plain names.

    They are known by name, so a user may move them, delete some, and put columns of their own anywhere.
    """
    signs = {found[1] or found[2] or "": i for i, name in enumerate(sheet.header) if (found := _SIGN.fullmatch(name))}
    passes = []
    for prefix, sign in sorted(signs.items()):
        columns: dict[int, str] = {}
        for name in _NAMES:
            # Of two columns with one name, the model's is the last before its scores.
            places = [i for i, own in enumerate(sheet.header) if own == prefix + name]
            places.sort(key=lambda i: (i > sign, abs(i - sign)))
            if len(places) > 1 and abs(places[0] - places[1]) == 1:
                raise EmoError(f"two columns are named {prefix + name!r}, and one is the model's. Rename yours.")
            columns |= dict.fromkeys(places[:1], name)
        passes.append(columns)
    return [columns for columns in passes if columns]


def unsigned_columns(sheet: Sheet) -> list[int]:
    """Return the columns that are named as the model's are, in a sheet whose scores may have been deleted."""
    alike = {"emotional", "categories"} <= set(sheet.header)
    return [i for i, name in enumerate(sheet.header) if alike and name in _NAMES]


def is_by_sentence(sheet: Sheet) -> bool:
    """Say whether the rows are the sentences of the texts in `file`, which were read in each other's context."""
    return all(sheet.header.count(name) == 1 for name in _BY_SENTENCE)


def flattened(sheet: Sheet) -> Sheet:
    """Turn lines of `--format jsonl` into rows: one for a sheet's row, and one for each sentence of a text."""
    if not {"text", "sentences", "units", "experiencers"} <= set(sheet.header):
        return sheet
    records, numbers = [], []
    for number, row in zip(sheet.numbers, sheet.rows, strict=True):
        try:
            found = _records(dict(zip(sheet.header, row, strict=True)))
        except (AttributeError, KeyError, TypeError) as error:
            raise EmoError(f"line {number} is not as `emo annotate` wrote it ({error!r}).") from error
        records += found
        numbers += [number] * len(found)
    header = list(dict.fromkeys(name for record in records for name in record)) or ["text"]
    return replace(sheet, header=header, rows=[list(map(record.get, header)) for record in records], numbers=numbers)


def _records(line: dict[str, Any]) -> list[dict[str, Any]]:
    """A user's labels may be among a row's `columns`, or keys added to the line or to its sentences."""
    added = _added(line, Document)
    if "columns" in added:
        return [_with_labels(added.pop("columns") | added, line["sentences"])]
    if added:
        return [_with_labels({"text": line["text"]} | added, line["sentences"])]
    return [
        _with_labels({"file": line.get("id"), "sentence": i} | _added(one, Sentence, "start", "end", "text"), [one])
        for i, one in enumerate(line["sentences"], 1)
    ]


def _added(record: dict[str, Any], kind: type, *kept: str) -> dict[str, Any]:
    ours = {field.name for field in fields(kind)}.difference(kept)
    return {name: value for name, value in record.items() if name not in ours and value is not None}


def _with_labels(record: dict[str, Any], sentences: list[dict[str, Any]]) -> dict[str, Any]:
    """Add the model's labels under names that the record lacks."""
    labels = {name: [label for one in sentences for label in one.get(name, ())] for name in LISTS}
    ours = {"emotional": any(one["emotional"] for one in sentences), **labels, "score_emotional": None}
    while ours.keys() & record.keys():
        ours = {f"emo_{name}": value for name, value in ours.items()}
    return record | ours
