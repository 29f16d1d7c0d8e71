"""What an annotator says of a corpus's rows, through its public interface."""

import json
import warnings
from collections.abc import Sequence

import pandas as pd

from emo_helpers.annotator import splitting
from emo_helpers.annotator.language import LanguageWarning
from emo_helpers.annotator.pipeline import Annotator
from emo_helpers.annotator.source import Source
from emo_helpers.document import Document
from emo_helpers.errors import EmoError
from emo_helpers.lab.data.marked import Marked
from emo_helpers.lab.progress import progress
from emo_helpers.lab.prose.corpora import Corpus
from emo_helpers.lab.runs import Outcome


def source(marked: Marked, lang: str) -> Source:
    """Keep the corpus's own sentences, and add those of the unlabelled text around them, which is read as context."""
    text, first, last = marked.text, marked.sentences[0][0], marked.sentences[-1][1]
    after = [(start + last, end + last) for start, end in splitting.split(text[last:], lang)]
    return Source(text, [*splitting.split(text[:first], lang), *marked.sentences, *after])


def predict(annotator: Annotator, corpus: Corpus) -> Outcome:
    """Annotate each text of a corpus, and return `of_documents`."""
    if annotator.lang != corpus.about.lang:
        raise EmoError(f"{corpus.name} is in {corpus.about.lang!r}, and this model is for {annotator.lang!r}.")
    sources = (source(text.marked, annotator.lang) for text in progress(corpus.texts, corpus.name))
    with warnings.catch_warnings(action="ignore", category=LanguageWarning):
        return of_documents(corpus, list(annotator.pipe(sources)))


def of_documents(corpus: Corpus, documents: Sequence[Document]) -> Outcome:
    """Give each row the highest scores of its sentences and, as details, all their `labels` and `units`.

    A unit is its start, its end and whether it is denied. They are kept only where the corpus marks them too.
    """
    labels, scores, details = ["emotional", *corpus.about.categories, *corpus.about.merged], [], []
    for text, document in zip(corpus.texts, documents, strict=True):
        for (start, end), _ in text.marked.ratings:
            inside = [one for one in document.sentences if one.start < end and start < one.end]
            on = {name for one in inside if one.emotional for name in ("emotional", *one.categories)}
            scores.append([max((one.scores[label] for one in inside), default=0) for label in labels])
            details.append({"labels": " ".join(label for label in labels if label in on)})
            if text.marked.units is not None:
                units = [(unit.start, unit.end, unit.denied) for unit in document.units if start <= unit.start < end]
                details[-1]["units"] = json.dumps(units)
    return Outcome(pd.DataFrame(scores, columns=labels), details=pd.DataFrame(details))
