"""`emo evaluate` and `emo train`."""

import csv
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import emo_helpers as emo
from emo_helpers.adapting import evaluating, fitting, labelled
from emo_helpers.adapting.evidence import Trial
from emo_helpers.annotator import words
from emo_helpers.errors import EmoError
from emo_helpers.labels import LABELS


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
        ("text,joy\nIl rit.,\nIl lit.,", "no row has both"),
        ("text,categories,colère\nIl crie.,anger,0", "'colère' says no to anger"),
        ("text,categories,emotions\nIl crie.,anger,peur\nIl rage.,anger,colère", "row 2: column 'emotions' says no"),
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


MODEL = {"emotional": "1", "modes": "labeled", "types": "basic", "categories": "anger"}
SCORES = {"experiencers": "Paul: anger", "score_emotional": "0.99", "score_anger": "0.99", "warning": ""}


@pytest.mark.parametrize("kept", [MODEL | SCORES, MODEL], ids=["whole", "scores deleted"])
@pytest.mark.parametrize(("name", "cell"), [("peur", "x"), ("emotions", "peur"), ("Categories", "peur")])
def test_a_models_columns_never_join_the_users_wherever_those_stand(sheet, kept, name, cell):
    for place in range(len(kept) + 2):
        columns = [("texte", "Paul est furieux."), *kept.items()]
        columns.insert(place, (name, cell))
        found = sheet("\n".join(map(",".join, zip(*columns, strict=True))))
        assert (found.used, found.by_model, "anger" in found.labels) == ([name], False, False)


@pytest.mark.parametrize("form", ["{0},{1},{2}", "{1},{2},{0}", "{1},{0},{2}"])
def test_a_users_column_may_have_the_name_of_the_models(sheet, form):
    ours = MODEL | SCORES
    rows = [("emotional", "texte", ",".join(ours)), ("0", "Paul est furieux.", ",".join(ours.values()))]
    content = "\n".join(form.format(*row) for row in rows)
    if "{0},{2}" in form:  # side by side, they cannot be told apart
        with pytest.raises(EmoError, match="Rename yours"):
            sheet(content)
    else:
        assert sheet(content).rows["emotional"].tolist() == [False]


def test_a_label_that_was_corrected_away_is_still_scored(sheet, fr):
    ours = MODEL | SCORES | {"categories": "fear"}
    found = sheet(f"texte,{','.join(ours)}\nPaul est furieux.,{','.join(ours.values())}")
    assert {("anger", "invented"), ("fear", "missed")} <= set(
        evaluating.evaluate(fr, found).errors[["label", "error"]].itertuples(index=False, name=None)
    )


def test_a_dash_is_a_no_and_a_column_of_notes_is_no_label(sheet):
    content = "texte,colère,autre,joie\nIl crie.,x,à revoir,{}\nIl lit.,'-,,0"
    assert sheet(content.format(0)).rows.drop(columns="text_id").to_dict("list") == {"anger": [1, 0], "joy": [0, 0]}
    assert sheet(content.format("bof"), only=["colère"]).labels == ["anger"]


@pytest.mark.parametrize("option", ["", "--labels shame"])
def test_guilt_is_scored_as_shame_in_english(command, option):
    rows = "text,emotion\nI felt so guilty about my lie.,guilt\nI felt so ashamed of my lie.,shame\nIt is noon.,none"
    out = command(f"evaluate a.csv --lang en {option}", {"a.csv": rows})[1]
    assert "guilt as shame" in out
    assert "No errors." in out


def test_evaluate_counts_hits_and_lists_errors(sheet, fr):
    found = evaluating.evaluate(
        fr, sheet("text,peur,ironie\nIl a très peur.,1,0\nElle est terrifiée.,0,1\nLe bus part à midi.,1,0")
    )
    assert found.scores.loc["fear", "value"].tolist() == [0.5, 0.5, 0.5]
    assert sorted(found.errors[["row", "error"]].itertuples(index=False, name=None)) == [(3, "invented"), (4, "missed")]
    assert found.unknown == ["ironie"]


@pytest.mark.parametrize("source", ["a.txt", "a.csv"])
@pytest.mark.parametrize("output", ["b.csv", "b.xlsx", "b.jsonl"])
def test_annotates_own_output_is_read_and_said_to_prove_nothing(command, source, output):
    sentences = ["Léa sanglote.", "Paul est furieux contre son frère.", "Le train part à midi.", "Quelle joie !"]
    files = {"a.txt": " ".join(sentences), "a.csv": "\n".join(["texte", *sentences])}
    command(f"annotate {source} -o {output}", files)
    status, out, _ = command(f"evaluate {output}")
    assert (status, "4 rows" in out, "\nNo errors." in out, "its own labels, unchanged" in out) == (0, True, True, True)


@pytest.mark.parametrize("output", ["b.csv", "b.jsonl"])
def test_a_users_labels_come_through_annotate(command, output):
    command(f"annotate a.csv -o {output}", {"a.csv": "text,categories\nIl est très triste.,colère\nIl lit.,\n"})
    out = command(f"evaluate {output} -o errors.csv")[1]
    assert "Labels read from: 'categories'." in out
    assert pd.read_csv("errors.csv")[["label", "error"]].to_numpy().tolist() == [["anger", "missed"]]
    assert "also an input" in command("evaluate a.csv -o a.csv")[2]


NAMES = ["Zoé", "Malo", "Inès", "Tom", "Lila", "Noé", "Anna", "Théo", "Rose", "Yanis"]
DEEDS = ["ouvre la porte", "prend le bus", "range sa chambre", "lit le journal", "lave un bol", "ferme le volet"]


def test_train_learns_a_label_admits_noise_and_its_folder_stands_alone(command):
    rows = pd.DataFrame({"texte": [f"{name} {deed}" for name in NAMES for deed in DEEDS]})
    rows["Bruit"], rows["Cri"] = np.random.RandomState(0).rand(2, len(rows)) < 0.4
    rows["texte"] += rows["Cri"].map({True: " !", False: "."})
    # Copies must stay in one fold, or the noise would seem to be learned.
    files = {"a.csv": pd.concat([rows, rows]).to_csv(index=False), "b.txt": "Léo prend le train ! Léo lit un livre."}
    status, out, _ = command("train a.csv -o mine", files)
    share = rows["Bruit"].mean()
    assert (status, "gain" in out, "Not learned: bruit." in out) == (0, False, True)
    lines = {line.split()[0]: line.split() for line in out.splitlines() if line}
    assert lines["support"] == ["support", "chance", "TF-IDF", "F1", "learned"]
    assert (float(lines["bruit"][2]), lines["cri"][-1]) == (round(2 * share / (1 + share), 2), "yes")

    found = json.loads(command("annotate b.txt --model mine --format jsonl")[1])
    assert ["cri" in sentence["custom"] for sentence in found["sentences"]] == [True, False]
    assert "already exists" in command("train a.csv -o mine")[2]
    assert "\ncri " in command("evaluate a.csv --model mine")[1]
    written = b"".join(Path("mine", name).read_bytes() for name in ("settings.json", "adapter.npz"))
    assert not any(word.encode() in written.lower() for word in ("yanis", "journal", "chambre"))

    packed = pickle.dumps(emo.load("mine"))
    Path("mine/adapter.npz").unlink()
    assert "damaged" in command("annotate b.txt --model mine")[2]
    assert pickle.loads(packed).annotate(files["b.txt"]).to_dict() == found | {"id": None}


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


@pytest.mark.parametrize("differs", [False, True])
def test_a_label_is_corrected_for_a_convention_and_not_for_a_few_slips(sheet, fr, differs):
    states = ["a très peur", "est triste", "est en colère", "lit le journal"]
    rows = pd.DataFrame([(f"{name} {state}.", state) for name in NAMES for state in states], columns=["texte", "état"])
    rows["tristesse"] = rows["état"].isin(states[:2] if differs else ["est triste"])
    rows.loc[[3, 5], "tristesse"] ^= True
    adapted = fitting.adapt(fr, sheet(rows[["texte", "tristesse"]].to_csv(index=False)))
    assert adapted.corrected == ["sadness"] * differs
    assert ("sadness" in adapted.annotator.annotate("Marc a très peur.").sentences[0].categories) == differs
    assert adapted.after.equals(adapted.before) != differs


@pytest.mark.parametrize(("mended", "texts", "kept"), [(3, 300, False), (15, 300, True), (15, 10, False)])
def test_evidence_needs_many_mended_rows_from_several_texts(mended, texts, kept):
    truth = np.arange(300)[:, None] < 60
    before = np.roll(truth, 20)
    after = before | (np.arange(300)[:, None] < mended)
    trial = Trial(truth, np.arange(300) * texts // 300, lambda choice: after if choice else before, 1)
    assert bool(trial.choose({0: [0]})) == kept


@pytest.mark.parametrize("option", [fitting.CORRECTED, fitting.AFRESH])
def test_either_candidate_can_overrule_the_model(tmp_path, en, monkeypatch, option):
    monkeypatch.setattr(Trial, "choose", lambda _, candidates: dict.fromkeys(candidates, option))
    rows = [f"{name} {deed}.,{int(deed == 'sobs')}" for name in NAMES for deed in ("sobs", "is furious", "reads")]
    (tmp_path / "a.csv").write_text("\n".join(["text,anger", *rows]), encoding="utf-8")
    adapted = fitting.adapt(en, labelled.read(tmp_path / "a.csv", en)).annotator
    scores = [adapted.annotate(f"Marc {deed}.").sentences[0].scores["anger"] for deed in ("sobs", "reads")]
    assert scores[0] > adapted.thresholds["anger"] > scores[1]


def test_adapting_to_the_same_kind_of_text_costs_no_label(corpus, fr, sheet):
    rows = corpus.query("split == 'validation'").sample(300, random_state=0)
    assert fitting.adapt(fr, sheet(rows[["sentence", *LABELS]].to_csv(index=False))).corrected == []


@pytest.mark.parametrize("name", ["model-2", "model-3"])
def test_a_folder_adapted_by_an_earlier_release_still_gives_its_document(name):
    formats = Path(__file__).parent / "formats"
    expected = json.loads((formats / f"{name}.json").read_text("utf-8"))
    found = emo.load(formats / name).annotate(expected["text"]).to_dict()
    for sentence, before in zip(found["sentences"], expected["sentences"], strict=True):
        assert sentence.pop("scores") == pytest.approx(before.pop("scores"), abs=0.02)
    assert {name: found[name] for name in expected} == expected


def test_terms_ignore_case_and_markup_and_never_change():
    assert set(words.terms("L’<b>ÉTÉ</b>")) == set(words.terms("l'e\u0301te\u0301"))
    assert sorted(words.terms("a !")) == [
        92369,
        164049,
        271875,
        320988,
        534484,
        550803,
        895705,
    ]  # folders of format 3 store these numbers
