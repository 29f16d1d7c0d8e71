"""PDNC (Vishnubhotla, Hammond and Hirst 2022): whole English novels with every speaker. For measuring only."""

import csv
from ast import literal_eval
from io import StringIO

from emo_helpers.lab.data import public
from emo_helpers.lab.data.works import Quotation, Work

ARCHIVE = "pdnc"

_FILES = ("novel_text.txt", "character_info.csv", "quotation_info.csv")


def load(split: str) -> list[Work]:
    """Return the novels of "validation" or "test". They have quotations and names, and no mentions."""
    files = {(file.work, file.path.rpartition("/")[2]): file for file in public.listed(ARCHIVE, split)}
    novels = dict.fromkeys(work for work, _ in files)
    return [parse(work, *(public.parsed(files[work, name], bytes.decode) for name in _FILES)) for work in novels]


def parse(name: str, text: str, characters: str, speech: str) -> Work:
    """Read a novel from its three files. A speaker whose name starts with an underscore is unknown."""
    people = [row for row in csv.DictReader(StringIO(characters)) if not row["Main Name"].startswith("_")]
    names = [tuple(dict.fromkeys([row["Main Name"], *sorted(literal_eval(row["Aliases"]))])) for row in people]
    chains = {alias: chain for chain, known in enumerate(names) for alias in known}  # some speakers go by an alias
    chains |= {known[0]: chain for chain, known in enumerate(names)}
    quotations = [
        Quotation(tuple((start, end) for start, end in literal_eval(row["quoteByteSpans"])), chains.get(row["speaker"]))
        for row in csv.DictReader(StringIO(speech))
    ]
    return Work(name, "en", text, [], [], sorted(quotations, key=lambda quotation: quotation.parts), names)
