"""English texts and their experiencers, and how they are divided for training."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from emo_helpers.annotator.splitting import Span
from emo_helpers.labels import FEELINGS, fold


@dataclass(frozen=True)
class Person:
    """An experiencer: a mention or, with no span, the writer. `degrees` says how sure each label is, from 0 to 1."""

    span: Span | None
    labels: frozenset[str] = frozenset()
    degrees: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Text:
    """A text and its reference. Of labels outside `rated`, nothing is known."""

    id: str
    split: str
    source: str
    text: str
    people: Sequence[Person]
    rated: Sequence[str] = FEELINGS
    annotators: Sequence[Sequence[Person]] = ()
    writer_at: Mapping[Span, frozenset[str]] | None = None  # the writer's labels by sentence, where they are known
    mentions_marked: bool = True


def part(texts: Iterable[Text], *splits: str) -> list[Text]:
    """Return the texts of some splits."""
    return [text for text in texts if text.split in splits]


def fold_of(texts: Sequence[Text], number: int, folds: int) -> list[Text]:
    """Split anew: one fold is the test, and every tenth of the other texts is for validation."""
    shuffled = sorted(part(texts, "train", "validation", "test"), key=lambda text: _hash(text.id))
    others = [text for i, text in enumerate(shuffled) if i % folds != number]
    return [
        *(replace(text, split="train" if i % 10 else "validation") for i, text in enumerate(others)),
        *(replace(text, split="test") for text in shuffled[number::folds]),
    ]


def fingerprint(texts: Iterable[Text]) -> str:
    """Hash ids, letters, spans and labels, whatever the order of the texts."""
    records = (
        [text.id, fold(text.text), sorted((person.span or (), sorted(person.labels)) for person in text.people)]
        for text in texts
    )
    return _hash(json.dumps(sorted(records)))[:12]


def _hash(words: str) -> str:
    return hashlib.sha256(words.encode()).hexdigest()


def label_flags(texts: Iterable[Text]) -> pd.DataFrame:
    """Return a row per experiencer and a column per label, indexed by "writer" or "non-writer"."""
    people = [person for text in texts for person in text.people]
    kinds = ["non-writer" if person.span else "writer" for person in people]
    return pd.DataFrame([[label in person.labels for label in FEELINGS] for person in people], kinds, FEELINGS)


def label_counts(texts: Iterable[Text]) -> pd.DataFrame:
    """Count the writers and the other experiencers that have each label (Tables 4 and 6)."""
    return label_flags(texts).groupby(level=0).sum().T[["writer", "non-writer"]]
