"""Tables in the README and docs/ that come from results/. `python -m emo_helpers.lab.report.pages` refreshes them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from emo_helpers import metrics
from emo_helpers.lab.paths import project_root
from emo_helpers.lab.report import scorecard

_BLOCK = re.compile(r"(<!-- from (results/\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_WORDS = {
    "triplets": "its recipe",
    "triplets, tuned": "that run, with thresholds from validation",
    "single-pass": "**bundled `fr`**",
    "pipeline, cross-validated": "its pipeline",
    "joint, cross-validated": "**the recipe of the bundled `en`**",
    "without writer, strict": "spans, strict",
    "without writer, relaxed": "spans, relaxed",
}
_LIKE_FOR_LIKE = (
    "English macro-F1 is computed as that paper computes it: the harmonic mean of macro precision and macro recall.\n"
)


def _rows(rows: Iterable[list[str]]) -> str:
    head, *body = rows
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [head, ["---"] * len(head), *body])


def _headlines(table: pd.DataFrame, paper: str) -> Iterator[list[str]]:
    (title, systems, labels), figures = scorecard.HEADLINES[paper], scorecard.headlines(table, paper)
    yield [title, "status", *(_WORDS.get(label, label) for label in labels)]
    yield ["the paper, on its own split", "quoted", *figures.loc[systems[0], "paper_value"].map("{:.2f}".format)]
    for system in systems:
        status, detail = figures.loc[system, ["status", "encoder"]].iloc[0]
        words = f"{_WORDS[system]}, with {detail}" if status == "stand-in" else _WORDS[system]
        yield [words, status, *metrics.with_interval(figures.loc[system])]


def markdown(path: Path) -> str:
    """Write a CSV file as a table or, if it is the scorecard, its headline figures."""
    if path.name == "scorecard.csv":
        table = pd.read_csv(path, dtype={"table": str})
        tables = "\n".join(_rows(_headlines(table, paper)) for paper in scorecard.HEADLINES)
        return f"{tables}\n{_LIKE_FOR_LIKE}".replace(" 0.", " .").replace("[0.", "[.")
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return _rows([list(table), *table.to_numpy().tolist()])


def refreshed() -> dict[Path, str]:
    """Return each page as it should be."""
    root = project_root()
    return {
        page: _BLOCK.sub(lambda block: block[1] + markdown(root / block[2]) + block[3], page.read_text("utf-8"))
        for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]
    }


if __name__ == "__main__":
    for path, text in refreshed().items():
        path.write_text(text, encoding="utf-8")
