"""The model-written, model-labelled corpus and the tiny encoder of the `sample` profile."""

import re
from importlib.resources import files

import pandas as pd

from emo_helpers.lab.glozz import Units
from emo_helpers.lab.sentences import SPLITS, join_splits, label_table

# The name under which `open_encoder` builds a tiny encoder with random weights.
TINY_ENCODER = "tiny"

_UNIT = re.compile(r"\[([^|\]]+)\|(\w*)\|([\w ]+)\]")


def _lines() -> pd.DataFrame:
    """Return `split`, `source`, `text_id` and `line` for each sentence of sample.txt."""
    records = []
    for text_id, block in enumerate(files(__package__).joinpath("sample.txt").read_text("utf-8").split("\n= ")[1:]):
        heading, *lines = block.strip().splitlines()
        records += [(*heading.split(), text_id, line) for line in lines]
    return pd.DataFrame(records, columns=["split", "source", "text_id", "line"])


def corpus() -> pd.DataFrame:
    """Return the sample sentences, in the layout of the real corpus."""
    lines = _lines()
    names = (
        [name for _, *labels in _UNIT.findall(line) for name in " ".join(labels).split()] for line in lines["line"]
    )
    rows = lines.join(label_table(names)).assign(sentence=[_UNIT.sub(r"\1", line) for line in lines["line"]])
    return join_splits({split: rows[rows["split"] == split] for split in SPLITS})


def units() -> Units:
    """Return the sample's units."""
    lines = _lines()
    records = [
        (row, mode or None, tuple(categories.split()))
        for row, line in enumerate(lines["line"])
        for _, mode, categories in _UNIT.findall(line)
    ]
    return Units(
        pd.DataFrame(records, columns=["row", "mode", "categories"]), lines.groupby("text_id")["source"].first()
    )
