"""The readers of running text: what is read, what is left out, and chapters."""

import io
import json
import zipfile
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.errors import EmoError
from emo_helpers.readers import epub, opendocument, pages, plain, tei, unpacking, word
from emo_helpers.readers.inputs import Input

SAD, GLAD = "Léa sanglote dans sa chambre.", "Elle saute de joie."
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}{"-compatible" * (prefix == "svg")}:1.0"'
    for prefix in ("office", "text", "style", "draw", "svg", "table")
)


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def docx(body, styles="", **others):
    def part(xml):
        return f'<part xmlns="urn:w" {W}>{xml}</part>'

    parts = {"document": f"<body>{body}</body>", "styles": styles, **others}
    return zipped({f"word/{name}.xml": part(xml) for name, xml in parts.items()})


def odt(body, styles=""):
    styles = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    body = f"<office:body><office:text>{body}</office:text></office:body>"
    return zipped({"content.xml": f"<office:document-content {ODF}>{styles}{body}</office:document-content>"})


def book(*bodies, extra=(), manifest=""):
    """The pages' names sort against their reading order."""
    numbers = range(len(bodies), 0, -1)
    items = "".join(
        f'<item id="p{n}" href="text/page%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers
    )
    spine = "".join(f'<itemref idref="p{n}"/>' for n in numbers)
    head = '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a"/></head>'
    parts = {
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="OPS/a.opf"/></rootfiles></container>',
        "OPS/a.opf": f"<package><manifest>{items}{manifest}</manifest><spine>{spine}</spine></package>",
        **{
            f"OPS/text/page {n}.xhtml": f"{head}<body>{body}</body></html>"
            for n, body in zip(numbers, bodies, strict=True)
        },
    }
    return zipped(parts | dict(extra))


def tagged(blocks, paragraph, heading):
    return "".join((heading if is_title else paragraph).format(escape(text)) for text, is_title in blocks)


WRITERS = {
    "html": lambda blocks: tagged(blocks, "<p>{}", "<h2>{}</h2>").encode(),
    "epub": lambda blocks: book(*(tagged([block], "<p>{}</p>", "<h2>{}</h2>") for block in blocks)),
    "odt": lambda blocks: odt(tagged(blocks, "<text:p>{}</text:p>", "<text:h>{}</text:h>")),
    "docx": lambda blocks: docx(
        tagged(blocks, "<p><r><t>{}</t></r></p>", '<p><pPr><pStyle w:val="Titre1"/></pPr><r><t>{}</t></r></p>'),
        '<style w:styleId="Titre1"><name w:val="heading 1"/></style>',
    ),
    "xml": lambda blocks: f"<TEI><text>{tagged(blocks, '<p>{}</p>', '<head>{}</head>')}</text></TEI>".encode(),
}
READERS = {"html": pages.html, "epub": epub.epub, "odt": opendocument.odt, "docx": word.docx, "xml": tei.tei}
WORDS = st.lists(st.text("aZé<&>\"'😢’!", min_size=1, max_size=5), min_size=1, max_size=4).map(" ".join)


@pytest.mark.parametrize("kind", WRITERS)
@given(blocks=st.lists(st.tuples(WORDS, st.booleans()), min_size=1, max_size=5))
def test_paragraphs_and_chapters_come_back_as_written(kind, blocks):
    found = READERS[kind](WRITERS[kind](blocks))
    assert found.text == "\n\n".join(text for text, _ in blocks)
    assert [one.title for one in found.chapters] == [text for text, is_title in blocks if is_title]
    assert all(found.text[one.start :].startswith(one.title) for one in found.chapters)
    if found.chapters:
        parts = [found.text[one.start : one.end] for one in found.chapters]
        assert "\n\n".join(parts) == found.text[found.chapters[0].start :]


@pytest.mark.parametrize("kind", WRITERS)
@given(place=st.integers(0, 2000), noise=st.binary(max_size=3), cut=st.booleans())
def test_a_damaged_file_is_read_or_explained(kind, place, noise, cut):
    data = WRITERS[kind]([("Un", True), (SAD, False)])
    place %= len(data)
    try:
        assert isinstance(READERS[kind](data[:place] + noise + data[place + len(noise) :] * (not cut)).text, str)
    except EmoError as error:
        assert str(error).endswith(".")


def test_markdown_gives_its_prose_and_headings():
    source = "---\ntitle: x\n---\n# Titre\n\n\tLise est **furieuse**,\n[dit-on](http://a.b/c) <b>.\n\n```\ncode\n```\n"
    found = plain.markdown(source.encode())
    assert found.text == "Titre\n\nLise est furieuse,\ndit-on <b>."
    assert [one.title for one in found.chapters] == ["Titre"]
    assert plain.markdown(source.replace("\n", " \r", 3).encode()) == found
    assert "front matter" in found.notices[0]


@pytest.mark.parametrize(("gap", "speaker"), [("\n", "Tom"), ("\n\n", "Tom"), ("\n", "tom")])
def test_dialogue_between_rules_is_no_front_matter(gap, speaker):
    lines = f"{speaker}: Je suis triste.{gap}Éva: Je suis furieuse."
    assert plain.markdown(f"---\n{lines}\n---\n\nIl part.".encode()).text == f"{lines}\n\nIl part."


def test_a_raised_number_stays_raised():
    run = "<r><rPr><vertAlign w:val='superscript'/></rPr><t>12</t></r>"
    assert word.docx(docx(f"<p><r><t>Il rit.</t></r>{run}</p>")).text == "Il rit.¹²"
    assert pages.html(b"<p>Le 1<sup>er</sup> rit.<sup><a href='#n'>12</a></sup> 3").text == "Le 1er rit.¹² 3"


def test_word_revisions_are_accepted_and_tables_read():
    body = (
        "<p><pPr><tabs><tab/></tabs><rPr><del/></rPr></pPr><r><t>Lise </t></r></p>"
        "<p><r><t>est </t></r><del><r><delText>calme</delText></r></del>"
        "<r><AlternateContent><Choice><txbxContent><p><r><t>Encadré</t></r></p></txbxContent></Choice>"
        "<Fallback><txbxContent><p><r><t>Encadré</t></r></p></txbxContent></Fallback></AlternateContent></r>"
        "<moveFrom><r><t>ici</t></r></moveFrom><ins><r><t>furieuse</t></r></ins></p>"
        "<tbl><tr><tc><p><r><t>Elle</t><br/><t>sort</t><ptab/><t>vite</t><sym w:char='F04C'/></r>"
        "<r><AlternateContent><Choice><symEx w:char='1F622'/></Choice><Fallback><t>😢</t></Fallback></AlternateContent>"
        "</r></p></tc></tr></tbl>"
    )
    found = word.docx(docx(body, footnotes="<p><r><t>Une note</t></r></p>", header1="<p/>"))
    assert found.text == "Lise est furieuse\n\nEncadré\n\nElle\nsort\tvite🙁😢"
    assert found.notices == ["not read: its notes"]


@pytest.mark.parametrize(
    ("paragraph", "run", "seen"),
    [
        ("", "<vanish/>", False),
        ("", "<vanish w:val='true'/>", False),
        ("", "<vanish w:val='0'/>", True),
        ("", "<vanish w:val='off'/>", True),
        ("", "<webHidden/>", True),
        ("", "<rPrChange><rPr><vanish/></rPr></rPrChange>", True),
        ("<rPr><vanish/></rPr>", "", True),
        ("", "<rStyle w:val='secret'/>", False),
        ("", "<rStyle w:val='secret'/><vanish w:val='false'/>", True),
        ("<pStyle w:val='heir'/>", "", False),
        ("<pStyle w:val='shown'/>", "", True),
        ("<pStyle w:val='heir'/>", "<rStyle w:val='secret'/>", True),
        ("<pStyle w:val='loop'/>", "", True),
    ],
)
def test_word_text_is_read_exactly_when_it_shows(paragraph, run, seen):
    styles = (
        "<style w:styleId='secret'><rPr><vanish/></rPr></style>"
        "<style w:styleId='heir'><basedOn w:val='secret'/></style>"
        "<style w:styleId='shown'><basedOn w:val='heir'/><rPr><vanish w:val='0'/></rPr></style>"
        "<style w:styleId='loop'><basedOn w:val='loop'/></style>"
    )
    body = f"<p><pPr>{paragraph}</pPr><r><rPr>{run}</rPr><t>{SAD}</t></r></p>"
    assert word.docx(docx(body, styles)).text == SAD * seen


def test_opendocument_is_read_as_it_shows():
    styles = (
        '<style:style style:name="secret"><style:text-properties text:display="none"/></style:style>'
        '<style:style style:name="T1" style:parent-style-name="secret"/>'
    )
    body = (
        "<text:tracked-changes><text:deletion><text:p>calme</text:p></text:deletion></text:tracked-changes>"
        '<text:p>Lise<text:s text:c="2"/>est<text:tab/><text:span text:style-name="T1">caché</text:span>'
        "fu<text:span>rieuse"
        "</text:span><office:annotation><text:p>à revoir</text:p></office:annotation><draw:frame><svg:title>image"
        "</svg:title><draw:text-box><text:p>Encadré</text:p></draw:text-box></draw:frame><text:note><text:p>note</text:p>"
        '</text:note>.</text:p><text:section text:display="none"><text:p>caché</text:p></text:section>'
        "<table:table><table:table-cell><text:p>Elle<text:line-break/>sort.</text:p></table:table-cell></table:table>"
    )
    found = opendocument.odt(odt(body, styles))
    assert found.text == "Lise est furieuse.\n\nEncadré\n\nElle\nsort."
    assert found.notices == ["its notes are not read"]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "<title>x</title><style>p{}</style><p>Lise\n est <b>fu</b>rieuse&nbsp;!<!-- x --><script>a<b</script>",
            "Lise est furieuse\xa0!",
        ),
        (
            "<nav>Menu</nav><p hidden>x<p style='DISPLAY: none'>x</p>Un<br> deux<ul><li>a<li>b</ul>c",
            "Un\ndeux\n\na\n\nb\n\nc",
        ),
        ("<p>Il <span class='pagenum'>[12]</span>rit<a epub:type='noteref'>1</a>.", "Il rit."),
        ("<p>Il <span epub:type='pagebreak'/>rit.</p><pre>a\nb</pre>", "Il rit.\n\na\nb"),
        ("<html><body><p>Un</p></body></html><p>Deux", "Un\n\nDeux"),
        ("<font>" * 3000 + "Un", "Un"),
    ],
    ids=["markup", "hidden", "marks", "xhtml", "after the end", "unclosed"],
)
def test_a_page_is_read_as_it_shows(page, text):
    assert pages.html(page.encode()).text == text


@pytest.mark.parametrize(
    ("declared", "real"),
    [("utf-8", "utf-16"), ("iso-8859-1", "cp1252"), ("iso-8859-15", "iso-8859-15"), ("iso-8859-1", "utf-8")],
)
def test_a_page_reads_the_same_in_each_encoding(declared, real):
    assert pages.html(f'<meta charset="{declared}"><p>Son cœur a cédé.'.encode(real)).text == "Son cœur a cédé."


def test_a_whole_page_that_is_named_txt_is_read_as_html(tmp_path):
    path = tmp_path / "a.txt"
    page = "<!DOCTYPE html><p>Un</p>"
    for text, read_as, expected in [(page, None, "Un"), (page, "txt", None), ("<p>Un</p>", None, None)]:
        path.write_text(text, encoding="utf-8")
        assert Input.of(path, read_as=read_as).prose().text == (expected or text)


def test_tei_and_treebanks_give_their_prose():
    work = (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>Licence</p></teiHeader><text><body><p>Il <pb/>'
        "<choice><sic>ri</sic><corr>rit</corr></choice><ref>(1)</ref><note>x</note>.</p></body></text></TEI>"
    )
    assert tei.tei(work.encode()).text == "Il rit."
    assert plain.conllu(b"# text = Il rit.\r\n1\tIl\r\n\r\n# text_en = x\r\n# text = Oui.").text == "Il rit.\n\nOui."


@pytest.mark.parametrize(
    ("kind", "contents"),
    [
        ('properties="nav"', '<nav><ol><li><a href="text/page%201.xhtml#a">La fête</a></li></ol></nav>'),
        (
            'media-type="application/x-dtbncx+xml"',
            "<ncx><navPoint><navLabel><text>La fête</text></navLabel>"
            '<content src="text/page%201.xhtml"/></navPoint></ncx>',
        ),
    ],
)
def test_a_books_page_with_no_heading_takes_its_title_from_the_contents(kind, contents):
    manifest = f'<item id="toc" href="toc" {kind}/>'
    found = epub.epub(
        book(f"<h1>Seule</h1><p>{SAD}</p>", f"<p>{GLAD}</p>", extra={"OPS/toc": contents}, manifest=manifest)
    )
    chapters = [(one.title, found.text[one.start : one.end]) for one in found.chapters]
    assert chapters == [("Seule", f"Seule\n\n{SAD}"), ("La fête", GLAD)]


def encrypting(path):
    return {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{path}"/></encryption>'}


@pytest.mark.parametrize(
    ("read", "data", "message"),
    [
        (epub.epub, book("x", extra=encrypting("OPS/text/page%201.xhtml")), "DRM"),
        (epub.epub, book("\0", extra={"rights.xml": ""}), "DRM"),
        (epub.epub, odt(""), "not a readable .epub"),
        (opendocument.odt, book("x"), "not a readable .odt"),
        (opendocument.odt, zipped({"META-INF/manifest.xml": "<a><encryption-data/></a>"}), "password"),
        (word.docx, docx("<altChunk/>"), "embedded file"),
        (tei.tei, b"<settings/>", "TEI"),
        (plain.conllu, b"1\tIl", "# text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(read, data, message):
    with pytest.raises(EmoError, match=message):
        read(data)


def test_an_encrypted_font_is_no_drm():
    assert epub.epub(book(SAD, extra=encrypting("OPS/a.otf"))).text == SAD


@pytest.mark.parametrize("kind", ["epub", "odt", "docx"])
def test_an_archive_that_expands_past_the_limit_is_refused(kind, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 5000)
    with pytest.raises(EmoError, match="expands to"):
        READERS[kind](WRITERS[kind]([("a" * 2000, False)] * 3))


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("*** START OF THE PROJECT GUTENBERG EBOOK LÉA ***", "*** END OF THE PROJECT GUTENBERG EBOOK LÉA ***"),
        (
            "***START OF THIS PROJECT GUTENBERG EBOOK UN TRÈS\nLONG TITRE***\n\nProduced by a volunteer\nand others",
            "End of Project Gutenberg's Léa, by X\n\n*** END OF THIS PROJECT GUTENBERG EBOOK ***",
        ),
        (
            "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*",
            "End of the Project Gutenberg Etext of Léa",
        ),
        ("*** DÉBUT DE CE LIVRE DU PROJET GUTENBERG LÉA ***", "*** FIN DE CE LIVRE DU PROJET GUTENBERG LÉA ***"),
        ("*** START OF THE PROJECT GUTENBERG EBOOK 12 ***", "Fin de l'Etext du Projet Gutenberg Léa"),
    ],
)
def test_gutenbergs_header_and_licence_are_left_out(opening, closing):
    licence = "This is the licence, and you may not be happy with it."
    parts = [licence, opening, "Chapitre 1", SAD, closing, licence]
    for kind in ("html", "epub"):
        found = READERS[kind](
            WRITERS[kind]([(part, part == "Chapitre 1") for whole in parts for part in whole.split("\n\n")])
        )
        assert found.text == f"Chapitre 1\n\n{SAD}" == found.text[found.chapters[0].start : found.chapters[0].end]
    found = plain.text("\n\n".join(parts * 2).replace("\n", "\r\n").encode())
    assert [found.text[start:end].split() for start, end in found.parts] == [f"Chapitre 1 {SAD}".split()] * 2


def test_a_gutenberg_text_keeps_its_offsets_and_chapters(command):
    marker = "\n\n*** {} OF THE PROJECT GUTENBERG EBOOK LÉA ***\n\n".format
    licence = "You may copy it, give it away or use it with the terms of this licence. " * 20
    text = f"{licence}{marker('START')}CHAPITRE PREMIER\n\n{SAD}{marker('END')}{licence}"
    status, out, err = command("annotate a.txt --format jsonl", {"a.txt": text})
    assert (status, err) == (0, "emo: a.txt: Project Gutenberg's header and licence are not labelled.\n")
    found = json.loads(out)
    assert found["text"] == text
    assert [text[one["start"] : one["end"]] for one in found["sentences"]] == ["CHAPITRE PREMIER", SAD]
    assert found["chapters"] == [
        {"title": "CHAPITRE PREMIER", "start": text.index("CHAPITRE"), "end": text.index(SAD) + len(SAD)}
    ]


def test_a_text_that_only_mentions_gutenberg_is_whole():
    text = "The end of Project Gutenberg is not near.\n\nFin du projet Gutenberg de la classe : tous sont fiers."
    assert plain.text(text.encode()).parts == [(0, len(text))]


def test_chapter_lines_are_found_but_not_sentences_or_a_table_of_contents():
    titles = ["CHAPTER IV", "Chapitre 4 : la fête", "Chapter Twenty-One. Home", "Épilogue"]
    body = f"\n\n{SAD * 6}\nChapter 4 was the hardest, said\nI.\n\n"
    text = "\n".join(titles[:3]) + body + "".join(title + body for title in titles)
    assert [one.title for one in plain.text(text.encode()).chapters] == titles
    numerals = ["I", "II--La fête", "III. Seule"]
    text = "".join(title + body for title in numerals)
    assert [one.title for one in plain.text(text.encode()).chapters] == numerals
    assert [one.title for one in plain.text(f"Chapitre 1{body}{text}".encode()).chapters] == ["Chapitre 1"]
