"""A notebook's tables and figures: shown so that nbval can check them, and saved for use in a report."""

import json
import os
import re
import textwrap
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from pandas.api.types import is_list_like

from emo_helpers.files import replacing
from emo_helpers.lab import paths
from emo_helpers.lab.identity import digest
from emo_helpers.lab.report import latex, plots
from emo_helpers.metrics import MISSING
from emo_helpers.reports import spreadsheets
from emo_helpers.reports.display import NO_FORMULAS

SAMPLE_DATA = "sample data"
_TWO_DECIMALS = "{:.2f}".format


class Outputs:
    """Shows a notebook's tables and figures, and saves them in `saved_in`.

    `mark` goes before each title if the data is not a paper's corpus. With a `mark`, or a `variant` such as a profile,
    files go to a folder of their own.
    """

    def __init__(self, mark: str | None = None, variant: str = "") -> None:
        self.mark, self.variant = mark, variant
        self._notebook = _notebook_name()
        self._turns: Counter[tuple[str, object]] = Counter()
        self._makers: dict[str, list[object]] = defaultdict(list)
        self._published: set[Path] = set()
        plots.use_style()

    @property
    def saved_in(self) -> Path:
        """The folder of this notebook's files, such as runs/03_baselines/ or runs/03_baselines/sample-data/."""
        parts = [_slug(words) for words in (self.mark, self.variant) if words]
        return paths.output_dir() / self._notebook / "-".join(parts)

    def table(self, table: pd.DataFrame, title: str, name: str | None = None) -> None:
        """Show every row and column, and save them as CSV and LaTeX: under `name`, or the title's first clause."""
        options = {"float_format": _TWO_DECIMALS, "na_rep": MISSING}
        with pd.option_context("display.max_colwidth", None):
            text, html = table.to_string(**options), table.to_html(border=0, **options)
        marked = self._marked(title)
        html = f'<div class="{NO_FORMULAS}"><p><b>{escape(marked)}</b></p>\n{html}</div>'
        display({"text/plain": f"{marked}\n{text}", "text/html": html}, raw=True)
        clause = re.split(r"[:.] ", re.sub(r"^(Table \w+)[:.]", r"\1", title))[0]
        self._save_table(table, _safe(name) if name else _slug(clause) or "table", marked)

    def figure(self, figure: Figure, name: str, title: str) -> None:
        """Show a figure under its title. Save it so as a PNG, and without the title as a PDF."""
        title = self._marked(title)
        # nbval ignores images, so a hash of what is drawn goes in the text form and in the PNG.
        stamp = "drawing " + digest("\n".join(mark for axes in figure.axes for mark in _marks(axes)))
        plots.fit_labels(figure)
        heading = figure.suptitle(textwrap.fill(title, int(figure.get_figwidth() * 11)))
        png, pdf = BytesIO(), BytesIO()
        figure.savefig(png, format="png", metadata={"Software": None, "Comment": stamp})
        heading.set(visible=False, in_layout=False)
        if self.mark == SAMPLE_DATA:  # must never pass for a result
            figure.supxlabel(SAMPLE_DATA, x=1, ha="right", size=7, color="grey")
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        pyplot.close(figure)
        display({"image/png": png.getvalue(), "text/plain": f"Figure: {title}\n{stamp}"}, raw=True)
        self._save(_safe(name), png=png.getvalue(), pdf=pdf.getvalue())
        self._publish(f"figures/{_safe(name)}.png", png.getvalue())

    def result(self, table: pd.DataFrame, name: str) -> None:
        """Save a table that is too long to show, and publish it in results/. For nbval, a hash of it is printed."""
        content = table.to_csv(index=False, lineterminator="\n")
        self._save_table(table.reset_index(drop=True), _safe(name), self._marked(name))
        self._publish(f"results/{_safe(name)}.csv", content.encode())
        print(self._marked(f"{name}.csv: {len(table):,} rows, hash {digest(content)}"))

    def _marked(self, title: str) -> str:
        return f"[{self.mark}] {title}" if self.mark else title

    def _save_table(self, table: pd.DataFrame, stem: str, title: str) -> None:
        heads, rows, stubs = _cells(table)
        csv = BytesIO()
        spreadsheets.write_csv([[" / ".join(filter(None, head)) for head in zip(*heads, strict=True)], *rows], csv)
        tex = latex.table(heads, [list(map(_as_shown, row)) for row in rows], stubs, title)
        self._save(stem, csv=csv.getvalue(), tex=tex.encode())

    def _save(self, stem: str, **contents: bytes) -> None:
        """Number a second output of the same name. A cell that is run again in JupyterLab replaces its own."""
        shell, kind = get_ipython(), f"{stem.casefold()}.{min(contents)}"
        execution = shell and shell.execution_count
        cell = getattr(shell, "parent_header", {}).get("metadata", {}).get("cellId", execution)
        self._turns[kind, execution] += 1
        maker, makers = (cell, self._turns[kind, execution]), self._makers[kind]
        if maker not in makers:
            makers.append(maker)
        number = f"_{makers.index(maker) + 1}" if makers.index(maker) else ""
        for suffix, content in contents.items():
            _write(self.saved_in / f"{stem}{number}.{suffix}", content)

    def _publish(self, name: str, content: bytes) -> None:
        """Write a tracked file, and drop the figures that this notebook drew before and has not drawn now."""
        if paths.publishing() and not self.mark:
            path = paths.project_root() / name
            _write(path, content)
            self._published.add(path)
            if number := re.match(r"\d\d_", path.name):
                for stale in set(path.parent.glob(f"{number[0]}*.png")) - self._published:
                    stale.unlink()


def _notebook_name() -> str:
    """Name the running notebook. JupyterLab and `emo run` tell it; under plain papermill it is known by its cells."""
    if (session := Path(os.environ.get("JPY_SESSION_NAME", ""))).suffix == ".ipynb":
        return _safe(session.stem)
    history = shell.user_ns["In"] if (shell := get_ipython()) else []
    ran = {source.strip() for source in history if source and not source.startswith("# Parameters\n")}
    for path in sorted((paths.project_root() / "notebooks").glob("[0-9]*.ipynb")) if ran else ():
        if ran <= {"".join(cell["source"]).strip() for cell in json.loads(path.read_bytes())["cells"]}:
            return _safe(path.stem)
    return f"notebook-{digest(str(sorted(ran)))[:6]}"


def _cells(table: pd.DataFrame) -> tuple[list[list[str]], list[list[Any]], int]:
    """Return a row of headings per level, the rows (None where missing), and how many columns name the rows."""
    numbered = isinstance(table.index, pd.RangeIndex) and table.index.name is None
    stubs = [] if numbered else ["" if name is None else str(name) for name in table.index.names]
    levels = range(table.columns.nlevels)
    heads = [[""] * len(stubs) + list(map(str, table.columns.get_level_values(level))) for level in levels]
    heads[-1][: len(stubs)] = stubs
    names = table.index.to_frame().to_numpy(object)[:, : len(stubs)]
    cells = np.hstack([names, table.astype(object).to_numpy()])
    rows = [[str(cell) if is_list_like(cell) else None if pd.isna(cell) else cell for cell in row] for row in cells]
    return heads, rows, len(stubs)


def _as_shown(cell: Any) -> str:
    return MISSING if cell is None else _TWO_DECIMALS(cell) if isinstance(cell, float | np.floating) else str(cell)


def _safe(name: str) -> str:
    """Make a file name that every system accepts."""
    return re.sub(r"[^\w+-]+", "-", name).strip("-")


def _slug(words: str) -> str:
    """Write words in lower case without accents, joined by hyphens. Of many, keep the first."""
    plain = "".join(sign for sign in unicodedata.normalize("NFKD", words.lower()) if not unicodedata.combining(sign))
    slug = "-".join(re.findall(r"[^\W_]+", plain)).encode()
    return slug[:64].decode(errors="ignore").rsplit("-", len(slug) > 64)[0]


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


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
