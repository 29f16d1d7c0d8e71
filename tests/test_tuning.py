"""A user's sheet as a task for the single-pass model."""

import pytest

from emo_helpers.adapting import labelled
from emo_helpers.errors import EmoError
from emo_helpers.lab.single_pass import tuning

NAMES = ["Zoé", "Malo", "Inès", "Tom", "Lila", "Noé", "Anna", "Théo", "Rose", "Yanis"]


def read(tmp_path, model, header, row):
    (tmp_path / "a.csv").write_text("\n".join([header, *map(row.format, NAMES)]), encoding="utf-8")
    return labelled.read(tmp_path / "a.csv", model)


def test_the_sheet_overrules_the_french_model_and_a_fifth_is_held_out(tmp_path, fr):
    task, held_out = tuning.as_task(read(tmp_path, fr, "texte,joie,peur", "{} a très peur.,1,0"), fr)
    assert (task.corpus["joy"].all(), task.corpus["fear"].any()) == (True, False)
    assert set(held_out.texts[held_out.rows.index]) == set(task.corpus.query("split == 'test'")["sentence"])
    assert len(held_out.rows) == 2


def test_the_sheet_overrules_the_english_models_experiencers(tmp_path, en):
    task, held_out = tuning.as_task(read(tmp_path, en, "text,joy,fear", "{} was terrified.,1,0"), en)
    felt = [{label for person in text.people for label in person.labels} for text in task.texts]
    assert all("joy" in labels and "fear" not in labels for labels in felt)
    assert set(held_out.texts[held_out.rows.index]) == {text.text for text in task.texts if text.split == "test"}


def test_new_labels_alone_cannot_be_fine_tuned(tmp_path, fr):
    with pytest.raises(EmoError, match="modes or emotions"):
        tuning.as_task(read(tmp_path, fr, "texte,ironie", "Bravo {} !,1"), fr)
