"""A reader's own labelled sheet as a corpus, split by document."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emo_helpers import metrics
from emo_helpers.adapting import annotated, labelled
from emo_helpers.annotator import folder, language
from emo_helpers.errors import EmoError
from emo_helpers.lab import parameters
from emo_helpers.lab.data.sentences import LAYOUT, SPLITS, Data, held_out, label_columns
from emo_helpers.labels import TYPES, fold
from emo_helpers.readers.inputs import Input
from emo_helpers.readers.sheets import Choices, as_text

SHARES = (0.7, 0.1, 0.2)  # of the rows, for each split, as in the paper
LEAST_ROWS, LEAST_DOCUMENTS = 20, 5
DRAWS = 30
DOCUMENT_COLUMNS = ("document", "doc", "documentid", "docid", "textid", "story", "histoire", "file", "fichier")
PARAMETERS = ("lang", "text_column", "document_column", "worksheet", "split_seed")
# The sheet reader names the options of `emo evaluate`; a notebook has parameters in their place.
_OPTIONS = {"--column": "-p text_column", "--document-column": "-p document_column", "--worksheet": "-p worksheet"}


@dataclass(frozen=True)
class OwnCorpus:
    """A sheet's file name, its language, its rows in the layout of a sentence corpus, and what was done to them."""

    name: str
    lang: str
    rows: pd.DataFrame
    remarks: list[str]

    @property
    def data(self) -> Data:
        """What runs are checked against. Any change to a text, a label or the split makes another corpus."""
        content = f"{self.lang}\n{self.rows.to_json(orient='split')}"
        return Data({"sheet": hashlib.sha256(content.encode()).hexdigest()[:12]}, held_out(self.rows).index)


def load(
    path: str | Path,
    lang: str | None = None,
    text_column: Any = None,
    document_column: Any = None,
    worksheet: Any = None,
    split_seed: int = 0,
) -> OwnCorpus:
    """Read a sheet as `emo evaluate` does.

    If `document_column` is None, a column named like "document" is used. If it is "", each row stands alone.
    """
    file = Path(str(path)).expanduser()
    seed = parameters.count("split_seed", split_seed, least=0)
    given = lang and parameters.choice("lang", lang, language.NAMES)
    column, document, tab = (None if name is None else str(name) for name in (text_column, document_column, worksheet))
    try:
        lang, choices, documents = _survey(file, given, Choices(column, document, tab))
        sheet = labelled.read(file, folder.load(lang), choices, any_language=True)
        rows, remarks = _corpus(sheet, documents, seed)
    except EmoError as error:
        message = str(error).removeprefix(f"{file}: ")
        for option, parameter in _OPTIONS.items():
            message = message.replace(option, parameter)
        if " --" in message:
            message += " (Options that start with -- are those of `emo evaluate`. For a notebook, edit the sheet.)"
        raise EmoError(f"{file}: {message}") from error
    unit = f"the column {choices.document_column!r}" if choices.document_column else "row (no column names documents)"
    about = f"{file.name}: {len(rows):,} rows in {language.NAMES[lang]}, split by {unit} with seed {seed}."
    return OwnCorpus(file.name, lang, rows, [about, *sheet.remarks(), *remarks])


def _survey(file: Path, lang: str | None, choices: Choices) -> tuple[str, Choices, pd.Series]:
    """Settle the language and the column of documents. Return also each row's document, or "" if it names none."""
    sheet = annotated.flattened(Input.of(file, choices).sheet())
    text, named = sheet.text_index(choices), choices.document_column
    if named is None:
        columns = {fold(name): name for i, name in enumerate(sheet.header) if i != text}
        named = next((columns[name] for name in DOCUMENT_COLUMNS if name in columns), None)
    place = sheet.index(named) if named else None
    documents = pd.Series(["" if place is None else as_text(row[place]).strip() for row in sheet.rows], dtype=str)
    words = " ".join(as_text(row[text]) for row in sheet.rows)
    fitting = [name for name in language.NAMES if not language.doubt(words, name)]
    if not (lang or fitting):
        raise EmoError("its texts look neither French nor English. Name their language with -p lang fr or -p lang en.")
    return lang or fitting[0], Choices(choices.column, named or None, choices.worksheet), documents


def _corpus(sheet: labelled.Labelled, documents: pd.Series, seed: int) -> tuple[pd.DataFrame, list[str]]:
    flags, remarks = _labels(sheet.rows[sheet.labels].astype(bool))
    texts = sheet.texts.astype(str).str.strip()
    texts = texts[texts != ""]
    words = texts.map(lambda text: fold(text) or text)
    names = ("document " + documents[texts.index]).where(documents != "", "row " + texts.index.astype(str))
    around = texts.groupby(names)
    rows = pd.DataFrame({"previous": around.shift(1), "sentence": texts, "next": around.shift(-1)}).fillna("")
    # A document is known by its words, so its copies are one document, and the order of the sheet does not count.
    rows["text_id"] = names.map(words.groupby(names).agg("\n".join).rank(method="dense")).astype(int)
    rows, words = rows.loc[flags.index], words[flags.index]
    if words.nunique() < LEAST_ROWS:
        raise EmoError(
            f"it is too small to split into train, validation and test: it has {words.nunique()} different labelled "
            f"rows. At least {LEAST_ROWS} are needed, and a few hundred for figures that mean much."
        )
    if rows["text_id"].nunique() < LEAST_DOCUMENTS:
        raise EmoError(
            f"it is too small to split by document: it has {rows['text_id'].nunique()}, and at least {LEAST_DOCUMENTS} "
            'are needed. Name a column of smaller parts with -p document_column, or give it "" to split by row.'
        )
    part = _split(rows["text_id"], words, flags, seed)
    if len(part) < len(rows):
        remarks.append(f"Rows left out of validation or test for repeating another split's: {len(rows) - len(part)}.")
    rows = rows.assign(split=part).join(flags).loc[part.index].sort_values(["split", "text_id"], kind="stable")
    rows = rows.assign(split=[SPLITS[int(i)] for i in rows["split"]], text_id=pd.factorize(rows["text_id"])[0])
    for split, found in rows.groupby("split", sort=False):
        if lacking := [label for label in flags if flags[label].any() and not found[label].any()]:
            remarks.append(f"Too rare to occur in {split}, and so scoring 0: {', '.join(lacking)}.")
    if (tested := rows.loc[rows["split"] == "test", "text_id"].nunique()) < 10:
        remarks.append(f"Intervals resample documents and test has only {tested}, so they will look too narrow.")
    return rows[[*LAYOUT, *label_columns(rows)]].reset_index(drop=True), remarks


def _labels(flags: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Leave out labels that are never on, but for categories of a whole task D, and rename any that a table needs."""
    kept = metrics.tasks_of(flags.columns).get("D", [])
    idle = [label for label in flags if label not in kept and not flags[label].any()]
    if set(idle) & set(TYPES):  # one type alone says little more than `emotional`
        idle = [label for label in flags if label in (*idle, *TYPES)]
    flags = flags.drop(columns=idle).rename(columns={name: f"{name} (label)" for name in (*LAYOUT, metrics.OWN)})
    if not (flags.nunique() > 1).any():
        raise EmoError("every row has the same labels, so there is nothing to learn. Add rows that differ.")
    return flags, [f"Labels left out, as they or their counterparts are never on: {', '.join(idle)}."] * bool(idle)


def _split(documents: pd.Series, words: pd.Series, flags: pd.DataFrame, seed: int) -> pd.Series:
    """Return each row's split, from 0 to 2, leaving out a row whose words are also in an earlier split.

    Of several draws, take the one whose splits hold the most labels, then the one whose sizes come nearest to `SHARES`.
    """
    sizes, wording = documents.value_counts().sort_index(), pd.factorize(words)[0]
    random = np.random.RandomState(seed % 2**32)

    def draw() -> pd.Series:
        order = sizes.iloc[random.permutation(len(sizes))]
        middles = (order.cumsum() - order / 2) / order.sum()
        first, second = middles.searchsorted(np.cumsum(SHARES)[:2])
        first = min(max(first, 1), len(order) - 2)
        edges = [first, min(max(second, first + 1), len(order) - 1)]
        part = documents.map(pd.Series(np.searchsorted(edges, range(len(order)), side="right"), order.index))
        return part[part == part.groupby(wording).transform("min")]

    def merit(part: pd.Series) -> tuple[int, int, float]:
        counts = np.bincount(part, minlength=len(SPLITS))
        held = flags.loc[part.index].groupby(part).any().to_numpy().sum()
        return int(np.count_nonzero(counts)), held, -round(np.abs(counts / len(part) - SHARES).sum(), 1)

    best = max((draw() for _ in range(DRAWS)), key=merit)
    if best.nunique() < len(SPLITS):
        raise EmoError("its documents repeat each other, so that nothing new is left for validation and test.")
    return best
