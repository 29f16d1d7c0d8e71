"""The graded stories, and the test of the profile's measures against their levels."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from emo_helpers.errors import EmoError
from emo_helpers.lab.data import graded
from emo_helpers.lab.prose import difficulty
from emo_helpers.lab.workspace import Workspace


def test_a_row_gives_its_level_and_its_text_with_ordinary_spacing():
    tokens = 'Il dit : "" Qu\' est -ce que c ’ est ? ""   . — Un loup , crie - t - elle ( à 2 - 3 pas ) ...'
    (passage,) = graded.parse(f'id,text,level1,level2,level3,level4\nid0,"{tokens}",0,0,1,0\n'.encode())
    assert passage == (0, 3, 'Il dit : "Qu\'est-ce que c’est ?" — Un loup, crie-t-elle (à 2 - 3 pas)...')
    assert graded.restore("Il rit . — Viens !") == "Il rit.\n— Viens !"
    with pytest.raises(ValueError, match="unpack"):
        graded.parse(b"text,level1,level2,level3,level4\nOui,0,0,0,0\n")


@given(st.text("aé '’\".,-—!»(", max_size=30))
def test_restoring_changes_only_spaces_and_full_stops(text):
    assert [x for x in graded.restore(text) if x not in " \n."] == [x for x in text if x not in " ."]


def test_the_sample_has_as_many_words_of_each_level_from_all_over_it():
    passages = [graded.Passage(row, level, "un mot") for level in graded.LEVELS for row in range(20 * level)]
    chosen = graded.sample(passages, 80)
    assert [one.level for one in chosen] == sorted(graded.LEVELS * 10)
    assert [one.row for one in chosen if one.level == 4] == list(range(7, 80, 8))


@pytest.fixture
def table():
    random, level = np.random.RandomState(0), np.repeat(graded.LEVELS, 100)
    length = level + random.randn(400)
    columns = {"length": length, "echo": length + random.randn(400), "real": level + random.randn(400)}
    return pd.DataFrame({"level": level, "block": np.arange(400) // 5, **columns, "flat": 1.0})


def test_the_partial_correlation_is_the_textbook_one(table):
    (_, with_real, with_length), (*_, between), _ = spearmanr(table[["level", "real", "length"]]).statistic
    expected = (with_real - with_length * between) / np.sqrt((1 - with_length**2) * (1 - between**2))
    assert difficulty.correlation(table, "real", ["length"])[0] == pytest.approx(expected)
    assert difficulty.pairs_in_order(pd.DataFrame({"level": [1, 1, 2], "x": [0, 5, 5]}), "x") == 0.75


def test_a_measure_that_only_echoes_length_does_not_hold(table):
    found = difficulty.tested(table, ["echo", "real", "flat"], ["length"])
    assert found.at["echo", "alone"] > 0.5
    assert found["differs from 0"].to_dict() == {"length": True, "echo": False, "real": True, "flat": False}
    assert abs(found.at["echo", "pairs gained"]) < 0.01 < 0.03 < found.at["real", "pairs gained"]
    narrower = difficulty.tested(table, ["real"], ["length"])
    assert narrower.at["real", "ci_low"] > found.at["real", "ci_low"]


def test_measures_are_stored_without_text_or_level_and_only_for_their_weights(monkeypatch, tmp_path, capsys):
    passages = [graded.Passage(25 * i, i + 1, text) for i, text in enumerate(["Léa a très peur.", "Il est midi."])]
    monkeypatch.setattr(graded, "load", lambda: passages)
    monkeypatch.setattr(graded, "sample", lambda some, _: some)
    lab = Workspace()
    lab.store = (tmp_path,)
    run = difficulty.keep(lab, passages)
    assert [*run.scores, *run.details] == [*difficulty.MEASURES, *difficulty.CONTROLS]
    found = difficulty.stored(lab)[["level", "block", "density", "passage length"]]
    assert found.to_numpy().tolist() == [[1, 0, 1, 4], [2, 1, 0, 3]]
    with pytest.raises(EmoError, match=difficulty.COMMAND):
        difficulty.stored(lab, "en")
    assert difficulty.stored(Workspace("sample")) is None and "Skipping" in capsys.readouterr().out


def test_the_measures_of_the_bundled_weights_are_stored(real):
    real(f"public/{graded.ARCHIVE}.zip")
    table = difficulty.stored(Workspace())
    words = table.groupby("level")["passage length"].sum()
    assert (
        list(words.index) == list(graded.LEVELS) and words.between(0.2 * difficulty.WORDS, 0.3 * difficulty.WORDS).all()
    )
