"""Adapt a model to a user's labels: correct those that it has, where that clearly helps, and learn the new ones."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from emo_helpers import metrics
from emo_helpers.adapting import baselines, evaluating
from emo_helpers.adapting.candidates import AFRESH, CORRECTED, Candidates
from emo_helpers.adapting.evidence import Trial
from emo_helpers.adapting.labelled import MOST_LABELS, Labelled
from emo_helpers.adapting.regressions import Sentences
from emo_helpers.annotator import folder as folders
from emo_helpers.annotator import words
from emo_helpers.annotator.adapter import features, logit, merged, sigmoid
from emo_helpers.annotator.pipeline import Annotator, by_sentence
from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.labels import TYPES

FOLDS = 5
LEAST_TEXTS, LEAST_EXAMPLES = 10, 3
MOST_SENTENCES = 200_000


@dataclass(frozen=True)
class Adaptation:
    """The adapted annotator; each row's fold; its labels before, and from the other folds; the labels too rare."""

    annotator: Annotator
    sheet: Labelled
    folds: pd.Series
    before: pd.DataFrame
    after: pd.DataFrame
    too_rare: list[str]

    @property
    def known(self) -> list[str]:
        """The sheet's labels that the model already had."""
        return [label for label in self.after if label in self.annotator.scheme.LABELS]

    @property
    def corrected(self) -> list[str]:
        """Those of them whose scores were changed."""
        return [label for label in self.known if self.annotator.adapter and label in self.annotator.adapter.weights]

    @cached_property
    def tf_idf(self) -> pd.DataFrame:
        """Each row's new labels according to the TF-IDF baseline, in the same folds."""
        texts, gold = self.sheet.texts[self.folds.index], self.sheet.rows[list(self.annotator.custom)]
        parts = (self.folds == fold for fold in self.folds.unique())
        return pd.concat(baselines.tf_idf(texts[~out], gold[~out], texts[out]) for out in parts)

    def known_labels(self) -> pd.DataFrame:
        """Return the cross-validated F1 of the model's own labels before and after, and the paired gain."""
        before, after = self.before[self.known], self.after[self.known]
        table = self._f1({"F1 before": before, "F1 after": after})
        return table.assign(gain=metrics.with_interval(self._lead(after, before), signed=True))

    def new_labels(self) -> pd.DataFrame:
        """Return the F1 of chance, of TF-IDF and of the model. `learned`: its whole paired interval is above chance."""
        after = self.after[list(self.annotator.custom)]
        chance = baselines.chance(after)
        table = self._f1({"chance": chance, "TF-IDF": self.tf_idf, "F1": after})
        return table.assign(learned=(self._lead(after, chance)["ci_low"] > 0).map({True: "yes", False: "no"}))

    def _f1(self, systems: dict[str, pd.DataFrame]) -> pd.DataFrame:
        tables = {name: evaluating.summary(evaluating.score(self.sheet.rows, one)) for name, one in systems.items()}
        return next(iter(tables.values()))[["support"]].assign(**{name: one["f1"] for name, one in tables.items()})

    def _lead(self, first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
        rows = self.sheet.rows
        return metrics.difference(rows, [first], [second], evaluating.mean_over(rows, first)).xs("f1", level="metric")


def adapt(base: Annotator, sheet: Labelled) -> Adaptation:
    """Run the network once over the sheet, cross-validate by text or document, then fit on every row."""
    if base.adapter:
        raise EmoError(
            "This model is already adapted. Start from the model it came from, with all your rows in one sheet."
        )
    _check_size(sheet.rows)
    if sum(len(source.sentences) for source in sheet.sources) > MOST_SENTENCES:
        raise EmoError(f"Training takes up to {MOST_SENTENCES:,} sentences. Use fewer.")
    return fit(base, sheet, [one for one in read(base, sheet) if one[0] in sheet.rows.index])


Read = tuple[int, dict[str, float], np.ndarray, str]  # a sentence's row, scores, features and text


def read(base: Annotator, sheet: Labelled) -> Iterator[Read]:
    """Yield what the network makes of each sentence. This is the slow step, and the labels play no part in it."""
    row = 0
    for source, readings in base.read(sheet.sources):
        sentences = by_sentence(source, readings)
        for _, count in source.documents():
            for span, own in (next(sentences) for _ in range(count)):
                if own:
                    scores = base.scheme.score(source.text, own, base.thresholds)
                    yield row, scores, features(scores, own).astype(np.float32), source.text[slice(*span)]
            row += 1
        next(sentences, None)


def _check_size(rows: pd.DataFrame) -> list[str]:
    """Return the labels that have enough examples, and refuse a sheet with too few or too many."""
    labels = [label for label in rows.columns.drop("text_id") if LEAST_EXAMPLES <= rows[label].sum() < len(rows)]
    if rows["text_id"].nunique() < LEAST_TEXTS or not labels:
        raise EmoError(
            f"Training needs {LEAST_TEXTS} different texts or documents that the model can read, and a label that "
            f"{LEAST_EXAMPLES} rows have and some do not. A few hundred rows work better."
        )
    if len(labels) > MOST_LABELS:
        raise EmoError(f"Training takes up to {MOST_LABELS} labels. Choose some with --labels.")
    return labels


def fit(base: Annotator, sheet: Labelled, found: Sequence[Read]) -> Adaptation:
    """Adapt a model, given what it has `read` in the sheet's labelled rows."""
    gold = sheet.rows[sheet.labels]
    row_of = gold.index.get_indexer([one[0] for one in found])
    enough = _check_size(sheet.rows.iloc[np.unique(row_of)])
    _, scores, seen, wording = zip(*found, strict=True)
    sentences = Sentences(row_of, np.array(seen), list(map(words.terms, wording)))
    texts = pd.factorize(sheet.rows["text_id"], sort=True)[0]
    folds = np.random.RandomState(0).permutation(texts.max() + 1)[texts] % FOLDS
    labels = list(gold)
    new = [i for i, label in enumerate(labels) if label in enough and label not in base.labels]
    # Types follow from the categories, whatever their own scores.
    known = [i for i, label in enumerate(labels) if label in enough and label in base.labels and label not in TYPES]
    thresholds = {**base.thresholds, **{labels[i]: 0.5 for i in new}}
    edges = logit(np.array([thresholds.get(label, 0.5) for label in labels]))
    own = logit(pd.DataFrame(scores).reindex(columns=labels, fill_value=0.5).to_numpy())
    candidates = Candidates(sentences, gold.to_numpy(bool)[row_of], own - edges, known, new, folds[row_of])

    def by_row(flags: np.ndarray) -> np.ndarray:
        table = np.zeros(gold.shape, bool)
        table[row_of[sentences.starts]] = np.logical_or.reduceat(flags, sentences.starts)
        return table

    def labels_of(one: dict[str, float], changed: dict[str, float]) -> list[bool]:
        on = base.choose(merged(one, changed, thresholds, base.labels))
        return [label in on for label in labels]

    @cache
    def decoded(choice: tuple[tuple[int, int], ...]) -> np.ndarray:
        columns, options = [column for column, _ in choice], [option for _, option in choice]
        names = [labels[column] for column in columns]
        changed = sigmoid(candidates.held_out[options, :, columns].T + edges[columns]).tolist()
        pairs = zip(scores, (dict(zip(names, values, strict=True)) for values in changed), strict=True)
        return by_row(np.array([labels_of(*pair) for pair in pairs]))

    trial = Trial(gold.to_numpy(bool), texts, lambda choice: decoded(tuple(choice.items())), max(len(known), 1))
    kept = trial.choose(dict.fromkeys(known, (CORRECTED, AFRESH)))
    after = np.zeros(gold.shape, bool)
    for fold in range(FOLDS):  # a fold's rows do not vouch for the corrections that they are scored with
        vouched = trial.part(folds != fold).choose(dict.fromkeys(kept, (CORRECTED, AFRESH)))
        after[folds == fold] = trial.decide(vouched)[folds == fold]
    after[:, new] = by_row(candidates.held_out[AFRESH] >= 0)[:, new]

    adapter = candidates.adapter({**kept, **dict.fromkeys(new, AFRESH)}, labels, edges, list(scores[0]))
    before, decided = (pd.DataFrame(table, gold.index, labels) for table in (trial.decide({}), after))
    annotator = replace(base, adapter=adapter, thresholds=thresholds)
    rare = [label for label in labels if label not in enough]
    return Adaptation(annotator, sheet, pd.Series(folds, gold.index), before, decided, rare)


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
