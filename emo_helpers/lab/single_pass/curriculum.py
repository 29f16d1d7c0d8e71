"""All that a recipe reads: its task's corpus, the supplement, other prose, and reworded copies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.errors import EmoError
from emo_helpers.lab.single_pass import examples, prose, variants
from emo_helpers.lab.single_pass.batches import Course
from emo_helpers.lab.single_pass.examples import Lesson, Task
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.single_pass.recipes import Recipe


def needs_teachers(recipe: Recipe) -> bool:
    """Say whether a recipe reads text that has no labels of its own."""
    return bool(recipe.variants) or any(name in prose.UNLABELLED for name in recipe.prose)


def courses(recipe: Recipe, task: Task, student: Annotator, seed: int) -> dict[str, Course]:
    """Return a recipe's texts by source, cut into the student's examples."""
    lessons, supplement = list(task.lessons(student)), list(task.supplement(student, recipe.supplement))
    found = {
        "corpus": Course(lessons, recipe.passes, recipe.neutral_share),
        "supplement": Course(supplement, recipe.supplement_share, recipe.neutral_share),
    }
    others = {name: [task.lesson(text, student) for text in prose.load(name, task.lang)] for name in recipe.prose}
    found |= {name: Course(others[name], passes) for name, passes in recipe.prose.items()}
    if recipe.variants:
        similar = variants.neighbours(Model.fresh(replace(recipe, layers=None), task))
        originals, rng = [*lessons, *supplement, *others.get("everyday", ())], np.random.default_rng(seed)
        copies = [variants.reworded(originals, similar, recipe.neutral_share, rng) for _ in range(recipe.variants)]
        blank = [(source, examples.blank(student, source)) for copy in copies for source in copy]
        found["variants"] = Course(blank, recipe.passes / recipe.variants)
    return found


def classes(
    recipe: Recipe, sources: Mapping[str, Course], teachers: Sequence[Path]
) -> list[tuple[list[Lesson], Sequence[Path]]]:
    """Group the texts by who teaches them: the one teacher that the recipe names for their source, else all."""
    for name, number in recipe.teacher_of.items():
        if name not in sources or number not in range(len(teachers)):
            raise EmoError(
                f"`teacher_of` gives {name!r} to teacher {number}. The sources are {', '.join(sources)}, "
                f"and there are {len(teachers)} teachers, counted from 0."
            )
    grouped: dict[int | None, list[Lesson]] = defaultdict(list)
    for name, course in sources.items():
        grouped[recipe.teacher_of.get(name)] += course.lessons
    return [(some, teachers if n is None else [teachers[n]]) for n, some in grouped.items() if some and teachers]
