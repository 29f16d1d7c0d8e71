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

from emo_helpers import metrics
from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.lab.data.sentences import content_order, fingerprints, held_out, label_table

FORMAT_VERSION = 2
_DETAIL = "detail:"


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
class Data:
    """A corpus's fingerprints and, if a run has a row per sentence, the order in which those rows are stored."""

    fingerprints: dict[str, str]
    order: pd.Index | None = None

    @classmethod
    def of(cls, corpus: pd.DataFrame) -> "Data":
        """Describe a sentence corpus. Its order is the same for every copy."""
        return cls(fingerprints(corpus), content_order(held_out(corpus)))


@dataclass(frozen=True)
class Outcome:
    """What a system returns: a score from 0 to 1 for each held-out item and label, and any `details` of each item."""

    scores: pd.DataFrame
    revision: str | None = None
    curve: list[dict[str, float]] = field(default_factory=list)
    details: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: dict[str, Any] = field(default_factory=dict)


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
    details: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, experiment: Experiment, seed: int, data: Data, outcome: Outcome) -> "Run":
        """Record an outcome. Scores keep three decimals, rounded down so that none crosses a threshold."""
        scores = np.floor(outcome.scores.astype(float) * 1000 + 1e-9) / 1000
        now = datetime.now(UTC).isoformat()
        return cls(experiment, seed, data.fingerprints, finished=now, **vars(outcome) | {"scores": scores})

    def decisions(self, rows: pd.DataFrame, threshold: float | pd.Series | None = None) -> pd.DataFrame:
        """Return which labels are on for `rows` of the corpus.

        `threshold` is one value, or one per label. Without it: the system's own labels if it gave any, else 0.5.
        """
        if threshold is None and "labels" in self.details:
            return label_table(self.details.loc[rows.index, "labels"].str.split()).set_axis(rows.index)
        return self.scores.loc[rows.index].ge(0.5 if threshold is None else threshold)

    def thresholds(self, validation: pd.DataFrame) -> pd.Series:
        """Return the threshold of each label that gives its task the best macro-F1 on `validation`."""
        return metrics.best_thresholds(validation, self.scores.loc[validation.index])


def record_path(store: Path, name: str, seed: int) -> Path:
    """Return where a run's record is. Its scores are in a parquet file beside it."""
    return store / name / f"seed-{seed}.json"


def save(run: Run, store: Path, data: Data) -> None:
    """Write the scores, in content order, then the record, whose presence marks the run as finished."""
    path = record_path(store, run.experiment.name, run.seed)
    with replacing(path.with_suffix(".parquet")) as partial:
        table = run.scores.join(run.details.add_prefix(_DETAIL))
        (table if data.order is None else table.reindex(data.order)).to_parquet(
            partial, index=False, compression="zstd"
        )
    record = {"format_version": FORMAT_VERSION, **vars(run), "experiment": asdict(run.experiment)}
    del record["scores"], record["details"]
    with replacing(path) as partial:
        partial.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def load(path: Path, data: Data) -> Run:
    """Read the run recorded at `path`, and line its scores up with the corpus."""
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        table = pd.read_parquet(path.with_suffix(".parquet"))
    except (OSError, ValueError) as error:
        raise EmoError(f"The run at {path} cannot be read ({error}). Restore it, or delete it.") from error
    if record.pop("format_version") > FORMAT_VERSION:
        raise EmoError(f"The run at {path} was written by a later emo_helpers. Upgrade to read it.")
    if record["data"] != data.fingerprints:
        raise EmoError(f"The run at {path} was made on other data. Delete it and train again with `--profile full`.")
    if data.order is not None:
        table = table.set_axis(data.order).sort_index()
    details = table.filter(like=_DETAIL)
    record |= {"experiment": Experiment(**record["experiment"]), "scores": table.drop(columns=details.columns)}
    return Run(**record, details=details.rename(columns=lambda name: name.removeprefix(_DETAIL)))


def names(store: Path) -> list[str]:
    """Return the names of the experiments that have a finished run."""
    return sorted({path.parent.name for path in store.glob("*/seed-*.json")})


def find(store: Path, wanted: str, data: Data) -> list[list[Run]]:
    """Return the runs of each experiment with this name or system, the most recently finished first."""
    found = [
        [load(path, data) for path in sorted((store / name).glob("seed-*.json"))]
        for name in names(store)
        if wanted in (name, name.rpartition("-")[0])
    ]
    return sorted(found, key=lambda runs: max(run.finished for run in runs), reverse=True)


def describe(runs: Sequence[Run]) -> str:
    """Say what figures from these runs are: status, encoder, budget and number of seeds."""
    return f"{runs[0].experiment.standing}, {len(runs)} seed{'s' * (len(runs) > 1)}"
