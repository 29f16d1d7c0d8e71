"""What a model sent back, and the answers that can be read in it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from emo_helpers.labels import LABELS

Answers = dict[str, bool | None]

_ANSWER = re.compile(r"\W*(?:réponse\W*)?(oui|yes|non|no)(?:\s*(?:[.,;:!*\"»)\n]|\Z))", re.IGNORECASE)
_THOUGHT_OPENS = re.compile(r"<(?:think|thinking|thought|reasoning)>|\[think\]|<\|channel\|>analysis", re.IGNORECASE)
_THOUGHT_CLOSES = re.compile(
    r"</(?:think|thinking|thought|reasoning)>|\[/think\]|<\|channel\|>final.*?<\|message\|>", re.IGNORECASE
)


@dataclass(frozen=True)
class Reply:
    """What the model said after any thinking, and the tokens in and out if the server counted them.

    `text` is None if the model refused, said nothing, or was `cut` off before it had finished.
    """

    text: str | None
    tokens: int | None
    cut: bool = False

    @classmethod
    def of(cls, completion: dict[str, Any], limit: int) -> "Reply":
        """Read a chat completion that was allowed `limit` tokens."""
        choice, usage = (completion["choices"] or [{}])[0], completion.get("usage") or {}
        message = choice.get("message") or {}
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        # Some chat templates open the thought themselves, so that the reply holds only its end.
        *thoughts, text = (part.strip() for part in _THOUGHT_CLOSES.split(content))
        thought = thoughts or message.get("reasoning_content") or message.get("reasoning")
        ran_out = not text and (thought or (usage.get("completion_tokens") or 0) >= limit)
        cut = bool(choice.get("finish_reason") == "length" or ran_out or _THOUGHT_OPENS.search(text))
        return cls(None if cut else text or None, usage.get("total_tokens"), cut)


def yes_or_no(reply: str | None) -> bool | None:
    """Read a reply that opens with a yes or a no standing alone. Anything else is a non-answer."""
    found = _ANSWER.match(reply or "")
    return found[1].lower() in ("oui", "yes") if found else None


def from_json(reply: str | None) -> Answers:
    """Read the object in a reply. A label that it lacks, or gives no boolean, is a non-answer."""
    found = re.search(r"\{.*\}", reply or "", re.DOTALL)
    try:
        given = json.loads(found[0]) if found else {}
    except ValueError:
        given = {}
    return {label: given[label] if isinstance(given.get(label), bool) else None for label in LABELS}


def is_plain_answer(text: str | None) -> bool:
    """Say whether a reply is a yes, a no or an object of labels, with no thinking in it."""
    answers = {yes_or_no(text), *from_json(text).values()}
    return answers != {None} and not any(mark.search(text or "") for mark in (_THOUGHT_OPENS, _THOUGHT_CLOSES))
