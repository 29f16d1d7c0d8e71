"""GoEmotions, Alm's tales and REMAN: their loaders, and the scores and stored predictions on them."""

import csv
import io
import json
import shutil
import zipfile
from itertools import count
from xml.sax.saxutils import escape

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.document import Document, Sentence, Unit
from emo_helpers.errors import EmoError
from emo_helpers.lab import runs
from emo_helpers.lab.data import alm, goemotions, public, reman
from emo_helpers.lab.prose import __main__ as command
from emo_helpers.lab.prose import corpora, predicting, scoring, stored
from emo_helpers.lab.prose.corpora import ALM, GOEMOTIONS, REMAN
from emo_helpers.lab.prose.scoring import DENIED, FLAGGED, MACRO, MICRO, PRESENCE, UNITS
from emo_helpers.lab.report import pages, scorecard
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import LABELS

COMMENTS = {
    "So glad, [NAME]. What a day!": "joy excitement",
    "I blush to think of it.": "embarrassment",
    "Which bus is it?": "curiosity",
    "The bus is blue.": "neutral",
    "It leaves at six.": "neutral",
    "That bus again, ugh.": "annoyance neutral",
}
TALE = [("H:H", "The hen sang."), ("N:F", "A fox came."), ("Su-:A", "It bit her!"), ("N:N", "Night fell.")]
PASSAGE = "Rain fell. Ida was glad, and not afraid of the dark. She lit a lamp."
lines = st.text("ab é\"',!😀", min_size=1, max_size=12).filter(str.strip)


def tsv(comments):
    data = io.StringIO()
    numbers = (",".join(str(goemotions.FINE.index(name)) for name in names.split()) for names in comments.values())
    csv.writer(data, delimiter="\t").writerows(zip(comments, numbers, count()))
    return data.getvalue().encode()


def emmood(rows):
    return "".join(f"{n}:{n}\t{codes}\tN:N\t{words}\n" for n, (codes, words) in enumerate(rows)).encode()


def xml(*cues, text=PASSAGE, split="test"):
    """A cue is its words, its type and any modifier. The first cue is the experiencer of the second."""
    author = next(name for n in count() if reman.split_of(name := f"Author {n}") == split)
    spans = "".join(
        f'<span annotation_id="{n}" cbegin="{text.index(words)}" cend="{text.index(words) + len(words)}" '
        f'type="{kind}" modifier="{"".join(modifier)}"/>'
        for n, (words, kind, *modifier) in enumerate(cues)
    )
    link = '<relation source_annotation_id="1" target_annotation_id="0" type="experiencer"/>'
    marks = f"<adjudicated><spans>{spans}</spans><relations>{link}</relations></adjudicated>"
    return f'<corpus><document author="{author}"><text>{escape(text)}</text>{marks}</document></corpus>'.encode()


CUES = [("Ida", "character"), ("glad", "joy"), ("glad", "surprise"), ("afraid", "fear", "negated")]


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """Give every file of an archive the same content. At first, each of the three corpora has a small one."""

    def write(archive, data):
        with zipfile.ZipFile(tmp_path / "public" / f"{archive}.zip", "w") as opened:
            for file in public.listed(archive):
                opened.writestr(file.path, data)

    monkeypatch.setenv("EMO_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("EMO_OUTPUT_DIR", str(tmp_path / "runs"))
    (tmp_path / "public").mkdir()
    for loader, data in [(goemotions, tsv(COMMENTS)), (alm, emmood(TALE)), (reman, xml(*CUES))]:
        write(loader.ARCHIVE, data)
    return write


def figures(corpus, labels, **more):
    return scoring.headlines(scoring.score(corpus, pd.DataFrame({"labels": labels, **more})))["value"].to_dict()


@given(st.dictionaries(lines, st.sets(st.sampled_from(goemotions.FINE), min_size=1).map(" ".join)))
def test_comments_keep_their_text_and_labels(comments):
    assert goemotions.parse(tsv(comments)) == [(text, set(names.split())) for text, names in comments.items()]


@given(st.lists(st.tuples(st.sampled_from(["N:H", "Sa:Su+", "D:D"]), lines)))
def test_a_tales_spans_are_its_sentences(rows):
    tale = alm.parse(emmood(rows))
    assert [tale.text[start:end] for start, end in tale.sentences] == [words.strip() for _, words in rows]
    assert len(tale.choices) == len(rows)


@given(st.text("ab é&<😀", max_size=9))
def test_a_cue_keeps_its_place(before):
    text = PASSAGE.replace("Rain", f"Rain {before}")
    [[passage]] = reman.parse(xml(*CUES, text=text), "test").values()
    assert [passage.text[slice(*unit.span)] for unit in passage.units] == ["glad", "afraid"]


def test_a_comment_is_rated_whole_and_loses_its_placeholders_only_in_training(pack):
    trained, scored = goemotions.load("train"), goemotions.load("test")
    assert scored[0].text == next(iter(COMMENTS))
    assert "[" not in trained[0].text and trained == goemotions.load("train")
    assert len(trained[0].sentences) == 2 and trained[0].ratings[0].span == (0, len(trained[0].text))
    on = [{label for label, share in one.ratings[0].shares.items() if share} for one in scored]
    assert on == [{"emotional", "joy"}, {"emotional", "shame"}, set(), set(), set(), {"emotional", "anger"}]


def test_a_tale_gives_the_share_of_annotators_and_no_shame(pack):
    shares = pd.DataFrame(rating.shares for rating in alm.load("test")[0].ratings)
    assert shares["emotional"].tolist() == [1, 0.5, 1, 0]
    assert shares.loc[2, ["anger", "other", "joy"]].tolist() == [0.5, 0.5, 0]
    assert "shame" not in shares


def test_a_passage_is_rated_on_its_middle_sentence_without_what_is_denied(pack):
    [passage] = reman.load("test")
    [(span, shares)] = passage.ratings
    assert passage.sentences == [span] and PASSAGE[slice(*span)].startswith("Ida")
    assert {label for label, share in shares.items() if share} == {"emotional", "joy", "other"}
    said = [(unit.categories, unit.experiencer, unit.denied) for unit in passage.units]
    assert said == [(("joy", "other"), (11, 14), False), (("fear",), None, True)]
    assert reman.load("train") == []


def test_trust_alone_is_unknown_and_a_passage_with_no_clear_middle_is_left_out():
    [[passage]] = reman.parse(xml(("glad", "trust")), "test").values()
    assert passage.ratings[0].shares == dict.fromkeys(corpora.FIVE, 0) and not passage.units
    assert reman.parse(xml(("lamp", "joy")), "test") == {}
    assert reman.parse(xml(*CUES, text=PASSAGE + " It shone."), "test") == {}


@pytest.mark.parametrize("loader", [goemotions, alm, reman])
@pytest.mark.parametrize("data", [b"<corpus><document", b"a\t99:N\tb\tc", b"\xff"])
def test_a_damaged_file_is_named(pack, loader, data):
    pack(loader.ARCHIVE, data)
    with pytest.raises(EmoError, match=f"{loader.ARCHIVE}.zip is cut or changed"):
        loader.load("test")


def test_comments_count_shame_as_sadness_and_only_neutral_ones_as_flagged(pack):
    said = ["emotional joy", "emotional shame", "emotional joy", "emotional fear", "", ""]
    expected = {PRESENCE: 4 / 7, MACRO: (2 / 3 + 1 + 0) / 3, MICRO: 4 / 7, FLAGGED: 1 / 2}
    assert figures(corpora.load(GOEMOTIONS, "test"), said) == pytest.approx(expected)


def test_a_lead_is_one_score_minus_the_other(pack):
    corpus, eager, shy = corpora.load(GOEMOTIONS, "test"), ["emotional joy"] * 6, ["emotional joy", *[""] * 5]
    lead = scoring.headlines(scoring.difference(corpus, *(pd.DataFrame({"labels": said}) for said in (eager, shy))))
    expected = pd.Series(figures(corpus, eager)) - pd.Series(figures(corpus, shy))
    assert lead["value"].to_dict() == pytest.approx(expected.to_dict()) and lead.at[FLAGGED, "value"] == 1


def test_tales_are_scored_against_each_annotator_and_averaged(pack):
    corpus = corpora.load(ALM, "test")
    details = pd.DataFrame({"labels": ["emotional joy", "", "", ""] * len(corpus.texts)})
    f1 = scoring.score(corpus, details).xs("f1", level="metric")["value"]
    assert f1[[f"{PRESENCE}, annotator 1", f"{PRESENCE}, annotator 2", PRESENCE]].tolist() == pytest.approx(
        [2 / 3, 1 / 2, 7 / 12]
    )
    assert f1[[f"{MACRO}, annotator 1", f"{MACRO}, annotator 2"]].tolist() == pytest.approx([1, 1 / 3])
    assert scoring.agreement(corpus).at[(PRESENCE, "f1"), "value"] == pytest.approx(4 / 5)


def test_a_sentence_of_unknown_presence_counts_neither_way(pack):
    glad, trusting = (xml((words, kind)) for words, kind in [("glad", "joy"), ("glad", "trust")])
    pack(reman.ARCHIVE, glad.removesuffix(b"</corpus>") + trusting.removeprefix(b"<corpus>"))
    assert figures(corpora.load(REMAN, "test"), ["emotional joy", "emotional other"])[PRESENCE] == 1


@pytest.mark.parametrize(
    ("found", "units", "denied"),
    [
        ({"was glad": False, "not afraid": True}, 1, 1),
        ({"glad": False, "afraid": False}, 1, 0),
        ({"glad, and not afraid": True}, 2 / 3, 1),  # one long unit finds only one
        ({"dark": True}, 0, 0),
    ],
)
def test_units_are_matched_one_to_one_by_overlap(pack, found, units, denied):
    spans = [(PASSAGE.index(words), PASSAGE.index(words) + len(words), flag) for words, flag in found.items()]
    scored = figures(corpora.load(REMAN, "test"), ["emotional joy"], units=[json.dumps(spans)])
    assert (scored[UNITS], scored[DENIED]) == pytest.approx((units, denied))


def test_the_context_is_read_but_gives_the_row_no_label_and_no_unit(pack):
    corpus = corpora.load(REMAN, "test")
    spans = predicting.source(corpus.texts[0].marked, "en").sentences
    sentences = [
        Sentence(*span, "", True, [], [], [name], dict.fromkeys(LABELS, score))
        for span, name, score in zip(spans, ["anger", "joy", "fear"], [0.9, 0.6, 0.8], strict=True)
    ]
    units = [Unit(start, start + 3, "", None, [], None) for start, _ in spans]
    outcome = predicting.of_documents(corpus, [Document(None, "en", PASSAGE, sentences, units, [])])
    assert outcome.details.to_dict("records") == [{"labels": "emotional joy", "units": "[[11, 14, false]]"}]
    assert outcome.scores.at[0, "joy"] == 0.6


def test_french_sources_are_joined_into_kinds_and_absent_categories_left_out():
    rows = pd.DataFrame(False, range(3), LABELS).assign(emotional=True, joy=True, text_id=range(3))
    said = rows[list(LABELS)].assign(joy=[True, False, True])
    kinds = scoring.by_source(rows, {0: "PtitLibe", 1: "Albert_dataset", 2: "LitteratureJeunesse"}, said)
    macro = {kind: scores.at[(MACRO, "f1"), "value"] for kind, scores in kinds.items()}
    assert macro == pytest.approx({"children's news": 2 / 3, "children's fiction": 1})


def test_stored_predictions_count_only_for_their_weights_and_their_texts(pack, root, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(stored.folders, "BUNDLED", tmp_path)
    shutil.copytree(root / "emo_helpers/annotator/models/en", tmp_path / "en")
    lab, corpus, refresh = Workspace(), corpora.load(GOEMOTIONS, "test"), ["--corpus", GOEMOTIONS, "--split", "test"]
    command.main(refresh)
    assert FLAGGED in capsys.readouterr().out
    with pytest.raises(EmoError, match="baseline are stored.*--baseline"):
        stored.systems(lab, corpus)
    command.main(["--baseline", *refresh])
    found = stored.systems(lab, corpus)
    assert list(found) == [stored.BUNDLED, stored.TFIDF]
    assert figures(corpus, found[stored.TFIDF].details["labels"])[MACRO] == 1  # here, it was trained on the same rows

    settings = json.loads((tmp_path / "en/settings.json").read_text("utf-8"))
    settings["thresholds"]["emotional"] /= 2
    (tmp_path / "en/settings.json").write_text(json.dumps(settings), encoding="utf-8")
    with pytest.raises(EmoError, match="present bundled weights"):
        stored.systems(lab, corpus)
    command.main(refresh)
    assert len(runs.records(lab.store[0], "prose-bundled")) == 1 and stored.systems(lab, corpus)

    pack(goemotions.ARCHIVE, tsv(COMMENTS | {"The bus is blue.": "joy"}))
    with pytest.raises(EmoError, match="No predictions"):
        stored.systems(lab, corpora.load(GOEMOTIONS, "test"))


def test_an_absent_corpus_is_skipped_with_its_reason(pack, tmp_path, capsys):
    (tmp_path / "public/reman.zip").unlink()
    assert list(stored.available(Workspace(), [REMAN, ALM])) == [ALM]
    assert "Skipping REMAN. There is no public/reman" in capsys.readouterr().out


def test_the_pages_keep_model_labelled_scores_apart_and_each_system_in_its_column(root, tmp_path):
    table = pd.read_csv(root / "results/scorecard.csv", dtype={"table": str})
    for system, value in [(stored.BUNDLED, 0.91), (stored.TFIDF, 0.12), (scorecard.ANNOTATORS, 0.55)]:
        table.loc[table["system"] == system, ["value", "ci_low", "ci_high"]] = [value, 0.1, 0.99]
    table.to_csv(tmp_path / "scorecard.csv", index=False)
    people, model = (pages.markdown(tmp_path / "scorecard.csv", part) for part in ("real-text", "model-labelled"))
    assert "| English fairy tales (Alm) | **.91 [.10, .99]** | .12 [.10, .99] |" in people
    assert "French children's fiction" in people and "annotator scores .55" in people
    assert "model-labelled" not in people and "model-labelled French" in model and "Alm" not in model
