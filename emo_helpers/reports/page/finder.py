"""Links from a text's figures to the sentences behind them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape

from emo_helpers.document import Document, Feeling
from emo_helpers.reports import who
from emo_helpers.reports.complexity import Measures
from emo_helpers.reports.page import markup
from emo_helpers.reports.wording import Wording


class Finder:
    """One text of a page. `key` opens its ids. Sentences are counted from 0 here, and from 1 on the page."""

    def __init__(self, document: Document, key: str, say: Wording) -> None:
        self.key, self.say = key, say
        self.linked: set[int] = set()
        self._sentences = who.with_modes(document)
        self._starts = [sentence.start for sentence in self._sentences]
        self.counted: dict[str, list[int]] = defaultdict(list)  # the sentences that each share counts
        for number, sentence in enumerate(self._sentences):
            if sentence.emotional or sentence.categories or sentence.modes:
                for name, (count, _) in Measures.of([sentence]).counts.items():
                    self.counted[name] += [number] * count

    def id(self, number: int) -> str:
        return f"{self.key}-s{number + 1}"

    def numbers(self, start: int, end: int) -> range:
        """Return the sentences that start between two offsets."""
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    def emotional(self, numbers: Iterable[int]) -> list[int]:
        return [number for number in numbers if self._sentences[number].emotional]

    def felt(self, numbers: Iterable[int]) -> list[Feeling]:
        """Return the emotions of some sentences, whoever feels them."""
        return [Feeling(number, name) for number in numbers for name in self._sentences[number].categories]

    def link(self, html: str, numbers: Sequence[int], *subject: str, attributes_html: str = "") -> str:
        """Make a link that lists some sentences under their `subject`. With no script, it leads to the first."""
        if not numbers:
            return html
        self.linked.update(numbers)
        title = " · ".join([*filter(None, subject), self.say.count(len(numbers), "sentence")])
        listed = " ".join(str(number + 1) for number in numbers)
        return (
            f'<a href="#{self.id(numbers[0])}" data-sentences="{listed}" title="{escape(title)}"{attributes_html}>'
            f"{html}</a>"
        )

    def share(self, counts: tuple[int, int], numbers: Sequence[int], *subject: str) -> str:
        """Return a share, and the counts behind it as a link."""
        count, total = counts
        if not total:
            return "–"
        behind = self.say("of", count=self.say.number(count), total=self.say.number(total))
        percent = escape(self.say.percent(count / total))
        return f'<b class="figure">{percent}</b> <span>{self.link(behind, numbers, *subject)}</span>'

    def chips(self, felt: Iterable[Feeling], subject: str = "", most: int | None = None) -> str:
        """Return each emotion with its number of sentences, the commonest first."""
        found = defaultdict(list)
        for one in felt:
            found[one.emotion].append(one.sentence)
        links = []
        for name, numbers in sorted(found.items(), key=lambda item: -len(item[1]))[:most]:
            label, colour = self.say.label(name), f' class="{markup.colour(name)}"'
            words = f"{escape(label)} {self.say.number(len(numbers))}"
            links.append(self.link(words, numbers, subject, label, attributes_html=colour))
        return f'<span class="chips">{" ".join(links)}</span>' if links else ""
