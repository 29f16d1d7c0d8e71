"""Confusion matrices for multi-label tasks, and the errors behind them."""

from collections.abc import Sequence

import pandas as pd

from emo_helpers import metrics
from emo_helpers.errors import EmoError
from emo_helpers.lab.data.sentences import label_names
from emo_helpers.lab.runs import Run

NONE = "none"


def tasks_scored(rows: pd.DataFrame, run: Run) -> dict[str, list[str]]:
    """Return the labels of each task that a run predicts, and refuse a run that leaves some of `rows` out."""
    if missing := run.scores.reindex(rows.index).isna().any(axis=1).sum():
        raise EmoError(
            f"{run.experiment.name} has no prediction for {missing:,} of these {len(rows):,} sentences. "
            "Choose another run, or the other split."
        )
    return metrics.means_of(label for label in run.scores if label in rows)


def confusion(gold: pd.DataFrame, predicted: pd.DataFrame, *, set_hits_aside: bool = False) -> pd.DataFrame:
    """Count each pair of a reference label (row) and a predicted label (column) that share a sentence.

    A side with no label counts as `none`. With `set_hits_aside`, a label on both sides counts on the diagonal alone,
    and only missed and invented labels are paired, so that a perfect prediction gives a diagonal matrix.
    """
    gold, predicted = gold[predicted.columns], predicted.loc[gold.index]
    if not set_hits_aside:
        return _pairs(gold, predicted)
    wrong = (gold != predicted).any(axis=1)
    matrix = _pairs((gold & ~predicted)[wrong], (predicted & ~gold)[wrong])
    for label, hits in (_with_none(gold) & _with_none(predicted)).sum().items():
        matrix.loc[label, label] += hits
    return matrix


def mean_confusion(
    rows: pd.DataFrame, runs: Sequence[Run], labels: Sequence[str], *, set_hits_aside: bool = False
) -> pd.DataFrame:
    """Return the matrix of one task's labels, as a mean over seeds."""
    matrices = [confusion(rows, run.decisions(rows)[list(labels)], set_hits_aside=set_hits_aside) for run in runs]
    return sum(matrices[1:], matrices[0]) / len(runs)


def errors_only(matrix: pd.DataFrame) -> pd.DataFrame:
    """List the cells off the diagonal, each with its `count` and its `kind`: missed, invented or swapped."""
    cells = matrix.stack().rename("count").reset_index().query("reference != predicted")
    kinds = [(cells["predicted"] == NONE, "missed"), (cells["reference"] == NONE, "invented")]
    return cells.assign(kind=pd.Series("swapped", cells.index).case_when(kinds))


def worst_errors(rows: pd.DataFrame, runs: Sequence[Run], n: int) -> pd.DataFrame:
    """Return the `n` surest errors, taking in turn a missed label with a low score and an invented one with a high."""
    scores = pd.concat([run.scores.loc[rows.index] for run in runs]).groupby(level=0).mean()
    scores = scores[[label for label in scores if label in rows]]
    gold, predicted = rows[scores.columns], scores >= 0.5
    context = rows[["previous", "sentence", "next"]].assign(
        reference=label_names(gold), predicted=label_names(predicted)
    )
    kinds = []
    for kind, wrong, sureness in [("missed", gold & ~predicted, -scores), ("invented", predicted & ~gold, scores)]:
        candidates = sureness.where(wrong).dropna(how="all")
        surest = candidates.max(axis=1).sort_values(ascending=False, kind="stable")
        found = {"kind": kind, "label": candidates.idxmax(axis=1), "score": surest.abs(), "turn": range(len(surest))}
        kinds.append(context.loc[surest.index].assign(**found))
    return pd.concat(kinds).sort_values("turn", kind="stable").drop(columns="turn").head(n)


def _with_none(flags: pd.DataFrame) -> pd.DataFrame:
    return flags.assign(**{NONE: ~flags.any(axis=1)})


def _pairs(gold: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    matrix = _with_none(gold).astype(int).T @ _with_none(predicted).astype(int)
    return matrix.rename_axis(index="reference", columns="predicted")
