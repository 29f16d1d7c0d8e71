"""Speech tags, the few words that say who spoke: "said the Hatter", "dit-elle en pleurant"."""

import re
from functools import cache
from typing import NamedTuple

from emo_helpers.annotator.splitting import SPEECH_VERB, Span

_TITLE = r"(?:MM?|Mmes?|Mlles?|Mgr|Me|Mr?s?|Dr|Pr|St|Prof|Capt|Col|Gen|Rev|Lt|Sgt)\."
_NO_NAME = r"""(?:I|Je?|And|But|Th(?:en?|is|at|ere|ese|us)|It|So|As|At|In|Wh(?:en|at|o|ich|ile)|Here|No(?:w|body)?
    |Every\w*|Et|Mais|Puis|Alors|On|Ce|Cela|Qui|Tout|Personne|Elles?|Ils?|L[ea]s?|L|You|\w+[^ielr]ly)\b"""
_CAPITAL = rf"(?=[A-ZÀ-ÞŒ])(?!{_NO_NAME})\w++(?:(?:-|['’](?!s\b))\w++)*+"
_NAME = rf"(?:{_TITLE}\s++)?{_CAPITAL}(?:\s++(?:d[eu]\s++(?:la\s++)?|d['’])?{_CAPITAL}){{0,3}}"
_NOUN = r"\w++(?:-\w++)*+"

_SAYS = rf"""(?:said|told|tells|began|begins|spat|thought|thinks|wept|quoth|sang|spoke|wr[io]tes?|(?:went|goes)\s++on
    |(?:put|cut|broke|chimed)\s++in|burst\s++out|(?:{SPEECH_VERB}|observ|return|resum|rejoin|assent|pursu|conclud
    |interpos|recall|stat|not|confess|assur|correct|counter|drawl|falter)(?:[bglpt]?ed|e?s))\b"""
_ENGLISH_SUBJECT = rf"""(?:(?:[Ss]?[Hh]e|I|[Tt]hey|[Ww]e|it|some(?:one|body)|another)\b(?!['’])
    |(?:[Tt]he|an?|[Hh]is|[Hh]er|[Mm]y|our|their|one|this|that)\s++
      (?:(?:old|young|little|poor|big|good|other|first|second|third|elder|younger)\s++){{0,2}}
      (?:(?:[a-z-]+ed\s++)?{_NAME}|{_NOUN})
    |(?:(?:old|young|little|poor)\s++)?{_NAME}|m[ao]m+a?\b|papa\b|dad\b|(?:grand)?(?:mo|fa)ther\b)"""
_ENGLISH = rf"""(?:\w+ly\s++)?(?:(?P<known>{_SAYS})|[a-z]+ed\b|(?<!\.["”’']\s)[a-z]{{3,}}s(?=\s++(?:the\b|[A-Z]))
      |was(?=\s++{_NAME}['’]s\b))
      (?:\s++(?:out|back|up|\w+ly)\b)?\s++(?P<after>{_ENGLISH_SUBJECT})
    |(?P<before>{_ENGLISH_SUBJECT})(?:['’]s)?(?!\s++heard\s++(?!\w+self))(?:\s++[a-z]++){{0,2}}?\s++
      (?:(?P<known_too>{_SAYS}|say\b)|[a-z]+[ds]\b)"""

_STEM = """aboi|aboy|achev|acquies[cç]|affirm|ajout|annon[cç]|appell?|approuv|articul|assur|avou|bafouill|balbuti
    |b[eé]ga[iy]|beugl|bougonn|braill|chant|chantonn|chuchot|clam|command|commen[cç]|comment|compl[eéè]t|conc[eéè]d
    |confi|confirm|conseill|constat|continu|corrig|coup|crach|cri|d[eé]clar|d[eé]cr[eéè]t|demand|d[eé]non[cç]|d[eé]plor
    |[eé]cri|enchaîn|[eé]nerv|estim|[eé]tonn|exclam|excus|expliqu|fâch|f[eé]licit|gliss|grin[cç]|grogn|grommell?|grond
    |hasard|hurl|implor|indign|indiqu|inqui[eéè]t|insist|interrog|ironis|jur|lâch|lament|lan[cç]|marmonn|marmott|maugré
    |mena[cç]|moqu|murmur|not|object|observ|ordonn|pens|pest|plaisant|pleur|pleurnich|pr[eé]cis|propos|protest|questionn
    |racont|râl|rappell?|rassur|r[eé]cri|rectifi|regrett|remarqu|r[eé]p[eéè]t|r[eé]pliqu|r[eé]sum|r[eé]torqu|rican|rigol
    |ripost|sanglot|siffl|song|souffl|soulign|soupir|sugg[eéè]r|suppli|t[eé]moign|tonn|tranch|vocif[eéè]r
    |bredouill|claironn|couin|encourag|fulmin|hoquet|jubil|miaul|plaid|ronchonn|rousp[eéè]t|taquin|tempêt|triomph"""
_DIT = rf"""(?:dit|(?:{_STEM})(?:e|ent|e?a|e?ai|e?ai[st]|e?aient|èrent|ée?)|dis(?:ai[st]|aient|ent)?|dirent|fa?it|firent
    |faisait|(?:r[eé]pond|interromp)(?:|i[st]|ai[st]|irent|ent|u|t)|repr(?:it|is|end|enait|irent)|poursui(?:t|vit?|vait)
    |(?:g[eé]m|rug|rench[eé]r|avert|glap|r[eé]jou|sour|repart)i(?:t|ssait)?|conclut?|(?:ad|pro)m(?:et|it|is)
    |[eé]cri(?:t|vait)|(?:inter|pr[eé]|con)v(?:int|ient|enu)|enqui(?:t|ert)|(?:pla|ge)i(?:nt|gnit)|reconn(?:aît|ut))\b"""
# Any verb in the passé simple, but no future.
_PAST = r"(?!s?aura|\w*(?:ou|ve)rra|agit|suffit)[a-zà-ÿ]{2,}(?:(?<![eidv]r|[ei]l|ap)a|(?<![aou])it|èrent)\b"
_CLITIC = r"(?:(?:[smt]e|lui|leur|[nv]ous|l[ea]|les)\s++|[smtl]['’])?"
_DETERMINER = r"(?:(?:l[ea]|[ld]es|une?|[smt](?:on|a|es)|leurs?|notre|ce|cet|cette)\s++|l['’])"
_ADJECTIVES = r"(?:(?:petite?|jeune|vieux|vieil|vieille|grande?|bon|bonne|pauvre|gros(?:se)?|brave|seconde?)\s++){0,2}"
_FRENCH_SUBJECT = rf"""(?:(?i:{_DETERMINER}){_ADJECTIVES}(?:{_NAME}|{_NOUN}(?:\s++{_NAME})?)
    |{_ADJECTIVES}(?:(?:madame|monsieur|mademoiselle|tante|oncle|cousine?|maître|miss|mistress|lady|lord|sir|don
      |mère|père|maman|papa|frère|s(?:œ|oe)ur)\s++(?:de\s++(?:la\s++)?)?)?{_NAME}
    |(?:maman|papa|mam[iy]e?|pap[iy]|grand[-'’](?:mère|père|papa|maman)|cel(?:ui|le)-ci|quelqu['’]un|madame|monsieur)\b)"""
_ADVERBS = r"""(?:\s++(?:\w+ment|alors|enfin|encore|aussitôt|soudain|ensuite|tout\s++(?:bas|haut|à\s++coup)|donc|aussi
    |à\s++(?:son\s++tour|voix\s++\w++|demi-voix)|ensemble|à\s++la\s++fois|en\s++même\s++temps|un\s++(?:jour|soir|matin)
    |avec\s++(?!une?\b|l[ea]s?\b|[ds]es\b|s(?:on|a)\b)[a-zà-ÿ]++|toujours|de\s++nouveau|en\s++\w+ant|remarquer|observer|savoir)\b){0,2}"""
_FRENCH = rf"""(?!(?:vous|te)\s++dis-|(?:\w*qu|s)['’](?:ils?|elles?|on)\b
    |(?:veux|semble|para[iî]t|faut|f[uû]t|soit|pla[iî]t|puisse|peut|dirait|est)-){_CLITIC}
    (?:(?:(?P<known_too>{_DIT})|[a-zà-ÿ]++)(?:-t)?[-'’](?P<before>ils?|elles?|je|on)\b(?![^.,;:!?…»]{{0,200}}+\?)
      |(?P<auxiliary>(?:a|ont|avait|est){_ADVERBS}\s++)?
       (?:(?P<known>(?!dis\b){_DIT})|(?(auxiliary)\w+ée?\b|{_PAST})
         |(?:(?<=s['’])|(?<=\bse\s))\w+e\b
         |(?:(?<=[!?»”"]\s)|(?<=[»”"],\s))(?!\w*(?:[dm]ame|selle|ère|ante|vre|ite|cle|tre|mme)\b)[a-zà-ÿ]{{3,}}e(?=\s++[A-ZÀ-Þ]))
       {_ADVERBS}\s++(?P<after>{_FRENCH_SUBJECT}))"""

_BEYOND = r"[\s,_]{0,9}+(?:(?:[–—]|--?)\s*+)?"
_PAUSE = r"[,!?…](?:(?<=[!?])[!?.…]{1,5}+)?|\.\.\."
_CLAUSE = r"""(?:\A|[.!?,;\n]|\b(?:[Aa]nd|[Bb]ut|[Tt]hen|[Ss]o|[Ee]t|[Mm]ais|[Aa]lors|[Pp]uis)\b
    |\b(?=(?:s?he|they|ils?|elles?|je)\s))\s*+"""
# What is left of a tag: up to the end of its sentence, or to a comma after which the speaker goes on.
_REST = rf"""(?:{_TITLE}|\w++|[^\w,.;:!?…»”"]
    |,(?=\s++(?:qui|dont|avec|sans|d['’]une?|tandis|tout\s++en|l['’]air|who|with|(?:en\s++(?:\w++\s++|\w['’])?)?
        (?!maintenant|pourtant|cependant|\w+thing)\w{{2,}}(?:ant|ing))\b
      |\s++(?:(?:très|toute?|un\s++peu)\s++)?\w+(?:ée?|eux|euse|if|ive|ue?|ante?|ente?|vie?|iste|ète?|ed|ly)\.))*+
    [,.;:!?…]*+"""
_ACTION = rf"""(?:(?<=\.)\s++(?:(?:Et|Puis|Mais|Alors),?\s++)?(?:(?i:il|elle)|{_NAME})\s++{_CLITIC}
    (?:{_PAST}|[mf]it\b)[^.!?…:»]*+[.:]*+)*+"""  # what the speaker does next: "Et il lui serra la main."
_PATTERNS = {
    "en": {
        "after": rf"{_BEYOND}(?:{_ENGLISH})",
        "inside": rf"(?:{_PAUSE})(?P<tag>\s++(?:{_ENGLISH}))",
        "before": rf"(?s:.*){_CLAUSE}(?P<before>{_ENGLISH_SUBJECT})\s++(?:(?:\w+ly|then|ha[sd])\s++)?{_SAYS}[^.!?]*+\Z",
        "rest": _REST,
        "verb": rf"\b(?:say|saying|[Aa]ccording|{_SAYS})",
    },
    "fr": {
        "after": rf"{_BEYOND}{_FRENCH}",
        "inside": rf"(?:{_PAUSE})(?P<tag>\s*+(?:[–—]\s*+)?(?=[a-zà-ÿ]){_FRENCH})",
        "before": rf"""(?s:.*){_CLAUSE}(?P<before>(?i:ils?\b|elles?\b|je\b|j['’])|{_FRENCH_SUBJECT})\s*+{_CLITIC}
            (?:(?:ai?|ont|avait|est)\s++)?{_DIT}(?!-)[^.!?]*+\Z""",
        "rest": _REST + _ACTION,
        "verb": rf"\b(?:dire|disant|[Ss]elon|{_DIT})",
    },
}
_REPORTED = re.compile(r"\s++(?:that|nothing|no|it|so|yes|I|s?he|they|we)\b|(?<=told)")
_EARLY = 300  # characters. Further on in a turn, "dit le roi" more often belongs to a story that the speaker tells


class Tag(NamedTuple):
    """Where a tag lies and where its subject is. It is `sure` if its verb is known to be one of speech."""

    span: Span
    subject: Span
    sure: bool


@cache
def _pattern(lang: str, name: str) -> re.Pattern[str]:
    """Compile at first use: most short texts need none of these."""
    return re.compile(_PATTERNS[lang][name], re.VERBOSE)


def _tag(found: re.Match[str], span: Span) -> Tag:
    return Tag(span, found.span("after" if found["after"] else "before"), bool(found["known"] or found["known_too"]))


def has_verb(words: str, lang: str) -> bool:
    """Say whether some words hold a verb of speech."""
    return bool(_pattern(lang, "verb").search(words))


def after(text: str, start: int, end: int, lang: str) -> Tag | None:
    """Return the tag with which `text[start:end]` opens, given that a quotation ends at `start`."""
    if start >= end or not (found := _pattern(lang, "after").match(text, start, end)):
        return None
    tag, last = _tag(found, found.span()), text[max(start - 4, 0) : start - 1].rstrip()[-1:]
    if lang == "en" and not tag.sure and " " in (found["before"] or "") and not found["before"].istitle():
        return None  # the subject may be a thing: "Well," the silence forced him to say.
    may_be_new = lang == "en" and (found["before"] or "")[:1].isupper() and "," not in (last, text[start])
    if may_be_new and (last == "." or not tag.sure or _REPORTED.match(text, found.end())):
        return None  # "Go!" Mark slammed the door. "Why?" I said that I was tired.
    return tag


def before(text: str, start: int, end: int, lang: str) -> Tag | None:
    """Return the tag with which `text[start:end]` leads into a quotation, as in "Le loup lui dit :"."""
    start = max(start, end - 160)
    words = text[start:end].rstrip()
    if not words.endswith((":", ",", "—", "--")) or not (found := _pattern(lang, "before").match(words)):
        return None
    return Tag((start + found.start("before"), end), (start + found.start("before"), start + found.end("before")), True)


def inside(text: str, start: int, end: int, lang: str) -> list[Tag]:
    """Return the tags that interrupt a turn with no marks round them, as in "— Oui, dit Léa, je viens."."""
    tags: list[Tag] = []
    early = start + _EARLY
    while found := _pattern(lang, "inside").search(text, start, end):
        rest = _pattern(lang, "rest").match(text, found.end(), end)
        assert rest  # it can be empty
        tag = _tag(found, (found.start("tag"), start := rest.end()))
        is_first = not tags and found.start() < early
        if (tag.sure and (is_first or (found["before"] and lang == "fr"))) or (is_first and lang == "fr"):
            tags.append(tag)
    return tags
