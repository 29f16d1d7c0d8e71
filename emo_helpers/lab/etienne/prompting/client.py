"""A chat model behind an OpenAI-compatible server, with its replies cached on disk."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from emo_helpers.errors import EmoError
from emo_helpers.files import replacing
from emo_helpers.lab.paths import cache_dir

Message = dict[str, str]


@dataclass(frozen=True)
class Reply:
    """What the model said, None if it refused or said nothing, and the tokens in and out if the server counted them."""

    text: str | None
    tokens: int | None


@dataclass(frozen=True)
class Chat:
    """A named model. Without `base_url`, the address is `OPENAI_BASE_URL` or else OpenAI's."""

    model: str
    base_url: str | None = None
    temperature: float | None = 0
    retries: int = 6

    @cached_property
    def _client(self) -> Any:
        import openai

        if not self.model:
            raise EmoError("Name a model, as in `-p model NAME -p base_url http://localhost:8080/v1`.")
        if not (os.environ.get("OPENAI_API_KEY") or self.base_url or os.environ.get("OPENAI_BASE_URL")):
            raise EmoError("Set OPENAI_API_KEY in the environment, or name a server with base_url.")
        key = os.environ.get("OPENAI_API_KEY", "").strip() or "unused"
        return openai.OpenAI(api_key=key, base_url=self.base_url, max_retries=self.retries, timeout=300)

    def ask(self, messages: list[Message], schema: dict[str, Any] | None = None) -> Reply:
        """Return the reply from the cache, or ask for it. Rate limits and server errors are retried."""
        request: dict[str, Any] = {"model": self.model, "messages": messages}
        request["max_completion_tokens" if self.temperature is None else "max_tokens"] = self._room(schema)
        if self.temperature is not None:
            request["temperature"] = self.temperature
        if schema:
            form = {"name": "labels", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": form}
        name = hashlib.sha256(json.dumps([str(self._client.base_url), request]).encode()).hexdigest()
        path = cache_dir() / "replies" / name[:2] / f"{name}.json"
        if path.exists():
            return Reply(**json.loads(path.read_text("utf-8")))
        reply = self._send(request)
        with replacing(path) as partial:
            partial.write_text(json.dumps(asdict(reply)), encoding="utf-8")
        return reply

    def _room(self, schema: dict[str, Any] | None) -> int:
        """Models that take no temperature think before they answer, and their thinking counts."""
        return 4000 if self.temperature is None else 300 if schema else 8

    def _send(self, request: dict[str, Any]) -> Reply:
        import openai

        try:
            response = self._client.chat.completions.create(**request)
        except openai.APIError as error:
            if getattr(error, "code", None) in ("content_filter", "content_policy_violation"):
                return Reply(None, None)
            # Servers may quote the key, so the original error is not chained.
            raise EmoError(self._explain(error)) from None
        if not hasattr(response, "choices"):
            raise EmoError("The server's reply is not a chat completion. Does base_url end in /v1?")
        message = response.choices[0].message if response.choices else None
        return Reply(message and message.content, response.usage and response.usage.total_tokens)

    def _explain(self, error: Any) -> str:
        status = getattr(error, "status_code", None)
        if status in (401, 403):
            return f"The server refused the key (status {status}). Check OPENAI_API_KEY."
        said = str(error).replace(self._client.api_key, "[key]")[:400]
        if status == 400 and ("temperature" in said or "max_tokens" in said):
            return f"{self.model} refuses the paper's settings. Run it with `-p temperature None`. It said: {said}"
        return f"The server failed: {said} Replies so far are cached, so running again resumes."
