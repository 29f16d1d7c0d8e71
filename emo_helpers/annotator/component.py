"""The spaCy component: `nlp.add_pipe("emo")`."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from emo_helpers.annotator.characters.cast import Cast
from emo_helpers.annotator.folder import load
from emo_helpers.annotator.pipeline import SCHEMES, Annotator
from emo_helpers.document import Document
from emo_helpers.errors import EmoError

Doc.set_extension("emo", default=None, force=True)


class Component:
    """Fills `doc._.emo`, and the span groups `key`, `key_sentences`, `key_characters` and `key_quotes`."""

    def __init__(self, annotator: Annotator, key: str, cast: Cast | None = None) -> None:
        self.annotator, self.key, self.cast = annotator, key, cast

    def __call__(self, doc: Doc) -> Doc:
        return self._filled(doc, self.annotator.annotate(doc.text, self.cast))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        ahead, behind = tee(docs)
        for document, doc in zip(self.annotator.pipe((doc.text for doc in ahead), self.cast), behind, strict=True):
            yield self._filled(doc, document)

    def _filled(self, doc: Doc, document: Document) -> Doc:
        labels = ((one, "+".join([*one.categories, *(one.custom or ())])) for one in document.sentences)
        groups = {
            self.key: sorted(_emotions(document)),
            f"{self.key}_sentences": [(one.start, one.end, label) for one, label in labels if label],
        }
        if document.identified:
            names: dict[int | None, str] = {number: one.name for number, one in enumerate(document.characters)}
            mentions = ((*span, one.name) for one in document.characters for span in one.mentions)
            groups[f"{self.key}_characters"] = sorted(mentions)
            groups[f"{self.key}_quotes"] = [
                (one.start, one.end, names.get(one.speaker, "unknown")) for one in document.quotes
            ]
        for key, spans in groups.items():
            doc.spans[key] = [span for found in spans if (span := doc.char_span(*found, alignment_mode="expand"))]
        doc._.emo = document.to_dict()
        return doc


def _emotions(document: Document) -> Iterator[tuple[int, int, str]]:
    """Yield the units, and the experiencers who feel something, with their names if their words are not those."""
    for unit in document.units:
        yield unit.start, unit.end, f"{'denied ' * unit.denied}{'+'.join(unit.categories)} ({unit.mode or 'no mode'})"
    for who in document.experiencers:
        if who.start is not None and who.end is not None and who.emotions:
            name = who.text if who.character is None else document.characters[who.character].name
            yield who.start, who.end, f"feels {'+'.join(who.emotions)}" + f" ({name})" * (name != who.text)


@Language.factory(
    "emo", default_config={"model": None, "spans_key": "emo", "cast": None}, assigns=["doc.spans", "doc._.emo"]
)
def make(nlp: Language, name: str, model: str | None, spans_key: str, cast: dict[str, Any] | None) -> Component:
    """Build the component, by default with the bundled model of the pipeline's language."""
    if model is None and nlp.lang not in SCHEMES:
        raise EmoError(f"There is no bundled model for {nlp.lang!r}. Give config={{'model': 'fr'}}, 'en' or a folder.")
    return Component(load(model or str(nlp.lang)), spans_key, Cast(cast) if cast else None)
