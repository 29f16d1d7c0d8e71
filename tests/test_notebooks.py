"""The notebooks as stored, and as they run on sample data."""

import base64
import re
from io import BytesIO

import nbformat
import pytest
from PIL import Image

from emo_helpers.lab import runner
from emo_helpers.lab.paths import project_root
from emo_helpers.labels import fold

NOTEBOOKS = runner.choose([])
START = NOTEBOOKS[0]
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def displays(path):
    return [output["data"] for cell in code_cells(path) for output in cell.outputs if "data" in output]


def stamp(png):
    return Image.open(BytesIO(png)).info.get("Comment")


def committed_results():
    folders = (project_root() / name for name in ("figures", "results"))
    return {path: path.stat().st_mtime_ns for folder in folders for path in folder.rglob("*")}


@each_notebook
def test_stored_notebook_is_one_clean_quick_run(path):
    cells = code_cells(path)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    if path != START:
        assert cells[0].metadata["tags"] == ["parameters"]
        assert cells[0].source.startswith('profile = "quick"')
    assert {output.output_type for cell in cells for output in cell.outputs} <= {
        "stream",
        "display_data",
        "execute_result",
    }
    assert not re.search(
        r'\[sample data\]|Skipping|"papermill"|"stderr"|/(home|root|tmp|Users)/', path.read_text("utf-8")
    )


def test_stored_images_are_the_ones_that_nbval_checks_and_figures_holds(root):
    images = [data for path in NOTEBOOKS for data in displays(path) if "image/png" in data]
    checked = [data["text/plain"].splitlines()[-1] for data in images]
    assert [stamp(base64.b64decode(data["image/png"])) for data in images] == checked
    assert set(checked) <= {stamp(file.read_bytes()) for file in (root / "figures").glob("*.png")}


def test_no_corpus_sentence_is_in_the_project(corpus, events, root):
    patterns = [
        "*.md",
        "docs/*.md",
        "notebooks/*.ipynb",
        "emo_helpers/**/*.[pct][ysxo]*",
        "tests/*.py",
        "results/**/*.json",
    ]
    files = [file for pattern in patterns for file in root.glob(pattern) if file.suffix != ".pyc"]
    ours = fold("".join(re.sub(r'"image/png": "[^"]*"', "", file.read_text("utf-8")) for file in files))
    openings = {ours[i : i + 30] for i in range(len(ours))}
    assert [
        text
        for text in [*corpus["sentence"], *(one.text for one in events)]
        if fold(text)[:30] in openings and fold(text) in ours and len(text) > 30
    ] == []


def test_the_first_notebook_needs_no_corpus(no_corpora, tmp_path, monkeypatch):
    monkeypatch.setenv("EMO_DATA_DIR", str(tmp_path))
    executed = []
    monkeypatch.setattr(runner, "execute", lambda notebook, *_: executed.append(notebook))
    runner.run(["00"], None, {})
    assert executed == [START]
    assert "<mark" in code_cells(START)[0].outputs[0]["data"]["text/html"]


@pytest.mark.parametrize("path", NOTEBOOKS[1:], ids=lambda path: path.stem)
def test_sample_runs_alone_offline_from_any_folder_and_says_so(path, no_corpora, python, tmp_path):
    before, output = committed_results(), tmp_path / path.name
    listing = ["-p", "errors", "3"] if "errors" in runner.declared(path) else []
    finished = python("-m", "papermill", path, output, "-p", "profile", "sample", *listing, cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    shown = (item for cell in code_cells(output) for item in cell.outputs if item.output_type == "display_data")
    titles = [item["data"]["text/plain"].splitlines()[0] for item in shown]
    assert titles
    assert [title for title in titles if "[sample data]" not in title] == []
    assert committed_results() == before
