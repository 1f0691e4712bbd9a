"""The flags of every verb that may seat a language model."""

import inspect
import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from commonground.cli.app import notice, print_json
from commonground.cli.flags import parse_settings, taking
from commonground.envs.core.errors import InputError
from commonground.envs.core.replays import LONGEST_DISCUSSION

if TYPE_CHECKING:
    from commonground.agents.llm import Calls

STOPPED_AT_THE_LIMIT = 3  # The exit status.
_NAMES_A_MODEL = re.compile(r"(?i)(?:^|[,=])\s*llm:")
_BOT_FLAGS = ("bot", "bots", "name", "baron", "citizens", "against")

Verb = Callable[..., None]


def _flag(kind: Any, default: Any, name: str, meaning: str, **more: Any) -> tuple[Any, Any]:
    return Annotated[kind, typer.Option(name, help=f"(llm:) {meaning}", **more)], default


_AT_ANY_TABLE = {
    "llm_url": _flag(
        list[str] | None, None, "--llm-url", "The server; OPENAI_BASE_URL by default.", metavar="[MODEL=]URL"
    ),
    "llm_key_env": _flag(
        list[str] | None,
        None,
        "--llm-key-env",
        "The environment variable that holds a server's key.",
        metavar="[MODEL=]VARIABLE",
    ),
    "llm_option": _flag(list[str] | None, None, "--llm-option", "Added to each request.", metavar="KEY=VALUE"),
    "llm_prompt": _flag(Path | None, None, "--llm-prompt", "A Jinja template in place of our prompt."),
    "llm_timeout": _flag(float, 300, "--llm-timeout", "Seconds for each attempt at a call."),
    "table_talk": _flag(bool, False, "--table-talk", "Models may speak freely. Turns --talk on."),
    "discussion": _flag(
        int | None,
        None,
        "--discussion",
        "Rounds of free talk before each Reckoning. Turns --table-talk on.",
        min=0,
        max=LONGEST_DISCUSSION,
    ),
    "max_prompt_tokens": _flag(
        int | None,
        None,
        "--max-prompt-tokens",
        "A chat that would grow past this starts afresh.",
        show_default="16000, or what the server takes",
    ),
    "max_calls": _flag(int | None, None, "--max-calls", "Stop after this many new calls."),
}
_IN_A_MATCH = {
    "concurrency": _flag(int, 4, "--concurrency", "Calls in flight at once."),
    "dry_run": _flag(bool, False, "--dry-run", "Only estimate the calls and tokens."),
}


def with_model_flags(*, matches: bool = True, seed: int | None = 0) -> Callable[[Verb], Verb]:
    """`matches` is false where a person or a client sets the pace. `seed` replaces one that would be drawn.

    A verb is handed those of these flags that it has a parameter for.
    """
    added = _AT_ANY_TABLE | (_IN_A_MATCH if matches else {})

    def decorate(verb: Verb) -> Verb:
        own = inspect.signature(verb).parameters

        @wraps(verb)
        def command(**flags: Any) -> None:
            given = {name: flags[name] if name in own else flags.pop(name) for name in added}
            if not any(map(_NAMES_A_MODEL.search, _bots_named(flags))):
                if given.get("dry_run"):
                    raise InputError("--dry-run estimates the calls of llm: bots, and none is named.")
                if given["discussion"] and "discussion" not in own:
                    raise InputError("--discussion is among llm: bots, and none is named.")
                with _stopping():
                    return verb(**flags)
            if matches and flags.get("seed", 0) is None and flags.get("out"):
                flags["seed"] = seed  # The same command must deal the same games, to find them in the journal.
            if (given["table_talk"] or given["discussion"]) and flags.get("option_talk", True) is None:
                flags["option_talk"] = True
            return _run(verb, flags, given, flags.get("out") if matches else None)

        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters = [each.replace(kind=keyword) for each in own.values() if each.name not in added] + [
            inspect.Parameter(name, keyword, default=default, annotation=hint)
            for name, (hint, default) in added.items()
        ]
        return taking(command, parameters)

    return decorate


def _bots_named(flags: dict[str, Any]) -> Iterator[str]:
    for value in filter(None, map(flags.get, _BOT_FLAGS)):
        yield from value if isinstance(value, list) else [value]


def _by_model(texts: list[str] | None) -> list[tuple[str, str]]:
    parts = [(text, *text.partition("=")) for text in texts or []]
    return [
        (model, value) if equals and "://" not in model else ("", text) for text, model, equals, value in parts
    ]


@contextmanager
def _stopping(advice: str = "") -> Iterator[None]:
    from commonground.agents.llm import CallsSpent, RunStopped

    try:
        yield
    except CallsSpent as stop:
        notice(f"{stop}{advice}")
        raise typer.Exit(STOPPED_AT_THE_LIMIT) from None
    except RunStopped as stop:
        raise InputError(f"{str(stop).rstrip('.')}.{advice}") from None


def _run(verb: Verb, flags: dict[str, Any], given: dict[str, Any], out: Path | None) -> None:
    from commonground.agents.llm import language_models

    settings: dict[str, Any] = {
        name: given[name] for name in ("concurrency", "dry_run", "max_calls", "table_talk") if name in given
    }
    settings |= {"discussion": given["discussion"] or 0, "max_prompt_tokens": given["max_prompt_tokens"]}
    settings |= {"prompt": given["llm_prompt"], "timeout": given["llm_timeout"]}
    settings |= {"url": _by_model(given["llm_url"]), "key_env": _by_model(given["llm_key_env"])}
    settings |= {"options": parse_settings(given["llm_option"], "--llm-option")}
    again = " The same command goes on from here." if out else " With --out, answers are kept for the next run."
    calls = None
    try:
        with _stopping(again * ("dry_run" in given)), language_models(out=out, **settings) as calls:
            _rehearse(verb, flags, calls) if calls.dry_run else verb(**flags)
    finally:
        for model, spent in calls.spent.items() if calls and not calls.dry_run else ():
            cached = f" ({spent['cached_tokens']:,} cached)" * bool(spent["cached_tokens"])
            notice(
                f"{model}: {spent['calls']:,} calls ({spent['errors']:,} failed) of "
                f"{spent['prompt_tokens']:,} prompt tokens{cached} and "
                f"{spent['answer_tokens']:,} answer tokens, "
                f"and {spent['from_journal']:,} answers from the journal. "
                f"Not legal: {spent['illegal']:,} named no legal move, {spent['empty']:,} empty, "
                f"{spent['cut_off']:,} cut off. "
                f"Of {spent['decisions']:,} moves, {spent['ahead']:,} were given ahead, and "
                f"{spent['missed']:,} were made at random for want of an answer."
                + f" {spent['without_schema']:,} answers were asked for without a JSON schema."
                * bool(spent["without_schema"])
            )


def _rehearse(verb: Verb, flags: dict[str, Any], calls: "Calls") -> None:
    """The whole run with the models moving at random, of which nothing is shown or kept."""
    from commonground.agents.llm.server import LONGEST_ANSWER, longest_answer

    with ExitStack() as stack:
        elsewhere = {"out": Path(stack.enter_context(TemporaryDirectory()))} if flags.get("out") else {}
        stack.enter_context(redirect_stdout(io.StringIO()))
        stack.enter_context(redirect_stderr(io.StringIO()))
        verb(**flags | elsewhere | {name: False for name in ("store", "as_json") if name in flags})
    longest = asked if isinstance(asked := longest_answer(calls.options), int) else LONGEST_ANSWER
    models = {model: _scaled_up(spent, longest) for model, spent in calls.spent.items()}
    servers = {None, *map(calls.address, models)}
    held = calls.journal.answers if calls.journal else {}
    answered = len({key for server, key in held if server in servers or "" in servers})
    if flags.get("as_json"):
        return print_json({"models": models, "in_journal": answered})
    for model, each in models.items():
        print(
            f"{model}: about {each['calls']:,} calls, {each['prompt_tokens']:,} prompt tokens "
            f"({each['uncached_tokens']:,} if its server caches), "
            f"and at most {each['most_answer_tokens']:,} answer tokens. "
            f"A model that gives every move ahead that it can makes about {each['fewest_calls']:,} calls."
        )
    print(
        "That is with random moves, and no answer asked for again."
        + f" The journal has {answered:,} already." * bool(answered)
    )


def _scaled_up(spent: Mapping[str, int], longest: int) -> dict[str, int]:
    """From the few games whose prompts were built."""
    calls, sized = spent["decisions"] + spent["remarks"], max(spent["sized"], 1)
    return {
        "calls": calls,
        "prompt_tokens": calls * spent["prompt_tokens"] // sized,
        "most_answer_tokens": calls * longest,
        "uncached_tokens": calls * (spent["prompt_tokens"] - spent["cached_tokens"]) // sized,
        "fewest_calls": calls - calls * spent["ahead"] // sized,
    }
