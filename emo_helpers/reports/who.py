"""Who feels what and who speaks, by name. A model folder of format 1 to 3 has no characters: its words are used."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from emo_helpers.document import Document, Experiencer, Feeling, Sentence, Unit
from emo_helpers.labels import MODES, NO_EMOTION, fold

UNKNOWN = "unknown"  # a speaker whom the text does not tell
_NAMES = {"doxa": "people in general"}


def name(document: Document, experiencer: Experiencer) -> str:
    """Return the name of an experiencer's character or, if it has none, its own words."""
    if experiencer.character is not None:
        return document.characters[experiencer.character].name
    words = experiencer.text
    return _NAMES.get(words, words) if experiencer.start is None else " ".join(words.split())


def feelings(document: Document) -> dict[str, list[Feeling]]:
    """Return what each character feels, the most important first. Some feel nothing."""
    if document.identified:
        return {one.name: one.feelings for one in document.characters}
    spellings: dict[str, str] = {}
    found: dict[str, list[Feeling]] = defaultdict(list)
    for (number, words), emotions in _untraced(document).items():
        found[spellings.setdefault(fold(words), words)] += [Feeling(number, x) for x in emotions if x != NO_EMOTION]
    return {words: felt for words, felt in sorted(found.items(), key=lambda item: -len(item[1])) if felt}


def by_sentence(document: Document) -> list[dict[str, list[str]]]:
    """Return who feels what in each sentence: characters by name, then anyone else by their words."""
    felt: list[dict[str, list[str]]] = [{} for _ in document.sentences]
    for character in document.characters:
        for one in character.feelings:
            felt[one.sentence].setdefault(character.name, []).append(one.emotion)
    for (number, words), emotions in _untraced(document).items():
        if kept := [emotion for emotion in emotions if emotion != NO_EMOTION or not document.identified]:
            felt[number][words] = list(dict.fromkeys([*felt[number].get(words, ()), *kept]))
    return felt


def speakers(document: Document) -> list[list[str]]:
    """Name those who speak in each sentence."""
    starts, ends = ([getattr(one, edge) for one in document.sentences] for edge in ("start", "end"))
    names: list[dict[str, None]] = [{} for _ in starts]
    for quote in document.quotes:
        for number in range(bisect_right(ends, quote.start), bisect_left(starts, quote.end)):
            names[number][UNKNOWN if quote.speaker is None else document.characters[quote.speaker].name] = None
    return list(map(list, names))


def units(document: Document) -> list[list[Unit]]:
    """Return each sentence's units, denied ones included."""
    starts = [sentence.start for sentence in document.sentences]
    found: list[list[Unit]] = [[] for _ in starts]
    for unit in document.units:
        found[bisect_right(starts, unit.start) - 1].append(unit)
    return found


def with_modes(document: Document) -> list[Sentence]:
    """Return the sentences, each with the modes of its units. English sentences list none of their own."""
    if document.lang == "fr":
        return document.sentences
    return [
        replace(sentence, modes=modes_of(own)) if own else sentence
        for sentence, own in zip(document.sentences, units(document), strict=True)
    ]


def modes_of(some: list[Unit]) -> list[str]:
    """Return the modes of the units that are not denied."""
    return [mode for mode in MODES if any(unit.mode == mode and not unit.denied for unit in some)]


def _untraced(document: Document) -> dict[tuple[int, str], list[str]]:
    """Return what the experiencers that have no character feel, by the sentence's number and their words."""
    starts = [sentence.start for sentence in document.sentences]
    felt: dict[tuple[int, str], list[str]] = defaultdict(list)
    for start, experiencer, emotions in _places(document):
        if experiencer.character is None:
            known = felt[bisect_right(starts, start) - 1, name(document, experiencer)]
            known += [emotion for emotion in emotions if emotion not in known]
    return felt


def _places(document: Document) -> Iterator[tuple[int, Experiencer, list[str]]]:
    """Yield a place in the text, who feels something there, and what."""
    for unit in document.units:
        if unit.experiencer is not None and not unit.denied:
            yield unit.start, document.experiencers[unit.experiencer], unit.categories
    for one in document.experiencers if document.lang == "en" else ():
        if one.start is not None:
            yield one.start, one, one.emotions
        else:
            yield from ((sentence.start, one, sentence.writer) for sentence in document.sentences if sentence.writer)
