"""LitBank (Bamman and others): the openings of 100 English novels, with their people's mentions and speech."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count, pairwise

from emo_helpers.annotator.splitting import Span
from emo_helpers.lab.data import public
from emo_helpers.lab.data.flattening import ENGLISH, flatten
from emo_helpers.lab.data.works import Quotation, Reference, Work, names_of

ARCHIVE = "litbank"

Place = tuple[int, int]  # a line, and a token of it

_CLINGS_LEFT = re.compile(r"(?i)[,.;:!?)\]”’]+|n['’]t|['’](?:s|ll|ve|m|d|re|n)")
_CLINGS_RIGHT = re.compile(r"[(\[“‘`$]+")
_DASH = re.compile(r"-{2,}|—")
_HEADING = re.compile(r"(?i)chapter|part|book|volume")
_NUMBER = re.compile(r"(?:\d+|[IVX]+|ONE|One)\.?")


def load(split: str) -> list[Work]:
    """Return a split's excerpts. Training leaves out the novels on which anything else is measured."""
    texts = {file.path: file for file in public.listed(ARCHIVE, split)}
    held = _held_out() if split == "train" else set()
    works = []
    for path in texts:
        if found := re.fullmatch(r"coref/tsv/(.+)_brat\.txt", path):
            paths = (path, path.replace(".txt", ".ann"), f"quotations/tsv/{found[1]}_brat.ann")
            if not any(title in _letters(found[1]) for title in held):
                works.append(parse(found[1], *(public.parsed(texts[each], bytes.decode) for each in paths)))
    return works


def _held_out() -> set[str]:
    novels = [file for file in public.files("en").values() if file.split != "train" and "litbank" in file.repository]
    return {_letters(file.work) for file in novels + public.listed("pdnc")}


def _letters(title: str) -> str:
    return re.sub("[^a-z]", "", title.lower())


def parse(name: str, tokenised: str, coreference: str, speech: str) -> Work:
    """Read an excerpt from its three files."""
    rows = defaultdict(list)
    for line in (*coreference.splitlines(), *speech.splitlines()):
        kind, *cells = line.split("\t")
        rows[kind].append(cells)
    chains: dict[str, int] = defaultdict(count().__next__)
    labels = dict(rows["COREF"] + rows["ATTRIB"])

    def places(cells: list[str]) -> tuple[Place, Place]:
        return (int(cells[1]), int(cells[2])), (int(cells[3]), int(cells[4]))

    spoken = sorted((*places(cells), labels.get(cells[0], "")) for cells in rows["QUOTE"])
    text, spans = restore([line.split(" ") for line in tokenised.splitlines()], spoken)
    people = [cells for cells in rows["MENTION"] if cells[6] == "PER"]
    references = sorted(
        Reference(spans[places(cells)[0]][0], spans[places(cells)[1]][1], chains[labels.get(cells[0], cells[0])])
        for cells in people
    )
    quotations = [Quotation(((spans[first][0], spans[last][1]),), chains.get(who)) for first, last, who in spoken]
    named = (word for cells in people if cells[7] == "PROP" for word in re.split(r"[ .]", cells[5]))
    proper = {word for word in named if word.strip("de'’")[:1].isupper() and not _is_common(word.lower())}
    flat = flatten(text, references, ENGLISH, proper)
    return Work(name, "en", text, references, flat, quotations, names_of(text, flat, len(chains)))


def _is_common(word: str) -> bool:
    return word in ENGLISH.titles or word in ENGLISH.determiners or word in ENGLISH.stops


def restore(
    lines: Sequence[Sequence[str]], spoken: Sequence[tuple[Place, Place, str]]
) -> tuple[str, dict[Place, Span]]:
    """Join tokens as a printer would, and return the text with each token's span.

    The corpus keeps no paragraphs, so they are guessed from its quotations: a new speaker starts a new one.
    """
    opening, closing = {first for first, _, _ in spoken}, {last for _, last, _ in spoken}
    breaks = _paragraphs(lines, spoken)
    pieces: list[str] = []
    spans, length, clings = {}, 0, True
    is_open = dict.fromkeys("\"'_", False)
    for row, line in enumerate(lines):
        for column, token in enumerate(line):
            place = row, column
            left, right = bool(_CLINGS_LEFT.fullmatch(token)), bool(_CLINGS_RIGHT.fullmatch(token))
            if token in is_open:
                is_possessive = token == "'" and column > 0 and line[column - 1].endswith(("s", "in"))
                right = place in opening or not (place in closing or is_open[token] or is_possessive)
                right = right or column == 0 and len(line) > 1
                is_open[token], left = right, not right
            elif _DASH.fullmatch(token):
                left = right = True
            space = "\n\n" if place in breaks and length else "" if clings or left and place not in opening else " "
            pieces += [space, token]
            spans[place] = length + len(space), length + len(space) + len(token)
            length, clings = spans[place][1], right
    return "".join(pieces), spans


def _paragraphs(lines: Sequence[Sequence[str]], spoken: Sequence[tuple[Place, Place, str]]) -> Collection[Place]:
    breaks = {
        (row, column + 2)
        for row, line in enumerate(lines)
        for column, (word, number) in enumerate(pairwise(line[:8]))
        if _HEADING.fullmatch(word)
        and word[0].isupper()
        and _NUMBER.fullmatch(number)
        and "." not in line[column + 2 :][:1]
    }
    speakers: Mapping[int, str] = dict(enumerate(who for _, _, who in spoken))
    for i, (first, last, who) in enumerate(spoken):
        earlier = spoken[i - 1][1] if i else (-9, 0)
        if speakers.get(i - 1) != who or first[0] - earlier[0] > 2:
            breaks.add((first[0], 0) if earlier[0] < first[0] else first)
        row = last[0] + 1
        if row < len(lines) and last[1] == len(lines[last[0]]) - 1 and lines[last[0]][last[1] - 1] == ".":
            goes_on = speakers.get(i + 1) == who and spoken[i + 1][0][0] <= row + 1
            if not goes_on:
                breaks.add((row, 0))
    return {
        (row, column) for row, column in breaks if column < len(lines[row]) and not lines[row][column][:1].islower()
    }
