"""The turns of a dialogue, and the cues that speak for or against each character as the speaker of each.

A cue is only a name. What it is worth is learned, and kept in speakers.json.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.pronouns import POSSESSIVE, PRONOUNS, SUBJECT, Gender, plain
from emo_helpers.annotator.characters.quote_tags import has_verb
from emo_helpers.annotator.characters.quotes import Speech

STRANGERS = (-1, -2)  # stand for speakers who are not among the candidates. Two, so that they too can take turns

_STOP = re.compile(r"[.!?…]|\n\s*\n")
# The word before a mention makes it a subject, the one turned to, or the one called. So does a punctuation mark.
_BEFORE_SUBJECT = re.compile(
    r"|and|but|then|so|when|while|as|now|last|length|still|poor|old|young|little|\w+ly|et|mais|puis|alors|quand|lorsque"
)
_BEFORE_OBJECT = re.compile("to|at|towards?|upon|asked|told|addressing|à|vers|regarda(?:nt)?")
_BEFORE_CALL = re.compile(
    "|oh?|ah|dear|my|little|poor|good|hello|hi|hey|you|ô|cher|chère|mon|ma|petite?|pauvre|bonjour|salut|merci"
)
_RELATIVE = re.compile(r",?\s++(?:qui|who)\b")
_VOICE_OF = re.compile(r"(?<=voix)\s++d|(?<=voice)\s++of\b")
_SILENT = re.compile(r"\b(?:silen|not|no\b|n[’']t|nodd|wait|listen|ne\b|n[’']|t(?:ut|ai[st])|hoch|attend|écout)")
_CALLED = re.compile(r"""\s*+(?:[,.;:!?…—–»”"]|--|['’](?!s)|\Z)""")
_GOES_ON = re.compile(r"\b(?:continu|add|resum|pursu|went\s+on|again|ajout|repri|poursui|encore)")
_VOICE = re.compile(r"(?:voice|voix|one|body|un)\Z")
_RECENT = 4  # characters remembered from earlier tags, and from earlier narration
_SCENE = 20  # turns
_FAR = 1500  # characters of narration after which a conversation is likely over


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
    is_settled: bool = False  # by its tag
    called: list[int] = field(default_factory=list)  # characters addressed by name
    named: list[int] = field(default_factory=list)  # characters spoken of
    called_as: Gender = None  # "sir", "madame"
    gap: str = "far"  # what lies between the last turn and this one
    links: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))  # to the last turn, and the one before
    subject: tuple[str, Mention] | None = None  # the narration's nearest pronoun subject, after where it is
    cues: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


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
        self.turns = self._turns()
        self._describe_characters()
        for number, turn in enumerate(self.turns):
            turn.is_settled = self._settles(turn.tag)
            self._listen(turn)
            self._link(number)
        self._remember("earlier", self.turns)
        self._remember("later", self.turns[::-1])
        for number, turn in enumerate(self.turns):
            if turn.is_settled:
                turn.cues[self.characters[turn.tag]] = []  # type: ignore[index]
            else:
                self._look_around(number)
                self._hear_others(number)
                self._weigh_candidates(number)

    def _between(self, start: int, end: int) -> range:
        return range(bisect_left(self.starts, start), bisect_left(self.starts, end))

    def _told(self, start: int, end: int) -> list[Role]:
        return self.roles[bisect_left(self.places, start) : bisect_left(self.places, end)]

    def _settles(self, tag: int | None) -> bool:
        """Say whether a tag leaves no doubt, as a name, a description and "I" do."""
        if tag is None or self.characters[tag] is None:
            return False
        start, end, kind, _, _ = self.mentions[tag]
        return kind != "pronoun" or plain(self.text[start:end]) in ("i", "je", "j'")

    def _narration(self) -> Iterator[Role]:
        text, spoken, pronouns = self.text, {i for inside in self.spoken for i in inside}, PRONOUNS[self.lang]
        sentence = last = 0
        for i, (mention, who) in enumerate(zip(self.mentions, self.characters, strict=True)):
            if who is None or i in spoken:
                continue
            start, end = mention[:2]
            sentence += bool(_STOP.search(text, last, start))
            last = end
            if pronoun := mention.kind == "pronoun" and pronouns.get(plain(text[start:end])):
                if pronoun.person == 1 and not pronoun.plural:
                    self.narrators.add(who)
                role = "subject" if pronoun.case == SUBJECT else "other" if pronoun.case >= POSSESSIVE else "object"
            elif _BEFORE_SUBJECT.fullmatch(word := _word_before(text, start)) or _RELATIVE.match(text, end):
                role = "subject"
            else:
                role = "object" if _BEFORE_OBJECT.fullmatch(word) else "other"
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
                    last.tag = tag if last.tag is None or self._settles(tag) else last.tag
                    continue
                earlier = self.quotes[number - 1].end  # the narration between them is cut after its first sentence
                stop = _STOP.search(self.text, earlier, quote.start) if last.tag is not None else None
                last.end = start = stop.end() if stop else earlier
            turns.append(Turn([number], start, end, tag))
        return turns

    def _goes_on(self, turn: Turn, quote: Speech, tag: int | None) -> bool:
        """Say whether a quotation has the speaker of the one before it in its paragraph."""
        last = self.quotes[turn.quotes[-1]]
        if tag is not None and turn.tag is not None:
            one, other = self.mentions[turn.tag], self.mentions[tag]
            if other.kind == "pronoun" and other.gender and other.gender == one.gender and quote.start - last.end < 200:
                return True
            return self.characters[tag] == self.characters[turn.tag]
        if quote.start - last.end < 4:
            return False
        subjects = [role for role in self._told(last.end, quote.start) if role.role == "subject"]
        if turn.tag is None or not subjects:
            return quote.start - last.end < 400
        own = self.characters[turn.tag]
        return subjects[-1].mention.kind == "pronoun" or any(
            role.character == own for role in subjects if role.sentence == subjects[-1].sentence
        )

    def _describe_characters(self) -> None:
        votes: Counter[int] = Counter()
        self.known: defaultdict[int, list[str]] = defaultdict(list)
        for mention, who in zip(self.mentions, self.characters, strict=True):
            if who is not None:
                votes[who] += 0 if mention.gender is None else 1 if mention.gender == "feminine" else -1
                if mention.kind == "name" or (mention.plural and who not in self.known):
                    self.known[who] = ["has a name" if mention.kind == "name" else "is plural"]
        self.genders = {who: "feminine" if vote > 0 else "masculine" for who, vote in votes.items() if vote}
        tags = Counter(self.characters[turn.tag] for turn in self.turns if turn.tag is not None)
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
            if is_called and gender:
                turn.called_as = gender
            if (who := self.characters[i]) is not None:
                (turn.called if is_called else turn.named).append(who)

    def _link(self, number: int) -> None:
        if not number:
            return
        text, turn, last = self.text, self.turns[number], self.turns[number - 1]
        first, previous = self.quotes[turn.quotes[0]], self.quotes[last.quotes[-1]]
        if first.paragraph[0] < previous.end:
            turn.gap = "within a paragraph" if first.start - previous.end > 3 else "next"
        elif (distance := turn.start - last.end) < 12:
            turn.gap = "next" if first.start - turn.start < 4 else "next after narration"
        else:
            distance += first.start - turn.start
            turn.gap = "short" if distance < 250 else "long" if distance < _FAR else "far"
        turn.links[0].append(f"same as last, {turn.gap}")
        if turn.gap != "far":
            if "?" in text[previous.spoken[-1][1] - 4 : previous.spoken[-1][1]]:
                turn.links[0].append("same as last, which asked")
            if first.subject and _GOES_ON.search(text, max(first.subject[0] - 14, 0), first.subject[1] + 14):
                turn.links[0].append("same as last, going on")
        if number > 1:
            gaps = [gap.partition(" ")[0].replace("within", "short") for gap in (last.gap, turn.gap)]
            turn.links[1].append("same as before last, " + ("far" if "far" in gaps else " then ".join(gaps)))
            if turn.tag is None and gaps[1] == "next":
                turn.links[1].append("same as before last, with no tag")

    def _look_around(self, number: int) -> None:
        """Add the cues of a turn's tag, and of the narration in it and on each side."""
        turn, cues = self.turns[number], self.turns[number].cues
        first = self.quotes[turn.quotes[0]]
        if turn.tag is not None and (who := self.characters[turn.tag]) is not None:
            cues[who].append("traced from the tag")
        tag = None if turn.tag is None else self.mentions[turn.tag]
        last_end = self.turns[number - 1].end if number else 0
        next_start = self.turns[number + 1].start if number + 1 < len(self.turns) else len(self.text)
        before = self._told(max(turn.start, first.start - _FAR), first.start)
        after = [role for role in self._told(first.start, turn.end) if role.mention is not tag]
        lead = self.text[max(first.start - 40, last_end) : first.start].rstrip(" \t\r\n\xa0")
        is_led = lead.endswith((":", ",")) or (lead.endswith(("-", "—", "..", "…")) and has_verb(lead, self.lang))
        place = "leading in" if is_led else "before" if before else "above a tag" if tag else "above"
        self._cue(turn, place, before or self._told(max(last_end, turn.start - _FAR), turn.start), -1)
        is_followed = not tag and "," in self.text[first.end - 3 : first.end + 1]
        self._cue(turn, "after a comma" if is_followed else "after", after, 0)
        self._cue(turn, "below", self._told(turn.end, min(next_start, turn.end + 200)), 0)
        earlier = self._told(first.start - 2 * _FAR, first.start)[:-40:-1]
        gender = tag and tag.gender
        fitting = [role for role in earlier if not gender or self.genders.get(role.character, gender) == gender]
        for how, roles in (("narrated", fitting), ("named", [one for one in fitting if one.mention.kind == "name"])):
            for rank, who in zip(range(_RECENT), dict.fromkeys(role.character for role in roles), strict=False):
                cues[who].append(f"{how} earlier, {rank}")

    def _cue(self, turn: Turn, place: str, roles: list[Role], nearest: int) -> None:
        """Add cues for the characters of some narration. `nearest` is the index of its end that touches the speech."""
        if not roles:
            return
        sentence = [role for role in roles if role.sentence == roles[nearest].sentence]
        found = {(role.character, role.role) for role in sentence}
        if subjects := [role for role in sentence if role.role == "subject"]:
            first, last = subjects[0], subjects[-1]
            is_pronoun = first.mention.kind == "pronoun"
            found.add((first.character, "first subject, pronoun" if is_pronoun else "first subject, noun"))
            found.add((last.character, "last subject"))
            if is_pronoun and not turn.subject and turn.tag is None:
                turn.subject = place, first.mention
            for role in subjects[-2:]:
                doing = _STOP.split(self.text[role.mention.end : role.mention.end + 30], 1)[0]
                if _SILENT.search(doing):
                    found.add((role.character, "silent"))
                elif has_verb(doing, self.lang):
                    found.add((role.character, "speaking"))
        if nearest and (opening := next((role for role in roles if role.role == "subject"), None)):
            found.add((opening.character, "opening subject"))
        for who, role in sorted(found):
            turn.cues[who].append(f"{place}: {role}")

    def _hear_others(self, number: int) -> None:
        """Add the cues of what is said, in this turn and in those near it."""
        cues = self.turns[number].cues
        for offset in (-2, -1, 0, 1, 2):
            if not 0 <= number + offset < len(self.turns):
                continue
            other = self.turns[number + offset]
            if self.turns[max(number, number + offset)].gap == "far" and offset:
                continue
            for who in set(other.called):
                cues[who].append(f"called in turn {offset:+}")
            for who in set(other.named).intersection(cues) if abs(offset) < 2 else ():
                cues[who].append(f"spoken of in turn {offset:+}")
            if offset == -1:
                for role in self._told(self.quotes[other.quotes[0]].start - 60, other.end)[:6]:
                    cues[role.character].append(f"{role.role} in the last turn")

    def _remember(self, when: str, turns: Iterable[Turn]) -> None:
        """Put forward the speakers that the nearest tags name, on one side."""
        recent: dict[int, int] = {}  # each with the number of breaks in the conversation up to its tag
        sure: dict[int | None, int] = {}  # the last turn whose tag left no doubt
        breaks = 0
        for number, turn in enumerate(turns):
            breaks += turn.gap == "far" and when == "earlier"
            for rank, (who, then) in enumerate(() if turn.is_settled else reversed(recent.items())):
                turn.cues[who].append(f"tagged {when}, {rank}" if then == breaks else f"tagged {when}, elsewhere")
                if then == breaks and number - sure.get(who, -_SCENE) < _SCENE:
                    turn.cues[who].append(f"surely spoke {when}")
            heard = [] if turn.tag is None else [self.characters[turn.tag]]
            if turn.is_settled:
                sure[heard[0]] = number
            for known in (*turn.called[:1], *heard):
                if known is not None:
                    recent.pop(known, None)
                    recent[known] = breaks
            while len(recent) > _RECENT:
                del recent[next(iter(recent))]
            breaks += turn.gap == "far" and when == "later"

    def _weigh_candidates(self, number: int) -> None:
        """Strike out those whom a pronoun tag cannot mean, and add what is known of the others."""
        turn = self.turns[number]
        tag = None if turn.tag is None else self.mentions[turn.tag]
        own = None if turn.tag is None else self.characters[turn.tag]
        near = self.turns[max(number - 1, 0) : number + 2]
        answers = [other.called_as for other in near if other is not turn and other.called_as]
        for who, cues in list(turn.cues.items()):
            gender = self.genders.get(who)
            cues += self.known.get(who, ())
            if tag and who != own:
                is_plural = "is plural" in cues
                if who in self.narrators or is_plural != tag.plural or gender and tag.gender not in (gender, None):
                    del turn.cues[who]
            elif who in self.narrators:
                cues.append("is the narrator")
            if gender and turn.subject and turn.subject[1].gender not in (gender, None):
                cues.append(f"{turn.subject[0]}: not the gender of the subject")
            if gender and answers and gender not in answers:
                cues.append("not the gender called")
        for who in STRANGERS:
            turn.cues[who].append(
                "stranger, " + ("no tag" if tag is None else "untraced tag" if own is None else "tag")
            )


def _word_before(text: str, start: int) -> str:
    """Return the word just before a place, in lower case, or nothing after a punctuation mark."""
    before = text[max(start - 14, 0) : start].rstrip()
    return before.rsplit(None, 1)[-1].lstrip("«“‘\"'—-").lower() if before[-1:].isalnum() else ""
