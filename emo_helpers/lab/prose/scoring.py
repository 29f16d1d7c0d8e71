"""Scores on real prose, with 95% intervals over texts. Where a corpus has two annotators, each is scored against."""

import json
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from emo_helpers import metrics
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.annotator.splitting import Span
from emo_helpers.lab.prose import corpora, predicting
from emo_helpers.lab.prose.corpora import NEUTRAL, Corpus

PRESENCE, MACRO, MICRO, UNITS, DENIED = "presence", "categories, macro", "categories, micro", "units", "denied"
FLAGGED = "neutral flagged"
HEADLINES = (PRESENCE, MACRO, MICRO, FLAGGED, UNITS, DENIED)


def decisions(corpus: Corpus, details: pd.DataFrame) -> pd.DataFrame:
    """Return which of the corpus's labels are on in each row, given the `labels` of a prediction."""
    about = corpus.about
    on = details["labels"].str.get_dummies(" ")
    on = on.reindex(columns=["emotional", *about.categories, *about.merged], fill_value=0).astype(bool)
    for label, counted_as in about.merged.items():
        on[counted_as] |= on.pop(label)
    return on


def score(corpus: Corpus, details: pd.DataFrame, kind: str | None = None) -> pd.DataFrame:
    """Score the `details` of a prediction, on all rows or on one kind of text. The table is `metrics.score`'s.

    | label | what counts |
    |---|---|
    | `PRESENCE` | a row is emotional |
    | `MACRO`, `MICRO` | the categories: the mean over those that occur, and all decisions pooled |
    | `FLAGGED` | a neutral comment is called emotional; its metric is a `share` |
    | `UNITS`, `DENIED` | a unit, or a denied one, overlaps one of the corpus's, one to one, whatever its category |
    """
    rows = corpus.rows if kind is None else corpus.rows[corpus.rows["kind"] == kind]
    said = decisions(corpus, details)
    parts = [_score_rows(corpus, rows, [said] * len(corpus.references))]
    if "units" in details and (events := list(_unit_events(corpus, rows, details["units"]))):
        table = pd.DataFrame(events, columns=["text_id", "label", "marked", "found"])
        marked, found = (
            pd.DataFrame({label: table[side] & (table["label"] == label) for label in (UNITS, DENIED)})
            for side in ("marked", "found")
        )
        parts.append(metrics.score(marked.assign(text_id=table["text_id"]), [found]))
    scores = pd.concat(parts)
    return scores[scores["support"] > 0]


def agreement(corpus: Corpus) -> pd.DataFrame:
    """Score each of two annotators against the other."""
    return _score_rows(corpus, corpus.rows, [table == 1 for table in reversed(corpus.references)])


def headlines(scores: pd.DataFrame) -> pd.DataFrame:
    """Keep one figure for each of `HEADLINES` that the corpus has: its F1, or its share."""
    main = scores[scores.index.isin(["f1", "share"], level="metric")].droplevel("metric")
    return main.loc[[label for label in HEADLINES if label in main.index]]


def table(scores: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Write out the headlines with their intervals, a row for each of `scores`."""
    written = pd.DataFrame({name: metrics.with_interval(headlines(one)) for name, one in scores.items()})
    return written.reindex(list(HEADLINES)).dropna(how="all").fillna(metrics.MISSING).T.rename_axis(columns=None)


def summary(annotator: Annotator, split: str = "validation") -> pd.DataFrame:
    """Annotate every corpus of the annotator's language, and return a row of headline figures for each."""
    loaded = {name: corpora.load(name, split) for name in corpora.names(annotator.lang)}
    return table({name: score(one, predicting.predict(annotator, one).details) for name, one in loaded.items()})


def _score_rows(corpus: Corpus, rows: pd.DataFrame, said: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Give each annotator's labels columns of their own, so that all are scored on the same draws of texts."""
    categories = corpus.about.categories
    gold, guessed = {}, {}
    for number, (reference, on) in enumerate(zip(corpus.references, said, strict=True), 1):
        for label in ("emotional", *categories):
            gold[f"{label} {number}"] = reference[label] == 1
            guessed[f"{label} {number}"] = on[label] & reference[label].notna()
        if NEUTRAL in reference:
            gold[FLAGGED], guessed[FLAGGED] = reference[NEUTRAL] == 1, on["emotional"]
    marked = pd.DataFrame(gold).loc[rows.index]

    def present(labels: Sequence[str], numbers: Sequence[int]) -> list[str]:
        return [name for label in labels for number in numbers if marked[name := f"{label} {number}"].any()]

    everyone = range(1, len(said) + 1)
    means = {PRESENCE: present(["emotional"], everyone), MACRO: present(categories, everyone)}
    means |= {label: present([label], everyone) for label in categories}
    for number in everyone if len(said) > 1 else ():
        means[f"{PRESENCE}, annotator {number}"] = present(["emotional"], [number])
        means[f"{MACRO}, annotator {number}"] = present(categories, [number])
    means = {name: members for name, members in means.items() if members}
    pools = {MICRO: [f"{label} {number}" for label in categories for number in everyone]}
    scores = metrics.score(marked.assign(text_id=rows["text_id"]), [pd.DataFrame(guessed)], means, pools)
    flagged = scores[scores.index.isin([(FLAGGED, "recall")])].rename(index={"recall": "share"})
    return pd.concat([scores.loc[[*means, *pools]], flagged])


def _unit_events(corpus: Corpus, rows: pd.DataFrame, found: pd.Series) -> Iterator[tuple[object, str, bool, bool]]:
    """Yield `text_id`, label, and whether the corpus and the system have it, for each unit of either."""
    for row, (number, start, end, text_id) in rows[["text", "start", "end", "text_id"]].iterrows():
        units = corpus.texts[number].marked.units or ()
        theirs = [(*unit.span, unit.denied) for unit in units if start <= unit.span[0] < end]
        ours = json.loads(found[row])
        for label, kept in ((UNITS, (False, True)), (DENIED, (True,))):
            one, other = ([(a, b) for a, b, denied in side if denied in kept] for side in (theirs, ours))
            hits = _overlapping(one, other)
            yield from [(text_id, label, True, True)] * hits
            yield from [(text_id, label, True, False)] * (len(one) - hits)
            yield from [(text_id, label, False, True)] * (len(other) - hits)


def _overlapping(one: Sequence[Span], other: Sequence[Span]) -> int:
    overlaps = ((min(b, d) - max(a, c), i, j) for i, (a, b) in enumerate(one) for j, (c, d) in enumerate(other))
    return len(metrics.one_to_one(overlaps))
