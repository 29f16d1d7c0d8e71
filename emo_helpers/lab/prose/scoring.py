"""Scores on real prose, with 95% intervals over texts. Where a corpus has two annotators, each is scored against."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from emo_helpers import metrics
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.annotator.splitting import Span
from emo_helpers.lab.prose import corpora, predicting
from emo_helpers.lab.prose.corpora import NEUTRAL, Corpus
from emo_helpers.labels import CATEGORIES

PRESENCE, MACRO, MICRO, UNITS, DENIED = "presence", "categories, macro", "categories, micro", "units", "denied"
FLAGGED = "neutral flagged"
ALL = "all"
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


def by_kind(corpus: Corpus, details: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Score each kind of text and, if there are several, `ALL` of them."""
    kinds = sorted(set(corpus.rows["kind"]))
    whole = {ALL: score(corpus, details)} if len(kinds) > 1 else {}
    return whole | {kind: score(corpus, details, kind) for kind in kinds}


def by_source(rows: pd.DataFrame, sources: Mapping[int, str], said: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Do the same for decisions on rows of the French paper's corpus, given the source of each `text_id`."""
    kinds = rows["text_id"].map(sources).replace(corpora.SOURCES)
    names = {"task A": PRESENCE, metrics.PRESENT: MACRO, MICRO: MICRO}
    scores = {kind: metrics.score(some, [said], pools={MICRO: CATEGORIES}) for kind, some in rows.groupby(kinds)}
    return {str(kind): one[one.index.isin(names, "label")].rename(index=names) for kind, one in scores.items()}


def difference(corpus: Corpus, first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Return the scores of one prediction's `labels` minus another's, with paired intervals."""
    marked, means, pools = _columns(corpus, corpus.rows)
    one, other = (_guessed(corpus, [decisions(corpus, side)] * len(corpus.references)) for side in (first, second))
    return _named(metrics.difference(marked, [one], [other], means, pools), [*means, *pools])


def agreement(corpus: Corpus) -> pd.DataFrame:
    """Score each of two annotators against the other."""
    return _score_rows(corpus, corpus.rows, [table == 1 for table in reversed(corpus.references)])


def headlines(scores: pd.DataFrame) -> pd.DataFrame:
    """Keep one figure for each of `HEADLINES` that the corpus has: its F1, or its share."""
    main = scores[scores.index.isin(["f1", "share"], level="metric")].droplevel("metric")
    return main.loc[[label for label in HEADLINES if label in main.index]]


def table(scores: Mapping[Any, pd.DataFrame]) -> pd.DataFrame:
    """Write out the headlines with their intervals, a row for each of `scores`."""
    written = pd.DataFrame({name: metrics.with_interval(headlines(one)) for name, one in scores.items()})
    return written.reindex(list(HEADLINES)).dropna(how="all").fillna(metrics.MISSING).T.rename_axis(columns=None)


def summary(annotator: Annotator, split: str = "validation") -> pd.DataFrame:
    """Annotate every corpus of the annotator's language, and return a row of headline figures for each."""
    loaded = {name: corpora.load(name, split) for name in corpora.names(annotator.lang)}
    return table({name: score(one, predicting.predict(annotator, one).details) for name, one in loaded.items()})


def _score_rows(corpus: Corpus, rows: pd.DataFrame, said: Sequence[pd.DataFrame]) -> pd.DataFrame:
    marked, means, pools = _columns(corpus, rows)
    scores = metrics.score(marked, [_guessed(corpus, said)], means, pools)
    return _named(scores, [*means, *pools])


def _named(scores: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    flagged = scores[scores.index.isin([(FLAGGED, "recall")])].rename(index={"recall": "share"})
    return pd.concat([scores.loc[labels], flagged])


def _columns(corpus: Corpus, rows: pd.DataFrame) -> tuple[pd.DataFrame, metrics.Groups, metrics.Groups]:
    """Give each annotator's labels columns of their own, so that all are scored on the same draws of texts.

    Return them with the columns of each mean, and of each pool.
    """
    categories, everyone = corpus.about.categories, range(1, len(corpus.references) + 1)
    marked = pd.concat([corpus.references[n - 1].add_suffix(f" {n}") == 1 for n in everyone], axis=1)
    marked = marked.loc[rows.index].rename(columns={f"{NEUTRAL} 1": FLAGGED}).assign(text_id=rows["text_id"])

    def present(labels: Sequence[str], numbers: Sequence[int] = everyone) -> list[str]:
        return [name for label in labels for number in numbers if marked[name := f"{label} {number}"].any()]

    means = {PRESENCE: present(["emotional"]), MACRO: present(categories)}
    means |= {label: present([label]) for label in categories}
    for number in everyone if len(everyone) > 1 else ():
        means[f"{PRESENCE}, annotator {number}"] = present(["emotional"], [number])
        means[f"{MACRO}, annotator {number}"] = present(categories, [number])
    pools = {MICRO: [f"{label} {number}" for label in categories for number in everyone]}
    return marked, {name: members for name, members in means.items() if members}, pools


def _guessed(corpus: Corpus, said: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Lay decisions out like `_columns`. One on a label that the corpus leaves unknown is neither right nor wrong."""
    guessed = {FLAGGED: said[0]["emotional"]} if NEUTRAL in corpus.references[0] else {}
    for number, (reference, on) in enumerate(zip(corpus.references, said, strict=True), 1):
        for label in ("emotional", *corpus.about.categories):
            guessed[f"{label} {number}"] = on[label] & reference[label].notna()
    return pd.DataFrame(guessed)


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
