"""Lexicon tools (Table 7): EMOTAIX, FEEL and TextBlob, and how every system is projected onto that table's tasks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache

import pandas as pd
import simplemma

from emo_helpers import metrics
from emo_helpers.lab.data import sources
from emo_helpers.lab.data.sentences import held_out
from emo_helpers.lab.runs import Outcome, Run
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import CATEGORIES, POLARITIES

EMOTAIX, FEEL = "lexicons/emotaix.tsv", "lexicons/FEEL.csv"
_COPIES = {  # address, rows
    EMOTAIX: ("https://raw.githubusercontent.com/grouin/gem/53a61b4/ressources/ose/emotaix.tsv", 4921),
    FEEL: ("http://advanse.lirmm.fr/FEEL.csv", 14127),
}
NAMED = [category for category in CATEGORIES if category != "other"]  # "other" has no mode
IN_LABELED_MODE = "categories, labeled mode"
TASKS = ["emotional", "behavioral", "labeled", IN_LABELED_MODE, *POLARITIES]

# Ours: EMOTAIX has neither the paper's categories nor a behavioural class. Its other classes, such as tiredness
# and good sense, are not emotions in the paper's scheme.
EMOTAIX_CLASSES = {
    "admiration": "admiration",
    "anger": "colère rage irritation ressentiment insatisfaction",
    "disgust": "dégoût",
    "embarrassment": "humiliation timidité",
    "fear": "peur terreur affolement angoisse inquiétude",
    "guilt": "remords",
    "joy": "félicité joie rire gaité plaisir",
    "pride": "orgueil estime",
    "sadness": "tristesse douleur pleur déplaisir drame",
    "surprise": "surprise",
    "other": "amour désir attirance mépris apaisement délivrance audace bouleversement",
}
BEHAVIORAL_CLASSES = ("rire", "pleur")

_WORD = re.compile(r"[^\W\d_]+")
_EXPANDED = {"l": "le", "d": "de", "s": "se", "n": "ne", "qu": "que", "m": "se", "me": "se", "t": "se", "te": "se"}
_EXPANDED |= {"au": "à le", "aux": "à le", "du": "de le", "des": "de le", "la": "le", "les": "le"}


@cache
def _lemmas(word: str) -> list[str]:
    return _EXPANDED[word].split() if word in _EXPANDED else [simplemma.lemmatize(word, lang="fr").lower()]


def lemmas(text: str) -> tuple[str, ...]:
    """Return the dictionary form of each word, with elisions and contractions undone."""
    return tuple(lemma for word in _WORD.findall(text.lower().replace("œ", "oe")) for lemma in _lemmas(word))


class Lexicon:
    """Terms of one or several words, each with labels. Inflected forms match; the longest term at a place wins."""

    def __init__(self, entries: Iterable[tuple[str, Iterable[str]]]) -> None:
        self.terms: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for term, labels in entries:
            self.terms[lemmas(term)].update(labels)
        self.longest = max(map(len, self.terms))

    def __call__(self, sentence: str) -> set[str]:
        words, start = lemmas(sentence), 0
        found: set[str] = set()
        while start < len(words):
            sizes = range(min(self.longest, len(words) - start), 0, -1)
            size = next((size for size in sizes if words[start : start + size] in self.terms), 1)
            found |= self.terms.get(words[start : start + size], set())
            start += size
        return found


def _table(name: str, **options: object) -> pd.DataFrame:
    url, rows = _COPIES[name]
    path = sources.obtain(name, url, lambda path: sources.download_file(url, path))
    try:
        table = pd.read_csv(path, engine="python", keep_default_na=False, **options)
    except ValueError as error:
        raise sources.damaged(path, str(error)) from error
    if abs(len(table) - rows) > rows / 100:
        raise sources.damaged(path, f"it has {len(table)} entries, not {rows}")
    return table


def _with_consequences(categories: Iterable[str], mode: str) -> set[str]:
    found = set(categories)
    found |= {sign for sign, members in POLARITIES.items() if found.intersection(members)}
    return found | {"emotional"} | ({mode} if found != {"other"} else set()) if found else found


def emotaix(*, figurative: bool) -> Lexicon:
    """Return EMOTAIX under our mapping, with or without the terms that are emotional only in a figurative sense."""
    table = _table(EMOTAIX, sep="\t", names=["term", "wide", "middle", "narrow", "sense"])
    category = {name: [ours] for ours, names in EMOTAIX_CLASSES.items() for name in names.split()}
    return Lexicon(
        (
            row.term,
            _with_consequences(
                category.get(row.narrow, []), "behavioral" if row.narrow in BEHAVIORAL_CLASSES else "labeled"
            ),
        )
        for row in table.itertuples()
        if figurative or row.sense == "propre"
    )


def feel() -> Lexicon:
    """Return FEEL's six emotions. It has no modes, so every match counts as labeled."""
    return Lexicon(
        (row["word"], _with_consequences((name for name in NAMED if row.get(name) == 1), "labeled"))
        for row in _table(FEEL, sep=None).to_dict("records")
    )


def textblob(margin: float) -> Callable[[str], set[str]]:
    """Return TextBlob's French polarity. A sentence is emotional if it is further from 0 than `margin`."""
    from textblob_fr import PatternAnalyzer

    def labels(sentence: str) -> set[str]:
        polarity, _ = PatternAnalyzer().analyze(sentence)
        return {"emotional", "positive" if polarity > 0 else "negative"} if abs(polarity) > margin else set()

    return labels


GIVES = {
    "textblob": ["emotional", *POLARITIES],
    "emotaix": ["emotional", "behavioral", "labeled", *NAMED, *POLARITIES],
    "feel": ["emotional", "labeled", *NAMED, *POLARITIES],
}


def apply(system: str, tool: Callable[[str], set[str]], rows: pd.DataFrame) -> pd.DataFrame:
    """Return a column for each label that the tool can give."""
    found = map(tool, rows["sentence"])
    return pd.DataFrame([[label in labels for label in GIVES[system]] for labels in found], rows.index, GIVES[system])


def run(lab: Workspace, system: str, tool: Callable[[str], set[str]], settings: Mapping[str, object]) -> Run:
    """Apply a tool to the held-out sentences."""
    in_paper = {"textblob": ("reproduced", ""), "emotaix": ("stand-in", "our mapping")}
    experiment = lab.experiment(system, settings, *in_paper.get(system, ("ours", "")))
    return lab.run(experiment, 0, lambda _: Outcome(apply(system, tool, held_out(lab.corpus))), slow=False)


def project(labels: pd.DataFrame) -> pd.DataFrame:
    """Turn labels into Table 7's: polarity from the categories, and a category only beside the labeled mode."""
    table = labels[[name for name in TASKS if name in labels]]
    if not {"labeled", *NAMED} <= set(labels):
        return table
    signs = {sign: labels.filter(members).any(axis=1) for sign, members in POLARITIES.items()}
    return table.assign(**signs, **{f"labeled {name}": labels[name] & labels["labeled"] for name in NAMED})


def score(rows: pd.DataFrame, predictions: list[pd.DataFrame]) -> pd.DataFrame:
    """Score a system on those of Table 7's tasks that it can do."""
    projected = list(map(project, predictions))
    means = {IN_LABELED_MODE: [f"labeled {name}" for name in NAMED]} if f"labeled {NAMED[0]}" in projected[0] else {}
    return metrics.score(project(rows).assign(text_id=rows["text_id"]), projected, means)
