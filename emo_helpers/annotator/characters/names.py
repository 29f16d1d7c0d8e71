"""Group the names of a whole text by person: "Mme Perrin" is "Perrin", but Mrs. Bennet is not Mr. Bennet."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from emo_helpers.annotator.characters.context import SUBJECTS, Use
from emo_helpers.annotator.characters.entities import LEAN, SURE, Entity
from emo_helpers.annotator.characters.nouns import OLD, Name, name

MAX_NAMESAKES = 20  # people with whom a name is compared, so that time stays linear
_USUAL = 4  # a short name so many times commoner than its long ones is one person's usual name
_OFTEN, _SELDOM = 20, 8  # two names of one person: how often they are neighbours, in all and for each shared sentence


@dataclass(slots=True, eq=False)
class _Form:
    """A name, however it is spelt, with its uses."""

    name: Name
    plural: bool
    uses: list[Use] = field(default_factory=list)
    imposed: Entity | None = None
    echoes: int = 0  # how many more times "elle" comes straight after it than "il"
    lean: float = 0.0  # above 0 for feminine


@dataclass(slots=True, eq=False)
class _Person:
    entity: Entity
    fullest: _Form
    status: str


def group(uses: Sequence[Use], imposed: Mapping[str, Entity], lang: str) -> dict[str, list[Entity]]:
    """Return whom each name, in plain spelling, may stand for: several people if "Léa" has two surnames."""
    forms: dict[tuple[object, ...], _Form] = {}

    def form_of(words: str, plural: bool) -> _Form:
        read = name(words, lang)
        plural = plural and words.endswith("s")  # "the Bennets"
        key = (read.words, read.gender, read.status, plural)
        return forms.get(key) or forms.setdefault(key, _Form(read, plural))

    spellings: dict[str, _Form] = {}
    for words, entity in imposed.items():
        spellings[words] = form_of(words, False)
        spellings[words].imposed = entity
    for use, following in zip(uses, [*uses[1:], None], strict=False):
        if use.is_name:
            form = spellings.get(use.words) or spellings.setdefault(use.words, form_of(use.words, use.plural))
            form.uses.append(use)
            if following and following.pronoun and use.role in SUBJECTS and following.role in SUBJECTS:
                form.echoes += LEAN[following.gender] * (following.sentence <= use.sentence + 1)
    families: dict[tuple[str, ...], list[_Form]] = defaultdict(list)
    for form in forms.values():
        votes = sum(LEAN[use.gender] for use in form.uses) / (len(form.uses) or 1)
        form.lean = SURE * LEAN[form.name.gender] or max(-3, min(2 * votes + form.echoes / 2, 3))
        families[form.name.words].append(form)

    people: dict[str, list[_Person]] = defaultdict(list)
    found: dict[_Form, list[Entity]] = {}
    for form in sorted(forms.values(), key=_fullest_first):
        near = people[form.name.words[-1]][:MAX_NAMESAKES]
        matches = [] if form.imposed else _best(form, [one for one in near if _may_be(form, one, families)])
        if not matches:
            matches = [_Person(form.imposed or Entity(plural=form.plural), form, "")]
            for word in set(form.name.words):
                people[word] += matches
        if len(matches) == 1:
            person = matches[0]
            person.status = person.status or form.name.status
            person.entity.ages.update([OLD] * (form.name.status == "mrs"))
            person.entity.named = 2 if form.name.title else person.entity.named or 1
            knows_better = form.name.gender or not person.entity.lean or _is_first(form, person)
            if knows_better and abs(person.entity.lean) < SURE:
                person.entity.lean = form.lean or person.entity.lean
        found[form] = [person.entity for person in matches]
    return {words: found[form] for words, form in spellings.items()}


def _fullest_first(form: _Form) -> tuple[bool, int, bool, int]:
    return not form.imposed, -len(form.name.words), not form.name.gender, -len(form.uses)


def _is_first(form: _Form, person: _Person) -> bool:
    """Say whether a form holds a person's first name."""
    full = person.fullest.name.words
    return len(full) > 1 and form.name.words[0] == full[0]


def _may_be(form: _Form, person: _Person, families: Mapping[tuple[str, ...], list[_Form]]) -> bool:
    """`families` gives the forms in which each name's words are found."""
    own, full = form.name, person.fullest.name
    if not set(own.words) <= set(full.words) or form.plural != person.fullest.plural:
        return False
    statuses = {own.status, person.status} - {""}
    is_first_name = len(own.words) == 1 and _is_first(form, person)  # "Miss Mary" may be "Mistress Mary"
    if len(statuses) > 1 and statuses != {"aunt", "miss"} and not is_first_name:
        return False
    is_guess = max(abs(form.lean), abs(person.entity.lean)) < SURE and _is_first(form, person)
    if form.lean * person.entity.lean < 0 and not is_guess:
        # A surname alone sounds masculine. It is a woman's all the same, unless it is plainly a man's too.
        is_alone = len(own.words) == 1 and not own.title and not _is_first(form, person)
        return is_alone and len(form.uses) < max(3, len(person.fullest.uses))
    if not own.gender or len(own.words) == len(full.words) or _is_first(form, person):
        return True
    if own.gender == "feminine" and not person.entity.lean:
        return False  # "Claude Roux" may be the son of "Mme Roux"
    # "Mrs. Bennet" and "Elizabeth Bennet": the first is her mother if anything hints at a family.
    if {use.sentence for use in form.uses} & {use.sentence for use in person.fullest.uses}:
        return False
    family = {one.name.status for one in families[own.words]}
    others = family - {"", own.status}
    if own.status == "miss" or own.gender == "masculine" and "" in family and not others:
        return True  # a man who is also plain "Marner" is grown up
    if familiar := [one for one in families.get(full.words[:1], ()) if not one.name.status]:
        return "miss" not in others and _take_turns(form.uses, familiar[0].uses)
    return not others or person.status == own.status


def _take_turns(uses: Sequence[Use], others: Sequence[Use]) -> bool:
    """Say whether two names often follow each other and seldom meet, as "Mme Bovary" and "Emma" do."""
    if len(uses) < _OFTEN:
        return False
    sentences = {use.sentence for use in others}
    near = sum(not sentences.isdisjoint(range(use.sentence - 2, use.sentence + 3)) for use in uses)
    met = sum(use.sentence in sentences for use in uses)
    return near >= max(_OFTEN, len(uses) / 4, _SELDOM * met)


def _best(form: _Form, matches: list[_Person]) -> list[_Person]:
    """Of several matches, keep the likeliest. A titled name that still has several is someone else."""
    if len(matches) > 1:
        matches = [one for one in matches if (form.lean or -1) * one.entity.lean >= 0] or matches
        matches = [one for one in matches if one.fullest.name.words == form.name.words] or matches
        matches = [one for one in matches if _is_first(form, one)] or matches
    if len(matches) > 1 and form.name.gender:
        return []
    if len(matches) > 1 and len(form.uses) >= _USUAL * sum(len(one.fullest.uses) for one in matches):
        return [max(matches, key=lambda one: len(one.fullest.uses))]
    return matches
