"""Read files that are typed as text: plain text, Markdown and CoNLL-U."""

import re
from itertools import pairwise

from emo_helpers.errors import EmoError
from emo_helpers.labels import fold
from emo_helpers.readers.prose import Block, Heading, Prose
from emo_helpers.readers.unpacking import decode

_NUMBER_WORD = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|twenty"
    "|thirty|forty|fifty|first|second|third|fifth|eighth|ninth|twelfth|last|premi[eè]re?|dernier|un|deux|trois|quatre"
    "|cinq|sept|huit|neuf|dix|onze|douze|treize|quatorze|quinze|seize|vingt|trente|quarante|cinquante"
    r"|\w{2,8}i[eè]me"
)
_NUMBER = rf"(?:\d{{1,3}}|[IVXLC]{{1,9}}|(?i:(?:{_NUMBER_WORD})(?:th)?(?:[- ](?:et[- ])?(?:{_NUMBER_WORD}))?))(?i:er)?"
# A title follows the number after a mark, or opens with a capital: "Chapter 4 was the hardest." is a sentence.
_CHAPTER = re.compile(
    r"(?<![^\r\n])[ \t]*+(?P<title>"
    rf"(?P<name>(?:Chap(?:ter|itre)|CHAP(?:TER|ITRE|\.))[ \xa0]+(?i:the )?{_NUMBER}|[EÉ](?i:pilogue)|P(?i:rologue))\b"
    r"(?:[ \xa0]*+[-.:–—][^\r\n]{0,150}|[ \t]++[A-ZÀ-Ý«“][^\r\n]{0,150})?"
    r"|(?P<numeral>[IVXL]{1,8})(?:\.|(?:\.| ?[-–—]+) ?[A-ZÀ-Ý][^\r\n]{0,70}(?=\r?\n[ \t]*\r?\n))?)[ \t]*+(?![^\r\n])"
)
_BLANK_LINE_BEFORE = re.compile(r"(?:\A|\n[ \t]*\r?\n|\r\r)\s*\Z")
_ENTRY = 150  # characters: less lies between two entries of a table of contents, and more in a chapter
_SETTINGS = "title|titre|author|auteur|date|lang|language|tags|layout|description|category|slug"
# Settings, not lines of dialogue between two rules: the first key is a usual one, or is in lower case with no sentence.
_FRONT_MATTER = re.compile(
    rf"(?s)\A---[ \t]*\n(?=(?i:{_SETTINGS}):|[a-z_][\w-]*:(?![^\n]*[.!?…]\n)).*?\n(?:---|\.\.\.)[ \t]*\n"
)


def text(data: bytes) -> Prose:
    """Return a file as it is, so that offsets index it."""
    whole = decode(data)
    return Prose.whole(whole, _headings(whole))


def _headings(whole: str) -> list[Heading]:
    """Find lines such as "CHAPTER IV", less those of a table of contents: close together, and met again later."""
    found = list(_CHAPTER.finditer(whole))
    lines = [line for line in found if line["name"]]
    if not any(line["name"][0] == "C" for line in lines):  # else a numeral alone marks a section of a chapter
        apart = [line for line in found if _BLANK_LINE_BEFORE.search(whole[max(line.start() - 200, 0) : line.start()])]
        if {"I", "II"} <= {line["numeral"] for line in apart}:
            lines = apart
    names = [fold(line["name"] or line["numeral"]) for line in lines]
    last = {name: i for i, name in enumerate(names)}
    gaps = [_ENTRY, *(below.start() - above.end() for above, below in pairwise(lines)), _ENTRY]
    return [
        (line.start("title"), line["title"])
        for i, line in enumerate(lines)
        if last[names[i]] == i or min(gaps[i : i + 2]) >= _ENTRY
    ]


def markdown(data: bytes) -> Prose:
    """Return the prose, without its markup, fenced code, link addresses and front matter."""
    from markdown_it import MarkdownIt

    source, cut = _FRONT_MATTER.subn("", re.sub(r"\r\n?", "\n", decode(data)))
    tokens = MarkdownIt("js-default").disable("code").parse(source)  # in a story, an indented paragraph is prose
    blocks = []
    for opening, token in pairwise(tokens):
        words = "".join("\n" if "break" in part.type else part.content for part in token.children or ())
        blocks.append(Block(words, words if opening.type == "heading_open" else ""))
    left = {"its front matter is not read": cut, "fenced code is not read": any(one.type == "fence" for one in tokens)}
    return Prose.of(blocks, [notice for notice, found in left.items() if found])


def conllu(data: bytes) -> Prose:
    """Return a treebank's sentences as they were written, a paragraph each."""
    sentences = re.findall(r"(?<![^\r\n])#\s?text\s?=([^\r\n]*)", decode(data))
    if data.strip() and not sentences:
        raise EmoError("it has no `# text =` line, which is where CoNLL-U keeps a sentence as it was written.")
    return Prose.of(map(Block, sentences))
