"""What `emo profile` writes: a row of measures for each text, chapter or character."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any

from emo_helpers.document import Document
from emo_helpers.readers.inputs import Item, say
from emo_helpers.readers.sheets import Row
from emo_helpers.reports import complexity, who
from emo_helpers.reports.complexity import INDIRECTNESS, RANKING, Measures
from emo_helpers.reports.writers import Results, numbered, one_line, prefix

# By what a row can stand for, the columns that say which one it is.
LEVELS = {
    "text": ["rank"],
    "chapter": ["chapter", "title", "start", "end"],
    "character": ["character", "aliases", "mentions", "quotes"],
}
# Under the column that counts some sentences, the shares that are taken of them.
_SHARES = {
    "sentences": ["density", "positive", "negative"],
    "with_mode": [*INDIRECTNESS, "indirect"],
    "with_type": ["complex"],
}
_NOTES = {
    "text": f"density: the share of emotional sentences. Texts are ranked by {RANKING}, which is no reading level.",
    "chapter": "density: the share of a chapter's sentences that are emotional.",
    "character": "density: of the sentences in which a character appears, the share in which they feel something.",
}
_COMMONEST = 3


@dataclass(frozen=True)
class Line:
    """A text, chapter or character: where it comes from, its columns of `LEVELS`, and its measures."""

    item: Item
    measures: Measures
    about: dict[str, Any] = field(default_factory=dict)
    warning: str | None = None


def lines(results: Results, by: str) -> Iterator[Line]:
    """Measure documents, in order. Texts also get a rank: 1 for the highest, and the same for equals."""
    if by != "text":
        for item, document in results:
            parts = _chapters(item, document) if by == "chapter" else _characters(document)
            yield from (Line(item, measures, about, document.warning) for measures, about in parts)
        return
    texts = [(item, Measures.of(who.with_modes(document)), document.warning) for item, document in results]
    shares = [measures.share(RANKING) for _, measures, _ in texts]
    ordered = sorted(share for share in shares if share is not None)
    for (item, measures, warning), share in zip(texts, shares, strict=True):
        rank = None if share is None else len(ordered) - bisect_right(ordered, share) + 1
        yield Line(item, measures, {"rank": rank}, warning)


def _chapters(item: Item, document: Document) -> Iterator[tuple[Measures, dict[str, Any]]]:
    if not (document.chapters or item.sheet):
        say(f"{item.file}: no chapter heading was found, so it is measured whole.")
    number = 0
    for part in complexity.chapters(document):
        number += bool(part.title)
        yield part, {"chapter": number if part.title else None, **vars(part)}


def _characters(document: Document) -> Iterator[tuple[Measures, dict[str, Any]]]:
    turns = Counter(quote.speaker for quote in document.quotes)
    for number, (one, measures) in enumerate(zip(document.characters, complexity.characters(document), strict=True)):
        about = (one.name, "; ".join(one.aliases), len(one.mentions), turns[number])
        yield measures, dict(zip(LEVELS["character"], about, strict=True))


def rows(results: Results, by: str, headers: Sequence[Sequence[str] | None], emotions: Sequence[str]) -> Iterator[Row]:
    """Yield a header, then the rows. `headers` has each input's, None for a text: a sheet's own cells are kept."""
    theirs = list(dict.fromkeys(key for header in headers for key in numbered(header or ())))
    places = ["file", *["row"] * bool(theirs)]
    ours = [*LEVELS[by], "words"]
    for total, shares in _SHARES.items():
        ours += [total, *(name for share in shares for name in (share, f"{share}_count"))]
    ours += ["variety", *emotions, "warning"]
    before, after = ([prefix([name], theirs) + name for name in names] for names in (places, ours))
    yield [*before, *(name for name, _ in theirs), *after]
    for line in lines(results, by):
        item, values = line.item, line.about | _values(line.measures) | {"warning": line.warning}
        own = dict(zip(numbered(item.sheet.header), item.row, strict=True)) if item.sheet and item.row else {}
        yield [*[item.file, item.number][: len(places)], *map(own.get, theirs), *(values.get(name, 0) for name in ours)]


def _values(measures: Measures) -> dict[str, Any]:
    values: dict[str, Any] = {"words": measures.words, "variety": measures.variety, **measures.emotions}
    for total, names in _SHARES.items():
        for name in names:
            values[f"{name}_count"], values[total] = measures.counts[name]
            values[name] = None if (share := measures.share(name)) is None else round(share, 4)
    return values


def table(results: Results, by: str) -> Iterator[str]:
    """Yield the main columns as lines for the terminal. Texts come in the order of their ranks."""
    found = list(lines(results, by))
    if by == "text":
        found.sort(key=lambda line: line.about["rank"] or inf)
    named = {"text": ["rank"], "chapter": ["title"], "character": ["character"]}[by]
    body = [["text", *named, "sentences", *_SHARES["sentences"], "variety", "commonest emotions"]]
    for line in found:
        measures = line.measures
        shares = (
            f"{measures.share(name):.0%} ({measures.counts[name][0]})" if measures.sentences else None
            for name in _SHARES["sentences"]
        )
        commonest = ", ".join(f"{name} {count}" for name, count in list(measures.emotions.items())[:_COMMONEST])
        cells = [line.item.id, *map(line.about.get, named), measures.sentences, *shares, measures.variety, commonest]
        body.append([one_line(str(cell)) if cell not in (None, "") else "-" for cell in cells])
    widths = [min(max(map(len, column)), 70) for column in zip(*body, strict=True)]
    yield from ("  ".join(map(str.ljust, cells, widths)).rstrip() + "\n" for cells in body)
    yield f"\n{_NOTES[by]}\nIn brackets, how many sentences. Write a .csv or .xlsx file with -o for every measure.\n"
