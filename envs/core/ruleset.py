"""A ruleset is a TOML file of rule values, laid over the game's default one and checked by pydantic."""

import hashlib
import json
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict

from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import PathLike, merged, plain_keys, plain_name, read_text, read_toml
from commonground.envs.core.records import Array

_HEADER = ("version", "game")
_WORDING = ("name", "title")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


@dataclass(frozen=True)
class RuleValue:
    key: str
    value: Any
    origin: Literal["printed", "house"]
    note: str
    default: Any  # None where the default ruleset has no such key.

    @property
    def changed(self) -> bool:
        return bool(self.value != self.default)


class Ruleset(Section):
    """Base of each game's ruleset. Its default file marks every value `# printed` or `# house: why`.

    Args:
        version: Of the format.
        game: Its name.
    """

    default_file: ClassVar[Path]

    version: Literal[1]
    game: str

    def pack(self) -> Array:
        """The values as the length-1 record array that kernels read."""
        raise NotImplementedError

    def name_actions(self) -> tuple[str, ...]:
        raise NotImplementedError

    @classmethod
    @cache
    def default(cls) -> Self:
        return validated(cls, read_toml(cls.default_file), "The default ruleset")

    @classmethod
    def load(cls, source: "RulesetSource") -> Self:
        """The default ruleset with some values changed.

        Args:
            source: A TOML file or a mapping of the rule values that differ.
        """
        if source is None:
            return cls.default()
        if isinstance(source, cls):
            return source
        if isinstance(source, Mapping):
            return cls.default().changed(plain_keys(source, "ruleset"), "ruleset")
        if isinstance(source, Ruleset) or not (isinstance(source, str) or hasattr(source, "__fspath__")):
            raise InputError(f"A {cls.default().game} ruleset is a path or a mapping, not {source!r:.60}.")
        changes = read_toml(source)
        ruleset = cls.default().changed(changes, str(source))
        _warn_of_deleted_entries(changes, cls.default().model_dump(), str(source))
        return ruleset

    def changed(self, changes: Mapping[str, Any], source: str = "ruleset") -> Self:
        """A copy with changes applied.

        Args:
            changes: Nested as in a file.
            source: What to call them in an error.
        """
        game = changes.get("game", self.game)
        if plain_name(game) != plain_name(self.game):
            raise InputError(f"{source}: game is {game!r}, but a ruleset for {self.game} is needed.")
        values = self.model_dump()
        return validated(type(self), merged(values, {**changes, "game": self.game}), source, values)

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """A copy with dotted keys set.

        Args:
            values: Such as `{"assets.solar_farm.cost": 6}`.
        """
        changes: dict[str, Any] = {}
        for key, value in values.items():
            for part in reversed(key.split(".")):
                value = {plain_name(part): value}
            changes = merged(changes, value)
        return self.changed(changes)

    def changes(self) -> dict[str, Any]:
        """The values that differ from the default, nested as in a file."""
        return {} if self is self.default() else _difference(self.model_dump(), self.default().model_dump())

    def flat(self) -> dict[str, Any]:
        return {key: value for key, value in _leaves(self.model_dump()) if key not in _HEADER}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that changes play, so not of names and titles."""
        values = {key: value for key, value in self.flat().items() if key.split(".")[-1] not in _WORDING}
        return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]

    def origins(self) -> list[RuleValue]:
        """Every value, with whether the rulebook prints it or we supplied it."""
        import tomlkit

        document = tomlkit.parse(read_text(self.default_file))
        defaults = self.default().flat()
        values = []
        for key, value in self.flat().items():
            mark, note = "house", "added by this ruleset"
            if key in defaults:
                *tables, name = key.split(".")
                comment = _table_at(document, tables).item(name).trivia.comment
                mark, _, note = comment.lstrip("# ").partition(": ")
            origin: Literal["printed", "house"] = "printed" if mark == "printed" else "house"
            values.append(RuleValue(key, value, origin, note, defaults.get(key)))
        return values

    def is_variant(self) -> bool:
        """Whether any printed value was changed."""
        return any(value.changed and value.origin == "printed" for value in self.origins())

    def to_toml(self) -> str:
        """The whole ruleset as a commented file, to edit and load again."""
        import tomlkit

        document = tomlkit.parse(read_text(self.default_file))
        for key, value in _leaves(self.changes()):
            *tables, name = key.split(".")
            table = _table_at(document, tables)
            table[name] = value
            table.item(name).comment("yours")
        return tomlkit.dumps(document)


RulesetSource = PathLike | Mapping[str, Any] | Ruleset | None


def _table_at(table: Any, path: list[str]) -> Any:
    for part in path:
        table.setdefault(part, {})
        table = table[part]
    return table


def _leaves(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _difference(values: Mapping[str, Any], base: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _difference(value, base[key]) if isinstance(base.get(key), Mapping) else value
        for key, value in values.items()
        if value != base.get(key)
    }


def _warn_of_deleted_entries(changes: Mapping[str, Any], default: Mapping[str, Any], source: str) -> None:
    """Someone who deletes a card from a full file expects it gone, but a missing entry keeps its default."""
    for section, entries in changes.items():
        if isinstance(entries, Mapping):
            kept = [key for key in default[section] if key not in entries]
            whole = [key for key, entry in default[section].items() if _is_whole(entries.get(key), entry)]
            if kept and len(whole) > len(kept):
                warnings.warn(
                    f"{source} leaves out {section}.{kept[0]}, which keeps its default values. "
                    "To drop it, set its copies or supply to 0.",
                    stacklevel=3,
                )


def _is_whole(entry: Any, default: Any) -> bool:
    return isinstance(entry, Mapping) and entry.keys() == default.keys()
