import pandas as pd

from emo_helpers.lab.data.sentences import label_table
from emo_helpers.lab.etienne import lexicons


def test_inflected_forms_and_the_longest_term_match():
    lexicon = lexicons.Lexicon(
        [
            ("furieux", ["anger"]),
            ("rire", ["joy"]),
            ("rire jaune", ["embarrassment"]),
            ("sauter au plafond", ["surprise"]),
        ]
    )
    sentences = ["Elles sont FURIEUSES.", "Nous riions.", "Il riait jaune.", "Ils sautèrent au plafond.", "Il saute."]
    assert list(map(lexicon, sentences)) == [{"anger"}, {"joy"}, {"embarrassment"}, {"surprise"}, set()]


def test_categories_are_projected_to_polarity_and_count_only_when_labeled():
    projected = lexicons.project(label_table([["joy", "labeled"], ["fear", "suggested"], ["surprise", "labeled"]]))
    columns = ["positive", "negative", "labeled joy", "labeled fear"]
    assert projected[columns].astype(int).to_numpy().tolist() == [[1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]


def test_the_real_tools_find_a_plain_case(real):
    real(lexicons.EMOTAIX), real(lexicons.FEEL)
    rows = pd.DataFrame({"sentence": ["Ils étaient très tristes.", "Onze plus deux."]})
    tools = {"emotaix": lexicons.emotaix(figurative=False), "feel": lexicons.feel(), "textblob": lexicons.textblob(0.1)}
    for name, tool in tools.items():
        assert lexicons.apply(name, tool, rows)["negative"].tolist() == [True, False], name
