"""A sentence's words as hashed terms, and the weights that an adapter gives them. No word is stored."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np

from emo_helpers.annotator.cleaning import BREAK, NOTE, STAMP, clean

BUCKETS = 2**20  # stored folders depend on this, and on all of `terms`
_PLAIN = str.maketrans("’", "'", f"{BREAK}{NOTE}{STAMP}\xad")
_WORD = re.compile(r"\w{1,30}|[^\w\s]")


def _bucket(term: str) -> int:
    return crc32(term.encode()) % BUCKETS


@lru_cache(maxsize=2**14)
def _pieces(word: str) -> tuple[int, ...]:
    padded = f" {word} "
    pieces = (padded[i : i + size] for size in range(2, 6) for i in range(len(padded) - size + 1))
    return tuple(map(_bucket, {padded, *pieces}))


def terms(sentence: str) -> np.ndarray:
    """Return the buckets of a sentence's words, pairs of words, and runs of 2 to 5 characters."""
    words = _WORD.findall(unicodedata.normalize("NFC", clean(sentence).text).casefold().translate(_PLAIN))
    found = {_bucket(f"{first}\n{second}") for first, second in pairwise(words)}.union(*map(_pieces, words))
    return np.fromiter(found, np.int32, len(found))


@dataclass(frozen=True)
class Words:
    """The buckets met in training, how rare each was (its inverse document frequency), and its weight by label."""

    buckets: np.ndarray
    rarity: np.ndarray
    weights: np.ndarray  # (bucket, label)

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.full(BUCKETS, -1, np.int32)
        places[self.buckets] = np.arange(len(self.buckets))
        return places

    def vector(self, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a TF-IDF vector of length 1, as the places of the `terms` that are known and their values."""
        places = self._places[found]
        places = places[places >= 0]
        values = self.rarity[places]
        return places, values / (np.sqrt(values @ values) or 1)

    def logits(self, sentence: str) -> np.ndarray:
        """Return what a sentence's words add to each label's log-odds."""
        places, values = self.vector(terms(sentence))
        return values @ self.weights[places]
