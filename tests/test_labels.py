import pytest

from emo_helpers.errors import EmoError
from emo_helpers.labels import LABELS, canonical, labels_of, with_implied


@pytest.mark.parametrize("spelling", ["Colère", "colere", "ANGER", " anger ", "Cole\u0300re"])
def test_spellings_give_one_label(spelling):
    assert canonical(spelling) == "anger"


def test_unknown_label_lists_the_known_ones():
    with pytest.raises(EmoError, match="'rage'.*anger"):
        canonical("rage")


def test_categories_imply_types_and_presence():
    assert with_implied(["guilt"]) == {"guilt", "complex", "emotional"}
    assert with_implied(["other"]) == {"other", "emotional"}
    assert with_implied([]) == set()


def test_tasks_select_labels_in_the_schemes_order():
    assert labels_of("c+a") == ("emotional", "basic", "complex")
    assert labels_of("ABCD") == LABELS
    assert len(LABELS) == 19
    with pytest.raises(EmoError, match="Unknown tasks"):
        labels_of("A+E")
