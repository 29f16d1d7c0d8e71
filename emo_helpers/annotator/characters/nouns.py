"""Read a description, such as "sa vieille mère", or a name, such as "Mme de Réan", with short lists of words.

Words are compared without case or accents. French and English share the lists, but for their determiners.
"""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from emo_helpers.annotator.characters.pronouns import Gender
from emo_helpers.labels import fold

BARE, DEFINITE, POINTING, INDEFINITE, POSSESSED = range(5)  # kinds of determiner
# Kinds of noun. A general one fits anybody ("la fillette"), and a person has one of each parent.
SPECIFIC, GENERAL, RANK, RELATIVE, PARENT = range(5)
YOUNG, ANY_AGE, OLD = range(3)  # any parent counts as old


def _each(value: object, words: str) -> dict[str, Any]:
    return dict.fromkeys(map(fold, words.split()), value)


def _set(words: str) -> frozenset[str]:
    return frozenset(map(fold, words.split()))


def _firsts(groups: str) -> dict[str, str]:
    """Lead from each word of a group of synonyms to the first. A semicolon ends a group."""
    return {fold(word): fold(group.split()[0]) for group in groups.split(";") for word in group.split()}


DETERMINERS: dict[str, dict[str, int]] = {
    "fr": _each(DEFINITE, "le la l les du au aux")
    | _each(POINTING, "ce cet cette ces")
    | _each(INDEFINITE, "un une des de d quelque quelques chaque aucun aucune tout toute quel quelle plusieurs")
    | _each(POSSESSED, "mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs"),
    "en": _each(DEFINITE, "the")
    | _each(POINTING, "this that these those")
    | _each(INDEFINITE, "a an one another some any no every each such several many")
    | _each(POSSESSED, "my your thy his her its our their"),
}

_ARTICLES: dict[str, Gender] = _each("masculine", "le un ce cet du au") | _each("feminine", "la une cette ma ta sa")

# A title gives a gender, and a place in a family: Mrs. Bennet is neither Mr. nor Miss Bennet.
_TITLES: dict[str, tuple[Gender, str]] = (
    _each(("masculine", "mr"), "m mr monsieur mister sir lord monseigneur messire maître don signor herr père papa")
    | _each(("masculine", "mr"), "father daddy roi king duc duke comte count earl marquis baron")
    | _each(("masculine", "grandfather"), "grand-père papi papy pépé grandpa grandfather")
    | _each(("masculine", ""), "prince vicomte chevalier abbé curé cardinal frère brother squire compère")
    | _each(("feminine", "mrs"), "mme madame mrs madam lady dame mistress signora frau mère maman mother mama")
    | _each(("feminine", "mrs"), "reine queen duchesse duchess comtesse countess marquise baronne")
    | _each(("feminine", "grandmother"), "grand-mère mamie mémé grandma granny grandmother")
    | _each(("masculine", "master"), "master")
    | _each(("masculine", "uncle"), "oncle tonton uncle")
    | _each(("feminine", "aunt"), "tante tata aunt auntie")
    | _each(("feminine", "miss"), "mlle melle mademoiselle miss")
    | _each(("feminine", ""), "ms princesse princess vicomtesse sœur soeur sister cousine veuve widow commère")
    | _each((None, "doctor"), "dr doctor")
    | _each((None, ""), "docteur pr prof professeur professor capitaine captain colonel général commandant")
    | _each((None, ""), "lieutenant major sergent sergeant amiral admiral maréchal juge judge reverend rev parson")
    | _each((None, ""), "président présidente president ministre minister senator inspecteur inspector cousin")
)
CIVIL = _set("m mr monsieur mister sir mme madame mrs madam ms mlle melle mademoiselle miss don signor herr")
_PARTICLES = _set("de d du des la le l of the van von")
_FOND = _set("pauvre cher chère bon bonne méchant méchante vilain poor dear good bad wicked")
_OF_OFFICE = _set("prime premier première vice former ancien ancienne chief deputy")

_SAME_NOUN = _firsts(
    """mère maman; père papa; grand-mère mamie mémé grand-maman mère-grand bonne-maman; tante tata tatie; oncle tonton;
    grand-père papi papy pépé grand-papa; sœur soeur; mari époux; docteur médecin dr doctor; father dad daddy;
    mother mum mom mummy mommy mamma mama; grandmother grandma granny; grandfather grandpa; aunt auntie"""
)
_NOUNS: dict[str, tuple[int, Gender]] = (
    {title: (RANK, gender) for title, (gender, _) in _TITLES.items()}
    | _each((PARENT, "feminine"), "mère grand-mère mother grandmother")
    | _each((PARENT, "masculine"), "père grand-père father grandfather")
    | _each((RELATIVE, "feminine"), "sœur tante nièce cousine épouse amie sister aunt niece daughter wife")
    | _each((RELATIVE, "masculine"), "frère oncle neveu fils mari ami brother uncle nephew son husband")
    | _each((RELATIVE, None), "cousin friend")
    | _each((GENERAL, "feminine"), "femme fille fillette dame demoiselle gamine petite vieille madame mademoiselle")
    | _each((GENERAL, "feminine"), "adolescente malheureuse chérie chère woman girl lady lass maiden madam maam miss")
    | _each((GENERAL, "masculine"), "homme garçon monsieur gamin petit vieux vieillard bonhomme gars type malheureux")
    | _each((GENERAL, "masculine"), "adolescent gentilhomme chéri cher man boy gentleman lad fellow guy chap youth sir")
    | _each((GENERAL, None), "enfant personne créature autre child kid person creature thing dear darling other one")
)

_YOUNG = _set("enfant fille fillette gamin gamine garçon petit petite demoiselle child kid girl boy lad lass")
_OLD = _set("vieux vieille vieillard bonhomme")
_WOMAN = _set("femme dame woman wife")  # however young, she may be a "Mme" or a mother
# Groups, which are singular only in grammar.
_GROUPS = _set(
    """foule famille monde peuple société armée troupe bande public police équipe classe assemblée compagnie groupe
    couple population gouvernement crowd family army team class company party group"""
)
# Nobody takes one of these for a named person unless the text says so.
CREATURES = _set(
    """loup renard chat chatte chien chienne lapin lièvre ours lion tigre singe éléphant souris rat cochon poule coq
    canard oie oiseau corbeau chèvre mouton agneau vache âne cheval tortue grenouille crocodile serpent poisson fourmi
    hyène dragon ogre géant fée sorcière monstre wolf fox cat dog rabbit hare bear tiger pig monkey mouse hen cock duck
    goose bird crow goat sheep lamb cow donkey horse tortoise turtle frog snake fish ant hyena giant fairy witch
    monster"""
)

# Words that tell two people with one noun apart. The first kind makes a new one: "le loup", then "un autre loup".
_ORDINALS = _set("autre second seconde deuxième troisième quatrième nouveau nouvelle other another third fourth")
_MARKS = _firsts(
    """petit petite little small bébé baby; grand grande gros grosse big; jeune young younger youngest; moyen moyenne
    middle; vieux vieil vieille old; aîné aînée elder eldest older; cadet cadette; noir noire black; rouge red;
    blanc blanche white; gris grise grey gray; bleu bleue blue; vert verte green; brun brune brown; roux rousse;
    premier première first; second seconde deuxième; troisième third; quatrième fourth; autre other another;
    nouveau nouvelle"""
)
_SINGULAR = {*_ARTICLES, *_set("l mon ton son notre votre leur quelque chaque aucun aucune tout toute quel quelle")}
_ENGLISH_PLURAL = re.compile(r"(?:[^sui]s|men|people|children|folk|mice|geese)$")
_WORD = re.compile(r"(?:grand|ma)'(?:m[èe]re|am)|[^\W_][\w\u0300-\u036f\xad‐-]*")


class Description(NamedTuple):
    """`head` is the noun, the same for synonyms, and `mark` a word such as "vieux" that sets one apart, or ""."""

    determiner: int
    head: str
    kind: int
    gender: Gender
    mark: str
    age: int
    plural: bool | None  # None where the words do not tell

    @property
    def is_another(self) -> bool:
        return self.mark in _ORDINALS


class Name(NamedTuple):
    """A name's own words, and what its titles say. `status` is a place in a family, such as "mrs", or ""."""

    words: tuple[str, ...]
    title: str
    gender: Gender
    status: str


def is_noun(word: str) -> bool:
    """Say whether a word is one of the listed nouns for people and animals."""
    word = fold(word)
    return word in _NOUNS or word in _SAME_NOUN or word in CREATURES


def is_title(word: str) -> bool:
    """Say whether a word may be part of a name as a title, as "comte" is and "sœur" is not."""
    word = fold(word)
    return _NOUNS.get(_SAME_NOUN.get(word, word), (None,))[0] == RANK or word in CIVIL


def takes_particle(word: str) -> bool:
    """Say whether a title goes on with "de" and a name, as "comte" and "Mme" do and "ministre" does not."""
    return is_title(word) and _TITLES.get(fold(word), (None,))[0] is not None


def is_mark(word: str) -> bool:
    """Say whether a word is a common adjective, such as "petit" or "poor"."""
    return (word := fold(word)) in _MARKS or word in _FOND


def _words(phrase: str) -> list[str]:
    return [word for word in map(fold, _WORD.findall(phrase)) if word] or [phrase]


@lru_cache(maxsize=2**13)
def description(phrase: str, lang: str, following: str = "") -> Description:
    """Read a description in plain spelling. In French the `following` word may be its mark, as in "le chat noir"."""
    words = _words(phrase)
    determiner = DETERMINERS[lang].get(words[0], BARE) if len(words) > 1 else BARE
    head = "father" if (lang, words[-1]) == ("en", "papa") else _SAME_NOUN.get(words[-1], words[-1])
    kind, gender = _NOUNS.get(head, (SPECIFIC, None))
    gender = gender or (_ARTICLES.get(words[0]) if lang == "fr" and determiner != BARE else None)
    marks = [_MARKS[word] for word in (*words[:-1], fold(following)) if word in _MARKS]
    mark = marks[0] if marks and kind != PARENT else ""
    is_old = head in _OLD or mark == "vieux" or kind == PARENT
    is_young = head in _YOUNG or mark in ("petit", "jeune") and head not in _WOMAN
    age = OLD if is_old else YOUNG if is_young else ANY_AGE
    if lang == "en":
        plural: bool | None = bool(_ENGLISH_PLURAL.search(head))
    else:
        plural = words[0] not in _SINGULAR if determiner != BARE and words[0] not in ("de", "d") else None
    return Description(determiner, head, kind, gender, mark, age, head in _GROUPS or plural)


@lru_cache(maxsize=2**13)
def name(phrase: str, lang: str) -> Name:
    """Read a name in plain spelling. One with no word of its own, such as "Maman", is really a description."""
    words = _words(phrase)
    title, gender, status = "", None, ""
    while len(words) > 1 and (words[0] in _FOND | _OF_OFFICE or words[0] in _PARTICLES or words[0] in _TITLES):
        if (word := words.pop(0)) in _TITLES:
            title, gender, status = word, gender or _TITLES[word][0], status or _TITLES[word][1]
    if len(words) > 1 and DETERMINERS[lang].get(words[0]) == POSSESSED:
        return name(" ".join(words[1:]), lang)
    last = _SAME_NOUN.get(words[-1], words[-1])
    is_noun = (
        last in _NOUNS
        and last != "guy"
        and all(word in _MARKS for word in words[:-1])
        and (not title or last in _TITLES)
    )
    own = () if is_noun and title in ("", "monsieur", "madame") else words
    return Name(tuple(word for word in own if word not in _PARTICLES or len(own) == 1), title, gender, status)
