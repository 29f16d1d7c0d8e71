"""Distillation: teachers' scores as the soft targets of a student's examples."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch

from emo_helpers.annotator import folder as folders
from emo_helpers.annotator import windows
from emo_helpers.annotator.decoding import Reading, runs
from emo_helpers.annotator.pipeline import TAGGINGS, Source, readings_of
from emo_helpers.annotator.units import Tagged, Tagging
from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.lab.identity import digest
from emo_helpers.lab.progress import progress
from emo_helpers.lab.single_pass import examples
from emo_helpers.lab.single_pass.batches import collate
from emo_helpers.lab.single_pass.examples import Example, Lesson, Task
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.single_pass.network import as_probabilities
from emo_helpers.lab.training.loop import device, length_batches

A_UNIT = 0.5  # the score from which a teacher's tokens are a unit, whose experiencer is taught


def teach(lessons: Sequence[Lesson], teachers: Sequence[Path], task: Task, bfloat16: bool) -> None:
    """Set the soft targets to the teachers' mean scores, and unknown links to the first teacher's.

    A teacher may cut a text into other tokens. A student's token then takes the scores of the one in which it begins.
    """
    sources = [source for source, _ in lessons]
    placed = [(one, shift) for (_, text), shift in zip(lessons, _shifts(sources), strict=False) for one in text]
    starts = np.concatenate([one.offsets[:, 0] + shift for one, shift in placed])
    middles = np.array([one.offsets[len(one.ids) // 2, 0] + shift for one, shift in placed])
    answers = [ask(teacher, sources, task.lang, bfloat16) for teacher in teachers]

    def mean(kind: str, places: np.ndarray) -> np.ndarray:
        rows = (said[kind].take(said[f"{kind} end"].searchsorted(places, "right"), 0, mode="clip") for said in answers)
        return np.divide(sum(one.astype(np.float32) for one in rows), len(answers))

    labels, tags = mean("labels", middles), mean("tags", starts)
    task.forget_unlearned(labels, tags)
    by_example = np.split(tags, np.cumsum([len(one.ids) for one, _ in placed[:-1]]))
    for (example, _), its_labels, its_tags in zip(placed, labels, by_example, strict=True):
        is_kept = example.shares_labels & ~np.isnan(example.labels[1])
        np.copyto(example.labels[1], its_labels, where=~(np.isnan(its_labels) | is_kept))
        np.copyto(example.tags[1], its_tags, where=~np.isnan(its_tags))
    _link(placed, json.loads(answers[0]["links"].item()))


def _shifts(sources: Sequence[Source]) -> Iterator[int]:
    """Yield where each text would start if they were put end to end."""
    return accumulate((len(source.text) + 1 for source in sources), initial=0)


def _link(placed: Sequence[tuple[Example, int]], links: Sequence[Any]) -> None:
    ends = np.array([one.offsets[-1, 1] + shift for one, shift in placed])
    has_own = [bool(one.links) for one, _ in placed]
    for start, end, who in links:
        number = min(int(ends.searchsorted(start, "right")), len(ends) - 1)
        example, shift = placed[number]
        if not has_own[number] and (tokens := examples.touching(example.offsets, (start - shift, end - shift))).any():
            example.links.append((tokens, tuple(who) if isinstance(who, list) else who))


def ask(teacher: Path, sources: Sequence[Source], lang: str, bfloat16: bool) -> dict[str, np.ndarray]:
    """Return what the model in a training folder says of some texts. That is kept in its folder, for any student."""
    texts = digest(json.dumps([[source.text, source.sentences] for source in sources]))
    kept = teacher / f"said-{digest(teacher / folders.SETTINGS)}-{texts}.npz"
    if not kept.exists():
        model = Model.open(teacher)
        if model.annotator.lang != lang:
            raise EmoError(f"The teacher in {teacher} is of another language.")
        if model.annotator.first_edition:
            raise EmoError("A teacher trained before format 4 lacks tags. Train it again, with itself as `start_from`.")
        said = _said(model.for_reading(bfloat16), sources)
        with replacing(kept) as path, path.open("wb") as file:
            np.savez(file, allow_pickle=False, **said)
    with np.load(kept) as stored:
        return dict(stored)


@torch.no_grad()
def _said(teacher: Model, sources: Sequence[Source]) -> dict[str, np.ndarray]:
    annotator = teacher.annotator
    cut = [
        (window, source.text, shift)
        for source, shift in zip(sources, _shifts(sources), strict=False)
        for window in windows.pack(examples.blank(annotator, source), annotator.layout)
    ]
    found: list[list[Any]] = [[] for _ in cut]
    links: list[list[Any]] = []
    at_once = 12 if device().type == "cpu" else 256
    for some in progress(length_batches([len(window) for window, *_ in cut], at_once), "asking a teacher"):
        batch = collate([cut[i][0] for i in some], teacher)
        outputs = as_probabilities(teacher.network(batch.ids, batch.members, batch.mask))
        sentences, tags, pointed = (outputs[name].float().cpu().numpy() for name in ("sentences", "tags", "links"))
        for row, i in enumerate(some):
            window, text, shift = cut[i]
            own = {"sentences": sentences[row, : len(window.segments)], "tags": tags[row]}
            own["links"] = pointed[row, :, : pointed.shape[2] - pointed.shape[1] + len(window)]
            for reading in readings_of(window, own):
                ends = reading.segment.offsets[:, 1] + shift
                found[i].append((reading.scores, ends[-1], reading.tags.astype(np.float16), ends))
                links += _links(text, reading, TAGGINGS[annotator.lang], shift)
    labels, label_ends, all_tags, tag_ends = zip(*(one for some in found for one in some), strict=True)
    return {
        "labels": np.array(labels),
        "labels end": np.array(label_ends),
        "tags": np.concatenate(all_tags),
        "tags end": np.concatenate(tag_ends),
        "links": np.array(json.dumps(links).encode()),
    }


def _links(text: str, reading: Reading, tagging: Tagging, shift: int) -> Iterator[list[Any]]:
    """Yield the start and end of each unit, and who feels it."""
    if (inside := reading.tags[:, tagging.category_columns].max(axis=1) >= A_UNIT).any():
        tagged, offsets = Tagged(text, [reading], tagging, {}), (reading.segment.offsets + shift).tolist()
        for first, last in runs(inside):
            yield [offsets[first][0], offsets[last][1], tagged.who(np.arange(first, last + 1))]
