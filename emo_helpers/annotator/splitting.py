"""Find the sentences of a French text. Every rule looks at a bounded neighbourhood, so time is linear."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from emo_helpers.labels import fold

Span = tuple[int, int]

_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_EMOJI = "\u2600-\u27bf\U0001f000-\U0001faff\ufe0f\u200d"
_SPACE = r"[^\S\r\n]"
# Marks that can end a sentence, with the closing quotes, brackets and emoji that stay with it.
_ENDING = re.compile(rf"""[.!?…](?:["'’](?!\w)|{_SPACE}{{0,3}}[.!?…»”)\]{_EMOJI}])*+""")
_NEXT = re.compile(r"""(\s*+)([-–—•*«“"‘'(\[\s]{0,8}+)(\w*+)""")
_LAST_WORD = re.compile(r"(?<![\w.])[\w.-]++\Z")
_LINE = re.compile(r"[^\r\n\v\f\x85\u2028\u2029]*+(?:\r\n|.|\Z)", re.DOTALL)
_ITEM = re.compile(r"\s*+(?:[—•#]|[-–*]\s|\d{1,2}[.)]\s)")
_NOTHING_YET = re.compile(r'[-–—«“"(\[\s]*+')
_CONTENT = re.compile(rf"[^\s{_INVISIBLE}](?:.*[^\s{_INVISIBLE}])?", re.DOTALL)

_NEVER_FINAL = {"m", "mm", "mme", "mmes", "mlle", "mr", "mrs", "dr", "pr", "mgr", "st", "ste", "cf", "av", "apr", "bd"}
_BEFORE_NUMBERS = {
    "p",
    "pp",
    "art",
    "chap",
    "fig",
    "vol",
    "no",
    "env",
    "tel",
    "janv",
    "fevr",
    "sept",
    "oct",
    "nov",
    "dec",
}
_SOMETIMES_FINAL = {"etc", "ex", "min", "max", "hab", "ed", "vs", "cad"}
# Words that open a sentence and are no surname, and words that cannot end a heading. Both are matched folded.
_OPENER = re.compile(
    r"l[ea]|les|une?|des|ils?|elles?|je|tu|[nv]ous|on|ce|cet|cette|ces|cela|ca|[sm](?:on|a|es)|mais|et|or|puis|alors"
    r"|en|dans|pour|depuis|apres|quand|si"
)
_LINK = re.compile(r"l[ea]?|les|une?|des?|du?|a|aux?|et|ou|pour|par|avec|sans|dans|sur|chez|vers|en|qu[ei]")


def split(text: str) -> Iterator[Span]:
    """Yield the span of each sentence. Only spaces and invisible characters lie between them."""
    for block_start, block_end in pairwise([0, *_block_starts(text), len(text)]):
        block = text[block_start:block_end]
        cuts = [ending.end() for ending in _ENDING.finditer(block) if _ends_sentence(block, ending)]
        for start, end in pairwise([0, *cuts, len(block)]):
            if content := _CONTENT.search(block, start, end):
                yield block_start + content.start(), block_start + content.end()


def _block_starts(text: str) -> Iterator[int]:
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
            if not wrapped and not _LINK.fullmatch(fold(line[-40:].split()[-1])):
                yield below.start()
        width = letters


def _ends_sentence(block: str, ending: re.Match[str]) -> bool:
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
        return word[:2].istitle() and not address and (ending.group() != "." or _is_word(before))
    if ending.group() != ".":
        # After "!", "?" or "…", lower case goes on with the sentence: « Viens ! » dit-elle.
        return not word[0].islower()
    return _full_stop_ends(before, word)


def _visible(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(dict.fromkeys(map(ord, _INVISIBLE)))


def _is_word(before: str) -> bool:
    last = _LAST_WORD.search(before)
    return before[-2:].isalpha() and before[-2:].islower() and not (last and fold(last.group()) in _NEVER_FINAL)


def _full_stop_ends(before: str, word: str) -> bool:
    found = _LAST_WORD.search(before)
    last = found.group() if found else ""
    key = fold(last)
    if last == "m":  # metres, not Monsieur
        return not word[0].islower()
    if key in _NEVER_FINAL or (key in _BEFORE_NUMBERS and not word[0].isupper()):
        return False
    if key.isdigit():
        return len(key) > 2 or before.strip() != last  # unless it numbers an item
    if last[-1:].isupper() and all(len(part) <= 1 for part in re.split("[.-]", last)):
        return word[0].isupper() and (key == "jc" or bool(_OPENER.fullmatch(fold(word))))  # initials
    return not (word[0].islower() and (key in _SOMETIMES_FINAL or "." in last or len(key) == 1))
