"""Errors that are the caller's to fix. The CLI prints them without a traceback."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)
_MOST_PROBLEMS_SHOWN = 5


class InputError(ValueError):
    """A file, option or argument that cannot be used. The message names the cause."""

    problems: Sequence[str] = ()  # Of a model that was refused: all of them, each starting with its key.


class IllegalMoveError(InputError):
    """A move that is malformed or not legal now. The game is unchanged."""


class UnknownOptionError(InputError, TypeError):
    """Worded as Python words it, since libraries such as TorchRL read that to try again without the option."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    nearest = get_close_matches(word, list(known), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


def validated(
    model: type[Model], data: Any, source: str, example: Mapping[str, Any] | None = None, context: Any = None
) -> Model:
    """`data` as a `model`, or an InputError naming each bad key. `example` supplies the keys to suggest."""
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        known = dict.fromkeys(model.model_fields) if example is None else example
        found = error.errors()[:200]
        missing = [problem["loc"] for problem in found if problem["type"] == "missing"]
        problems = (
            each for problem in found for each in _within(problem) or [_explain(problem, known, missing)]
        )
        raise refusal_of(source, problems) from None


def refusal_of(source: str, problems: Iterable[str]) -> InputError:
    """A model's validator may raise one too, to tell of several problems at once."""
    distinct = list(dict.fromkeys(problems))
    refusal = InputError(f"{source}: " + " ".join(distinct[:_MOST_PROBLEMS_SHOWN]))
    refusal.problems = distinct
    return refusal


def _within(problem: Mapping[str, Any]) -> Sequence[str]:
    cause = problem.get("ctx", {}).get("error")
    return cause.problems if isinstance(cause, InputError) and not problem["loc"] else ()


def _explain(problem: Mapping[str, Any], example: Mapping[str, Any], missing: list[tuple[Any, ...]]) -> str:
    path = [str(part) for part in problem["loc"]]
    key = ".".join(path)
    if problem["type"] == "extra_forbidden":
        return f"{key} is not a known key.{suggestion(path[-1], _keys_at(example, path[:-1]))}"
    if problem["type"] == "missing":
        siblings = _keys_at(example, path[:-2])
        if len(path) > 2 and siblings and path[-2] not in siblings:
            lacking = ", ".join(str(place[-1]) for place in missing if place[:-1] == problem["loc"][:-1])
            return f"{'.'.join(path[:-1])} is new, yet lacks: {lacking}.{suggestion(path[-2], siblings)}"
        return f"{key} is missing."
    if problem["type"] == "value_error":
        message = problem["msg"].removeprefix("Value error, ")
    else:
        message = f"{problem['msg']}, not {problem['input']!r:.60}."
    return f"{key}: {message}" if key else message


def _keys_at(example: Any, path: list[str]) -> list[str]:
    for part in path:
        if not isinstance(example, Mapping) or not example:
            return []
        # An entry that the user added has the same keys as its neighbours.
        example = example.get(part, next(iter(example.values())))
    return list(example) if isinstance(example, Mapping) else []


def checked_count(name: str, count: int, least: int, most: int) -> int:
    if not isinstance(count, Integral) or not least <= count <= most:
        raise InputError(f"{name} is a whole number from {least:,} to {most:,}, not {count!r:.60}.")
    return int(count)
