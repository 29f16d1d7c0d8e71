"""nbval, as `make test` runs it, notices each way in which a stored notebook can go stale."""

import re
import shutil

import nbformat
import pandas as pd
import pytest

from emo_helpers.lab import runner
from emo_helpers.lab.data import emotexttokids

CELLS = {
    "parameters": "profile = 'quick'",
    "setup": "import sys, pandas as pd\nfrom emo_helpers.lab import outputs, paths\n"
    "from emo_helpers.lab.report import plots\nlab = outputs.Outputs('test')\nprint('50%', file=sys.stderr)",
    "apart": "print(paths.publishing(), (paths.output_dir() / 'mine').exists())",
    "untouched": "print(2 + 2)",
    "number": "print(0.75)",
    "data": "print(open(folder + '/data.txt').read())",
    "middle column": "lab.table(pd.DataFrame([[0] * 40 + [0.75] + [0] * 40]), 'wide')",
    "plot": "figure, (axes,) = plots.panels()\naxes.bar(['a'], [0.75])\nlab.figure(figure, 'bar', 'bar')",
    "heatmap": "figure, (axes,) = plots.panels()\naxes.pcolormesh([[0, 0.75]])\nlab.figure(figure, 'mesh', 'mesh')",
    "cleared": "print('cleared')",
    "never run": "print('never run')",
}


def nbval(python, path, **env):
    return python("-m", "pytest", "--nbval", "--nbval-current-env", "-v", "-ra", path.name, cwd=path.parent, **env)


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory, root, write_notebook, python):
    folder = tmp_path_factory.mktemp("stale")
    shutil.copy(root / "notebooks/conftest.py", folder)
    (folder / "data.txt").write_text("1")
    sources = CELLS | {"parameters": f"profile = 'quick'\nfolder = {str(folder)!r}"}
    path = write_notebook(folder / "stale.ipynb", *sources.values())
    runner.execute(path, folder / "executed.ipynb", {})
    runner.store_outputs(folder / "executed.ipynb", path)

    notebook = nbformat.read(path, 4)
    cells = dict(zip(CELLS, notebook.cells, strict=True))
    for cell in cells.values():
        cell.source = cell.source.replace("0.75", "0.76")
    cells["cleared"].outputs = []
    cells["never run"].update(outputs=[], execution_count=None)
    (folder / "data.txt").write_text("2")
    nbformat.write(notebook, path)
    (folder / "runs/mine").mkdir(parents=True)
    checked = nbval(python, path, EMO_OUTPUT_DIR=str(folder / "runs"), EMO_PUBLISH="1")
    found = re.findall(r"Cell \d+ (PASSED|FAILED|ERROR) +\[", checked.stdout)
    return dict(zip(CELLS, found, strict=True))


@pytest.mark.parametrize("cell", ["parameters", "setup", "untouched"])
def test_unchanged_cells_pass_whatever_their_progress_bars(verdicts, cell):
    assert verdicts[cell] == "PASSED"


def test_a_check_publishes_nothing_and_sees_none_of_the_readers_runs(verdicts):
    assert verdicts["apart"] == "PASSED"


@pytest.mark.parametrize("cell", ["number", "data", "middle column", "plot", "heatmap", "cleared", "never run"])
def test_stale_cells_fail(verdicts, cell):
    assert verdicts[cell] != "PASSED"


def test_a_real_notebook_skips_without_the_corpus_and_fails_on_a_changed_one(root, real, python, tmp_path):
    path = root / "notebooks/05_confusion_matrices.ipynb"
    absent = nbval(python, path, EMO_DATA_DIR=str(tmp_path))
    assert absent.returncode == 0
    assert "no emotexttokids here" in absent.stdout
    (tmp_path / emotexttokids.FOLDER).mkdir()
    for file in real(emotexttokids.FOLDER).iterdir():
        rows = pd.read_parquet(file)
        rows.assign(modes=rows["modes"].to_numpy()[::-1]).to_parquet(tmp_path / emotexttokids.FOLDER / file.name)
    changed = nbval(python, path, EMO_DATA_DIR=str(tmp_path))
    assert changed.returncode == 1
    assert "texts differ or are missing" in changed.stdout
