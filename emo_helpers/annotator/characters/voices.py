"""Find who speaks and to whom, and so whom "je" and "tu" stand for in speech."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from emo_helpers.annotator.characters import context, nouns, speakers
from emo_helpers.annotator.characters.entities import LEAN, Entity
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.quotes import Speech
from emo_helpers.annotator.characters.speaker_turns import is_i
from emo_helpers.annotator.characters.tracing import Tracer

PAUSE = 600  # characters of narration that end a conversation
_SHORT = 300  # characters of a quotation that its speech tag surely speaks for
_TURNS = 4  # quotations on each side among which a speaker's partner is sought
_TOLD_AS_I = 0.1  # the share of the narration's mentions that are "I" in a story told by one of its characters
_CALLS, _CALLS_PER_NAMING = 2, 8  # the calls that make a name the narrator's: in all, and for each use in narration


class People(NamedTuple):
    """The mentions less nested possessives, as the tracer has read them, with a number for whom each stands for."""

    mentions: list[Mention]
    characters: list[int | None]
    entities: dict[int | None, Entity]  # by number
    places: list[int]  # each mention's index in the uses


def numbered(tracer: Tracer, speech: Sequence[Speech], flat: Sequence[Mention]) -> People:
    """Return the people among whom speakers are sought. The narrator is named first, so as to be one and not two."""
    _name_narrator(tracer, speech)
    index_of = {(use.start, use.end): index for index, use in enumerate(tracer.uses)}
    places = [index_of[mention[:2]] for mention in flat]
    uses = (tracer.uses[place] for place in places)
    mentions = [Mention(use.start, use.end, _kind(use), use.gender, use.plural) for use in uses]
    numbers: dict[Entity, int] = {}
    known = [numbers.setdefault(entity, len(numbers)) if entity else None for entity in map(tracer.at, places)]
    return People(mentions, known, dict(enumerate(numbers)), places)


def _kind(use: context.Use) -> Literal["pronoun", "name", "description"]:
    return "pronoun" if use.pronoun else "description" if use.description else "name"


def settle(tracer: Tracer, speech: Sequence[Speech], flat: Sequence[Mention]) -> list[Entity | None]:
    """Return each quotation's speaker, and complete `tracer.who`. `flat` is the mentions less nested possessives."""
    mentions, known, people, places = numbered(tracer, speech, flat)
    voices = speakers.attribute(tracer.text, speech, mentions, known, tracer.lang)
    saying = [people.get(voice.speaker) for voice in voices]
    described: dict[Entity, Counter[Entity]] = defaultdict(Counter)
    for quote, voice in enumerate(voices):  # "dit-elle" is whoever's turn it is, unless that is a man
        if voice.tag is None or not (speaker := saying[quote]):
            continue
        tag, traced = tracer.uses[places[voice.tag]], people.get(known[voice.tag])
        if tag.pronoun and LEAN[tag.gender] * speaker.lean < 0:
            saying[quote] = traced
        elif not tag.is_name:
            tracer.who[places[voice.tag]] = speaker
        if tag.description and traced and traced is not tracer.narrator.root:
            described[traced][speaker] += 1
    _name_described(tracer, described)
    for index, named in tracer.introductions:
        quote = tracer.uses[index].turn
        saying[quote] = saying[quote] or named
        tracer.merge(named.root, _root(saying[quote]))
    saying = list(map(_root, saying))
    partners = [_partner(speech, saying, quote) for quote in range(len(speech))]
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


def _name_described(tracer: Tracer, described: Mapping[Entity, Counter[Entity]]) -> None:
    """Take "the detective" for the named person who has the turn in most of his tags, unless he is the better known."""
    for entity, counts in described.items():
        ((speaker, count),) = counts.most_common(1)
        is_likely = 2 * count > counts.total() and entity.count <= count * speaker.count
        if is_likely and speaker.named and speaker not in entity.owners:
            tracer.merge(speaker.root, entity.root)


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


def _name_narrator(tracer: Tracer, speech: Sequence[Speech]) -> None:
    """Give the narrator of a story told as "I" the name that others call out, if the narration hardly uses it."""
    narrator = tracer.narrator.root
    if narrator.named:
        return
    turn_of = {start: turn for turn, start in enumerate(dict.fromkeys(quote.paragraph[0] for quote in speech))}
    tagged = (quote for quote in speech if quote.subject and is_i(tracer.text, quote.subject))
    own = {turn_of[quote.paragraph[0]] for quote in tagged}
    calls, told = Counter[Entity](), Counter[Entity | None]()
    for index, use in enumerate(tracer.uses):
        entity = tracer.at(index)
        if use.quote is None:
            told[entity if use.is_name or entity is narrator else None] += 1
        elif entity and use.is_name:
            turn = turn_of[speech[use.quote].paragraph[0]]
            if use.role == context.VOCATIVE:
                calls[entity] += -2 if turn in own else 2 if own & {turn - 1, turn + 1} else 1
            elif use.role in context.SUBJECTS:
                calls[entity] -= 1
    for entity, count in calls.most_common() if told[narrator] > _TOLD_AS_I * told.total() else ():
        if count >= _CALLS and _CALLS_PER_NAMING * told[entity] <= count and not entity.plural:
            for index, use in enumerate(tracer.uses):  # the narration does not call its teller "he"
                if use.quote is None and use.pronoun and tracer.at(index) is entity:
                    tracer.who[index] = None
            tracer.merge(entity, narrator)
            break
