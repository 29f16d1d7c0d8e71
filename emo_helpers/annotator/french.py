"""Decode French: labels, units and experiencers that agree with each other."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from emo_helpers.annotator.characters import mentions
from emo_helpers.annotator.decoding import Reading
from emo_helpers.annotator.splitting import Span
from emo_helpers.annotator.units import DENIED, Found, Tagged, Tagging
from emo_helpers.document import Experiencer, Unit
from emo_helpers.labels import CATEGORIES, CATEGORIES_OF_TYPE, LABELS, MODES, with_implied

FURTHER = "further category"  # a threshold's name
SECOND_CATEGORY = 0.5  # a unit has each category that scores this share of its best
_LOOSE = re.compile(r"[.,;:…'’]+|l[ea]?|les|une?|des?|du?|à|et|que?", re.IGNORECASE)


def choose_labels(scores: Mapping[str, float], thresholds: Mapping[str, float]) -> set[str]:
    """Apply thresholds under the corpus's rules.

    An emotional sentence has a category, and any category but "other" has a mode. Where none passes its threshold,
    the closest does. A basic category beside a likelier one must also pass `FURTHER`. Types follow from the categories.
    """

    def passing(labels: Sequence[str]) -> set[str]:
        passed = {label for label in labels if scores[label] >= thresholds[label]}
        return passed or {max(labels, key=lambda label: scores[label] / thresholds[label])}

    if scores["emotional"] < thresholds["emotional"]:
        return set()
    categories = passing(CATEGORIES)
    basic = sorted(categories.intersection(CATEGORIES_OF_TYPE["basic"]), key=lambda name: (scores[name], name))
    categories -= {name for name in basic[:-1] if scores[name] < thresholds.get(FURTHER, 0)}
    return with_implied(categories | (set() if categories == {"other"} else passing(MODES)))


class French:
    """The French `Scheme`. The first edition's networks tag neither denial nor people, nor who feels "other"."""

    OUTPUTS = LABELS = THRESHOLDS = LABELS
    CATEGORIES = CATEGORIES
    HAS_LINKS = True

    choose_labels = staticmethod(choose_labels)

    def __init__(self, first_edition: bool = False) -> None:
        of_units = (*MODES, *CATEGORIES) if first_edition else (*MODES, *CATEGORIES, DENIED)
        self.TAGS = of_units if first_edition else (*of_units, *mentions.TAGS)
        self.tagging = Tagging({name: column for column, name in enumerate(of_units)}, CATEGORIES, _LOOSE)

    def score(self, text: str, readings: Sequence[Reading], thresholds: Mapping[str, float]) -> dict[str, float]:
        """Give a sentence each label's highest score among its parts, less what is denied."""
        best = np.max([reading.scores for reading in readings], axis=0)
        scores = dict(zip(LABELS, best.astype(float).round(4).tolist(), strict=True))
        tagged = Tagged(text, readings, self.tagging, thresholds)
        scores = tagged.undenied(scores, thresholds)
        for kind, members in CATEGORIES_OF_TYPE.items() if tagged.denied else ():
            scores[kind] = min(scores[kind], max(scores[name] for name in members))
        return scores

    def find(
        self, text: str, readings: Sequence[Reading], on: set[str], thresholds: Mapping[str, float]
    ) -> list[Found]:
        """Return a sentence's units. Merging those that are not denied gives exactly its labels."""
        if not readings:
            return []
        tagged = Tagged(text, readings, self.tagging, thresholds)
        found = [
            Found(span, None, ["other"], None if self.tagging.is_first_edition else tagged.who(tokens))
            for tokens, span in (tagged.stretches("other") if "other" in on else ())
        ]
        named = [category for category in CATEGORIES if category in on and category != "other"]
        if spans := [(mode, *stretch) for mode in MODES if mode in on for stretch in tagged.stretches(mode)]:
            fit = np.array([tagged.fit(tokens, named) for _, tokens, _ in spans])
            has = (fit >= SECOND_CATEGORY * fit.max(axis=1, keepdims=True)) | (fit == fit.max(axis=0))
            for (mode, tokens, span), flags in zip(spans, has, strict=True):
                chosen = [name for name, flag in zip(named, flags, strict=True) if flag]
                found.append(Found(span, mode, chosen, tagged.who(tokens)))
        return sorted(found + tagged.denied, key=lambda unit: unit.span)

    def writers_emotions(self, found: Iterable[Found], thresholds: Mapping[str, float]) -> None:
        """French sentences have no such field: a unit says that the writer feels it."""

    def link(
        self, text: str, found: Iterable[Found], thresholds: Mapping[str, float]
    ) -> tuple[list[Unit], list[Experiencer]]:
        """List each experiencer once, with all that it feels, and point the units at it."""
        index: dict[Span | str, int] = {}
        units = []
        for unit in found:
            number = None if unit.who is None else index.setdefault(unit.who, len(index))
            units.append(Unit(*unit.span, text[slice(*unit.span)], unit.mode, unit.categories, number, unit.denied))
        experiencers = [
            Experiencer(None, None, who, [], [])
            if isinstance(who, str)
            else Experiencer(*who, text[who[0] : who[1]], [], [])
            for who in index
        ]
        for linked in units:
            if linked.experiencer is not None and not linked.denied:
                emotions = experiencers[linked.experiencer].emotions
                emotions += [category for category in linked.categories if category not in emotions]
        return units, experiencers
