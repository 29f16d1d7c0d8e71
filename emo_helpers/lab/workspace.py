"""What a profile means: which data a notebook reads, which runs it trains, and where its results go."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from IPython import get_ipython

from emo_helpers import metrics
from emo_helpers.errors import EmoError
from emo_helpers.lab import parameters, runs
from emo_helpers.lab.data import emotexttokids, glozz, own, written, xenvent
from emo_helpers.lab.data.events import Text
from emo_helpers.lab.data.sentences import Data, label_columns
from emo_helpers.lab.data.units import Units
from emo_helpers.lab.data.written import english
from emo_helpers.lab.identity import OWN_CORPUS, Experiment, Input, digest, settings_of
from emo_helpers.lab.outputs import SAMPLE_DATA, Outputs
from emo_helpers.lab.paths import cache_dir, output_dir, project_root, publishing
from emo_helpers.lab.runs import Outcome, Run


class Workspace(Outputs):
    """A notebook's data, runs, tables and figures under one profile: quick, full or sample."""

    def __init__(
        self, profile: str = "quick", corpus: str | Path | None = None, *, trains: bool = True, **reading: Any
    ) -> None:
        """`corpus` is a labelled sheet to use in place of the paper's, and `reading` holds the options of `own.load`.

        A notebook that only analyses runs passes `trains=False`, and gets those that are stored.
        """
        self.trains = trains
        self.profile = parameters.choice("profile", profile, parameters.PROFILES)
        if shell := get_ipython():
            parameters.check_injected(shell.user_ns["In"])
        parameters.refuse_unknown(reading, own.PARAMETERS)
        if not corpus and (idle := [name for name, value in reading.items() if value]):
            raise EmoError(f"{', '.join(idle)} says how to read your own sheet. Name the sheet too, as `corpus`.")
        self.sheet = own.load(corpus, **reading) if corpus else None
        self.is_sample, self.is_own = profile == "sample", self.sheet is not None
        self.lang = self.sheet.lang if self.sheet else "fr"
        variant = "" if profile == "quick" else profile
        if self.sheet:
            print(*self.sheet.remarks, sep="\n")
            super().__init__(self.sheet.name, variant=f"{self.data.fingerprints['sheet'][:6]} {variant}".strip())
        else:
            super().__init__(SAMPLE_DATA if self.is_sample else None, variant="" if self.is_sample else variant)

    @cached_property
    def store(self) -> tuple[Path, ...]:
        """The folders of runs that count here. New runs go to the first."""
        if self.is_sample and not self.is_own:
            return (cache_dir() / "sample-runs",)
        yours, published = output_dir() / "predictions", project_root() / "results" / "runs"
        return (yours,) if self.is_own else (published,) if publishing() else (yours, published)

    @cached_property
    def corpus(self) -> pd.DataFrame:
        """A row per sentence: `split`, `text_id`, `previous`, `sentence`, `next`, and a column per label."""
        if self.sheet:
            return self.sheet.rows
        return written.load("sample")[0] if self.is_sample else emotexttokids.load()

    @property
    def labels(self) -> list[str]:
        """The labels of the corpus: the paper's 19, or the sheet's."""
        return label_columns(self.corpus)

    @property
    def means(self) -> dict[str, list[str]]:
        """The labels of each macro mean, for `metrics.score`: "task A" to "task D", and "own labels"."""
        return metrics.means_of(self.labels)

    @cached_property
    def data(self) -> Data:
        """What runs on the corpus are checked against."""
        return self.sheet.data if self.sheet else emotexttokids.describe(self.corpus)

    @cached_property
    def events(self) -> list[Text]:
        """The English texts, with who feels what in each."""
        return english.load("sample") if self.is_sample else xenvent.load()

    def units(self) -> Units | None:
        """Return the unit annotation, or say why its section is skipped."""
        try:
            return self._units
        except EmoError as error:
            print(f"Skipping this section, which needs the unit annotation. {error}")
            return None

    @cached_property
    def _units(self) -> Units:
        if self.is_own:
            raise EmoError("A sheet has none.")
        return written.load("sample")[1] if self.is_sample else glozz.load(self.corpus)

    def experiment(
        self,
        system: str,
        recipe: Any,
        status: str,
        detail: str = "",
        *,
        extra: Mapping[str, Any] | None = None,
        inputs: Mapping[str, Input] | None = None,
    ) -> Experiment:
        """Describe an experiment. Away from the paper's corpus nothing is reproduced, whatever the recipe.

        `recipe` is a dataclass, a mapping, or another experiment to build on, and `extra` holds further settings.
        `inputs` is what it learns from beside the corpus: each a text, bytes, a path, or None if it is not at hand.
        """
        (settings, defaults), (more, more_defaults) = settings_of(recipe), settings_of(extra or {})
        hashes = {name: None if content is None else digest(content) for name, content in (inputs or {}).items()}
        hashes |= recipe.inputs if isinstance(recipe, Experiment) else {}
        hashes |= self.data.fingerprints if self.is_own else {}
        status = OWN_CORPUS if self.is_own else SAMPLE_DATA if self.is_sample else status
        experiment = Experiment(system, settings | more, status, detail, hashes, defaults | more_defaults)
        return runs.recognised([*self.store, *[self._checkpoints] * self._trains_to_last], experiment)

    def run(
        self,
        experiment: Experiment,
        seed: int,
        compute: Callable[[Path], Outcome],
        *,
        slow: bool = True,
        affordable: bool = False,
        data: Data | None = None,
    ) -> Run:
        """Read or compute one run, as the profile says, and keep it. `compute` is given a folder for its checkpoints.

        Under quick, a `slow` run is read. If none is stored, one that is `affordable` (minutes, not hours) is computed.
        """
        data = data or self.data
        stored = runs.lookup(self.store, experiment, seed, data)
        if stored and (not self.trains or (slow and self.profile != "full" and (self.is_own or not self.is_sample))):
            return runs.load(stored, data)
        if not (self.is_sample or (self.trains and (self._trains_to_last or affordable or not slow))):
            raise self._not_stored(experiment, seed)
        if slow and self.profile == "quick":
            print(f"No run of {experiment.system} is stored with these settings: training it.", file=sys.stderr)
        if slow and self._trains_to_last:
            return self._kept(self._resume(experiment, seed, compute, data), data)
        return self.keep(experiment, seed, compute(self.folder(experiment, seed)), data)

    def keep(self, experiment: Experiment, seed: int, outcome: Outcome, data: Data | None = None) -> Run:
        """Store an outcome as a run: one of the reader's own or, under `emo run --store`, a published one."""
        return self._kept(Run.of(experiment, seed, data or self.data, outcome), data or self.data)

    def all_runs(self, *data: Data) -> dict[str, list[Run]]:
        """Return the seeds of every experiment on the corpus, or on any of `data`, under its title (`runs.titled`).

        Published runs come first, so that they keep their titles whatever the reader adds.
        """
        found = runs.find(self.store, None, *(data or [self.data]))
        published = runs.names(self.store[-1])
        return runs.titled(sorted(found, key=lambda seeds: seeds[0].experiment.name not in published))

    def find(self, wanted: str) -> list[list[Run]]:
        """Return the seeds of each experiment on the corpus with this name or system, the latest first."""
        return runs.find(self.store, wanted, self.data)

    def is_published(self, run: Run) -> bool:
        """Say whether a stored run is the project's, from results/runs, and not the reader's own."""
        yours = runs.record_path(self.store, run.experiment.name, run.seed).exists() and not publishing()
        return not (self.is_sample or self.is_own or yours)

    def folder(self, experiment: Experiment, seed: int) -> Path:
        """Return where a run keeps its work and its model: in the cache if it is slow, else until the kernel ends."""
        root = self._checkpoints if self._trains_to_last else self.scratch
        return runs.record_path(root, experiment.name, seed).with_suffix("")

    @property
    def scratch(self) -> Path:
        """A folder that lasts until the kernel ends."""
        return Path(self._scratch.name)

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory()

    @property
    def _checkpoints(self) -> Path:
        return cache_dir() / "checkpoints"

    @property
    def _trains_to_last(self) -> bool:
        return self.profile == "full" or (self.is_own and not self.is_sample)

    def _kept(self, run: Run, data: Data) -> Run:
        """Save a run, unless that would only repeat a stored one."""
        if path := runs.lookup(self.store, run.experiment, run.seed, data):
            stored = runs.load(path, data)
            described = replace(stored.experiment, settings=run.experiment.settings) == run.experiment
            if described and runs.alike(stored, run):
                return run
        runs.save(run, self.store, data)
        return run

    def _not_stored(self, experiment: Experiment, seed: int) -> EmoError:
        others = [one.experiment for one in runs.records(self.store, experiment.system)]
        hint = ""
        if nearest := min(others, key=lambda other: len(experiment.differences(other)), default=None):
            differences = ", ".join(experiment.differences(nearest)) or "its seed or its data"
            hint = f" The nearest, {nearest.name}, differs in: {differences}."
        return EmoError(
            f"No run of {experiment.system} is stored for seed {seed} and these settings.{hint} Train it with the "
            "full profile of its own notebook, or try it with the sample profile."
        )

    def _resume(self, experiment: Experiment, seed: int, compute: Callable[[Path], Outcome], data: Data) -> Run:
        folder = self.folder(experiment, seed)
        if finished := runs.lookup([self._checkpoints], experiment, seed, data):
            print(f"{experiment.name}, seed {seed}, had finished. To train it again, delete {folder.parent}.")
            return runs.load(finished, data)
        run = Run.of(experiment, seed, data, compute(folder))
        runs.save(run, self._checkpoints, data)
        for checkpoint in folder.glob("*.pt"):
            checkpoint.unlink()
        return run
