"""A ruleset is a TOML file of rule values, laid over the game's default one and checked by pydantic."""

import hashlib
import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer, model_validator

from commonground.envs.core.by_seats import BY_SEATS, general_key, key_at, size_by_size, sizes_of
from commonground.envs.core.errors import InputError, refusal_of, suggestion, validated
from commonground.envs.core.files import (
    PathLike,
    merged,
    nested,
    plain_dotted,
    plain_keys,
    plain_name,
    read_text,
    read_toml,
)
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.envs.core.sheets import is_sheets
from commonground.envs.core.workbook import Pieces, read_workbook

_HEADER = ("version", "game")
_REPLACE = "replace"
_WORDING = ("name", "title")
DEFAULT_BOX = "default"
ONE_SIZE = "one size"  # The context in which a box validates each of its table sizes.
_MOST_OF_A_BOX = 0.75  # A ruleset that keeps this share of a named one's own values counts as made from it.


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


@dataclass(frozen=True)
class RuleValue:
    key: str
    value: Any
    origin: Literal["printed", "house"]
    note: str
    default: Any  # In the ruleset's box; None where that has no such key.
    partly_ours: bool = False  # The rulebook prints it in part, and the rest is our reading.

    @property
    def changed(self) -> bool:
        return bool(self.value != self.default)

    @property
    def source(self) -> str:
        return "yours" if self.changed else "printed in part" if self.partly_ours else self.origin


class Ruleset(Section):
    """Base of each game's ruleset. Its default file marks every value `# printed`, `# read` or `# house`.

    Files in a `rulesets` folder beside the default file are other boxes, which load by name.

    A table's ruleset is its box `at` one size. Its fields, `model_dump` and `flat` are the values in play.
    All that names, stores or changes it speaks of the whole box, so it may be taken to a table of any size.

    Args:
        version: Of the format.
        game: Its name.
        by_seats: By table size, the values that differ there, nested as in a file.
    """

    default_file: ClassVar[Path]
    collections: ClassVar[Sequence[str]] = ()  # Sections of named pieces, which a ruleset may `replace`.
    seat_counts: ClassVar[range] = range(1, MAX_SEATS + 1)  # The sizes that `by_seats` may name.
    often_by_seats: ClassVar[Sequence[str]] = ()  # Keys that a workbook offers to vary with the size.

    version: Literal[1]
    game: str
    by_seats: dict[str, dict[str, Any]] = {}

    _sizes: Mapping[int, Self] | None = None  # Of a box with `by_seats`: a plain ruleset for every size.
    _taken_from: tuple[Self, int] | None = None  # Of one size of such a box: the box, and the size.

    def at(self, players: int) -> Self:
        """The ruleset with the values in play at one table size. A box with no `by_seats` is the same at all.

        Args:
            players: Seats at the table.
        """
        if self._taken_from is not None:
            box, size = self._taken_from
            return self if size == players else box.at(players)
        if self._sizes is None:
            return self
        if players not in self._sizes:
            raise InputError(f"{self.game} has no table of {players!r:.20} seats.")
        sized = self._sizes[players].model_copy()
        sized._taken_from = self, players
        return sized

    @property
    def unsized(self) -> Self:
        """The whole box, with its `by_seats`."""
        return self if self._taken_from is None else self._taken_from[0]

    def key_in_play(self, key: str) -> str:
        """Where the box holds a value of this table: under `by_seats`, if its size has its own.

        Args:
            key: Such as "vote.margin".
        """
        if self._taken_from is None:
            return key
        box, size = self._taken_from
        return key_at(size, key) if key in dict(_leaves(box.by_seats.get(str(size), {}))) else key

    def __getstate__(self) -> dict[Any, Any]:
        """A copy, since a pool pickles on a thread of its own while this one may be caching a property."""
        return super().__getstate__() | {"__dict__": dict(vars(self))}

    @model_serializer(mode="wrap")
    def _sizes_last(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """And only if there are any, so that other boxes are stored as they always were."""
        values: dict[str, Any] = dump(self)
        return values | {BY_SEATS: sizes} if (sizes := values.pop(BY_SEATS, None)) else values

    @model_validator(mode="after")
    def _check_each_size(self) -> Self:
        if not self.by_seats or self._sizes is not None:
            return self
        values = self.model_dump()
        given = self._size_by_size(values.pop(BY_SEATS), "ruleset")
        # A fault in the general values is told as theirs, and not as that of each size.
        sizes = dict.fromkeys(self.seat_counts, validated(type(self), values, "ruleset", context=ONE_SIZE))
        section: dict[str, Any] = {}
        problems = []
        for size in self.seat_counts:
            own = dict(_leaves(given.get(str(size), {})))
            if fixed := [key_at(size, f"{key}: {why}") for key in own if (why := self._why_fixed(key, values))]:
                problems += fixed
            elif own:
                try:
                    sized = merged(values, _nested(own))
                    sizes[size] = validated(type(self), sized, "ruleset", values, ONE_SIZE)
                    checked = sizes[size].flat()
                    section[str(size)] = _nested({key: checked[key] for key in checked if key in own})
                except InputError as error:
                    problems += [_told_at(size, problem, own) for problem in error.problems]
        if problems:
            raise refusal_of("ruleset", problems)
        object.__setattr__(self, BY_SEATS, section)
        self._sizes = sizes if section else None
        return self

    def _size_by_size(self, section: Any, source: str) -> dict[str, Any]:
        try:
            return size_by_size(section, self.seat_counts)
        except ValueError as error:
            raise refusal_of(source, [f"{BY_SEATS}: {error}"]) from None

    def _why_fixed(self, key: str, values: Mapping[str, Any]) -> str:
        """Every size has the same pieces, so that a bot's actions and inputs mean the same at all."""
        section, *path = key.split(".")
        if section in (*_HEADER, _REPLACE, BY_SEATS):
            return "this cannot differ by table size."
        if section not in self.collections or len(path) < 2:
            return ""
        if not isinstance(piece := values[section].get(path[0]), Mapping):
            return (
                f"the box has no such piece.{suggestion(path[0], values[section])} "
                "A table size cannot add one: put it in the box, and give the other sizes none of it."
            )
        if not isinstance(piece.get(path[1], 0), int):
            return "only a piece's numbers can differ by table size, and not what it is or does."
        return ""

    def pack(self) -> Array:
        """The values as the length-1 record array that kernels read."""
        raise NotImplementedError

    def name_actions(self) -> tuple[str, ...]:
        raise NotImplementedError

    @classmethod
    def pieces(cls) -> Sequence[Pieces]:
        """The workbook sheets of `collections`."""
        return ()

    @classmethod
    @cache
    def default(cls) -> Self:
        return validated(cls, read_toml(cls.default_file), "The default ruleset")

    @classmethod
    @cache
    def boxes(cls) -> dict[str, Self]:
        """The rulesets that ship with the game, by name."""
        named = {file.stem: read_toml(file) for file in sorted(cls._box_file("*").parent.glob("*.toml"))}
        return {DEFAULT_BOX: cls.default()} | {
            name: cls.default().changed(each) for name, each in named.items()
        }

    @classmethod
    def _box_file(cls, name: str) -> Path:
        return (
            cls.default_file if name == DEFAULT_BOX else cls.default_file.parent / "rulesets" / f"{name}.toml"
        )

    @cached_property
    def box(self) -> str:
        """The name of the shipped ruleset that this one is, or was made from."""
        changed = dict(_leaves(self.changes()))
        for name, box in self.boxes().items() if changed else ():
            own = dict(_leaves(box.changes()))
            if sum(changed.get(key) == value for key, value in own.items()) > _MOST_OF_A_BOX * len(own):
                return name
        return DEFAULT_BOX

    @classmethod
    def load(cls, source: "RulesetSource") -> Self:
        """The default ruleset with some values changed.

        Args:
            source: A TOML file or a mapping of the rule values that differ, the name of one of `boxes`, a
                workbook, or a folder of CSV files.
        """
        if source is None:
            return cls.default()
        if isinstance(source, cls):
            return source.unsized
        if isinstance(source, Mapping):
            return cls.default().changed(plain_keys(source, "ruleset"), "ruleset")
        if isinstance(source, Ruleset) or not (isinstance(source, str) or hasattr(source, "__fspath__")):
            raise InputError(f"A {cls.default().game} ruleset is a path or a mapping, not {source!r:.60}.")
        if (name := plain_name(os.fspath(source))) in cls.boxes() and not Path(source).is_file():
            return cls.boxes()[name]
        if is_sheets(source):
            from_sheets: Self = read_workbook(cls.default(), source)
            return from_sheets
        changes = read_toml(source)
        ruleset = cls.default().changed(changes, str(source))
        _warn_of_deleted_entries(changes, cls.default().model_dump(), str(source))
        return ruleset

    def changed(self, changes: Mapping[str, Any], source: str = "ruleset") -> Self:
        """A copy of the whole box with changes applied.

        Args:
            changes: Nested as in a file.
            source: What to call them in an error.
        """
        game = changes.get("game", self.game)
        if plain_name(game) != plain_name(self.game):
            raise InputError(f"{source}: game is {game!r}, but a ruleset for {self.game} is needed.")
        values, replaced = self.unsized.model_dump(), changes.get(_REPLACE, [])
        if not isinstance(replaced, list) or any(plain_name(name) not in self.collections for name in replaced):
            known = ", ".join(self.collections) or "nothing in this game"
            raise InputError(f"{source}: {_REPLACE} is a list that may name {known}, not {replaced!r:.60}.")
        kept = values | {name: _single_values(values[name]) for name in map(plain_name, replaced)}
        given = {key: value for key, value in changes.items() if key != _REPLACE}
        if BY_SEATS in given:
            given[BY_SEATS] = self._size_by_size(given[BY_SEATS], source)
        return validated(type(self), merged(kept, {**given, "game": self.game}), source, values)

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """A copy of the whole box with dotted keys set. On a table's ruleset, they set the values in play.

        Args:
            values: Such as `{"assets.solar_farm.cost": 6}`.
        """
        given = {plain_dotted(key): value for key, value in values.items()}
        in_play = {key: own for key in given if (own := self.key_in_play(key)) not in given}
        return self.changed(_nested({in_play.get(key, key): value for key, value in given.items()}))

    def changes(self) -> dict[str, Any]:
        """The values that differ from the default, nested as in a file."""
        if self is self.default():
            return {}
        whole = self.whole()
        replaced = {name: whole[name] for name in whole.get(_REPLACE, ())}
        return _difference(whole, self.default().model_dump()) | replaced

    def whole(self) -> dict[str, Any]:
        """Every value, as `load` takes them. It names the sections in which some of our pieces are gone."""
        default, values = self.default().model_dump(), self.unsized.model_dump()
        replaced = [name for name in self.collections if default[name].keys() - values[name].keys()]
        return values | ({_REPLACE: replaced} if replaced else {})

    def flat(self) -> dict[str, Any]:
        return {key: value for key, value in _leaves(self.model_dump()) if key not in _HEADER}

    @cached_property
    def flat_values(self) -> Mapping[str, Any]:
        """`flat`, made once, to read and not to change."""
        return self.flat()

    def played(self) -> dict[str, Any]:
        """The dotted values that the hash covers."""
        return self.flat()

    def in_words(self) -> Mapping[str, Sequence[tuple[str, str]]]:
        """By heading, the title of each card and what it does, for its owner to check."""
        return {}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that changes play: not of names and titles, nor of a ruling that is switched off."""
        played = self.unsized.played()
        values = {
            key: value
            for key, value in played.items()
            if key.split(".")[-1] not in _WORDING and (value or not key.startswith("rulings."))
            if key == general_key(key) or value != played.get(general_key(key))
        }
        return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]

    def origins(self) -> list[RuleValue]:
        """Every value, with whether the rulebook prints it or we supplied it."""
        defaults, comments = self.boxes()[self.box].flat(), self._comments()
        values = []
        for key, value in self.unsized.flat().items():
            ours = key if key in defaults else general_key(key)
            mark, _, note = comments.get(ours, "house: added by this ruleset").partition(": ")
            origin: Literal["printed", "house"] = "printed" if mark in ("printed", "read") else "house"
            note = note if ours == key else f"at {sizes_of(key, self.seat_counts)[0]} seats only"
            values.append(RuleValue(key, value, origin, note, defaults.get(ours), mark == "read"))
        return values

    def marks(self) -> dict[str, str]:
        """By each key of the default box: "printed", "read" or "house"."""
        return {key: comment.partition(":")[0] for key, comment in _comments_in(self.default_file).items()}

    def _comments(self) -> dict[str, str]:
        return _comments_in(self.default_file) | _comments_in(self._box_file(self.box))

    def is_variant(self) -> bool:
        """Whether a value was changed that the rulebook prints in full. If not, this is someone's own box."""
        ours, marks = self.default().flat_values, self.marks()
        values = ((general_key(key), value) for key, value in self.unsized.flat().items())
        return any(marks.get(key) == "printed" and value != ours[key] for key, value in values)

    def to_toml(self) -> str:
        """The whole ruleset as a commented file, to edit and load again."""
        import tomlkit

        document = tomlkit.parse(read_text(self.default_file))
        box, comments = self.boxes()[self.box].flat(), self._comments()
        changes = self.changes()
        if replaced := changes.pop(_REPLACE, []):
            document[_REPLACE] = replaced
            for name in replaced:
                singles = _single_values(self.default().model_dump()[name])
                for key in [key for key in _table_at(document, [name]) if key not in singles]:
                    del _table_at(document, [name])[key]
        for key, value in _leaves(changes):
            *tables, name = key.split(".")
            table = _table_at(document, tables)
            table[name] = value
            table.item(name).comment(comments[key] if box.get(key) == value else "yours")
        return tomlkit.dumps(document)


RulesetSource = PathLike | Mapping[str, Any] | Ruleset | None


@cache
def _comments_in(file: Path) -> dict[str, str]:
    import tomlkit

    document, comments = tomlkit.parse(read_text(file)), {}
    for key, _ in _leaves(document.unwrap()):
        *tables, name = key.split(".")
        comments[key] = _table_at(document, tables).item(name).trivia.comment.lstrip("# ")
    return comments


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


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    tables: dict[str, Any] = {}
    for key, value in values.items():
        tables = merged(tables, nested(key, value))
    return tables


def _told_at(size: int, problem: str, own: Mapping[str, Any]) -> str:
    """A problem starts with a key, which is the size's own if it has one."""
    named = problem.partition(" ")[0].removesuffix(":")
    is_own = any(f"{key}.".startswith(f"{named}.") or named.startswith(f"{key}.") for key in own)
    return key_at(size, problem) if is_own else f"{BY_SEATS}.{size}: {problem}"


def _single_values(section: Mapping[str, Any]) -> dict[str, Any]:
    """What a section holds beside its pieces."""
    return {key: value for key, value in section.items() if not isinstance(value, Mapping)}


def _difference(values: Mapping[str, Any], base: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _difference(value, base[key]) if isinstance(base.get(key), Mapping) else value
        for key, value in values.items()
        if value != base.get(key)
    }


def _warn_of_deleted_entries(changes: Mapping[str, Any], default: Mapping[str, Any], source: str) -> None:
    """Someone who deletes a card from a full file expects it gone, but a missing entry keeps its default."""
    for section, entries in changes.items():
        if isinstance(entries, Mapping) and section not in (
            BY_SEATS,
            *map(plain_name, changes.get(_REPLACE, ())),
        ):
            kept = [
                key
                for key, entry in default[section].items()
                if key not in entries and isinstance(entry, Mapping)
            ]
            whole = [key for key, entry in default[section].items() if _is_whole(entries.get(key), entry)]
            if kept and len(whole) > len(kept):
                warnings.warn(
                    f"{source} leaves out {section}.{kept[0]}, which keeps its default values. "
                    f'To drop it, set its copies or supply to 0, or say {_REPLACE} = ["{section}"].',
                    stacklevel=3,
                )


def _is_whole(entry: Any, default: Any) -> bool:
    return isinstance(entry, Mapping) and isinstance(default, Mapping) and entry.keys() >= default.keys()
