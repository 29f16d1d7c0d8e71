"""Complexity profiles for notebook 10, and how well predicted ones agree with those of the reference labels."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from emo_helpers import metrics
from emo_helpers.annotator import language
from emo_helpers.annotator.pipeline import Source
from emo_helpers.document import Document, Sentence, Unit
from emo_helpers.errors import EmoError
from emo_helpers.lab.data.units import Record
from emo_helpers.labels import CATEGORIES, MODES, TYPES
from emo_helpers.readers.inputs import Input
from emo_helpers.reports.complexity import Profile

MEASURES = ["density", "indirect", "complex", "variety"]

Profiles = Mapping[Hashable, Profile]  # by text


def read_text(file: Path, lang: str) -> Source:
    """Return the one text that a reader's file holds."""
    given = Input.of(file)
    try:
        if given.is_sheet:
            raise EmoError("a sheet holds many texts, and a profile is of one. Name a .txt, .md or .docx file.")
        (source,) = given.read(lang, any_language=True)[1]
        if not source.sentences:
            raise EmoError("it holds no text.")
        if doubt := language.doubt(source.labelled(), lang):
            raise EmoError(f"the text {doubt}. Set the parameter `lang` to fr or en.")
    except EmoError as error:
        raise EmoError(f"{file}: {error}") from error
    return source


def of_texts(rows: pd.DataFrame, labels: pd.DataFrame, scores: pd.DataFrame, units: Iterable[Record] = ()) -> Profiles:
    """Return each French text's profile under these labels, scores and units, by `text_id`."""
    by_row, flags = defaultdict(list), labels.loc[rows.index].to_dict("index")
    sureness = scores.loc[rows.index].to_dict("index")
    for unit in units:
        by_row[unit.row].append(unit)
    profiles = {}
    for text_id, text in rows.groupby("text_id")["sentence"]:
        source = Source.of(list(text))
        sentences, found = [], []
        for row, (start, end) in zip(text.index, source.sentences, strict=True):
            modes, types, categories = (
                [name for name in group if flags[row][name]] for group in (MODES, TYPES, CATEGORIES)
            )
            sentences.append(
                Sentence(start, end, text[row], flags[row]["emotional"], modes, types, categories, sureness[row])
            )
            found += [Unit(start + u.start, start + u.end, "", u.mode, list(u.categories), None) for u in by_row[row]]
        profiles[text_id] = Document(None, "fr", source.text, sentences, found, [], identified=True).profile()
    return profiles


def measures(profiles: Profiles) -> pd.DataFrame:
    """Return a row per text: its number of sentences, and those of the four measures that any text has."""
    table = pd.DataFrame.from_dict({key: vars(one) for key, one in profiles.items()}, "index")
    return table[["sentences", *MEASURES]].astype(float).dropna(axis=1, how="all")


def balance(profiles: Profiles) -> pd.Series:
    """Return positive minus negative for each stretch of each arc, less its text's mean: the arc's shape alone."""
    stretches = [(key, part.positive - part.negative) for key, one in profiles.items() for part in one.arc]
    values = pd.DataFrame(stretches).set_index(0)[1]
    return (values - values.groupby(level=0).transform("mean")).round(9)


def correlation(reference: pd.Series, predicted: pd.Series) -> dict[str, float]:
    """Return Spearman's correlation where both are defined, with an interval over texts, which are the index."""
    known = reference.notna().to_numpy() & predicted.notna().to_numpy()
    pairs = np.stack([reference[known], predicted[known]], axis=1)
    text_of, texts = pd.factorize(reference.index[known])
    drawn = (np.repeat(pairs, counts[text_of].astype(int), axis=0) for counts in metrics.resamples(len(texts)))
    figures = [spearmanr(*one.T).statistic if len(one) and np.ptp(one, axis=0).all() else np.nan for one in drawn]
    return metrics.interval(np.array(figures)) | {"texts": len(texts)}


def shared_passages(reference: Profiles, predicted: Profiles) -> pd.DataFrame:
    """Score the predicted lists of passages against the reference's, as `metrics.score` does a label."""
    theirs, ours = ({(key, one.start) for key in side for one in side[key].passages} for side in (reference, predicted))
    places = sorted(theirs | ours)
    rows = pd.DataFrame({"text_id": [key for key, _ in places], "passages": [place in theirs for place in places]})
    return metrics.score(rows, [pd.DataFrame({"passages": [place in ours for place in places]})])
