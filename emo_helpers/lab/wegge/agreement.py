"""How far x-enVENT's four annotators agree, scored as the systems are."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import pandas as pd

from emo_helpers.lab.data.events import Text
from emo_helpers.lab.wegge import scoring


def with_reference(texts: Sequence[Text]) -> pd.DataFrame:
    """Score each annotator against the corpus's labels, which include their own: a generous ceiling."""
    count = len(texts[0].annotators)
    return scoring.score(texts, [{text.id: text.annotators[i] for text in texts} for i in range(count)])


def with_each_other(texts: Sequence[Text]) -> pd.DataFrame:
    """Score each annotator against each other one, with all pairs counted together."""
    pairs = [(text, i, j) for text in texts for i, j in permutations(range(len(text.annotators)), 2) if i < j]
    references = [replace(text, id=f"{text.id} {i} {j}", people=text.annotators[i]) for text, i, j in pairs]
    rows, tables = scoring.align(references, [{f"{text.id} {i} {j}": text.annotators[j] for text, i, j in pairs}])
    return scoring.score_aligned(rows.assign(text_id=rows["text_id"].str.split().str[0]), tables)


def both_marked(texts: Sequence[Text], first: int, second: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return two annotators' labels for the experiencers that both marked. The first table has `text_id`."""
    references = [replace(text, people=text.annotators[first]) for text in texts]
    one, (other,) = scoring.align(references, [{text.id: text.annotators[second] for text in texts}])
    shared = one[scoring.SPANS[1]] & other[scoring.SPANS[1]]
    return one[shared], other[shared]
