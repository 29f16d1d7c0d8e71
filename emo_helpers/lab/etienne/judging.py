"""Human judgement of labels (Table 8 of Étienne et al.), and agreement between two annotators (Table 11)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from emo_helpers import metrics
from emo_helpers.adapting.labelled import Labelled, flag
from emo_helpers.errors import EmoError
from emo_helpers.labels import CATEGORIES, MODES
from emo_helpers.readers.inputs import Input, gather
from emo_helpers.readers.sheets import Choices, as_text
from emo_helpers.reports import spreadsheets

SOURCES = ("human", "model", "human and model", "human but not model", "model but not human")
_EMOTIONS = (*CATEGORIES, "shame")  # of either language


def in_context(sheet: Labelled) -> pd.DataFrame:
    """Return a sheet's labelled rows, each as a `sentence` between the `previous` and the `next` of its document."""
    rows = sheet.rows.assign(sentence=sheet.texts)
    around = rows.groupby("text_id")["sentence"]
    return rows.assign(previous=around.shift(1).fillna(""), next=around.shift(-1).fillna(""))


def items(rows: pd.DataFrame, predicted: pd.DataFrame, sentences: int, seed: int = 0) -> pd.DataFrame:
    """Draw sentences that have a mode or category from either side, and list those labels in random order.

    This is the key: keep it from the judges.
    """
    labels = [label for label in (*MODES, *_EMOTIONS) if label in predicted]
    human, model = rows[labels], predicted.loc[rows.index, labels]
    candidates = rows.index[(human | model).any(axis=1)].to_series()
    drawn = candidates.sample(min(sentences, len(candidates)), random_state=seed)
    key = pd.DataFrame({"human": human.loc[drawn].stack(), "model": model.loc[drawn].stack()}).query("human or model")
    key = key.rename_axis(["row", "label"]).reset_index().sample(frac=1, random_state=seed)
    return key.set_axis(pd.RangeIndex(1, len(key) + 1, name="item"))


def write_blind_sheet(key: pd.DataFrame, rows: pd.DataFrame, path: Path) -> None:
    """Write the sheet that each judge fills in. Nothing in it tells where a label comes from."""
    if path.exists():
        raise EmoError(f"{path} exists, and may hold a judge's answers. Name a new file.")
    sheet = rows.loc[key["row"], ["previous", "sentence", "next"]].set_axis(key.index)
    sheet = sheet.assign(label=key["label"], agree="").reset_index()
    spreadsheets.save([list(sheet.columns), *sheet.astype(object).to_numpy().tolist()], path)


def read_judgements(key: pd.DataFrame, paths: Sequence[Path]) -> pd.DataFrame:
    """Return a column of answers per judge. The rows may have been sorted; every one must be answered."""
    answers = []
    for path in paths:
        try:
            answers.append(_answers(key, path))
        except EmoError as error:
            raise EmoError(f"{path}: {error}") from error
    return pd.concat(answers, axis=1, keys=map(str, paths))


def read_folder(key: str | Path | None, judges: str | Path | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a key that was saved as CSV, and the answers of every sheet in a folder."""
    if not key or not judges:
        raise EmoError("Name both the key and the folder of the judges' sheets.")
    saved = pd.read_csv(key, index_col="item")
    paths = [Path(one.name) for one in gather([str(judges)], Choices())]
    return saved, read_judgements(saved, [path for path in paths if not path.samefile(key)])


def _answers(key: pd.DataFrame, path: Path) -> pd.Series:
    sheet = Input.of(path, Choices("sentence")).sheet()
    columns = [sheet.index(name) for name in ("item", "label", "agree")]
    found = {}
    for number, row in zip(sheet.numbers, sheet.rows, strict=True):
        item, label, answer = (as_text(row[i]).strip() for i in columns)
        if not item:
            continue
        if not item.isdecimal() or int(item) in found or key["label"].get(int(item)) != label:
            raise EmoError(f"row {number} is repeated, or is not from this key's sheet.")
        try:
            found[int(item)] = flag(answer)
        except KeyError:
            raise EmoError(f"row {number}: {answer!r} is neither a yes nor a no.") from None
    answers = pd.Series(found, dtype=object).reindex(key.index)
    if answers.isna().any():
        raise EmoError(f"{answers.isna().sum()} items have no answer, such as item {answers.isna().idxmax()}.")
    return answers.astype(bool)


def table_8(key: pd.DataFrame, judgements: pd.DataFrame) -> pd.DataFrame:
    """Return, by source and kind of label, how many labels more than half of the judges agree with."""
    agreed = judgements.mean(axis=1) > 0.5
    human, model = key["human"], key["model"]
    sources = dict(zip(SOURCES, [human, model, human & model, human & ~model, model & ~human], strict=True))
    kinds = {"category": key["label"].isin(_EMOTIONS), "mode": key["label"].isin(MODES)}
    cells = {(source, kind): one & other for source, one in sources.items() for kind, other in kinds.items()}
    table = pd.DataFrame({"agree": {name: (agreed & some).sum() for name, some in cells.items()}})
    table["disagree"] = [(~agreed & some).sum() for some in cells.values()]
    return table.assign(share=table["agree"] / (table["agree"] + table["disagree"]))


def kappa(first: pd.DataFrame, second: pd.DataFrame, text_ids: pd.Series) -> pd.DataFrame:
    """Return Cohen's kappa for each label, with intervals over texts. It is NaN where neither annotator varies."""
    one, other = first.to_numpy(float), second.loc[first.index, first.columns].to_numpy(float)
    text_of, texts = pd.factorize(text_ids)
    weights = np.array([counts[text_of] / counts[text_of].sum() for counts in metrics.resamples(len(texts))])
    yes, also, same = (weights @ table for table in (one, other, one == other))
    chance = yes * also + (1 - yes) * (1 - also)
    kappas = np.divide(same - chance, 1 - chance, out=np.full_like(chance, np.nan), where=chance < 1 - 1e-9)
    return pd.DataFrame(metrics.interval(kappas), first.columns)
