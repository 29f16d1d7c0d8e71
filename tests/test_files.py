"""`emo annotate`, on files as people save them."""

import csv
import datetime
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.errors import EmoError
from emo_helpers.readers import cells, sheets, unpacking
from emo_helpers.readers.inputs import Input
from emo_helpers.reports import writers

STORY = "Léa sanglote. Son cœur bat ; elle a peur…"
ROWS = [["id", "texte"], ["007", STORY], ["8", "Il range ses crayons, puis sort."]]


def annotated(command, name, content, options=""):
    status, out, err = command(f"annotate '{name}' --format jsonl {options}", {name: content})
    assert status == 0, err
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
    assert unpacking.decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text", ["😀😀😀", "Zoe\u0301 rit.", "a\x0bb ✨ é", "été\u202f!\u00ad", "# coding: cp1252\nZoé", "é", "£5"]
)
def test_odd_utf_8_stays_utf_8(text):
    assert unpacking.decode(text.encode()) == text


def test_a_file_gives_the_document_that_the_api_gives(command, fr):
    assert annotated(command, "conte.txt", STORY) == [fr.annotate(STORY).to_dict() | {"id": "conte.txt"}]


def test_standard_input_is_a_text_or_the_kind_named(command, monkeypatch):
    for data, options, first in [(STORY, "", "-"), (as_csv(ROWS), "--read-as csv", "007")]:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data.encode("cp1252"))))
        found = json.loads(command(f"annotate - --format jsonl {options}")[1].splitlines()[0])
        assert (found["id"], found["text"]) == (first, STORY)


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
    "text-first.csv": as_csv([["Relevé", ""], [], ["dit", "id"], *(row[::-1] for row in ROWS[1:])]),
    "dated.csv": as_csv([["Réponses", "2"], ["Exporté le 3 mars"], [], *ROWS]),
    "shifted.xlsx": workbook(data=[[], [None, "Relevé"], *([None, *row] for row in ROWS)]),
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
        assert [row[1] or "" for row in Input.of(output).sheet().rows] == cells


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
        ("a.csv", "texte\nLéa était très fâchée, déçue et à bout.\n".encode("cp850"), "Save it as UTF-8"),
        ("a.docx", "plain", "not a readable .docx"),
        ("a.xlsx", docx(""), "not a readable .xlsx"),
        ("a.xlsx", workbook(a=ROWS, b=ROWS), "--worksheet"),
        ("a.csv", "", "empty"),
        ("a.csv", "a,b\nIl a peur.,Elle a peur.\n", "--column"),
        ("a.csv", "Il a très peur.\nElle rit fort.\n", "--no-header"),
        ("a.csv", "1,Merci\n2,Elle rit très fort.\n", "--no-header"),
        ("a.csv", "1,Pourquoi es-tu si triste ?\n2,Elle rit très fort.\n", "--no-header"),
        ("a.csv", "Zoé,Merci\nLéo,Elle rit très fort.\n", "--no-header"),
        ("a.csv", "Super produit\nElle rit très fort.\n", "--no-header"),
        ("a.csv", "Zoé;je suis triste\nLéo;Elle rit très fort.\n", "--no-header"),
        ("a.csv", "Zoé,texte,Merci\nLéo,texte,Elle rit très fort.\n", "--no-header"),
        ("a.csv", "producto,opinión\nRobot de cuisine à trois vitesses,Nul\n", "--column"),
        ("a.csv", "phrase,dit\n1,Elle rit très fort.\n", "--column"),
        ("a.csv", "objet,ressenti\nRobot de cuisine,Nul\nFer à repasser,Génial\n", "--column"),
        ("a.csv", "objet,avis\nRobot de cuisine à trois vitesses,Nul\n", "--column"),
        ("a.csv", "ressenti,\nMerci,vu\nElle rit très fort.,\n", "could be row 1 ('ressenti', '') or row 2"),
        ("a.csv", "nom,ressenti\nZoé,Nul\n\nnom,texte\nLéo,Elle rit très fort.\n", "--header-row"),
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
    monkeypatch.setattr(unpacking, "MAX_BYTES", 5000)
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
    assert [line.split()[:4] for line in lines[2:]] == [["1", "joy", "labeled", "Tom"], ["2", "-", "-", "-"]]
    assert "\x1b" not in lines[3]


SAD, GLAD = "Je suis très triste.", "Elle saute de joie."


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("rows", "column"),
    [
        ([["qui", "forme", "dit"], ["Zoé", "son", SAD], ["Noé", "texte", "Merci"], ["Éva", "texte", GLAD]], 2),
        ([["qui", "forme", "dit"], [], ["Noé", "phrase", "Merci"], ["Éva", "son", GLAD]], 2),
        ([["qui", "dit"], [], ["Zoé", "Merci"], ["Léo", SAD]], 1),
        ([["qui", "dit", ""], ["Zoé", "Merci", "vu"], ["Léo", SAD, ""]], 1),
        ([["dit", "qui"], [SAD, ""], [GLAD, ""], ["Merci", "Zoé"]], 0),
        ([["objet", "avis"], ["Robot de cuisine", "Nul"], ["Fer à repasser", "Très déçue"]], 1),
        ([["Heure", "Raconte ta journée en quelques mots."], ["2024-01-01", SAD]], 1),
        ([["qui", "Comment vas-tu ce matin ?"], ["Zoé Martin", SAD]], 1),
        ([["Élève", "Production écrite"], ["Zoé", SAD]], 1),
        ([["Customer feedback"], [SAD]], 0),
        ([["nom", "2024", "dit"], ["Zoé", "3", SAD]], 2),
        ([["created_at", "full_text"], ["Mon Jan 4 2021", SAD]], 1),
        ([["Text"], [SAD], ["Text"], [GLAD]], 0),
        ([["sentence", "text"], ["1", "Merci"], ["2", "Nul"]], 1),
    ],
)
def test_every_row_under_the_first_is_labelled_and_the_choices_are_said(command, rows, column, kind):
    content = as_csv(rows) if kind == "csv" else workbook(data=rows)
    status, out, err = command(f"annotate a.{kind} --format jsonl", {f"a.{kind}": content})
    assert status == 0
    found = [json.loads(line)["text"] for line in out.splitlines()]
    assert list(filter(None, found)) == [row[column] for row in rows[1:] if row]
    assert f"header in row 1; text in column {rows[0][column]!r}" in err


CELLS = st.sampled_from(["", "", "Zoé", "Merci", "texte", "avis", "12", SAD, "Oui, il rit; moi non"])


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3), max_size=8), st.sampled_from(",;\t"))
def test_under_a_plain_header_no_row_is_ever_lost(rows, delimiter):
    rows = [*rows, ["Léo", "", GLAD]]
    try:
        sheet = cells.delimited(as_csv([["qui", "forme", "message"], *rows], delimiter).encode(), sheets.Choices())
    except EmoError as error:
        assert "--header-row" in str(error)
    else:
        assert sheet.rows == rows


def test_title_rows_are_named_and_an_unsure_header_can_be_given(command):
    titled = {"a.csv": as_csv([["Relevé"], [], ["texte", "note"], [SAD, 1]])}
    assert "header in row 3 (not read, above it: 'Relevé')" in command("annotate a.csv", titled)[2]
    unsure = as_csv([["Relevé"], ["dit", "note"], [SAD, 1]])
    assert [row["text"] for row in annotated(command, "a.csv", unsure, "--header-row 2")] == [SAD]
    assert "row 9 is empty" in command("annotate a.csv --header-row 9")[2]


@pytest.mark.parametrize("verb", ["annotate", "evaluate"])
def test_worksheets_that_are_not_read_are_named(command, verb):
    book = workbook(A=[["texte", "joie"], [GLAD, 1], [SAD, 0]], B=[["dit"], [SAD]], unused=[])
    status, _, err = command(f"{verb} a.xlsx", {"a.xlsx": book})
    assert status == 0
    assert "worksheet 'A' (not read: 'B'; choose with --worksheet); header in row 1; text in column 'texte'" in err


@pytest.mark.parametrize(("name", "content"), [("un long nom de conte.txt", SAD), ("a.csv", f"id,dit\n1,{SAD}\n")])
def test_the_text_of_an_annotated_sheet_is_found_again(command, name, content):
    command(f"annotate '{name}' -o out.csv", {name: content})
    assert [row["text"] for row in annotated(command, "b.csv", Path("out.csv").read_bytes())] == [SAD]
    sheet = cells.delimited(Path("out.csv").read_bytes().replace(b"warning", b"warning,score_mine"), sheets.Choices())
    assert [sheet.header[sheet.annotations()[end]] for end in (0, -1)] == ["emotional", "warning"]


def test_formatted_cells_after_the_last_row_are_no_rows(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 1000)
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(data=ROWS))), io.BytesIO()
    book["data"]["Z1050"].number_format = "0.0"
    book.save(file)
    assert cells.workbook(file.getvalue(), sheets.Choices()).rows == ROWS[1:]


def test_a_strict_workbook_gets_the_way_to_save_it():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("xl/workbook.xml", '<workbook xmlns="http://purl.oclc.org/ooxml/spreadsheetml/main"/>')
    with pytest.raises(EmoError, match="Strict Open XML.*Save it as"):
        cells.workbook(file.getvalue(), sheets.Choices())


@pytest.mark.parametrize(("name", "content"), [("a.txt", ""), ("a.md", "\n"), ("a.html", ""), ("a.csv", "texte\n")])
def test_a_file_with_no_text_gets_a_notice(command, name, content):
    status, _, err = command(f"annotate {name}", {name: content})
    assert status == 0 and "nothing to label" in err


def test_a_pattern_is_expanded_where_the_shell_has_not(command):
    out = command("annotate *.txt --format jsonl", {"b [2].txt": SAD, "a.txt": GLAD, "c.md": SAD})[1]
    assert [json.loads(line)["id"] for line in out.splitlines()] == ["a.txt", "b [2].txt"]
    assert "*.odt: it cannot be read" in command("annotate *.odt")[2]


def test_a_folder_names_what_it_skips_its_own_report_included(command):
    files = {"d/a.txt": SAD, "d/b.pdf": "x", "d/c.xml": "<settings/>", "d/.hidden": "x"}
    for skipped in (["b.pdf", "c.xml"], ["b.pdf", "c.xml", "report.html"]):
        status, _, err = command("annotate d -o d/report.html", files)
        assert status == 0
        assert [Path(line.split(": ")[1]).name for line in err.splitlines() if "skipped" in line] == skipped


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on file size to set")
def test_a_full_disk_gives_one_line_and_leaves_no_file(tmp_path):
    script = """
import resource
from emo_helpers import cli
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
for name in ("short.txt", "long.txt"):  # a workbook fails as it is packed, or at some row
    for form in ("xlsx", "csv", "jsonl", "html", "txt")[: 5 if name == "long.txt" else 1]:
        assert cli.main(["annotate", name, "-o", f"out.{form}"]) == 1
"""
    (tmp_path / "short.txt").write_text(SAD, encoding="utf-8")
    (tmp_path / "long.txt").write_text(f"{SAD} " * 40, encoding="utf-8")
    done = subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [line.partition("out.")[2] for line in done.stderr.splitlines()] == [
        f"{form}: File too large." for form in ("xlsx", "xlsx", "csv", "jsonl", "html", "txt")
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["long.txt", "short.txt"]
