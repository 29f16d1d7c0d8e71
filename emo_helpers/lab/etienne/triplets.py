"""The model of Étienne et al.: an encoder fine-tuned on a sentence between its two neighbours."""

import warnings
from pathlib import Path

import pandas as pd
import torch

from emo_helpers.lab.data.sentences import fingerprints, held_out, label_columns, split_of
from emo_helpers.lab.etienne.settings import Triplets
from emo_helpers.lab.runs import Outcome
from emo_helpers.lab.training.classifier import Classifier, Input
from emo_helpers.lab.training.encoders import Encoder, open_encoder
from emo_helpers.lab.training.loop import Point
from emo_helpers.metrics import macro_f1

MODEL_FORMAT_VERSION = 1


def encode(encoder: Encoder, rows: pd.DataFrame, recipe: Triplets) -> list[Input]:
    """Encode `<s>before: {previous}</s>current: {sentence}</s>after: {next}</s>`, or the sentence alone.

    Where that is too long, the neighbours lose the words farthest from the sentence. A sentence is cut only if it is
    too long by itself, and that is said.
    """
    start, end = [encoder.tokenizer.cls_token_id], [encoder.tokenizer.sep_token_id]
    before, current, after = encoder.encode(["before:", "current:", "after:"])
    frame = len(start + before + current + after + 3 * end) if recipe.context else len(start + end)
    parts = (encoder.encode(rows[column]) for column in ("previous", "sentence", "next"))
    most = recipe.neighbour_tokens or encoder.max_tokens
    longest, encoded, cut = encoder.max_tokens - frame, [], 0
    for left, target, right in zip(*parts, strict=True):
        cut += len(target) > longest
        left, target, right = left[-most:], target[:longest], right[:most]
        room = longest - len(target)
        right = right[: max(room // 2, room - len(left))]
        left = left[max(len(left) + len(right) - room, 0) :]
        opening = start + before + left + end + current if recipe.context else start
        closing = end + after + right + end if recipe.context else end
        focus = slice(len(opening), len(opening) + len(target) + 1) if recipe.sentence_pooling else None
        encoded.append(Input(opening + target + closing, focus))
    if cut:
        warnings.warn(f"Only the first {longest} tokens are read of {cut} of {len(rows)} texts.", stacklevel=2)
    return encoded


def train(recipe: Triplets, corpus: pd.DataFrame, seed: int, folder: Path) -> Outcome:
    """Run both stages, going on from the checkpoints in `folder`, and leave the model in `folder`/model."""
    encoder = open_encoder(recipe.encoder)
    training, validation, wanted = split_of(corpus, "train"), split_of(corpus, "validation"), held_out(corpus)
    inputs, checks = encode(encoder, training, recipe), encode(encoder, validation, recipe)
    data = fingerprints(corpus)
    curve: list[Point] = []
    classifier = None
    first = recipe.first_stage_epochs if "emotional" in corpus else 0
    stages = [(1, ["emotional"], first, 0), (2, recipe.labels(label_columns(corpus)), recipe.epochs, first)]
    for number, labels, epochs, epochs_before in stages:
        if not epochs:
            continue
        torch.manual_seed(2 * seed + number)
        earlier, classifier = classifier, Classifier(encoder, labels, recipe.layers)
        if earlier:
            classifier.model.base_model.load_state_dict(earlier.model.base_model.state_dict())
        points = classifier.fit(
            recipe,
            inputs,
            training,
            checks,
            lambda scores: macro_f1(validation, scores.set_axis(validation.index) >= 0.5),
            epochs=epochs,
            seed=2 * seed + number,
            checkpoint=folder / f"stage-{number}.pt",
            data=data,
            title=f"seed {seed}, stage {number}",
        )
        curve += [point | {"stage": number, "epoch": point["epoch"] + epochs_before} for point in points]
    assert classifier
    reading = {name: getattr(recipe, name) for name in ("context", "neighbour_tokens", "sentence_pooling")}
    classifier.model.config.emo_helpers = {"format_version": MODEL_FORMAT_VERSION, **reading}
    classifier.model.save_pretrained(folder / "model")
    encoder.tokenizer.save_pretrained(folder / "model")
    return Outcome(classifier.predict(encode(encoder, wanted, recipe)).set_axis(wanted.index), encoder.revision, curve)
