"""Measuring a process, and storing a table."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from emo_helpers.lab.paths import output_dir, project_root, publishing


def measure(command: Sequence[str | Path]) -> tuple[float, float]:
    """Run a command, and return its seconds from start to exit and its peak memory in MB (on Linux)."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def store(table: pd.DataFrame, name: str) -> None:
    """Print a table, and write it to runs/benchmarks/ or, when publishing, to results/benchmarks/."""
    path = (project_root() / "results" if publishing() else output_dir()) / "benchmarks" / f"{name}.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, index=False)
    print(table.to_string(index=False))
