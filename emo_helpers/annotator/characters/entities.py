"""Someone that a text speaks of, and what a reader would remember of them at a given point."""

from dataclasses import dataclass, field

from emo_helpers.annotator.characters.context import SUBJECTS, TAG, VOCATIVE, Use
from emo_helpers.annotator.characters.pronouns import Gender

LEAN: dict[Gender, int] = {"feminine": 1, "masculine": -1, None: 0}
SURE = 4.0  # the lean that a title or a noun such as "mother" gives
CLEAR = 1.5  # from this lean on, a pronoun of the other gender is someone else
MAIN_DEEDS = 3  # from which a name is surely a character's
FADING = 0.85  # of salience, with each sentence


@dataclass(slots=True, eq=False)
class Entity:
    """`lean` is above 0 for feminine. `named` is 1 for a proper name, and 2 for one with a title."""

    lean: float = 0.0
    plural: bool = False
    named: int = 0
    imposed: str | None = None  # the name that the user gave
    spelling: str | None = None  # the first proper name that the text gives
    into: "Entity | None" = None  # whom this one turned out to be
    earlier: "Entity | None" = None  # the last to be called "l'homme" before this one
    heads: set[str] = field(default_factory=set)  # the nouns that have described them
    ages: set[int] = field(default_factory=set)  # and the ages that these tell
    owners: dict["Entity", int] = field(default_factory=dict)  # whose mother or friend they are said to be, how often
    last: Use | None = None
    last_told: Use | None = None  # outside speech
    last_noun: Use | None = None  # a name or a description, which unlike a pronoun is seldom mistaken
    next_name: Use | None = None
    last_subject: Use | None = None
    last_turn: int = -99  # the last quotation whose speech tag names them
    last_called: int = -99  # and the last that calls them
    gendered: Use | None = None  # the last "il" or "elle"
    salience: float = 0.0
    count: int = 0
    pronouns: int = 0
    namings: int = 0  # uses of their name in the whole text
    deeds: int = 0  # those that are a subject outside speech, as a place's or a saint's seldom are
    placings: int = 0  # those that a place's could be: "de Nancy", "le Rhône"

    @property
    def may_be_a_place(self) -> bool:
        """Whether a name is used as a town's or a river's is. The network takes some of those for people."""
        return self.named == 1 and self.placings == self.namings and self.deeds < MAIN_DEEDS and not self.imposed

    @property
    def root(self) -> "Entity":
        """Who this is, after all merging."""
        entity = self
        while entity.into:
            entity = entity.into
        return entity

    def may_be(self, use: Use) -> bool:
        """Say whether a pronoun's gender fits. Whoever has just been "il" is not "elle", unless known to be a woman."""
        if (fit := LEAN[use.gender] * self.lean) >= 0:
            return True
        latest = self.gendered
        return fit > -CLEAR and not (latest and latest.gender != use.gender and use.sentence - latest.sentence <= 2)

    def see(self, use: Use) -> None:
        """Remember one more mention."""
        is_subject = use.role in SUBJECTS
        if self.last:
            self.salience *= FADING ** (use.sentence - self.last.sentence)
        self.salience += (2 if is_subject else 1) * (1 if use.quote is None else 0.5)
        self.last = use
        self.count += 1
        if use.quote is None:
            self.last_told = use
        if is_subject:
            self.last_subject = use
        if use.role == TAG:
            self.last_turn = use.turn
        elif use.role == VOCATIVE:
            self.last_called = use.turn
        if not use.pronoun:
            self.last_noun = use
        if use.description:
            self.heads.add(use.description.head)
            self.ages.add(use.description.age)
        elif use.pronoun:
            self.pronouns += 1
            self.gendered = use if use.gender else self.gendered
            if abs(self.lean) < SURE - 1:
                self.lean += LEAN[use.gender] / 2

    def absorb(self, other: "Entity") -> None:
        """Take over another's mentions and what was remembered of them."""
        other.into = self
        self.lean = max(self.lean, other.lean, key=abs)
        self.heads |= other.heads
        self.ages |= other.ages
        self.owners = other.owners | self.owners
        self.count += other.count
        self.pronouns += other.pronouns
        if other.last and (not self.last or self.last.start < other.last.start):
            self.last, self.salience = other.last, other.salience
            self.last_noun = other.last_noun
            self.last_told = other.last_told or self.last_told
            self.last_subject = other.last_subject or self.last_subject
