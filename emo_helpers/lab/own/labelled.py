"""Read a sheet of texts and labels, as people spell them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from emo_helpers.annotator.files.inputs import Input
from emo_helpers.annotator.files.sheets import Choices, as_text
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.errors import EmoError
from emo_helpers.labels import CATEGORIES_OF_TYPE, FRENCH, fold

_FLAGS = dict.fromkeys(["1", "1.0", "1,0", "x", "oui", "o", "yes", "y", "true", "vrai", "✓", "✔"], True)
_FLAGS |= dict.fromkeys(["0", "0.0", "0,0", "non", "no", "n", "false", "faux", "-"], False)
_LISTS = re.compile(r"(emo)?(labels?|etiquettes?|emotions?|categor(y|ies?)|modes?|types?|custom|class(es?)?)")
_NONE = {"", "0", "none", "noemotion", "neutral", "neutre", "aucun", "aucune", "rien"}
_ALIASES = {"emo": "emotional", "isemotional": "emotional", "emotionnel": "emotional", "labelled": "labeled"}
_ALIASES |= {"behavioural": "behavioral", "comportemental": "behavioral", "designe": "labeled"}
_ALIASES |= {"montre": "displayed", "suggere": "suggested", "honte": "shame"}


@dataclass(frozen=True)
class Labelled:
    """A sheet: in `rows`, each labelled row's `text_id` and labels, by its place among the sheet's rows."""

    sources: list[Source]
    texts: pd.Series
    first: int
    rows: pd.DataFrame
    ignored: list[str]

    @property
    def labels(self) -> list[str]:
        return list(self.rows.columns.drop("text_id"))

    def remarks(self) -> list[str]:
        """Say what was left out."""
        skipped = len(self.texts) - len(self.rows)
        return [
            *[f"Columns that are not labels: {', '.join(map(repr, self.ignored))}."] * bool(self.ignored),
            *[f"Rows left out for having no text or no label filled in: {skipped}."] * bool(skipped),
        ]


def flag(cell: object) -> bool | None:
    """Read a yes or a no. An empty cell gives None, and anything else a KeyError."""
    word = as_text(cell).strip().lower()
    return _FLAGS[word] if word else None


def read(
    path: str | Path,
    annotator: Annotator,
    choices: Choices | None = None,
    *,
    only: Sequence[str] = (),
    any_language: bool = False,
) -> Labelled:
    """Read a column per label, or columns that list labels. Names that the model lacks are kept as written."""
    given = Input(str(path), Path(path).suffix.lower(), choices or Choices())
    try:
        return _read(given, annotator, only, any_language)
    except EmoError as error:
        raise EmoError(f"{path}: {error}") from error


def _read(given: Input, annotator: Annotator, only: Sequence[str], any_language: bool) -> Labelled:
    sheet = given.sheet()
    _, sources = given.read(annotator.lang, any_language=any_language, sheet=sheet)
    known = {fold(name): label for label in annotator.labels for name in (FRENCH.get(label, label), label)}
    known = {alias: label for alias, label in _ALIASES.items() if label in annotator.labels} | known
    spelled = dict(known)

    def label(name: str) -> str:
        return spelled.setdefault(fold(name), name.strip().lower())

    table = pd.DataFrame(sheet.rows, columns=range(len(sheet.header)), dtype=object)
    texts = table.pop(sheet.text_index(given.choices)).map(as_text)
    groups = texts.map(fold)  # copies of a text stay together in a resample or a fold
    if given.choices.document_column:
        named = table.pop(sheet.index(given.choices.document_column)).map(as_text).str.strip()
        groups = named.where(named != "", groups)
    flags: dict[str, pd.Series] = {}
    lists, ignored = [], []
    for i, cells in table.items():
        name = sheet.header[i]
        odd = cells[[as_text(cell).strip().lower() not in ("", *_FLAGS) for cell in cells]]
        if fold(name) in known and len(odd):
            raise EmoError(
                f"row {odd.index[0] + sheet.first}, column {name!r}: {odd.iloc[0]!r:.30} is neither a yes "
                "(1, x, oui, true) nor a no (0, non, false, empty)."
            )
        if _LISTS.fullmatch(fold(name)) and len(odd):
            lists.append(
                cells.map(lambda cell: {label(word) if fold(word) not in _NONE else "" for word in _names(cell)})
            )
        elif fold(name) in known or (fold(name) not in ("", "id", "textid") and odd.empty and cells.map(flag).any()):
            if (own := label("emotional" if fold(name) == "emotion" else name)) in flags:
                raise EmoError(f"two columns give the label {own!r}. Keep one.")
            flags[own] = cells.map(flag)
        else:
            ignored.append(name)
    listed = [set().union(*names) for names in zip(*lists, strict=True)] or [set()] * len(table)
    rows = pd.DataFrame(
        {name: [name in row for row in listed] for name in sorted(set().union(*listed) - {""})}, table.index
    )
    rows = _with_implied(rows.assign(**{name: cells.eq(True) for name, cells in flags.items()}), annotator, bool(lists))
    if only:
        if absent := [name for name in only if label(name) not in rows]:
            raise EmoError(f"it has no label {absent[0]!r}. Its labels are: {', '.join(rows)}.")
        rows = rows[list(dict.fromkeys(map(label, only)))]
    # Where a sheet writes out its noes, a row with nothing filled in has not been labelled.
    touched = pd.DataFrame(flags, table.index).notna().any(axis=1) | pd.Series(list(map(bool, listed)), table.index)
    spells_no = any(cells.eq(False).any() for cells in flags.values()) or any("" in row for row in listed)
    rows = rows[(texts.str.strip() != "") & (touched | (not spells_no))]
    if rows.empty:
        raise EmoError(
            "no label was found. Add a column per label (1/0, oui/non, x), or a column `labels` that lists them. "
            f"The columns are: {', '.join(map(repr, sheet.header))}."
        )
    order = [name for name in annotator.labels if name in rows] + [
        name for name in rows if name not in annotator.labels
    ]
    return Labelled(sources, texts, sheet.first, rows[order].assign(text_id=groups), ignored)


def _names(cell: object) -> list[str]:
    parts = cell if isinstance(cell, list) else re.split(r"[,;|/+\n]", as_text(cell))
    return [name for part in parts if (name := as_text(part).strip(" []'\""))]


def _with_implied(rows: pd.DataFrame, annotator: Annotator, listed: bool) -> pd.DataFrame:
    """Derive presence and types, where the categories are known to be complete: all there, or listed and none new."""
    categories = [name for name in annotator.scheme.CATEGORIES if name in rows]
    whole = len(categories) == len(annotator.scheme.CATEGORIES) or (listed and set(rows) <= set(annotator.labels))
    for name, members in {"emotional": categories, **CATEGORIES_OF_TYPE}.items():
        present = [member for member in members if member in categories]
        if whole and present and name in annotator.labels and name not in rows:
            rows[name] = rows[present].any(axis=1)
    return rows
