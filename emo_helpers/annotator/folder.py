"""A model folder: model.onnx, tokenizer.json and settings.json."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from emo_helpers.annotator import calls
from emo_helpers.annotator.adapter import Adapter
from emo_helpers.annotator.calls import Network
from emo_helpers.annotator.pipeline import SCHEMES, Annotator, readings_of
from emo_helpers.annotator.windows import Layout, Segment, Window
from emo_helpers.errors import EmoError

FORMAT_VERSION = 4
BUNDLED = Path(__file__).parent / "models"
NETWORK, TOKENIZER, SETTINGS = "model.onnx", "tokenizer.json", "settings.json"
MOST_THREADS = 8


class OnnxNetwork:
    """A network that runs each call on one thread. Several such streams beat one stream on several threads."""

    def __init__(self, source: Path | bytes) -> None:
        onnxruntime.disable_telemetry_events()  # all that can be done if the user imported onnxruntime first
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it keeps a plan for each shape of input, and gains no time
        self.source = source.resolve() if isinstance(source, Path) else source
        # On a CPU, that fused operator is slower than its parts.
        self.session = onnxruntime.InferenceSession(
            source, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self.names = [output.name for output in self.session.get_outputs()]

    def __call__(self, ids: np.ndarray, members: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self.names, self.session.run(self.names, {"ids": ids, "members": members}), strict=True))

    def shares_calls(self) -> bool:
        """Say whether it takes several windows at once and, on this processor, gives each the same bits as alone."""
        if self.session.get_inputs()[0].shape[0] == 1:  # as in formats 1 to 3, which have one scale for a whole call
            return False
        ids, members = np.arange(18, dtype=np.int64).reshape(2, 9), np.ones((2, 1, 9), np.float32)
        together, alone = self(ids, members), [self(ids[[row]], members[[row]]) for row in (0, 1)]
        return all(np.array_equal(together[name], [one[name][0] for one in alone]) for name in self.names)

    def knows(self, token: int) -> bool:
        """Say whether this token id is in the network's vocabulary, which it tells only by failing."""
        quiet = onnxruntime.RunOptions()
        quiet.log_severity_level = 4
        try:
            self.session.run(None, {"ids": np.array([[token]], np.int64), "members": np.ones((1, 1, 1), "f")}, quiet)
        except Exception:  # onnxruntime's errors have no base of their own
            return False
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a bundled network as its name and any other whole: a worker need not have the folder."""
        if isinstance(self.source, bytes):
            return _unpickled, (self.source,)
        bundled = self.source.parent.parent == BUNDLED.resolve()
        return _unpickled, (self.source.parent.name if bundled else self.source.read_bytes(),)


@lru_cache(maxsize=2)
def _unpickled(source: str | bytes) -> OnnxNetwork:
    return OnnxNetwork(BUNDLED / source / NETWORK if isinstance(source, str) else source)


def write_settings(folder: Path, annotator: Annotator, provenance: dict[str, Any]) -> None:
    """Write all of a model folder but its network."""
    annotator.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    settings = {
        "format_version": FORMAT_VERSION,
        "lang": annotator.lang,
        "first_edition": annotator.first_edition,
        "layout": asdict(annotator.layout),
        "thresholds": dict(annotator.thresholds),
        "provenance": provenance,
        "checksums": {name: _checksum(folder / name) for name in (NETWORK, TOKENIZER) if (folder / name).exists()},
    }
    if annotator.adapter:
        settings |= annotator.adapter.write(folder)
    (folder / SETTINGS).write_text(json.dumps(settings, indent=1) + "\n", encoding="utf-8")


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())


@contextmanager
def opening(folder: Path, network: str) -> Iterator[dict[str, Any]]:
    """Yield a folder's settings, and turn any failure to read its files into a message."""
    if missing := [name for name in (SETTINGS, TOKENIZER, network) if not (folder / name).is_file()]:
        raise EmoError(f"There is no {missing[0]} in {folder}. Name fr, en, or a folder written by training.")
    try:
        settings = json.loads((folder / SETTINGS).read_text(encoding="utf-8"))
        if settings["format_version"] <= FORMAT_VERSION:
            yield settings
            return
    except Exception as error:  # tokenizers and onnxruntime raise nothing narrower
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise EmoError(f"The model in {folder} is damaged ({cause}). Copy or export it again.") from error
    raise EmoError(f"The model in {folder} was written by a later emo_helpers. Upgrade to open it.")


def assemble(folder: Path, settings: dict[str, Any], network: Network, threads: int = 1) -> Annotator:
    """Put a folder's tokenizer and settings around a network."""
    tokenizer, layout = Tokenizer.from_file(str(folder / TOKENIZER)), Layout(**settings["layout"])
    if settings["lang"] not in SCHEMES:
        raise ValueError(f"unknown language {settings['lang']!r}")
    adapter, first = Adapter.read(folder, settings), is_first_edition(settings)
    return Annotator(settings["lang"], tokenizer, layout, settings["thresholds"], network, threads, adapter, first)


def is_first_edition(settings: dict[str, Any]) -> bool:
    """Say whether a folder's network has the fewer tags of formats 1 to 3. `emo train` keeps a network as it is."""
    return settings["format_version"] < 4 or bool(settings["first_edition"])


def locate(model: str | os.PathLike[str]) -> Path:
    """Return the folder of a bundled model, or the folder named. "./fr" and Path("fr") are folders."""
    return BUNDLED / model if isinstance(model, str) and model in SCHEMES else Path(model).expanduser()


def load(model: str | os.PathLike[str] = "fr", threads: int | None = None) -> Annotator:
    """Open "fr", "en" or a model folder. `threads` (by default the usable cores, up to 8) never changes a result."""
    if threads is not None and threads < 0:
        raise EmoError(f"The number of threads cannot be {threads}.")
    folder = locate(model)
    with opening(folder, NETWORK) as settings:
        for name, checksum in settings.get("checksums", {}).items():
            if name in (NETWORK, TOKENIZER) and _checksum(folder / name) != checksum:
                raise ValueError(f"{name} is not the one that it was saved with")
        network = OnnxNetwork(folder / NETWORK)
        annotator = assemble(folder, settings, network, threads or min(usable_cores(), MOST_THREADS))
        _check(annotator, network)
        return replace(annotator, shares_calls=network.shares_calls())


def usable_cores() -> int:
    """Count the cores on which this process may run."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _check(annotator: Annotator, network: OnnxNetwork) -> None:
    """Raise now, and not in the middle of a user's texts, if the parts of a folder do not fit each other."""
    scheme, layout, size = annotator.scheme, annotator.layout, annotator.tokenizer.get_vocab_size()
    for name in {*scheme.THRESHOLDS, *annotator.labels, *annotator.thresholds}:
        value = annotator.thresholds.get(name)
        if type(value) not in (int, float) or not 0 <= annotator.thresholds[name] <= 1:
            raise ValueError(f"the threshold of {name} is {'missing' if value is None else 'no number from 0 to 1'}")
    if not all(isinstance(value, int) and value >= 0 for value in asdict(layout).values()) or layout.size < 3:
        raise ValueError("its layout is impossible")
    if network.knows(size) or not network.knows(size - 1):
        raise ValueError("its tokenizer and its network are not of the same model")
    segment = Segment((0, 1), 0, [size - 1], np.array([[0, 1]]))
    ((window, outputs),) = calls.run(network, layout, [Window([segment])], 1, shared=False)
    (reading,) = readings = readings_of(window, outputs)
    if (len(reading.scores), reading.tags.shape[1]) != (len(scheme.OUTPUTS), len(scheme.TAGS)):
        raise ValueError("its network is for another language")
    sentence, _ = annotator.sentence("a", segment.sentence, readings)
    if not np.isfinite(list(sentence.scores.values())).all():
        raise ValueError("it gives scores that are not numbers")
