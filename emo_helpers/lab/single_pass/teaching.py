"""Distillation: teachers' scores as the soft targets of a student's examples."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from emo_helpers.annotator import windows
from emo_helpers.files import replacing
from emo_helpers.lab.progress import progress
from emo_helpers.lab.single_pass.batches import collate
from emo_helpers.lab.single_pass.examples import Lesson
from emo_helpers.lab.single_pass.model import Model
from emo_helpers.lab.training.loop import length_batches

WINDOWS_AT_ONCE = 12


def teach(lessons: Sequence[Lesson], teachers: Sequence[Model], folder: Path, bfloat16: bool) -> None:
    """Set the soft targets to the teachers' mean scores. They must cut a text into the same tokens as the student."""
    scores = np.mean([_scores(lessons, teacher, folder, bfloat16) for teacher in teachers], axis=0)
    soft = [part[1] for _, text in lessons for example in text for part in (example.labels, example.tags)]
    for target, values in zip(soft, np.split(scores, np.cumsum([one.size for one in soft[:-1]])), strict=True):
        target[:] = values.reshape(target.shape)


def _scores(lessons: Sequence[Lesson], teacher: Model, folder: Path, bfloat16: bool) -> np.ndarray:
    """Return all that a teacher says of some texts, end to end. It is kept in `folder` for a run that resumes."""
    ids = [[example.ids for example in text] for _, text in lessons]
    kept = folder / f"taught-{hashlib.sha256(json.dumps([teacher.provenance, ids]).encode()).hexdigest()[:12]}.pt"
    if not kept.exists():
        said = _ask(teacher.for_reading(bfloat16), lessons)
        with replacing(kept) as path:
            torch.save(said, path)
    return torch.load(kept).numpy()


@torch.no_grad()
def _ask(teacher: Model, lessons: Sequence[Lesson]) -> torch.Tensor:
    cut = [window for _, text in lessons for window in windows.pack(text, teacher.annotator.layout)]
    said: list[list[torch.Tensor]] = [[] for _ in cut]
    for some in progress(length_batches(list(map(len, cut)), WINDOWS_AT_ONCE), "asking a teacher"):
        batch = collate([cut[i] for i in some], teacher)
        outputs = teacher.network(batch.ids, batch.members, batch.mask)
        for i, sentences, tags in zip(some, outputs["sentences"].cpu(), outputs["tags"].cpu(), strict=True):
            for scores, place in list(zip(sentences, cut[i].places(), strict=False))[cut[i].repeated :]:
                said[i] += [scores, tags[place].flatten()]
    return torch.cat([part for parts in said for part in parts]).sigmoid()
