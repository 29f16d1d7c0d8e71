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
from emo_helpers.annotator.characters.quote_layout import DASH, FIRST_PERSON, Labelled, in_original, trimmed
from emo_helpers.annotator.cleaning import clean
from emo_helpers.annotator.splitting import SPEECH_VERB, Span

_UNMARKED = re.compile(
    r"[,!?]\s++(?:(?:a\s)?(?:dit|demand[eéa]|répond(?:it|u)?|(?:s['’]é)?cri[eéa])|said|asked|cried)\b"
)
_MAY_SPEAK = re.compile(r"""["«“„‘—–―─:<&\n]|--|'(?<!\w')|\A\s*+-""")
_OPENING = re.compile(
    r"""[«“„] | "(?<![\w.!?]")(?!(?<=,")\s)
    | ['‘](?<![\w.,!?'’]['‘])(?=[^\s\d])(?!(?i:t[iw][sae]\w*|em|till?|cause|n)\b)
    | [:.!?]\s*+(?=(?:[—–]|--)\s*+[A-ZÀ-Þ])""",
    re.VERBOSE,
)
# A single mark closes after punctuation. After a word it is an apostrophe, unless a tag or nothing follows.
_SINGLE = re.compile(
    rf"""['’](?:(?<=[.,;:!?…—_"”-].)(?!\w)
    |(?=\.?\Z|,?\s++(?:(?:s?he|I|[A-Z][\w.]*+)\s++){{0,2}}(?:said|(?:{SPEECH_VERB})[bglpt]?ed)\b))""",
    re.VERBOSE,
)
_GUILLEMET = re.compile(r"»|«(?<!\n«)")  # old books repeat the mark at the start of each line
_CLOSING = {
    "«": _GUILLEMET,
    "»": _GUILLEMET,
    "“": re.compile(r'[”"]|“(?<!\n“)'),
    "„": re.compile("[“”]"),
    '"': re.compile(r'”|"(?!(?<=\s")\w)'),
    "'": _SINGLE,
    "‘": _SINGLE,
}
_SCARE = re.compile(r"[^.,;:!?…]{1,80}?\w['’](?!\w)")  # a 'so-called' friend
_DASHED = re.compile(rf"[«»>*_]*+\s*+(?P<dash>{DASH})\s*+(?=[^\s–—-])")
_NEXT_TURN = re.compile(rf"(?<=[.!?…])\s*+(?={DASH}\s*+[A-ZÀ-ÞŒ])(?!-\w)")
_TITLE = re.compile(
    r"(?!I\b)[A-ZÀ-Þ][^\s?!,]*+(?:(?:\s++(?:of|the|and|to|in|d[eu]s?|l[ea]|et)\b)*+,?\s++[A-ZÀ-Þ][^\s?!,]*+)++,?"
)
_RESUMED = re.compile(r"\s*+»")
_LIVELY = re.compile(r"[?!…]|\.\.\.")
_REPLY = re.compile(r"\b(?:Oui|Non|Bonjour|Salut|Merci|Moi|[Tt]u|toi|Yes|Hello)\b")
_DIRECTION = re.compile(r"\([^()]{1,300}+\)|\[[^\[\]]{1,300}+\]")
_WORD = re.compile(r"\w")
_STOPS = (*".,;:!?…—–-",)
_REACH, _PARAGRAPHS = 3000, 12  # how far on a mark left open may still be closed, in characters and in paragraphs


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
    if not sentences or not (_MAY_SPEAK.search(text) or _UNMARKED.search(text)):
        return []
    cleaned = clean(text)
    ends = {mention.end for mention in mentions if mention.kind != "pronoun"}
    turns = quote_layout.turns(text, cleaned, lambda name: name[1] in ends, lang)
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


def _labelled(text: str, turns: list[Labelled]) -> Iterator[Speech]:
    for name, opening, start, end, staged in turns:
        directions = [found.span() for found in _DIRECTION.finditer(text, start, end)] if staged else []
        if spoken := _without(text, start, end, directions):
            yield Speech(start, end, spoken, (opening, end), name)


class _Reader:
    """Goes through the paragraphs that no label heads."""

    def __init__(self, text: str, turns: list[Labelled], lang: str) -> None:
        self.text, self.lang = text, lang
        openings = [turn.opening for turn in turns]
        self.paragraphs = [
            (start, end)
            for start, end in quote_layout.paragraphs(text)
            if not (i := bisect_left(openings, end)) or turns[i - 1].end <= start
        ]
        self.openings = [*openings, len(text)]
        self.dashed = self._dashed()
        self.found: list[Speech] = []
        self.is_open = False  # whether guillemets were opened before these dashes

    def read(self) -> list[Speech]:
        position = 0
        for number, (start, end) in enumerate(self.paragraphs):
            if position <= start:
                position = self._dash_turn(number, start) if number in self.dashed else start
            unclosed: set[str] = set()
            while position < end and (mark := _OPENING.search(self.text, position, end)):
                position = self._quotation(number, mark, unclosed)
            if position == start:
                self._unmarked(start, end)
        return self.found

    def _is_lively(self, start: int, end: int) -> bool:
        return bool(_LIVELY.search(self.text, start, end) or quote_tags.inside(self.text, start, end, self.lang))

    def _dashed(self) -> set[int]:
        """Return the paragraphs that a dash opens as a turn. A list's items seldom ask, answer or have a tag."""
        text, turns = self.text, {}
        votes: Counter[str] = Counter()
        in_list = False  # after words that end in a colon, and hold no verb of speech
        for number, (start, end) in enumerate(self.paragraphs):
            if not (dashed := _DASHED.match(text, start, end)):
                in_list = text[end - 1] == ":" and not quote_tags.has_verb(text[max(start, end - 200) : end], self.lang)
                continue
            is_short_dash = dashed["dash"] in "-–"
            if in_list and is_short_dash and not quote_tags.inside(text, start, end, self.lang):
                is_lively = bool(_REPLY.search(text, dashed.end(), end)) and "?" in text[start:end]
            else:
                is_lively, in_list = self._is_lively(start, end) or bool(_REPLY.search(text, dashed.end(), end)), False
            votes[dashed["dash"]] += 3 if is_lively else -1 if is_short_dash or self.lang == "en" else 0
            is_whole = text[end - 1] in '.:!?…»”"_*)—-' or (number - 1 in turns and text[end - 1] not in ",;")
            if is_lively or (is_whole and not text[dashed.end()].islower()):
                turns[number] = dashed["dash"]
        return {number for number, dash in turns.items() if votes[dash] >= 0}

    def _unmarked(self, start: int, end: int) -> None:
        """Add the sentences that only a tag shows to be speech: "Je suis triste, dit Léa."."""
        position = start
        while found := _UNMARKED.search(self.text, position, end):
            stop = max(self.text.rfind(mark, position, found.start()) for mark in ".!?:")
            first = trimmed(self.text, max(stop + 1, position), end)[0]
            tags = quote_tags.inside(self.text, first, min(end, found.end() + 200), self.lang)
            position = max(found.end(), tags[0].span[1]) if tags else found.end()
            if tags and (FIRST_PERSON.search(self.text, first, found.start()) or found[0][0] != ","):
                self._add(first, position, (start, end), bare=True)

    def _dash_turn(self, number: int, start: int) -> int:
        """Add a turn. It ends with its paragraph or at a closing guillemet, which may come in a later paragraph."""
        first, last = self.paragraphs[number]
        end = self._closed("«", start + 1, last)
        if end is None and (self.is_open or _RESUMED.match(self.text, last)):
            end, number = self._run_on(number, "»")
        self.is_open = self.is_open and end is None
        self._add(start, end or last, (first, self.paragraphs[number][1]), bare=True)
        return end or last

    def _closed(self, mark: str, start: int, end: int) -> int | None:
        depth = 1
        for found in _CLOSING[mark].finditer(self.text, start, end):
            depth += 1 if found[0] in "«“" and mark != "„" else -1
            if not depth:
                return found.end()
        return None

    def _quotation(self, number: int, opening: re.Match[str], unclosed: set[str]) -> int:
        """Read what a mark opens, add it if it is speech, and return where to go on."""
        text, mark, start = self.text, opening[0][0], opening.start()
        first, last = self.paragraphs[number]
        if mark in ":.!?":  # then a dash, within the paragraph
            is_led = mark == ":" and quote_tags.has_verb(text[max(first, start - 200) : start], self.lang)
            is_turn = is_led or quote_tags.inside(text, opening.end(), min(last, start + 200), self.lang)
            return self._dash_turn(number, opening.end()) if is_turn else opening.end()
        before = text[max(first, start - 60) : start].rstrip(" \t\r\n\xa0\u202f_*([")
        if mark in "'‘" and not _is_set_off(before) and (scare := _SCARE.match(text, start + 1, last)):
            return scare.end()
        end = None if mark in unclosed else self._closed(mark, start + 1, last)
        self.is_open = mark == "«" and end is None
        if end is None:
            unclosed.add(mark)
            if not _is_set_off(before):
                return start + 1
            end, number = self._run_on(number, mark)
            if end is None and mark in "'‘":
                return start + 1
        end, paragraph = end or last, (first, self.paragraphs[number][1])
        if self._is_speech(start, end, before, paragraph):
            self._add(start, end, paragraph, bare=self.lang == "fr")
        return end

    def _run_on(self, number: int, mark: str) -> tuple[int | None, int]:
        """Follow speech into the paragraphs that repeat its mark or soon close it. Return its end, and the last one."""
        text, end, final = self.text, None, number
        limit = self.openings[bisect_right(self.openings, self.paragraphs[number][0])]
        for later in range(number + 1, len(self.paragraphs)):
            start, stop = self.paragraphs[later]
            repeats = text[start] == mark or (mark, text[start]) == ("«", "»")
            is_far = later > final + (1 if repeats else _PARAGRAPHS) or start > self.paragraphs[final][1] + _REACH
            if is_far or start >= limit or _DASHED.match(text, start, stop):
                break
            closed = self._closed(mark, start + repeats, stop)
            if not repeats and (other := _OPENING.search(text, start, closed or stop)) and other[0] in (mark, "«"):
                break
            if closed:
                return closed, later
            if repeats:
                end, final = stop, later
        return end, final

    def _is_speech(self, start: int, end: int, before: str, paragraph: Span) -> bool:
        """Tell speech from a title or a word held at arm's length."""
        text, lang = self.text, self.lang
        inner = text[start + 1 : end].rstrip("»”“\"’'").strip().strip("_*")
        if not _WORD.search(inner):
            return False
        is_whole, is_cut = inner.endswith(_STOPS), _is_set_off(before)
        if is_whole and not before:
            return True
        words, tag = inner.split(maxsplit=12), quote_tags.after(text, end, paragraph[1], lang)
        goes_on = bool(self.found) and self.found[-1].paragraph[0] == paragraph[0]
        if len(words) > 12 or (is_cut and goes_on) or (tag and tag.sure and (is_cut or text[end] == ",")):
            return True
        is_lively, is_said = bool(_LIVELY.search(inner)), quote_tags.has_verb(before[-14:], lang)
        if is_said and inner[0].isupper():
            return True
        if _TITLE.fullmatch(inner) and not inner.isupper():
            return False
        if is_cut and (is_whole or before.endswith(":") or (inner[0].isupper() and text[end : end + 1] in ".\r\n—-")):
            return True
        if len(words) > 2 and (is_lively or FIRST_PERSON.search(inner)):
            return True
        return len(words) > 3 and (quote_tags.has_verb(before, lang) or bool(tag and tag.sure))

    def _add(self, start: int, end: int, paragraph: Span, bare: bool) -> None:
        """Add speech. Where it is `bare`, tags and changes of speaker have no quotation marks round them."""
        text = self.text
        cuts = [cut.end() for cut in _NEXT_TURN.finditer(text, start + 3, end)] if bare else []
        for first, last in pairwise([start, *cuts, end]):
            first, last = trimmed(text, first, last)
            tags = quote_tags.inside(text, first, last, self.lang) if bare else []
            tag = (last == end and quote_tags.after(text, end, paragraph[1], self.lang)) or (tags[0] if tags else None)
            if not tag or (0 <= tag.subject[0] - end < 3 and text[tag.subject[0]].isupper()):  # it may start afresh
                tag = quote_tags.before(text, self.found[-1].end if self.found else 0, first, self.lang) or tag
            if spoken := _without(text, first, last, [one.span for one in tags]):
                self.found.append(Speech(first, last, spoken, paragraph, None, tag.subject if tag else None))


def _is_set_off(before: str) -> bool:
    """Say whether a quotation stands apart from the words before it, as speech does and a title does not."""
    return not before or before.endswith((*_STOPS, *'»”"’'))
