"""Check predicted complexity profiles against those of the reference labels."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from emo_helpers import metrics
from emo_helpers.annotator.pipeline import Source
from emo_helpers.document import Document, Sentence, Unit
from emo_helpers.lab.data.units import Record
from emo_helpers.labels import CATEGORIES, MODES, TYPES
from emo_helpers.reports.complexity import Profile

MEASURES = ["density", "indirect", "complex", "variety"]


def of_texts(
    rows: pd.DataFrame, labels: pd.DataFrame, scores: pd.DataFrame, units: Iterable[Record] = ()
) -> dict[int, Profile]:
    """Return each text's profile under these labels, scores and units, by `text_id`."""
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
        profiles[text_id] = Document(None, "fr", source.text, sentences, found, []).profile()
    return profiles


def measures(profiles: dict[int, Profile]) -> pd.DataFrame:
    """Return a row per text: its number of sentences, and the four measures."""
    return pd.DataFrame.from_dict({key: vars(one) for key, one in profiles.items()}, "index")[
        ["sentences", *MEASURES]
    ].astype(float)


def balance(profiles: dict[int, Profile]) -> pd.Series:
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
