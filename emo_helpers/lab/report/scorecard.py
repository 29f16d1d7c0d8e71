"""The scorecard: every figure of both papers, beside ours where there is one, and our scores by kind of text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations

import pandas as pd

from emo_helpers import metrics
from emo_helpers.lab.data.events import Text, fold_of, label_counts, part
from emo_helpers.lab.data.sentences import SPLITS, sizes, split_of, word_counts
from emo_helpers.lab.etienne import interaction, lexicons
from emo_helpers.lab.etienne.confusion import mean_confusion
from emo_helpers.lab.etienne.prompting import experiments as prompting
from emo_helpers.lab.prose import scoring as prose
from emo_helpers.lab.prose.corpora import Corpus
from emo_helpers.lab.prose.stored import BUNDLED, TFIDF
from emo_helpers.lab.report import papers
from emo_helpers.lab.report.papers import ETIENNE, WEGGE
from emo_helpers.lab.runs import Run, titled
from emo_helpers.lab.wegge import scoring, stored
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import APPRAISALS, CATEGORIES_OF_TYPE, EMOTIONS, LABELS, POLARITIES, TASKS

KEY = ["paper", "table", "system", "label", "metric"]
COLUMNS = [*KEY, "paper_value", "value", "ci_low", "ci_high", "encoder", "seeds", "status"]
TASK_NAMES = [f"task {task}" for task in TASKS]
WITH_PRESENT = [*TASK_NAMES, metrics.PRESENT]
ANNOTATORS, FRENCH_CORPUS = "one annotator against the other", "EmoTextToKids"
MEAN_F1 = "mean of the labels' f1"
_ALL_TASKS = "".join(TASKS)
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
        about = {"status": "ours" if system == ANNOTATORS else "reproduced"}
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
        table["number"] = table["table"].str.extract(r"(\d+)", expand=False).astype(float)
        table = table.sort_values(["paper", "number", "table"], kind="stable", ignore_index=True)
        return table.reindex(columns=COLUMNS).astype({"seeds": "Int64"}).round(5)


def add_corpus(card: Scorecard, corpus: pd.DataFrame) -> None:
    """Étienne's Tables 2 and 10a, on the released split."""
    parts = {split: split_of(corpus, split) for split in SPLITS} | {"total": corpus}
    counts = pd.DataFrame({name: sizes(rows) | {"tokens": word_counts(rows).sum()} for name, rows in parts.items()})
    card.add(ETIENNE, "2", "corpus", _cells(counts.T), [])
    card.add(ETIENNE, "10a", "corpus", _cells(interaction.shares(interaction.sentence_pairs(parts["test"]))), [])


def other_french_runs(lab: Workspace, models: Sequence[list[Run]]) -> dict[str, list[Run]]:
    """Return by title every run on the French corpus but `models`, published or the reader's."""
    return _titled_after(models, lab.all_runs().values())


def task_variants(systems: Mapping[str, list[Run]], rows: pd.DataFrame) -> dict[str, list[Run]]:
    """Give each run on fewer tasks, by title, the all-task run of `rows` with the same other settings, if any."""
    settings = {title: runs[0].experiment.settings for title, runs in systems.items() if runs[0].covers(rows)}
    return {
        title: systems[twin]
        for title, twin in permutations(sorted(settings), 2)
        if settings[title].get("tasks", _ALL_TASKS) != _ALL_TASKS
        and settings[title] | {"tasks": _ALL_TASKS} == settings[twin]
    }


def _titled_after(shown: Sequence[list[Run]], others: Iterable[list[Run]]) -> dict[str, list[Run]]:
    """Give titles to those of `others` that are not `shown`, whose own titles are taken."""
    taken = titled(shown)
    return {title: runs for title, runs in titled([*shown, *others]).items() if title not in taken}


def add_french(card: Scorecard, corpus: pd.DataFrame, system: str, runs: Sequence[Run]) -> None:
    """Add any run to the table of its kind. One that was not made on the test split, or on too little of it, has none.

    Language models go to Tables 5 and 13, where GPT-3.5's own rows stay quoted; lexicon tools to 7; all else to 5.
    """
    test, first = split_of(corpus, "test"), runs[0]
    against = first.experiment.system.removesuffix(f"-{_ALL_TASKS}")
    if prompting.is_prompted(first):
        if prompting.is_large_enough(first):
            scores, against = prompting.score(first, corpus), against.replace(prompting.PREFIX, "gpt-3.5-")
            card.add(ETIENNE, "5", system, _tasks(scores), runs, against)
            card.add(ETIENNE, "13", system, scores.loc[list(LABELS)], runs, against)
    elif set(POLARITIES) <= set(first.scores):
        card.add(ETIENNE, "7", system, _table_7(test, [run.decisions(test) for run in runs]), runs, against)
    elif first.covers(test):
        scores = metrics.score(test, [run.decisions(test) for run in runs])
        card.add(ETIENNE, "5", system, _tasks(scores), runs, against)


def _tasks(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores.index.isin(WITH_PRESENT, level="label")]


def add_tuned(card: Scorecard, corpus: pd.DataFrame, system: str, runs: Sequence[Run]) -> None:
    """Table 5 with thresholds from validation, which the paper does not use and the single-pass model does."""
    test, validation = split_of(corpus, "test"), split_of(corpus, "validation")
    scores = metrics.score(test, [run.decisions(test, run.thresholds(validation)) for run in runs])
    card.add(ETIENNE, "5", f"{system}, tuned", _tasks(scores), as_ours(runs), system)


def as_ours(runs: Sequence[Run]) -> list[Run]:
    """Mark runs that are scored in a way of our own."""
    return [replace(run, experiment=replace(run.experiment, status="ours")) for run in runs]


def add_model(card: Scorecard, test: pd.DataFrame, system: str, runs: Sequence[Run]) -> None:
    """Every table in which the paper scores its own model."""
    decisions = [run.decisions(test) for run in runs]
    scores = metrics.score(test, decisions, {"categories": CATEGORIES_OF_TYPE["basic"]})
    tables = {"5": _tasks(scores), "6": scores.loc[[("categories", "f1")]], "9": scores.loc[list(LABELS)]}
    tables["7"] = _table_7(test, decisions)
    for table, of in [("10b", "mode"), ("10c", "category")]:
        tables[table] = interaction.pair_scores(test, interaction.sentence_pairs(test), decisions, of)
    tables |= {f"12{task}": _cells(mean_confusion(test, runs, labels)) for task, labels in TASKS.items()}
    for table, figures in tables.items():
        card.add(ETIENNE, table, system, figures, runs, "triplets")


def _table_7(test: pd.DataFrame, decisions: list[pd.DataFrame]) -> pd.DataFrame:
    scores = lexicons.score(test, decisions)
    return scores[scores.index.isin([(task, "f1") for task in lexicons.TASKS])]


def add_pipeline(card: Scorecard, texts: Sequence[Text], runs: Sequence[Run]) -> None:
    """Wegge's seven tables, on the fixed split."""
    test = part(texts, "test")
    detected = [stored.found(run, test) for run in runs]
    add_experiencers(card, "pipeline", test, detected, runs)
    on_gold = _english_scores(test, [stored.found(run, test, gold_spans=True) for run in runs])
    counts, missed = label_counts(texts), scoring.missed(test, detected)
    for scored, counted, lost, labels in [("2", "4", "5", EMOTIONS), ("3", "6", "7", APPRAISALS)]:
        card.add(WEGGE, scored, "gold spans", on_gold.loc[_BY_TABLE[scored]], runs)
        card.add(WEGGE, counted, "corpus", _cells(counts.loc[list(labels)]), [])
        card.add(WEGGE, lost, "pipeline", _cells(missed.loc[list(labels)]), runs)


def add_experiencers(
    card: Scorecard, system: str, texts: Sequence[Text], seeds: Sequence[scoring.Found], runs: Sequence[Run]
) -> None:
    """Wegge's Tables 1 to 3, beside the paper's pipeline. Under cross-validation, `seeds` counts the folds."""
    scores = _english_scores(texts, seeds)
    for table, labels in _BY_TABLE.items():
        card.add(WEGGE, table, system, scores.loc[labels], runs, "pipeline")


def _english_scores(texts: Sequence[Text], seeds: Sequence[scoring.Found]) -> pd.DataFrame:
    """Give each macro average its `f1` as the paper computes it, and the usual one as `MEAN_F1`."""
    usual = scoring.score(texts, seeds).loc[[(label, "f1") for label in scoring.MACRO]]
    return pd.concat([scoring.like_the_paper(texts, seeds), usual.rename({"f1": MEAN_F1}, level="metric")])


def add_other_english(card: Scorecard, lab: Workspace, shown: Sequence[list[Run]], folds: int) -> None:
    """Add every English run but those `shown`, on the fixed split or in all `folds`. Pipelines are scored at 0.5."""
    by_fold = [stored.data_of(fold_of(lab.events, number, folds)) for number in range(folds)]
    test, texts = part(lab.events, "test"), part(lab.events, *SPLITS)
    for title, runs in _titled_after(shown, lab.all_runs(stored.data_of(lab.events), *by_fold).values()).items():
        tuned = not title.startswith("pipeline")
        if "folds" not in runs[0].experiment.settings:
            if any(seeds := [stored.found(run, test, tuned=tuned) for run in runs]):
                add_experiencers(card, title, test, seeds, runs)
        elif len(runs) == folds:
            add_experiencers(card, title, texts, [stored.pooled(runs, texts, tuned=tuned)], runs)


def add_prose(card: Scorecard, corpus: Corpus, systems: Mapping[str, Run]) -> None:
    """Add a table for each kind of text in a corpus of real prose, under the paper of its language."""
    paper = ETIENNE if corpus.about.lang == "fr" else WEGGE
    for system, run in systems.items():
        _add_kinds(card, paper, corpus.name, system, prose.by_kind(corpus, run.details), [run])
    if len(corpus.references) == 2:
        _add_kinds(card, paper, corpus.name, ANNOTATORS, {corpus.texts[0].kind: prose.agreement(corpus)}, [])


def add_sources(card: Scorecard, corpus: pd.DataFrame, sources: Mapping[int, str], model: Run, tfidf: Run) -> None:
    """Do the same for the French paper's corpus. Like our model, the baseline has its thresholds from validation."""
    test, thresholds = split_of(corpus, "test"), tfidf.thresholds(split_of(corpus, "validation"))
    for system, run, said in [
        (BUNDLED, model, model.decisions(test)),
        (TFIDF, tfidf, tfidf.decisions(test, thresholds)),
    ]:
        _add_kinds(card, ETIENNE, FRENCH_CORPUS, system, prose.by_source(test, sources, said), [run])


def _add_kinds(
    card: Scorecard, paper: str, corpus: str, system: str, kinds: Mapping[str, pd.DataFrame], runs: Sequence[Run]
) -> None:
    for kind, scores in kinds.items():
        main = scores.index.get_level_values("label").str.startswith(prose.HEADLINES)  # each annotator's too
        card.add(paper, f"{corpus}: {kind}", system, scores[main], runs)


def by_kind(table: pd.DataFrame, *, by_people: bool) -> pd.DataFrame:
    """Return the figures on real prose, labelled by people or by a model: a row per corpus, kind and system."""
    rows = table[table["table"].str.contains(": ") & table["metric"].isin(["f1", "share"])]
    rows = rows[rows["label"].isin(prose.HEADLINES) & (rows["table"].str.startswith("model-labelled") != by_people)]
    if rows.empty:
        return rows
    names = rows["table"].str.extract("(?P<corpus>.*): (?P<kind>.*)").join(rows[["system", "label"]])
    index = pd.MultiIndex.from_frame(names)
    written = metrics.with_interval(rows.set_axis(index)).unstack().rename_axis(columns=None)
    labels = [label for label in prose.HEADLINES if label in written]
    return written.loc[index.droplevel("label").unique(), labels].fillna(metrics.MISSING)


def _cells(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.stack().to_frame("value")


def verdict(figures: pd.DataFrame, reference: pd.Series | float = 0.0) -> pd.Series:
    """Say whether each interval lies above `reference`, below it, or holds it. That last is no win."""
    cases = [(figures["ci_low"] > reference, "above"), (figures["ci_high"] < reference, "below")]
    return pd.Series("cannot be told apart", figures.index).case_when(cases)


HEADLINES = {
    ETIENNE: ("French, test macro-F1", ["triplets", "triplets, tuned", "single-pass"], WITH_PRESENT),
    WEGGE: ("English, cross-validated F1", ["pipeline, cross-validated", "joint, cross-validated"], scoring.HEADLINES),
}


def headlines(table: pd.DataFrame, paper: str) -> pd.DataFrame:
    """Return the main F1 figures of one paper, by system and label."""
    _, systems, labels = HEADLINES[paper]
    rows = table[(table["paper"] == paper) & (table["metric"] == "f1")].drop_duplicates(["system", "label"])
    return rows.set_index(["system", "label"]).reindex(pd.MultiIndex.from_product([systems, labels]))


def by_system(table: pd.DataFrame, paper: str, labels: Sequence[str]) -> pd.DataFrame:
    """Return a row for every system that was run: its F1 for `labels`, with intervals, and what it is."""
    rows = table[(table["paper"] == paper) & (table["metric"] == "f1") & table["label"].isin(labels)]
    rows = rows.dropna(subset="value").drop_duplicates(["system", "label"]).set_index(["system", "label"])
    about = rows.groupby("system", sort=False)[["status", "encoder"]].first()
    figures = metrics.with_interval(rows).unstack().reindex(index=about.index, columns=labels)
    figures = figures.join(about)
    return figures.replace("", None).fillna(metrics.MISSING).rename_axis(index=None, columns=None)
