"""Notice a text that is plainly not in the model's language, from its script and its function words."""

import re

NAMES = {"fr": "French", "en": "English"}
# Words that another of these languages also uses are left out.
_FUNCTION_WORDS = {
    "fr": "le la les un une de du des et est sont était il elle ils elles je j tu nous vous l qu que qui ne n pas "
    "dans sur avec au aux ce cette c sa ses mon ma mes à en se lui très trop mais où ça oui bien été",
    "en": "the and is was were are of to in with that this it he she they you we my his her their have has had not "
    "at when from by been be who what will would very i so am",
    "other": "der das und ist nicht ich ein eine mit sehr zu den dem auf sich sie el los las una por muy está pero "
    "porque cuando del tiene che di è sono della molto gli perché não uma muito com ela ele het een niet ik zijn "
    "och är jag się nie jest",
}
_LANGUAGE_OF = {word: lang for lang, words in _FUNCTION_WORDS.items() for word in words.split()}
_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-z\xaa-\u036f\u1d00-\u1eff\ufb00-\ufb06\uff00-\uff5a\U0001d400-\U0001d7ff]")
_FRENCH_LETTER = re.compile("[àâçéèêëîôùûœ\u0300-\u0302]")
_SAMPLES, _SAMPLE_SIZE = 10, 400


class LanguageWarning(UserWarning):
    """A text was labelled although it is plainly not in the model's language."""


def in_other_script(text: str) -> bool:
    """Say whether most letters, and more than a few, are of a script that neither model can read."""
    others = len(_OTHER_SCRIPT.findall(text))
    return others > 3 and 2 * others > sum(map(len, _WORD.findall(text)))


def doubt(text: str, lang: str) -> str | None:
    """Say what is wrong with the text's language, or return None."""
    step = max(len(text) // _SAMPLES, _SAMPLE_SIZE)
    sample = " ".join(text[start : start + _SAMPLE_SIZE] for start in range(0, len(text), step))
    words = _WORD.findall(sample)
    counts = dict.fromkeys(_FUNCTION_WORDS, 0)
    for i, word in enumerate(words):
        found = _LANGUAGE_OF.get(word.lower())
        # A capital suggests a name or a title, which proves nothing against a language.
        if found and (found == lang or word.islower() or (i == 0 and len(words) > 2)):
            counts[found] += 1
    counts["fr"] += bool(lang == "fr" and _FRENCH_LETTER.search(sample) and sum(counts.values()) <= 1)
    own = counts.pop(lang)
    rival = max(counts, key=counts.__getitem__)
    if counts[rival] > 2 * own and (own == 0 or counts[rival] > 3):
        return f"looks {NAMES[rival]}, not {NAMES[lang]}" if rival in NAMES else f"does not look {NAMES[lang]}"
    if in_other_script(sample) or (len(set(words)) >= 30 and own < len(words) / 25):
        return f"does not look {NAMES[lang]}"
    return None
