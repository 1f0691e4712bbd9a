"""The calls of one run: how many are in flight, what they have cost, and when to stop."""

import hashlib
import itertools
import json
import math
import threading
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from queue import PriorityQueue
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from commonground.agents.llm.endpoints import ByModel, Endpoints, address_of
from commonground.agents.llm.journal import JOURNAL_FILE, Journal
from commonground.agents.llm.overflow import overflow_in
from commonground.agents.llm.prompt import LONG_PROMPT, SHORT_PROMPT, Prompt
from commonground.agents.llm.server import ChatServer, Messages, Reply, Server, longest_answer
from commonground.agents.patience import RunStopped, attempts
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.files import PathLike
from commonground.envs.core.replays import LONGEST_DISCUSSION

MAX_CONCURRENCY = 512
_PROMPT_TOKENS = 2000, 10_000_000

Outcome = TypeVar("Outcome")


class CallsSpent(RunStopped):
    """`max_calls` were made."""


class Calls:
    """What the `llm:` bots of a run share. `spent` counts, by model, what has been asked and answered.

    Args:
        url: Of the server, or by model; "" stands for the other models. `OPENAI_BASE_URL` by default.
        key_env: The environment variable that holds the server's key, or those by model. `OPENAI_API_KEY`
            goes to `OPENAI_BASE_URL`, or with neither that nor `key_env` to the only server.
        concurrency: Calls in flight at once.
        out: A folder for the journal, whose answers are used again.
        max_calls: New calls after which `CallsSpent` is raised.
        dry_run: Makes no call. Models move at random, and `spent` counts what they would have been asked.
        table_talk: Whether models may speak freely where the game has structured talk.
        discussion: Rounds of free talk before each Reckoning, if all bots are models. Implies `table_talk`.
        max_prompt_tokens: A chat that would grow past this starts afresh. By default it is 16,000, or less
            for a server that turns out not to take so many.
        prompt: A Jinja template in place of ours.
        options: Added to each request, such as `{"temperature": 0}`.
        timeout: Seconds, for each of the client's attempts.
        servers: By model, an object with `complete(messages, schema)` to ask in place of a server.
    """

    def __init__(
        self,
        url: ByModel = None,
        *,
        key_env: ByModel = None,
        concurrency: int = 4,
        out: PathLike | None = None,
        max_calls: int | None = None,
        dry_run: bool = False,
        table_talk: bool = False,
        discussion: int = 0,
        max_prompt_tokens: int | None = None,
        prompt: PathLike | None = None,
        options: Mapping[str, Any] | None = None,
        timeout: float = 300,
        servers: Mapping[str, Server] | None = None,
    ) -> None:
        if not isinstance(concurrency, int) or not 1 <= concurrency <= MAX_CONCURRENCY:
            raise InputError(f"concurrency is 1 to {MAX_CONCURRENCY}, not {concurrency!r:.60}.")
        if max_calls is not None and max_calls < 0:
            raise InputError(f"max_calls is 0 or more, not {max_calls}.")
        if not 0 < timeout <= 86_400:
            raise InputError(f"A call's timeout is above 0 seconds and at most a day, not {timeout}.")
        self.options = dict(options or {})
        try:
            json.dumps(self.options, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"A model's options must be JSON values: {error}.") from None
        self.discussion = checked_count("discussion", discussion, 0, LONGEST_DISCUSSION)
        self.dry_run, self.table_talk, self.prompt = dry_run, table_talk or discussion > 0, Prompt(prompt)
        if discussion and "discussion" not in self.prompt.uses:
            raise InputError(
                f"{prompt} does not use `discussion`, so it cannot hold one. Our template shows how."
            )
        self.may_shorten = max_prompt_tokens is None
        usual = LONG_PROMPT if self.prompt.is_chat else SHORT_PROMPT
        most = usual if max_prompt_tokens is None else max_prompt_tokens
        self.max_prompt_tokens = checked_count("max_prompt_tokens", most, *_PROMPT_TOKENS)
        self.journal = None if out is None else Journal(Path(out) / JOURNAL_FILE)
        self.spent: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._endpoints = Endpoints(url, key_env)
        self._stand_ins = {model: type(server).__name__ for model, server in (servers or {}).items()}
        self._servers, self._timeout = dict(servers or {}), timeout
        self._left = math.inf if max_calls is None else max_calls
        self._closed = threading.Event()
        self.concurrency, self._pool = concurrency, ThreadPoolExecutor(concurrency)
        self._jobs: PriorityQueue[tuple[int, int, Callable[[], Any], Future[Any]]] = PriorityQueue()
        self._tickets = itertools.count()
        self._lock = threading.RLock()
        self._asking: WeakValueDictionary[str, Any] = WeakValueDictionary()

    def _server(self, model: str) -> Server:
        with self._lock:
            if model not in self._servers:
                self._servers[model] = ChatServer(model, self._endpoints.of(model), self.options, self._timeout)
            return self._servers[model]

    def address(self, model: str) -> str:
        """Of its server, without credentials; "" if it has none.

        Args:
            model: Its name at the server.
        """
        return self._stand_ins.get(model) or address_of(self._endpoints.url_of(model))

    def check(self, model: str) -> None:
        """Refuse a model that has no server, before any game is dealt.

        Args:
            model: Its name at the server.
        """
        if not self.dry_run:
            self._server(model)

    def conditions(self) -> dict[str, Any]:
        """What a result must name, for others to repeat it."""
        settings = ("options", "table_talk", "discussion", "max_prompt_tokens")
        return {"prompt": self.prompt.name} | {name: getattr(self, name) for name in settings}

    def submit(self, job: Callable[[], Outcome], game: int = 0) -> Future[Outcome]:
        """Run a job when one of the `concurrency` threads is free.

        Args:
            job: It makes one call at a time.
            game: Lower numbers go first. So few games are under way at once, and their chats stay cached.
        """
        outcome: Future[Outcome] = Future()
        self._jobs.put((game, next(self._tickets), job, outcome))
        self._pool.submit(self._run_the_first)
        return outcome

    def _run_the_first(self) -> None:
        *_, job, outcome = self._jobs.get()
        try:
            outcome.set_result(job())
        except BaseException as error:  # Whoever waits for it raises it.
            outcome.set_exception(error)

    def ask(
        self,
        model: str,
        messages: Messages,
        schema: Mapping[str, Any],
        occasion: object,
        counted: int = 0,
        may_overflow: bool = False,
    ) -> Reply:
        """The journal's answer, or else the model's. A server's faults are waited out, or raise `RunStopped`.

        Args:
            model: Its name at the server.
            messages: The chat so far.
            schema: Of a legal answer.
            occasion: Tells apart equal prompts in different games. It is not sent.
            counted: The prompt tokens that the server counted when this chat was last asked.
            may_overflow: Whether the caller can shorten the prompt. If not, one that is too long stops the run.
        """
        asked = [model, self.options, messages, occasion, *["may overflow"] * may_overflow]
        key = hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()
        with self._lock:
            turn = self._asking.setdefault(key, threading.RLock())
        with turn:  # Matches on one deal can ask the same at once, and must hear what a rerun will.
            reply = self.journal.find(key, model, self.address(model), messages) if self.journal else None
            self.count(model, from_journal=reply is not None)
            reply = reply or self._call(key, model, messages, schema, counted, may_overflow)
        with self._lock:
            if reply.without_schema and not self.spent[model]["without_schema"]:
                warnings.warn(
                    f"The server of {model} refused a JSON schema, so its moves may not be legal.",
                    stacklevel=2,
                )
            if reply.too_long and not self.spent[model]["shortened"]:
                warnings.warn(
                    f"The server of {model} has too small a context for a whole chat, so its prompts are "
                    "shorter and it can cache less. Give it more, or give --max-prompt-tokens.",
                    stacklevel=2,
                )
            self.count(model, without_schema=reply.without_schema, shortened=bool(reply.too_long))
        return reply

    def _call(
        self,
        key: str,
        model: str,
        messages: Messages,
        schema: Mapping[str, Any],
        counted: int,
        may_overflow: bool,
    ) -> Reply:
        for _ in attempts(self._closed):
            self._take_a_call()
            reply = self._server(model).complete(messages, schema)
            tokens = {
                name: getattr(reply, name) for name in ("prompt_tokens", "cached_tokens", "answer_tokens")
            }
            self.count(model, calls=1, errors=bool(reply.error), **tokens)
            reply = replace(reply, too_long=overflow_in(reply, messages, counted, longest_answer(self.options)))
            if reply.too_long and not may_overflow:  # It is not kept, so that a larger server is asked again.
                raise RunStopped(
                    f"The prompt does not fit the model's context, at {self.address(model)}. {reply.too_long} "
                    "Give the server a larger context, or lower --max-prompt-tokens."
                )
            if self.journal:
                self.journal.add(key, model, self.address(model), messages, reply)
            if not reply.error:
                return reply
        raise RunStopped(f"The server of {model}, {self.address(model)}, keeps failing. {reply.error}")

    def count(self, model: str, **amounts: int) -> None:
        """Add to `spent`.

        Args:
            model: Whose they are.
            **amounts: By name.
        """
        with self._lock:
            self.spent[model].update({name: int(amount) for name, amount in amounts.items()})

    def close(self) -> None:
        """Calls in flight are waited for, since they are paid for. No other is begun."""
        with self._lock:
            self._left = 0
        self._closed.set()
        self._pool.shutdown()

    def _take_a_call(self) -> None:
        with self._lock:
            if self._left <= 0:
                raise CallsSpent("Stopped at the limit of calls.")
            self._left -= 1


_in_force: list[Calls] = []


@contextmanager
def language_models(url: ByModel = None, **settings: Any) -> Iterator[Calls]:
    """Within it, every `llm:` bot that is loaded makes its calls this way.

    Args:
        url: Of the server, or by model.
        **settings: Those of `Calls`.
    """
    _in_force.append(calls := Calls(url, **settings))
    try:
        yield calls
    finally:
        _in_force.remove(calls)
        calls.close()


def calls_in_force() -> Calls:
    return _in_force[-1] if _in_force else Calls()
