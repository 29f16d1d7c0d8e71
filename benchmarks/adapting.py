"""What `emo train` gains or loses on rows that it did not see: `python -m benchmarks.adapting`.

It needs the French corpus with its units, and GoEmotions as public/goemotions.zip in the folder of corpora.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

import emo_helpers as emo
from benchmarks.common import store
from emo_helpers import metrics
from emo_helpers.adapting import baselines, evaluating, fitting, labelled
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.lab.data import emotexttokids, glozz, sources
from emo_helpers.labels import LABELS
from emo_helpers.readers.sheets import Choices

LEAST_SUPPORT = 20  # a rarer label's F1 is mostly luck
COARSE = {
    "anger": "anger annoyance disapproval",
    "disgust": "disgust",
    "fear": "fear nervousness",
    "joy": "joy amusement approval excitement gratitude love optimism relief pride admiration desire caring",
    "sadness": "sadness disappointment grief",
    "shame": "embarrassment remorse",
}


class Pool:
    """Rows with a `text` and a `text_id`, which the network reads once however many sheets are drawn from them."""

    def __init__(self, lang: str, rows: pd.DataFrame) -> None:
        self.base, self.rows = emo.load(lang), rows.reset_index(drop=True)
        with TemporaryDirectory() as folder:
            self.rows.to_csv(Path(folder, "rows.csv"), columns=["text", "text_id", "joy"], index=False)
            self.sheet = labelled.read(Path(folder, "rows.csv"), self.base, Choices(document_column="text_id"))
        self.found = list(fitting.read(self.base, self.sheet))

    def adapt(self, gold: pd.DataFrame, *, documents: bool = False) -> Annotator:
        """Train on some rows. Without `documents`, it is not told which come from one text."""
        gold = gold.sort_index()
        sheet = replace(self.sheet, rows=gold.assign(text_id=self.rows["text_id" if documents else "text"]))
        return fitting.fit(self.base, sheet, [one for one in self.found if one[0] in gold.index]).annotator

    def predict(self, annotator: Annotator, gold: pd.DataFrame) -> pd.DataFrame:
        """Give the rows of `gold` its labels, as `annotator` would."""
        found = [one for one in self.found if one[0] in gold.index]
        chosen = [annotator.choose(annotator.adjusted(*one[1:])) for one in found]
        flags = pd.DataFrame([[label in on for label in gold] for on in chosen], [one[0] for one in found], list(gold))
        return flags.groupby(level=0).any().reindex(gold.index, fill_value=False)


def draws(pool: Pool, case: str, gold: pd.DataFrame, size: int, count: int, by: str = "rows") -> dict[str, Any]:
    """Train on `size` of the rows, score on the others, `count` times. Summarise the change in each label's F1."""
    before, changes, changed = pool.predict(pool.base, gold), [], 0
    units = gold.index if by == "rows" else pool.rows.loc[gold.index, "text_id"]
    for seed in range(count):
        order = np.random.RandomState(seed).permutation(len(gold))[pd.factorize(units)[0]].argsort(kind="stable")
        if by == "named texts" and units.iloc[order[:size]].nunique() < fitting.LEAST_TEXTS:
            continue  # `emo train` refuses so few documents
        adapted = pool.adapt(gold.iloc[order[:size]], documents=by == "named texts")
        rest = gold.iloc[order[size:]].loc[:, gold.sum() >= LEAST_SUPPORT]
        after = pool.predict(adapted, rest) if adapted.adapter else before[list(rest)]
        changes.append(metrics.f1(rest, after) - metrics.f1(rest, before[list(rest)]))
        changed += bool(adapted.adapter)
    means, worst = pd.DataFrame(changes).mean(axis=1), pd.DataFrame(changes).min(axis=1)
    return {
        **{"case": case, "rows": size, "drawn by": by, "draws": len(changes), "corrected": changed},
        "mean gain": f"{means.mean():+.2f} ({means.min():+.2f} to {means.max():+.2f})",
        "a label lost over .03": (worst < -0.03).sum(),
        "worst label": f"{worst.min():+.2f}",
    }


def french() -> Iterator[dict[str, Any]]:
    """The test split: texts like those of training, the same under two other conventions, and the Covid texts."""
    corpus = emotexttokids.load()
    pool = Pool("fr", corpus.query("split == 'test'").rename(columns={"sentence": "text"}))
    is_covid = pool.rows["text_id"].map(glozz.load(corpus).sources) == "CorpusCovid"
    same, covid = (pool.rows.loc[some, list(LABELS)] for some in (~is_covid, is_covid))
    for size, count, by in [(100, 20, "rows"), (300, 40, "rows"), (1000, 10, "rows")]:
        yield draws(pool, "same kind", same, size, count, by)
    for by in ("named texts", "unnamed texts"):
        yield draws(pool, "same kind", same, 300, 30, by)
    basic = ["anger", "fear", "joy", "sadness", "surprise"]
    explicit = same[["emotional", *basic]].mul(same["labeled"], axis=0)
    broad = pd.DataFrame({"joy": same[["joy", "surprise", "admiration", "pride"]].any(axis=1)})
    broad["sadness"] = same["sadness"] | same["fear"]
    for case, gold in {"Covid": covid, "only named emotions": explicit, "broader labels": broad}.items():
        yield draws(pool, case, gold, 300, 10)
        yield draws(pool, case, gold, 1000, 3)


def goemotions(split: str, size: int) -> pd.DataFrame:
    """Return the first comments of a split, with a column for each of the 27 emotions."""
    with ZipFile(sources.local("public/goemotions.zip")) as archive:
        names = archive.read("data/original/labels.txt").decode().split()[:-1]
        lines = [line.split("\t") for line in archive.read(f"data/original/{split}.tsv").decode().split("\n")[:size]]
    flags = [[str(i) in labels.split(",") for i in range(len(names))] for _, labels, _ in lines]
    return pd.DataFrame(flags, columns=names).assign(text=[one[0] for one in lines], text_id=[one[2] for one in lines])


def new_labels(train: Pool, test: Pool, size: int) -> dict[str, Any]:
    """Train on the first rows of one pool, and give the macro-F1 of all labels on the other."""
    labels = list(test.rows.columns.drop(["text", "text_id"]))
    gold, unseen = train.rows[labels][:size], test.rows[labels]
    systems = {
        "chance": baselines.chance(unseen),
        "TF-IDF": baselines.tf_idf(train.rows["text"][:size], gold, test.rows["text"]),
        "emo train": test.predict(train.adapt(gold), unseen),
    }
    mean = (evaluating.MEAN, "f1")
    table = {name: metrics.with_interval(evaluating.score(test.rows, one))[mean] for name, one in systems.items()}
    lead = metrics.difference(test.rows, [systems["emo train"]], [systems["TF-IDF"]], {evaluating.MEAN: labels})
    return {"rows": size, **table, "lead over TF-IDF": metrics.with_interval(lead, signed=True)[mean]}


def main() -> None:
    train, test = Pool("en", goemotions("train", 5000)), Pool("en", goemotions("test", 3000))
    store(pd.DataFrame(new_labels(train, test, size) for size in (500, 2000, 5000)), "adapting_new_labels", timed=False)
    coarse = pd.DataFrame({name: test.rows[fine.split()].any(axis=1) for name, fine in COARSE.items()})
    english = [draws(test, "GoEmotions", coarse, size, count) for size, count in [(100, 10), (300, 10), (1000, 3)]]
    store(pd.DataFrame([*french(), *english]), "adapting_own_labels", timed=False)


if __name__ == "__main__":
    main()
