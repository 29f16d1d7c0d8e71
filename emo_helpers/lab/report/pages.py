"""Tables in the README and docs/ that come from results/. `python -m emo_helpers.lab.report.pages` refreshes them."""

import re
from pathlib import Path

import pandas as pd

from emo_helpers.lab.paths import project_root
from emo_helpers.lab.report import scorecard

_BLOCK = re.compile(r"(<!-- from (results/\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _markdown(path: Path) -> str:
    if path.name == "scorecard.csv":
        return scorecard.readme_tables(path)
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    rows = [list(table), ["---"] * len(table.columns), *table.to_numpy().tolist()]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)


def refreshed() -> dict[Path, str]:
    """Return each page as it should be."""
    root = project_root()
    return {
        page: _BLOCK.sub(lambda block: block[1] + _markdown(root / block[2]) + block[3], page.read_text("utf-8"))
        for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]
    }


if __name__ == "__main__":
    for path, text in refreshed().items():
        path.write_text(text, encoding="utf-8")
