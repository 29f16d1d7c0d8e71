"""Find who speaks and to whom, and so whom "je" and "tu" stand for in speech."""

from collections import Counter
from collections.abc import Iterator, Sequence

from emo_helpers.annotator.characters import context, speakers
from emo_helpers.annotator.characters.entities import LEAN, Entity
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.quotes import Speech
from emo_helpers.annotator.characters.tracing import Tracer

PAUSE = 600  # characters of narration that end a conversation
_TURNS = 4  # quotations on each side among which a speaker's partner is sought
_CALLS = 2  # times that the narrator must be called by a name for it to be theirs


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
    partners = [_partner(speech, saying, quote) for quote in range(len(speech))]
    _name_narrator(tracer, partners)
    for index, use in enumerate(tracer.uses):
        if use.quote is None or use.plural or tracer.who[index]:
            continue
        if use.pronoun and use.pronoun.person == 1:
            tracer.who[index] = saying[use.quote]
        elif use.pronoun.person == 2 if use.pronoun else use.role == context.VOCATIVE:
            tracer.who[index] = people.get(voices[use.quote].addressee) or partners[use.quote]
    tracer.settle_owners()
    return list(map(_root, saying))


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


def _name_narrator(tracer: Tracer, partners: Sequence[Entity | None]) -> None:
    """Give the narrator the name by which others call them, if the narration hardly uses it."""
    narrator = tracer.narrator.root
    if narrator.named or narrator not in partners:
        return
    calls, told = Counter[Entity](), Counter[Entity]()
    for index, use in enumerate(tracer.uses):
        if use.is_name and (entity := tracer.at(index)):
            if use.quote is None:
                told[entity] += 1
            elif use.role == context.VOCATIVE and partners[use.quote]:
                calls[entity] += 1 if partners[use.quote] is narrator else -1
    for entity, count in calls.most_common(3):
        if count >= _CALLS and 5 * told[entity] <= count:
            tracer.merge(entity, narrator)
            break
