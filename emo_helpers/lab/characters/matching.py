"""Which of a corpus's people a predicted character is, judged by names as a reader would judge it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from emo_helpers.document import Character
from emo_helpers.lab.data.flattening import ENGLISH, FRENCH
from emo_helpers.labels import fold

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_NOTE = re.compile(r" \(.*\)$")  # tells namesakes apart, as in "Paul (2)"
_SAME_TITLE = {
    "monsieur": "m", "madame": "mme", "mademoiselle": "mlle", "docteur": "dr", "doctor": "dr",
    "mister": "mr", "mistress": "mrs", "saint": "st",
}  # fmt: skip
_ARTICLES = frozenset(map(fold, FRENCH.determiners | FRENCH.particles | ENGLISH.determiners | ENGLISH.particles))
_KIN = {"père", "mère", "oncle", "tante", "cousin", "cousine", "sœur", "frère", "maman", "maître"}
_KIN |= {"father", "mother", "uncle", "aunt", "master", "mistress"}
_RANKS = (FRENCH.titles | ENGLISH.titles) - _KIN  # "le comte de Lanty" is a name, and "la mère de Paul" is not
_LINKS = frozenset(map(fold, FRENCH.stops | ENGLISH.stops | {"et", "and"}))


def _is_common(word: str) -> bool:
    return any(grammar.is_noun(word.lower()) or word.lower() in grammar.pronouns for grammar in (FRENCH, ENGLISH))


@lru_cache(maxsize=2**14)
def is_named(words: str) -> bool:
    """Say whether words are a proper name, as "Mme de Lanty" is, and "Maman" and "the people in Ghana" are not."""
    found = _WORD.findall(_NOTE.sub("", words))
    if not found or not found[-1][0].isupper() or _is_common(found[-1]):
        return False
    for before, word in pairwise(found):
        is_particle = fold(word) in _ARTICLES and (before[0].isupper() or before in _RANKS)
        if word in ("et", "and") or word.islower() and fold(word) in _LINKS and not is_particle:
            return False
    return True


@lru_cache(maxsize=2**14)
def _words(name: str) -> frozenset[str]:
    """Return a name's words but for its articles, with each title in one spelling."""
    words = [fold(word) for word in _WORD.findall(_NOTE.sub("", name))]
    return frozenset([_SAME_TITLE.get(word, word) for word in words if word not in _ARTICLES] or words)


def likeness(first: str, second: str) -> float:
    """Return 1 for the same name, less where one is a shorter form of the other, and otherwise 0.

    "Darcy" is like "Mr. Darcy". "Mrs. Bennet" is like neither "Mr. Bennet" nor "Jane Bennet".
    """
    short, long = sorted((first, second), key=lambda name: len(_words(name)))
    is_shortened = _words(short) < _words(long) and is_named(short) and is_named(long)
    return len(_words(short)) / len(_words(long)) if is_shortened else float(_words(short) == _words(long))


def person(character: Character, names: Sequence[Sequence[str]], sizes: Counter[int]) -> int | None:
    """Return the one person whose `names` are most like a character's, or None if no one's are.

    The character's own name decides, so that one who swallowed several people counts as one of them. Aliases decide
    only where it leaves a doubt, and after them the number of each person's mentions.
    """

    def claim(chain: int) -> tuple[float, float, int]:
        name, *aliases = (
            max(likeness(one, other) for other in names[chain]) for one in (character.name, *character.aliases)
        )
        return name, sum(aliases), sizes[chain]

    claims = {chain: claim(chain) for chain, known in enumerate(names) if known}
    return max((chain for chain in claims if any(claims[chain][:2])), key=claims.__getitem__, default=None)
