"""Short rows through `pipe`, against the same sentences as one text."""

import argparse
import time
import warnings
from collections import deque

import pandas as pd

import emo_helpers as emo
from benchmarks.common import ROWS, SHORT, store
from emo_helpers.lab.data import emotexttokids, goemotions


def sentences(lang: str) -> pd.Series:
    """Return the sentences of EmoTextToKids, or those of GoEmotions' training split."""
    if lang == "fr":
        return emotexttokids.load()["sentence"]
    return pd.Series([one.text[start:end] for one in goemotions.load("train") for start, end in one.sentences])


def compare(lang: str, size: int) -> dict[str, object]:
    """Time both ways with a model that is already loaded."""
    every, annotator = sentences(lang), emo.load(lang)
    rows = list(every[every.str.len().between(*SHORT)].sample(size, replace=True, random_state=0))

    def seconds(texts: list[str]) -> float:
        started = time.perf_counter()
        deque(annotator.pipe(texts), maxlen=0)
        return time.perf_counter() - started

    seconds(rows[:100])
    apart, together = seconds(rows), seconds(["\n\n".join(rows)])
    paces = {"as rows": round(size / apart), "as one text": round(size / together)}
    return {"sentences a second": lang, **paces, "ratio": round(together / apart, 2)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=ROWS, help="how many rows")
    with warnings.catch_warnings(action="ignore"):  # of the odd row that looks foreign
        store(pd.DataFrame(compare(lang, parser.parse_args().rows) for lang in ("fr", "en")), "short_rows")
