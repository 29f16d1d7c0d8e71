import pandas as pd
import pytest

from emo_helpers.errors import EmoError
from emo_helpers.lab.data.sentences import label_table
from emo_helpers.lab.data.units import Record, Units
from emo_helpers.lab.etienne import interaction
from emo_helpers.lab.etienne.confusion import confusion, errors_only, mean_confusion, tasks_scored, worst_errors
from emo_helpers.lab.report import papers
from emo_helpers.lab.runs import Experiment, Run
from emo_helpers.labels import LABELS, TASKS, TYPES


@pytest.fixture
def rows():
    labels = [["labeled", "anger", "behavioral", "fear"], ["labeled", "anger"], ["labeled", "joy"], []]
    return label_table(labels).assign(text_id=[0, 0, 1, 1], previous="", sentence=list("abcd"), next="")


def run_with(scores, status="ours", system="toy"):
    return Run(Experiment(system, {}, status), 0, {}, scores.astype(float), None, [], "")


def test_units_drop_the_pairs_that_sentences_invent(rows):
    pairs = [(0, "labeled", "anger"), (0, "behavioral", "fear"), (1, "labeled", "anger"), (2, None, "other")]
    units = Units([Record(row, 0, 1, mode, (category,)) for row, mode, category in pairs], {})
    by_sentence = interaction.shares(interaction.sentence_pairs(rows))
    by_unit = interaction.shares(interaction.unit_pairs(rows, units))
    assert by_sentence.loc["labeled", "anger"] == pytest.approx(200 / 3)
    assert by_unit.loc["labeled", "anger"] == by_unit.loc["behavioral", "fear"] == 100
    assert by_unit["guilt"].isna().all()


def test_pair_scores_take_the_pair_as_reference_and_one_label_as_prediction(rows):
    pairs = interaction.sentence_pairs(rows)
    of_mode, of_category = (interaction.pair_scores(rows, pairs, [rows], of)["value"] for of in ("mode", "category"))
    assert of_mode["labeled", "anger"] == pytest.approx(2 * 2 / (2 + 3))
    assert of_category["behavioral", "anger"] == pytest.approx(2 * 1 / (1 + 2))
    assert pd.isna(of_mode["displayed", "anger"])


def test_worst_errors_are_wrong_sentences_surest_first(rows):
    scores = rows[list(LABELS)].astype(float)
    scores.loc[3, "joy"], scores.loc[1, "anger"], scores.loc[2, "fear"] = 0.6, 0.1, 0.4
    scores.loc[0, "fear"] = 0.2
    errors = worst_errors(rows, [run_with(scores)], 10)
    assert errors[["sentence", "kind", "label"]].to_numpy().tolist() == [
        ["b", "missed", "anger"],
        ["d", "invented", "joy"],
        ["a", "missed", "fear"],
    ]
    assert worst_errors(rows, [run_with(rows[list(LABELS)])], 10).empty


def test_errors_are_missed_invented_or_swapped():
    gold, guess = label_table([["joy"], ["joy"], ["fear"], []]), label_table([[], [], ["anger"], ["fear"]])
    errors = errors_only(confusion(gold, guess[list(TASKS["D"])]))
    assert errors.groupby("kind")["count"].sum().to_dict() == {"missed": 2, "invented": 1, "swapped": 1}


def test_confusion_is_a_mean_over_seeds(rows):
    runs = [run_with(rows[list(LABELS)]), run_with(rows[list(LABELS)] & False)]
    assert mean_confusion(rows, runs, TYPES).loc["basic", ["basic", "none"]].tolist() == [1.5, 1.5]


def test_table_5_sets_each_system_beside_its_own_quoted_row(rows):
    table = papers.table_5(
        rows, {"svm-tokens": [run_with(rows[list(LABELS)], "stand-in", "svm-tokens")]}, also=["triplets-AC"]
    )
    ours, theirs = table.loc["task A", "svm-tokens"], table.loc["task C", "triplets-AC"]
    assert (ours["here", "F1"], ours["here", "status"]) == ("1.00 [1.00, 1.00]", "stand-in")
    assert ours["paper (quoted)", "F1"] == 0.56
    assert (theirs["here", "F1"], theirs["here", "status"], theirs["paper (quoted)", "F1"]) == ("–", "quoted", 0.27)


def test_nothing_is_quoted_beside_a_readers_corpus(rows):
    run = run_with(rows[["joy", "fear"]], "own corpus", "svm-tokens")
    table = papers.table_5(rows[["text_id", "joy", "fear"]], {"svm-tokens": [run]}, also=["triplets"])
    assert (list(table), list(table.index)) == (["R", "P", "F1", "status"], [("own labels", "svm-tokens")])


def test_a_run_that_left_sentences_out_is_not_analysed(rows):
    with pytest.raises(EmoError, match="no prediction for 1 of these 4"):
        tasks_scored(rows, run_with(rows[list(LABELS)].head(3)))


def test_quoted_tables_agree_with_each_other():
    by_label, by_task = papers.grid("9", "triplets"), papers.grid("5", "triplets")
    for task, labels in TASKS.items():
        assert by_label.loc[list(labels)].mean().tolist() == pytest.approx(
            by_task.loc[f"task {task}"].tolist(), abs=0.01
        )
    assert papers.grid("10a", "corpus").sum().between(99, 101).all()
