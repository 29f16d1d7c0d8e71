"""The texts that a recipe can learn from beside its task's own corpus, by name. All are of training splits."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate

from numpy.random import RandomState

from emo_helpers.annotator.splitting import Span
from emo_helpers.errors import EmoError
from emo_helpers.lab.data import alm, goemotions, litbank, litbank_fr, model_labelled, written
from emo_helpers.lab.data.marked import Marked
from emo_helpers.lab.single_pass.examples import Task
from emo_helpers.lab.single_pass.recipes import Recipe

SHORT_TEXT = 3  # sentences
MOST_OF_A_WORK = 500  # sentences; three whole novels would outweigh the other French works
STRANGERS = 6  # short texts in a row


@cache
def _labelled(lang: str) -> list[Marked]:
    passages = model_labelled.load(lang, ["train"])
    return [Marked(one.text, one.sentences, units=one.units, under_marked=["suggested"]) for one in passages]


@cache
def _everyday(lang: str) -> list[Marked]:
    corpora = map(written.load, written.EVERYDAY[lang])
    return [text for rows, units in corpora for text in units.marked(rows, knows_denial=True)]


def careless(marked: Marked) -> Marked:
    """Return a text in lower case and without accents. Each character stays in its place."""
    plain = {ord(one): unicodedata.normalize("NFD", one.lower())[0] for one in set(marked.text)}
    return replace(marked, text=marked.text.translate(plain))


def joined(texts: Sequence[Marked]) -> Marked:
    """Return texts that mark units as one text, a line each."""

    def moved(span: Span, shift: int) -> Span:
        return span[0] + shift, span[1] + shift

    placed = list(zip(texts, accumulate((len(one.text) + 1 for one in texts), initial=0), strict=False))
    units = [
        unit._replace(span=moved(unit.span, shift), experiencer=moved(who, shift) if isinstance(who, tuple) else who)
        for one, shift in placed
        for unit in one.units or ()
        for who in [unit.experiencer]
    ]
    sentences = [moved(span, shift) for one, shift in placed for span in one.sentences]
    return Marked("\n".join(one.text for one in texts), sentences, units=units)


def _strangers(lang: str) -> Iterator[Marked]:
    short = [one for one in _labelled(lang) + _everyday(lang) if len(one.sentences) <= SHORT_TEXT]
    order = RandomState(0).permutation(len(short))
    return (joined([short[i] for i in order[first : first + STRANGERS]]) for first in range(0, len(order), STRANGERS))


def _litbank(lang: str) -> Iterator[Marked]:
    works = (litbank if lang == "en" else litbank_fr).load("train")
    return (replace(work.marked(), sentences=work.sentences[:MOST_OF_A_WORK]) for work in works)


_BOTH: dict[str, Callable[[str], Sequence[Marked] | Iterator[Marked]]] = {
    "model-labelled": _labelled,
    "everyday": _everyday,
    "careless": lambda lang: map(careless, _labelled(lang) + _everyday(lang)),
    "strangers": _strangers,
    "litbank": _litbank,
}
_SOURCES = {
    "fr": _BOTH,
    "en": _BOTH | {"goemotions": lambda _: goemotions.load("train"), "alm": lambda _: alm.load("train")},
}


def load(name: str, lang: str) -> list[Marked]:
    """Return the texts of one source. docs/training.md describes each."""
    if name not in _SOURCES[lang]:
        raise EmoError(f"There is no prose called {name!r} in {lang!r}. The sources are {', '.join(_SOURCES[lang])}.")
    return list(_SOURCES[lang][name](lang))


def inputs(recipe: Recipe, task: Task) -> dict[str, str | None]:
    """Return the content of all that a recipe reads beside its corpus. Public files are pinned, and left out."""
    own = task.inputs(recipe.supplement)
    if not recipe.prose:
        return own
    labels = (model_labelled.FOLDER / f"{task.lang}-train.jsonl").read_text("utf-8")
    return own | {"model-labelled": labels, **written.contents(written.EVERYDAY[task.lang])}
