import os
import subprocess
import sys

import nbformat
import pytest
from hypothesis import settings

from emo_helpers.lab import emotexttokids, sample, sources
from emo_helpers.lab.files import project_root

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real():
    """Return the path of a file among the real corpora, or skip the test."""

    def path(name):
        if not (folder / name).exists():
            pytest.skip(sources.absence(name))
        return folder / name

    folder = sources.data_dir()
    return path


@pytest.fixture(scope="session")
def corpus(real):
    real(emotexttokids.FOLDER)
    return emotexttokids.load()


@pytest.fixture(scope="session")
def toy():
    return sample.corpus()


@pytest.fixture(scope="session")
def root():
    return project_root()


@pytest.fixture
def no_corpora(monkeypatch, tmp_path):
    """No folder of corpora, an empty cache, and a Hub client that stays offline."""
    monkeypatch.delenv("EMO_DATA_DIR", raising=False)
    monkeypatch.setenv("EMO_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def python():
    """Run a module or script in a process of its own."""

    def run(*arguments, cwd=None, **env):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, env=os.environ | env, capture_output=True, text=True, timeout=600)

    return run


@pytest.fixture(scope="session")
def write_notebook():
    """Write a notebook whose first cell holds the parameters."""

    def write(path, *sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        cells[0].metadata["tags"] = ["parameters"]
        kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
        path.parent.mkdir(exist_ok=True)
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
        return path

    return write
