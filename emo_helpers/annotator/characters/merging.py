"""Once the whole text is traced, find who "la fillette" or "le vieux peintre" is, if it is someone known otherwise.

Two people meet in one sentence, and answer each other. Two ways to speak of one person take over from each other.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emo_helpers.annotator.characters import context, nouns
from emo_helpers.annotator.characters.context import Use
from emo_helpers.annotator.characters.entities import SURE, Entity
from emo_helpers.annotator.characters.scorer import FAR, SCALE, Scorer
from emo_helpers.annotator.characters.tracing import Tracer

LIKELY_GENERAL, LIKELY = 0.25, 0.35  # for "la fillette", and for "le peintre"
# "Léa entre. La directrice crie." speaks of two people. Only someone mentioned this often goes by such a noun unasked.
WELL_KNOWN = 12
_REACH = 16  # mentions on each side of a description among which it is sought
_SAMPLES = 10  # places of one description that are looked at
_CANDIDATES = 5

_TENTHS = (1, 3, 5, 8, 10)
_SIZE = (2, 3, 5, 10, 25, 80)
SCORER = Scorer(
    "descriptions",
    {
        "language": (1,),
        "noun": range(1, 5),
        "determiner": range(1, 5),
        "role": context.ROLES[1:],
        "age": (1, 2),
        "mentions": _SIZE,
        "descriptions": _SIZE[:4],
        "tenths in speech": (1, 10),
        "tenths as a definite subject": _TENTHS,
        "rank": range(1, _CANDIDATES),
        "its mentions": _SIZE,
        "its deeds": (1, 2, 4, 10),
        "how it is called": range(1, 9),
        "gender": range(1, 4),
        "tenths of the mentions around": _TENTHS,
        "tenths just before": _TENTHS,
        "tenths just after": _TENTHS,
        "tenths with its name in the sentence": _TENTHS,
        "tenths with it in the clause": _TENTHS,
        "tenths answering it": _TENTHS[:2],
        "sentences since, at first": SCALE,
        "sentences until it is first met": SCALE,
    },
    shared=9,
)

_Line = list[tuple[Use, Entity]]  # the mentions of single people, but for the narrator's


class Question(NamedTuple):
    """Someone with no name, whom they may be, and the scorer's rows."""

    entity: Entity
    candidates: list[Entity]
    is_general: bool
    rows: np.ndarray


@dataclass(slots=True)
class _Meetings:
    """How someone else is found around the places of a description."""

    around: float = 0.0  # their mentions, the nearest weighing most
    before: int = 0
    after: int = 0
    in_sentence: int = 0
    in_clause: int = 0
    answering: int = 0
    since: int = FAR  # sentences from their last mention to the first place


def merge(tracer: Tracer) -> None:
    """Merge each description with whoever it likely is."""
    answers = [(SCORER.chances(question.rows), question) for question in questions(tracer)]
    for chances, (entity, candidates, is_general, _) in sorted(answers, key=lambda answer: -max(answer[0])):
        summed: dict[Entity, float] = defaultdict(float)
        for other, chance in zip(candidates, chances, strict=True):
            summed[other.root] += chance * (_may_be(entity, other.root) and not other.root.may_be_a_place)
        best = max(summed, key=summed.__getitem__)
        if summed[best] >= (LIKELY_GENERAL if is_general else LIKELY):
            tracer.merge(best, entity)
    for entity in dict.fromkeys(filter(None, tracer.who)):  # failing that, "la vieille" is who she was last time
        if not entity.into and entity.earlier and not entity.earlier.root.named:
            tracer.merge(entity.earlier.root, entity)


def _may_be(entity: Entity, other: Entity) -> bool:
    is_apart = any(one.root is other for one in entity.owners) or any(one.root is entity for one in other.owners)
    return (
        entity.lean * other.lean > -SURE and not is_apart and not {nouns.YOUNG, nouns.OLD} <= entity.ages | other.ages
    )


def questions(tracer: Tracer) -> Iterator[Question]:
    """Yield each nameless person who may be someone named, or someone described at more length."""
    narrator = tracer.narrator.root
    line = [(use, one.root) for use, one in zip(tracer.uses, tracer.who, strict=True) if one and not one.plural]
    line = [(use, one) for use, one in line if one is not narrator]
    places: dict[Entity, list[int]] = defaultdict(list)
    for place, (_, entity) in enumerate(line):
        places[entity].append(place)
    for entity in places if len(places) > 1 else ():
        if not entity.named and (question := _question(entity, line, places, tracer.lang)):
            yield question


def _question(entity: Entity, line: _Line, places: dict[Entity, list[int]], lang: str) -> Question | None:
    size, described = len(places[entity]), [place for place in places[entity] if line[place][0].description]
    first = line[described[0]][0] if described else None
    if not first or not (read := first.description) or read.head in nouns.CREATURES:
        return None
    is_general = read.kind == nouns.GENERAL
    if size == 1 and (read.determiner == nouns.INDEFINITE or not (is_general or first.role in context.SUBJECTS)):
        return None  # a passer-by

    def fits(other: Entity) -> bool:
        least = max(1 if is_general else WELL_KNOWN, 1 if other.named else size + 1)
        if read.kind == nouns.PARENT and other.named != 2 and read.head not in other.heads:
            return False  # a parent is "Mme Roux" rather than "Anne", or anyone else's description
        return len(places[other]) >= least and _may_be(entity, other)

    sampled = described[:: len(described) // _SAMPLES + 1]
    if not (met := _meetings(line, sampled, fits)):
        return None
    candidates = sorted(met, key=lambda other: -met[other].around)[:_CANDIDATES]
    uses = [line[place][0] for place in sampled]
    spoken = 10 * sum(use.quote is not None for use in uses) // len(uses)
    acting = 10 * sum(map(_acts, uses)) // len(uses)
    shared = (lang == "en", read.kind, read.determiner, first.role, read.age, size, len(described), spoken, acting)
    total = sum(seen.around for seen in met.values())
    values: list[int] = []
    for rank, other in enumerate(candidates):
        seen, opening, agreement = met[other], line[places[other][0]][0], entity.lean * other.lean
        values += (*shared, rank, len(places[other]), other.deeds, _kind(other, opening, read, lang))
        values += ((agreement >= 0) + (agreement > 0) + (agreement >= 2 * SURE), int(10 * seen.around / total))
        counts = (seen.before, seen.after, seen.in_sentence, seen.in_clause, seen.answering)
        values += [10 * count // len(sampled) for count in counts]
        values += (seen.since, opening.sentence - first.sentence if opening.start > first.start else FAR)
    return Question(entity, candidates, is_general, SCORER.rows(values))


def _acts(use: Use) -> bool:
    """Say whether a description is a subject that takes someone as known: "le peintre rit"."""
    return bool(use.description and use.description.determiner == nouns.DEFINITE and use.role in context.SUBJECTS)


def _meetings(line: _Line, sampled: list[int], fits: Callable[[Entity], bool]) -> dict[Entity, _Meetings]:
    met: dict[Entity, _Meetings | None] = {}
    for place in sampled:
        use = line[place][0]
        for side in (line[max(place - _REACH, 0) : place][::-1], line[place + 1 : place + _REACH]):
            is_nearest = True
            for near, other in side:
                if other not in met:
                    met[other] = _Meetings() if fits(other) else None
                if not (seen := met[other]):
                    continue
                distance = use.sentence - near.sentence
                seen.around += 1 / (2 + abs(distance))
                if not distance and near.quote == use.quote:
                    seen.in_sentence += not near.pronoun
                    seen.in_clause += near.clauses == use.clauses
                elif near.role == use.role == context.TAG:
                    seen.answering += abs(near.turn - use.turn) == 1
                if near.start > use.start:
                    seen.after += is_nearest
                else:
                    seen.before += is_nearest
                    if place == sampled[0] and distance < seen.since:
                        seen.since = distance
                is_nearest = False
    return {other: seen for other, seen in met.items() if seen}


def _kind(other: Entity, opening: Use, read: nouns.Description, lang: str) -> int:
    """Sort someone by how they are called: "Léa", "le docteur Roux", "Mlle Roux", "Mme Roux", "une fille" and so on."""
    if read.head in other.heads:
        return 8
    if opening.description and not other.named:
        return 4 + (1 + opening.description.age if opening.description.kind == nouns.GENERAL else 0)
    status = nouns.name(opening.words, lang).status if opening.is_name else ""
    return 0 if other.named == 1 else 1 if not status else 2 if status == "miss" else 3
