"""Blind sheets for human judges, and agreement between annotators."""

import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from emo_helpers.errors import EmoError
from emo_helpers.lab.etienne import judging
from emo_helpers.labels import LABELS


@pytest.fixture
def judged(toy, tmp_path):
    predicted = toy[list(LABELS)].assign(joy=False, pride=toy["emotional"])
    key = judging.items(toy, predicted, 20)
    judging.write_blind_sheet(key, toy, tmp_path / "blind.xlsx")

    def judge(name, answer):
        header, *rows = openpyxl.load_workbook(tmp_path / "blind.xlsx").active.values
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows(
                [header, *([*row[:-1], answer(row[-2])] for row in reversed(rows))]
            )
        return tmp_path / name

    return key, judge


def test_the_sheet_is_blind_and_the_majority_decides(judged):
    key, judge = judged
    paths = [
        judge("a.csv", lambda _: "oui"),
        *(judge(name, lambda label: int(label != "pride")) for name in ("b.csv", "c.csv")),
    ]
    assert paths[0].read_text("utf-8").splitlines()[0] == "item;previous;sentence;next;label;agree"
    assert not key["row"].is_monotonic_increasing
    key.to_csv(paths[0].with_name("key.csv"))
    paths[0].with_name("blind.xlsx").unlink()
    table = judging.table_8(*judging.read_folder(paths[0].with_name("key.csv"), paths[0].parent))
    assert table.loc[("model but not human", "category")].tolist() == [0, len(key.query("not human")), 0]
    assert table.loc[("human but not model", "category")].tolist() == [len(key.query("not model")), 0, 1]


def test_a_missing_or_unclear_judgement_is_refused(judged):
    key, judge = judged
    for answer, message in [("", "have no answer"), ("bof", "neither a yes nor a no")]:
        with pytest.raises(EmoError, match=message):
            judging.read_judgements(key, [judge("a.csv", lambda _, answer=answer: answer)])


def test_kappa_is_cohens():
    first, second = (pd.DataFrame(np.random.RandomState(seed).rand(60, 2) < 0.4).assign(never=False) for seed in (0, 1))
    found = judging.kappa(first, second, pd.Series(range(60)) // 2)["value"]
    assert found[[0, 1]].tolist() == pytest.approx([cohen_kappa_score(first[i], second[i]) for i in (0, 1)])
    assert np.isnan(found["never"])
