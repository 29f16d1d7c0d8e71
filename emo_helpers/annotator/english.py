"""Decode English: each sentence's emotions, the words that carry them, and the experiencers who feel them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emo_helpers.annotator import experiencers, units
from emo_helpers.annotator.characters import mentions
from emo_helpers.annotator.decoding import Reading
from emo_helpers.annotator.experiencers import CATEGORIES, LABELS, OF_MENTION, OF_WRITER, Experiencers, rounded
from emo_helpers.annotator.splitting import Span
from emo_helpers.annotator.units import DENIED, Tagged, Tagging
from emo_helpers.document import Experiencer, Unit
from emo_helpers.labels import APPRAISALS, EMOTIONS, FEELINGS, MODES, NO_EMOTION, with_an_emotion

FELT = "felt"  # the threshold of an experiencer's emotions; those named after the emotions are a sentence's
FIRST_PERSON = re.compile(r"(?:i|me|my|myself)(?:['’]?(?:m|ve|d|ll))?", re.IGNORECASE)

OUTPUTS = (*Experiencers.OUTPUTS, *(f"sentence {name}" for name in LABELS))
_OF_UNITS = (*MODES, *CATEGORIES, DENIED)
TAGS = (*Experiencers.TAGS, *(f"unit {name}" for name in _OF_UNITS), *mentions.TAGS)


@dataclass
class Person:
    """An experiencer in one sentence: a mention or, with no span, the writer."""

    span: Span | None
    scores: np.ndarray  # of `FEELINGS`
    emotions: set[str]


class English:
    """The English `Scheme`. A sentence's labels come first: nobody feels an emotion that it lacks."""

    OUTPUTS = OUTPUTS
    TAGS = TAGS
    LABELS = LABELS
    CATEGORIES = CATEGORIES
    THRESHOLDS = (*Experiencers.THRESHOLDS, FELT)
    HAS_LINKS = True
    tagging = Tagging({name: TAGS.index(f"unit {name}") for name in _OF_UNITS}, CATEGORIES, experiencers.LOOSE)

    def score(self, text: str, readings: Sequence[Reading], thresholds: Mapping[str, float]) -> dict[str, float]:
        """Give a sentence each label's highest score among its parts, less what is denied."""
        best = np.max([reading.scores[-len(LABELS) :] for reading in readings], axis=0)
        scores = dict(zip(LABELS, rounded(best), strict=True))
        return Tagged(text, readings, self.tagging, thresholds).undenied(scores, thresholds)

    def choose_labels(self, scores: Mapping[str, float], thresholds: Mapping[str, float]) -> set[str]:
        """Apply thresholds. An emotional sentence has a category: where none passes, the closest does."""
        if scores["emotional"] < thresholds["emotional"]:
            return set()
        passed = {name for name in CATEGORIES if scores[name] >= thresholds[name]}
        return {"emotional", *(passed or [max(CATEGORIES, key=lambda name: scores[name] / thresholds[name])])}

    def find(
        self, text: str, readings: Sequence[Reading], on: set[str], thresholds: Mapping[str, float]
    ) -> list[Person | units.Found]:
        """Return a sentence's experiencers, then its units."""
        if not readings:
            return []
        tagged, named = Tagged(text, readings, self.tagging, thresholds), [name for name in CATEGORIES if name in on]
        people: dict[Span | None, Person] = {}
        for one in experiencers.find(text, readings, thresholds):
            span = _mention(text, one.span)
            felt = {name for name in named if one.scores[FEELINGS.index(name)] >= thresholds[FELT]}
            people.setdefault(span, Person(span, one.scores, felt))
        found: dict[tuple[Span, units.Who], units.Found] = {}
        for name in named:
            for tokens, span in tagged.stretches(name):
                who = _experiencer(tagged, people, tagged.who(tokens), name)
                mode = None if name == "other" else tagged.best(tokens, MODES)
                found.setdefault((span, who), units.Found(span, mode, [], who)).categories.append(name)
        denied = [replace(unit, who=_experiencer(tagged, people, unit.who, None)) for unit in tagged.denied]
        return [*people.values(), *sorted([*found.values(), *denied], key=lambda unit: unit.span)]

    def writers_emotions(self, found: Iterable[Person | units.Found], thresholds: Mapping[str, float]) -> list[str]:
        """Return what the writer feels, of all that was found in one sentence."""
        writer = [one for one in found if isinstance(one, Person) and one.span is None]
        return [name for name in CATEGORIES if any(name in one.emotions for one in writer)]

    def link(
        self, text: str, found: Iterable[Person | units.Found], thresholds: Mapping[str, float]
    ) -> tuple[list[Unit], list[Experiencer]]:
        """List the experiencers and point the units at them. The writer comes once, with all that they feel."""
        people: dict[Span | None, Person] = {}
        pending = []
        for one in found:
            if isinstance(one, Person):
                known = people.get(one.span, one)
                people[one.span] = Person(one.span, np.maximum(known.scores, one.scores), known.emotions | one.emotions)
            else:
                pending.append(one)
        index: dict[units.Who, int] = {span or "writer": number for number, span in enumerate(people)}
        linked = [
            Unit(*one.span, text[slice(*one.span)], one.mode, one.categories, index.get(one.who), one.denied)
            for one in pending
        ]
        return linked, [_listed(text, person, thresholds) for person in people.values()]


def _mention(text: str, span: Span | None) -> Span | None:
    """Take "I" for the writer. In speech, it is given to the speaker later."""
    return None if span is None or FIRST_PERSON.fullmatch(text[slice(*span)]) else span


def _experiencer(tagged: Tagged, people: dict[Span | None, Person], who: units.Who, emotion: str | None) -> units.Who:
    """Settle who feels a unit's emotion, given where its links point, and credit it to them among `people`.

    Someone whom the network tags with that emotion comes before someone at whom it only points.
    """
    feeling = [person for person in people.values() if emotion in person.emotions]
    span = _mention(tagged.text, who) if isinstance(who, tuple) else None
    if span:
        span = next((own for own in people if own and own[0] < span[1] and span[0] < own[1]), span)
    is_someone = who not in (None, "doxa")
    if emotion and feeling and not (is_someone and any(person.span == span for person in feeling)):
        return max(feeling, key=lambda person: person.scores[FEELINGS.index(emotion)]).span or "writer"
    if not is_someone:
        return None
    people.setdefault(span, Person(span, _scores(tagged, span), set())).emotions.update(filter(None, [emotion]))
    return span or "writer"


def _scores(tagged: Tagged, span: Span | None) -> np.ndarray:
    """Return the network's scores for a mention in this sentence, else those that it gives for the writer."""
    tokens = [tokens for tokens, (start, end) in tagged.words if span and start < span[1] and span[0] < end]
    if tokens:
        return tagged.tags[np.concatenate(tokens), OF_MENTION].mean(axis=0)
    return tagged.readings[0].scores[OF_WRITER]


def _listed(text: str, person: Person, thresholds: Mapping[str, float]) -> Experiencer:
    scores = dict(zip(FEELINGS, rounded(person.scores), strict=True))
    perhaps_none = [NO_EMOTION] * (scores[NO_EMOTION] >= thresholds[FELT])
    emotions = [name for name in EMOTIONS if name in with_an_emotion([*person.emotions, *perhaps_none])]
    appraisals = [name for name in APPRAISALS if scores[name] >= thresholds[name]]
    start, end, words = (*person.span, text[slice(*person.span)]) if person.span else (None, None, "writer")
    return Experiencer(start, end, words, emotions, appraisals, scores)
