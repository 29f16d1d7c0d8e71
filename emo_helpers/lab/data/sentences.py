"""A sentence corpus as one table: a row per sentence, in reading order, a column per label."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import pandas as pd

from emo_helpers.labels import LABELS, canonical, fold, with_implied

SPLITS = ("train", "validation", "test")
LAYOUT = ("split", "text_id", "previous", "sentence", "next")

letters = cache(fold)  # checking a corpus, ordering it and aligning its units all need them


def label_columns(corpus: pd.DataFrame) -> list[str]:
    """Return the labels of a corpus: its columns of yes and no."""
    return list(corpus.select_dtypes(bool))


def join_splits(splits: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Stack the splits, number the texts across them, and give each sentence its neighbours in its text."""
    corpus = pd.concat([splits[name].assign(split=name) for name in SPLITS], ignore_index=True)
    corpus["text_id"] = corpus.groupby(["split", "text_id"], sort=False).ngroup()
    by_text = corpus.groupby("text_id")["sentence"]
    corpus["previous"] = by_text.shift(1).fillna("")
    corpus["next"] = by_text.shift(-1).fillna("")
    return corpus[[*LAYOUT, *label_columns(corpus)]]


def split_of(corpus: pd.DataFrame, split: str) -> pd.DataFrame:
    """Return the rows of one split, under their index in the corpus."""
    return corpus[corpus["split"] == split]


def content_order(rows: pd.DataFrame) -> pd.Index:
    """Return the index with texts sorted by their letters: the same order for every copy of a corpus."""
    texts = rows["sentence"].map(letters).groupby(rows["text_id"]).sum()
    return rows["text_id"].map(texts.rank(method="first")).sort_values(kind="stable").index


def fingerprint(rows: pd.DataFrame) -> str:
    """Hash letters, digits, labels and text starts. Spacing, file format and the order of texts do not count."""
    rows = rows.loc[content_order(rows)]
    flags = rows[label_columns(rows)].assign(text_id=~rows["text_id"].duplicated()).to_numpy(dtype="uint8")
    lines = (letters(text).encode() + row.tobytes() for text, row in zip(rows["sentence"], flags, strict=True))
    return hashlib.sha256(b"\n".join(lines)).hexdigest()[:12]


def fingerprints(corpus: pd.DataFrame) -> dict[str, str]:
    """Return the fingerprint of each split."""
    return {split: fingerprint(split_of(corpus, split)) for split in SPLITS}


def word_counts(rows: pd.DataFrame) -> pd.Series:
    """Count each sentence's runs of letters and digits, which come closest to the paper's tokens."""
    return rows["sentence"].str.count(r"[0-9A-Za-zÀ-ÖØ-öø-ÿŒœ]+")


def held_out(corpus: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that a run predicts: validation and test."""
    return corpus[corpus["split"] != "train"]


def label_table(found: Iterable[Iterable[str]]) -> pd.DataFrame:
    """Turn each sentence's label names, in English or French, into 19 boolean columns."""
    complete = [with_implied(map(canonical, names)) for names in found]
    return pd.DataFrame([[label in labels for label in LABELS] for labels in complete], columns=LABELS, dtype=bool)


def label_names(flags: pd.DataFrame) -> list[str]:
    """Write out the labels that are on in each row."""
    return [", ".join(flags.columns[row]) or "none" for row in flags.to_numpy()]


def sizes(rows: pd.DataFrame) -> dict[str, int]:
    """Count texts, sentences and, where that is a label, emotional sentences."""
    emotional = {"emotional": int(rows["emotional"].sum())} if "emotional" in rows else {}
    return {"texts": rows["text_id"].nunique(), "sentences": len(rows), **emotional}


@dataclass(frozen=True)
class Data:
    """What a run is checked against.

    If a run has a row per sentence, `order` gives the row of the corpus for each stored row, or -1 for one it lacks.
    A corpus that lacks a few texts also accepts runs on the `whole` one.
    """

    fingerprints: dict[str, str]
    order: pd.Index | None = None
    whole: "Data | None" = None

    @classmethod
    def of(cls, corpus: pd.DataFrame) -> "Data":
        """Describe a sentence corpus. Its order is the same for every copy."""
        return cls(fingerprints(corpus), content_order(held_out(corpus)))

    def matching(self, recorded: dict[str, str]) -> "Data | None":
        """Return the description that a run with these fingerprints was stored under, or None for other data."""
        return self if recorded == self.fingerprints else self.whole and self.whole.matching(recorded)
