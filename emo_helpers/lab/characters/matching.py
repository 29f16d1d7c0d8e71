"""Which of a corpus's people a predicted character is, judged by names as a reader would judge it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from emo_helpers.document import Character
from emo_helpers.lab.data.flattening import ENGLISH, FRENCH
from emo_helpers.labels import fold

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_SAME_TITLE = {
    "monsieur": "m", "madame": "mme", "mademoiselle": "mlle", "docteur": "dr", "doctor": "dr",
    "mister": "mr", "mistress": "mrs", "saint": "st",
}  # fmt: skip
_ARTICLES = frozenset(map(fold, FRENCH.determiners | FRENCH.particles | ENGLISH.determiners | ENGLISH.particles))
_LINKS = frozenset(map(fold, FRENCH.stops | ENGLISH.stops | {"et", "and"}))


def _is_common(word: str) -> bool:
    return any(grammar.is_noun(word.lower()) or word.lower() in grammar.pronouns for grammar in (FRENCH, ENGLISH))


def is_named(words: str) -> bool:
    """Say whether words are a proper name, as "Mme de Lanty" is, and "Maman" and "the people in Ghana" are not."""
    found = _WORD.findall(words)
    if not found or not found[-1][0].isupper() or _is_common(found[-1]):
        return False
    for before, word in zip(found, found[1:], strict=False):
        is_particle = fold(word) in _ARTICLES and (before[0].isupper() or before in FRENCH.titles | ENGLISH.titles)
        if word in ("et", "and") or word.islower() and fold(word) in _LINKS and not is_particle:
            return False
    return True


@lru_cache(maxsize=2**14)
def _parts(name: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return a name's words but for its articles, and those among them that are not titles or common nouns."""
    words = [word for word in _WORD.findall(name) if fold(word) not in _ARTICLES]
    proper = (word for word in words if word[0].isupper() and not _is_common(word))
    return frozenset(_SAME_TITLE.get(fold(word), fold(word)) for word in words), frozenset(map(fold, proper))


def likeness(first: str, second: str) -> float:
    """Return 1 for the same name, less where one is a shorter form of the other, and otherwise 0.

    "Darcy" is like "Mr. Darcy". "Mrs. Bennet" is like neither "Mr. Bennet" nor "Jane Bennet".
    """
    (shorter, proper), (longer, _) = sorted((_parts(first), _parts(second)), key=lambda parts: len(parts[0]))
    return len(shorter) / len(longer) if shorter and (shorter == longer or proper and shorter < longer) else 0.0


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
