import os
import shlex
import subprocess
import sys

import nbformat
import pytest
import transformers
from hypothesis import settings

import emo_helpers as emo
from emo_helpers import cli
from emo_helpers.lab.data import emotexttokids, sources, written, xenvent
from emo_helpers.lab.paths import project_root
from emo_helpers.lab.single_pass import learning
from emo_helpers.lab.single_pass.export import export
from emo_helpers.lab.training.encoders import open_encoder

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
def events(real):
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
def toy():
    return written.load("sample")[0]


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


@pytest.fixture(scope="session")
def camembert(real, tmp_path_factory):
    """CamemBERT's own tokenizer and architecture, with a few random weights."""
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
def trained(tmp_path_factory):
    """The training folder of a tiny single-pass model that knows the sample by heart."""
    folder = tmp_path_factory.mktemp("trained")
    learning.train(learning.TINY, *written.load("sample"), folder)
    return folder


@pytest.fixture(scope="session")
def exported(trained, tmp_path_factory):
    return export(trained, tmp_path_factory.mktemp("exported"))
