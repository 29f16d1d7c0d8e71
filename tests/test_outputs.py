"""Tables and figures: where they are saved, and that any text survives in them."""

import csv
import re
import shutil
import subprocess
import unicodedata
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.lab import outputs, paths
from emo_helpers.lab.outputs import SAMPLE_DATA, Outputs
from emo_helpers.lab.report import latex, plots

SMALL = pd.DataFrame({"f1": [0.756, np.nan], "n": [3, 4]}, pd.Index(["joy", "fear"], name="label"))
AWKWARD = [
    "[0.1, 0.2]", "*star", "a_b 5% & #1 $2 {x} ~^\\", "colère « Œuf » ą ő ð", "a--b – — − ≥ κ … €", "😀 喜び радость",
    '=1+1 "<b>" |', "two\n\nlines\x00\u200b", "x" * 900, "long words " * 200, "",
]  # fmt: skip
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("EMO_OUTPUT_DIR", str(tmp_path / "runs"))
    monkeypatch.setenv("JPY_SESSION_NAME", "somewhere/03_mine.ipynb")
    monkeypatch.setattr(paths, "project_root", lambda: tmp_path)
    monkeypatch.setattr(outputs, "display", lambda *_, **__: None)


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def bar():
    figure, (axes,) = plots.panels(size=(3, 2))
    axes.bar(["a"], [1])
    return figure


def everything(shown):
    shown.table(SMALL, "Table 5, test split: a run")
    shown.figure(bar(), "03_bar", "A heading")
    shown.result(SMALL, "card")


def test_a_reader_gets_every_format_in_runs_and_changes_nothing_else(tmp_path):
    everything(Outputs())
    names = ["03_bar.pdf", "03_bar.png", "card.csv", "card.tex", "table-5-test-split.csv", "table-5-test-split.tex"]
    assert files(tmp_path) == [f"runs/03_mine/{name}" for name in names]
    saved = tmp_path / "runs/03_mine/table-5-test-split.csv"
    assert saved.read_text("utf-8-sig").split() == ["label,f1,n", "joy,0.756,3", "fear,,4"]


def test_publishing_replaces_the_notebooks_figures_but_never_with_marked_data(tmp_path, monkeypatch):
    monkeypatch.setenv("EMO_PUBLISH", "1")
    everything(Outputs(SAMPLE_DATA))
    assert [path.name for path in tmp_path.iterdir()] == ["runs"]
    (tmp_path / "figures").mkdir()
    for name in ("03_stale.png", "05_other.png"):
        (tmp_path / "figures" / name).touch()
    everything(Outputs())
    assert files(tmp_path / "figures") + files(tmp_path / "results") == ["03_bar.png", "05_other.png", "card.csv"]


def test_profiles_corpora_and_tables_of_one_title_stay_apart(tmp_path):
    for mark, variant in [(None, ""), (None, "full"), (SAMPLE_DATA, ""), ("../é.csv", "1a"), ("../é.csv", "2b")]:
        Outputs(mark, variant).table(SMALL, "Settings")
    assert len(files(tmp_path / "runs/03_mine")) == 10
    twice = Outputs("twice")
    twice.table(SMALL, "Scores: mine")
    twice.table(SMALL, "Scores: yours")
    assert files(twice.saved_in) == ["scores.csv", "scores.tex", "scores_2.csv", "scores_2.tex"]


def test_a_cell_that_is_run_again_replaces_its_own_table(monkeypatch):
    shown = Outputs()
    for count, cell in enumerate("aba"):
        shell = SimpleNamespace(execution_count=count, parent_header={"metadata": {"cellId": cell}})
        monkeypatch.setattr(outputs, "get_ipython", lambda shell=shell: shell)
        shown.table(pd.DataFrame({"count": [count]}), "Scores")
    assert {path.stem: pd.read_csv(path)["count"][0] for path in shown.saved_in.glob("*.csv")} == {
        "scores": 2,
        "scores_2": 1,
    }


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_the_pdf_has_no_title_but_says_if_it_is_sample_data():
    shown = Outputs(SAMPLE_DATA)
    shown.figure(bar(), "bar", "A heading")
    words = subprocess.check_output(["pdftotext", shown.saved_in / "bar.pdf", "-"], text=True)
    assert "heading" not in words
    assert SAMPLE_DATA in words


def test_text_stays_text_in_csv_under_one_row_of_headings():
    columns = pd.MultiIndex.from_tuples([("=here", "f1"), ("paper", "")])
    shown = Outputs()
    shown.table(pd.DataFrame([[-0.5, "@SUM(A1)"]], ["+joie"], columns), "Mine")
    with (shown.saved_in / "mine.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["", "'=here / f1", "paper"], ["'+joie", "-0.5", "'@SUM(A1)"]]


@given(st.text())
def test_escaped_text_has_balanced_braces_and_no_bare_special_sign(text):
    bare = re.sub(r"\\[^a-zA-Z]|\$(-|\\[a-zA-Z]+)\$", "", latex.escape(text))
    assert not re.search(r"[#$%&_~^\n]|^[\[*]", bare)
    assert bare.count("{") == bare.count("}")


def compiled(path):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
    finished = subprocess.run(command, cwd=path.parent, capture_output=True, timeout=300)
    log = finished.stdout.decode(errors="replace")
    assert finished.returncode == 0, log[-2000:]
    return log


@needs_latex
def test_any_table_compiles_alone_and_in_a_document_and_fits_its_page():
    levels = pd.MultiIndex.from_product([["here_1", "50%"], ["[a]", "b"], ["p", "r"]], names=["a&b", None, "c"])
    letters = [chr(code) for code in range(0x21, 0x180) if unicodedata.category(chr(code))[0] != "C"]
    tables = {
        "awkward": pd.DataFrame({"text": AWKWARD, "é_%": 1.5}, AWKWARD),
        "letters": pd.DataFrame({"sign": [*letters, *latex._SIGNS]}),
        "levels": pd.DataFrame(np.eye(8), levels, levels),
        "objects": pd.DataFrame({"setting": [[np.int8(1)], {"a": {2}}, (), None, True]}),
        "wide": pd.DataFrame(np.ones((2, 150))),
        "long": pd.DataFrame({"n": range(3000)}),
        "no-rows": SMALL[:0],
        "nothing": pd.DataFrame(),
    }
    shown = Outputs()
    for name, table in tables.items():
        shown.table(table, " ".join(AWKWARD[:7]), name)
    paper = shown.saved_in / "paper.tex"
    inputs = "".join(f"\\input{{{name}}}\n" for name in tables)
    paper.write_text(f"\\documentclass{{article}}\\usepackage{{graphicx}}\\begin{{document}}{inputs}\\end{{document}}")
    assert not re.search("Overfull|too large|Missing character", compiled(paper))
    paper.write_text("\\documentclass{article}\\begin{document}\\input{levels}\\end{document}")
    compiled(paper)
    compiled(shown.saved_in / "levels.tex")
    assert "2999" in (shown.saved_in / "long.tex").read_text("utf-8")


@pytest.mark.filterwarnings("error:.*constrained_layout")
@pytest.mark.parametrize("count", [0, 1, 40])
def test_a_heatmap_makes_room_for_any_labels(count):
    names = [f"$\\frac{{$ {'very long ' * 20}{i}" for i in range(count)]
    shown = Outputs()
    figure, (axes,) = plots.panels(size=(4, 3))
    plots.confusion_matrix(axes, pd.DataFrame(np.eye(count), names, names), "mine")
    plots.fit_labels(figure)
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in axes.get_yticklabels() if count]
    assert len(boxes) == count
    assert not any(one.overlaps(other) or one.x0 < 0 for one, other in zip(boxes, boxes[1:], strict=False))
    if count < 2:
        shown.figure(figure, "mine", "$ and $")
