"""Measures of a text's emotions, after section 2.1 of Étienne et al. None of them is a reading level."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any, Self

from emo_helpers.document import Document, Sentence, Unit
from emo_helpers.labels import CATEGORIES_OF_TYPE, POLARITIES, TYPES, with_implied
from emo_helpers.reports import who

RANKING = "density"  # the share by which texts are put in order
# A named emotion is the easiest to understand and a situation the hardest. The paper gives the order, not the numbers.
INDIRECTNESS = {"labeled": 0, "behavioral": 1, "displayed": 1, "suggested": 2}
ARC_PARTS, SENTENCES_PER_PART = 20, 3
MOST_PASSAGES = 10
SURE = 0.8  # a passage is listed if its emotion and its mode both score this much. Chosen on the validation split


@dataclass(frozen=True)
class Stretch:
    """A part of the text, and the shares of its sentences that are emotional, positive and negative."""

    start: int
    end: int
    emotional: float
    positive: float
    negative: float
    sentences: int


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
class Measures:
    """What is counted in some sentences. A share with nothing to count is None."""

    sentences: int
    words: int
    density: float | None  # of sentences, the emotional ones
    indirect: float | None  # of sentences with a mode, those with one other than labeled
    complex: float | None  # of sentences with a type, those with a complex emotion
    variety: int  # how many different categories
    counts: dict[str, tuple[int, int]]  # behind each share: how many sentences, out of how many
    emotions: dict[str, int]  # in how many sentences each category is, commonest first

    @classmethod
    def of(cls, sentences: Sequence[Sentence], **further: Any) -> Self:
        """Measure sentences. Blank ones do not count."""
        some = [one for one in sentences if one.text.strip()]
        modes = [one.modes for one in some if one.modes]
        flags = {
            "density": [one.emotional for one in some],
            **{sign: [any(x in group for x in one.categories) for one in some] for sign, group in POLARITIES.items()},
            **{mode: [mode in own for own in modes] for mode in INDIRECTNESS},
            "indirect": [own != ["labeled"] for own in modes],
            "complex": ["complex" in one.types for one in some if one.types],
        }
        counts = {name: (sum(found), len(found)) for name, found in flags.items()}
        emotions = dict(Counter(name for one in some for name in one.categories).most_common())
        words = sum(word.isalnum() or any(map(str.isalnum, word)) for one in some for word in one.text.split())
        density, indirect, complex_ = (_share(*counts[name]) for name in ("density", "indirect", "complex"))
        return cls(len(some), words, density, indirect, complex_, len(emotions), counts, emotions, **further)

    def share(self, name: str) -> float | None:
        """Return any of the shares that `counts` holds."""
        return _share(*self.counts[name])


@dataclass(frozen=True)
class Part(Measures):
    """A chapter. What lies outside every chapter, such as a preface, has an empty title."""

    title: str
    start: int
    end: int


@dataclass(frozen=True)
class Profile(Measures):
    """The measures of a whole text. A denied emotion counts in none."""

    arc: list[Stretch]
    characters: dict[str, dict[str, int]]  # by name, in how many sentences each feels each emotion; the most first
    passages: list[Passage]  # the surest first
    chapters: list[Part]


def profile(document: Document) -> Profile:
    """Return the measures of the whole text."""
    sentences = [one for one in who.with_modes(document) if one.text.strip()]
    felt = sorted(who.feelings(document).items(), key=lambda item: -len(item[1]))
    return Profile.of(
        sentences,
        arc=_arc(sentences),
        characters={name: dict(Counter(one.emotion for one in own)) for name, own in felt if own},
        passages=_passages(document),
        chapters=chapters(document) if document.chapters else [],
    )


def chapters(document: Document) -> list[Part]:
    """Measure each chapter. A text with no headings is one part."""
    starts = [chapter.start for chapter in document.chapters]

    def number(sentence: Sentence) -> int | None:
        place = bisect_right(starts, sentence.start) - 1
        return place if place >= 0 and sentence.start < document.chapters[place].end else None

    parts = []
    for place, group in groupby(who.with_modes(document), number):
        some, title = list(group), "" if place is None else document.chapters[place].title
        parts.append(Part.of(some, title=title, start=some[0].start, end=some[-1].end))
    return parts


def characters(document: Document) -> list[Measures]:
    """Measure each character's own emotions, over the sentences in which they are mentioned, speak or feel."""
    ends = [sentence.end for sentence in document.sentences]
    speaking: dict[str, set[int]] = defaultdict(set)
    for number, names in enumerate(who.speakers(document)):
        for name in names:
            speaking[name].add(number)
    units = who.units(document)
    plain = [replace(one, emotional=False, modes=[], types=[], categories=[]) for one in document.sentences]
    measured = []
    for character in document.characters:
        # A chat's label lies just before its sentence.
        mentioned = {min(bisect_left(ends, end), len(ends) - 1) for _, end in character.mentions}
        own = {number: plain[number] for number in mentioned | speaking[character.name]}
        felt: dict[int, list[str]] = defaultdict(list)
        for one in character.feelings:
            felt[one.sentence].append(one.emotion)
        for number, emotions in felt.items():
            own[number] = _as_felt(document, character.name, document.sentences[number], units[number], emotions)
        measured.append(Measures.of([own[number] for number in sorted(own)]))
    return measured


def _as_felt(document: Document, name: str, sentence: Sentence, units: list[Unit], emotions: list[str]) -> Sentence:
    """Keep of a sentence's labels those that are one character's. A unit that two people share points at the first."""
    alike = [unit for unit in units if not unit.denied and set(unit.categories) & set(emotions)]
    own = [
        unit
        for unit in alike
        if unit.experiencer is not None and who.name(document, document.experiencers[unit.experiencer]) == name
    ]
    types = [kind for kind in TYPES if kind in sentence.types and kind in with_implied(emotions)]
    return replace(sentence, emotional=True, modes=who.modes_of(own or alike), types=types, categories=emotions)


def _share(count: int, total: int) -> float | None:
    return count / total if total else None


def _arc(sentences: Sequence[Sentence]) -> list[Stretch]:
    parts = min(ARC_PARTS, max(len(sentences) // SENTENCES_PER_PART, min(len(sentences), 5)))
    arc = []
    for first, last in pairwise(len(sentences) * i // max(parts, 1) for i in range(parts + 1)):
        counts, size = Measures.of(sentences[first:last]).counts, last - first
        emotional, positive, negative = (counts[name][0] / size for name in ("density", *POLARITIES))
        arc.append(Stretch(sentences[first].start, sentences[last - 1].end, emotional, positive, negative, size))
    return arc


def _passages(document: Document) -> list[Passage]:
    """List the surest. The hardest are those that the model most often invents: only old folders put them first."""
    found = []
    for sentence, units in zip(document.sentences, who.units(document), strict=True):
        if not (options := list(_unnamed(sentence, units))):
            continue
        if not document.identified:
            passage = max(options, key=lambda one: (one.difficulty, one.category))
            found.append((passage.difficulty, sentence.scores.get(passage.category, 0), passage))
            continue
        scores = [min(sentence.scores.get(name, 1) for name in (one.category, one.mode)) for one in options]
        if max(scores) >= SURE:
            found.append((0, max(scores), options[scores.index(max(scores))]))
    return [passage for *_, passage in sorted(found, key=lambda entry: entry[:2], reverse=True)[:MOST_PASSAGES]]


def _unnamed(sentence: Sentence, units: list[Unit]) -> Iterator[Passage]:
    """Yield each emotion of a sentence that none of its units names, with its most direct mode."""
    modes = defaultdict(list)
    for unit in units:
        for category in unit.categories if unit.mode and not unit.denied else ():
            modes[category].append(unit.mode or "")
    for category, found in modes.items():
        if level := INDIRECTNESS[mode := min(found, key=INDIRECTNESS.__getitem__)]:
            difficulty = level + (category in CATEGORIES_OF_TYPE["complex"])
            yield Passage(sentence.start, sentence.end, sentence.text, category, mode, difficulty)
