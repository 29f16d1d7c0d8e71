"""What nbval needs in order to check these notebooks in full."""

import os
from tempfile import TemporaryDirectory

import pytest
from nbval.plugin import IPyNbCell

from emo_helpers.lab import paths
from emo_helpers.lab.data import emotexttokids, glozz, sources, xenvent
from emo_helpers.lab.etienne import lexicons

# A notebook that holds these words cannot give its stored outputs without these data.
NEEDS = {
    "Workspace(": emotexttokids.FOLDER,
    "lab.units(": glozz.FILE,
    "lab.events": xenvent.FILE,
    "lexicons.emotaix(": lexicons.EMOTAIX,
    "lexicons.feel(": lexicons.FEEL,
}
SCRATCH = pytest.StashKey()


def pytest_configure(config):
    config.stash[SCRATCH] = TemporaryDirectory()
    config.add_cleanup(config.stash[SCRATCH].cleanup)


def pytest_runtest_setup(item):
    if not isinstance(item, IPyNbCell):
        return
    # nbval runs such a cell, compares nothing, and passes.
    if item.cell.execution_count is None and item.cell.source.strip():
        pytest.fail(
            "This cell has no stored output. `make notebooks` stores it.", pytrace=False
        )
    code = "\n".join(
        cell.source for cell in item.parent.nb.cells if cell.cell_type == "code"
    )
    for words, name in NEEDS.items():
        if words in code and (reason := sources.absence(name)):
            pytest.skip(reason)
    # Progress bars depend on the machine's speed, and are not stored.
    item.parent.skip_compare = (*item.parent.skip_compare, "stderr")
    # The kernel, not yet started, inherits these. It neither sees nor changes the reader's runs/, nor publishes.
    os.environ["EMO_OUTPUT_DIR"] = f"{item.config.stash[SCRATCH].name}/{item.path.stem}"
    os.environ.pop(paths.PUBLISH, None)
