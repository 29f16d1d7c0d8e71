"""What a profile means: which data a notebook reads, which runs it trains, and where its results go."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from IPython import get_ipython

from emo_helpers.errors import EmoError
from emo_helpers.lab import parameters, runs
from emo_helpers.lab.data import emotexttokids, glozz, written, xenvent
from emo_helpers.lab.data.events import Text
from emo_helpers.lab.data.units import Units
from emo_helpers.lab.data.written import english
from emo_helpers.lab.outputs import Outputs
from emo_helpers.lab.paths import cache_dir, project_root
from emo_helpers.lab.runs import Data, Experiment, Outcome, Run

SAMPLE_DATA = "sample data"


class Workspace(Outputs):
    """A notebook's data, runs, tables and figures under one profile: quick, full or sample."""

    def __init__(self, profile: str = "quick", *, trains: bool = True) -> None:
        """A notebook that only analyses runs passes `trains=False`, and gets those that are stored."""
        self.trains = trains
        self.profile = parameters.choice("profile", profile, parameters.PROFILES)
        self.is_sample = profile == "sample"
        self.store = cache_dir() / "sample-runs" if self.is_sample else project_root() / "results" / "runs"
        if shell := get_ipython():
            parameters.check_injected(shell.user_ns["In"])
        super().__init__(SAMPLE_DATA if self.is_sample else None)

    @cached_property
    def corpus(self) -> pd.DataFrame:
        """A row per sentence: `split`, `text_id`, `previous`, `sentence`, `next` and the 19 labels."""
        return written.load("sample")[0] if self.is_sample else emotexttokids.load()

    @cached_property
    def data(self) -> Data:
        """What runs on the French corpus are checked against."""
        return Data.of(self.corpus)

    @cached_property
    def events(self) -> list[Text]:
        """The English texts, with who feels what in each."""
        return english.load("sample") if self.is_sample else xenvent.load()

    def units(self) -> Units | None:
        """Return the unit annotation, or say why its section is skipped."""
        try:
            return written.load("sample")[1] if self.is_sample else glozz.load(self.corpus)
        except EmoError as error:
            print(f"Skipping this section, which needs the unit annotation. {error}")
            return None

    def experiment(self, system: str, settings: dict[str, object], status: str, detail: str = "") -> Experiment:
        """Describe an experiment. On the sample corpus nothing is reproduced, whatever the recipe."""
        return Experiment(system, settings, SAMPLE_DATA if self.is_sample else status, detail)

    def run(
        self,
        experiment: Experiment,
        seed: int,
        compute: Callable[[Path], Outcome],
        *,
        slow: bool = True,
        data: Data | None = None,
    ) -> Run:
        """Read or compute one run, as the profile says. `compute` is given a folder for its checkpoints."""
        data = data or self.data
        is_stored = runs.record_path(self.store, experiment.name, seed).exists()
        if (self.profile == "quick" and slow) or (not self.trains and (is_stored or not self.is_sample)):
            return runs.load(self._stored(experiment, seed), data)
        if self.profile == "full" and slow:
            run = self._resume(experiment, seed, compute, data)
        else:
            run = Run.of(experiment, seed, data, compute(self.folder(experiment, seed)))
        if self.profile != "quick":
            runs.save(run, self.store, data)
        return run

    def folder(self, experiment: Experiment, seed: int) -> Path:
        """Return where a run keeps its work and its model: in the cache under full, else until the kernel ends."""
        root = cache_dir() / "checkpoints" if self.profile == "full" else self.scratch
        return runs.record_path(root, experiment.name, seed).with_suffix("")

    @property
    def scratch(self) -> Path:
        """A folder that lasts until the kernel ends."""
        return Path(self._scratch.name)

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory()

    def _stored(self, experiment: Experiment, seed: int) -> Path:
        path = runs.record_path(self.store, experiment.name, seed)
        if not path.exists():
            raise EmoError(
                f"No run of {experiment.system} is stored for seed {seed} and {experiment.settings}. Train it with the "
                "full profile of its own notebook, or try it with the sample profile."
            )
        return path

    def _resume(self, experiment: Experiment, seed: int, compute: Callable[[Path], Outcome], data: Data) -> Run:
        folder = self.folder(experiment, seed)
        if folder.with_suffix(".json").exists():
            print(f"{experiment.name}, seed {seed}, had finished. To train it again, delete {folder.parent}.")
            return runs.load(folder.with_suffix(".json"), data)
        run = Run.of(experiment, seed, data, compute(folder))
        runs.save(run, folder.parents[1], data)
        for checkpoint in folder.glob("*.pt"):
            checkpoint.unlink()
        return run
