"""A table as LaTeX that compiles alone, or through `\\input` in a document with any packages or none."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

# Sizes are in characters and lines. What exceeds a page is cut into blocks, each with its headings.
PAGE_WIDTH, PAGE_LINES, COLUMN_WIDTH, LONGEST_CELL = 120, 45, 36, 600

_OPENING = r"""% Compile this file alone, or \input it. It uses booktabs and graphicx if your document has them.
\expandafter\ifx\csname @nodocument\endcsname\relax\def\emoend{}\else
\documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{booktabs,graphicx}\pagestyle{empty}
\def\emoend{\end{document}}\begin{document}\fi
\begingroup\setlength{\tabcolsep}{4pt}
\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}\providecommand{\bottomrule}{\hline}
\providecommand{\resizebox}[3]{#3}
"""
_FITTED = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\footnotesize%"
_SIGNS = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # at the start of a row, LaTeX would read an option of the row before
    **{sign: sign for sign in "ßæÆœŒøØłŁ¡¿£€§°±×·–—‘’“”…"},
    **{sign: rf"\UseTextSymbol{{T1}}{{\{name}}}" for sign, name in (("«", "guillemotleft"), ("»", "guillemotright"))},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
    "≤": r"$\leq$", "≥": r"$\geq$", "≈": r"$\approx$", "≠": r"$\neq$", "→": r"$\to$", "←": r"$\gets$", "−": "$-$",
    "α": r"$\alpha$", "β": r"$\beta$", "κ": r"$\kappa$", "ρ": r"$\rho$", "Δ": r"$\Delta$",
    '"': "''", "`": "{`}",
}  # fmt: skip
_ACCENTS = {
    unicodedata.lookup(f"COMBINING {name}"): command
    for name, command in {
        "GRAVE ACCENT": "`", "ACUTE ACCENT": "'", "CIRCUMFLEX ACCENT": "^", "TILDE": "~", "MACRON": "=", "BREVE": "u",
        "DOT ABOVE": ".", "DIAERESIS": '"', "RING ABOVE": "r", "DOUBLE ACUTE ACCENT": "H", "CARON": "v", "CEDILLA": "c",
    }.items()
}  # fmt: skip
_NUMBER = re.compile(r"[-+–\d.,%\[\] ]*")


def escape(text: str) -> str:
    """Write any text for pdfLaTeX. A character that it has no glyph for, such as an emoji, becomes its code point."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    text = text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"
    pieces = re.split(r"(?<=\S{8})(\S{8})(?=\S{8})", text)  # so that a very long word can be broken
    written = ("".join(map(_character, piece)) for piece in pieces if piece)
    return re.sub("-(?=-)", "-{}", r"\allowbreak{}".join(written))


def _character(sign: str) -> str:
    if sign in _SIGNS or " " <= sign <= "~":
        return _SIGNS.get(sign, sign)
    letter, *marks = list(unicodedata.normalize("NFD", sign))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return sign if sign <= "ÿ" else f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return rf"{{[}}U+{ord(sign):04X}{{]}}\allowbreak{{}}"


def _length(text: str) -> int:
    """Estimate the printed length: a code point takes ten places."""
    return sum(1 if sign <= "ſ" or sign in _SIGNS else 10 for sign in text[:LONGEST_CELL])


def table(heads: Sequence[Sequence[str]], rows: Sequence[Sequence[str]], stubs: int, title: str) -> str:
    """Return a whole file. `heads` has a row per level of heading; the first `stubs` columns name the rows."""
    longest = [max(map(_length, column)) for column in zip(heads[-1], *rows, strict=True)]
    widths = [min(length, COLUMN_WIDTH) for length in longest]
    kinds = [
        rf"p{{{COLUMN_WIDTH / 2}em}}"
        if length > COLUMN_WIDTH
        else "lr"[i >= stubs and all(_NUMBER.fullmatch(row[i]) for row in rows)]
        for i, length in enumerate(longest)
    ]
    blocks = []
    room = PAGE_WIDTH - sum(width + 2 for width in widths[:stubs])
    for some in _fill(((i, widths[i] + 2) for i in range(stubs, len(widths))), room):
        columns = [*range(stubs), *some]
        heights = (max((math.ceil(_length(row[i]) / COLUMN_WIDTH) for i in columns), default=1) for row in rows)
        for page in _fill(((i, max(height, 1)) for i, height in enumerate(heights)), PAGE_LINES):
            head, body = ([[row[i] for i in columns] for row in part] for part in (heads, [rows[i] for i in page]))
            blocks.append(_tabular(head, body, [kinds[i] for i in columns]))
    caption = escape(title)
    if len(blocks) == 1:
        content = f"\\begin{{table}}[htbp]\\centering\n\\caption{{{caption}}}\\smallskip\n{blocks[0]}\n\\end{{table}}"
    else:  # not floats: LaTeX holds only a few dozen
        content = "\n".join(
            f"\\begin{{center}}\\parbox{{\\linewidth}}{{\\centering {caption} ({i}/{len(blocks)})\\par\\smallskip\n"
            f"{block}}}\\end{{center}}"
            for i, block in enumerate(blocks, 1)
        )
    return f"{_OPENING}{content}\n\\endgroup\\emoend\n"


def _fill(sizes: Iterable[tuple[int, int]], room: int) -> Iterator[list[int]]:
    """Group items in order, as many as fit in `room`, and one at least."""
    group: list[int] = []
    used = 0
    for item, size in sizes:
        if group and used + size > room:
            yield group
            group, used = [], 0
        group.append(item)
        used += size
    yield group


def _tabular(heads: list[list[str]], rows: list[list[str]], kinds: list[str]) -> str:
    def line(cells: Iterable[str]) -> str:
        written = (rf"\raggedright {c}" if k[0] == "p" else c for c, k in zip(map(escape, cells), kinds, strict=True))
        return " & ".join(written) + r" \tabularnewline"

    lines = [_FITTED, rf"\begin{{tabular}}{{{''.join(kinds) or 'l'}}}", r"\toprule"]
    for level in range(1, len(heads)):  # an upper heading spans the columns that share it and all above it
        spans = groupby(zip(*heads[:level], strict=True))
        cells = (rf"\multicolumn{{{len(list(same))}}}{{c}}{{{escape(key[-1])}}}" for key, same in spans)
        lines.append(" & ".join(cells) + r" \tabularnewline")
    return "\n".join([*lines, line(heads[-1]), r"\midrule", *map(line, rows), r"\bottomrule", r"\end{tabular}}"])
