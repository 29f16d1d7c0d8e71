"""The pronouns of each language, possessives included, and what each says of the person that it stands for."""

from typing import Literal, NamedTuple

Gender = Literal["feminine", "masculine"] | None
SUBJECT, OBJECT, POSSESSIVE, REFLEXIVE, RELATIVE = CASES = range(5)


class Pronoun(NamedTuple):
    """`person` is 1, 2 or 3, or 0 for words such as "someone", which stand for nobody in particular."""

    person: int
    case: int
    gender: Gender
    plural: bool


def _table(*rows: tuple[int, Gender, bool, str]) -> dict[str, Pronoun]:
    """Read rows whose words are grouped by case, with a bar between groups."""
    return {
        word.replace("_", " "): Pronoun(person, case, gender, plural)
        for person, gender, plural, words in rows
        for case, group in zip(CASES, words.split("|"), strict=False)
        for word in group.split()
    }


PRONOUNS = {
    "fr": _table(
        (1, None, False, "je j' j chui chuis jsuis | me m' moi moi-même | mon ma mes"),
        (1, None, True, "nous | nous-mêmes | notre nos"),
        (2, None, False, "tu vous | te t' t toi toi-même vous-même vous-mêmes | ton ta tes votre vos"),
        (3, "masculine", False, "il celui-ci ce_dernier | le | | lui-même | lequel auquel duquel"),
        (3, "feminine", False, "elle celle-ci cette_dernière | la | | elle-même | laquelle"),
        (3, None, False, "| lui l' l | son sa ses | se s' s | qui que qu' dont"),
        (3, None, True, "ils elles ceux-ci celles-ci | les eux leur | leurs | eux-mêmes elles-mêmes | lesquels"),
        (
            0,
            None,
            False,
            "on l'on ce c' ça cela soi soi-même chacun chacune quelqu'un personne nul aucun aucune autrui",
        ),
        (0, None, False, "celui celle celui-là celle-là un une l'un l'une l'autre un_autre une_autre quiconque y en"),
        (0, None, False, "mien mienne tien tienne sien sienne miens miennes siens siennes nôtre nôtres vôtre vôtres"),
        (0, None, True, "tous toutes tout tout_le_monde tous_deux tous_les_deux toutes_deux ceux celles certains"),
        (0, None, True, "certaines plusieurs beaucoup les_uns les_autres d'autres quelques-uns la_plupart"),
    ),
    "en": _table(
        (1, None, False, "i im ive | me | my mine | myself"),
        (1, None, True, "we | us | our ours | ourselves"),
        (2, None, False, "you thou tha ye yeh u | thee ya | your yours thy thine yer ur | yourself yourselves thyself"),
        (3, "masculine", False, "he | him | his | himself"),
        (3, "feminine", False, "she | her | hers | herself"),
        (3, None, False, "it | | its | itself | who whom whose that which"),
        (3, None, True, "they | them em | their theirs | themselves"),
        (0, None, False, "one no_one nobody someone some_one somebody anyone any_one anybody everyone every_one"),
        (0, None, False, "everybody each either neither none another the_other whoever this oneself each_other"),
        (0, None, True, "all both some many most others the_others these those few several"),
    ),
}


def plain(words: str) -> str:
    """Return words as these tables spell them: in lower case, with a straight apostrophe and single spaces."""
    words = words.lower()
    return words if words.isalpha() else " ".join(words.replace("’", "'").split())
