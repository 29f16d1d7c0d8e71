"""What the single-pass model learns in English: sentence labels, units, and each experiencer's feelings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from emo_helpers.annotator.english import FELT, FIRST_PERSON
from emo_helpers.annotator.english import English as Scheme
from emo_helpers.annotator.experiencers import CATEGORIES, LABELS, OF_MENTION, OF_WRITER
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.annotator.splitting import Span
from emo_helpers.lab.data import sources, written, xenvent
from emo_helpers.lab.data.events import Person, Text, fingerprint, label_flags, part
from emo_helpers.lab.data.marked import Marked
from emo_helpers.lab.data.sentences import Data
from emo_helpers.lab.data.written import english as written_english
from emo_helpers.lab.runs import Outcome
from emo_helpers.lab.single_pass import examples, targets
from emo_helpers.lab.single_pass.examples import Example, Lesson, Weights
from emo_helpers.lab.training.weighting import positive_weights
from emo_helpers.lab.wegge import scoring, stored
from emo_helpers.labels import APPRAISALS, EMOTIONS, FEELINGS, IN_ENGLISH, MODES

# In the loss, the 8 emotions count about as much as the 22 appraisals.
_IMPORTANCE = np.array([2.5 if label in EMOTIONS else 1 for label in FEELINGS])
_OF_SENTENCE = slice(-len(LABELS), None)
# Chosen on the validation splits of GoEmotions and of Alm's tales: x-enVENT has no text without an emotion.
SENTENCE_THRESHOLDS = dict.fromkeys(CATEGORIES, 0.55) | {"emotional": 0.5}
MENTION_THRESHOLD = 0.6  # between 0.5 and 0.7, each the better on some of x-enVENT's validation splits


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

    def lesson(self, marked: Marked, student: Annotator) -> Lesson:
        source = Source(marked.text, list(marked.sentences))
        built = examples.blank(student, source)
        spans = np.array([rating.span for rating in marked.ratings]).reshape(-1, 2)
        for example in built:
            if marked.units is not None:
                _teach_units(example, marked)
            for number in np.flatnonzero(examples.touching(spans, example.sentence)).tolist():
                _teach_rating(example, marked.ratings[number].shares)
        targets.teach_people(built, marked)
        return source, [replace(example, shares_labels=len(spans) == 1 < len(built)) for example in built]

    def forget_unlearned(self, labels: np.ndarray, tags: np.ndarray) -> None:
        targets.forget_unlearned(tags, Scheme.tagging)
        labels[labels[:, 0] < targets.LEARNED, OF_WRITER] = np.nan
        tags[tags[:, 1] < targets.LEARNED, OF_MENTION] = np.nan

    def weights(self) -> Weights:
        flags = label_flags(part(self.texts, "train"))
        positives = (positive_weights(flags, cap=50) ** 0.5).tolist()
        of_units, others = len(MODES) + len(CATEGORIES), [targets.DENIAL_WEIGHT, *targets.PEOPLE_WEIGHTS]
        return Weights(
            np.array([1, *positives, 1, *[2] * len(CATEGORIES)]),
            np.array([2, 2, *positives, *[3] * of_units, *[1] * len(others)]),
            np.array([0.15, *_IMPORTANCE / 30, 0.4, *[0.25] * len(CATEGORIES)]),
            np.array([0.15, 0.3, *_IMPORTANCE / 8, *[0.12] * of_units, *(1.5 * weight for weight in others)]),
        )

    def calibrate(self, annotator: Annotator) -> tuple[dict[str, float], dict[str, float]]:
        validation = part(self.texts, "validation")
        thresholds = {**annotator.thresholds, **SENTENCE_THRESHOLDS, "mention": MENTION_THRESHOLD}
        found = scoring.predict(replace(annotator, thresholds=thresholds), validation)
        chosen = scoring.best_thresholds(validation, found)
        f1 = scoring.score(validation, [scoring.decide(found, chosen)]).xs("f1", level="metric")["value"]
        thresholds |= {FELT: chosen["joy"], **{name: chosen[name] for name in APPRAISALS}}
        return thresholds, f1[scoring.HEADLINES].to_dict()

    def predict(self, annotator: Annotator, splits: Sequence[str]) -> Outcome:
        scores, details = stored.tables(scoring.predict(annotator, part(self.texts, *splits)), labels=True)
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
        _teach_experiencers(example, text, _writer(text, example))
        here = [one for one in text.people if one.span and examples.touching(example.offsets, one.span).any()]
        everyone = text.people if text.writer_at is None else [*here, *filter(None, [_writer(text, example)])]
        felt = [_targets(person, text)[:, : len(CATEGORIES)] for person in everyone]
        best = np.max([np.zeros((2, len(CATEGORIES))), *felt], axis=0)
        example.labels[:, _OF_SENTENCE] = np.column_stack([best.max(axis=1), best])
    return source, [replace(example, shares_labels=text.writer_at is None and len(built) > 1) for example in built]


def _teach_experiencers(example: Example, text: Text, writer: Person | None) -> None:
    example.labels[:, 0] = writer is not None
    if writer:
        example.labels[:, OF_WRITER] = _targets(writer, text)
    if text.mentions_marked:
        example.tags[:, :, :2] = 0
    for person in text.people:
        if person.span and (tokens := examples.touching(example.offsets, person.span)).any():
            example.tags[:, tokens.argmax(), 0] = example.tags[:, tokens, 1] = 1
            example.tags[:, tokens, OF_MENTION] = _targets(person, text)[:, None]


def _teach_units(example: Example, marked: Marked) -> None:
    """Teach a sentence's units, and the labels and experiencers that follow from those that are not denied."""
    units = targets.within(example, marked.units or ())
    targets.teach_units(example, units, Scheme.tagging, IN_ENGLISH)
    felt: dict[Span | str | None, set[str]] = defaultdict(set)
    for unit in units:
        who = unit.experiencer
        who = "writer" if isinstance(who, tuple) and FIRST_PERSON.fullmatch(marked.text[slice(*who)]) else who
        if not unit.denied:
            felt[who].update(IN_ENGLISH.get(name, name) for name in unit.categories)
    on = set().union(*felt.values())
    example.labels[:, _OF_SENTENCE] = [bool(on), *(name in on for name in CATEGORIES)]
    people = [Person(who, frozenset(labels)) for who, labels in felt.items() if isinstance(who, tuple)]
    writer = Person(None, frozenset(felt["writer"])) if "writer" in felt else None
    _teach_experiencers(example, Text("", "train", "", marked.text, people, EMOTIONS), writer)


def _teach_rating(example: Example, shares: Mapping[str, float]) -> None:
    """Teach a sentence's labels. Where every annotator found nothing, there is no unit and no experiencer either."""
    example.labels[:, _OF_SENTENCE] = [shares.get(label, np.nan) for label in LABELS]
    if shares.get("emotional") == 0:
        targets.teach_units(example, [], Scheme.tagging, {})
        example.labels[:, 0] = example.tags[:, :, :2] = 0


def _writer(text: Text, example: Example) -> Person | None:
    """Return what the writer feels in this sentence or, where that is not known, in the text."""
    if text.writer_at is None:
        return next((person for person in text.people if person.span is None), None)
    here = [labels for span, labels in text.writer_at.items() if examples.touching(example.offsets, span).any()]
    return Person(None, frozenset().union(*here)) if here else None


def _targets(person: Person, text: Text) -> np.ndarray:
    hard = {label: float(label in person.labels) for label in text.rated}
    return np.array([[known.get(label, np.nan) for label in FEELINGS] for known in (hard, {**hard, **person.degrees})])
