"""Is a correction real, or luck? Rows of one text are not independent, so evidence is counted by text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

LEAST_ERRORS = 2.5  # standard errors that make evidence clear. At the usual 2, harmful corrections get through
RISK = 0.025  # of being fooled by luck, shared between the labels: the more are tried, the higher the bar
FAR = 1.5  # a model is far off if it gives a label this many times as often as the sheet, or as seldom

Choice = Mapping[int, int]  # by the column of each label that is corrected, which of the candidates corrects it


@dataclass(frozen=True)
class Trial:
    """Some rows: their labels (row, label), their texts, and the labels that they get under a choice of corrections."""

    truth: np.ndarray
    texts: np.ndarray
    decide: Callable[[Choice], np.ndarray]
    tried: int  # labels

    def part(self, some: np.ndarray) -> "Trial":
        return Trial(self.truth[some], self.texts[some], lambda choice: self.decide(choice)[some], self.tried)

    @property
    def _clear(self) -> float:
        return max(LEAST_ERRORS, NormalDist().inv_cdf(1 - RISK / self.tried))

    def choose(self, candidates: Mapping[int, Sequence[int]]) -> Choice:
        """Go through the labels in order, and keep a label's best correction if the evidence for it is clear.

        Where the sheet clearly is not what the model learned, a gain is to be expected, and any gain is enough.
        """
        shifted = self._is_shifted({column: options[0] for column, options in candidates.items()})
        kept: Choice = {}
        for column, options in candidates.items():
            before = self.decide(kept)
            gains = {option: self._gains(before, self.decide({**kept, column: option})) for option in options}
            best = max(gains, key=lambda option: gains[option][:, column].sum())
            clear = self._errors(gains[best][:, column]) > (0 if shifted else self._clear)
            if clear and gains[best].sum() > 0:  # decoding ties the labels together: the others may not pay for it
                kept = {**kept, column: best}
        return kept

    def _is_shifted(self, everything: Choice) -> bool:
        """Say whether the model is clearly far off on some label, or the corrections clearly help taken together."""
        before, columns = self.decide({}), list(everything)
        given, wanted = before[:, columns], self.truth[:, columns]
        together = self._gains(before, self.decide(everything)).sum(axis=1)
        signs = (together, *(given - FAR * wanted).T, *(wanted - FAR * given).T)
        return any(self._errors(sign) > self._clear for sign in signs)

    def _gains(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return what each row adds to each F1, up to a factor: a yes helps if it is right F1 / 2 of the time."""
        f1 = 2 * (before & self.truth).sum(axis=0) / (before.sum(axis=0) + self.truth.sum(axis=0)).clip(1)
        # Where the model finds nothing, F1 is 0, and a wrong yes would cost nothing.
        return (after.astype(int) - before) * (self.truth - f1.clip(0.1) / 2)

    def _errors(self, by_row: np.ndarray) -> float:
        """Return by how many standard errors a sum over the rows is above 0."""
        by_text = np.bincount(np.unique(self.texts, return_inverse=True)[1], by_row)
        return float(by_text.sum() / (np.sqrt(len(by_text) * by_text.var()) + 1e-9))
