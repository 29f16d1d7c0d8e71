"""A recipe is the settings of one training. These are the two papers'; `single_pass.recipes` has our own model's."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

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
OWN = replace(STAND_IN, first_stage_epochs=0, epochs=5, batch_size=8, neutral_share=1.0, neighbour_tokens=32)
TINY = Triplets(parameters.TINY_ENCODER, first_stage_epochs=3, epochs=30, learning_rate=1e-3)
TINY_SHORT = replace(TINY, first_stage_epochs=0, epochs=6, learning_rate=3e-3, context=False, sentence_pooling=True)
TINY_PIPELINE = Pipeline(
    parameters.TINY_ENGLISH_ENCODER, epochs=30, learning_rate=2e-3, head_rate_factor=2.0, detector_steps=40
)
BY_PROFILE = {"quick": STAND_IN, "full": PAPER, "sample": TINY}
SEEDS_BY_PROFILE = {"quick": 1, "full": 3, "sample": 2}
READINGS = ("ratio", "positives", "tempered", "whole")


def default(lab: Workspace) -> Triplets:
    """Return the profile's recipe. A reader's own sheet gets one that a laptop trains in minutes."""
    if not lab.is_own:
        return BY_PROFILE[lab.profile]
    tiny = parameters.TINY_ENCODER if lab.lang == "fr" else parameters.TINY_ENGLISH_ENCODER
    return replace(TINY_SHORT, encoder=tiny) if lab.is_sample else OWN


def _train(recipe: Triplets, corpus: pd.DataFrame, seed: int, folder: Path) -> Outcome:
    from emo_helpers.lab.etienne import triplets  # torch is slow to import, and stored runs need none

    return triplets.train(recipe, corpus, seed, folder)


def run_recipe(lab: Workspace, recipe: Triplets, seed: int = 0) -> Run:
    """Train one seed of a recipe or, under the quick profile, read its stored predictions."""
    return lab.run(recipe.experiment(lab), seed, partial(_train, recipe, lab.corpus, seed))


def _short(lab: Workspace, system: str, corpus: pd.DataFrame, **changes: str) -> list[Run]:
    """Return one short run, or none if it is not stored and this workspace trains nothing."""
    recipe = (TINY_SHORT if lab.is_sample else SHORT).changed(**changes)
    experiment = recipe.experiment(lab, system)
    if lab.trains and lab.profile != "quick":
        return [lab.run(experiment, 0, partial(_train, recipe, corpus, 0))]
    return next(iter(lab.find(experiment.name)), [])


def weightings(lab: Workspace) -> dict[str, list[Run]]:
    """Return a short run for each reading of the paper's class weights. They never see the test split."""
    corpus = lab.corpus[lab.corpus["split"] != "test"]
    return {name: found for name in READINGS if (found := _short(lab, "weighting", corpus, weighting=name))}


def variants(lab: Workspace) -> dict[str, list[Run]]:
    """Return a short run on all the tasks, then one for each of the paper's variants, all at one budget."""
    systems = {f"{SYSTEM}-{tasks}": tasks for tasks in ("ABCD", "A", "AB", "AC", "AD")}
    return {name: found for name, tasks in systems.items() if (found := _short(lab, name, lab.corpus, tasks=tasks))}


def open_runs(lab: Workspace, name: str, tasks: str = "") -> list[Run]:
    """Return all seeds of the experiment with this name, or of this system's latest. It must cover `tasks`.

    "triplets" means the profile's own recipe if that has been run, so that trying a variant changes no other notebook.
    On a reader's own sheet it means the latest.
    """
    own = lab.find(default(lab).experiment(lab).name) if name == SYSTEM and not lab.is_own else []
    if found := own or lab.find(name):
        if tasks and not lab.is_own and not set(labels_of(tasks)) <= set(found[0][0].scores):
            raise EmoError(f"This analysis needs a run that predicts tasks {' and '.join(tasks)}; {name} does not.")
        return found[0]
    if lab.is_sample and not lab.is_own and name == SYSTEM:
        return [run_recipe(lab, TINY)]
    stored = ", ".join(runs.names(lab.store)) or "none"
    raise EmoError(f"There is no run {name!r}. Notebooks 02 and 03 make them. Stored runs: {stored}.")
