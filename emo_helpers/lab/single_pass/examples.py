"""Training examples: a corpus cut into the annotator's own segments, with targets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from emo_helpers.annotator import windows
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.annotator.splitting import Span
from emo_helpers.annotator.units import Who
from emo_helpers.annotator.windows import Segment
from emo_helpers.lab.data.marked import Marked
from emo_helpers.lab.data.sentences import Data
from emo_helpers.lab.runs import Outcome


@dataclass(frozen=True)
class Example(Segment):
    """A segment and its targets. Index 0 is the reference and index 1 the soft target; NaN is unknown."""

    labels: np.ndarray  # (2, label)
    tags: np.ndarray  # (2, token, tag)
    links: list[tuple[np.ndarray, Who]] = field(default_factory=list)  # a unit's tokens, and who feels it
    shares_labels: bool = False  # its labels are those of its whole text: the best of its sentences must match them

    @property
    def is_emotional(self) -> bool:
        """Whether the reference finds anything in it."""
        return bool((self.labels[0] > 0).any())

    @property
    def is_labelled(self) -> bool:
        """Whether it has a reference."""
        return not np.isnan(self.labels[0]).all()


Lesson = tuple[Source, list[Example]]


@dataclass(frozen=True)
class Weights:
    """In the loss: the weight of each label's and each tag's positives, and of each label and tag as a whole."""

    label_positives: np.ndarray
    tag_positives: np.ndarray
    labels: np.ndarray
    tags: np.ndarray


class Task(Protocol):
    """A corpus in either language, as training and scoring need it."""

    lang: str
    has_soft_targets: bool

    @property
    def data(self) -> Data:
        """What identifies the splits."""

    def inputs(self, supplement: int) -> dict[str, str | None]:
        """Return the content of all else that a recipe with this much `supplement` reads; None if not at hand."""

    def sentences(self) -> list[str]:
        """Return the training text, whose pieces the vocabulary must keep."""

    def lessons(self, student: Annotator) -> Iterator[Lesson]:
        """Yield each training text with its examples."""

    def supplement(self, student: Annotator, parts: int) -> Iterator[Lesson]:
        """Yield the same for the first `parts` model-written supplements."""

    def lesson(self, marked: Marked, student: Annotator) -> Lesson:
        """Turn a text of any other corpus into examples."""

    def forget_unlearned(self, labels: np.ndarray, tags: np.ndarray) -> None:
        """In a teacher's scores by segment and by token, set to NaN those that it had no reason to learn."""

    def weights(self) -> Weights:
        """Return the weights of the loss."""

    def calibrate(self, annotator: Annotator) -> tuple[dict[str, float], dict[str, float]]:
        """Choose thresholds on validation, and return them with the scores that they give there."""

    def predict(self, annotator: Annotator, splits: Sequence[str]) -> Outcome:
        """Annotate some splits, in the form in which a run stores them."""

    def challenge(self) -> "Task":
        """Return the language's model-written challenge set."""


def blank(annotator: Annotator, source: Source, value: float = np.nan) -> list[Example]:
    """Cut a text as the annotator does, with every target at `value`: by default, unknown."""
    scheme = annotator.scheme
    return [
        Example(
            **vars(segment),
            labels=np.full((2, len(scheme.OUTPUTS)), value, np.float32),
            tags=np.full((2, len(segment.ids), len(scheme.TAGS)), value, np.float32),
        )
        for segment in windows.segments(annotator.tokenizer, annotator.layout, source.text, source.sentences)
    ]


def touching(offsets: np.ndarray, span: Span) -> np.ndarray:
    """Flag the tokens that overlap a span."""
    return (offsets[:, 0] < span[1]) & (offsets[:, 1] > span[0])
