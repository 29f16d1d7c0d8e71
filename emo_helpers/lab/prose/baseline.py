"""The TF-IDF baseline of notebook 03, trained on each corpus's own training split."""

from collections.abc import Sequence

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union

from emo_helpers import metrics
from emo_helpers.lab.data.marked import Marked
from emo_helpers.lab.prose.corpora import Corpus
from emo_helpers.lab.runs import Outcome


def predict(training: Sequence[Marked], validation: Corpus, test: Corpus) -> list[Outcome]:
    """Fit a logistic regression per label, choose two thresholds on validation, and predict both splits.

    A label is on in training where at least half of the annotators chose it.
    """
    about = validation.about
    words = [marked.text[slice(*span)] for marked in training for span, _ in marked.ratings]
    shares = pd.DataFrame([rating.shares for marked in training for rating in marked.ratings])
    for label, counted_as in about.merged.items():
        shares[counted_as] = shares[[label, counted_as]].max(axis=1)
    counting = {"min_df": 2, "sublinear_tf": True}
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), **counting),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), **counting),
    )
    known = features.fit_transform(words)
    unseen = [features.transform(corpus.rows["words"]) for corpus in (validation, test)]
    scores = [pd.DataFrame(0.0, one.rows.index, ["emotional", *about.categories]) for one in (validation, test)]
    for label in scores[0]:
        rated = shares[label].notna().to_numpy()
        if (gold := shares.loc[rated, label] >= 0.5).nunique() == 2:
            model = LogisticRegression(class_weight="balanced", solver="liblinear", dual=True, random_state=0)
            model.fit(known[rated], gold)
            for table, seen in zip(scores, unseen, strict=True):
                table[label] = model.predict_proba(seen)[:, 1]
    thresholds: dict[str, float] = {}
    for labels in (["emotional"], list(about.categories)):
        thresholds |= dict.fromkeys(labels, _best_threshold(validation, scores[0][labels]))
    return [_outcome(table, thresholds) for table in scores]


def _best_threshold(corpus: Corpus, scores: pd.DataFrame) -> float:
    def macro_f1(threshold: float) -> float:
        return sum(
            metrics.f1(reference == 1, (scores >= threshold) & reference[scores.columns].notna()).mean()
            for reference in corpus.references
        )

    return max(metrics.THRESHOLDS, key=macro_f1)


def _outcome(scores: pd.DataFrame, thresholds: dict[str, float]) -> Outcome:
    on = scores.ge(pd.Series(thresholds))
    labels = [" ".join(on.columns[row]) for row in on.to_numpy()]
    return Outcome(scores, details=pd.DataFrame({"labels": labels}), notes={"thresholds": thresholds})
