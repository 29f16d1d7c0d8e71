"""What the single-pass model learns in English: mentions, and the emotions and appraisals of each and of the writer."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from emo_helpers.annotator.english import LABELS
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.lab.data import sources, written, xenvent
from emo_helpers.lab.data.events import Person, Text, fingerprint, label_flags, part
from emo_helpers.lab.data.sentences import Data
from emo_helpers.lab.data.written import english as written_english
from emo_helpers.lab.runs import Outcome
from emo_helpers.lab.single_pass import examples
from emo_helpers.lab.single_pass.examples import Example, Lesson, Weights
from emo_helpers.lab.training.weighting import positive_weights
from emo_helpers.lab.wegge import scoring, stored
from emo_helpers.labels import EMOTIONS, FEELINGS

# In the loss, the 8 emotions count about as much as the 22 appraisals.
_IMPORTANCE = [2.5 if label in EMOTIONS else 1 for label in FEELINGS]


class English:
    """Texts and their experiencers, as a `Task`. The soft targets are the annotators' votes and ratings."""

    lang = "en"
    has_soft_targets = True

    def __init__(self, texts: Sequence[Text]) -> None:
        self.texts = texts

    @property
    def data(self) -> Data:
        return stored.data_of(self.texts)

    def inputs(self, supplement: int) -> dict[str, str | None]:
        return written.contents(written.SUPPLEMENTS["en"][:supplement])

    def sentences(self) -> list[str]:
        return [text.text for text in part(self.texts, "train")]

    def lessons(self, student: Annotator) -> Iterator[Lesson]:
        return (_lesson(text, student) for text in part(self.texts, "train"))

    def supplement(self, student: Annotator, parts: int) -> Iterator[Lesson]:
        texts = [*written_english.load("supplement"), *written_english.paired()] if parts else []
        texts += written_english.documents("supplement", size=8) if parts > 1 else []
        return (_lesson(text, student) for text in texts)

    def weights(self) -> Weights:
        flags = label_flags(part(self.texts, "train"))
        positives = (positive_weights(flags, cap=50) ** 0.5).tolist()
        return Weights(*map(np.array, ([1, *positives], [2, 2, *positives], [3, *_IMPORTANCE], [1, 2, *_IMPORTANCE])))

    def calibrate(self, annotator: Annotator) -> tuple[dict[str, float], dict[str, float]]:
        validation = part(self.texts, "validation")
        found = scoring.predict(annotator, validation)
        chosen = scoring.best_thresholds(validation, found)
        f1 = scoring.score(validation, [scoring.decide(found, chosen)]).xs("f1", level="metric")["value"]
        thresholds = {**annotator.thresholds, **dict.fromkeys(LABELS, chosen["joy"]), **chosen}
        return thresholds, f1[scoring.HEADLINES].to_dict()

    def predict(self, annotator: Annotator, splits: Sequence[str]) -> Outcome:
        scores, details = stored.tables(scoring.predict(annotator, part(self.texts, *splits)))
        return Outcome(scores, details=details)

    def challenge(self) -> "English":
        return English(written_english.challenge())


class Crowd(English):
    """crowd-enVENT, which only training needs at hand. Its validation texts serve the learning curve alone."""

    def __init__(self) -> None:
        pass

    @cached_property
    def texts(self) -> Sequence[Text]:  # type: ignore[override]
        return [*xenvent.load_crowd(), *part(written_english.load("challenge"), "validation")]

    def inputs(self, supplement: int) -> dict[str, str | None]:
        crowd = None if sources.absence(xenvent.CROWD_FILE) else fingerprint(part(self.texts, "train"))
        return {"crowd-enVENT": crowd, **super().inputs(supplement)}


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
