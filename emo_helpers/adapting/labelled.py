"""Read a sheet of texts and labels, as people spell them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.errors import EmoError
from emo_helpers.labels import CATEGORIES_OF_TYPE, FRENCH, fold
from emo_helpers.readers.inputs import Input
from emo_helpers.readers.sheets import Choices, Sheet, as_text

_FLAGS = dict.fromkeys(["1", "1.0", "1,0", "x", "oui", "o", "yes", "y", "true", "vrai", "✓", "✔"], True)
_FLAGS |= dict.fromkeys(["0", "0.0", "0,0", "non", "no", "n", "false", "faux", "-"], False)
_LISTS = re.compile(r"(emo)?(labels?|etiquettes?|emotions?|categor(y|ies?)|custom)")
_MAYBE_LISTS = re.compile(r"(emo)?(modes?|types?|class(es?)?)")  # only if they hold a label of the model's
_NONE = re.compile(
    r"|na|no|non|none|rien|neutr(al|e)|aucune?|(no|aucune|pasd|sans)emotions?|no[nt]emotion(al|nel(le)?)"
)
_ALIASES = {"emo": "emotional", "isemotional": "emotional", "emotionnel": "emotional", "labelled": "labeled"}
_ALIASES |= {"behavioural": "behavioral", "comportemental": "behavioral", "designe": "labeled"}
_ALIASES |= {"montre": "displayed", "suggere": "suggested"}
MOST_LABELS = 100


@dataclass(frozen=True)
class Labelled:
    """A sheet: in `rows`, each labelled row's `text_id` and labels, by its place among the sheet's rows."""

    sources: list[Source]
    texts: pd.Series
    numbers: Sequence[int]
    rows: pd.DataFrame
    used: list[str]
    ignored: list[str]

    @property
    def labels(self) -> list[str]:
        return list(self.rows.columns.drop("text_id"))

    def remarks(self) -> list[str]:
        """Say what was read, and what was left out."""
        skipped = len(self.texts) - len(self.rows)
        return [
            f"Labels read from: {', '.join(map(repr, self.used))}.",
            *[f"Columns that are not read: {', '.join(map(repr, self.ignored))}."] * bool(self.ignored),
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


class _Spellings:
    """Gives every spelling of a label one name: the model's, or else the first one met."""

    def __init__(self, annotator: Annotator) -> None:
        self.known = {alias: label for alias, label in _ALIASES.items() if label in annotator.labels}
        self.known["honte"] = "shame" if "shame" in annotator.labels else "embarrassment"
        self.known |= {fold(name): label for label in annotator.labels for name in (FRENCH.get(label, label), label)}
        self.names = dict(self.known)

    def __call__(self, name: str) -> str:
        return self.names.setdefault(fold(name), name.strip().lower())


def _read(given: Input, annotator: Annotator, only: Sequence[str], any_language: bool) -> Labelled:
    sheet = given.sheet()
    _, sources = given.read(annotator.lang, any_language=any_language, sheet=sheet)
    table = pd.DataFrame(sheet.rows, columns=range(len(sheet.header)), dtype=object)
    taken = [sheet.text_index(given.choices)]
    texts = table[taken[0]].map(as_text)
    groups = texts.map(fold)  # copies of a text stay together in a resample or a fold
    if given.choices.document_column:
        taken.append(sheet.index(given.choices.document_column))
        named = table[taken[1]].map(as_text).str.strip()
        groups = named.where(named != "", groups)
    label = _Spellings(annotator)
    table = table.drop(columns=taken)
    columns = {i: found for i, cells in table.items() if (found := _answers(sheet, i, cells, label)) is not None}
    if any(fold(name) in ("scoreemotional", "emoscoreemotional") for name in sheet.header):
        # The sheet has been through `emo annotate`. Those labels are the reference only if there are no others.
        first = max(i for i, name in enumerate(sheet.header) if re.fullmatch("(emo_)*emotional", name) or not i)
        columns = {i: found for i, found in columns.items() if i < first} or columns
    wanted = list(map(label, only)) or [name for found in columns.values() for name in found]
    # Beside the model's own labels, a column of something else does not say which rows have been labelled.
    main = [name for name in wanted if name in annotator.labels] or wanted
    telling = [found for found in columns.values() if set(found) & set(main)] or list(columns.values())
    if not wanted or not telling:
        raise EmoError(
            "no label was found. Add a column per label (1/0, oui/non, x), or a column `labels` that lists them. "
            f"The columns are: {', '.join(map(repr, sheet.header))}."
        )
    rows = pd.concat(columns.values(), axis=1).eq(1).T.groupby(level=0, sort=False).any().T
    rows = _with_implied(rows, annotator, any(found.attrs for found in columns.values()))
    if absent := [name for name in wanted if name not in rows]:
        raise EmoError(f"it has no label {absent[0]!r}. Its labels are: {', '.join(rows)}.")
    # Where a sheet writes out its noes, a row with nothing filled in has not been labelled.
    spells_no = any(found.eq(0).all(axis=1).any() for found in telling)
    touched = pd.concat(telling, axis=1).notna().any(axis=1)
    rows = rows[(texts.str.strip() != "") & (touched | (not spells_no))]
    if rows.empty:
        raise EmoError("no row has both a text and a label.")
    order = [name for name in dict.fromkeys([*annotator.labels, *rows]) if name in (wanted if only else rows)]
    used, ignored = ([sheet.header[i] for i in table if (i in columns) == kept] for kept in (True, False))
    return Labelled(sources, texts, sheet.numbers, rows[order].assign(text_id=groups), used, ignored)


def _answers(sheet: Sheet, column: int, cells: pd.Series, label: _Spellings) -> pd.DataFrame | None:
    """Return what a column says of each label that it covers: 1, 0, or NaN if the cell is empty. A list has `attrs`."""
    name, key = sheet.header[column], fold(sheet.header[column])
    odd = cells[[as_text(cell).strip().lower() not in ("", *_FLAGS) for cell in cells]]
    if key in label.known and len(odd):
        raise EmoError(
            f"row {sheet.numbers[odd.index[0]]}, column {name!r}: {odd.iloc[0]!r:.30} is neither a yes "
            "(1, x, oui, true) nor a no (0, non, false, empty)."
        )
    if odd.empty:
        flags = cells.map(flag).astype(float)
        if key not in label.known and (key in ("id", "textid") or _NONE.fullmatch(key) or not flags.any()):
            return None
        return flags.to_frame(label("emotional" if key == "emotion" else name))
    if not (_LISTS.fullmatch(key) or _MAYBE_LISTS.fullmatch(key)):
        return None
    listed = cells.map(_names)
    spellings = sorted(set().union(*listed.dropna()))
    if not _LISTS.fullmatch(key) and not any(fold(one) in label.known for one in spellings):
        return None
    if len(spellings) > MOST_LABELS:
        raise EmoError(f"column {name!r} lists {len(spellings):,} different labels; the limit is {MOST_LABELS}.")
    found = listed.dropna().map(lambda names: set(map(label, names)))
    columns = {one: [one in names for names in found] for one in map(label, spellings)}
    table = pd.DataFrame(columns, found.index, dtype=float).reindex(cells.index)
    table.attrs["listed"] = True
    return table


def _names(cell: object) -> list[str] | None:
    """Split a list of labels. An empty cell gives None."""
    text = as_text(cell).strip()
    if _NONE.fullmatch(fold(text)):
        return [] if text else None
    parts = (part.strip(" []'\"") for part in re.split(r"[,;|/+\n]| et | and ", text))
    return [name for name in parts if not _NONE.fullmatch(fold(name))]


def _with_implied(rows: pd.DataFrame, annotator: Annotator, listed: bool) -> pd.DataFrame:
    """Derive presence and types, where the categories are known to be complete: all there, or listed and none new."""
    categories = [name for name in annotator.scheme.CATEGORIES if name in rows]
    whole = len(categories) == len(annotator.scheme.CATEGORIES) or (listed and set(rows) <= set(annotator.labels))
    for name, members in {"emotional": categories, **CATEGORIES_OF_TYPE}.items():
        present = [member for member in members if member in categories]
        if whole and present and name in annotator.labels and name not in rows:
            rows[name] = rows[present].any(axis=1)
    return rows
