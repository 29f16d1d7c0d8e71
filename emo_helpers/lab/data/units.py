"""Emotional units: the words of a sentence that express an emotion, and who feels it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from emo_helpers.lab.data.sentences import label_table


class Place(NamedTuple):
    """Characters of the sentence in a row of the corpus."""

    row: int
    start: int
    end: int


class Record(NamedTuple):
    """A unit, or its part in one sentence. `who` is a mention, "writer", "doxa" or None."""

    row: int
    start: int
    end: int
    mode: str | None
    categories: tuple[str, ...]
    who: Place | str | None = None


@dataclass(frozen=True)
class Units:
    """The units of a corpus, and the source of each text by `text_id`."""

    records: list[Record]
    sources: dict[int, str]

    def within(self, rows: Iterable[int]) -> list[Record]:
        """Return the units of some rows of the corpus."""
        wanted = set(rows)
        return [record for record in self.records if record.row in wanted]

    def sentence_labels(self, corpus: pd.DataFrame) -> pd.DataFrame:
        """Merge the units of each sentence into its 19 labels, as the paper does."""
        names: dict[int, set[str]] = {row: set() for row in corpus.index}
        for record in self.within(corpus.index):
            names[record.row].update(filter(None, (record.mode, *record.categories)))
        return label_table(names.values()).set_axis(corpus.index)
