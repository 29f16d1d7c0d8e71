"""Text to sentences to windows to a document, around any network: ONNX in use, torch in the lab."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, starmap, takewhile
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from emo_helpers.annotator import calls, english, experiencers, french, language, units, windows
from emo_helpers.annotator.adapter import Adapter, features, merged
from emo_helpers.annotator.calls import Network
from emo_helpers.annotator.characters import identifying, mentions
from emo_helpers.annotator.characters.cast import Cast, Given
from emo_helpers.annotator.decoding import Reading, Scheme, Word, tagged_words
from emo_helpers.annotator.source import Source, Text, is_table
from emo_helpers.annotator.splitting import Span
from emo_helpers.annotator.windows import Layout, Window
from emo_helpers.document import Document, Sentence
from emo_helpers.errors import EmoError
from emo_helpers.labels import MODES, TYPES

SCHEMES: dict[str, Scheme[Any]] = {"fr": french.French(), "en": english.English()}
TAGGINGS = {"fr": french.French().tagging, "en": english.English.tagging}
# The networks of model folders up to format 3, which tag neither denial nor people, nor units in English.
FIRST_EDITION: dict[str, Scheme[Any]] = {"fr": french.French(first_edition=True), "en": experiencers.Experiencers()}


def readings_of(window: Window, outputs: calls.Outputs) -> list[Reading]:
    """Divide the network's outputs for a window among its segments."""
    nothing = np.empty((len(window), 0))
    tags, links, states = outputs["tags"], outputs.get("links", nothing), outputs.get("states", nothing)
    offsets, words = window.offsets(), dict[int | None, list[Word]]()
    parts = enumerate(zip(window.segments, outputs["sentences"], window.places(), strict=True))
    return [
        Reading(segment, scores, tags[place], links[place], states[i], offsets, words)
        for i, (segment, scores, place) in parts
        if i >= window.repeated
    ]


def by_sentence(source: Source, readings: Iterator[Reading]) -> Iterator[tuple[Span, list[Reading]]]:
    """Yield each sentence with its readings: several if it is longer than a window.

    It has none if it has no word, or is in another script: the network's scores would be noise.
    """
    upcoming = next(readings, None)
    for number, span in enumerate(source.sentences):
        own = []
        while upcoming and upcoming.segment.number == number:
            own.append(upcoming)
            upcoming = next(readings, None)
        yield span, own if language.is_readable(source.text[slice(*span)]) else []


@dataclass(frozen=True, repr=False)
class Annotator:
    """Labels texts. A text's scores never depend on its company."""

    lang: str
    tokenizer: Tokenizer
    layout: Layout
    thresholds: Mapping[str, float]
    network: Network
    threads: int = 1
    adapter: Adapter | None = None
    first_edition: bool = False
    shares_calls: bool = False  # whether the network gives a window the same outputs among others as alone
    identify: Callable[[Document, Sequence[mentions.Mention], Cast], Document] = identifying.identify

    @property
    def scheme(self) -> Scheme[Any]:
        """The labels and the decoding of this language."""
        return (FIRST_EDITION if self.first_edition else SCHEMES)[self.lang]

    @cached_property
    def custom(self) -> tuple[str, ...]:
        """The labels that `emo train` added."""
        return tuple(label for label in self.adapter.weights if label not in self.scheme.LABELS) if self.adapter else ()

    @property
    def labels(self) -> tuple[str, ...]:
        """Every label that a sentence has a score for."""
        return (*self.scheme.LABELS, *self.custom)

    def annotate(self, text: Text, cast: Given | Cast | None = None) -> Document:
        """Label one text, or one text given as a list of its sentences. `cast` gives characters' names and aliases."""
        (document,) = self.pipe([Source.of(text, self.lang)], cast)
        return document

    def pipe(self, texts: Iterable[Text | Source], cast: Given | Cast | None = None) -> Iterator[Document]:
        """Label many texts, in order, reading only a little ahead."""
        if isinstance(texts, str):
            raise EmoError("pipe takes many texts. For one, use annotate.")
        if is_table(texts):
            raise EmoError(f"pipe takes texts, not a {type(texts).__name__}. Give it one column, as in table['text'].")
        if cast and self.first_edition:
            raise EmoError("This model was trained before characters were found, and cannot use a cast.")
        names = Cast.of(cast)
        return (one for source, readings in self.read(texts) for one in self._documents(source, readings, names))

    def read(self, texts: Iterable[Text | Source]) -> Iterator[tuple[Source, Iterator[Reading]]]:
        """Yield each text with the network's raw readings, which must be used before the next text is."""
        results = calls.run(self.network, self.layout, self._windows(texts), self.threads, shared=self.shares_calls)
        for source, _ in results:
            own = takewhile(lambda result: result[0] is not None, results)
            yield source, chain.from_iterable(starmap(readings_of, own))

    def _windows(self, texts: Iterable[Text | Source]) -> Iterator[Any]:
        """Yield each source, then its windows, then None."""
        for position, text in enumerate(texts):
            yield (source := self._source(position, text))
            stream = windows.segments(self.tokenizer, self.layout, source.text, source.sentences)
            yield from windows.pack(stream, self.layout)
            yield None

    def _source(self, position: int, text: Text | Source) -> Source:
        try:
            return Source.of(text, self.lang)
        except EmoError as error:
            raise EmoError(f"The text at position {position}, counting from 0: {error}") from error

    def adjusted(self, scores: dict[str, float], seen: np.ndarray, sentence: str = "") -> dict[str, float]:
        """Return a sentence's scores after the adapter, given `adapter.features` and its text."""
        if not self.adapter:
            return scores
        return merged(scores, self.adapter.adjust(scores, seen, sentence), self.thresholds, self.scheme.LABELS)

    def choose(self, scores: Mapping[str, float]) -> set[str]:
        """Return the labels that are on, the user's own included."""
        own = {label for label in self.custom if scores[label] >= self.thresholds[label]}
        return self.scheme.choose_labels(scores, self.thresholds) | own

    def _documents(self, source: Source, readings: Iterator[Reading], cast: Cast) -> Iterator[Document]:
        stream = by_sentence(source, readings)
        for span, count in source.documents():
            sentences, found, people = [], [], []
            for place, own in islice(stream, count):
                sentence, inside = self.sentence(source.text, place, own)
                sentences.append(sentence)
                found += inside
                people += self._mentions(source.text, own)
            linked = self.scheme.link(source.text, found, self.thresholds)
            document = Document(None, self.lang, source.text, sentences, *linked)
            if source.parts:
                document = document.cropped(*span)
                people = [one._replace(start=one.start - span[0], end=one.end - span[0]) for one in people]
            yield _checked(document if self.first_edition else self.identify(document, people, cast))
        next(stream, None)

    def _mentions(self, text: str, readings: list[Reading]) -> list[mentions.Mention]:
        if self.first_edition or not readings:
            return []
        tags, words = tagged_words(text, readings)
        return mentions.find(text, tags[:, mentions.FIRST_COLUMN :], words)

    def sentence(self, text: str, span: Span, readings: list[Reading]) -> tuple[Sentence, list[Any]]:
        """Decode one sentence, and the units or mentions in it."""
        scheme = self.scheme
        scores = scheme.score(text, readings, self.thresholds) if readings else dict.fromkeys(self.labels, 0.0)
        if readings and self.adapter:
            scores = self.adjusted(scores, features(scores, readings), text[slice(*span)])
        on = self.choose(scores)
        known = on.difference(self.custom)
        modes, types, categories = (
            [name for name in one if name in known] for one in (MODES, TYPES, scheme.CATEGORIES)
        )
        found = scheme.find(text, readings, known, self.thresholds)
        found = [self._read_alone(text, one) if getattr(one, "denied", False) else one for one in found]
        writer = scheme.writers_emotions(found, self.thresholds)
        custom = [label for label in self.custom if label in on] if self.custom else None
        words, emotional = text[slice(*span)], "emotional" in on
        return Sentence(*span, words, emotional, modes, types, categories, scores, writer, custom), found

    def _read_alone(self, text: str, denied: units.Found) -> units.Found:
        for segment in windows.segments(self.tokenizer, self.layout, text, [denied.span]):
            tags = self.network(*calls.inputs([Window([segment])], self.layout))["tags"][0, 1:-1]
            return units.named_alone(denied, tags, TAGGINGS[self.lang])
        return denied

    def __repr__(self) -> str:
        return f"Annotator({self.lang!r})"


def _checked(document: Document) -> Document:
    """Warn if what was labelled, which need not be the whole text, is in another language."""
    labelled = document.text[document.sentences[0].start : document.sentences[-1].end] if document.sentences else ""
    if not (doubt := language.doubt(labelled, document.lang)):
        return document
    message = f"A text {doubt}: its labels mean little. Each such document has a `warning`."
    warnings.warn(message, language.LanguageWarning, stacklevel=2)
    return replace(document, warning=doubt)
