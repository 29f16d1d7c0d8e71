"""What the annotator returns. Offsets count code points of the document's text, end excluded."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from emo_helpers.display import to_html

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, its labels, and the score from 0 to 1 behind each of the 19."""

    start: int
    end: int
    text: str
    emotional: bool
    modes: list[str]
    types: list[str]
    categories: list[str]
    scores: dict[str, float]


@dataclass(frozen=True, slots=True)
class Unit:
    """The words that express an emotion. `experiencer` indexes the document's; "other" has none, and no mode."""

    start: int
    end: int
    text: str
    mode: str | None
    categories: list[str]
    experiencer: int | None


@dataclass(frozen=True, slots=True)
class Experiencer:
    """Who feels something: a mention or, with no offsets, `writer` or `doxa` (people in general)."""

    start: int | None
    end: int | None
    text: str
    emotions: list[str]
    appraisals: list[str]


@dataclass(frozen=True, slots=True, repr=False)
class Document:
    """An annotated text. Jupyter shows it highlighted."""

    id: str | None
    lang: str
    text: str
    sentences: list[Sentence]
    units: list[Unit]
    experiencers: list[Experiencer]

    def to_dict(self) -> dict[str, Any]:
        """Return a copy made of dicts and lists, ready for JSON."""
        parts = {
            name: [_plain(item) for item in getattr(self, name)] for name in ("sentences", "units", "experiencers")
        }
        return {"id": self.id, "lang": self.lang, "text": self.text, **parts}

    def to_frame(self) -> "pd.DataFrame":
        """Return a row per sentence, with its labels and a `score_` column for each."""
        import pandas as pd  # slow to import, and needed here alone

        rows = [_plain(sentence) for sentence in self.sentences]
        scores = pd.DataFrame([row.pop("scores") for row in rows]).add_prefix("score_")
        return pd.DataFrame(rows, columns=[name for name in Sentence.__slots__ if name != "scores"]).join(scores)

    def __repr__(self) -> str:
        opening = self.text[:40] + "..." * (len(self.text) > 40)
        return f"Document({opening!r}, sentences={len(self.sentences)}, units={len(self.units)})"

    def _repr_html_(self) -> str:
        return to_html(self)


def _plain(item: Any) -> dict[str, Any]:
    values = ((name, getattr(item, name)) for name in item.__slots__)
    return {name: value.copy() if isinstance(value, list | dict) else value for name, value in values}
