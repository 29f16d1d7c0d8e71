"""The sentence corpus of Étienne et al., checked by its content."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from emo_helpers.errors import EmoError
from emo_helpers.lab.data import sentences, sources

HUB_DATASET = "TextToKids/EmoTextToKids-sentences"
FOLDER = "emotexttokids"
COLUMNS = ["previous_sentence", "target_sentence", "modes", "types", "categories"]
SIZES = {
    "train": {"texts": 1108, "sentences": 19560, "emotional": 3732},
    "validation": {"texts": 180, "sentences": 2781, "emotional": 625},
    "test": {"texts": 306, "sentences": 5570, "emotional": 1017},
}
FINGERPRINTS = {"train": "bd69e9c65754", "validation": "c2d37e70e2c0", "test": "ab2c5870c03a"}


def load() -> pd.DataFrame:
    """Return all 27,911 sentences, downloading them first if need be."""
    folder = sources.obtain(FOLDER, f"the Hub dataset {HUB_DATASET}", _download)
    return sentences.join_splits({split: _read(folder, split) for split in sentences.SPLITS})


def _download(folder: Path) -> None:
    import datasets  # slow to import, and needed once

    dataset = datasets.load_dataset(HUB_DATASET)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        staged = Path(scratch, FOLDER)
        staged.mkdir()
        for split, rows in dataset.items():
            rows.to_pandas().to_parquet(staged / f"{split}.parquet")
        staged.rename(folder)


def _read(folder: Path, split: str) -> pd.DataFrame:
    files = sorted(folder.glob(f"{split}*.parquet"))
    if not files:
        raise sources.damaged(folder, f"it has no {split}*.parquet")
    try:
        rows = sentences.from_hub_layout(pd.concat(pd.read_parquet(file, columns=COLUMNS) for file in files))
    except (OSError, ValueError, TypeError, EmoError) as error:
        raise sources.damaged(folder, f"{files[0].name} cannot be read ({str(error).splitlines()[0]})") from error
    if (found := sentences.sizes(rows)) != SIZES[split]:
        counts = ", ".join(f"{found[name]:,} {name} for {expected:,}" for name, expected in SIZES[split].items())
        raise sources.damaged(folder, f"the {split} split has {counts}")
    if sentences.fingerprint(rows) != FINGERPRINTS[split]:
        raise sources.damaged(folder, f"the {split} split has the right size, but a sentence or a label differs")
    return rows
