"""Where the project, its downloads and its checkpoints are, and how files are written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
