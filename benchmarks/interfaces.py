"""Every interface, from process start to exit, on small and large inputs."""

import argparse
import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.common import ROWS, SHORT, measure, store

BOOK_SENTENCES = 3_000
# The scripts read a JSON list of texts. spaCy's time includes its import and its own tokenising.
READ = "import json, sys, emo_helpers as emo; texts = json.load(open(sys.argv[1], encoding='utf-8'))\n"
BLANK = "import spacy; nlp = spacy.blank('fr'); nlp.max_length = 10**8\n"
SCRIPTS = {
    "pipe": READ + "for doc in emo.load('fr').pipe(texts): pass",
    "spaCy": READ + BLANK + "nlp.add_pipe('emo')\nfor doc in nlp.pipe(texts): pass",
    "spaCy alone": READ + BLANK + "for doc in nlp.pipe(texts): pass",
}
FORMATS = ("table", "jsonl", "csv", "xlsx", "html")
# Each interface is timed on one sentence, and on the long input that is usual for it.
USUAL = {
    "a book": ["pipe", "spaCy", "spaCy alone", "annotate, table", "annotate, jsonl", "annotate, html", "profile"],
    "1,000 rows": ["train"],
    "10,000 rows": ["spaCy", "spaCy alone", "annotate, csv", "annotate, xlsx", "annotate, html", "evaluate", "train"],
}
TENFOLD = {
    "ten books in one": ["pipe"],
    "ten books in a folder": ["annotate, xlsx"],
    "100,000 rows": ["annotate, xlsx"],
}
Job = tuple[str, str, list[str | Path]]


def write_inputs(folder: Path) -> None:
    """Make a book of the corpus's first sentences, and rows of its shortest ones, repeated."""
    from emo_helpers.lab.data import emotexttokids
    from emo_helpers.labels import LABELS

    corpus = emotexttokids.load()
    book = "\n\n".join(" ".join(text) for _, text in corpus.head(BOOK_SENTENCES).groupby("text_id")["sentence"])
    texts = {"one sentence": ["Léa sanglote."], "a book": [book], "ten books in one": ["\n\n".join([book] * 10)]}
    for name, (text,) in texts.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    (folder / "ten books in a folder").mkdir()
    for number in range(10):
        shutil.copy(folder / "a book.txt", folder / "ten books in a folder" / f"{number}.txt")
    texts["ten books in a folder"] = [book] * 10
    short = corpus[corpus["sentence"].str.len().between(*SHORT)]
    for size in (ROWS // 10, ROWS, 10 * ROWS):
        rows = (corpus if size < ROWS else short).sample(size, replace=True, random_state=0)
        rows[list(LABELS)].astype(int).assign(text=rows["sentence"]).to_csv(folder / f"{size:,} rows.csv", index=False)
        texts[f"{size:,} rows"] = list(rows["sentence"])
    for name, some in texts.items():
        (folder / f"{name}.json").write_text(json.dumps(some), encoding="utf-8")


def jobs(folder: Path) -> Iterator[Job]:
    """Yield each interface, input and command."""
    emo = Path(sys.executable).with_name("emo")
    inputs = {"one sentence": ".txt", "a book": ".txt", "1,000 rows": ".csv", "10,000 rows": ".csv"}
    inputs |= {"ten books in one": ".txt", "ten books in a folder": "", "100,000 rows": ".csv"}
    for name, suffix in inputs.items():
        given = folder / f"{name}{suffix}"
        for interface, script in SCRIPTS.items():
            yield interface, name, [sys.executable, "-W", "ignore", "-c", script, folder / f"{name}.json"]
        for form in FORMATS:
            yield f"annotate, {form}", name, [emo, "annotate", given, "--format", form, "-o", folder / "output"]
        yield "profile", name, [emo, "profile", given]
        if suffix == ".csv":
            yield "evaluate", name, [emo, "evaluate", given]
            yield "train", name, [emo, "train", given, "-o", folder / f"model of {name}"]


def main() -> None:
    """Time the jobs, and store a row for each."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenfold", action="store_true", help="time inputs ten times as large instead")
    parser.add_argument("--all", action="store_true", help="time every interface on every input: over an hour")
    options = parser.parse_args()
    chosen = TENFOLD if options.tenfold else USUAL
    rows = []
    with TemporaryDirectory() as scratch:
        # In a process of its own: on Linux, a child's peak memory starts from its parent's.
        measure([sys.executable, "-c", f"from benchmarks.interfaces import *; write_inputs(Path({scratch!r}))"])
        for interface, name, command in jobs(Path(scratch)):
            if options.all or interface in chosen.get(name, ()) or (name == "one sentence" and chosen is USUAL):
                seconds, memory = measure(command)
                rows.append(
                    {"input": name, "interface": interface, "seconds": round(seconds, 1), "peak MB": round(memory)}
                )
                print(rows[-1], file=sys.stderr, flush=True)
    store(pd.DataFrame(rows), "tenfold" if options.tenfold else "interfaces")


if __name__ == "__main__":
    main()
