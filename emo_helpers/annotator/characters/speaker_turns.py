"""Group quotations into turns, and note who appears in them and in the narration round them."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from emo_helpers.annotator.characters import nouns
from emo_helpers.annotator.characters.entities import LEAN
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.pronouns import POSSESSIVE, PRONOUNS, SUBJECT, Gender, plain
from emo_helpers.annotator.characters.quotes import Speech
from emo_helpers.annotator.splitting import Span

STOP = re.compile(r"[.!?…]|\n\s*\n")
# The word before a mention makes it a subject, the one turned to, or the one called. So does a punctuation mark.
_BEFORE_SUBJECT = re.compile(
    r"|and|but|then|so|when|while|as|now|last|length|still|poor|old|young|little|\w+ly|et|mais|puis|alors|quand|lorsque"
)
_BEFORE_OBJECT = re.compile("to|at|towards?|upon|asked|told|addressing|à|vers|regarda(?:nt)?")
_BEFORE_CALL = re.compile(
    "|oh?|ah|dear|my|little|poor|good|hello|hi|hey|you|ô|cher|chère|mon|ma|petite?|pauvre|bonjour|salut|merci"
)
_PREPOSITION = re.compile(r"d[eu]|d['’]?|avec|chez|par|pour|sur|of|with|for|from|by|on|in")
_RELATIVE = re.compile(r",?\s++(?:qui|who)\b")
_VERB = re.compile(r"\s++(?:had|was|\w{2,}ed|[sn]e|lui|[sn]['’]\w+|\w+(?:ait|it|ut|int)|(?!cela|la\b)[a-zà-ÿ]{3,}a)\b")
_VOICE_OF = re.compile(r"(?<=voix)\s++d|(?<=voice)\s++of\b")
_CALLED = re.compile(r"""\s*+(?:[,.;:!?…—–»”"]|--|['’](?!s)|\Z)""")
_VOICE = re.compile(r"\b(?:voice|voix|some(?:one|body)|un)\Z")  # subjects that name nobody


class Role(NamedTuple):
    """A character in the narration: as subject, as the one turned to, or otherwise."""

    start: int
    character: int
    role: str
    sentence: int
    mention: Mention


@dataclass
class Turn:
    """Quotations of one paragraph that have one speaker. `start` and `end` take in the narration round them."""

    quotes: list[int]
    start: int
    end: int
    tag: int | None  # indexes the mentions
    speaker: int | None = None  # if its tag settles it
    noun: str = ""  # the kind of description in its tag, if that may stand for someone known otherwise
    terms: list[str] = field(default_factory=list)  # the words by which it addresses people
    called: list[int] = field(default_factory=list)  # characters addressed by name
    named: list[int] = field(default_factory=list)  # characters spoken of
    called_as: Gender = None  # "sir", "madame"
    gap: str = "far"  # what lies between the last turn and this one
    links: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))  # to the last turn, and the one before
    subject: tuple[str, Mention] | None = None  # the narration's nearest pronoun subject, after where it is
    cues: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


def is_i(text: str, span: Span) -> bool:
    """Say whether the subject of a tag is the narrator."""
    return plain(text[slice(*span)]) in ("i", "je", "j'")


def subject_of(text: str, quote: Speech, mentions: Sequence[Mention], starts: Sequence[int]) -> int | None:
    """Return the index of the mention that a quotation's label or tag names."""
    if not (span := quote.label or quote.subject):
        return None
    i = bisect_left(starts, span[1]) - 1
    if _VOICE_OF.match(text, span[1]) and i + 1 < len(starts) and starts[i + 1] <= span[1] + 5:
        return i + 1
    if i < 0 or mentions[i].end <= span[0]:
        return None
    while i and mentions[i - 1].end > span[0] and mentions[i - 1].kind != "pronoun":
        i -= 1
    is_owner = text.startswith(("'s", "’s"), mentions[i].end) and i + 1 < len(starts)  # "said Mary's mother"
    return i + (is_owner and starts[i + 1] <= mentions[i].end + 4)


class Dialogue:
    """The turns of a text's quotations, none of which has a label."""

    def __init__(
        self,
        text: str,
        quotes: Sequence[Speech],
        mentions: Sequence[Mention],
        characters: Sequence[int | None],
        lang: str,
    ) -> None:
        self.text, self.quotes, self.mentions, self.characters, self.lang = text, quotes, mentions, characters, lang
        self.starts = [mention.start for mention in mentions]
        self.spoken = [[i for span in quote.spoken for i in self._between(*span)] for quote in quotes]
        self.narrators: set[int] = set()
        self.roles = list(self._narration())
        self.places = [role.start for role in self.roles]
        self.sizes = Counter(characters)
        self.turns = self._turns()
        self._describe_characters()
        for turn in self.turns:
            turn.noun = self._noun(turn.tag)
            turn.speaker = None if turn.noun else self._settled(turn.tag)
            self._listen(turn)

    def _between(self, start: int, end: int) -> range:
        return range(bisect_left(self.starts, start), bisect_left(self.starts, end))

    def told(self, start: int, end: int) -> list[Role]:
        """Return the characters of the narration between two places."""
        return self.roles[bisect_left(self.places, start) : bisect_left(self.places, end)]

    def _settled(self, tag: int | None) -> int | None:
        """Return the speaker if a tag leaves no doubt, as a name, a description and "I" do."""
        if tag is None:
            return None
        mention = self.mentions[tag]
        return self.characters[tag] if mention.kind != "pronoun" or is_i(self.text, mention[:2]) else None

    def _noun(self, tag: int | None) -> str:
        """Say how loose a tag's description is. "A stranger" and "the wolf" are nobody else."""
        if tag is None or (mention := self.mentions[tag]).kind != "description" or mention.plural:
            return ""
        read = nouns.description(plain(self.text[mention.start : mention.end]), self.lang)
        if read.determiner == nouns.INDEFINITE or read.head in nouns.CREATURES or self.characters[tag] is None:
            return ""
        if read.kind == nouns.GENERAL:
            return "a child" if read.age == nouns.YOUNG else "a general noun"
        return "kin" if read.kind in (nouns.PARENT, nouns.RELATIVE) else "a noun"

    def _narration(self) -> Iterator[Role]:
        text, spoken, pronouns = self.text, {i for inside in self.spoken for i in inside}, PRONOUNS[self.lang]
        sentence = last = 0
        for i, (mention, who) in enumerate(zip(self.mentions, self.characters, strict=True)):
            if who is None or i in spoken:
                continue
            start, end = mention[:2]
            sentence += bool(STOP.search(text, last, start))
            last = end
            if pronoun := mention.kind == "pronoun" and pronouns.get(plain(text[start:end])):
                if pronoun.person == 1 and not pronoun.plural:
                    self.narrators.add(who)
                role = "subject" if pronoun.case == SUBJECT else "other" if pronoun.case >= POSSESSIVE else "object"
            elif _BEFORE_SUBJECT.fullmatch(word := _word_before(text, start)) or _RELATIVE.match(text, end):
                role = "subject"
            elif _BEFORE_OBJECT.fullmatch(word):
                role = "addressee"
            else:
                role = "subject" if _VERB.match(text, end) and not _PREPOSITION.fullmatch(word) else "other"
            yield Role(start, who, role, sentence, mention)

    def _turns(self) -> list[Turn]:
        turns: list[Turn] = []
        for number, quote in enumerate(self.quotes):
            tag = subject_of(self.text, quote, self.mentions, self.starts)
            if tag is not None and _VOICE.search(self.text, *self.mentions[tag][:2]):
                tag = None
            start, end = quote.paragraph
            if turns and (last := turns[-1]).end > quote.start:
                if self._goes_on(last, quote, tag):
                    last.quotes.append(number)
                    last.end = end
                    last.tag = tag if last.tag is None or self._settled(tag) is not None else last.tag
                    continue
                earlier = self.quotes[number - 1].end  # the narration between them is cut after its first sentence
                stop = STOP.search(self.text, earlier, quote.start) if last.tag is not None else None
                last.end = start = stop.end() if stop else earlier
            turns.append(Turn([number], start, end, tag))
        return turns

    def _goes_on(self, turn: Turn, quote: Speech, tag: int | None) -> bool:
        """Say whether a quotation has the speaker of the one before it in its paragraph."""
        last = self.quotes[turn.quotes[-1]]
        if tag is not None and turn.tag is not None:
            one, other = self.mentions[turn.tag], self.mentions[tag]
            if other.kind == "pronoun" and other.gender and other[3:] == one[3:] and quote.start - last.end < 200:
                return True
            return self.characters[tag] is not None and self.characters[tag] == self.characters[turn.tag]
        if quote.start - last.end < 4:
            return False
        subjects = [role for role in self.told(last.end, quote.start) if role.role == "subject"]
        if turn.tag is None or not subjects:
            return quote.start - last.end < 400
        own = self.characters[turn.tag]
        return subjects[-1].mention.kind == "pronoun" or any(
            role.character == own for role in subjects if role.sentence == subjects[-1].sentence
        )

    def _describe_characters(self) -> None:
        """Note each character's gender, and the cues that are `known` of them throughout the text."""
        votes: Counter[int] = Counter()
        self.known: defaultdict[int, list[str]] = defaultdict(list)
        self.naming: defaultdict[int, str] = defaultdict(lambda: "nameless")
        for (start, end, kind, gender, plural), who in zip(self.mentions, self.characters, strict=True):
            if who is None:
                continue
            if kind == "name":
                name = nouns.name(plain(self.text[start:end]), self.lang)
                gender = name.gender or gender
                if self.naming[who] != "titled":
                    self.naming[who] = "titled" if name.title and name.status != "miss" else "named"
            votes[who] += LEAN[gender] * (1 if kind == "pronoun" else 3)
            if kind == "name" or (plural and who not in self.known):
                self.known[who] = ["has a name" if kind == "name" else "is plural"]
        self.genders = {who: "feminine" if vote > 0 else "masculine" for who, vote in votes.items() if vote}
        tags = Counter(self._settled(turn.tag) for turn in self.turns)
        for who in self.known.keys() - {role.character for role in self.roles}:
            self.known[who].append("never narrated")
        for who, count in tags.items():
            if who is not None:
                self.known[who].append("has tags" if count < 4 else "has many tags")

    def _listen(self, turn: Turn) -> None:
        """Note whom a turn addresses, and of whom it speaks."""
        for i in (i for number in turn.quotes for i in self.spoken[number]):
            start, end, kind, gender, _ = self.mentions[i]
            if kind == "pronoun":
                continue
            is_called = _CALLED.match(self.text, end) and _BEFORE_CALL.fullmatch(_word_before(self.text, start))
            if is_called:
                turn.called_as = gender or turn.called_as
                turn.terms.append(plain(self.text[start:end]))
            if (who := self.characters[i]) is not None:
                (turn.called if is_called else turn.named).append(who)


def _word_before(text: str, start: int) -> str:
    """Return the word just before a place, in lower case, or nothing after a punctuation mark."""
    before = text[max(start - 14, 0) : start].rstrip()
    return before.rsplit(None, 1)[-1].lstrip("«“‘\"'—-").lower() if before[-1:].isalnum() else ""
