"""What the words between two neighbouring mentions say: that they are one person, or that one is the other's."""

import re
from collections.abc import Sequence

from emo_helpers.annotator.characters import context, nouns
from emo_helpers.annotator.characters.context import Use
from emo_helpers.annotator.characters.entities import LEAN

_REACH = 48  # characters between the two
_NAMING = re.compile(
    r"""(?:
      (?:,?\s(?:[\w-]+,?\s){0,3}?qui)?\s(?:s['’]appel|se\snomm|se\sprénomm)\w+ | (?<=[ml]['’])appel\w+ | (?<=me)\snomme
    | (?:,?\s(?:[\w-]+,?\s){0,3}?|\s)(?:(?:pré|sur)?nommée?|du\snom\sde|named|by\sthe\sname\sof|whose\sname\s(?:wa|i)s)
    | (?:\swho)?\s(?:wa|i)s\s(?:called|named) | \sname(?:\swas|\sis|['’]s) | \s(?:pré)?nom\s(?:est|était) | (?<=all\sme)
    | (?<=moi),?\sc['’]est | ,?\s(?:qu['’]on\s(?:appel|nomm)\w+|appelée?) | (?P<called>,?\scalled)
    )\s+(?:(?:l[ea]|the)\s)?""",
    re.VERBOSE | re.IGNORECASE,
)
_BEING = re.compile(
    r"\s*(?:suis|es|est|êtes|étai[st]|fut|devint|devient|am|is|are|was|became|['’](?:m|re|s))\s(?:\w+(?:ment|ly)\s)?"
)
_COMMA = re.compile(r",\s+(?:l[ea]\s|the\s)?|\s\(")
_COMMA_AFTER_OFFICE = re.compile(rf"(?:\s(?:d[eu]s?\s|d['’]|of\s)[^,.;:!?]{{1,36}})?(?:{_COMMA.pattern})")
_LISTING = re.compile(r",\s+|\s(?:et|and|ou|or)\s")
_CLOSED = re.compile(r"\s*(?:[,.;:!?)…]|$)")
_QUALIFIED = re.compile(r"\s(?:(?:de|du|des|qui|of|at|in|who)\b|d['’]|[\w-]+,)")
_OF = re.compile(r"\s(?:de\s|d['’]|of\s|(?=du\s))")
_ARTICLE_BEFORE = re.compile(r"\b(?:(?:l[ea]|au|the)\s|l['’])\Z", re.IGNORECASE)
_NOUN_BEFORE = re.compile(
    r"\b(?i:(?:l[ea]|du|au|cette|ce|[mts](?:on|a)|[nv]otre|leur|the|my|his|her|our|their)\s|l['’])[a-zà-ÿœ-]+(?=\s\Z)"
)


def is_named(text: str, earlier: Use, name: Use) -> bool:
    """Say whether a name is given to the mention before it, as in "une fille qui s'appelait Léa"."""
    if not _are_near(earlier, name) or name.role == context.POSSESSOR:
        return False
    if found := _NAMING.fullmatch(text, earlier.end, name.start):
        is_new = earlier.description is not None and earlier.description.determiner == nouns.INDEFINITE
        return is_new or not found["called"]  # not "his mother called Tom"
    return earlier.words in ("je", "i") and is_predicate(text, earlier, name)


def is_predicate(text: str, earlier: Use, later: Use) -> bool:
    """Say whether a mention only says what the one before it is, as in "Léa est une artiste"."""
    return _are_near(earlier, later) and bool(_BEING.fullmatch(text, earlier.end, later.start))


def is_apposed(text: str, uses: Sequence[Use], first: int, second: int) -> bool:
    """Say whether a name and a description stand side by side for one person, as in "Mme Perrin, la directrice,"."""
    one, other = uses[first], uses[second]
    if one.pronoun or one.is_name == other.is_name or not _are_near(one, other) or one.plural != other.plural:
        return False
    if LEAN[one.gender] * LEAN[other.gender] < 0 or other.role == context.POSSESSOR:
        return False
    if other.is_name and text[one.end : other.start].isspace():
        return "\n\n" not in text[one.end : other.start]
    comma = _COMMA_AFTER_OFFICE if other.is_name else _COMMA
    if not comma.fullmatch(text, one.end, other.start) or one.role == context.VOCATIVE:
        return False
    after = next((use for use in uses[second + 1 : second + 3] if not use.pronoun), None)
    if after and _LISTING.fullmatch(text, other.end, after.start):
        return False
    if _CLOSED.match(text, other.end):
        return True
    is_set_off = one.role in (context.OPENING, context.TAG, context.APART)
    is_plain = other.description is not None and other.description.determiner in (nouns.BARE, nouns.INDEFINITE)
    return (is_set_off or is_plain) and bool(other.description and _QUALIFIED.match(text, other.end))


def owner(text: str, uses: Sequence[Use], index: int) -> int | None:
    """Return the index of the mention that says whose someone is: "sa" in "sa mère", "Paul" in "la mère de Paul"."""
    use = uses[index]
    if index and _is_possessor(earlier := uses[index - 1]) and use.start - earlier.end <= (1 if earlier.pronoun else 3):
        return index - 1
    later = uses[index + 1] if index + 1 < len(uses) and use.description else None
    if later and later.role == context.GENITIVE and _OF.fullmatch(text, use.end, later.start):
        return index + 1 + (index + 2 < len(uses) and uses[index + 2].start == later.start)
    return None


def noun_before(text: str, name: Use) -> str | None:
    """Return the noun that introduces a name, as in "le footballeur Paul Roux" or "his friend Tom"."""
    if name.start < 2 or not text[name.start - 2].islower():
        return None
    found = _NOUN_BEFORE.search(text, max(name.start - 30, 0), name.start)
    return found.group() if found else None


def may_be_a_place(text: str, name: Use) -> bool:
    """Say whether a name follows a preposition or an article, as a place's nearly always does."""
    is_oblique = name.role in (context.GENITIVE, context.INDIRECT)
    return is_oblique or bool(_ARTICLE_BEFORE.search(text, max(name.start - 4, 0), name.start))


def _is_possessor(use: Use) -> bool:
    return use.role == context.POSSESSOR or use.words in ("her", "leur")


def _are_near(earlier: Use, later: Use) -> bool:
    is_together = earlier.sentence == later.sentence and earlier.quote == later.quote
    return is_together and 0 <= later.start - earlier.end < _REACH
