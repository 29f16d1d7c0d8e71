"""The settings that both papers' classifiers share."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from emo_helpers.errors import EmoError
from emo_helpers.lab import parameters
from emo_helpers.lab.training.weighting import WEIGHTINGS


@dataclass(frozen=True)
class FineTuning:
    """How to fine-tune a sequence classifier. Notebook 02 explains each setting."""

    encoder: str
    epochs: int
    learning_rate: float
    weighting: str
    max_weight: float = 50.0
    batch_size: int = 8
    head_rate_factor: float = 1.0
    decay: bool = False
    layers: int | None = None
    frozen_layers: int = 0
    neutral_share: float = 1.0

    def changed(self, **changes: Any) -> Self:
        """Return the recipe with notebook parameters applied and checked. `None` leaves a setting as it is."""
        parameters.refuse_unknown(changes, asdict(self))
        return replace(self, **{name: self._read(name, value) for name, value in changes.items() if value is not None})

    def _read(self, name: str, value: Any) -> Any:
        match name:
            case "encoder":
                return str(value)
            case "weighting":
                named = {"true": self.weighting, "false": "none"}.get(str(value).lower(), value)
                return parameters.choice(name, named, WEIGHTINGS)
            case "context" | "decay" | "sentence_pooling":
                return parameters.flag(name, value)
            case "learning_rate" | "max_weight" | "head_rate_factor":
                return parameters.positive(name, value)
            case "neutral_share":
                if (share := parameters.positive(name, value)) > 1:
                    raise EmoError(f"{name} must be at most 1, not {value!r}.")
                return share
        return parameters.count(name, value, least=0 if name in ("first_stage_epochs", "frozen_layers") else 1)
