"""x-enVENT, its scoring, and both systems on a tiny model."""

import zipfile
from dataclasses import replace

import pandas as pd
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.errors import EmoError
from emo_helpers.lab import recipes
from emo_helpers.lab.data import xenvent
from emo_helpers.lab.data.events import Person, Text, fold_of, label_counts, part
from emo_helpers.lab.data.written import english
from emo_helpers.lab.report import papers
from emo_helpers.lab.single_pass import experiments
from emo_helpers.lab.single_pass.english import English
from emo_helpers.lab.wegge import pipeline, scoring, stored
from emo_helpers.lab.workspace import Workspace

TEXT = "My old aunt and her friends saw the dog."
SPANS = st.lists(st.none() | st.tuples(st.integers(0, 19), st.integers(20, 40)), max_size=4)


def person(words, *labels):
    return Person(words and (TEXT.index(words), TEXT.index(words) + len(words)), frozenset(labels))


def test_tables_4_and_6_match_the_paper_count_for_count(events):
    printed = pd.concat(papers.grid(table, "corpus", papers.WEGGE) for table in "46")
    assert printed.shape == (30, 2)
    assert label_counts(events).to_dict() == printed.to_dict()


def test_the_folds_test_each_text_once(events):
    assert [len(part(events, split)) for split in ("train", "validation", "test")] == [545, 61, 107]
    folds = [fold_of(events, number, 5) for number in range(5)]
    assert {len({text.id for text in fold}) for fold in folds} == {len(fold) for fold in folds} == {713}
    assert len({text.id for fold in folds for text in part(fold, "test")}) == 713


def test_no_span_is_dropped_for_ending_inside_a_token(events):
    nlp, kept = spacy.blank("en"), part(events, "train", "validation", "test")
    assert [len(pipeline.as_doc(nlp, text).ents) for text in kept] == [len(text.people) for text in kept]


def test_a_changed_copy_is_refused(real, tmp_path, monkeypatch):
    with zipfile.ZipFile(real(xenvent.FILE)) as good, zipfile.ZipFile(tmp_path / xenvent.FILE, "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(b'"joy"', b'"fear"', 1))
    monkeypatch.setenv("EMO_DATA_DIR", str(tmp_path))
    with pytest.raises(EmoError, match="cut or changed"):
        xenvent.load()


def test_no_text_of_the_corpus_is_among_the_model_written_ones(events):
    ours = {text.text for name in ("sample", "supplement", "challenge") for text in english.load(name)}
    assert not ours & {text.text for text in events}
    assert not {text.text for text in english.load("challenge")} & {text.text for text in english.load("supplement")}


def test_invented_and_missed_spans_cost_their_labels():
    gold = [person(None, "joy"), person("My old aunt", "fear"), person("her friend", "fear"), person("the dog", "fear")]
    texts = [Text("a", "test", "", TEXT, gold)]
    found = {
        "a": [person(None, "joy"), person("My", "fear"), person("old aunt", "fear"), person("her friends", "anger")]
    }
    scores = scoring.score(texts, [found])["value"]
    assert scores["without writer, strict"].tolist() == pytest.approx([1 / 3] * 3)
    assert scores["without writer, relaxed"].tolist() == pytest.approx([2 / 3] * 3)
    assert scores["with writer, relaxed"].tolist() == pytest.approx([3 / 4] * 3)
    assert scores["fear"].tolist() == pytest.approx([1 / 3, 1 / 2, 2 / 5])
    assert scores["emotions, micro", "f1"] == pytest.approx(1 / 2)
    assert scores["emotions, macro", "f1"] == pytest.approx((1 + 2 / 5) / 8)
    assert scoring.missed(texts, [found]).loc["fear"].tolist() == [2, 1]


@given(SPANS, SPANS)
def test_matching_is_one_to_one_and_strict_never_beats_relaxed(gold, predicted):
    gold, predicted = ([Person(span) for span in side] for side in (gold, predicted))
    pairs = scoring.match(TEXT, gold, predicted)
    assert len(set(pairs.values())) == len(pairs)
    assert all((gold[i].span is None) == (predicted[j].span is None) for i, j in pairs.items())
    rows, (table,) = scoring.align([Text("a", "test", "", TEXT, gold)], [{"a": predicted}])
    strict, relaxed = scoring.SPANS[:2]
    assert (rows[strict].sum(), table[strict].sum(), table[relaxed].sum()) == (len(gold), *[len(predicted)] * 2)
    assert (rows[strict] & table[strict]).sum() <= (rows[relaxed] & table[relaxed]).sum() == len(pairs)


@pytest.mark.parametrize("system", ["pipeline", "joint"])
def test_both_systems_learn_the_sample(no_corpora, system):
    lab = Workspace("sample")
    seen = [replace(text, id=f"again {text.id}", split="test") for text in part(lab.events, "train")]
    texts, paper = [*lab.events, *seen], recipes.TINY_PIPELINE
    if system == "joint":
        run = experiments.english_model(lab).run(lab, English(texts))
    else:
        run = stored.on_split(lab, paper.experiment(lab), paper.train, 0, texts)
    f1 = scoring.score(seen, [stored.found(run, seen, tuned=True)]).xs("f1", level="metric")["value"]
    assert f1["without writer, strict"] > 0.8
    assert f1["emotions, macro"] > 0.5


def test_the_papers_macro_f1_comes_from_macro_precision_and_recall():
    gold = [Person(None, {"anger"}), Person((0, 1), {"joy"}), Person((2, 6), {"joy"})]
    said = [Person(None, {"anger", "fear"}), Person((0, 1), {"anger", "joy"}), Person((2, 6))]
    arguments = [Text("a", "test", "", "I felt sad", gold)], [{"a": said}]
    usual, theirs = (how(*arguments).loc["emotions, macro", "value"] for how in (scoring.score, scoring.like_the_paper))
    assert usual["f1"] == pytest.approx((2 / 3 + 2 / 3) / 8)
    assert theirs["f1"] == theirs["recall"] == theirs["precision"] == pytest.approx(1.5 / 8)
