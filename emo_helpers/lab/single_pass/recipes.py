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


LARGE = "FacebookAI/xlm-roberta-large"

_FRENCH_PROSE = {"model-labelled": 0.8, "everyday": 1.0, "careless": 0.08, "litbank": 0.4}
_TEACHER = Recipe(
    LARGE,
    supplement=2,
    epochs=4,
    windows_per_step=16,
    learning_rate=3e-5,
    layer_decay=0.95,
    head_rate_factor=25.0,
    warm_up=0.08,
    link_weight=0.06,
    neutral_share=0.7,
    alone_share=0.1,
    strangers_share=0.4,
    supplement_share=0.5,
    prose=_FRENCH_PROSE,
    bfloat16=True,
)
FRENCH_TEACHERS = (
    _TEACHER,
    replace(_TEACHER, learning_rate=2e-5, head_rate_factor=40.0, passes=1.2),
    replace(_TEACHER, learning_rate=4e-5, head_rate_factor=20.0, neutral_share=1.0),
)
FRENCH_UNTAUGHT = replace(
    _TEACHER, encoder=MINILM, layers=10, windows_per_step=8, learning_rate=2e-4, layer_decay=0.9, head_rate_factor=10.0
)
FRENCH = replace(
    FRENCH_UNTAUGHT,
    epochs=12,
    windows_per_step=64,
    learning_rate=4e-4,
    layer_decay=0.95,
    head_rate_factor=4.0,
    warm_up=0.04,
    teacher_share=0.7,
    strangers_share=0.6,
    variants=8,
    passes=1.5,
    prose=_FRENCH_PROSE | {"everyday": 2.0, "careless": 0.2, "novels": 0.7, "modern": 1.2, "tatoeba": 0.7},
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

_ENGLISH_PROSE = {
    "goemotions": 0.8,
    "alm": 1.0,
    "model-labelled": 1.8,
    "everyday": 2.0,
    "careless": 0.1,
    "litbank": 0.7,
}
_ENGLISH_TEACHER = replace(
    _TEACHER, epochs=3, unit_weight=2.0, neutral_share=1.0, supplement_share=1.0, prose=_ENGLISH_PROSE
)
ENGLISH_TEACHERS = (_ENGLISH_TEACHER, replace(_ENGLISH_TEACHER, learning_rate=2e-5, head_rate_factor=40.0))
ENGLISH_FIRST = replace(
    FRENCH,
    encoder="sentence-transformers/all-MiniLM-L12-v2",
    layers=None,
    epochs=10,
    unit_weight=2.0,
    neutral_share=1.0,
    supplement_share=1.0,
    strangers_share=0.4,
    variants=0,
    passes=1.0,
    prose=_ENGLISH_PROSE
    | {"alm": 1.5, "model-labelled": 1.5, "everyday": 3.0, "novels": 1.0, "modern": 2.0, "tatoeba": 0.7},
)
ENGLISH = replace(
    ENGLISH_FIRST,
    epochs=1,
    windows_per_step=4,
    learning_rate=1.2e-4,
    layer_decay=0.9,
    head_rate_factor=10.0,
    teacher_share=0.5,
    frozen_layers=6,
    strangers_share=0.2,
    passes=7.0,
    supplement_share=0.2,
    prose={"goemotions": 0.035, "alm": 0.04, "model-labelled": 0.25, "everyday": 0.8, "litbank": 0.12},
)
ENGLISH_TINY = replace(TINY, encoder=TINY_ENGLISH_ENCODER, epochs=40, windows_per_step=1)
