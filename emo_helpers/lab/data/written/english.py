"""Model-written, model-labelled English texts. docs/data.md gives their format."""

import re
from collections.abc import Container
from dataclasses import replace

from numpy.random import RandomState

from emo_helpers.annotator.splitting import Span
from emo_helpers.errors import EmoError
from emo_helpers.lab.data import written
from emo_helpers.lab.data.events import Person, Text
from emo_helpers.lab.data.sentences import SPLITS
from emo_helpers.labels import EMOTIONS, FEELINGS, NO_EMOTION

_MARK = re.compile(r"\[([^|\]]*)\|([\w |]+)\]")
_JOINS = (", but ", ", while ", ", and ", " and ", " but ", "; ", ", whereas ", " as ", ", though ", ", yet ")


def load(name: str) -> list[Text]:
    """Return the texts of `sample`, `supplement` or `challenge`."""
    return parse(written.read(f"en-{name}"))


def challenge() -> list[Text]:
    """Return the challenge texts that hold no near-copy of the supplement: each alone, then joined into documents."""
    copies = written.near_copies("en")
    alone = [text for text in load("challenge") if not any(sentence in text.text for sentence in copies)]
    return [*alone, *documents("challenge", size=20, without=copies)]


def documents(name: str, size: int, without: Container[str] = ()) -> list[Text]:
    """Shuffle each split's texts and join them, `size` to a document.

    A headline has no full stop, and is left out. So is a text that has one of the sentences in `without`.
    """
    texts = [
        lines
        for lines in written.blocks(written.read(f"en-{name}"))
        if lines[-1].endswith((".", "!", "?", '"')) and not any(written.plain(line) in without for line in lines)
    ]
    marked_up = ""
    for split in SPLITS:
        some = ["\n".join(lines) for heading, *lines in texts if heading.startswith(split)]
        RandomState(0).shuffle(some)
        marked_up += "".join(
            f"\n= {split} document\n" + "\n".join(some[i : i + size]) for i in range(0, len(some), size)
        )
    return [replace(text, id=f"document {text.id}") for text in parse(marked_up)]


def paired(count: int = 500) -> list[Text]:
    """Join short sentences of the supplement two by two, so that each feeling must be tied to its own person."""
    short = [
        lines[1].rstrip(".")
        for lines in written.blocks(written.read("en-supplement"))
        if len(lines) == 2
        and lines[1].endswith(".")
        and len(_MARK.findall(lines[1])) <= 1
        and len(lines[1].split()) <= 12
    ]
    random = RandomState(0)
    pairs = (random.choice(short, 2, replace=False) for _ in range(count))
    return parse("".join(f"\n= train paired\n{one}{random.choice(_JOINS)}{other}." for one, other in pairs))


def parse(marked_up: str) -> list[Text]:
    """Read English texts. They are rated for appraisals only if some mark gives any."""
    rated = FEELINGS if any("|" in mark[2] for mark in _MARK.finditer(marked_up)) else EMOTIONS
    texts = []
    for number, (heading, *lines) in enumerate(written.blocks(marked_up)):
        text, people = "", []
        writer: dict[Span, frozenset[str]] = {}
        for line in lines:
            for mark in _MARK.finditer(line):
                labels = frozenset(NO_EMOTION if word == "none" else word for word in re.findall(r"\w+", mark[2]))
                if unknown := labels.difference(FEELINGS):
                    raise EmoError(f"Unknown label {min(unknown)!r} in {line!r}.")
                if mark[1]:
                    start = len(text) + len(written.plain(line[: mark.start()]))
                    people.append(Person((start, start + len(mark[1])), labels))
                else:
                    span = (len(text), len(text) + len(written.plain(line)))
                    writer[span] = labels | writer.get(span, frozenset())
            text += written.plain(line) + " "
        if writer:
            people.append(Person(None, frozenset().union(*writer.values())))
        split, source = heading.split()
        texts.append(Text(str(number), split, source, text[:-1], people, rated, writer_at=writer))
    return texts
