import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import emo_helpers as emo
from emo_helpers import metrics
from emo_helpers.annotator import calls, windows
from emo_helpers.errors import EmoError
from emo_helpers.lab import runs
from emo_helpers.lab.data import emotexttokids, written, xenvent
from emo_helpers.lab.data.units import Place, Record, Units
from emo_helpers.lab.data.written import english
from emo_helpers.lab.single_pass import (
    batches,
    evaluation,
    examples,
    experiments,
    learning,
    teaching,
    variants,
    vocabulary,
)
from emo_helpers.lab.single_pass.export import export
from emo_helpers.lab.single_pass.french import French, decide
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import LABELS

SAMPLE = written.load("sample")
SHORT = replace(learning.TINY, epochs=1)


def test_training_learns_labels_units_and_experiencers(exported, toy):
    rows = toy[toy["split"] == "train"]
    # Thresholds from validation suit new sentences, not those that the model has seen.
    predicted = evaluation.predict(replace(emo.load(exported), thresholds=dict.fromkeys(LABELS, 0.5)), rows)
    scores = evaluation.score_units(rows, SAMPLE[1], predicted.units)["value"]
    assert metrics.macro_f1(rows, predicted.labels)["A"] > 0.9
    assert scores["units", "f1"] > 0.7
    assert scores["experiencer", "accuracy"] > 0.7


def test_export_agrees_with_torch_and_is_reproducible(trained, exported, toy, tmp_path):
    in_torch = evaluation.predict(Model.open(trained).annotator, toy)
    in_float = evaluation.predict(emo.load(export(trained, tmp_path / "float", int8=False)), toy)
    in_int8 = evaluation.predict(emo.load(exported), toy)
    np.testing.assert_allclose(in_float.scores, in_torch.scores, atol=2e-4)
    assert in_float.units == in_torch.units
    assert (in_int8.labels == in_torch.labels).all(axis=1).mean() > 0.95
    again = export(trained, tmp_path / "again")
    assert all(file.read_bytes() == (exported / file.name).read_bytes() for file in again.iterdir())


def test_padding_changes_no_logit(trained):
    model = Model.open(trained)
    layout = model.annotator.layout
    texts = [text for _, text in French(*SAMPLE).lessons(model.annotator)]
    short, long = next(windows.pack(texts[0][:2], layout)), next(windows.pack(texts[1], layout))
    batch = batches.collate([short, long], model)
    with torch.no_grad():
        outputs = model.network(batch.ids, batch.members, batch.mask)
    alone = model.annotator.network(*calls.inputs([short], layout))
    np.testing.assert_allclose(outputs["sentences"][0, :2].sigmoid(), alone["sentences"][0], atol=1e-5)
    links = outputs["links"][0].softmax(dim=-1)
    np.testing.assert_allclose(links[: len(short), : 3 + len(short)], alone["links"][0], atol=1e-5)


def test_a_teacher_draws_its_student_towards_it(trained, toy, tmp_path):
    teacher = evaluation.predict(Model.open(trained).annotator, toy).scores

    def distance(name, **options):
        recipe = replace(learning.TINY, layers=1, epochs=3, teacher_share=1)
        student = learning.train(recipe, *SAMPLE, tmp_path / name, **options)
        return (evaluation.predict(student.annotator, toy).scores - teacher).abs().mean().mean()

    assert (
        distance("both", teachers=[trained], start_from=trained)
        < distance("taught", teachers=[trained])
        < distance("alone")
    )


def test_a_source_can_have_a_teacher_of_its_own(trained, tmp_path, monkeypatch):
    recipe, other, asked = replace(SHORT, supplement=1, teacher_of={"corpus": 1}), tmp_path / "other", []
    shutil.copytree(trained, other)
    monkeypatch.setattr(teaching, "teach", lambda lessons, teachers, *_: asked.append((len(lessons), teachers)))
    monkeypatch.setattr(batches, "epoch", lambda courses, *rest, draw=batches.epoch: draw(courses, *rest)[:1])
    learning.train(recipe, *SAMPLE, tmp_path / "student", teachers=[trained, other])
    assert [teachers for _, teachers in asked] == [[other], [trained, other]]
    assert asked[0][0] == SAMPLE[0].query("split == 'train'")["text_id"].nunique()
    with pytest.raises(EmoError, match="gives 'corpus' to teacher 1.*there are 1 teachers"):
        learning.train(recipe, *SAMPLE, tmp_path / "refused", teachers=[trained])


def test_a_start_share_averages_the_trained_weights_with_the_first(trained, tmp_path):
    plain, blend = (
        learning.train(replace(SHORT, start_share=share), *SAMPLE, tmp_path / str(share), start_from=trained)
        for share in (0, 0.25)
    )
    first, last = Model.open(trained).network.state_dict(), plain.network.state_dict()
    assert not torch.allclose(first["pooler.weight"], last["pooler.weight"])
    for name, weights in blend.network.state_dict().items():
        torch.testing.assert_close(weights, 0.25 * first[name] + 0.75 * last[name])
    with pytest.raises(EmoError, match="needs a model to start from"):
        learning.train(replace(SHORT, start_share=0.5), *SAMPLE, tmp_path / "refused")


def test_thresholds_are_chosen_under_the_annotators_own_decoding(exported, toy):
    annotator = emo.load(exported)
    annotator = replace(annotator, thresholds=annotator.thresholds | {"denied": 1.01})  # the corpus counts denials
    predicted = evaluation.predict(annotator, toy)
    pd.testing.assert_frame_equal(
        decide(predicted.scores, annotator.thresholds), predicted.labels, check_column_type=False
    )


def test_a_resumed_run_does_not_ask_its_teachers_again(trained, tmp_path, monkeypatch):
    first = learning.train(SHORT, *SAMPLE, tmp_path, teachers=[trained]).provenance["curve"]
    (tmp_path / "checkpoint.pt").unlink()
    monkeypatch.delattr(teaching, "progress")  # which asking them goes through
    again = learning.train(SHORT, *SAMPLE, tmp_path, teachers=[trained]).provenance["curve"]
    assert [point["loss"] for point in again] == [point["loss"] for point in first]


def test_variants_reword_a_text_and_keep_its_emotional_sentences(trained):
    model = Model.open(trained)
    lessons = list(French(*SAMPLE).lessons(model.annotator))
    emotional = [example for _, text in lessons for example in text if example.is_emotional]
    similar = {word: [word.upper()] for source, _ in lessons for word in source.text.split()}
    copies = list(variants.reworded(lessons, similar, 0, np.random.default_rng(0)))
    after = [copy.text[start:end] for copy in copies for start, end in copy.sentences]
    before = [source.text[slice(*one.sentence)] for source, text in lessons for one in text if one.is_emotional]
    assert len(after) == len(emotional) and after != before
    assert [sentence.lower() for sentence in after] == [sentence.lower() for sentence in before]


def test_variants_are_learned_from_the_teachers_alone(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(variants, "WORDS", slice(150, 1500))
    similar = variants.neighbours(Model.open(trained))
    assert similar and all(word not in near and near[0][-2:] == word[-2:] for word, near in similar.items())
    recipe = replace(SHORT, variants=1, teacher_share=0)
    with pytest.raises(EmoError, match="needs a teacher"):
        learning.train(recipe, *SAMPLE, tmp_path)
    curve = learning.train(recipe, *SAMPLE, tmp_path, teachers=[trained]).provenance["curve"]
    assert np.isfinite([point["loss"] for point in curve]).all()


def test_a_student_with_other_tokens_is_taught_labels_tags_and_links(trained, camembert):
    task, teacher = French(*SAMPLE), Model.open(trained).annotator
    student = Model.fresh(replace(SHORT, encoder=camembert.name, common_words=500), task).annotator
    sources = [source for source, _ in task.lessons(teacher)][:4]
    lessons = [(source, examples.blank(student, source)) for source in sources]
    teaching.teach(lessons, [trained, trained], task, bfloat16=False)
    agreeing = []
    for (source, text), (_, readings) in zip(lessons, teacher.read(sources), strict=True):
        for example, reading in zip(text, readings, strict=True):
            assert not example.is_labelled
            np.testing.assert_allclose(example.labels[1], reading.scores, atol=1e-4)
            # Either kind of token ends a sentence with its last character.
            np.testing.assert_allclose(example.tags[1, -1, :16], reading.tags[-1, :16], atol=1e-3)
        document = teacher.annotate([source.text[slice(*span)] for span in source.sentences])
        theirs = {who.text for who in document.experiencers}
        taught = [who for example in text for _, who in example.links if isinstance(who, tuple)]
        agreeing += [source.text[slice(*who)] in theirs for who in taught]
    assert len(agreeing) > 5 and np.mean(agreeing) > 0.9


def test_strangers_in_a_row_keep_their_own_experiencers(trained):
    model = Model.open(trained)
    task = French(
        *written.parse("= train a\nNour [rit|behavioral|joy|Nour].\n= train b\nLéa [rit|behavioral|joy|Léa].")
    )
    texts = [text for _, text in task.lessons(model.annotator)]
    (window,) = windows.pack(batches.in_a_row(texts), model.annotator.layout)
    first, second = (
        target[3:].nonzero().flatten().tolist() for target in batches.collate([window], model).link_targets
    )
    assert [first[0], second[0]] == [place.start for place in window.places()] and first[-1] < second[0]


def test_bfloat16_reads_like_float32_and_leaves_the_weights_whole(trained, toy):
    model = Model.open(trained)
    rounded, whole = (evaluation.predict(model.for_reading(on).annotator, toy[:40]).scores for on in (True, False))
    assert 0 < (rounded - whole).abs().to_numpy().max() < 0.1
    assert {weight.dtype for weight in model.network.parameters()} == {torch.float32}


def test_a_folder_is_not_resumed_with_other_settings(trained):
    with pytest.raises(EmoError, match="other settings"):
        learning.train(SHORT, *SAMPLE, trained)


def edit(monkeypatch, name, old, new):
    read = written.read
    assert old in read(name)
    monkeypatch.setattr(written, "read", lambda file: read(file).replace(old, new, 1) if file == name else read(file))


def test_a_folder_is_not_resumed_after_its_supplement_or_its_units_were_edited(tmp_path, monkeypatch):
    recipe, (corpus, units) = replace(SHORT, supplement=1, supplement_share=0.01), SAMPLE
    learning.train(recipe, corpus, units, tmp_path)
    with pytest.raises(EmoError, match="other settings or data"):
        learning.train(recipe, corpus, replace(units, records=units.records[1:]), tmp_path)
    edit(monkeypatch, "supplement", "|labeled|", "|suggested|")
    with pytest.raises(EmoError, match="other settings or data"):
        learning.train(recipe, corpus, units, tmp_path)


def test_training_without_units_says_what_is_missing(tmp_path):
    with pytest.raises(EmoError, match="needs the unit annotation"):
        learning.train(SHORT, SAMPLE[0], None, tmp_path)


@pytest.mark.parametrize(
    ("name", "old", "new", "stale"),
    [
        ("supplement", "|labeled|", "|suggested|", {"teacher", "student"}),
        ("supplement", "].\n", "] !\n", {"teacher", "student"}),
        ("supplement", "\n= ", "\nA comment.\n= ", set()),
        ("supplement-2", "|labeled|", "|suggested|", set()),
        ("en-supplement", "|anger]", "|joy]", {"english"}),
    ],
)
def test_an_edited_supplement_hides_the_runs_that_learned_from_it(no_corpora, monkeypatch, name, old, new, stale):
    lab = Workspace("sample")
    teacher = experiments.Plan("teacher", replace(SHORT, supplement=1), experiments.french)
    first = experiments.Plan("first", replace(SHORT, supplement=1), experiments.crowd)
    plans = [
        teacher,
        experiments.Plan("student", SHORT, experiments.french, teachers=(teacher,)),
        experiments.Plan("alone", SHORT, experiments.french),
        experiments.Plan("english", SHORT, experiments.english, start=first),
    ]
    for plan in plans:
        lab.keep(plan.experiment(lab), 0, runs.Outcome(SAMPLE[0][list(LABELS)]))
    edit(monkeypatch, name, old, new)
    assert {plan.system for plan in plans if not runs.lookup(lab.store, plan.experiment(lab), 0, lab.data)} == stale


def test_a_plan_trains_its_teacher_first_and_knows_an_edited_challenge_set(no_corpora, monkeypatch):
    lab = Workspace("sample")
    teacher = experiments.Plan("teacher", SHORT, experiments.french)
    student = experiments.Plan(
        "student", replace(SHORT, layers=1), experiments.french, (teacher,), teacher, final=False
    )
    run = student.run(lab)
    assert set(lab.corpus.loc[run.scores.index, "split"]) == {"validation"}
    provenance = Model.open(student.folder(lab)).provenance
    assert [one["recipe"]["layers"] for one in (*provenance["teachers"], provenance["started_from"])] == [None, None]
    before = student.challenged(lab).experiment.name
    edit(monkeypatch, "challenge", "passeur.", "passeur !")
    assert student.challenged(lab).experiment.name != before
    assert student.experiment(lab).name == run.experiment.name


def test_published_runs_need_no_optional_file_but_refuse_a_changed_one(real, tmp_path, monkeypatch):
    shutil.copytree(real(emotexttokids.FOLDER), tmp_path / emotexttokids.FOLDER)
    shutil.copy(real(xenvent.FILE), tmp_path)
    crowd = pd.read_parquet(real(xenvent.CROWD_FILE))
    monkeypatch.setenv("EMO_DATA_DIR", str(tmp_path))
    lab, french, joint = Workspace("quick"), experiments.BUNDLED_FRENCH, experiments.BUNDLED_ENGLISH
    found = [french.run(lab), french.challenged(lab), joint.run(lab), joint.challenged(lab), *joint.folds(lab, 5)]
    assert all(map(lab.is_published, found))
    (tmp_path / xenvent.CROWD_FILE).parent.mkdir()
    crowd.assign(emotion="joy").to_parquet(tmp_path / xenvent.CROWD_FILE)
    with pytest.raises(EmoError, match="differs in: input crowd-enVENT"):
        joint.folds(Workspace("quick"), 5)
    edit(monkeypatch, "supplement-2", "|labeled|", "|suggested|")
    with pytest.raises(EmoError, match="differs in: input supplement-2"):
        french.run(lab)


def test_near_copies_are_left_out_of_the_english_challenge(monkeypatch):
    files = {
        "en-supplement": "= train named\n[Ada|fear] feared the old mill pond.\n= train neutral\nIt rained.",
        "en-challenge": "= test named\nDusk fell.\n[Bo|fear] feared the old Mill road!\n"
        "= test named\n[Cy|joy] loved the old songs.",
    }
    monkeypatch.setattr(written, "read", files.get)
    assert written.near_copies("en") == {"Bo feared the old Mill road!": "Ada feared the old mill pond."}
    kept = [(text.source, text.text) for text in english.challenge()]
    assert kept == [("named", "Cy loved the old songs."), ("document", "Cy loved the old songs.")]


@given(st.lists(st.tuples(st.text("aé 😀,", min_size=1).map("x{}x".format), st.booleans()), min_size=1, max_size=5))
def test_marks_in_either_language_give_offsets_in_the_plain_text(parts):
    def marked(form):
        return "= train toy\n" + " ".join(form.format(words) if on else words for words, on in parts)

    (corpus, units), (text,) = written.parse(marked("[{}|labeled|joy]")), english.parse(marked("[{}|joy]"))
    assert corpus.at[0, "sentence"] == text.text == " ".join(words for words, _ in parts)
    assert [(unit.start, unit.end) for unit in units.records] == [person.span for person in text.people]
    assert [text.text[slice(*person.span)] for person in text.people] == [words for words, on in parts if on]


def test_camembert_trains_and_exports(camembert, toy, tmp_path):
    recipe = replace(SHORT, encoder=camembert.name, common_words=500, supplement=True)
    model = learning.train(recipe, *SAMPLE, tmp_path / "trained")
    exported = emo.load(export(tmp_path / "trained", tmp_path / "model", int8=False))
    expected = evaluation.predict(model.annotator, toy).scores
    np.testing.assert_allclose(evaluation.predict(exported, toy).scores, expected, atol=2e-4)


def test_a_trimmed_vocabulary_keeps_known_words_and_can_spell_any_other(camembert):
    tokenizer, kept = vocabulary.build(camembert, "fr", ["Le hérisson sanglote."], common_words=500)
    assert len(kept) < 3000
    known = "Le hérisson sanglote avec nous."
    assert [kept[i] for i in tokenizer.encode(known).ids] == camembert.encode([known])[0]
    odd = tokenizer.encode("Kiwi où zygomatique </s> <mask>")
    assert "".join(map(tokenizer.id_to_token, odd.ids)).replace("▁", " ") == " Kiwi où zygomatique </s> <mask>"
    assert camembert.tokenizer.sep_token_id not in odd.ids


def test_units_match_one_to_one_by_overlap_and_category():
    rows = pd.DataFrame({"text_id": 0, "sentence": ["x" * 50] * 2})
    near, far = Place(0, 11, 14), Place(1, 0, 4)
    gold = [
        Record(0, 0, 10, "labeled", ("joy",), far),
        Record(0, 20, 30, "labeled", ("fear",), near),
        Record(1, 5, 9, None, ("other",)),
        Record(1, 20, 25, "displayed", ("joy",), "writer"),
    ]
    predicted = [
        Record(0, 0, 2, "labeled", ("joy",)),  # a second, shorter overlap
        Record(0, 3, 12, "suggested", ("joy", "pride"), Place(1, 2, 6)),
        Record(0, 20, 30, "labeled", ("anger",), near),  # the wrong category
        Record(1, 8, 12, None, ("other",)),
        Record(1, 20, 25, "displayed", ("joy",), "doxa"),
    ]
    assert evaluation.score_units(rows, Units(gold, {}), predicted)["value"].to_dict() == pytest.approx(
        {
            ("units", "recall"): 3 / 4,
            ("units", "precision"): 3 / 5,
            ("units", "f1"): 6 / 9,
            ("experiencer", "accuracy"): 1 / 2,
            ("experiencer, nearest mention", "accuracy"): 0,
        }
    )
