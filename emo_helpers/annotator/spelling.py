"""Tokenize a sentence as the network knows words: in their usual case, whole, and with no unknown character.

The tokenizer serves as a dictionary: of two spellings, the usual one takes fewer pieces, or commoner ones.
"""

import re

import numpy as np
from tokenizers import Tokenizer

from emo_helpers.annotator.cleaning import BREAK, LETTER, clean

_PART = rf"{LETTER}(?:{LETTER}|[\u0300-\u036f\xad])*+"
_WORD = re.compile(rf"{_PART}(?:{BREAK}{_PART})*+")
_PREFIX = re.compile("d[eé]s?|r[eé]|i[mn]|mé|mal|dis|un|pré|co[mn]|en|sur", re.IGNORECASE)
_AFTER_HYPHEN = re.compile("ils?|elles?|on|je|tu|[nv]ous|[mt]oi|lui|là|ci|t|mêmes?|midi|desso?us|delà")
_SMALL_WORD = re.compile("l[ea]?|les|d[eu]?|des|une?|et|ou|[aà]|aux?|en|sur|par|est|s[ea]|son|the|of|and|to|in|is|an")
_NUMERAL_OR_INITIAL = re.compile(r"[IVX]+\b|\w\.")
_BEFORE_ACRONYM = re.compile(r"(?:\(|\b[ld]['’]|\b(?:l[ea]|les|d[eu]|des|au|une?) )\Z", re.IGNORECASE)
_LONGEST_ACRONYM = 5
_CLEARLY_COMMONER = 3000  # ranks in the vocabulary, which lists common pieces first
_UNKNOWN = ("[UNK]", "<unk>", " <unk>")


def encode(tokenizer: Tokenizer, sentence: str) -> tuple[list[int], np.ndarray]:
    """Return a sentence's token ids, and each token's span in it."""
    cleaned = clean(sentence)
    # Each step keeps the length, and so the offsets.
    text = _in_usual_case(tokenizer, cleaned.text)
    if BREAK in text:
        text = _WORD.sub(lambda word: _rejoined(tokenizer, word), text)
    encoding = tokenizer.encode(text, add_special_tokens=False)
    ids, unknown = encoding.ids, set(map(tokenizer.token_to_id, _UNKNOWN))
    if not unknown.isdisjoint(ids):  # one emoji would make the whole word beside it unknown
        strange = {ord(one): " " for one in set(text) if not unknown.isdisjoint(_pieces(tokenizer, one))}
        encoding = tokenizer.encode(text.translate(strange), add_special_tokens=False)
        ids = encoding.ids
    known = [i for i, piece in enumerate(ids) if piece not in unknown]
    return [ids[i] for i in known], cleaned.in_original(np.array(encoding.offsets, np.int64).reshape(-1, 2)[known])


def _pieces(tokenizer: Tokenizer, word: str) -> list[int]:
    return tokenizer.encode(word, add_special_tokens=False).ids


def _rejoined(tokenizer: Tokenizer, word: re.Match[str]) -> str:
    """Give a compound that was cut at a line end its hyphen back. Any other word closes up."""
    left, _, right = word.group().partition(BREAK)
    in_chain = len(left) < 3 and word.string.endswith("-", 0, word.start())  # arc-en-ciel
    if not right or left.endswith("\xad") or (_PREFIX.fullmatch(left) and not in_chain):
        return word.group()
    first, second, whole = (len(_pieces(tokenizer, part)) for part in (left, right, word.group()))
    # Where the tokenizer cannot tell: no word is cut before a vowel, and two whole words make a compound.
    plausible = right[0] in "aeiouéê" or (first == 1 and min(len(left), len(right)) > 3)
    is_compound = (
        right[0].isupper()
        or in_chain
        or (whole > 1 and _AFTER_HYPHEN.fullmatch(right))
        or whole + plausible > first + second
    )
    return f"{left}-{right}" if is_compound else word.group()


def _in_usual_case(tokenizer: Tokenizer, text: str) -> str:
    """Respell a sentence in capitals or in title case, and the words that an ordinary one stresses with capitals."""

    def usual(found: re.Match[str]) -> str:
        word, before = found.group(), text[max(found.start() - 3, 0) : found.start()]
        if not word[0].isupper() or _NUMERAL_OR_INITIAL.match(text, found.start()):
            return word
        opens = found.start() == words[0].start() or before.rstrip().endswith(("«", "“"))
        respelled = word.capitalize() if opens or _commonness(tokenizer, word) < 0 else word.lower()
        return respelled if len(respelled) == len(word) else word

    words = list(_WORD.finditer(text))
    if text.isupper() or _is_title(tokenizer, words):
        return _WORD.sub(usual, text)
    if any(_is_stressed(tokenizer, word) for word in words):
        return _WORD.sub(lambda word: usual(word) if word.group().isupper() else word.group(), text)
    return text


def _commonness(tokenizer: Tokenizer, word: str) -> int:
    """Return 1 for a word that is usual in lower case, -1 for a name, and 0 where the tokenizer cannot tell."""
    lower, capital = _pieces(tokenizer, word.lower()), _pieces(tokenizer, word.capitalize())
    if len(lower) == len(capital) == 1:
        return 1 if lower[0] < capital[0] + _CLEARLY_COMMONER else -1
    return (len(lower) < len(capital)) - (len(lower) > len(capital))


def _is_title(tokenizer: Tokenizer, words: list[re.Match[str]]) -> bool:
    """Tell title case, which leaves only small words alone, from a list of names."""
    lower = [word for word in words if word.group().islower()]
    if not all(_is_joined(word) or _SMALL_WORD.fullmatch(word.group()) for word in lower):
        return False
    capitals = (word.group() for word in words[1:] if word.group()[0].isupper() and not _is_joined(word))
    later = [_commonness(tokenizer, word) for word in capitals]
    return later.count(1) > bool(lower) or (len(later) > bool(lower) and -1 not in later)


def _is_joined(word: re.Match[str]) -> bool:
    """Say whether a word is part of "j'ai" or "Grand-Père", whose case tells little."""
    return word.string.endswith(("'", "’", "-"), 0, word.start()) or word.string.startswith("-", word.end())


def _is_stressed(tokenizer: Tokenizer, found: re.Match[str]) -> bool:
    """Tell an ordinary word in capitals from an acronym."""
    word = found.group()
    if len(word) < 3 or not word.isupper():
        return False
    if len(word) == 3 and _BEFORE_ACRONYM.search(found.string, max(found.start() - 4, 0), found.start()):
        return False
    usual = min(len(_pieces(tokenizer, form)) for form in (word.lower(), word.capitalize()))
    return usual < len(_pieces(tokenizer, word)) and (usual == 1 or len(word) > _LONGEST_ACRONYM)
