"""Once the whole text is traced, find who "la fillette" or "le vieux peintre" is, if it is someone known otherwise.

Two people meet in one sentence, and answer each other. Two ways to speak of one person take over from each other.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emo_helpers.annotator.characters import context, nouns
from emo_helpers.annotator.characters.context import Use
from emo_helpers.annotator.characters.entities import SURE, Entity
from emo_helpers.annotator.characters.scorer import FAR, SCALE, Scorer
from emo_helpers.annotator.characters.tracing import Tracer

LIKELY = 0.45
# "Léa entre. La directrice crie." speaks of two people. Only someone mentioned this often goes by such a noun unasked.
WELL_KNOWN = 12
_REACH = 16  # mentions on each side of a description among which it is sought
_SAMPLES = 10  # places of one description that are looked at
_CANDIDATES = 5

_SHARE = (1, 3, 5, 8, 10)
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
        "rank": range(1, _CANDIDATES),
        "its mentions": _SIZE,
        "its name": range(1, 9),
        "gender": range(1, 4),
        "tenths just before": _SHARE,
        "tenths just after": _SHARE,
        "tenths nearby": _SHARE,
        "tenths with its name in the sentence": _SHARE,
        "tenths with it in the clause": _SHARE,
        "tenths answering it": _SHARE[:2],
        "sentences since, at first": SCALE,
        "its role, at first": range(1, len(context.ROLES) + 1),
        "sentences until it is first met": SCALE,
    },
    shared=8,
)


class Question(NamedTuple):
    """Someone with no name, whom they may be, and the scorer's rows."""

    entity: Entity
    candidates: list[Entity]
    rows: np.ndarray


@dataclass(slots=True)
class _Meetings:
    """At how many places of a description someone else is found, and how."""

    before: int = 0
    after: int = 0
    nearby: int = 0
    in_sentence: int = 0
    in_clause: int = 0
    answering: int = 0
    last: Use | None = None  # their mention before the first place


def merge(tracer: Tracer) -> None:
    """Merge each description with whoever it likely is."""
    for entity, candidates, rows in list(questions(tracer)):
        chances = SCORER.chances(rows)
        if (best := max(chances)) >= LIKELY:
            tracer.merge(candidates[chances.index(best)].root, entity)


def questions(tracer: Tracer) -> Iterator[Question]:
    """Yield each nameless person who may be someone named, or someone described at more length."""
    narrator = tracer.narrator.root
    line = [(use, one.root) for use, one in zip(tracer.uses, tracer.who, strict=True) if one and not one.plural]
    line = [(use, one) for use, one in line if one is not narrator]
    places: dict[Entity, list[int]] = defaultdict(list)
    for place, (_, entity) in enumerate(line):
        places[entity].append(place)
    for entity, own in places.items():
        described = [place for place in own if line[place][0].description]
        if entity.named or not described or len(places) == 1:
            continue
        first = line[described[0]][0]
        assert first.description
        read = first.description
        if len(own) == 1 and (
            read.determiner == nouns.INDEFINITE or first.role not in context.SUBJECTS and read.kind != nouns.GENERAL
        ):
            continue
        least = 1 if read.kind == nouns.GENERAL else WELL_KNOWN
        fits = {
            other
            for place in described[:: len(described) // _SAMPLES + 1]
            for _, other in line[max(place - _REACH, 0) : place + _REACH]
        }
        fits = {
            other
            for other in fits
            if len(places[other]) >= (least if other.named else max(least, len(own) + 1))
            and entity.lean * other.lean > -2 * SURE
            and other not in entity.apart
        }
        if not fits or read.head in nouns.ANIMALS:
            continue
        sampled = described[:: len(described) // _SAMPLES + 1]
        met = _meetings(line, sampled, fits)
        candidates = sorted(met, key=lambda other: -2 * met[other].before - met[other].after - met[other].nearby)[
            :_CANDIDATES
        ]
        spoken = sum(line[place][0].quote is not None for place in sampled)
        shared = (
            tracer.lang == "en",
            read.kind,
            read.determiner,
            first.role,
            read.age,
            len(own),
            len(described),
            10 * spoken // len(sampled),
        )
        values: list[int] = []
        for rank, other in enumerate(candidates):
            seen, opening = met[other], line[places[other][0]][0]
            counts = (seen.before, seen.after, seen.nearby, seen.in_sentence, seen.in_clause, seen.answering)
            agreement = entity.lean * other.lean
            values += (*shared, rank, len(places[other]), _kind(other, opening, read, tracer.lang))
            values.append(0 if agreement < 0 else 1 + (agreement > 0) + (agreement >= 2 * SURE))
            values += [10 * count // len(sampled) for count in counts]
            values += (first.sentence - seen.last.sentence, seen.last.role) if seen.last else (FAR, FAR)
            values.append(opening.sentence - first.sentence if opening.start > first.start else FAR)
        if candidates:
            yield Question(entity, candidates, SCORER.rows(values))


def _meetings(line: list[tuple[Use, Entity]], sampled: list[int], others: set[Entity]) -> dict[Entity, _Meetings]:
    met: dict[Entity, _Meetings] = defaultdict(_Meetings)
    for place in sampled:
        use = line[place][0]
        for side in (line[max(place - _REACH, 0) : place][::-1], line[place + 1 : place + _REACH]):
            nearest: dict[Entity, Use] = {}
            for near, other in side:
                if other in others:
                    nearest.setdefault(other, near)
                    if near.sentence == use.sentence and near.quote == use.quote:
                        met[other].in_sentence += not near.pronoun
                        met[other].in_clause += near.clauses == use.clauses
                    elif near.role == use.role == context.TAG:
                        met[other].answering += abs(near.turn - use.turn) == 1
            for rank, (other, near) in enumerate(nearest.items()):
                seen = met[other]
                if near.start > use.start:
                    seen.after += rank == 0
                    continue
                seen.before += rank == 0
                seen.nearby += use.sentence - near.sentence <= 3
                if place == sampled[0]:
                    seen.last = near
    return met


def _kind(other: Entity, opening: Use, read: nouns.Description, lang: str) -> int:
    """Sort someone by how they are first spoken of: "Léa", "Mlle Roux", "Mme Roux", "une fille" and so on."""
    if read.head in other.heads:
        return 8
    if opening.description and not other.named:
        return 4 + (1 + opening.description.age if opening.description.kind == nouns.GENERAL else 0)
    status = nouns.name(opening.words, lang).status if opening.is_name else ""
    return 0 if other.named == 1 else 1 if not status else 2 if status == "miss" else 3
