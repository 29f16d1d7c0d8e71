"""Train the single-pass model, in either language."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from emo_helpers.annotator import folder as folders
from emo_helpers.errors import EmoError
from emo_helpers.lab.data.units import Units
from emo_helpers.lab.identity import digest
from emo_helpers.lab.single_pass import batches, curriculum, prose, teaching
from emo_helpers.lab.single_pass.examples import Task, Weights
from emo_helpers.lab.single_pass.french import French
from emo_helpers.lab.single_pass.model import WEIGHTS, Model
from emo_helpers.lab.single_pass.network import Network
from emo_helpers.lab.single_pass.recipes import TINY, Recipe
from emo_helpers.lab.training.loop import Point, device, fit, has_bfloat16, warm_then_decay

__all__ = ["TINY", "Loss", "Recipe", "learn", "train"]

MOST_VALIDATIONS = 8
CHECKPOINT = "checkpoint.pt"


def train(recipe: Recipe, corpus: pd.DataFrame, units: Units | None, folder: Path, **options: Any) -> Model:
    """`learn` from a French corpus and its units."""
    return learn(recipe, French(corpus, units), folder, **options)


def learn(
    recipe: Recipe,
    task: Task,
    folder: Path,
    *,
    seed: int = 0,
    teachers: Sequence[Path] = (),
    start_from: Path | None = None,
) -> Model:
    """Train on the training split, choose thresholds on validation, and save the model in `folder`.

    A killed run goes on from its checkpoint. `teachers` and `start_from` are folders written by this function.
    """
    if curriculum.needs_teachers(recipe) and not teachers:
        raise EmoError("A recipe with variants or unlabelled prose needs a teacher to label them.")
    if recipe.start_share and not start_from:
        raise EmoError("A recipe with a `start_share` needs a model to start from.")
    torch.manual_seed(seed)
    model = Model.fresh(recipe, task)
    annotator, network = model.annotator, model.network
    bfloat16 = network.bfloat16_products = recipe.bfloat16 and has_bfloat16()
    provenance = model.provenance | {"recipe": asdict(recipe), "seed": seed, "data": task.data.fingerprints}
    provenance["inputs"] = {name: text and digest(text) for name, text in prose.inputs(recipe, task).items()}
    if start_from:
        provenance["started_from"] = _provenance(start_from)
        network.inherit(_compatible(start_from, model).network)
    courses = curriculum.courses(recipe, task, annotator, seed)
    for lessons, theirs in curriculum.classes(recipe, courses, teachers):
        teaching.teach(lessons, theirs, task, bfloat16)
    provenance["teachers"] = [_provenance(path) for path in teachers]

    calibrated = cache(lambda: task.calibrate(model.for_reading(bfloat16).annotator))

    def validate() -> Point:
        calibrated.cache_clear()
        return calibrated()[1]

    loss = Loss(network, recipe, task.weights(), recipe.teacher_share if teachers or task.has_soft_targets else 0)
    curve = fit(
        network,
        _optimizer(network, recipe),
        epochs=recipe.epochs,
        batches=lambda rng: batches.epoch(courses.values(), annotator.layout, recipe, rng),
        loss=lambda some: loss(batches.collate(some, model)),
        validate=validate,
        validate_every=-(-recipe.epochs // MOST_VALIDATIONS),
        schedule=warm_then_decay(recipe.warm_up),
        seed=seed,
        checkpoint=folder / CHECKPOINT,
        settings=provenance,
        title=f"seed {seed}",
    )
    if start_from and recipe.start_share:
        network.inherit(_compatible(start_from, model).network, recipe.start_share)
        calibrated.cache_clear()
    network.bfloat16_products = False
    thresholds = calibrated()[0]
    thresholds |= {label: max(thresholds[label], recipe.lowest_threshold) for label in annotator.scheme.LABELS}
    trained = Model(network, replace(annotator, thresholds=thresholds), provenance | {"curve": curve})
    trained.save(folder)
    return trained


def _provenance(folder: Path) -> dict[str, Any]:
    with folders.opening(folder, WEIGHTS) as settings:
        return {name: value for name, value in settings["provenance"].items() if name != "curve"}


def _compatible(folder: Path, student: Model) -> Model:
    """Open an earlier model. One whose vocabulary was trimmed differently is given the student's."""
    other = Model.open(folder)
    theirs, ours = other.annotator, student.annotator
    if theirs.lang != ours.lang or theirs.layout.size != ours.layout.size:
        raise EmoError(f"The model in {folder} has another language or window size than this recipe gives.")
    if theirs.tokenizer.get_vocab() != ours.tokenizer.get_vocab():
        if other.provenance["encoder"] != student.provenance["encoder"]:
            raise EmoError(f"The model in {folder} has another vocabulary than this recipe gives.")
        # Word embeddings are frozen, so both tables are rows of the same encoder's.
        other.network.encoder.set_input_embeddings(student.network.encoder.get_input_embeddings())
    return other


def _optimizer(network: Network, recipe: Recipe) -> torch.optim.Optimizer:
    """AdamW, slower towards the input and faster on the heads. Word embeddings are frozen."""
    if recipe.frozen_layers:
        for module in (network.encoder.embeddings, *network.encoder.encoder.layer[: recipe.frozen_layers]):
            module.requires_grad_(False)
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


class Loss:
    """Weighted cross-entropy against the reference, plain cross-entropy against the soft targets.

    Where there is no reference, the soft targets take its share too.
    """

    def __init__(self, network: Network, recipe: Recipe, weights: Weights, soft_share: float) -> None:
        self.network, self.recipe, self.share = network, recipe, soft_share
        self.weights = {
            name: torch.tensor(values, dtype=torch.float32, device=device()) for name, values in vars(weights).items()
        }

    def __call__(self, batch: batches.Batch) -> torch.Tensor:
        outputs = self.network(batch.ids, batch.members, batch.mask)
        is_sentence, tokens = batch.members.any(dim=2), batch.mask.sum()
        best = outputs["sentences"].masked_fill(~is_sentence[..., None], -1e4).amax(dim=1, keepdim=True)
        is_shared = batch.together[:, None, None] & (batch.labels[1] > 0) & ~batch.labels[0].isnan()
        sentences = self._both(torch.where(is_shared, best, outputs["sentences"]), batch.labels, "label")
        pointed = torch.einsum("ut,utl->ul", batch.link_tokens, outputs["links"].log_softmax(-1)[batch.link_windows])
        return (
            sentences / is_sentence.sum()
            + self.recipe.unit_weight * self._both(outputs["tags"], batch.tags, "tag") / tokens
            - self.recipe.link_weight * (pointed * batch.link_targets).sum() * self.recipe.window / tokens
        )

    def _both(self, logits: torch.Tensor, targets: torch.Tensor, kind: str) -> torch.Tensor:
        (labelled, known), (hard, soft) = ~targets.isnan(), targets.nan_to_num()
        entropy = partial(binary_cross_entropy_with_logits, logits, reduction="none")
        share = labelled * (1 - self.share)
        each = share * entropy(hard, pos_weight=self.weights[f"{kind}_positives"]) + (1 - share) * entropy(soft)
        return (each * known * self.weights[f"{kind}s"]).sum()
