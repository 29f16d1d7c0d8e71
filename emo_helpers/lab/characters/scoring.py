"""Count what a document gets right about its people, and sum the counts up with 95% bootstrap intervals.

Each scorer takes a text's reference and a `Document` of that very text. docs/characters.md gives the rules.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from emo_helpers import metrics
from emo_helpers.annotator.splitting import Span
from emo_helpers.document import Document
from emo_helpers.lab.characters import coreference, matching
from emo_helpers.lab.data.model_labelled import Passage
from emo_helpers.lab.data.works import Quotation, Work
from emo_helpers.lab.identity import digest
from emo_helpers.labels import IN_ENGLISH

BLOCK = 6000  # characters of a long work that are resampled together: about a thousand words


class Count(NamedTuple):
    """In one block of a work: `found` of the `reference` items, and `right` of those `predicted`.

    The two differ only for coreference, which has a row for each `part` of its mean.
    """

    work: str
    block: int
    found: float
    reference: float
    right: float
    predicted: float
    part: str = "all"


class _Spans:
    """Spans that may nest, searchable by overlap."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.starts, self.ends = np.array(list(spans), int).reshape(-1, 2).T

    def shared(self, start: int, end: int) -> np.ndarray:
        return (np.minimum(self.ends, end) - np.maximum(self.starts, start)).clip(0)

    def alike(self, start: int, end: int) -> list[tuple[float, int]]:
        """Return the index of each span that overlaps this one, after the share of their union that both cover."""
        shared = self.shared(start, end)
        return [
            (shared[i] / (self.ends[i] - self.starts[i] + end - start - shared[i]), i)
            for i in np.flatnonzero(shared).tolist()
        ]


def _mentions(document: Document) -> tuple[_Spans, list[int]]:
    """Return the span and the character of every mention."""
    pairs = [(span, who) for who, character in enumerate(document.characters) for span in character.mentions]
    return _Spans(span for span, _ in pairs), [who for _, who in pairs]


def _people(work: Work, document: Document) -> Callable[[int], int | None]:
    """Return a function from a character to a chain: by name or, for a chain with none, by most of its mentions."""
    sizes = Counter(item.chain for item in work.references)
    references = _Spans(item[:2] for item in work.references)

    @cache
    def chain_of(who: int) -> int | None:
        character = document.characters[who]
        if (named := matching.person(character, work.names, sizes)) is not None:
            return named
        nearest = (max(references.alike(*span), default=None) for span in character.mentions)
        votes = Counter(work.references[best[1]].chain for best in nearest if best)
        for chain, count in votes.most_common(1):
            if not work.names[chain] and 2 * count > len(character.mentions):
                return chain
        return None

    return chain_of


def _judged(work: Work, document: Document, answers: Iterable[tuple[int, int, int | None]]) -> list[Count]:
    """Count (place, the right chain, the character answered or None) by block."""
    chain_of = _people(work, document)
    blocks: dict[int, list[tuple[bool, bool]]] = defaultdict(list)
    for place, chain, who in answers:
        blocks[place // BLOCK].append((who is not None and chain_of(who) == chain, who is not None))
    sums = {block: (len(marks), *map(sum, zip(*marks, strict=True))) for block, marks in blocks.items()}
    return [Count(work.name, block, hits, size, hits, answered) for block, (size, hits, answered) in sums.items()]


def pronouns(work: Work, document: Document) -> list[Count]:
    """Count each "il" and "elle" that stands for a named person. It is right if its character is that person."""
    spans, owners = _mentions(document)
    answers = []
    for mention, chain in work.flat:
        if work.text[mention.start : mention.end].lower() in ("il", "elle") and work.names[chain]:
            best = max(spans.alike(mention.start, mention.end), default=None)
            answers.append((mention.start, chain, owners[best[1]] if best else None))
    return _judged(work, document, answers)


def speakers(work: Work | Passage, document: Document) -> list[Count]:
    """Count each quotation whose speaker is known. It is right if more than half of it is given to that person."""
    if isinstance(work, Passage):
        work = _as_work(work)
    spans = _Spans((quote.start, quote.end) for quote in document.quotes)
    answers = []
    for parts, chain in work.quotations:
        if chain is not None:
            shared, voices = sum(spans.shared(*part) for part in parts), Counter[int | None]()
            for i in np.flatnonzero(shared).tolist():
                voices[document.quotes[i].speaker] += shared[i]  # type: ignore[index]
            length = sum(end - start for start, end in parts)
            answers.append((parts[0][0], chain, next((who for who in voices if 2 * voices[who] > length), None)))
    return _judged(work, document, answers)


def _name(passage: Passage) -> str:
    return f"{passage.file.work} {digest(passage.text)[:6]}"


def _as_work(passage: Passage) -> Work:
    names = [(" ".join(passage.text[slice(*span)].split()) if span else "writer",) for span in passage.characters]
    quotations = [Quotation((quote.span,), quote.speaker) for quote in passage.quotes]
    return Work(_name(passage), passage.lang, passage.text, [], [], quotations, names)


def feelings(passage: Passage, document: Document, without: Sequence[str] = ()) -> list[Count]:
    """Count the triples of sentence, named character and emotion, but for denied emotions and those `without`."""
    names = [known if matching.is_named(known[0]) else () for known in _as_work(passage).names]
    starts, sentences = [start for start, _ in passage.sentences], _Spans(passage.sentences)
    merged = IN_ENGLISH if passage.lang == "en" else {}
    reference: set[tuple[int, int | str, str]] = {
        (bisect_right(starts, unit.span[0]) - 1, unit.character, merged.get(category, category))
        for unit in passage.units
        if not unit.denied and unit.character is not None and names[unit.character]
        for category in unit.categories
    }
    predicted: set[tuple[int, int | str, str]] = set()
    for character in document.characters:
        if character.feelings and matching.is_named(character.name):
            who = matching.person(character, names, Counter())
            for feeling in character.feelings:
                sentence = document.sentences[feeling.sentence]
                if best := max(sentences.alike(sentence.start, sentence.end), default=None):
                    predicted.add((best[1], character.name if who is None else who, feeling.emotion))
    reference, predicted = ({triple for triple in side if triple[2] not in without} for side in (reference, predicted))
    hits = len(reference & predicted)
    return [Count(_name(passage), 0, hits, len(reference), hits, len(predicted))]


def chains(work: Work, document: Document) -> list[Count]:
    """Count MUC, B-cubed and CEAF. Mentions are paired one to one by their overlap, the closest first."""
    spans, owners = _mentions(document)
    references = work.references
    partner = metrics.one_to_one(
        (share, i, j) for i, item in enumerate(references) for share, j in spans.alike(item.start, item.end)
    )
    shared = Counter((references[i].chain, owners[j]) for i, j in partner.items())
    parts = coreference.counts(shared, Counter(item.chain for item in references), Counter(owners))
    return [Count(work.name, 0, *counts, part) for part, counts in parts.items()]


def summary(counts: Iterable[Count] | pd.DataFrame) -> pd.DataFrame:
    """Return `recall`, `precision` and `f1` with intervals over blocks, each the mean over the parts if several.

    For pronouns and speakers, recall is the share given to the right person, and precision that share among answers.
    """
    table = counts if isinstance(counts, pd.DataFrame) else pd.DataFrame(list(counts), columns=list(Count._fields))
    columns = ["found", "reference", "right", "predicted"]
    blocks = table.groupby(["work", "block", "part"])[columns].sum().unstack(fill_value=0)
    totals = np.array(list(metrics.resamples(len(blocks)))) @ blocks.to_numpy(float)
    found, reference, right, predicted = totals.reshape(len(totals), 4, -1).swapaxes(0, 1)
    recall, precision = found / reference.clip(1e-9), right / predicted.clip(1e-9)
    f1 = 2 * recall * precision / (recall + precision).clip(1e-9)
    figures = np.stack([recall, precision, f1], axis=-1).mean(axis=1)
    return pd.DataFrame(metrics.interval(figures), list(metrics.METRICS))
