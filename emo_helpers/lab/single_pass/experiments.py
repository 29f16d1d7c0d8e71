"""Single-pass models as stored runs. Each is scored as exported: int8, through the annotator's public interface."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from emo_helpers.annotator import folder as folders
from emo_helpers.errors import EmoError
from emo_helpers.lab.data import written, xenvent
from emo_helpers.lab.data.events import Text, part
from emo_helpers.lab.data.units import Place, Record, Units
from emo_helpers.lab.data.written import english as written_english
from emo_helpers.lab.runs import Data, Experiment, Outcome, Run
from emo_helpers.lab.single_pass import evaluation
from emo_helpers.lab.single_pass.recipes import (
    BASE_TEACHER,
    ENGLISH,
    ENGLISH_FIRST,
    ENGLISH_TINY,
    SMALL_TEACHER,
    STUDENT,
    TINY,
    Recipe,
)
from emo_helpers.lab.wegge import scoring, stored
from emo_helpers.lab.workspace import Workspace

EXPORTED = "model"


def _detail(recipe: Recipe) -> str:
    layers = f", {recipe.layers} layers" if recipe.layers else ""
    return f"{Path(recipe.encoder).name}{layers}, {recipe.epochs} epochs"


def _trained(recipe: Recipe, task: Any, folder: Path, **options: Any) -> tuple[Any, dict[str, Any]]:
    """Train and export. Return the exported annotator, and the parts of an `Outcome` that describe it."""
    from emo_helpers.lab.single_pass import learning  # torch is slow to import, and stored runs need none
    from emo_helpers.lab.single_pass.export import export

    provenance = learning.learn(recipe, task, folder, **options).provenance
    annotator = folders.load(export(folder, folder / EXPORTED))
    size = sum(file.stat().st_size for file in (folder / EXPORTED).iterdir())
    notes = {"thresholds": dict(annotator.thresholds), "megabytes": round(size / 1e6, 1)}
    return annotator, {"revision": provenance["revision"], "curve": provenance["curve"], "notes": notes}


@dataclass(frozen=True)
class FrenchModel:
    """A named recipe. It learns from its `teachers` and, if `warm`, starts from the first.

    Test is scored only if `final`.
    """

    system: str
    recipe: Recipe
    teachers: tuple["FrenchModel", ...] = ()
    warm: bool = False
    final: bool = False

    def changed(self, **settings: Any) -> "FrenchModel":
        """Apply notebook parameters; `None` leaves a setting as it is.

        With another encoder, only the first teacher stays, and changes too: the others would not share its vocabulary.
        """
        recipe, teachers = self.recipe.changed(**settings), self.teachers
        if recipe.encoder != self.recipe.encoder:
            teachers = tuple(teacher.changed(encoder=recipe.encoder) for teacher in teachers[:1])
        return replace(self, recipe=recipe, teachers=teachers)

    def experiment(self, lab: Workspace) -> Experiment:
        """Describe its run."""
        names = [teacher.experiment(lab).name for teacher in self.teachers]
        taught = {"teachers": names, "warm": self.warm} if names else {}
        return lab.experiment(
            self.system, asdict(self.recipe) | taught | {"final": self.final}, "ours", _detail(self.recipe)
        )

    def folder(self, lab: Workspace) -> Path:
        """Return its training folder, which holds the exported model under `EXPORTED`."""
        return lab.folder(self.experiment(lab), 0)

    def run(self, lab: Workspace, units: Units | None) -> Run:
        """Train it or, under the quick profile, read its stored predictions."""

        def compute(folder: Path) -> Outcome:
            from emo_helpers.lab.single_pass.french import French

            if units is None:
                raise EmoError("Training this model needs the unit annotation. docs/data.md says how to get it.")
            teachers = [teacher.folder(lab) for teacher in self.teachers]
            for teacher, trained in zip(self.teachers, teachers, strict=True):
                if not (trained / EXPORTED).exists():
                    teacher.run(lab, units)
            options = {"teachers": teachers, "start_from": teachers[0] if self.warm else None}
            annotator, about = _trained(self.recipe, French(lab.corpus, units), folder, **options)
            rows = lab.corpus[lab.corpus["split"].isin(["validation", *["test"] * self.final])]
            return _outcome(evaluation.predict(annotator, rows), **about)

        return lab.run(self.experiment(lab), 0, compute)

    def challenged(self, lab: Workspace) -> Run:
        """Return what it says of the model-written challenge set."""
        rows = written.load("challenge")[0]

        def compute(_folder: Path) -> Outcome:
            return _outcome(evaluation.predict(folders.load(self.folder(lab) / EXPORTED), rows))

        return lab.run(_challenge(lab, self.experiment(lab)), 0, compute, data=Data.of(rows))


def _challenge(lab: Workspace, of: Experiment) -> Experiment:
    return lab.experiment(f"{of.system}-challenge", {"model": of.name}, "ours", f"{of.detail}; model-written texts")


def _outcome(predicted: evaluation.Prediction, **about: Any) -> Outcome:
    """Store each sentence's units with it. An experiencer's sentence is given by its distance."""
    units: dict[int, list[Any]] = {row: [] for row in predicted.scores.index}
    for unit in predicted.units:
        who = [int(unit.who.row - unit.row), *map(int, unit.who[1:])] if isinstance(unit.who, Place) else unit.who
        units[unit.row].append([int(unit.start), int(unit.end), unit.mode, unit.categories, who])
    labels = [" ".join(predicted.labels.columns[row]) for row in predicted.labels.to_numpy()]
    details = pd.DataFrame({"labels": labels, "units": list(map(json.dumps, units.values()))}, predicted.scores.index)
    return Outcome(predicted.scores, details=details, **about)


def units_of(run: Run, rows: Iterable[int]) -> list[Record]:
    """Return the units that a French run found in some rows of the corpus."""
    return [
        Record(row, start, end, mode, tuple(names), Place(row + who[0], *who[1:]) if isinstance(who, list) else who)
        for row, units in run.details.loc[rows, "units"].items()
        for start, end, mode, names, who in json.loads(units)
    ]


@dataclass(frozen=True)
class EnglishModel:
    """A recipe, and that of a `first` stage on crowd-enVENT and the supplement, which sees no text of x-enVENT."""

    lab: Workspace
    recipe: Recipe
    first: Recipe | None = None

    def experiment(self) -> Experiment:
        """Describe its runs."""
        settings = asdict(self.recipe) | {"first": self.first and asdict(self.first)}
        return self.lab.experiment("joint", settings, "ours", _detail(self.recipe))

    def train(self, texts: list[Text], seed: int, folder: Path) -> Outcome:
        """Train on one split of the texts, and predict the held-out ones."""
        from emo_helpers.lab.single_pass.english import English

        annotator, about = _trained(self.recipe, English(texts), folder, seed=seed, start_from=self._first_stage())
        scores, details = stored.tables(scoring.predict(annotator, part(texts, "validation", "test")))
        return Outcome(scores, details=details, **about)

    def _first_stage(self) -> Path | None:
        from emo_helpers.lab.single_pass import learning
        from emo_helpers.lab.single_pass.english import English

        if not self.first:
            return None
        folder = self.lab.folder(self.lab.experiment("joint-first", asdict(self.first), "ours"), 0)
        if not (folder / folders.SETTINGS).exists():
            watched = part(written_english.load("challenge"), "validation")  # for the learning curve alone
            learning.learn(self.first, English([*xenvent.load_crowd(), *watched]), folder)
        return folder

    def folder(self) -> Path:
        """Return the training folder of the fixed split, which holds the exported model under `EXPORTED`."""
        return self.lab.folder(self.experiment(), 0)

    def challenged(self) -> Run:
        """Return what the model of the fixed split says of the model-written challenge set."""

        def predict(texts: list[Text], _seed: int, _folder: Path) -> Outcome:
            annotator = folders.load(self.folder() / EXPORTED)
            scores, details = stored.tables(scoring.predict(annotator, texts))
            return Outcome(scores, details=details, notes={"thresholds": dict(annotator.thresholds)})

        experiment = _challenge(self.lab, self.experiment())
        return stored.on_split(self.lab, experiment, predict, 0, english_challenge())


def english_challenge() -> list[Text]:
    """Return the model-written challenge texts: each alone, and joined into long documents."""
    return [*written_english.load("challenge"), *written_english.documents("challenge", size=20)]


TAUGHT_BY = (
    FrenchModel("small-teacher", SMALL_TEACHER, final=True),
    FrenchModel("base-teacher", BASE_TEACHER, final=True),
)
BUNDLED_FRENCH = FrenchModel("single-pass", STUDENT, TAUGHT_BY, warm=True, final=True)
SAMPLE_FRENCH = FrenchModel("single-pass", TINY, final=True)


def french_model(lab: Workspace) -> FrenchModel:
    """Return the bundled French model or, on sample data, a tiny one."""
    return SAMPLE_FRENCH if lab.is_sample else BUNDLED_FRENCH


def english_model(lab: Workspace) -> EnglishModel:
    """Return the bundled English model or, on sample data, a tiny one."""
    return EnglishModel(lab, ENGLISH_TINY) if lab.is_sample else EnglishModel(lab, ENGLISH, ENGLISH_FIRST)
