"""Public prose, and the labels that are stored as offsets into it."""

import io
import json
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.errors import EmoError, UnavailableError
from emo_helpers.lab.data import goemotions, model_labelled, public
from emo_helpers.lab.data.model_labelled import Passage, Quote, Unit
from emo_helpers.lab.data.model_labelled.offsets import Unspaced
from emo_helpers.labels import CATEGORIES, MODES

STORY = "Léa rentre.\n\n« J'ai peur », dit-elle. Hélas, nul n'est fâché."
FILE = public.files("fr")["prose-fr/fr/0001_un-homme-très-grand.md"]
words = st.lists(st.text("abé!«😀", min_size=1, max_size=4), min_size=1, max_size=8)
spaces = st.text(" \r\n\t\xa0\u202f\u3000", min_size=1, max_size=3)


def zipped(name, content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """Put a file in its archive, in a folder of corpora."""
    monkeypatch.setenv("EMO_DATA_DIR", str(tmp_path))
    (tmp_path / "public").mkdir()
    return lambda file, data: (tmp_path / "public" / f"{file.archive}.zip").write_bytes(zipped(file.path, data))


def span(part):
    return STORY.index(part), STORY.index(part) + len(part)


@pytest.fixture
def passage(tmp_path):
    """A labelled passage, stored in `tmp_path`."""
    units = [
        Unit(span("peur"), "labeled", ("fear",), span("J'"), 0, False),
        Unit(span("Hélas"), "displayed", ("sadness", "anger"), "writer", 1, False),
        Unit(span("fâché"), "labeled", ("anger",), None, None, True),
    ]
    sentences = [span("« J'ai peur », dit-elle."), span("Hélas, nul n'est fâché.")]
    made = Passage(FILE, "random", STORY, sentences, [span("Léa"), None], units, [Quote(span("« J'ai peur »"), 0)])
    line = model_labelled.line(made, Unspaced(STORY).fingerprint((0, len(STORY))))
    (tmp_path / "fr-train.jsonl").write_text(line + "\n", encoding="utf-8")
    return made


def test_a_file_is_downloaded_once_from_its_commit(no_corpora, tmp_path, monkeypatch):
    served = tmp_path / "site" / FILE.repository / FILE.commit / FILE.path
    served.parent.mkdir(parents=True)
    served.write_text("# Titre\n\nLéa *rentre*.", encoding="utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(public, "HOST", f"http://127.0.0.1:{site.server_port}")
        first = public.read(FILE).text
        served.unlink()
        assert first == public.read(FILE).text == "Titre\n\nLéa rentre."
        with pytest.raises(UnavailableError, match="404"):
            public.read(replace(FILE, path="absent.md"))
        site.shutdown()


def test_a_labelled_corpus_downloads_only_the_split_that_is_asked_for(no_corpora, tmp_path, monkeypatch):
    [file] = public.listed("goemotions", "validation")
    served = tmp_path / "site" / file.repository / file.commit / file.path
    served.parent.mkdir(parents=True)
    served.write_text("What a fine kettle\t0\tabc\n", encoding="utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(public, "HOST", f"http://127.0.0.1:{site.server_port}")
        assert [one.text for one in goemotions.load("validation")] == ["What a fine kettle"]
        site.shutdown()
    assert file.name not in public.files("en")
    with pytest.raises(EmoError, match="Unknown split 'dev'"):
        goemotions.load("dev")


def test_an_absent_or_incomplete_archive_is_named(pack):
    with pytest.raises(UnavailableError, match="no public/prose-fr"):
        public.read(FILE)
    pack(replace(FILE, path="another.md"), "Léa")
    with pytest.raises(EmoError, match=r"prose-fr\.zip is cut or changed"):
        public.read(FILE)


def test_tatoeba_gives_one_language_and_vikidia_no_tags(pack):
    english, french = (public.files(lang)["tatoeba/fra-eng.zip"] for lang in ("en", "fr"))
    pack(french, zipped("fra.txt", "It is blue.\tC'est bleu.\nA fig.\tUne figue.\n"))
    assert public.read(english).text == "It is blue.\n\nA fig."
    assert public.read(french).text == "C'est bleu.\n\nUne figue."
    article = next(file for file in public.files("fr").values() if "vikidia" in file.path)
    pack(article, "<p>\nUn pré.\n</p>\n<p>\nUn bois.\n</p>")
    assert public.read(article).text == "Un pré.\n\nUn bois."


def test_a_work_has_one_split_even_across_languages():
    listed = {(file.work, file.split) for lang in ("fr", "en") for file in public.files(lang).values()}
    assert len(listed) == len(dict(listed))
    assert {split for _, split in listed} == {"train", "validation", "test"}


@given(words, spaces, spaces, st.data())
def test_offsets_hold_whatever_the_spacing(words, one, other, data):
    last = data.draw(st.integers(1, len(words)))
    first = data.draw(st.integers(0, last - 1))
    end = len(one.join(words[:last]))
    counted = Unspaced(one.join(words)).counted((end - len(one.join(words[first:last])), end))
    respaced = other + other.join(words)
    assert respaced[slice(*Unspaced(respaced).placed(counted))] == other.join(words[first:last])


@given(words, words, words)
def test_a_passage_is_found_wherever_it_moves_and_only_if_it_is_there(before, inside, after):
    text = " ".join(["x", *inside, "y"])
    fingerprint = Unspaced(text).fingerprint((0, len(text)))
    moved = " ".join([*before, text, *after])
    assert moved[slice(*Unspaced(moved).find(fingerprint))] == text
    assert Unspaced(moved.translate(str.maketrans("xy", "yx"))).find(fingerprint) is None
    assert Unspaced(text[:-1]).find(fingerprint) is None


@pytest.mark.parametrize("around", ["{}", "# Titre\n\n{}\n\nFin."])
def test_a_passage_loads_as_it_was_labelled(pack, passage, tmp_path, around):
    pack(FILE, around.format(STORY))
    assert model_labelled.load("fr", folder=tmp_path) == [passage]
    assert not any(word in (tmp_path / "fr-train.jsonl").read_text("utf-8") for word in ("Léa", "peur", "Hélas"))


def test_changed_words_and_absent_labels_are_refused(pack, passage, tmp_path):
    pack(FILE, STORY.replace("rentre", "rentra"))
    with pytest.raises(EmoError, match="grand.md no longer holds the passage"):
        model_labelled.load("fr", folder=tmp_path)
    with pytest.raises(EmoError, match="no model-labelled passages for the split 'test'"):
        model_labelled.load("fr", ["test"], tmp_path)


@pytest.mark.parametrize("path", sorted(model_labelled.FOLDER.glob("*.jsonl")), ids=lambda path: path.stem)
def test_the_stored_labels_are_well_formed_and_hold_no_text(path):
    lang, split = path.stem.split("-")
    assert path.stat().st_size < 1_500_000
    for record in map(json.loads, path.read_text("utf-8").splitlines()):
        assert public.files(lang)[record["file"]].split == split
        assert record["drawn"] in (("random", "keywords", "grim") if split == "train" else ("random",))
        assert all(mention is None or mention[1] <= record["fingerprint"][1] for mention in record["characters"])
        cast = [None, *range(len(record["characters"]))]
        assert all(speaker in cast for _, speaker in record["quotes"])
        for (start, end), mode, categories, who, character, _ in record["units"]:
            assert any(first <= start < end <= last for first, last in record["sentences"])
            assert mode in (*MODES, None) and set(categories) <= set(CATEGORIES) and character in cast
            assert isinstance(who, list) or who in ("writer", "doxa", None)
