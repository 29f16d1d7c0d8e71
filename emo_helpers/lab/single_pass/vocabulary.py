"""The single-pass model's tokenizer: blind to typography, and trimmed to one language."""

import json
import unicodedata
from collections.abc import Iterable

import wordfreq
from tokenizers import Regex, Tokenizer, normalizers

from emo_helpers.lab.training.encoders import Encoder

# Saved inside tokenizer.json, so a model folder keeps the normalisation it was trained with.
TYPOGRAPHY = [
    normalizers.Replace(Regex(r"[\p{Cf}\x00-\x08\x0e-\x1b\x7f\x{fe0f}]"), ""),
    normalizers.Replace(Regex("[’‘ʼ´`]"), "'"),
    normalizers.NFKC(),
    normalizers.Replace(Regex(r"[\s\x1c-\x1f]+"), " "),
    normalizers.Replace(Regex(r" (?=[!?;:»])|(?<=«) "), ""),
    normalizers.Replace(Regex("[«»“”„]"), '"'),
    normalizers.Replace(Regex("[‐–—―]"), "-"),
    normalizers.Replace("œ", "oe"),
    normalizers.Replace("Œ", "Oe"),
    normalizers.Strip(),
]


def build(encoder: Encoder, lang: str, sentences: Iterable[str], common_words: int) -> tuple[Tokenizer, list[int]]:
    """Return the tokenizer, and the id in the encoder's vocabulary of each of its pieces.

    A Unigram vocabulary keeps the pieces of `sentences` and of the language's commonest words, and every character but
    the letters of other scripts, so that any word can be spelled. Other kinds of vocabulary are kept whole.
    """
    tokenizer = Tokenizer.from_str(encoder.plain.to_str())
    own = tokenizer.normalizer
    # SentencePiece's own normaliser is NFKC over again.
    tokenizer.normalizer = normalizers.Sequence(
        TYPOGRAPHY + ([] if own is None or isinstance(own, normalizers.Precompiled) else [own])
    )
    spec = json.loads(tokenizer.to_str())
    spec["post_processor"] = None
    model = spec["model"]
    if model["type"] != "Unigram":
        return Tokenizer.from_str(json.dumps(spec)), list(range(tokenizer.get_vocab_size()))
    words = wordfreq.top_n_list(lang, common_words)
    forms = [
        *words,
        *(word.capitalize() for word in words[: len(words) // 4]),
        *(f"l'{word}" for word in words if word[0] in "aeéiouh"),
    ]
    used = {
        i for found in tokenizer.encode_batch_fast([*sentences, *forms], add_special_tokens=False) for i in found.ids
    }
    special = encoder.tokenizer
    used |= set(range(max(special.cls_token_id, special.sep_token_id, special.pad_token_id, model["unk_id"]) + 1))
    kept = [i for i, (piece, _) in enumerate(model["vocab"]) if i in used or _is_character(piece)]
    model["vocab"] = [model["vocab"][i] for i in kept]
    return Tokenizer.from_str(json.dumps(spec)), kept


def _is_character(piece: str) -> bool:
    return len(piece) == 1 and (
        unicodedata.category(piece)[0] in "NPS" or unicodedata.name(piece, "").startswith("LATIN")
    )
