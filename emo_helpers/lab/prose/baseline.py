"""The TF-IDF baseline of notebook 03, for the corpora of real prose."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union

from emo_helpers import metrics
from emo_helpers.lab.data.marked import Marked
from emo_helpers.lab.prose.corpora import About, Corpus
from emo_helpers.lab.runs import Outcome


def predict(training: Sequence[Marked], validation: Corpus, test: Corpus) -> list[Outcome]:
    """Train on one corpus, choose two thresholds on validation, and predict both splits."""
    about = validation.about
    words, shares = examples(training)
    known, unseen = count(words, [validation, test])
    scores = fit(known, merged(shares, about), ["emotional", *about.categories], unseen)
    chosen = thresholds(validation, scores[0])
    return [outcome(table, chosen) for table in scores]


def examples(training: Sequence[Marked]) -> tuple[list[str], pd.DataFrame]:
    """Return the words of each rated stretch, and its share for each label."""
    words = [marked.text[slice(*span)] for marked in training for span, _ in marked.ratings]
    return words, pd.DataFrame([rating.shares for marked in training for rating in marked.ratings])


def merged(table: pd.DataFrame, about: About) -> pd.DataFrame:
    """Return shares or scores in which a label also counts as the one that a corpus merges it into."""
    return table.assign(**{into: table[[label, into]].max(axis=1) for label, into in about.merged.items()})


def count(words: Sequence[str], corpora: Sequence[Corpus]) -> tuple[Any, list[Any]]:
    """Return the sparse TF-IDF features of the training words, and those of each corpus's rows."""
    counting = {"min_df": 2, "sublinear_tf": True}
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), **counting),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), **counting),
    )
    return features.fit_transform(words), [features.transform(corpus.rows["words"]) for corpus in corpora]


def fit(known: Any, shares: pd.DataFrame, labels: Sequence[str], unseen: Sequence[Any]) -> list[pd.DataFrame]:
    """Fit a logistic regression per label, on the rows that have a share for it, and score each of `unseen`.

    A label is on in training where at least half of the annotators chose it.
    """
    scores = [pd.DataFrame(0.0, range(seen.shape[0]), list(labels)) for seen in unseen]
    for label in labels:
        rated = shares[label].notna().to_numpy()
        if (gold := shares.loc[rated, label] >= 0.5).nunique() == 2:
            model = LogisticRegression(class_weight="balanced", solver="liblinear", dual=True, random_state=0)
            model.fit(known[rated], gold)
            for table, seen in zip(scores, unseen, strict=True):
                table[label] = model.predict_proba(seen)[:, 1]
    return scores


def thresholds(validation: Corpus, scores: pd.DataFrame) -> dict[str, float]:
    """Choose one threshold for `emotional`, and one for all the corpus's categories."""
    chosen: dict[str, float] = {}
    for labels in (["emotional"], list(validation.about.categories)):
        chosen |= dict.fromkeys(labels, _best_threshold(validation, scores[labels]))
    return chosen


def _best_threshold(corpus: Corpus, scores: pd.DataFrame) -> float:
    def macro_f1(threshold: float) -> float:
        return sum(
            metrics.f1(reference == 1, (scores >= threshold) & reference[scores.columns].notna()).mean()
            for reference in corpus.references
        )

    return max(metrics.THRESHOLDS, key=macro_f1)


def outcome(scores: pd.DataFrame, chosen: dict[str, float]) -> Outcome:
    """Return the scores with the `labels` that reach their thresholds."""
    on = scores[list(chosen)].ge(pd.Series(chosen))
    labels = [" ".join(on.columns[row]) for row in on.to_numpy()]
    return Outcome(scores, details=pd.DataFrame({"labels": labels}), notes={"thresholds": chosen})
