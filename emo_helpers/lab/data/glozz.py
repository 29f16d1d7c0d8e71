"""The unit annotation of EmoTextToKids, in Glozz format, tied to the sentence corpus."""

import zlib
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import pandas as pd

from emo_helpers.lab.data import sources
from emo_helpers.lab.data.sentences import letters as letters_of
from emo_helpers.lab.data.units import Place, Record, Units
from emo_helpers.labels import LABELS, canonical, fold

URL = "https://github.com/GwenTsang/ExpressionEmotionnelle/archive/12cc2be.zip"
FILE = "emotexttokids-glozz.zip"
MOST_DISAGREEMENTS = 4  # sentences whose released labels do not follow from their units

_UNNAMED = {"scripteur": "writer", "doxa": "doxa"}
_fold_character = cache(fold)


@dataclass(frozen=True)
class _Document:
    source: str
    text: str
    letters: str
    annotations: bytes


class _Alignment:
    """Where a text's sentences lie in its Glozz document. The two agree on letters and digits alone."""

    def __init__(self, document: _Document, sentences: pd.Series) -> None:
        self.text, self.sentences = document.text, list(sentences.items())
        offsets = [i for i, character in enumerate(self.text) for _ in _fold_character(character)] + [len(self.text)]
        self.starts, cursor = [], 0
        for sentence in sentences:
            letters = letters_of(sentence)
            cursor = document.letters.index(letters, cursor)
            opening = next((i for i, character in enumerate(sentence) if _fold_character(character)), len(sentence))
            self.starts.append(max(offsets[cursor] - opening, 0))  # with the dash or quote that opens it
            cursor += len(letters)

    def places(self, start: int, end: int) -> list[Place]:
        """Return the part of a document's span that lies in each sentence it touches."""
        first, last = (max(bisect_right(self.starts, offset) - 1, 0) for offset in (start, end - 1))
        return [
            Place(self.sentences[i][0], self._inside(i, start), self._inside(i, end)) for i in range(first, last + 1)
        ]

    def _inside(self, index: int, offset: int) -> int:
        start, sentence = self.starts[index], self.sentences[index][1]
        offset -= start
        if not self.text.startswith(sentence, start):
            nearby = self.text[start : start + len(sentence) + 10]
            blocks = SequenceMatcher(None, nearby, sentence, autojunk=False).get_matching_blocks()
            offset = max((b + min(offset - a, size) for a, b, size in blocks if a <= offset), default=0)
        return min(max(offset, 0), len(sentence))


def load(corpus: pd.DataFrame) -> Units:
    """Return the units of the real corpus, downloading them first if need be."""
    path = sources.obtain(FILE, URL, partial(sources.download_file, URL))
    try:
        units = read(path, corpus)
    except (BadZipFile, zlib.error, ElementTree.ParseError, KeyError, ValueError) as error:
        raise sources.damaged(path, str(error)) from error
    wrong = (units.sentence_labels(corpus) != corpus[list(LABELS)]).any(axis=1).sum()
    if wrong > MOST_DISAGREEMENTS:
        raise sources.damaged(path, f"its units contradict the labels of {wrong:,} sentences")
    return units


def read(path: Path, corpus: pd.DataFrame) -> Units:
    """Find each text of `corpus` in a Glozz archive, and place each unit in its sentence."""
    documents = {document.letters: document for document in _documents(path)}
    records: list[Record] = []
    source_of = {}
    for text_id, sentences in corpus.groupby("text_id")["sentence"]:
        letters = [letters_of(sentence) for sentence in sentences]
        document = documents.get("".join(letters)) or next(
            (found for found in documents.values() if all(part in found.letters for part in letters)), None
        )
        if document is None:
            raise ValueError(f"it lacks text {text_id} of the sentence corpus")
        source_of[text_id] = document.source
        records += _records(ElementTree.fromstring(document.annotations), _Alignment(document, sentences))
    return Units(records, source_of)


def _documents(path: Path) -> Iterator[_Document]:
    with ZipFile(path) as archive:
        for name in map(PurePosixPath, archive.namelist()):
            if name.match("glozz/*/ac/[!.]*.ac"):
                source = name.parents[1]
                text = archive.read(str(name)).decode()
                yield _Document(source.name, text, fold(text), archive.read(f"{source}/aa/{name.stem}.aa"))


def _records(root: ElementTree.Element, alignment: _Alignment) -> Iterator[Record]:
    """Yield each unit with its first experiencer. The tails of split units have no features, and are left out."""
    units = {unit.get("id"): unit for unit in root.iterfind("unit")}
    felt_by: dict[str | None, ElementTree.Element] = {}
    for relation in root.iterfind("relation/characterisation[type='Affecte']/.."):
        emotion, experiencer = (term.get("id") for term in relation.iter("term"))
        felt_by.setdefault(emotion, units[experiencer])
    for name, unit in units.items():
        kind, features = unit.findtext("characterisation/type"), _features(unit)
        if kind == "Autre":
            yield from (Record(*place, None, ("other",)) for place in _places(unit, alignment))
        elif kind == "SitEmo" and features.get("Mode"):
            names = dict.fromkeys(features[key] for key in ("Categorie", "Categorie2"))
            categories = tuple(canonical(name) for name in names if name not in ("", "Aucune"))
            who = _who(felt_by[name], alignment) if name in felt_by else None
            yield from (
                Record(*place, canonical(features["Mode"]), categories, who) for place in _places(unit, alignment)
            )


def _who(experiencer: ElementTree.Element, alignment: _Alignment) -> Place | str | None:
    features = _features(experiencer)
    if unnamed := _UNNAMED.get(fold(features.get("Entite", ""))):
        return unnamed
    if features.get("Nature") == "N/A":  # a placeholder span
        return None
    return max(_places(experiencer, alignment), key=lambda place: place.end - place.start, default=None)


def _features(unit: ElementTree.Element) -> dict[str | None, str]:
    return {feature.get("name"): feature.text or "" for feature in unit.iter("feature")}


def _places(unit: ElementTree.Element, alignment: _Alignment) -> list[Place]:
    return alignment.places(*(int(position.attrib["index"]) for position in unit.iter("singlePosition")))
