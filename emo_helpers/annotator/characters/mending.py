"""Mend the network's mentions by their words: join "the" to "captain", part "Buck and Spitz", and tell names."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from emo_helpers.annotator.characters import nouns
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.pronouns import PRONOUNS, plain
from emo_helpers.labels import fold

_TOKEN = re.compile(
    r"""(?i:\b(?:qu|[cdjlmnst])['’](?=\w) | ['’](?:s|m|d|ll|re|ve)\b)
    | \w(?:[\w\u0300-\u036f\xad]|[-‐](?=\w)|['’](?=\w{3}))*(?:\*{3})? | [^\s.]""",
    re.VERBOSE,
)
# Words that are no part of a mention, but for particles inside a name.
_BETWEEN = {
    "fr": re.compile(r"et|ou|ni|de|d'|à|en|dans|sur|avec|pour|par|chez|comme|ne|n'|pas|est|a|ai|était|avait|mais|\W"),
    "en": re.compile(r"and|or|nor|of|to|in|on|at|by|for|with|from|as|like|not|is|was|has|had|but|said|s|'\w*|\W"),
}
_PARTICLES = ("de", "d'", "du", "des", "of")
_LONGEST = 80  # characters of a mention made by joining
_NOBODY = re.compile(
    r"""\w | \d+ | [IVXL]+ | Mr | Mrs | Ms | Dr | Mme | Mlle | (?i:(?:mon|my)\s(?:dieu|god))
    | (?i:chapitre|chapter|livre|book|acte?|sc[eè]ne)\b.*""",
    re.VERBOSE,
)
# French words that open a sentence as a name would.
_OPENER = re.compile(
    r"""Aussi(?:tôt)?|Alors|Ainsi|Après|Bientôt|Cependant|Déjà|Enfin|Ensuite|Hélas|Jamais|Maintenant|Parfois|Pourtant
    |Puis|Quand|Lorsque|Puisque|Idem|Quelquefois|Seule?|Soudain|Souvent|Tel(?:le)?|Toujours|Toutefois|Voilà|Voyons|Allons
    |[A-Z]\w{2,}(?:e|am|em)ment""",
    re.VERBOSE,
)
_DATE = re.compile(
    r"(?:Lundi|Mardi|Mercredi|Jeudi|Vendredi|Samedi|Dimanche|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day),? \d"
)
_NATIVE = re.compile(r"\w{3,}(?:[ao]ise?|ien(?:ne)?|aine?|mande?|gnole?)s?")  # "le Français", "l'Italienne"
_ARTICLE_BEFORE = re.compile(r"\b(?:l['’]|(?:l[ea]|une?|[ld]es|ce|cet|cette|ces|du|aux?)\s(?:jeunes?\s)?)\Z", re.I)
_TITLE_BEFORE = re.compile(r"(?<![\w-])(?:(M|Mrs?|Ms|Dr)\.|(\w+))\s(?:de\s(?:la\s)?|d['’]|du\s)?\Z")
_IMPERSONAL = re.compile(
    r"""[Ii]l\s(?:ne\s|n['’])?(?:y\s(?:a|avait|eut|aura\w*|en)\b | (?:me\s|te\s|lui\s|[nv]ous\s|leur\s)?fa(?:ut|ll|udr)
    | pleu[tv] | s['’]agi(?:t|ssait)\b | était\sune\sfois | fai(?:t|sait)\s(?:beau|chaud|froid|nuit|jour)\b)""",
    re.VERBOSE,
)
_LISTING = (",", "et", "and")
_JOINT = re.compile(r"\.? ?|\r?\n|[-‐]")
_WORD_BEFORE = re.compile(r"(?<![\w-])(\w+)[\s'’]\Z")
_INSIDE_SENTENCE = re.compile(r"[^\W\d_][,;]? \Z")
_NEEDS_NO_DETERMINER = re.compile(r"(?:['’]s?|,)\s\Z")

_Token = re.Match[str]


def mended(text: str, mentions: Sequence[Mention], lang: str) -> list[Mention]:
    """Return the mentions in order, each a pronoun, a name, or a description from its determiner to its noun."""
    mender = _Mender(text, lang, mentions)
    found: list[Mention] = []
    for mention in mender.joined(mentions):
        if plain(text[mention.start : mention.end]) in PRONOUNS[lang]:
            if lang != "fr" or not _IMPERSONAL.match(text, mention.start):
                found.append(mention if mention.kind == "pronoun" else mention._replace(kind="pronoun"))
            continue
        for tokens in mender.phrases(mention):
            for one in mender.typed(tokens, mention, found[-1].end if found else 0):
                start = with_title(text, one.start, lang) if one.kind == "name" else one.start
                while found and found[-1].end > start:
                    start = min(start, found.pop().start)
                found.append(one._replace(start=start))
    return found


def with_title(text: str, start: int, lang: str) -> int:
    """Return where the name at `start` begins, with the "Mme de" or the "Mr." that stands before it."""
    found = _TITLE_BEFORE.search(text, max(start - 20, 0), start)
    is_title = found and (found[1] or fold(found[2]) in nouns.CIVIL and (lang == "fr" or found[2].istitle()))
    return found.start() if found and is_title else start


def determiner_before(text: str, start: int, floor: int, lang: str) -> int | None:
    """Return where the determiner of the noun at `start` is, if it has one from `floor` on, as in "un vieux loup"."""
    for _ in range(3):  # with up to two adjectives
        if not (found := _WORD_BEFORE.search(text, max(start - 12, floor), start)):
            break
        if (word := found[1].lower()) in nouns.DETERMINERS[lang]:
            return None if word in ("de", "d", "that") else found.start()
        if not nouns.is_mark(word):
            break
        start = found.start()
    return None


class _Mender:
    def __init__(self, text: str, lang: str, mentions: Sequence[Mention]) -> None:
        self.text, self.lang, self.pronouns, self.determiners = text, lang, PRONOUNS[lang], nouns.DETERMINERS[lang]
        self._names = {
            text[one.start : one.end] for one in mentions if one.kind == "name" and text[one.start].isupper()
        }

    @cached_property
    def _vocabulary(self) -> set[str]:
        return set(re.findall(r"\w+", self.text))

    def _is_determiner(self, word: str) -> bool:
        return word.rstrip("'") in self.determiners

    def joined(self, mentions: Sequence[Mention]) -> list[Mention]:
        """Join mentions that touch, unless the second is a pronoun. `phrases` parts them again where it should."""
        found: list[Mention] = []
        for mention in mentions:
            if (
                found
                and mention.kind != "pronoun"
                and mention.start - found[-1].end <= 2
                and self._goes_on(found[-1], mention)
            ):
                earlier = found.pop()
                mention = mention._replace(start=earlier.start, gender=mention.gender or earlier.gender)
            found.append(mention)
        return found

    def _goes_on(self, earlier: Mention, later: Mention) -> bool:
        if later.end - earlier.start > _LONGEST or not (joint := _JOINT.fullmatch(self.text, earlier.end, later.start)):
            return False
        words = plain(self.text[earlier.start : earlier.end])
        if "." in joint.group():
            return len(words) == 1 or len(words) <= 4 and fold(words) in nouns.CIVIL or words == "dr"
        if words in self.pronouns:  # "his mother", but not "told her Tom was out"
            return self._is_determiner(words) and (self.text[later.start].islower() or words != "her")
        return "\n" not in joint.group() or self.text[later.start].islower() or fold(words) in nouns.CIVIL

    def phrases(self, mention: Mention) -> Iterator[list[_Token]]:
        """Cut a mention at its conjunctions, prepositions and pronouns, and before each determiner."""
        tokens = list(_TOKEN.finditer(self.text, mention.start, mention.end))
        phrase: list[_Token] = []
        for place, token in enumerate(tokens):
            word = plain(token.group())
            is_last = place + 1 == len(tokens)
            if phrase and not is_last and self._is_inside_name(phrase[-1], word, tokens[-1]):
                phrase.append(token)
            elif self._is_personal(word) and (is_last or not self._is_determiner(word)):
                yield from (phrase, [token])
                phrase = []
            elif word in _LISTING and phrase and not is_last and self._are_adjectives(phrase[-1], tokens[place + 1]):
                phrase.append(token)
            elif _BETWEEN[self.lang].fullmatch(word) or _OPENER.fullmatch(token.group()):
                yield phrase
                phrase = []
            elif self._is_determiner(word):
                yield phrase
                phrase = [token]
            else:
                phrase.append(token)
        yield phrase

    def _is_personal(self, word: str) -> bool:
        return word in self.pronouns and self.pronouns[word].person > 0 and (len(word) > 1 or word == "i")

    def _are_adjectives(self, before: _Token, after: _Token) -> bool:
        """Say whether a comma or "and" leaves a phrase whole, as in "a tall, thin woman"."""
        is_noun = nouns.is_noun(before.group()) or before.group().endswith("s")
        return not is_noun and (before.group() + after.group()).islower() and not self._is_determiner(after.group())

    def _is_inside_name(self, before: _Token, word: str, last: _Token) -> bool:
        """Say whether a small word belongs to a name, as in "Mme de la Tour" and "M. le maire"."""
        earlier = plain(before.group())
        if word in ("le", "la", "l'"):
            return earlier in _PARTICLES or fold(earlier) in nouns.CIVIL
        is_titled = before.group()[0].isupper() and not nouns.is_noun(earlier) or nouns.takes_particle(earlier)
        return word in _PARTICLES and is_titled and last.group()[0].isupper()

    def typed(self, tokens: list[_Token], tagged: Mention, floor: int) -> Iterator[Mention]:
        """Yield what a phrase holds from `floor` on: two mentions for "his sister Ann", and none for "the"."""
        if not (tokens := self._without_tail(tokens)) or _DATE.match(self.text, tokens[0].start()):
            return
        start, end = tokens[0].start(), tokens[-1].end()
        words = plain(self.text[start:end])
        if words in self.pronouns:
            yield from [Mention(start, end, "pronoun")] * self._is_personal(words)  # not "all", of "all his friends"
        elif not self._is_determiner(plain(tokens[-1].group())) and not _NOBODY.fullmatch(self.text, start, end):
            first = self._name_start(tokens, tagged)
            if first is None:
                yield from self._description(tokens, tagged, floor)
                return
            if first and not nouns.is_mark(plain(tokens[first - 1].group())) and self._is_noun_phrase(tokens[:first]):
                yield from self._description(tokens[:first], tagged, floor)
            elif first and self.determiners.get(plain(tokens[0].group())) == nouns.POSSESSED:
                yield Mention(*tokens[0].span(), "pronoun")
            yield Mention(tokens[first].start(), end, "name", tagged.gender, tagged.plural)

    def _without_tail(self, tokens: list[_Token]) -> list[_Token]:
        """Take off a word that trails a name, as in "said Mr. Barlow coolly", or a comma."""
        while tokens and tokens[-1].group() in _LISTING:
            tokens = tokens[:-1]
        words = [token.group() for token in tokens]
        if len(words) < 2 or not words[-1].islower() or not words[-2].istitle() or nouns.is_noun(words[-1]):
            return tokens
        is_name = words[-2].lower() not in self._vocabulary and not self._is_determiner(plain(words[0]))
        return tokens[:-1] if is_name and not nouns.is_mark(words[-2]) else tokens

    def _is_noun_phrase(self, tokens: list[_Token]) -> bool:
        return len(tokens) > 1 and self._is_determiner(plain(tokens[0].group()))

    def _name_start(self, tokens: list[_Token], tagged: Mention) -> int | None:
        """Return the token at which a name starts, titles included, or None if the phrase ends in no name."""
        last, determiner = tokens[-1].group(), self.determiners.get(plain(tokens[0].group()).rstrip("'"))
        if determiner is None and tagged.kind == "name" and len(tokens) == 1 and not last.isupper():
            if last.islower():  # as in a chat, where no name has a capital
                return (
                    None if self._names or determiner_before(self.text, tagged.start, 0, self.lang) is not None else 0
                )
            return None if self._is_native(tokens[0]) else 0
        if not last[0].isupper() or determiner == nouns.INDEFINITE or determiner is not None and last.isupper():
            return None
        if len(tokens) == 1 and last.lower() in self._vocabulary:  # "Elephants, have you seen her?"
            return 0 if _INSIDE_SENTENCE.search(self.text, max(tokens[0].start() - 3, 0), tokens[0].start()) else None
        first = len(tokens) - 1
        while first > (determiner is not None) and self._may_be_in_name(tokens[first - 1].group()):
            first -= 1
        words = plain(self.text[tokens[first].start() : tokens[-1].end()])
        # After a determiner a capital is not enough: "the young American" is no name, but "his sister Ann" has one.
        is_known = (tagged.kind == "name" or last in self._names) and not self._is_native(tokens[first])
        is_vouched = determiner is None or is_known or nouns.is_noun(tokens[first - 1].group().rstrip("s"))
        name = nouns.name(words, self.lang)
        return first if name.words and (is_vouched or name.title) else None

    def _is_native(self, token: _Token) -> bool:
        """Say whether a word names someone by their country, as in "le jeune Français" but not "le petit Julien"."""
        start = token.start()
        return bool(_NATIVE.fullmatch(token.group()) and _ARTICLE_BEFORE.search(self.text, max(start - 12, 0), start))

    def _may_be_in_name(self, word: str) -> bool:
        return word[0].isupper() or plain(word) in (*_PARTICLES, "la", "le") or nouns.is_title(word)

    def _description(self, tokens: list[_Token], tagged: Mention, floor: int) -> Iterator[Mention]:
        start, noun = tokens[0].start(), tokens[-1].group()
        if nouns.is_mark(noun) and any(
            map(nouns.is_noun, self.text[tokens[-1].end() : tokens[-1].end() + 30].split()[:2])
        ):
            return  # the start of "le grand méchant loup"
        first = (
            start
            if self._is_determiner(plain(tokens[0].group()))
            else determiner_before(self.text, start, floor, self.lang)
        )
        is_stray = first is None and not (tagged.plural or nouns.is_noun(noun) or self.text[start].isupper())
        if not is_stray or _NEEDS_NO_DETERMINER.search(self.text, max(start - 3, 0), start):
            yield Mention(
                start if first is None else first, tokens[-1].end(), "description", tagged.gender, tagged.plural
            )
