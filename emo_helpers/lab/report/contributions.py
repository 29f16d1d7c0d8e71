"""What each training source brings, on validation. A stand-in: the TF-IDF baseline is trained, not the network.

The tables are printed, and with EMO_PUBLISH=1 their figures are stored in results/contributions/.
"""

import argparse
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from emo_helpers import metrics
from emo_helpers.annotator.pipeline import SCHEMES
from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.lab import paths
from emo_helpers.lab.data import emotexttokids, events, xenvent
from emo_helpers.lab.data.marked import Marked, Rating
from emo_helpers.lab.data.sentences import split_of
from emo_helpers.lab.progress import progress
from emo_helpers.lab.prose import corpora, scoring
from emo_helpers.lab.prose.corpora import About, Corpus
from emo_helpers.lab.single_pass import prose

COMMAND = "python -m emo_helpers.lab.report.contributions"
ALL = "F1 with all sources"
KIDS = "EmoTextToKids"
MEASURES = [scoring.PRESENCE, scoring.MACRO]
_LABELS = {lang: ["emotional", *scheme.CATEGORIES] for lang, scheme in SCHEMES.items()}


def table(lang: str) -> pd.DataFrame:
    """Return a language's stored figures, a column for each corpus: F1 with all sources, then what each one adds."""
    if not _path(lang).exists():
        raise EmoError(f"No figures are stored for {lang!r}. Make them with `{paths.PUBLISH}=1 {COMMAND} {lang}`.")
    return _written(pd.read_csv(_path(lang), index_col=["measure", "source", "corpus"]))


def measure(sources: Mapping[str, Sequence[Marked]], validation: Sequence[Corpus]) -> pd.DataFrame:
    """Score the baseline trained on `ALL` sources and, for each source, that minus the baseline trained without it.

    The features are counted once, on all sources. Thresholds are chosen for each training on each corpus.
    """
    from emo_helpers.lab.prose import baseline  # scikit-learn is slow to import, and the stored figures need none

    words, shares = baseline.examples([text for texts in sources.values() for text in texts])
    origin = pd.Series([name for name, texts in sources.items() for text in texts for _ in text.ratings])
    known, unseen = baseline.count(words, validation)
    said, figures = {}, {}
    for left_out in progress([ALL, *sources], "trainings"):
        scores = baseline.fit(known, shares.mask(origin == left_out, axis=0), list(shares), unseen)
        for corpus, own in zip(validation, scores, strict=True):
            own = baseline.merged(own, corpus.about)
            said[left_out, corpus.name] = baseline.outcome(own, baseline.thresholds(corpus, own)).details
            whole, without = said[ALL, corpus.name], said[left_out, corpus.name]
            scored = scoring.score(corpus, whole) if left_out == ALL else scoring.difference(corpus, whole, without)
            figures[left_out, corpus.name] = scoring.headlines(scored)[["value", "ci_low", "ci_high"]]
    rows = {(name, *key): one.loc[name] for name in MEASURES for key, one in figures.items()}
    return pd.DataFrame(rows).T.rename_axis(["measure", "source", "corpus"])


def _written(figures: pd.DataFrame) -> pd.DataFrame:
    is_score = figures.index.isin([ALL], "source")
    words = metrics.with_interval(figures).where(is_score, metrics.with_interval(figures, signed=True))
    order = {"index": figures.index.droplevel("corpus").unique(), "columns": figures.index.unique("corpus")}
    return words.unstack().reindex(**order).rename_axis(index=[None, None], columns=None)


def _path(lang: str) -> Path:
    return paths.project_root() / "results" / "contributions" / f"{lang}.csv"


def _rated(words: str, shares: Mapping[str, float]) -> Marked:
    return Marked(words, [(0, len(words))], [Rating((0, len(words)), shares)])


def _kids(corpus: pd.DataFrame, split: str) -> list[corpora.Text]:
    rows = split_of(corpus, split)
    marked = map(_rated, rows["sentence"], rows[_LABELS["fr"]].astype(float).to_dict("records"))
    return [corpora.as_rated(one, text_id, KIDS) for one, text_id in zip(marked, rows["text_id"], strict=True)]


def _report(text: events.Text) -> Marked:
    felt = {label for person in text.people for label in person.labels}
    shares = {name: float(name in felt) for name in SCHEMES["en"].CATEGORIES}
    return _rated(text.text, {"emotional": max(shares.values()), **shares})


def _inputs(lang: str) -> tuple[dict[str, Sequence[Marked]], list[Corpus]]:
    """Return a language's training sources, and the validation split of each of its corpora."""
    validation = [corpora.load(name, "validation") for name in corpora.names(lang)]
    sources: dict[str, Sequence[Marked]]
    if lang == "fr":
        read = partial(_kids, emotexttokids.load())
        about = About(lang, read, lambda: [text.marked for text in read("train")], SCHEMES[lang].CATEGORIES)
        validation.insert(0, Corpus(KIDS, "validation", about, read("validation")))
        sources = {KIDS: about.train()}
    else:
        sources = {name: corpora.CORPORA[name].train() for name in (corpora.GOEMOTIONS, corpora.ALM)}
        sources["crowd-enVENT"] = [_report(text) for text in xenvent.load_crowd()]
    for name, source in [("model-labelled", "model-labelled"), ("model-written", "everyday")]:
        sources[name] = [corpora.rated_by_units(text, lang) for text in prose.load(source, lang)]
    return sources, validation


def main(argv: list[str] | None = None) -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(COMMAND, description=__doc__)
    parser.add_argument("lang", choices=list(SCHEMES))
    lang = parser.parse_args(argv).lang
    sources, validation = _inputs(lang)
    for name, texts in sources.items():
        print(f"{name}: {sum(len(text.ratings) for text in texts):,} comments or sentences")
    figures = measure(sources, validation).round(3)
    if paths.publishing():
        with replacing(_path(lang)) as unfinished:
            figures.to_csv(unfinished, lineterminator="\n")
    print(f"Stand-in (TF-IDF), on validation:\n{_written(figures).to_string()}")


if __name__ == "__main__":
    try:
        main()
    except EmoError as error:
        sys.exit(str(error))
