"""Draw a story's characters: where each is mentioned, speaks and feels."""

from bisect import bisect_left
from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure

from emo_helpers.document import Document
from emo_helpers.lab.report import plots
from emo_helpers.labels import POLARITIES
from emo_helpers.reports import who
from emo_helpers.reports.display import COLOURS

MOST = 8
SHORT = 45  # sentences of a text that has room to write each emotion beside its mark
_SHAPES = dict.fromkeys(POLARITIES["positive"], "^") | dict.fromkeys(POLARITIES["negative"], "v")


def timeline(document: Document) -> Figure:
    """Draw a line for each of the main characters who speak or feel, with the sentences from left to right."""
    ends, speakers = [sentence.end for sentence in document.sentences], who.speakers(document)
    voices, is_short = {name for names in speakers for name in names}, len(ends) <= SHORT
    cast = [character for character in document.characters if character.feelings or character.name in voices][:MOST]
    figure, (axes,) = plots.panels(size=(10, 1.5 + 0.75 * len(cast)))
    places = defaultdict(list)
    for row, character in enumerate(cast):
        speaking = [number for number, names in enumerate(speakers) if character.name in names]
        axes.barh(row, 1, 0.3, np.subtract(speaking, 0.5), color="0.87", lw=0, label="speaks" if speaking else None)
        mentioned = sorted({bisect_left(ends, end) for _, end in character.mentions})
        axes.plot(mentioned, [row] * len(mentioned), "o", color="0.4", ms=2.5, label="is mentioned")
        felt: dict[int, list[str]] = defaultdict(list)
        for feeling in character.feelings:
            places[feeling.emotion].append((feeling.sentence + 0.3 * len(felt[feeling.sentence]), row))
            felt[feeling.sentence].append(feeling.emotion)
        for i, (sentence, emotions) in enumerate(felt.items() if is_short else ()):
            height, side = (row + 0.2, "top") if i % 2 else (row - 0.18, "bottom")
            axes.text(sentence, height, ", ".join(emotions), ha="center", va=side, size=9)
    for emotion, colour in COLOURS.items():
        if places[emotion]:
            marks = np.transpose(places[emotion])
            label, size = (f"_{emotion}", 12) if is_short else (emotion, 5)  # an underscore keeps it out of the legend
            axes.plot(*marks, _SHAPES.get(emotion, "D"), label=label, color=colour, mec="0.2", mew=0.6, ms=size)
    axes.set_yticks(range(len(cast)), [character.name for character in cast], size=11)
    axes.set(xlabel="sentence", xlim=(-1, len(ends) + 0.5), ylim=(max(len(cast), 1) - 0.45, -0.55))
    axes.grid(False, axis="x")
    if cast:
        plots.legend_below(figure, 7)
    return figure
