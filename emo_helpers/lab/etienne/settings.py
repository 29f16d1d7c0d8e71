"""The settings of the triplet model."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from emo_helpers.errors import EmoError
from emo_helpers.lab.runs import Experiment
from emo_helpers.lab.training.settings import FineTuning
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import TASKS, labels_of

SYSTEM = "triplets"


@dataclass(frozen=True)
class Triplets(FineTuning):
    """The model of Étienne et al. The defaults are those of their section 5."""

    encoder: str = "almanach/camembert-base"
    epochs: int = 6
    learning_rate: float = 1e-5
    weighting: str = "positives"
    first_stage_epochs: int = 3
    context: bool = True
    neighbour_tokens: int | None = None
    sentence_pooling: bool = False
    tasks: str = "ABCD"

    def _read(self, name: str, value: Any) -> Any:
        if name != "tasks":
            return super()._read(name, value)
        labels = labels_of(str(value))
        if "emotional" not in labels:
            raise EmoError(f"tasks must include A, as in 'A', 'A+B' or 'ABCD', not {value!r}.")
        return "".join(task for task, members in TASKS.items() if members[0] in labels)

    @property
    def system(self) -> str:
        """The row of Table 5: `triplets` for all tasks, else `triplets-A`, `triplets-AB` and so on."""
        return SYSTEM if self.tasks == Triplets.tasks else f"{SYSTEM}-{self.tasks}"

    def departures(self) -> str:
        """Say how this differs from the paper's recipe, whose variants include fewer tasks."""
        paper = asdict(Triplets(tasks=self.tasks))
        changed = {name: value for name, value in asdict(self).items() if value != paper[name]}
        words = [Path(changed.pop("encoder")).name] if "encoder" in changed else []
        if {changed.pop("first_stage_epochs", None), changed.pop("epochs", None)} != {None}:
            words.append(f"{self.first_stage_epochs} + {self.epochs} epochs")
        return ", ".join(words + [f"{name.replace('_', ' ')} {value}" for name, value in changed.items()])

    def experiment(self, lab: Workspace) -> Experiment:
        """Describe a run of this recipe."""
        departures = self.departures()
        return lab.experiment(self.system, asdict(self), "stand-in" if departures else "reproduced", departures)
