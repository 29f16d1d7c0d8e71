"""GoEmotions (Demszky et al. 2020): Reddit comments, each with some of 27 emotions or "neutral"."""

import csv
import re
from io import StringIO
from random import Random
from typing import NamedTuple

from emo_helpers.annotator import splitting
from emo_helpers.lab.data import public
from emo_helpers.lab.data.marked import Marked, Rating

ARCHIVE = "goemotions"
# The corpus's labels, in the order that numbers them.
FINE = (
    "admiration", "amusement", "anger", "annoyance", "approval", "caring", "confusion", "curiosity", "desire",
    "disappointment", "disapproval", "disgust", "embarrassment", "excitement", "fear", "gratitude", "grief", "joy",
    "love", "nervousness", "optimism", "pride", "realization", "relief", "remorse", "sadness", "surprise", "neutral",
)  # fmt: skip
# Confusion, curiosity and realization are states of knowledge, and count as no emotion of ours.
GROUPS = {
    "anger": {"anger", "annoyance", "disapproval"},
    "disgust": {"disgust"},
    "fear": {"fear", "nervousness"},
    "joy": {
        "admiration", "amusement", "approval", "caring", "desire", "excitement",
        "gratitude", "joy", "love", "optimism", "pride", "relief",
    },
    "sadness": {"disappointment", "grief", "sadness"},
    "shame": {"embarrassment", "remorse"},
    "other": {"surprise"},
}  # fmt: skip
_STAND_INS = {
    "NAME": (
        "Aisha", "Alex", "Amy", "Anna", "Ben", "Carlos", "Chen", "Clara", "Dan", "David", "Elena", "Emma", "Fatima",
        "George", "Hannah", "Ivan", "Jack", "James", "Jones", "Julia", "Kate", "Kofi", "Laura", "Leo", "Lucy", "Maria",
        "Mei", "Miller", "Nina", "Omar", "Paul", "Peter", "Priya", "Ravi", "Sam", "Sarah", "Smith", "Tom", "Yuki",
    ),
    # No faith is named, so that none is learned as a sign of the emotions around it.
    "RELIGION": ("believer", "local", "member", "religious", "foreign", "traditional"),
}  # fmt: skip
_PLACEHOLDER = re.compile(rf"\[({'|'.join(_STAND_INS)})\]")


class Comment(NamedTuple):
    """A comment as released, with the corpus's own labels."""

    text: str
    fine: frozenset[str]

    @property
    def emotions(self) -> set[str]:
        return {emotion for emotion, members in GROUPS.items() if members & self.fine}

    @property
    def is_neutral(self) -> bool:
        return self.fine == {"neutral"}


def comments(split: str) -> list[Comment]:
    """Return the comments of an official split."""
    [file] = public.listed(ARCHIVE, split)
    return public.parsed(file, parse)


def parse(data: bytes) -> list[Comment]:
    """Read rows of text, label numbers and id."""
    rows = csv.reader(StringIO(data.decode(), newline=""), delimiter="\t")
    return [Comment(text, frozenset(FINE[int(n)] for n in numbers.split(","))) for text, numbers, _ in rows]


def marked(comment: Comment) -> Marked:
    """Return a comment with its sentences, rated as a whole."""
    text, emotions = comment.text, comment.emotions
    sentences = splitting.split(text, "en") or [(0, len(text))]
    shares = {"emotional": float(bool(emotions)), **{label: float(label in emotions) for label in GROUPS}}
    return Marked(text, sentences, [Rating((sentences[0][0], sentences[-1][1]), shares)])


def load(split: str) -> list[Marked]:
    """Return the comments of a split. In "train", plain words replace "[NAME]" and "[RELIGION]"."""
    random = Random(0)

    def filled(comment: Comment) -> Comment:
        return comment._replace(text=_PLACEHOLDER.sub(lambda found: random.choice(_STAND_INS[found[1]]), comment.text))

    return [marked(filled(comment) if split == "train" else comment) for comment in comments(split)]
