"""A run is one system's predictions under one seed, with all that is needed to make them again.

A store is a folder of runs, or several. The first is written to, and its runs hide any of the same name in the others.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emo_helpers import metrics
from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.lab.data.sentences import Data
from emo_helpers.lab.identity import Experiment

FORMAT_VERSION = 3
_DETAIL = "detail:"
_COMPLETED = "settings.json"

Store = Path | Sequence[Path]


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
        if len(rows) and self.scores.reindex(rows.index).isna().all(axis=None):
            raise EmoError(f"The run {self.experiment.name} has no scores for these sentences. Try the other split.")
        if threshold is None and "labels" in self.details:
            given = self.details.loc[rows.index, "labels"].str.get_dummies(" ")
            return given.reindex(columns=self.scores.columns, fill_value=0).astype(bool)
        return self.scores.loc[rows.index].ge(0.5 if threshold is None else threshold)

    def covers(self, rows: pd.DataFrame) -> bool:
        """Say whether it scores all of `rows`, and only with labels of theirs."""
        return set(self.scores) <= set(rows) and bool(self.scores.reindex(rows.index).notna().all(axis=None))

    def thresholds(self, validation: pd.DataFrame) -> pd.Series:
        """Return the threshold of each label that gives its task the best macro-F1 on `validation`."""
        return metrics.best_thresholds(validation, self.scores.loc[validation.index])


@dataclass(frozen=True)
class Record:
    """A stored run, without its scores. `rest` holds its other fields."""

    path: Path
    experiment: Experiment
    seed: int
    data: dict[str, str]
    rest: dict[str, Any]


def _folders(store: Store) -> Sequence[Path]:
    return [store] if isinstance(store, Path) else store


def record_path(store: Store, name: str, seed: int) -> Path:
    """Return where a run's record is written. Its scores are in a parquet file beside it."""
    return _folders(store)[0] / name / f"seed-{seed}.json"


def save(run: Run, store: Store, data: Data) -> None:
    """Write the scores, in content order, then the record, whose presence marks the run as finished."""
    path, order = record_path(store, run.experiment.name, run.seed), (data.matching(run.data) or data).order
    with replacing(path.with_suffix(".parquet")) as partial:
        table = run.scores.join(run.details.add_prefix(_DETAIL))
        (table if order is None else table.reindex(order)).to_parquet(partial, index=False, compression="zstd")
    about = {name: getattr(run.experiment, name) for name in ("system", "settings", "status", "detail", "inputs")}
    record = {"format_version": FORMAT_VERSION, **vars(run), "experiment": about}
    del record["scores"], record["details"]
    _write(path, record)


def _write(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def _unreadable(path: Path, error: Exception) -> EmoError:
    return EmoError(f"The run at {path} cannot be read ({error}). Restore it, or delete it.")


def _record(path: Path, store: Store = ()) -> Record:
    try:
        rest = json.loads(path.read_text(encoding="utf-8"))
        if rest.pop("format_version") > FORMAT_VERSION:
            raise EmoError(f"The run at {path} was written by a later emo_helpers. Upgrade to read it.")
        about = rest.pop("experiment")
        for folder in reversed(_folders(store)):
            if (completed := folder / path.parent.name / _COMPLETED).exists():
                about["settings"] = _completed(about["settings"], json.loads(completed.read_text(encoding="utf-8")))
        return Record(path, Experiment(**about, stored_as=path.parent.name), rest.pop("seed"), rest.pop("data"), rest)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise _unreadable(path, error) from error


def _completed(settings: Any, more: Any) -> Any:
    if not (isinstance(settings, dict) and isinstance(more, dict)):
        return settings
    return more | {name: _completed(value, more.get(name)) for name, value in settings.items()}


def records(store: Store, wanted: str | None = None) -> list[Record]:
    """Return the finished runs with this name or system, or all of them."""
    paths = [path for folder in _folders(store) for path in sorted(folder.glob("*/seed-*.json"))]
    chosen = [path for path in paths if wanted in (None, path.parent.name, path.parent.name.rpartition("-")[0])]
    return [_record(path, store) for path in chosen]


def recognised(store: Store, experiment: Experiment) -> Experiment:
    """Return the experiment under the name of its stored runs, if it has any.

    Runs made before a setting existed are taken to have had its default. That value is then written beside them, so
    that a later change of the default makes another experiment.
    """
    same = [one for one in records(store, experiment.system) if not experiment.differences(one.experiment)]
    if not same:
        return experiment
    stored = min((one.experiment for one in same), key=lambda one: len(experiment.unknown_to(one)))
    if added := experiment.unknown_to(stored):
        print(f"{stored.name} is taken to have had the default of: {', '.join(added)}.", file=sys.stderr)
        _write(_folders(store)[0] / stored.name / _COMPLETED, experiment.settings)
    return replace(experiment, stored_as=stored.name)


def lookup(store: Store, experiment: Experiment, seed: int, data: Data) -> Path | None:
    """Return the record of this experiment, under this seed and on this data, or None."""
    for one in records(store, experiment.name):
        if one.seed == seed and data.matching(one.data) and not experiment.differences(one.experiment):
            return one.path
    return None


def load(path: Path, data: Data) -> Run:
    """Read the run recorded at `path`, and line its scores up with the corpus."""
    record = _record(path)
    if not (stored := data.matching(record.data)):
        raise EmoError(f"The run at {path} was made on other data. Train it again with `--profile full`.")
    try:
        table = pd.read_parquet(path.with_suffix(".parquet"))
        if stored.order is not None:
            table = table.set_axis(stored.order).drop(-1, errors="ignore").sort_index()
    except (OSError, ValueError) as error:
        raise _unreadable(path, error) from error
    details = table[[name for name in table if name.startswith(_DETAIL)]]
    scores, details = table.drop(columns=details.columns), details.rename(columns=lambda name: name[len(_DETAIL) :])
    return Run(record.experiment, record.seed, record.data, scores, details=details, **record.rest)


def names(store: Store) -> list[str]:
    """Return the names of the experiments that have a finished run."""
    return sorted({one.path.parent.name for one in records(store)})


def find(store: Store, wanted: str | None, *data: Data) -> list[list[Run]]:
    """Return the runs on `data` of each experiment with this name or system, the most recently finished first."""
    found: dict[str, dict[int, Run]] = {}
    for one in records(store, wanted):
        for fitting in (given for given in data if given.matching(one.data)):
            if one.seed not in found.setdefault(one.experiment.name, {}):
                found[one.experiment.name][one.seed] = load(one.path, fitting)
    groups = [[seeds[seed] for seed in sorted(seeds)] for seeds in found.values()]
    return sorted(groups, key=lambda runs: max(run.finished for run in runs), reverse=True)


def alike(one: Run, other: Run) -> bool:
    """Say whether two runs predict the same, but for the rounding that differs between processors."""
    if not (one.scores.index.equals(other.scores.index) and one.scores.columns.equals(other.scores.columns)):
        return False
    same_details = one.details.to_dict("list") == other.details.to_dict("list")
    return same_details and np.allclose(one.scores, other.scores, atol=0.002, equal_nan=True)


def titled(groups: Sequence[Sequence[Run]]) -> dict[str, list[Run]]:
    """Give each experiment a title for tables: its system, or its whole name if an earlier one has that system."""
    found: dict[str, list[Run]] = {}
    for runs in groups:
        experiment = runs[0].experiment
        if all(others[0].experiment.name != experiment.name for others in found.values()):
            found[experiment.name if experiment.system in found else experiment.system] = list(runs)
    return found


def describe(runs: Sequence[Run]) -> str:
    """Say what figures from these runs are: status, encoder, budget and number of seeds."""
    return f"{runs[0].experiment.standing}, {len(runs)} seed{'s' * (len(runs) > 1)}"
