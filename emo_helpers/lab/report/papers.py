"""The papers' own figures, and tables that set ours beside them."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import pandas as pd

from emo_helpers import metrics
from emo_helpers.lab.data.sentences import label_columns
from emo_helpers.lab.identity import OWN_CORPUS
from emo_helpers.lab.runs import Run, describe
from emo_helpers.metrics import MISSING, with_interval

ETIENNE, WEGGE = "etienne2024", "wegge2023"
_HEADINGS = {"recall": "R", "precision": "P", "f1": "F1"}


@cache
def figures() -> pd.DataFrame:
    """Return every figure of both papers."""
    with files(__package__).joinpath("papers.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file, dtype={"table": str})


def quoted(table: str, paper: str = ETIENNE) -> pd.DataFrame:
    """Return one table as printed: `system`, `label`, `metric`, `value`, and a `note` on slips."""
    return figures().query("paper == @paper and table == @table").drop(columns=["paper", "table"])


def grid(table: str, system: str, paper: str = ETIENNE) -> pd.DataFrame:
    """Return one system's figures in a table, a row per label and a column per metric, in the paper's order."""
    rows = quoted(table, paper).query("system == @system")
    wide = rows.pivot(index="label", columns="metric", values="value")
    return wide.reindex(index=rows["label"].unique(), columns=rows["metric"].unique()).rename_axis(
        index=None, columns=None
    )


def beside(
    scores: pd.DataFrame, table: str, system: str, labels: Sequence[str], paper: str = ETIENNE, *, quote: bool = True
) -> pd.DataFrame:
    """Set our recall, precision and F1 for `labels` beside the paper's figures for `system`, or without them."""
    labels = [label for label in labels if label in scores.index]
    ours = with_interval(scores).unstack().loc[labels, list(metrics.METRICS)]
    parts = {"here": ours.rename(columns=_HEADINGS)}
    if quote:
        theirs = grid(table, system, paper).reindex(index=labels, columns=list(metrics.METRICS))
        parts["paper (quoted)"] = theirs.rename(columns=_HEADINGS)
    parts["here"].insert(0, "support", scores["support"].groupby("label").first())
    return pd.concat(parts, axis=1).rename_axis(index=None, columns=[None, None])


def f1_table(scores: Mapping[str, pd.DataFrame], labels: Sequence[str], *, signed: bool = False) -> pd.DataFrame:
    """Write out F1 with its interval: a row per system, a column for each of `labels`."""
    written = {name: with_interval(table.xs("f1", level="metric"), signed=signed) for name, table in scores.items()}
    return pd.DataFrame(written).reindex(labels).fillna(MISSING).T.rename_axis(columns=None)


def table_5(rows: pd.DataFrame, systems: Mapping[str, Sequence[Run]], also: Sequence[str] = ()) -> pd.DataFrame:
    """Return macro figures by task and system. Systems in `also` that were not run here are quoted alone.

    Nothing is quoted beside runs on a reader's own corpus.
    """
    quote = all(runs[0].experiment.status != OWN_CORPUS for runs in systems.values())
    tasks = [*metrics.means_of(label_columns(rows)), metrics.PRESENT]
    parts = {}
    for title, runs in systems.items():
        scores = metrics.score(rows, [run.decisions(rows) for run in runs], metrics.means_of(runs[0].scores))
        parts[title] = beside(scores, "5", runs[0].experiment.system.removesuffix("-ABCD"), tasks, quote=quote)
        parts[title] = parts[title].drop(columns=("here", "support"))
        parts[title]["here", "status"] = runs[0].experiment.status
    for system in (name for name in also if quote and name not in systems):
        parts[system] = pd.concat({"paper (quoted)": grid("5", system).rename(columns=_HEADINGS)}, axis=1)
        parts[system]["here", "status"] = "quoted"
    table = pd.concat(parts).swaplevel().sort_index(level=0, sort_remaining=False, kind="stable")
    ours = table["here"].fillna(MISSING)
    return pd.concat({"here": ours, "paper (quoted)": table["paper (quoted)"]}, axis=1) if quote else ours


def provenance(systems: Mapping[str, Sequence[Run]]) -> pd.DataFrame:
    """Return what each system's figures are, and the name under which its runs are stored."""
    return pd.DataFrame(
        [(describe(runs), runs[0].experiment.name, (runs[0].revision or MISSING)[:7]) for runs in systems.values()],
        index=list(systems),
        columns=["what it is", "run", "encoder revision"],
    )


def stand_ins(systems: Mapping[str, Sequence[Run]]) -> str:
    """Say, for a title, which encoder and budget each stand-in has."""
    by_detail: dict[str, list[str]] = {}
    for name, runs in systems.items():
        if runs[0].experiment.status == "stand-in":
            by_detail.setdefault(runs[0].experiment.detail, []).append(name)
    return " ".join(f"Stand-in for {', '.join(names)}: {detail}." for detail, names in by_detail.items())
