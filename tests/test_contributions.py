"""What each training source brings to the stand-in."""

import pytest

from emo_helpers.lab.data.marked import Marked, Rating
from emo_helpers.lab.prose import corpora
from emo_helpers.lab.prose.scoring import MACRO
from emo_helpers.lab.report import contributions
from emo_helpers.lab.report.contributions import ALL


def rated(words, copies, **shares):
    return [Marked(words, [(0, len(words))], [Rating((0, len(words)), shares)])] * copies


def test_a_source_is_credited_with_the_label_that_it_alone_teaches():
    cheer = rated("yay", 5, emotional=1, joy=1) + rated("boo", 5, emotional=1, joy=0)
    dread = rated("boo", 5, emotional=1, fear=1) + rated("yay", 5, emotional=1, fear=0)
    plain = rated("mud", 5, emotional=0, joy=0, fear=0)
    held_out = rated("yay", 9, emotional=1, joy=1, fear=0) + rated("boo", 9, emotional=1, joy=0, fear=1) + plain
    about = corpora.About("en", None, None, ["joy", "fear"])
    corpus = corpora.Corpus(
        "toy", "validation", about, [corpora.as_rated(one, n, "") for n, one in enumerate(held_out)]
    )
    figures = contributions.measure({"cheer": cheer, "dread": dread, "plain": plain, "again": plain}, [corpus])
    macro = figures.loc[MACRO].droplevel("corpus")
    assert macro["value"].to_dict() == {ALL: 1, "cheer": 0.5, "dread": 0.5, "plain": 0, "again": 0}
    assert macro.loc["again", ["ci_low", "ci_high"]].tolist() == [0, 0]


@pytest.mark.parametrize("lang", ["fr", "en"])
def test_the_stored_table_has_every_corpus_and_signs_only_its_differences(lang):
    table = contributions.table(lang)
    assert set(corpora.names(lang)) <= set(table)
    for (_, source), cells in table.iterrows():
        assert cells.str.match(r"0\.\d\d \[" if source == ALL else r"[+-]0\.\d{3} \[").all()
