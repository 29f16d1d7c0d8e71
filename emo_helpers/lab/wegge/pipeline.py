"""The pipeline of Wegge and Klinger: spaCy finds the experiencers, then a classifier reads the text once for each."""

from collections.abc import Sequence
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd
import spacy
import torch
from spacy.cli.init_config import init_config
from spacy.tokens import DocBin
from spacy.training import loop
from spacy.training.initialize import init_nlp

from emo_helpers.lab.data.events import Person, Text, fingerprint, label_flags, part
from emo_helpers.lab.runs import Outcome
from emo_helpers.lab.training.classifier import Classifier, Input
from emo_helpers.lab.training.encoders import Encoder, open_encoder
from emo_helpers.lab.training.loop import Point
from emo_helpers.lab.training.settings import FineTuning
from emo_helpers.lab.wegge import scoring, stored
from emo_helpers.lab.wegge.scoring import Found
from emo_helpers.labels import FEELINGS

PREFIX = "writer"
_SHIFT = len(PREFIX) + 1


def train(recipe: FineTuning, detector_steps: int, texts: list[Text], seed: int, folder: Path) -> Outcome:
    """Train both steps. A killed run keeps a finished detector, and the classifier's last checkpoint."""
    detector = train_detector(texts, seed, detector_steps, folder / "detector")
    classifier, curve = train_classifier(recipe, texts, seed, folder)
    held_out = part(texts, "validation", "test")
    detected = label(classifier, held_out, detect(detector, held_out))
    scores, details = stored.tables(detected, label(classifier, held_out, reference(held_out)))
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


def marked(text: str, span: tuple[int, int] | None) -> str:
    """Return the classifier's input: the text after its prefix, with markers round one experiencer."""
    if span is None:
        return f"[ {PREFIX} ] {text}"
    return f"{PREFIX} {text[: span[0]]}[ {text[span[0] : span[1]]} ]{text[span[1] :]}"


def encode(encoder: Encoder, texts: Sequence[Text], found: Found) -> list[Input]:
    """Return the classifier's input for each experiencer in `found`."""
    encoded = encoder.encode(marked(text.text, one.span) for text in texts for one in found[text.id])
    return [Input([encoder.tokenizer.cls_token_id, *ids, encoder.tokenizer.sep_token_id]) for ids in encoded]


def reference(texts: Sequence[Text]) -> Found:
    """Return the experiencers that the annotators marked."""
    return {text.id: text.people for text in texts}


def label(classifier: Classifier, texts: Sequence[Text], found: Found) -> Found:
    """Score every label for each experiencer in `found`."""
    return _scored(texts, found, classifier.predict(encode(classifier.encoder, texts, found)))


def _scored(texts: Sequence[Text], found: Found, scores: pd.DataFrame) -> Found:
    rows = iter(scores.to_dict("records"))
    return {text.id: [Person(one.span, degrees=next(rows)) for one in found[text.id]] for text in texts}


def train_classifier(
    recipe: FineTuning, texts: Sequence[Text], seed: int, folder: Path
) -> tuple[Classifier, list[Point]]:
    """Fine-tune on the reference spans of the training split. Return the classifier and its learning curve."""
    torch.manual_seed(seed)
    classifier = Classifier(open_encoder(recipe.encoder), FEELINGS, recipe.layers)
    training, validation = part(texts, "train"), part(texts, "validation")

    def judge(scores: pd.DataFrame) -> Point:
        said = scoring.decide(_scored(validation, reference(validation), scores))
        return scoring.score(validation, [said]).xs("f1", level="metric").loc[scoring.HEADLINES[2:], "value"].to_dict()

    return classifier, classifier.fit(
        recipe,
        encode(classifier.encoder, training, reference(training)),
        label_flags(training),
        encode(classifier.encoder, validation, reference(validation)),
        judge,
        epochs=recipe.epochs,
        seed=seed,
        checkpoint=folder / "classifier.pt",
        data=fingerprint(training),
        title=f"classifier {seed}",
    )
