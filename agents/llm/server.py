"""One call to a model, through the official `openai` client, whose retries and timeouts apply."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

from commonground.agents.llm.endpoints import Endpoint
from commonground.agents.patience import RunStopped
from commonground.envs.core.errors import InputError

Messages = list[dict[str, str]]

LONGEST_ANSWER = 1024  # Tokens, unless an option sets another.
# Ollama ignores the second and Mistral refuses it. Servers that refuse the first say so.
LENGTH_OPTIONS = ("max_tokens", "max_completion_tokens")
_REFUSED = (400, 422)
_WORTH_WAITING = (408, 409, 425, 429)  # And all from 500.
_SCHEMAS_REFUSED = 3  # In a row, after which none is offered.
_NAMES_THE_SCHEMA = re.compile(r"(?i)response.format|schema|grammar|structured.output")
_UNKNOWN_OPTION = re.compile(r"(?i)unsupported|not supported|unknown|unrecogni[sz]ed|not permitted|instead")
_TOO_LONG = re.compile(
    r"(?i)context.(?:length|size|window)|(?:prompt|input) is too long|too many (?:input )?tokens|max_model_len"
)
_NOT_THE_MODELS_END = re.compile(r"(?i)error|abort|cancel|timeout|resource|content_filter|model_length")


@dataclass(frozen=True)
class Reply:
    text: str = ""
    reasoning: str = ""  # Where the server returns it apart from the text.
    cut_off: bool = False
    prompt_tokens: int = 0
    answer_tokens: int = 0
    error: str = ""  # The server's fault, so this is no answer.
    without_schema: bool = False
    cached_tokens: int = 0  # Of the prompt's, where the server says.
    too_long: str = ""  # How we know that the prompt overflowed the context. Then this is no answer either.


class Server(Protocol):
    def complete(self, messages: Messages, schema: Mapping[str, Any]) -> Reply: ...


class ChatServer:
    def __init__(self, model: str, endpoint: Endpoint, options: Mapping[str, Any], timeout: float) -> None:
        try:
            import openai
        except ModuleNotFoundError:
            raise InputError("llm: bots need openai: install commonground with its [llm] extra.") from None
        self._model, self._endpoint, key = model, endpoint, endpoint.key or "none"
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=key,
            timeout=timeout,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),  # To a host that nobody named.
        )
        self._headers: dict[str, Any] = {}
        if not endpoint.is_usual:  # The client adds these from the environment, wherever it is pointed.
            custom = re.findall(r"(?m)^\s*([^:\n]+?)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""))
            self._headers = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project", *custom), openai.omit)
            self._headers["Authorization"] = f"Bearer {key}"
        self._options = {name: value for name, value in options.items() if name not in LENGTH_OPTIONS}
        self._longest, self._length_option = longest_answer(options), LENGTH_OPTIONS[0]
        self._schemas_refused, self._has_answered = 0, False

    def complete(self, messages: Messages, schema: Mapping[str, Any]) -> Reply:
        """A fault that may pass is a reply with an `error`. Any other stops the run."""
        import openai

        try:
            reply = self._negotiate(messages, schema)
        except (openai.APIError, ValueError) as error:
            status, reason = (
                getattr(error, "status_code", 500),
                self._endpoint.without_secrets(str(error))[:300],
            )
            is_not_there = type(error) is openai.APIConnectionError and not self._has_answered
            if is_not_there or (status < 500 and status not in _WORTH_WAITING):
                keyless = status in (401, 403) and not self._endpoint.key
                hint = f" It was sent no key: name one with --llm-key-env {self._model}=VARIABLE." * keyless
                raise RunStopped(
                    f"The server of {self._model}, {self._endpoint.address}, did not answer. {reason}{hint}"
                ) from None
            return Reply(error=reason)
        self._has_answered = True
        text, reasoning = map(self._endpoint.without_key, (reply.text, reply.reasoning))
        return replace(reply, text=text, reasoning=reasoning)

    def _negotiate(self, messages: Messages, schema: Mapping[str, Any]) -> Reply:
        """Servers differ in what they take. A refusal that does not say why is first taken for a fluke."""
        import openai

        length, offered, repeated = self._length_option, self._schemas_refused < _SCHEMAS_REFUSED, False
        while True:
            try:
                reply = self._ask(messages, schema if offered else None, length)
            except openai.APIStatusError as error:
                if error.status_code in (*_REFUSED, 413) and _TOO_LONG.search(str(error)):
                    return Reply(too_long=self._endpoint.without_secrets(str(error))[:300])
                if error.status_code not in _REFUSED:
                    raise
                if length == LENGTH_OPTIONS[0] and length in str(error) and _UNKNOWN_OPTION.search(str(error)):
                    length = LENGTH_OPTIONS[1]
                elif offered and (repeated or _NAMES_THE_SCHEMA.search(str(error))):
                    offered = False
                elif not repeated:
                    repeated = True
                else:
                    raise
            else:
                self._length_option, self._schemas_refused = length, 0 if offered else self._schemas_refused + 1
                return replace(reply, without_schema=not offered)

    def _ask(self, messages: Any, schema: Mapping[str, Any] | None, length: str) -> Reply:
        form = {"type": "json_schema", "json_schema": {"name": "move", "strict": True, "schema": schema}}
        body = ({"response_format": form} if schema else {}) | {length: self._longest} | self._options
        response = self._client.chat.completions.create(
            model=self._model, messages=messages, extra_body=body, extra_headers=self._headers
        )
        try:
            return _reply_in(response)
        except (AttributeError, IndexError, KeyError, TypeError):  # The client checks nothing that comes back.
            raise ValueError("The reply is not a chat completion.") from None


def longest_answer(options: Mapping[str, Any]) -> Any:
    return next((options[name] for name in LENGTH_OPTIONS if name in options), LONGEST_ANSWER)


def _reply_in(response: Any) -> Reply:
    if problem := getattr(response, "error", None) or getattr(response.choices[0], "error", None):
        raise ValueError(f"The reply is an error: {problem}")
    choice, usage = response.choices[0], response.usage
    message, finish = choice.message, str(choice.finish_reason or "")
    if _NOT_THE_MODELS_END.search(finish) or not (finish or message.content):
        raise ValueError(f"The server broke off the answer, with finish_reason {choice.finish_reason!r}.")
    apart = getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None)
    return Reply(
        _text_in(message.content) or _text_in(message.refusal),
        _text_in(apart) or _text_in(message.content, ("thinking", "reasoning")),
        finish in ("length", "max_tokens"),
        int(getattr(usage, "prompt_tokens", 0) or 0),
        int(getattr(usage, "completion_tokens", 0) or 0),
        cached_tokens=int(getattr(getattr(usage, "prompt_tokens_details", None), "cached_tokens", 0) or 0),
    )


def _text_in(content: Any, kinds: tuple[str, ...] = ("text", "output_text")) -> str:
    """Content is text, or a list of parts, of which a thinking one may hold parts again."""
    if not isinstance(content, list):
        return str(content or "") if "text" in kinds else ""
    parts = [part if isinstance(part, dict) else {"text": part} for part in content]
    wanted = [(part, kind) for part in parts if (kind := part.get("type", "text")) in kinds]
    return "".join(_text_in(part.get(kind) or part.get("text")) for part, kind in wanted)
