"""The settings of the triplet model."""

from collections.abc import Sequence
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
    weighting: str = "tempered"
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

    def departures(self) -> list[str]:
        """Say how this differs from the paper's recipe, whose variants include fewer tasks."""
        paper = asdict(Triplets(tasks=self.tasks))
        changed = {name: value for name, value in asdict(self).items() if value != paper[name]}
        words = [Path(changed.pop("encoder")).name] if "encoder" in changed else []
        if words and (layers := changed.pop("layers", None)):
            words = [f"{layers} layers of {words[0]}"]
        if {changed.pop("first_stage_epochs", None), changed.pop("epochs", None)} != {None}:
            words.append(f"{self.first_stage_epochs} + {self.epochs} epochs")
        return words + [f"{name.replace('_', ' ')} {value}" for name, value in changed.items()]

    def labels(self, known: Sequence[str]) -> list[str]:
        """Return the labels to learn, of those that a corpus has. All four tasks means all of them."""
        if self.tasks == Triplets.tasks:
            return list(known)
        if missing := [label for label in labels_of(self.tasks) if label not in known]:
            raise EmoError(f"tasks {self.tasks} needs labels that this corpus lacks: {', '.join(missing)}.")
        return list(labels_of(self.tasks))

    def experiment(self, lab: Workspace, system: str | None = None) -> Experiment:
        """Describe a run of this recipe. Its detail is short enough for a title: `departures` has the rest."""
        named = self.departures()
        detail = ", ".join(named[:2] + [f"{len(named) - 2} more departures"] if len(named) > 3 else named)
        return lab.experiment(system or self.system, self, "stand-in" if named else "reproduced", detail)
