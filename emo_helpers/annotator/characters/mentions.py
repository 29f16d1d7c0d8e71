"""Mentions of people, talking animals included, as the network tags them."""

from typing import Literal, NamedTuple

# What the network says of each token. The last four are learned only on the tokens of a mention.
TAGS = ("person", "person begins", "name", "feminine", "masculine", "plural")


class Mention(NamedTuple):
    """A pronoun, a name with its title, or a description from its determiner to its head noun.

    The network's mentions never overlap: "le frère de Paul" gives "le frère" and "Paul", and "her mother" gives one.
    """

    start: int
    end: int
    kind: Literal["pronoun", "name", "description"]
    gender: Literal["feminine", "masculine"] | None = None
    plural: bool = False
