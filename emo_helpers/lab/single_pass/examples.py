"""Training examples: a corpus cut into the annotator's own segments and windows, with targets."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from emo_helpers.annotator import windows
from emo_helpers.annotator.french import UNNAMED, Who
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.annotator.splitting import Span
from emo_helpers.annotator.windows import Layout, Segment, Window


@dataclass(frozen=True)
class Example(Segment):
    """A segment and its targets. Index 0 is the reference and index 1 the soft target; NaN is unknown."""

    labels: np.ndarray  # (2, label)
    tags: np.ndarray  # (2, token, tag)
    links: list[tuple[np.ndarray, Who]] = field(default_factory=list)  # a unit's tokens, and who feels it

    @property
    def is_emotional(self) -> bool:
        """Whether the reference finds anything in it."""
        return bool((self.labels[0] > 0).any() or (self.tags[0] > 0).any())

    @property
    def is_labelled(self) -> bool:
        """Whether it has a reference."""
        return not np.isnan(self.labels[0]).all()


Lesson = tuple[Source, list[Example]]


@dataclass(frozen=True)
class Weights:
    """In the loss: the weight of each label's and each tag's positives, and of each label and tag as a whole."""

    label_positives: np.ndarray
    tag_positives: np.ndarray
    labels: np.ndarray
    tags: np.ndarray


@dataclass(frozen=True)
class Batch:
    """Padded windows and their targets. The rows of the `link_` tensors are units."""

    ids: torch.Tensor
    members: torch.Tensor
    mask: torch.Tensor
    labels: torch.Tensor
    tags: torch.Tensor
    link_windows: torch.Tensor
    link_tokens: torch.Tensor
    link_targets: torch.Tensor


def blank(annotator: Annotator, source: Source, value: float = 0) -> list[Example]:
    """Cut a text as the annotator does, with every target at `value`."""
    scheme = annotator.scheme
    return [
        Example(
            **vars(segment),
            labels=np.full((2, len(scheme.OUTPUTS)), value, np.float32),
            tags=np.full((2, len(segment.ids), len(scheme.TAGS)), value, np.float32),
        )
        for segment in windows.segments(annotator.tokenizer, annotator.layout, source.text, source.sentences)
    ]


def collate(some: Sequence[Window], layout: Layout, pad_id: int, device: torch.device) -> Batch:
    """Pad windows of examples. A unit whose experiencer is outside its window teaches no link."""
    length, most = max(map(len, some)), max(len(window.segments) for window in some)
    ids = np.full((len(some), length), pad_id)
    mask = np.zeros_like(ids)
    members = np.zeros((len(some), most, length), np.float32)
    first = some[0].segments[0]
    assert isinstance(first, Example)
    labels = np.full((2, len(some), most, first.labels.shape[-1]), np.nan, np.float32)
    tags = np.full((2, len(some), length, first.tags.shape[-1]), np.nan, np.float32)
    link_windows, link_tokens, link_targets = [], [], []
    for i, window in enumerate(some):
        n = len(window)
        ids[i, :n], members[i, : len(window.segments), :n] = window.inputs(layout)
        mask[i, :n] = 1
        offsets = window.offsets()
        for j, (example, place) in enumerate(zip(window.segments, window.places(), strict=True)):
            assert isinstance(example, Example)
            labels[:, i, j], tags[:, i, place] = example.labels, example.tags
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
    return Batch(*(torch.from_numpy(array).to(device) for array in (ids, members, mask, labels, tags, *links)))


def touching(offsets: np.ndarray, span: Span) -> np.ndarray:
    """Flag the tokens that overlap a span."""
    return (offsets[:, 0] < span[1]) & (offsets[:, 1] > span[0])
