"""Settings of the triplet model: the paper's, and what each profile uses in their place."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from emo_helpers.errors import EmoError
from emo_helpers.lab import parameters, runs
from emo_helpers.lab.runs import Experiment, Outcome, Run
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import TASKS, labels_of

SYSTEM = "triplets"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Recipe:
    """How to train the triplet model. The defaults are those of Étienne et al., section 5."""

    encoder: str = "almanach/camembert-base"
    first_stage_epochs: int = 3
    epochs: int = 6
    learning_rate: float = 1e-5
    batch_size: int = 8
    context: bool = True
    weighting: bool = True
    max_weight: float = 50.0
    tasks: str = "ABCD"

    def changed(self, **changes: Any) -> "Recipe":
        """Return the recipe with notebook parameters applied and checked. `None` leaves a setting as it is."""
        new = replace(self, **{name: value for name, value in changes.items() if value is not None})
        labels = labels_of(str(new.tasks))
        if "emotional" not in labels:
            raise EmoError(f"tasks must include A, as in 'A', 'A+B' or 'ABCD', not {new.tasks!r}.")
        return Recipe(
            encoder=str(new.encoder),
            first_stage_epochs=parameters.count("first_stage_epochs", new.first_stage_epochs, least=0),
            epochs=parameters.count("epochs", new.epochs),
            learning_rate=parameters.positive("learning_rate", new.learning_rate),
            batch_size=parameters.count("batch_size", new.batch_size),
            context=parameters.flag("context", new.context),
            weighting=parameters.flag("weighting", new.weighting),
            max_weight=parameters.positive("max_weight", new.max_weight),
            tasks="".join(task for task, members in TASKS.items() if members[0] in labels),
        )

    @property
    def system(self) -> str:
        """The row of Table 5: `triplets` for all tasks, else `triplets-A`, `triplets-AB` and so on."""
        return SYSTEM if self.tasks == PAPER.tasks else f"{SYSTEM}-{self.tasks}"

    def departures(self) -> str:
        """Say how this differs from the paper's recipe, whose variants include fewer tasks."""
        paper = asdict(replace(PAPER, tasks=self.tasks))
        changed = {name: value for name, value in asdict(self).items() if value != paper[name]}
        words = [Path(changed.pop("encoder")).name] if "encoder" in changed else []
        if {changed.pop("first_stage_epochs", None), changed.pop("epochs", None)} != {None}:
            words.append(f"{self.first_stage_epochs} + {self.epochs} epochs")
        return ", ".join(words + [f"{name.replace('_', ' ')} {value}" for name, value in changed.items()])


PAPER = Recipe()
STAND_IN = Recipe(MINILM, first_stage_epochs=1, epochs=3, learning_rate=3e-5)
TINY = Recipe(parameters.TINY_ENCODER, first_stage_epochs=3, epochs=30, learning_rate=1e-3)
BY_PROFILE = {"quick": STAND_IN, "full": PAPER, "sample": TINY}
SEEDS_BY_PROFILE = {"quick": 1, "full": 3, "sample": 2}


def run_recipe(lab: Workspace, recipe: Recipe, seed: int) -> Run:
    """Train one seed of a recipe or, under the quick profile, read its stored predictions."""

    def compute(folder: Path) -> Outcome:
        from emo_helpers.lab.etienne import triplets  # torch is slow to import, and stored runs need none

        return triplets.train(recipe, lab.corpus, seed, folder)

    return lab.run(_experiment(lab, recipe), seed, compute)


def _experiment(lab: Workspace, recipe: Recipe) -> Experiment:
    departures = recipe.departures()
    return lab.experiment(recipe.system, asdict(recipe), "stand-in" if departures else "reproduced", departures)


def open_runs(lab: Workspace, name: str, tasks: str = "A") -> list[Run]:
    """Return all seeds of the experiment with this name, or of this system's latest. It must cover `tasks`.

    "triplets" means the profile's own recipe if that has been run, so that trying a variant changes no other notebook.
    """
    own = _experiment(lab, BY_PROFILE[lab.profile]).name
    if found := runs.find(lab.store, own if name == SYSTEM and own in runs.names(lab.store) else name, lab.data):
        if not set(labels_of(tasks)) <= set(found[0][0].scores):
            raise EmoError(f"This analysis needs a run that predicts tasks {' and '.join(tasks)}; {name} does not.")
        return found[0]
    if lab.is_sample and name == SYSTEM:
        return [run_recipe(lab, TINY, 0)]
    stored = ", ".join(runs.names(lab.store)) or "none"
    raise EmoError(f"There is no run {name!r}. Notebooks 02 and 03 make them. Stored runs: {stored}.")
