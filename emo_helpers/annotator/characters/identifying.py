"""From a document and its mentions to its characters, its speech, and who feels what."""

from collections.abc import Sequence
from dataclasses import replace

from emo_helpers.annotator.characters import (
    completing,
    context,
    families,
    feelings,
    listing,
    merging,
    quotes,
    speakers,
    voices,
)
from emo_helpers.annotator.characters.cast import Cast, Given
from emo_helpers.annotator.characters.context import Use
from emo_helpers.annotator.characters.entities import Entity
from emo_helpers.annotator.characters.mending import mended
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.quotes import Speech
from emo_helpers.annotator.characters.repointing import repointed
from emo_helpers.annotator.characters.tracing import Tracer
from emo_helpers.document import Document, Quote


def identify(document: Document, mentions: Sequence[Mention], cast: Given | Cast | None = None) -> Document:
    """Return the document with its `characters` and `quotes`, and with each experiencer's `character`."""
    cast = Cast.of(cast)
    flat, speech, uses = placed(document, mentions, cast) if document.sentences else ([], [], [])
    if not (uses or speech or document.experiencers):
        return replace(document, identified=True)
    tracer = _tracer(document, uses, cast)
    document, saying = feelings.whole(document, tracer), []
    if speech:
        saying = voices.settle(tracer, speech, flat)
        document = repointed(document, tracer, speech, saying)
    who_is = [feelings.people(who, tracer, saying) for who in document.experiencers]
    needed = [entity for people in who_is for entity in people]
    listed = listing.characters(tracer, feelings.felt(document, who_is), saying, needed)
    numbers: dict[Entity | None, int] = {entity: number for number, entity in enumerate(listed)}
    pairs = zip(document.experiencers, who_is, strict=True)
    return replace(
        document,
        experiencers=[replace(who, character=numbers.get(people[0])) if people else who for who, people in pairs],
        characters=list(listed.values()),
        quotes=[Quote(quote.start, quote.end, numbers.get(one)) for quote, one in zip(speech, saying, strict=True)],
        identified=True,
    )


def placed(
    document: Document, mentions: Sequence[Mention], cast: Cast
) -> tuple[list[Mention], list[Speech], list[Use]]:
    """Return the completed mentions, the speech, and the mentions in their context, nested possessives included."""
    text, lang = document.text, document.lang
    sentences = [(sentence.start, sentence.end) for sentence in document.sentences]
    flat = completing.completed(document, mended(text, mentions, lang), cast)
    speech = quotes.find(text, sentences, lang, flat)
    flat = speakers.with_speakers(text, speech, flat, lang)
    nested = completing.with_possessives(text, flat, lang)
    return flat, speech, context.in_context(text, sentences, speech, nested, lang)


def traced(document: Document, mentions: Sequence[Mention], cast: Cast) -> tuple[Tracer, list[Speech], list[Mention]]:
    """Return what is known before the speakers are sought, for fitting their scorer."""
    flat, speech, uses = placed(document, mentions, cast)
    return _tracer(document, uses, cast), speech, flat


def _tracer(document: Document, uses: list[Use], cast: Cast) -> Tracer:
    tracer = Tracer(document.text, uses, document.lang, cast)
    if any(use.description for use in uses) and len(uses) > 1:
        families.merge(tracer)
        merging.merge(tracer)
    return tracer
