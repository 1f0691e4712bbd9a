"""The base of every typed result."""

from dataclasses import dataclass, field, fields
from operator import itemgetter
from typing import Any, dataclass_transform


@dataclass_transform(field_specifiers=(field,))
class Result(dict[str, Any]):
    """A dataclass that is also its own JSON: `result.seed` and `result["seed"]` are the same value.

    A field that would hide a method of `dict` ends in an underscore, which its key leaves out.
    """

    def __init_subclass__(cls, kw_only: bool = False) -> None:
        for each in fields(dataclass(eq=False, repr=False, kw_only=kw_only)(cls)):  # type: ignore[arg-type]
            setattr(cls, each.name, _stored_under(each.name.removesuffix("_")))


def _stored_under(key: str) -> property:
    return property(itemgetter(key), lambda result, value: result.__setitem__(key, value))
