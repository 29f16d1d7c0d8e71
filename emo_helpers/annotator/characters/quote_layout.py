"""What the layout of a cleaned text says of its speech: its paragraphs, and the labelled turns of plays and chats."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from emo_helpers.annotator.characters.quote_tags import has_verb
from emo_helpers.annotator.cleaning import NOTE, SPACE, STAMP, Cleaned, sender
from emo_helpers.annotator.splitting import Span, play_labels
from emo_helpers.labels import fold

DASH = r"(?:[—–―─]|--?+)"
FIRST_PERSON = re.compile(r"\b(?:I\b|(?i:je|moi|me|mon|ma|mes|nous|my|we|our)\b|[JjMm]['’])")

_BREAK = re.compile(r"\n\s*+")
_MID_SENTENCE = re.compile(r"\n(?<=[^\n.!?…]\n)(?<![\n.!?…]\r\n)[^\S\n]*+[a-zà-ÿ]")
_BLANK = re.compile(r"\n[^\S\n]*+\n")
_TURN = re.compile(rf"{DASH}\s*+[^\sa-zà-ÿ]")
_CLOSERS, _OPENERS = "»”\"’'", "«“\"‘'"
_NAMED = re.compile(
    rf"^{SPACE}*+[*_]*+(?P<name>[^\W\d][\w.'’-]{{0,30}}+(?: \w[\w.'’-]{{0,30}}+){{0,2}}+)"
    rf"(?: \([^()\n]{{1,60}}+\))?[*_]*+{SPACE}?:[*_]*+(?:{SPACE}*+\r?\n{SPACE}*+|{SPACE}++)(?=\S)",
    re.MULTILINE,
)
_FIELD = re.compile(
    r"(?:note|nb|ps|p\.s\.|q|r|a|question|reponse|answer|ex[ae]mple|source|tit[rl]e|aut(?:eu|ho)r|date|objet|subject|from"
    r"|to|de|cc|re|pro|con|avantage|inconvenient|point \w+|remarque|attention|warning|edit|update"
    r"|comment(?:aire)?|avis|texte?|message|review|error|info|warn|debug)s?"
)
_PERSONAL = re.compile(
    rf"[?!]|{FIRST_PERSON.pattern}|\b(?i:tu|toi|vous|you|oui|non|yes|ok|lol|mdr|jsuis|im?)\b|[😀-🙏]"
)
_LONGEST_DIRECTION = 600  # characters between two turns of a play


class Labelled(NamedTuple):
    """A turn under a label. `name` is in the original text, since cleaning takes a chat's senders out."""

    name: Span
    opening: int  # where its label starts
    start: int
    end: int
    staged: bool  # in a play, where brackets hold stage directions


def trimmed(text: str, start: int, end: int) -> Span:
    """Leave out the white space at both ends of a span, and the footnote marks that open it."""
    while start < end and (text[start].isspace() or text[start] == NOTE):
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def paragraphs(text: str) -> list[Span]:
    """Return the paragraphs, whether each is one line or is wrapped, and with or without blank lines between them."""
    lines, blanks = text.count("\n"), len(_BLANK.findall(text))
    wrapped = len(_MID_SENTENCE.findall(text)) > 0.2 * (lines - 2 * blanks)
    spaced = blanks > 0.04 * lines
    width = len(text) / (lines - blanks + 1)

    def ends_one(gap: re.Match[str]) -> bool:
        if gap[0].count("\n") > 1:
            return True
        before, first = (
            text[max(gap.start() - 9, 0) : gap.start()].rstrip(f" \t\r_*{NOTE}"),
            text[gap.end() : gap.end() + 1],
        )
        if not wrapped:
            return not first.islower()
        if not before.endswith((*".!?…:", *_CLOSERS)) or first.islower():
            return False
        if _TURN.match(text, gap.end()) or (before[-1] in _CLOSERS and first in _OPENERS):
            return True
        is_short = text.rfind("\n", max(gap.start() - int(0.9 * width), 0), gap.start()) >= 0
        return not spaced and (is_short or len(gap[0]) > 1 or first in _OPENERS)

    cuts = [gap.end() for gap in _BREAK.finditer(text) if ends_one(gap)]
    spans = (trimmed(text, start, end) for start, end in pairwise([0, *cuts, len(text)]))
    return [(start, end) for start, end in spans if start < end]


def turns(original: str, cleaned: Cleaned, is_person: Callable[[Span], bool], lang: str) -> list[Labelled]:
    """Return the turns of a chat with times, or else of a play, or else of a chat or transcript without times."""
    return list(_stamped(original, cleaned)) or _staged(cleaned) or _named(cleaned, is_person, lang)


def in_original(cleaned: Cleaned, spans: list[Span]) -> list[Span]:
    """Lead spans of a cleaned text back to the original."""
    if not cleaned.rounds or not spans:
        return spans
    return [(start, end) for start, end in cleaned.in_original(np.array(spans)).tolist()]


def _stamped(original: str, cleaned: Cleaned) -> Iterator[Labelled]:
    stamps = [found.span() for found in re.finditer(STAMP, cleaned.text)]
    ends = [start for start, _ in stamps[1:]] + [len(cleaned.text)]
    for (opening, start), end, stamp in zip(stamps, ends, in_original(cleaned, stamps), strict=False):
        if (name := sender(original, *stamp)) and not _is_field(original[slice(*name)]):
            yield Labelled(name, opening, *trimmed(cleaned.text, start, end), False)


def _turns(cleaned: Cleaned, labels: list[re.Match[str]], staged: bool) -> list[Labelled]:
    """Run each turn to the next label or blank line."""
    text, found = cleaned.text, []
    names = in_original(cleaned, [label.span("name") for label in labels])
    for label, name, limit in zip(labels, names, [*(one.start() for one in labels[1:]), len(text)], strict=False):
        blank = _BLANK.search(text, label.end(), limit)
        found.append(
            Labelled(name, label.start(), *trimmed(text, label.end(), blank.start() if blank else limit), staged)
        )
    return found


def _among_others(found: list[Labelled]) -> list[bool]:
    """Say of each turn whether another is close by. A heading or a note stands alone."""
    close = [False, *(second.opening - first.end < _LONGEST_DIRECTION for first, second in pairwise(found)), False]
    return [before or after for before, after in pairwise(close)]


def _staged(cleaned: Cleaned) -> list[Labelled]:
    labels = [label for label in play_labels(cleaned.text) if not _is_field(label["name"])]
    found = _turns(cleaned, labels, True)
    is_play = _is_personal(cleaned.text, found)
    sure = (label["stop"] and label["dash"] for label in labels)
    return [
        turn
        for turn, plain, close in zip(found, sure, _among_others(found), strict=False)
        if plain or (close and is_play)
    ]


def _named(cleaned: Cleaned, is_person: Callable[[Span], bool], lang: str) -> list[Labelled]:
    """Tell "Léa : ..." from "Prix : ...": people are named, or come back, and some of what they say is personal."""
    text = cleaned.text
    labels = [one for one in _NAMED.finditer(text) if not _is_field(one["name"]) and not has_verb(one["name"], lang)]
    found = _turns(cleaned, labels, False)
    names = [label["name"].casefold() for label in labels]
    counts = Counter(names)
    people = {name for name, turn in zip(names, found, strict=True) if is_person(turn.name)}
    titled = {label["name"].casefold() for label in labels if label["name"].istitle()}
    is_personal = _is_personal(text, found)
    share = sum(turn.end - turn.opening for turn in found) / len(text)
    has_cast = len(counts) > 1 and (2 * len(people) >= len(counts) or (is_personal and len(found) > len(counts)))

    def is_turn(turn: Labelled, name: str, close: bool) -> bool:
        if has_cast and share > 0.5:
            return counts[name] > 1 or name in people or " " not in name or name in titled
        if not is_personal or text[turn.start] in _OPENERS or _TURN.match(text, turn.start):
            return False
        return (close or counts[name] > 1 or share > 0.9) if name in people else has_cast and close and counts[name] > 2

    found = list(compress(found, map(is_turn, found, names, _among_others(found))))
    for i, (turn, following) in enumerate(pairwise(found)):  # an answer in an interview may have several paragraphs
        if share > 0.5 and FIRST_PERSON.search(text, turn.end, following.opening):
            found[i] = turn._replace(end=trimmed(text, turn.start, following.opening)[1])
    return found


def _is_personal(text: str, found: list[Labelled]) -> bool:
    return 4 * sum(bool(_PERSONAL.search(text, turn.start, turn.end)) for turn in found) >= len(found)


def _is_field(name: str) -> bool:
    return bool(_FIELD.fullmatch(fold(name)))
