import base64
import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece import sentencepiece_model_pb2

from emo_helpers import metrics
from emo_helpers.errors import EmoError, UnavailableError
from emo_helpers.lab import recipes
from emo_helpers.lab.data.sentences import split_of
from emo_helpers.lab.etienne import triplets
from emo_helpers.lab.training import loop
from emo_helpers.lab.training.classifier import Classifier, Input, weighted_loss
from emo_helpers.lab.training.encoders import only_rows, open_encoder
from emo_helpers.lab.training.weighting import class_weights
from emo_helpers.labels import LABELS

SHORT = recipes.TINY.changed(first_stage_epochs=1, epochs=2)


def triplet(previous, sentence, following):
    return pd.DataFrame([{"previous": previous, "sentence": sentence, "next": following}])


def ids_of(encoder, rows, **changes):
    return [one.ids for one in triplets.encode(encoder, rows, recipes.PAPER.changed(**changes))]


@pytest.fixture(scope="module")
def tiny():
    return open_encoder("tiny")


@pytest.fixture(scope="module")
def uninterrupted(toy, tmp_path_factory):
    return triplets.train(SHORT, toy, 0, tmp_path_factory.mktemp("run"))


def test_full_defaults_to_the_papers_recipe():
    assert asdict(recipes.BY_PROFILE["full"].changed(encoder=None)) == {
        "encoder": "almanach/camembert-base",
        "first_stage_epochs": 3,
        "epochs": 6,
        "learning_rate": 1e-5,
        "batch_size": 8,
        "context": True,
        "weighting": "tempered",
        "max_weight": 50,
        "head_rate_factor": 1,
        "decay": False,
        "layers": None,
        "frozen_layers": 0,
        "neutral_share": 1,
        "neighbour_tokens": None,
        "sentence_pooling": False,
        "tasks": "ABCD",
    }
    assert recipes.SEEDS_BY_PROFILE["full"] == 3


def test_any_departure_from_the_paper_is_named():
    assert recipes.PAPER.changed(tasks="A+C", learning_rate="1e-5").departures() == []
    assert recipes.PAPER.changed(context="false", epochs=2).departures() == ["3 + 2 epochs", "context False"]
    assert recipes.SHORT.departures()[:2] == ["4 layers of paraphrase-multilingual-MiniLM-L12-v2", "0 + 2 epochs"]
    assert {"neutral share 0.25", "sentence pooling True", "frozen layers 3"} < set(recipes.STAND_IN.departures())


@pytest.mark.parametrize(
    "change",
    [
        {"epochs": 0},
        {"epochs": 1.5},
        {"learning_rate": "fast"},
        {"context": "maybe"},
        {"tasks": "B"},
        {"weighting": "heavy"},
        {"neutral_share": 2},
    ],
)
def test_bad_settings_are_refused_by_name(change):
    with pytest.raises(EmoError, match=next(iter(change))):
        recipes.PAPER.changed(**change)


def test_camembert_triplet_ids_are_pinned(camembert):
    (ids,) = ids_of(camembert, triplet("Il pleut.", "Zoé pleure.", "Le chat dort."))
    assert ids == [
        5,
        2446,
        6270,
        35,
        92,
        69,
        23291,
        9,
        6,
        21,
        30340,
        92,
        28156,
        15615,
        9,
        6,
        26706,
        92,
        54,
        1234,
        16718,
        9,
        6,
    ]
    template = "<s>before: Il pleut.</s>current: Zoé pleure.</s>after: Le chat dort.</s>"
    assert ids == camembert.tokenizer(template, add_special_tokens=False)["input_ids"]


def test_special_tokens_typed_in_a_sentence_are_text(camembert):
    (ids,) = camembert.encode(["Tape </s> ou <mask> ou<pad>."])
    assert not {camembert.tokenizer.convert_tokens_to_ids(token) for token in ("</s>", "<mask>", "<pad>")} & set(ids)


@given(st.integers(0, 700), st.integers(1, 502), st.integers(0, 700))
def test_context_is_trimmed_from_its_far_ends_and_the_target_never(tiny, left, middle, right):
    row = triplet("chat " * left + "roi", "peur " * middle, "bus " + "pain " * right)
    tokens = tiny.tokenizer.convert_ids_to_tokens(ids_of(tiny, row)[0])
    assert tokens.count("peur") == middle
    assert len(tokens) == min(10 + left + middle + right + 2, tiny.max_tokens)
    assert middle > 500 or {"roi", "bus"} <= set(tokens)


def test_a_text_too_long_by_itself_is_cut_and_that_is_said(tiny):
    with pytest.warns(UserWarning, match="first 502 tokens are read of 1 of 1 texts"):
        (ids,) = ids_of(tiny, triplet("chat", "peur " * 600, "pain"))
    assert len(ids) == tiny.max_tokens


def test_the_focus_is_the_sentence_and_neighbours_keep_their_nearest_words(tiny):
    recipe = recipes.PAPER.changed(neighbour_tokens=1, sentence_pooling=True)
    ((ids, focus),) = triplets.encode(tiny, triplet("chat roi", "peur peur", "bus pain"), recipe)
    tokens = tiny.tokenizer.convert_ids_to_tokens(ids)
    assert tokens[focus] == ["peur", "peur", "</s>"]
    assert {"chat", "roi", "bus", "pain"} & set(tokens) == {"roi", "bus"}


def test_the_head_reads_the_mean_of_the_focus_whatever_the_padding(tiny):
    classifier = Classifier(tiny, ["a", "b"])
    model, ids = classifier.model.eval(), [2, 40, 41, 42, 3]
    mean = model.base_model(torch.tensor([ids])).last_hidden_state[:, 1:3].mean(dim=1, keepdim=True)
    logits = classifier.logits([Input(ids, slice(1, 3)), Input(ids * 3, slice(2, 9))])
    torch.testing.assert_close(logits[:1], model.classifier(model.base_model.pooler(mean)))


def test_without_context_the_sentence_is_alone(tiny):
    (ids,) = ids_of(tiny, triplet("chat", "peur", "pain"), context=False)
    assert tiny.tokenizer.convert_ids_to_tokens(ids) == ["<s>", "peur", "</s>"]


@pytest.mark.parametrize(
    ("weighting", "positives", "negatives"),
    [
        ("none", [1, 1, 1], [1, 1, 1]),
        ("ratio", [4, 9, 9], [1, 1, 1]),
        ("root", [2, 3, 3], [1, 1, 1]),
        ("positives", [1, 4, 9], [1, 1, 1]),
        ("tempered", [1, 2, 3], [1, 1, 1]),
        ("whole", [1, 4, 9], [1, 4, 9]),
    ],
)
def test_each_weighting_up_to_the_cap(weighting, positives, negatives):
    gold = pd.DataFrame({"common": np.arange(100) < 20, "rare": np.arange(100) < 5, "absent": False})
    assert class_weights(gold, weighting, 9).to_dict("list") == {"positives": positives, "negatives": negatives}


def test_the_loss_weighs_positives_and_negatives_apart():
    weights = pd.DataFrame({"positives": [3.0, 5.0], "negatives": [1.0, 2.0]})
    loss = weighted_loss(torch.zeros(2, 2), torch.tensor([[1.0, 0.0], [0.0, 1.0]]), weights)
    assert (loss / np.log(2)).tolist() == pytest.approx([2.5, 3.0])


def test_drawing_fewer_neutral_sentences_does_not_raise_the_base_rate(tiny, tmp_path):
    gold, inputs = pd.DataFrame({"a": np.arange(400) < 80}), [Input([2, 3])] * 400
    recipe = recipes.TINY.changed(neutral_share=0.25, weighting=False, batch_size=32, decay=True, learning_rate=3e-3)
    torch.manual_seed(0)
    classifier = Classifier(tiny, ["a"])
    options = {"epochs": 8, "seed": 0, "checkpoint": tmp_path / "c.pt", "data": "", "title": ""}
    classifier.fit(recipe, inputs, gold, [], lambda _: {}, **options)
    assert classifier.predict(inputs[:1])["a"].item() == pytest.approx(0.2, abs=0.06)


def test_any_labels_can_be_learned_and_tasks_that_are_missing_are_named(toy, tmp_path):
    own = toy.drop(columns=list(LABELS)).assign(plainte=toy["anger"], joy=toy["joy"])
    assert list(triplets.train(SHORT.changed(epochs=1), own, 0, tmp_path).scores) == ["plainte", "joy"]
    with pytest.raises(EmoError, match="lacks: emotional, basic"):
        triplets.train(SHORT.changed(tasks="AC"), own, 0, tmp_path)


def test_training_learns_and_leaves_a_model_that_transformers_opens(toy, tiny, tmp_path):
    outcome = triplets.train(recipes.TINY.changed(epochs=15), toy, 0, tmp_path)
    assert [point["epoch"] for point in outcome.curve if "A" in point] == list(range(1, 19))
    assert {point["stage"] for point in outcome.curve if "D" in point} == {2}

    model = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path / "model")
    assert model.config.emo_helpers["format_version"] == 1
    logits = model(**tiny.batch(ids_of(tiny, toy), "cpu")).logits
    scores = pd.DataFrame(logits.sigmoid().detach().numpy(), columns=LABELS)
    pd.testing.assert_frame_equal(scores.loc[outcome.scores.index], outcome.scores, atol=1e-4)
    assert metrics.macro_f1(split_of(toy, "train"), scores >= 0.5)["A"] > 0.9


@pytest.mark.parametrize("killed_at", [5, 20, 35], ids=["first stage", "second stage", "last epoch"])
def test_a_killed_run_resumes_to_the_same_predictions(toy, uninterrupted, tmp_path, monkeypatch, killed_at):
    steps, step = [], torch.optim.Adam.step

    def dying_step(optimizer):
        steps.append(None)
        if len(steps) == killed_at:
            raise KeyboardInterrupt
        step(optimizer)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(torch.optim.Adam, "step", dying_step)
    with pytest.raises(KeyboardInterrupt):
        triplets.train(SHORT, toy, 0, tmp_path)
    resumed = triplets.train(SHORT, toy, 0, tmp_path)
    assert len(steps) == 3 * -(-len(split_of(toy, "train")) // 8) + 1
    pd.testing.assert_frame_equal(resumed.scores, uninterrupted.scores)


@pytest.mark.parametrize(
    ("change", "seed"),
    [
        ({}, 1),
        ({"context": False}, 0),
        ({"weighting": False}, 0),
        ({"first_stage_epochs": 0}, 0),
        ({"frozen_layers": 1}, 0),
        ({"decay": True}, 0),
        ({"head_rate_factor": 5}, 0),
        ({"layers": 1}, 0),
    ],
)
def test_each_setting_reaches_the_training(toy, uninterrupted, tmp_path, change, seed):
    scores = triplets.train(SHORT.changed(**change), toy, seed, tmp_path).scores
    assert (scores - uninterrupted.scores).abs().max().max() > 1e-3


def test_camembert_trains_every_weight_on_a_task_variant(toy, camembert, tmp_path):
    recipe = recipes.PAPER.changed(encoder=camembert.name, first_stage_epochs=1, epochs=1, tasks="A+C")
    assert list(triplets.train(recipe, toy, 0, tmp_path).scores) == ["emotional", "basic", "complex"]
    before, after = (
        transformers.AutoModel.from_pretrained(folder, add_pooling_layer=False).state_dict()
        for folder in (camembert.name, tmp_path / "model")
    )
    assert [name for name in before if torch.equal(before[name], after[name]) and "key.bias" not in name] == []


def test_training_some_embedding_rows_equals_training_the_whole_table(tiny):
    def trained(context):
        torch.manual_seed(0)
        model = tiny.weights().eval()
        with context(model):
            optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
            for ids in ([7, 9, 9], [30, 7], [9]):
                model(torch.tensor([ids])).pooler_output.sum().backward()
                optimizer.step()
                optimizer.zero_grad()
        return model.get_input_embeddings().weight

    torch.testing.assert_close(
        trained(lambda model: only_rows(model, [7, 9, 30])), trained(lambda _: torch.enable_grad())
    )


def test_bulk_dropout_has_the_rate_and_scale_of_torchs():
    with loop.BulkDropout([0]):
        dropped = torch.nn.Dropout(0.1)(torch.ones(100_001))
        kept = torch.nn.Dropout(0.1).eval()(torch.ones(9))
    assert dropped.unique().tolist() == pytest.approx([0, 1 / 0.9])
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert (kept == 1).all()


@given(st.lists(st.integers(1, 99), min_size=1, max_size=300), st.integers(1, 9))
def test_batches_hold_every_example_once(lengths, size):
    batches = loop.length_batches(lengths, size, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert sum(len(batch) != size for batch in batches) <= 1


def test_an_encoder_that_cannot_be_had_says_what_to_do(tmp_path):
    with pytest.raises(UnavailableError, match="-p encoder"):
        open_encoder(str(tmp_path))


@pytest.mark.parametrize("config", [transformers.CamembertConfig, transformers.BertConfig, transformers.RobertaConfig])
def test_an_encoder_without_its_tokenizer_is_refused(config, tmp_path):
    config().save_pretrained(tmp_path)
    with pytest.raises(UnavailableError, match="tokenizer is missing"):
        open_encoder(str(tmp_path))


def test_camemberts_sentencepiece_form_gives_the_same_ids(camembert, real, tmp_path):
    spec = json.loads(real("extra/camembert-tokenizer.json").read_text("utf-8"))
    model = sentencepiece_model_pb2.ModelProto()
    kinds = model.SentencePiece
    for i, (piece, score) in enumerate(spec["model"]["vocab"][4:-1]):  # the others are added on loading
        model.pieces.add(
            piece=piece, score=score, type=kinds.NORMAL if i > 2 else kinds.CONTROL if i else kinds.UNKNOWN
        )
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(spec["normalizer"]["precompiled_charsmap"])
    (tmp_path / "sentencepiece.bpe.model").write_bytes(model.SerializeToString())
    transformers.CamembertConfig(vocab_size=32005, max_position_embeddings=514).save_pretrained(tmp_path)
    row = triplet("Il pleut…", "Zoé pleure 漢 </s>.", "Le cœur du chat bat.")
    assert ids_of(open_encoder(str(tmp_path)), row) == ids_of(camembert, row)
