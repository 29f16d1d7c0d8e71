"""Highlighted text, and the HTML report as its reader uses it in a browser."""

import re
import shutil
import subprocess
from dataclasses import replace

import lxml.html
import pytest
from browser import CHROMIUM, Browser
from hypothesis import given
from hypothesis import strategies as st

import emo_helpers as emo
from emo_helpers.document import Chapter, Character, Document, Experiencer, Feeling, Sentence, Unit
from emo_helpers.errors import EmoError
from emo_helpers.labels import FRENCH, TYPES, with_implied
from emo_helpers.readers.inputs import Item
from emo_helpers.readers.sheets import Sheet
from emo_helpers.reports import display
from emo_helpers.reports.page import arc, page
from emo_helpers.reports.wording import wording

MARKUP = """<img src=x onerror="document.title='run'">&lt;</script><h3>{who}"""
CALM = "Il est midi."
SOBS = "Elle sanglote.|sanglote|behavioral|sadness|Léa"
PROUD = "Il est fier.|fier|labeled|pride|Tom"
DENIES = "Elle n'a pas peur.|pas peur|denied|fear|Léa"
STORY = ["# Chapitre IV", *[CALM] * 7, SOBS, *[CALM] * 8, DENIES, "# Chapitre V", CALM, CALM, SOBS, PROUD, SOBS]
STORY += [CALM] * 6


def written(lines, lang="fr", gap="\n"):
    """Make a document of lines such as `sentence|unit|mode|emotion|character`. The first word feels the emotion."""
    text, sentences, units, experiencers, headings, cast = "", [], [], [], [], {}
    for number, line in enumerate(lines):
        words, *marks = line.removeprefix("# ").split("|")
        start, on, modes = len(text), set(), []
        headings += [(words, start)] * line.startswith("# ")
        if marks:
            cue, mode, emotion, name = marks
            is_denied, subject, first = mode == "denied", words.split()[0], start + words.index(cue)
            character, end = cast.setdefault(name, Character(name, [name], [], [])), start + len(subject)
            on, modes = (set(), []) if is_denied else (with_implied([emotion]), [mode])
            mode = "labeled" if is_denied else mode
            units.append(Unit(first, first + len(cue), cue, mode, [emotion], len(experiencers), is_denied))
            felt = [emotion] * (not is_denied)
            experiencers.append(Experiencer(start, end, subject, felt, [], None, list(cast).index(name)))
            character.mentions.append((start, end))
            character.feelings.extend(Feeling(number, one) for one in felt)
        types = [kind for kind in TYPES if kind in on and lang == "fr"]
        labels = (modes if lang == "fr" else [], types, sorted(on - {"emotional", *TYPES}))
        sentences.append(Sentence(start, start + len(words), words, bool(on), *labels, dict.fromkeys(on, 0.9)))
        text += words + gap
    ends = [start for _, start in headings[1:]] + [len(text)]
    chapters = [Chapter(title, start, end) for (title, start), end in zip(headings, ends, strict=False)]
    return Document(None, lang, text, sentences, units, experiencers, None, chapters, list(cast.values()), [], True)


def texts(**named):
    return [(Item(name, f"folder/{name}"), document) for name, document in named.items()]


def rows(header, cells, documents):
    """Make the results of a sheet whose second column holds the text."""
    sheet = Sheet(header, cells, range(2, len(cells) + 2))
    return [
        (Item(str(number), "avis.csv", sheet, row, number=number, column=1), document)
        for number, row, document in zip(sheet.numbers, cells, documents, strict=True)
    ]


def tree(results):
    return lxml.html.fromstring("".join(page(results)))


def plain(element):
    return " ".join(element.text_content().split())


def tags(html):
    return [plain(tag) for tag in lxml.html.fromstring(html).iter("small")]


@pytest.mark.parametrize("lang", ["fr", "en"])
def test_a_tag_names_the_character_and_a_denial_is_credited_to_nobody(lang):
    html = written([SOBS, DENIES], lang)._repr_html_()
    assert tags(html) == ["[behavioral sadness: Léa]", "[denied fear]"]
    assert html.count("<b>Elle</b>") == 1
    assert display.COLOURS["fear"] not in html


def test_whatever_a_table_counts_is_told_by_a_tag():
    document = written([SOBS, CALM])
    shared = Character("Tom", [], [], [Feeling(0, "sadness")])
    unplaced = replace(document.sentences[1], categories=["joy"], custom=["irony"])
    document = replace(document, characters=[*document.characters, shared], sentences=[document.sentences[0], unplaced])
    assert tags(document._repr_html_()) == ["[behavioral sadness: Léa]", "[sadness: Tom]", "[joy]", "[irony]"]


def test_highlighted_text_keeps_its_meaning_with_no_style_and_few_elements():
    nh3 = pytest.importorskip("nh3")
    units = [Unit(4, 7, "rit", "behavioral", ["joy"], 0), Unit(10, 13, "Oh!", "displayed", ["fear", "anger"], None)]
    document = Document(None, "fr", "Léa rit.\r\nOh!", [], units, [Experiencer(0, 3, "Léa", ["joy"], [])])
    assert nh3.clean(document._repr_html_(), tags={"b", "i", "br"}).startswith(
        "<b>Léa</b> <i>rit</i> [behavioral joy: Léa].<br>\n<i>Oh!</i> [displayed fear + anger]"
    )


def test_an_old_english_folders_document_tags_people_and_the_page_says_that_they_are_not_traced():
    sentences = [
        Sentence(0, 9, "She wept.", True, [], [], ["sadness"], {}, []),
        Sentence(10, 14, "Yay!", True, [], [], ["joy"], {}, ["joy"]),
    ]
    people = [
        Experiencer(0, 3, "She", ["sadness"], ["urgency"], {"sadness": 0.9}),
        Experiencer(None, None, "writer", ["joy"], [], {"joy": 0.9}),
    ]
    document = Document(None, "en", "She wept. Yay!", sentences, [], people)
    assert tags(document._repr_html_()) == ["[sadness]", "[joy: writer]"]
    assert 'title="urgency"' in document._repr_html_()
    report = tree(texts(a=document))
    assert [plain(name) for name in report.find_class("cast")[0].iter("bdi")] == ["She", "writer"]
    assert "does not trace" in plain(report) and "behavioral" not in plain(report.find_class("legend")[0])


def test_a_stored_model_folder_gives_a_page(root):
    document = emo.load(root / "tests/formats/model-1").annotate("Léa sanglote. Son frère est furieux.")
    assert len(tree(texts(a=document)).find_class("block")[0].findall(".//mark")) >= len(document.units) > 0


def test_both_languages_have_the_same_phrases_with_no_markup():
    english, french = (wording(lang).phrases for lang in ("en", "fr"))
    assert english.keys() == french.keys()
    assert not re.search('[<>&"]', "".join([*english.values(), *french.values()]))


def test_a_french_text_gets_a_french_page_that_opens_with_the_legend():
    report = tree(texts(a=written(STORY)))
    assert (report.get("lang"), plain(report.find(".//h2"))) == ("fr", "Comment lire cette page")
    assert "comportementale – un geste ou le corps la trahit" in plain(report.find_class("legend")[0])
    said = " ".join([plain(report.body), *report.xpath("//@title")])
    assert "[tristesse (comportementale) : Léa]" in said and "[peur (niée)]" in said
    assert [name for name in FRENCH if name != FRENCH[name] and re.search(rf"\b{name}\b", said)] == []


LINES = st.sampled_from([CALM, SOBS, PROUD, DENIES, "# Chapitre II", "# La fête", "😀 <b> & rien.", " "])


@given(st.lists(LINES, max_size=70), st.sampled_from([" ", "\n", "\r\n\r\n\r\n"]), st.sampled_from(["fr", "en"]))
def test_the_text_is_whole_and_every_link_leads_to_its_sentences(lines, gap, lang):
    document = written(lines, lang, gap)
    report = tree(texts(a=document, b=document))
    ids = report.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in report.xpath("//@href")} <= set(ids)
    for tag in report.findall(".//small"):
        tag.drop_tree()
    shown = report.get_element_by_id("t2").find_class("block")
    assert " ".join(map(plain, shown)).split() == document.text.split()
    for link in report.xpath("//a[@data-sentences]"):
        for number in link.get("data-sentences").split():
            sentence = document.sentences[int(number) - 1]
            assert sentence.emotional
            assert plain(report.get_element_by_id(f"{link.get('href')[1:3]}-s{number}")) == sentence.text


@pytest.mark.parametrize(
    ("titles", "marks"),
    [
        (["", "Prologue", "CHAPTER IV. Rain", "Chapitre 12", "V"], ["", "", "IV", "12", "V"]),
        (["", "L'orage", "I am here", "La fête"], ["", "1", "2", "3"]),
    ],
)
def test_a_chapter_is_marked_by_its_own_number_or_else_by_its_place(titles, marks):
    part = written(STORY).profile().chapters[0]
    assert arc.labels([replace(part, title=title) for title in titles]) == marks


def test_wrapped_lines_are_joined_and_those_of_a_chat_are_not():
    line = "Le bus traverse le village, puis il longe la rivière jusqu'au vieux pont"
    for lines, breaks in [([f"{line}\r\n{line}."], 0), ([line, line], 1)]:
        assert tree(texts(a=written(lines))).find_class("block")[0].text_content().count("\n") == breaks


def test_the_command_writes_a_page_for_texts_and_sheets_together(command):
    files = {"d/a.txt": "Léa sanglote.", "d/vide.txt": "", "d/avis.csv": "note,texte\n2,Je suis furieux.\n5,\n"}
    assert command("annotate d -o report.html", files)[0] == 0
    report = lxml.html.parse("report.html").getroot()
    assert [table.get("class") for table in report.iter("table")][:2] == ["comparison", "counts"]
    assert [plain(name) for name in report.find_class("comparison")[0].xpath("tbody//th/a")] == ["a.txt", "vide.txt"]
    assert [plain(cell) for cell in report.find_class("rows")[0].xpath(".//tr/*[3]")] == ["note", "2", "5"]
    assert {"colère", "pas de texte"} <= {plain(name) for name in report.find_class("counts")[0].iter("th")}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    started = Browser(tmp_path_factory.mktemp("browser"))
    yield started
    started.close()


@pytest.fixture
def show(browser, tmp_path):
    """Open the page of some results. It must raise no error and ask for no other file."""

    def opened(results, width=1100):
        (path := tmp_path / "report.html").write_text("".join(page(results)), "utf-8")
        return browser.open(path, width)

    yield opened
    assert browser.problems == []


IN_VIEW = "const box = $(':target').getBoundingClientRect(); box.top >= 0 && box.top < innerHeight && box.height > 0"


def test_a_cell_leads_to_its_sentences_then_into_the_text_and_back_by_keyboard(show):
    tab = show(texts(a=written(STORY + [CALM] * 900)))
    assert tab.texts(".cast .chips a") == ["tristesse 3", "fierté 1"]
    tab.follow(".cast .chips a")
    assert tab.texts("dialog h2") == ["Léa · tristesse · 3 phrases"]
    assert tab.texts("dialog li p") == ["Elle sanglote [tristesse (comportementale) : Léa]."] * 3
    tab.press("Tab", "Tab", "Enter")
    assert (tab.texts("dialog"), tab("$(':target').id"), tab(IN_VIEW)) == ([], "t1-s22", True)
    tab.press("Tab")
    assert tab.texts(":focus") == ["← Retour"]
    tab.press("Escape")
    assert tab.texts("dialog :focus") == ["Phrase 22 · Chapitre V"]
    tab.press("Escape")
    assert (tab.texts("dialog"), tab.texts(":focus")) == ([], ["tristesse 3"])


def test_the_arc_is_marked_by_chapter_and_its_peaks_lead_to_their_sentences(show):
    tab = show(texts(a=written(STORY)))
    assert tab.texts("figure .all + .ruler span") == ["IV", "V"]
    edges = "$$('.all > *, .all + .ruler span').map((e) => Math.round(e.getBoundingClientRect().left))"
    *bars, first, second = tab(edges)
    assert (len(bars), first, second) == (10, bars[0], bars[6])
    assert tab.texts(".peaks tbody th") == ["★1 Phrases 22 à 24 (Chapitre V)", "★2 Phrases 7 à 9 (Chapitre IV)"]
    tab("$('.all a').focus()")
    tab.press("ArrowRight", "Enter")
    assert tab.texts("dialog li a") == [f"Phrase {number} · Chapitre V" for number in (22, 23, 24)]
    tab.press("Escape")
    own = "$$('.cast .bars').map((bars) => [...bars.children].map((e) => e.firstChild?.className[0] ?? '.').join(''))"
    assert tab(own) == ["..d....d..", ".......u.."]


def test_several_texts_are_ranked_and_a_link_opens_each(show):
    tab = show(
        texts(calme=written([CALM, PROUD, CALM, CALM]), triste=written([SOBS, CALM]), fier=written([CALM, PROUD]))
    )
    assert tab.texts("h2")[0] == "Les textes comparés"
    assert tab("$$('.comparison tbody th').map((e) => e.innerText.split('\\n')[0])") == [
        "1. triste",
        "1. fier",
        "3. calme",
    ]
    assert tab.texts(".comparison td:first-of-type") == ["50 % 1 sur 2", "50 % 1 sur 2", "25 % 1 sur 4"]
    assert tab.texts(".block") == []
    tab.follow(".comparison tbody th a")
    assert (tab.texts(".folded[open] h2"), tab(IN_VIEW)) == (["triste"], True)
    tab.follow("#back")
    assert tab.texts(":focus") == ["triste"]
    tab.follow(".comparison tr:last-child td a")
    tab.press("Tab", "Enter")
    assert (tab.texts(":target"), tab(IN_VIEW)) == (["Il est fier [fierté (désignée) : Tom]."], True)


def test_ten_thousand_rows_are_counted_then_filtered(show):
    documents = [written([line]) for line in (SOBS, CALM, SOBS, PROUD, DENIES)] * 2000
    cells = [[f"Élève {number}.", one.text] for number, one in enumerate(documents)]
    tab = show(rows(["nom", "avis"], cells, documents))
    assert tab("$$('table')[0].innerText.replace(/\\s+/g, ' ').trim()") == (
        "Émotion Lignes Part tristesse 4 000 40 % fierté 2 000 20 % au moins une émotion 6 000 60 % "
        "aucune émotion 4 000 40 % émotion niée 2 000 20 %"
    )
    tab.follow(".counts tr:nth-child(2) a")
    assert tab.texts("[role=status]") == ["Lignes affichées : 100 sur 2 000."]
    assert tab.texts(".rows tbody td:last-child") == [f"Élève {number}." for number in range(3, 500, 5)]
    tab.follow(".more button")
    assert (len(tab.texts(".rows tbody tr")), tab.texts(":focus th")) == (200, ["505"])
    tab("$('select').focus()")
    tab.press("ArrowDown", "ArrowDown", "Tab")
    tab.send("Input.insertText", text="eleve 9996.")
    assert tab.texts(".rows tbody tr > *") == ["9998", CALM, "Élève 9996."]


def awkward(kind):
    """Results with markup wherever a user's words go, long words, and every column that a table can have."""
    name = MARKUP + "x" * 60
    felt = [f"Il bouge {MARKUP}.|bouge|behavioral|{emotion}|{name}" for emotion in display.COLOURS]
    story = written([f"# {name}", *felt, *STORY])
    story = replace(story, sentences=[replace(one, custom=[name]) for one in story.sentences[:1]] + story.sentences[1:])
    if kind == "sheet":
        header = [name, "avis", *(f"colonne{number}" for number in range(20))]
        return rows(header, [[name, story.text, *(f"valeur{number}" for number in range(20))]], [story])
    return [(Item("a", f"{number}{name}"), story) for number in range(1 if kind == "text" else 12)]


# Whatever crosses the edge of the page, and the lowest contrast of any text with what lies behind it.
OUTSIDE = "$$('main *').filter((e) => e.getBoundingClientRect().right > innerWidth + 1).map((e) => e.outerHTML)"
CONTRAST = """
const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((c) => ((c / 255 + .055) / 1.055) ** 2.4)
  .reduce((sum, c, i) => sum + c * [.2126, .7152, .0722][i], .05);
const behind = (e, own = getComputedStyle(e).backgroundColor) => own.endsWith(', 0)') ? behind(e.parentElement) : own;
Math.min(...$$('main :not(i)').map((e) => light(behind(e)) / light(getComputedStyle(e).color)))
"""


@pytest.mark.parametrize("kind", ["text", "texts", "sheet"])
def test_on_a_phone_nothing_is_cut_off_and_a_users_words_stay_text(show, kind):
    tab = show(awkward(kind), 360)
    assert (tab(OUTSIDE), tab("document.documentElement.scrollWidth")) == ([], 360)
    assert tab(CONTRAST) >= 4.5
    tab.follow("td a")
    assert (tab("document.images.length + document.scripts.length"), tab("document.title") == "run") == (1, False)
    assert MARKUP in tab.texts(".rows tbody tr" if kind == "sheet" else "dialog li")[0]
    if kind == "sheet":
        assert tab("$$('.rows td')[1].dataset.name").startswith(MARKUP)
        assert any(MARKUP in option for option in tab("[...$('select').options].map((e) => e.text)"))


def test_with_no_script_a_phone_shows_every_row_and_a_figure_leads_to_its_first_sentence(browser, show):
    browser.send("Emulation.setScriptExecutionDisabled", value=True)
    try:
        tab = show(awkward("sheet"), 360)
        assert (tab(OUTSIDE), tab.texts(".rows td")[-1], tab.texts("select")) == ([], "valeur19", [])
        tab = show(texts(a=written([CALM, SOBS]), b=written([CALM])), 360)
        assert (tab(OUTSIDE), tab("$('td:nth-of-type(3)').dataset.name")) == ([], "Négatives")
        tab.follow("td a")
        assert tab("$(':target').id") == "t1-s2"
    finally:
        browser.send("Emulation.setScriptExecutionDisabled", value=False)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
@pytest.mark.parametrize(
    ("kind", "last_words", "most_pages"),
    [
        ("text", ["Personnage", "Évolution", "culpabilité", "surligné"], 5),
        ("texts", ["ressent", "plus", "Tom"], 3),
        ("sheet", ["colonne19", "valeur19"], 4),
    ],
)
def test_print_loses_no_column_and_leaves_out_folded_texts(show, kind, last_words, most_pages):
    tab = show(awkward(kind), 718)  # the width of A4, less its margins
    tab.send("Emulation.setEmulatedMedia", media="print")
    outside = tab(OUTSIDE)
    tab.send("Emulation.setEmulatedMedia", media="")
    assert outside == []
    printed = subprocess.run(["pdftotext", "-", "-"], input=tab.pdf(), capture_output=True, check=True)
    words = printed.stdout.decode()
    assert [word for word in last_words if word not in words] == []
    assert words.count("\f") <= most_pages
    assert ("midi" in words) == (kind != "texts")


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
