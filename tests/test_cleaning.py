"""Text as people really paste it gives what the clean text gives. The examples are model-written."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.annotator import language, spelling
from emo_helpers.annotator.cleaning import clean
from emo_helpers.annotator.splitting import split

# The language, the clean text, and forms that must give its scores.
SAME = {
    "capitals": ("fr", "Le chien fait peur à Hugo. Elle saute de joie !", [str.upper, str.title]),
    "capitals in dialogue": ("fr", "« Sors d'ici ! » cria Paul.", [str.upper]),
    "title with small words": ("fr", "La voisine est en colère", ["La Voisine est en Colère"]),
    "title of rare words": ("fr", "Léa pleure", ["Léa Pleure"]),
    "a prefix at a line end": ("fr", "Il est dégoûté et malheureux.", ["Il est dé-\ngoûté et mal-\nheureux."]),
    "stress": ("fr", "Je suis très en colère, c'est nul.", ["Je suis TRÈS EN COLÈRE, c'est NUL."]),
    "emoji": ("en", "I am so lonely tonight.", ["I am so lonely😢 tonight.", "😭I am so lonely🤷🏽‍♀️tonight."]),
    "line-end hyphen": (
        "fr",
        "La boulangère était terrifiée.",
        [f"La boulangère était terri{end}fiée." for end in ("-\n", "- \r\n  ", "\xad\n", "¬\n")],
    ),
    "English line-end hyphen": ("en", "The baker was delighted.", ["The baker was de-\nlighted."]),
    "compounds": (
        "fr",
        "Ma grand-mère rit sous l'arc-en-ciel, dit-elle à Jean-Paul.",
        [lambda text: re.sub("(?<!arc)-", "-\n", text)],
    ),
    "English compound": ("en", "A well-known actor wept.", ["A well-\nknown actor wept."]),
    "cut quotation": (
        "fr",
        "Le bus suit la rivière puis le canal.",
        [f"Le bus suit la rivière{cut}puis le canal." for cut in (" […] ", " (...) ", "[. . .]")],
    ),
    "footnotes": (
        "fr",
        "Les marins sont tristes. Le maire est fier.",
        [f"Les marins sont tristes{mark} Le maire est fier." for mark in (".²", "¹².", ".[3][4]", " [5].", ".6", ".†")],
    ),
    "other footnotes": (
        "fr",
        "Il rit. Le maire est fier.",
        [f"Il rit.{mark} Le maire est fier." for mark in ("⁽¹⁾", "¹˒²", "[¹][²]", "[N 1]", "[iv]")],
    ),
    "HTML": (
        "fr",
        "Zoé s'inquiète. Tom est ravi.",
        [
            '<div class="a"><b>Zo&eacute;</b> s&#39;in<i>qui</i>&egrave;te.</div><P>Tom est ravi.</P>',
            "Zoé s&rsquo;inquiète.<sup>1</sup><br />Tom&amp;nbsp;est <!-- x -->ravi.&lt;br&gt;",
            "<style>p {color: red}</style>Zoé s'inquiète. Tom est ravi.",
        ],
    ),
    "terminal colours": (
        "en",
        "Ann is angry. Bo is glad.",
        ["\x1b[1;31mAnn is angry.\x1b[0m \x1b[K\x034Bo is glad."],
    ),
}
MESSAGES = ["je suis très triste", "tu m'énerves", "on mange à midi"]
STAMPS = [
    "04/11/2023, 21:15 - Inès: ",
    "04/11/2023 à 21:15 - Maman de Tom : ",
    "11/4/23, 9:15\u202fPM - +33 6 00 00 00 00: ",
    "\u200e[04.11.23, 21:15:07] ma petite sœur: ",
    "[21:15, 04/11/2023] Joie: ",
    "[21:15] <@ines> ",
    "21:15 <ines> ",
    "<ines> ",
    "[9:15 PM] Inès: ",
    "Inès — Aujourd’hui à 21:15\n",
    "ines_92 — 04/11/2023 21:15\r\n",
    "[04/11/2023 21:15] ines#0001\n",
    "Inès Roy, [04.11.2023 21:15]\n",
    "Inès Roy [9:15 PM]\n",
    "[9:15 PM] Inès Roy\n",
    "Inès (21:15) : ",
    "21:15 - Inès: ",
    "21:15\tInès\t",
    "21:15:07 From Inès Roy to Everyone:\n\t",
    "21:15:07\t De Inès à Tout le monde : ",
]
PIECES = [
    *"aÉ .!\n-<>&;¹😢\u0301İß",
    "<p>",
    "</b>",
    "&eacute;",
    "&nbsp;",
    "[…]",
    "[2]",
    "-\n",
    "PEUR",
    "\x1b[0m",
    *STAMPS,
]
NOISY = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def scores(document):
    return [sentence.scores for sentence in document.sentences]


@pytest.mark.parametrize("kind", SAME)
def test_it_changes_no_score(kind, request):
    lang, text, forms = SAME[kind]
    annotator = request.getfixturevalue(lang)
    expected = scores(annotator.annotate(text))
    for form in forms:
        assert scores(annotator.annotate(form(text) if callable(form) else form)) == expected, form


@pytest.mark.parametrize("stamp", STAMPS)
def test_a_chat_has_a_sentence_per_message_and_its_stamps_change_no_score(stamp, fr):
    lines = [stamp + message for message in MESSAGES]
    document = fr.annotate("\n".join(lines))
    assert [sentence.text for sentence in document.sentences] == lines
    assert scores(document) == scores(fr.annotate(MESSAGES))


@pytest.mark.parametrize(
    "text",
    [
        "L'ONU et la SNCF ouvrent 30 m² au SNU.",
        "Il va à Lyon, Porto et Madère.",
        "Si a <b et c> d, R&D; tape </s> ou <mask> ici.",
        "J'appelle Tom.",
        "<mask> est triste.",
        "10:30 - Quelle horreur : il pleut.",
    ],
)
def test_what_only_looks_like_noise_is_read_as_written(text, fr):
    assert spelling.encode(fr.tokenizer, text)[0] == fr.tokenizer.encode(text).ids


def test_spans_hold_whole_words_and_no_markup_around_them(fr):
    document = fr.annotate("<p><b>Zo&eacute;</b> est fu-\nrieuse.</p>")
    assert [one.text for one in (*document.experiencers, *document.units)] == ["Zo&eacute;", "fu-\nrieuse"]


def test_a_cell_with_no_word_gets_no_label(fr, en):
    cells = ["-", "...", "?!", "—", "42", "😡😡", "🤮", "[…]", "<br>", "&nbsp;", "好", "12/03/2024, 10:01 - Zoé: ?"]
    cells += ["#N/A", "#VALUE!", "None", "NaN"]
    documents = [*fr.pipe(cells), *en.pipe([*cells, "o" * 150])]
    assert not any(one.experiencers or any(sentence.emotional for sentence in one.sentences) for one in documents)


@given(NOISY)
def test_each_character_that_is_read_leads_back_to_its_source(text):
    cleaned = clean(text)
    places = np.arange(len(cleaned.text))[:, None] + [0, 1]
    spans = cleaned.in_original(places).tolist()
    assert spans == sorted(spans)
    for character, (start, end) in zip(cleaned.text, spans, strict=True):
        assert 0 <= start < end <= len(text)
        if character.isalpha():
            assert text[start:end] in (character, "&eacute;")


@given(NOISY)
def test_sentences_lose_only_markup_and_tokens_stay_inside_them(fr, text):
    edges = [0, *(edge for span in split(text) for edge in span), len(text)]
    assert edges == sorted(edges)
    assert not any(re.search(r"\w", clean(text[a:b]).text) for a, b in zip(edges[::2], edges[1::2], strict=True))
    ids, offsets = spelling.encode(fr.tokenizer, text)
    assert len(ids) == len(offsets) and ((offsets >= 0) & (offsets <= len(text))).all()


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("fr", "Paul nie tout."),
        ("fr", "Made in China, nul"),
        ("fr", "THE VOICE"),
        ("en", "Rio de Janeiro rocks"),
        ("fr", "\n".join(f"{a} {b}" for a in ("Accueil", "Repas", "Lit") for b in ("froid", "correct")) * 9),
        ("en", "\n".join(f"great {first}{second}x" for first in "abcdef" for second in "ghijkl")),
    ],
    ids=range(6),
)
def test_weak_evidence_refuses_no_text(lang, text):
    assert language.doubt(text, lang) is None


@pytest.mark.parametrize("typeset", [str, str.upper])
def test_strong_evidence_does_in_any_case(typeset):
    assert language.doubt(typeset("Ann was angry and her brother was sad."), "fr") == "looks English, not French"
    assert language.doubt(typeset("Elle est très fâchée contre son frère."), "en") == "looks French, not English"


def test_running_prose_with_none_of_the_languages_small_words_is_doubted():
    assert language.doubt(" ".join(f"{a}{b}kku" for a in "abcdef" for b in "ghijkl"), "fr") == "does not look French"
