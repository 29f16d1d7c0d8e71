"""One colour-blind-safe style, and the plots that several notebooks share."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import font_manager, pyplot
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryLocator
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, LogFormatter

from emo_helpers.lab.runs import Run
from emo_helpers.labels import TASKS
from emo_helpers.metrics import MISSING, OWN

_COLOURS = {"single-pass": "C2", "joint": "C2", "annotator": "grey", "tuned": "C9"}
# Used, where installed, for the characters of a label that DejaVu Sans lacks.
_OTHER_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Segoe UI Emoji", "Symbola")
_INCHES_A_LETTER = 0.07
MOST_WRITTEN_CELLS = 900  # a larger heatmap is only shaded
_NOT_SCORES = ("seed", "stage", "epoch", "step", "loss", "seconds")  # among the columns of a learning curve
LONGEST_LABEL, LONGEST_SIDE = 48, 40  # in characters; in inches


def use_style() -> None:
    """Set the style of every figure."""
    sizes = {"figure.dpi": 90, "savefig.dpi": 90, "figure.titlesize": 11, "figure.constrained_layout.use": True}
    installed = font_manager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in _OTHER_FONTS if name in installed)]
    # A "$" in a label is not a formula. Publishers ask for TrueType fonts (42) in a PDF.
    text = {"font.family": fonts, "text.parse_math": False, "pdf.fonttype": 42}
    sns.set_theme(style="whitegrid", palette="colorblind", font_scale=0.85, rc=sizes | text)


def fit_labels(figure: Figure) -> None:
    """Shorten overlong labels, and enlarge the figure until each label has room."""
    width, height = figure.get_size_inches()
    names = {axes: (_named_ticks(axes.xaxis), _named_ticks(axes.yaxis)) for axes in figure.axes}
    left = _INCHES_A_LETTER * max((len(name) for _, down in names.values() for name in down), default=0)
    for axes, (across, down) in names.items():
        if not (place := axes.get_subplotspec()):
            continue
        rows, columns = place.get_gridspec().get_geometry()
        below = _INCHES_A_LETTER * max(map(len, across), default=0)
        if len(across) * below > width / columns - left - 0.5:
            pyplot.setp(axes.get_xticklabels(), rotation=30, ha="right", rotation_mode="anchor")
        margins = left * (1 if len(axes.get_shared_y_axes().get_siblings(axes)) > 1 else columns)
        width = max(width, margins + columns * max(0.33 * len(across), 1.5))
        height = max(height, rows * (0.2 * len(down) + below / 2 + 0.6) + 0.4)
    figure.set_size_inches(min(width, LONGEST_SIDE), min(height, LONGEST_SIDE))


def _named_ticks(axis: Axis) -> list[str]:
    """Return the labels of an axis that names things, each cut to one line."""
    if axis.get_scale() == "log":  # its default labels are formulas
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(LogFormatter())
    if not isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator):
        return []
    given = [label.get_text() for label in axis.get_ticklabels()]
    half = LONGEST_LABEL // 2
    names = [name if len(name) <= LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}" for name in given]
    if names != given:
        axis.set_ticks(axis.get_ticklocs(), names)
    return names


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
    if values.empty:
        axes.set_title(f"{title}: nothing to draw")
        axes.set_axis_off()
        return
    colours = (values if shade is None else shade).astype(float).fillna(0).to_numpy()
    axes.pcolormesh(colours, cmap="Blues", vmin=0, vmax=top, edgecolors="white", linewidth=0.5)
    counts = np.zeros(values.shape) if support is None else support.reindex_like(values).fillna(0).to_numpy()
    for (i, j), value in np.ndenumerate(values.to_numpy()) if values.size <= MOST_WRITTEN_CELLS else ():
        words = (MISSING if pd.isna(value) else form.format(value)) + f"\nn={counts[i, j]:.0f}" * bool(counts[i, j])
        ink = "white" if colours[i, j] > 0.55 * top else "0.15"
        axes.text(j + 0.5, i + 0.5, words, ha="center", va="center", size=8, color=ink, in_layout=False)
    axes.set_xticks(np.arange(len(values.columns)) + 0.5, list(map(str, values.columns)))
    axes.set_yticks(np.arange(len(values)) + 0.5, list(map(str, values.index)))
    axes.set(title=title, ylim=(len(values), 0), frame_on=False)
    axes.grid(False)


def confusion_matrix(axes: Axes, counts: pd.DataFrame, title: str) -> None:
    """Draw counts shaded by their share of the row. A row with an unknown count is left unshaded."""
    heatmap(axes, counts, title, form="{:.0f}", shade=counts.div(counts.sum(axis=1, skipna=False), axis=0))
    axes.set(xlabel="predicted", ylabel="reference")


def intervals(axes: Axes, scores: pd.DataFrame, paper: pd.Series | None = None, title: str = "") -> None:
    """Draw a dot and its interval for each row of `scores`, and a cross where the paper has a figure."""
    places = np.arange(len(scores))
    axes.hlines(places, scores["ci_low"], scores["ci_high"], color="C0")
    axes.plot(scores["value"], places, "o", color="C0", label="here, with 95% interval")
    _crosses(axes, None if paper is None else paper.reindex(scores.index), places)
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
    _crosses(axes, paper, places)
    names = [str(name).replace("without writer", "spans") for name in paper.index]
    axes.set(yticks=places, yticklabels=names, ylim=(len(paper) - 0.5, -0.5), xlabel="F1", title=title)


def _crosses(axes: Axes, paper: pd.Series | None, places: np.ndarray) -> None:
    if paper is not None and paper.notna().any():
        axes.plot(paper, places, "x", color="C1", mew=2, ms=7, label="paper (quoted, on its own split)")


def legend_below(figure: Figure, columns: int = 4) -> None:
    """Give the figure one legend, for all its panels."""
    keys = {name: key for axes in figure.axes for key, name in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=columns, frameon=False)


def accuracy_by_speed(points: pd.DataFrame) -> Figure:
    """Draw each system's figure against its "sentences a second". One with no interval is quoted."""
    figure, (axes,) = panels(size=(9, 4.6))
    speed, quoted = points["sentences a second"], points["ci_low"].isna()
    axes.vlines(speed, points["ci_low"], points["ci_high"], color="C0")
    axes.plot(speed[~quoted], points["value"][~quoted], "o", color="C0", label="here, with 95% interval")
    axes.plot(speed[quoted], points["value"][quoted], "x", color="C1", mew=2, label="paper (quoted, on its own split)")
    for number, (name, value) in enumerate(points["value"][speed.notna()].items()):
        shift = (0, 12 * (number % 3) + 7) if quoted[name] else (5, -3)  # quoted ones are level, and may be close
        axes.annotate(name, (speed[name], value), xytext=shift, textcoords="offset points", fontsize=7)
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
    tasks = points.melt(["seed", "epoch"], [name for name in points if name not in _NOT_SCORES], "task", "F1").dropna()
    sns.lineplot(tasks, y="F1", hue="task", style="task", markers=True, ax=right, **lines)
    left.set(ylabel="training loss", ylim=(0, None))
    right.set(ylabel="validation macro-F1", ylim=(0, 1))
    return figure


def systems_by_task(
    scores: Mapping[str, pd.DataFrame], paper: pd.DataFrame | None, systems: Mapping[str, Sequence[Run]]
) -> Figure:
    """Draw each system's macro-F1, a panel per task. `paper` is the quoted Table 5, or None on another corpus."""
    tasks = [
        task for task in (*(f"task {letter}" for letter in TASKS), OWN) if any(task in t.index for t in scores.values())
    ]
    figure, axes = panels(1, len(tasks), (4 + 1.5 * len(tasks), 3.8), sharey=True)
    quoted = None if paper is None else paper[paper["metric"] == "f1"].set_index("system")
    for panel, task in zip(axes, tasks, strict=True):
        ours = pd.DataFrame({name: table.loc[task, "f1"] for name, table in scores.items() if task in table.index}).T
        theirs = None if quoted is None else quoted.loc[quoted["label"] == task, "value"]
        intervals(panel, ours.reindex(list(scores)), theirs, task)
    axes[0].set_yticklabels([f"{name} ({systems[name][0].experiment.status})" for name in scores])
    legend_below(figure)
    return figure
