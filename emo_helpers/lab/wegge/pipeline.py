"""The pipeline of Wegge and Klinger: spaCy finds the experiencers, then a classifier reads the text once for each."""

from collections.abc import Sequence
from dataclasses import asdict
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from spacy.cli.init_config import init_config
from spacy.tokens import DocBin
from spacy.training import loop
from spacy.training.initialize import init_nlp

from emo_helpers.lab.data.events import Person, Text, fingerprint, label_flags, part
from emo_helpers.lab.runs import Outcome
from emo_helpers.lab.training.encoders import Encoder, only_rows, open_encoder
from emo_helpers.lab.training.loop import Point, device, fit, infer, length_batches, positive_weights, warm_then_decay
from emo_helpers.lab.wegge import scoring, stored
from emo_helpers.lab.wegge.scoring import Found
from emo_helpers.lab.wegge.settings import PREFIX, Pipeline, marked
from emo_helpers.labels import FEELINGS

_SHIFT = len(PREFIX) + 1


def train(recipe: Pipeline, texts: list[Text], seed: int, folder: Path) -> Outcome:
    """Train both steps. A killed run keeps a finished detector, and the classifier's last checkpoint."""
    detector = train_detector(texts, seed, recipe.detector_steps, folder / "detector")
    torch.manual_seed(seed)
    classifier = Classifier(open_encoder(recipe.encoder))
    curve = classifier.fit(recipe, texts, seed, folder / "classifier.pt")
    held_out = part(texts, "validation", "test")
    detected = classifier.label(held_out, detect(detector, held_out))
    scores, details = stored.tables(detected, classifier.label(held_out, {text.id: text.people for text in held_out}))
    thresholds = scoring.best_thresholds(part(texts, "validation"), detected)
    return Outcome(scores, classifier.encoder.revision, curve, details, {"thresholds": thresholds})


def as_doc(nlp: Any, text: Text) -> Any:
    """Return a text as spaCy learns from it. A span that ends inside a token takes the whole token."""
    doc = nlp.make_doc(f"{PREFIX} {text.text}")
    spans = [(p.span[0] + _SHIFT, p.span[1] + _SHIFT) if p.span else (0, len(PREFIX)) for p in text.people]
    doc.ents = [doc.char_span(*span, "experiencer", alignment_mode="expand") for span in spans]
    return doc


def train_detector(texts: Sequence[Text], seed: int, steps: int, folder: Path) -> Any:
    """Run spaCy's own training, which stops when validation no longer improves, and return its best model."""
    if not (folder / "finished").exists():
        folder.mkdir(parents=True, exist_ok=True)
        config = init_config(lang="en", pipeline=["ner"])
        blank = spacy.blank("en")
        for name, split in {"train": "train", "dev": "validation"}.items():
            config["paths"][name] = str(folder / f"{name}.spacy")
            DocBin(docs=[as_doc(blank, text) for text in part(texts, split)]).to_disk(config["paths"][name])
        config["system"]["seed"] = seed
        config["training"] |= {"max_steps": steps, "eval_frequency": min(config["training"]["eval_frequency"], steps)}
        loop.train(init_nlp(config), folder, stdout=StringIO())
        (folder / "finished").touch()
    return spacy.load(folder / "model-best")


def detect(detector: Any, texts: Sequence[Text]) -> Found:
    """Return the experiencers that the detector finds. An entity that starts on the prefix is the writer."""
    docs = detector.pipe(f"{PREFIX} {text.text}" for text in texts)
    return {
        text.id: [Person((ent.start_char - _SHIFT, ent.end_char - _SHIFT) if ent.start else None) for ent in doc.ents]
        for text, doc in zip(texts, docs, strict=True)
    }


class Classifier:
    """An encoder with an output for each emotion and each appraisal."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder, self.model = encoder, encoder.classifier(FEELINGS)

    def _ids(self, texts: Sequence[Text], found: Found) -> list[list[int]]:
        inputs = self.encoder.encode(marked(text.text, one.span) for text in texts for one in found[text.id])
        return [[self.encoder.tokenizer.cls_token_id, *ids, self.encoder.tokenizer.sep_token_id] for ids in inputs]

    def _logits(self, ids: list[list[int]]) -> torch.Tensor:
        return self.model(**self.encoder.batch(ids, device())).logits

    def label(self, texts: Sequence[Text], found: Found) -> Found:
        """Score every label for each experiencer in `found`."""
        self.model.to(device())
        ids = self._ids(texts, found)
        scores = iter(infer(ids, lambda some: self._logits(some).sigmoid(), "classifying").tolist() if ids else [])
        return {
            text.id: [
                Person(one.span, degrees=dict(zip(FEELINGS, next(scores), strict=True))) for one in found[text.id]
            ]
            for text in texts
        }

    def fit(self, recipe: Pipeline, texts: Sequence[Text], seed: int, checkpoint: Path) -> list[Point]:
        """Fine-tune on the reference spans of the training split."""
        reference = {text.id: text.people for text in texts}
        training, validation = part(texts, "train"), part(texts, "validation")
        ids = self._ids(training, reference)
        flags = label_flags(training)
        weights = positive_weights(flags, cap=50) ** 0.5
        criterion = torch.nn.BCEWithLogitsLoss(pos_weight=torch.tensor(weights.to_numpy("float32"), device=device()))
        gold = torch.tensor(flags.to_numpy("float32"), device=device())

        def loss(batch: np.ndarray) -> torch.Tensor:
            return criterion(self._logits([ids[i] for i in batch]), gold[batch])

        def validate() -> Point:
            f1 = scoring.score(validation, [scoring.decide(self.label(validation, reference))]).xs("f1", level="metric")
            return f1.loc[list(scoring.MACRO), "value"].to_dict()

        with only_rows(
            self.model, chain([self.encoder.tokenizer.pad_token_id], *ids, *self._ids(validation, reference))
        ):
            self.model.to(device())
            groups = [
                {"params": self.model.base_model.parameters()},
                {"params": self.model.classifier.parameters(), "lr": 10 * recipe.learning_rate},
            ]
            return fit(
                self.model,
                torch.optim.AdamW(groups, lr=recipe.learning_rate, fused=True),
                epochs=recipe.epochs,
                batches=lambda rng: length_batches(list(map(len, ids)), recipe.batch_size, rng),
                loss=loss,
                validate=validate,
                validate_every=-(-recipe.epochs // 4),
                schedule=warm_then_decay(0.06),
                seed=seed,
                checkpoint=checkpoint,
                settings={"recipe": asdict(recipe), "data": fingerprint(training)},
                title=f"classifier {seed}",
            )
