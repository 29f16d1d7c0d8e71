"""Passages of public prose labelled by a language model. Only offsets and labels are stored: see docs/labelling.md."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from emo_helpers.annotator.splitting import Span
from emo_helpers.errors import EmoError
from emo_helpers.lab.data import public
from emo_helpers.lab.data.marked import Unit
from emo_helpers.lab.data.model_labelled.offsets import Fingerprint, Unspaced

FOLDER = Path(__file__).parent


class Quote(NamedTuple):
    """Direct speech. The speaker is None where the passage does not tell."""

    span: Span
    speaker: int | None


@dataclass(frozen=True)
class Passage:
    """Running text and its labels. Spans index `text`, which opens with an unlabelled lead-in where there is one.

    A character is an index into `characters`, which holds a mention that names each one, or None for the writer.
    """

    file: public.File
    drawn: str
    text: str
    sentences: list[Span]
    characters: list[Span | None]
    units: list[Unit]
    quotes: list[Quote]

    @property
    def lang(self) -> str:
        return self.file.lang

    @property
    def kind(self) -> str:
        return self.file.kind

    @property
    def split(self) -> str:
        return self.file.split


def load(lang: str, splits: Sequence[str] = ("train",), folder: Path = FOLDER) -> list[Passage]:
    """Return the labelled passages of some splits. Their files are downloaded if need be."""
    listed = public.files(lang)
    passages = []
    for name, records in groupby(_records(lang, splits, folder), key=lambda record: record["file"]):
        whole = Unspaced(public.read(listed[name]).text)
        passages += [_passage(record, listed[name], whole) for record in records]
    return passages


def line(passage: Passage, fingerprint: Fingerprint) -> str:
    """Return what is stored for a passage, given its fingerprint in the text of its file."""
    counted = Unspaced(passage.text).counted

    def stored(item: Any) -> Any:
        return counted(item) if isinstance(item, tuple) else item

    record = {
        "file": passage.file.name,
        "fingerprint": fingerprint,
        "drawn": passage.drawn,
        "sentences": [counted(span) for span in passage.sentences],
        "characters": [stored(mention) for mention in passage.characters],
        "units": [
            unit._replace(span=counted(unit.span), experiencer=stored(unit.experiencer)) for unit in passage.units
        ],
        "quotes": [quote._replace(span=counted(quote.span)) for quote in passage.quotes],
    }
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))


def _records(lang: str, splits: Sequence[str], folder: Path) -> Iterator[dict[str, Any]]:
    for split in splits:
        path = folder / f"{lang}-{split}.jsonl"
        if not path.exists():
            raise EmoError(f"There are no model-labelled passages for the split {split!r}: {path} does not exist.")
        yield from map(json.loads, path.read_text("utf-8").splitlines())


def _passage(record: dict[str, Any], file: public.File, whole: Unspaced) -> Passage:
    fingerprint = Fingerprint(*record["fingerprint"])
    found = whole.find(fingerprint)
    if found is None:
        raise EmoError(
            f"{file.name} no longer holds the passage labelled at character {fingerprint.start:,} (spaces aside), so "
            f"its labels cannot be placed. Either this copy differs from {file.url}, or the reader of such files has "
            "changed."
        )
    text = whole.text[found[0] : found[1]]
    placed = Unspaced(text).placed

    def restored(item: Any) -> Any:
        return placed((item[0], item[1])) if isinstance(item, list) else item

    return Passage(
        file,
        record["drawn"],
        text,
        [placed(span) for span in record["sentences"]],
        [restored(mention) for mention in record["characters"]],
        [
            Unit(placed(span), mode, tuple(categories), restored(who), character, denied)
            for span, mode, categories, who, character, denied in record["units"]
        ],
        [Quote(placed(span), speaker) for span, speaker in record["quotes"]],
    )
