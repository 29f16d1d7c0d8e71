"""Credit each emotion to someone, and take from the writer what is felt in speech."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from emo_helpers.annotator.characters import context
from emo_helpers.annotator.characters.cast import WRITER
from emo_helpers.annotator.characters.entities import Entity
from emo_helpers.annotator.characters.tracing import Tracer
from emo_helpers.document import Document, Experiencer, Feeling, Sentence, Unit
from emo_helpers.labels import EMOTIONS, NO_EMOTION, with_an_emotion

_AND = re.compile(r",\s+|,?\s+(?:et|and)\s+")


class Feelings:
    """A document's sentences, units and experiencers once speech is heeded, and who each experiencer is.

    `spoken` holds the start, end and quotation of each stretch of speech, and `saying` each quotation's speaker.
    """

    def __init__(
        self,
        document: Document,
        tracer: Tracer,
        spoken: Sequence[tuple[int, int, int]],
        saying: Sequence[Entity | None],
    ) -> None:
        self._document, self._tracer, self._spoken, self._saying = document, tracer, spoken, saying
        self._ends = [use.end for use in tracer.uses]
        self._starts = [sentence.start for sentence in document.sentences]
        self._places: dict[Entity, list[int]] = defaultdict(list)  # each one's mentions, filled if there is speech
        self.sentences, self.units, self.experiencers = document.sentences, document.units, list(document.experiencers)
        self.people = [self._people(who) for who in self.experiencers]  # several for "Léa et Tom"
        self.felt: dict[Entity, dict[Feeling, None]] = defaultdict(dict)
        self._writer = next(
            (i for i, who in enumerate(self.experiencers) if who.start is None and who.text == WRITER), None
        )
        pointed = {(unit.experiencer, name) for unit in self.units if not unit.denied for name in unit.categories}
        for number, who in enumerate(self.experiencers):
            if who.start is not None:
                self._credit(number, who.start, [name for name in who.emotions if (number, name) not in pointed])
        if spoken:
            self._heed_speech()
        for unit in self.units:
            if unit.experiencer is not None and not unit.denied:
                self._credit(unit.experiencer, unit.start, unit.categories)
        if self._writer is not None:
            for sentence in self.sentences:
                self._credit(self._writer, sentence.start, sentence.writer or ())

    def _credit(self, experiencer: int, place: int, emotions: Sequence[str]) -> None:
        for name in emotions:
            if name != NO_EMOTION:
                for entity in self.people[experiencer]:
                    self.felt[entity][Feeling(self._sentence(place), name)] = None

    def _sentence(self, place: int) -> int:
        return max(bisect_right(self._starts, place) - 1, 0)

    def _within(self, start: int, end: int) -> range:
        """Return the indices of the mentions that overlap a span."""
        uses = self._tracer.uses
        first = last = bisect_right(self._ends, start)
        while last < len(uses) and uses[last].start < end:
            last += 1
        return range(first, last)

    def _people(self, who: Experiencer) -> list[Entity]:
        tracer, uses = self._tracer, self._tracer.uses
        if who.start is None or who.end is None:
            return [tracer.narrator.root] if who.text == WRITER else []
        inside = list(self._within(who.start, who.end))
        if len(inside) > 1 and uses[inside[0]].start == uses[inside[1]].start and who.end <= uses[inside[0]].end:
            inside = inside[:1]  # "sa" alone, in "sa mère"
        inside = [
            index for index in inside if uses[index].role != context.POSSESSOR and not _is_own(tracer, index)
        ] or inside
        if not inside:
            return []
        use = uses[inside[0]]
        if use.pronoun and use.pronoun.person == 1 and use.plural:  # whoever says "we" is one of them
            found = [tracer.narrator.root if use.quote is None else self._saying[use.quote]]
        else:
            found = [tracer.at(inside[0])]
        for earlier, later in zip(inside, inside[1:], strict=False):
            if not _AND.fullmatch(tracer.text, uses[earlier].end, uses[later].start):
                break
            found.append(tracer.at(later))
        return list(filter(None, found))

    def _quote(self, start: int, end: int) -> int | None:
        """Return the quotation whose speech overlaps a span, if one does."""
        place = bisect_left(self._spoken, (end,)) - 1
        return self._spoken[place][2] if place >= 0 and self._spoken[place][1] > start else None

    def _heed_speech(self) -> None:
        tracer = self._tracer
        for index in range(len(tracer.uses)):
            if entity := tracer.at(index):
                self._places[entity].append(index)
        self._numbers = {(who.start, who.end): number for number, who in enumerate(self.experiencers)}
        self.units = [self._moved(unit) for unit in self.units]
        if self._writer is None:
            return
        kept = defaultdict[int, set[str]](set)  # by sentence, the emotions of the writer's units
        for unit in self.units:
            if unit.experiencer == self._writer:
                kept[self._sentence(unit.start)].update(() if unit.denied else unit.categories)
        self.sentences = [self._without_speech(one, kept.get(i, set())) for i, one in enumerate(self.sentences)]
        left = set().union(*kept.values(), *(sentence.writer or () for sentence in self.sentences))
        if kept or left or self._places.get(tracer.narrator.root):
            writer = self.experiencers[self._writer]
            self.experiencers[self._writer] = self._feeling(writer, [name for name in writer.emotions if name in left])
            return
        gone, self._writer = self._writer, None
        del self.experiencers[gone], self.people[gone]
        self.units = [
            unit
            if unit.experiencer is None or unit.experiencer < gone
            else replace(unit, experiencer=unit.experiencer - 1)
            for unit in self.units
        ]

    def _moved(self, unit: Unit) -> Unit:
        """Give the speaker a unit in speech that was the writer's, or that is displayed and nobody's."""
        is_speakers = unit.mode == "displayed" if unit.experiencer is None else unit.experiencer == self._writer
        quote = self._quote(unit.start, unit.end) if is_speakers else None
        if quote is None:
            return unit
        return replace(unit, experiencer=self._speaker(quote, unit.start, () if unit.denied else unit.categories))

    def _without_speech(self, sentence: Sentence, kept: set[str]) -> Sentence:
        """Give the speaker what the writer was said to feel in a sentence with speech, but for the `kept` emotions."""
        if not sentence.writer or (quote := self._quote(sentence.start, sentence.end)) is None:
            return sentence
        own = self._units_of(sentence)
        loose = [name for name in sentence.writer if name not in kept and name not in own]
        if loose and (number := self._speaker(quote, sentence.start, loose)) is not None:
            self._credit(number, sentence.start, loose)
        return replace(sentence, writer=[name for name in sentence.writer if name in kept])

    def _units_of(self, sentence: Sentence) -> set[str]:
        """Return the emotions of the units that were the writer's in a sentence."""
        units = self._document.units
        first, last = (
            bisect_left(units, place, key=lambda unit: unit.start) for place in (sentence.start, sentence.end)
        )
        theirs = (unit for unit in units[first:last] if unit.experiencer == self._writer and not unit.denied)
        return {name for unit in theirs for name in unit.categories}

    def _speaker(self, quote: int, place: int, emotions: Sequence[str]) -> int | None:
        """Return an experiencer for a quotation's speaker, who now feels `emotions` too: their nearest mention."""
        tracer, speaker = self._tracer, self._saying[quote]
        sentence = self.sentences[self._sentence(place)]
        options = [
            index
            for index in self._within(max(sentence.start, place - 200), min(sentence.end, place + 200))
            if (use := tracer.uses[index]).quote == quote and use.pronoun and use.pronoun.person == 1
        ]
        if not options and speaker and (places := self._places.get(speaker)):
            after = bisect_left(places, place, key=self._ends.__getitem__)
            options = places[max(after - 1, 0) : after + 1]
        if not options:
            return None
        use = min((tracer.uses[index] for index in options), key=lambda use: abs(use.start - place))
        number = self._numbers.setdefault((use.start, use.end), len(self.experiencers))
        if number == len(self.experiencers):
            who = Experiencer(use.start, use.end, tracer.text[use.start : use.end], [], [])
            if self._writer is not None:  # the network's scores for whoever says "I"
                writer = self.experiencers[self._writer]
                who = replace(who, scores=writer.scores and dict(writer.scores))
            self.experiencers.append(who)
            self.people.append([speaker] if speaker else [])
        who = self.experiencers[number]
        self.experiencers[number] = self._feeling(who, [*who.emotions, *emotions])
        return number

    def _feeling(self, who: Experiencer, emotions: Sequence[str]) -> Experiencer:
        """Return an experiencer with these emotions. English lists them in a set order, or else "no emotion"."""
        if self._document.lang == "fr":
            return replace(who, emotions=list(dict.fromkeys(emotions)))
        felt = with_an_emotion(name for name in emotions if name != NO_EMOTION)
        return replace(who, emotions=[name for name in EMOTIONS if name in felt])


def _is_own(tracer: Tracer, index: int) -> bool:
    """Say whether a mention is the possessive that opens the next."""
    return index + 1 < len(tracer.uses) and tracer.uses[index].start == tracer.uses[index + 1].start
