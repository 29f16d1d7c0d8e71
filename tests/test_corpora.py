import shutil
from zipfile import ZipFile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.errors import EmoError, UnavailableError
from emo_helpers.lab import runs
from emo_helpers.lab.data import emotexttokids, glozz, sentences, written
from emo_helpers.lab.paths import project_root
from emo_helpers.lab.report import papers
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import CATEGORIES, FRENCH, LABELS, fold


@pytest.fixture
def copy(real, tmp_path, monkeypatch):
    """A copy of the sentence corpus that a test may damage."""
    (tmp_path / emotexttokids.FOLDER).mkdir()
    for file in real(emotexttokids.FOLDER).iterdir():
        shutil.copyfile(file, tmp_path / emotexttokids.FOLDER / file.name)
    monkeypatch.setenv("EMO_DATA_DIR", str(tmp_path))
    return next((tmp_path / emotexttokids.FOLDER).glob("train*"))


def test_totals_are_the_papers(corpus):
    assert sentences.sizes(corpus) == papers.grid("2", "corpus").loc["total"].drop("tokens").to_dict()


def test_neighbours_are_those_released(corpus, real):
    released = pd.read_parquet(next(real(emotexttokids.FOLDER).glob("test*")))
    test = sentences.split_of(corpus, "test")
    for side in ("previous", "next"):
        # The released neighbours keep three quotation marks that the sentences themselves have lost.
        assert list(map(fold, test[side])) == list(map(fold, released[f"{side}_sentence"].fillna("")))


def test_spacing_typography_and_extra_columns_do_not_count_as_changes(corpus, copy):
    rows = pd.read_parquet(copy)
    rows.assign(target_sentence=rows["target_sentence"].str.replace("’", "'") + " \r\n", note=1).to_parquet(copy)
    assert sentences.fingerprints(emotexttokids.load()) == sentences.fingerprints(corpus)


def relabel(rows):
    return rows.assign(
        categories=[["Joie" if name == "Peur" else name for name in names] for names in rows["categories"]]
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[:-60], "stops in the middle of a text, after 19,500 sentences"),
        (lambda rows: rows[:-1000].drop(columns="next_sentence"), "18,560 sentences for 19,560"),
        (lambda rows: rows[:0], "0 sentences for 19,560"),
        (relabel, r"the words or labels of \d+ texts differ"),
        (lambda rows: rows.drop(columns="modes"), "cannot be read.*modes"),
    ],
)
def test_a_cut_or_relabelled_corpus_says_what_is_wrong_and_what_to_do(copy, change, message):
    change(pd.read_parquet(copy)).to_parquet(copy)
    with pytest.raises(EmoError, match=f"(?s){message}.*Replace it") as caught:
        emotexttokids.load()
    assert not isinstance(caught.value, UnavailableError)


def test_a_few_texts_that_differ_are_named_and_the_others_keep_their_predictions(corpus, copy, capsys):
    def of_each_sentence(rows):
        (run,) = runs.find(project_root() / "results" / "runs", "svm-tokens", emotexttokids.describe(rows))[0]
        held = sentences.held_out(rows)
        assert run.scores.index.equals(held.index)
        return set(zip(held["sentence"], map(tuple, run.scores.to_numpy()), strict=True))

    for file in copy.parent.iterdir():
        rows = pd.read_parquet(file)
        texts = [text for _, text in rows.groupby(rows["previous_sentence"].isna().cumsum())]
        texts[0] = texts[0].assign(target_sentence=texts[0]["target_sentence"] + " Et voilà.")
        texts[1] = texts[1].assign(target_sentence="Un texte de plus.")
        pd.concat([*texts[:2], *texts[:2:-1]]).to_parquet(file)  # without the third, and in another order
    rows = emotexttokids.load()
    said = capsys.readouterr().out
    assert all(f"In {split}, texts changed or added: rows 1 to" in said for split in sentences.SPLITS)
    assert said.count("sentences)") == 9 == corpus["text_id"].nunique() - rows["text_id"].nunique()
    assert of_each_sentence(rows) < of_each_sentence(corpus)


def test_units_line_up_with_a_corpus_that_lacks_texts(corpus, real):
    real(glozz.FILE)
    rows = corpus[corpus["text_id"] % 40 == 1].reset_index(drop=True)
    assert (glozz.load(rows).sentence_labels(rows) == rows[list(LABELS)]).all(axis=1).mean() > 0.99


def test_embarrassment_is_read_however_it_is_misspelt_and_nothing_else_is(tmp_path):
    spellings = [
        "embarassment",
        "Embarassement",
        "embarrasment",
        "embarrassement",
        "embarasment",
        "Embarras",
        "embarassed",
    ]
    names = [*spellings, *(name for label in CATEGORIES for name in (label, FRENCH[label]))]
    columns = {"previous_sentence": None, "target_sentence": "Oh.", "categories": [[name] for name in names]}
    rows = pd.DataFrame(columns | dict.fromkeys(["modes", "types"], [[]] * len(names)))
    rows.to_parquet(tmp_path / "test.parquet")
    found = emotexttokids._read(tmp_path, "test")[list(CATEGORIES)].idxmax(axis=1).tolist()
    assert found == ["embarrassment"] * len(spellings) + [label for label in CATEGORIES for _ in range(2)]
    rows.assign(categories=[["amusement"]] * len(names)).to_parquet(tmp_path / "test.parquet")
    with pytest.raises(EmoError, match="Unknown label 'amusement'"):
        emotexttokids._read(tmp_path, "test")


def test_a_cut_or_absent_file_is_named(copy):
    copy.write_bytes(copy.read_bytes()[:1000])
    with pytest.raises(EmoError, match=f"{copy.name} cannot be read"):
        emotexttokids.load()
    copy.unlink()
    with pytest.raises(EmoError, match=r"no train\*.parquet"):
        emotexttokids.load()


def test_a_folder_without_the_corpus_is_an_error_and_not_a_substitute(tmp_path, monkeypatch):
    monkeypatch.setenv("EMO_DATA_DIR", str(tmp_path))
    with pytest.raises(UnavailableError, match="no emotexttokids in EMO_DATA_DIR"):
        _ = Workspace("quick").corpus


def test_missing_or_damaged_units_skip_their_section(copy, capsys):
    lab = Workspace("quick")
    assert lab.units() is None
    assert "Skipping this section" in capsys.readouterr().out
    (copy.parents[1] / glozz.FILE).write_bytes(b"PK")
    assert lab.units() is None
    assert "cut or changed" in capsys.readouterr().out


def test_units_give_the_released_sentence_labels(corpus, real):
    real(glozz.FILE)
    units = glozz.load(corpus)
    assert (units.sentence_labels(corpus) == corpus[list(LABELS)]).all(axis=1).mean() > 0.9998
    assert corpus["text_id"].map(units.sources).value_counts().to_dict() == {
        "PtitLibe": 12130,
        "Albert_dataset": 11757,
        "LitteratureJeunesse": 2600,
        "CorpusCovid": 1424,
    }


SENTENCES = st.tuples(
    st.sampled_from(["", "— ", "« "]), st.text("aéœ1ﬁ", min_size=1), st.sampled_from([".", " !", "… »"])
)


@given(st.lists(SENTENCES.map("".join), min_size=1, max_size=5), st.sampled_from([" ", "\r\n", ""]), st.data())
def test_a_unit_lands_in_its_sentence_even_on_punctuation(tmp_path_factory, texts, gap, data):
    row = data.draw(st.integers(0, len(texts) - 1))
    inside = data.draw(st.integers(0, len(texts[row]) - 1))
    start = sum(len(text + gap) for text in texts[:row]) + inside
    features = {"Mode": "Montree", "Categorie": "Joie", "Categorie2": "Fierte"}
    described = "".join(f'<feature name="{name}">{value}</feature>' for name, value in features.items())
    placed = f'<singlePosition index="{start}"/><singlePosition index="{start + 1}"/>'
    xml = f"<all><unit><characterisation><type>SitEmo</type>{described}</characterisation>{placed}</unit></all>"
    path = tmp_path_factory.mktemp("glozz") / "units.zip"
    with ZipFile(path, "w") as archive:
        archive.writestr("repository/data/raw/glozz/tales/ac/one.ac", gap.join(texts))
        archive.writestr("repository/data/raw/glozz/tales/aa/one.aa", xml)
    units = glozz.read(path, pd.DataFrame({"text_id": 0, "sentence": texts}))
    assert units.records == [(row, inside, inside + 1, "displayed", ("joy", "pride"), None, False)]


@pytest.mark.parametrize("name", ["sample", "supplement", "challenge"])
def test_model_written_corpora_are_well_formed(name):
    rows, units = written.load(name)
    assert not rows["sentence"].str.contains(r"[\[\]|]").any()
    assert rows[list(LABELS)].any().all()
    assert all((unit.mode is None) == (unit.categories == ("other",)) for unit in units.records)


def test_challenge_sentences_are_kept_out_of_training():
    challenge, *others = (
        set(written.load(name)[0]["sentence"].map(fold)) for name in ("challenge", "supplement", "supplement-2")
    )
    assert not challenge & set().union(*others)


def test_markup_gives_offsets_and_the_nearest_mention():
    rows, units = written.parse(
        "= test tale\nElle rentre.\n[Oh|displayed|joy|Elle] ! il [rit|behavioral|joy|il], dit-il."
    )
    assert rows["sentence"].tolist() == ["Elle rentre.", "Oh ! il rit, dit-il."]
    assert [(unit.start, unit.end, unit.who) for unit in units.records] == [(0, 2, (0, 0, 4)), (8, 11, (1, 5, 7))]
    with pytest.raises(EmoError, match="'Léa' is not in or beside"):
        written.parse("= test tale\nElle [rit|behavioral|joy|Léa].")
