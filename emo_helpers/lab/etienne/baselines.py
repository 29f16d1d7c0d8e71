"""Baselines: features of a sentence, then one scikit-learn classifier per label."""

import inspect
import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.feature_extraction.text import CountVectorizer

from emo_helpers.errors import EmoError
from emo_helpers.lab.data.sentences import held_out, split_of
from emo_helpers.lab.progress import progress
from emo_helpers.lab.runs import Outcome, Run, titled
from emo_helpers.lab.workspace import Workspace


@cache
def _open(name: str) -> Any:
    from emo_helpers.lab.training.encoders import open_encoder  # torch is slow to import, and stored runs need none

    return open_encoder(name)


class _EncoderFeatures(TransformerMixin, BaseEstimator):
    def __init__(self, encoder: str) -> None:
        self.encoder = encoder


class BagOfTokens(_EncoderFeatures):
    """Which of an encoder's tokens a sentence holds, among those seen in training."""

    def fit(self, sentences: pd.Series, y: None = None) -> "BagOfTokens":
        self.vectorizer_ = CountVectorizer(analyzer=list, binary=True, dtype=np.float32)
        self.vectorizer_.fit(_open(self.encoder).encode(sentences))
        return self

    def transform(self, sentences: pd.Series) -> Any:
        return self.vectorizer_.transform(_open(self.encoder).encode(sentences))

    def get_feature_names_out(self, input_features: None = None) -> list[str]:
        return _open(self.encoder).tokenizer.convert_ids_to_tokens(self.vectorizer_.get_feature_names_out().tolist())


class SentenceEmbeddings(_EncoderFeatures):
    """The mean of a frozen encoder's token states, which is how sentence-transformers pools these encoders."""

    def fit(self, sentences: pd.Series, y: None = None) -> "SentenceEmbeddings":
        return self

    def transform(self, sentences: pd.Series) -> np.ndarray:
        return embed(self.encoder, tuple(sentences))


@cache
def embed(name: str, sentences: tuple[str, ...]) -> np.ndarray:
    """Return each sentence's mean state. One too long for the encoder is cut. Two classifiers share the result."""
    import torch

    from emo_helpers.lab.training.loop import device, infer

    encoder = _open(name)
    torch.manual_seed(0)  # the tiny encoder's weights are random
    model = encoder.weights().to(device()).eval()

    def mean_state(ids: list[list[int]]) -> torch.Tensor:
        batch = encoder.batch(ids, device())
        mask = batch["attention_mask"].unsqueeze(-1)
        return (model(**batch).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1)

    start, end = encoder.tokenizer.cls_token_id, encoder.tokenizer.sep_token_id
    ids = [[start, *tokens[: encoder.max_tokens - 2], end] for tokens in encoder.encode(sentences)]
    return infer(ids, mean_state, "embedding", list(map(len, ids)))


def naive(lab: Workspace, seed: int) -> Run:
    """Turn each label on at random, as often as it is on in training."""

    def compute(_folder: Path) -> Outcome:
        rows, frequency = held_out(lab.corpus), split_of(lab.corpus, "train")[lab.labels].mean()
        draws = np.random.RandomState(seed).random_sample((len(rows), len(lab.labels)))
        return Outcome(pd.DataFrame(draws, rows.index, lab.labels).lt(frequency))

    return lab.run(lab.experiment("naive", {}, "reproduced"), seed, compute, slow=False)


def baseline(
    lab: Workspace, system: str, features: Any, classifier: Any, *, status: str = "ours", seeds: int = 1
) -> list[Run]:
    """Fit `features`, then a copy of `classifier` per label, on the training split.

    A classifier that samples rows or columns gets `seeds` runs, any other one run. Features that need an encoder make
    the run a slow one, which the quick profile computes only if it is not stored.
    """
    encoder = getattr(features, "encoder", None)

    def compute(seed: int, _folder: Path) -> Outcome:
        training, rows = split_of(lab.corpus, "train"), held_out(lab.corpus)
        fitted = clone(features)
        try:
            known, unseen = fitted.fit_transform(training["sentence"]), fitted.transform(rows["sentence"])
        except ValueError as error:  # such as a vocabulary left empty
            raise EmoError(f"The features of {system} cannot be made from {len(training)} rows: {error}") from error
        scores = {
            label: _scores(classifier, seed, known, training[label], unseen) for label in progress(lab.labels, system)
        }
        return Outcome(pd.DataFrame(scores, rows.index), _open(encoder).revision if encoder else None)

    settings: dict[str, Any] = {"features": _settings(features), "classifier": _settings(classifier)}
    inputs = {"encoder": Path(encoder)} if encoder and Path(encoder).is_dir() else {}
    experiment = lab.experiment(system, settings, status, Path(encoder).name if encoder else "", inputs=inputs)
    samples = any(name.startswith(("subsample", "colsample")) for name in settings["classifier"])
    return [
        lab.run(experiment, seed, partial(compute, seed), slow=bool(encoder), affordable=True)
        for seed in range(seeds if samples else 1)
    ]


def with_earlier(lab: Workspace, made: Sequence[Sequence[Run]]) -> dict[str, list[Run]]:
    """Add to these experiments every stored baseline and every run of the reader's own, and give each a title."""
    rows = held_out(lab.corpus)
    earlier = [
        runs
        for _, runs in sorted(lab.all_runs().items())
        if runs[0].covers(rows) and ("classifier" in runs[0].experiment.settings or not lab.is_published(runs[0]))
    ]
    return titled(sorted([*made, *earlier], key=lambda runs: not lab.is_published(runs[0])))


def _scores(classifier: Any, seed: int, known: Any, gold: pd.Series, unseen: Any) -> np.ndarray:
    """Return scores that reach 0.5 exactly where the classifier says yes."""
    if gold.nunique() == 1:
        return np.full(unseen.shape[0], float(gold.iloc[0]))
    model = clone(classifier)
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    model.fit(known, gold)
    return (
        expit(model.decision_function(unseen))
        if hasattr(model, "decision_function")
        else model.predict_proba(unseen)[:, 1]
    )


def _settings(value: Any) -> Any:
    """Describe an estimator by its class and the parameters that were set, which library upgrades leave alone."""
    if isinstance(value, list | tuple):
        return [_settings(item) for item in value]
    if not hasattr(value, "get_params"):
        plain = isinstance(value, str | int | float | None)
        return value if plain else getattr(value, "__name__", re.sub(r" at 0x\w+", "", repr(value)))
    defaults = {name: parameter.default for name, parameter in inspect.signature(type(value)).parameters.items()}
    chosen = {
        name: _settings(item)
        for name, item in value.get_params(deep=False).items()
        if repr(item) not in (repr(defaults.get(name)), "nan")
    }
    return {"class": type(value).__name__, **chosen}
