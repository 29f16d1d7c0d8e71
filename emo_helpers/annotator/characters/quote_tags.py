"""Speech tags, the few words that say who spoke: "said the Hatter", "dit-elle en pleurant"."""

import re
from typing import NamedTuple

from emo_helpers.annotator.splitting import SPEECH_VERB, Span

_TITLE = r"(?:MM?|Mmes?|Mlles?|Mgr|Me|Mr?s?|Dr|Pr|St|Prof|Capt|Col|Gen|Rev|Lt|Sgt)\."
_CAPITAL = r"[A-ZÀ-ÞŒ]\w*+(?:(?:-|['’](?!s\b))\w++)*+"
_NAME = rf"(?:{_TITLE}\s++)?{_CAPITAL}(?:\s++(?:d[eu]\s++|d['’])?(?!I\b|J['’]|Je\b){_CAPITAL}){{0,3}}"
_NOUN = r"\w++(?:-\w++)*+"

_SAYS = (
    rf"(?:said|told|tells|began|begins|spat|thought|thinks|wept|quoth|sang|spoke|wr[io]tes?|read|(?:went|goes)\s++on"
    rf"|(?:put|cut|broke|chimed)\s++in|burst\s++out|(?:{SPEECH_VERB}|observ|return|resum|rejoin|assent|pursu|conclud"
    r"|interpos|recall|stat|not|confess|assur|correct|counter|drawl|falter)(?:[bglpt]?ed|e?s))\b"
)
_ENGLISH_SUBJECT = rf"""(?:(?:[Ss]?[Hh]e|I|[Tt]hey|[Ww]e|it|some(?:one|body)|another)\b(?!['’])
    |(?:(?:[Tt]he|an?|[Hh]is|[Hh]er|[Mm]y|our|their|one)\s++)
     (?:(?:old|young|little|poor|big|good|other|first|second|third|elder|younger)\s++){{0,2}}(?:{_NAME}|{_NOUN})
    |(?:(?:old|young|little|poor)\s++)?{_NAME}|m[ao]m+a?\b|papa\b|dad\b|(?:grand)?(?:mo|fa)ther\b)"""
_ENGLISH = rf"""(?:\w+ly\s++)?(?:(?P<known>{_SAYS})|[a-z]+ed\b)(?:\s++(?:out|back|up|\w+ly)\b)?\s++
      (?P<after>{_ENGLISH_SUBJECT})
    | (?P<before>{_ENGLISH_SUBJECT})(?:\s++[a-z]++){{0,2}}?\s++(?:(?P<known_too>{_SAYS})|[a-z]+ed\b)"""

# Stems of verbs in -er, then the other verbs.
_STEM = (
    "aboi|aboy|achev|acquiesç|acquiesc|affirm|ajout|annon[cç]|appell?|approuv|articul|assur|avou|bafouill|balbuti|b[eé]ga[iy]"
    "|beugl|bougonn|braill|chant|chantonn|chuchot|clam|command|commen[cç]|comment|compl[eéè]t|conc[eéè]d|confi|confirm|conseill"
    "|constat|continu|corrig|coup|crach|cri|d[eé]clar|d[eé]cr[eéè]t|demand|d[eé]nonc|d[eé]plor|[eé]cri|enchaîn|[eé]nerv|estim"
    "|[eé]tonn|exclam|excus|expliqu|fâch|f[eé]licit|gliss|grinç|grogn|grommell?|grond|hasard|hurl|implor|indign|indiqu"
    "|inqui[eéè]t|insist|interrog|ironis|jur|lâch|lament|lan[cç]|marmonn|marmott|maugré|mena[cç]|moqu|murmur|not|object"
    "|observ|ordonn|pens|pest|plaisant|pleur|pleurnich|pr[eé]cis|propos|protest|questionn|racont|râl|rappell?|rassur|r[eé]cri"
    "|rectifi|regrett|remarqu|r[eé]p[eéè]t|r[eé]pliqu|r[eé]sum|r[eé]torqu|rican|rigol|ripost|sanglot|siffl|song|souffl|soulign"
    "|soupir|sugg[eéè]r|suppli|t[eé]moign|tonn|tranch|vocif[eéè]r"
)
_DIT = (
    rf"(?:(?:{_STEM})(?:e|ent|e?a|e?ai|e?ai[st]|e?aient|èrent|ée?)|dit|dis(?:ai[st]|aient|ent)|dirent|f[ia]it|fit|firent"
    r"|faisait|(?:r[eé]pond|interromp)(?:|it|ait|irent|ent|u|t)|repr(?:it|is|end|enait|irent)|repartit|poursui(?:t|vit?|vait)"
    r"|(?:g[eé]m|rug|rench[eé]r|avert|glap|r[eé]jou|sour)i(?:t|ssait)?|conclu[t]?|adm(?:et|it|is)|prom(?:et|it|is)|[eé]crit"
    r"|[eé]crivait|(?:inter|pr[eé]|con)v(?:int|ient|enu)|enqui(?:t|ert)|plai(?:nt|gnit)|gei(?:nt|gnit)|reconn(?:aît|ut))\b"
)
_DETERMINER = r"(?:(?:l[ea]|les|une?|[smt](?:on|a|es)|leurs?|notre|ce|cet|cette)\s++|l['’])"
_FRENCH_SUBJECT = rf"""(?:{_DETERMINER}(?:(?:petite?|jeune|vieux|vieil|vieille|grande?|bon|bonne|pauvre|gros|brave)\s++){{0,2}}
      (?:{_NAME}|{_NOUN}(?:\s++{_NAME})?)
    |(?:(?:madame|monsieur|mademoiselle|tante|oncle|maître|miss|mère|père)\s++(?:de\s++)?)?{_NAME}
    |(?:maman|papa|mam[iy]e?|pap[iy]|grand[-'’](?:mère|père|papa|maman)|cel(?:ui|le)-ci|quelqu['’]un|madame|monsieur)\b)"""
_ADVERB = (
    r"(?:\s++(?:\w+ment|alors|enfin|encore|aussitôt|soudain|ensuite|tout\s++(?:bas|haut|à\s++coup)|à\s++son\s++tour"
    r"|donc|aussi|toujours|de\s++nouveau|à\s++(?:voix\s++\w++|demi-voix)|en\s++\w+ant|remarquer|observer|savoir)\b){0,2}"
)
_FRENCH = rf"""(?!(?:[tv]ous|te)\s++dis-|(?:semble|para[iî]t|faut|f[uû]t|soit|pla[iî]t|puisse|peut|dirait|voilà)-|est-)
    (?:(?:[smt]e|lui|leur|[nv]ous|l[ea]|les)\s++|[smtl]['’])?
    (?: (?:(?P<known_too>{_DIT})|[a-zà-ÿ]++)(?:-t)?[-'’](?P<before>ils?|elles?|je|on)\b(?![^.,;:!?…»]{{0,200}}+\?)
      | (?:(?:a|ont|avait|est){_ADVERB}\s++)?(?:(?P<known>{_DIT})|[a-zà-ÿ]{{3,}}(?:(?<![eir]r|el|il)a|èrent)\b){_ADVERB}\s++
        (?P<after>{_FRENCH_SUBJECT}))"""

_BEYOND = r"[\s,_]{0,9}+(?:(?:[–—]|--?)\s*+)?"
_AFTER = {
    "en": re.compile(rf"{_BEYOND}(?:{_ENGLISH})", re.VERBOSE),
    "fr": re.compile(rf"{_BEYOND}{_FRENCH}", re.VERBOSE),
}
_BEFORE = {
    "en": rf"(?P<subject>{_ENGLISH_SUBJECT})\s++(?:(?:\w+ly|then|ha[sd])\s++)?{_SAYS}",
    "fr": rf"""(?P<subject>(?i:ils?|elles?|je)\b|[Jj]['’]|(?=[A-Z])(?i:{_DETERMINER}){_NOUN}|{_FRENCH_SUBJECT})\s*+
        (?:(?:[smt]e|lui|leur|[nv]ous)\s++|[smt]['’])?(?:(?:ai?|ont|avait|est)\s++)?{_DIT}""",
}
_LEADS = {
    lang: re.compile(
        rf"(?:\A|[.!?,;\n]|\b(?:and|but|[Tt]hen|et|[Mm]ais|[Aa]lors|[Pp]uis)\b)\s*+{tag}[^.!?]*+\Z", re.VERBOSE
    )
    for lang, tag in _BEFORE.items()
}
_PAUSE = r"[,!?…](?:(?<=[!?])[!?.…]{1,5}+)?|\.\.\."
_INSIDE = {
    "en": re.compile(rf"(?:{_PAUSE})(?P<tag>\s++(?:{_ENGLISH}))", re.VERBOSE),
    "fr": re.compile(rf"(?:{_PAUSE})(?P<tag>\s*+(?:[–—]\s*+)?(?=[a-zà-ÿ]){_FRENCH})", re.VERBOSE),
}
# What is left of a tag: up to the end of its sentence, or to a comma after which the speaker goes on.
_REST = re.compile(
    rf"""(?:{_TITLE}|\w++|[^\w,.;:!?…»”"]
    |,(?=\s++(?:qui|dont|avec|sans|d['’]une?|tandis|tout\s++en|l['’]air|who|with|(?:en\s++(?:\w++\s++|\w['’])?)?
       (?!maintenant|pourtant|cependant|nothing|something)\w{{2,}}(?:ant|ing))\b|\s++\w++(?:\s++\w++)?\.(?:\s*+\Z|(?<=[ée]\.))))*+[,.;:!?…]*+""",
    re.VERBOSE,
)
SAYING = {"en": re.compile(rf"\b(?:say|saying|{_SAYS})"), "fr": re.compile(rf"\b(?:dire|disant|{_DIT})")}


class Tag(NamedTuple):
    """Where a tag lies and where its subject is. It is `sure` if its verb is known to be one of speech."""

    span: Span
    subject: Span
    sure: bool


def _tag(found: re.Match[str], span: Span) -> Tag:
    return Tag(span, found.span("after" if found["after"] else "before"), bool(found["known"] or found["known_too"]))


def after(text: str, start: int, end: int, lang: str) -> Tag | None:
    """Return the tag with which `text[start:end]` opens, given that a quotation ends at `start`."""
    if not (found := _AFTER[lang].match(text, start, end)):
        return None
    tag, last = _tag(found, found.span()), text[max(start - 4, 0) : start - 1].rstrip()[-1:]
    if lang == "en" and found["before"] and found["before"][0].isupper() and last != "," and text[start] != ",":
        # "Go!" Mark slammed the door: a new sentence, which tells less.
        return tag if tag.sure and last != "." else None
    return tag


def before(text: str, start: int, end: int, lang: str) -> Tag | None:
    """Return the tag with which `text[start:end]` leads into a quotation, as in "Le loup lui dit :"."""
    start = max(start, end - 120)
    words = text[start:end].rstrip()
    if not words.endswith((":", ",", ":—", ":--")) or not (found := _LEADS[lang].search(words)):
        return None
    return Tag((start + found.start(), end), (start + found.start("subject"), start + found.end("subject")), True)


def inside(text: str, start: int, end: int, lang: str) -> list[Tag]:
    """Return the tags that interrupt a turn with no marks round them, as in "— Oui, dit Léa, je viens."."""
    tags: list[Tag] = []
    while found := _INSIDE[lang].search(text, start, end):
        rest = _REST.match(text, found.end(), end)
        assert rest  # it can be empty
        tag = _tag(found, (found.start("tag"), rest.end()))
        # Further on in a turn, "dit le roi" more often belongs to a story that the speaker tells.
        if (tag.sure or lang == "fr") and (not tags or (tag.sure and found["before"])):
            tags.append(tag)
        start = rest.end()
    return tags
