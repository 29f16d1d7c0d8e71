"""List a text's cast as a reader would: those who matter, the most important first, each under one name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from emo_helpers.annotator.characters import context, nouns, ties
from emo_helpers.annotator.characters.cast import WRITER
from emo_helpers.annotator.characters.entities import Entity
from emo_helpers.annotator.characters.tracing import Tracer
from emo_helpers.document import Character, Feeling

SMALL_CAST = 8  # while there are fewer characters than this, one mention is enough
# Someone who does not speak needs one more mention for each so many in the text. Half of that will do if they feel.
PER_NAME, PER_DESCRIPTION = 2000, 500
_PER_ALIAS = 80
_ODD, _INDEFINITE, _DESCRIPTION, _OWNED, _NAME = range(5)


def characters(
    tracer: Tracer,
    felt: Mapping[Entity, list[Feeling]],
    speaking: Iterable[Entity | None],
    feeling: Iterable[Entity],
) -> dict[Entity, Character]:
    """Return the characters in order. They include all of `speaking`, and all of `feeling` but a book's passers-by."""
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
        if entity in turns or entity.imposed or _matters(tracer, entity, own, len(listed), entity in needed):
            name, aliases = _names(tracer, entity, own)
            if taken[name.casefold()] and not entity.named and (owner := _owner(tracer, own)):
                name = f"{name} ({owner})"
            taken[name.casefold()] += 1
            name += f" ({count})" if (count := taken[name.casefold()]) > 1 else ""
            mentions = [(tracer.uses[index].start, tracer.uses[index].end) for index in own]
            listed[entity] = Character(name, aliases, mentions, felt.get(entity, []))
    return listed


def _matters(tracer: Tracer, entity: Entity, own: list[int], rank: int, feels: bool) -> bool:
    if entity is tracer.narrator.root or rank < SMALL_CAST and (entity.named or feels or not entity.plural):
        return True
    spelt = sum(not tracer.uses[index].pronoun for index in own)
    if entity.named:  # a name that never acts and has no title may be a place's
        return len(own) > len(tracer.uses) // PER_NAME and (feels or entity.deeds > 0 or entity.named == 2)
    more = len(tracer.uses) // PER_DESCRIPTION
    return spelt > more // 2 + (more > 0) if feels else spelt >= (2 + more) * (1 + entity.plural)


def _names(tracer: Tracer, entity: Entity, own: list[int]) -> tuple[str, list[str]]:
    """Return the name and the aliases, commonest first. A name is the commonest proper one, else a description."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    fitness: dict[str, int] = {}
    for index in own:
        if not tracer.uses[index].pronoun:
            words, fit = _wording(tracer, index)
            spellings[words.lower()][words] += 1
            fitness[words.lower()] = max(fit, fitness.get(words.lower(), 0))
    order = sorted(
        spellings, key=lambda key: (spellings[key].total(), len(key) * (fitness[key] == _NAME)), reverse=True
    )
    best = max(order, key=fitness.__getitem__, default=None)
    # Of a much-mentioned person's descriptions, the rare ones are mostly passing words, or mistakes.
    kept = [
        key
        for key in order
        if key == best or fitness[key] == _NAME or fitness[key] and spellings[key].total() > len(own) // _PER_ALIAS
    ]
    spelt = {key: _usual(spellings[key], fitness[key] == _NAME) for key in kept}
    is_writer = best is None or (entity is tracer.narrator and not entity.named)
    return entity.imposed or (WRITER if is_writer else spelt[str(best)]), list(spelt.values())


def _wording(tracer: Tracer, index: int) -> tuple[str, int]:
    """Return a mention's words with their owner, as in "la mère de Paul", and how well they would serve as a name."""
    use = tracer.uses[index]
    start, end, fit = use.start, use.end, _NAME
    if read := use.description:
        is_odd = use.words.startswith(context.CONTRACTED) or use.role == context.VOCATIVE and read.kind != nouns.PARENT
        fit = _ODD if is_odd else _INDEFINITE if read.determiner == nouns.INDEFINITE else _DESCRIPTION
        place = ties.owner(tracer.text, tracer.uses, index)
        if place is not None and not (owner := tracer.uses[place]).pronoun:
            start, end = min(start, owner.start), max(end, owner.end)
            fit = _OWNED if owner.is_name and not is_odd else fit
    return " ".join(tracer.text[start:end].split()), fit


def _usual(spellings: Counter[str], is_name: bool) -> str:
    """Choose "Léon" over "LÉON", and "le loup" over "Le loup"."""
    return min(spellings, key=lambda words: (words.isupper(), words[0].isupper() != is_name, -spellings[words]))


def _owner(tracer: Tracer, own: list[int]) -> str | None:
    """Return the name of whoever "sa" stands for, to tell one "sa mère" from another."""
    for index in own:
        place = ties.owner(tracer.text, tracer.uses, index) if tracer.uses[index].description else None
        if place is not None and (owner := tracer.at(place)) and owner.named:
            return owner.imposed or owner.spelling
    return None
