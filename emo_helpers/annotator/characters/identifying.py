"""From a document and its mentions to its characters, its speech, and who feels what."""

from collections.abc import Sequence
from dataclasses import replace

from emo_helpers.annotator.characters import completing, context, listing, merging, quotes, speakers, voices
from emo_helpers.annotator.characters.cast import Cast, Given
from emo_helpers.annotator.characters.context import Use
from emo_helpers.annotator.characters.entities import Entity
from emo_helpers.annotator.characters.feelings import Feelings
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.quotes import Speech
from emo_helpers.annotator.characters.tracing import Tracer
from emo_helpers.document import Document, Quote


def placed(
    document: Document, mentions: Sequence[Mention], cast: Cast
) -> tuple[list[Mention], list[Speech], list[Use]]:
    """Return the completed mentions, the speech, and the mentions in their context, nested possessives included."""
    text, lang = document.text, document.lang
    sentences = [(sentence.start, sentence.end) for sentence in document.sentences]
    flat = completing.completed(document, mentions, cast)
    speech = quotes.find(text, sentences, lang, flat)
    flat = speakers.with_speakers(text, speech, flat, lang)
    nested = completing.with_possessives(text, flat, lang)
    return flat, speech, context.in_context(text, sentences, speech, nested, lang)


def traced(document: Document, mentions: Sequence[Mention], cast: Cast) -> tuple[Tracer, list[Speech], list[Mention]]:
    """Return all that is known before speakers are sought: whom mentions stand for, the speech, and `placed`'s mentions."""
    flat, speech, uses = placed(document, mentions, cast)
    tracer = Tracer(document.text, uses, document.lang, cast)
    merging.merge(tracer)
    return tracer, speech, flat


def identify(document: Document, mentions: Sequence[Mention], cast: Given | Cast | None = None) -> Document:
    """Return the document with its `characters` and `quotes`, and with each experiencer's `character`."""
    cast = Cast.of(cast)
    if not document.sentences:
        return replace(document, identified=True)
    tracer, speech, flat = traced(document, mentions, cast)
    if not (flat or speech or document.experiencers):
        return replace(document, identified=True)
    saying = voices.settle(tracer, speech, flat) if speech else []
    feelings = Feelings(document, tracer, context.stretches(speech), saying)
    feeling = [people[0] if people else None for people in feelings.people]
    listed = listing.characters(tracer, feelings.felt, saying, [*filter(None, feeling), *feelings.felt])
    numbers: dict[Entity | None, int] = {entity: number for number, entity in enumerate(listed)}
    return replace(
        document,
        sentences=feelings.sentences,
        units=feelings.units,
        experiencers=[
            replace(who, character=numbers.get(one)) for who, one in zip(feelings.experiencers, feeling, strict=True)
        ],
        characters=list(listed.values()),
        quotes=[Quote(quote.start, quote.end, numbers.get(one)) for quote, one in zip(speech, saying, strict=True)],
        identified=True,
    )
