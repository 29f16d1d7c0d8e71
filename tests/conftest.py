"""Shared fixtures. The annotator's tests also run on the base install, so the lab is imported inside fixtures only."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

import emo_helpers as emo
from emo_helpers import cli

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_readers_runs(tmp_path_factory):
    """No test sees or changes runs/, and none publishes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EMO_OUTPUT_DIR", str(tmp_path_factory.mktemp("runs")))
        patch.delenv("EMO_PUBLISH", raising=False)
        yield


@pytest.fixture(scope="session")
def needs_lab():
    """Skip the test on the base install."""
    if not find_spec("torch"):
        pytest.skip("the lab extra is not installed")


@pytest.fixture(scope="session")
def real(needs_lab):
    """Return the path of a file among the real corpora, or skip the test."""
    from emo_helpers.lab.data import sources

    def path(name):
        if not (folder / name).exists():
            pytest.skip(sources.absence(name))
        return folder / name

    folder = sources.data_dir()
    return path


@pytest.fixture(scope="session")
def corpus(real):
    from emo_helpers.lab.data import emotexttokids

    real(emotexttokids.FOLDER)
    return emotexttokids.load()


@pytest.fixture(scope="session")
def events(real):
    from emo_helpers.lab.data import xenvent

    real(xenvent.FILE)
    return xenvent.load()


@pytest.fixture(scope="session")
def fr():
    return emo.load("fr")


@pytest.fixture(scope="session")
def en():
    return emo.load("en")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `emo` in an empty folder, after writing the given files. Return its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)

    def run(line, files=()):
        for name, content in dict(files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cli.main(shlex.split(line)), *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def toy(needs_lab):
    from emo_helpers.lab.data import written

    return written.load("sample")[0]


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[1]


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
        env = os.environ | {"PYTHONIOENCODING": "utf-8"} | env
        return subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=600)

    return run


@pytest.fixture(scope="session")
def write_notebook(needs_lab):
    """Write a notebook whose first cell holds the parameters."""
    import nbformat

    def write(path, *sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        cells[0].metadata["tags"] = ["parameters"]
        kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
        path.parent.mkdir(exist_ok=True)
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
        return path

    return write


@pytest.fixture(scope="session")
def camembert(real, tmp_path_factory):
    """CamemBERT's own tokenizer and architecture, with a few random weights."""
    import transformers

    from emo_helpers.lab.training.encoders import open_encoder

    folder = tmp_path_factory.mktemp("camembert")
    special = {"cls_token": "<s>", "sep_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"}
    file = str(real("extra/camembert-tokenizer.json"))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=file, **special)
    size = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.CamembertConfig(vocab_size=32005, max_position_embeddings=514, **size)
    transformers.CamembertForMaskedLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return open_encoder(str(folder))


@pytest.fixture(scope="session")
def trained(needs_lab, tmp_path_factory):
    """The training folder of a tiny single-pass model that knows the sample by heart."""
    from emo_helpers.lab.data import written
    from emo_helpers.lab.single_pass import learning

    folder = tmp_path_factory.mktemp("trained")
    learning.train(learning.TINY, *written.load("sample"), folder)
    return folder


@pytest.fixture(scope="session")
def exported(trained, tmp_path_factory):
    from emo_helpers.lab.single_pass.export import export

    return export(trained, tmp_path_factory.mktemp("exported"))
