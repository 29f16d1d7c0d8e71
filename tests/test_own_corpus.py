"""A reader's own sheet as the corpus of the notebooks."""

import nbformat
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from emo_helpers.cli import main
from emo_helpers.errors import EmoError
from emo_helpers.lab.data import own
from emo_helpers.lab.data.sentences import LAYOUT, SPLITS, held_out
from emo_helpers.lab.runs import Outcome
from emo_helpers.lab.workspace import Workspace

ENGLISH = {
    "late": "The parcel {} was not here in time.",
    "next": "I will order the lamp {} again.",
    "": "It is box {}.",
}
FRENCH = {"retard": "Le colis {} n'est pas arrivé.", "joie": "Je suis ravi de la lampe {}.", "": "C'est le carton {}."}


def reviews(wording=ENGLISH, size=60):
    labels = [list(wording)[i % 3] for i in range(size)]
    texts = [wording[label].format(i) for i, label in enumerate(labels)]
    return pd.DataFrame({"document": [f"d{i // 4}" for i in range(size)], "text": texts, "labels": labels})


@pytest.fixture
def save(tmp_path, monkeypatch, no_corpora):
    monkeypatch.setenv("EMO_OUTPUT_DIR", str(tmp_path / "runs"))

    def write(table):
        table.to_csv(tmp_path / "reviews.csv", index=False)
        return tmp_path / "reviews.csv"

    return write


@pytest.mark.parametrize(
    ("wording", "lang", "labels"), [(ENGLISH, "en", {"late", "next (label)"}), (FRENCH, "fr", {"retard", "joy"})]
)
def test_a_sheet_becomes_a_corpus_split_by_document(save, wording, lang, labels):
    sheet = reviews(wording)
    lab = Workspace(corpus=save(sheet))
    assert (lab.lang, set(lab.labels), tuple(lab.corpus)[:5]) == (lang, labels, LAYOUT)
    rows = lab.corpus.merge(sheet, left_on="sentence", right_on="text")
    assert len(rows) == len(sheet) and tuple(rows["split"].unique()) == SPLITS
    assert (rows.groupby("document")["split"].nunique() == 1).all()
    assert rows["previous"].equals(rows.groupby("document")["sentence"].shift().fillna(""))
    assert rows[lab.labels].any(axis=1).equals(rows["labels"] != "")


def test_the_split_follows_the_seed_and_not_the_order_of_documents(save):
    def tested(table, **options):
        return set(own.load(save(table), **options).rows.query("split == 'test'")["sentence"])

    reordered = reviews().sort_values("document", ascending=False, kind="stable")
    assert tested(reviews()) == tested(reordered) != tested(reviews(), split_seed=1)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 40), st.booleans()), min_size=10), st.integers(0, 9))
def test_no_document_and_no_wording_is_in_two_splits(rows, seed):
    table = pd.DataFrame([*rows, *((i, -1 - i, True) for i in range(5))], columns=["document", "words", "on"])
    assume(table["words"].nunique() > 5)
    part = own._split(table["document"], table["words"], table[["on"]], seed)
    assert set(part) == {0, 1, 2} and set(table.loc[part.index, "words"]) == set(table["words"])
    assert all((part.groupby(table[column]).nunique() <= 1).all() for column in ("document", "words"))


@pytest.mark.parametrize("document_column", [None, ""])
def test_a_repeated_text_stays_on_one_side_whatever_its_case(save, document_column):
    sheet = reviews()
    sheet.loc[::4, "text"] = ["It was not here.", "it was NOT here", "It was not here!"] * 5
    rows = own.load(save(sheet), document_column=document_column).rows
    assert rows.loc[rows["sentence"].str.lower().str.startswith("it was not"), "split"].nunique() == 1


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        (reviews(size=12), {}, "too small to split.*12 different labelled rows"),
        (reviews().assign(document="one"), {}, "too small to split by document: it has 1"),
        (reviews().assign(labels="late"), {}, "every row has the same labels"),
        (reviews().assign(sentence="It is here too."), {}, "-p text_column"),
        (reviews(), {"document_column": "story"}, "story"),
        (reviews(), {"lang": "de"}, "lang must be one of fr, en"),
        (reviews({"a": "Das ist nicht gut {}.", "b": "Ich bin sehr froh und {}.", "": "Und {}."}), {}, "-p lang"),
    ],
)
def test_a_sheet_that_cannot_serve_says_why(save, sheet, options, message):
    with pytest.raises(EmoError, match=message):
        own.load(save(sheet), **options)


def test_a_slow_run_is_trained_once_and_again_when_the_sheet_changes(save):
    trained = []

    def names(sheet):
        lab = Workspace("quick", save(sheet))
        outcome = Outcome(held_out(lab.corpus)[lab.labels])
        run = lab.run(lab.experiment("oracle", {}, "reproduced"), 0, lambda folder: trained.append(folder) or outcome)
        assert run.experiment.status == "own corpus" and run.decisions(held_out(lab.corpus)).equals(outcome.scores)
        return [seeds[0].experiment.name for seeds in lab.all_runs().values()]

    edited = reviews().replace({"It is box 2.": "It is box 2!"})
    assert names(reviews()) == names(reviews()) != names(edited)
    assert len(trained) == 2


def test_the_notebooks_run_on_a_sheet_alone_and_quote_no_paper(save, tmp_path, monkeypatch):
    monkeypatch.chdir(save(reviews()).parent)
    assert main(["run", "05", "01", "03", "--profile", "sample", "-p", "corpus", "reviews.csv"]) == 0
    for path in (tmp_path / "runs").glob("*.ipynb"):
        outputs = [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]
        shown = [output["data"]["text/plain"] for output in outputs if "data" in output]
        assert shown and all("[reviews.csv]" in text and "quoted" not in text for text in shown)
