"""A user's French sheet as a corpus on which the whole single-pass model can be trained."""

import numpy as np
import pandas as pd

from emo_helpers.adapting.labelled import Labelled
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.errors import EmoError
from emo_helpers.lab.data.sentences import SPLITS, join_splits, label_table
from emo_helpers.lab.data.units import Units
from emo_helpers.lab.single_pass import evaluation
from emo_helpers.labels import CATEGORIES, MODES


def as_corpus(sheet: Labelled, annotator: Annotator) -> tuple[pd.DataFrame, Units]:
    """Split texts 70/10/20, with each row as a sentence.

    What a sheet lacks is model-labelled: `annotator` gives the other labels, and the units that agree with the sheet.
    """
    groups = pd.factorize(sheet.rows["text_id"])[0]
    own = [label for label in (*MODES, *CATEGORIES) if label in sheet.labels]
    if annotator.lang != "fr" or not own or groups.max() < 9:
        raise EmoError("Fine-tuning needs 10 French texts or more, labelled with some of the modes or categories.")
    tenth = np.random.RandomState(0).permutation(groups.max() + 1)[groups] % 10
    rows = sheet.rows.assign(sentence=sheet.texts, text_id=groups, part=np.digitize(tenth, [7, 8]))
    rows = rows.sort_values(["part", "text_id"], kind="stable", ignore_index=True)
    guessed = evaluation.predict(annotator, rows)
    flags = guessed.labels[[*MODES, *CATEGORIES]].assign(**rows[own])
    if "emotional" in rows:
        flags[~rows["emotional"]] = False
    table = label_table(flags.columns[row] for row in flags.to_numpy()).join(rows[["text_id", "sentence"]])
    agreeing = [unit for unit in guessed.units if all(table.at[unit.row, name] for name in unit.categories)]
    return join_splits({split: table[rows["part"] == i] for i, split in enumerate(SPLITS)}), Units(agreeing, {})
