"""A run is one system's predictions under one seed, with all that is needed to make them again."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emo_helpers.errors import EmoError
from emo_helpers.lab.files import replacing
from emo_helpers.lab.sentences import content_order, fingerprints, held_out

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Experiment:
    """A system and its settings. `status` is reproduced, stand-in, ours or sample data."""

    system: str
    settings: dict[str, Any]
    status: str
    detail: str = ""

    @property
    def name(self) -> str:
        """The system and a hash of the settings, so that other settings never overwrite these."""
        return f"{self.system}-{hashlib.sha256(json.dumps(self.settings, sort_keys=True).encode()).hexdigest()[:6]}"

    @property
    def standing(self) -> str:
        """What a figure from this experiment is, in words."""
        return f"{self.status} ({self.detail})" if self.detail else self.status


@dataclass(frozen=True)
class Outcome:
    """What a system returns: a score from 0 to 1 for each held-out sentence and label."""

    scores: pd.DataFrame
    revision: str | None = None
    curve: list[dict[str, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Run:
    """An experiment's outcome under one seed, on the data with these fingerprints."""

    experiment: Experiment
    seed: int
    data: dict[str, str]
    scores: pd.DataFrame
    revision: str | None
    curve: list[dict[str, float]]
    finished: str

    @classmethod
    def of(cls, experiment: Experiment, seed: int, corpus: pd.DataFrame, outcome: Outcome) -> "Run":
        """Record an outcome. Scores keep three decimals, rounded down so that none crosses a threshold."""
        scores = np.floor(outcome.scores.astype(float) * 1000) / 1000
        now = datetime.now(UTC).isoformat()
        return cls(experiment, seed, fingerprints(corpus), scores, outcome.revision, outcome.curve, now)

    def decisions(self, rows: pd.DataFrame, threshold: float | pd.Series = 0.5) -> pd.DataFrame:
        """Return which labels are on for `rows` of the corpus. `threshold` is one value, or one per label."""
        return self.scores.loc[rows.index].ge(threshold)


def record_path(store: Path, name: str, seed: int) -> Path:
    """Return where a run's record is. Its scores are in a parquet file beside it."""
    return store / name / f"seed-{seed}.json"


def save(run: Run, store: Path, corpus: pd.DataFrame) -> None:
    """Write the scores, in content order, then the record, whose presence marks the run as finished."""
    path = record_path(store, run.experiment.name, run.seed)
    with replacing(path.with_suffix(".parquet")) as partial:
        run.scores.loc[content_order(held_out(corpus))].to_parquet(partial, index=False, compression="zstd")
    record = {"format_version": FORMAT_VERSION, **vars(run), "experiment": asdict(run.experiment)}
    del record["scores"]
    with replacing(path) as partial:
        partial.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def load(path: Path, corpus: pd.DataFrame) -> Run:
    """Read the run recorded at `path`, and line its scores up with `corpus`."""
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        scores = pd.read_parquet(path.with_suffix(".parquet"))
    except (OSError, ValueError) as error:
        raise EmoError(f"The run at {path} cannot be read ({error}). Restore it, or delete it.") from error
    if record.pop("format_version") > FORMAT_VERSION:
        raise EmoError(f"The run at {path} was written by a later emo_helpers. Upgrade to read it.")
    if record["data"] != fingerprints(corpus):
        raise EmoError(f"The run at {path} was made on other data. Delete it and train again with `--profile full`.")
    scores.index = content_order(held_out(corpus))
    return Run(**record | {"experiment": Experiment(**record["experiment"]), "scores": scores.sort_index()})


def names(store: Path) -> list[str]:
    """Return the names of the experiments that have a finished run."""
    return sorted({path.parent.name for path in store.glob("*/seed-*.json")})


def find(store: Path, wanted: str, corpus: pd.DataFrame) -> list[list[Run]]:
    """Return the runs of each experiment with this name or system, the most recently finished first."""
    found = [
        [load(path, corpus) for path in sorted((store / name).glob("seed-*.json"))]
        for name in names(store)
        if wanted in (name, name.rpartition("-")[0])
    ]
    return sorted(found, key=lambda runs: max(run.finished for run in runs), reverse=True)


def describe(runs: Sequence[Run]) -> str:
    """Say what figures from these runs are: status, encoder, budget and number of seeds."""
    return f"{runs[0].experiment.standing}, {len(runs)} seed{'s' * (len(runs) > 1)}"
