"""Runs on the English corpus: a row per predicted experiencer."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from emo_helpers.lab.data.events import Person, Text, fingerprint, fold_of, part
from emo_helpers.lab.data.sentences import SPLITS
from emo_helpers.lab.runs import Data, Experiment, Outcome, Run
from emo_helpers.lab.wegge import scoring
from emo_helpers.lab.wegge.scoring import Found
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import FEELINGS, with_an_emotion

Train = Callable[[list[Text], int, Path], Outcome]


def data_of(texts: Sequence[Text]) -> Data:
    """Return what a run on these texts is checked against."""
    return Data({split: fingerprint(part(texts, split)) for split in SPLITS})


def tables(detected: Found, on_gold: Found | None = None, labels: bool = False) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a run's scores and details. A reference span is stored as its number in the text, not as offsets.

    `labels` stores the labels too, for a system whose labels do not follow from these scores alone.
    """
    rows = [(name, *(one.span or (-1, -1)), -1, one) for name, people in detected.items() for one in people]
    rows += [(name, -1, -1, i, one) for name, people in (on_gold or {}).items() for i, one in enumerate(people)]
    scores = pd.DataFrame([row[-1].degrees for row in rows], columns=FEELINGS)
    details = pd.DataFrame([row[:-1] for row in rows], columns=["text_id", "start", "end", "gold"])
    return scores, details.assign(labels=[",".join(sorted(row[-1].labels)) for row in rows]) if labels else details


def found(run: Run, texts: Sequence[Text], *, gold_spans: bool = False, tuned: bool = False) -> Found:
    """Return what a run says of `texts`. Labels are on from 0.5 or, if `tuned`, as the annotator decides them."""
    by_id = {text.id: text for text in texts}
    people = defaultdict(list)
    for row, degrees in zip(run.details.itertuples(), run.scores.to_dict("records"), strict=True):
        if row.text_id in by_id and gold_spans == (row.gold >= 0):
            predicted = (row.start, row.end) if row.start >= 0 else None
            span = by_id[row.text_id].people[row.gold].span if gold_spans else predicted
            people[row.text_id].append(Person(span, frozenset(getattr(row, "labels", "").split(",")), degrees))
    if not tuned:
        return scoring.decide(people)
    decided = people if "labels" in run.details else scoring.decide(people, run.notes["thresholds"])
    return {name: [replace(one, labels=with_an_emotion(one.labels)) for one in some] for name, some in decided.items()}


def on_split(lab: Workspace, experiment: Experiment, train: Train, seed: int, texts: list[Text] | None = None) -> Run:
    """Read or train one run, by default on the fixed split."""
    given = texts or lab.events
    return lab.run(experiment, seed, lambda folder: train(given, seed, folder), data=data_of(given))


def cross_validated(lab: Workspace, experiment: Experiment, train: Train, folds: int) -> list[Run]:
    """Read or train a run per fold. The fold's number is also its seed."""
    system = f"{experiment.system}-folds"
    named = lab.experiment(system, experiment, experiment.status, experiment.detail, extra={"folds": folds})
    return [on_split(lab, named, train, number, fold_of(lab.events, number, folds)) for number in range(folds)]


def pooled(runs: Sequence[Run], texts: Sequence[Text], *, tuned: bool = False) -> Found:
    """Return what the folds' runs say, each of its own test texts."""
    tests = (part(fold_of(texts, run.seed, len(runs)), "test") for run in runs)
    return {
        name: people
        for run, test in zip(runs, tests, strict=True)
        for name, people in found(run, test, tuned=tuned).items()
    }
