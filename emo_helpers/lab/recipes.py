"""A recipe is the settings of one training. These are the two papers'; `single_pass.recipes` has our own model's."""

from dataclasses import replace
from pathlib import Path

from emo_helpers.errors import EmoError
from emo_helpers.lab import parameters, runs
from emo_helpers.lab.etienne.settings import SYSTEM, Triplets
from emo_helpers.lab.runs import Outcome, Run
from emo_helpers.lab.wegge.settings import Pipeline
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import labels_of

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

PAPER = Triplets()
STAND_IN = Triplets(
    MINILM,
    first_stage_epochs=1,
    epochs=3,
    learning_rate=1e-4,
    batch_size=16,
    head_rate_factor=5.0,
    decay=True,
    frozen_layers=3,
    neutral_share=0.25,
    neighbour_tokens=12,
    sentence_pooling=True,
)
SHORT = replace(STAND_IN, first_stage_epochs=0, epochs=2, learning_rate=3e-4, layers=4, frozen_layers=1, context=False)
TINY = Triplets(parameters.TINY_ENCODER, first_stage_epochs=3, epochs=30, learning_rate=1e-3)
TINY_PIPELINE = Pipeline(parameters.TINY_ENGLISH_ENCODER, epochs=30, learning_rate=2e-3, detector_steps=40)
BY_PROFILE = {"quick": STAND_IN, "full": PAPER, "sample": TINY}
SEEDS_BY_PROFILE = {"quick": 1, "full": 3, "sample": 2}


def run_recipe(lab: Workspace, recipe: Triplets, seed: int = 0) -> Run:
    """Train one seed of a recipe or, under the quick profile, read its stored predictions."""

    def compute(folder: Path) -> Outcome:
        from emo_helpers.lab.etienne import triplets  # torch is slow to import, and stored runs need none

        return triplets.train(recipe, lab.corpus, seed, folder)

    return lab.run(recipe.experiment(lab), seed, compute)


def open_runs(lab: Workspace, name: str, tasks: str = "A") -> list[Run]:
    """Return all seeds of the experiment with this name, or of this system's latest. It must cover `tasks`.

    "triplets" means the profile's own recipe if that has been run, so that trying a variant changes no other notebook.
    """
    own = BY_PROFILE[lab.profile].experiment(lab).name
    if found := runs.find(lab.store, own if name == SYSTEM and own in runs.names(lab.store) else name, lab.data):
        if not set(labels_of(tasks)) <= set(found[0][0].scores):
            raise EmoError(f"This analysis needs a run that predicts tasks {' and '.join(tasks)}; {name} does not.")
        return found[0]
    if lab.is_sample and name == SYSTEM:
        return [run_recipe(lab, TINY)]
    stored = ", ".join(runs.names(lab.store)) or "none"
    raise EmoError(f"There is no run {name!r}. Notebooks 02 and 03 make them. Stored runs: {stored}.")
