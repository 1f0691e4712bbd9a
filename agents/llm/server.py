"""One call to a model, through the official `openai` client, whose retries and timeouts apply."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlsplit

from commonground.envs.core.errors import InputError

Messages = list[dict[str, str]]

LONGEST_ANSWER = 1024  # Tokens, unless an option sets another.
LENGTH_OPTIONS = ("max_tokens", "max_completion_tokens")
_REFUSED = (400, 422)
_WRONG_KEY_OR_MODEL = (401, 403, 404)
_SHORTEST_SECRET = 8  # Local servers take any key, and blanking one such as "none" would spoil answers.


class RunStopped(Exception):
    """No fault of a bot's, so no game is charged with it."""


@dataclass(frozen=True)
class Reply:
    text: str = ""
    reasoning: str = ""  # Where the server returns it apart from the text.
    cut_off: bool = False
    prompt_tokens: int = 0
    answer_tokens: int = 0
    error: str = ""  # If there was no answer, even after the client's retries.


class Server(Protocol):
    def complete(self, messages: Messages, schema: Mapping[str, Any]) -> Reply: ...


class ChatServer:
    def __init__(self, model: str, url: str | None, options: Mapping[str, Any], timeout: float) -> None:
        try:
            import openai
        except ModuleNotFoundError:
            raise InputError("llm: bots need openai: install commonground with its [llm] extra.") from None
        self._model, self._key = model, os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("OPENAI_API_KEY holds characters that no key has.")
        self._client = openai.OpenAI(
            base_url=_checked(model, url), api_key=self._key or "none", timeout=timeout
        )
        limit = {} if options.keys() & LENGTH_OPTIONS else {"max_completion_tokens": LONGEST_ANSWER}
        self._options = {**limit, **options}
        self._takes_schemas, self._has_answered = True, False

    def complete(self, messages: Messages, schema: Mapping[str, Any]) -> Reply:
        import openai

        try:
            try:
                reply = self._ask(messages, schema if self._takes_schemas else None)
            except openai.APIStatusError as error:
                if error.status_code not in _REFUSED:
                    raise
                reply, self._takes_schemas = self._ask(messages, None), False
        except (openai.APIError, ValueError) as error:
            status, reason = getattr(error, "status_code", None), self._without_key(str(error))[:300]
            set_up_wrong = status in _REFUSED or type(error) is openai.APIConnectionError
            if status in _WRONG_KEY_OR_MODEL or (set_up_wrong and not self._has_answered):
                raise RunStopped(f"The server of {self._model} did not answer. {reason}") from None
            return Reply(error=reason)
        self._has_answered = True
        return reply

    def _ask(self, messages: Any, schema: Mapping[str, Any] | None) -> Reply:
        form = {"type": "json_schema", "json_schema": {"name": "move", "strict": True, "schema": schema}}
        body = ({"response_format": form} if schema else {}) | self._options
        # The client checks nothing of what comes back.
        response: Any = self._client.chat.completions.create(
            model=self._model, messages=messages, extra_body=body
        )
        try:
            choice, usage = response.choices[0], response.usage
            message = choice.message
            reasoning = getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None)
            return Reply(
                self._without_key(str(message.content or "")),
                self._without_key(str(reasoning or "")),
                choice.finish_reason == "length",
                int(getattr(usage, "prompt_tokens", 0) or 0),
                int(getattr(usage, "completion_tokens", 0) or 0),
            )
        except (AttributeError, IndexError, KeyError, TypeError):
            raise ValueError("The reply is not a chat completion.") from None

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _checked(model: str, url: str | None) -> str:
    """The client would fall back on OpenAI's own host, which nobody asked for."""
    url = (url or os.environ.get("OPENAI_BASE_URL", "")).strip()
    if not url:
        raise InputError(f"llm:{model} needs a server: give --llm-url, or set OPENAI_BASE_URL.")
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return url
    except ValueError:
        pass
    raise InputError(f"The server of llm:{model} needs an address such as http://127.0.0.1:8080/v1.")
