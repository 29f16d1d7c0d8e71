"""Windows share calls to the network, and no result shows it."""

import platform
from dataclasses import replace
from itertools import count, islice, repeat

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import emo_helpers as emo
from emo_helpers.annotator import calls, decoding, folder
from emo_helpers.annotator.cleaning import clean
from emo_helpers.annotator.windows import Layout, Segment, Window

ROWS = [
    "Il a peur.",
    "IL A PEUR !!!",
    "Zoé rit.",
    "",
    "😀",
    "12 345 678",
    "Oh ! Non.",
    "Oui. Ah !",
    "Elle pleure. " * 40,
]
on_x86 = pytest.mark.skipif(
    platform.machine() not in ("x86_64", "AMD64"), reason="another processor may have to read each window alone"
)


def window(token, lengths):
    return Window([Segment((0, 1), 0, [token] * length, np.zeros((length, 2), int)) for length in lengths])


def spied(annotator):
    """Return the annotator, and a list that gets the number of windows in each call."""
    sizes = []

    def network(ids, members):
        sizes.append(len(ids))
        return annotator.network(ids, members)

    return replace(annotator, network=network), sizes


@given(st.lists(st.none() | st.lists(st.sampled_from([1, 2, 60]), min_size=1, max_size=2), max_size=60), st.booleans())
def test_each_window_gets_its_own_outputs_in_order(shapes, shared):
    def network(ids, members):
        assert len(ids) == 1 or (shared and ids.size <= calls.SHARED_TOKENS)
        return {"first": ids[:, 1], "lengths": members.sum(axis=2)}

    items = [lengths and window(number, lengths) for number, lengths in enumerate(shapes)]
    found = list(calls.run(network, Layout(0, 0), items, 2, shared=shared))
    assert all(item is given for (item, _), given in zip(found, items, strict=True))
    expected = [{"first": number, "lengths": lengths} if lengths else {} for number, lengths in enumerate(shapes)]
    assert [{name: values.tolist() for name, values in outputs.items()} for _, outputs in found] == expected


@on_x86
@pytest.mark.parametrize("model", ["exported", "fr", "en"])
def test_a_shared_call_changes_no_bit_of_any_output(model, request):
    annotator = emo.load(request.getfixturevalue(model) if model == "exported" else model)
    if annotator.first_edition:
        pytest.skip("a model of formats 1 to 3 reads each window alone")
    assert annotator.shares_calls
    random = np.random.RandomState(0)
    for lengths in ([1], [6], [3, 4], [31]):
        ids, members = calls.inputs([window(0, lengths)] * 5, annotator.layout)
        ids = np.where(members.any(axis=1), random.randint(5, annotator.tokenizer.get_vocab_size(), ids.shape), ids)
        together = annotator.network(ids, members)
        for row in (0, 1, 4):
            for name, alone in annotator.network(ids[[row]], members[[row]]).items():
                np.testing.assert_array_equal(alone[0], together[name][row])


@on_x86
def test_rows_share_calls_and_get_the_documents_that_they_get_alone(exported):
    annotator, sizes = spied(emo.load(exported, threads=3))
    alone = {row: annotator.annotate(row) for row in ROWS}
    rows = np.random.RandomState(0).choice(ROWS, 60).tolist()
    sizes.clear()
    assert list(annotator.pipe(rows)) == [alone[row] for row in rows]
    assert max(sizes) > 3


def test_a_network_with_one_scale_for_a_call_shares_none(root):
    annotator, sizes = spied(emo.load(root / "tests/formats/model-3"))
    list(annotator.pipe(["Il a peur."] * 5))
    assert sizes == [1] * 5


def test_a_network_whose_windows_affect_each_other_shares_no_call(exported, monkeypatch):
    plain = folder.OnnxNetwork.__call__

    def leaking(self, ids, members):
        outputs = plain(self, ids, members)
        return outputs | {"states": np.nextafter(outputs["states"], np.inf) if len(ids) > 1 else outputs["states"]}

    monkeypatch.setattr(folder.OnnxNetwork, "__call__", leaking)
    assert not emo.load(exported).shares_calls


@pytest.mark.parametrize("item", [None, window(5, [3])], ids=["empty texts", "short texts"])
def test_an_endless_stream_is_read_only_a_little_ahead(item):
    read = count()
    items = (item for item, _ in zip(repeat(item), read))
    results = calls.run(lambda ids, _: {"ids": ids}, Layout(0, 0), items, 1, shared=True)
    next(results)
    assert next(read) < 500
    assert sum(1 for _ in islice(results, 6000)) == 6000
    assert next(read) < 6000 + calls.LONGEST_ROUND + 10


@given(st.lists(st.sampled_from([*"aÉœ.,;:!?'’…«»\"— \t\r\n-", "Tom", "today at", "br", "..."]), max_size=12))
def test_the_text_that_decoding_does_not_clean_needs_no_cleaning(pieces):
    text = "".join(pieces)
    assert clean(text).text == text or not decoding._PLAIN.fullmatch(text)
