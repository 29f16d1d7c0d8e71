"""Tables and figures as notebook outputs that nbval can check."""

import hashlib
import os
import textwrap
from collections.abc import Iterator
from html import escape
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from emo_helpers.files import replacing
from emo_helpers.lab.paths import project_root
from emo_helpers.lab.report import plots
from emo_helpers.metrics import MISSING


def show_table(table: pd.DataFrame, title: str) -> None:
    """Display every row and column: a change in an elided one would go unseen."""
    options = {"float_format": "{:.2f}".format, "na_rep": MISSING}
    with pd.option_context("display.max_colwidth", None):
        text, html = table.to_string(**options), table.to_html(border=0, **options)
    display({"text/plain": f"{title}\n{text}", "text/html": f"<p><b>{escape(title)}</b></p>\n{html}"}, raw=True)


def show_figure(figure: Figure, title: str, path: Path | None) -> None:
    """Display a figure. nbval ignores images, so a hash of what is drawn goes in the text form and in the PNG."""
    drawn = "\n".join(mark for axes in figure.axes for mark in _marks(axes))
    stamp = f"drawing {hashlib.sha256(drawn.encode()).hexdigest()[:12]}"
    figure.suptitle(textwrap.fill(title, int(figure.get_figwidth() * 11)))
    png = BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None, "Comment": stamp})
    pyplot.close(figure)
    if path:
        with replacing(path) as partial:
            partial.write_bytes(png.getvalue())
    display({"image/png": png.getvalue(), "text/plain": f"Figure: {title}\n{stamp}"}, raw=True)


def _marks(axes: Axes) -> Iterator[str]:
    """Yield the words and the data of a plot, to two decimals, leaving out what depends on fonts and layout."""
    if axes.get_label() == "<colorbar>":
        return
    yield from (axes.get_title(), axes.get_xlabel(), axes.get_ylabel(), *(text.get_text() for text in axes.texts))
    data = [line.get_xydata() for line in axes.lines]
    data += [patch.get_patch_transform().transform(patch.get_path().vertices) for patch in axes.patches]
    for collection in axes.collections:
        data += collection.get_segments() if isinstance(collection, LineCollection) else [collection.get_offsets()]
        if (colours := collection.get_array()) is not None:
            data.append(colours)
    for values in data:
        numbers: list[float] = np.ma.filled(np.ma.asarray(values, float), np.nan).ravel().tolist()
        yield " ".join(f"{number:z.2f}" for number in numbers)


class Outputs:
    """A notebook's tables and figures. `mark` goes before each title if the data is not a paper's corpus."""

    def __init__(self, mark: str | None = None) -> None:
        self.mark = mark
        plots.use_style()

    def table(self, table: pd.DataFrame, title: str) -> None:
        """Show a whole table under its title."""
        show_table(table, self._marked(title))

    def figure(self, figure: Figure, name: str, title: str) -> None:
        """Show a figure under its title and, on real data, save it as figures/`name`.png."""
        folder = None if self.mark else Path(os.environ.get("EMO_FIGURES_DIR") or project_root() / "figures")
        show_figure(figure, self._marked(title), folder and folder / f"{name}.png")

    def result(self, table: pd.DataFrame, name: str) -> None:
        """On real data, write results/`name`.csv. nbval cannot see the file, so a hash of it is printed."""
        if not self.mark:
            content = table.to_csv(index=False, lineterminator="\n").encode()
            with replacing(
                Path(os.environ.get("EMO_FIGURES_DIR") or project_root() / "results") / f"{name}.csv"
            ) as partial:
                partial.write_bytes(content)
            print(f"results/{name}.csv: {len(table):,} rows, hash {hashlib.sha256(content).hexdigest()[:12]}")

    def _marked(self, title: str) -> str:
        return f"[{self.mark}] {title}" if self.mark else title
