"""Remember whom each noun has described, so that "un loup" and "le loup" are one, and so are "sa mère" and "maman"."""

from dataclasses import dataclass

from emo_helpers.annotator.characters import nouns
from emo_helpers.annotator.characters.entities import Entity

MAX_HOLDERS = 16  # of one noun; the one that has gone unmentioned longest is forgotten
ESTABLISHED = 4  # times that a mother must have been called so before "sa mère" is she, whoever "sa" seems to be


@dataclass(slots=True, eq=False)
class Holder:
    """Someone whom a noun describes, and what tells them from others: "vieux", or whose mother they are."""

    entity: Entity
    mark: str = ""
    owner: Entity | None = None
    sentence: int = 0  # where the noun last described them
    times: int = 0
    is_introduced: bool = False  # as "un homme"


class Holders:
    """For each noun, those that it has described, the latest last."""

    def __init__(self) -> None:
        self._of: dict[str, list[Holder]] = {}

    def find(
        self, noun: str, read: nouns.Description, owner: Entity | None, is_plain: bool, first: Holder | None = None
    ) -> Holder | None:
        """Return whom a description fits best, if anyone. `is_plain` says that a name gives the owner, not a pronoun.

        Failing someone with the same mark and owner, that is the latest (or `first`) who has no other.
        """
        holders = self._of.get(noun, [])[::-1]
        if owner or read.mark:
            for one in holders:
                if one.mark == read.mark and (not owner or one.owner and one.owner.root is owner):
                    return one
        may_share = not is_plain and read.kind in (nouns.PARENT, nouns.SPECIFIC)  # as brothers and sisters do
        for one in [first] if first else holders:
            is_marked_alike = not read.mark or read.mark == one.mark or not (one.mark or read.is_another)
            is_owned_alike = not (owner and one.owner) or one.owner.root is owner
            is_shared = may_share and one.times >= ESTABLISHED
            if is_marked_alike and (is_owned_alike or is_shared) and one.entity.root is not owner:
                return one
        return None

    def note(self, noun: str, holder: Holder, mark: str, owner: Entity | None, sentence: int) -> None:
        """Remember that a noun has just described someone."""
        holders = self._of.setdefault(noun, [])
        if holder in holders:
            holders.remove(holder)
        holders.append(holder)
        del holders[:-MAX_HOLDERS]
        holder.mark, holder.owner, holder.sentence = holder.mark or mark, holder.owner or owner, sentence
        holder.times += 1
