"""Take from the writer what is felt in speech, and give it to the speaker, or to nobody if they are unknown."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from emo_helpers.annotator.characters import context
from emo_helpers.annotator.characters.cast import WRITER
from emo_helpers.annotator.characters.context import Use
from emo_helpers.annotator.characters.entities import Entity
from emo_helpers.annotator.characters.feelings import sentence_at
from emo_helpers.annotator.characters.quotes import Speech
from emo_helpers.annotator.characters.tracing import Tracer
from emo_helpers.document import Document, Experiencer, Sentence
from emo_helpers.labels import EMOTIONS, NO_EMOTION, with_an_emotion

_REACH = 200  # characters from a unit within which the speaker's "je" is sought


def repointed(
    document: Document, tracer: Tracer, speech: Sequence[Speech], saying: Sequence[Entity | None]
) -> Document:
    """Return the document with the units in speech that were the writer's, or displayed and nobody's, re-pointed."""
    speakers = _Speakers(document, tracer, speech, saying)
    writer = next((i for i, who in enumerate(document.experiencers) if who.start is None and who.text == WRITER), None)
    units = []
    moved: dict[int, set[str]] = defaultdict(set)  # by sentence, the emotions of the units that leave the writer
    kept: dict[int, set[str]] = defaultdict(set)  # and of those that stay
    for unit in document.units:
        if unit.mode == "displayed" if unit.experiencer is None else unit.experiencer == writer:
            number, emotions = sentence_at(document, unit.start), () if unit.denied else unit.categories
            if (quote := speakers.quote_in(unit.start, unit.end)) is not None:
                use = speakers.saying_i(quote, number, unit.start) or speakers.nearest(quote, unit.start)
                unit = replace(unit, experiencer=speakers.experiencer(use, emotions))
                moved[number].update(emotions)
            elif unit.experiencer is not None:
                kept[number].update(emotions)
        units.append(unit)

    def without_speech(number: int, sentence: Sentence) -> Sentence:
        if not sentence.writer or (quote := speakers.quote_in(sentence.start, sentence.end)) is None:
            return sentence
        own = kept.get(number, set())
        if without_unit := [name for name in sentence.writer if name not in own | moved[number]]:
            speakers.experiencer(speakers.saying_i(quote, number, sentence.start), without_unit)
        return replace(sentence, writer=[name for name in sentence.writer if name in own])

    sentences = [without_speech(*pair) for pair in enumerate(document.sentences)]
    experiencers = speakers.experiencers
    left = {name for names in (*kept.values(), *(one.writer or () for one in sentences)) for name in names}
    if writer is not None and (kept or left or tracer.narrator.root in speakers.mentions):
        who = experiencers[writer]
        experiencers[writer] = _feeling(who, [name for name in who.emotions if name in left], document.lang)
    elif writer is not None:
        del experiencers[writer]
        units = [replace(one, experiencer=i - 1) if (i := one.experiencer or 0) > writer else one for one in units]
    return replace(document, sentences=sentences, units=units, experiencers=experiencers)


class _Speakers:
    """Finds a mention of a quotation's speaker, and makes an experiencer of it."""

    def __init__(
        self, document: Document, tracer: Tracer, speech: Sequence[Speech], saying: Sequence[Entity | None]
    ) -> None:
        self._document, self._uses, self._saying = document, tracer.uses, saying
        self._spoken = context.stretches(speech)
        self.experiencers = list(document.experiencers)
        self._numbers = {(who.start, who.end): number for number, who in enumerate(self.experiencers)}
        self.mentions: dict[Entity | None, list[Use]] = {}
        for index, use in enumerate(tracer.uses):
            if entity := tracer.at(index):
                self.mentions.setdefault(entity, []).append(use)

    def quote_in(self, start: int, end: int) -> int | None:
        """Return the quotation whose speech overlaps a span, if one does."""
        place = bisect_left(self._spoken, (end,)) - 1
        return self._spoken[place][2] if place >= 0 and self._spoken[place][1] > start else None

    def saying_i(self, quote: int, sentence: int, place: int) -> Use | None:
        """Return the speaker's "je", "my" or "we" that is nearest to a place in a sentence."""
        near = (self._uses[index] for index in context.within(self._uses, place - _REACH, place + _REACH))
        own = (use for use in near if (use.quote, use.sentence) == (quote, sentence))
        return _nearest((use for use in own if use.pronoun and use.pronoun.person == 1), place)

    def nearest(self, quote: int, place: int) -> Use | None:
        """Return the speaker's mention that is nearest to a place."""
        own = self.mentions.get(self._saying[quote], [])
        after = bisect_left(own, place, key=lambda use: use.start)
        return _nearest(own[max(after - 1, 0) : after + 1], place)

    def experiencer(self, use: Use | None, emotions: Sequence[str]) -> int | None:
        """Return the index of a mention's experiencer, who now feels these emotions too."""
        if not use:
            return None
        number = self._numbers.setdefault((use.start, use.end), len(self.experiencers))
        if number == len(self.experiencers):
            self.experiencers.append(Experiencer(use.start, use.end, self._document.text[use.start : use.end], [], []))
        who = self.experiencers[number]
        self.experiencers[number] = _feeling(who, [*who.emotions, *emotions], self._document.lang)
        return number


def _nearest(uses: Iterable[Use], place: int) -> Use | None:
    return min(uses, key=lambda use: abs(use.start - place), default=None)


def _feeling(who: Experiencer, emotions: Sequence[str], lang: str) -> Experiencer:
    """Return an experiencer with these emotions. English lists them in a set order, or else "no emotion"."""
    if lang == "fr":
        return replace(who, emotions=list(dict.fromkeys(emotions)))
    felt = with_an_emotion(name for name in emotions if name != NO_EMOTION)
    return replace(who, emotions=[name for name in EMOTIONS if name in felt])
