"""Score a model against a user's labels."""

from dataclasses import dataclass

import pandas as pd

from emo_helpers import metrics
from emo_helpers.adapting.labelled import Labelled
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.errors import EmoError
from emo_helpers.labels import MERGED

MEAN = "mean of labels present"


@dataclass(frozen=True)
class Evaluation:
    """`metrics.score` by label; every error, the surest first; and the sheet's labels that the model lacks."""

    scores: pd.DataFrame
    errors: pd.DataFrame
    unknown: list[str]
    predicted: pd.DataFrame
    counted_as: dict[str, str]  # finer English emotions, scored as one of the model's


def evaluate(annotator: Annotator, sheet: Labelled) -> Evaluation:
    """A row has a label if any of its sentences has."""
    known = [label for label in sheet.labels if label in annotator.labels]
    if not known:
        raise EmoError(
            f"The model has none of these labels: {', '.join(sheet.labels)}. `emo train` can teach it them. "
            f"Its own are: {', '.join(annotator.labels)}."
        )
    gold, counted = sheet.rows.copy(), {name: MERGED[name] for name in sheet.finer if MERGED[name] in known}
    for name, coarser in counted.items():
        gold[coarser] |= sheet.finer[name]
    flags, best = [], []
    for document in annotator.pipe(sheet.sources):
        on = set().union(*(annotator.choose(sentence.scores) for sentence in document.sentences))
        flags.append([label in on for label in known])
        best.append([max((one.scores[label] for one in document.sentences), default=0) for label in known])
    predicted, scores = (pd.DataFrame(table, columns=known).loc[sheet.rows.index] for table in (flags, best))
    wrong = scores.stack()[(predicted != gold[known]).stack()].rename_axis(["row", "label"]).reset_index(name="score")
    missed = pd.Series(
        [gold.at[row, label] for row, label in zip(wrong["row"], wrong["label"], strict=True)], dtype=bool
    )
    errors = wrong.assign(
        row=[sheet.numbers[row] for row in wrong["row"]],
        error=missed.map({True: "missed", False: "invented"}),
        text=wrong["row"].map(sheet.texts),
    )
    surest = (errors["score"] - missed).abs().sort_values(ascending=False, kind="stable").index
    unknown = [label for label in sheet.labels if label not in (*known, *counted)]
    return Evaluation(
        score(gold, predicted),
        errors.loc[surest, ["row", "label", "error", "score", "text"]],
        unknown,
        predicted,
        counted,
    )


def mean_over(rows: pd.DataFrame, predicted: pd.DataFrame) -> dict[str, list[str]]:
    """Return the labels of the macro mean: one that the sheet never has cannot be found."""
    present = [label for label in predicted if rows[label].any()]
    return {MEAN: present} if present else {}


def score(rows: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Score each label, and their mean."""
    means = mean_over(rows, predicted)
    return metrics.score(rows, [predicted], means).loc[[*predicted, *means]]


def summary(scores: pd.DataFrame) -> pd.DataFrame:
    """Lay scores out for reading: a row per label."""
    table = metrics.with_interval(scores).unstack().loc[scores.index.unique("label"), ["precision", "recall", "f1"]]
    table.insert(0, "support", scores["support"].groupby("label").first())
    return table.rename_axis(index=None, columns=None)
