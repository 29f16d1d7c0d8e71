"""Text to sentences to windows to a document, around any network: ONNX in use, torch in the lab."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from emo_helpers.annotator import decoding, splitting, windows
from emo_helpers.annotator.decoding import Reading
from emo_helpers.annotator.splitting import Span
from emo_helpers.annotator.windows import Layout, Window
from emo_helpers.document import Document
from emo_helpers.errors import EmoError

MAX_CHARACTERS = 20_000_000
MAX_SENTENCE_CHARACTERS = 100_000

Text = str | Sequence[str]
# From one window's ids and members to probabilities: by segment, by token and tag, and by token and link.
Network = Callable[[np.ndarray, np.ndarray], Sequence[np.ndarray]]

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class Source:
    """A text and the spans of its sentences."""

    text: str
    sentences: list[Span]

    @classmethod
    def of(cls, given: Text) -> "Source":
        """Split a text, or join sentences that are already split with line breaks."""
        if isinstance(given, str):
            text, spans = given, None
        else:
            many = isinstance(given, Iterable) and not isinstance(given, Mapping | bytes)
            items: list[Any] = list(given) if many else [given]
            if wrong := [item for item in items if not isinstance(item, str)]:
                raise EmoError(f"A text is a string or a list of sentences, but this one holds {wrong[0]!r:.40}.")
            starts = accumulate((len(item) + 1 for item in items), initial=0)
            text, spans = (
                "\n".join(items),
                [(start, start + len(item)) for item, start in zip(items, starts, strict=False)],
            )
        if len(text) > MAX_CHARACTERS:
            raise EmoError(f"This text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Divide it.")
        if broken := _SURROGATE.search(text):
            raise EmoError(f"Character {broken.start()} is half of a surrogate pair: the text was decoded wrongly.")
        spans = list(splitting.split(text)) if spans is None else spans
        for start, end in spans:
            if end - start > MAX_SENTENCE_CHARACTERS:
                raise EmoError(
                    f"The sentence at character {start:,} runs for {end - start:,} characters; the limit is "
                    f"{MAX_SENTENCE_CHARACTERS:,}. Divide it with punctuation or blank lines."
                )
        return cls(text, spans)


@dataclass(frozen=True, repr=False)
class Annotator:
    """Labels texts. Each window goes through the network alone, so a text's scores never depend on its company."""

    lang: str
    tokenizer: Tokenizer
    layout: Layout
    thresholds: Mapping[str, float]
    network: Network
    threads: int = 1

    def annotate(self, text: Text) -> Document:
        """Label one text, or one text given as a list of its sentences."""
        (document,) = self.pipe([text])
        return document

    def pipe(self, texts: Iterable[Text]) -> Iterator[Document]:
        """Label many texts, in order, reading only a little ahead."""
        if isinstance(texts, str):
            raise EmoError("pipe takes many texts. For one, use annotate.")
        return (self._document(source, readings) for source, readings in self.read(texts))

    def read(self, texts: Iterable[Text]) -> Iterator[tuple[Source, Iterator[Reading]]]:
        """Yield each text with the network's raw readings, which must be used before the next text is."""
        results = self._run(texts)
        for source in results:
            yield source, chain.from_iterable(future.result() for future in iter(results.__next__, None))

    def _run(self, texts: Iterable[Text]) -> Iterator[Any]:
        """Yield each source, a future for each of its windows, then None, with a few windows in flight."""
        waiting: deque[Source | Future[list[Reading]] | None] = deque()
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                for source in map(Source.of, texts):
                    stream = windows.segments(self.tokenizer, self.layout, source.text, source.sentences)
                    futures = (pool.submit(self._read_window, window) for window in windows.pack(stream, self.layout))
                    for item in chain([source], futures, [None]):
                        waiting.append(item)
                        if len(waiting) > 8 * self.threads:
                            yield waiting.popleft()
            except Exception:
                yield from waiting  # the texts before a bad one are not lost
                raise
            yield from waiting

    def _read_window(self, window: Window) -> list[Reading]:
        scores, tags, links = self.network(*window.inputs(self.layout))
        offsets = window.offsets()
        parts = zip(window.segments, scores, window.places(), strict=True)
        return [Reading(segment, row, tags[place], links[place], offsets) for segment, row, place in parts][
            window.repeated :
        ]

    def _document(self, source: Source, readings: Iterator[Reading]) -> Document:
        sentences, found = [], []
        upcoming = next(readings, None)
        for number, span in enumerate(source.sentences):
            own = []
            while upcoming and upcoming.segment.number == number:
                own.append(upcoming)
                upcoming = next(readings, None)
            sentence, units = decoding.decode(source.text, span, own, self.thresholds)
            sentences.append(sentence)
            found += units
        return Document(None, self.lang, source.text, sentences, *decoding.link(source.text, found))

    def __repr__(self) -> str:
        return f"Annotator({self.lang!r})"
