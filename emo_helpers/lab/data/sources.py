"""Where corpora come from: the folder that `EMO_DATA_DIR` names, or a cache that is filled once by download."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from urllib.request import urlopen

from emo_helpers.errors import EmoError, UnavailableError
from emo_helpers.files import replacing
from emo_helpers.lab.paths import cache_dir, project_root


def data_dir() -> Path:
    """Return the folder of corpora. A relative `EMO_DATA_DIR` is tried from here, then from the checkout."""
    named = os.environ.get("EMO_DATA_DIR")
    if not named:
        return cache_dir() / "data"
    folder = Path(named).expanduser()
    return folder.resolve() if folder.is_absolute() or folder.exists() else (project_root() / folder).resolve()


def obtain(name: str, origin: str, download: Callable[[Path], None]) -> Path:
    """Return the path of `name` in the folder of corpora. Only the cache is ever downloaded into."""
    path = data_dir() / name
    if path.exists():
        return path
    if os.environ.get("EMO_DATA_DIR"):
        raise UnavailableError(
            f"There is no {name} in EMO_DATA_DIR ({path.parent}). Put it there (docs/data.md gives the layout), "
            f"or unset EMO_DATA_DIR to have it downloaded from {origin}."
        )
    try:
        download(path)
    except Exception as error:  # each client library has errors of its own
        raise UnavailableError(
            f"{name} could not be downloaded from {origin} ({error}). Check your connection, "
            "or set EMO_DATA_DIR to a folder that holds it (docs/data.md gives the layout)."
        ) from error
    return path


def local(name: str) -> Path:
    """Return the path of a file that has no address to download it from."""
    if reason := absence(name):
        raise UnavailableError(f"There is {reason}.")
    return data_dir() / name


def download_file(url: str, path: Path) -> None:
    """Download `url` to `path`, leaving nothing behind if the transfer is cut."""
    with urlopen(url, timeout=30) as response, replacing(path) as partial, partial.open("wb") as file:
        shutil.copyfileobj(response, file)
        if response.length:
            raise OSError(f"the transfer stopped {response.length} bytes short")


def damaged(path: Path, problem: str) -> EmoError:
    """Return the error for a copy that is cut or changed."""
    if os.environ.get("EMO_DATA_DIR"):
        remedy = "Replace it with a whole copy, or unset EMO_DATA_DIR to have it downloaded."
    else:
        remedy = "Delete it to have it downloaded again, or set EMO_DATA_DIR to a folder with a whole copy."
    return EmoError(f"{path} is cut or changed: {problem}. {remedy}")


def absence(name: str) -> str | None:
    """Say why `name` is not at hand, without downloading it. Return None if it is."""
    return None if (data_dir() / name).exists() else f"no {name} here: docs/data.md says how to get it"
