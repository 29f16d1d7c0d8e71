"""The bundled models, through the public interface."""

import json
import pickle
import unicodedata
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import emo_helpers as emo
from emo_helpers.annotator import folder, language

PIECES = ["Tom", "Zoe\u0301", " was thrilled", " I am scared", "'s", " and ", "😀", "[SEP]", "\u00ad", *" .!\n\x0b"]


def feelings(document):
    return {who.text: who.emotions for who in document.experiencers}


@pytest.mark.parametrize("lang", ["fr", "en"])
def test_a_bundled_model_is_under_40_mb(lang):
    assert sum(file.stat().st_size for file in folder.locate(lang).iterdir()) < 40e6


def test_french_says_who_feels_what_and_how(fr):
    document = fr.annotate("Léa sanglote. Le train part à huit heures.")
    (unit,) = document.units
    assert (unit.text, unit.mode, unit.categories) == ("sanglote", "behavioral", ["sadness"])
    assert feelings(document) == {"Léa": ["sadness"]}


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Cette soupe moisie dégoûte Anna.", "disgust"),
        ("Malo se sent coupable d'avoir menti.", "guilt"),
        ("Inès est jalouse de sa cousine.", "jealousy"),
    ],
)
def test_french_finds_what_the_paper_never_predicts(fr, text, category):
    assert category in fr.annotate(text).sentences[0].categories


@pytest.mark.parametrize(
    ("lang", "text", "denied"),
    [
        ("fr", "Le facteur n'est pas heureux.", "joy"),
        ("fr", "Inès n'avait pas peur du chien.", "fear"),
        ("en", "The driver was not angry.", "anger"),
        ("en", "Mia is not sad.", "sadness"),
    ],
)
def test_a_denied_emotion_keeps_its_category_and_counts_for_nobody(request, lang, text, denied):
    document = request.getfixturevalue(lang).annotate(text)
    assert [(unit.categories, unit.denied) for unit in document.units] == [([denied], True)]
    assert not document.sentences[0].emotional and not any(one.feelings for one in document.characters)


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("fr", "Malo n'a jamais eu aussi peur.", [["fear"]]),
        ("en", "Owen had never been so frightened.", [["fear"]]),
        ("fr", "Hugo est furieux. Le car part à midi. Nina pleure.", [["anger"], [], ["sadness"]]),
        ("en", "Ivy was furious. The coach leaves at noon. Sam wept.", [["anger"], [], ["sadness"]]),
        ("fr", "Colis jamais reçu, service client injoignable.", [["anger"]]),
    ],
)
def test_each_sentence_has_its_own_emotion(request, lang, text, expected):
    assert [one.categories for one in request.getfixturevalue(lang).annotate(text).sentences] == expected


def test_what_is_felt_in_speech_is_the_speakers(en):
    document = en.annotate('"Go away!" shouted Paul.\n"I am so scared," said Nina.')
    felt = {one.name: [feeling.emotion for feeling in one.feelings] for one in document.characters}
    assert felt == {"Paul": ["anger"], "Nina": ["fear"]}


def test_a_main_name_does_not_take_the_pronoun_of_its_sentences_subject(fr):
    text = "Kofi part. Kofi marche. Kofi arrive. La sœur de Kofi réfléchit un moment, puis elle pleure."
    assert [one.name for one in fr.annotate(text).characters if one.feelings] == ["La sœur de Kofi"]


def test_the_end_of_a_long_text_is_read(fr, en):
    assert feelings(en.annotate("The bus stopped. " * 200 + "Nina was terrified.")) == {"Nina": ["fear"]}
    assert fr.annotate("Il range " + "un livre et un cahier, " * 160 + "puis sort. Zoé pleure.").sentences[1].emotional


def test_english_keeps_people_apart_and_leaves_the_writer_out(en):
    assert feelings(en.annotate("Priya was delighted, but her brother was furious.")) == {
        "Priya": ["joy"],
        "her brother": ["anger"],
    }
    assert feelings(en.annotate("I am so scared.")) == {"writer": ["fear"]}
    assert feelings(en.annotate("Priya was delighted. I am so scared.")) == {"Priya": ["joy"], "writer": ["fear"]}
    assert feelings(en.annotate("I keep the spare keys in the second drawer.")) == {}
    (tom,) = en.annotate("😀😀 Tom was thrilled.").experiencers
    assert (tom.start, tom.end, "pleasantness" in tom.appraisals) == (3, 6, True)


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_english_offsets_index_the_text_and_sentences_agree_with_experiencers(en, text):
    document = en.annotate(text)
    assert all(text[who.start : who.end] == who.text for who in document.experiencers if who.start is not None)
    felt = {emotion for who in document.experiencers for emotion in who.emotions} - {"no emotion"}
    assert {name for sentence in document.sentences for name in sentence.categories} >= felt


def test_typography_changes_no_english_score(en):
    text = 'Zoé\'s uncle wept... "Why?" he asked.'
    typeset = unicodedata.normalize("NFD", "Zoé’s un\u00adcle wept… “Why?”\r\nhe asked.")
    assert [one.scores for one in en.annotate(typeset).sentences] == [one.scores for one in en.annotate(text).sentences]


def test_the_stored_runs_are_those_of_the_bundled_models(corpus, events, fr, en):
    from emo_helpers.lab.data.events import part
    from emo_helpers.lab.single_pass import evaluation, experiments
    from emo_helpers.lab.wegge import scoring, stored
    from emo_helpers.lab.workspace import Workspace

    lab = Workspace("quick")
    rows = corpus[corpus["text_id"].isin(corpus.query("split == 'test'")["text_id"].unique()[:12])]
    run = experiments.BUNDLED_FRENCH.run(lab)
    assert run.notes["thresholds"] == fr.thresholds
    # Processors round differently, and 8 bits magnify it.
    assert (evaluation.predict(fr, rows).scores - run.scores.loc[rows.index]).abs().mean(axis=None) < 0.003
    texts = part(events, "test")
    kept = stored.found(experiments.BUNDLED_ENGLISH.run(lab), texts, tuned=True)
    assert (
        abs(scoring.difference(texts, [scoring.predict(en, texts)], [kept]).loc[("emotions, micro", "f1"), "value"])
        < 0.015
    )


def test_a_foreign_text_is_not_silently_labelled(fr, en):
    for annotator, text in [
        (fr, "Tom was thrilled."),
        (en, "Léa a peur de la nuit."),
        (en, "Der Junge ist sehr traurig."),
    ]:
        with pytest.warns(language.LanguageWarning):
            document = annotator.annotate(text)
        assert document.to_dict()["warning"] in document._repr_html_()
    with warnings.catch_warnings(action="error"):
        assert not any(one.warning for one in fr.pipe(["Oh !", "Elle adore The Lion King.", "Zoé pleure.", "😀"]))


def test_a_sentence_in_another_script_gets_no_label(fr):
    first, quoted, _ = fr.annotate("Paul est furieux contre son frère. Какая радость ! Le train part à midi.").sentences
    assert first.emotional and not quoted.emotional and not any(quoted.scores.values())


def test_the_corpora_are_hardly_ever_taken_for_another_language(corpus, events):
    assert np.mean([bool(language.doubt(text, "fr")) for text in corpus["sentence"]]) < 0.001
    assert not any(language.doubt(text.text, "en") for text in events)


def test_a_bundled_annotator_pickles_without_its_weights(fr):
    packed = pickle.dumps(fr)
    assert len(packed) < 2e6
    assert pickle.loads(packed).annotate("Zoé rit.") == fr.annotate("Zoé rit.")


def test_a_folder_of_format_1_still_gives_its_document(root):
    expected = json.loads((root / "tests/formats/model-1.json").read_text("utf-8"))
    found = emo.load(root / "tests/formats/model-1").annotate(expected["text"]).to_dict()
    for sentence, before in zip(found["sentences"], expected["sentences"], strict=True):
        assert sentence.pop("scores") == pytest.approx(before.pop("scores"), abs=0.01)
    assert found == expected
