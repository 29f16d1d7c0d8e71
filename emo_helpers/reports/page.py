"""One self-contained HTML page: for each text, its profile, arc, characters and highlighted words."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from emo_helpers.document import Document
from emo_helpers.reports import display
from emo_helpers.reports.complexity import Profile
from emo_helpers.reports.writers import Results

MOST_CHARACTERS = 25
_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Emotions</title><style>
body{font-family:sans-serif;color:#111;background:#fff;max-width:58em;margin:1em auto;padding:0 1em;
overflow-wrap:anywhere}
h2{border-top:2px solid #111;padding-top:.6em;margin-top:1.6em}h3{margin:1.2em 0 .3em}h4{margin:.8em 0 0}
table{border-collapse:collapse}
td,th{border-bottom:1px solid #ccc;padding:.25em .7em;text-align:left;overflow-wrap:normal}
.wide{overflow-x:auto}.note{color:#555;font-size:.85em}svg{width:100%;max-width:45em;font-size:12px}
</style></head><body><h1>Emotions</h1>
<p class="note">Labelled by a model, which makes mistakes. These measures compare texts; they give no reading age.</p>
"""
_SERIES = {  # told apart by line and marker as well as by colour
    "emotional": ("#111", "none", "●"),
    "positive": ("#0072B2", "7 4", "▲"),
    "negative": ("#D55E00", "2 3", "▼"),
}


def page(results: Results) -> Iterator[str]:
    """Yield the page in pieces. The rows of a sheet are only highlighted."""
    yield _HEAD
    file = None
    for item, document in results:
        if item.file != file:
            yield f"<h2>{escape(item.file)}</h2>\n" + (display.legend(document.lang) if item.sheet else "")
            file = item.file
        if item.sheet:
            yield f"<h4>{escape(item.id)}</h4>{display.to_html(document, with_legend=False)}\n"
        else:
            yield section(document)
    yield "</body></html>\n"


def section(document: Document) -> str:
    """Return one text's part of the page."""
    return f"{_profile(document.profile())}<h3>Text</h3>{display.to_html(document)}\n"


def _profile(profile: Profile) -> str:
    """Return the measures, the arc, the character table and the hard passages."""
    measures = [
        ("density", profile.density, f"of its {profile.sentences:,} sentences are emotional"),
        ("indirect modes", profile.indirect, "of the sentences with a mode show or suggest an emotion"),
        ("complex emotions", profile.complex, "of the sentences with a type have a complex one, such as pride"),
    ]
    shares = [(name, f"{value:.0%}", words) for name, value, words in measures if value is not None]
    parts = ["<h3>Profile</h3>", _table([], [*shares, ("variety", profile.variety, "different emotions")])]
    if len(profile.arc) > 1:
        parts += ["<h3>Arc</h3>", _arc(profile)]
    if profile.characters:
        shown = dict(list(profile.characters.items())[:MOST_CHARACTERS])
        emotions = [name for name in display.COLOURS if any(name in row for row in shown.values())]
        body = ([who, *(row.get(name, "") for name in emotions)] for who, row in shown.items())
        note = f"{len(shown)} of {len(profile.characters)} mentions. A pronoun is not traced to a name."
        parts += ["<h3>Who feels what</h3>", _table(["who", *emotions], body), f'<p class="note">{note}</p>']
    if profile.passages:
        passages = ([one.text, one.category, one.mode] for one in profile.passages)
        parts += ["<h3>Likeliest to be missed by a child</h3>", _table(["sentence", "emotion", "mode"], passages)]
    return "".join(parts)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join("<tr>" + "".join(f"<td>{escape(str(cell))}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<div class="wide"><table>{f"<tr>{head}</tr>" if head else ""}{body}</table></div>'


def _arc(profile: Profile) -> str:
    xs = [55 + 600 * i / (len(profile.arc) - 1) for i in range(len(profile.arc))]
    parts = [
        f'<path d="M45 {170 - 1.4 * level}H665" stroke="#ccc"/><text x="5" y="{174 - 1.4 * level}">{level}%</text>'
        for level in (0, 50, 100)
    ]
    parts.append('<text x="45" y="192">start</text><text x="665" y="192" text-anchor="end">end of the text</text>')
    for place, (name, (colour, dashes, marker)) in enumerate(_SERIES.items()):
        points = [(round(x), round(170 - 140 * getattr(part, name))) for x, part in zip(xs, profile.arc, strict=True)]
        line = " ".join(f"{x},{y}" for x, y in points)
        marks = "".join(f'<text x="{x}" y="{y + 4}" text-anchor="middle">{marker}</text>' for x, y in points)
        parts.append(
            f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"/>'
            f'<g fill="{colour}">{marks}<text x="{45 + 110 * place}" y="14">{marker} {name}</text></g>'
        )
    label = "Share of emotional, positive and negative sentences along the text"
    return f'<svg viewBox="0 0 680 200" role="img" aria-label="{label}">{"".join(parts)}</svg>'
