"""The bundled models against the papers' set-ups, in one run. Weights are random where only the shape matters."""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnxruntime
import pandas as pd
import spacy
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

import emo_helpers as emo
from benchmarks.common import store
from emo_helpers.annotator.folder import usable_cores
from emo_helpers.lab import recipes
from emo_helpers.lab.data import sources
from emo_helpers.lab.data.events import part
from emo_helpers.lab.data.sentences import split_of
from emo_helpers.lab.etienne.baselines import BagOfTokens, SentenceEmbeddings, embed
from emo_helpers.lab.etienne.triplets import encode
from emo_helpers.lab.training.classifier import Classifier
from emo_helpers.lab.training.encoders import Encoder, open_encoder
from emo_helpers.lab.training.loop import length_batches
from emo_helpers.lab.wegge import pipeline
from emo_helpers.lab.wegge.settings import Pipeline
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import FEELINGS, LABELS

ROUNDS = 2
Jobs = dict[str, tuple[int, Callable[[], object]]]  # by system: how many items, and the work


def rates(jobs: Jobs) -> pd.Series:
    """Time the systems in turn, and keep each one's best round."""
    best = dict.fromkeys(jobs, 0.0)
    for _ in range(ROUNDS):
        for name, (items, work) in jobs.items():
            started = time.perf_counter()
            work()
            best[name] = max(best[name], items / (time.perf_counter() - started))
    return pd.Series(best)


def camembert(scratch: Path) -> Encoder:
    """Return CamemBERT's shape and tokenizer. The tokenizer comes from the folder of corpora if it is there."""
    name = "extra/camembert-tokenizer.json"
    if sources.absence(name):
        return open_encoder(recipes.PAPER.encoder)
    special = {"cls_token": "<s>", "sep_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"}
    transformers.PreTrainedTokenizerFast(tokenizer_file=str(sources.local(name)), **special).save_pretrained(scratch)
    transformers.CamembertConfig(vocab_size=32005, max_position_embeddings=514).save_pretrained(scratch)
    return open_encoder(str(scratch))


def triplet_jobs(encoder: Encoder, rows: pd.DataFrame, scratch: Path | None) -> dict[str, Callable[[], object]]:
    """Return the network alone on length-sorted triplets, 8 a batch: in torch and, given a folder, in ONNX."""
    config = transformers.AutoConfig.from_pretrained(encoder.name, num_labels=len(LABELS))
    model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    ids, cpu = [one.ids for one in encode(encoder, rows, recipes.PAPER)], torch.device("cpu")
    forwards = {"torch": lambda some: model(**encoder.batch(some, cpu)).logits}

    def in_onnx(session: Any, some: list[list[int]]) -> torch.Tensor:
        return torch.from_numpy(session.run(None, {k: v.numpy() for k, v in encoder.batch(some, cpu).items()})[0])

    if scratch:
        example, paths = encoder.batch(ids[:2], cpu), {"ONNX": scratch / "a.onnx", "ONNX int8": scratch / "b.onnx"}
        axes = dict.fromkeys(example, {0: "batch", 1: "tokens"})
        with warnings.catch_warnings(action="ignore"):
            inputs = tuple(example.values())
            torch.onnx.export(model, inputs, paths["ONNX"], input_names=list(example), dynamic_axes=axes, dynamo=False)
        quantize_dynamic(paths["ONNX"], paths["ONNX int8"], per_channel=True, reduce_range=True)
        forwards |= {name: partial(in_onnx, onnxruntime.InferenceSession(path)) for name, path in paths.items()}
    batches = [[ids[i] for i in batch] for batch in length_batches(list(map(len, ids)), 8)]

    @torch.no_grad()
    def read(forward: Callable[[list[list[int]]], torch.Tensor]) -> object:
        return list(map(forward, batches))

    return {name: partial(read, forward) for name, forward in forwards.items()}


def baseline_jobs(train: pd.DataFrame, rows: pd.DataFrame) -> Jobs:
    """Return notebook 03's baselines: their features, then one label's classifier 19 times."""
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2)
    tfidf = make_union(words, TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), min_df=2))
    tokens, embeddings = BagOfTokens(recipes.MINILM), SentenceEmbeddings(recipes.MINILM)

    def job(features: Any, classifier: Any, known: pd.DataFrame, new: pd.DataFrame) -> tuple[int, Callable[[], object]]:
        classifier.fit(features.fit_transform(known["sentence"]), known["emotional"])

        def work() -> object:
            embed.cache_clear()
            vectors = features.transform(new["sentence"])
            return [classifier.predict(vectors) for _ in LABELS]

        return len(new), work

    jobs = {"tfidf": job(tfidf, LogisticRegression(solver="liblinear", dual=True), train, rows)}
    for name, kind in {"svm": LinearSVC, "xgboost": XGBClassifier}.items():
        jobs[f"{name}-tokens"] = job(tokens, kind(), train, rows)
        jobs[f"{name}-embeddings"] = job(embeddings, kind(), train[:200], rows[:300])
    return jobs


def french(lab: Workspace, scratch: Path, triplets: int) -> pd.DataFrame:
    """Ours starts from raw text, and ends with documents."""
    train, test = split_of(lab.corpus, "train"), split_of(lab.corpus, "test")
    chosen = test[test["text_id"] % 4 == 0]
    texts = [" ".join(text) for _, text in chosen.groupby("text_id")["sentence"]]
    rows = chosen.sample(triplets, random_state=0)
    jobs: Jobs = {
        f"paper's network, {how}": (len(rows), work)
        for how, work in triplet_jobs(camembert(scratch), rows, scratch).items()
    }
    jobs["triplets"] = (len(rows), triplet_jobs(open_encoder(recipes.STAND_IN.encoder), rows, None)["torch"])

    jobs |= baseline_jobs(train, chosen)
    jobs["single-pass"] = (len(chosen), partial(_annotate, emo.load("fr"), texts))
    return _table(rates(jobs), "sentences a second")


def english(lab: Workspace, scratch: Path) -> pd.DataFrame:
    """Both start from raw text. The pipeline's detector is a trained one, since it decides the classifier's work."""
    recipe, texts = Pipeline(), part(lab.events, "validation", "test")
    trained = lab.folder(recipe.experiment(lab), 0) / "detector"
    detector = (
        spacy.load(trained / "model-best")
        if trained.exists()
        else pipeline.train_detector(lab.events, 0, recipe.detector_steps, scratch / "detector")
    )
    classifier = Classifier(open_encoder(recipe.encoder), FEELINGS)
    jobs: Jobs = {
        "pipeline": (len(texts), lambda: pipeline.label(classifier, texts, pipeline.detect(detector, texts))),
        "joint": (len(texts), partial(_annotate, emo.load("en"), [text.text for text in texts])),
    }
    return _table(rates(jobs), "texts a second")


def _annotate(annotator: Any, texts: list[str]) -> None:
    list(annotator.pipe(texts))


def _table(found: pd.Series, unit: str) -> pd.DataFrame:
    return pd.DataFrame(
        {"system": found.index, unit: found.round(1), "times the first": (found / found.iloc[0]).round(1)}
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triplets", type=int, default=160, help="how many sentences the triplet networks read")
    parser.add_argument("--lang", choices=["fr", "en"], help="time one language only")
    options = parser.parse_args()
    torch.set_num_threads(usable_cores())  # as ours does, whatever OMP_NUM_THREADS says
    with TemporaryDirectory() as folder:
        if options.lang != "en":
            store(french(Workspace("full"), Path(folder), options.triplets), "french")
        if options.lang != "fr":
            store(english(Workspace("full"), Path(folder)), "english")
