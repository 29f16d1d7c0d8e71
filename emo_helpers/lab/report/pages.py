"""Tables in the README and docs/ that come from results/. `python -m emo_helpers.lab.report.pages` refreshes them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import pandas as pd

from emo_helpers import metrics
from emo_helpers.lab.paths import project_root
from emo_helpers.lab.prose import corpora
from emo_helpers.lab.prose.scoring import ALL, DENIED, FLAGGED, MACRO, MICRO, PRESENCE, UNITS
from emo_helpers.lab.prose.stored import BUNDLED, TFIDF
from emo_helpers.lab.report import scorecard

_BLOCK = re.compile(r"(<!-- from (results/[^\s#]+)#?(\S*) -->\n).*?(<!-- end -->)", re.DOTALL)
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
    theirs = figures.loc[systems[0], "paper_value"].map("{:.2f}".format, na_action="ignore").fillna(metrics.MISSING)
    yield ["the paper, on its own split", "quoted", *theirs]
    for system in systems:
        status, detail = figures.loc[system, ["status", "encoder"]].iloc[0]
        words = f"{_WORDS[system]}, with {detail}" if status == "stand-in" else _WORDS[system]
        yield [words, status, *metrics.with_interval(figures.loc[system])]


def _papers(table: pd.DataFrame) -> str:
    tables = "\n".join(_rows(_headlines(table, paper)) for paper in scorecard.HEADLINES)
    return f"{tables}\n{_LIKE_FOR_LIKE}"


def _beside_baseline(figures: pd.DataFrame, title: str, labels: Sequence[str]) -> str:
    rows = [[title, *(words for label in labels for words in (f"**{label}**", "TF-IDF"))]]
    for (corpus, kind), cells in figures.groupby(["corpus", "kind"], sort=False):
        by_system = cells.droplevel(["corpus", "kind"])
        pairs = ((f"**{by_system.at[BUNDLED, label]}**", by_system.at[TFIDF, label]) for label in labels)
        rows.append([_text(corpus, kind), *chain.from_iterable(pairs)])
    return _rows(rows)


def _text(corpus: str, kind: str) -> str:
    if corpus in corpora.MODEL_LABELLED.values():
        return f"{corpus}, {kind}"
    return f"{'French' if corpus == scorecard.FRENCH_CORPUS else 'English'} {kind} ({corpus})"


def _real_text(table: pd.DataFrame) -> str:
    figures = scorecard.by_kind(table, by_people=True)
    flagged = figures.xs(corpora.GOEMOTIONS, level="corpus")[FLAGGED].droplevel("kind")
    people = figures.xs(scorecard.ANNOTATORS, level="system").iloc[0]
    return (
        f"{_beside_baseline(figures, 'test F1, against people', [PRESENCE, MACRO])}\n"
        f"The bundled models are in bold. The share of neutral comments that are called emotional is {flagged[BUNDLED]}"
        f" for `en`, and {flagged[TFIDF]} for TF-IDF.\n"
        f"On the tales, one annotator scores {people[PRESENCE]} and {people[MACRO]} against the other.\n"
        "The French fiction is only a few texts, so even its intervals are rough.\n"
    )


def _model_labelled(table: pd.DataFrame) -> str:
    figures = scorecard.by_kind(table, by_people=False)
    return _beside_baseline(figures, "test F1, against a language model", [PRESENCE, MICRO])


def _words(table: pd.DataFrame) -> str:
    figures = pd.concat(scorecard.by_kind(table, by_people=by_people) for by_people in (True, False))
    ours = figures.xs(BUNDLED, level="system")[[UNITS, DENIED]]
    wholes = [(corpora.REMAN, "novels"), *((name, ALL) for name in corpora.MODEL_LABELLED.values())]
    return _rows([["test F1", "units", "denied units"], *([_text(*key), *ours.loc[key]] for key in wholes)])


# What a marker may name after "results/scorecard.csv#".
PARTS = {"": _papers, "real-text": _real_text, "model-labelled": _model_labelled, "words": _words}


def markdown(path: Path, part: str = "") -> str:
    """Write a CSV file as a table or, if it is the scorecard, one of its `PARTS`."""
    if path.name == "scorecard.csv":
        return re.sub(r"(?<=[ \[*])0\.", ".", PARTS[part](pd.read_csv(path, dtype={"table": str})))
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return _rows([list(table), *table.to_numpy().tolist()])


def refreshed() -> dict[Path, str]:
    """Return each page as it should be."""
    root = project_root()
    return {
        page: _BLOCK.sub(
            lambda block: block[1] + markdown(root / block[2], block[3]) + block[4], page.read_text("utf-8")
        )
        for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]
    }


if __name__ == "__main__":
    for path, text in refreshed().items():
        path.write_text(text, encoding="utf-8")
