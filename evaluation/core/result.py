"""The base of every typed result."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict


class Result(BaseModel, Mapping[str, Any]):
    """A pydantic model that also reads as its JSON does: `result.seed` and `result["seed"]` are the same.

    A field that would hide a method of `Mapping` ends in an underscore, which its key leaves out.
    """

    model_config = ConfigDict(
        alias_generator=lambda name: name.removesuffix("_"), validate_by_name=True, serialize_by_alias=True
    )

    def __getitem__(self, key: str) -> Any:
        return vars(self)[f"{key}_" if f"{key}_" in vars(self) else key]

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        return (name.removesuffix("_") for name in vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    def __eq__(self, other: object) -> bool:
        return dict(self) == dict(other) if isinstance(other, Mapping) else NotImplemented
