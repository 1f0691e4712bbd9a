"""The values that a what-if changes: a game's options and its rule values alike."""

import json
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from commonground.envs.core.by_seats import general_key, key_at, sizes_of
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import Ruleset, RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.what_if.results import Difference

MAX_VALUES = 1000  # Of one key.
_OTHER_SPELLINGS = {"baron_option": "baron"}

# For each key, its values, or text such as "4,6,8" or "40..80:10".
Space = Mapping[str, str | Iterable[Any]]


def starting_table(game: str | Game, ruleset: RulesetSource, options: Mapping[str, Any]) -> Table:
    return find_game(game).table(ruleset, **{key: value for key, value in options.items() if value is not None})


def plain_key(key: str) -> str:
    name = ".".join(plain_name(part) for part in key.strip().removeprefix("--").rstrip("+ ").split("."))
    return _OTHER_SPELLINGS.get(name, name) + "+" * key.rstrip().endswith("+")


def varied(table: Table, values: Mapping[str, Any]) -> Table:
    """The table with `values` set. Options that were never given follow their defaults anew.

    "KEY+" adds to a rule value, or to each entry of a list, and "KEY.0" sets a list's first entry. A key
    means the value in play, so where the table's size has its own, that one changes and no other size's.
    """
    game, rules = table.game, {}
    given = {
        plain_key(key): each.item() if isinstance(each, np.generic) else each for key, each in values.items()
    }
    options = table.options.model_dump(exclude_unset=True)
    options |= {key: given.pop(key) for key in list(given) if key in game.options.model_fields}
    seated = game.table(table.ruleset, **options)
    current = _rule_values(seated.ruleset, given)
    for typed, each in given.items():
        if "." not in typed:
            known = [*game.options.model_fields, *current]
            raise InputError(f"{typed!r:.60} is neither an option nor a rule value.{suggestion(typed, known)}")
        for one_size in _size_by_size(typed, game.seat_counts):
            key, value = _whole_value(current, one_size, each)
            rules[key] = current[key] = value
    return game.table(seated.ruleset.with_values(rules), **options) if rules else seated


def _size_by_size(key: str, known: range) -> list[str]:
    return [key_at(size, general_key(key)) for size in sizes_of(key, known)] or [key]


def _rule_values(ruleset: Ruleset, keys: Iterable[str]) -> dict[str, Any]:
    """Those in play, and those at any other size that `keys` name, be they its own or not."""
    sizes = {size for key in keys for size in sizes_of(key, ruleset.seat_counts)}
    return ruleset.flat() | {
        key_at(size, key): value for size in sorted(sizes) for key, value in ruleset.at(size).flat().items()
    }


def check_in_play(tables: Sequence[Table], keys: Iterable[str]) -> None:
    """A value of a size at which nobody plays would seem to make no difference."""
    played = sorted({table.players for table in tables})
    for key in map(plain_key, keys):
        if (sizes := sizes_of(key, tables[0].game.seat_counts)) and set(sizes).isdisjoint(played):
            raise InputError(
                f"{key.rstrip('+')} changes nothing at {', '.join(map(str, played))} seats. "
                f"Give --players {sizes[0]}."
            )


def _whole_value(current: Mapping[str, Any], key: str, value: Any) -> tuple[str, Any]:
    if key.endswith("+"):
        key = key.removesuffix("+")
        if key not in current:
            raise InputError(f"{key!r:.60} is not a rule value.{suggestion(key, current)}")
        entries = current[key] if isinstance(current[key], list) else [current[key]]
        if not all(type(number) is int for number in [*entries, value]):
            raise InputError(f"{key}+ adds a whole number to whole numbers, not {value!r} to {current[key]!r}.")
        sums = [entry + value for entry in entries]
        return key, sums if isinstance(current[key], list) else sums[0]
    whole, _, place = key.rpartition(".")
    if not (place.isdecimal() and isinstance(current.get(whole), list)):
        return key, value
    if int(place) >= len(current[whole]):
        raise InputError(f"{key}: {whole} has {len(current[whole])} entries, numbered from 0.")
    return whole, [value if index == int(place) else entry for index, entry in enumerate(current[whole])]


def differences(a: Table, b: Table) -> list[Difference]:
    """Each option and value in play that differs, by the key under which `b` holds it."""
    before, after = (dict(table.options) | table.ruleset.flat() for table in (a, b))
    keys = [key for key in before | after if before.get(key) != after.get(key)]
    return [Difference(key=b.ruleset.key_in_play(key), a=before.get(key), b=after.get(key)) for key in keys]


def current_values(table: Table, keys: Iterable[str]) -> dict[str, Any]:
    """For "KEY+", the value that is added to. For a range of table sizes, that at the first."""
    firsts = {key: _size_by_size(key.removesuffix("+"), table.game.seat_counts)[0] for key in keys}
    values = dict(table.options) | _rule_values(table.ruleset, firsts.values())
    lists = {key: value for key, value in values.items() if isinstance(value, list)}
    values |= {f"{key}.{place}": entry for key, value in lists.items() for place, entry in enumerate(value)}
    return {key: values.get(first) for key, first in firsts.items()}


def unchanged(key: str, today: Mapping[str, Any]) -> Any:
    """The value of a key that leaves the game as it is."""
    return 0 if key.endswith("+") else today[key]


def key_in_words(key: str, today: Mapping[str, Any]) -> str:
    """'Assets, solar farm, cost', or 'Baselines, baron on: added to [8, 11, 13]'."""
    words = "Seats" if key == "players" else key.rstrip("+").replace(".", ", ").replace("_", " ").capitalize()
    return f"{words}: added to {written(today[key])}" if key.endswith("+") else words


def written(value: Any) -> str:
    return "-" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def label(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={written(value)}" for key, value in values.items())


def are_numbers(values: Iterable[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def checked_space(space: Space) -> dict[str, list[Any]]:
    if not space:
        raise InputError("Name at least one value to vary, such as --vary players=3..6.")
    checked = {}
    for key, given in space.items():
        if plain_key(key) in checked:
            raise InputError(f"{plain_key(key)} is varied twice.")
        if not isinstance(given, Iterable):
            raise InputError(f"{key} needs a list of values, not {given!r:.60}.")
        listed = _read_values(key, given) if isinstance(given, str) else given
        values = {}
        for value in listed:
            plain = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
            values[repr(plain)] = list(plain) if isinstance(plain, tuple) else plain
            if len(values) > MAX_VALUES:
                raise InputError(f"{key} may take {MAX_VALUES:,} values at most.")
        if not values:
            raise InputError(f"{key} has no values to take.")
        checked[plain_key(key)] = (sorted if are_numbers(values.values()) else list)(values.values())
    return checked


def _read_values(key: str, text: str) -> Iterable[Any]:
    if ".." in text and '"' not in text:
        return _read_range(key, text)
    try:
        values: list[Any] = tomllib.loads(f"values = [{text}]")["values"]
    except (ValueError, RecursionError):
        words = [word.strip() for word in text.split(",") if word.strip()]
        return [{"true": True, "false": False}.get(word.lower(), word) for word in words]
    return values


def _read_range(key: str, text: str) -> Iterable[int | float]:
    """LOW..HIGH:STEP, both ends included. Without a step, whole numbers go by 1 and others by tenths."""
    span, _, step_text = text.partition(":")
    whole = "." not in text.replace("..", "", 1)
    try:
        low, high = map(Decimal, span.split("..", 1))
        step = Decimal(step_text or (1 if whole else (high - low) / 10))
        count = int((high - low) // step) + 1 if step > 0 and low <= high else 0
    except (InvalidOperation, OverflowError):
        count = 0
    if count == 0:
        raise InputError(f"{key}: a range is LOW..HIGH or LOW..HIGH:STEP, rising, not {text!r:.60}.")
    return ((int if whole else float)(low + index * step) for index in range(count))
