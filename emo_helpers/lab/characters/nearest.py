"""The baseline: a pronoun stands for the last name of its gender, and a quotation is spoken by the nearest name."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.pronouns import PRONOUNS, Gender, plain
from emo_helpers.annotator.characters.quotes import Speech
from emo_helpers.annotator.characters.quotes import find as find_speech
from emo_helpers.document import Character, Document, Feeling, Quote


def identify(document: Document, mentions: Sequence[Mention]) -> Document:
    """Return the document with the rule's characters and speakers, for the annotator's own speech and emotions.

    Each spelling of a name is one character. "Je" and "I" in speech are the speaker. Descriptions are not traced.
    """
    words = {mention: " ".join(document.text[mention.start : mention.end].split()) for mention in mentions}
    names = [mention for mention in mentions if mention.kind == "name"]
    numbers = {name: i for i, name in enumerate(dict.fromkeys(words[mention] for mention in names))}
    owners = {mention: numbers[words[mention]] for mention in names}
    votes: dict[int, Counter[Gender]] = defaultdict(Counter)
    for mention in names:
        votes[owners[mention]][mention.gender] += mention.gender is not None
    speech = find_speech(document.text, [(one.start, one.end) for one in document.sentences], document.lang, mentions)
    openings = [one.start for one in speech]

    def quote_at(place: int) -> int | None:
        i = bisect_right(openings, place) - 1
        return i if i >= 0 and any(start <= place < end for start, end in speech[i].spoken) else None

    told = [mention for mention in names if quote_at(mention.start) is None]
    quotes = [Quote(one.start, one.end, _nearest(one, told, owners)) for one in speech]
    latest: dict[Gender, int] = {}
    for mention in mentions:
        pronoun = PRONOUNS[document.lang].get(plain(words[mention]))
        if mention.kind == "name":
            gender, _ = votes[owners[mention]].most_common(1)[0]
            latest |= dict.fromkeys((None, gender) if gender else (None, "feminine", "masculine"), owners[mention])
        elif pronoun and not pronoun.plural:
            inside = quote_at(mention.start)
            speaker = quotes[inside].speaker if pronoun.person == 1 and inside is not None else None
            if (who := latest.get(pronoun.gender) if pronoun.person == 3 else speaker) is not None:
                owners[mention] = who
    characters = [Character(name, [name], [], []) for name in numbers]
    for mention in sorted(owners):
        characters[owners[mention]].mentions.append((mention.start, mention.end))
    sentences = [sentence.start for sentence in document.sentences]
    for unit in document.units:
        if unit.denied or unit.experiencer is None:
            continue
        felt_by, inside = document.experiencers[unit.experiencer], quote_at(unit.start)
        if felt_by.start is None or felt_by.end is None:
            who = quotes[inside].speaker if felt_by.text == "writer" and inside is not None else None
        else:
            last = bisect_left(mentions, felt_by.end, key=lambda mention: mention.start) - 1
            who = owners.get(mentions[last]) if last >= 0 and mentions[last].end > felt_by.start else None
        if who is not None:
            sentence = bisect_right(sentences, unit.start) - 1
            characters[who].feelings.extend(Feeling(sentence, emotion) for emotion in unit.categories)
    experiencers = [replace(one, character=None) for one in document.experiencers]
    return replace(document, characters=characters, quotes=quotes, experiencers=experiencers)


def _nearest(quote: Speech, names: Sequence[Mention], owners: dict[Mention, int]) -> int | None:
    after = bisect_left(names, quote.start, key=lambda mention: mention.start)
    around = names[max(after - 1, 0) : after + 1]
    best = min(around, key=lambda name: max(quote.start - name.end, name.start - quote.end), default=None)
    return owners[best] if best else None
