"""Find the sentences of a French or English text. Every rule looks at a bounded neighbourhood, so time is linear."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from emo_helpers.annotator.cleaning import BREAK, NOTE, SPACE, STAMP, clean
from emo_helpers.labels import fold

Span = tuple[int, int]

_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_EMOJI = "\u2600-\u27bf\U0001f000-\U0001faff\ufe0f\u200d"
# Marks that can end a sentence, with the closing quotes, brackets, emphasis, footnotes and emoji that stay with it.
_ENDING = re.compile(rf"""[.!?…](?:(?:["'’]|[*_]++)(?!\w)|{SPACE}{{0,3}}[.!?…»”)\]{NOTE}{_EMOJI}])*+""")
_NEXT = re.compile(rf"""(\s*+)([-–—•*«“"‘'(\[<@#$£€_{NOTE}\s]{{0,8}}+)(\w*+)""")
_LAST_WORD = re.compile(r"(?<![\w.])[\w.-]++\Z")
_LINE = re.compile(r"[^\r\n\v\f\x85\u2028\u2029]*+(?:\r\n|.|\Z)", re.DOTALL)
_ITEM = re.compile(r"\s*+(?:[—•#]|[-–*]\s|\d{1,2}[.)]\s)")
_NAMED = re.compile(rf"\w[\w.-]{{1,30}}+(?: [A-ZÀ-Þ]\w*+)?{SPACE}?:\s")  # "Zoé: ", in a chat without times
_NOTHING_YET = re.compile(r'[-–—•«“"(\[\s]*+')
_OPEN_DASH = re.compile(r"[\w,)]\s*+(?:[–—]|--|(?<=\s)-\s)[^–—.!?…]++(?:!\s[^–—.!?…]++)?\Z")
_OPEN_BRACKET = re.compile(r"[\w,]\s*+\([^()]++\Z")
_DASH = re.compile("[-–—]")
_COMPANY = "inc|ltd|ltee|corp|co|cie|bros|ets"
_CONTENT = re.compile(rf"[^\s{_INVISIBLE}](?:.*[^\s{_INVISIBLE}])?", re.DOTALL)

_NAME = r"[A-ZÀ-ÞŒ][\w'’\u0300-\u036f\xad-]{0,30}+"
_SPEAKER = re.compile(
    rf"""^{SPACE}{{0,40}}+(?P<name>(?:L[ea]|Les|Une?|The)\ [a-zà-ÿ][\w-]{{1,30}}+
      |(?:(?:M|M[Rr][Ss]?|D[Rr])\.\ )?{_NAME}(?:\ {_NAME}){{0,3}}+)
    (?P<direction>,[^\n.!?:–—]{{1,100}}+|\ ?\([^\n()]{{1,100}}+\))?
    (?P<stop>\.(?!\.)|{SPACE}?:)?(?:{SPACE}|_)*+(?P<dash>[–—]|--?)?(?P<gap>\s*+)(?=(?P<speech>.{{1,40}}))""",
    re.VERBOSE | re.MULTILINE,
)
_DIVISION = re.compile(
    r"\d|\b(?:(?=[IVXL])(?:XL|L?X*)(?:I[VX]|V?I*)|ACTE?|SC[EÈ]NE|CHAPITRE|CHAPTER|PART|PARTIE|LIVRE|BOOK)\b(?<=\w)(?!['’])",
    re.IGNORECASE,
)
_ANSWER = "yes|oui|non|merci|thanks|bien|bon|well|okay|mrs|mme|mlle|voila|rien"

# Stems, to which -s, -ed and the like are added.
SPEECH_VERB = (
    "add|admit|agre|announc|answer|argu|ask|bark|bawl|beg|bellow|blurt|boast|boom|breath|cackl|call|cheer|chirp|chok"
    "|chuckl|command|complain|continu|coo|cri|croak|declar|demand|echo|[ei]nquir|exclaim|explain|fum|gasp|giggl|groan"
    "|growl|grumbl|grunt|hiss|holler|howl|implor|insist|interject|interrupt|jeer|jok|laugh|marvel|moan|mumbl|murmur|mus"
    "|mutter|object|offer|order|pant|persist|plead|ponder|prompt|protest|queri|question|rag|rasp|remark|repeat|repli"
    "|respond|retort|roar|say|scoff|scold|scream|screech|shout|shriek|sigh|snap|snarl|sneer|sniff|snort|sob|splutter"
    "|sputter|squawk|squeak|squeal|stammer|stutter|suggest|taunt|teas|thunder|urg|ventur|wail|warn|whimper|whin|whisper"
    "|whoop|wonder|yell|yelp"
)
_ENGLISH_TAG = (
    r"\s+(?!Nobody|Every|Some)(?:(?:M[rs]s?|Dr)\.?\s+)?[A-Z][\w-]*(?:\s+[A-Z][\w-]*)?\s+(?:\w+ly\s+)?"
    rf"(?:said|wanted to know|(?:began|spat|thought|wept|went on)(?=[.,;:])|(?:{SPEECH_VERB})(?:[bglpt]?ed|e?s))\b"
    r"(?!\s+(?:an?|the)\s)"
)
# In lower case, any word goes on with the sentence. This is for a text in capitals.
_FRENCH_TAG = (
    r"\s+(?:S['’]|LUI\s+)?(?:DIT|FIT|DIS(?:AIT|ENT)|R[EÉ]POND(?:IT)?|REPRIT|G[EÉ]MIT|RUGIT|\w+-T-(?:IL|ELLE)"
    r"|(?:[EÉ]CRI|EXCLAM|CRI|HURL|DEMAND|MURMUR|CHUCHOT|SOUPIR|AJOUT|R[EÉ]PLIQU|GROGN|SANGLOT|LAN[CÇ])(?:A|AIT))\b"
    r"|\s+S['’](?:[EÉ]CRIE|EXCLAME)\b"
)


@dataclass(frozen=True)
class _Rules:
    """A language's words, as patterns that are matched folded."""

    never_final: str
    before_numbers: str
    sometimes_final: str
    opener: str  # opens a sentence, and is no surname
    link: str  # cannot end a heading
    tag: str  # matched as written, from the last mark: says who spoke, and goes on with the sentence despite a capital


_RULES = {
    "fr": _Rules(
        "m|mm|mme|mmes|mlle|mr|mrs|dr|pr|mgr|st|ste|cf|av|apr|bd",
        "p|pp|art|chap|fig|vol|no|env|tel|janv|fevr|sept|oct|nov|dec",
        "etc|ex|min|max|hab|ed|vs|cad",
        r"l[ea]|les|une?|des|ils?|elles?|je|tu|[nv]ous|on|ce|cet|cette|ces|cela|ca|[sm](?:on|a|es)|mais|et|or|puis"
        "|alors|en|dans|pour|depuis|apres|quand|si",
        "l[ea]?|les|une?|des?|du?|a|aux?|et|ou|pour|par|avec|sans|dans|sur|chez|vers|en|qu[ei]"
        "|quand|lorsque|puisque|comme|mais|car|dont|si|ni|sous|devant|contre|entre|ce|cette|ces|[mt](?:on|a|es)|sa|ses"
        "|notre|votre|leurs?|tres|est|etait|fut|avait|dit|demanda|cria|repondit",
        f".(?:{_FRENCH_TAG})",
    ),
    "en": _Rules(
        "mr|mrs|ms|mx|dr|prof|st|mt|gen|sen|rep|gov|lt|col|sgt|capt|rev|cf|vs|eg|ie",
        "p|pp|ch|fig|vol|no|approx|tel|jan|feb|aug|sept|oct|nov|dec",
        "etc|jr|sr|ave|dept|min|max|al",
        "the|an?|i|he|she|it|we|they|you|this|that|there|his|her|my|our|their|but|and|then|in|when|after|if",
        "the|an?|of|to|and|or|for|by|with|in|on|at|from|that|when|while|because|if|as|but|than|until|where|which|whom"
        "|whose|into|upon|towards?|my|your|his|our|their|very|is|was|were|had|said|asked|cried|shouted|replied|whispered",
        rf"[\"”'’]{_ENGLISH_TAG}",
    ),
}


def _is(pattern: str, word: str) -> bool:
    return bool(re.fullmatch(pattern, fold(word)))


def split(text: str, lang: str = "fr") -> list[Span]:
    """Return the span of each sentence. Only spaces, invisible characters and markup lie between them."""
    cleaned = clean(text)
    spans = list(_sentences(_without_speakers(cleaned.text), _RULES[lang]))
    if cleaned.rounds and spans:
        return [(start, end) for start, end in cleaned.in_original(np.array(spans)).tolist()]
    return spans


def _sentences(text: str, rules: _Rules) -> Iterator[Span]:
    for block_start, block_end in pairwise([0, *_block_starts(text, rules), len(text)]):
        block = text[block_start:block_end]
        cuts = [ending.end() for ending in _ENDING.finditer(block) if _ends_sentence(block, ending, rules)]
        for start, end in pairwise([0, *cuts, len(block)]):
            if content := _CONTENT.search(block, start, end):
                yield block_start + content.start(), block_start + content.end()


def _without_speakers(text: str) -> str:
    """Overwrite a play's speaker labels with bullets, which open a sentence and never end one."""
    edges = [0, *(edge for label in play_labels(text) for edge in (label.start("name"), label.end())), len(text)]
    return "".join("•" * (end - start) if i % 2 else text[start:end] for i, (start, end) in enumerate(pairwise(edges)))


def play_labels(text: str) -> list[re.Match[str]]:
    """Find the labels of a play in a cleaned text. Each has a group `name`, and ends where the speech starts.

    "LÉON. —" is plainly a label. Forms that a heading or a cry could also take must recur.
    """

    def could_be(label: re.Match[str]) -> bool:
        name, closed = label["name"], label["stop"] or "\n" in label["gap"]
        if not name.isupper():
            return label["stop"] == "." and bool(label["dash"]) and not _DIVISION.search(name)
        return len(name) > 1 and bool(closed) and not _DIVISION.search(name)

    def is_one(label: re.Match[str]) -> bool:
        if not label["name"].isupper():
            return label["name"] in alone and counts[label["name"]] > 1
        if label["speech"].isupper() and not label["dash"]:
            return False
        directed = (label["direction"] or "").islower() and "\n" in label["gap"]
        among_others = label["stop"] and len(counts) > 1 and (label["gap"].count("\n") < 2 or len(labels) > len(counts))
        above_a_turn = label["gap"].count("\n") == 1 and len(labels) > len(counts)
        return bool(label["dash"] or directed or among_others or above_a_turn or counts[label["name"]] > 1)

    found = list(_SPEAKER.finditer(text))
    labels = list(filter(could_be, found))
    counts = Counter(label["name"] for label in labels)
    alone = {label["name"] for label in labels if not label["direction"]}
    return max(list(filter(is_one, labels)), _plain_labels(text, found), key=len)


def _plain_labels(text: str, found: list[re.Match[str]]) -> list[re.Match[str]]:
    """Take "Mara. Get out" and "LÉON – Entre" for labels only where a few such names head most of the paragraphs."""
    labels = [
        label
        for label in found
        if (label["stop"] == "." or (label["dash"] and label["name"].isupper()))
        if not label["direction"] and label[0][-1] == " " and "\n" not in label["gap"]
        if len(label["name"]) > 2 and not _DIVISION.search(label["name"]) and not _is(_ANSWER, label["name"])
    ]
    counts = Counter(label["name"] for label in labels)
    is_play = 1 < len(counts) <= 0.7 * len(labels) and 2 * len(labels) > (
        text.count("\n\n") + text.count("\n\r\n") or text.count("\n")
    )
    return labels if is_play else []


def _block_starts(text: str, rules: _Rules) -> Iterator[int]:
    """Yield the starts of paragraphs, dialogue turns, chat messages, list items and the lines that follow a heading."""
    width, in_chat, unfinished = 0, False, False
    for above, below in pairwise(_LINE.finditer(text)):
        line, following = above.group().strip().rstrip(NOTE), below.group().strip()
        _, hyphenated, last_line = line.rpartition(BREAK)
        letters = _width(last_line)
        in_chat = bool(line) and (in_chat or line[0] == STAMP)
        is_turn = in_chat or following[:1] == STAMP or (_NAMED.match(line) and _NAMED.match(following))
        is_open = bool(line) and line[-1] not in ".!?…»"
        if not line or line[0] == "#" or is_turn or _ITEM.match(following):
            is_open = False
            yield below.start()
        elif following[:1].isupper() and is_open and line[-1] not in ",;:-–—'’«(":
            # A wrapped line is nearly as long as its neighbours, or carries a sentence on; a heading stops short.
            neighbours = max(width, _width(following.partition(BREAK)[0]), 40)
            carries_on = (hyphenated or (unfinished and line[0].islower())) and line[-1].isalnum()
            wrapped = (carries_on or letters >= 0.75 * min(neighbours, 70)) and letters < 110
            if not wrapped and not _is(rules.link, line[-40:].split()[-1]) and not _is_tag(text, above, rules):
                is_open = False
                yield below.start()
        width, unfinished = letters, is_open


def _width(line: str) -> int:
    return len(fold(line[:200])) + line.count("•", 0, 200)


def _is_tag(text: str, line: re.Match[str], rules: _Rules) -> bool:
    """Say whether a line ends on a quotation whose speech tag was wrapped to the next."""
    last = line.start() + len(line.group().rstrip()) - 1
    return text[last] in '"”' and bool(re.match(rules.tag, text[last : last + 80]))


def _ends_sentence(block: str, ending: re.Match[str], rules: _Rules) -> bool:
    following = _NEXT.match(block, ending.end())
    assert following  # every part of it is optional
    gap, opener, word = following.groups()
    if not word:
        return False
    before, marks = _visible(block[max(ending.start() - 100, 0) : ending.start()]), ending.group().rstrip(NOTE)
    if _NOTHING_YET.fullmatch(before):
        return False
    if not gap and not opener:
        glued = before.split()[-1] + _visible(block[ending.start() : following.end() + 6])
        address = any(sign in glued for sign in ("@", "/", "www."))
        return word[:2].istitle() and not address and (marks != "." or _is_word(before, rules))
    if marks == ".":
        return _full_stop_ends(before, opener, word, rules)
    # After "!", "?" or "…", lower case goes on with the sentence: « Viens ! » dit-elle. So does the end of an aside.
    return not (
        word[0].islower()
        or re.match(rules.tag, block[ending.end() - 1 : ending.end() + 80])
        or (_DASH.match(opener) and marks[-1] in "!?" and "\n" not in gap and _OPEN_DASH.search(before))
        or (marks.endswith(")") and marks[0] != "." and _OPEN_BRACKET.search(before) and not _is(rules.opener, word))
    )


def _visible(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(dict.fromkeys(map(ord, _INVISIBLE + STAMP + NOTE + BREAK)))


def _is_word(before: str, rules: _Rules) -> bool:
    last = _LAST_WORD.search(before)
    return before[-2:].isalpha() and before[-2:].islower() and not (last and _is(rules.never_final, last.group()))


def _full_stop_ends(before: str, opener: str, word: str, rules: _Rules) -> bool:
    found = _LAST_WORD.search(before)
    last = found.group() if found else ""
    key = fold(last)
    if last == "m":  # metres, not Monsieur
        return not word[0].islower()
    if _is(rules.never_final, key) or (_is(rules.before_numbers, key) and not word[0].isupper()):
        return False
    if key.isdigit():
        return len(key) > 2 or before.strip() != last  # unless it numbers an item
    if last[-1:].isupper() and all(len(part) <= 1 for part in re.split("[.-]", last)):  # initials
        return word[0].isupper() and (key == "jc" or _is(rules.opener, word)) and opener[:1] != "("
    if _is(_COMPANY, key):  # "Acme Co. Ltd. (Leeds)", "Acme Inc. CEO"
        is_title = word.isupper() and not _is(rules.opener, word)
        return word[0].isupper() and opener[:1] not in ("(", "[") and not is_title and not _is(_COMPANY, word)
    return not (word[0].islower() and (_is(rules.sometimes_final, key) or "." in last or len(key) == 1))
