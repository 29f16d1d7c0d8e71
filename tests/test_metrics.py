import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from emo_helpers import metrics
from emo_helpers.lab.etienne.confusion import confusion
from emo_helpers.labels import CATEGORIES, LABELS, TASKS


@st.composite
def cases(draw):
    n = draw(st.integers(1, 25))
    gold, guess = (pd.DataFrame(draw(arrays(bool, (n, len(LABELS)))), columns=LABELS) for _ in range(2))
    return gold.assign(text_id=draw(arrays(int, n, elements=st.integers(0, 4)))), guess


def presence(*columns):
    return [pd.DataFrame({"emotional": np.array(column, bool)}) for column in columns]


@given(cases())
def test_labels_and_macro_means_agree_with_scikit_learn(case):
    gold, guess = case
    scores = metrics.score(gold, [guess])
    precision, recall, f1, support = precision_recall_fscore_support(gold[list(LABELS)], guess, zero_division=0)
    expected = pd.DataFrame({"recall": recall, "precision": precision, "f1": f1}, LABELS)
    for task, labels in TASKS.items():
        expected.loc[f"task {task}"] = expected.loc[list(labels)].mean()
        assert metrics.macro_f1(gold, guess)[task] == pytest.approx(expected.loc[f"task {task}", "f1"])
    np.testing.assert_allclose(scores["value"].unstack().loc[expected.index, expected.columns], expected)
    assert list(scores.xs("f1", level="metric").loc[list(LABELS), "support"]) == list(support)


def test_absent_labels_score_zero_in_task_d_and_are_left_out_beside_it():
    gold = pd.DataFrame(False, range(2), CATEGORIES).assign(joy=[True, False], fear=[False, True])
    f1 = metrics.score(gold.assign(text_id=[0, 1]), [gold])["value"].xs("f1", level="metric")
    assert f1["task D"] == pytest.approx(2 / 12)
    assert f1[metrics.PRESENT] == 1


def test_intervals_resample_texts_and_not_sentences():
    gold, guess = presence([1] * 200, [1] * 100 + [0] * 100)
    two_texts = metrics.score(gold.assign(text_id=[0] * 100 + [1] * 100), [guess]).loc["emotional", "recall"]
    many_texts = metrics.score(gold.assign(text_id=range(200)), [guess]).loc["emotional", "recall"]
    assert (two_texts["ci_low"], two_texts["ci_high"]) == (0, 1)
    half_width = 1.96 * (0.25 / 200) ** 0.5
    assert many_texts[["ci_low", "ci_high"]].tolist() == pytest.approx([0.5 - half_width, 0.5 + half_width], abs=0.01)


def test_seeds_are_averaged():
    gold, right, wrong = presence([1, 0], [1, 0], [0, 1])
    assert metrics.score(gold.assign(text_id=[0, 1]), [right, wrong]).loc[("emotional", "f1"), "value"] == 0.5


@given(cases())
def test_differences_are_paired(case):
    gold, guess = case
    assert not metrics.difference(gold, [guess], [guess]).to_numpy().any()
    lead = metrics.difference(gold, [gold[list(LABELS)]], [guess])
    assert (lead["ci_low"] >= 0).all()
    expected = metrics.score(gold, [gold[list(LABELS)]])["value"] - metrics.score(gold, [guess])["value"]
    np.testing.assert_allclose(lead["value"], expected)


@given(cases())
def test_any_labels_have_a_mean_and_a_threshold(case):
    names = {"emotional": "emotional", "admiration": "admiration", "joy": "late delivery"}
    gold, guess = (table.rename(columns=names) for table in case)
    guess, own = guess[list(names.values())], ["admiration", "late delivery"]
    expected = precision_recall_fscore_support(gold[own], guess[own], average="macro", zero_division=0)[2]
    scores = metrics.score(gold, [guess], metrics.means_of(guess))["value"]
    assert scores[metrics.OWN, "f1"] == pytest.approx(expected) == metrics.macro_f1(gold, guess)[metrics.OWN]
    assert scores["task A", "f1"] == scores["emotional", "f1"]


def test_each_of_a_readers_labels_gets_a_threshold():
    gold = pd.DataFrame({"late": [False, True], "dear": [True, False]})
    assert metrics.best_thresholds(gold, gold * 0.2 + 0.02).to_dict() == {"late": 0.2, "dear": 0.2}


def test_a_harmonic_macro_f1_comes_from_macro_precision_and_recall():
    gold = pd.DataFrame({"text_id": [0, 1], "a": [True, True], "b": [True, False]})
    guess, both = pd.DataFrame({"a": [True, False], "b": [True, True]}), {"both": ["a", "b"]}
    f1 = [metrics.score(gold, [guess], both, harmonic=on).loc[("both", "f1"), "value"] for on in (False, True)]
    assert f1 == pytest.approx([2 / 3, 3 / 4])


def test_best_threshold_separates_the_classes():
    (gold,) = presence([0, 0, 1, 1])
    assert metrics.best_thresholds(gold, pd.DataFrame({"emotional": [0.1, 0.78, 0.82, 0.9]}))["emotional"] == 0.8


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1), st.booleans())
def test_confusion_of_single_labels_agrees_with_scikit_learn(pairs, set_hits_aside):
    sides = np.array(pairs).T
    gold, guess = (pd.DataFrame(np.eye(4, 3, dtype=bool)[side], columns=["a", "b", "c"]) for side in sides)
    expected = confusion_matrix(*sides, labels=range(4))
    np.testing.assert_array_equal(confusion(gold, guess, set_hits_aside=set_hits_aside), expected)


@given(cases())
def test_both_counting_rules_have_the_hits_on_their_diagonal(case):
    gold, guess = case[0][list(CATEGORIES)], case[1][list(CATEGORIES)]
    for set_hits_aside in (False, True):
        assert list(np.diag(confusion(gold, guess, set_hits_aside=set_hits_aside))[:-1]) == list((gold & guess).sum())
    perfect = confusion(gold, gold, set_hits_aside=True).to_numpy()
    assert perfect.sum() == np.trace(perfect)
