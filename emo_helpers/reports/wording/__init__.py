"""What a report says, in English or in French. The phrases are in a TOML file per language, and hold no markup."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from emo_helpers.labels import FRENCH


@dataclass(frozen=True)
class Wording:
    """One language's phrases, and its way with labels and numbers."""

    lang: str
    phrases: Mapping[str, str]

    def __call__(self, key: str, **values: object) -> str:
        """Return a phrase, with its gaps filled."""
        return self.phrases[key].format(**values)

    def label(self, name: str) -> str:
        """Translate an emotion or a mode. A label of the user's own stays as it is."""
        return FRENCH.get(name, name) if self.lang == "fr" else name

    def number(self, value: int) -> str:
        return f"{value:,}".replace(",", self.phrases["thousands"])

    def count(self, value: int, noun: str) -> str:
        """Return "1 row" or "2 rows". French takes the singular for 0 too."""
        is_one = value == 1 or (value == 0 and self.lang == "fr")
        return f"{self.number(value)} {self.phrases[noun]}{'' if is_one else 's'}"

    def percent(self, share: float) -> str:
        """Round a share, but never to none or all of something."""
        shown = "<1" if 0 < share <= 0.005 else ">99" if 0.995 <= share < 1 else round(100 * share)
        return self("percent", value=shown)


@cache
def wording(lang: str) -> Wording:
    """Return the wording of "en" or "fr"."""
    phrases = tomllib.loads(files(__name__).joinpath(f"{lang}.toml").read_text("utf-8"))
    if lang == "fr":  # no line starts with a sign that French sets apart, and none ends with an opening guillemet
        phrases = {key: _unbroken(phrase) for key, phrase in phrases.items()}
    return Wording(lang, phrases)


def _unbroken(phrase: str) -> str:
    for sign in (" :", " ;", " !", " ?", " %", " »", "« "):
        phrase = phrase.replace(sign, sign.replace(" ", "\xa0"))
    return phrase
