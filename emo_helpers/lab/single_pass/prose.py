"""The texts that a recipe can learn from beside its task's own corpus, by name. All are of training splits."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from numpy.random import RandomState

from emo_helpers.annotator.pipeline import Source
from emo_helpers.errors import EmoError
from emo_helpers.lab.data import alm, goemotions, litbank, litbank_fr, model_labelled, public, written
from emo_helpers.lab.data.marked import Marked
from emo_helpers.lab.single_pass.examples import Task
from emo_helpers.lab.single_pass.recipes import Recipe

MOST_OF_A_WORK = 500  # sentences; three whole novels would outweigh the other French works
PASSAGE = 40  # sentences
LONE_SENTENCES = 60_000
_NOVELS, _MODERN, _LONE = ("fiction", "children's fiction"), "modern", "lone sentences"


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


def _unlabelled(lang: str, wanted: Callable[[str], bool], one_in: int = 1) -> Iterator[Marked]:
    """Yield the training works of some kinds, in passages, of which one in so many is kept."""
    for file in public.files(lang).values():
        if file.split == "train" and wanted(file.kind):
            text = public.read(file).text
            sentences = Source.of(text, lang).sentences
            for first in range(0, len(sentences), PASSAGE * one_in):
                (start, _), *_ = some = sentences[first : first + PASSAGE]
                yield Marked(text[start : some[-1][1]], [(left - start, right - start) for left, right in some])


def _tatoeba(lang: str) -> Iterator[Marked]:
    """Yield lone sentences. A third are written as in a hasty message."""
    (file,) = (one for one in public.files(lang).values() if one.kind == _LONE)
    lines = sorted(set(filter(None, public.read(file).text.split("\n"))))
    for number, i in enumerate(RandomState(0).permutation(len(lines))[:LONE_SENTENCES]):
        line = lines[i] if number % 3 else lines[i].removesuffix(".")
        marked = Marked(line, [(0, len(line))])
        yield marked if number % 3 else careless(marked)


def _litbank(lang: str) -> Iterator[Marked]:
    works = (litbank if lang == "en" else litbank_fr).load("train")
    return (replace(work.marked(), sentences=work.sentences[:MOST_OF_A_WORK]) for work in works)


UNLABELLED: dict[str, Callable[[str], Iterator[Marked]]] = {
    "novels": lambda lang: _unlabelled(lang, lambda kind: kind in _NOVELS, one_in=4),
    "modern": lambda lang: _unlabelled(lang, lambda kind: kind.startswith(_MODERN)),
    "factual": lambda lang: _unlabelled(lang, lambda kind: not kind.startswith((*_NOVELS, _MODERN, _LONE))),
    "tatoeba": _tatoeba,
}
_BOTH: dict[str, Callable[[str], Sequence[Marked] | Iterator[Marked]]] = {
    "model-labelled": _labelled,
    "everyday": _everyday,
    "careless": lambda lang: map(careless, _labelled(lang) + _everyday(lang)),
    "litbank": _litbank,
    **UNLABELLED,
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
