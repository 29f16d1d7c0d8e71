import nbformat
import pytest

from emo_helpers.cli import main
from emo_helpers.errors import UnavailableError
from emo_helpers.lab import runner
from emo_helpers.lab.paths import publishing

SETUP = (
    "from emo_helpers.lab import parameters\nfrom emo_helpers.lab.workspace import Workspace\nlab = Workspace(profile)"
)


@pytest.fixture
def project(tmp_path, monkeypatch, write_notebook, no_corpora):
    """A project of two notebooks, with no corpus to be had."""

    def unavailable():
        raise UnavailableError("No corpus.")

    monkeypatch.setattr(runner, "project_root", lambda: tmp_path)
    monkeypatch.setenv("EMO_OUTPUT_DIR", str(tmp_path / "runs"))
    monkeypatch.setattr(runner.emotexttokids, "load", unavailable)
    write_notebook(
        tmp_path / "notebooks/01_first.ipynb",
        "profile = 'quick'\nseeds = 3",
        "print(profile, seeds + 1)  # as if with Workspace(profile)",
    )
    write_notebook(tmp_path / "notebooks/02_second.ipynb", "profile = 'quick'\nrate = 1", "print('begun')", "1 / rate")
    return tmp_path


def printed(path):
    cells = nbformat.read(path, 4).cells
    return "".join(output.get("text", "") for cell in cells for output in cell.get("outputs", []))


def test_a_failed_run_names_its_notebook_and_cell_and_keeps_what_finished(project, capsys):
    assert main(["run", "--profile", "sample", "-p", "seeds", "5", "-p", "rate", "0"]) == 1
    assert "02_second.ipynb failed in cell [4]: ZeroDivisionError" in capsys.readouterr().err
    assert printed(project / "runs/01_first.ipynb") == "sample 6\n"
    assert printed(project / "runs/02_second.ipynb") == "begun\n"


def test_a_dead_kernel_is_reported(project, write_notebook, capsys):
    path = write_notebook(project / "mine.ipynb", "profile = 'quick'", "import os; os._exit(1)")
    assert main(["run", str(path), "--profile", "sample"]) == 1
    assert "mine.ipynb failed in cell [3]: the kernel died" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "sead", "3"], "Unknown parameter: sead. The parameters are: profile, rate, seeds"),
        (["1", "-p", "rate", "3"], "Unknown parameter: rate"),
        (["07"], "no notebook '07'"),
        (["-p", "profile", "fast"], "profile must be one of quick, full, sample"),
        (["--store", "--profile", "fast"], "profile must be one of quick, full, sample"),
        (["--store", "--profile", "sample"], "--store keeps quick runs"),
        ([], "No corpus. `--profile sample`"),
        (["--or-sample", "--profile", "quick"], "No corpus."),
    ],
)
def test_refusals_come_before_any_notebook_starts(project, capsys, arguments, message):
    assert main(["run", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert not (project / "runs").exists()


def test_make_run_with_no_profile_and_no_corpus_says_so_and_runs_sample(project, capsys):
    assert main(["run", "01_first", "--or-sample"]) == 0
    assert "Running the sample profile instead" in capsys.readouterr().out
    assert printed(project / "runs/01_first.ipynb") == "sample 4\n"


def test_store_keeps_outputs_and_drops_timestamps_and_progress(project, write_notebook, monkeypatch):
    monkeypatch.setattr(runner.emotexttokids, "load", lambda: None)
    code = "import os, sys; print('50%', file=sys.stderr); print(profile, os.environ['EMO_PUBLISH'])"
    path = write_notebook(project / "notebooks/03_third.ipynb", "profile = 'quick'", code)
    assert main(["run", "3", "--store"]) == 0
    assert printed(path) == "quick 1\n"
    assert "papermill" not in path.read_text()
    assert runner.declared(path) == ["profile"]


def test_a_sheet_needs_no_download_and_only_store_publishes(project, write_notebook, monkeypatch, capsys):
    (project / "work").mkdir()
    monkeypatch.chdir(project / "work")
    monkeypatch.setenv("EMO_PUBLISH", "1")
    write_notebook(
        project / "notebooks/03_third.ipynb", "profile = 'quick'\ncorpus = None", "Workspace(profile, corpus)"
    )
    executed = []
    monkeypatch.setattr(runner, "execute", lambda path, _, values: executed.append((path.stem, values, publishing())))
    assert main(["run", "-p", "corpus", "mine.csv"]) == 1
    assert "mine.csv: it cannot be read" in capsys.readouterr().err
    sheet = project / "work" / "mine.csv"
    sheet.write_text("text,joy\n" + "".join(f"This is the line {i} of it,{i % 2}\n" for i in range(30)))
    assert main(["run", "-p", "corpus", "mine.csv"]) == 0
    assert executed == [("03_third", {"profile": "quick", "corpus": str(sheet)}, False)]


def test_plain_papermill_reads_false_as_false_and_refuses_unknown_parameters(tmp_path, write_notebook, python):
    cells = ["profile = 'quick'\nfast = True", SETUP, "print(parameters.flag('fast', fast))"]
    path, output = write_notebook(tmp_path / "one.ipynb", *cells), tmp_path / "out.ipynb"
    assert python("-m", "papermill", path, output, "-p", "fast", "false", cwd=tmp_path).returncode == 0
    assert printed(output) == "False\n"
    refused = python("-m", "papermill", path, output, "-p", "sead", "3", cwd=tmp_path)
    assert refused.returncode != 0
    assert "Unknown parameter: sead. The parameters are: fast, profile" in refused.stderr


def test_the_command_starts_without_the_lab(python):
    script = "import sys; sys.modules['nbformat'] = None; from emo_helpers.cli import main; sys.exit(main(['run']))"
    assert "pip install -e '.[lab]'" in python("-c", script).stderr
