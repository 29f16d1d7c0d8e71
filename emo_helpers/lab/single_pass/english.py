"""What the single-pass model learns in English: mentions, and the emotions and appraisals of each and of the writer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from emo_helpers.annotator.english import LABELS
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.lab.data.events import Person, Text, label_flags, part
from emo_helpers.lab.data.written import english as written
from emo_helpers.lab.single_pass import examples
from emo_helpers.lab.single_pass.examples import Example, Lesson, Weights
from emo_helpers.lab.training.loop import Point
from emo_helpers.lab.training.weighting import positive_weights
from emo_helpers.lab.wegge import scoring, stored
from emo_helpers.labels import EMOTIONS, FEELINGS

# In the loss, the 8 emotions count about as much as the 22 appraisals.
_IMPORTANCE = [2.5 if label in EMOTIONS else 1 for label in FEELINGS]


@dataclass(frozen=True)
class English:
    """Texts and their experiencers, as a `learning.Task`. The soft targets are the annotators' votes and ratings."""

    texts: Sequence[Text]
    lang = "en"
    has_soft_targets = True

    def fingerprints(self) -> dict[str, str]:
        return stored.data_of(self.texts).fingerprints

    def sentences(self) -> list[str]:
        return [text.text for text in part(self.texts, "train")]

    def lessons(self, student: Annotator) -> Iterator[Lesson]:
        return (_lesson(text, student) for text in part(self.texts, "train"))

    def supplement(self, student: Annotator, parts: int) -> Iterator[Lesson]:
        texts = [*written.load("supplement"), *written.paired()] if parts else []
        texts += written.documents("supplement", size=8) if parts > 1 else []
        return (_lesson(text, student) for text in texts)

    def weights(self) -> Weights:
        flags = label_flags(part(self.texts, "train"))
        positives = (positive_weights(flags, cap=50) ** 0.5).tolist()
        return Weights(*map(np.array, ([1, *positives], [2, 2, *positives], [3, *_IMPORTANCE], [1, 2, *_IMPORTANCE])))

    def calibrate(self, annotator: Annotator) -> tuple[dict[str, float], Point]:
        validation = part(self.texts, "validation")
        found = scoring.predict(annotator, validation)
        chosen = scoring.best_thresholds(validation, found)
        f1 = scoring.score(validation, [scoring.decide(found, chosen)]).xs("f1", level="metric")["value"]
        return {**annotator.thresholds, **dict.fromkeys(LABELS, chosen["joy"]), **chosen}, f1[
            scoring.HEADLINES
        ].to_dict()


def _lesson(text: Text, student: Annotator) -> Lesson:
    source = Source.of(text.text, "en")
    built = examples.blank(student, source)
    for example in built:
        example.labels[:, 1:] = example.tags[:, :, 2 if text.mentions_marked else 0 :] = np.nan
        if writer := _writer(text, example):
            example.labels[:, 0], example.labels[:, 1:] = 1, _targets(writer, text)
        for person in text.people:
            if person.span and (tokens := examples.touching(example.offsets, person.span)).any():
                example.tags[:, tokens.argmax(), 0] = example.tags[:, tokens, 1] = 1
                example.tags[:, tokens, 2:] = _targets(person, text)[:, None]
    return source, built


def _writer(text: Text, example: Example) -> Person | None:
    """Return what the writer feels in this sentence or, where that is not known, in the text."""
    if text.writer_at is None:
        return next((person for person in text.people if person.span is None), None)
    here = [labels for span, labels in text.writer_at.items() if examples.touching(example.offsets, span).any()]
    return Person(None, frozenset().union(*here)) if here else None


def _targets(person: Person, text: Text) -> np.ndarray:
    hard = {label: float(label in person.labels) for label in text.rated}
    return np.array([[known.get(label, np.nan) for label in FEELINGS] for known in (hard, {**hard, **person.degrees})])
