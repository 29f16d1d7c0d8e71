"""The label schemes. French, from Étienne et al.: four tasks, 19 labels. English: 8 emotions, 22 appraisals."""

import re
import unicodedata
from collections.abc import Iterable

from emo_helpers.errors import EmoError

MODES = ("behavioral", "labeled", "displayed", "suggested")
TYPES = ("basic", "complex")
CATEGORIES = (
    "admiration", "anger", "disgust", "embarrassment", "fear", "guilt",
    "jealousy", "joy", "pride", "sadness", "surprise", "other",
)  # fmt: skip
TASKS = {"A": ("emotional",), "B": MODES, "C": TYPES, "D": CATEGORIES}
LABELS = tuple(label for labels in TASKS.values() for label in labels)

CATEGORIES_OF_TYPE = {
    "basic": ("anger", "disgust", "fear", "joy", "sadness", "surprise"),
    "complex": ("admiration", "embarrassment", "guilt", "jealousy", "pride"),
}

NO_EMOTION = "no emotion"
EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "shame", "other", NO_EMOTION)
# Finer English emotions, and the one that each counts as.
MERGED = {
    "guilt": "shame",
    **dict.fromkeys(["disappointment", "frustration"], "sadness"),
    **dict.fromkeys(["contentment", "pride"], "joy"),
    **dict.fromkeys(["surprise", "hope", "trust", "anticipation"], "other"),
}
# The French categories that English does not have, and the emotion that each counts as.
IN_ENGLISH = {
    **dict.fromkeys(["embarrassment", "guilt"], "shame"),
    **dict.fromkeys(["admiration", "pride"], "joy"),
    **dict.fromkeys(["surprise", "jealousy"], "other"),
}
APPRAISALS = (
    "suddenness", "familiarity", "pleasantness", "understand", "goal_relevance", "self_responsibility",
    "other_responsibility", "situational_responsibility", "effort", "exert", "attend", "consider",
    "outcome_probability", "expectation_discrepancy", "goal_conduciveness", "urgency", "self_control",
    "other_control", "situational_control", "adjustment_check", "internal_check", "external_check",
)  # fmt: skip
FEELINGS = (*EMOTIONS, *APPRAISALS)

POLARITIES = {
    "positive": ("admiration", "joy", "pride"),
    "negative": ("anger", "disgust", "embarrassment", "fear", "guilt", "jealousy", "sadness", "shame"),
}

FRENCH = {
    "emotional": "émotionnelle",
    "behavioral": "comportementale",
    "labeled": "désignée",
    "displayed": "montrée",
    "suggested": "suggérée",
    "basic": "base",
    "complex": "complexe",
    "admiration": "admiration",
    "anger": "colère",
    "disgust": "dégoût",
    "embarrassment": "embarras",
    "fear": "peur",
    "guilt": "culpabilité",
    "jealousy": "jalousie",
    "joy": "joie",
    "pride": "fierté",
    "sadness": "tristesse",
    "surprise": "surprise",
    "other": "autre",
}

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Keep letters and digits only, in lower case and without accents."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", text).casefold())


_SPELLINGS = {fold(name): label for label in LABELS for name in (label, FRENCH[label])}


def canonical(name: str) -> str:
    """Return the label that `name` spells, in English or French, whatever its case and accents."""
    try:
        return _SPELLINGS[fold(name)]
    except KeyError:
        raise EmoError(f"Unknown label {name!r}. The labels are: {', '.join(LABELS)}.") from None


def with_implied(labels: Iterable[str]) -> set[str]:
    """Add what follows from the categories: their types, and `emotional`."""
    found = set(labels)
    found |= {kind for kind, members in CATEGORIES_OF_TYPE.items() if found.intersection(members)}
    return found | {"emotional"} if found.intersection(CATEGORIES) else found


def with_an_emotion(labels: Iterable[str]) -> frozenset[str]:
    """Give an English experiencer "no emotion" if they have no other."""
    found = frozenset(labels)
    return found if found.intersection(EMOTIONS) else found | {NO_EMOTION}


def labels_of(tasks: str) -> tuple[str, ...]:
    """Return the labels of tasks written as "ABCD" or "A+C", in the scheme's order."""
    letters = set(tasks.upper()) - set("+, ")
    if not letters or not letters <= TASKS.keys():
        raise EmoError(f"Unknown tasks {tasks!r}. Use the letters A to D, as in 'A', 'A+C' or 'ABCD'.")
    return tuple(label for task, labels in TASKS.items() if task in letters for label in labels)
