"""The spaCy component: `nlp.add_pipe("emo")`."""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc

from emo_helpers.annotator.folder import load
from emo_helpers.annotator.pipeline import SCHEMES, Annotator
from emo_helpers.document import Document
from emo_helpers.errors import EmoError

Doc.set_extension("emo", default=None, force=True)


class Component:
    """Fills `doc.spans[key]` with units and experiencers, `doc.spans[key + "_sentences"]`, and `doc._.emo`."""

    def __init__(self, annotator: Annotator, key: str) -> None:
        self.annotator, self.key = annotator, key

    def __call__(self, doc: Doc) -> Doc:
        return self._filled(doc, self.annotator.annotate(doc.text))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        ahead, behind = tee(docs)
        for document, doc in zip(self.annotator.pipe(doc.text for doc in ahead), behind, strict=True):
            yield self._filled(doc, document)

    def _filled(self, doc: Doc, document: Document) -> Doc:
        words = [
            (one.start, one.end, f"{'+'.join(one.categories)} ({one.mode or 'no mode'})") for one in document.units
        ]
        for who in document.experiencers:
            if who.start is not None and who.end is not None:
                words.append((who.start, who.end, f"feels {'+'.join(who.emotions)}"))
        labels = ((one, "+".join([*one.categories, *(one.custom or ())])) for one in document.sentences)
        sentences = [(one.start, one.end, label) for one, label in labels if label]
        for key, spans in {self.key: sorted(words), f"{self.key}_sentences": sentences}.items():
            doc.spans[key] = [span for found in spans if (span := doc.char_span(*found, alignment_mode="expand"))]
        doc._.emo = document.to_dict()
        return doc


@Language.factory("emo", default_config={"model": None, "spans_key": "emo"}, assigns=["doc.spans", "doc._.emo"])
def make(nlp: Language, name: str, model: str | None, spans_key: str) -> Component:
    """Build the component, by default with the bundled model of the pipeline's language."""
    if model is None and nlp.lang not in SCHEMES:
        raise EmoError(f"There is no bundled model for {nlp.lang!r}. Give config={{'model': 'fr'}}, 'en' or a folder.")
    return Component(load(model or str(nlp.lang)), spans_key)
