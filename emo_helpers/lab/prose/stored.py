"""Predictions on real prose as runs. Those of a bundled model count only while its weights are the same."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from emo_helpers.annotator import folder as folders
from emo_helpers.errors import EmoError, UnavailableError
from emo_helpers.lab import runs
from emo_helpers.lab.identity import Experiment
from emo_helpers.lab.prose import corpora, predicting
from emo_helpers.lab.prose.corpora import Corpus
from emo_helpers.lab.runs import Outcome, Run
from emo_helpers.lab.workspace import Workspace

BUNDLED, TFIDF = "bundled", "tfidf"
COMMAND = "python -m emo_helpers.lab.prose"
_PREFIX = "prose-"


def available(lab: Workspace, names: Iterable[str], split: str = "test") -> dict[str, Corpus]:
    """Return these corpora by name, and say why any is skipped."""
    if lab.is_sample:
        print("Skipping the corpora of real prose: the sample profile reads no corpus.")
        return {}
    found = {}
    for name in names:
        try:
            found[name] = corpora.load(name, split)
        except UnavailableError as error:
            print(f"Skipping {name}. {error}")
    return found


def systems(lab: Workspace, corpus: Corpus) -> dict[str, Run]:
    """Return every system's run on a corpus: the bundled model's, the baseline's, then any others."""
    current = _experiment(lab, BUNDLED, corpus, folders.locate(corpus.about.lang))
    found: dict[str, Run] = {}
    for (run,) in runs.find(lab.store, None, corpus.data):
        name = run.experiment.system.removeprefix(_PREFIX)
        if name != BUNDLED or not current.differences(run.experiment):
            found.setdefault(name, run)
    for name, of, option in [(BUNDLED, "the present bundled weights", ""), (TFIDF, "the baseline", " --baseline")]:
        if name not in found:
            raise EmoError(f"No predictions of {of} are stored for {corpus.name}. Make them with `{COMMAND}{option}`.")
    return {name: found[name] for name in (BUNDLED, TFIDF, *sorted(found))}


def keep_model(lab: Workspace, name: str, model: str | Path, corpus: Corpus) -> Run:
    """Annotate a corpus with a model, and store that under `name`."""
    outcome = predicting.predict(folders.load(model), corpus)
    return _replace(lab, _experiment(lab, name, corpus, folders.locate(model)), corpus, outcome)


def keep_baseline(lab: Workspace, name: str) -> None:
    """Train the baseline on a corpus, and store what it says of validation and test."""
    from emo_helpers.lab.prose import baseline  # scikit-learn is slow to import, and stored runs need none

    splits = [corpora.load(name, split) for split in ("validation", "test")]
    for corpus, outcome in zip(splits, baseline.predict(corpora.CORPORA[name].train(), *splits), strict=True):
        _replace(lab, _experiment(lab, TFIDF, corpus), corpus, outcome)


def _experiment(lab: Workspace, name: str, corpus: Corpus, model: Path | None = None) -> Experiment:
    inputs: dict[str, Path | str] = {}
    if model:
        thresholds = json.loads((model / folders.SETTINGS).read_text("utf-8"))["thresholds"]
        inputs = {"network": model / folders.NETWORK, "thresholds": json.dumps(thresholds, sort_keys=True)}
    settings = {"corpus": corpus.name, "split": corpus.split}
    return lab.experiment(_PREFIX + name, settings, "ours", inputs=inputs)


def _replace(lab: Workspace, experiment: Experiment, corpus: Corpus, outcome: Outcome) -> Run:
    """Store a run, and drop the one that other weights left under the same name."""
    run = lab.keep(experiment, 0, outcome, corpus.data)
    for other in runs.records(lab.store[0], experiment.system):
        if other.experiment.settings == experiment.settings and other.experiment.name != experiment.name:
            shutil.rmtree(other.path.parent)
    return run
