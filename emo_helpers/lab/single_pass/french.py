"""What the single-pass model learns in French: sentence labels, units and experiencers."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from emo_helpers import metrics
from emo_helpers.annotator.french import FURTHER, choose_labels
from emo_helpers.annotator.pipeline import TAGGINGS, Annotator, Source
from emo_helpers.annotator.units import DENIED
from emo_helpers.errors import UnavailableError
from emo_helpers.lab.data import emotexttokids, written
from emo_helpers.lab.data.marked import Marked
from emo_helpers.lab.data.sentences import Data, split_of
from emo_helpers.lab.data.units import Place, Record, Units
from emo_helpers.lab.runs import Outcome, Run
from emo_helpers.lab.single_pass import evaluation, examples, targets
from emo_helpers.lab.single_pass.examples import Lesson, Weights
from emo_helpers.lab.training.weighting import positive_weights
from emo_helpers.labels import CATEGORIES, CATEGORIES_OF_TYPE, LABELS, MODES, fold, with_implied

# Weeping often comes with fear in the corpus, and without this every sob would be labelled as fear too.
FURTHER_THRESHOLD = 0.85
_TAGGING = TAGGINGS["fr"]


@dataclass(frozen=True)
class French:
    """A sentence corpus and its units, as a `Task`. Without units it can be predicted, but not learned."""

    corpus: pd.DataFrame
    units: Units | None
    lang = "fr"
    has_soft_targets = False

    @cached_property
    def data(self) -> Data:
        return emotexttokids.describe(self.corpus)

    def inputs(self, supplement: int) -> dict[str, str | None]:
        return {"units": self._units_content, **written.contents(written.SUPPLEMENTS["fr"][:supplement])}

    @cached_property
    def _units_content(self) -> str | None:
        """Count in letters and digits, so that copies of a corpus that differ in spacing or order agree."""
        if self.units is None:
            return None
        sentences = self.corpus["sentence"].to_dict()

        def words(place: Place | Record) -> list[str]:
            return [fold(sentences[place.row][:end]) for end in (place.start, place.end, None)]

        described = (
            [words(unit), unit.mode, unit.categories, words(unit.who) if isinstance(unit.who, Place) else unit.who]
            for unit in self.units.within(sentences)
        )
        return "".join(sorted(map(json.dumps, described)))

    def sentences(self) -> list[str]:
        return list(split_of(self.corpus, "train")["sentence"])

    def lessons(self, student: Annotator) -> Iterator[Lesson]:
        if self.units is None:
            raise UnavailableError("Training this model needs the unit annotation. docs/data.md says how to get it.")
        rows = split_of(self.corpus, "train")
        for marked, (_, text) in zip(self.units.marked(rows), rows.groupby("text_id", sort=False), strict=True):
            (source, built), gold = self.lesson(marked, student), text[list(LABELS)].to_numpy("float32")
            for example in built:
                example.labels[:] = gold[example.number]
            yield source, built

    def supplement(self, student: Annotator, parts: int) -> Iterator[Lesson]:
        for name in written.SUPPLEMENTS["fr"][:parts]:
            rows, units = written.load(name)
            yield from (self.lesson(marked, student) for marked in units.marked(rows))

    def lesson(self, marked: Marked, student: Annotator) -> Lesson:
        """A denied unit counts in a sentence's labels, as in the corpus. Decoding takes it out again."""
        source = Source(marked.text, list(marked.sentences))
        built = examples.blank(student, source)
        for example in built if marked.units is not None else ():
            units = targets.within(example, marked.units or ())
            on = with_implied(name for unit in units for name in (unit.mode, *unit.categories) if name)
            example.labels[:] = [label in on for label in LABELS]
            targets.teach_units(example, units, _TAGGING, {})
            for label in marked.under_marked if on else ():
                if label not in on:
                    example.labels[:, LABELS.index(label)] = example.tags[:, :, _TAGGING.columns[label]] = np.nan
        targets.teach_people(built, marked)
        return source, built

    def forget_unlearned(self, labels: np.ndarray, tags: np.ndarray) -> None:
        targets.forget_unlearned(tags, _TAGGING)

    def weights(self) -> Weights:
        positives = positive_weights(split_of(self.corpus, "train")[list(LABELS)], cap=50) ** 0.5
        of_units = positives[[*MODES, *CATEGORIES]].tolist()
        others = [targets.DENIAL_WEIGHT, *targets.PEOPLE_WEIGHTS]
        return Weights(
            positives.to_numpy(),
            np.array([*of_units, *[1] * len(others)]),
            np.full(len(LABELS), 1 / len(LABELS)),
            np.array([*[1 / len(of_units)] * len(of_units), *others]),
        )

    def calibrate(self, annotator: Annotator) -> tuple[dict[str, float], dict[str, float]]:
        validation = split_of(self.corpus, "validation")
        as_the_corpus = {name: level for name, level in annotator.thresholds.items() if name != DENIED}
        scores = evaluation.predict(replace(annotator, thresholds=as_the_corpus), validation).scores
        thresholds = {**annotator.thresholds, **best_thresholds(validation, scores)}
        return thresholds, metrics.macro_f1(validation, decide(scores, thresholds))

    def predict(self, annotator: Annotator, splits: Sequence[str]) -> Outcome:
        """Store each sentence's units with it. An experiencer's sentence is given by its distance."""
        predicted = evaluation.predict(annotator, self.corpus[self.corpus["split"].isin(splits)])
        units: dict[int, list[object]] = {row: [] for row in predicted.scores.index}
        for unit in predicted.units:
            who = [int(unit.who.row - unit.row), *map(int, unit.who[1:])] if isinstance(unit.who, Place) else unit.who
            units[unit.row].append([int(unit.start), int(unit.end), unit.mode, unit.categories, who])
        labels = [" ".join(predicted.labels.columns[row]) for row in predicted.labels.to_numpy()]
        details = pd.DataFrame({"labels": labels, "units": list(map(json.dumps, units.values()))}, list(units))
        return Outcome(predicted.scores, details=details)

    def challenge(self) -> "French":
        return French(*written.load("challenge"))


def units_of(run: Run, rows: Iterable[int]) -> list[Record]:
    """Return the units that a French run found in some rows of the corpus."""
    return [
        Record(row, start, end, mode, tuple(names), Place(row + who[0], *who[1:]) if isinstance(who, list) else who)
        for row, units in run.details.loc[rows, "units"].items()
        for start, end, mode, names, who in json.loads(units)
    ]


def decide(scores: pd.DataFrame, thresholds: Mapping[str, float]) -> pd.DataFrame:
    """Return the labels that the annotator gives for these scores."""
    labels = pd.DataFrame(False, scores.index, LABELS)
    emotional = scores[scores["emotional"] >= thresholds["emotional"]]
    chosen = (choose_labels(row, thresholds) for row in emotional.to_dict("records"))
    labels.loc[emotional.index] = np.array([[name in on for name in LABELS] for on in chosen], bool).reshape(
        -1, len(LABELS)
    )
    return labels


def best_thresholds(validation: pd.DataFrame, scores: pd.DataFrame) -> dict[str, float]:
    """Choose four thresholds in turn, for the best sum of the tasks' macro-F1 under the annotator's own decoding.

    One per label would be fitted to a handful of sentences for the rare ones.
    """
    thresholds = metrics.best_thresholds(validation, scores).to_dict() | {FURTHER: FURTHER_THRESHOLD}
    complex_ones = CATEGORIES_OF_TYPE["complex"]
    for group in (["emotional"], MODES, [name for name in CATEGORIES if name not in complex_ones], complex_ones):
        tried = [thresholds | dict.fromkeys(group, level) for level in metrics.THRESHOLDS]
        thresholds = max(tried, key=lambda levels: sum(metrics.macro_f1(validation, decide(scores, levels)).values()))
    return thresholds
