"""Emotional units: the words of a sentence that express an emotion, and who feels it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from emo_helpers.annotator.source import Source
from emo_helpers.annotator.splitting import Span
from emo_helpers.lab.data.marked import Marked, Unit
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
    denied: bool = False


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

    def marked(self, corpus: pd.DataFrame, knows_denial: bool = False) -> Iterator[Marked]:
        """Yield each text of some rows as running text, with its units."""
        by_row = defaultdict(list)
        for record in self.within(corpus.index):
            by_row[record.row].append(record)
        for _, sentences in corpus.groupby("text_id", sort=False)["sentence"]:
            source = Source.of(list(sentences))
            starts = {row: start for row, (start, _) in zip(sentences.index, source.sentences, strict=True)}
            units = [
                Unit(
                    _span(one, starts),
                    one.mode,
                    one.categories,
                    _span(one.who, starts) if isinstance(one.who, Place) else one.who,
                    None,
                    one.denied if knows_denial else None,
                )
                for row in starts
                for one in by_row[row]
            ]
            yield Marked(source.text, source.sentences, units=units)


def _span(place: Place | Record, starts: dict[int, int]) -> Span:
    return starts[place.row] + place.start, starts[place.row] + place.end
