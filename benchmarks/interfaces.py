"""Every interface, from process start to exit, on small and large inputs."""

import argparse
import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.common import measure, store

ROWS, BOOK_SENTENCES = 10_000, 3_000
# The scripts read a JSON list of texts. spaCy's time includes its import and its own tokenising.
READ = "import json, sys, emo_helpers as emo; texts = json.load(open(sys.argv[1], encoding='utf-8'))\n"
BLANK = "import spacy; nlp = spacy.blank('fr'); nlp.max_length = 10**8\n"
SCRIPTS = {
    "pipe": READ + "for doc in emo.load('fr').pipe(texts): pass",
    "spaCy": READ + BLANK + "nlp.add_pipe('emo')\nfor doc in nlp.pipe(texts): pass",
    "spaCy alone": READ + BLANK + "for doc in nlp.pipe(texts): pass",
}
FORMATS = ("table", "jsonl", "csv", "xlsx", "html")
# At ten times the size, by default: the API, the heaviest format, and a folder.
TENFOLD = {
    ("pipe", "ten books in one"),
    ("annotate, xlsx", "ten books in a folder"),
    ("annotate, xlsx", "100,000 rows"),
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
    short = corpus[corpus["sentence"].str.len().between(10, 45)]
    for size in (ROWS // 10, ROWS, 10 * ROWS):
        rows = (corpus if size < ROWS else short).sample(size, replace=True, random_state=0)
        rows[list(LABELS)].astype(int).assign(text=rows["sentence"]).to_csv(folder / f"{size:,} rows.csv", index=False)
        texts[f"{size:,} rows"] = list(rows["sentence"])
    for name, some in texts.items():
        (folder / f"{name}.json").write_text(json.dumps(some), encoding="utf-8")


def jobs(folder: Path) -> Iterator[Job]:
    """Yield each interface, input and command."""
    emo = Path(sys.executable).with_name("emo")
    inputs = {"one sentence": ".txt", "a book": ".txt", "10,000 rows": ".csv"}
    inputs |= {"ten books in one": ".txt", "ten books in a folder": "", "100,000 rows": ".csv"}
    yield "train", "1,000 rows", [emo, "train", folder / "1,000 rows.csv", "-o", folder / "model"]
    for name, suffix in inputs.items():
        given = folder / f"{name}{suffix}"
        for interface, script in SCRIPTS.items():
            yield interface, name, [sys.executable, "-W", "ignore", "-c", script, folder / f"{name}.json"]
        for form in FORMATS:
            yield f"annotate, {form}", name, [emo, "annotate", given, "--format", form, "-o", folder / "output"]
        if suffix == ".csv":
            yield "evaluate", name, [emo, "evaluate", given]
            yield "train", name, [emo, "train", given, "-o", folder / f"model of {name}"]


def main() -> None:
    """Time the jobs, and store a row for each."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every interface on the tenfold inputs too: about an hour")
    everything = parser.parse_args().all
    rows = []
    with TemporaryDirectory() as scratch:
        # In a process of its own: on Linux, a child's peak memory starts from its parent's.
        measure([sys.executable, "-c", f"from benchmarks.interfaces import *; write_inputs(Path({scratch!r}))"])
        for interface, name, command in jobs(Path(scratch)):
            if everything or not name.startswith(("ten", "100,000")) or (interface, name) in TENFOLD:
                seconds, memory = measure(command)
                rows.append(
                    {"input": name, "interface": interface, "seconds": round(seconds, 1), "peak MB": round(memory)}
                )
                print(rows[-1], file=sys.stderr, flush=True)
    store(pd.DataFrame(rows), "interfaces")


if __name__ == "__main__":
    main()
