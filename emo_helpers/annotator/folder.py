"""A model folder: model.onnx, tokenizer.json and settings.json."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from emo_helpers.annotator.pipeline import Annotator, Network
from emo_helpers.annotator.windows import Layout
from emo_helpers.errors import EmoError

FORMAT_VERSION = 1
NETWORK, TOKENIZER, SETTINGS = "model.onnx", "tokenizer.json", "settings.json"
MOST_THREADS = 8


class OnnxNetwork:
    """A network that runs one window on one thread. Several such streams beat one stream on several threads."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def __call__(self, ids: np.ndarray, members: np.ndarray) -> Sequence[np.ndarray]:
        return [output[0] for output in self.session.run(None, {"ids": ids[None], "members": members[None]})]


def write_settings(folder: Path, annotator: Annotator, provenance: dict[str, Any]) -> None:
    """Write all of a model folder but its network."""
    annotator.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    settings = {
        "format_version": FORMAT_VERSION,
        "lang": annotator.lang,
        "layout": asdict(annotator.layout),
        "thresholds": dict(annotator.thresholds),
        "provenance": provenance,
    }
    (folder / SETTINGS).write_text(json.dumps(settings, indent=1) + "\n", encoding="utf-8")


@contextmanager
def opening(folder: Path, network: str) -> Iterator[dict[str, Any]]:
    """Yield a folder's settings, and turn any failure to read its files into a message."""
    if missing := [name for name in (SETTINGS, TOKENIZER, network) if not (folder / name).is_file()]:
        raise EmoError(
            f"There is no {missing[0]} in {folder}. docs/annotator.md shows how to train and export a model."
        )
    try:
        settings = json.loads((folder / SETTINGS).read_text(encoding="utf-8"))
        if settings["format_version"] <= FORMAT_VERSION:
            yield settings
            return
    except Exception as error:  # tokenizers and onnxruntime raise nothing narrower
        raise EmoError(f"The model in {folder} is damaged ({error}). Copy or export it again.") from error
    raise EmoError(f"The model in {folder} was written by a later emo_helpers. Upgrade to open it.")


def assemble(folder: Path, settings: dict[str, Any], network: Network, threads: int = 1) -> Annotator:
    """Put a folder's tokenizer and settings around a network."""
    tokenizer, layout = Tokenizer.from_file(str(folder / TOKENIZER)), Layout(**settings["layout"])
    return Annotator(settings["lang"], tokenizer, layout, settings["thresholds"], network, threads)


def load(model: str | os.PathLike[str], threads: int | None = None) -> Annotator:
    """Open a model folder. `threads` defaults to the number of cores, up to 8, and never changes a result."""
    folder = Path(model).expanduser()
    with opening(folder, NETWORK) as settings:
        threads = threads or min(os.cpu_count() or 1, MOST_THREADS)
        return assemble(folder, settings, OnnxNetwork(folder / NETWORK), threads)
