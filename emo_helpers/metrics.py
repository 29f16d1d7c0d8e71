"""Recall, precision and F1, with 95% bootstrap intervals over texts.

Sentences of one text share a topic and an annotator, so whole texts are resampled. With several seeds a figure is the
mean of the seeds' figures, all taken on the same resamples.
"""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from emo_helpers.labels import TASKS

METRICS = ("recall", "precision", "f1")
RESAMPLES = 1000
MISSING = "–"
PRESENT = "task D, labels present"
OWN = "own labels"
THRESHOLDS = sorted((np.arange(1, 20) / 20).tolist(), key=lambda threshold: abs(threshold - 0.5))

Groups = Mapping[str, Sequence[str]]


def tasks_of(labels: Iterable[str]) -> dict[str, list[str]]:
    """Group labels into those of the tasks "A" to "D" that are whole. Any others make one more task, `OWN`."""
    names = list(labels)
    tasks = {task: list(members) for task, members in TASKS.items() if set(members) <= set(names)}
    others = [name for name in names if not any(name in members for members in tasks.values())]
    return tasks | ({OWN: others} if others else {})


def means_of(labels: Iterable[str]) -> dict[str, list[str]]:
    """Return the same groups under the names that tables give them, as in "task A": the `means` of any corpus."""
    return {task if task == OWN else f"task {task}": members for task, members in tasks_of(labels).items()}


def score(
    rows: pd.DataFrame,
    predictions: Sequence[pd.DataFrame],
    means: Groups | None = None,
    pools: Groups | None = None,
    *,
    harmonic: bool = False,
) -> pd.DataFrame:
    """Return `value`, `ci_low`, `ci_high` and `support` for each label and metric, and for each task's macro mean.

    `rows` holds `text_id` and the reference labels; `predictions` has one boolean table per seed. A ratio with nothing
    to count is 0, as in the paper, and enters the macro mean as such. `PRESENT` leaves out labels with no support.
    `means` names further sets of labels to average over, and `pools` sets whose counts are added up (micro).
    With `harmonic`, a mean's F1 is the harmonic mean of its precision and recall, as in Wegge and Klinger.
    """
    groups, pools = {**_label_groups(rows, predictions[0].columns), **(means or {})}, pools or {}
    table = _summarise(_resample(rows, predictions, groups, pools, harmonic), [*groups, *pools])
    support = {name: int(rows[list(labels)].to_numpy().sum()) for name, labels in {**groups, **pools}.items()}
    return table.assign(support=table.index.get_level_values("label").map(support))


def difference(
    rows: pd.DataFrame,
    first: Sequence[pd.DataFrame],
    second: Sequence[pd.DataFrame],
    means: Groups | None = None,
    pools: Groups | None = None,
    *,
    harmonic: bool = False,
) -> pd.DataFrame:
    """Return first minus second, with paired intervals: both systems are scored on the same resamples."""
    shared = first[0].columns.intersection(second[0].columns)
    groups, pools = {**_label_groups(rows, shared), **(means or {})}, pools or {}
    lead = _resample(rows, first, groups, pools, harmonic) - _resample(rows, second, groups, pools, harmonic)
    return _summarise(lead, [*groups, *pools])


def task_mean(rows: pd.DataFrame, predictions: Sequence[pd.DataFrame]) -> dict[str, float]:
    """Return the mean of the four tasks' macro-F1, with its interval."""
    return interval(_resample(rows, predictions, TASKS, {})[:, :, -1].mean(axis=1))


def gap(rows: pd.DataFrame, predictions: Sequence[pd.DataFrame], first: str, second: str) -> pd.Series:
    """Return one label's F1 minus another's, with a paired interval."""
    one, other = _resample(rows, predictions, {first: [first], second: [second]}, {})[:, :, -1].T
    return pd.Series(interval(one - other))


def f1(rows: pd.DataFrame, predicted: pd.DataFrame) -> pd.Series:
    """Return each label's F1, with no interval."""
    return pd.Series(_ratios(_counts(rows, predicted).sum(axis=0))[:, -1], predicted.columns)


def macro_f1(rows: pd.DataFrame, predicted: pd.DataFrame) -> dict[str, float]:
    """Return the macro-F1 of each task that `predicted` covers, with no interval."""
    by_label = f1(rows, predicted)
    return {task: float(by_label[labels].mean()) for task, labels in tasks_of(predicted.columns).items()}


def best_thresholds(rows: pd.DataFrame, scores: pd.DataFrame) -> pd.Series:
    """Return, by label, the threshold that gives its task the best macro-F1 on `rows`. Use validation rows."""
    best = pd.DataFrame([macro_f1(rows, scores >= threshold) for threshold in THRESHOLDS], index=THRESHOLDS).idxmax()
    return pd.Series({label: best[task] for task, labels in tasks_of(scores.columns).items() for label in labels})


def with_interval(scores: pd.DataFrame, *, signed: bool = False) -> pd.Series:
    """Write each row of `score` as `0.75 [0.72, 0.78]`. A difference gets signs and a third decimal."""
    template = "{value:#} [{ci_low:#}, {ci_high:#}]".replace("#", "+.3f" if signed else ".2f")
    words = pd.Series([template.format(**row) for row in scores.to_dict("records")], scores.index)
    return words.where(scores["value"].notna(), MISSING)


def _label_groups(rows: pd.DataFrame, labels: pd.Index) -> dict[str, list[str]]:
    groups = {label: [label] for label in labels}
    groups |= {name: members for name, members in means_of(labels).items() if name != OWN}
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


def _resample(
    rows: pd.DataFrame, predictions: Sequence[pd.DataFrame], groups: Groups, pools: Groups, harmonic: bool = False
) -> np.ndarray:
    """Return figures shaped (1 + resample, group, metric); the first are those of the data as it is."""
    text_of, texts = pd.factorize(rows["text_id"])
    labels = list(dict.fromkeys(label for members in (*groups.values(), *pools.values()) for label in members))
    by_text = np.zeros((len(texts), len(predictions), len(labels), 3))
    np.add.at(by_text, text_of, np.stack([_counts(rows, predicted[labels]) for predicted in predictions], axis=1))
    counts = np.array([np.tensordot(weights, by_text, axes=1) for weights in resamples(len(texts))])

    def of(members: Sequence[str]) -> np.ndarray:
        return counts[:, :, [labels.index(member) for member in members]]

    macro = [_ratios(of(members)).mean(axis=2) for members in groups.values()]
    if harmonic:
        for recall, precision, f1_score in (np.moveaxis(figures, -1, 0) for figures in macro):
            f1_score[:] = 2 * recall * precision / (recall + precision).clip(1e-12)
    micro = [_ratios(of(members).sum(axis=2)) for members in pools.values()]
    return np.stack(macro + micro, axis=2).mean(axis=1)


def resamples(n: int) -> Iterator[np.ndarray]:
    """Yield how many times each of `n` texts counts: once in the data as it is, then in each resample."""
    yield np.ones(n)
    random = np.random.RandomState(0)  # its stream is the same in every NumPy release, and so are the stored intervals
    for _ in range(RESAMPLES):
        yield np.bincount(random.randint(n, size=n), minlength=n).astype(float)


def interval(figures: np.ndarray) -> dict[str, Any]:
    """Summarise figures taken under each of `resamples`, along the first axis."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # about figures that are never defined
        low, high = np.nanpercentile(figures[1:], [2.5, 97.5], axis=0)
    return {"value": figures[0], "ci_low": low, "ci_high": high}


def _summarise(figures: np.ndarray, names: list[str]) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([names, METRICS], names=["label", "metric"])
    return pd.DataFrame(interval(figures.reshape(len(figures), -1)), index)


def one_to_one(candidates: Iterable[tuple[float, int, int]]) -> dict[int, int]:
    """From (overlap, reference, prediction), return each reference's prediction, the largest overlaps first."""
    partner: dict[int, int] = {}
    taken = set()
    for overlap, reference, prediction in sorted(candidates, key=lambda candidate: -candidate[0]):
        if overlap > 0 and reference not in partner and prediction not in taken:
            partner[reference] = prediction
            taken.add(prediction)
    return partner
