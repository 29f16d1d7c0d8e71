"""Each mention in its context: its sentence, whether it is in speech, and its role, guessed from its neighbours."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from emo_helpers.annotator.characters import nouns, pronouns
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.pronouns import PRONOUNS, Gender, Pronoun, plain
from emo_helpers.annotator.characters.quotes import Speech
from emo_helpers.annotator.splitting import Span

ROLES = (
    SUBJECT,  # "Léa rit."
    OPENING,  # "Léa, ravie, rit."
    LATER_SUBJECT,  # "Alors, Léa rit."
    SUBORDINATE,  # "quand Léa rit"
    TAG,  # "dit Léa"
    JOINED,  # "et Léa"
    OBJECT,  # "voit Léa"
    INDIRECT,  # "avec Léa"
    GENITIVE,  # "de Léa"
    POSSESSOR,  # "Léa's", "sa"
    APART,  # "sa sœur, Léa, rit"
    VOCATIVE,  # "Viens, Léa !"
    PREDICATE,  # "c'est Léa"
) = range(13)
SUBJECTS = frozenset((SUBJECT, OPENING, LATER_SUBJECT, SUBORDINATE, TAG))
CONTRACTED = ("du ", "au ", "aux ")  # a preposition and an article in one
_NEAR_SPEECH = 24  # characters between speech and the subject of its tag


def _after(role: int, words: str) -> dict[str, int]:
    return dict.fromkeys(words.split(), role)


_ROLE_AFTER = {
    "fr": _after(LATER_SUBJECT, "mais puis alors car or donc soudain enfin ensuite aussitôt cependant maintenant")
    | _after(LATER_SUBJECT, "pourtant bientôt jour matin soir lendemain hier aujourd' hui oh ah ô bonjour merci salut")
    | _after(SUBORDINATE, "que qu' quand lorsque lorsqu' si s' où dont puisque puisqu' quoique comme pourquoi comment")
    | _after(JOINED, "et ou ni")
    | _after(PREDICATE, "suis es est êtes étais était fut être été devenu devenue")
    | _after(GENITIVE, "de d' du des")
    | _after(INDIRECT, "à au aux avec pour par sur sous dans chez vers sans contre entre devant derrière après avant"),
    "en": _after(LATER_SUBJECT, "but then so now yet suddenly soon presently day morning night oh ah hello hi thanks")
    | _after(SUBORDINATE, "that when while if because as which whom what where until though although since how why")
    | _after(JOINED, "and or nor")
    | _after(PREDICATE, "am is are was be been became")
    | _after(GENITIVE, "of")
    | _after(INDIRECT, "to with for by on upon at in into from about towards toward against without behind like than"),
}
_BEFORE_NAME = {  # the network leaves these out of a name
    "fr": re.compile(r"l[ea']|ce|cette|[mts](?:on|a)|petite?|pauvre|jeune|vieux|vieille|bon|bonne|cher|chère"),
    "en": re.compile("the|my|your|his|her|our|their|little|poor|young|old|good|dear"),
}
_NEVER_STRESSED = ("il", "he", "she", "they", "le", "la", "l'", "les")  # a preposition before these is not theirs
_NEXT = re.compile(r"(['’]s\b|(?<=s)['’] )|\s*(\w*)")


@dataclass(slots=True, eq=False)
class Use:
    """A mention in its context. `sentence` is the last that has begun, and `turn` the last quotation that has."""

    start: int
    end: int
    words: str  # in plain spelling
    gender: Gender
    plural: bool
    sentence: int
    paragraph: int
    turn: int
    quote: int | None  # the quotation in whose speaker's voice this is said
    role: int = OBJECT
    pronoun: Pronoun | None = None
    description: nouns.Description | None = None  # with neither this nor `pronoun`, it is a name
    # How many of each have come before: clauses, subjects, and mentions outside speech.
    clauses: int = 0
    subjects: int = 0
    told: int = 0

    @property
    def is_name(self) -> bool:
        return not (self.pronoun or self.description)


def within(uses: Sequence[Use], start: int, end: int) -> range:
    """Return the indices of the mentions that overlap a span."""
    first = bisect_right(uses, start, key=lambda use: use.end)
    return range(first, bisect_left(uses, end, first, key=lambda use: use.start))


def stretches(speech: Sequence[Speech]) -> list[tuple[int, int, int]]:
    """Return the start, the end and the quotation of each stretch of text in a speaker's voice."""
    return [(*span, number) for number, quote in enumerate(speech) for span in quote.spoken]


def in_context(
    text: str, sentences: Sequence[Span], speech: Sequence[Speech], mentions: Iterable[Mention], lang: str
) -> list[Use]:
    """Place mentions, which must be in order."""
    spoken = stretches(speech)
    uses: list[Use] = []
    sentence = paragraph = clauses = subjects = told = previous = 0
    stretch = -1
    table = PRONOUNS[lang]
    for start, end, kind, gender, plural in mentions:
        while sentence + 1 < len(sentences) and sentences[sentence + 1][0] <= start:
            paragraph += "\n" in text[sentences[sentence][1] : sentences[sentence + 1][0]]
            sentence += 1
        while stretch + 1 < len(spoken) and spoken[stretch + 1][0] <= start:
            stretch += 1
        opened, closed, turn = spoken[stretch] if stretch >= 0 else (0, -_NEAR_SPEECH, -1)
        words = plain(text[start:end])
        use = Use(start, end, words, gender, plural, sentence, paragraph, turn, turn if start < closed else None)
        following = _NEXT.match(text, end, end + 30)
        assert following  # it may be empty
        if pronoun := table.get(words):
            use.pronoun, use.gender, use.plural = pronoun, pronoun.gender, pronoun.plural
        elif kind != "name" or not nouns.name(words, lang).words:
            use.description = nouns.description(words, lang, following[2] or "" if lang == "fr" else "")
            use.gender = use.description.gender or gender
            if uses and uses[-1].start == start:
                uses[-1].role = POSSESSOR  # "her" may be an object, but not in "her mother"
            use.plural = plural if use.description.plural is None else use.description.plural
        if pronoun and pronoun.case == pronouns.POSSESSIVE:
            use.role = POSSESSOR
        elif not pronoun or pronoun.person == 3:
            opening = max(sentences[sentence][0], opened if start < closed else 0)
            use.role = _role(use, text[max(opening, start - 30) : start], following, lang)
            if 0 <= start - closed < _NEAR_SPEECH and _is_tag(use, text[closed:start]):
                use.role = TAG
            elif 0 <= start - closed < 6 and use.pronoun and use.role == OBJECT:
                use.role = APART  # "lui dit-elle"
            if words == "lui" and use.role in (GENITIVE, INDIRECT):
                use.gender = "masculine"
        clauses += text.count(",", previous, start) + (use.role <= JOINED)
        subjects += use.role in SUBJECTS
        told += use.quote is None
        use.clauses, use.subjects, use.told, previous = clauses, subjects, told, start
        uses.append(use)
    return uses


def _role(use: Use, before: str, following: re.Match[str], lang: str) -> int:
    """Guess a role from the text `before` a mention in its sentence, and from the "'s" or the word `following` it."""
    pronoun = use.pronoun
    if following[1] and not pronoun:
        return POSSESSOR
    words = before.lower().replace("’", "'").replace("'", "' ").split()
    while use.is_name and words and _BEFORE_NAME[lang].fullmatch(words[-1]):
        words.pop()
    if not any(map(str.isalpha, "".join(words))):
        role = SUBJECT
    else:
        is_after_word = words[-1][-1].isalnum() or words[-1][-1] in "'-"
        role = _ROLE_AFTER[lang].get(words[-1], OBJECT if is_after_word else LATER_SUBJECT)
    if pronoun:
        if role in (GENITIVE, INDIRECT) and use.words not in _NEVER_STRESSED:
            return role
        return OBJECT if pronoun.case != pronouns.SUBJECT else role if role in SUBJECTS else LATER_SUBJECT
    if words[1:] and words[-1] == "comme":  # a simile: "pâle comme un mort"
        return PREDICATE
    if lang == "fr" and use.words.startswith(CONTRACTED):
        return GENITIVE if use.words[0] == "d" else INDIRECT
    if following[2] or role not in (SUBJECT, LATER_SUBJECT):
        return role
    return VOCATIVE if use.quote is not None else OPENING if role == SUBJECT else APART


def _is_tag(use: Use, between: str) -> bool:
    """Say whether a mention is the subject of the speech tag, given what lies between the speech and it."""
    if use.role in (GENITIVE, INDIRECT, POSSESSOR) or "\n\n" in between or len(between.split()) > 3:
        return False
    if use.pronoun:
        return use.pronoun.case == pronouns.SUBJECT and (use.role != SUBJECT or between.endswith("-"))
    return use.role != SUBJECT
