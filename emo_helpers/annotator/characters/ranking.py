"""Choose whom a pronoun or a vague description stands for, with a tiny network fitted by `lab.characters.antecedents`.

Each candidate is a row of small integers. Each integer picks a vector; their sum goes through one hidden layer to a
score, and the scores of the candidates and of "none of them" go through a softmax.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from emo_helpers.annotator.characters.context import ROLES, Use
from emo_helpers.annotator.characters.entities import FADING, LEAN, Entity

Weights = tuple[np.ndarray, np.ndarray]  # (vector, hidden) and (hidden,)
WEIGHTS = Path(__file__).with_name("antecedents.npz")
MAX_CANDIDATES = 8
_FAR = 255  # any greater number counts as this

_SCALE = (1, 2, 3, 4, 6, 9, 14, 24, 50, _FAR)
# Each feature, and the values at which a new vector starts.
FEATURES: dict[str, Sequence[int]] = {
    "language and speech": range(1, 4),
    "word": range(1, 16),
    "role": ROLES[1:],
    "rank by recency": range(1, MAX_CANDIDATES + 1),
    "sentences since": _SCALE,
    "paragraphs since": (1, 2, 3, 6),
    "clauses since": _SCALE[:6],
    "characters since": (4, 8, 14, 24, 40, 70, 130),
    "last role": ROLES[1:],
    "last word": range(1, 8),
    "speech then and now": range(1, 5),
    "mentions outside speech since": _SCALE,
    "last role outside speech": range(1, len(ROLES) + 1),
    "subjects since": _SCALE,
    "turns since speaking": (1, 2, 3, 5),
    "turns since being called": (1, 2, 3),
    "salience": (1, 2, 3, 5, 8, 12, 18, 26, 36),
    "mentions": (2, 3, 5, 10, 25, 80),
    "pronouns": (1, 2, 5, 20),
    "named": (1, 2),
    "gender": range(1, 10),
    "same noun": (1,),
}
_OF_USE = 3  # the first features are the same for every candidate
_SIZES = [len(edges) + 2 for edges in FEATURES.values()]  # with one more vector, for "none of them"
VECTORS = sum(_SIZES)
_FIRSTS = np.cumsum([0, *_SIZES[:-1]])
_VECTOR_OF = np.concatenate(
    [
        first + np.searchsorted(edges, np.arange(_FAR + 1), side="right")
        for first, edges in zip(_FIRSTS, FEATURES.values(), strict=True)
    ]
)
_COLUMNS = np.arange(len(FEATURES)) * (_FAR + 1)
_NONE = (_FIRSTS + _SIZES - 1)[_OF_USE:]


def features(use: Use, candidates: Sequence[Entity], lang: str) -> np.ndarray:
    """Return (candidate + 1, feature) numbers of vectors. The last row is for "none of them"."""
    if use.pronoun:
        word, head = use.pronoun.case + (8 if use.plural else 0 if use.gender else 4), ""
    else:
        assert use.description
        word, head = 11 + use.description.kind, use.description.head
    quote, sign = use.quote, LEAN[use.gender]
    shared = (2 * (lang == "en") + (quote is not None), word, use.role)
    values: list[int] = []
    for rank, entity in enumerate(candidates):
        last, told, subject = entity.last, entity.last_told, entity.last_subject
        assert last
        sentences = use.sentence - last.sentence
        values += shared
        values += (
            rank,
            sentences,
            use.paragraph - last.paragraph,
            use.clauses - last.clauses,
            use.start - last.end if use.start > last.end else 0,
            last.role,
            last.description.determiner if last.description else 6 + (last.words == use.words) if last.pronoun else 5,
            (quote is not None) if last.quote is None else 2 if quote is None else 3 + (last.quote == quote),
            use.told - told.told if told else _FAR,
            told.role if told else _FAR,
            use.subjects - subject.subjects if subject else _FAR,
            use.turn - entity.last_turn,
            use.turn - entity.last_called,
            int(4 * entity.salience * FADING**sentences),
            entity.count,
            entity.pronouns,
            entity.named,
            int(4.5 + sign * entity.lean) if sign else 9,
            head in entity.heads,
        )
    values += values[-len(FEATURES) :]
    rows = _VECTOR_OF[np.minimum(np.array(values), _FAR).reshape(-1, len(FEATURES)) + _COLUMNS]
    rows[-1, _OF_USE:] = _NONE
    return rows


@cache
def bundled() -> Weights:
    """Return the weights in the package."""
    with np.load(WEIGHTS) as stored:
        return stored["vectors"], stored["output"]


def chances_of(rows: np.ndarray, weights: Weights) -> list[float]:
    """Return the probability of each candidate, given their `features`. What is left is that of none of them."""
    vectors, output = weights
    odds = np.exp(np.maximum(vectors.take(rows.T, axis=0).sum(axis=0), 0) @ output).tolist()
    total = sum(odds)
    return [one / total for one in odds[:-1]]


def chances(use: Use, candidates: Sequence[Entity], lang: str) -> list[float]:
    """Return the probability that a mention stands for each candidate."""
    return chances_of(features(use, candidates, lang), bundled())
