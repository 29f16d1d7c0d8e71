"""The 8-bit layers are written by hand, and must compute what each family of encoders does."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

import emo_helpers as emo
from emo_helpers.errors import EmoError
from emo_helpers.lab.single_pass.export import export
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.single_pass.network import Network


def untrained(trained, family, folder):
    """Save the tiny model with a random encoder of another family, whose biases and norms are all far from neutral."""
    model = Model.open(trained)
    size = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
    config = transformers.AutoConfig.for_model(family, vocab_size=model.annotator.tokenizer.get_vocab_size(), **size)
    torch.manual_seed(0)
    encoder = transformers.AutoModel.from_config(config)
    encoder.pooler = None
    for weights in encoder.parameters():
        weights.data += 0.2 * torch.randn_like(weights)
    replace(model, network=Network(encoder, model.annotator.scheme)).save(folder)
    return folder


@pytest.mark.parametrize("family", ["camembert", "electra"])
def test_eight_bits_give_nearly_the_float_states(trained, family, tmp_path):
    folder = untrained(trained, family, tmp_path / "trained")
    ids = np.random.RandomState(0).randint(5, 100, (2, 20))
    each_alone = np.tile(np.eye(20, dtype=np.float32), (2, 1, 1))
    exact, rounded = (
        annotator.network(ids, each_alone)["states"]
        for annotator in (Model.open(folder).annotator, emo.load(export(folder, tmp_path / "model")))
    )
    assert np.std(rounded - exact) < 0.1 * exact.std(axis=1).mean()


def test_an_encoder_with_other_layers_is_refused(trained, tmp_path):
    with pytest.raises(EmoError, match="int8=False"):
        export(untrained(trained, "megatron-bert", tmp_path / "trained"), tmp_path / "model")
