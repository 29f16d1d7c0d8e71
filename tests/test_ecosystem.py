"""spaCy, datasets, and installs outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from types import SimpleNamespace

import datasets
import pytest
import spacy
from packaging.requirements import Requirement
from spacy.tokens import DocBin

from emo_helpers.annotator.component import Component
from emo_helpers.document import Document, Experiencer, Unit

TEXTS = ["Léa sanglote. Le train part.", "", "😀 Tom a très peur !"]


def test_spacy_gets_the_annotators_spans_and_displacy_draws_them(fr, tmp_path):
    nlp = spacy.blank("fr")
    nlp.add_pipe("emo")
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe(TEXTS))
    assert [doc._.emo for doc in docs] == [fr.annotate(text).to_dict() for text in TEXTS]
    (restored,) = DocBin(docs=[nlp(TEXTS[0])], store_user_data=True).get_docs(nlp.vocab)
    spans = [(span.text, span.label_) for span in restored.spans["emo"]]
    assert spans == [("Léa", "feels sadness"), ("sanglote", "sadness (behavioral)")]
    assert "feels sadness" in spacy.displacy.render(docs[0], style="span", options={"spans_key": "emo"}, jupyter=False)


def test_spacy_gets_characters_speakers_and_a_cast_that_survives_saving(en, tmp_path):
    cast, text = {"Mrs. Dale": ["the headmistress"]}, 'The headmistress came in. "I am so scared," she said.'
    nlp = spacy.blank("en")
    nlp.add_pipe("emo", config={"cast": cast})
    nlp.to_disk(tmp_path)
    (doc,) = spacy.load(tmp_path).pipe([text])
    assert doc._.emo == nlp(text)._.emo == en.annotate(text, cast).to_dict()
    assert [(span.text, span.label_) for span in doc.spans["emo_characters"]] == [
        (words, "Mrs. Dale") for words in ("The headmistress", "I", "she")
    ]
    assert [(span.text, span.label_) for span in doc.spans["emo_quotes"]] == [('"I am so scared,"', "Mrs. Dale")]
    assert "feels fear (Mrs. Dale)" in [span.label_ for span in doc.spans["emo"]]


def test_spacy_marks_a_denied_unit_and_nobody_feels_it():
    units, people = [Unit(11, 16, "happy", "labeled", ["joy"], 0, denied=True)], [Experiencer(0, 3, "Tom", [], [])]
    document = Document(None, "en", "Tom is not happy.", [], units, people, identified=True)
    doc = Component(SimpleNamespace(annotate=lambda *_: document), "emo")(spacy.blank("en")(document.text))
    assert [(span.text, span.label_) for span in doc.spans["emo"]] == [("happy", "denied joy (labeled)")]


def test_the_component_follows_the_pipelines_language_and_needs_no_import(python):
    script = (
        "import spacy; n = spacy.blank('en'); n.add_pipe('emo');"
        " d = n('Tom was thrilled.'); print(d.spans['emo'][0].label_)"
    )
    assert python("-c", script).stdout == "feels joy\n"


def test_datasets_maps_it_over_two_processes(fr):
    def label(batch):
        return {"found": [json.dumps(document.to_dict()) for document in fr.pipe(batch["text"])]}

    mapped = datasets.Dataset.from_dict({"text": TEXTS * 2}).map(label, batched=True, num_proc=2)
    assert list(mapped["found"]) == label({"text": TEXTS * 2})["found"]


def base_distributions(root):
    """Yield the installed distributions that the base install requires."""
    todo, seen = tomllib.loads((root / "pyproject.toml").read_text())["project"]["dependencies"], set()
    while todo:
        wanted = Requirement(todo.pop())
        if wanted.name not in seen and (not wanted.marker or wanted.marker.evaluate({"extra": ""})):
            seen.add(wanted.name)
            yield (found := metadata.distribution(wanted.name))
            todo += found.requires or []


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_elsewhere_it_works_offline_with_the_base_requirements_alone(origin, root, tmp_path):
    def run(*command, **options):
        finished = subprocess.run(list(map(str, command)), cwd=tmp_path, capture_output=True, text=True, **options)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    if origin == "git" and not ((root / ".git").exists() and shutil.which("git")):
        pytest.skip("this is not a git clone")
    pip, alone = [sys.executable, "-m", "pip", "-q"], ["--no-deps", "--no-build-isolation", "--no-index"]
    source = f"git+{root.as_uri()}"
    if origin == "wheel":
        run(*pip, "wheel", *alone, root)
        (source,) = tmp_path.glob("*.whl")
    run(*pip, "install", *alone, "--no-compile", "--target", "site", source)
    for distribution in base_distributions(root):
        for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (tmp_path / "site" / name).exists():
                (tmp_path / "site" / name).symlink_to(distribution.locate_file(name))
    (tmp_path / "a.csv").write_text("text,fear\nIl a très peur.,1\nIl lit.,0\n", encoding="utf-8")
    script = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit("network"))
from emo_helpers import cli, load
assert "site" in cli.__file__ and load("en").annotate("Tom was thrilled.").to_frame()["emotional"][0]
sys.exit(cli.main(["annotate", "a.csv", "-o", "a.xlsx"]) or cli.main(["evaluate", "a.csv"]))
"""
    assert re.search(r"fear +1 +1.00", run(sys.executable, "-S", "-c", script, env=os.environ | {"PYTHONPATH": "site"}))
