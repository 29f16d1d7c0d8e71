"""Find who speaks and to whom, and so whom "je" and "tu" stand for in speech."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from emo_helpers.annotator.characters import context, nouns, speakers
from emo_helpers.annotator.characters.entities import LEAN, Entity
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.quotes import Speech
from emo_helpers.annotator.characters.tracing import Tracer

PAUSE = 600  # characters of narration that end a conversation
_SHORT = 300  # characters of a quotation that its speech tag surely speaks for
_TURNS = 4  # quotations on each side among which a speaker's partner is sought
_TOLD_AS_I = 0.1  # the share of the narration's mentions that are "I" in a story told by one of its characters
_CALLS, _CALLS_PER_NAMING = 2, 8  # the calls that make a name the narrator's: in all, and for each use in narration


def numbered(tracer: Tracer, flat: Sequence[Mention]) -> tuple[list[int | None], dict[int | None, Entity], list[int]]:
    """Return a number for whom each flat mention stands for, who each number is, and its index in the uses."""
    index_of = {(use.start, use.end): index for index, use in enumerate(tracer.uses)}
    places = [index_of[mention[:2]] for mention in flat]
    numbers: dict[Entity, int] = {}
    known = [numbers.setdefault(entity, len(numbers)) if entity else None for entity in map(tracer.at, places)]
    return known, dict(enumerate(numbers)), places


def settle(tracer: Tracer, speech: Sequence[Speech], flat: Sequence[Mention]) -> list[Entity | None]:
    """Return each quotation's speaker, and complete `tracer.who`. `flat` is the mentions less nested possessives."""
    known, people, places = numbered(tracer, flat)
    voices = speakers.attribute(tracer.text, speech, flat, known, tracer.lang)
    saying = [people.get(voice.speaker) for voice in voices]
    for quote, voice in enumerate(voices):  # "dit-elle" is whoever's turn it is, unless that is a man
        if voice.tag is not None and (speaker := saying[quote]) and (tag := tracer.uses[places[voice.tag]]).pronoun:
            if LEAN[tag.gender] * speaker.lean < 0:
                saying[quote] = tracer.at(places[voice.tag])
            else:
                tracer.who[places[voice.tag]] = speaker
    for index, named in tracer.introductions:
        quote = tracer.uses[index].turn
        saying[quote] = saying[quote] or named
        tracer.merge(named.root, _root(saying[quote]))
    saying = list(map(_root, saying))
    partners = [_partner(speech, saying, quote) for quote in range(len(speech))]
    _name_narrator(tracer, saying, partners)
    _name_parents(tracer, partners)
    for index, use in enumerate(tracer.uses):
        if use.quote is not None and not use.plural:
            addressee = people.get(voices[use.quote].addressee) or partners[use.quote]
            tracer.who[index] = _in_speech(tracer, index, speech[use.quote], _root(saying[use.quote]), addressee)
    tracer.settle_owners()
    return list(map(_root, saying))


def _in_speech(
    tracer: Tracer, index: int, quote: Speech, speaker: Entity | None, addressee: Entity | None
) -> Entity | None:
    """Return whom a mention in a quotation stands for, now that its speaker is known."""
    use, entity = tracer.uses[index], tracer.at(index)
    if entity is None:
        person = use.pronoun.person if use.pronoun else 2 if use.role == context.VOCATIVE else 3
        return speaker if person == 1 else addressee if person == 2 else None
    is_sure = quote.label or quote.subject and quote.end - quote.start < _SHORT
    if is_sure and entity is speaker and index in tracer.runners_up:  # "il" is not who says it
        return next((one for one in tracer.runners_up[index] if one.root is not speaker), None)
    return entity


def _root(entity: Entity | None) -> Entity | None:
    return entity and entity.root


def _partner(speech: Sequence[Speech], saying: Sequence[Entity | None], quote: int) -> Entity | None:
    """Return whom a quotation answers, else who answers it. With a third voice about, both must be one person."""

    def others(step: int) -> Iterator[Entity | None]:
        for near in range(quote + step, quote + step * (_TURNS + 1), step):
            first = min(near, near - step)
            if first < 0 or first + 1 >= len(speech) or speech[first + 1].start - speech[first].end > PAUSE:
                return
            if saying[near] is not saying[quote]:
                yield saying[near]

    before, after = list(others(-1)), list(others(1))
    if len({*before[:2], *after[:1]} - {None}) > 1 and before[:1] != after[:1]:
        return None
    return next(iter(before + after), None)


def _name_parents(tracer: Tracer, partners: Sequence[Entity | None]) -> None:
    """Take "maman" for the "Mme Roux" who is mostly being spoken to when she is called."""
    answering: dict[Entity, Counter[Entity]] = defaultdict(Counter)
    for index, use in enumerate(tracer.uses):
        if use.role == context.VOCATIVE and use.description and use.description.kind == nouns.PARENT:
            parent, partner = tracer.at(index), partners[use.turn]
            if parent and partner and partner is not parent and partner.lean * parent.lean >= 0:
                answering[parent][partner] += 1
    for parent, counts in answering.items():
        ((partner, count),) = counts.most_common(1)
        if 2 * count > counts.total() and partner.named and (count > 2 or partner.named == 2):
            tracer.merge(partner.root, parent.root)


def _name_narrator(tracer: Tracer, saying: Sequence[Entity | None], partners: Sequence[Entity | None]) -> None:
    """Give the narrator of a story told as "I" the name that others call out, if the narration hardly uses it."""
    narrator = tracer.narrator.root
    if narrator.named:
        return
    calls, told = Counter[Entity](), Counter[Entity | None]()
    for index, use in enumerate(tracer.uses):
        entity = tracer.at(index)
        if use.quote is None:
            told[entity if use.is_name or entity is narrator else None] += 1
        elif entity and use.is_name and use.role == context.VOCATIVE:
            calls[entity] += -2 if saying[use.quote] is narrator else 2 if partners[use.quote] is narrator else 1
    for entity, count in calls.most_common() if told[narrator] > _TOLD_AS_I * told.total() else ():
        if count >= _CALLS and _CALLS_PER_NAMING * told[entity] <= count and not entity.plural:
            tracer.merge(entity, narrator)
            break
