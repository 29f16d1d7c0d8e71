"""Reworded copies of the training texts, for teachers to label.

Teachers know their training texts by heart, and say little of them that the reference does not. What else they know
shows on new wording.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
import wordfreq

from emo_helpers.annotator.pipeline import Source
from emo_helpers.lab.progress import progress
from emo_helpers.lab.single_pass import examples
from emo_helpers.lab.single_pass.examples import Lesson
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.training.loop import device

WORDS = slice(150, 30_000)  # by frequency; the first are mostly grammar
NEAREST = 8
ENDING = 2  # letters; words that end alike mostly inflect alike
SWAPPED, SWAPPED_IN_UNIT = 0.2, 0.5

_WORD = re.compile(r"\b[^\W\d_]{4,}\b")


def neighbours(model: Model) -> dict[str, list[str]]:
    """Return, for each common word, those with its ending that are nearest in meaning for a fresh model's encoder."""
    words = [word for word in wordfreq.top_n_list(model.annotator.lang, WORDS.stop)[WORDS] if _WORD.fullmatch(word)]
    vectors = _meanings(model, words)
    by_ending = defaultdict(list)
    for i, word in enumerate(words):
        by_ending[word[-ENDING:]].append(i)
    return {
        words[i]: [words[group[j]] for j in np.argsort(-similar)[: NEAREST + 1] if group[j] != i]
        for group in by_ending.values()
        if len(group) > 1
        for i, similar in zip(group, vectors[group] @ vectors[group].T, strict=True)
    }


@torch.no_grad()
def _meanings(model: Model, words: Sequence[str]) -> np.ndarray:
    """Return a vector of length 1 for each word, read alone. Words of as many tokens share batches."""
    layout, encoder = model.annotator.layout, model.network.encoder
    rows = [[layout.start_id, *model.annotator.tokenizer.encode(word).ids, layout.end_id] for word in words]
    lengths, vectors = np.array(list(map(len, rows))), torch.empty(len(rows), encoder.config.hidden_size)
    batches = [some for n in set(lengths) for some in torch.from_numpy(np.flatnonzero(lengths == n)).split(256)]
    for batch in progress(batches, "finding similar words"):
        ids = torch.tensor([rows[i] for i in batch], device=device())
        vectors[batch] = encoder(input_ids=ids).last_hidden_state.mean(dim=1).cpu()
    return torch.nn.functional.normalize(vectors).numpy()


def reworded(
    lessons: Iterable[Lesson], similar: dict[str, list[str]], neutral_share: float, rng: np.random.Generator
) -> Iterator[Source]:
    """Yield each text with some words swapped for similar ones, and only a share of its neutral sentences."""
    for source, text in lessons:
        kept = [example for example in text if example.is_emotional or rng.random() < neutral_share]
        if kept:
            yield Source.of([_reworded(source.text, example, similar, rng) for example in kept])


def _reworded(text: str, example: examples.Example, similar: dict[str, list[str]], rng: np.random.Generator) -> str:
    start, end = example.offsets[0, 0], example.offsets[-1, 1]
    in_unit = example.offsets[(example.tags[0] > 0).any(axis=1)]

    def swap(word: re.Match[str]) -> str:
        others: Sequence[str] = similar.get(word[0], ())
        matters = examples.touching(in_unit, (start + word.start(), start + word.end())).any()
        swapped = others and rng.random() < (SWAPPED_IN_UNIT if matters else SWAPPED)
        return others[int(rng.integers(len(others)))] if swapped else word[0]

    return _WORD.sub(swap, text[start:end]).strip()
