"""A text's emotional complexity, after section 2.1 of Étienne et al. It gives no reading age: no data supports one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from emo_helpers.document import Document, Sentence
from emo_helpers.labels import CATEGORIES_OF_TYPE, NO_EMOTION, POLARITIES, fold
from emo_helpers.reports.display import by_sentence

# A named emotion is the easiest to understand and a situation the hardest. The paper gives the order, not the numbers.
INDIRECTNESS = {"labeled": 0, "behavioral": 1, "displayed": 1, "suggested": 2}
ARC_PARTS, SENTENCES_PER_PART = 20, 3
MOST_PASSAGES = 10


@dataclass(frozen=True)
class Stretch:
    """A part of the text, and the shares of its sentences that are emotional, positive and negative."""

    start: int
    end: int
    emotional: float
    positive: float
    negative: float


@dataclass(frozen=True)
class Passage:
    """A sentence with an emotion that it never names. Difficulty: 1 if shown, 2 if suggested, 1 more if complex."""

    start: int
    end: int
    text: str
    category: str
    mode: str
    difficulty: int


@dataclass(frozen=True)
class Profile:
    """A share with nothing to count is None, as are those that need modes or types in English."""

    sentences: int
    density: float | None  # of sentences, the emotional ones
    indirect: float | None  # of sentences with a mode, those with one other than labeled
    complex: float | None  # of sentences with a type, those with a complex emotion
    variety: int  # how many different categories
    arc: list[Stretch]
    characters: dict[str, dict[str, int]]  # in how many sentences each mention feels each emotion, commonest first
    passages: list[Passage]  # those that a child is likeliest to miss, the hardest first

    @classmethod
    def of(cls, document: Document) -> "Profile":
        """Measure a document."""
        sentences = [sentence for sentence in document.sentences if sentence.text.strip()]
        return cls(
            len(sentences),
            _share([sentence.emotional for sentence in sentences]),
            _share([sentence.modes != ["labeled"] for sentence in sentences if sentence.modes]),
            _share(["complex" in sentence.types for sentence in sentences if sentence.types]),
            len({category for sentence in sentences for category in sentence.categories}),
            _arc(sentences),
            _characters(document),
            _passages(document),
        )


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None


def _arc(sentences: Sequence[Sentence]) -> list[Stretch]:
    parts = min(ARC_PARTS, max(len(sentences) // SENTENCES_PER_PART, min(len(sentences), 5)))
    arc = []
    for first, last in pairwise(len(sentences) * i // max(parts, 1) for i in range(parts + 1)):
        some = sentences[first:last]
        signs = [sum(any(name in group for name in one.categories) for one in some) for group in POLARITIES.values()]
        shares = (count / len(some) for count in (sum(one.emotional for one in some), *signs))
        arc.append(Stretch(some[0].start, some[-1].end, *shares))
    return arc


def _characters(document: Document) -> dict[str, dict[str, int]]:
    """Group mentions by their letters. A pronoun is not traced to a name."""
    names: dict[str, str] = {}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (_, who), emotions in by_sentence(document).items():
        name = names.setdefault(fold(who), who)
        counts[name].update(emotion for emotion in emotions if emotion != NO_EMOTION)
    return {name: dict(row) for name, row in sorted(counts.items(), key=lambda item: -item[1].total()) if row}


def _passages(document: Document) -> list[Passage]:
    units = iter(document.units)
    unit = next(units, None)
    passages = []
    for sentence in document.sentences:
        modes = defaultdict(list)
        while unit and unit.start < sentence.end:
            for category in unit.categories if unit.mode else ():
                modes[category].append(unit.mode or "")
            unit = next(units, None)
        easiest = {category: min(found, key=INDIRECTNESS.__getitem__) for category, found in modes.items()}
        levels = [
            (INDIRECTNESS[mode] + (category in CATEGORIES_OF_TYPE["complex"]), category, mode)
            for category, mode in easiest.items()
            if INDIRECTNESS[mode]
        ]
        if levels:
            difficulty, category, mode = max(levels)
            passage = Passage(sentence.start, sentence.end, sentence.text, category, mode, difficulty)
            passages.append((-difficulty, -sentence.scores.get(category, 0), passage))
    return [passage for *_, passage in sorted(passages, key=lambda entry: entry[:2])[:MOST_PASSAGES]]


def profile(document: Document) -> Profile:
    """Return the text's emotional complexity."""
    return Profile.of(document)
