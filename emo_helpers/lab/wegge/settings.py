"""The settings of the pipeline of Wegge and Klinger."""

from dataclasses import dataclass
from pathlib import Path

from emo_helpers.lab.data.events import Text
from emo_helpers.lab.runs import Experiment, Outcome
from emo_helpers.lab.training.settings import FineTuning
from emo_helpers.lab.workspace import Workspace


@dataclass(frozen=True)
class Pipeline(FineTuning):
    """The pipeline of Wegge and Klinger. Their paper names the encoder, and gives no budget for either step."""

    encoder: str = "distilbert/distilroberta-base"
    epochs: int = 8
    learning_rate: float = 5e-5
    weighting: str = "root"
    head_rate_factor: float = 10.0
    decay: bool = True
    detector_steps: int = 1000

    def experiment(self, lab: Workspace) -> Experiment:
        """Describe a run of this recipe."""
        status = "reproduced" if self.encoder == Pipeline.encoder and self.epochs >= Pipeline.epochs else "stand-in"
        detail = f"{Path(self.encoder).name}, {self.epochs} epochs; detector, {self.detector_steps} steps"
        return lab.experiment("pipeline", self, status, detail)

    def train(self, texts: list[Text], seed: int, folder: Path) -> Outcome:
        """Train both steps, and predict the held-out texts."""
        from emo_helpers.lab.wegge import pipeline  # spaCy and torch are slow to import

        return pipeline.train(self, self.detector_steps, texts, seed, folder)
