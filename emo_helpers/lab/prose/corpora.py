"""Each corpus of real prose in one shape: texts to annotate, and a row of right answers for each rated stretch."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import pandas as pd

from emo_helpers.annotator.pipeline import SCHEMES
from emo_helpers.errors import EmoError
from emo_helpers.lab.data import alm, goemotions, model_labelled, reman
from emo_helpers.lab.data.marked import Marked, Rating
from emo_helpers.lab.data.sentences import Data
from emo_helpers.lab.identity import digest
from emo_helpers.labels import IN_ENGLISH

FIVE = ("anger", "disgust", "fear", "joy", "sadness")  # the emotions that all the English corpora have
NEUTRAL = "neutral"
# The kind of text in each source of EmoTextToKids.
SOURCES = {
    **dict.fromkeys(["PtitLibe", "Albert_dataset"], "children's news"),
    "LitteratureJeunesse": "children's fiction",
    "CorpusCovid": "children's texts on Covid",
}


class Text(NamedTuple):
    """A text to score on. `answers` holds, for each annotator, the labels of each of its ratings.

    Texts of one `group` are alike, and are drawn together for an interval.
    """

    marked: Marked
    group: str | int
    kind: str
    answers: Sequence[Sequence[Mapping[str, float]]]


@dataclass(frozen=True)
class About:
    """How a corpus is read and scored. `merged` gives the category that it counts one of ours as."""

    lang: str
    read: Callable[[str], Iterable[Text]]
    train: Callable[[], Sequence[Marked]]
    categories: Sequence[str] = FIVE
    merged: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Corpus:
    """One split of a corpus."""

    name: str
    split: str
    about: About
    texts: Sequence[Text]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """A row per comment or sentence: the number of its `text`, its span and `words`, `text_id` and `kind`."""
        rows = [
            (number, *span, text.marked.text[slice(*span)], text.group, text.kind)
            for number, text in enumerate(self.texts)
            for span, _ in text.marked.ratings
        ]
        return pd.DataFrame(rows, columns=["text", "start", "end", "words", "text_id", "kind"])

    @cached_property
    def references(self) -> list[pd.DataFrame]:
        """For each annotator, a 1 or a 0 for each row and label, or nothing where the corpus does not tell."""
        by_annotator = zip(*(text.answers for text in self.texts), strict=True)
        return [pd.DataFrame([row for rows in answers for row in rows], dtype=float) for answers in by_annotator]

    @cached_property
    def data(self) -> Data:
        """What stored predictions are checked against: the texts and their labels."""
        labels = "".join(table.sort_index(axis=1).to_csv(lineterminator="\n") for table in self.references)
        content = "\n".join(text.marked.text for text in self.texts) + labels
        return Data({f"{self.name}, {self.split}": digest(content)})


def as_rated(marked: Marked, group: str | int, kind: str) -> Text:
    """Return a text whose right answers are its own ratings."""
    return Text(marked, group, kind, [[rating.shares for rating in marked.ratings]])


def _comments(split: str) -> Iterator[Text]:
    for number, comment in enumerate(goemotions.comments(split)):
        marked = goemotions.marked(comment)
        [(_, shares)] = marked.ratings
        answer = {**shares, "sadness": max(shares["sadness"], shares["shame"]), NEUTRAL: float(comment.is_neutral)}
        yield Text(marked, number, "Reddit comments", [[answer]])


def _tales(split: str) -> Iterator[Text]:
    for number, tale in enumerate(alm.tales(split)):
        answers = [[alm.shares([choice]) for choice in choices] for choices in zip(*tale.choices, strict=True)]
        yield Text(alm.marked(tale), number, "fairy tales", answers)


def _novels(split: str) -> Iterator[Text]:
    for author, passages in reman.by_author(split).items():
        yield from (as_rated(passage, author, "novels") for passage in passages)


def rated_by_units(marked: Marked, lang: str) -> Marked:
    """Rate each sentence by its units. A denied one gives it no label."""
    renamed, categories = IN_ENGLISH if lang == "en" else {}, SCHEMES[lang].CATEGORIES
    ratings = []
    for start, end in marked.sentences:
        units = [unit for unit in marked.units or () if start <= unit.span[0] < end and not unit.denied]
        felt = {renamed.get(name, name) for unit in units for name in unit.categories}
        shares = {"emotional": float(bool(felt)), **{name: float(name in felt) for name in categories}}
        ratings.append(Rating((start, end), shares))
    return replace(marked, ratings=ratings)


def _passages(lang: str, split: str) -> Iterator[Text]:
    for number, passage in enumerate(model_labelled.load(lang, [split])):
        marked = Marked(passage.text, passage.sentences, units=passage.units)
        yield as_rated(rated_by_units(marked, lang), number, _broad(passage.kind))


def _broad(kind: str) -> str:
    """Join kinds of text, most of which have too few held-out passages for an interval."""
    return "modern stories" if "modern" in kind else "older fiction" if "fiction" in kind else "non-fiction"


def _model_labelled(lang: str) -> About:
    read = partial(_passages, lang)
    return About(lang, read, lambda: [text.marked for text in read("train")], SCHEMES[lang].CATEGORIES)


GOEMOTIONS, ALM, REMAN = "GoEmotions", "Alm", "REMAN"
MODEL_LABELLED = {"en": "model-labelled English", "fr": "model-labelled French"}
CORPORA = {
    GOEMOTIONS: About("en", _comments, partial(goemotions.load, "train"), merged={"shame": "sadness"}),
    ALM: About("en", _tales, partial(alm.load, "train")),
    REMAN: About("en", _novels, partial(reman.load, "train")),
    **{name: _model_labelled(lang) for lang, name in MODEL_LABELLED.items()},
}


def names(lang: str | None = None) -> list[str]:
    """Return the names of a language's corpora, or of all."""
    return [name for name, about in CORPORA.items() if lang in (None, about.lang)]


def load(name: str, split: str) -> Corpus:
    """Return the validation or test split of a corpus. Its files are downloaded if need be."""
    if name not in CORPORA or split not in ("validation", "test"):
        raise EmoError(f"There is no {split!r} of {name!r}. Take validation or test, of: {', '.join(CORPORA)}.")
    return Corpus(name, split, CORPORA[name], list(CORPORA[name].read(split)))
