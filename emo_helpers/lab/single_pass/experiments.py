"""Single-pass models as stored runs. Each is scored as exported: int8, through the annotator's public interface."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from emo_helpers.annotator import folder as folders
from emo_helpers.lab.data import glozz, sources, written
from emo_helpers.lab.identity import Experiment, digest
from emo_helpers.lab.runs import Outcome, Run
from emo_helpers.lab.single_pass import prose, recipes
from emo_helpers.lab.single_pass.english import Crowd, English
from emo_helpers.lab.single_pass.examples import Task
from emo_helpers.lab.single_pass.french import French, units_of
from emo_helpers.lab.wegge import stored
from emo_helpers.lab.workspace import Workspace

__all__ = ["BUNDLED_ENGLISH", "BUNDLED_FRENCH", "EXPORTED", "Plan", "english_model", "french_model", "units_of"]

EXPORTED = "model"
HELD_OUT = ("validation", "test")


@dataclass(frozen=True)
class Plan:
    """A named recipe and its `task`. It learns from its `teachers`, and begins with the weights of `start`.

    Test is predicted only if `final`.
    """

    system: str
    recipe: recipes.Recipe
    task: Callable[[Workspace], Task]
    teachers: tuple["Plan", ...] = ()
    start: "Plan | None" = None
    final: bool = True

    def changed(self, **settings: Any) -> "Plan":
        """Apply notebook parameters; `None` leaves a setting as it is.

        Another encoder goes to `start` too.
        """
        recipe = self.recipe.changed(**settings)
        if recipe.encoder == self.recipe.encoder:
            return replace(self, recipe=recipe)
        start = self.start and self.start.changed(encoder=recipe.encoder)
        return replace(self, recipe=recipe, start=start)

    def experiment(self, lab: Workspace) -> Experiment:
        """Describe its runs: its recipe, those of the models that it learns from, and all that any of them reads."""
        recipe = self.recipe
        extra = {role: one.experiment(lab) for role, one in self._earlier().items()} | {"final": self.final}
        layers = f", {recipe.layers} layers" if recipe.layers else ""
        detail = f"{Path(recipe.encoder).name}{layers}, {recipe.epochs} epochs"
        return lab.experiment(self.system, recipe, "ours", detail, extra=extra, inputs=self._inputs(lab))

    def folder(self, lab: Workspace) -> Path:
        """Return the training folder of `run`, which holds the exported model under `EXPORTED`."""
        return lab.folder(self.experiment(lab), 0)

    def run(self, lab: Workspace, task: Task | None = None) -> Run:
        """Train it, on its own task or the one given. Under the quick profile, read its stored predictions."""
        if task:  # under another name, to leave the plan's own model in its folder
            system = f"{self.system}-on-{digest(str(task.data.fingerprints))[:6]}"
            return replace(self, system=system, task=lambda _: task).run(lab)
        own = self.task(lab)
        return lab.run(self.experiment(lab), 0, partial(self._outcome, lab, own, 0), data=own.data)

    def folds(self, lab: Workspace, count: int) -> list[Run]:
        """Do the same for each fold of the English corpus."""
        return stored.cross_validated(
            lab, self.experiment(lab), lambda texts, *where: self._outcome(lab, English(texts), *where), count
        )

    def challenged(self, lab: Workspace) -> Run:
        """Return what the model of `run` says of the model-written challenge set."""
        of, task = self.experiment(lab), self.task(lab).challenge()
        detail, inputs = f"{of.detail}; model-written texts", written.contents([written.CHALLENGE[task.lang]])
        experiment = lab.experiment(f"{of.system}-challenge", of, "ours", detail, inputs=inputs)
        return lab.run(experiment, 0, lambda _: _scored(self._trained(lab), task, HELD_OUT), data=task.data)

    def lineage(self) -> list["Plan"]:
        """Return all the plans that this one needs, each after those that it learns from, and then this one."""
        earlier = {one.system: one for parent in self._earlier().values() for one in parent.lineage()}
        return [*earlier.values(), self]

    def _earlier(self) -> dict[str, "Plan"]:
        teachers = {f"teacher {number}": one for number, one in enumerate(self.teachers, 1)}
        return teachers | ({"start": self.start} if self.start else {})

    def _inputs(self, lab: Workspace) -> dict[str, str | None]:
        theirs = {name: text for one in self._earlier().values() for name, text in one._inputs(lab).items()}
        return theirs | prose.inputs(self.recipe, self.task(lab))

    def _outcome(self, lab: Workspace, task: Task, seed: int, folder: Path) -> Outcome:
        provenance = self._learn(lab, task, seed, folder)
        outcome = _scored(folder, task, HELD_OUT if self.final else HELD_OUT[:1])
        return replace(outcome, revision=provenance["revision"], curve=provenance["curve"])

    def _trained(self, lab: Workspace) -> Path:
        folder = self.folder(lab)
        if not (folder / EXPORTED / folders.NETWORK).exists():
            self._learn(lab, self.task(lab), 0, folder)
        return folder

    def _learn(self, lab: Workspace, task: Task, seed: int, folder: Path) -> dict[str, Any]:
        from emo_helpers.lab.single_pass import export, learning  # torch is slow to import, and stored runs need none

        teachers = [one._trained(lab) for one in self.teachers]
        start = self.start._trained(lab) if self.start else None
        model = learning.learn(self.recipe, task, folder, seed=seed, teachers=teachers, start_from=start)
        export.export(folder, folder / EXPORTED)
        return model.provenance


def _scored(trained: Path, task: Task, splits: tuple[str, ...]) -> Outcome:
    annotator = folders.load(trained / EXPORTED)
    size = sum(file.stat().st_size for file in (trained / EXPORTED).iterdir())
    notes = {"thresholds": dict(annotator.thresholds), "megabytes": round(size / 1e6, 1)}
    return replace(task.predict(annotator, splits), notes=notes)


@lru_cache(maxsize=1)
def french(lab: Workspace) -> French:
    """Return a workspace's French corpus. Stored runs need no units, and are checked only against all of them."""
    unchecked = lab.profile == "quick" and (sources.absence(glozz.FILE) or lab.data.whole)
    return French(lab.corpus, None if unchecked else lab.units())


def english(lab: Workspace) -> English:
    """Return a workspace's English corpus."""
    return English(lab.events)


@lru_cache(maxsize=1)
def crowd(_lab: Workspace) -> Crowd:
    """Return the task of the English model's first stage, which has no text of x-enVENT."""
    return Crowd()


_TEACHERS = (Plan("small-teacher", recipes.SMALL_TEACHER, french), Plan("base-teacher", recipes.BASE_TEACHER, french))
_CORPUS_ONLY = Plan("corpus-only", recipes.STUDENT, french, _TEACHERS, start=_TEACHERS[0])
_PROSE_TEACHER = Plan("prose-teacher", recipes.PROSE_TEACHER, french, start=_CORPUS_ONLY, final=False)
_BLEND = replace(_PROSE_TEACHER, system="blend", recipe=recipes.BLEND)
BUNDLED_FRENCH = Plan("single-pass", recipes.FRENCH, french, (_PROSE_TEACHER, _BLEND), start=_BLEND)
BUNDLED_ENGLISH = Plan("joint", recipes.ENGLISH, english, start=Plan("joint-first", recipes.ENGLISH_FIRST, crowd))


def french_model(lab: Workspace) -> Plan:
    """Return the plan of the bundled French model or, on sample data, of a tiny one."""
    return Plan("single-pass", recipes.TINY, french) if lab.is_sample else BUNDLED_FRENCH


def english_model(lab: Workspace) -> Plan:
    """Return the plan of the bundled English model or, on sample data, of a tiny one."""
    return Plan("joint", recipes.ENGLISH_TINY, english) if lab.is_sample else BUNDLED_ENGLISH
