"""What either regression makes of rows that it has not seen, and the adapter for a choice between them."""

from dataclasses import replace

import numpy as np

from emo_helpers.adapting import regressions
from emo_helpers.adapting.evidence import Choice
from emo_helpers.adapting.regressions import Sentences
from emo_helpers.annotator.adapter import Adapter

CORRECTED, AFRESH = range(2)  # the two candidates for a label; a new one has the second alone


class Candidates:
    """Both regressions. `held_out` is (candidate, sentence, label): log-odds above the threshold, from other folds."""

    def __init__(
        self,
        sentences: Sentences,
        truth: np.ndarray,
        margins: np.ndarray,
        known: list[int],
        new: list[int],
        folds: np.ndarray,
    ) -> None:
        self.sentences, self.truth, self.margins = sentences, truth, margins
        count = truth.shape[1]
        tried = truth[:, [*range(count), *new]]  # a new label is tried twice: cautiously, then boldly
        corrected, afresh = margins.copy(), np.zeros(tried.shape)
        for out in (folds == fold for fold in np.unique(folds)):
            others, unseen = sentences.part(~out), sentences.part(out)
            if known:
                weights = regressions.correct(others, truth[~out][:, known], margins[~out][:, known])
                corrected[np.ix_(out, known)] += unseen.seen @ weights
            weights, vocabulary = regressions.learn(others, tried[~out], np.arange(tried.shape[1]) >= count)
            afresh[out] = unseen.seen @ weights + unseen.tf_idf(vocabulary) @ vocabulary.weights
        fits = _correlations(np.maximum.reduceat(afresh, sentences.starts), tried[sentences.starts])
        self.bold = np.zeros(count, bool)
        self.bold[new] = fits[count:] > fits[new]
        afresh = afresh[:, [count + new.index(i) if self.bold[i] else i for i in range(count)]]
        # A label learned afresh is cut where as many unseen rows get it as have it.
        ranked = -np.sort(-np.maximum.reduceat(afresh, sentences.starts), axis=0)
        counts = truth[sentences.starts].sum(axis=0).clip(1, len(ranked) - 1)
        self.cuts = np.take_along_axis(ranked, np.array([counts - 1, counts]), axis=0).mean(axis=0)
        self.slopes = 2 / ranked.std(axis=0).clip(0.01)
        self.held_out = np.array([corrected, (afresh - self.cuts) * self.slopes])

    def adapter(self, choice: Choice, labels: list[str], edges: np.ndarray, scored: list[str]) -> Adapter | None:
        """Fit the chosen candidates on every row. `scored` names the first features: the model's own log-odds."""
        corrected, afresh = ([i for i in choice if choice[i] == option] for option in (CORRECTED, AFRESH))
        weights, vocabulary = np.zeros((self.sentences.seen.shape[1], len(labels))), None
        if corrected:
            truth, margins = self.truth[:, corrected], self.margins[:, corrected]
            weights[:, corrected] = regressions.correct(self.sentences, truth, margins)
        if afresh:
            learned, vocabulary = regressions.learn(self.sentences, self.truth, self.bold)
            slopes = np.where(np.isin(range(len(labels)), afresh), self.slopes, 0)
            weights += learned * slopes
            weights[-1, afresh] += (edges - self.cuts * slopes)[afresh]
            for i in afresh:
                if labels[i] in scored:  # cancel the model's own log-odds, to which an adapter adds
                    weights[scored.index(labels[i]), i] -= 1
            vocabulary = replace(vocabulary, weights=(vocabulary.weights * slopes)[:, list(choice)].astype(np.float32))
        return Adapter({labels[i]: weights[:, i].round(7) for i in choice}, vocabulary) if choice else None


def _correlations(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return, up to a factor for each label, how well its scores follow it. This is steadier than F1."""
    return (scores * (truth - truth.mean(axis=0))).mean(axis=0) / scores.std(axis=0).clip(1e-9)
