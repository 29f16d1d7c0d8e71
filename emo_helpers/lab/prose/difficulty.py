"""Does any measure of the profile follow the reading level of a story, beyond what its sentences' length tells?

Run as a module, this annotates a fixed sample of the graded stories and stores each passage's measures.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd

from emo_helpers import metrics
from emo_helpers.annotator import folder as folders
from emo_helpers.document import Document
from emo_helpers.errors import EmoError, UnavailableError
from emo_helpers.lab import runs
from emo_helpers.lab.data import graded
from emo_helpers.lab.data.sentences import Data
from emo_helpers.lab.identity import Experiment, digest
from emo_helpers.lab.workspace import Workspace
from emo_helpers.reports import batch

SYSTEM, COMMAND = "graded-stories", "python -m emo_helpers.lab.prose.difficulty"
WORDS = 120_000
BLOCK = 20  # neighbouring rows that are resampled together, since the corpus does not say where a book ends
RISK = 0.05  # of taking luck for a finding, shared between all the measures that are tested
SHARES = ["density", "positive", "negative", "labeled", "behavioral", "displayed", "suggested", "indirect", "complex"]
MEASURES = [*SHARES, "variety", "swings", "characters", "passages"]
CONTROLS = ["sentence length", "passage length"]


def measures(document: Document) -> dict[str, float | None]:
    """Return one number for each part of a text's profile, and the text's lengths in words.

    `swings` is how far the arc's positive less negative moves from one stretch to the next, on average.
    """
    profile = document.profile()
    steps = np.abs(np.diff([part.positive - part.negative for part in profile.arc]))
    return {
        **{name: profile.share(name) for name in SHARES},
        "variety": profile.variety,
        "swings": round(float(steps.mean()), 3) if len(steps) else None,
        "characters": len(profile.characters),
        "passages": len(profile.passages),
        "sentence length": round(profile.words / max(profile.sentences, 1), 3),
        "passage length": profile.words,
    }


def keep(lab: Workspace, passages: Sequence[graded.Passage], model: str | Path = "fr") -> runs.Run:
    """Annotate passages and store their measures, in place of those that other weights gave."""
    experiment = _experiment(lab, model)
    with batch.progress(folders.load(model)) as (annotator, _):
        table = pd.DataFrame(map(measures, annotator.pipe(one.text for one in passages)), dtype=float)
    run = lab.keep(experiment, 0, runs.Outcome(table[SHARES], details=table.drop(columns=SHARES)), _data(passages))
    for name in {one.experiment.name for one in runs.records(lab.store[0], SYSTEM)} - {experiment.name}:
        shutil.rmtree(lab.store[0] / name)
    return run


def stored(lab: Workspace, model: str | Path = "fr") -> pd.DataFrame | None:
    """Return a row per sampled passage: `level`, `block`, `MEASURES` and `CONTROLS`. Or say why this is skipped."""
    try:
        if lab.is_sample:
            raise UnavailableError("The sample profile reads no corpus.")
        passages = graded.sample(graded.load(), WORDS)
    except UnavailableError as error:
        print(f"Skipping this section, which needs the graded stories. {error}")
        return None
    data = _data(passages)
    if not (path := runs.lookup(lab.store, _experiment(lab, model), 0, data)):
        raise EmoError(f"No measures of the graded stories are stored for these weights. Make them with `{COMMAND}`.")
    run = runs.load(path, data)
    places = pd.DataFrame([(one.level, one.row // BLOCK) for one in passages], columns=["level", "block"])
    return places.join([run.scores, run.details])


def _experiment(lab: Workspace, model: str | Path) -> Experiment:
    folder = folders.locate(model)
    thresholds = json.loads((folder / folders.SETTINGS).read_text("utf-8"))["thresholds"]
    inputs: dict[str, Path | str] = {
        "network": folder / folders.NETWORK,
        "thresholds": json.dumps(thresholds, sort_keys=True),
    }
    return lab.experiment(SYSTEM, {"words": WORDS}, "ours", inputs=inputs)


def _data(passages: Sequence[graded.Passage]) -> Data:
    return Data({graded.ARCHIVE: digest("\n".join(one.text for one in passages))})


def by_level(table: pd.DataFrame) -> pd.DataFrame:
    """Return the mean of each length and measure, with a column for each level."""
    return table.groupby("level")[[*CONTROLS, *MEASURES]].mean().T.add_prefix("level ").rename_axis(columns=None)


def correlation(table: pd.DataFrame, measure: str, controls: Sequence[str] = ()) -> np.ndarray:
    """Return a measure's rank correlation with the level, once what `controls` explain is taken from both.

    The first figure is that of the passages as they are, and the others those of resampled blocks.
    """
    known = table.dropna(subset=measure)
    ranks = known[["level", measure, *controls]].rank().assign(one=1.0).to_numpy()
    block_of, blocks = pd.factorize(known["block"])
    products = np.zeros((len(blocks), ranks.shape[1], ranks.shape[1]))
    np.add.at(products, block_of, ranks[:, :, None] * ranks[:, None, :])
    sums = np.tensordot(np.array(list(metrics.resamples(len(blocks)))), products, axes=1)
    left = sums[:, :2, :2] - sums[:, :2, 2:] @ np.linalg.pinv(sums[:, 2:, 2:], hermitian=True) @ sums[:, 2:, :2]
    varies = (np.diagonal(left, axis1=1, axis2=2) > 1e-3).all(axis=1)
    return left[:, 0, 1] / np.sqrt(np.where(varies, left[:, 0, 0] * left[:, 1, 1], np.nan))


def pairs_in_order(table: pd.DataFrame, measure: str) -> float:
    """Of two passages of different levels, how often has the harder one more of a measure? A tie counts half."""
    levels, values = table.dropna(subset=measure)[["level", measure]].to_numpy().T
    return float((np.sign(values[:, None] - values)[levels[:, None] > levels].mean() + 1) / 2)


def pairs_gained(table: pd.DataFrame, measure: str, controls: Sequence[str]) -> float:
    """Return how many more of those pairs a linear fit of the ranks gets right with a measure than without.

    It is scored on the passages that it was fitted to, which flatters the measure.
    """
    ranks = table.dropna(subset=measure)[["level", measure, *controls]].rank().assign(one=1.0)

    def right(names: Sequence[str]) -> float:
        given = ranks[[*names, "one"]].to_numpy()
        return pairs_in_order(ranks.assign(fit=given @ np.linalg.lstsq(given, ranks["level"], rcond=None)[0]), "fit")

    return right([measure, *controls]) - right(controls)


def tested(table: pd.DataFrame, names: Sequence[str] = MEASURES, controls: Sequence[str] = CONTROLS) -> pd.DataFrame:
    """Test each measure against the level. A row for each control comes first, to compare with.

    `alone` is the plain rank correlation, and `value` the partial one. Its interval is widened for the number of
    measures (Bonferroni), and `differs from 0` says whether it leaves 0 out.
    """
    errors = NormalDist().inv_cdf(1 - RISK / 2 / len(names))
    rows = {}
    for name in [*controls, *names]:
        others = [other for other in controls if other != name]
        partial = correlation(table, name, others)
        margin = errors * pd.Series(partial[1:]).std()
        rows[name] = {
            "passages": table[name].count(),
            "pairs in order": pairs_in_order(table, name),
            "alone": correlation(table, name)[0],
            "value": partial[0],
            "ci_low": partial[0] - margin,
            "ci_high": partial[0] + margin,
            "differs from 0": bool(abs(partial[0]) > margin),
            "pairs gained": pairs_gained(table, name, others),
        }
    return pd.DataFrame.from_dict(rows, "index")


def summary(found: pd.DataFrame) -> pd.DataFrame:
    """Lay the result of `tested` out for reading."""
    shown = found[["passages", "pairs in order", "alone"]].round(2)
    shown["beyond length"] = metrics.with_interval(found[["value", "ci_low", "ci_high"]])
    shown["differs from 0"] = found["differs from 0"].map({True: "yes", False: "no"})
    return shown.join(found["pairs gained"].map("{:+.3f}".format))


def main(argv: list[str] | None = None) -> None:
    """Run the command. The measures go to the reader's own store or, with EMO_PUBLISH=1, to results/runs."""
    parser = argparse.ArgumentParser(COMMAND, description=__doc__)
    parser.add_argument("--model", default="fr", metavar="DIR", help="a French model folder, not the bundled one")
    model, lab = parser.parse_args(argv).model, Workspace()
    keep(lab, graded.sample(graded.load(), WORDS), model)
    if (table := stored(lab, model)) is not None:
        print(by_level(table).round(2).to_string(), summary(tested(table)).to_string(), sep="\n\n")


if __name__ == "__main__":
    try:
        main()
    except EmoError as error:
        sys.exit(str(error))
