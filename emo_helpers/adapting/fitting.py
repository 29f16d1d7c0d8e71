"""Adapt a model to a user's labels: a logistic regression on what the frozen network sees, pulled towards no change."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from emo_helpers import metrics
from emo_helpers.adapting import evaluating
from emo_helpers.adapting.labelled import MOST_LABELS, Labelled
from emo_helpers.annotator import folder as folders
from emo_helpers.annotator.adapter import Adapter, features, logit, sigmoid
from emo_helpers.annotator.pipeline import Annotator, by_sentence
from emo_helpers.errors import EmoError
from emo_helpers.files import replacing

FOLDS = 5
LEAST_TEXTS, LEAST_EXAMPLES = 10, 3
MOST_SENTENCES = 200_000
PENALTY = {"known": 150.0, "new": 15.0}  # on the squared weights of standardised features
STEPS = 100
TRIAL_FOLDS, TRIAL_SENTENCES = 3, 3000
LEAST_GAIN = 0.3  # in F1, over the square root of a label's examples: less may be luck


@dataclass(frozen=True)
class Adaptation:
    """The adapted annotator; each row's labels before, and from a fold that did not train on it; labels too rare."""

    annotator: Annotator
    before: pd.DataFrame
    after: pd.DataFrame
    too_rare: list[str]

    def unchanged(self) -> list[str]:
        """Return the model's own labels that no correction clearly improved, and that are left as they were."""
        corrected = self.annotator.adapter.weights if self.annotator.adapter else {}
        return [label for label in self.after if label not in (*corrected, *self.too_rare)]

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
    margins = margins.astype(np.float32)
    penalties = np.array([PENALTY["known" if label in base.labels else "new"] for label in labels], np.float32)

    groups = pd.factorize(sheet.rows.loc[row_of, "text_id"], sort=True)[0]
    groups = np.random.RandomState(0).permutation(groups.max() + 1)[groups]
    problem = _Problem(seen, margins, row_of, groups, gold[labels], penalties)

    def fitted(some: np.ndarray) -> Annotator:
        part = problem.part(some)
        kept = zip(labels, part.fit().T, part.worth_correcting(), strict=True)
        weights = {label: values for label, values, worth in kept if worth or label not in base.labels}
        return replace(base, adapter=Adapter(weights) if weights else None, thresholds=thresholds)

    def decided(annotator: Annotator, some: np.ndarray) -> pd.DataFrame:
        chosen = (annotator.choose(annotator.adjusted(sentences[i][1], seen[i])) for i in np.flatnonzero(some))
        return pd.DataFrame([[label in on for label in gold] for on in chosen], row_of[some], gold.columns)

    def by_row(*parts: pd.DataFrame) -> pd.DataFrame:
        return pd.concat(parts).groupby(level=0).any().reindex(gold.index, fill_value=False)

    folds = groups % FOLDS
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


@dataclass(frozen=True)
class _Problem:
    """By sentence: its features, the model's log-odds above each threshold, its row, and its shuffled text."""

    seen: np.ndarray
    margins: np.ndarray
    row_of: np.ndarray
    groups: np.ndarray
    gold: pd.DataFrame
    penalties: np.ndarray

    def part(self, some: np.ndarray) -> "_Problem":
        return _Problem(
            self.seen[some], self.margins[some], self.row_of[some], self.groups[some], self.gold, self.penalties
        )

    def worth_correcting(self) -> np.ndarray:
        """Flag the labels that a correction clearly improves, in a cross-validation within these rows."""
        order = np.unique(self.groups, return_inverse=True)[1]
        texts = max(int(np.searchsorted(np.bincount(order).cumsum(), TRIAL_SENTENCES)), LEAST_TEXTS)
        trial, folds = self.part(order < texts), order[order < texts] % TRIAL_FOLDS
        corrected = trial.margins.copy()
        for fold in np.unique(folds) if folds.any() else ():
            corrected[folds == fold] += trial.seen[folds == fold] @ trial.part(folds != fold).fit()
        gold = self.gold.loc[np.unique(trial.row_of)]
        before, after = (
            metrics.f1(gold, pd.DataFrame(logits >= 0, trial.row_of, gold.columns).groupby(level=0).any())
            for logits in (trial.margins, corrected)
        )
        return (after - before > LEAST_GAIN / gold.sum().clip(lower=1) ** 0.5).to_numpy()

    def fit(self) -> np.ndarray:
        """Minimise class-weighted cross-entropy, in which a row's log-odds are those of its likeliest sentence.

        Nesterov's method, preconditioned by a bound on the curvature that all labels share up to a factor.
        """
        rows, starts, inverse = np.unique(self.row_of, return_index=True, return_inverse=True)
        truth = self.gold.loc[rows].to_numpy(np.float32)
        positive = np.clip((1 - truth).sum(axis=0) / truth.sum(axis=0).clip(1), 1, 50) ** 0.5
        importance = 1 + (positive - 1) * truth
        centre, spread = self.seen.mean(axis=0), self.seen.std(axis=0) + 1e-3
        centre[-1], spread[-1] = 0, 0.1  # the constant, which is hardly penalised
        x = (self.seen - centre) / spread
        curvatures, axes = np.linalg.eigh(x.T @ x)
        steps = 1 / (np.outer(curvatures.clip(0), positive) / 4 + self.penalties)
        weights = ahead = np.zeros(steps.shape, np.float32)
        for step in range(STEPS):
            logits = self.margins + x @ ahead
            top = np.maximum.reduceat(logits, starts)
            leads = logits == top[inverse]
            errors = importance * (sigmoid(top) - truth) / np.add.reduceat(leads, starts)
            gradient = x.T @ (leads * errors[inverse]).astype(np.float32) + self.penalties * ahead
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
