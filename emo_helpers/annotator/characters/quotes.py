"""Find direct speech: in quotation marks, after dashes, and under the labels of plays and chats.

Every search moves forward or stops within a set distance, so time is linear.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from emo_helpers.annotator.characters import quote_layout, quote_tags
from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.characters.quote_layout import DASH, FIRST_PERSON, Turn, in_original, trimmed
from emo_helpers.annotator.cleaning import clean
from emo_helpers.annotator.splitting import Span

_MAY_SPEAK = re.compile(r"""["«“„‘—–―─:<&\n]|--|'(?<!\w')|\A\s*+-""")
_OPENING = re.compile(
    rf"""[«“„] | "(?<![\w.!?]") | ['‘](?<![\w.,!?'’]['‘])(?=[^\s\d])(?!(?i:t[iw][sae]\w*|em|till?|cause|n)\b)
    | :\s*+(?={DASH}\s*+[A-ZÀ-Þ])""",
    re.VERBOSE,
)
_SINGLE = re.compile(r"""['’](?<=[.,;:!?…—_"”-]['’])(?!\w)""")
_CLOSING = {
    "«": re.compile(r"»|«(?<!\n«)"),
    "“": re.compile(r'[”"]|“(?<!\n“)'),
    "„": re.compile("[“”]"),
    '"': re.compile(r'”|"(?!(?<=\s")\w)'),
    "'": _SINGLE,
    "‘": _SINGLE,
}
_SCARE = re.compile(r"[^.,;:!?…]{1,80}?\w['’](?!\w)")  # a 'so-called' friend
_DASHED = re.compile(rf"[«»]?\s*+(?P<dash>{DASH})\s*+(?=[^\s–—-])")
_NEXT_TURN = re.compile(rf"(?<=[.!?…])\s*+(?={DASH}\s*+[A-ZÀ-ÞŒ])(?!-\w)")
_LIVELY = re.compile(r"[?!…]|\.\.\.")
_FIRST_PERSON = re.compile(FIRST_PERSON)
_DIRECTION = re.compile(r"\([^()]{1,300}+\)|\[[^\[\]]{1,300}+\]")
_WORD = re.compile(r"\w")
_STOPS = (*".,;:!?…—–-",)
_REACH = 3000  # characters within which a mark that its paragraph left open may still be closed


class Speech(NamedTuple):
    """A quotation with its marks. What lies in it outside `spoken`, such as "dit-elle", is narration."""

    start: int
    end: int
    spoken: tuple[Span, ...]
    paragraph: Span
    label: Span | None = None  # the name that heads a turn of a play or chat
    subject: Span | None = None  # that of its speech tag


def find(text: str, sentences: Sequence[Span], lang: str, mentions: Sequence[Mention] = ()) -> list[Speech]:
    """Return the speech among the sentences, in order. The mentions help to tell "Léa : ..." from "Prix : ..."."""
    if not sentences or not _MAY_SPEAK.search(text):
        return []
    cleaned = clean(text)
    ends = {mention.end for mention in mentions if mention.kind != "pronoun"}
    turns = quote_layout.turns(text, cleaned, lambda name: name[1] in ends)
    found = sorted([*_labelled(cleaned.text, turns), *_Reader(cleaned.text, turns, lang).read()])
    if cleaned.rounds:
        spans = [span for one in found for span in (one[:2], one.paragraph, one.subject or one[:2], *one.spoken)]
        moved = iter(in_original(cleaned, spans))
        for i, one in enumerate(found):
            span, paragraph, subject, *spoken = (next(moved) for _ in range(3 + len(one.spoken)))
            found[i] = Speech(*span, tuple(spoken), paragraph, one.label, one.subject and subject)
    starts = [start for start, _ in sentences]
    return [one for one in found if (i := bisect_left(starts, one.end)) and one.start < sentences[i - 1][1]]


def _without(text: str, start: int, end: int, asides: Sequence[Span]) -> tuple[Span, ...]:
    edges = [start, *(edge for aside in asides for edge in aside), end]
    parts = (trimmed(text, *part) for part in zip(edges[::2], edges[1::2], strict=True))
    return tuple(part for part in parts if part[0] < part[1] and (not asides or _WORD.search(text, *part)))


def _labelled(text: str, turns: list[Turn]) -> Iterator[Speech]:
    for name, opening, start, end, staged in turns:
        directions = [found.span() for found in _DIRECTION.finditer(text, start, end)] if staged else []
        if spoken := _without(text, start, end, directions):
            yield Speech(start, end, spoken, (opening, end), name)


class _Reader:
    """Goes through the paragraphs that no label heads."""

    def __init__(self, text: str, turns: list[Turn], lang: str) -> None:
        self.text, self.lang = text, lang
        openings = [turn.opening for turn in turns]
        self.paragraphs = [
            (start, end)
            for start, end in quote_layout.paragraphs(text)
            if not (i := bisect_left(openings, end)) or turns[i - 1].end <= start
        ]
        self.openings = [*openings, len(text)]
        self.dashes = self._dialogue_dashes()
        self.found: list[Speech] = []

    def read(self) -> list[Speech]:
        position = 0
        for number, (start, end) in enumerate(self.paragraphs):
            if position <= start:
                position = self._dash_turn(number, start) if self._opens_turn(start, end) else start
            unclosed: set[str] = set()
            while position < end and (mark := _OPENING.search(self.text, position, end)):
                position = self._quotation(number, mark, unclosed)
        return self.found

    def _is_lively(self, start: int, end: int) -> bool:
        return bool(_LIVELY.search(self.text, start, end) or quote_tags.inside(self.text, start, end, self.lang))

    def _dialogue_dashes(self) -> set[str]:
        """Return the dashes that open turns in this text. Those of a list seldom come with a question or a tag."""
        votes: Counter[str] = Counter()
        for start, end in self.paragraphs:
            if dashed := _DASHED.match(self.text, start, end):
                votes[dashed["dash"]] += 3 if self._is_lively(start, end) else -1
        return {dash for dash, vote in votes.items() if vote >= 0 or (dash not in "-–" and self.lang == "fr")}

    def _opens_turn(self, start: int, end: int) -> bool:
        dashed = _DASHED.match(self.text, start, end)
        if not dashed or dashed["dash"] not in self.dashes:
            return False
        is_sentence = not self.text[dashed.end()].islower() and self.text[end - 1] in '.:»”"_)—-'
        return is_sentence or self._is_lively(start, end)

    def _dash_turn(self, number: int, start: int) -> int:
        """Add a turn that runs to the end of its paragraph, or to a guillemet opened before it."""
        paragraph = self.paragraphs[number]
        end = self._closed("«", start + 1, paragraph[1]) or paragraph[1]
        self._add(start, end, paragraph, bare=True)
        return end

    def _closed(self, mark: str, start: int, end: int) -> int | None:
        depth = 1
        for found in _CLOSING[mark].finditer(self.text, start, end):
            depth += 1 if found[0] == mark and mark in "«“" else -1
            if not depth:
                return found.end()
        return None

    def _quotation(self, number: int, opening: re.Match[str], unclosed: set[str]) -> int:
        """Read what a mark opens, add it if it is speech, and return where to go on."""
        text, mark, start = self.text, opening[0][0], opening.start()
        first, last = self.paragraphs[number]
        if mark == ":":
            return opening.end() if text[opening.end()] == "-" else self._dash_turn(number, opening.end())
        before = text[max(first, start - 30) : start].rstrip(" \t\r\n\xa0\u202f_*([")
        is_set_off = not before or before.endswith((*_STOPS, *'»”"’'))
        if mark in "'‘" and not is_set_off and (scare := _SCARE.match(text, start + 1, last)):
            return scare.end()
        end = None if mark in unclosed else self._closed(mark, start + 1, last)
        if end is None:
            unclosed.add(mark)
            end, number = self._run_on(number, mark) if is_set_off else (None, number)
            if end is None and (not is_set_off or mark in "'‘"):
                return start + 1
            end = end or last
        paragraph = first, self.paragraphs[number][1]
        if self._is_speech(start, end, before, paragraph):
            self._add(start, end, paragraph, bare=self.lang == "fr")
        return end

    def _run_on(self, number: int, mark: str) -> tuple[int | None, int]:
        """Follow a quotation into later paragraphs, which repeat its mark or soon close it. Return its end and theirs."""
        text, reached = self.text, (None, number)
        end: int | None
        end, final = reached
        limit = self.openings[bisect_right(self.openings, self.paragraphs[number][0])]
        for later in range(number + 1, min(len(self.paragraphs), number + 200)):
            start, stop = self.paragraphs[later]
            if start >= limit or start > self.paragraphs[final][1] + _REACH or _DASHED.match(text, start, stop):
                break
            repeats = text[start] == mark or (mark, text[start]) == ("«", "»")
            if repeats and later > final + 1:
                break
            closed = self._closed(mark, start + repeats, stop)
            if not repeats and (other := _OPENING.search(text, start, closed or stop)) and other[0] == mark:
                break
            if closed:
                return closed, later
            if repeats:
                end, final = stop, later
        return end, final

    def _is_speech(self, start: int, end: int, before: str, paragraph: Span) -> bool:
        """Tell speech from a title or a word held at arm's length."""
        text = self.text
        words = text[start + 1 : end].rstrip("»”“\"’'").strip().strip("_*")
        if not _WORD.search(words):
            return False
        is_whole, is_cut = words.endswith(_STOPS), not before or before.endswith((*_STOPS, *'»”"’'))
        if (is_whole and is_cut) or before.endswith(":") or words.count(" ") > 11:
            return True
        tag = quote_tags.after(text, end, paragraph[1], self.lang)
        if tag and tag.sure and (is_cut or is_whole or text[end] == ","):
            return True
        is_personal = bool(_FIRST_PERSON.search(words) or _LIVELY.search(words)) and not words.istitle()
        saying = quote_tags.SAYING[self.lang].search(before, max(len(before) - 12, 0))
        goes_on = bool(self.found) and self.found[-1].paragraph[0] == paragraph[0] and before.endswith(",")
        is_sentence = is_cut and words[0].isupper() and text[end : end + 1] in ".\r\n" and not words.istitle()
        return bool((saying and words[0].isupper()) or goes_on or is_sentence or (is_personal and words.count(" ") > 1))

    def _add(self, start: int, end: int, paragraph: Span, bare: bool) -> None:
        """Add speech. Where it is `bare`, tags and changes of speaker have no quotation marks round them."""
        text = self.text
        cuts = [cut.end() for cut in _NEXT_TURN.finditer(text, start + 3, end)] if bare else []
        for first, last in pairwise([start, *cuts, end]):
            first, last = trimmed(text, first, last)
            tags = quote_tags.inside(text, first, last, self.lang) if bare else []
            tag = (last == end and quote_tags.after(text, end, paragraph[1], self.lang)) or (tags[0] if tags else None)
            tag = tag or quote_tags.before(text, self.found[-1].end if self.found else 0, first, self.lang)
            if spoken := _without(text, first, last, [one.span for one in tags]):
                self.found.append(Speech(first, last, spoken, paragraph, None, tag.subject if tag else None))
