"""The sentence corpus of Étienne et al., checked text by text against the hashes in emotexttokids.csv."""

import hashlib
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from pyarrow import parquet

from emo_helpers.errors import EmoError
from emo_helpers.lab.data import sentences, sources
from emo_helpers.lab.data.sentences import SPLITS, Data, held_out
from emo_helpers.labels import LABELS, fold

HUB_DATASET = "TextToKids/EmoTextToKids-sentences"
FOLDER = "emotexttokids"
COLUMNS = ["previous_sentence", "target_sentence", "modes", "types", "categories"]
FINGERPRINTS = {"train": "bd69e9c65754", "validation": "c2d37e70e2c0", "test": "ab2c5870c03a"}
MOST_DIFFERENT = {"train": 11, "validation": 5, "test": 5}  # texts; more than these is another corpus


def load() -> pd.DataFrame:
    """Return the 27,911 sentences, downloaded if need be. A few texts that differ are named and left out."""
    folder = sources.obtain(FOLDER, f"the Hub dataset {HUB_DATASET}", _download)
    checked = {split: _checked(folder, split, _read(folder, split)) for split in SPLITS}
    if remarks := [remark for _, remark in checked.values() if remark]:
        print(
            "A few texts differ from the corpus that the stored runs were made on. They are left out of every figure."
        )
        print(*remarks, sep="\n")
    return sentences.join_splits({split: rows for split, (rows, _) in checked.items()})


def describe(corpus: pd.DataFrame) -> Data:
    """Return what runs are checked against. Where texts were left out, runs on the whole corpus still line up."""
    data, known = Data.of(corpus), held_out(_known())
    if data.fingerprints == FINGERPRINTS:
        return data
    first_rows = held_out(texts(corpus)).set_index(["split", "hash"])["row"]
    if not first_rows.index.isin(known.set_index(["split", "hash"]).index).all():
        return data
    found = known.join(first_rows, on=["split", "hash"]).fillna({"row": -1}).astype({"row": int})
    order = [-1 if text.row < 0 else text.row + i for text in found.itertuples() for i in range(text.sentences)]
    return Data(data.fingerprints, data.order, Data(FINGERPRINTS, pd.Index(order)))


def texts(rows: pd.DataFrame) -> pd.DataFrame:
    """Return each text's `split`, first `row`, number of `sentences`, and a short `hash` of its letters and labels."""
    flags = rows[list(LABELS)].to_numpy("uint8")
    lines = [
        sentences.letters(text).encode() + row.tobytes() for text, row in zip(rows["sentence"], flags, strict=True)
    ]
    splits = rows["split"].to_numpy()
    found = [
        (splits[at[0]], rows.index[at[0]], len(at), hashlib.sha256(b"\n".join(lines[i] for i in at)).hexdigest()[:8])
        for at in rows.groupby("text_id").indices.values()
    ]
    table = pd.DataFrame(found, columns=["split", "row", "sentences", "hash"])
    copy = table.groupby(["split", "hash"]).cumcount()  # of a text that the split holds more than once
    return table.assign(hash=[f"{name}+{n}" if n else name for name, n in zip(table["hash"], copy, strict=True)])


@cache
def _known() -> pd.DataFrame:
    """Return `texts` of the whole corpus, without `row`, in the order in which runs are stored."""
    with files(__package__).joinpath(f"{FOLDER}.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file, dtype={"hash": str})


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
    """Turn one split in the Hub's layout into `split`, `text_id`, `sentence` and the 19 labels."""
    paths = sorted(folder.glob(f"{split}*.parquet"))
    if not paths:
        raise sources.damaged(folder, f"it has no {split}*.parquet")
    try:
        wanted = [*COLUMNS, *{"next_sentence"}.intersection(parquet.read_schema(paths[0]).names)]
        rows = pd.concat([pd.read_parquet(path, columns=wanted) for path in paths], ignore_index=True)
        names = zip(rows["modes"], rows["types"], rows["categories"], strict=True)
        labels = sentences.label_table(map(_respelt, chain(*groups)) for groups in names)
        text = rows["target_sentence"].fillna("").str.strip()
    except (OSError, ValueError, TypeError, EmoError) as error:
        raise sources.damaged(folder, f"{paths[0].name} cannot be read ({str(error).splitlines()[0]})") from error
    if "next_sentence" in rows and rows["next_sentence"].tail(1).fillna("").ne("").any():
        raise sources.damaged(folder, f"the {split} split stops in the middle of a text, after {len(rows):,} sentences")
    return labels.assign(split=split, text_id=rows["previous_sentence"].isna().cumsum(), sentence=text)


@cache
def _respelt(name: str) -> str:
    """The Hub's labels are English, and misspell this one. No other label comes near it."""
    return next(iter(get_close_matches(fold(name), ["embarrassment"], cutoff=0.65)), name)


def _checked(folder: Path, split: str, rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Return the rows of the texts that are known, and a remark that names any others."""
    found, known = texts(rows), sentences.split_of(_known(), split)
    odd, absent = found[~found["hash"].isin(known["hash"])], known[~known["hash"].isin(found["hash"])]
    if max(len(odd), len(absent)) > MOST_DIFFERENT[split]:
        raise sources.damaged(
            folder,
            f"the {split} split has {len(rows):,} sentences for {known['sentences'].sum():,}, and the words or "
            f"labels of {max(len(odd), len(absent)):,} texts differ or are missing",
        )
    places = [f"rows {text.row + 1} to {text.row + text.sentences}" for text in odd.itertuples()]
    lacking = [f"{text.hash} ({text.sentences} sentences)" for text in absent.itertuples()]
    named = {"changed or added": places, "expected and not found": lacking}
    remark = "; ".join(f"{kind}: {', '.join(names)}" for kind, names in named.items() if names)
    return rows[~rows["text_id"].isin(rows.loc[odd["row"], "text_id"])], remark and f"In {split}, texts {remark}."
