"""All that a recipe reads: its task's corpus, the supplement, other prose, and reworded copies."""

from dataclasses import replace

import numpy as np

from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.lab.single_pass import examples, prose, variants
from emo_helpers.lab.single_pass.batches import Course
from emo_helpers.lab.single_pass.examples import Task
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.single_pass.recipes import Recipe


def needs_teachers(recipe: Recipe) -> bool:
    """Say whether a recipe reads text that has no labels of its own."""
    return bool(recipe.variants) or any(name in prose.UNLABELLED for name in recipe.prose)


def courses(recipe: Recipe, task: Task, student: Annotator, seed: int) -> list[Course]:
    """Return a recipe's texts, cut into the student's examples."""
    lessons, supplement = list(task.lessons(student)), list(task.supplement(student, recipe.supplement))
    found = [
        Course(lessons, recipe.passes, recipe.neutral_share),
        Course(supplement, recipe.supplement_share, recipe.neutral_share),
    ]
    others = {name: [task.lesson(text, student) for text in prose.load(name, task.lang)] for name in recipe.prose}
    found += [Course(others[name], passes) for name, passes in recipe.prose.items()]
    if recipe.variants:
        similar = variants.neighbours(Model.fresh(replace(recipe, layers=None), task))
        originals, rng = [*lessons, *supplement, *others.get("everyday", ())], np.random.default_rng(seed)
        copies = [variants.reworded(originals, similar, recipe.neutral_share, rng) for _ in range(recipe.variants)]
        blank = [(source, examples.blank(student, source)) for copy in copies for source in copy]
        found.append(Course(blank, recipe.passes / recipe.variants))
    return found
