"""A work of fiction whose people are marked: the type that LitBank, its French counterpart and PDNC share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.splitting import Span, split
from emo_helpers.lab.data.marked import Marked


class Reference(NamedTuple):
    """A mention as its corpus marks it: a whole phrase, which may hold others. A chain is one person's mentions."""

    start: int
    end: int
    chain: int


class Flat(NamedTuple):
    """A mention as the network tags it, and the chain of the reference from which it was cut."""

    mention: Mention
    chain: int


class Quotation(NamedTuple):
    """Direct speech, in several parts where a speech tag interrupts it. The speaker is a chain, or None if unknown."""

    parts: tuple[Span, ...]
    speaker: int | None


@dataclass(frozen=True, repr=False)
class Work:
    """A text and its people. `names[chain]` holds a chain's proper names, the commonest first, and may be empty."""

    name: str
    lang: str
    text: str
    references: Sequence[Reference]
    flat: Sequence[Flat]
    quotations: Sequence[Quotation]
    names: Sequence[tuple[str, ...]]

    @cached_property
    def sentences(self) -> list[Span]:
        return split(self.text, self.lang)

    @property
    def mentions(self) -> list[Mention]:
        return [item.mention for item in self.flat]

    @property
    def chains(self) -> list[int]:
        """The chain of each of `mentions`."""
        return [item.chain for item in self.flat]

    def marked(self) -> Marked:
        """Return what the network learns from. A corpus that marks no mentions teaches nothing."""
        return Marked(self.text, self.sentences, mentions=self.mentions if self.references else None)

    def __repr__(self) -> str:
        return f"Work({self.name!r}, references={len(self.references)}, quotations={len(self.quotations)})"


def names_of(text: str, flat: Sequence[Flat], chains: int) -> list[tuple[str, ...]]:
    """Return each chain's proper names, the commonest first."""
    counts: list[Counter[str]] = [Counter() for _ in range(chains)]
    for mention, chain in flat:
        if mention.kind == "name":
            counts[chain][" ".join(text[mention.start : mention.end].split())] += 1
    return [tuple(name for name, _ in count.most_common()) for count in counts]
