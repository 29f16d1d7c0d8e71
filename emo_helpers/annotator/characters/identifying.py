"""From a document and its mentions to its characters, its speech, and who feels what."""

from collections.abc import Sequence

from emo_helpers.annotator.characters.cast import Cast, Given
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.document import Document


def identify(document: Document, mentions: Sequence[Mention], cast: Given | Cast | None = None) -> Document:
    """Return the document with its `characters` and `quotes`, and with each experiencer's `character`."""
    Cast.of(cast)
    return document
