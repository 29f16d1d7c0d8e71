"""The notebooks as stored, and as they run on sample data."""

import base64
import re
import shutil
import subprocess
from io import BytesIO
from urllib.parse import unquote

import nbformat
import nh3
import pytest
from PIL import Image

from emo_helpers.lab import runner
from emo_helpers.lab.paths import project_root
from emo_helpers.labels import fold

NOTEBOOKS = runner.choose([])
START = NOTEBOOKS[0]
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
# Run before a script, this leaves it the base install.
WITHOUT_THE_LAB = """
import sys
from importlib.machinery import PathFinder
absent = "emo_helpers.lab datasets huggingface_hub IPython matplotlib nbformat nh3 onnx openai papermill PIL".split()
absent += "platformdirs pyarrow seaborn spacy torch transformers xgboost".split()
_find = PathFinder.find_spec
PathFinder.find_spec = classmethod(lambda _, name, *rest: None if name in absent else _find(name, *rest))
"""


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def displays(path):
    return [output["data"] for cell in code_cells(path) for output in cell.outputs if "data" in output]


def stamp(png):
    return Image.open(BytesIO(png)).info.get("Comment")


def tracked_files():
    patterns = ("figures/**/*", "results/**/*", "notebooks/*.ipynb", "docs/*", "*.md")
    return {path: path.stat().st_mtime_ns for pattern in patterns for path in project_root().glob(pattern)}


@each_notebook
def test_stored_notebook_is_one_clean_quick_run(path):
    cells = code_cells(path)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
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


@each_notebook
def test_stored_outputs_read_well_untrusted(path):
    """GitHub and Jupyter strip styles, scripts and inline drawings from a notebook that they do not trust."""
    for data in displays(path):
        assert set(data) <= {"text/plain", "text/html", "text/markdown", "image/png"}
        html = re.sub(r"<style scoped>.*?</style>", "", data.get("text/html", ""), flags=re.S)  # pandas's alignment
        clean = nh3.clean(html)
        assert set(re.findall(r"<(\w+)", html)) <= set(re.findall(r"<(\w+)", clean))
        if "<mark" in html:
            assert re.search(r"</mark>(</\w+>)*<small> \[\w", clean), "a highlight must be told in words too"
        if "image/png" in data:
            image = Image.open(BytesIO(base64.b64decode(data["image/png"]))).convert("RGBA")
            assert image.getextrema()[3] == (255, 255), "a transparent figure is unreadable on a dark theme"


@each_notebook
def test_links_lead_to_files_of_the_clone(path):
    prose = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (path.parent / unquote(target)).exists()] == []


@pytest.mark.parametrize("path", runner.choose(["02", "07", "08", "09"]), ids=lambda path: path.stem)
def test_training_is_shown_in_a_cell(path):
    assert any(".backward()" in cell.source for cell in code_cells(path))


def test_stored_images_are_the_ones_that_nbval_checks_and_all_that_figures_holds(root):
    images = [data for path in NOTEBOOKS for data in displays(path) if "image/png" in data]
    checked = [data["text/plain"].splitlines()[-1] for data in images]
    assert [stamp(base64.b64decode(data["image/png"])) for data in images] == checked
    assert sorted(checked) == sorted(stamp(file.read_bytes()) for file in (root / "figures").glob("[!.]*"))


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


def test_the_first_notebook_runs_on_the_base_install_and_maps_the_others(python, tmp_path):
    finished = python("-c", "\n".join([WITHOUT_THE_LAB, *(cell.source for cell in code_cells(START))]), cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert [path.name for path in NOTEBOOKS[1:] if f"]({path.name})" not in START.read_text("utf-8")] == []


def test_the_tests_of_the_windows_and_macos_jobs_load_on_the_base_install(python, root):
    files = re.findall(r"tests/\w+\.py", (root / ".github/workflows/test.yml").read_text("utf-8"))
    script = f"{WITHOUT_THE_LAB}import pytest\nsys.exit(pytest.main())"
    finished = python("-c", script, "--collect-only", "-q", *files, cwd=root, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert finished.returncode == 0, finished.stdout[-3000:]


def test_a_readers_english_file_is_profiled_and_changes_no_tracked_file(no_corpora, python, tmp_path):
    (tmp_path / "my story.txt").write_text("Tom was thrilled. It rained. Ann was terrified of the dog.")
    before, (path,) = tracked_files(), runner.choose(["10"])
    given = ["-p", "lang", "en", "-p", "file", "my story.txt"]
    finished = python("-m", "papermill", path, "out.ipynb", *given, cwd=tmp_path, EMO_OUTPUT_DIR=str(tmp_path))
    assert finished.returncode == 0, finished.stderr
    (table,) = (tmp_path / path.stem).glob("my-story-txt-*/who-feels-what*.csv")
    assert table.read_text("utf-8-sig").split() == [",joy,fear", "Tom,1,0", "Ann,0,1"]
    assert (table.parent / "10_characters_en.pdf").exists()
    assert tracked_files() == before


@pytest.mark.parametrize("path", NOTEBOOKS[1:], ids=lambda path: path.stem)
def test_sample_runs_alone_offline_from_any_folder_and_says_so(path, no_corpora, python, tmp_path):
    before, output = tracked_files(), tmp_path / path.name
    listing = ["-p", "errors", "3"] if "errors" in runner.declared(path) else []
    given = ["-p", "profile", "sample", *listing]
    finished = python("-m", "papermill", path, output, *given, cwd=tmp_path, EMO_OUTPUT_DIR=str(tmp_path))
    assert finished.returncode == 0, finished.stderr
    shown = (item for cell in code_cells(output) for item in cell.outputs if item.output_type == "display_data")
    titles = [item["data"]["text/plain"].splitlines()[0] for item in shown]
    assert titles
    assert [title for title in titles if "[sample data]" not in title] == []
    assert tracked_files() == before
    saved = tmp_path / path.stem / "sample-data"
    figures = sum(title.startswith("Figure: ") for title in titles)
    assert len(list(saved.glob("*.png"))) == len(list(saved.glob("*.pdf"))) == figures
    assert len(list(saved.glob("*.csv"))) == len(list(saved.glob("*.tex"))) >= len(titles) - figures
    if shutil.which("pdflatex"):
        tables = "".join(f"\\input{{{file.name}}}" for file in saved.glob("*.tex"))
        (saved / "all.ltx").write_text(
            f"\\documentclass{{article}}\\begin{{document}}{tables}\\end{{document}}", "utf-8"
        )
        latex = subprocess.run(["pdflatex", "-interaction=nonstopmode", "all.ltx"], cwd=saved, capture_output=True)
        assert latex.returncode == 0, latex.stdout[-2000:]
