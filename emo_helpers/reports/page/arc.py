"""Arcs: a text's emotions from its start to its end, and each character's. They are bars of plain HTML."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from html import escape
from itertools import accumulate

from emo_helpers.document import Feeling
from emo_helpers.labels import POLARITIES
from emo_helpers.reports.complexity import Part, Profile
from emo_helpers.reports.page import markup
from emo_helpers.reports.page.finder import Finder

MOST_PEAKS = 3
# The room that a letter of a chapter's label takes, as a share of a wide arc and of a narrow one.
WIDE_LETTER, NARROW_LETTER = 0.01, 0.028
_NUMERAL = re.compile(r"(?:(?i:chap\w*+\.?|part\w*+|livre|book|acte?)\s++)?(\d{1,3}|[IVXL]{1,8})(?![\w'’]|\s[a-z])")


def numerals(chapters: Sequence[Part]) -> list[str] | None:
    """Return the number in each chapter's title, or None if most titles have none."""
    found = [match[1] if (match := _NUMERAL.match(one.title)) else "" for one in chapters]
    return found if 2 * sum(map(bool, found)) >= len(found) else None


def labels(chapters: Sequence[Part]) -> list[str]:
    """Return what marks each chapter on an arc: its own number, or else its place among those with a title."""
    places = accumulate(bool(one.title) for one in chapters)
    return numerals(chapters) or [str(place) * bool(one.title) for place, one in zip(places, chapters, strict=True)]


class Arc:
    """Draws the arcs of one text. All have the stretches of its profile."""

    def __init__(self, profile: Profile, finder: Finder) -> None:
        self._profile, self._finder, self._say = profile, finder, finder.say
        self._numbers = [finder.numbers(one.start, one.end) for one in profile.arc]
        self._places = [self._place(index) for index in range(len(profile.arc))]
        self._rulers = {wide: self._ruler(wide) for wide in (True, False)}

    def _place(self, index: int) -> str:
        """Say where a stretch is: its sentences, and the chapters in which it starts and ends."""
        stretch, numbers, say = self._profile.arc[index], self._numbers[index], self._say
        first, last = numbers.start + 1, numbers.stop
        place = say("see", number=first) if first == last else say("stretch", first=first, last=last)
        inside = [one.title for one in self._profile.chapters if one.start < stretch.end and stretch.start < one.end]
        titles = dict.fromkeys(filter(None, inside[:1] + inside[-1:]))
        return f"{place} ({' → '.join(titles)})" if titles and len(self._profile.chapters) > 1 else place

    def _ruler(self, wide: bool) -> str:
        """Mark each chapter's start, with its label where there is room. A "minor" label is for wide screens."""
        chapters = self._profile.chapters
        if len(chapters) < 2:
            ends = f'<span>{self._say("start")}</span><span class="last">{self._say("end")}</span>'
            return f'<div class="ruler" aria-hidden="true">{ends}</div>' * wide
        marks, free, free_if_narrow = [], 0.0, 0.0
        before = accumulate((one.sentences for one in chapters), initial=0)
        for label, count in zip(labels(chapters), before, strict=False):
            left, size = count / self._profile.sentences, len(label) + 0.5
            is_major = bool(label) and free_if_narrow <= left <= 1 - size * NARROW_LETTER
            is_shown = is_major or (wide and bool(label) and free <= left <= 1 - size * WIDE_LETTER)
            is_major, is_shown = is_major and free <= left, is_shown and free <= left
            free_if_narrow = left + size * NARROW_LETTER if is_major else free_if_narrow
            free = left + size * WIDE_LETTER if is_shown else free
            if is_shown or wide:
                kind = "" if is_major else ' class="minor"'
                marks.append(f'<span{kind} style="left:{left:.2%}">{label * is_shown}</span>')
        return f'<div class="ruler" aria-hidden="true">{"".join(marks)}</div>'

    def _bars(self, kind: str, bars: Sequence[tuple[str, Sequence[int], Sequence[str]]]) -> str:
        """Lay out a bar for each stretch, given its HTML, its sentences and what to say of them."""
        slots = []
        for stretch, place, (html, numbers, words) in zip(self._profile.arc, self._places, bars, strict=True):
            width = f' style="flex:{stretch.sentences}"'
            link = self._finder.link(html, numbers, *words[:1], place, *words[1:], attributes_html=width)
            slots.append(link if numbers else f"<span{width}></span>")
        return f'<div class="bars {kind}">{"".join(slots)}</div>'

    def peaks(self) -> list[int]:
        """Return the highest stretches that stand above their neighbours and above the whole text."""
        heights = [one.emotional for one in self._profile.arc]
        around = [self._profile.density or 0, *heights, 0]
        tops = [i for i, own in enumerate(heights) if own > max(around[i], around[0]) and own >= around[i + 2]]
        return sorted(tops, key=lambda i: -heights[i])[:MOST_PEAKS]

    def of_text(self) -> str:
        """Return the share of emotional sentences, those of positive and negative ones, and the list of peaks."""
        say, finder, arc, peaks = self._say, self._finder, self._profile.arc, self.peaks()
        top = max(one.emotional for one in arc) or 1
        signed_top = max(max(one.positive, one.negative) for one in arc) or 1
        stars = {index: f' data-peak="★{rank}"' for rank, index in enumerate(peaks, 1)}
        every, signed = [], []
        for index, (one, numbers) in enumerate(zip(arc, self._numbers, strict=True)):
            bar = f'<i style="height:{one.emotional / top:.0%}"{stars.get(index, "")}></i>'
            every.append((bar, finder.emotional(numbers), ["", say.percent(one.emotional)]))
            chosen = sorted({number for sign in POLARITIES for number in finder.counted[sign] if number in numbers})
            shares = [f"{say(sign)} {say.percent(getattr(one, sign))}" for sign in POLARITIES]
            signed.append((_signed(one.positive / signed_top, one.negative / signed_top), chosen, ["", *shares]))
        listed = []
        for rank, index in enumerate(peaks, 1):
            place, chosen = self._places[index], every[index][1]
            share = finder.share((len(chosen), arc[index].sentences), chosen, place)
            listed.append(markup.row([f"★{rank} {escape(place)}", share, finder.chips(finder.felt(chosen), place, 3)]))
        scale, signed_scale = (say("scale", most=say.percent(most)) for most in (top, signed_top))
        return (
            f"<figure><p>{say('density')} {scale}</p>{self._bars('all', every)}{self._rulers[True]}"
            f"<p>▲ {say('positive')}, ▼ {say('negative')} {signed_scale}</p>{self._bars('signed', signed)}"
            f"{self._rulers[True]}</figure>"
            + markup.table("peaks", [say("peak"), say("density"), say("main_emotions")], listed, 30)
            * bool(listed)
        )

    def of_character(self, name: str, felt: Sequence[Feeling]) -> str:
        """Return someone's positive and negative sentences in each stretch, on a scale of their own."""
        firsts = [numbers.start for numbers in self._numbers]
        stretches: list[list[Feeling]] = [[] for _ in firsts]
        for one in felt:
            stretches[max(bisect_right(firsts, one.sentence) - 1, 0)].append(one)
        counts = [
            [len({one.sentence for one in own if one.emotion in group}) for group in POLARITIES.values()]
            for own in stretches
        ]
        top = max(2, *map(max, counts))
        bars = []
        for own, (up, down) in zip(stretches, counts, strict=True):
            bar = _signed(up / top, down / top) or '<i class="level"></i>'
            emotions = ", ".join(dict.fromkeys(self._say.label(one.emotion) for one in own))
            bars.append((bar, sorted({one.sentence for one in own}), [name, emotions]))
        return self._bars("own", bars) + self._rulers[False]


def _signed(up: float, down: float) -> str:
    """Return a bar above the axis and one below, each as a share of the room on its side."""
    return "".join(
        f'<i class="{way}" style="height:{size / 2:.0%}"></i>' for way, size in (("up", up), ("down", down)) if size
    )
