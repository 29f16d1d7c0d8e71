"""Mentions of people, talking animals included, as the network tags them."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from emo_helpers.annotator.characters.pronouns import PRONOUNS, Gender, plain

# What the network says of each token. The last four are learned only on the tokens of a mention.
TAGS = ("person", "person begins", "name", "feminine", "masculine", "plural")
_PERSON, _BEGINS, _NAME, _FEMININE, _MASCULINE, _PLURAL = range(len(TAGS))
FIRST_COLUMN = -len(TAGS)  # that of "person" among a network's tags: both languages put these last

THRESHOLD = 0.5
SURE_NOUN = 0.65  # for a description's last word: "le vent" and "la ficelle" can pass the lower bar
MAX_WORDS = 12
GENDER_MARGIN = 0.5  # by how much one gender must score above the other

_PRONOUNS = PRONOUNS["fr"].keys() | PRONOUNS["en"].keys()
_ELIDED = ("j", "m", "t", "l", "s", "c", "qu")
# A hyphen joins "Jean-Pierre" and "grand-mère", but not "dit-elle", "cria-t-il" or "cet homme-là".
_JOINED = re.compile(r"[-‐](?!(?:t|je|tu|ils?|elles?|on|[nv]ous|[mt]oi|lui|l[ea]|les|leur|là|ci|en|y)\b)\w+", re.I)
_WORDS = re.compile(r"\w(?:.*[\w\u0300-\u036f])?", re.DOTALL)


class Mention(NamedTuple):
    """A pronoun, a name with its title, or a description from its determiner to its head noun.

    The network's mentions never overlap: "le frère de Paul" gives "le frère" and "Paul", and "her mother" gives one.
    """

    start: int
    end: int
    kind: Literal["pronoun", "name", "description"]
    gender: Gender = None
    plural: bool = False


def find(text: str, tags: np.ndarray, words: Sequence[tuple[list[int], tuple[int, int]]]) -> list[Mention]:
    """Return the mentions of one sentence, in order, given its tokens' probabilities for `TAGS` and its words."""
    if not len(tags) or tags[:, _PERSON].max() < THRESHOLD:
        return []
    rows = tags.tolist()
    groups: list[tuple[int, int, list[list[float]]]] = []
    is_open = False
    for tokens, (start, end) in words:
        first, last = rows[tokens[0]], rows[tokens[-1]]
        if first[_PERSON] + last[_PERSON] < 2 * THRESHOLD:
            is_open = False
        elif groups and _goes_on(text, groups[-1][1], start, is_open and first[_BEGINS] < THRESHOLD):
            groups[-1] = (groups[-1][0], end, [*groups[-1][2], last])
            is_open = len(groups[-1][2]) < MAX_WORDS
        else:
            groups.append((start, end, [last]))
            is_open = True
    found: list[Mention] = []
    for start, end, scores in groups:
        if inner := _WORDS.search(text, max(start, found[-1].end) if found else start, end):
            mention = _mention(text, *inner.span(), scores, words[-1][1][1])
            if mention.kind != "description" or scores[-1][_PERSON] >= SURE_NOUN:
                found.append(mention)
    return found


def _goes_on(text: str, end: int, start: int, is_inside: bool) -> bool:
    """Say whether the word at `start` belongs to the mention that stops at `end`."""
    return is_inside or (start - end <= 1 and bool(_JOINED.match(text, start - 1)))


def _mention(text: str, start: int, end: int, scores: list[list[float]], limit: int) -> Mention:
    while joined := _JOINED.match(text, end, limit):
        end = joined.end()
    words = plain(text[start:end])
    mean = scores[0] if len(scores) == 1 else [sum(column) / len(scores) for column in zip(*scores, strict=True)]
    lean = mean[_FEMININE] - mean[_MASCULINE]
    gender: Gender = None if abs(lean) < GENDER_MARGIN else "feminine" if lean > 0 else "masculine"
    plural = mean[_PLURAL] >= THRESHOLD
    if words in _ELIDED and text.startswith(("'", "’"), end, limit):
        return Mention(start, end + 1, "pronoun", gender, plural)
    if mean[_NAME] >= THRESHOLD:
        return Mention(start, end, "name", gender, plural)
    return Mention(start, end, "pronoun" if words in _PRONOUNS else "description", gender, plural)
