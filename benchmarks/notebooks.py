"""Each notebook under the quick profile, from process start to exit."""

import json
import sys
from pathlib import Path

import pandas as pd

from benchmarks.common import measure, store
from emo_helpers.lab.paths import project_root

if __name__ == "__main__":
    emo = Path(sys.executable).with_name("emo")
    paths = sorted((project_root() / "notebooks").glob("[0-9]*.ipynb"))
    seconds = [round(measure([emo, "run", path, *sys.argv[1:]])[0]) for path in paths]
    links = [f"[{path.stem}](notebooks/{path.name})" for path in paths]
    titles = [json.loads(path.read_text("utf-8"))["cells"][0]["source"][0].partition("·")[2].strip() for path in paths]
    store(pd.DataFrame({"notebook": links, "question": titles, "seconds": seconds}), "notebooks")
