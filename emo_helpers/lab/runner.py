"""Execute notebooks with papermill."""

import ast
import logging
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from emo_helpers.errors import EmoError, UnavailableError
from emo_helpers.files import replacing
from emo_helpers.lab import parameters
from emo_helpers.lab.data import emotexttokids, own, xenvent
from emo_helpers.lab.paths import PUBLISH, output_dir, project_root

_NAMES = ("corpus", "file", "text_column", "document_column", "worksheet")  # text, even if it reads like a number


def choose(names: Sequence[str]) -> list[Path]:
    """Return the notebooks named by path, name or number; all of them if none is named."""
    notebooks = sorted((project_root() / "notebooks").glob("[0-9]*.ipynb"))
    chosen = []
    for name in names:
        matches = [path for path in notebooks if name in (path.name, path.stem) or name.zfill(2) == path.name[:2]]
        if name.endswith(".ipynb") and Path(name).is_file():
            matches = [Path(name).resolve()]
        if not matches:
            raise EmoError(f"There is no notebook {name!r}. Choose from: {', '.join(p.stem for p in notebooks)}.")
        chosen += matches
    return chosen or notebooks


def declared(notebook: Path) -> list[str]:
    """Return the names in a notebook's parameters cell."""
    try:
        cells = [cell for cell in nbformat.read(notebook, 4).cells if "parameters" in cell.metadata.get("tags", ())]
        return [name for cell in cells for name in parameters.assigned(cell.source)]
    except (ValueError, SyntaxError) as error:
        raise EmoError(f"{notebook.name} cannot be read: {error}") from error


def run(
    names: Sequence[str], profile: str | None, given: dict[str, str], *, or_sample: bool = False, store: bool = False
) -> None:
    """Execute notebooks in order into runs/, each with those of the `given` parameters that it has."""
    notebooks = {path: declared(path) for path in choose(names)}
    if "corpus" in given and not names:
        notebooks = {path: known for path, known in notebooks.items() if "corpus" in known}
    parameters.refuse_unknown(given, {name for known in notebooks.values() for name in known})
    values: dict[str, Any] = {name: value if name in _NAMES else _literal(value) for name, value in given.items()}
    if profile and values.get("profile", profile) != profile:
        raise EmoError("--profile and -p profile name different profiles. Give one.")
    profile = values.get("profile", profile)
    parameters.choice("profile", profile or "quick", parameters.PROFILES)
    if store and (given or profile not in (None, "quick")):
        raise EmoError("--store keeps quick runs with default parameters only. Leave out --profile and -p.")
    with_data = [path for path in notebooks if "Workspace(" in path.read_text("utf-8")]
    if values.get("corpus"):
        values["corpus"] = str(Path(values["corpus"]).expanduser().absolute())
        sheet = own.load(values["corpus"], **{name: values[name] for name in own.PARAMETERS if name in values})
        print(*sheet.remarks, sep="\n")
        with_data = [path for path in with_data if "corpus" not in notebooks[path]]
    values["profile"] = _checked_profile(profile, with_data, or_sample=or_sample and not store)
    for notebook, known in notebooks.items():
        output = output_dir().resolve() / notebook.name
        if output == notebook:
            raise EmoError(f"{notebook} would be overwritten by its own run. Copy it out of runs/ first.")
        os.environ[PUBLISH] = "1" if store else ""  # which the kernel inherits
        os.environ["JPY_SESSION_NAME"] = notebook.name  # as JupyterLab does; it names the folder of figures
        try:
            execute(notebook, output, {} if store else {name: values[name] for name in known if name in values})
        finally:
            del os.environ[PUBLISH], os.environ["JPY_SESSION_NAME"]
        if store:
            store_outputs(output, notebook)
    print(f"Profile {values['profile']}: the executed notebooks are in {output_dir()}")


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _checked_profile(profile: str | None, notebooks: Sequence[Path], *, or_sample: bool) -> str:
    """Make sure of the corpora before any notebook starts."""
    chosen = profile or "quick"
    if chosen != "sample" and notebooks:
        try:
            emotexttokids.load()
            if any("lab.events" in path.read_text("utf-8") for path in notebooks):
                xenvent.load()
        except UnavailableError as error:
            if profile or not or_sample:
                raise UnavailableError(f"{error} `--profile sample` needs no corpus.") from error
            print(f"{error}\nRunning the sample profile instead: its figures are sample data, not the paper's.")
            return "sample"
    return chosen


def execute(notebook: Path, output: Path, values: dict[str, Any]) -> None:
    """Execute one notebook into `output`, passing its progress bars on to the terminal."""
    print(f"{notebook.stem} ...", flush=True)
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    output.parent.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    try:
        papermill.execute_notebook(
            notebook,
            output,
            values,
            kernel_name="python3",
            progress_bar=False,
            stderr_file=sys.stderr,
            shutdown_kernel="immediate",
            config=Config(KernelManager={"transport_encryption": "auto"}),
        )
    except (papermill.PapermillExecutionError, DeadKernelError) as error:
        if isinstance(error, DeadKernelError):
            # The kernel may die before it numbers the cell, so count those that papermill started.
            code = [cell for cell in nbformat.read(output, 4).cells if cell.cell_type == "code"]
            cell = sum(bool(cell.metadata["papermill"]["start_time"]) for cell in code)
            cause = "the kernel died, perhaps for want of memory"
        else:
            cell, cause = error.exec_count, f"{error.ename}: {error.evalue}"
        raise EmoError(f"{notebook.name} failed in cell [{cell}]: {cause}\nWhat had finished is in {output}") from error
    print(f"{notebook.stem} done in {time.monotonic() - started:.0f} s", flush=True)


def store_outputs(executed: Path, notebook: Path) -> None:
    """Replace a notebook by its executed copy, less timestamps, paths and progress bars."""
    stored = nbformat.read(executed, 4)
    stored.metadata = {"kernelspec": stored.metadata["kernelspec"], "language_info": {"name": "python"}}
    for cell in stored.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    with replacing(notebook) as partial:
        nbformat.write(nbformat.from_dict(stored), partial)
