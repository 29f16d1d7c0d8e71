"""Find the sentences of a French or English text. Every rule looks at a bounded neighbourhood, so time is linear."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from emo_helpers.labels import fold

Span = tuple[int, int]

_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_EMOJI = "\u2600-\u27bf\U0001f000-\U0001faff\ufe0f\u200d"
_SPACE = r"[^\S\r\n]"
# Marks that can end a sentence, with the closing quotes, brackets and emoji that stay with it.
_ENDING = re.compile(rf"""[.!?…](?:["'’](?!\w)|{_SPACE}{{0,3}}[.!?…»”)\]{_EMOJI}])*+""")
_NEXT = re.compile(r"""(\s*+)([-–—•*«“"‘'(\[<@#$£€_\s]{0,8}+)(\w*+)""")
_LAST_WORD = re.compile(r"(?<![\w.])[\w.-]++\Z")
_LINE = re.compile(r"[^\r\n\v\f\x85\u2028\u2029]*+(?:\r\n|.|\Z)", re.DOTALL)
_ITEM = re.compile(r"\s*+(?:[—•#]|[-–*]\s|\d{1,2}[.)]\s)")
_NOTHING_YET = re.compile(r'[-–—«“"(\[\s]*+')
_CONTENT = re.compile(rf"[^\s{_INVISIBLE}](?:.*[^\s{_INVISIBLE}])?", re.DOTALL)

_SPEECH_VERB = (
    "said|says|asked|asks|cried|cries|shouted|shouts|yelled|screamed|whispered|replied|exclaimed|called|roared|snapped"
    "|gasped|sobbed|muttered|demanded|laughed|shrieked|squealed|growled|hissed|begged|pleaded|wailed|barked|groaned"
)


@dataclass(frozen=True)
class _Rules:
    """A language's words, as patterns that are matched folded."""

    never_final: str
    before_numbers: str
    sometimes_final: str
    opener: str  # opens a sentence, and is no surname
    link: str  # cannot end a heading
    speaker: str = "(?!)"  # matched as written: goes on with a quotation despite its capital


_RULES = {
    "fr": _Rules(
        "m|mm|mme|mmes|mlle|mr|mrs|dr|pr|mgr|st|ste|cf|av|apr|bd",
        "p|pp|art|chap|fig|vol|no|env|tel|janv|fevr|sept|oct|nov|dec",
        "etc|ex|min|max|hab|ed|vs|cad",
        r"l[ea]|les|une?|des|ils?|elles?|je|tu|[nv]ous|on|ce|cet|cette|ces|cela|ca|[sm](?:on|a|es)|mais|et|or|puis"
        "|alors|en|dans|pour|depuis|apres|quand|si",
        "l[ea]?|les|une?|des?|du?|a|aux?|et|ou|pour|par|avec|sans|dans|sur|chez|vers|en|qu[ei]",
    ),
    "en": _Rules(
        "mr|mrs|ms|mx|dr|prof|st|mt|gen|sen|rep|gov|lt|col|sgt|capt|rev|cf|vs|eg|ie",
        "p|pp|ch|fig|vol|no|approx|tel|jan|feb|aug|sept|oct|nov|dec",
        "etc|inc|ltd|co|corp|jr|sr|ave|dept|min|max|al",
        "the|an?|i|he|she|it|we|they|you|this|that|there|his|her|my|our|their|but|and|then|in|when|after|if",
        "the|an?|of|to|and|or|for|by|with|in|on|at|from|that",
        rf"\s+(?:I|(?:M[rs]s?\.?\s+)?[A-Z]\w*(?:\s+[A-Z]\w*)?)\s+(?:{_SPEECH_VERB})\b",
    ),
}


def _is(pattern: str, word: str) -> bool:
    return bool(re.fullmatch(pattern, fold(word)))


def split(text: str, lang: str = "fr") -> Iterator[Span]:
    """Yield the span of each sentence. Only spaces and invisible characters lie between them."""
    rules = _RULES[lang]
    for block_start, block_end in pairwise([0, *_block_starts(text, rules), len(text)]):
        block = text[block_start:block_end]
        cuts = [ending.end() for ending in _ENDING.finditer(block) if _ends_sentence(block, ending, rules)]
        for start, end in pairwise([0, *cuts, len(block)]):
            if content := _CONTENT.search(block, start, end):
                yield block_start + content.start(), block_start + content.end()


def _block_starts(text: str, rules: _Rules) -> Iterator[int]:
    """Yield the starts of paragraphs, dialogue turns, list items and the lines that follow a heading."""
    width = 0
    for above, below in pairwise(_LINE.finditer(text)):
        line, following = above.group().strip(), below.group().strip()
        letters = len(fold(line[:200]))
        if not line or line[0] == "#" or _ITEM.match(following):
            yield below.start()
        elif following[:1].isupper() and line[-1] not in ",;:-–—'’«(.!?…»":
            # A wrapped line is nearly as long as its neighbours; a heading stops short.
            neighbours = max(width, len(fold(following[:200])), 40)
            wrapped = letters >= 0.75 * min(neighbours, 70) and letters < 110
            if not wrapped and not _is(rules.link, line[-40:].split()[-1]):
                yield below.start()
        width = letters


def _ends_sentence(block: str, ending: re.Match[str], rules: _Rules) -> bool:
    following = _NEXT.match(block, ending.end())
    assert following  # every part of it is optional
    gap, opener, word = following.groups()
    if not word:
        return False
    before = _visible(block[max(ending.start() - 60, 0) : ending.start()])
    if _NOTHING_YET.fullmatch(before):
        return False
    if not gap and not opener:
        glued = before.split()[-1] + _visible(block[ending.start() : following.end() + 6])
        address = any(sign in glued for sign in ("@", "/", "www."))
        return word[:2].istitle() and not address and (ending.group() != "." or _is_word(before, rules))
    if ending.group() != ".":
        # After "!", "?" or "…", lower case goes on with the sentence: « Viens ! » dit-elle.
        quoted = ending.group()[-1] in "\"”'’" and re.match(rules.speaker, block[ending.end() : ending.end() + 80])
        return not word[0].islower() and not quoted
    return _full_stop_ends(before, word, rules)


def _visible(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(dict.fromkeys(map(ord, _INVISIBLE)))


def _is_word(before: str, rules: _Rules) -> bool:
    last = _LAST_WORD.search(before)
    return before[-2:].isalpha() and before[-2:].islower() and not (last and _is(rules.never_final, last.group()))


def _full_stop_ends(before: str, word: str, rules: _Rules) -> bool:
    found = _LAST_WORD.search(before)
    last = found.group() if found else ""
    key = fold(last)
    if last == "m":  # metres, not Monsieur
        return not word[0].islower()
    if _is(rules.never_final, key) or (_is(rules.before_numbers, key) and not word[0].isupper()):
        return False
    if key.isdigit():
        return len(key) > 2 or before.strip() != last  # unless it numbers an item
    if last[-1:].isupper() and all(len(part) <= 1 for part in re.split("[.-]", last)):
        return word[0].isupper() and (key == "jc" or _is(rules.opener, word))  # initials
    return not (word[0].islower() and (_is(rules.sometimes_final, key) or "." in last or len(key) == 1))
