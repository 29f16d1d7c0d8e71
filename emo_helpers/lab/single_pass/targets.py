"""What a marked text teaches in either language: the tags of its units and of its people, and its links."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from emo_helpers.annotator.characters import mentions
from emo_helpers.annotator.units import DENIED, Tagging
from emo_helpers.lab.data.marked import Marked, Unit
from emo_helpers.lab.single_pass.examples import Example, touching

# The share of the loss on a token that each tag of people, and the tag of denial, takes.
PEOPLE_WEIGHTS, DENIAL_WEIGHT = (0.12, 0.08, 0.1, 0.1, 0.1, 0.1), 0.5
_PERSON, _BEGINS = mentions.FIRST_COLUMN, mentions.FIRST_COLUMN + 1
LEARNED = 0.25  # a teacher's score for a unit or a mention, from which what it says about them counts
_LONGEST_MENTION = 24  # characters; a longer experiencer may hold more than one mention


def within(example: Example, units: Iterable[Unit]) -> list[Unit]:
    """Return the units of an example's sentence."""
    start, end = example.sentence
    return [unit for unit in units if unit.span[0] < end and start < unit.span[1]]


def teach_units(example: Example, units: Sequence[Unit], tagging: Tagging, names: Mapping[str, str]) -> None:
    """Set the tags and links of a sentence's units. `names` renames categories."""
    example.tags[:, :, [column for name, column in tagging.columns.items() if name != DENIED]] = 0
    for unit in units:
        tokens = touching(example.offsets, unit.span)
        for tag in filter(None, (unit.mode, *(names.get(name, name) for name in unit.categories))):
            example.tags[:, tokens, tagging.columns[tag]] = 1
        if unit.denied is not None:
            column = example.tags[:, :, tagging.columns[DENIED]]
            column[:, tokens] = np.fmax(column[:, tokens], unit.denied)
        if tokens.any() and (unit.mode or unit.experiencer):
            example.links.append((tokens, unit.experiencer))


def forget_unlearned(tags: np.ndarray, tagging: Tagging) -> None:
    """Forget a teacher's scores of denial outside its units, and of gender and the like outside its mentions."""
    tags[tags[:, tagging.category_columns].max(axis=1) < LEARNED, tagging.columns[DENIED]] = np.nan
    tags[tags[:, _PERSON] < LEARNED, _BEGINS + 1 :] = np.nan


def teach_people(built: Sequence[Example], marked: Marked) -> None:
    """Set the tags of a text's mentions.

    Where only units are marked, a short experiencer is still a person, and a named emotion is none. That brings in
    the talking animals and the modern text which the corpora of mentions lack.
    """
    spans = np.array([mention[:2] for mention in marked.mentions or ()]).reshape(-1, 2)
    for example in built:
        if marked.mentions is not None:
            example.tags[:, :, [_PERSON, _BEGINS]] = 0
            for number in np.flatnonzero(touching(spans, example.sentence)).tolist():
                _teach_mention(example, marked.mentions[number])
        for unit in within(example, marked.units or ()):
            if unit.mode == "labeled":
                example.tags[:, touching(example.offsets, unit.span), _PERSON] = 0
            if isinstance(who := unit.experiencer, tuple) and who[1] - who[0] <= _LONGEST_MENTION:
                example.tags[:, touching(example.offsets, who), _PERSON] = 1


def _teach_mention(example: Example, mention: mentions.Mention) -> None:
    if (tokens := touching(example.offsets, (mention.start, mention.end))).any():
        genders = [mention.gender == gender if mention.gender else np.nan for gender in ("feminine", "masculine")]
        example.tags[:, tokens, _PERSON:] = [1, 0, mention.kind == "name", *genders, mention.plural]
        example.tags[:, tokens.argmax(), _BEGINS] = 1
