"""The unit annotation of EmoTextToKids, in Glozz format, tied to the sentence corpus."""

import zlib
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import pandas as pd

from emo_helpers.lab import sources
from emo_helpers.lab.sentences import label_table
from emo_helpers.labels import LABELS, canonical, fold

URL = "https://github.com/GwenTsang/ExpressionEmotionnelle/archive/12cc2be.zip"
FILE = "emotexttokids-glozz.zip"
MOST_DISAGREEMENTS = 99  # sentences whose released labels do not follow from their units

_fold_character = cache(fold)


@dataclass(frozen=True)
class Units:
    """The emotional units of a corpus, and the source of each text."""

    table: pd.DataFrame  # a row per unit and sentence it lies in: `row` in the corpus, `mode`, `categories`
    sources: pd.Series  # by `text_id`

    def sentence_labels(self, corpus: pd.DataFrame) -> pd.DataFrame:
        """Merge the units of each sentence into its 19 labels, as the paper does."""
        modes = self.table["mode"].fillna("")
        names = (
            [*categories, *filter(None, [mode])]
            for mode, categories in zip(modes, self.table["categories"], strict=True)
        )
        by_row = label_table(names).groupby(self.table["row"].to_numpy()).any()
        return by_row.reindex(corpus.index, fill_value=False)


@dataclass(frozen=True)
class _Document:
    source: str
    text: str
    letters: str
    annotations: bytes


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
    """Find each text of `corpus` in a Glozz archive, by its letters and digits, and give each unit its sentence."""
    documents = {document.letters: document for document in _documents(path)}
    records, source_of = [], {}
    for text_id, rows in corpus.groupby("text_id")["sentence"]:
        letters = [fold(sentence) for sentence in rows]
        document = documents.get("".join(letters)) or next(
            (found for found in documents.values() if all(part in found.letters for part in letters)), None
        )
        if document is None:
            raise ValueError(f"it lacks text {text_id} of the sentence corpus")
        source_of[text_id] = document.source
        starts = _sentence_starts(document, list(rows), letters)
        for start, end, mode, categories in _units(document):
            first, last = (max(bisect_right(starts, offset) - 1, 0) for offset in (start, end - 1))
            records += [(row, mode, categories) for row in rows.index[first : last + 1]]
    return Units(pd.DataFrame(records, columns=["row", "mode", "categories"]), pd.Series(source_of, name="source"))


def _documents(path: Path) -> Iterator[_Document]:
    with ZipFile(path) as archive:
        for name in map(PurePosixPath, archive.namelist()):
            if name.match("glozz/*/ac/[!.]*.ac"):
                source = name.parents[1]
                text = archive.read(str(name)).decode()
                yield _Document(source.name, text, fold(text), archive.read(f"{source}/aa/{name.stem}.aa"))


def _sentence_starts(document: _Document, sentences: list[str], letters: list[str]) -> list[int]:
    """Return where each sentence starts in the document, with the dash or quote that opens it."""
    offsets = [i for i, character in enumerate(document.text) for _ in _fold_character(character)]
    offsets.append(len(document.text))
    starts, cursor = [], 0
    for sentence, part in zip(sentences, letters, strict=True):
        cursor = document.letters.index(part, cursor)
        opening = next((i for i, character in enumerate(sentence) if _fold_character(character)), len(sentence))
        starts.append(offsets[cursor] - opening)
        cursor += len(part)
    return starts


def _units(document: _Document) -> Iterator[tuple[int, int, str | None, tuple[str, ...]]]:
    """Yield start, end, mode and categories. Units with empty features, the tails of split units, are left out."""
    for unit in ElementTree.fromstring(document.annotations).iterfind("unit"):
        kind = unit.findtext("characterisation/type")
        features = {feature.get("name"): feature.text or "" for feature in unit.iter("feature")}
        start, end = (int(position.attrib["index"]) for position in unit.iter("singlePosition"))
        if kind == "Autre":
            yield start, end, None, ("other",)
        elif kind == "SitEmo" and features.get("Mode"):
            names = dict.fromkeys(features[key] for key in ("Categorie", "Categorie2"))
            yield start, end, canonical(features["Mode"]), tuple(canonical(n) for n in names if n not in ("", "Aucune"))
