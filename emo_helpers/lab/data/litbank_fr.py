"""The French LitBank (Lattice; Bourgois and Poibeau 2025): 29 texts with their people's mentions, some with speech.

Speech was marked on other copies of the texts, which differ in spacing and punctuation but keep their paragraphs.
Both the quotations and the paragraphs are carried over by the letters around them.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, count

from emo_helpers.annotator.splitting import Span
from emo_helpers.lab.data import public
from emo_helpers.lab.data.flattening import FRENCH, flatten
from emo_helpers.lab.data.works import Quotation, Reference, Work, names_of

ARCHIVE = "litbank-fr"

_CONTEXT = 30  # letters that identify a place
_WORD = re.compile(r"\w+(?:-\w+)*\**")
_PEOPLES = re.compile(r"(?:Angl|Franç|Genev|Holland|Pruss|Ital|Paris|Ind|Armén|Améric)(?:ais|ois|ien|ain)\w*|Majesté")


def load(split: str) -> list[Work]:
    """Return a split's texts."""
    texts = {file.path: public.parsed(file, bytes.decode) for file in public.listed(ARCHIVE, split)}

    def pairs(suffix: str) -> dict[str, tuple[str, str]]:
        stems = [path.removesuffix(suffix) for path in texts if path.endswith(suffix)]
        return {stem.rpartition("/")[2]: (texts[f"{stem}.txt"], texts[stem + suffix]) for stem in stems}

    copies = [Copy(*pair) for pair in pairs(".ann").values()]
    return [parse(name, *pair, copies) for name, pair in pairs(".entities").items()]


class Letters:
    """A text's letters alone, and where each stands."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.places = [place for place, character in enumerate(text) if character.isalpha()]
        self.letters = "".join(text[place] for place in self.places)

    def carried(self, place: int, other: "Letters") -> int | None:
        """Return the index among the other text's letters of the first letter from `place` on, if it can be found."""
        index = bisect_left(self.places, place)
        for before, after in ((_CONTEXT, _CONTEXT), (0, _CONTEXT), (_CONTEXT, 0)):
            start = max(index - before, 0)
            key = self.letters[start : index + after]
            if len(key) >= _CONTEXT and other.letters.count(key) == 1:
                return other.letters.index(key) + index - start
        return None


class Copy(Letters):
    """A text in brat's format, with the spans of each quotation and the mention, if any, that is its source."""

    def __init__(self, text: str, annotations: str) -> None:
        super().__init__(text)
        marks = re.findall(r"(?m)^(T\d+)\t(\w+) ([\d; ]+)\t", annotations)
        spans = {key: [(int(a), int(b)) for a, b in re.findall(r"(\d+) (\d+)", parts)] for key, _, parts in marks}
        sources = {b: a for a, b in re.findall(r"(?m)^R\d+\tSource Arg1:(T\d+) Arg2:(T\d+)", annotations)}
        self.quotations = [
            (spans[key], spans.get(sources.get(key, ""), [])) for key, kind, _ in marks if kind == "Citation"
        ]

    def span_in(self, span: Span, other: Letters) -> Span | None:
        """Return the same words in another text, from their first letter to their last."""
        first, end = self.carried(span[0], other), self.carried(span[1], other)
        if first is None or end is None or not 0 < end - first <= span[1] - span[0]:
            return None
        return other.places[first], other.places[end - 1] + 1


def parse(name: str, text: str, entities: str, copies: Sequence[Copy] = ()) -> Work:
    """Read a work from its text, its table of mentions, and whichever of `copies` holds it."""
    letters = Letters(text)
    probes = [letters.letters[len(letters.letters) * tenth // 10 :][: 2 * _CONTEXT] for tenth in (2, 4, 6, 8)]
    copy = next((each for each in copies if any(probe in each.letters for probe in probes)), None)
    gaps = _paragraph_gaps(letters, copy) if copy else []
    ends = [end for _, end in gaps]
    growth = [0, *accumulate(2 - (end - start) for start, end in gaps)]

    def moved(place: int) -> int:
        return place + growth[bisect_right(ends, place)]

    kept = zip([0, *ends], [*(start for start, _ in gaps), len(text)], strict=True)
    text = "\n\n".join(text[start:end] for start, end in kept)
    chains: dict[str, int] = defaultdict(count().__next__)
    rows = [cells for line in entities.splitlines() if (cells := line.split("\t"))[2:3] == ["PER"]]
    references = sorted({Reference(moved(int(cells[0])), moved(int(cells[1])), chains[cells[3]]) for cells in rows})
    flat = flatten(text, references, FRENCH, _proper_words(text))
    quotations = []
    for parts, source in copy.quotations if copy else ():
        assert copy
        found = [(moved(span[0]), moved(span[1])) for part in parts if (span := copy.span_in(part, letters))]
        who = copy.span_in(source[0], letters) if source else None
        if found:
            speaker = _chain_at((moved(who[0]), moved(who[1])), references) if who else None
            quotations.append(Quotation(tuple(sorted(found)), speaker))
    quotations.sort(key=lambda quotation: quotation.parts)
    return Work(name, "fr", text, references, flat, quotations, names_of(text, flat, len(chains)))


def _paragraph_gaps(work: Letters, copy: Copy) -> list[Span]:
    """Return the white space of a work that stands where its copy starts a paragraph."""
    gaps = set()
    for line in re.finditer(r"\n(?=\S)([^\w\n]*)", copy.text):
        index = copy.carried(line.end(), work)
        if index and index < len(work.places):
            start, end = work.places[index - 1] + 1, work.places[index]
            spaces = [found.span() for found in re.compile(r"\s+").finditer(work.text, start, end)]
            # The paragraph may open with marks of its own, such as a dash, each followed by a space.
            opening = len(re.findall(r"\s+", line[1]))
            if len(spaces) > opening and "\n" not in work.text[start:end]:
                gaps.add(spaces[-1 - opening])
    return sorted(gaps)


def _chain_at(span: Span, references: Sequence[Reference]) -> int | None:
    """Return the chain of the mention that best covers a span."""

    def shared(item: Reference) -> float:
        return (min(item.end, span[1]) - max(item.start, span[0])) / (max(item.end, span[1]) - min(item.start, span[0]))

    best = max(references, key=shared, default=None)
    return best.chain if best and shared(best) > 0 else None


def _proper_words(text: str) -> set[str]:
    """Return the words of names: those capitalised inside a sentence or never in lower case, but for titles."""
    words = set(_WORD.findall(text))
    inside = set(re.findall(rf"(?:(?<=[a-zéà,] )|(?<=M\. )|(?<=d'))(?=[A-ZÉ])({_WORD.pattern})", text))
    common = FRENCH.pronouns | FRENCH.determiners | FRENCH.skipped
    capitalised = (word for word in words if word[0].isupper() and word.lower() not in common)
    return {
        word
        for word in capitalised
        if (word in inside or word.title() in inside or word.lower() not in words and not re.search("-[a-z]", word))
        and not (FRENCH.is_noun(word.lower()) or _PEOPLES.fullmatch(word))
    }
