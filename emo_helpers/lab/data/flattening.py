"""Cut a corpus's nested mentions down to the flat ones that the network tags, by word lists and with no parser."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.lab.data.works import Flat, Reference

_TOKEN = re.compile(r"(?i:\b(?:qu|[cdjlmnst])['’](?=\w)(?!Ur))|['’]s\b|\w+(?:(?:-|['’](?!s\b))\w+)*\**|\S")
_INVERSION = re.compile(r"(?:\w+(?=-(?:t-)?(?:je|tu|ils?|elles?|[nv]ous)$))?-(?:t-)?|\W*")
_ELIDED = re.compile(r"(?i)[jlmt]['’]$")


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


@dataclass(frozen=True)
class Grammar:
    """The closed word lists of a language, in lower case. `feminine` and `masculine` hold pronouns, titles, nouns."""

    head_first: bool  # most adjectives follow their noun
    pronouns: frozenset[str]
    skipped: frozenset[str]  # relatives, reflexives and quantifiers, which tell nothing that another mention does not
    determiners: frozenset[str]
    before_noun: frozenset[str]
    stops: frozenset[str]  # words that end the phrase's core
    particles: frozenset[str]  # words inside a name
    titles: frozenset[str]
    feminine: frozenset[str]
    masculine: frozenset[str]
    either: frozenset[str]
    plural: frozenset[str]

    def is_noun(self, word: str) -> bool:
        known = (self.feminine, self.masculine, self.either, self.titles, self.plural)
        listed = any(form in words for words in known for form in (word, word.removesuffix("s")))
        return listed and word not in self.determiners and word not in self.pronouns


ENGLISH = Grammar(
    head_first=False,
    pronouns=_words(
        "i me my mine myself you your yours yourself yourselves he him his himself she her hers herself it its itself "
        "we us our ours ourselves they them their theirs themselves thou thee thy thine thyself ye yeh yer em ee"
    ),
    skipped=_words("who whom whose which that one some none all each both many any several either neither most few"),
    determiners=_words("the a an this that these those my your his her its our their thy some any no every such all"),
    before_noun=_words("so too very only most many few"),
    stops=_words(
        "of in on at with from to for by about under over near behind before after without among between below above "
        "beside around round upon within like than as who whom whose which that where when whoever there here present "
        "i you he she we they himself herself themselves named called just ever abroad ( ) ; : - — ? !"
    ),
    particles=_words("of de du la le van von"),
    titles=_words(
        "mr mrs miss ms dr doctor sir lady lord madam madame mademoiselle monsieur master mistress captain colonel "
        "major general admiral lieutenant sergeant professor judge squire parson reverend rev hon king queen prince "
        "princess duke duchess count countess earl baron uncle aunt cousin father mother st saint"
    ),
    feminine=_words(
        "she her hers herself mrs miss ms lady ladies madam madame mademoiselle mistress queen princess duchess "
        "countess aunt mother mamma mama grandmother woman women girl wife wives sister daughter niece widow maid "
        "governess landlady hostess bride"
    ),
    masculine=_words(
        "he him his himself mr sir lord monsieur master king prince duke count earl baron uncle father papa "
        "grandfather man men gentleman gentlemen boy lad husband brother son nephew fellow landlord"
    ),
    either=_words(
        "child baby friend person servant stranger companion creature parent family neighbour neighbor visitor guest "
        "figure soldier officer crowd party"
    ),
    plural=_words(
        "we us our ours ourselves they them their theirs themselves yourselves em these those men women gentlemen "
        "ladies wives children people folk"
    ),
)

FRENCH = Grammar(
    head_first=True,
    pronouns=_words(
        "je j' me m' moi tu te t' toi il elle le la l' lui nous vous ils elles les leur eux mon ma mes ton ta tes son "
        "sa ses notre nos votre vos leurs moi-même toi-même lui-même elle-même nous-mêmes vous-même vous-mêmes "
        "eux-mêmes elles-mêmes celui-ci celle-ci ceux-ci celles-ci celui-là celle-là mien mienne miens miennes tien "
        "tienne tiens tiennes sien sienne siens siennes nôtre nôtres vôtre vôtres"
    ),
    skipped=_words(
        "qui que qu' dont où lequel laquelle lesquels lesquelles auquel auxquels auxquelles duquel desquels quel "
        "quelle se s' soi en y on c' ce ça cela un une uns unes chacun chacune tous toutes aucun aucune personne "
        "plusieurs celui celle ceux celles deux trois beaucoup plupart"
    ),
    determiners=_words(
        "le la l' les un une des du de d' au aux ce cet cette ces mon ma mes ton ta tes son sa ses notre nos votre vos "
        "leur leurs quelque quelques tout toute tous toutes chaque quel quelle"
    ),
    before_noun=_words(
        "jeune petit petite grand grande vieux vieil vieille pauvre bon bonne beau beaux bel belle cher chère brave "
        "joli jolie gros grosse autre même seul seule premier première second seconde dernier dernière meilleur "
        "meilleure nouveau nouvel nouvelle ancien ancienne digne noble malheureux malheureuse charmant charmante "
        "excellent excellente aimable honnête vrai propre tel telle plus moins si très aussi deux trois quatre cinq "
        "six sept huit dix douze vingt cent mille plusieurs"
    ),
    stops=_words(
        "de d' du des à au aux en dans sur sous avec sans pour par chez comme qui que qu' dont où auquel ( ) ; : ? !"
    ),
    particles=_words("de d' du des la"),
    titles=_words(
        "m mm mme mmes mlle mlles monsieur madame mademoiselle messieurs monseigneur miss sir lady lord signor signora "
        "maître docteur abbé père mère oncle tante cousin cousine sœur frère maman roi reine prince princesse duc "
        "duchesse marquis marquise comte comtesse vicomte vicomtesse baron baronne chevalier cardinal capitaine "
        "colonel général lieutenant major commandant maréchal saint sainte"
    ),
    feminine=_words(
        "elle elles la une cette ma ta sa elle-même elles-mêmes celle-ci celle-là mme mlle madame mademoiselle miss "
        "lady signora mère maman grand-mère grand'mère tante cousine sœur soeur fille fillette femme dame demoiselle "
        "amie épouse nièce fiancée maîtresse reine princesse duchesse marquise comtesse vicomtesse baronne servante"
    ),
    masculine=_words(
        "il ils le un ce cet du au eux lui-même celui-ci celui-là m monsieur messieurs monseigneur sir lord signor "
        "maître abbé père papa grand-père oncle cousin frère fils garçon homme ami mari époux neveu fiancé amant roi "
        "prince duc marquis comte vicomte baron chevalier vieillard prêtre seigneur marchand"
    ),
    either=_words("enfant créature personne famille parent artiste domestique élève compagnon ennemi"),
    plural=_words("nous ils elles les eux nous-mêmes eux-mêmes elles-mêmes des aux ces messieurs mesdames gens"),
)
_CONJUNCTIONS = _words("and or et ou ni")
_COURTESIES = _words("m mme monsieur madame")
_POSSESSIVES = _words("ma ta sa")  # alone, they agree with the thing owned
_PLURAL_DETERMINERS = _words("les des aux ces mes tes ses nos vos leurs quelques tous toutes deux trois plusieurs")


def _folded(word: str) -> str:
    return word.lower().replace("’", "'")


def flatten(text: str, references: Sequence[Reference], grammar: Grammar, proper: Collection[str]) -> list[Flat]:
    """Return mentions in order, none overlapping another. `proper` holds the words that are part of a proper name."""
    ordered = sorted(set(references), key=lambda item: (item.start, -item.end))
    starts = [item.start for item in ordered]
    found = []
    for outer in ordered:
        near = ordered[bisect_left(starts, outer.start) : bisect_left(starts, outer.end)]
        inner = [item for item in near if item.end <= outer.end and item[:2] != outer[:2]]
        if mention := _cut(text, outer, inner, grammar, proper):
            found.append((mention.kind == "pronoun", outer.end - outer.start, Flat(mention, outer.chain)))
    taken, kept = bytearray(len(text)), []
    for _, _, item in sorted(found, key=lambda row: row[:2]):  # "her mother" takes the place of "her"
        start, end = item.mention[:2]
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept.append(item)
    return _agreeing(sorted(kept, key=lambda item: item.mention.start))


def _cut(
    text: str, outer: Reference, inner: Sequence[Reference], grammar: Grammar, proper: Collection[str]
) -> Mention | None:
    lead = _INVERSION.match(text, outer.start, outer.end)
    assert lead  # it may be empty
    start = lead.end()
    end = outer.end + bool(_ELIDED.match(text, start, outer.end + 1))
    whole = _folded(text[start:end]).rstrip(".")
    if whole in grammar.skipped or whole in ("c", "qu", "s"):
        return None
    if whole in grammar.pronouns:
        gender = None if whole in _POSSESSIVES else _gender([whole], grammar)
        return Mention(start, start + len(whole), "pronoun", gender, whole in grammar.plural)
    tokens = _core(list(_TOKEN.finditer(text, start, end)), inner, grammar, proper)
    words = [_folded(token.group()) for token in tokens]
    if not tokens or words[-1] in grammar.pronouns or words[-1] in grammar.determiners or words[0] == "s'":
        return None
    if words[-1] in grammar.skipped and (len(words) == 1 or tokens[-1].end() < end or grammar.head_first):
        is_person = words[-1] == "personne" and len(words) > 1
        if not is_person:
            return None
    if tokens[-1].group() in proper:
        first = len(tokens) - 1
        while first and _in_name(tokens[first - 1].group(), grammar, proper):
            first -= 1
        while not tokens[first].group()[0].isupper() and words[first] not in grammar.titles:
            first += 1
        is_family = grammar.head_first and words[0] in _PLURAL_DETERMINERS or words[0] == "the" and words[-1][-1] == "s"
        gender = _gender(words[first : first + 1], grammar)
        return Mention(tokens[first].start(), tokens[-1].end(), "name", gender, is_family)
    if grammar.head_first:
        plural = not _PLURAL_DETERMINERS.isdisjoint(words) or words[-1] in grammar.plural
    else:
        plural = words[-1] in grammar.plural or bool(re.search(r"[^sui]s$|[^o]men$", words[-1]))
    gender = None if words[-1] in ("personne", "créature") else _gender([words[-1], words[0]], grammar)
    return Mention(tokens[0].start(), tokens[-1].end(), "description", gender, plural)


def _in_name(word: str, grammar: Grammar, proper: Collection[str]) -> bool:
    if word in proper or word == "." or len(word) == 1 and word.isupper() and word != "A":
        return True
    return _folded(word) in grammar.titles or word.replace("’", "'") in grammar.particles


def _core(
    tokens: list[re.Match[str]], inner: Sequence[Reference], grammar: Grammar, proper: Collection[str]
) -> list[re.Match[str]]:
    """Return the tokens from the determiner to the head, or to the end of the name. A coordination has none."""
    words = [_folded(token.group()) for token in tokens]
    opening = {item.start for item in inner}
    owners = [i for i, word in enumerate(words[:-1]) if word == "'s" or word == "'" and words[i - 1].endswith("s")]
    if owners and grammar.stops.isdisjoint(words[: owners[0]]):
        return _core(tokens[owners[0] + 1 :], inner, grammar, proper)
    last = None  # the last word that could be the head
    for i, word in enumerate(words):
        after_head = last is not None and (grammar.is_noun(words[last]) or tokens[last].group() in proper)
        ahead = tokens[i + 1 : i + 3]
        if word in _CONJUNCTIONS and last is not None:
            if ahead and any(token.start() in opening for token in ahead):
                return []
            if after_head:
                break
        elif word in _CONJUNCTIONS or word in ("le", "la", "l'") and last is not None and words[last] in _COURTESIES:
            last = None  # the head is yet to come, as in "monsieur le curé"
        elif (
            (
                last is not None
                and word in grammar.particles
                and _continues_name(tokens, last, i, opening, grammar, proper)
            )
            or last is None
            and (word in grammar.determiners or word in grammar.before_noun)
        ):
            continue
        elif word in grammar.stops or word in grammar.determiners:
            break
        elif not word[0].isalnum():
            if word == "," and (after_head or not any(map(grammar.is_noun, _until(words[i:], grammar.stops)))):
                break
        elif tokens[i].group() in proper or last is None:
            last = i
        elif grammar.head_first:
            is_adjective = words[last] in grammar.before_noun or words[last].removesuffix("s") in grammar.before_noun
            if after_head and not is_adjective:
                break
            if is_adjective or grammar.is_noun(word):
                last = i
        elif word.endswith(("ed", "ing", "ly")) and not any(map(grammar.is_noun, _until(words[i:], grammar.stops))):
            if after_head or i + 1 < len(words) and words[i + 1] in grammar.stops | grammar.determiners:
                break
            last = i
        else:
            last = i
    else:
        i = len(words)
    return tokens[: i if last is None else last + 1]


def _until(words: list[str], stops: frozenset[str]) -> list[str]:
    return words[: next((i for i, word in enumerate(words) if word in stops), len(words))]


def _continues_name(
    tokens: list[re.Match[str]], last: int, i: int, opening: set[int], grammar: Grammar, proper: Collection[str]
) -> bool:
    """Say whether a particle joins two parts of one name, as in "Mme de Lanty" but not in "la mère de Paul"."""
    rest = tokens[i : i + 3]
    is_named = tokens[last].group() in proper or _folded(tokens[last].group()) in grammar.titles
    following = next((token for token in rest if _folded(token.group()) not in grammar.particles), None)
    is_other = any(token.start() in opening for token in rest)
    return is_named and not is_other and following is not None and following.group() in proper


def _gender(words: Sequence[str], grammar: Grammar) -> Any:
    for word in words:
        for gender in ("feminine", "masculine"):
            listed = getattr(grammar, gender)
            if word in listed or len(word) > 3 and word.removesuffix("s") in listed:
                return gender
    return None


def _agreeing(flat: list[Flat]) -> list[Flat]:
    """Give each mention its chain's gender, unless its own words tell, and its chain's number."""
    genders: dict[int, Counter[Any]] = defaultdict(Counter)
    plurals: Counter[int] = Counter()
    for mention, chain in flat:
        if mention.gender:
            genders[chain][mention.gender] += 1
        plurals[chain] += 3 if mention.plural else -1  # "vous", "you" and "son" do not show their number

    def agreed(mention: Mention, chain: int) -> Mention:
        gender, votes = genders[chain].most_common(1)[0] if genders[chain] else (None, 0)
        shared = gender if votes > 2 / 3 * genders[chain].total() else None
        plural = plurals[chain] > 0 or mention.plural and mention.kind != "name"
        return mention._replace(gender=mention.gender or shared, plural=plural)

    return [Flat(agreed(mention, chain), chain) for mention, chain in flat]
