"""Imports run one way, and the names that the manual of 0.2.0 shows are still there."""

import ast
import graphlib
import pkgutil
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = "emo_helpers"
# Lowest first. A module imports from its own level and from those before it. A folder stands for all that is in it.
LEVELS = [
    "labels document errors metrics files",
    "annotator",
    "readers",
    "reports",
    "__init__",
    "adapting",
    "commands",
    "cli",
    "lab.__init__ lab.report.__init__ lab.paths lab.parameters lab.progress",
    "lab.data",
    "lab.identity lab.runs",
    "lab.outputs lab.report.latex lab.report.plots lab.report.papers",
    "lab.workspace",
    "lab.training",
    "lab.etienne lab.wegge lab.prose lab.characters",
    "lab.recipes",
    "lab.single_pass",
    "lab.report lab.runner",
]
LEVEL_OF = {name: number for number, names in enumerate(LEVELS) for name in names.split()}


def level(module):
    parts = module.split(".")
    known = [LEVEL_OF[name] for end in range(len(parts), 0, -1) if (name := ".".join(parts[:end])) in LEVEL_OF]
    assert known, f"Give {module} its place in LEVELS."
    return known[0]


def imports(folder):
    """Return (module, the module that it imports, the top-level function or class in which it does so, or None)."""
    paths = {".".join(path.relative_to(folder).with_suffix("").parts): path for path in folder.rglob("*.py")}
    by_name = {f"{PACKAGE}.{module}".removesuffix(".__init__"): module for module in paths}
    found = set()
    for module, path in paths.items():
        parent = f"{PACKAGE}.{module}".rpartition(".")[0]
        for statement in ast.parse(path.read_text("utf-8")).body:
            for node in ast.walk(statement):
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
                if isinstance(node, ast.ImportFrom):
                    base = resolve_name("." * node.level + (node.module or ""), parent)
                    names = [f"{base}.{name}" if f"{base}.{name}" in by_name else base for name in names]
                found |= {
                    (module, by_name[name], getattr(statement, "name", None)) for name in names if name in by_name
                }
    return found


def upward(found):
    """Return the imports that go the wrong way. Only `emo run` and `emo fetch` may reach up, into the lab."""
    return sorted(
        f"{module} imports {target}"
        for module, target, function in found
        if level(target) > level(module) and not (module == "cli" and function in ("_run", "_fetch"))
    )


def circle(found):
    graph = graphlib.TopologicalSorter()
    for module, target, _ in sorted(found, key=str):
        graph.add(module, target)
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


@pytest.fixture(scope="module")
def ours():
    found = imports(Path(__file__).parents[1] / PACKAGE)
    assert ("cli", "lab.runner", "_run") in found
    return found


def test_imports_run_one_way(ours):
    assert upward(ours) == []


def test_no_modules_import_each_other_in_a_circle(ours):
    assert circle(ours) == []


def test_the_checks_see_every_form_of_import(tmp_path):
    sources = {
        "labels.py": "class A:\n    def f(self):\n        from emo_helpers import metrics",
        "metrics.py": "from .labels import A",
        "errors.py": "import emo_helpers.lab.runs as runs",
        "cli.py": "from .lab import paths\ndef _run():\n    from .lab import runs",
        "lab/paths.py": "if TYPE_CHECKING:\n    from . import runs",
        "lab/runs.py": "from ..labels import A",
    }
    (tmp_path / "lab").mkdir()
    for name, source in sources.items():
        (tmp_path / name).write_text(source, encoding="utf-8")
    found = imports(tmp_path)
    assert upward(found) == ["cli imports lab.paths", "errors imports lab.runs", "lab.paths imports lab.runs"]
    assert set(circle(found)) == {"labels", "metrics"}


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("emo_helpers", "load"),
        ("emo_helpers.labels", "FRENCH"),
        ("emo_helpers.lab.workspace", "Workspace Workspace.corpus Workspace.events Workspace.units Workspace.table"),
        ("emo_helpers.lab.recipes", "open_runs"),
        ("emo_helpers.lab.single_pass.learning", "Recipe TINY train learn"),
        ("emo_helpers.lab.single_pass.evaluation", "predict score_units"),
        ("emo_helpers.lab.single_pass.export", "export"),
        ("emo_helpers.lab.single_pass.english", "English"),
        ("emo_helpers.lab.single_pass.recipes", "__name__"),
    ],
)
def test_a_name_that_the_manual_of_0_2_0_shows_still_imports(module, names):
    for name in names.split():
        assert pkgutil.resolve_name(f"{module}:{name}") is not None
