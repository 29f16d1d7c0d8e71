"""What a new label has to beat: chance, and the TF-IDF baseline of notebook 03."""

import warnings

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union


def chance(gold: pd.DataFrame) -> pd.DataFrame:
    """Say yes to every row: no guess that ignores the text can expect a higher F1."""
    return pd.DataFrame(True, gold.index, gold.columns)


def tf_idf(texts: pd.Series, gold: pd.DataFrame, unseen: pd.Series) -> pd.DataFrame:
    """Learn each label from `texts` by a logistic regression on words and characters, and label `unseen`."""
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), min_df=2, sublinear_tf=True)
    features = make_union(words, characters)
    try:
        known = features.fit_transform(texts)
    except ValueError:  # no word occurs twice
        known = features.set_params(transformer_list=[("characters", characters)]).fit_transform(texts)
    others = features.transform(unseen)

    def decide(truth: pd.Series) -> np.ndarray:
        if truth.nunique() == 1:
            return np.full(len(unseen), truth.iloc[0])
        weighted = LogisticRegression(C=1.0, class_weight="balanced", solver="liblinear", dual=True, random_state=0)
        return weighted.fit(known, truth).predict(others)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return pd.DataFrame({label: decide(gold[label]) for label in gold}, unseen.index)
