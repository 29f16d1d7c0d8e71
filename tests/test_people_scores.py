"""The measures of characters and speakers, and the nearest-name rule, on cases that can be checked by eye."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.annotator.characters.mentions import Mention
from emo_helpers.annotator.splitting import split
from emo_helpers.document import Character, Document, Experiencer, Feeling, Quote, Sentence, Unit
from emo_helpers.errors import EmoError
from emo_helpers.lab.characters import coreference, matching, measuring, nearest, picture, scoring
from emo_helpers.lab.data import marked, model_labelled, public
from emo_helpers.lab.data.works import Flat, Quotation, Reference, Work

TEXT = "Léa voit Tom. Elle rit. Il pleure. « J'ai peur », dit Léa. Le facteur passe. Il a honte."


def at(words, nth=0, text=TEXT):
    return [found.span() for found in re.finditer(re.escape(words), text)][nth]


MENTIONS = [
    (Mention(*at("Léa"), "name", "feminine"), 0),
    (Mention(*at("Tom"), "name", "masculine"), 1),
    (Mention(*at("Elle"), "pronoun"), 0),
    (Mention(*at("Il"), "pronoun"), 1),
    (Mention(*at("J'"), "pronoun"), 0),
    (Mention(*at("Léa", 1), "name"), 0),
    (Mention(*at("Le facteur"), "description"), 2),
    (Mention(*at("Il", 1), "pronoun"), 2),
]
SPEECH = at("« J'ai peur »")


def work(speaker=0):
    references = [Reference(one.start, one.end, chain) for one, chain in MENTIONS]
    flat, names = [Flat(*pair) for pair in MENTIONS], [("Léa",), ("Tom",), ()]
    return Work("toy", "fr", TEXT, references, flat, [Quotation((SPEECH,), speaker)], names)


def document(*characters, quotes=(), units=(), experiencers=(), lang="fr"):
    sentences = [Sentence(a, b, TEXT[a:b], False, [], [], [], {}) for a, b in split(TEXT)]
    parts = {"characters": list(characters), "quotes": list(quotes)}
    return Document(None, lang, TEXT, sentences, list(units), list(experiencers), **parts)


def who(name, *mentions, aliases=(), feels=()):
    return Character(name, [name, *aliases], list(mentions), [Feeling(*one) for one in feels])


def figures(counts):
    return scoring.summary(counts)["value"].round(3).tolist()


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("Darcy", "Mr. Darcy", True),
        ("madame de Lanty", "Mme DE LANTY", True),
        ("The Queen", "the queen", True),
        ("Mrs. Bennet", "Mr. Bennet", False),
        ("Mrs. Bennet", "Jane Bennet", False),
        ("le père", "père Goriot", False),
        ("Jean", "Jean-Michel", False),
        ("Paul", "la mère de Paul", False),
        ("Nell", "Nell's sister", False),
        ("Lanty", "le comte de Lanty", True),
    ],
)
def test_names_are_alike_only_if_one_shortens_the_other(first, second, alike):
    assert (matching.likeness(first, second) > 0) == (matching.likeness(second, first) > 0) == alike


def test_what_counts_as_a_name():
    assert all(map(matching.is_named, ["Léa (2)", "Mme de la Tour", "l'oncle Max", "miss Hob", "the White Rabbit"]))
    others = ["writer", "Maman", "La directrice", "les gens de Lyon", "the people in Leeds", "Léa et Tom", "M. le curé"]
    assert not any(map(matching.is_named, others))


def test_a_character_counts_as_one_person_and_its_own_name_decides():
    names, sizes = [("Mr. Hob",), ("Mrs. Hob", "Nell"), ()], Counter({0: 3, 1: 9})
    assert matching.person(who("Mr. Hob", aliases=["Mrs. Hob", "Nell"]), names, sizes) == 0
    assert matching.person(who("Hob", aliases=["Mr. Hob"]), names, sizes) == 0
    assert matching.person(who("Eleanor", aliases=["Nell"]), names, sizes) == 1
    assert matching.person(who("Tom"), names, sizes) is None


def test_a_pronoun_that_is_missed_or_misplaced_is_wrong_and_an_unnamed_persons_is_not_counted():
    assert figures(scoring.pronouns(work(), document(who("Léa", at("Elle"))))) == [0.5, 1, 0.667]
    assert figures(scoring.pronouns(work(), document(who("Léa", at("Elle"), at("Il"))))) == [0.5, 0.5, 0.5]
    assert figures(scoring.pronouns(work(), document(who("la fille", at("Elle"))))) == [0, 0, 0]


@pytest.mark.parametrize(
    ("speaker", "quote", "right"),
    [
        (0, Quote(*SPEECH, 0), 1),
        (0, Quote(*SPEECH, 1), 0),
        (0, Quote(*SPEECH, None), 0),
        (0, Quote(SPEECH[0], SPEECH[0] + 3, 0), 0),
        (2, Quote(*SPEECH, 1), 1),
    ],
)
def test_most_of_a_quotation_must_go_to_its_speaker(speaker, quote, right):
    found = document(who("Léa", at("Léa")), who("le facteur", at("Le facteur")), quotes=[quote])
    (count,) = scoring.speakers(work(speaker), found)
    assert (count.found, count.reference) == (right, 1)
    assert scoring.speakers(work(None), found) == []


@pytest.mark.parametrize(("lang", "shame"), [("fr", "guilt"), ("en", "shame")])
def test_triples_leave_out_denials_and_unnamed_people(lang, shame):
    felt = [
        ("rit", "joy", 0, False),
        ("pleure", "guilt", 1, False),
        ("peur", "fear", 0, True),
        ("honte", "joy", 2, False),
    ]
    units = [marked.Unit(at(words), None, (emotion,), None, *rest) for words, emotion, *rest in felt]
    file = public.File("", lang, "fiction", "toy", "test", "", "", "")
    passage = model_labelled.Passage(
        file, "random", TEXT, split(TEXT), [at("Léa"), at("Tom"), at("Le facteur")], units, []
    )
    found = document(
        who("Léa", feels=[(1, "joy"), (3, "fear")]),
        who("Tom", feels=[(2, shame)]),
        who("le facteur", feels=[(5, "joy")]),
        who("Zoé", feels=[(1, "joy")]),
        lang=lang,
    )
    assert scoring.feelings(passage, found)[0][2:6] == (2, 2, 2, 4)
    assert scoring.feelings(passage, found, without=["joy"])[0][2:6] == (1, 1, 1, 2)


def test_coreference_scores_are_those_worked_out_by_hand():
    # The reference is {a b c} {d e f g}, and the prediction {a b} {c d} {f g h i}.
    counts = coreference.counts(
        {(0, 0): 2, (0, 1): 1, (1, 1): 1, (1, 2): 2}, Counter([0] * 3 + [1] * 4), Counter({0: 2, 1: 2, 2: 4})
    )
    assert counts["MUC"] == (2, 5, 2, 5)
    assert counts["B-cubed"] == pytest.approx((35 / 12, 7, 4, 8))
    assert counts["CEAF"] == pytest.approx((1.3, 2, 1.3, 3))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_coreference_is_symmetric_and_perfect_on_itself(pairs):
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    swapped = coreference.counts(Counter(pair[::-1] for pair in pairs), second, first)
    for name, (found, reference, right, predicted) in coreference.counts(Counter(pairs), first, second).items():
        assert 0 <= found <= reference + 1e-9
        assert swapped[name] == pytest.approx((right, predicted, found, reference))
    for found, reference, *_ in coreference.counts({(k, k): n for k, n in first.items()}, first, first).values():
        assert found == pytest.approx(reference)


def test_chains_pair_mentions_that_only_overlap():
    spans = [[one[:2] for one, chain in MENTIONS if chain == number] for number in range(3)]
    spans[2][0] = at("facteur")
    assert figures(scoring.chains(work(), document(*(who("x", *own) for own in spans)))) == [1, 1, 1]
    assert figures(scoring.chains(work(), document())) == [0, 0, 0]


def test_the_interval_is_over_blocks():
    counts = [scoring.Count("a", block, hits, 10, hits, 10) for block, hits in enumerate([10, 0])]
    assert scoring.summary(counts).loc["recall"].tolist() == [0.5, 0, 1]


def test_the_rule_takes_the_last_name_of_a_gender_and_the_nearest_speaker():
    feel = [Experiencer(*at(words), words, [], []) for words in ("Elle", "J'")]
    units = [Unit(*at("rit"), "rit", None, ["joy"], 0), Unit(*at("peur"), "peur", None, ["fear"], 1, True)]
    found = nearest.identify(document(units=units, experiencers=feel), [one for one, _ in MENTIONS])
    lea, tom = found.characters
    assert lea.mentions == [at("Léa"), at("Elle"), at("J'"), at("Léa", 1)]
    assert tom.mentions == [at("Tom"), at("Il"), at("Il", 1)]
    assert (found.quotes, lea.feelings) == ([Quote(*SPEECH, 0)], [Feeling(1, "joy")])


def test_the_command_stores_counts_and_no_text_and_other_weights_are_refused(monkeypatch, tmp_path):
    toy = measuring.Corpus(lambda _: [work()], (measuring.PRONOUNS, measuring.SPEAKERS, measuring.COREFERENCE))
    monkeypatch.setitem(measuring.CORPORA, "fr", {"toy": toy})
    shown = measuring.store({"fr": "fr"}, "validation", tmp_path).set_index("measure")
    assert shown["items"].to_dict() == {"il and elle": "2", "speakers": "1", "coreference": "8"}
    assert set(shown.loc["speakers", list(measuring.SYSTEMS)]) == {"1.00 [1.00, 1.00]"}
    assert "Léa" not in (tmp_path / "counts.csv").read_text("utf-8")
    monkeypatch.setattr(measuring, "stored_in", lambda: tmp_path)
    with pytest.raises(EmoError, match="not those of the bundled weights"):
        measuring.stored()


def test_the_published_counts_are_those_of_the_bundled_weights_on_test():
    assert set(measuring.stored()["split"]) == {"test"}


def test_the_picture_puts_each_feeling_on_its_characters_line():
    found = document(
        who("Léa", at("Léa"), feels=[(1, "joy")]), who("Tom", at("Tom"), feels=[(2, "sadness")]), who("Zoé")
    )
    (axes,) = picture.timeline(found).axes
    drawn = {line.get_label(): line.get_xydata().tolist() for line in axes.lines}
    assert (drawn["_joy"], drawn["_sadness"]) == ([[1, 0]], [[2, 1]])
    assert [words.get_text() for words in axes.texts] == ["joy", "sadness"]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["Léa", "Tom"]
