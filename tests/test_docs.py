import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from emo_helpers.lab.data import written
from emo_helpers.lab.report import pages, papers, scorecard


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/usage.md", "docs/files.md", "docs/adapting.md", "docs/training.md", "docs/characters.md"],
)
def test_a_pages_examples_run(page, root, tmp_path, python):
    (tmp_path / "essays").mkdir()
    for name in ("story.txt", "essays/first.md"):
        (tmp_path / name).write_text("Léa sanglote. Son frère la console.", encoding="utf-8")
    written.load("sample")[0][["sentence", "joy", "fear"]].to_csv(tmp_path / "labels.csv", index=False)
    text = (root / page).read_text("utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    commands = re.findall(r"^(?:echo .*\| )?emo (?:annotate|profile|evaluate|train) .*", text, re.MULTILINE)
    assert code or commands
    finished = python("-c", code, cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in commands:
        subprocess.run(command, shell=True, check=True, cwd=tmp_path, env=os.environ | {"PATH": path})


def test_links_between_pages_lead_somewhere(root):
    files = [root / "README.md", *root.glob("docs/*.md"), *root.glob("notebooks/*.ipynb")]
    links = [
        (page, link) for page in files for link in re.findall(r"\]\((?!http)([\w./-]+)[#)]", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_pages_tables_are_those_of_results(root):
    refreshed = pages.refreshed()
    assert pages.markdown(root / "results/scorecard.csv") in refreshed[root / "README.md"]
    assert [page.name for page, text in refreshed.items() if page.read_text("utf-8") != text] == []


def test_the_scorecard_is_the_one_that_its_notebook_computes(root):
    content = (root / "results/scorecard.csv").read_text("utf-8").encode()
    assert hashlib.sha256(content).hexdigest()[:12] in (root / "notebooks/12_scorecard.ipynb").read_text("utf-8")


def test_the_scorecard_has_every_figure_of_both_papers_and_quoted_ones_have_no_value(root):
    card = pd.read_csv(root / "results/scorecard.csv", dtype={"table": str})
    assert list(card) == scorecard.COLUMNS
    joined = papers.figures().merge(card, "left", on=scorecard.KEY, validate="1:1", suffixes=["_printed", ""])
    pd.testing.assert_series_equal(joined["paper_value"], joined["value_printed"], check_names=False)
    assert set(card["status"]) == {"reproduced", "stand-in", "ours", "quoted"}
    assert card["value"].isna().equals(card["status"] == "quoted")
    assert card.query("status == 'stand-in'")["encoder"].notna().all()
