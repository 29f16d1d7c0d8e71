"""A user's sheet as a task on which the whole single-pass model can be trained.

A sheet marks no words, and may lack labels. What it lacks is model-labelled, by the annotator that is given.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from emo_helpers.adapting.labelled import Labelled
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.errors import EmoError
from emo_helpers.lab.data.events import Person, Text
from emo_helpers.lab.data.sentences import SPLITS, join_splits, label_table
from emo_helpers.lab.data.units import Units
from emo_helpers.lab.single_pass import evaluation
from emo_helpers.lab.single_pass.english import English
from emo_helpers.lab.single_pass.french import French
from emo_helpers.labels import CATEGORIES, MODES, NO_EMOTION, with_an_emotion


def learnable(sheet: Labelled, annotator: Annotator) -> list[str]:
    """Return the sheet's labels that the network can be trained on: its own modes and emotions."""
    known = [label for label in sheet.labels if label in annotator.labels]
    return [label for label in known if label in (*MODES, *annotator.scheme.CATEGORIES)]


def as_task(sheet: Labelled, annotator: Annotator) -> tuple[French | English, Labelled]:
    """Split the texts 70/10/20. Return what to train on, and the sheet with the rows of that last fifth alone."""
    groups, own = pd.factorize(sheet.rows["text_id"])[0], learnable(sheet, annotator)
    if not own or groups.max() < 9:
        raise EmoError("Fine-tuning needs 10 texts or more, labelled with some of the model's modes or emotions.")
    tenth = np.random.RandomState(0).permutation(groups.max() + 1)[groups] % 10
    rows = sheet.rows.assign(sentence=sheet.texts, text_id=groups, part=np.digitize(tenth, [7, 8]))
    held_out = replace(sheet, rows=sheet.rows.loc[rows["part"] == 2, [*own, "text_id"]])
    rows = rows.sort_values(["part", "text_id"], kind="stable", ignore_index=True)
    if annotator.lang == "fr":
        return _french(rows, own, annotator), held_out
    return English(list(_english(rows, own, annotator))), held_out


def _french(rows: pd.DataFrame, own: list[str], annotator: Annotator) -> French:
    """Take each row as a sentence, and keep the annotator's units where they agree with the sheet."""
    guessed = evaluation.predict(annotator, rows)
    flags = guessed.labels[[*MODES, *CATEGORIES]].assign(**rows[own])
    if "emotional" in rows:
        flags[~rows["emotional"]] = False
    table = label_table(flags.columns[row] for row in flags.to_numpy()).join(rows[["text_id", "sentence"]])
    agreeing = [unit for unit in guessed.units if all(table.at[unit.row, name] for name in unit.categories)]
    corpus = join_splits({split: table[rows["part"] == i] for i, split in enumerate(SPLITS)})
    return French(corpus, Units(agreeing, {}))


def _english(rows: pd.DataFrame, own: list[str], annotator: Annotator) -> Iterator[Text]:
    """Take the annotator's experiencers. They lose the emotions that the row lacks, and the first gains any unfound."""
    for (number, row), document in zip(rows.iterrows(), annotator.pipe(rows["sentence"]), strict=True):
        wanted = {label for label in own if row[label]}
        felt = {
            None if who.start is None or who.end is None else (who.start, who.end): {*who.emotions, *who.appraisals}
            for who in document.experiencers
        }
        if unfound := wanted.difference(*felt.values()):
            felt.setdefault(next(iter(felt), None), set()).update(unfound)
        denied = {*own, NO_EMOTION} - wanted
        people = [Person(span, with_an_emotion(labels - denied)) for span, labels in felt.items()]
        yield Text(str(number), SPLITS[row["part"]], "sheet", row["sentence"], people)
