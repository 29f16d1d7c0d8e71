"""Prompting, against a stub on the loopback address and against a real local server."""

import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import pytest
from huggingface_hub import snapshot_download
from hypothesis import given
from hypothesis import strategies as st

from emo_helpers.errors import EmoError
from emo_helpers.lab.data.sentences import split_of
from emo_helpers.lab.etienne.prompting import experiments, protocols
from emo_helpers.lab.etienne.prompting.client import Chat
from emo_helpers.lab.etienne.prompting.replies import Reply, from_json, yes_or_no
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import FRENCH, LABELS

KEY = "sk-not-a-real-key"
QUESTION = [{"role": "user", "content": "Oui ou non ?"}]
THOUGHT = 'Non, attends. Serait-ce {"joy": false} ?'


def choice(content, reason="stop", **fields):
    return {"message": {"content": content, **fields}, "finish_reason": reason}


# How servers send a model's thinking: (when it is cut off, when it goes on to say yes).
THINKERS = {
    "field": (choice("", "length", reasoning_content=THOUGHT), choice("Oui", reasoning_content=THOUGHT)),
    "field, no reason": (choice(None, None, reasoning=THOUGHT), choice("Oui", None, reasoning=THOUGHT)),
    "hidden": (choice("", "length"), choice("Oui")),
    "hidden, as an error": ((400, "max_tokens or model output limit was reached"), choice("Oui")),
    "tags": (choice(f"<think>{THOUGHT}"), choice(f"<think>\n{THOUGHT}\n</think>\n\nOui")),
    "closing tag": (choice(THOUGHT, "length"), choice(f"{THOUGHT}</think>Oui")),
    "parts": (
        choice([{"type": "thinking", "thinking": THOUGHT}], "length"),
        choice([{"type": "thinking", "thinking": THOUGHT}, {"type": "text", "text": "Oui"}]),
    ),
}


@pytest.fixture
def prompter(toy):
    return protocols.Prompter(split_of(toy, "train"), protocols.load_templates())


@pytest.fixture
def rows(toy):
    return experiments.draw(split_of(toy, "test"), 4)


@pytest.fixture
def stub(no_corpora, monkeypatch):
    """A server whose `answer(request)` is a reply's content, a whole choice, or a status and an error message."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    state = SimpleNamespace(requests=[], answer=lambda _: "Oui.", busy=0, busiest=0)
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                state.requests.append(request)
                state.busy += 1
                state.busiest = max(state.busiest, state.busy)
            status, body = 200, state.answer(request)
            if isinstance(body, tuple):
                status, body = body[0], {"error": {"message": body[1]}}
            else:
                body = {"choices": [body if isinstance(body, dict) else choice(body)], "usage": {"total_tokens": 10}}
            with lock:
                state.busy -= 1
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.chat = Chat("stub", f"http://127.0.0.1:{server.server_port}/v1")
        yield state
        server.shutdown()


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Oui.", True),
        ("**NON**", False),
        ("Réponse : oui, car", True),
        (None, None),
        ("peut-être", None),
        ("Oui ou non ?", None),
        ("Nonobstant", None),
        ("Je ne peux pas.", None),
    ],
)
def test_only_a_plain_yes_or_no_is_an_answer(reply, answer):
    assert yes_or_no(reply) is answer


def test_a_structured_reply_counts_only_its_booleans():
    found = from_json('```json\n{"joy": true, "fear": false, "anger": "?"}\n```')
    assert {label: value for label, value in found.items() if value is not None} == {"joy": True, "fear": False}
    assert set(from_json('{"joy": tr').values()) == {None}


@pytest.mark.parametrize(("protocol", "with_negatives"), [("positive", 1), ("positive-negative", 19)])
def test_a_conversation_asks_the_papers_19_questions_in_order(stub, prompter, rows, protocol, with_negatives):
    outcome = experiments.ask_all(stub.chat, prompter, protocol, rows[:1], 1)
    questions = [message["content"] for message in stub.requests[-1]["messages"] if message["role"] == "user"]
    order = "emotional anger disgust joy fear surprise sadness admiration guilt embarrassment pride jealousy other"
    order += " basic complex labeled behavioral displayed suggested"
    assert [question.split()[2] for question in questions] == [FRENCH[label] for label in order.split()]
    assert sum("ne convient pas" in question for question in questions) == with_negatives
    assert {request["temperature"] for request in stub.requests} == {0}
    assert outcome.details.iloc[0].tolist() == [19, 190, 0]
    assert outcome.scores.eq(1).all(axis=None)


def test_the_structured_call_shows_the_nearest_sentence_and_costs_a_tenth(prompter, rows):
    known = prompter.training.query("fear").iloc[0]
    assert prompter.structured(known)[1]["content"].splitlines()[1].startswith(f"{known['sentence']} => emotional")
    tokens = experiments.estimate(prompter, rows)["a sentence", "tokens"]
    assert 10 * tokens["structured"] < tokens["positive"]


def test_non_answers_are_counted_and_never_scored_as_no(stub, prompter, toy, no_corpora):
    rows, lab = split_of(toy, "test").query("emotional")[:4], Workspace("sample")
    silent = rows["sentence"].iloc[0]
    stub.answer = lambda request: (
        None if f"Cible : {silent}" in request["messages"][1]["content"] else json.dumps(dict.fromkeys(LABELS, True))
    )
    experiments.run(lab, stub.chat, prompter, "structured", rows, 2)
    run = experiments.kept(lab)["llm-structured"]
    assert experiments.usage(run)["non-answers"] == 0.25
    assert experiments.score(run, toy).loc[("emotional", "recall")][["value", "support"]].tolist() == [1, 3]
    assert not any(KEY.encode() in path.read_bytes() for path in no_corpora.rglob("*.*"))


def test_a_failed_run_resumes_without_paying_twice_and_rate_limits_are_retried(stub, prompter, rows):
    stub.answer = lambda _: {3: (429, "slow down"), 9: (404, f"no such model for {KEY}")}.get(len(stub.requests), "non")
    with pytest.raises(EmoError, match="resumes") as caught:
        experiments.ask_all(stub.chat, prompter, "positive", rows[:1], 1)
    assert KEY not in str(caught.value) and caught.value.__suppress_context__
    assert experiments.ask_all(stub.chat, prompter, "positive", rows[:1], 1).scores.eq(0).all(axis=None)
    assert len(stub.requests) == 19 + 2


def test_concurrency_is_bounded(stub, prompter, rows):
    both = threading.Barrier(2, timeout=30)
    stub.answer = lambda _: str(both.wait())
    experiments.ask_all(stub.chat, prompter, "structured", rows, 2)
    assert stub.busiest == 2


def test_a_refused_temperature_is_explained_and_can_be_left_out(stub, prompter, rows):
    stub.answer = lambda request: (400, "Unsupported value: 'temperature'") if "temperature" in request else "{}"
    with pytest.raises(EmoError, match="-p temperature None"):
        experiments.ask_all(stub.chat, prompter, "structured", rows, 1)
    assert len(experiments.ask_all(replace(stub.chat, temperature=None), prompter, "structured", rows, 1).scores) == 4


@pytest.mark.parametrize("kind", THINKERS)
def test_a_model_that_thinks_is_given_room_once_and_its_answer_is_cached(stub, kind):
    stub.answer = lambda request: THINKERS[kind][request["max_tokens"] > 500]
    assert [stub.chat.ask(messages).text for messages in (QUESTION, QUESTION * 2)] == ["Oui", "Oui"]
    assert replace(stub.chat).ask(QUESTION).text == "Oui"
    assert [request["max_tokens"] for request in stub.requests] == [8, 4000, 4000]


@given(st.text(), st.sampled_from(["<think>{}</think>", "{}</think>\n", "[THINK]{}[/THINK] "]), st.booleans())
def test_thinking_is_never_read_as_the_answer(thought, form, answer):
    said = form.format(f"Oui. {thought}") + ("oui" if answer else "non")
    assert yes_or_no(Reply.of({"choices": [choice(said)]}, 4000).text) is answer
    assert Reply.of({"choices": [choice(said, "length")]}, 4000) == Reply(None, None, cut=True)


@pytest.mark.parametrize(("protocol", "size", "width"), [("positive", 4, 1), ("positive", 4, 3), ("structured", 2, 1)])
def test_replies_that_are_all_cut_stop_the_run_and_none_is_kept(
    stub, prompter, rows, no_corpora, protocol, size, width
):
    stub.answer = lambda _: choice("Oui, mais", "length")
    with pytest.raises(EmoError, match="cut off.*-p reply_tokens 16000"):
        experiments.ask_all(stub.chat, prompter, protocol, rows[:size], width)
    assert len(stub.requests) <= experiments.MOST_CUT_IN_A_ROW + 2 * width
    assert list(no_corpora.rglob("*.json")) == []


def test_a_lone_cut_reply_is_a_counted_non_answer_and_is_asked_again(stub, prompter, rows):
    stub.answer = lambda _: choice("", "length") if len(stub.requests) <= 2 else '{"joy": true}'
    first, second = (experiments.ask_all(stub.chat, prompter, "structured", rows, 1) for _ in range(2))
    assert first.details["cut replies"].tolist() == first.scores["joy"].isna().tolist() == [1, 0, 0, 0]
    assert second.scores["joy"].eq(1).all()
    assert len(stub.requests) == 1 + 4 + 1


@pytest.mark.parametrize(
    ("kept", "read"), [("", "Oui."), (None, "Oui."), ("<think>\nOkay", "Oui."), ("La phrase", "Oui."), ("Non", "Non")]
)
def test_a_reply_cached_by_0_2_0_is_used_only_if_it_is_an_answer(stub, no_corpora, kept, read):
    request = {"model": "stub", "messages": QUESTION, "max_tokens": 8, "temperature": 0}
    name = hashlib.sha256(json.dumps([f"{stub.chat.base_url}/", request]).encode()).hexdigest()
    (folder := no_corpora / "replies" / name[:2]).mkdir(parents=True)
    (folder / f"{name}.json").write_text(json.dumps({"text": kept, "tokens": 9}), encoding="utf-8")
    assert stub.chat.ask(QUESTION).text == read


def test_a_server_that_wants_the_limits_newer_name_gets_it(stub):
    refusal = (400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    stub.answer = lambda request: refusal if "max_tokens" in request else "Oui"
    assert [stub.chat.ask(messages).text for messages in (QUESTION, QUESTION * 2)] == ["Oui", "Oui"]
    assert [request.get("max_completion_tokens") for request in stub.requests] == [None, 8, 8]


def test_the_bill_covers_thinking_and_the_servers_own_count_follows(stub, prompter, rows, capsys):
    bill = experiments.estimate(prompter, rows, 1000)["in all"]
    assert (bill["at worst"] - bill["tokens"]).tolist() == [76_000, 76_000, 4000]
    experiments.ask_all(stub.chat, prompter, "structured", rows, 1)
    assert "10 tokens for one sentence. At that rate, 4 take 40." in capsys.readouterr().err


def test_nothing_is_sent_until_a_model_is_named(stub, prompter, rows):
    with pytest.raises(EmoError, match="Name a model"):
        experiments.ask_all(replace(stub.chat, model=""), prompter, "structured", rows, 1)
    assert stub.requests == []


def test_templates_can_be_replaced_and_are_checked(tmp_path):
    ours, path = files(protocols.__package__).joinpath("prompts.toml").read_text("utf-8"), tmp_path / "mine.toml"
    path.write_text(ours.replace("Avant :", "Plus haut :"), encoding="utf-8-sig")
    assert protocols.load_templates(path)["shared"]["target"].startswith("Plus haut")
    path.write_text(ours.replace("{next}", "{suivante}"), encoding="utf-8")
    with pytest.raises(EmoError, match="suivante"):
        protocols.load_templates(path)


def test_a_real_local_server_says_when_it_cuts_a_reply(prompter, rows, tmp_path, monkeypatch):
    try:
        model = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"])
    except Exception as error:
        pytest.skip(f"the local model cannot be downloaded: {type(error).__name__}")
    monkeypatch.setenv("EMO_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    serve = [Path(sys.executable).with_name("transformers"), "serve", "--dtype", "float32", "--host", "127.0.0.1"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    with subprocess.Popen([*serve, "--port", str(port)], env=offline) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            two = dict(list(prompter.templates["definitions"].items())[:2])
            short = replace(prompter, templates=prompter.templates | {"definitions": two}, examples=1)
            _, replies = short.label("positive", rows.iloc[0], Chat(model, f"http://127.0.0.1:{port}/v1", 0, 1).ask)
        finally:
            server.kill()
    assert [(reply.text, reply.cut) for reply in replies] == [(None, True)] * 2
    assert 100 < replies[0].tokens < replies[1].tokens
