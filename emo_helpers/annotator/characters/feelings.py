"""Say who each experiencer is, and gather each person's feelings."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from emo_helpers.annotator.characters import context
from emo_helpers.annotator.characters.cast import WRITER
from emo_helpers.annotator.characters.entities import Entity
from emo_helpers.annotator.characters.pronouns import plain
from emo_helpers.annotator.characters.tracing import Tracer
from emo_helpers.document import Document, Experiencer, Feeling
from emo_helpers.labels import NO_EMOTION

_AND = re.compile(r",\s+|,?\s+(?:et|and)\s+")


def sentence_at(document: Document, place: int) -> int:
    """Return the index of the last sentence to begin by a place in the text."""
    return max(bisect_right(document.sentences, place, key=lambda sentence: sentence.start) - 1, 0)


def whole(document: Document, tracer: Tracer) -> Document:
    """Give an experiencer that is part of a pronoun the whole of it, as in "J'" and "moi-même"."""

    def widened(who: Experiencer) -> Experiencer:
        if who.start is not None and who.end and len(inside := context.within(tracer.uses, who.start, who.end)) == 1:
            use = tracer.uses[inside[0]]
            if use.pronoun and use.start == who.start and use.end > who.end:
                return replace(who, end=use.end, text=document.text[use.start : use.end])
        return who

    experiencers = list(map(widened, document.experiencers))
    return document if experiencers == document.experiencers else replace(document, experiencers=experiencers)


def people(who: Experiencer, tracer: Tracer, saying: Sequence[Entity | None]) -> list[Entity]:
    """Return who an experiencer is: two people for "Léa et Tom", and nobody where the text does not tell."""
    if who.start is None or who.end is None:
        return [tracer.narrator.root] if who.text == WRITER else []
    uses = tracer.uses
    inside = list(context.within(uses, who.start, who.end))
    if inside and who.end > uses[inside[0]].end:  # "Tom's mother" is not Tom, but "sa", in "sa peur", is whose it is
        inside = [index for index in inside if uses[index].role != context.POSSESSOR] or inside
    if not inside:  # a chat's "sam" may be known only from its labels
        return [entity.root for entity in tracer.named.get(plain(who.text), [])[:1]]
    use = uses[inside[0]]
    found = [tracer.at(inside[0])]
    if use.pronoun and use.pronoun.person == 1 and use.plural:  # whoever says "we" is one of them
        found = [tracer.narrator.root if use.quote is None else saying[use.quote]]
    for earlier, later in pairwise(inside):
        if not _AND.fullmatch(tracer.text, uses[earlier].end, uses[later].start):
            break
        found.append(tracer.at(later))
    return list(filter(None, found))


def felt(document: Document, who_is: Sequence[Sequence[Entity]]) -> dict[Entity, list[Feeling]]:
    """Return each person's feelings in order, given who each experiencer is."""
    found: dict[Entity, dict[Feeling, None]] = defaultdict(dict)

    def credit(experiencer: int, place: int, emotions: Iterable[str]) -> None:
        for name in emotions:
            for entity in who_is[experiencer]:
                found[entity][Feeling(sentence_at(document, place), name)] = None

    in_units: dict[int, set[str]] = defaultdict(lambda: {NO_EMOTION})
    for unit in document.units:
        if unit.experiencer is not None and not unit.denied:
            credit(unit.experiencer, unit.start, unit.categories)
            in_units[unit.experiencer].update(unit.categories)
    for number, who in enumerate(document.experiencers):  # in English, an emotion need not have a unit
        if who.start is not None:
            credit(number, who.start, [name for name in who.emotions if name not in in_units[number]])
        elif who.text == WRITER:
            for sentence in document.sentences:
                credit(number, sentence.start, sentence.writer or ())
    return {entity: sorted(own, key=lambda feeling: feeling.sentence) for entity, own in found.items()}
