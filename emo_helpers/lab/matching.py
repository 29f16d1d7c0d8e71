"""Pair predicted spans with reference spans."""

from collections.abc import Iterable


def one_to_one(candidates: Iterable[tuple[float, int, int]]) -> dict[int, int]:
    """From (overlap, reference, prediction), return each reference's prediction, the largest overlaps first."""
    partner: dict[int, int] = {}
    taken = set()
    for overlap, reference, prediction in sorted(candidates, key=lambda candidate: -candidate[0]):
        if overlap > 0 and reference not in partner and prediction not in taken:
            partner[reference] = prediction
            taken.add(prediction)
    return partner
