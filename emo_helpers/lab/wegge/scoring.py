"""Score experiencers as Wegge and Klinger do: a label counts only on a span that was found."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from emo_helpers import metrics
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.annotator.splitting import Span
from emo_helpers.lab.data.events import Person, Text
from emo_helpers.labels import APPRAISALS, EMOTIONS, FEELINGS
from emo_helpers.metrics import one_to_one

Found = Mapping[str, Sequence[Person]]  # what a system says, by text id

SPANS = ("with writer, strict", "with writer, relaxed", "without writer, strict", "without writer, relaxed")
MACRO = {"emotions, macro": EMOTIONS, "appraisals, macro": APPRAISALS}
MICRO = {"emotions, micro": EMOTIONS, "appraisals, micro": APPRAISALS}
HEADLINES = [*SPANS[2:], "emotions, macro", "emotions, micro", "appraisals, macro", "appraisals, micro"]


def predict(annotator: Annotator, texts: Sequence[Text]) -> Found:
    """Annotate texts through the public interface."""
    return {
        text.id: [
            Person(
                None if one.start is None or one.end is None else (one.start, one.end),
                frozenset(one.emotions + one.appraisals),
                one.scores or {},
            )
            for one in document.experiencers
        ]
        for text, document in zip(texts, annotator.pipe(text.text for text in texts), strict=True)
    }


def whole_words(text: str, span: Span | None) -> Span | None:
    """Widen a span that starts or ends inside a word."""
    if span is None:
        return None
    cut = [word for word in re.finditer(r"\w+", text) if word.start() < span[1] and word.end() > span[0]]
    return (min(span[0], cut[0].start()), max(span[1], cut[-1].end())) if cut else span


def match(text: str, gold: Sequence[Person], predicted: Sequence[Person]) -> dict[int, int]:
    """Return the prediction that each reference experiencer is paired with. The writer matches the writer alone."""
    ours, theirs = ([whole_words(text, person.span) or (-1, 0) for person in side] for side in (gold, predicted))
    return one_to_one(
        ((min(a[1], b[1]) - max(a[0], b[0])) / (max(a[1], b[1]) - min(a[0], b[0])), i, j)
        for i, a in enumerate(ours)
        for j, b in enumerate(theirs)
    )


def align(texts: Sequence[Text], systems: Sequence[Found]) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """Return tables for `metrics`: a row per reference experiencer, and spare rows for invented ones."""
    places = [
        (text.id, slot)
        for text in texts
        for slot in range(len(text.people) + max(1, *(len(found.get(text.id, ())) for found in systems)))
    ]

    def table(found: Found) -> pd.DataFrame:
        on = {(text.id, *cell) for text in texts for cell in _cells(text, found.get(text.id, ()))}
        columns = [*SPANS, *FEELINGS]
        return pd.DataFrame([[(*place, name) in on for name in columns] for place in places], columns=columns)

    reference = table({text.id: text.people for text in texts})
    return reference.assign(text_id=[name for name, _ in places]), [table(found) for found in systems]


def _cells(text: Text, predicted: Sequence[Person]) -> list[tuple[int, str]]:
    paired = {j: i for i, j in match(text.text, text.people, predicted).items()}
    cells = []
    for j, person in enumerate(predicted):
        spare = len(text.people) + j
        relaxed = paired.get(j, spare)
        exact = j in paired and whole_words(text.text, person.span) == whole_words(text.text, text.people[relaxed].span)
        slots = [relaxed if exact else spare, relaxed] * (2 if person.span else 1)
        cells += [*zip(slots, SPANS, strict=False), *((relaxed, label) for label in person.labels)]
    return cells


def score(texts: Sequence[Text], seeds: Sequence[Found]) -> pd.DataFrame:
    """Return recall, precision and F1 of spans, of each label and of their means, with intervals over texts."""
    return score_aligned(*align(texts, seeds))


def like_the_paper(texts: Sequence[Text], seeds: Sequence[Found]) -> pd.DataFrame:
    """Return `score`, with each macro F1 as the paper computes it: from the macro precision and the macro recall."""
    return metrics.score(*align(texts, seeds), MACRO, MICRO, harmonic=True)


def score_aligned(rows: pd.DataFrame, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Score what `align` returns."""
    return metrics.score(rows, tables, MACRO, MICRO)


def difference(texts: Sequence[Text], first: Sequence[Found], second: Sequence[Found]) -> pd.DataFrame:
    """Return first minus second, each a mean over its seeds, with paired intervals."""
    rows, tables = align(texts, [*first, *second])
    return metrics.difference(rows, tables[: len(first)], tables[len(first) :], MACRO, MICRO)


def missed(texts: Sequence[Text], seeds: Sequence[Found]) -> pd.DataFrame:
    """Count each label's false negatives, and those on a span that was not found, as means over seeds."""
    rows, predictions = align(texts, seeds)
    counts = []
    for predicted in predictions:
        lost = rows[list(FEELINGS)] & ~predicted[list(FEELINGS)]
        counts.append(pd.DataFrame({"total": lost.sum(), "span missed": lost[~predicted[SPANS[1]]].sum()}))
    return sum(counts[1:], counts[0]) / len(counts)


def decide(found: Found, thresholds: Mapping[str, float] | None = None) -> Found:
    """Give each experiencer the labels whose degree reaches its threshold, by default 0.5."""

    def labelled(person: Person) -> Person:
        on = (name for name, degree in person.degrees.items() if degree >= (thresholds or {}).get(name, 0.5))
        return Person(person.span, frozenset(on), person.degrees)

    return {name: list(map(labelled, people)) for name, people in found.items()}


def best_thresholds(validation: Sequence[Text], found: Found) -> dict[str, float]:
    """Return one threshold for the emotions and one for the appraisals, each for the best macro plus micro F1."""
    rows, tried = align(validation, [decide(found, dict.fromkeys(FEELINGS, level)) for level in metrics.THRESHOLDS])
    best: dict[str, float] = {}
    for labels in map(list, MACRO.values()):
        pooled = rows[labels].stack().to_frame()
        quality = [
            metrics.f1(rows, one[labels]).mean() + metrics.f1(pooled, one[labels].stack().to_frame()).item()
            for one in tried
        ]
        # On 60 texts the curve is jagged, and its highest point is mostly luck.
        smooth = pd.Series(quality, metrics.THRESHOLDS).sort_index().rolling(5, center=True).mean()
        best |= dict.fromkeys(labels, float(smooth[metrics.THRESHOLDS].idxmax()))
    return best
