"""The three usual scores of coreference, which compare two ways of grouping mentions into chains."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from scipy.optimize import linear_sum_assignment

Counts = tuple[float, float, float, float]  # recall's numerator and denominator, then precision's


def counts(
    shared: Mapping[tuple[int, int], int], reference: Counter[int], predicted: Counter[int]
) -> dict[str, Counts]:
    """Return the counts of each score, given the chains' sizes and how many mentions each pair of them shares."""
    links = sum(shared.values()) - len(shared)
    rows, columns = ({chain: i for i, chain in enumerate(side)} for side in (reference, predicted))
    likeness = np.zeros((len(rows), len(columns)))
    for (one, other), size in shared.items():
        likeness[rows[one], columns[other]] = 2 * size / (reference[one] + predicted[other])
    paired = float(likeness[linear_sum_assignment(likeness, maximize=True)].sum())
    found = sum(size**2 / reference[one] for (one, _), size in shared.items())
    right = sum(size**2 / predicted[other] for (_, other), size in shared.items())
    return {
        "MUC": (links, reference.total() - len(reference), links, predicted.total() - len(predicted)),
        "B-cubed": (found, reference.total(), right, predicted.total()),
        "CEAF": (paired, len(reference), paired, len(predicted)),
    }
