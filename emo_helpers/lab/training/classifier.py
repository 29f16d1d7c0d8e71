"""The sequence classifier of both papers: an encoder under a head with one output for each label."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
import transformers

from emo_helpers.lab.training.encoders import Encoder, only_rows
from emo_helpers.lab.training.loop import Point, attention, device, fit, infer, length_batches, warm_then_decay
from emo_helpers.lab.training.settings import FineTuning
from emo_helpers.lab.training.weighting import class_weights

WARM_UP = 0.06


class Input(NamedTuple):
    """Token ids. With a `focus`, the head reads the mean of those tokens' states; without, the first token's state."""

    ids: list[int]
    focus: slice | None = None


def weighted_loss(logits: torch.Tensor, gold: torch.Tensor, weights: pd.DataFrame) -> torch.Tensor:
    """Return each example's binary cross-entropy: a mean over its labels, under `class_weights`."""
    positives, negatives = torch.tensor(weights.to_numpy("float32"), device=logits.device).T
    errors = torch.nn.functional.binary_cross_entropy_with_logits(logits, gold, reduction="none")
    return (errors * torch.where(gold > 0, positives, negatives)).mean(dim=1)


class Classifier:
    """The encoder, or its first `layers`, under a fresh head. `model` is an ordinary `transformers` model."""

    def __init__(self, encoder: Encoder, labels: Sequence[str], layers: int | None = None) -> None:
        self.encoder, self.labels = encoder, list(labels)
        self.model = encoder.weights(
            transformers.AutoModelForSequenceClassification,
            id2label=dict(enumerate(labels)),
            problem_type="multi_label_classification",
            attn_implementation=attention(),
            **{"num_hidden_layers": layers} if layers else {},
        )

    def logits(self, inputs: Sequence[Input]) -> torch.Tensor:
        """Return a row per input and a column per label."""
        batch = self.encoder.batch([one.ids for one in inputs], self.model.device)
        # Every head of transformers reads the first position, so what it should read is put there.
        if any(one.focus for one in inputs):
            shares = torch.zeros(batch["input_ids"].shape, device=self.model.device)
            for row, one in zip(shares, inputs, strict=True):
                row[one.focus or slice(1)] = 1
            shares = torch.nn.functional.normalize(shares, p=1)[:, None]
            hook = self.model.base_model.register_forward_hook(lambda *call: _refocused(call[0], call[2], shares))
        elif self.model.config.model_type in ("bert", "camembert", "roberta", "xlm-roberta"):
            last = self.model.base_model.encoder.layer[-1].attention  # its feed-forward block can skip the others
            hook = last.register_forward_hook(lambda *call: (call[2][0][:, :1], *call[2][1:]))
        else:
            return self.model(**batch).logits
        with hook:
            return self.model(**batch).logits

    def predict(self, inputs: Sequence[Input]) -> pd.DataFrame:
        """Return a score from 0 to 1 for each input and label."""
        if not inputs:
            return pd.DataFrame(columns=self.labels)
        self.model.to(device()).eval()
        lengths = [len(one.ids) for one in inputs]
        scores = infer(inputs, lambda some: self.logits(some).sigmoid(), "predicting", lengths)
        return pd.DataFrame(scores, columns=self.labels)

    def fit(
        self,
        recipe: FineTuning,
        inputs: Sequence[Input],
        gold: pd.DataFrame,
        validation: Sequence[Input],
        judge: Callable[[pd.DataFrame], Point],
        *,
        epochs: int,
        seed: int,
        checkpoint: Path,
        data: object,
        title: str,
    ) -> list[Point]:
        """Fine-tune on `inputs`, and return the learning curve. After each epoch, `judge` scores `validation`."""
        weights = class_weights(gold[self.labels], recipe.weighting, recipe.max_weight)
        self._start_at_base_rates(gold[self.labels], weights)
        targets = torch.tensor(gold[self.labels].to_numpy("float32"), device=device())
        # An example with no label may be drawn less often. It then counts for more, so the expected loss is the same.
        chance = np.where(gold[self.labels].any(axis=1), 1.0, recipe.neutral_share)
        counts_for = torch.tensor(1 / chance, dtype=torch.float32, device=device())
        lengths = np.array([len(one.ids) for one in inputs])

        def batches(rng: np.random.Generator) -> list[np.ndarray]:
            drawn = np.flatnonzero(rng.random(len(inputs)) < chance)
            return [drawn[batch] for batch in length_batches(lengths[drawn].tolist(), recipe.batch_size, rng)]

        def loss(batch: np.ndarray) -> torch.Tensor:
            each = weighted_loss(self.logits([inputs[i] for i in batch]), targets[batch], weights)
            return (each * counts_for[batch]).mean() * chance.mean()

        seen = chain([self.encoder.tokenizer.pad_token_id], *(one.ids for one in (*inputs, *validation)))
        with only_rows(self.model, seen):
            self.model.to(device())
            return fit(
                self.model,
                self._optimizer(recipe),
                epochs=epochs,
                batches=batches,
                loss=loss,
                validate=lambda: judge(self.predict(validation)),
                schedule=warm_then_decay(WARM_UP) if recipe.decay else lambda _done: 1.0,
                seed=seed,
                checkpoint=checkpoint,
                settings={"recipe": asdict(recipe), "data": data},
                title=title,
            )

    def _start_at_base_rates(self, gold: pd.DataFrame, weights: pd.DataFrame) -> None:
        """Start from the best answer that ignores the text. Else the encoder is bent to give it, and may stay so."""
        odds = weights["positives"] * gold.sum().clip(lower=1) / (weights["negatives"] * (~gold).sum().clip(lower=1))
        *_, output = (part for part in self.model.classifier.modules() if isinstance(part, torch.nn.Linear))
        output.bias.data.copy_(torch.tensor(np.log(odds.to_numpy())))

    def _optimizer(self, recipe: FineTuning) -> torch.optim.Optimizer:
        base = self.model.base_model
        if recipe.frozen_layers:
            for part in (base.embeddings, base.encoder.layer[: recipe.frozen_layers]):
                part.requires_grad_(False)
        body = [weight for name, weight in base.named_parameters() if not name.startswith("pooler")]
        head = [weight for weight in self.model.parameters() if not any(weight is other for other in body)]
        groups: list[dict[str, Any]] = [
            {"params": body},
            {"params": head, "lr": recipe.head_rate_factor * recipe.learning_rate},
        ]
        return torch.optim.Adam(groups, lr=recipe.learning_rate, fused=True)


def _refocused(base: Any, output: Any, shares: torch.Tensor) -> Any:
    output.last_hidden_state = shares @ output.last_hidden_state
    if getattr(base, "pooler", None):
        output.pooler_output = base.pooler(output.last_hidden_state)
    return output
