"""One colour-blind-safe style, and the plots that several notebooks share."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from emo_helpers.lab.runs import Run
from emo_helpers.labels import TASKS
from emo_helpers.metrics import MISSING

_COLOURS = {"single-pass": "C2", "joint": "C2", "annotator": "grey", "tuned": "C9"}


def use_style() -> None:
    """Set the style of every figure."""
    sizes = {"figure.dpi": 90, "savefig.dpi": 90, "figure.titlesize": 11, "figure.constrained_layout.use": True}
    sns.set_theme(style="whitegrid", palette="colorblind", font="DejaVu Sans", font_scale=0.85, rc=sizes)


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (9, 4), **options: object
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its axes, as a flat list."""
    figure = pyplot.figure(figsize=size)
    return figure, list(np.ravel(figure.subplots(rows, columns, **options)))  # type: ignore[call-overload]


def heatmap(
    axes: Axes,
    values: pd.DataFrame,
    title: str,
    *,
    form: str = "{:.2f}",
    top: float = 1.0,
    shade: pd.DataFrame | None = None,
    support: pd.DataFrame | None = None,
) -> None:
    """Write `values` in a grid shaded from 0 to `top`, by `shade` if given, with each `support` beneath."""
    words = values.map(lambda value: MISSING if pd.isna(value) else form.format(value))
    if support is not None:
        words += support.map(lambda n: f"\nn={n}" if n else "")
    colours = (values if shade is None else shade).fillna(0)
    options = {"cmap": "Blues", "cbar": False, "linewidths": 0.5, "annot_kws": {"size": 8}}
    sns.heatmap(colours, annot=words, fmt="", vmin=0, vmax=top, xticklabels=True, yticklabels=True, ax=axes, **options)
    axes.set(title=title, xlabel="", ylabel="")
    axes.tick_params(rotation=0)
    if len(values.columns) > 4:
        pyplot.setp(axes.get_xticklabels(), rotation=30, ha="right", rotation_mode="anchor")


def confusion_matrix(axes: Axes, counts: pd.DataFrame, title: str) -> None:
    """Draw counts shaded by their share of the row. A row with an unknown count is left unshaded."""
    heatmap(axes, counts, title, form="{:.0f}", shade=counts.div(counts.sum(axis=1, skipna=False), axis=0))
    axes.set(xlabel="predicted", ylabel="reference")


def intervals(axes: Axes, scores: pd.DataFrame, paper: pd.Series, title: str = "") -> None:
    """Draw a dot and its interval for each row of `scores`, and a cross for the paper's figure."""
    places = np.arange(len(scores))
    axes.hlines(places, scores["ci_low"], scores["ci_high"], color="C0")
    axes.plot(scores["value"], places, "o", color="C0", label="here, with 95% interval")
    axes.plot(paper.reindex(scores.index), places, "x", color="C1", mew=2, label="paper (quoted, on its own split)")
    axes.set(yticks=places, yticklabels=scores.index, ylim=(len(scores) - 0.5, -0.5), xlim=(-0.03, 1), xlabel="F1")
    axes.set_title(title)


def compared(scores: Mapping[str, pd.DataFrame], paper: pd.Series, axes: Axes, title: str = "") -> None:
    """Draw several systems' figures for the labels of `paper`, each with its interval, and a cross for the paper's.

    A system's colour follows from its name: ours are green, and people grey.
    """
    places = np.arange(len(paper))
    for i, (name, table) in enumerate(scores.items()):
        rows, heights = table.reindex(paper.index), places + 0.6 * (i + 0.5) / len(scores) - 0.3
        colour = next((colour for word, colour in _COLOURS.items() if word in name), "C0")
        axes.hlines(heights, rows["ci_low"], rows["ci_high"], color=colour)
        axes.plot(rows["value"], heights, "osD^v"[i % 5], color=colour, ms=5, label=name)
    axes.plot(paper, places, "x", color="C1", mew=2, ms=8, label="paper (quoted, on its own split)")
    names = [name.replace("without writer", "spans") for name in paper.index]
    axes.set(yticks=places, yticklabels=names, ylim=(len(paper) - 0.5, -0.5), xlabel="F1", title=title)


def legend_below(figure: Figure, columns: int = 4) -> None:
    """Give the figure one legend, from its first panel."""
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=columns, frameon=False)


def accuracy_by_speed(points: pd.DataFrame) -> Figure:
    """Draw each system's figure against its "sentences a second". One with no interval is quoted."""
    figure, (axes,) = panels(size=(9, 4.6))
    speed, quoted = points["sentences a second"], points["ci_low"].isna()
    axes.vlines(speed, points["ci_low"], points["ci_high"], color="C0")
    axes.plot(speed[~quoted], points["value"][~quoted], "o", color="C0", label="here, with 95% interval")
    axes.plot(speed[quoted], points["value"][quoted], "x", color="C1", mew=2, label="paper (quoted, on its own split)")
    for name, value in points["value"][speed.notna()].items():
        words, shift, side = (name.replace(" ", "\n", 2), (0, 8), "center") if quoted[name] else (name, (5, -3), "left")
        if name.endswith("teacher"):  # close to its student
            shift, side = (0, -26), "center"
        axes.annotate(words, (speed[name], value), xytext=shift, textcoords="offset points", fontsize=7, ha=side)
    axes.set(xscale="log", xlabel="sentences a second", ylabel="mean macro-F1 of tasks A to D")
    axes.margins(x=0.15, y=0.15)
    legend_below(figure)
    return figure


def curve_points(runs: Sequence[Run]) -> pd.DataFrame:
    """Return the learning curves of all seeds in one table."""
    return pd.concat([pd.DataFrame(run.curve).assign(seed=run.seed) for run in runs], ignore_index=True)


def learning_curves(points: pd.DataFrame) -> Figure:
    """Draw training loss and validation macro-F1 against the epoch, a line per seed."""
    figure, (left, right) = panels(1, 2, (9, 3.6), sharex=True)
    lines = {"units": "seed", "estimator": None, "x": "epoch"}
    stages = points.assign(stage=points["stage"].map({1: "first (task A)", 2: "second (fresh head)"}))
    sns.lineplot(stages, y="loss", hue="stage", style="stage", ax=left, **lines)
    tasks = points.melt(["seed", "epoch"], [task for task in TASKS if task in points], "task", "F1").dropna()
    sns.lineplot(tasks, y="F1", hue="task", style="task", markers=True, ax=right, **lines)
    left.set(ylabel="training loss", ylim=(0, None))
    right.set(ylabel="validation macro-F1", ylim=(0, 1))
    return figure


def systems_by_task(
    scores: Mapping[str, pd.DataFrame], paper: pd.DataFrame, systems: Mapping[str, Sequence[Run]]
) -> Figure:
    """Draw each system's macro-F1, a panel per task. `paper` is the quoted Table 5."""
    figure, axes = panels(1, len(TASKS), (10, 3.8), sharey=True)
    for panel, task in zip(axes, (f"task {letter}" for letter in TASKS), strict=True):
        ours = pd.DataFrame({name: table.loc[task, "f1"] for name, table in scores.items() if task in table.index}).T
        theirs = paper[(paper["label"] == task) & (paper["metric"] == "f1")].set_index("system")["value"]
        intervals(panel, ours.reindex(list(scores)), theirs, task)
    axes[0].set_yticklabels([f"{name} ({systems[name][0].experiment.status})" for name in scores])
    legend_below(figure)
    return figure
