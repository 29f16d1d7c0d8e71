"""Adapt a model to a user's labels: a logistic regression on what the frozen network sees, pulled towards no change."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from emo_helpers.annotator import folder as folders
from emo_helpers.annotator.adapter import Adapter, features, logit, sigmoid
from emo_helpers.annotator.pipeline import Annotator, by_sentence
from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.lab import metrics
from emo_helpers.lab.own import evaluating
from emo_helpers.lab.own.labelled import Labelled

FOLDS = 5
LEAST_TEXTS, LEAST_EXAMPLES = 10, 3
MOST_SENTENCES, MOST_LABELS = 200_000, 100
PENALTY = {"known": 300.0, "new": 30.0}  # on the squared weights of standardised features
STEPS = 120


@dataclass(frozen=True)
class Adaptation:
    """The adapted annotator; each row's labels before, and from a fold that did not train on it; labels too rare."""

    annotator: Annotator
    before: pd.DataFrame
    after: pd.DataFrame
    too_rare: list[str]

    def summary(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return each label's cross-validated F1 before and after, and the gain with its paired interval."""
        before, after = (evaluating.summary(evaluating.score(rows, one)) for one in (self.before, self.after))
        gain = metrics.difference(rows, [self.after], [self.before], evaluating.mean_over(rows, self.after))
        gains = metrics.with_interval(gain.xs("f1", level="metric"), signed=True)
        return before[["support"]].assign(**{"F1 before": before["f1"], "F1 after": after["f1"], "gain": gains})


def adapt(base: Annotator, sheet: Labelled) -> Adaptation:
    """Cross-validate by text or document, then fit on every row."""
    if base.adapter:
        raise EmoError(
            "This model is already adapted. Start from the model it came from, with all your rows in one sheet."
        )
    gold = sheet.rows[sheet.labels]
    labels = [label for label in gold if LEAST_EXAMPLES <= gold[label].sum() < len(gold)]
    if sheet.rows["text_id"].nunique() < LEAST_TEXTS or not labels:
        raise EmoError(
            f"Training needs {LEAST_TEXTS} different texts or documents, and a label that {LEAST_EXAMPLES} rows "
            "have and some do not. A few hundred rows work better."
        )
    if sum(len(source.sentences) for source in sheet.sources) > MOST_SENTENCES or len(labels) > MOST_LABELS:
        raise EmoError(f"Training takes up to {MOST_SENTENCES:,} sentences and {MOST_LABELS} labels. Use fewer.")
    sentences = [one for one in _sentences(base, sheet) if one[0] in gold.index]
    row_of, seen = np.array([one[0] for one in sentences]), np.array([one[2] for one in sentences], np.float32)
    scores = pd.DataFrame([one[1] for one in sentences])
    thresholds = dict.fromkeys(labels, 0.5) | dict(base.thresholds)
    margins = logit(scores.reindex(columns=labels, fill_value=0.5).to_numpy()) - logit(
        pd.Series(thresholds)[labels].to_numpy()
    )
    penalties = np.array([PENALTY["known" if label in base.labels else "new"] for label in labels])

    def fitted(some: np.ndarray) -> Annotator:
        weights = _fit(seen[some], margins[some], row_of[some], gold[labels], penalties)
        return replace(base, adapter=Adapter(dict(zip(labels, weights.T, strict=True))), thresholds=thresholds)

    def decided(annotator: Annotator, some: np.ndarray) -> pd.DataFrame:
        chosen = (annotator.choose(annotator.adjusted(sentences[i][1], seen[i])) for i in np.flatnonzero(some))
        return pd.DataFrame([[label in on for label in gold] for on in chosen], row_of[some], gold.columns)

    def by_row(*parts: pd.DataFrame) -> pd.DataFrame:
        return pd.concat(parts).groupby(level=0).any().reindex(gold.index, fill_value=False)

    groups = pd.factorize(sheet.rows.loc[row_of, "text_id"], sort=True)[0]
    folds = np.random.RandomState(0).permutation(groups.max() + 1)[groups] % FOLDS
    everything = np.ones(len(sentences), bool)
    after = by_row(*(decided(fitted(folds != fold), folds == fold) for fold in np.unique(folds)))
    rare = [label for label in gold if label not in labels]
    return Adaptation(fitted(everything), by_row(decided(base, everything)), after, rare)


def _sentences(base: Annotator, sheet: Labelled) -> Iterator[tuple[int, dict[str, float], np.ndarray]]:
    """Yield each sentence's row, its scores and its features."""
    row = 0
    for source, readings in base.read(sheet.sources):
        sentences = by_sentence(source, readings)
        for _, count in source.documents():
            for _, own in (next(sentences) for _ in range(count)):
                if own:
                    scores = base.scheme.score(source.text, own, base.thresholds)
                    yield row, scores, features(scores, own).astype(np.float32)
            row += 1
        next(sentences, None)


def _fit(
    seen: np.ndarray, margins: np.ndarray, row_of: np.ndarray, gold: pd.DataFrame, penalties: np.ndarray
) -> np.ndarray:
    """Minimise class-weighted cross-entropy, in which a row's log-odds are those of its likeliest sentence.

    Nesterov's method, preconditioned by a bound on the curvature that all labels share up to a factor.
    """
    rows, starts, inverse = np.unique(row_of, return_index=True, return_inverse=True)
    truth = gold.loc[rows].to_numpy(np.float32)
    positive = np.clip((1 - truth).sum(axis=0) / truth.sum(axis=0).clip(1), 1, 50) ** 0.5
    importance = 1 + (positive - 1) * truth
    centre, spread = seen.mean(axis=0), seen.std(axis=0) + 1e-3
    centre[-1], spread[-1] = 0, 0.1  # the constant, which is hardly penalised
    x = (seen - centre) / spread
    curvatures, axes = np.linalg.eigh(x.T @ x)
    steps = 1 / (np.outer(curvatures.clip(0), positive) / 4 + penalties)
    weights = ahead = np.zeros(steps.shape, np.float32)
    for step in range(STEPS):
        logits = margins + x @ ahead
        top = np.maximum.reduceat(logits, starts)
        leads = logits == top[inverse]
        errors = importance * (sigmoid(top) - truth) / np.add.reduceat(leads, starts)
        gradient = x.T @ (leads * errors[inverse]).astype(np.float32) + penalties * ahead
        moved = (ahead - axes @ (steps * (axes.T @ gradient))).astype(np.float32)
        weights, ahead = moved, moved + step / (step + 3) * (moved - weights)
    unscaled = weights / spread[:, None]
    unscaled[-1] -= centre @ unscaled
    return unscaled.astype(float).round(7)


def check_destination(destination: Path) -> None:
    """Refuse a folder that holds anything: a model is never overwritten."""
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise EmoError(f"{destination} already exists. Name a new folder, or delete it.")


def save(adaptation: Adaptation, base: Path, destination: Path) -> None:
    """Write a folder that stands alone. It holds none of the sheet's text."""
    check_destination(destination)
    provenance = json.loads((base / folders.SETTINGS).read_text("utf-8"))["provenance"]
    with replacing(destination) as partial:
        partial.mkdir()
        shutil.copyfile(base / folders.NETWORK, partial / folders.NETWORK)
        folders.write_settings(partial, adaptation.annotator, provenance | {"adapted_on_rows": len(adaptation.after)})
