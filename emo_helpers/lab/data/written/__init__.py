"""Model-written, model-labelled corpora, in the layout of the real one. docs/data.md gives their format."""

import json
import re
from collections.abc import Iterable
from importlib.resources import files

import pandas as pd

from emo_helpers.errors import EmoError
from emo_helpers.lab.data.sentences import SPLITS, join_splits
from emo_helpers.lab.data.units import Place, Record, Units
from emo_helpers.labels import canonical

SUPPLEMENTS = {"fr": ("supplement", "supplement-2"), "en": ("en-supplement",)}
# In the French format, whatever the language, and with denial marked.
EVERYDAY = {"fr": ("fr-reviews", "fr-chat", "fr-contrasts"), "en": ("en-contrasts",)}
CHALLENGE = {"fr": "challenge", "en": "en-challenge"}
NEAR_COPY = 0.4  # the share of two sentences' distinct words that are in both

_MARKED = re.compile(r"\[([^|\]]*)\|[^\]]*\]")
_UNIT = re.compile(r"\[([^|\]]+)\|(\w*)\|([\w ]+)(?:\|([^\]]*))?\]")


def load(name: str) -> tuple[pd.DataFrame, Units]:
    """Return the sentences and units of a file in the French format, such as `sample`."""
    return parse(read(name))


def read(name: str) -> str:
    """Return one of the files."""
    return files(__package__).joinpath(f"{name}.txt").read_text("utf-8")


def blocks(marked_up: str) -> list[list[str]]:
    """Return the lines of each text; the first is `split source`. Whatever comes before any text is a comment."""
    return [block.strip().splitlines() for block in f"\n{marked_up}".split("\n= ")[1:]]


def plain(line: str) -> str:
    """Return a line of either language without its marks."""
    return _MARKED.sub(r"\1", line)


def contents(names: Iterable[str]) -> dict[str, str | None]:
    """Return the texts and marks of some files, for a run's identity. Comments and line endings do not count."""
    return {name: json.dumps(blocks(read(name))) for name in names}


def near_copies(lang: str) -> dict[str, str]:
    """Return each challenge sentence that is worded much like one for training, with that one, closest first."""

    def words(names: Iterable[str]) -> dict[str, set[str]]:
        sentences = (plain(line) for name in names for _, *lines in blocks(read(name)) for line in lines)
        return {sentence: set(re.findall(r"\w+", sentence.casefold())) or {sentence} for sentence in sentences}

    seen, found = words(SUPPLEMENTS[lang] + EVERYDAY[lang]), []
    for sentence, own in words([CHALLENGE[lang]]).items():
        shares = ((len(own & its) / len(own | its), other) for other, its in seen.items() if not own.isdisjoint(its))
        found.append((*max(shares, default=(0.0, "")), sentence))
    return {sentence: other for share, other, sentence in sorted(found, reverse=True) if share >= NEAR_COPY}


def parse(marked_up: str) -> tuple[pd.DataFrame, Units]:
    """Read texts in the French format."""
    texts = sorted(blocks(marked_up), key=lambda lines: SPLITS.index(lines[0].split()[0]))
    rows: list[tuple[str, int, str]] = []
    records, sources = [], {}
    for text_id, (heading, *lines) in enumerate(texts):
        split, sources[text_id] = heading.split()
        sentences = {row: plain(line) for row, line in enumerate(lines, len(rows))}
        rows += [(split, text_id, sentence) for sentence in sentences.values()]
        for row, line in zip(sentences, lines, strict=True):
            for unit in _UNIT.finditer(line):
                words, mode, categories, who = unit.groups()
                start = len(plain(line[: unit.start()]))
                place = Place(row, start, start + len(words))
                named = tuple(canonical(name) for name in categories.split() if name != "denied")
                mode, denied = canonical(mode) if mode else None, "denied" in categories.split()
                records.append(Record(*place, mode, named, _who(who, place, sentences), denied))
    units = Units(records, sources)
    table = pd.DataFrame(rows, columns=["split", "text_id", "sentence"])
    table = table.join(units.sentence_labels(table))
    return join_splits({split: table[table["split"] == split] for split in SPLITS}), units


def _who(name: str | None, unit: Place, sentences: dict[int, str]) -> Place | str | None:
    """Find the occurrence of `name` nearest to the unit: in its sentence, else the one before, else the one after."""
    if not name or name in ("writer", "doxa"):
        return name or None
    for row, towards in [(unit.row, unit.start), (unit.row - 1, 10**6), (unit.row + 1, 0)]:
        if found := [match.span() for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", sentences.get(row, ""))]:
            return Place(row, *min(found, key=lambda span: min(abs(edge - towards) for edge in span)))
    raise EmoError(f"The experiencer {name!r} is not in or beside the sentence {sentences[unit.row]!r}.")
