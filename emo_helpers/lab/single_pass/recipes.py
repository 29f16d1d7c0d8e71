"""Settings of the single-pass model, and those of the bundled models. docs/training.md explains each."""

from dataclasses import dataclass, field, replace
from typing import Any

from emo_helpers.lab.parameters import TINY_ENCODER, TINY_ENGLISH_ENCODER, count, positive
from emo_helpers.lab.recipes import MINILM


@dataclass(frozen=True)
class Recipe:
    """How to train."""

    encoder: str = MINILM
    layers: int | None = None
    common_words: int = 60_000
    window: int = 128
    context: bool = True
    supplement: int = 1
    epochs: int = 6
    windows_per_step: int = 8
    learning_rate: float = 1.5e-4
    layer_decay: float = 0.9
    head_rate_factor: float = 10.0
    warm_up: float = 0.06
    unit_weight: float = 3.0
    link_weight: float = 0.03
    teacher_share: float = 0.5
    frozen_layers: int = 0
    neutral_share: float = 1.0
    alone_share: float = 0.0
    strangers_share: float = 0.0
    supplement_share: float = 1.0
    variants: int = 0
    passes: float = 1.0
    prose: dict[str, float] = field(default_factory=dict)
    teacher_of: dict[str, int] = field(default_factory=dict)
    start_share: float = 0.0
    lowest_threshold: float = 0.0
    bfloat16: bool = False

    def changed(
        self, encoder: Any = None, layers: Any = None, epochs: Any = None, learning_rate: Any = None
    ) -> "Recipe":
        """Return the recipe with notebook parameters applied and checked. `None` leaves a setting as it is."""
        return replace(
            self,
            encoder=self.encoder if encoder is None else str(encoder),
            layers=self.layers if layers is None else count("layers", layers),
            epochs=self.epochs if epochs is None else count("epochs", epochs),
            learning_rate=self.learning_rate if learning_rate is None else positive("learning_rate", learning_rate),
        )


SMALL_TEACHER = Recipe(
    supplement=2, epochs=5, learning_rate=2e-4, frozen_layers=3, neutral_share=0.4, alone_share=0.1, bfloat16=True
)
BASE_TEACHER = replace(SMALL_TEACHER, encoder="FacebookAI/xlm-roberta-base", learning_rate=8e-5, head_rate_factor=15.0)
STUDENT = replace(SMALL_TEACHER, layers=10, frozen_layers=2, learning_rate=1.5e-4, teacher_share=0.7, variants=4)
PROSE_TEACHER = replace(
    STUDENT,
    epochs=3,
    learning_rate=1.3e-4,
    warm_up=0.04,
    link_weight=0.06,
    teacher_share=0.5,
    strangers_share=0.5,
    variants=0,
    lowest_threshold=0.6,
    passes=0.75,
    supplement_share=0.4,
    prose={"model-labelled": 0.75, "everyday": 1.3, "careless": 0.07, "litbank": 0.3},
)
BLEND = replace(PROSE_TEACHER, start_share=0.5)
_STORIES = {
    "model-labelled": 1.6,
    "everyday": 3,
    "careless": 0.2,
    "litbank": 0.6,
    "novels": 1,
    "modern": 1,
    "tatoeba": 1,
}
FRENCH = replace(
    PROSE_TEACHER,
    epochs=1,
    frozen_layers=3,
    learning_rate=1.1e-4,
    passes=1.5,
    supplement_share=0.6,
    prose=_STORIES | {"factual": 1},
    teacher_of=dict.fromkeys(_STORIES, 0) | dict.fromkeys(["corpus", "supplement", "factual"], 1),
)
SHORT = Recipe(layers=3, supplement=2, epochs=2, learning_rate=4e-4, neutral_share=0.4, bfloat16=True)
TINY = Recipe(
    TINY_ENCODER,
    supplement=0,
    epochs=70,
    windows_per_step=2,
    learning_rate=3e-3,
    head_rate_factor=2,
    link_weight=0.005,
)

ENGLISH_FIRST = Recipe(
    "sentence-transformers/all-MiniLM-L12-v2",
    supplement=2,
    epochs=1,
    windows_per_step=6,
    learning_rate=2e-4,
    warm_up=0.04,
    unit_weight=2,
    link_weight=0.06,
    frozen_layers=3,
    alone_share=0.1,
    strangers_share=0.3,
    passes=2.5,
    supplement_share=2,
    prose={"goemotions": 1.2, "alm": 1.3, "model-labelled": 3, "everyday": 5, "careless": 0.2, "litbank": 1},
    bfloat16=True,
)
ENGLISH = replace(
    ENGLISH_FIRST,
    windows_per_step=5,
    unit_weight=4,
    strangers_share=0.1,
    passes=13,
    supplement_share=0.6,
    prose={"goemotions": 0.16, "alm": 0.2, "model-labelled": 0.55, "everyday": 1.0, "litbank": 0.15},
)
ENGLISH_TINY = replace(TINY, encoder=TINY_ENGLISH_ENCODER, epochs=40, windows_per_step=1)
