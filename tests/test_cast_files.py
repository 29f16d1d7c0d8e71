"""The file of `--cast`, as people write it."""

import io
import json
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.annotator.characters.cast import Cast
from emo_helpers.errors import EmoError
from emo_helpers.readers import casts

CAST = {"M. Le Goff": ["le directeur", "Jean-Luc"], "Léa": ["l'aînée"], "Zoé": []}


def workbook(*worksheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in worksheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def read(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return casts.read(str(folder / name))


SAVED = {
    "plain.json": json.dumps(CAST),
    "notepad.txt": json.dumps(CAST, ensure_ascii=False, indent=2).encode("utf-16"),
    "colons.txt": "# CM2\nM. Le Goff\xa0: le directeur, Jean-Luc\r\n\r\nLéa : « l'aînée »\r\nZoé:\r\n".encode("cp1252"),
    "marks.txt": "M. Le Goff = le directeur; Jean-Luc\nLéa (l'aînée)\nZoé",
    "no-suffix": unicodedata.normalize("NFD", "M. Le Goff - le directeur / Jean-Luc\nLéa\tl'aînée\nZoé\n"),
    "ragged.csv": "M. Le Goff,le directeur,Jean-Luc\nLéa,l'aînée\nZoé\n",
    "spaced.csv": "name, aliases\nM. Le Goff, le directeur, Jean-Luc\nLéa, l'aînée\nZoé\n",
    "excel.csv": "Nom;Surnoms\nM. Le Goff;le directeur, Jean-Luc\nLéa;l'aînée\nZoé;\n".encode("utf-8-sig"),
    "long.tsv": "qui\talias\nM. Le Goff\tle directeur\nLéa\tl'aînée\nZoé\t\nM. Le Goff\tJean-Luc\n",
    "titled.xlsx": workbook(
        [["Distribution"], [], ["âge", "Personnage", "Alias"], [50, "M. Le Goff", "le directeur", "Jean-Luc"]]
        + [[9, "Léa", "l'aînée"], [4, "Zoé"]]
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_cast_as_people_save_it_is_the_python_argument(tmp_path, name):
    assert read(tmp_path, name, SAVED[name]).name_of == Cast(CAST).name_of


def test_what_was_read_and_left_out_is_said(tmp_path, capsys):
    read(tmp_path, "a.csv", "name,age\nLéa,9\n")
    assert "not read: 'age'" in (said := capsys.readouterr().err) and "a cast of 1: 'Léa'" in said
    assert read(tmp_path, "a.txt", "Léa: Lélé\nTom: personnage\n").name_of["lélé"] == "Léa"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", "Léa: [Lélé]", "one of .txt, .json"),
        ("a.txt", "\n", "names nobody"),
        ("a.txt", "Léa:\n  - Lélé\n", "line 2 is an item of a list"),
        ("a.txt", "Léa: la petite\nZoé: La Petite\n", "to both 'Léa' and 'Zoé'"),
        ("a.json", "{'Léa': []}", "not JSON"),
        ("a.json", '{"Léa": ["Lélé"], "Léa": []}', "twice"),
        ("a.json", '["Léa"]', "a list of aliases"),
        ("a.csv", "name,aliases\n,Lélé\n", "row 2 has aliases but no name"),
        ("a.csv", "aliases\nLélé\n", "none of names"),
        ("a.xlsx", workbook([["Léa"]], [["Zoé"]]), "several worksheets"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() and "\n" not in value else "",
)
def test_a_bad_cast_is_explained(tmp_path, name, content, cause):
    with pytest.raises(EmoError, match=f"--cast .*{name}: .*{cause}"):
        read(tmp_path, name, content)


def test_a_missing_cast_stops_the_command_before_it_writes(command, tmp_path):
    status, _, err = command("annotate a.txt --cast lost.txt -o out.csv", {"a.txt": "Léa rit."})
    assert status == 1 and "--cast lost.txt: it cannot be read" in err
    assert not (tmp_path / "out.csv").exists()


@given(st.text('Léa Zo\n\r\t,;:=-"{}[]#', max_size=40), st.sampled_from(["a.txt", "a.csv", "a.json"]))
def test_any_file_gives_names_that_it_holds_or_a_message(tmp_path_factory, text, name):
    try:
        cast = read(tmp_path_factory.getbasetemp(), name, text)
    except EmoError as error:
        assert str(error).startswith("--cast ")
    else:
        assert cast.name_of and all(set(words) <= {" ", *text} for words in cast.name_of.values())
