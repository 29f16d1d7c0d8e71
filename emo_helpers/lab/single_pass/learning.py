"""Train the single-pass model: sentence labels, units and experiencers together."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from safetensors.torch import load_file
from torch.nn.functional import binary_cross_entropy_with_logits

from emo_helpers.annotator import windows
from emo_helpers.annotator.decoding import TAGS
from emo_helpers.errors import EmoError
from emo_helpers.lab import metrics, written
from emo_helpers.lab.encoders import open_encoder
from emo_helpers.lab.parameters import TINY_ENCODER
from emo_helpers.lab.recipes import MINILM
from emo_helpers.lab.sentences import fingerprints, split_of
from emo_helpers.lab.single_pass import evaluation, examples
from emo_helpers.lab.single_pass.model import WEIGHTS, Model
from emo_helpers.lab.single_pass.network import Network
from emo_helpers.lab.training import Point, device, fit, length_batches, positive_weights
from emo_helpers.lab.units import Units


@dataclass(frozen=True)
class Recipe:
    """How to train. docs/annotator.md explains each setting."""

    encoder: str = MINILM
    layers: int | None = None
    common_words: int = 60_000
    window: int = 128
    overlap: int = 0
    context: bool = True
    supplement: bool = True
    epochs: int = 6
    windows_per_step: int = 8
    learning_rate: float = 1.5e-4
    layer_decay: float = 0.9
    head_rate_factor: float = 10.0
    warm_up: float = 0.06
    unit_weight: float = 3.0
    link_weight: float = 0.03
    teacher_share: float = 0.5


TINY = Recipe(
    TINY_ENCODER,
    supplement=False,
    epochs=70,
    windows_per_step=3,
    learning_rate=3e-3,
    head_rate_factor=2,
    link_weight=0.005,
)


def train(
    recipe: Recipe,
    corpus: pd.DataFrame,
    units: Units,
    folder: Path,
    *,
    seed: int = 0,
    teachers: Sequence[Path] = (),
    start_from: Path | None = None,
) -> Model:
    """Train on the training split, choose thresholds on validation, and save the model in `folder`.

    A killed run goes on from its checkpoint. `teachers` and `start_from` are folders written by this function.
    """
    training, validation = split_of(corpus, "train"), split_of(corpus, "validation")
    supplement = written.load("supplement")
    torch.manual_seed(seed)
    model = Model.fresh(
        open_encoder(recipe.encoder),
        [*training["sentence"], *supplement[0]["sentence"]],
        layers=recipe.layers,
        common_words=recipe.common_words,
        size=recipe.window,
        overlap=recipe.overlap,
        context=recipe.context,
    )
    taught_by = [_compatible(path, model) for path in teachers]
    provenance = model.provenance | {"recipe": asdict(recipe), "seed": seed, "data": fingerprints(corpus)}
    provenance["teachers"] = [teacher.provenance for teacher in taught_by]
    if start_from:
        provenance["started_from"] = _compatible(start_from, model).provenance
        model.network.load_state_dict(load_file(start_from / WEIGHTS), strict=False)
    parts = [(training, units), *[supplement] * recipe.supplement]
    advisers = [teacher.annotator for teacher in taught_by]
    texts = [text for part in parts for text in examples.build(*part, model.annotator, advisers)]
    layout, network = model.annotator.layout, model.network

    def batches(rng: np.random.Generator) -> list[list[windows.Window]]:
        cut = [window for text in texts for window in windows.pack(text, layout, int(rng.integers(1, layout.size + 1)))]
        return [[cut[i] for i in batch] for batch in length_batches(list(map(len, cut)), recipe.windows_per_step, rng)]

    def tuned() -> tuple[pd.Series, Point]:
        scores = evaluation.predict(model.annotator, validation).scores
        thresholds = metrics.best_thresholds(validation, scores)
        return thresholds, metrics.macro_f1(validation, scores.ge(thresholds))

    loss = _Loss(network, recipe, training, recipe.teacher_share if teachers else 0)
    curve = fit(
        network,
        _optimizer(network, recipe),
        epochs=recipe.epochs,
        batches=batches,
        loss=lambda some: loss(examples.collate(some, layout, network.encoder.config.pad_token_id, device())),
        validate=lambda: tuned()[1],
        schedule=lambda done: min(done / recipe.warm_up, (1 - done) / (1 - recipe.warm_up)),
        seed=seed,
        checkpoint=folder / "checkpoint.pt",
        settings=provenance,
        title=f"seed {seed}",
    )
    trained = Model(network, replace(model.annotator, thresholds=tuned()[0].to_dict()), provenance | {"curve": curve})
    trained.save(folder)
    return trained


def _compatible(folder: Path, student: Model) -> Model:
    other = Model.open(folder)
    theirs, ours = other.annotator, student.annotator
    if theirs.tokenizer.get_vocab() != ours.tokenizer.get_vocab() or theirs.layout.size != ours.layout.size:
        raise EmoError(f"The model in {folder} has another vocabulary or window size than this recipe gives.")
    return other


def _optimizer(network: Network, recipe: Recipe) -> torch.optim.Optimizer:
    """AdamW, slower towards the input and faster on the heads. Word embeddings are frozen."""
    rates = {network.encoder.embeddings: recipe.layer_decay ** len(network.encoder.encoder.layer)}
    rates |= {layer: recipe.layer_decay**depth for depth, layer in enumerate(reversed(network.encoder.encoder.layer))}
    groups: list[dict[str, Any]] = [
        {"params": [p for p in module.parameters() if p.requires_grad], "lr": recipe.learning_rate * rate}
        for module, rate in rates.items()
    ]
    heads = [parameter for name, parameter in network.named_parameters() if not name.startswith("encoder.")]
    groups.append({"params": heads, "lr": recipe.learning_rate * recipe.head_rate_factor})
    optimizer = torch.optim.AdamW(groups, fused=True)
    optimizer.register_step_pre_hook(lambda *_: _clip(network))
    return optimizer


def _clip(network: Network) -> None:
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)


class _Loss:
    """Weighted cross-entropy against the reference, plain cross-entropy against the teachers."""

    def __init__(self, network: Network, recipe: Recipe, training: pd.DataFrame, teacher_share: float) -> None:
        self.network, self.recipe, self.share = network, recipe, teacher_share
        weights = positive_weights(training.select_dtypes(bool), cap=50) ** 0.5
        self.label_weights = torch.tensor(weights.to_numpy("float32"), device=device())
        self.tag_weights = torch.tensor(weights[list(TAGS)].to_numpy("float32"), device=device())

    def __call__(self, batch: examples.Batch) -> torch.Tensor:
        sentences, tags, links = self.network(batch.ids, batch.members, batch.mask)
        is_sentence, is_word = batch.members.any(dim=2), batch.members.any(dim=1)
        total = self._both(sentences[is_sentence], batch.labels[:, is_sentence], self.label_weights)
        total = total + self.recipe.unit_weight * self._both(tags[is_word], batch.tags[:, is_word], self.tag_weights)
        pointed = torch.einsum("ut,utl->ul", batch.link_tokens, links.log_softmax(dim=-1)[batch.link_windows])
        return total - self.recipe.link_weight * (pointed * batch.link_targets).sum() / len(batch.ids)

    def _both(self, logits: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        reference = binary_cross_entropy_with_logits(logits, targets[0], pos_weight=weights)
        return (1 - self.share) * reference + self.share * binary_cross_entropy_with_logits(logits, targets[1])
