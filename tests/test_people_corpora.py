"""LitBank, its French counterpart and PDNC, on small files in their formats, written for these tests."""

import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.lab.data import litbank, litbank_fr, pdnc, public
from emo_helpers.lab.data.flattening import ENGLISH, FRENCH, flatten
from emo_helpers.lab.data.works import Reference

WORDS = "le la sa de et , . Paul Mme frère il - l' 's the of and Nell her M. ("
TOKENS = "a I n't 's \" ' _ -- , . ( ) “ ” Chapter 1"


def unbracketed(marked):
    """Read a text whose references are written [words 0], with their chain."""
    text, open_at, references = "", [], []
    for piece in re.split(r"(\[| \d\])", marked):
        if piece == "[":
            open_at.append(len(text))
        elif piece.endswith("]"):
            references.append(Reference(open_at.pop(), len(text), int(piece[1])))
        else:
            text += piece
    return text, references


def flat(marked, grammar):
    text, references = unbracketed(marked)
    found = flatten(text, references, grammar, {"Nell", "Hob", "Paul", "Perrin", "Valmy"})
    return {text[mention.start : mention.end]: mention for mention, _ in found}


@pytest.mark.parametrize(
    ("grammar", "marked", "expected"),
    [
        (ENGLISH, "[the old man who lived there 0]", {"the old man": "description"}),
        (ENGLISH, "[a tall, thin boy, wet through 0]", {"a tall, thin boy": "description"}),
        (ENGLISH, "[[Nell 0]'s sister 1]", {"Nell": "name", "sister": "description"}),
        (ENGLISH, "[[her 0] mother 1] fed [his 2] horse", {"her mother": "description", "his": "pronoun"}),
        (ENGLISH, "[[Nell 0] and [the cook 1] 2]", {"Nell": "name", "the cook": "description"}),
        (ENGLISH, "[the worthy Mr. Hob 0]", {"Mr. Hob": "name"}),
        (ENGLISH, "[some of [the boys 1] 0]", {"the boys": "description"}),
        (FRENCH, "[le frère de [Paul 1] 0]", {"le frère": "description", "Paul": "name"}),
        (FRENCH, "[[sa 0] vieille mère malade 1]", {"sa vieille mère": "description"}),
        (FRENCH, "[Mme Perrin 0] et [le comte de Valmy 1]", {"Mme Perrin": "name", "comte de Valmy": "name"}),
        (FRENCH, "[M. le curé 0]", {"M. le curé": "description"}),
        (FRENCH, "[J 0]'arrive et je [l' 1]aide", {"J'": "pronoun", "l'": "pronoun"}),
        (FRENCH, "dit[-elle 0], cria[-t-il 1]", {"elle": "pronoun", "il": "pronoun"}),
        (FRENCH, "[Paul 0], [qui 0] [se 0] lève, [s'élança 0]", {"Paul": "name"}),
    ],
)
def test_a_reference_is_cut_to_what_the_network_tags(grammar, marked, expected):
    assert {words: mention.kind for words, mention in flat(marked, grammar).items()} == expected


def test_gender_and_number_come_from_the_chain():
    found = flat("[Paul 0] prend [sa 0] pelle. [Il 0] suit [les voisins 1] et [leur 1] âne. [Valmy 2] dort.", FRENCH)
    assert [mention.gender for mention in found.values()] == ["masculine"] * 3 + [None] * 3
    assert [words for words, mention in found.items() if mention.plural] == ["les voisins", "leur"]


@given(
    st.lists(st.sampled_from(WORDS.split()), min_size=1),
    st.lists(st.tuples(st.integers(0, 60), st.integers(1, 30), st.integers(0, 3))),
    st.sampled_from([ENGLISH, FRENCH]),
)
def test_flat_mentions_are_ordered_and_apart_and_lie_in_their_references(words, marks, grammar):
    text = " ".join(words)
    references = [Reference(a, min(a + size, len(text)), chain) for a, size, chain in marks if a < len(text)]
    found = flatten(text, references, grammar, {"Paul", "Nell"})
    assert all(one.mention.end <= other.mention.start for one, other in pairwise(found))
    for (start, end, *_), chain in found:
        assert any(one.chain == chain and one.start <= start < end <= one.end + 1 for one in references)


def test_a_litbank_excerpt_is_spaced_and_its_people_are_found():
    tokenised = (
        """Nell 's uncle did n't stir .\n" Wake up , " she said .\n" No -- go away . "\nRain fell on the mill .\n"""
    )
    mentions = [
        "T0\t0\t0\t0\t0\tNell\tPER\tPROP",
        "T1\t0\t0\t0\t2\tNell 's uncle\tPER\tNOM",
        "T2\t1\t5\t1\t5\tshe\tPER\tPRON",
        "T3\t3\t3\t3\t4\tthe mill\tFAC\tNOM",
    ]
    chains = ["T0\tNell-0", "T1\tuncle-1", "T2\tNell-0", "T3\tmill-2"]
    coreference = "\n".join([*(f"MENTION\t{row}" for row in mentions), *(f"COREF\t{row}" for row in chains)])
    speech = "QUOTE\tQ1\t1\t0\t1\t4\t\nQUOTE\tQ2\t2\t0\t2\t6\t\nATTRIB\tQ1\tNell-0\nATTRIB\tQ2\tuncle-1\n"
    work = litbank.parse("mill", tokenised, coreference, speech)
    assert work.text.split("\n\n") == [
        "Nell's uncle didn't stir.",
        '"Wake up," she said.',
        '"No--go away."',
        "Rain fell on the mill.",
    ]
    assert [work.text[one.start : one.end] for one in work.marked().mentions] == ["Nell", "uncle", "she"]
    assert (work.chains, work.names, work.mentions[0].gender) == ([0, 1, 0], [("Nell",), ()], "feminine")
    assert [(work.text[slice(*one.parts[0])], one.speaker) for one in work.quotations] == [
        ('"Wake up,"', 0),
        ('"No--go away."', 1),
    ]


@given(st.lists(st.lists(st.sampled_from(TOKENS.split()), min_size=1), min_size=1))
def test_restoring_spaces_keeps_every_token_in_its_place(lines):
    text, spans = litbank.restore(lines, [])
    assert [text[slice(*span)] for span in spans.values()] == [token for line in lines for token in line]
    assert "".join(text.split()) == "".join(token for line in lines for token in line)


def test_french_speech_and_paragraphs_are_carried_over_from_another_copy():
    first = "Le vent soufflait depuis le matin sur les toits du village, et Paul attendait."
    turn, last = (
        "Viendrez-vous demain avec la charrette du voisin",
        "Personne ne répondit, et la nuit tomba sur le pré.",
    )
    text, references = unbracketed(f"{first.replace('Paul', '[Paul 0]')} - {turn} ? demanda[-t-il 0]. {last}")
    entities = "byte_onset\tbyte_offset\tcat\tCOREF_name\n" + "".join(
        f"{a}\t{b}\tPER\tpaul\n" for a, b, _ in references
    )
    other = f"{first}\n\n\n— {turn}\xa0? demanda-t-il.\n{last}"
    opening, closing, who = other.index("—"), other.index("?") + 1, other.index("il.")
    marks = f"T1\tCitation {opening} {closing}\t\nT2\tEntite {who} {who + 2}\til\nR1\tSource Arg1:T2 Arg2:T1\n"
    work = litbank_fr.parse(
        "vent", text, entities, [litbank_fr.Copy("Autre chose.", ""), litbank_fr.Copy(other, marks)]
    )
    assert work.text == f"{first}\n\n- {turn} ? demanda-t-il.\n\n{last}"
    assert [work.text[one.start : one.end] for one in work.mentions] == ["Paul", "il"]
    assert [(work.text[slice(*one.parts[0])], work.names[one.speaker]) for one in work.quotations] == [
        (turn, ("Paul",))
    ]


def test_a_pdnc_novel_has_speakers_and_teaches_nothing():
    characters = "Main Name,Aliases\n_group,[]\nNell Hob,\"{'Nell', 'Miss Hob'}\"\n"
    speech = 'quoteByteSpans,speaker\n"[[27, 30]]",_group\n"[[1, 4], [18, 23]]",Miss Hob\n'
    work = pdnc.parse("mill", '"Up," said Nell, "quick!" "No."', characters, speech)
    assert work.names == [("Nell Hob", "Miss Hob", "Nell")]
    assert work.quotations == [(((1, 4), (18, 23)), 0), (((27, 30),), None)]
    assert work.marked().mentions is None


def test_litbank_trains_on_no_novel_that_is_measured(real):
    real(f"{public.FOLDER}/{litbank.ARCHIVE}.zip")
    names = " ".join(work.name for work in litbank.load("train"))
    assert len(names.split()) == 70
    assert not re.search("tom_sawyer|piccadilly|ragged_dick|alices|persuasion|green_gables|awakening|oliver", names)
