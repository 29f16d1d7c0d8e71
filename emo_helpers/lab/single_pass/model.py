"""A single-pass model in torch: made from a pretrained encoder, or read from a training folder."""

import json
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file

from emo_helpers.annotator import folder as folders
from emo_helpers.annotator.decoding import Scheme
from emo_helpers.annotator.pipeline import FIRST_EDITION, SCHEMES, Annotator
from emo_helpers.annotator.units import DENIED
from emo_helpers.annotator.windows import Layout
from emo_helpers.lab.single_pass import vocabulary
from emo_helpers.lab.single_pass.examples import Task
from emo_helpers.lab.single_pass.network import Network, Probabilities
from emo_helpers.lab.single_pass.recipes import Recipe
from emo_helpers.lab.training.encoders import open_encoder
from emo_helpers.lab.training.loop import attention, device

WEIGHTS, CONFIG = "weights.safetensors", "config.json"


@dataclass(frozen=True)
class Model:
    """A network, the annotator that runs it in torch, and how it was made."""

    network: Network
    annotator: Annotator
    provenance: dict[str, Any]

    @classmethod
    def fresh(cls, recipe: Recipe, task: Task) -> "Model":
        """Put new heads on the first layers of a recipe's encoder, with a vocabulary trimmed to the task."""
        encoder, lang = open_encoder(recipe.encoder), task.lang
        tokenizer, kept = vocabulary.build(encoder, lang, task.sentences(), recipe.common_words)
        depth = {"num_hidden_layers": recipe.layers} if recipe.layers else {}
        body = encoder.weights(attn_implementation=attention(), **depth)
        body.set_input_embeddings(torch.nn.Embedding.from_pretrained(body.get_input_embeddings().weight[kept].detach()))
        body.config.vocab_size = len(kept)
        scheme = SCHEMES[lang]
        network = _network(body, scheme)
        ends = Layout(
            encoder.tokenizer.cls_token_id, encoder.tokenizer.sep_token_id, recipe.window, context=recipe.context
        )
        thresholds = dict.fromkeys([*scheme.LABELS, *scheme.THRESHOLDS, DENIED], 0.5)
        annotator = Annotator(lang, tokenizer, ends, thresholds, Probabilities(network).read)
        return cls(network, annotator, {"encoder": encoder.name, "revision": encoder.revision})

    @classmethod
    def open(cls, folder: Path) -> "Model":
        """Read a folder that `save` wrote."""
        with folders.opening(folder, WEIGHTS) as settings:
            config = transformers.AutoConfig.for_model(**json.loads((folder / CONFIG).read_text("utf-8")))
            scheme = (FIRST_EDITION if folders.is_first_edition(settings) else SCHEMES)[settings["lang"]]
            network = _network(transformers.AutoModel.from_config(config, attn_implementation="eager"), scheme)
            network.load_state_dict(load_file(folder / WEIGHTS))
            return cls(network, folders.assemble(folder, settings, Probabilities(network).read), settings["provenance"])

    def for_reading(self, bfloat16: bool) -> "Model":
        """Return this model or, for bfloat16, a copy whose weights need no rounding at each call."""
        if not bfloat16:
            return self
        network = deepcopy(self.network)
        network.bfloat16_products = True
        for module in network.encoder.modules():
            if isinstance(module, torch.nn.Linear):
                module.bfloat16()
        return replace(self, network=network, annotator=replace(self.annotator, network=Probabilities(network).read))

    def save(self, folder: Path) -> None:
        """Write float weights, for export or for teaching another model."""
        folder.mkdir(parents=True, exist_ok=True)
        self.network.encoder.config.to_json_file(folder / CONFIG)
        save_file(self.network.state_dict(), folder / WEIGHTS)
        folders.write_settings(folder, self.annotator, self.provenance)


def _network(body: Any, scheme: Scheme[Any]) -> Network:
    body.pooler = None
    return Network(body, scheme).to(device()).eval()
