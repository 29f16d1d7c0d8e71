"""Read a text's mentions in order, and say whom each stands for. "Je" and "tu" in speech wait for the speakers."""

from collections.abc import Callable, Sequence
from itertools import islice

from emo_helpers.annotator.characters import context, names, nouns, pronouns, ranking, ties
from emo_helpers.annotator.characters.cast import Cast
from emo_helpers.annotator.characters.context import Use
from emo_helpers.annotator.characters.descriptions import Holder, Holders
from emo_helpers.annotator.characters.entities import LEAN, SURE, Entity

LIKELY = 0.15  # below this probability, a pronoun is nobody's
STAY = 5  # sentences for which each mention keeps someone in mind
SCENE = 30  # sentences for which "l'homme" is still the same man
MOMENT = 4  # if he was not brought in as "un homme"
_MEMORY = 40  # people, the latest first, among whom candidates are sought

Chances = Callable[[Use, Sequence[Entity], str], list[float]]


class Tracer:
    """`who[i]` is whom `uses[i]` stands for, or None. People may merge later, so look at an entity's `root`."""

    def __init__(self, text: str, uses: list[Use], lang: str, cast: Cast, chances: Chances = ranking.chances) -> None:
        self.text, self.uses, self.lang, self.chances = text, uses, lang, chances
        people = {name: Entity(named=1, imposed=name) for name in {*cast.name_of.values(), cast.narrator} if name}
        self.narrator = people[cast.narrator] if cast.narrator else Entity()
        self.imposed = {words: people[name] for words, name in cast.name_of.items()}
        proper = {words: self.imposed[words] for words in sorted(cast.proper) if nouns.name(words, lang).words}
        self.named = names.group(uses, proper, lang) if any(use.is_name for use in uses) else {}
        self.holders = Holders()
        self.who: list[Entity | None] = []
        self.owned: list[tuple[int, int, Holder]] = []  # "ma mère" in speech: the mention, its owner, and a guess
        self.introductions: list[tuple[int, Entity]] = []  # "je m'appelle Léa" in speech: the pronoun, and Léa
        self.runners_up: dict[int, list[Entity]] = {}  # for "il" in speech, which may turn out to be the speaker
        self._recent: tuple[dict[Entity, None], dict[Entity, None]] = ({}, {})  # singular and plural, the latest last
        for alias, imposed in self.imposed.items():  # with "la directrice" comes "notre directrice"
            read = nouns.description(alias, lang)
            if alias not in proper and read.kind != nouns.GENERAL and read.determiner <= nouns.DEFINITE:
                self.holders.note(read.head, Holder(imposed), read.mark, None, 0)
        self._next_names: dict[Use, Use | None] = {}
        for use in reversed(uses):
            if use.is_name:
                named = self._named(use)
                self._next_names[use], named.next_name = named.next_name, use
                named.namings += 1
                named.deeds += use.quote is None and use.role in context.SUBJECTS
                named.placings += ties.may_be_a_place(text, use)
        for index, use in enumerate(uses):
            find = self._pronoun if use.pronoun else self._description if use.description else self._name
            entity = find(index, use)
            self.who.append(entity)
            if entity and entity is not self.narrator.root and (entity.last or not use.pronoun):
                entity.see(use)
                recent = self._recent[entity.plural]
                recent.pop(entity, None)
                recent[entity] = None

    def at(self, index: int) -> Entity | None:
        """Return whom a mention stands for, as far as is known."""
        entity = self.who[index]
        return entity and entity.root

    def merge(self, kept: Entity, other: Entity | None) -> None:
        """Make one person of two, unless the other has a name of their own."""
        is_free = other is not None and other is not kept and not other.named and other.plural == kept.plural
        if other and is_free and other.lean * kept.lean > -SURE * SURE:
            kept.absorb(other)
            self._recent[other.plural].pop(other, None)

    def _pronoun(self, index: int, use: Use) -> Entity | None:
        assert use.pronoun
        person, case = use.pronoun[:2]
        if person != 3:
            return self.narrator.root if person == 1 and use.quote is None and not use.plural else None
        if case == pronouns.RELATIVE or (case == pronouns.REFLEXIVE and not use.gender and not use.plural):
            return self.at(index - 1) if index and self.uses[index - 1].sentence == use.sentence else None
        if candidates := self._candidates(use):
            chances = self.chances(use, candidates, self.lang)
            if use.quote is not None:
                ranked = sorted(zip(chances, candidates, strict=True), key=lambda pair: -pair[0])
                self.runners_up[index] = [entity for chance, entity in ranked[1:3] if chance >= LIKELY / 5]
            if (best := max(chances)) >= LIKELY:
                return candidates[chances.index(best)]
        return self._announced(index, use)

    def _announced(self, index: int, use: Use) -> Entity | None:
        """Return the subject of "Quand elle rentre, Léa pleure" for its pronoun."""
        if use.role == context.SUBORDINATE and (not index or self.uses[index - 1].sentence < use.sentence):
            for later in self.uses[index + 1 : index + 5]:
                if later.is_name and later.sentence == use.sentence and later.role == context.LATER_SUBJECT:
                    entity = self._named(later).root
                    return entity if LEAN[use.gender] * entity.lean >= 0 and entity.plural == use.plural else None
        return None

    def _candidates(self, use: Use) -> list[Entity]:
        """Return the latest people who fit a pronoun's gender and number. Passers-by are soon forgotten."""
        recent = self._recent[use.plural]
        candidates, forgotten = [], []
        for entity in islice(reversed(recent), _MEMORY):
            assert entity.last
            if use.sentence - entity.last.sentence > STAY * (entity.count + 2 * bool(entity.named)):
                forgotten.append(entity)
            elif entity.may_be(use):
                candidates.append(entity)
                if len(candidates) == ranking.MAX_CANDIDATES:
                    break
        for entity in forgotten:
            del recent[entity]
        return candidates

    def _named(self, use: Use) -> Entity:
        if use.words in self.imposed:
            return self.imposed[use.words]
        options = self.named[use.words]
        return options[0] if len(options) == 1 else max(options, key=lambda one: one.last.start if one.last else -1)

    def _name(self, index: int, use: Use) -> Entity:
        entity = self._named(use).root
        entity.next_name = self._next_names[use]
        entity.spelling = entity.spelling or " ".join(self.text[use.start : use.end].split())
        earlier = self.uses[index - 1]
        if index and (
            ties.is_named(self.text, earlier, use) or ties.is_apposed(self.text, self.uses, index - 1, index)
        ):
            if earlier.pronoun and earlier.pronoun.person == 1 and earlier.quote is not None:
                self.introductions.append((index - 1, entity))
            self.merge(entity, self.at(index - 1))
            if not earlier.is_name:
                self.who[index - 1] = entity
        name = nouns.name(use.words, self.lang)
        if len(name.words) == 1 and not entity.count:  # "Loup" is "le loup"
            self._bind(entity, nouns.description(name.words[0], self.lang), use, None, len(self.text))
        if phrase := ties.noun_before(self.text, use) or name.title:
            read = nouns.description(pronouns.plain(phrase), self.lang)
            owner = self._owner(index)[0]
            if owner or read.kind not in (nouns.GENERAL, nouns.PARENT) and read.head not in nouns.CIVIL:
                self._bind(entity, read, use, owner, SCENE)
        return entity

    def _bind(self, entity: Entity, read: nouns.Description, use: Use, owner: Entity | None, reach: int) -> None:
        """Let a noun describe someone from now on, and take for them whoever it described within `reach` sentences."""
        noun = _noun(read, use, owner)
        holder = self.holders.find(noun, read, owner, True)
        if holder and use.sentence - holder.sentence <= reach and read.kind != nouns.GENERAL:
            self.merge(entity, holder.entity.root)
        is_same = holder and holder.entity.root is entity
        self.holders.note(noun, holder if holder and is_same else Holder(entity), read.mark, owner, use.sentence)
        entity.heads.add(read.head)

    def _owner(self, index: int) -> tuple[Entity | None, int | None]:
        """Return whose someone is, if that is known yet, and the mention that says so."""
        place = ties.owner(self.text, self.uses, index)
        if place is None or place < index:
            owner = None if place is None else self.at(place)
        elif (later := self.uses[place]).description:
            holder = self.holders.find(_noun(later.description, later, None), later.description, None, True)
            owner = holder.entity.root if holder else None
        else:
            owner = None if later.pronoun else self._named(later).root
        return None if owner and owner.plural else owner, place

    def _description(self, index: int, use: Use) -> Entity | None:
        read = use.description
        assert read
        if use.words in self.imposed:
            return self.imposed[use.words]
        owner, place = self._owner(index)
        before = index - 1 - (place == index - 1)
        if before >= 0 and self.uses[before].sentence == use.sentence:
            is_predicate = ties.is_predicate(self.text, self.uses[before], use)
            if is_predicate and read.determiner in (nouns.INDEFINITE, nouns.BARE):
                return None  # "Léa est une artiste" brings nobody in
            if (is_predicate or ties.is_apposed(self.text, self.uses, before, index)) and (same := self.at(before)):
                self._bind(same, read, use, owner, SCENE * (read.determiner != nouns.INDEFINITE))
                return same
        noun = _noun(read, use, place)
        holder = self.holders.find(noun, read, owner, place is not None and not self.uses[place].pronoun)
        known = holder and holder.entity.root
        if use.role == context.VOCATIVE and read.kind != nouns.PARENT and not (known and read.kind == nouns.SPECIFIC):
            return None  # "mon ami" is whoever is spoken to
        earlier = None
        if read.determiner == nouns.INDEFINITE:
            if read.kind == nouns.GENERAL or read.is_another or known and known.named:
                holder = None
        elif holder and known and read.kind == nouns.GENERAL and place is None:
            is_same = use.sentence - holder.sentence <= (SCENE if holder.is_introduced else MOMENT)
            earlier, holder = known, holder if is_same else None
        if not holder:
            lean = SURE * LEAN[read.gender] or LEAN[use.gender]
            entity = Entity(lean, use.plural, earlier=earlier)
            holder = Holder(entity, is_introduced=read.determiner == nouns.INDEFINITE)
        self.holders.note(noun, holder, read.mark, owner, use.sentence)
        if place is not None and not owner and use.quote is not None:
            self.owned.append((index, place, holder))
            holder.times -= 1  # it is only a guess
        if owner:
            owners = holder.entity.root.owners
            owners[owner] = owners.get(owner, 0) + 1
        return holder.entity.root

    def settle_owners(self) -> None:
        """Once "ma" and "ta" are known, give "ma mère" to the speaker's mother, if the guess was someone else's."""
        for index, place, guess in self.owned:
            use, owner = self.uses[index], self.at(place)
            assert use.description
            if not owner or owner.plural:
                continue
            noun, guessed = _noun(use.description, use, place), guess.entity.root
            holder = self.holders.find(noun, use.description, owner, False, guess)
            holder = holder or Holder(Entity(guessed.lean, use.plural))
            self.holders.note(noun, holder, use.description.mark, owner, use.sentence)
            for later in range(index, min(index + _MEMORY, len(self.uses))):
                is_its = later == index or self.uses[later].pronoun and self.uses[later].quote == use.quote
                if is_its and self.at(later) is guessed:
                    self.who[later] = holder.entity


def _noun(read: nouns.Description, use: Use, owner: object) -> str:
    """Return the key of a noun. "Sa femme" is not "la femme", nor "les souris" "la souris"."""
    return read.head + "'s" * (read.kind == nouns.GENERAL and owner is not None) + "+" * use.plural
