"""The keys of `[by_seats.3]`: the section of a ruleset for values that differ with the table's size."""

import re
from collections.abc import Mapping
from typing import Any

from commonground.envs.core.errors import InputError
from commonground.envs.core.files import merged, plain_name

BY_SEATS = "by_seats"
# Of text that `plain_name` has spelled, in which a hyphen is an underscore.
_SIZES = re.compile(r"(\d{1,2})(?:_(?:to_)?(\d{1,2})|_?(\+|or_more))?(?:_?(?:p|players?|seats?))?")


def sizes_in(name: Any, known: range) -> range:
    """Those that "3", "2-4 players" or "5+" stands for."""
    found = _SIZES.fullmatch(plain_name(str(name).replace("\u2013", "-")))
    first, last = (int(found[1]), known[-1] if found[3] else int(found[2] or found[1])) if found else (0, 0)
    if not known[0] <= first <= last <= known[-1]:
        raise ValueError(
            f"{str(name)!r:.40} is not a table size from {known[0]} to {known[-1]}, or a range such as 2-3."
        )
    return range(first, last + 1)


def key_at(players: int, key: str) -> str:
    return f"{BY_SEATS}.{players}.{key}"


def general_key(key: str) -> str:
    """'by_seats.3.vote.margin' stands in for 'vote.margin', and any other key for itself."""
    return key.split(".", 2)[-1] if key.startswith(f"{BY_SEATS}.") else key


def sizes_of(key: str, known: range) -> range:
    """The table sizes that a dotted key names; none if it is a general one."""
    if not key.startswith(f"{BY_SEATS}."):
        return range(0)
    try:
        return sizes_in(key.split(".")[1], known)
    except ValueError as error:
        raise InputError(f"{BY_SEATS}: {error}") from None


def size_by_size(section: Any, known: range) -> dict[str, Any]:
    """The section with each range of sizes spelled out. Where ranges overlap, they must not disagree."""
    if not isinstance(section, Mapping) or not all(isinstance(each, Mapping) for each in section.values()):
        raise ValueError(f"it holds a table of values for each table size, such as [{BY_SEATS}.{known[-1]}].")
    sizes: dict[str, Any] = {}
    for name, values in section.items():
        for size in map(str, sizes_in(name, known)):
            before = sizes.get(size, {})
            sizes[size] = merged(before, values)
            if sizes[size] != merged(values, before):
                raise ValueError(f"a key has two values at {size} seats. Give it under one heading only.")
    return sizes
