"""Prompting as stored runs: the cost beforehand, the calls, and scores that leave non-answers out."""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from emo_helpers import metrics
from emo_helpers.errors import EmoError
from emo_helpers.lab.data.sentences import content_order
from emo_helpers.lab.etienne.prompting.client import REPLY_TOKENS, Chat, Message
from emo_helpers.lab.etienne.prompting.protocols import PROTOCOLS, Prompter
from emo_helpers.lab.etienne.prompting.replies import Reply
from emo_helpers.lab.identity import digest
from emo_helpers.lab.progress import progress
from emo_helpers.lab.runs import Outcome, Run
from emo_helpers.lab.workspace import Workspace
from emo_helpers.labels import LABELS

PREFIX = "llm-"  # and the protocol make a system's name
CHARACTERS_PER_TOKEN = 3  # French, for a small vocabulary; large models need fewer tokens
TOKENS_PER_MESSAGE = 5  # the marks that say who speaks
MOST_CUT_IN_A_ROW = 5
FEWEST_SENTENCES = 100  # about 20 are emotional; with fewer, most labels have no example at all


def draw(rows: pd.DataFrame, size: int) -> pd.DataFrame:
    """Draw rows at random. A larger sample holds every smaller one, whose replies are cached."""
    return rows.loc[content_order(rows)].sample(frac=1, random_state=0).head(size)


def estimate(prompter: Prompter, rows: pd.DataFrame, reply_tokens: int = REPLY_TOKENS) -> pd.DataFrame:
    """Count the calls and estimate the tokens of each protocol, from up to 50 rows. Nothing is sent.

    `tokens` is for a model that answers at once, and `at worst` for one that fills `reply_tokens` at every call.
    """

    def pretend(messages: list[Message], schema: Any = None) -> Reply:
        text = json.dumps(dict.fromkeys(LABELS, False)) if schema else "non"
        said = [*(message["content"] for message in messages), text]
        return Reply(text, sum(map(len, said)) // CHARACTERS_PER_TOKEN + len(said) * TOKENS_PER_MESSAGE)

    costs = {
        protocol: pd.DataFrame(
            _cost(prompter.label(protocol, row, pretend)[1]) for _, row in rows.head(50).iterrows()
        ).mean()
        for protocol in PROTOCOLS
    }
    each = pd.DataFrame(costs).T[["calls", "tokens"]]
    each["at worst"] = each["tokens"] + each["calls"] * reply_tokens
    return pd.concat({"a sentence": each, "in all": each * len(rows)}, axis=1).round().astype(int)


def _cost(replies: list[Reply]) -> dict[str, float]:
    counted = [reply.tokens for reply in replies if reply.tokens is not None]
    cut = sum(reply.cut for reply in replies)
    return {"calls": len(replies), "tokens": sum(counted) if counted else float("nan"), "cut replies": cut}


def ask_all(chat: Chat, prompter: Prompter, protocol: str, rows: pd.DataFrame, concurrency: int) -> Outcome:
    """Label `rows`, with at most `concurrency` calls in flight. A non-answer is NaN.

    The first failure stops every conversation, and so do `MOST_CUT_IN_A_ROW` replies in a row that are cut.
    """
    failures: list[EmoError] = []
    cut: list[bool] = []
    ended = threading.Event()

    def ask(messages: list[Message], schema: dict[str, Any] | None = None) -> Reply:
        if failures or ended.is_set():
            raise failures[0] if failures else EmoError("The run was stopped.")
        try:
            reply = chat.ask(messages, schema)
            cut.append(reply.cut)
            if sum(cut[-MOST_CUT_IN_A_ROW:]) == MOST_CUT_IN_A_ROW:
                raise _all_cut(chat, MOST_CUT_IN_A_ROW)
        except EmoError as error:
            failures.append(error)
            raise
        return reply

    pool = ThreadPoolExecutor(concurrency)
    try:
        futures = [pool.submit(prompter.label, protocol, row, ask) for _, row in rows.iterrows()]
        # The sentences that start first may pay for a cut try as well.
        if (tokens := _cost(futures[: concurrency + 1][-1].result()[1])["tokens"]) > 0:
            forecast = f"At that rate, {len(rows):,} take {tokens * len(rows):,}."
            print(f"{protocol}: the server counted {tokens:,} tokens for one sentence. {forecast}", file=sys.stderr)
        answers, replies = zip(*(future.result() for future in progress(futures, protocol)), strict=True)
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)
    if all(cut):
        raise _all_cut(chat, len(cut))
    scores = pd.DataFrame(list(answers), rows.index, LABELS).astype(float)
    return Outcome(scores, details=pd.DataFrame(map(_cost, replies), rows.index))


def _all_cut(chat: Chat, replies: int) -> EmoError:
    return EmoError(
        f"{chat.model} was cut off before it had finished, {replies} times in a row, with room for "
        f"{chat.reply_tokens:,} tokens. Nothing more is sent, and no cut reply is kept. If it thinks before it "
        f"answers, give it more room (`-p reply_tokens {4 * chat.reply_tokens}`) or turn its thinking down on the "
        "server. A local server may also need a larger context."
    )


def run(lab: Workspace, chat: Chat, prompter: Prompter, protocol: str, rows: pd.DataFrame, concurrency: int) -> Run:
    """Ask the model, and keep the run beside any others. Neither the key nor the address is kept."""
    prompts = json.dumps([prompter.templates, prompter.examples, prompter.neighbours]).encode()
    settings: dict[str, Any] = {"model": chat.model, "temperature": chat.temperature, "sentences": len(rows)}
    settings["prompts"] = digest(prompts)
    detail = f"{Path(chat.model).name}, {len(rows)} sentences"
    status = "ours" if protocol == "structured" else "stand-in"
    experiment = lab.experiment(PREFIX + protocol, settings, status, detail)
    return lab.keep(experiment, 0, ask_all(chat, prompter, protocol, rows, concurrency))


def is_prompted(run: Run) -> bool:
    """Say whether a run was made by `run`."""
    return run.experiment.system.startswith(PREFIX) and "calls" in run.details


def kept(lab: Workspace) -> dict[str, Run]:
    """Return every prompting run, published or the reader's, by title."""
    return {title: seeds[0] for title, seeds in sorted(lab.all_runs().items()) if is_prompted(seeds[0])}


def asked(run: Run) -> pd.Index:
    """Return the rows that a run was asked about."""
    return run.details.index[run.details["calls"].notna()]


def is_large_enough(run: Run) -> bool:
    """Say whether a run's answers amount to `FEWEST_SENTENCES` sentences. A smaller one is a trial, not a result."""
    return round(run.scores.count().mean()) >= FEWEST_SENTENCES


def score(run: Run, corpus: pd.DataFrame) -> pd.DataFrame:
    """Score the answers that were given. A non-answer is neither a hit, a miss nor a false alarm; none gives NaN."""
    rows, answers = corpus.loc[asked(run)], run.scores.loc[asked(run)]
    scores = metrics.score((rows[list(LABELS)] & answers.notna()).assign(text_id=rows["text_id"]), [answers.eq(1)])
    return scores if answers.notna().any(axis=None) else scores * float("nan")


def usage(run: Run) -> dict[str, float]:
    """Return what a run used, as the server counted it, and its shares of non-answers and of yeses."""
    answers = run.scores.loc[asked(run)]
    shares = {"non-answers": answers.isna().to_numpy().mean(), "yes": answers.eq(1).to_numpy().mean()}
    each = run.details[["calls", "tokens"]].mean().add_suffix(" a sentence").to_dict()
    cut = run.details["cut replies"].sum() if "cut replies" in run.details else float("nan")
    return {"sentences": len(answers), **each, "cut replies": cut, **shares}
