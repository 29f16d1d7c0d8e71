"""`emo evaluate`, `emo train`, and the judging of labels."""

import csv
import json
import pickle
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import emo_helpers as emo
from emo_helpers.adapting import evaluating, fitting, labelled
from emo_helpers.errors import EmoError
from emo_helpers.lab.data import written
from emo_helpers.lab.etienne import judging
from emo_helpers.labels import LABELS

CHALLENGE = written.load("challenge")[0]


@pytest.fixture
def sheet(tmp_path, fr):
    def read(content, **options):
        (tmp_path / "labels.csv").write_text(content, encoding="utf-8")
        return labelled.read(tmp_path / "labels.csv", fr, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "texte;Colère;joie;auteur\nIl crie.;1;0;Zoé\nIl rit.;0;1;Zoé\nIl dort.;0;0;Zoé",
        "texte;colere;JOY;auteur\nIl crie.;oui;Non;Zoé\nIl rit.;FAUX;VRAI;Zoé\nIl dort.;non;non;Zoé",
        "texte;ANGER;Joie;auteur\nIl crie.;x;;Zoé\nIl rit.;;X;Zoé\nIl dort.;;;Zoé",
        "texte;émotions;auteur\nIl crie.;Colère;Zoé\nIl rit.;joie, joy;Zoé\nIl dort.;aucune;Zoé",
    ],
)
def test_label_spellings_give_one_label_and_other_columns_are_listed(sheet, content):
    found = sheet(content)
    assert found.rows[["anger", "joy"]].to_numpy().tolist() == [[True, False], [False, True], [False, False]]
    assert found.ignored == ["auteur"]


def test_an_unfilled_row_is_no_negative_where_noes_are_written(sheet):
    assert list(sheet("text,joy\nIl rit.,1\nIl chante.,\nIl dort.,0").rows.index) == [0, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,joy\nIl rit.,peut-être", "row 2, column 'joy'"),
        ("text,auteur\nIl rit.,Zoé", "no label"),
    ],
)
def test_unreadable_labels_are_named(sheet, content, message):
    with pytest.raises(EmoError, match=message):
        sheet(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text;emotions;peur\nIl tremble.;peur;\nIl fuit.;;x\nIl lit.;;", {"fear": [1, 1, 0]}),
        (
            "text;labels\nIl tremble.;peur et joie\nIl lit.;N/A\nIl dort.;pas d'émotion",
            {"fear": [1, 0, 0], "joy": [1, 0, 0]},
        ),
        ("text;peur;relu\nIl tremble.;x;oui\nIl lit.;;\nIl dort.;;non", {"fear": [1, 0, 0], "relu": [1, 0, 0]}),
        ("text;peur;classe;neutre\nIl tremble.;1;CM1;0\nIl lit.;0;CM2;1", {"fear": [1, 0]}),
        ("text;label\nIl tremble.;0\nIl lit.;2", {"0": [1, 0], "2": [0, 1]}),
    ],
    ids=["both layouts", "ways to say none", "another flag", "metadata", "numbers"],
)
def test_odd_layouts_give_the_labels_that_were_meant(sheet, content, expected):
    assert (
        sheet(content).rows.drop(columns=["text_id", "emotional", "basic"], errors="ignore").to_dict("list") == expected
    )


def test_a_models_own_labels_never_join_the_users(command, fr):
    command("annotate a.csv -o b.csv", {"a.csv": "text,emotions\nIl est très triste.,colère\nIl lit.,\n"})
    assert labelled.read("b.csv", fr).used == ["emotions"]


def test_evaluate_counts_hits_and_lists_errors(sheet, fr):
    found = evaluating.evaluate(
        fr, sheet("text,peur,ironie\nIl a très peur.,1,0\nElle est terrifiée.,0,1\nLe bus part à midi.,1,0")
    )
    assert found.scores.loc["fear", "value"].tolist() == [0.5, 0.5, 0.5]
    assert sorted(found.errors[["row", "error"]].itertuples(index=False, name=None)) == [(3, "invented"), (4, "missed")]
    assert found.unknown == ["ironie"]


def test_annotates_own_output_scores_perfectly(command):
    command("annotate a.csv -o b.csv", {"a.csv": CHALLENGE["sentence"][:40].to_csv(index=False)})
    status, out, _ = command("evaluate b.csv -o errors.csv")
    assert (status, "\nNo errors." in out) == (0, True)
    assert "also an input" in command("evaluate b.csv -o b.csv")[2]


def test_train_adds_a_label_and_its_folder_stands_alone(command):
    rows = written.load("supplement")[0].assign(Exclamation=lambda rows: rows["sentence"].str.contains("!"))
    files = {
        "a.csv": rows[["sentence", "Exclamation", "joy"]].to_csv(index=False),
        "b.txt": "Quel orage ! Le train part à midi.",
    }
    status, out, _ = command("train a.csv -o mine", files)
    before, after = next(line for line in out.splitlines() if line.startswith("exclamation")).split()[2:6:3]
    assert (status, before) == (0, "0.00")
    assert float(after) > 0.7
    found = json.loads(command("annotate b.txt --model mine --format jsonl")[1])
    assert [sentence["custom"] for sentence in found["sentences"]] == [["exclamation"], []]
    assert "already exists" in command("train a.csv -o mine")[2]
    assert "exclamation" in command("evaluate a.csv --model mine")[1]
    packed = pickle.dumps(emo.load("mine"))
    Path("mine").rename("moved")
    assert pickle.loads(packed).annotate(files["b.txt"]).to_dict() == found | {"id": None}


def test_cross_validation_finds_no_gain_in_noise_even_with_copied_rows(sheet, fr):
    rows = CHALLENGE[:80].assign(noise=np.random.RandomState(0).rand(80) < 0.3)[["sentence", "noise"]]
    found = sheet(pd.concat([rows, rows]).to_csv(index=False))
    assert evaluating.score(found.rows, fitting.adapt(fr, found).after).loc[("noise", "f1"), "value"] < 0.55


def test_a_rows_label_is_learned_from_the_sentence_that_earns_it(tmp_path, en):
    things = ["train", "bus", "car", "tram", "van", "lorry", "ferry", "taxi"]
    pets = ["dog", "cat", "horse", "rabbit", "goat", "pony", "duck", "sheep"]
    rows = [(f"It was noon. The {word} was there. We had tea.", "animal" * (word in pets)) for word in things + pets]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    adapted = fitting.adapt(en, labelled.read(tmp_path / "a.csv", en)).annotator
    assert [
        adapted.annotate(f"It was noon. The {word} was there.").sentences[1].custom for word in ("cow", "truck")
    ] == [["animal"], []]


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
