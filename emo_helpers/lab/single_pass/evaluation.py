"""Score an annotator, through its public interface, on sentences, units and experiencers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from emo_helpers import metrics
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.document import Document
from emo_helpers.lab.data.units import Place, Record, Units
from emo_helpers.labels import LABELS
from emo_helpers.metrics import one_to_one


@dataclass(frozen=True)
class Prediction:
    """An annotator's scores, labels and units for rows of a corpus."""

    scores: pd.DataFrame
    labels: pd.DataFrame
    units: list[Record]


def predict(annotator: Annotator, rows: pd.DataFrame) -> Prediction:
    """Annotate each text, given as the corpus's own sentences. As in the corpus, denied units count in `labels`."""
    texts = [text for _, text in rows.groupby("text_id", sort=False)["sentence"]]
    sentences = []
    records: list[Record] = []
    for text, document in zip(texts, annotator.pipe(map(list, texts)), strict=True):
        sentences += document.sentences
        records += _records(document, text.index)
    scores = pd.DataFrame([sentence.scores for sentence in sentences], rows.index, LABELS)
    return Prediction(scores, Units(records, {}).sentence_labels(rows), records)


def _records(document: Document, index: pd.Index) -> Iterator[Record]:
    starts = pd.Index([sentence.start for sentence in document.sentences])

    def place(start: int, end: int) -> Place:
        number = starts.searchsorted(start, side="right") - 1
        return Place(index[number], start - starts[number], end - starts[number])

    for unit in document.units:
        who: Place | str | None = None
        if unit.experiencer is not None:
            found = document.experiencers[unit.experiencer]
            who = found.text if found.start is None or found.end is None else place(found.start, found.end)
        yield Record(*place(unit.start, unit.end), unit.mode, tuple(unit.categories), who, unit.denied)


def match(gold: Sequence[Record], predicted: Sequence[Record]) -> list[tuple[Record | None, Record | None]]:
    """Pair units that overlap and share a category, one to one, longest overlap first. Others are paired with None."""
    by_row: dict[int, list[int]] = {}
    for j, unit in enumerate(predicted):
        by_row.setdefault(unit.row, []).append(j)
    partner = one_to_one(
        (_overlap(unit, predicted[j]), i, j)
        for i, unit in enumerate(gold)
        for j in by_row.get(unit.row, ())
        if set(unit.categories) & set(predicted[j].categories)
    )
    taken = set(partner.values())
    pairs = [(unit, predicted[partner[i]] if i in partner else None) for i, unit in enumerate(gold)]
    return [*pairs, *((None, unit) for j, unit in enumerate(predicted) if j not in taken)]


def score_units(rows: pd.DataFrame, units: Units, predicted: Sequence[Record]) -> pd.DataFrame:
    """Return unit recall, precision and F1, and the share of the units found whose experiencer is right.

    "other" units have no experiencer in the corpus and are left out of that share. Beside it is a baseline that is
    given every reference mention of the text, and picks the nearest to the predicted unit.
    """
    gold = units.within(rows.index)
    nearest = _NearestMention(rows, gold)
    events = []
    for reference, guess in match(gold, predicted):
        unit = reference or guess
        assert unit
        linked, ours, baseline = False, False, False
        if reference and guess and reference.mode:
            linked, ours, baseline = True, _same(reference.who, guess.who), _same(reference.who, nearest(guess))
        events.append((rows.at[unit.row, "text_id"], bool(reference), linked, linked, bool(guess), ours, baseline))
    names = ["units", "experiencer", "experiencer, nearest mention"]
    table = pd.DataFrame(events, columns=["text_id", *range(6)])
    references, guesses = (table[columns].set_axis(names, axis=1) for columns in ([0, 1, 2], [3, 4, 5]))
    scores = metrics.score(references.assign(text_id=table["text_id"]), [guesses])
    shares = scores.loc[names[1:]].query("metric == 'recall'").rename(index={"recall": "accuracy"})
    return pd.concat([scores.loc[names[:1]], shares])


def _overlap(one: Place | Record, other: Place | Record) -> int:
    return min(one.end, other.end) - max(one.start, other.start) if one.row == other.row else 0


def _same(reference: Place | str | None, guess: Place | str | None) -> bool:
    if isinstance(reference, Place) and isinstance(guess, Place):
        return _overlap(reference, guess) > 0
    return reference == guess


class _NearestMention:
    def __init__(self, rows: pd.DataFrame, gold: Sequence[Record]) -> None:
        lengths = rows["sentence"].str.len() + 1
        self.start, self.text = (lengths.cumsum() - lengths).to_dict(), rows["text_id"].to_dict()
        self.mentions: dict[int, list[Place]] = {}
        for unit in gold:
            if isinstance(unit.who, Place):
                self.mentions.setdefault(self.text[unit.row], []).append(unit.who)

    def __call__(self, unit: Record) -> Place | str:
        def gap(mention: Place) -> int:
            shift = self.start[mention.row] - self.start[unit.row]
            return max(shift + mention.start - unit.end, unit.start - shift - mention.end, 0)

        mentions = self.mentions.get(self.text[unit.row])
        return min(mentions, key=gap) if mentions else "writer"
