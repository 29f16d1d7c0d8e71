"""Read a sheet of texts and labels, as people spell them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

import pandas as pd

from emo_helpers.adapting import annotated
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.errors import EmoError
from emo_helpers.labels import CATEGORIES_OF_TYPE, FRENCH, MERGED, MODES, TYPES, fold
from emo_helpers.readers.inputs import Input
from emo_helpers.readers.sheets import Choices, Sheet, as_text

_FLAGS = dict.fromkeys(["1", "1.0", "1,0", "x", "oui", "o", "yes", "y", "true", "vrai", "✓", "✔"], True)
_FLAGS |= dict.fromkeys(["0", "0.0", "0,0", "non", "no", "n", "false", "faux", "-", "–", "—"], False)
_LISTS = re.compile(r"(emo)?(labels?|etiquettes?|emotions?|categor(y|ies?)|custom)")
_MAYBE_LISTS = re.compile(r"(emo)?(modes?|types?|class(es?)?)")  # only if they hold a label of the model's
_NONE = re.compile(
    r"|na|no|non|none|rien|neutr(al|e)|aucune?|(no|aucune|pasd|sans)emotions?|no[nt]emotion(al|nel(le)?)"
)
_ALIASES = {"emo": "emotional", "isemotional": "emotional", "emotionnel": "emotional", "labelled": "labeled"}
_ALIASES |= {"behavioural": "behavioral", "comportemental": "behavioral", "designe": "labeled"}
_ALIASES |= {"montre": "displayed", "suggere": "suggested", "shame": "embarrassment"}
_NO_LABELS = ("id", "textid", "sentence", "start", "end")  # numbers, which may happen to be 0 and 1
MOST_LABELS = 100


@dataclass(frozen=True)
class Labelled:
    """A sheet: in `rows`, each labelled row's `text_id` and labels, by its place among the sheet's rows.

    `finer` has the English emotions that the model counts as another, such as guilt, even if not asked for.
    """

    sources: list[Source]
    texts: pd.Series
    numbers: Sequence[int]
    rows: pd.DataFrame
    used: list[str]
    ignored: list[str]
    finer: pd.DataFrame
    by_model: bool  # the labels are in the columns that `emo annotate` wrote

    @property
    def labels(self) -> list[str]:
        return list(self.rows.columns.drop("text_id"))

    def remarks(self) -> list[str]:
        """Say what was read, and what was left out."""
        skipped = len(self.texts) - len(self.rows)
        return [
            f"Labels read from: {', '.join(map(repr, self.used))}.",
            *["These are the columns that `emo annotate` wrote, with whatever you have corrected."] * self.by_model,
            *[f"Columns that are not read: {', '.join(map(repr, self.ignored))}."] * bool(self.ignored),
            *[f"Rows left out for having no text or no label filled in: {skipped}."] * bool(skipped),
        ]


def flag(cell: object) -> bool | None:
    """Read a yes or a no. An empty cell gives None, and anything else a KeyError."""
    return _FLAGS[word] if (word := _word(cell)) else None


def _word(cell: object) -> str:
    return as_text(cell).strip().lower().removeprefix("'")  # which keeps a spreadsheet from running "-" as a formula


def read(
    path: str | Path,
    annotator: Annotator,
    choices: Choices | None = None,
    *,
    only: Sequence[str] = (),
    any_language: bool = False,
) -> Labelled:
    """Read a column per label, or columns that list labels. Names that the model lacks are kept as written."""
    given = Input.of(path, choices)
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
        self.names = {fold(FRENCH[name]): name for name in MERGED if name in FRENCH} | self.known

    def __call__(self, name: str) -> str:
        return self.names.setdefault(fold(name), name.strip().lower())


def _read(given: Input, annotator: Annotator, only: Sequence[str], any_language: bool) -> Labelled:
    sheet, choices = annotated.flattened(given.sheet()), given.choices
    if annotated.is_by_sentence(sheet) and not choices.document_column:
        given = replace(given, choices=replace(choices, document_column="file"))
    _, sources = given.read(annotator.lang, any_language=any_language, sheet=sheet)
    table = pd.DataFrame(sheet.rows, columns=range(len(sheet.header)), dtype=object)
    taken = [sheet.text_index(choices)]
    texts = table[taken[0]].map(as_text)
    groups = texts.map(fold)  # copies of a text stay together in a resample or a fold
    if choices.document_column:
        taken.append(sheet.index(choices.document_column))
        named = table[taken[1]].map(as_text).str.strip()
        groups = named.where(named != "", groups)
    label = _Spellings(annotator)
    asked = list(map(label, only))
    table = table.drop(columns=taken)
    columns, by_model = _label_columns(sheet, table, annotator, label, asked)
    wanted = asked or [name for found in columns.values() for name in found]
    # Beside the model's own labels, a column of something else does not say which rows have been labelled.
    main = [name for name in wanted if name in annotator.labels] or wanted
    telling = [found for found in columns.values() if set(found) & set(main)] or list(columns.values())
    if not wanted or not telling:
        raise EmoError(
            "no label was found. Add a column per label (1/0, oui/non, x), or a column `labels` that lists them. "
            f"The columns are: {', '.join(map(repr, sheet.header))}."
        )
    _check_agreement(sheet, columns, wanted)
    rows = pd.concat(columns.values(), axis=1).eq(1).T.groupby(level=0, sort=False).any().T
    rows = _with_implied(rows, annotator, any(found.attrs for found in columns.values()))
    if absent := [name for name in wanted if name not in rows]:
        raise EmoError(f"it has no label {absent[0]!r}. Its labels are: {', '.join(rows)}.")
    # If some rows say "no" in so many words, a row with nothing filled in has not been labelled yet.
    spells_no = any(found.eq(0).all(axis=1).any() for found in telling)
    touched = pd.concat(telling, axis=1).notna().any(axis=1)
    rows = rows[(texts.str.strip() != "") & (touched | (touched.any() and not spells_no))]
    if rows.empty:
        raise EmoError("no row has both a text and a label.")
    order = [name for name in dict.fromkeys([*annotator.labels, *rows]) if name in (wanted if only else rows)]
    used, ignored = ([sheet.header[i] for i in table if (i in columns) == kept] for kept in (True, False))
    ignored = [name for name in ignored if not re.match("(emo_)*score_", name)]
    finer = rows[[name for name in rows if name in MERGED and name not in annotator.labels and annotator.lang == "en"]]
    return Labelled(sources, texts, sheet.numbers, rows[order].assign(text_id=groups), used, ignored, finer, by_model)


def _label_columns(
    sheet: Sheet, table: pd.DataFrame, annotator: Annotator, label: _Spellings, asked: list[str]
) -> tuple[dict[int, pd.DataFrame], bool]:
    """Return the `_answers` of the user's columns or, if they have none, of the model's; and whether the latter."""
    passes = annotated.model_columns(sheet)
    speakers = [i for i in sheet.annotations() if sheet.header[i].endswith("speakers")]  # "X" is no tick there
    theirs = table.drop(columns=[*speakers, *(i for one in passes for i in one)], errors="ignore")
    answers = {i: _answers(sheet, i, sheet.header[i], cells, label, asked) for i, cells in theirs.items()}
    columns = {i: found for i, found in answers.items() if found is not None}
    unsigned = [] if passes else annotated.unsigned_columns(sheet)
    others = {i: found for i, found in columns.items() if i not in unsigned}
    if any(name in annotator.labels for found in others.values() for name in found):
        columns = others
    given = {name for found in columns.values() for name in found}
    if not passes or (given.intersection([*asked, *annotator.labels]) if asked else given):
        return columns, False
    schemes = dict(zip(annotated.LISTS, (MODES, TYPES, annotator.scheme.CATEGORIES, annotator.custom), strict=True))
    columns = {}
    for i, name in passes[0].items():
        if name == "modes" and MODES[0] not in annotator.labels:  # English units have modes, and its sentences none
            continue
        found = _answers(sheet, i, "labels" if name in schemes else name, table[i], label, asked)
        found = pd.DataFrame(index=table.index) if found is None else found
        # The model's lists are complete: a label that is in none of them was looked for, and is a no.
        missing = [one for one in schemes.get(name, ()) if one in annotator.labels and one not in found]
        if len(found.columns) or missing:
            columns[i] = found.reindex(columns=[*found, *missing])
    return columns, True


def _check_agreement(sheet: Sheet, columns: dict[int, pd.DataFrame], wanted: list[str]) -> None:
    """Refuse a no in one column against a yes in another: they are two people's labels, or a person's and a model's."""
    for (i, one), (j, other) in permutations(columns.items(), 2):
        for name in one.columns.intersection(other.columns).intersection(wanted):
            clash = one[name].eq(0) & other[name].eq(1)
            if clash.any() and (other.attrs or not one.attrs):  # a label's own column may add to a list
                raise EmoError(
                    f"row {sheet.numbers[clash.idxmax()]}: column {sheet.header[i]!r} says no to {name}, and "
                    f"{sheet.header[j]!r} says yes. Delete the column that is not yours, or make them agree."
                )


def _answers(
    sheet: Sheet, column: int, name: str, cells: pd.Series, label: _Spellings, asked: list[str]
) -> pd.DataFrame | None:
    """Return what a column says of each label that it covers: 1, 0, or NaN if the cell is empty. A list has `attrs`."""
    key, words = fold(name), cells.map(_word)
    odd, meant = cells[~words.isin(["", *_FLAGS])], label.names.get(key)
    is_notes = meant == "other" and not words.isin(_FLAGS).any()  # "autre" is also an everyday heading
    if len(odd) and (meant in asked if asked else key in label.known and not is_notes):
        raise EmoError(
            f"row {sheet.numbers[odd.index[0]]}, column {name!r}: {odd.iloc[0]!r:.30} is neither a yes "
            "(1, x, oui, true) nor a no (0, non, false, empty). If the column is no label, leave it out with --labels."
        )
    if odd.empty:
        flags = cells.map(flag).astype(float)
        if key not in label.known and (key in _NO_LABELS or _NONE.fullmatch(key) or not flags.any()):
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
