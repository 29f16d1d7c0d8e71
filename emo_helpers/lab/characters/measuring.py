"""Measure a model's characters and speakers beside the nearest-name rule, and store the counts in results/.

    EMO_PUBLISH=1 python -m emo_helpers.lab.characters.measuring test

Without `EMO_PUBLISH` they go to runs/characters/. They hold no word and no label of any corpus.
"""

import argparse
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from emo_helpers import metrics
from emo_helpers.annotator import folder
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.document import Document
from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.lab import paths
from emo_helpers.lab.characters import nearest, scoring
from emo_helpers.lab.data import litbank, litbank_fr, model_labelled, pdnc
from emo_helpers.lab.identity import digest

COMMAND = "EMO_PUBLISH=1 python -m emo_helpers.lab.characters.measuring test"
OURS, RULE = SYSTEMS = "annotator", "nearest name"
PRONOUNS, SPEAKERS, FEELINGS, COREFERENCE = "il and elle", "speakers", "who feels what", "coreference"
WITHOUT_OTHER = f"{FEELINGS}, without other"
LANGUAGES = {"fr": "French", "en": "English"}

_SCORERS: dict[str, Callable[[Any, Document], list[scoring.Count]]] = {
    PRONOUNS: scoring.pronouns,
    SPEAKERS: scoring.speakers,
    FEELINGS: scoring.feelings,
    WITHOUT_OTHER: partial(scoring.feelings, without=["other"]),
    COREFERENCE: scoring.chains,
}


class Corpus(NamedTuple):
    """How to load a split, and what is measured on it."""

    load: Callable[[str], Sequence[Any]]
    measures: tuple[str, ...]


def _novels(split: str) -> Sequence[Any]:
    """Nothing is chosen on PDNC, so all of its novels wait for the test."""
    return pdnc.load("validation") + pdnc.load("test") if split == "test" else []


def _passages(lang: str) -> Corpus:
    return Corpus(lambda split: model_labelled.load(lang, [split]), (SPEAKERS, FEELINGS, WITHOUT_OTHER))


CORPORA = {
    "fr": {
        "French LitBank": Corpus(litbank_fr.load, (PRONOUNS, SPEAKERS, COREFERENCE)),
        "model-labelled": _passages("fr"),
    },
    "en": {
        "PDNC": Corpus(_novels, (SPEAKERS,)),
        "LitBank": Corpus(litbank.load, (SPEAKERS, COREFERENCE)),
        "model-labelled": _passages("en"),
    },
}


def both(model: Annotator, text: str) -> dict[str, Document]:
    """Annotate a text once, and return it with the model's characters and with the rule's."""
    if model.first_edition:
        raise EmoError("This model finds no characters, so there is nothing to measure. Use a model that does.")
    documents = {}

    def identify(document: Document, mentions: Sequence[Mention], cast: Any) -> Document:
        documents[RULE] = nearest.identify(document, mentions)
        return model.identify(document, mentions, cast)

    return {OURS: replace(model, identify=identify).annotate(text), **documents}


def count(model: Annotator, split: str, corpora: Sequence[str] | None = None) -> pd.DataFrame:
    """Return a row of counts for each measure, corpus, system and block, on the corpora of the model's language."""
    columns = ["measure", "lang", "corpus", "split", "system", *scoring.Count._fields]
    return pd.DataFrame(_rows(model, split, corpora or list(CORPORA[model.lang])), columns=columns).round(3)


def _rows(model: Annotator, split: str, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    for name in names:
        corpus = CORPORA[model.lang][name]
        for work in corpus.load(split):
            for system, document in both(model, work.text).items():
                for measure in corpus.measures:
                    if system == OURS or measure != COREFERENCE:
                        counts = _SCORERS[measure](work, document)
                        yield from ((measure, model.lang, name, split, system, *one) for one in counts)


def scores(counts: pd.DataFrame) -> pd.DataFrame:
    """Return each measure's figure with its interval, by language, corpus and system, and the `items` behind it.

    The figure is the share that is right for pronouns and speakers, and otherwise F1.
    """
    rows = {}
    for key, own in counts.groupby(["measure", "lang", "corpus", "system"], sort=False):
        metric = "recall" if key[0] in (PRONOUNS, SPEAKERS) else "f1"
        items = own.loc[own["part"].isin(["all", "B-cubed"]), "reference"].sum()
        rows[key] = {**scoring.summary(own).loc[metric], "items": int(items)}
    table = pd.DataFrame.from_dict(rows, "index").rename_axis(["measure", "lang", "corpus", "system"])
    return table.sort_index(level=0, sort_remaining=False, key=lambda names: names.map(list(_SCORERS).index))


def table(counts: pd.DataFrame) -> pd.DataFrame:
    """Return `scores` in words, with a column for each system."""
    figures = scores(counts).rename(index=LANGUAGES, level="lang").rename_axis(index={"lang": "language"})
    words = metrics.with_interval(figures).unstack().reindex(columns=list(SYSTEMS)).rename_axis(columns=None)
    ours = figures.xs(OURS, level="system")
    return ours[["items"]].join(words).fillna(metrics.MISSING)


def by_work(counts: pd.DataFrame) -> pd.DataFrame:
    """Return the share that is right in each long work: French pronouns, and the speakers of PDNC."""
    own = counts[(counts["measure"] == PRONOUNS) | (counts["corpus"] == "PDNC")]
    sums = own.groupby(["system", "measure", "work"])[["found", "reference", "predicted"]].sum()
    shares = (sums["found"] / sums["reference"]).unstack("system")[list(SYSTEMS)].rename_axis(columns=None)
    ours = sums.loc[OURS]
    shares.insert(0, "items", ours["reference"].astype(int))
    return shares.assign(**{f"{OURS}, when it answers": ours["found"] / ours["predicted"]})


def stored_in() -> Path:
    """Return the folder of the published counts."""
    return paths.project_root() / "results" / "characters"


def weights(model: str | Path) -> str:
    """Return a hash of a model's network and settings."""
    return digest(folder.locate(model))


def stored() -> pd.DataFrame:
    """Return the published counts, unless other weights than the bundled ones gave them."""
    counts = _read(stored_in())
    if any(set(counts.loc[counts["lang"] == lang, "weights"]) != {weights(lang)} for lang in LANGUAGES):
        raise EmoError(f"The stored counts are not those of the bundled weights. Make them again with `{COMMAND}`.")
    return counts


def _read(into: Path) -> pd.DataFrame:
    return pd.read_csv(into / "counts.csv", dtype={"work": str, "weights": str})


def store(models: Mapping[str, str | Path], split: str, into: Path) -> pd.DataFrame:
    """Count for each language's model, and write the counts and their table. The other language's counts are kept."""
    parts = [count(folder.load(model), split).assign(weights=weights(model)) for model in models.values()]
    if (into / "counts.csv").exists():
        earlier = _read(into)
        parts.append(earlier[~earlier["lang"].isin(list(models)) & (earlier["split"] == split)])
    counts = pd.concat(parts).sort_values("lang", ascending=False, kind="stable")
    shown = table(counts).reset_index()
    shown.insert(3, "split", split)
    shown["items"] = shown["items"].map("{:,}".format)
    for name, content in (("counts", counts), ("scores", shown.replace(r"\b0\.", ".", regex=True))):
        with replacing(into / f"{name}.csv") as partial_file:
            content.to_csv(partial_file, index=False, lineterminator="\n", float_format="%g")
    return shown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("split", choices=["validation", "test"])
    parser.add_argument("models", nargs="*", default=list(LANGUAGES), help="fr, en or model folders; by default both")
    options = parser.parse_args()
    into = stored_in() if paths.publishing() else paths.output_dir() / "characters"
    models = {folder.load(model).lang: model for model in options.models}
    print(store(models, options.split, into).to_string(index=False), f"Saved in {into}.", sep="\n")


if __name__ == "__main__":
    main()
