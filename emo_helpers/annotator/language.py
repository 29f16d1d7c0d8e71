"""Notice a text that is plainly not in the model's language, from its script and its function words."""

import re
from collections import Counter

from emo_helpers.annotator.cleaning import LETTER, clean

NAMES = {"fr": "French", "en": "English"}
_FUNCTION_WORDS = {
    "fr": "le la les un une de du des et est sont était il elle ils elles je j tu nous vous l qu que qui ne n pas "
    "dans sur avec au aux ce cette c sa ses mon ma mes à en se lui très trop mais où ça oui bien été suis êtes avez "
    "avons avait ont étaient pour tout tous rien plus moi toi votre notre leur cela ici quel quelle pourquoi comme "
    "fait faire être peu jamais toujours beaucoup vraiment merci",
    "en": "the and is was were are of to in with that this it he she they you we my his her their have has had not "
    "at when from by been be who what will would very i so am did does do can could should your our him them us "
    "there how why where which about just really all no don didn doesn isn wasn ll ve if out up get got thanks",
    "other": "der das und ist nicht ich ein eine mit sehr zu den dem auf sich sie wir sind habe auch aber für el los "
    "las una por muy está estoy pero porque cuando del tiene tengo yo más che di è sono della molto gli perché questo "
    "não uma muito com ela ele eu você het een niet ik zijn och är jag inte się jest",
}
# Words that need no second witness: no text in the other language borrows them, as it does "the" or "de".
_SURE = {"was", "were", "is", "am", "would", "didn", "doesn", "était", "suis", "sont", "avait", "nicht", "estoy"}
_LANGUAGE_OF = {word: lang for lang, words in _FUNCTION_WORDS.items() for word in words.split()}
_WORD = re.compile(f"{LETTER}+")
_RUNNING_WORDS = re.compile(rf"\b(?:{LETTER}++,? ){{6,}}+")  # a clause, as a list of short cells has none
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-z\xaa-\u036f\u1d00-\u1eff\ufb00-\ufb06\uff00-\uff5a\U0001d400-\U0001d7ff]")
_FRENCH_LETTER = re.compile("[àâçéèêëîôùûœ\u0300-\u0302]")
# What programs and spreadsheets put in a cell that has no value.
_PLACEHOLDER = re.compile(r"(?i)#?n/?a|nan|none|null|#(?:ref|valu?e|valeur|num|div/0)!|#(?:name|nom)\?")
_SAMPLES, _SAMPLE_SIZE = 10, 400
_MANY_WORDS = 30  # enough for a lack of the language's function words to tell


class LanguageWarning(UserWarning):
    """A text was labelled although it is plainly not in the model's language."""


def is_readable(sentence: str) -> bool:
    """Say whether a sentence has a word, and is mostly in the script that the models know."""
    text = clean(sentence).text
    letters, others = _letters(text)
    return letters > others and not _in_other_script(letters, others) and not _PLACEHOLDER.fullmatch(text.strip())


def _letters(text: str) -> tuple[int, int]:
    """Count all the letters, and those of other scripts."""
    return sum(map(len, _WORD.findall(text))), len(_OTHER_SCRIPT.findall(text))


def _in_other_script(letters: int, others: int) -> bool:
    return others > 3 and 2 * others > letters


def _is_beyond_doubt(sample: str, lang: str) -> bool:
    """Say quickly that a short text holds no evidence against a language, as most rows of a sheet do not."""
    words = _WORD.findall(sample.lower())
    is_own = all(_LANGUAGE_OF.get(word, lang) == lang for word in words)
    return is_own and len(words) < _MANY_WORDS and not _OTHER_SCRIPT.search(sample)


def doubt(text: str, lang: str) -> str | None:
    """Say what is wrong with the text's language, or return None. It takes strong evidence: a file is refused on it."""
    step = max(len(text) // _SAMPLES, _SAMPLE_SIZE)
    sample = clean("\n".join(text[start : start + _SAMPLE_SIZE] for start in range(0, len(text), step))).text
    if _is_beyond_doubt(sample, lang):
        return None
    total, telling = 0, Counter[str]()
    for line in sample.splitlines():
        words = _WORD.findall(line.lower() if line.isupper() else line)
        total += len(words)
        for i, word in enumerate(words):
            # A capital suggests a name or a title, which proves nothing against a language.
            found = _LANGUAGE_OF.get(word.lower())
            if found and (found == lang or word.islower() or (i == 0 and len(words) > 2)):
                telling[word.lower()] += 1
    counts = {name: sum(n for word, n in telling.items() if _LANGUAGE_OF[word] == name) for name in _FUNCTION_WORDS}
    own = counts.pop(lang)
    own += bool(lang == "fr" and _FRENCH_LETTER.search(sample.lower()) and sum(counts.values()) <= 2)
    rival = max(counts, key=counts.__getitem__)
    witnesses = sum(1 + (word in _SURE and total > 2) for word in telling if _LANGUAGE_OF[word] == rival)
    if witnesses >= (4 if own else 2) and counts[rival] > max(2 * own, total / 10):
        return f"looks {NAMES[rival]}, not {NAMES[lang]}" if rival in NAMES else f"does not look {NAMES[lang]}"
    running = {word for clause in _RUNNING_WORDS.findall(sample) for word in clause.split() if word.islower()}
    if _in_other_script(*_letters(sample)) or (len(running) >= _MANY_WORDS and own < total / 25):
        return f"does not look {NAMES[lang]}"
    return None
