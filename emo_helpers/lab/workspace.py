"""What a profile means: which data a notebook reads, which runs it trains, and where its results go."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from IPython import get_ipython
from matplotlib.figure import Figure

from emo_helpers.errors import EmoError
from emo_helpers.lab import emotexttokids, glozz, outputs, parameters, plots, runs, written
from emo_helpers.lab.files import cache_dir, project_root
from emo_helpers.lab.runs import Experiment, Outcome, Run
from emo_helpers.lab.units import Units

SAMPLE_DATA = "sample data"


class Workspace:
    """A notebook's data, runs, tables and figures under one profile: quick, full or sample."""

    def __init__(self, profile: str = "quick") -> None:
        self.profile = parameters.choice("profile", profile, parameters.PROFILES)
        self.is_sample = profile == "sample"
        self.store = cache_dir() / "sample-runs" if self.is_sample else project_root() / "results" / "runs"
        if shell := get_ipython():
            parameters.check_injected(shell.user_ns["In"])
        plots.use_style()

    @cached_property
    def corpus(self) -> pd.DataFrame:
        """A row per sentence: `split`, `text_id`, `previous`, `sentence`, `next` and the 19 labels."""
        return written.load("sample")[0] if self.is_sample else emotexttokids.load()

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

    def run(self, experiment: Experiment, seed: int, compute: Callable[[Path], Outcome], *, slow: bool = True) -> Run:
        """Read or compute one run, as the profile says. `compute` is given a folder for its checkpoints."""
        if self.profile == "quick" and slow:
            return runs.load(self._stored(experiment, seed), self.corpus)
        if self.profile == "full" and slow:
            run = self._resume(experiment, seed, compute)
        else:
            with TemporaryDirectory() as scratch:
                run = Run.of(experiment, seed, self.corpus, compute(Path(scratch)))
        if self.profile != "quick":
            runs.save(run, self.store, self.corpus)
        return run

    def _stored(self, experiment: Experiment, seed: int) -> Path:
        path = runs.record_path(self.store, experiment.name, seed)
        if not path.exists():
            raise EmoError(
                f"No run of {experiment.system} is stored for seed {seed} and {experiment.settings}. The quick profile "
                "only scores stored runs: train this one with the full profile, or try it with the sample profile."
            )
        return path

    def _resume(self, experiment: Experiment, seed: int, compute: Callable[[Path], Outcome]) -> Run:
        checkpoints = cache_dir() / "checkpoints"
        path = runs.record_path(checkpoints, experiment.name, seed)
        if path.exists():
            print(f"{experiment.name}, seed {seed}, had finished. To train it again, delete {path.parent}.")
            return runs.load(path, self.corpus)
        run = Run.of(experiment, seed, self.corpus, compute(path.with_suffix("")))
        runs.save(run, checkpoints, self.corpus)
        for checkpoint in path.with_suffix("").glob("*.pt"):
            checkpoint.unlink()
        return run

    def table(self, table: pd.DataFrame, title: str) -> None:
        """Show a whole table under its title."""
        outputs.show_table(table, self._marked(title))

    def figure(self, figure: Figure, name: str, title: str) -> None:
        """Show a figure under its title and, on real data, save it as figures/`name`.png."""
        folder = None if self.is_sample else Path(os.environ.get("EMO_FIGURES_DIR") or project_root() / "figures")
        outputs.show_figure(figure, self._marked(title), folder and folder / f"{name}.png")

    def _marked(self, title: str) -> str:
        return f"[{SAMPLE_DATA}] {title}" if self.is_sample else title
