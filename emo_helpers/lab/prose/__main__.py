"""Annotate the corpora of real prose, and store the predictions that notebooks 09 and 12 score."""

import argparse
import sys

from emo_helpers.annotator import folder as folders
from emo_helpers.errors import EmoError
from emo_helpers.lab.prose import corpora, scoring, stored
from emo_helpers.lab.workspace import Workspace


def main(argv: list[str] | None = None) -> None:
    """Run the command. Runs go to the reader's own store or, with EMO_PUBLISH=1, to results/runs."""
    parser = argparse.ArgumentParser(stored.COMMAND, description=__doc__)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--baseline", action="store_true", help="train the TF-IDF baseline, not run the bundled models")
    which.add_argument("--model", nargs=2, metavar=("NAME", "FOLDER"), help="run a model folder, and name its rows")
    parser.add_argument("--corpus", action="append", choices=corpora.names(), help="only this one; may be repeated")
    parser.add_argument("--split", choices=["validation", "test"], help="run a model on this split only")
    given = parser.parse_args(argv)
    name, model = given.model or (stored.BUNDLED, None)
    if model and name in (stored.BUNDLED, stored.TFIDF):
        parser.error(f"the name {name} is taken")
    lab, names = Workspace(), given.corpus or corpora.names(folders.load(model).lang if model else None)
    if given.baseline:
        for corpus_name in names:
            stored.keep_baseline(lab, corpus_name)
        return
    for split in [given.split] if given.split else ["validation", "test"]:
        scores = {}
        for corpus in stored.available(lab, names, split).values():
            run = stored.keep_model(lab, name, model or corpus.about.lang, corpus)
            scores[corpus.name] = scoring.score(corpus, run.details)
        print(f"{name}, on {split}:\n{scoring.table(scores).to_string()}")


if __name__ == "__main__":
    try:
        main()
    except EmoError as error:
        sys.exit(str(error))
