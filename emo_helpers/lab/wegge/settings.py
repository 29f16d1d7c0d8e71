"""Settings of the pipeline of Wegge and Klinger."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from emo_helpers.lab.data.events import Text
from emo_helpers.lab.parameters import TINY_ENGLISH_ENCODER, count
from emo_helpers.lab.runs import Experiment, Outcome
from emo_helpers.lab.workspace import Workspace

PREFIX = "writer"


@dataclass(frozen=True)
class Pipeline:
    """The detector has spaCy's default settings, as in the paper, but for its steps. The paper gives no budgets."""

    encoder: str = "distilbert/distilroberta-base"
    epochs: int = 3
    learning_rate: float = 5e-5
    batch_size: int = 8
    detector_steps: int = 1000

    def changed(self, encoder: Any, epochs: Any) -> "Pipeline":
        """Return the recipe with notebook parameters applied and checked. `None` leaves a setting as it is."""
        epochs = self.epochs if epochs is None else count("epochs", epochs)
        return replace(self, encoder=str(encoder or self.encoder), epochs=epochs)

    def experiment(self, lab: Workspace) -> Experiment:
        """Describe a run of this recipe."""
        status = "reproduced" if self.encoder == Pipeline.encoder and self.epochs >= Pipeline.epochs else "stand-in"
        return lab.experiment(
            "pipeline",
            asdict(self),
            status,
            f"{Path(self.encoder).name}, {self.epochs} epochs; detector, {self.detector_steps} steps",
        )

    def train(self, texts: list[Text], seed: int, folder: Path) -> Outcome:
        """Train both steps, and predict the held-out texts."""
        from emo_helpers.lab.wegge import pipeline  # spaCy and torch are slow to import

        return pipeline.train(self, texts, seed, folder)


TINY = Pipeline(TINY_ENGLISH_ENCODER, epochs=30, learning_rate=2e-3, detector_steps=40)


def marked(text: str, span: tuple[int, int] | None) -> str:
    """Return the classifier's input: the text after its prefix, with markers round one experiencer."""
    if span is None:
        return f"[ {PREFIX} ] {text}"
    return f"{PREFIX} {text[: span[0]]}[ {text[span[0] : span[1]]} ]{text[span[1] :]}"
