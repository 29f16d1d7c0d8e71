from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers import metrics
from emo_helpers.errors import EmoError, UnavailableError
from emo_helpers.lab import recipes
from emo_helpers.lab.data.sentences import split_of
from emo_helpers.lab.etienne import triplets
from emo_helpers.lab.training import loop
from emo_helpers.lab.training.encoders import only_rows, open_encoder
from emo_helpers.labels import LABELS

SHORT = recipes.TINY.changed(first_stage_epochs=1, epochs=2)


def triplet(previous, sentence, following):
    return pd.DataFrame([{"previous": previous, "sentence": sentence, "next": following}])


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
        "weighting": True,
        "max_weight": 50,
        "tasks": "ABCD",
    }
    assert recipes.SEEDS_BY_PROFILE["full"] == 3


def test_any_departure_from_the_paper_is_named():
    assert recipes.PAPER.changed(tasks="A+C", learning_rate="1e-5").departures() == ""
    assert recipes.PAPER.changed(context="false", epochs=2).departures() == "3 + 2 epochs, context False"
    assert recipes.STAND_IN.departures().startswith("paraphrase-multilingual-MiniLM-L12-v2, 1 + 3 epochs")


@pytest.mark.parametrize(
    "change", [{"epochs": 0}, {"epochs": 1.5}, {"learning_rate": "fast"}, {"context": "maybe"}, {"tasks": "B"}]
)
def test_bad_settings_are_refused_by_name(change):
    with pytest.raises(EmoError, match=next(iter(change))):
        recipes.PAPER.changed(**change)


def test_camembert_triplet_ids_are_pinned(camembert):
    (ids,) = triplets.triplet_ids(camembert, triplet("Il pleut.", "Zoé pleure.", "Le chat dort."))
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
    tokens = tiny.tokenizer.convert_ids_to_tokens(triplets.triplet_ids(tiny, row)[0])
    assert tokens.count("peur") == middle
    assert len(tokens) == min(10 + left + middle + right + 2, tiny.max_tokens)
    assert middle > 500 or {"roi", "bus"} <= set(tokens)


def test_a_target_too_long_is_refused(tiny):
    with pytest.raises(EmoError, match="Sentence 0 has 600 tokens"):
        triplets.triplet_ids(tiny, triplet("", "peur " * 600, ""))


def test_without_context_the_sentence_is_alone(tiny):
    (ids,) = triplets.triplet_ids(tiny, triplet("chat", "peur", "pain"), context=False)
    assert tiny.tokenizer.convert_ids_to_tokens(ids) == ["<s>", "peur", "</s>"]


def test_weights_are_negatives_over_positives_up_to_the_cap():
    gold = pd.DataFrame({"common": np.arange(100) < 20, "rare": np.arange(100) < 1, "absent": False})
    assert loop.positive_weights(gold, 50).tolist() == [4, 50, 50]


def test_training_learns_and_leaves_a_model_that_transformers_opens(toy, tiny, tmp_path):
    outcome = triplets.train(recipes.TINY.changed(epochs=15), toy, 0, tmp_path)
    assert [point["epoch"] for point in outcome.curve if "A" in point] == list(range(1, 19))
    assert {point["stage"] for point in outcome.curve if "D" in point} == {2}

    model = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path / "model")
    assert model.config.emo_helpers["format_version"] == 1
    logits = model(**tiny.batch(triplets.triplet_ids(tiny, toy), "cpu")).logits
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
    ("change", "seed"), [({}, 1), ({"context": False}, 0), ({"weighting": False}, 0), ({"first_stage_epochs": 0}, 0)]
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
