"""The names that a user gives to characters, and their aliases."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property

from emo_helpers.annotator.characters.pronouns import PRONOUNS, SUBJECT, plain
from emo_helpers.errors import EmoError

MAX_ALIASES = 2000
MAX_ALIAS_CHARACTERS = 200
WRITER = "writer"
_NARRATOR = (WRITER, "je", "i")  # as aliases, these name whoever says "I" outside speech
_EXAMPLE = 'as in {"Mme Perrin": ["la directrice"]}'

Given = Mapping[str, Sequence[str]]


class Cast:
    """A cast that has been checked. `name_of` leads from each name and alias, in plain spelling, to the name."""

    def __init__(self, given: Given) -> None:
        if not isinstance(given, Mapping):
            raise EmoError(f"A cast gives each name a list of aliases, {_EXAMPLE}. This one is {given!r:.60}.")
        self.narrator: str | None = None
        self.name_of: dict[str, str] = {}
        self.proper: set[str] = set()  # those given with a capital
        count = 0
        for name, aliases in given.items():
            aliases = [aliases] if isinstance(aliases, str) else aliases
            if not isinstance(aliases, list | tuple | set | frozenset):
                raise EmoError(f"The aliases of {name!r:.60} must be a list, {_EXAMPLE}, not {aliases!r:.60}.")
            if plain(_checked(name)) in _NARRATOR[1:]:
                raise EmoError(f"{name!r} is a pronoun, not a name. Make it an alias of the narrator's name.")
            if (count := count + 1 + len(aliases)) > MAX_ALIASES:
                raise EmoError(f"A cast may hold {MAX_ALIASES:,} names and aliases, and this one has more.")
            for alias in (name, *aliases):
                self._add(_checked(alias), name.strip())

    def _add(self, alias: str, name: str) -> None:
        key = plain(alias)
        if key in _NARRATOR:
            earlier = self.narrator = self.narrator or name
        elif any(key in table and (alias.islower() or table[key].case == SUBJECT) for table in PRONOUNS.values()):
            raise EmoError(f"The cast holds the pronoun {alias!r}, which may stand for anyone. Take it out.")
        else:
            for spelling in (unicodedata.normalize(form, key) for form in ("NFC", "NFD")):
                earlier = self.name_of.setdefault(spelling, name)
                self.proper.update([] if alias.islower() else [spelling])
        if earlier != name:
            raise EmoError(f"The cast gives {alias!r} to both {earlier!r} and {name!r}. Keep one.")

    @classmethod
    def of(cls, given: "Given | Cast | None") -> "Cast":
        """Check a cast, unless that has been done."""
        return given if isinstance(given, Cast) else _NOBODY if given is None else cls(given)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Matches a name or an alias as whole words, whatever its case, spacing and apostrophes."""
        longest_first = sorted(self.name_of, key=len, reverse=True)
        choices = (r"\s+".join(map(re.escape, alias.split())).replace("'", "['’]") for alias in longest_first)
        return re.compile(
            rf"(?<!\w)(?<!\w-)(?:{'|'.join(choices)})(?![\w\u0300-\u036f]|-(?!là\b|ci\b)\w)", re.IGNORECASE
        )


def _checked(alias: object) -> str:
    if not isinstance(alias, str) or not any(map(str.isalnum, alias)):
        raise EmoError(f"Each name and alias of a cast must be one word or more, but one is {alias!r:.60}.")
    if len(alias) > MAX_ALIAS_CHARACTERS:
        raise EmoError(f"{alias[:40]!r}... is too long for a name: the limit is {MAX_ALIAS_CHARACTERS} characters.")
    return alias.strip()


_NOBODY = Cast({})
