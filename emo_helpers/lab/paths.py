"""Where the project, its downloads and its checkpoints are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from emo_helpers.errors import EmoError


def project_root() -> Path:
    """Return the checkout: the one the package is installed from, else the one around the working directory."""
    for folder in (Path(__file__).resolve().parents[2], Path.cwd(), *Path.cwd().parents):
        if (folder / "notebooks").is_dir() and (folder / "emo_helpers").is_dir():
            return folder
    raise EmoError("The notebooks were not found. Run this inside a clone of the emo_helpers repository.")


def cache_dir() -> Path:
    """Return `EMO_CACHE_DIR`, or the user's cache folder."""
    return Path(os.environ.get("EMO_CACHE_DIR") or user_cache_path("emo_helpers")).expanduser()
