"""The model of Étienne et al.: an encoder fine-tuned on a sentence between its two neighbours."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from emo_helpers.errors import EmoError
from emo_helpers.lab.data.sentences import fingerprints, held_out, split_of
from emo_helpers.lab.recipes import Recipe
from emo_helpers.lab.runs import Outcome
from emo_helpers.lab.training.encoders import Encoder, only_rows, open_encoder
from emo_helpers.lab.training.loop import Point, device, fit, infer, length_batches, positive_weights
from emo_helpers.labels import labels_of
from emo_helpers.metrics import macro_f1

MODEL_FORMAT_VERSION = 1


def triplet_ids(encoder: Encoder, rows: pd.DataFrame, *, context: bool = True) -> list[list[int]]:
    """Encode `<s>before: {previous}</s>current: {sentence}</s>after: {next}</s>`, or the sentence alone.

    Where that is too long, the neighbours lose the words farthest from the sentence. The sentence is never cut.
    """
    start, end = [encoder.tokenizer.cls_token_id], [encoder.tokenizer.sep_token_id]
    before, current, after = encoder.encode(["before:", "current:", "after:"])
    frame = len(start + before + current + after + 3 * end) if context else len(start + end)
    parts = (encoder.encode(rows[column]) for column in ("previous", "sentence", "next"))
    encoded = []
    for row, left, target, right in zip(rows.index, *parts, strict=True):
        room = encoder.max_tokens - frame - len(target)
        if room < 0:
            raise EmoError(
                f"Sentence {row} has {len(target)} tokens, and {encoder.name} has room for "
                f"{encoder.max_tokens - frame}. Split it in two."
            )
        right = right[: max(room // 2, room - len(left))]
        left = left[max(len(left) + len(right) - room, 0) :]
        inner = before + left + end + current + target + end + after + right if context else target
        encoded.append(start + inner + end)
    return encoded


def train(recipe: Recipe, corpus: pd.DataFrame, seed: int, folder: Path) -> Outcome:
    """Run both stages, going on from the checkpoints in `folder`, and leave the model in `folder`/model."""
    encoder = open_encoder(recipe.encoder)
    ids = dict(zip(corpus.index, triplet_ids(encoder, corpus, context=recipe.context), strict=True))
    curve: list[Point] = []
    earlier = None
    stages = [(1, "A", recipe.first_stage_epochs, 0), (2, recipe.tasks, recipe.epochs, recipe.first_stage_epochs)]
    for number, tasks, epochs, epochs_before in stages:
        if not epochs:
            continue
        stage_seed = 2 * seed + number
        torch.manual_seed(stage_seed)
        stage = _Stage(encoder, ids, labels_of(tasks))
        if earlier:
            stage.model.base_model.load_state_dict(earlier.model.base_model.state_dict())
        checkpoint = folder / f"stage-{number}.pt"
        points = stage.fit(recipe, corpus, epochs, stage_seed, checkpoint, f"seed {seed}, stage {number}")
        curve += [point | {"stage": number, "epoch": point["epoch"] + epochs_before} for point in points]
        earlier = stage
    stage.model.config.emo_helpers = {"format_version": MODEL_FORMAT_VERSION, "context": recipe.context}
    stage.model.save_pretrained(folder / "model")
    encoder.tokenizer.save_pretrained(folder / "model")
    stage.model.to(device())
    return Outcome(stage.predict(held_out(corpus)), encoder.revision, curve)


class _Stage:
    """The encoder under a fresh head for some labels."""

    def __init__(self, encoder: Encoder, ids: dict[int, list[int]], labels: Sequence[str]) -> None:
        self.encoder, self.ids, self.labels = encoder, ids, list(labels)
        self.model = encoder.classifier(labels)

    def logits(self, ids: list[list[int]]) -> torch.Tensor:
        return self.model(**self.encoder.batch(ids, device())).logits

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        scores = infer([self.ids[row] for row in rows.index], lambda ids: self.logits(ids).sigmoid(), "predicting")
        return pd.DataFrame(scores, rows.index, self.labels)

    def fit(
        self, recipe: Recipe, corpus: pd.DataFrame, epochs: int, seed: int, checkpoint: Path, title: str
    ) -> list[Point]:
        training, validation = split_of(corpus, "train"), split_of(corpus, "validation")
        ids = [self.ids[row] for row in training.index]
        weights = positive_weights(training[self.labels], recipe.max_weight if recipe.weighting else 1)
        criterion = torch.nn.BCEWithLogitsLoss(pos_weight=torch.tensor(weights.to_numpy("float32"), device=device()))
        gold = torch.tensor(training[self.labels].to_numpy("float32"), device=device())

        def loss(batch: np.ndarray) -> torch.Tensor:
            return criterion(self.logits([ids[i] for i in batch]), gold[batch])

        with only_rows(self.model, chain([self.encoder.tokenizer.pad_token_id], *self.ids.values())):
            self.model.to(device())
            return fit(
                self.model,
                torch.optim.Adam(self.model.parameters(), lr=recipe.learning_rate, fused=True),
                epochs=epochs,
                batches=lambda rng: length_batches([len(row) for row in ids], recipe.batch_size, rng),
                loss=loss,
                validate=lambda: macro_f1(validation, self.predict(validation) >= 0.5),
                seed=seed,
                checkpoint=checkpoint,
                settings={"recipe": asdict(recipe), "data": fingerprints(corpus)},
                title=title,
            )
