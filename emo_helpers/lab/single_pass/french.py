"""What the single-pass model learns in French: sentence labels, units and experiencers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from emo_helpers import metrics
from emo_helpers.annotator.french import FURTHER, TAGS, choose_labels
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.annotator.splitting import Span
from emo_helpers.lab.data import written
from emo_helpers.lab.data.sentences import fingerprints, split_of
from emo_helpers.lab.data.units import Place, Record, Units
from emo_helpers.lab.single_pass import evaluation, examples
from emo_helpers.lab.single_pass.examples import Lesson, Weights
from emo_helpers.lab.training.loop import Point
from emo_helpers.lab.training.weighting import positive_weights
from emo_helpers.labels import CATEGORIES, CATEGORIES_OF_TYPE, LABELS, MODES

# Weeping often comes with fear in the corpus, and without this every sob would be labelled as fear too.
FURTHER_THRESHOLD = 0.85
SUPPLEMENTS = ("supplement", "supplement-2")


@dataclass(frozen=True)
class French:
    """A sentence corpus and its units, as a `learning.Task`."""

    corpus: pd.DataFrame
    units: Units
    lang = "fr"
    has_soft_targets = False

    def fingerprints(self) -> dict[str, str]:
        return fingerprints(self.corpus)

    def sentences(self) -> list[str]:
        return list(split_of(self.corpus, "train")["sentence"])

    def lessons(self, student: Annotator) -> Iterator[Lesson]:
        return _lessons(split_of(self.corpus, "train"), self.units, student)

    def supplement(self, student: Annotator, parts: int) -> Iterator[Lesson]:
        for name in SUPPLEMENTS[:parts]:
            yield from _lessons(*written.load(name), student)

    def weights(self) -> Weights:
        positives = positive_weights(split_of(self.corpus, "train")[list(LABELS)], cap=50) ** 0.5
        return Weights(positives.to_numpy(), positives[list(TAGS)].to_numpy(), np.ones(len(LABELS)), np.ones(len(TAGS)))

    def calibrate(self, annotator: Annotator) -> tuple[dict[str, float], Point]:
        validation = split_of(self.corpus, "validation")
        scores = evaluation.predict(annotator, validation).scores
        thresholds = best_thresholds(validation, scores)
        return thresholds, metrics.macro_f1(validation, decide(scores, thresholds))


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


def _lessons(rows: pd.DataFrame, units: Units, student: Annotator) -> Iterator[Lesson]:
    by_row = defaultdict(list)
    for record in units.within(rows.index):
        by_row[record.row].append(record)
    for _, text in rows.groupby("text_id", sort=False):
        source, gold = Source.of(list(text["sentence"])), text[list(LABELS)].to_numpy("float32")
        built = examples.blank(student, source)
        for example in built:
            example.labels[:] = gold[example.number]
            for record in by_row[text.index[example.number]]:
                tokens = examples.touching(example.offsets, _span_in_text(record, text, source))
                for tag in filter(None, (record.mode, *record.categories)):
                    example.tags[:, tokens, TAGS.index(tag)] = 1
                if record.mode and tokens.any():
                    who = _span_in_text(record.who, text, source) if isinstance(record.who, Place) else record.who
                    example.links.append((tokens, who))
        yield source, built


def _span_in_text(place: Place | Record, text: pd.DataFrame, source: Source) -> Span:
    start, _ = source.sentences[text.index.get_loc(place.row)]
    return start + place.start, start + place.end
