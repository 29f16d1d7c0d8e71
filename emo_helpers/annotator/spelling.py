"""Tokenize a sentence as the network knows words: in their usual case, whole, and with no unknown character.

The tokenizer serves as a dictionary: of two spellings, the usual one takes fewer pieces, or commoner ones.
"""

import re

import numpy as np
from tokenizers import Tokenizer

from emo_helpers.annotator.cleaning import BREAK, LETTER, clean

_PART = rf"{LETTER}(?:{LETTER}|[\u0300-\u036f\xad])*+"
_WORD = re.compile(rf"{_PART}(?:{BREAK}{_PART})*+")
_AFTER_HYPHEN = re.compile(r"[aeiouyéê]|(?:je|tu|[nv]ous|[mt]oi|lui|là|ci|t)$")  # no syllable is cut before a vowel
_JOINERS = ("'", "’", "-")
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
    if not right or left.endswith("\xad"):
        return word.group()
    first, second, whole = (len(_pieces(tokenizer, part)) for part in (left, right, word.group()))
    if whole == first + second:  # the tokenizer cannot tell
        in_chain = "-" in (word.string[word.start() - 1 : word.start()], word.string[word.end() : word.end() + 1])
        is_compound = in_chain or _AFTER_HYPHEN.match(right) or (first == 1 and min(len(left), len(right)) > 3)
    else:
        is_compound = whole > first + second
    return f"{left}-{right}" if is_compound or right[0].isupper() else word.group()


def _in_usual_case(tokenizer: Tokenizer, text: str) -> str:
    """Respell a sentence in capitals or in title case, and the words that an ordinary one stresses with capitals."""

    def is_common(word: str) -> bool:
        return _is_common(tokenizer, word)

    def usual(found: re.Match[str]) -> str:
        word, before = found.group(), text[max(found.start() - 3, 0) : found.start()]
        if not word[0].isupper() or word == "I" or (len(word) == 1 and text.startswith(".", found.end())):
            return word
        opens = found.start() == words[0].start() or before.rstrip().endswith(("«", "“"))
        respelled = word.capitalize() if opens or not is_common(word) else word.lower()
        return respelled if len(respelled) == len(word) else word

    words = list(_WORD.finditer(text))
    lower = [one.group() for one in words if one.group().islower() and not text.endswith(_JOINERS, 0, one.start())]
    if all(len(word) < 4 for word in lower):  # a title leaves only such small words alone
        later = (word.group() for word in words[1:] if word.group()[0].isupper())
        if text.isupper() or sum(map(is_common, later)) > bool(lower):
            return _WORD.sub(usual, text)
    if any(_is_stressed(tokenizer, word.group()) for word in words):
        return _WORD.sub(lambda word: usual(word) if word.group().isupper() else word.group(), text)
    return text


def _is_common(tokenizer: Tokenizer, word: str) -> bool:
    """Say whether a word is more usual in lower case than with a capital, as a name is not."""
    lower, capital = _pieces(tokenizer, word.lower()), _pieces(tokenizer, word.capitalize())
    if len(lower) == len(capital) == 1:
        return lower[0] < capital[0] + _CLEARLY_COMMONER
    return len(lower) <= len(capital)


def _is_stressed(tokenizer: Tokenizer, word: str) -> bool:
    """Tell an ordinary word in capitals from an acronym."""
    if len(word) < 3 or not word.isupper():
        return False
    usual = min(len(_pieces(tokenizer, form)) for form in (word.lower(), word.capitalize()))
    return usual < len(_pieces(tokenizer, word)) and (usual == 1 or len(word) > _LONGEST_ACRONYM)
