"""Denial, units and experiencers, decoded from scores that the tests set themselves."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.annotator.decoding import Reading
from emo_helpers.annotator.pipeline import SCHEMES
from emo_helpers.annotator.units import DENIED, UNNAMED, Tagged
from emo_helpers.annotator.windows import Segment
from emo_helpers.labels import with_implied


def decoded(lang, text, outputs, tags, points_at=None):
    """Decode a sentence whose tokens are its words. Every token points at the word `points_at`."""
    scheme, words = SCHEMES[lang], list(re.finditer(r"\w+|\S", text))
    offsets = np.array([word.span() for word in words])
    if isinstance(tags, dict):
        outputs = np.array([0.9 if name in outputs else 0.02 for name in scheme.OUTPUTS])
        tags = np.array([[0.95 if tag in tags.get(word[0], ()) else 0.01 for tag in scheme.TAGS] for word in words])
    links = np.tile([one == points_at for one in (*UNNAMED, *(word[0] for word in words))], (len(words), 1)) * 1.0
    segment = Segment((0, len(text)), 0, [0] * len(words), offsets)
    readings = [Reading(segment, outputs, tags, links, np.empty(0), offsets)]
    return read(scheme, text, readings)


def read(scheme, text, readings):
    thresholds = dict.fromkeys([*scheme.LABELS, *scheme.THRESHOLDS, DENIED], 0.5)
    on = scheme.choose_labels(scheme.score(text, readings, thresholds), thresholds)
    return on, *scheme.link(text, scheme.find(text, readings, on, thresholds), thresholds)


def test_a_denied_unit_stays_and_gives_no_label():
    on, (unit,), (who,) = decoded(
        "fr",
        "Noé ne semble pas content.",
        ["emotional", "labeled", "basic", "joy"],
        {"content": ["labeled", "joy", DENIED]},
        "Noé",
    )
    assert (unit.text, unit.mode, unit.categories, unit.denied) == ("content", "labeled", ["joy"], True)
    assert (on, who.text, who.emotions) == (set(), "Noé", [])


def test_a_denial_leaves_the_sentences_other_emotion():
    on, units, (who,) = decoded(
        "fr",
        "Noé, sans honte, sanglote.",
        ["emotional", "labeled", "behavioral", "embarrassment", "sadness"],
        {"honte": ["labeled", "embarrassment", DENIED], "sanglote": ["behavioral", "sadness"]},
        "Noé",
    )
    assert on == {"emotional", "behavioral", "basic", "sadness"}
    assert [(unit.text, unit.denied) for unit in units] == [("honte", True), ("sanglote", False)]
    assert who.emotions == ["sadness"]


def test_the_tag_of_denial_means_nothing_outside_a_unit():
    on, (unit,), _ = decoded(
        "fr", "Jamais si peur.", ["emotional", "labeled", "fear"], {"Jamais": [DENIED], "peur": ["labeled", "fear"]}
    )
    assert "fear" in on and not unit.denied


def test_english_units_go_to_the_one_who_is_tagged_with_their_emotion():
    tags = {
        "Ada": ["begin", "mention", "joy"],
        "Bo": ["begin", "mention", "anger"],
        "beamed": ["unit joy", "unit behavioral"],
        "livid": ["unit anger", "unit labeled"],
    }
    outputs = ["sentence emotional", "sentence joy", "sentence anger"]
    _, units, people = decoded("en", "Ada beamed though Bo was livid.", outputs, tags, "Ada")
    assert [(unit.text, unit.mode, people[unit.experiencer].text) for unit in units] == [
        ("beamed", "behavioral", "Ada"),
        ("livid", "labeled", "Bo"),
    ]
    assert [who.emotions for who in people] == [["joy"], ["anger"]]


@pytest.mark.parametrize(("people", "expected"), [(["Tom"], "Tom"), ([], "Léa")])
def test_a_unit_points_into_the_next_sentence_only_if_its_own_has_nobody(people, expected):
    scheme, text = SCHEMES["fr"], "Tom pleure. Léa"
    offsets = np.array([word.span() for word in re.finditer(r"\w+|\S", text)])
    tags = np.array([[tag == "person" and word in people for tag in scheme.TAGS] for word in ("Tom", "pleure", ".")])
    links = np.tile([0, 0, 0, 0.1, 0, 0, 0.9], (3, 1))
    reading = Reading(Segment((0, 11), 0, [0] * 3, offsets[:3]), np.empty(0), tags * 1.0, links, np.empty(0), offsets)
    assert text[slice(*Tagged(text, [reading], scheme.tagging, {}).who(np.array([1])))] == expected


def test_nobody_feels_in_english_what_the_sentence_lacks():
    on, units, (who,) = decoded("en", "Ada swept.", [], {"Ada": ["begin", "mention", "joy"]})
    assert (on, units, who.emotions) == (set(), [], ["no emotion"])


def test_no_emotion_can_stand_beside_an_emotion():
    tags = {"Ada": ["begin", "mention", "joy", "no emotion"], "hummed": ["unit joy"]}
    _, _, (who,) = decoded("en", "Ada hummed.", ["sentence emotional", "sentence joy"], tags)
    assert who.emotions == ["joy", "no emotion"]


def test_i_is_the_writer():
    outputs, tags = ["sentence emotional", "sentence fear"], {"shook": ["unit fear"]}
    _, (unit,), (who,) = decoded("en", "I shook.", outputs, tags, "I")
    assert (unit.experiencer, who.text, who.start, who.emotions) == (0, "writer", None, ["fear"])


@given(st.sampled_from(["fr", "en"]), st.integers(0, 10**6), st.sampled_from([None, "writer", "doxa", "b", "I"]))
def test_whatever_the_scores_units_that_are_not_denied_give_the_sentences_labels(lang, seed, points_at):
    scheme, rng, text = SCHEMES[lang], np.random.default_rng(seed), "I b c, d e."
    scores = rng.random(len(scheme.OUTPUTS)), rng.random((7, len(scheme.TAGS))) ** 3
    on, units, people = decoded(lang, text, *scores, points_at)
    stated = [unit for unit in units if not unit.denied]
    assert all(text[unit.start : unit.end] == unit.text for unit in units)
    assert {name for unit in stated for name in unit.categories} == on.intersection(scheme.CATEGORIES)
    assert {name for who in people for name in who.emotions} <= on | {"no emotion"}
    if lang == "fr":
        assert with_implied(name for unit in stated for name in (unit.mode, *unit.categories) if name) == on
