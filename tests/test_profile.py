"""A text's measures, `emo profile`, and the names in what `emo annotate` writes. Most documents are built by hand."""

import csv
import io
import json
from dataclasses import replace
from types import SimpleNamespace

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.document import Chapter, Character, Document, Experiencer, Feeling, Quote, Sentence, Unit
from emo_helpers.labels import CATEGORIES, LABELS, MODES, TYPES, with_implied
from emo_helpers.readers.inputs import Item
from emo_helpers.readers.sheets import Sheet
from emo_helpers.reports import complexity, profiles, who, writers

FRENCH = SimpleNamespace(lang="fr", first_edition=False, custom=(), labels=LABELS)


def labelled(text, start, end, pairs, **scores):
    on = with_implied(category for _, category in pairs) | {mode for mode, _ in pairs}
    groups = ([name for name in group if name in on] for group in (MODES, TYPES, CATEGORIES))
    return Sentence(start, end, text[start:end], bool(pairs), *groups, {x: 0.95 * (x in on) for x in LABELS} | scores)


@pytest.fixture
def story():
    lines = {
        "Léa rentre.": [],
        "« J'ai peur », dit-elle.": [("labeled", "fear")],
        "Elle n'est pas fâchée.": [],
        "Tom et Léa rient.": [("behavioral", "joy")],
        "« Quelle victoire ! »": [("displayed", "pride")],
        "Il pleure.": [("behavioral", "sadness")],
        "Zoé dort.": [],
    }
    text = " ".join(lines)

    def at(words, after=""):
        return (start := text.index(words, text.index(after))), start + len(words)

    def unit(words, mode, category, experiencer, denied=False):
        return Unit(*at(words), words, mode, [category], experiencer, denied)

    people = [("J'", ["fear"], 0), ("Elle", [], 0), ("Tom et Léa", ["joy"], 1), ("Il", ["sadness"], None)]
    return Document(
        "conte.txt",
        "fr",
        text,
        [labelled(text, *at(line), pairs) for line, pairs in lines.items()],
        [
            unit("peur", "labeled", "fear", 0),
            unit("fâchée", "labeled", "anger", 1, denied=True),
            unit("rient", "behavioral", "joy", 2),
            unit("Quelle victoire", "displayed", "pride", None),
            unit("pleure", "behavioral", "sadness", 3),
        ],
        [Experiencer(*at(words), words, felt, [], character=number) for words, felt, number in people],
        chapters=[Chapter("I", at("« J'")[0], at("fâchée.")[1]), Chapter("II", at("Tom")[0], len(text))],
        characters=[
            Character(
                "Léa",
                ["Léa"],
                [at("Léa"), at("J'"), at("Elle"), at("Léa", "Tom")],
                [Feeling(1, "fear"), Feeling(3, "joy")],
            ),
            Character("Tom", ["Tom"], [at("Tom")], [Feeling(3, "joy")]),
            Character("Zoé", ["Zoé", "la petite"], [at("Zoé")], []),
        ],
        quotes=[Quote(*at("« J'ai peur »"), 0), Quote(*at("« Quelle victoire ! »"), None)],
        identified=True,
    )


def records(rows):
    header, *body = rows
    return [dict(zip(header, row, strict=True)) for row in body]


def results(*documents):
    return [(Item(f"{i}.txt", f"{i}.txt"), document) for i, document in enumerate(documents)]


def test_the_profile_uses_names_and_a_denial_counts_for_nothing(story):
    profile = story.profile()
    assert profile.characters == {"Léa": {"fear": 1, "joy": 1}, "Tom": {"joy": 1}}
    assert profile.emotions == {"fear": 1, "joy": 1, "pride": 1, "sadness": 1}
    assert (profile.words, profile.density, profile.indirect, profile.complex) == (19, 4 / 7, 3 / 4, 1 / 4)
    assert [profile.counts[name] for name in ("positive", "negative", "behavioral")] == [(2, 7), (2, 7), (2, 4)]
    assert sum(part.sentences for part in profile.arc) == 7


def test_chapters_share_out_the_sentences_and_a_preface_has_no_title(story):
    parts = [(one.title, one.counts["density"]) for one in story.profile().chapters]
    assert parts == [("", (0, 1)), ("I", (1, 2)), ("II", (3, 4))]
    assert replace(story, chapters=[]).profile().chapters == []


@given(st.lists(st.integers(0, 120), unique=True, max_size=6).map(sorted))
def test_no_sentence_is_lost_between_chapters(cuts):
    text = "Oui. " * 24
    sentences = [labelled(text, start, start + 4, []) for start in range(0, 120, 5)]
    chapters = [Chapter(str(start), start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=False)]
    parts = complexity.chapters(Document(None, "fr", text, sentences, [], [], chapters=chapters))
    assert "".join(text[one.start : one.end] + " " for one in parts) == text


def test_passages_are_the_surest_and_a_doubtful_or_denied_one_is_left_out(story):
    def listed(document):
        return [one.category for one in document.profile().passages]

    sentences, units = list(story.sentences), list(story.units)
    units[1] = replace(units[1], mode="behavioral")
    for number, scores in {2: {"anger": 1, "behavioral": 1}, 3: {"joy": 0.9}, 4: {"displayed": 0.4}}.items():
        sentences[number] = replace(sentences[number], scores=sentences[number].scores | scores)
    assert listed(replace(story, sentences=sentences, units=units)) == ["sadness", "joy"]


def test_english_sentences_get_the_modes_of_their_units_but_for_denied_ones(story):
    bare = [replace(one, modes=[], types=[]) for one in story.sentences]
    profile = replace(story, lang="en", sentences=bare).profile()
    assert (profile.counts["labeled"], profile.indirect, profile.complex) == ((1, 4), 3 / 4, None)


def test_an_old_folders_document_gives_what_it_gave():
    felt = [[("labeled", "joy"), ("suggested", "joy")], [], [("behavioral", "fear")], [("suggested", "pride")]]
    felt.append([("labeled", "fear")])
    sentences = [labelled("01234", i, i + 1, pairs) for i, pairs in enumerate(felt)]
    units = [Unit(i, i + 1, str(i), mode, [name], i % 2) for i, pairs in enumerate(felt) for mode, name in pairs]
    people = [Experiencer(0, 1, "Léa", [], []), Experiencer(1, 2, "LEA", [], [])]
    document = Document(None, "fr", "01234", sentences, units, people)
    profile = document.profile()
    assert (profile.density, profile.indirect, profile.complex, profile.variety) == (4 / 5, 3 / 4, 1 / 4, 3)
    assert [(part.positive, part.negative) for part in profile.arc] == [(1, 0), (0, 0), (0, 1), (1, 0), (0, 1)]
    assert profile.characters == {"Léa": {"joy": 1, "fear": 2, "pride": 1}}
    assert [(passage.text, passage.difficulty) for passage in profile.passages] == [("3", 3), ("2", 1)]
    old = SimpleNamespace(**vars(FRENCH) | {"first_edition": True})
    header, first, *_ = writers.rows(results(document), [None], old)
    assert header[5:11] == ["emotional", "modes", "types", "categories", "experiencers", "score_emotional"]
    assert first[9] == "Léa: joy"
    assert "speaker" not in "".join(writers.table(results(document)))


def test_a_share_with_nothing_to_count_is_none():
    profile = Document(None, "fr", "", [], [], [], identified=True).profile()
    assert (profile.density, profile.share("labeled"), profile.arc, profile.characters) == (None, None, [], {})


def test_a_sheet_says_who_feels_who_speaks_and_what_is_denied(story):
    rows = records(writers.rows(results(story), [None], FRENCH))
    assert [(row["experiencers"], row["speakers"], row["denied"]) for row in rows[1:6]] == [
        ("Léa: fear", "Léa", ""),
        ("", "", "anger"),
        ("Léa: joy; Tom: joy", "", ""),
        ("", "unknown", ""),
        ("Il: sadness", "", ""),
    ]
    assert [row["units"] for row in rows[1:3]] == ["peur (fear, labeled)", "fâchée (denied anger, labeled)"]
    assert (rows[2]["emotional"], rows[2]["categories"]) == (0, "")


def test_a_users_column_named_speakers_renames_none_of_the_labels(story):
    sheet = Sheet(["Speakers", "text"], [["?", story.text]], [2])
    (row,) = records(writers.rows([(Item("a", "a.csv", sheet, sheet.rows[0]), story)], [sheet.header], FRENCH))
    assert (row["Speakers"], row["emo_speakers"], row["denied"]) == ("?", "Léa; unknown", "anger")
    assert row["categories"] == "fear, joy, pride, sadness"
    assert writers.prefix(["a"], [("A", 0), ("emo_a", 0)]) == "emo_emo_"


def test_the_table_names_the_speaker_and_marks_a_denial(story):
    lines = "".join(writers.table(results(story))).splitlines()
    assert lines[3].split()[:5] == ["2", "fear", "labeled", "Léa", "Léa"]
    assert lines[4].split()[:6] == ["3", "anger", "(denied)", "-", "-", "-"]


def test_a_quotation_over_several_sentences_gives_each_its_speaker(story):
    quote = Quote(story.sentences[1].start, story.sentences[2].end, 1)
    assert who.speakers(replace(story, quotes=[quote]))[:4] == [[], ["Tom"], ["Tom"], []]


def test_a_characters_row_counts_their_own_emotions_where_they_appear(story):
    rows = records(profiles.rows(results(story), "character", [None], CATEGORIES))
    columns = ("character", "aliases", "mentions", "quotes", "sentences", "density", "behavioral", "fear", "sadness")
    assert [tuple(map(row.get, columns)) for row in rows] == [
        ("Léa", "Léa", 4, 1, 4, 0.5, 0.5, 1, 0),
        ("Tom", "Tom", 1, 0, 1, 1.0, 1.0, 0, 0),
        ("Zoé", "Zoé; la petite", 1, 0, 1, 0.0, None, 0, 0),
    ]


def test_texts_are_ranked_by_density_with_the_counts_behind_it(story):
    calm, empty = (replace(story, sentences=story.sentences[:count], units=[]) for count in (1, 0))
    found = results(calm, story, empty, story)
    rows = records(profiles.rows(found, "text", [None] * 4, CATEGORIES))
    assert [(row["rank"], row["density"], row["density_count"], row["sentences"]) for row in rows] == [
        (3, 0, 0, 1),
        (1, 0.5714, 4, 7),
        (None, None, 0, 0),
        (1, 0.5714, 4, 7),
    ]
    table = "".join(profiles.table(found, "text"))
    assert [line.split()[0] for line in table.splitlines()[1:5]] == ["1.txt", "3.txt", "0.txt", "2.txt"]
    assert "57% (4)" in table and "no reading level" in table


def as_records(text):
    return list(csv.DictReader(io.StringIO(text)))


BOOK = "# Un\n\nLéa a très peur. Il est midi.\n\n# =Deux\n\nLéa est très heureuse."


def test_the_command_gives_the_measures_of_the_api_and_names_a_bad_file(command, fr):
    text = "Léa a très peur. Il est midi."
    status, out, err = command("profile d --format csv", {"d/a.txt": text, "d/b.docx": "cut", "d/c.txt": ""})
    first, empty = as_records(out)
    assert status == 1 and "b.docx" in err
    assert float(first["density"]) == fr.annotate(text).profile().density > 0
    assert (empty["sentences"], empty["density"], empty["rank"]) == ("0", "", "")


def test_chapters_go_to_a_workbook_as_numbers_and_text(command):
    status, _, err = command("profile a.md b.txt --by chapter -o out.xlsx", {"a.md": BOOK, "b.txt": "Il est midi."})
    sheet = openpyxl.load_workbook("out.xlsx").active
    rows = [(row["file"], row["chapter"], row["title"], row["sentences"]) for row in records(sheet.values)]
    assert rows == [("a.md", 1, "Un", 3), ("a.md", 2, "=Deux", 2), ("b.txt", None, None, 1)]
    assert sheet["C3"].data_type == "s"
    assert status == 0 and "b.txt: no chapter heading" in err


def test_a_sheets_rows_are_texts_unless_a_column_joins_them(command):
    sheet = {"a.csv": "élève,classe,text\nZoé,B,Il est midi.\nZoé,B,Je lis. Je sors.\nNoé,C,Il pleut.\n"}
    for option, expected in {"": ["2B1", "3B2", "4C1"], "--document-column élève": ["2B3", "4C1"]}.items():
        rows = as_records(command(f"profile a.csv --format csv {option}", sheet)[1])
        assert [row["row"] + row["classe"] + row["sentences"] for row in rows] == expected
    assert (rows[0]["élève"], rows[0]["text"]) == ("Zoé", "")
    (row,) = as_records(command("profile b.csv --format csv", {"b.csv": "text,words\nIl pleut.,?\n"})[1])
    assert (row["words"], row["emo_words"], row["sentences"]) == ("?", "2", "1")


def test_a_profile_is_no_page_and_never_replaces_its_input(command):
    assert "emo annotate" in command("profile a.txt -o a.html", {"a.txt": "Il pleut."})[2]
    assert "also an input" in command("profile a.txt -o a.txt")[2]


TALE = "Mrs Dale opened the door. The headmistress was furious."


def test_a_cast_names_characters_in_both_commands_and_is_not_read_as_a_text(command):
    files = {"d/a.txt": TALE, "d/cast.txt": "Mrs Dale: the headmistress\nZed\n"}
    status, out, err = command("profile d --lang en --by character --cast d/cast.txt --format csv", files)
    assert status == 0 and "found in no text: 'Zed'" in err
    assert [(row["character"], row["mentions"], row["anger"]) for row in as_records(out)] == [("Mrs Dale", "2", "1")]
    (line,) = command("annotate d --lang en --cast d/cast.txt --format jsonl")[1].splitlines()
    assert [one["name"] for one in json.loads(line)["characters"]] == ["Mrs Dale"]
    assert "also an input" in command("annotate d --lang en --cast d/cast.txt -o d/cast.txt")[2]
    assert "is the cast" in command("annotate d/cast.txt --cast d/cast.txt")[2]


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_english_modes_and_speakers_are_not_read_back_as_labels(command, en, kind):
    from emo_helpers.adapting import labelled as sheets

    rows = "id,said\n1,Tom was absolutely thrilled.\n2,[12:03] X: I am so scared.\n3,It is noon.\n"
    assert command(f"annotate a.csv --lang en -o out.{kind}", {"a.csv": rows})[0] == 0
    sheet = sheets.read(f"out.{kind}", en)
    assert sheet.by_model and sheet.labels == list(en.labels)
    assert list(sheet.rows["joy"]) == [True, False, False]
