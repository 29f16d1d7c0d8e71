"""`emo annotate`, on files as people save them."""

import csv
import datetime
import io
import json
import os
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from emo_helpers.readers import sheets, texts
from emo_helpers.reports import writers

STORY = "Léa sanglote. Son cœur bat ; elle a peur…"
ROWS = [["id", "texte"], ["007", STORY], ["8", "Il range ses crayons, puis sort."]]


def annotated(command, name, content, options=""):
    status, out, err = command(f"annotate '{name}' --format jsonl {options}", {name: content})
    assert (status, err) == (0, "")
    return [json.loads(line) for line in out.splitlines()]


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(**worksheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in worksheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def docx(body):
    file = io.BytesIO()
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<document xmlns="{namespace}"><body>{body}</body></document>')
    return file.getvalue()


def written(path):
    if path.endswith(".xlsx"):
        return [list(row) for row in openpyxl.load_workbook(path).active.values]
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [STORY, "Zoé rit.", "« Ça ?! »", "É !", "Où ? À Noël… 5 €", ""])
def test_a_text_reads_the_same_in_each_encoding(text, encoding):
    assert texts.plain(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text", ["😀😀😀", "Zoe\u0301 rit.", "a\x0bb ✨ é", "été\u202f!\u00ad", "# coding: cp1252\nZoé", "é", "£5"]
)
def test_odd_utf_8_stays_utf_8(text):
    assert texts.plain(text.encode()) == text


def test_a_file_gives_the_document_that_the_api_gives(command, fr):
    assert annotated(command, "conte.txt", STORY) == [fr.annotate(STORY).to_dict() | {"id": "conte.txt"}]


def test_standard_input_is_a_text_or_the_kind_named(command, monkeypatch):
    for data, options, first in [(STORY, "", "-"), (as_csv(ROWS), "--read-as csv", "007")]:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data.encode("cp1252"))))
        found = json.loads(command(f"annotate - --format jsonl {options}")[1].splitlines()[0])
        assert (found["id"], found["text"]) == (first, STORY)


def test_markdown_gives_its_prose():
    source = "---\ntitle: x\n---\n# Titre\n\n\tLise est **furieuse**,\n[dit-on](http://a.b/c) <b>.\n\n```\ncode\n```\n"
    assert texts.markdown(source.encode()) == "Titre\n\nLise est furieuse,\ndit-on <b>."


def test_word_revisions_are_accepted_and_tables_read(command):
    body = (
        "<p><pPr><tabs><tab/></tabs></pPr><r><t>Lise est </t></r><del><r><delText>calme</delText></r></del>"
        "<r><txbxContent><p><r><t>Encadré</t></r></p></txbxContent></r><r><rPr><vanish/></rPr><t>caché</t></r>"
        "<moveFrom><r><t>ici</t></r></moveFrom><ins><r><t>furieuse</t></r></ins></p>"
        "<tbl><tr><tc><p><r><t>Elle</t><br/><t>sort.</t></r></p></tc></tr></tbl>"
    )
    assert annotated(command, "a.docx", docx(body))[0]["text"] == "Lise est furieuse\n\nEncadré\n\nElle\nsort."


SAVED = {
    "french-excel.csv": as_csv(ROWS, ";").encode("cp1252"),
    "bom.csv": as_csv(ROWS).encode("utf-8-sig"),
    "unicode.tsv": as_csv(ROWS, "\t").encode("utf-16"),
    "hint.csv": "sep=;\n" + as_csv(ROWS, ";"),
    "titled.csv": as_csv([["Relevé, classe de CM1", ""], ["", ""], *ROWS, ["", ""]], ";"),
    "blank-lines.csv": as_csv(ROWS).replace("\r\n", "\n\n"),
    "old-mac.CSV": as_csv(ROWS).replace("\r\n", "\r"),
    "unnamed.csv": as_csv([["Titre"], ["ID", "avis"], *ROWS[1:]]),
    "spaced.csv": "".join(f'{id}, "{text}"\n' for id, text in ROWS[1:]).join(["id, text\n", ""]),
    "genre.csv": as_csv([["id", "avis", "genre"], *([*row, "texte"] for row in ROWS[1:])]),
    "two-cell-title.xlsx": workbook(data=[["Classe", "CM2"], [], ["id", "avis"], *ROWS[1:]]),
    "titled.xlsx": workbook(notes=[["À lire"]], data=[["Relevé"], [], *ROWS, [None, ""]]),
    "rows.jsonl": "\ufeff" + "\r\n\r\n".join(json.dumps({"id": id, "Text": text}) for id, text in ROWS[1:]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_sheet_as_people_save_it_gives_the_clean_sheets_rows(command, name):
    assert [[row["id"], row["text"]] for row in annotated(command, name, SAVED[name])] == ROWS[1:]


@pytest.mark.parametrize(
    ("content", "options"),
    [("texte\n{}\n\n{}\n", ""), ("avis\n{}\n\n{}\n", ""), ("{}\n\n{}\n", "--no-header")],
    ids=["named", "unnamed", "no header"],
)
def test_one_column_keeps_its_commas_quotes_and_empty_cells(command, content, options):
    cells = ["Il rit, puis il sort.", '"Viens", dit-elle.']
    rows = annotated(command, "a.csv", content.format(*cells), options)
    assert [row["text"] for row in rows] == [cells[0], "", cells[1]]


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_a_sheet_comes_back_whole_and_its_text_stays_text(command, output):
    cells = ["NA", "None", "null", "", "=) trop bien", "@Léo", "a\x0bb", "deux\nlignes", "Il a très peur."]
    rows = [["n", "text", "n", "emotional"], *([f"00{i}", cell, "-3", "x"] for i, cell in enumerate(cells))]
    assert command(f"annotate a.csv -o {output}", {"a.csv": as_csv(rows)})[0] == 0
    header, *found = written(output)
    assert header[:6] == [*rows[0], "emo_emotional", "emo_modes"]
    assert [[row[0], *row[2:4]] for row in found] == [[row[0], *row[2:]] for row in rows[1:]]
    assert found[-1][header.index("emo_categories")] == "fear"
    assert not found[3][header.index("emo_score_fear")]
    if output.endswith("csv"):
        assert [row[1] for row in found] == [f"'{cell}" if cell[:1] in ("=", "@") else cell for cell in cells]
    else:
        assert {cell.data_type for cell in openpyxl.load_workbook(output).active["B"] if cell.value} == {"s"}
        assert [row[1] or "" for row in sheets.read(Path(output).read_bytes(), ".xlsx", sheets.Choices()).rows] == cells


def test_an_index_column_and_typed_quotes_lose_no_row(command):
    cells = ["Super", "Il a peur du loup.", "Elle rit très fort."]
    assert [row["text"] for row in annotated(command, "a.csv", as_csv([["", "avis"], *enumerate(cells)]))] == cells
    typed = 'id\ttext\n1\t"Viens ici.\n\n2\tIl a peur.\n\tVa !"\n'
    assert [row["id"] for row in annotated(command, "a.tsv", typed)] == ["1", "2", "a.tsv:5"]


def test_a_workbooks_dates_numbers_and_unsaved_formulas_survive(command):
    row = [datetime.datetime(2024, 3, 1), 2.5, True, "007", "=) trop bien"]
    command("annotate a.xlsx -o out.xlsx", {"a.xlsx": workbook(data=[["jour", "note", "vu", "code", "texte"], row])})
    assert written("out.xlsx")[1][:5] == row


def test_rows_are_context_only_within_a_document(command, fr):
    cells = ["Le loup surgit.", "Léa tremble.", "Tom rit."]
    sheet = as_csv([["doc", "text"], *zip("aab", cells, strict=True)])

    def scores(options):
        return [row["sentences"][0]["scores"] for row in annotated(command, "a.csv", sheet, options)]

    alone = [fr.annotate(cell).sentences[0].scores for cell in cells]
    assert scores("") == alone
    assert (
        scores("--document-column doc")
        == [*(one.scores for one in fr.annotate(cells[:2]).sentences), alone[2]]
        != alone
    )
    for row in annotated(command, "a.csv", sheet, "--document-column doc"):
        spans = [item for kind in ("sentences", "units", "experiencers") for item in row[kind] if item["end"]]
        assert all(row["text"][item["start"] : item["end"]] == item["text"] for item in spans)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", "%PDF", "kind of file"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0", "not text"),
        ("a.txt", "Léa est fâchée.\n".encode() + "Zoé rit.".encode("cp1252"), "only in part"),
        ("a.docx", "plain", "not a readable .docx"),
        ("a.xlsx", docx(""), "not a readable .xlsx"),
        ("a.xlsx", workbook(a=ROWS, b=ROWS), "--worksheet"),
        ("a.csv", "", "empty"),
        ("a.csv", "a,b\nIl a peur.,Elle a peur.\n", "--column"),
        ("a.csv", "Il a très peur.\nElle rit fort.\n", "--no-header"),
        ("a.csv", "id,text\n1,Il rit\n2,Oui, il rit\n", "row 3 has 3 cells"),
        ("a.csv", 'id,text\n1,"Il rit\n2,Oui\n', "quotation mark"),
        ("a.jsonl", '{"text": "Oui"}\n{"text"\n', "line 2"),
        ("a.txt", "The children were thrilled when it began to snow.", "looks English"),
        ("a.txt", "Дети очень обрадовались снегу.", "does not look French"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_bad_input_is_explained_and_an_earlier_output_is_kept(command, name, content, message):
    status, _, err = command(f"annotate {name} -o out.csv", {name: content, "out.csv": "earlier"})
    assert status == 1
    assert message in err.splitlines()[0].removeprefix(f"emo: {name}: ")
    assert {path.name: path.read_bytes() for path in Path().iterdir() if path.name != name} == {"out.csv": b"earlier"}


def test_sizes_past_the_limit_are_refused_before_expanding(command, monkeypatch):
    monkeypatch.setattr(texts, "MAX_BYTES", 5000)
    assert "larger than the limit" in command("annotate a.txt", {"a.txt": "Oui. " * 2000})[2]
    assert "expands to" in command("annotate a.docx", {"a.docx": docx("<p/>" * 2000)})[2]


def test_one_foreign_row_is_flagged_and_the_sheet_is_done(command):
    sheet = as_csv([*ROWS, *ROWS[1:], ["9", "She was afraid of the dark."]])
    status, out, err = command("annotate a.csv --format jsonl", {"a.csv": sheet})
    assert status == 0
    assert "9 looks English" in err
    assert ["warning" in json.loads(line) for line in out.splitlines()] == [False] * 4 + [True]


def test_a_folder_names_its_bad_file_and_does_the_rest(command):
    files = {"d/a.txt": STORY, "d/b.docx": "cut", "d/c.csv": as_csv(ROWS), "d/~$b.docx": "lock", "d/e.png": "x"}
    status, _, err = command("annotate d -o out.csv", files)
    assert status == 1
    assert "b.docx" in err and "1 of 3" in err
    header, *rows = written("out.csv")
    assert header[:7] == ["file", "sentence", "start", "end", "text", "id", "texte"]
    assert [(Path(row[0]).name, row[1] or row[5]) for row in rows] == [
        ("a.txt", "1"),
        ("a.txt", "2"),
        ("c.csv", "007"),
        ("c.csv", "8"),
    ]


def test_an_input_is_never_overwritten(command):
    command("annotate d", {"d/a.csv": as_csv(ROWS)})
    os.link("d/a.csv", "same.csv")
    for line in ("d/a.csv -o d/../d/a.csv", "d -o d/a.csv", "d/a.csv -o same.csv"):
        assert "also an input" in command(f"annotate {line}")[2]
    assert Path("d/a.csv").read_bytes() == as_csv(ROWS).encode()


def test_an_interrupted_run_leaves_no_file(command, monkeypatch):
    def interrupted(*_):
        yield ["first row"]
        raise KeyboardInterrupt

    monkeypatch.setattr(writers, "rows", interrupted)
    assert command("annotate a.txt -o out.csv", {"a.txt": STORY})[0] == 130
    assert [path.name for path in Path().iterdir()] == ["a.txt"]


def test_the_table_has_a_line_per_sentence_and_no_control_character(command):
    lines = command("annotate a.txt --lang en", {"a.txt": "Tom was\nthrilled. The bus \x1b[2Jstopped."})[1].splitlines()
    assert [line.split()[:4] for line in lines[2:]] == [["1", "joy", "-", "Tom"], ["2", "-", "-", "-"]]
    assert "\x1b" not in lines[3]
