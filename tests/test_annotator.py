"""The annotator, around a tiny model that is really trained and exported."""

import html
import json
import os
import re
import shutil
import unicodedata
from dataclasses import replace
from itertools import count, islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import emo_helpers as emo
from emo_helpers.annotator import folder as folders
from emo_helpers.annotator import pipeline, windows
from emo_helpers.annotator.french import choose_labels
from emo_helpers.document import Document, Experiencer, Unit
from emo_helpers.errors import EmoError
from emo_helpers.labels import CATEGORIES, LABELS, MODES, with_implied

PIECES = [
    "Léa",
    "Zoe\u0301",
    "pleure",
    "a peur",
    "furieux",
    "😀",
    "</s>",
    "ﬁn",
    "x",
    *" .!…«»’\n\u00ad\u00a0\u0301\x0b",
    " ",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(max_size=30)


@pytest.fixture(scope="module")
def annotator(exported):
    return emo.load(exported)


@pytest.fixture(scope="module")
def eager(annotator):
    """Finds emotions everywhere, in small windows, so that every path of the decoding runs."""
    return replace(
        annotator, thresholds=dict.fromkeys(LABELS, 1e-3), layout=replace(annotator.layout, size=12, overlap=6)
    )


@pytest.fixture(scope="module")
def scripted(annotator):
    """Reads "tremble" as behavioral fear, felt by "cuisinier" if the window has it and else by the writer."""
    verb, noun = map(annotator.tokenizer.token_to_id, ["tremble", "cuisinier"])

    def network(ids, members):
        (ids,), (members,) = ids, members
        found = ids == verb
        sentences = np.outer(members @ found > 0, [label in ("emotional", "behavioral", "fear") for label in LABELS])
        tags = np.outer(found, [tag in ("behavioral", "fear") for tag in annotator.scheme.TAGS])
        links = np.tile([0, 0.1, 0, *(ids == noun) * 0.9], (len(ids), 1))
        return {"sentences": sentences[None] * 1.0, "tags": tags[None] * 1.0, "links": links[None]}

    return replace(annotator, network=network, shares_calls=False)


def scores(document):
    return [sentence.scores for sentence in document.sentences]


def test_a_document_holds_labels_units_and_experiencers(scripted):
    found = scripted.annotate("😀😀 Le cuisinier tremble. On apporte du pain et du fromage.").to_dict()
    first, second = found["sentences"]
    assert list(found) == ["id", "lang", "text", "sentences", "units", "experiencers", "characters", "quotes"]
    assert (first["modes"], first["types"], first["categories"]) == (["behavioral"], ["basic"], ["fear"])
    assert list(first["scores"]) == list(LABELS)
    assert not second["emotional"]
    unit = {"start": 16, "end": 23, "text": "tremble", "mode": "behavioral", "categories": ["fear"], "experiencer": 0}
    assert found["units"] == [unit | {"denied": False}]
    assert found["experiencers"] == [
        {"start": 6, "end": 15, "text": "cuisinier", "emotions": ["fear"], "appraisals": [], "character": 0}
    ]
    assert json.loads(json.dumps(found)) == found


@given(TEXTS | st.lists(TEXTS, max_size=3))
def test_offsets_index_the_text_and_units_add_up_to_their_sentence(eager, text):
    document = eager.annotate(text)
    mentions = [who for who in document.experiencers if who.start is not None]
    for item in [*document.sentences, *document.units, *mentions]:
        assert document.text[item.start : item.end] == item.text
    placed = 0
    for sentence in document.sentences:
        units = [unit for unit in document.units if sentence.start <= unit.start < unit.end <= sentence.end]
        placed += len(units)
        assert {unit.mode for unit in units} - {None} == set(sentence.modes)
        assert {category for unit in units for category in unit.categories} == set(sentence.categories)
    assert placed == len(document.units)
    assert not any(document.text[item.end : item.end + 1] == "\u0301" for item in [*document.units, *mentions])


@given(st.lists(st.floats(0, 1), min_size=19, max_size=19))
def test_labels_always_obey_the_corpus_rules(values):
    given_scores = dict(zip(LABELS, values, strict=True))
    labels = choose_labels(given_scores, dict.fromkeys(LABELS, 0.5))
    assert ("emotional" in labels) == (given_scores["emotional"] >= 0.5) == bool(labels & set(CATEGORIES))
    assert labels == with_implied(labels & {*MODES, *CATEGORIES})
    assert bool(labels & set(MODES)) == bool(labels & set(CATEGORIES) - {"other"})


@given(st.lists(st.integers(0, 40), max_size=12), st.integers(0, 15), st.booleans())
def test_windows_score_every_token_once_and_never_overflow(annotator, lengths, overlap, context):
    layout = replace(annotator.layout, size=16, overlap=overlap, context=context)
    source = pipeline.Source.of(["peur " * length for length in lengths])
    packed = list(windows.pack(windows.segments(annotator.tokenizer, layout, source.text, source.sentences), layout))
    starts = [start for window in packed for part in window.segments[window.repeated :] for start, _ in part.offsets]
    assert starts == [match.start() for match in re.finditer("peur", source.text)]
    assert all(len(window) <= 16 and (context or len(window.segments) == 1) for window in packed)


def test_nothing_is_cut_off(scripted):
    long = "Le " + "pain et le fromage " * 200 + "tremble. "
    document = scripted.annotate("Il mange du pain. " * 200 + long + "Le cuisinier trem\u00adble.")
    assert [sentence.emotional for sentence in document.sentences] == [False] * 200 + [True, True]
    assert [unit.text for unit in document.units] == ["tremble", "trem\u00adble"]
    assert document.experiencers[document.units[-1].experiencer].text == "cuisinier"


@pytest.mark.parametrize(
    "typeset",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("'", "’").replace("…", "...").replace("\n", "\r\n"),
        lambda text: text.replace(" !", "\u202f!").replace("« ", "«\u00a0").replace(" »", "\u00a0»"),
        lambda text: text.replace(" !", "!").replace("« ", "«").replace(" »", "»").replace("œ", "oe"),
        lambda text: "\ufeff" + text.replace("eur", "e\u00adur").replace(" la ", "  la "),
    ],
)
def test_typography_changes_no_score(annotator, typeset):
    text = "Léa s'arrête… Sa sœur pleure de la\nvoir. « Quelle peur ! » dit Zoé."
    assert scores(annotator.annotate(typeset(text))) == scores(annotator.annotate(text))


def test_company_and_threads_change_no_score(annotator, exported, toy):
    texts = [" ".join(text) for _, text in toy.groupby("text_id")["sentence"]] + ["", " "]
    alone = [emo.load(exported, threads=1).annotate(text) for text in texts]
    assert list(annotator.pipe(texts)) == alone
    assert list(annotator.pipe(reversed(texts))) == alone[::-1]


def test_sentences_already_split_give_one_result_each(annotator):
    items = ["Il pleure. Il rit.", "", "  ", "Oh !"]
    document = annotator.annotate(items)
    assert [sentence.text for sentence in document.sentences] == items
    assert document.to_frame()["text"].tolist() == items
    assert document.to_frame()["score_joy"].tolist() == [found["joy"] for found in scores(document)]


def test_pipe_streams_and_a_bad_text_loses_none_before_it(annotator):
    assert [document.text for document in islice(annotator.pipe(map(str, count())), 3)] == ["0", "1", "2"]
    documents = annotator.pipe(["Un.", "Deux.", None])
    assert [next(documents).text, next(documents).text] == ["Un.", "Deux."]
    with pytest.raises(EmoError, match="position 2.*holds None"):
        next(documents)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"Oh", "holds b'Oh'"),
        (["Oh", np.nan], "holds nan at position 1"),
        ("\ud83d", "decoded wrongly"),
        ("a" * 100_001, "100,000"),
    ],
    ids=["bytes", "nan", "surrogate", "endless sentence"],
)
def test_bad_input_is_refused(annotator, text, message):
    with pytest.raises(EmoError, match=message):
        annotator.annotate(text)


def test_a_table_is_not_taken_for_the_names_of_its_columns(fr):
    table = pd.DataFrame({"text": ["Zoé rit.", None]})
    for read in (fr.pipe, fr.annotate):
        for given_table in (table, table.to_dict()):
            with pytest.raises(EmoError, match=f"not a {type(given_table).__name__}"):
                read(given_table)
    with pytest.raises(EmoError, match="position 1"):
        list(fr.pipe(table["text"]))


def test_threads_follow_the_cores_that_the_process_may_use(root, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 5, 9}, raising=False)
    assert emo.load(root / "tests/formats/model-1").threads == 3


def test_html_keeps_the_text_as_text_where_units_overlap():
    text = "😀 <script>Tom & $Léa$ rient"
    units = [Unit(2, 27, text[2:], "suggested", ["joy"], 1), Unit(22, 27, "rient", "behavioral", ["fear"], 0)]
    who = [Experiencer(2, 13, "<script>Tom", ["fear"], []), Experiencer(None, None, "doxa", ["joy"], [])]
    page = Document(None, "fr", text, [], units, who)._repr_html_()
    body = re.search(r'pre-wrap">(.*?)</div>', page)[1]
    assert "<script" not in page
    assert html.unescape(re.sub(r"<small.*?</small>|<[^>]+>", "", body)) == text
    assert re.search(r'dashed[^>]*">rient</mark>', body)
    assert "joy: people in general" in body


def test_annotating_imports_no_torch(exported, python):
    script = "import sys, emo_helpers as e; e.load(sys.argv[1]).annotate('Oh !'); print('torch' in sys.modules)"
    assert python("-c", script, exported).stdout == "False\n"


def test_a_missing_damaged_or_later_model_is_named(exported, tmp_path):
    with pytest.raises(EmoError, match="no settings.json"):
        emo.load(tmp_path)
    folder = shutil.copytree(exported, tmp_path / "model")
    (folder / "model.onnx").write_bytes(b"cut")
    with pytest.raises(EmoError, match="damaged"):
        emo.load(folder)
    (folder / "settings.json").write_text('{"format_version": 99}')
    with pytest.raises(EmoError, match="Upgrade"):
        emo.load(folder)


@pytest.fixture
def stored(root, tmp_path):
    """A copy of an adapted folder that 0.2.0 wrote, and a way to change its settings."""
    folder = shutil.copytree(root / "tests/formats/model-2", tmp_path / "model")

    def changed(change):
        settings = json.loads((folder / "settings.json").read_text("utf-8"))
        change(settings)
        (folder / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
        return folder

    return changed


DAMAGES = {
    "no threshold": lambda settings: settings["thresholds"].pop("fear"),
    "a word for a threshold": lambda settings: settings["thresholds"].update(joy="high"),
    "NaN for a threshold": lambda settings: settings["thresholds"].update(joy=np.nan),
    "a label without one": lambda settings: settings["adapter"].update(new=next(iter(settings["adapter"].values()))),
    "a short adapter": lambda settings: [weights.pop() for weights in settings["adapter"].values()],
    "NaN in the adapter": lambda settings: next(iter(settings["adapter"].values())).__setitem__(0, np.nan),
    "no room in a window": lambda settings: settings["layout"].update(size=2),
    "no layout": lambda settings: settings.pop("layout"),
    "the other language": lambda settings: settings.update(
        lang="en", adapter={}, thresholds=dict.fromkeys(pipeline.SCHEMES["en"].THRESHOLDS, 0.5)
    ),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_settings_are_refused_at_load(stored, damage):
    with pytest.raises(EmoError, match="damaged"):
        emo.load(stored(DAMAGES[damage]))


@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json", "settings.json"])
def test_a_file_that_is_cut_or_another_models_is_refused_at_load(stored, name, capfd):
    folder = stored(lambda _: None)
    whole = (folder / name).read_bytes()
    for content in (whole[: len(whole) // 2], (folders.locate("en") / name).read_bytes()):
        (folder / name).write_bytes(content)
        with pytest.raises(EmoError, match="damaged"):
            emo.load(folder)
    assert capfd.readouterr().err == ""


def test_a_new_folder_notices_even_a_tokenizer_of_the_same_size(stored):
    folder = stored(lambda _: None)
    folders.write_settings(folder, emo.load(folder), {})
    emo.load(folder)
    path = folder / "tokenizer.json"
    path.write_text(path.read_text("utf-8").replace('"##a"', '"##aaa"'), encoding="utf-8")
    with pytest.raises(EmoError, match="damaged .tokenizer.json is not the one"):
        emo.load(folder)


def test_a_folder_trained_with_overlap_is_still_read_with_it(stored):
    def read(overlap):
        annotator = emo.load(stored(lambda settings: settings["layout"].update(size=16, overlap=overlap)))
        return scores(annotator.annotate("Il a peur. Il mange. " * 6))

    assert len(read(8)) == 12 and read(8) != read(0)
