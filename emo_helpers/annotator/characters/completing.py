"""Add the mentions that the network left out: pronouns of a closed class, a user's cast, and those who feel."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest

from emo_helpers.annotator.characters import nouns
from emo_helpers.annotator.characters.cast import Cast
from emo_helpers.annotator.characters.mending import determiner_before, with_title
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.pronouns import PRONOUNS, plain
from emo_helpers.document import Document

MAX_SOUGHT = 24  # names and descriptions that are looked for again throughout a text
# A word tagged in fewer than one of so many places is a mistake: a name or a listed noun, and any other noun.
_SURE, _UNSURE = 5, 2

# Those that are always a person. "Il", "le" and "son" may be things, so only the network finds them.
_PERSONAL = {
    "fr": re.compile(
        r"""\b(?=[jmtvJMTV])(?i:[jm]['’](?=\w) | (?<!-)t['’](?=\w) | (?:je|[mt](?:e|oi|oi-même|a|es)|mon|(?<!est\s)tu
        |votre|vos|(?<!rendez-)vous(?!\spla[iî]t))\b(?!-))""",
        re.VERBOSE,
    ),
    "en": re.compile(
        r"""\b(?=[ImyhsMYHS])(?:(?<!War\s)I(?=['’]|\s[a-z])
        | (?i:me|my|your?|s?he|hi[sm]|her|(?:my|your|him|her)self)\b(?!-\w))""",
        re.VERBOSE,
    ),
}
_FIRST_WORD = re.compile(r"(\w+)\s")
_PHRASE = re.compile(r"(?:(?!(?:de|du|des|qui|et|à|of|who|and|in)\b|d['’])\w[\w-]*(?:['’](?!s\b)|\s|\b)){1,4}")
_NOT_PEOPLE = re.compile(
    r"(?:c(?:œ|oe)ur|âme|esprit|yeux|visage|figure|voix|regard|corps|main|tête|joue|larme|air|monde|heart|soul|mind"
    r"|spirit|eye|face|voice|look|body|hand|head|cheek|tear|world|thing|chose|rien|nothing|there|what)s?"
)


def completed(document: Document, mentions: Sequence[Mention], cast: Cast) -> list[Mention]:
    """Return sorted mentions with those that were missing, in order, none overlapping another."""
    text, lang = document.text, document.lang
    start, end = document.sentences[0].start, document.sentences[-1].end
    found = list(mentions)
    if cast.name_of:
        found = _with(list(_imposed(text, start, end, found, cast)), found)
    found = _with(found, (Mention(*one.span(), "pronoun") for one in _PERSONAL[lang].finditer(text, start, end)))
    spans = sorted((who.start, who.end) for who in document.experiencers if who.start is not None and who.end)
    untagged = [span for span in spans if not _overlapping(found, *span)]
    found = _with(found, filter(None, (_feeler(text, *span, lang) for span in untagged)))
    if len(document.sentences) > 1:
        found = _with(found, sorted(_again(text, start, end, found, lang), key=lambda one: (one.start, -one.end)))
    return found


def with_possessives(text: str, mentions: Iterable[Mention], lang: str) -> Iterator[Mention]:
    """Yield the mentions, each after the possessive that it opens with, if any: "sa", then "sa mère"."""
    for mention in mentions:
        first = mention.kind != "pronoun" and _FIRST_WORD.match(text, mention.start, mention.end)
        if first and nouns.DETERMINERS[lang].get(first[1].lower()) == nouns.POSSESSED:
            yield Mention(*first.span(1), "pronoun")
        yield mention


def _overlapping(mentions: Sequence[Mention], start: int, end: int) -> Mention | None:
    place = bisect_right(mentions, (end,))
    return mentions[place - 1] if place and mentions[place - 1].end > start else None


def _with(mentions: list[Mention], others: Iterable[Mention]) -> list[Mention]:
    """Add, of sorted others, those that overlap nothing."""
    added: list[Mention] = []
    for other in others:
        if not _overlapping(mentions, other.start, other.end) and not (added and added[-1].end > other.start):
            added.append(other)
    return sorted(mentions + added) if added else mentions


def _imposed(text: str, start: int, end: int, tagged: Sequence[Mention], cast: Cast) -> Iterator[Mention]:
    """Yield the cast's words, but not "pierre" for "Pierre", nor "Martin" inside the tagged name "Léa Martin"."""
    for found in cast.pattern.finditer(text, start, end):
        words, under = found.group(), _overlapping(tagged, *found.span())
        is_proper = plain(words) in cast.proper
        is_common_noun = is_proper and not under and words.isalpha() and words.islower()
        if not is_common_noun and not (under and under.kind == "name" and under.end - under.start > len(words)):
            yield Mention(*found.span(), "name" if is_proper else "description", under.gender if under else None)


def _feeler(text: str, start: int, end: int, lang: str) -> Mention | None:
    """Return the mention that an experiencer's words make, if they may be a person or an animal."""
    if plain(text[start:end]) in PRONOUNS[lang] or text[start : end + 1].lower() in ("m'", "m’"):
        return Mention(start, end + (lang == "fr" and text.startswith(("'", "’"), end)), "pronoun")
    if text[start].islower() and (first := determiner_before(text, start, 0, lang)) is not None:
        start = first
    if not (phrase := _PHRASE.match(text, start, end)):
        return None
    end = start + len(phrase.group().rstrip().rstrip("'’"))
    words = re.split("[ ']", plain(text[start:end]))
    read = nouns.description(plain(text[start:end]), lang)
    if _NOT_PEOPLE.fullmatch(words[-1]) or words[-1] in PRONOUNS[lang] or words[-1] in nouns.DETERMINERS[lang]:
        is_owned = read.determiner == nouns.POSSESSED  # "son cœur" feels for whoever's it is
        return Mention(start, start + len(words[0]), "pronoun") if is_owned else None
    if read.determiner == nouns.BARE and read.kind == nouns.SPECIFIC and not (read.plural and text[start].islower()):
        return Mention(start, end, "name") if text[start:end].istitle() and end - start > 1 else None
    return Mention(start, end, "description")


def _again(text: str, start: int, end: int, mentions: Sequence[Mention], lang: str) -> Iterator[Mention]:
    """Yield the other places of the commonest names and nouns, if these are tagged in many of their places."""
    models: dict[str, list[Mention]] = defaultdict(list)
    for one in mentions:
        words = text[one.start : one.end]
        if one.kind == "name" and words[0].isupper() and len(words) > 2:
            models[words].append(one)
        elif one.kind == "description" and nouns.description(plain(words), lang).kind == nouns.SPECIFIC:
            models[re.split(r"[\s'’]", words)[-1]].append(one)
    for words, tagged in nlargest(MAX_SOUGHT, models.items(), key=lambda item: len(item[1])):
        places = list(_places(text, words, start, end)) if len(words) > 2 else []
        most = len(tagged) * (_SURE if tagged[0].kind == "name" or nouns.is_noun(words) else _UNSURE)
        for place in places if len(tagged) < len(places) <= most else ():
            first = (
                with_title(text, place, lang) if tagged[0].kind == "name" else determiner_before(text, place, 0, lang)
            )
            if first is not None:
                yield tagged[0]._replace(start=first, end=place + len(words))


def _places(text: str, words: str, start: int, end: int) -> Iterator[int]:
    while (place := text.find(words, start, end)) >= 0:
        start = place + len(words)
        if not any(edge.isalnum() or edge == "-" for edge in text[place - 1 : place] + text[start : start + 1]):
            yield place
