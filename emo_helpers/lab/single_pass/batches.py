"""Examples packed into windows, and windows padded into tensors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np
import torch

from emo_helpers.annotator import windows
from emo_helpers.annotator.units import UNNAMED
from emo_helpers.annotator.windows import Layout, Segment, Window
from emo_helpers.lab.single_pass.examples import Example, Lesson, touching
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.single_pass.recipes import Recipe
from emo_helpers.lab.training.loop import device, token_batches

SHORT_TEXT = 3  # sentences
STRANGERS = 6  # short texts in a row


@dataclass(frozen=True)
class Batch:
    """Padded windows and their targets. The rows of the `link_` tensors are units."""

    ids: torch.Tensor
    members: torch.Tensor
    mask: torch.Tensor
    together: torch.Tensor  # by window: whether its sentences share their labels
    labels: torch.Tensor
    tags: torch.Tensor
    link_windows: torch.Tensor
    link_tokens: torch.Tensor
    link_targets: torch.Tensor


class Course(NamedTuple):
    """Texts, how many times an epoch reads them, and the share that it keeps of their windows with no emotion."""

    lessons: Sequence[Lesson]
    passes: float = 1.0
    neutral_share: float = 1.0


def _drawn(course: Course, layout: Layout, recipe: Recipe, rng: np.random.Generator) -> Iterator[Window]:
    strangers = []
    for (_, text), done in product(course.lessons, range(ceil(course.passes))):
        chance, is_whole = min(course.passes - done, 1), not text or text[0].shares_labels
        if (
            recipe.strangers_share
            and not is_whole
            and len(text) <= SHORT_TEXT
            and rng.random() < recipe.strangers_share
        ):
            strangers += [text] * (rng.random() < chance)
            continue
        shape = layout if is_whole or rng.random() >= recipe.alone_share else replace(layout, context=False)
        for window in windows.pack(text, shape, None if is_whole else int(rng.integers(1, layout.size + 1))):
            is_needed = course.neutral_share == 1 or any(map(_is_needed, window.segments))
            if rng.random() < chance * (1 if is_needed else course.neutral_share):
                yield window
    order = rng.permutation(len(strangers))
    for first in range(0, len(order), STRANGERS):
        yield from windows.pack(in_a_row([strangers[i] for i in order[first : first + STRANGERS]]), layout)


def _is_needed(segment: Segment) -> bool:
    assert isinstance(segment, Example)
    return segment.is_emotional or not segment.is_labelled


def in_a_row(texts: Sequence[Sequence[Example]]) -> Iterator[Example]:
    """Yield the examples of unrelated texts as if they were one text. Each keeps the targets that it has alone."""
    shift = 0
    for text in texts:
        for one in text:
            links = [
                (unit, (who[0] + shift, who[1] + shift) if isinstance(who, tuple) else who) for unit, who in one.links
            ]
            yield replace(one, offsets=one.offsets + shift, links=links)
        shift += text[-1].sentence[1] + 1


def epoch(courses: Iterable[Course], layout: Layout, recipe: Recipe, rng: np.random.Generator) -> list[list[Window]]:
    """Draw one epoch. Each reading of a text cuts it at new places."""
    cut = [window for course in courses for window in _drawn(course, layout, recipe, rng)]
    batches = token_batches(list(map(len, cut)), recipe.windows_per_step * layout.size, rng)
    return [[cut[i] for i in batch] for batch in batches]


def collate(some: Sequence[Window], model: Model) -> Batch:
    """Pad windows of examples. A unit whose experiencer is outside its window teaches no link."""
    length, most = max(map(len, some)), max(len(window.segments) for window in some)
    ids = np.full((len(some), length), model.network.encoder.config.pad_token_id)
    mask = np.zeros_like(ids)
    members = np.zeros((len(some), most, length), np.float32)
    first = some[0].segments[0]
    assert isinstance(first, Example)
    labels = np.full((2, len(some), most, first.labels.shape[-1]), np.nan, np.float32)
    tags = np.full((2, len(some), length, first.tags.shape[-1]), np.nan, np.float32)
    together = np.zeros(len(some), bool)
    link_windows, link_tokens, link_targets = [], [], []
    for i, window in enumerate(some):
        n = len(window)
        ids[i, :n], members[i, : len(window.segments), :n] = window.inputs(model.annotator.layout)
        mask[i, :n] = 1
        offsets = window.offsets()
        for j, (example, place) in enumerate(zip(window.segments, window.places(), strict=True)):
            assert isinstance(example, Example)
            labels[:, i, j], tags[:, i, place], together[i] = example.labels, example.tags, example.shares_labels
            for tokens, who in example.links:
                inside, target = np.zeros(length, np.float32), np.zeros(len(UNNAMED) + length, np.float32)
                inside[place] = tokens
                if isinstance(who, tuple):
                    target[len(UNNAMED) :][:n] = touching(offsets, who)
                else:
                    target[UNNAMED.index(who)] = 1
                if target.any():
                    link_windows.append(i)
                    link_tokens.append(inside / inside.sum())
                    link_targets.append(target / target.sum())
    links = (
        np.array(link_windows, np.int64),
        np.array(link_tokens, np.float32).reshape(-1, length),
        np.array(link_targets, np.float32).reshape(-1, len(UNNAMED) + length),
    )
    arrays = (ids, members, mask, together, labels, tags, *links)
    return Batch(*(torch.from_numpy(array).to(device()) for array in arrays))
