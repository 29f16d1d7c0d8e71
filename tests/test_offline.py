"""Nothing leaves the machine. Whatever could have telemetry on runs with no network."""

import os
import pickle
import shutil
import subprocess
import sys

import pytest

WAYS_IN = {
    "python": "import emo_helpers as emo; found = emo.load('en').annotate('I am so scared.').sentences",
    "command": "from emo_helpers import cli; found = cli.main(['annotate', 'a.txt']) == 0",
    "worker": "import pickle; found = pickle.load(open('fr.pickle', 'rb')).annotate('Zoé rit.').units",
    "spacy": "import spacy; nlp = spacy.blank('fr'); nlp.add_pipe('emo'); found = nlp('Zoé rit.').spans['emo']",
}


@pytest.fixture(scope="module")
def no_network():
    """The start of a command that runs in a network namespace of its own."""
    for flags in ("-n", "-rn") if shutil.which("unshare") else ():
        if subprocess.run(["unshare", flags, "true"], capture_output=True).returncode == 0:
            return ["unshare", flags]
    pytest.skip("`unshare -n` is not available, and a run whose telemetry may be on must have no network")


@pytest.mark.parametrize("way", WAYS_IN)
def test_annotating_in_an_empty_home_leaves_no_file(way, no_network, fr, tmp_path):
    if way == "spacy":
        pytest.importorskip("spacy")
    home = tmp_path / "home"
    home.mkdir()
    (tmp_path / "a.txt").write_text("Zoé rit.", encoding="utf-8")
    (tmp_path / "fr.pickle").write_bytes(pickle.dumps(fr))
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH") if name in os.environ}
    finished = subprocess.run(
        [*no_network, sys.executable, "-c", f"{WAYS_IN[way]}; assert found"],
        cwd=tmp_path,
        env=kept | {"HOME": str(home), "TMPDIR": str(home), "PYTHONUTF8": "1"},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stderr
    assert [path for path in home.rglob("*") if path.is_file()] == []


def test_the_lab_turns_off_what_hugging_face_reports(no_network, needs_lab):
    script = (
        "import emo_helpers.lab, datasets, huggingface_hub as hub;"
        "assert hub.constants.HF_HUB_DISABLE_TELEMETRY and not datasets.config.HF_UPDATE_DOWNLOAD_COUNTS"
    )
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    subprocess.run([*no_network, sys.executable, "-c", script], env=env, check=True)
