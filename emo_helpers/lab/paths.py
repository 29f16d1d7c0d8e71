"""Where the project, its downloads and its checkpoints are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from emo_helpers.errors import EmoError

PUBLISH = "EMO_PUBLISH"


def project_root() -> Path:
    """Return the checkout: the one the package is installed from, else the one around the working directory."""
    for folder in (Path(__file__).resolve().parents[2], Path.cwd(), *Path.cwd().parents):
        if (folder / "notebooks").is_dir() and (folder / "emo_helpers").is_dir():
            return folder
    raise EmoError("The notebooks were not found. Run this inside a clone of the emo_helpers repository.")


def cache_dir() -> Path:
    """Return `EMO_CACHE_DIR`, or the user's cache folder."""
    return Path(os.environ.get("EMO_CACHE_DIR") or user_cache_path("emo_helpers")).expanduser()


def publishing() -> bool:
    """Say whether this is `make notebooks`, which alone writes to figures/ and results/."""
    return os.environ.get(PUBLISH) == "1"


def output_dir() -> Path:
    """Return where a reader's own notebooks, runs and figures go: `EMO_OUTPUT_DIR`, or runs/ in the checkout."""
    return Path(os.environ.get("EMO_OUTPUT_DIR") or project_root() / "runs")
