"""The complexity profile, and the HTML report as a browser shows it."""

import html
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from emo_helpers.document import Document, Experiencer, Sentence, Unit
from emo_helpers.errors import EmoError
from emo_helpers.labels import CATEGORIES, TYPES, with_implied

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
STORY = "😀 Léa sanglote. Il est midi. Tom est très fier. " * 8 + "<script>document.title='run'</script> & <img src=x>"


def test_the_profile_counts_what_it_says():
    felt = [
        [("labeled", "joy"), ("suggested", "joy")],
        [],
        [("behavioral", "fear")],
        [("suggested", "pride")],
        [("labeled", "fear")],
    ]
    sentences, units = [], []
    for i, pairs in enumerate(felt):
        on = with_implied(category for _, category in pairs)
        groups = ([name for name in group if name in on] for group in (TYPES, CATEGORIES))
        sentences.append(Sentence(i, i + 1, str(i), bool(pairs), [mode for mode, _ in pairs], *groups, {}))
        units += [Unit(i, i + 1, str(i), mode, [category], i % 2) for mode, category in pairs]
    who = [Experiencer(0, 1, "Léa", [], []), Experiencer(1, 2, "LEA", [], [])]
    profile = Document(None, "fr", "01234", sentences, units, who).profile()
    assert (profile.density, profile.indirect, profile.complex, profile.variety) == (4 / 5, 3 / 4, 1 / 4, 3)
    assert [(part.positive, part.negative) for part in profile.arc] == [(1, 0), (0, 0), (0, 1), (1, 0), (0, 1)]
    assert profile.characters == {"Léa": {"joy": 1, "fear": 2, "pride": 1}}
    assert [(passage.text, passage.difficulty) for passage in profile.passages] == [("3", 3), ("2", 1)]


def test_a_share_with_nothing_to_count_is_none(fr, en):
    assert (fr.annotate("").profile().density, fr.annotate("").profile().arc) == (None, [])
    profile = en.annotate("Tom was thrilled.").profile()
    assert (profile.density, profile.indirect, profile.characters) == (1, None, {"Tom": {"joy": 1}})


def test_an_english_reference_profile_comes_from_its_labels_alone(needs_lab, en):
    from emo_helpers.lab.data.written import english
    from emo_helpers.lab.single_pass import fidelity

    texts = english.parse("= test toy\n[Tom|none] was thrilled.\n[|fear]It is noon.\n[Ann|shame] sat.\nThe bus left.")
    reference, predicted = (profiles["0"] for profiles in fidelity.of_english(texts, en))
    assert [part.negative for part in reference.arc] == [0, 1, 1, 0]
    assert (reference.density, reference.variety, predicted.arc[0].positive) == (2 / 4, 2, 1)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "text\nIl rit.", "a sheet"),
        ("a.txt", "", "no text"),
        ("a.txt", "She was in the garden with the dog, and they were happy that it was not raining. " * 5, "`lang`"),
    ],
)
def test_a_file_that_cannot_be_profiled_is_named_with_the_cause(needs_lab, tmp_path, name, text, cause):
    from emo_helpers.lab.single_pass import fidelity

    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(EmoError, match=f"{name}: .*{cause}"):
        fidelity.read_text(tmp_path / name, "fr")


def test_highlighted_text_keeps_its_meaning_with_no_style_and_few_elements():
    nh3 = pytest.importorskip("nh3")
    units = [Unit(4, 7, "rit", "behavioral", ["joy"], 0), Unit(9, 12, "Oh!", "displayed", ["fear", "anger"], None)]
    document = Document(None, "fr", "Léa rit.\nOh!", [], units, [Experiencer(0, 3, "Léa", ["joy"], [])])
    assert nh3.clean(document._repr_html_(), tags={"b", "i", "br"}).startswith(
        "<b>Léa</b> <i>rit</i> [behavioral joy: Léa].<br>\n<i>Oh!</i> [displayed fear + anger]"
    )


@pytest.fixture
def report(command):
    assert command("annotate '&lt;b.txt' -o report.html", {"&lt;b.txt": STORY})[0] == 0
    return Path("report.html").resolve()


def test_the_report_stands_alone_and_says_each_emotion_in_words(report):
    page = report.read_text("utf-8")
    assert not re.search(r"<script|<img|<link|url\(|https?:", page)
    assert "<h2>&amp;lt;b.txt</h2>" in page
    assert "[behavioral sadness: Léa]" in page


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_chromium_shows_the_text_the_arc_and_the_table(report, tmp_path):
    # The browser resolves no name, so that nothing leaves this machine.
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    options += ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", f"--user-data-dir={tmp_path / 'browser'}"]
    page = subprocess.run(
        [CHROMIUM, *options, "--dump-dom", report.as_uri()], capture_output=True, timeout=120
    ).stdout.decode()
    assert "<title>Emotions</title>" in page
    assert page.count("<polyline") == 3
    assert "<td>Léa</td>" in page
    shown = re.search(r'pre-wrap">(.*?)</div>', page)[1]
    assert html.unescape(re.sub(r"<small.*?</small>|<[^>]+>", "", shown)) == STORY
