"""A chat model behind an OpenAI-compatible server, with its finished replies cached on disk."""

import hashlib
import json
import os
import threading
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.lab.etienne.prompting.replies import Reply, is_plain_answer
from emo_helpers.lab.paths import cache_dir

Message = dict[str, str]

WORD_TOKENS, OBJECT_TOKENS, REPLY_TOKENS = 8, 300, 4000  # room for a yes or no, for 19 labels, and for thinking first
_WRITING = threading.Lock()


@dataclass
class Chat:
    """A named model. Without `base_url`, the address is `OPENAI_BASE_URL` or else OpenAI's.

    A reply first gets room for its answer alone. Once one is cut, it and all later ones get `reply_tokens`.
    """

    model: str
    base_url: str | None = None
    temperature: float | None = 0
    reply_tokens: int = REPLY_TOKENS
    retries: int = 6
    _needs_room: bool = field(default=False, init=False)
    _limit_name: str = field(default="", init=False)

    @cached_property
    def _client(self) -> Any:
        import openai

        if not self.model:
            raise EmoError("Name a model, as in `-p model NAME -p base_url http://localhost:8080/v1`.")
        if not (os.environ.get("OPENAI_API_KEY") or self.base_url or os.environ.get("OPENAI_BASE_URL")):
            raise EmoError("Set OPENAI_API_KEY in the environment, or name a server with base_url.")
        key = os.environ.get("OPENAI_API_KEY", "").strip() or "unused"
        return openai.OpenAI(api_key=key, base_url=self.base_url, max_retries=self.retries, timeout=1200)

    def ask(self, messages: list[Message], schema: dict[str, Any] | None = None) -> Reply:
        """Return the reply from the cache, or ask for it. Rate limits and server errors are retried."""
        # Models that take no temperature are those that think, and they know the limit by its newer name.
        name, room = "max_completion_tokens", REPLY_TOKENS
        settings: dict[str, Any] = {}
        if self.temperature is not None:
            name, room = "max_tokens", OBJECT_TOKENS if schema else WORD_TOKENS
            settings["temperature"] = self.temperature
        if schema:
            form = {"name": "labels", "strict": True, "schema": schema}
            settings["response_format"] = {"type": "json_schema", "json_schema": form}
        question = {"model": self.model, "messages": messages}
        # A finished reply does not depend on the room that it had, so it is filed under the first request.
        path = self._path(question | {name: room} | settings)
        if reply := _cached(path):
            return reply
        room = self.reply_tokens if self._needs_room or self.temperature is None else min(room, self.reply_tokens)
        reply = self._send(question | settings, self._limit_name or name, room)
        if reply.cut and room < self.reply_tokens:
            self._needs_room, spent = True, reply.tokens or 0
            reply = self._send(question | settings, self._limit_name or name, self.reply_tokens)
            reply = replace(reply, tokens=reply.tokens and reply.tokens + spent)
        if reply.text:
            with _WRITING, replacing(path) as partial:
                partial.write_text(json.dumps(asdict(reply)), encoding="utf-8")
        return reply

    def _path(self, request: dict[str, Any]) -> Path:
        name = hashlib.sha256(json.dumps([str(self._client.base_url), request]).encode()).hexdigest()
        return cache_dir() / "replies" / name[:2] / f"{name}.json"

    def _send(self, request: dict[str, Any], limit_name: str, limit: int) -> Reply:
        import openai

        try:
            response = self._client.chat.completions.create(**request, **{limit_name: limit})
        except openai.APIError as error:
            if error.code in ("content_filter", "content_policy_violation"):
                return Reply(None, None)
            if isinstance(error, openai.BadRequestError) and "output limit was reached" in str(error):
                return Reply(None, None, cut=True)
            if limit_name == "max_tokens" and "max_completion_tokens" in str(error) and "context" not in str(error):
                self._limit_name = "max_completion_tokens"
                return self._send(request, self._limit_name, limit)
            # Servers may quote the key, so the original error is not chained.
            raise EmoError(self._explain(error)) from None
        if not hasattr(response, "choices"):
            raise EmoError("The server's reply is not a chat completion. Does base_url end in /v1?")
        return Reply.of(response.model_dump(warnings=False), limit)

    def _explain(self, error: Any) -> str:
        status = getattr(error, "status_code", None)
        if status in (401, 403):
            return f"The server refused the key (status {status}). Check OPENAI_API_KEY."
        said = str(error).replace(self._client.api_key, "[key]")[:400]
        if status == 400 and "temperature" in said:
            return f"{self.model} refuses the paper's settings. Run it with `-p temperature None`. It said: {said}"
        if status == 400 and any(name in said for name in ("max_tokens", "max_completion_tokens", "context")):
            return f"{self.model} refuses this length. Lower `reply_tokens`, or raise its context. It said: {said}"
        return f"The server failed: {said} Replies so far are cached, so running again resumes."


def _cached(path: Path) -> Reply | None:
    """Return a cached reply. One that does not record whether it was cut is believed only if it holds an answer."""
    if not path.exists():
        return None
    entry = json.loads(path.read_text("utf-8"))
    return Reply(**entry) if "cut" in entry or is_plain_answer(entry["text"]) else None
