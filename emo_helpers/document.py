"""What the annotator returns. Offsets count code points of the document's text, end excluded."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    import pandas as pd

_OPTIONAL = ("scores", "writer", "custom")  # left out of a dict where they do not apply


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, its labels, and the score from 0 to 1 behind each. `custom` lists those of a user's own."""

    start: int
    end: int
    text: str
    emotional: bool
    modes: list[str]
    types: list[str]
    categories: list[str]
    scores: dict[str, float]
    writer: list[str] | None = None  # in English: what the writer feels here
    custom: list[str] | None = None


@dataclass(frozen=True, slots=True)
class Unit:
    """The words that express an emotion. `experiencer` indexes the document's; "other" has no mode."""

    start: int
    end: int
    text: str
    mode: str | None
    categories: list[str]
    experiencer: int | None
    denied: bool = False  # as in "pas content": it then gives no label to its sentence, and is credited to nobody


@dataclass(frozen=True, slots=True)
class Experiencer:
    """Who feels something: a mention or, with no offsets, `writer` or `doxa` (people in general)."""

    start: int | None
    end: int | None
    text: str
    emotions: list[str]
    appraisals: list[str]
    scores: dict[str, float] | None = None  # in English
    character: int | None = None


@dataclass(frozen=True, slots=True)
class Feeling:
    """An emotion that a character feels in a sentence. `sentence` indexes the document's."""

    sentence: int
    emotion: str


@dataclass(frozen=True, slots=True)
class Character:
    """Someone in the text. `name` is a proper name, else a description, else `writer`. `mentions` include pronouns."""

    name: str
    aliases: list[str]
    mentions: list[tuple[int, int]]
    feelings: list[Feeling]


@dataclass(frozen=True, slots=True)
class Quote:
    """Direct speech. `speaker` indexes the document's characters, and is None where the text does not tell."""

    start: int
    end: int
    speaker: int | None


@dataclass(frozen=True, slots=True)
class Chapter:
    """A part of a file's text, from its heading to the next."""

    title: str
    start: int
    end: int


@dataclass(frozen=True, slots=True, repr=False)
class Document:
    """An annotated text. Jupyter shows it highlighted."""

    id: str | None
    lang: str
    text: str
    sentences: list[Sentence]
    units: list[Unit]
    experiencers: list[Experiencer]
    warning: str | None = None  # set if the text is plainly in another language
    chapters: list[Chapter] = field(default_factory=list)  # those of a file that has headings
    characters: list[Character] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    identified: bool = False  # whether characters were looked for; a model folder of format 1 to 3 cannot

    # Two methods come from `reports`, which builds on this module. The package's `__init__` attaches them.
    profile: ClassVar[Callable[["Document"], Any]]
    _repr_html_: ClassVar[Callable[["Document"], str]]

    @property
    def _parts(self) -> list[str]:
        return ["sentences", "units", "experiencers"] + ["characters", "quotes"] * self.identified

    def to_dict(self) -> dict[str, Any]:
        """Return a copy made of dicts and lists, ready for JSON."""
        parts = {name: [_plain(item) for item in getattr(self, name)] for name in self._parts}
        if not self.identified:
            for part, name in (("units", "denied"), ("experiencers", "character")):
                for one in parts[part]:
                    del one[name]
        for one in parts.get("characters", ()):
            one.update(mentions=list(map(list, one["mentions"])), feelings=list(map(_plain, one["feelings"])))
        warning = {"warning": self.warning} if self.warning else {}
        chapters = {"chapters": list(map(_plain, self.chapters))} if self.chapters else {}
        return {"id": self.id, "lang": self.lang, "text": self.text, **parts, **chapters, **warning}

    def to_frame(self) -> "pd.DataFrame":
        """Return a row per sentence, with its labels and a `score_` column for each."""
        import pandas as pd  # slow to import, and needed here alone

        rows = [_plain(sentence) for sentence in self.sentences]
        scores = pd.DataFrame([row.pop("scores") for row in rows]).add_prefix("score_")
        columns = rows[0] if rows else [name for name in Sentence.__slots__ if name not in _OPTIONAL]
        return pd.DataFrame(rows, columns=list(columns)).join(scores)

    def cropped(self, start: int, end: int) -> "Document":
        """Return this as a document of `text[start:end]`, which must hold its sentences. Other mentions are lost."""

        def moved(item: Any) -> Any:
            return item if item.start is None else replace(item, start=item.start - start, end=item.end - start)

        inside = [i for i, who in enumerate(self.experiencers) if who.start is None or start <= who.start < end]
        numbers: dict[int | None, int] = {old: new for new, old in enumerate(inside)}
        quotes = [quote for quote in self.quotes if start <= quote.start and quote.end <= end]
        needed = {self.experiencers[i].character for i in inside} | {quote.speaker for quote in quotes}
        characters: list[Character] = []
        places: dict[int | None, int] = {}
        for old, one in enumerate(self.characters):
            mentions = [(first - start, last - start) for first, last in one.mentions if start <= first and last <= end]
            if mentions or one.feelings or old in needed:
                places[old] = len(characters)
                characters.append(replace(one, mentions=mentions))
        experiencers = (moved(self.experiencers[i]) for i in inside)
        return replace(
            self,
            text=self.text[start:end],
            sentences=list(map(moved, self.sentences)),
            units=[replace(moved(unit), experiencer=numbers.get(unit.experiencer)) for unit in self.units],
            experiencers=[replace(who, character=places.get(who.character)) for who in experiencers],
            characters=characters,
            quotes=[replace(moved(quote), speaker=places.get(quote.speaker)) for quote in quotes],
        )

    def __repr__(self) -> str:
        opening = self.text[:40] + "..." * (len(self.text) > 40)
        counts = (f"{name}={len(getattr(self, name))}" for name in self._parts)
        return f"Document({opening!r}, {', '.join(counts)})"


def _plain(item: Any) -> dict[str, Any]:
    values = ((name, getattr(item, name)) for name in item.__slots__)
    kept = ((name, value) for name, value in values if value is not None or name not in _OPTIONAL)
    return {name: value.copy() if isinstance(value, list | dict) else value for name, value in kept}
