"""How modes and categories go together, and how each bears on predicting the other (Table 10).

A table of pairs has a row per sentence and a boolean column per (mode, category).
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from emo_helpers import metrics
from emo_helpers.lab import parameters
from emo_helpers.lab.data.units import Units
from emo_helpers.lab.report import papers
from emo_helpers.lab.runs import Run
from emo_helpers.labels import CATEGORIES, MODES

PAIRED_CATEGORIES = [category for category in CATEGORIES if category != "other"]  # "other" has no mode
FEW_SENTENCES = 10
_PAIRS = pd.MultiIndex.from_product([MODES, PAIRED_CATEGORIES])


def sentence_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    """Pair every mode of a sentence with every one of its categories: all that sentence labels allow."""
    return pd.DataFrame({(mode, category): rows[mode] & rows[category] for mode, category in _PAIRS})


def unit_pairs(rows: pd.DataFrame, units: Units) -> pd.DataFrame:
    """Pair a mode and a category only where one unit of the sentence has both."""
    found = {(unit.row, unit.mode, category) for unit in units.records for category in unit.categories}
    return pd.DataFrame({pair: [(row, *pair) in found for row in rows.index] for pair in _PAIRS}, rows.index)


def as_grid(values: pd.Series) -> pd.DataFrame:
    """Lay out a value per pair with modes as rows and categories as columns."""
    return values.unstack().loc[list(MODES), PAIRED_CATEGORIES]


def supports(pairs: pd.DataFrame) -> pd.DataFrame:
    """Count the sentences that hold each pair."""
    return as_grid(pairs.sum())


def shares(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the percentage of each category's pairs that falls to each mode (Table 10a)."""
    return 100 * supports(pairs) / supports(pairs).sum()


def pair_scores(
    rows: pd.DataFrame, pairs: pd.DataFrame, predictions: Sequence[pd.DataFrame], of: str, metric: str = "f1"
) -> pd.DataFrame:
    """Score the predicted mode or category (`of`) against each reference pair, with intervals.

    The pair is the reference and the label alone is the prediction, over all sentences. Pairs with no support are NaN.
    """
    scores = metrics.score(*_by_pair(rows, pairs, predictions, of)).xs(metric, level="metric").set_axis(_PAIRS)
    return scores.where(scores["support"] > 0)


def recall_by_mode(rows: pd.DataFrame, pairs: pd.DataFrame, predictions: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Return, for each mode, the share of its pairs whose category is predicted, with intervals."""
    pools = {mode: [f"{mode} {category}" for category in PAIRED_CATEGORIES] for mode in MODES}
    scores = metrics.score(*_by_pair(rows, pairs, predictions, "category"), pools=pools)
    return scores.xs("recall", level="metric").loc[list(MODES)]


def _by_pair(
    rows: pd.DataFrame, pairs: pd.DataFrame, predictions: Sequence[pd.DataFrame], of: str
) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    side = ("mode", "category").index(parameters.choice("of", of, ("mode", "category")))
    names = {" ".join(pair): pair for pair in _PAIRS}
    gold = pd.DataFrame({name: pairs[pair] for name, pair in names.items()}).assign(text_id=rows["text_id"])
    return gold, [pd.DataFrame({name: found[pair[side]] for name, pair in names.items()}) for found in predictions]


def joint_gains(rows: pd.DataFrame, variants: Mapping[str, Sequence[Run]]) -> pd.DataFrame:
    """Return each task's macro-F1 when all tasks are learned, minus that when it is learned with A alone.

    `variants` is what `recipes.variants` returns. Intervals are paired.
    """
    decided = {name.rpartition("-")[2]: [run.decisions(rows) for run in runs] for name, runs in variants.items()}
    together, names = decided.pop("ABCD", None), {tasks: f"task {tasks[-1]}" for tasks in decided}
    gains = {
        names[tasks]: metrics.difference(rows, together, alone).loc[names[tasks], "f1"]
        for tasks, alone in decided.items()
        if together
    }
    return pd.DataFrame(gains, ["value", "ci_low", "ci_high"]).T


def with_intervals(scores: pd.DataFrame) -> pd.DataFrame:
    """Write out `pair_scores`, a row per category. A pair in too few sentences has no interval worth giving."""
    bare = pd.Series([f"{value:.2f} (n={n:.0f})" for value, n in scores[["value", "support"]].to_numpy()], scores.index)
    return as_grid(papers.with_interval(scores).mask(scores["support"] < FEW_SENTENCES, bare)).T
