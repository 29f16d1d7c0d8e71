"""results/scorecard.csv: every figure of both papers, beside ours where there is one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from emo_helpers import metrics
from emo_helpers.lab.data.events import Text, label_counts, part
from emo_helpers.lab.data.sentences import SPLITS, sizes, split_of, word_counts
from emo_helpers.lab.etienne import interaction, lexicons
from emo_helpers.lab.etienne.confusion import mean_confusion
from emo_helpers.lab.etienne.prompting import experiments as prompting
from emo_helpers.lab.report import papers
from emo_helpers.lab.report.papers import ETIENNE, WEGGE
from emo_helpers.lab.runs import Run
from emo_helpers.lab.wegge import scoring, stored
from emo_helpers.labels import APPRAISALS, CATEGORIES_OF_TYPE, EMOTIONS, LABELS, TASKS

KEY = ["paper", "table", "system", "label", "metric"]
COLUMNS = [*KEY, "paper_value", "value", "ci_low", "ci_high", "encoder", "seeds", "status"]
TASK_NAMES = [f"task {task}" for task in TASKS]
_BY_TABLE = {
    "1": list(scoring.SPANS),
    "2": [*EMOTIONS, "emotions, macro", "emotions, micro"],
    "3": [*APPRAISALS, "appraisals, macro", "appraisals, micro"],
}


@dataclass
class Scorecard:
    """Our figures so far."""

    parts: list[pd.DataFrame] = field(default_factory=list)

    def add(
        self, paper: str, table: str, system: str, figures: pd.DataFrame, runs: Sequence[Run], against: str = ""
    ) -> None:
        """Add figures indexed by label and metric. `against` names the paper's system that they stand beside."""
        about = {"status": "reproduced"}
        if runs:
            about = {"status": runs[0].experiment.status, "encoder": runs[0].experiment.detail}
        rows = figures.filter(["value", "ci_low", "ci_high"]).rename_axis(["label", "metric"]).reset_index()
        names = {"paper": paper, "table": table, "system": system, "against": against or system}
        self.parts.append(rows.dropna(subset="value").assign(**names, **about, seeds=len(runs) or None))

    def table(self) -> pd.DataFrame:
        """Join ours with the papers'. A figure that was not run here is `quoted`, with no value."""
        theirs = papers.figures().drop(columns="note").rename(columns={"value": "paper_value"})
        beside = theirs.rename(columns={"system": "against"})
        ours = pd.concat(self.parts).merge(beside, "left", on=["paper", "table", "against", "label", "metric"])
        table = pd.concat([ours, theirs.assign(status="quoted")]).drop_duplicates(KEY)
        table["number"] = table["table"].str.extract(r"(\d+)", expand=False).astype(int)
        table = table.sort_values(["paper", "number", "table"], kind="stable", ignore_index=True)
        return table.reindex(columns=COLUMNS).astype({"seeds": "Int64"}).round(5)


def add_corpus(card: Scorecard, corpus: pd.DataFrame) -> None:
    """Étienne's Tables 2 and 10a, on the released split."""
    parts = {split: split_of(corpus, split) for split in SPLITS} | {"total": corpus}
    counts = pd.DataFrame({name: sizes(rows) | {"tokens": word_counts(rows).sum()} for name, rows in parts.items()})
    card.add(ETIENNE, "2", "corpus", _cells(counts.T), [])
    card.add(ETIENNE, "10a", "corpus", _cells(interaction.shares(interaction.sentence_pairs(parts["test"]))), [])


def add_baseline(card: Scorecard, test: pd.DataFrame, system: str, runs: Sequence[Run]) -> None:
    """Table 5."""
    scores = metrics.score(test, [run.decisions(test) for run in runs])
    card.add(ETIENNE, "5", system, scores[scores.index.isin(TASK_NAMES, level="label")], runs)


def add_tuned(card: Scorecard, corpus: pd.DataFrame, system: str, runs: Sequence[Run]) -> None:
    """Table 5 with thresholds from validation, which the paper does not use and the single-pass model does."""
    test, validation = split_of(corpus, "test"), split_of(corpus, "validation")
    scores = metrics.score(test, [run.decisions(test, run.thresholds(validation)) for run in runs])
    card.add(ETIENNE, "5", f"{system}, tuned", scores.loc[TASK_NAMES], as_ours(runs), system)


def as_ours(runs: Sequence[Run]) -> list[Run]:
    """Mark runs that are scored in a way of our own."""
    return [replace(run, experiment=replace(run.experiment, status="ours")) for run in runs]


def add_model(card: Scorecard, test: pd.DataFrame, system: str, runs: Sequence[Run]) -> None:
    """Every table in which the paper scores its own model."""
    decisions = [run.decisions(test) for run in runs]
    scores = metrics.score(test, decisions, {"categories": CATEGORIES_OF_TYPE["basic"]})
    tables = {"5": scores.loc[TASK_NAMES], "6": scores.loc[[("categories", "f1")]], "9": scores.loc[list(LABELS)]}
    tables["7"] = _table_7(test, decisions)
    for table, of in [("10b", "mode"), ("10c", "category")]:
        tables[table] = interaction.pair_scores(test, interaction.sentence_pairs(test), decisions, of)
    tables |= {f"12{task}": _cells(mean_confusion(test, runs, labels)) for task, labels in TASKS.items()}
    for table, figures in tables.items():
        card.add(ETIENNE, table, system, figures, runs, "triplets")


def add_lexicon(card: Scorecard, test: pd.DataFrame, system: str, runs: Sequence[Run]) -> None:
    """Table 7."""
    card.add(ETIENNE, "7", system, _table_7(test, [run.decisions(test) for run in runs]), runs)


def _table_7(test: pd.DataFrame, decisions: list[pd.DataFrame]) -> pd.DataFrame:
    scores = lexicons.score(test, decisions)
    return scores[scores.index.isin([(task, "f1") for task in lexicons.TASKS])]


def add_prompting(card: Scorecard, corpus: pd.DataFrame, runs: Mapping[str, Run]) -> None:
    """Tables 5 and 13, under the model's own name: the GPT-3.5 rows stay quoted."""
    for protocol, run in runs.items():
        scores, system = prompting.score(run, corpus), f"llm-{protocol}"
        for table, labels in {"5": TASK_NAMES, "13": list(LABELS)}.items():
            card.add(ETIENNE, table, system, scores.loc[labels], [run], f"gpt-3.5-{protocol}")


def add_pipeline(card: Scorecard, texts: Sequence[Text], runs: Sequence[Run]) -> None:
    """Wegge's seven tables, on the fixed split."""
    test = part(texts, "test")
    detected = [stored.found(run, test) for run in runs]
    add_experiencers(card, "pipeline", scoring.score(test, detected), runs)
    on_gold = scoring.score(test, [stored.found(run, test, gold_spans=True) for run in runs])
    counts, missed = label_counts(texts), scoring.missed(test, detected)
    for scored, counted, lost, labels in [("2", "4", "5", EMOTIONS), ("3", "6", "7", APPRAISALS)]:
        card.add(WEGGE, scored, "gold spans", on_gold.loc[_BY_TABLE[scored]], runs)
        card.add(WEGGE, counted, "corpus", _cells(counts.loc[list(labels)]), [])
        card.add(WEGGE, lost, "pipeline", _cells(missed.loc[list(labels)]), runs)


def add_experiencers(card: Scorecard, system: str, scores: pd.DataFrame, runs: Sequence[Run]) -> None:
    """Wegge's Tables 1 to 3, beside the paper's pipeline. Under cross-validation, `seeds` counts the folds."""
    for table, labels in _BY_TABLE.items():
        card.add(WEGGE, table, system, scores.loc[labels], runs, "pipeline")


def _cells(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.stack().to_frame("value")


def verdict(figures: pd.DataFrame, reference: pd.Series | float = 0.0) -> pd.Series:
    """Say whether each interval lies above `reference`, below it, or holds it. That last is no win."""
    cases = [(figures["ci_low"] > reference, "above"), (figures["ci_high"] < reference, "below")]
    return pd.Series("cannot be told apart", figures.index).case_when(cases)


HEADLINES = {
    ETIENNE: ("French, test macro-F1", ["triplets", "triplets, tuned", "single-pass"], TASK_NAMES),
    WEGGE: ("English, F1 in 5 folds", ["pipeline, cross-validated", "joint, cross-validated"], scoring.HEADLINES),
}
_WORDS = {
    "triplets": "its recipe on multilingual MiniLM, 1 + 3 epochs",
    "triplets, tuned": "that run, with thresholds from validation",
    "single-pass": "**bundled `fr`**",
    "pipeline, cross-validated": "its pipeline",
    "joint, cross-validated": "**the recipe of the bundled `en`**",
    "without writer, strict": "spans, strict",
    "without writer, relaxed": "spans, relaxed",
}


def headlines(table: pd.DataFrame, paper: str) -> pd.DataFrame:
    """Return the main F1 figures of one paper, by system and label."""
    _, systems, labels = HEADLINES[paper]
    rows = table[(table["paper"] == paper) & (table["metric"] == "f1")].drop_duplicates(["system", "label"])
    return rows.set_index(["system", "label"]).reindex(pd.MultiIndex.from_product([systems, labels]))


def readme_tables(path: Path) -> str:
    """Write the headline figures of a scorecard file in Markdown."""
    table = pd.read_csv(path, dtype={"table": str})

    def lines(paper: str) -> Iterator[list[str]]:
        (title, systems, labels), figures = HEADLINES[paper], headlines(table, paper)
        yield [title, "status", *(_WORDS.get(label, label) for label in labels)]
        yield ["---"] * (len(labels) + 2)
        yield ["the paper, on its own split", "quoted", *figures.loc[systems[0], "paper_value"].map("{:.2f}".format)]
        for system in systems:
            yield [_WORDS[system], figures.loc[system, "status"].iloc[0], *metrics.with_interval(figures.loc[system])]

    tables = ("".join(f"| {' | '.join(cells)} |\n" for cells in lines(paper)) for paper in HEADLINES)
    return "\n".join(tables).replace(" 0.", " .").replace("[0.", "[.")
