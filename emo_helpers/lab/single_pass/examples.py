"""Training examples: a corpus cut into the annotator's own segments and windows, with targets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import torch

from emo_helpers.annotator import windows
from emo_helpers.annotator.decoding import TAGS, UNNAMED, Who
from emo_helpers.annotator.pipeline import Annotator, Source
from emo_helpers.annotator.splitting import Span
from emo_helpers.annotator.windows import Layout, Segment, Window
from emo_helpers.lab.progress import progress
from emo_helpers.lab.units import Place, Record, Units
from emo_helpers.labels import LABELS


@dataclass(frozen=True)
class Example(Segment):
    """A segment and its targets. In `labels` and `tags`, index 0 is the reference and index 1 the teachers'."""

    labels: np.ndarray  # (2, label)
    tags: np.ndarray  # (2, token, tag)
    links: list[tuple[np.ndarray, Who]] = field(default_factory=list)  # a unit's tokens, and who feels it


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


def texts(rows: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, Source]]:
    """Yield the rows of each text, and the text as the annotator joins it."""
    for _, text in rows.groupby("text_id", sort=False):
        yield text, Source.of(list(text["sentence"]))


def span_in_text(place: Place | Record, text: pd.DataFrame, source: Source) -> Span:
    """Turn offsets in a sentence into offsets in its text."""
    start, _ = source.sentences[text.index.get_loc(place.row)]
    return start + place.start, start + place.end


def build(rows: pd.DataFrame, units: Units, student: Annotator, teachers: Sequence[Annotator]) -> list[list[Example]]:
    """Return the examples of each text. Teachers must cut sentences into the same tokens as the student."""
    by_row = defaultdict(list)
    for record in units.within(rows.index):
        by_row[record.row].append(record)
    built = []
    for text, source in progress(list(texts(rows)), "preparing"):
        gold = text[list(LABELS)].to_numpy("float32")
        examples = []
        for segment in windows.segments(student.tokenizer, student.layout, source.text, source.sentences):
            tags = np.zeros((2, len(segment.ids), len(TAGS)), np.float32)
            labels = np.stack([gold[segment.number], np.zeros(len(LABELS), np.float32)])
            example = Example(**vars(segment), labels=labels, tags=tags)
            for record in by_row[text.index[segment.number]]:
                tokens = _touching(segment.offsets, span_in_text(record, text, source))
                for tag in filter(None, (record.mode, *record.categories)):
                    tags[0, tokens, TAGS.index(tag)] = 1
                if record.mode and tokens.any():
                    who = span_in_text(record.who, text, source) if isinstance(record.who, Place) else record.who
                    example.links.append((tokens, who))
            examples.append(example)
        for teacher in teachers:
            for _, readings in teacher.read([list(text["sentence"])]):
                for example, reading in zip(examples, readings, strict=True):
                    example.labels[1] += reading.scores / len(teachers)
                    example.tags[1] += reading.tags / len(teachers)
        built.append(examples)
    return built


def collate(some: Sequence[Window], layout: Layout, pad_id: int, device: torch.device) -> Batch:
    """Pad windows of examples. A unit whose experiencer is outside its window teaches no link."""
    length, most = max(map(len, some)), max(len(window.segments) for window in some)
    ids = np.full((len(some), length), pad_id)
    mask = np.zeros_like(ids)
    members = np.zeros((len(some), most, length), np.float32)
    labels = np.zeros((2, len(some), most, len(LABELS)), np.float32)
    tags = np.zeros((2, len(some), length, len(TAGS)), np.float32)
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
                    target[len(UNNAMED) :][:n] = _touching(offsets, who)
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


def _touching(offsets: np.ndarray, span: Span) -> np.ndarray:
    return (offsets[:, 0] < span[1]) & (offsets[:, 1] > span[0])
