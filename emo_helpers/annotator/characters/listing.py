"""List a text's cast as a reader would: those who matter, the most important first, each under one name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from emo_helpers.annotator.characters import context, nouns, ties
from emo_helpers.annotator.characters.cast import WRITER
from emo_helpers.annotator.characters.entities import Entity
from emo_helpers.annotator.characters.tracing import Tracer
from emo_helpers.document import Character, Feeling

SMALL_CAST = 8  # while there are fewer characters than this, one mention is enough
# Someone who neither speaks nor feels needs one more mention for each so many in the text.
PER_NAME, PER_DESCRIPTION = 2000, 500


def characters(
    tracer: Tracer,
    felt: Mapping[Entity, Collection[Feeling]],
    speaking: Iterable[Entity | None],
    feeling: Iterable[Entity],
) -> dict[Entity, Character]:
    """Return the characters in order. They include every speaker of `speaking`, and everyone in `feeling`."""
    places: dict[Entity, list[int]] = defaultdict(list)
    for index, entity in enumerate(tracer.who):
        if entity:
            places[entity.root].append(index)
    turns = Counter(filter(None, speaking))
    needed = dict.fromkeys([*turns, *feeling])

    def weight(entity: Entity) -> float:
        total = len(places[entity]) + turns[entity] + len(felt.get(entity, ()))
        return total * (0.5 if entity.plural else 1.5 if entity.named else 1)

    listed: dict[Entity, Character] = {}
    taken = Counter[str]()
    for entity in sorted({**places, **needed}, key=weight, reverse=True):
        own = places[entity]
        if entity in needed or entity.imposed or _matters(tracer, entity, own, len(listed)):
            name, aliases = _names(tracer, entity, own)
            if taken[name.casefold()] and (owner := _owner(tracer, own)):
                name = f"{name} ({owner})"
            taken[name.casefold()] += 1
            name += f" ({count})" if (count := taken[name.casefold()]) > 1 else ""
            mentions = [(tracer.uses[index].start, tracer.uses[index].end) for index in own]
            feelings = sorted(felt.get(entity, ()), key=lambda one: one.sentence)
            listed[entity] = Character(name, aliases, mentions, feelings)
    return listed


def _matters(tracer: Tracer, entity: Entity, own: list[int], rank: int) -> bool:
    if entity is tracer.narrator.root:
        return True
    if entity.named:
        return rank < SMALL_CAST or len(own) > len(tracer.uses) // PER_NAME
    if rank < SMALL_CAST and not entity.plural:
        return True
    described = sum(not tracer.uses[index].pronoun for index in own)
    return described >= (2 + len(tracer.uses) // PER_DESCRIPTION) * (1 + entity.plural)


def _names(tracer: Tracer, entity: Entity, own: list[int]) -> tuple[str, list[str]]:
    """Return the name and the aliases, commonest first. A name is the commonest proper one, else a description."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    fitness: dict[str, tuple[bool, ...]] = {}
    for index in own:
        use = tracer.uses[index]
        if use.pronoun or (use.role == context.VOCATIVE and use.description and use.description.kind == nouns.GENERAL):
            continue
        start, end, is_own = use.start, use.end, False
        if use.description and (place := ties.owner(tracer.text, tracer.uses, index)) is not None:
            if not (owner := tracer.uses[place]).pronoun:  # "la mère de Paul"
                start, end, is_own = min(start, owner.start), max(end, owner.end), owner.is_name
        words = " ".join(tracer.text[start:end].split())
        spellings[key := words.lower()][words] += 1
        is_usable = not use.description or not key.startswith(("du ", "au ", "aux "))
        fitness[key] = (
            use.is_name,
            is_usable,
            is_own,
            bool(use.description and use.description.determiner != nouns.INDEFINITE),
        )
    spelt = {
        key: min(counts, key=lambda words: _oddness(words, fitness[key][0], counts))
        for key, counts in spellings.items()
    }
    order = sorted(spellings, key=lambda key: (spellings[key].total(), len(key)), reverse=True)
    aliases = [spelt[key] for key in order]
    if entity.imposed:
        return entity.imposed, aliases
    if not order or (entity is tracer.narrator and not entity.named):
        return WRITER, aliases
    return spelt[max(order, key=fitness.__getitem__)], aliases


def _oddness(words: str, is_name: bool, counts: Counter[str]) -> tuple[bool, bool, int]:
    """Order spellings: "Léon" before "LÉON", and "le loup" before "Le loup"."""
    return words.isupper(), words[0].isupper() != is_name, -counts[words]


def _owner(tracer: Tracer, own: list[int]) -> str | None:
    """Return the name of whoever "sa" stands for, to tell one "sa mère" from another."""
    for index in own:
        place = ties.owner(tracer.text, tracer.uses, index) if tracer.uses[index].description else None
        if place is not None and (owner := tracer.at(place)) and owner.named:
            return owner.imposed or owner.spelling
    return None
