"""Recall, precision and F1, with 95% bootstrap intervals over texts.

Sentences of one text share a topic and an annotator, so whole texts are resampled. With several seeds a figure is the
mean of the seeds' figures, all taken on the same resamples.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from emo_helpers.labels import TASKS

METRICS = ("recall", "precision", "f1")
RESAMPLES = 1000
PRESENT = "task D, labels present"


def score(
    rows: pd.DataFrame, predictions: Sequence[pd.DataFrame], means: dict[str, list[str]] | None = None
) -> pd.DataFrame:
    """Return `value`, `ci_low`, `ci_high` and `support` for each label and metric, and for each task's macro mean.

    `rows` holds `text_id` and the reference labels; `predictions` has one boolean table per seed. A ratio with nothing
    to count is 0, as in the paper, and enters the macro mean as such. `PRESENT` leaves out labels with no support.
    `means` names further sets of labels to average over.
    """
    groups = _label_groups(rows, predictions[0].columns) | (means or {})
    table = _summarise(_resample(rows, predictions, groups), groups)
    support = {name: int(rows[labels].to_numpy().sum()) for name, labels in groups.items()}
    return table.assign(support=table.index.get_level_values("label").map(support))


def difference(rows: pd.DataFrame, first: Sequence[pd.DataFrame], second: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Return first minus second, with paired intervals: both systems are scored on the same resamples."""
    groups = _label_groups(rows, first[0].columns.intersection(second[0].columns))
    return _summarise(_resample(rows, first, groups) - _resample(rows, second, groups), groups)


def macro_f1(rows: pd.DataFrame, predicted: pd.DataFrame) -> dict[str, float]:
    """Return the macro-F1 of each task that `predicted` covers, with no interval."""
    f1 = pd.Series(_ratios(_counts(rows, predicted).sum(axis=0))[:, -1], predicted.columns)
    return {task: float(f1[list(labels)].mean()) for task, labels in TASKS.items() if labels[0] in predicted}


def best_thresholds(rows: pd.DataFrame, scores: pd.DataFrame) -> pd.Series:
    """Return, by label, the threshold that gives its task the best macro-F1 on `rows`. Use validation rows."""
    grid = sorted(np.arange(1, 20) / 20, key=lambda threshold: abs(threshold - 0.5))
    best = pd.DataFrame([macro_f1(rows, scores >= threshold) for threshold in grid], index=grid).idxmax()
    return pd.Series({label: best[task] for task in best.index for label in TASKS[task]})


def _label_groups(rows: pd.DataFrame, labels: pd.Index) -> dict[str, list[str]]:
    groups = {label: [label] for label in labels}
    groups |= {f"task {task}": list(members) for task, members in TASKS.items() if set(members) <= set(labels)}
    if "task D" in groups and (present := [label for label in TASKS["D"] if rows[label].any()]):
        groups[PRESENT] = present
    return groups


def _counts(rows: pd.DataFrame, predicted: pd.DataFrame) -> np.ndarray:
    """Return hits, reference labels and predicted labels, shaped (sentence, label, 3)."""
    gold, guess = rows[predicted.columns].to_numpy(bool), predicted.loc[rows.index].to_numpy(bool)
    return np.stack([gold & guess, gold, guess], axis=-1)


def _ratios(counts: np.ndarray) -> np.ndarray:
    hits, gold, guessed = np.moveaxis(counts, -1, 0)
    return np.stack([hits / gold.clip(1), hits / guessed.clip(1), 2 * hits / (gold + guessed).clip(1)], axis=-1)


def _resample(rows: pd.DataFrame, predictions: Sequence[pd.DataFrame], groups: dict[str, list[str]]) -> np.ndarray:
    """Return figures shaped (1 + resample, group, metric); the first are those of the data as it is."""
    text_of, texts = pd.factorize(rows["text_id"])
    n = len(texts)
    # RandomState's stream is the same in every NumPy release, and so are the stored intervals.
    draws = np.random.RandomState(0).randint(n, size=(RESAMPLES, n))
    weights = np.array([np.ones(n), *(np.bincount(draw, minlength=n) for draw in draws)])
    labels = list(dict.fromkeys(label for members in groups.values() for label in members))
    by_seed = []
    for predicted in predictions:
        by_text = np.zeros((n, len(labels), 3))
        np.add.at(by_text, text_of, _counts(rows, predicted[labels]))
        by_seed.append(_ratios(np.tensordot(weights, by_text, axes=1)))
    figures = np.mean(by_seed, axis=0)
    return np.stack([figures[:, [labels.index(m) for m in members]].mean(axis=1) for members in groups.values()], 1)


def _summarise(figures: np.ndarray, groups: dict[str, list[str]]) -> pd.DataFrame:
    low, high = np.percentile(figures[1:], [2.5, 97.5], axis=0)
    index = pd.MultiIndex.from_product([list(groups), METRICS], names=["label", "metric"])
    return pd.DataFrame({"value": figures[0].ravel(), "ci_low": low.ravel(), "ci_high": high.ravel()}, index)
