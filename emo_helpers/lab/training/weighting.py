"""Class weights: how much each label's errors count in the loss."""

import pandas as pd

WEIGHTINGS = {
    "none": "every error counts the same",
    "ratio": "a label's positives weigh its negatives over its positives",
    "root": "a label's positives weigh the square root of that ratio",
    "positives": "a label's positives weigh the commonest label's count over its own",
    "tempered": "a label's positives weigh the square root of that factor",
    "whole": "all of a label's loss weighs the commonest label's count over its own",
}


def positive_weights(gold: pd.DataFrame, cap: float) -> pd.Series:
    """Return each label's negatives over its positives, from 1 to `cap`."""
    return ((~gold).sum() / gold.sum().clip(lower=1)).clip(1, cap)


def class_weights(gold: pd.DataFrame, weighting: str, cap: float) -> pd.DataFrame:
    """Return the weight of each label's `positives` and `negatives` under one of `WEIGHTINGS`."""
    ratio, rarity = positive_weights(gold, cap), (gold.sum().max() / gold.sum().clip(lower=1)).clip(1, cap)
    positives = {"ratio": ratio, "root": ratio**0.5, "positives": rarity, "tempered": rarity**0.5, "whole": rarity}
    negatives = {"whole": rarity}
    return pd.DataFrame(
        {"positives": positives.get(weighting, 1.0), "negatives": negatives.get(weighting, 1.0)}, gold.columns
    )
