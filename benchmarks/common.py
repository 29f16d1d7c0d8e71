"""Measuring a process, and storing a table with the machine that it comes from."""

import os
import platform
import re
import subprocess
import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from emo_helpers.annotator.folder import usable_cores
from emo_helpers.lab.paths import output_dir, project_root, publishing

ROWS, SHORT = 10_000, (10, 45)  # a sheet of short rows, and their length in characters


def measure(command: Sequence[str | Path]) -> tuple[float, float]:
    """Run a command, and return its seconds from start to exit and its peak memory in MB (on Linux)."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def store(table: pd.DataFrame, name: str, *, timed: bool = True) -> None:
    """Print a table, and write it to runs/benchmarks/ or, when publishing, to results/benchmarks/."""
    path = (project_root() / "results" if publishing() else output_dir()) / "benchmarks" / f"{name}.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, index=False)
    print(table.to_string(index=False))
    if timed:
        listed, rows = path.with_name("machines.csv"), [pd.DataFrame([{"table": name, **_machine()}])]
        rows += [pd.read_csv(listed, dtype=str)] if listed.exists() else []
        pd.concat(rows).drop_duplicates("table").sort_values("table").to_csv(listed, index=False)


def _machine() -> dict[str, object]:
    """Describe the processor. Only Linux tells which instructions it has."""
    about = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    name = re.search(r"model name\s*: (.*)", about)
    return {
        "release": version("emo-helpers"),
        "processor": name[1] if name else platform.processor() or platform.machine(),
        "cores": usable_cores(),
        "VNNI": "yes" if "vnni" in about else "no" if about else "unknown",
    }
