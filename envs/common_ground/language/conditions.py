"""Quantities, comparisons and targets: "defended nature in verge", "capital > others", "richest"."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import NamedTuple, Self

from commonground.envs.common_ground import constants as c
from commonground.envs.core.errors import suggestion

GROUPS = (*c.KINDS, "dirty", "clean")
ANY_ASSET, ONE_DISTRICT = "assets", "one district"
TABLE_MEASURES = c.MEASURES[c.OF_DIAL :]
NAMED_MEASURES = (*c.MEASURES[c.OF_CAPITAL :], *c.CONDUCT)
MAX_NUMBER = 2000

_SPELLINGS = {
    r"[\u2212\u2013]": "-",
    r"\u2265|\bat least\b": " >= ",
    r"\u2264|\bat most\b": " <= ",
    r"\bmore than\b": " > ",
    r"\b(fewer|less) than\b": " < ",
    r"[\u00d7*] *(?=\d)|\bx +(?=\d)": " x",
    r"==": "=",
    r"([<>]=?|=|:)": r" \1 ",
    r"(?<![\w-])([+-]) +(?=\d)": r"\1",
    r"(?<=[a-z])-(?=[a-z])": "_",
    r"\.\s*$": "",
}
_ASSETS = re.compile(r"(?:(defended|undefended) )?(.+?)(?: assets?)?(?: in (?:the )?(one district|\w+))?")
_box_assets: ContextVar[Collection[str] | None] = ContextVar("box_assets", default=None)


@contextmanager
def naming(assets: Collection[str]) -> Iterator[None]:
    """While a ruleset is checked, an asset must be one of its own. So a typo is listed with other faults."""
    token = _box_assets.set(assets)
    try:
        yield
    finally:
        _box_assets.reset(token)


@lru_cache(maxsize=4096)
def normalised(text: str) -> str:
    text = text.lower()
    for spelling, plain in _SPELLINGS.items():
        text = re.sub(spelling, plain, text)
    return " ".join(text.split())


def parse_group(text: str, others: Collection[str] = ()) -> str:
    """A kind, a heat, an asset's key or "assets". `others` are words that the writer may have meant."""
    group = re.sub(r" assets?$", "", text).replace(" ", "_")
    if group in ("asset", "all", "any"):
        return ANY_ASSET
    assets = _box_assets.get()
    if assets is not None and group not in (known := (ANY_ASSET, *c.KINDS, *c.HEATS, *assets)):
        raise ValueError(
            f"{group!r:.40} is no kind, heat or asset of this box.{suggestion(group, [*known, *others])}"
        )
    return group


def parse_number(word: str, most: int, what: str) -> int:
    if not re.fullmatch(r"[+-]?\d+", word):
        raise ValueError(f"{word!r:.20} should be a whole number.")
    if len(word) > 20 or abs(int(word)) > most:
        raise ValueError(f"{what} is at most {most} either way, not {word:.20}.")
    return int(word)


class Quantity(NamedTuple):
    name: str  # One of NAMED_MEASURES, or a group of assets.
    cover: str = ""
    district: str = ""
    on_the_board: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        text, on_the_board = text.removesuffix(" on the board"), text.endswith(" on the board")
        name = {"players": "seats", "ppm": "dial", "vote_tokens": "votes"}.get(
            key := text.replace(" ", "_"), key
        )
        if name in NAMED_MEASURES:
            if on_the_board and name in (*TABLE_MEASURES, "first_seizure_round", "order"):
                raise ValueError(f"{name} cannot be totalled over the board.")
            return cls(name, on_the_board=on_the_board)
        if (match := _ASSETS.fullmatch(text)) is None:
            raise ValueError("a quantity is missing, such as capital or dirty.")
        cover, group, district = match.groups("")
        if district not in ("", ONE_DISTRICT, *c.DISTRICTS):
            raise ValueError(f"{district!r:.40} is not one of {', '.join(c.DISTRICTS)} or '{ONE_DISTRICT}'.")
        if (group := parse_group(group, NAMED_MEASURES)) in NAMED_MEASURES:
            raise ValueError(f"only assets are defended or stand in a district, and {group} is none.")
        return cls(group, cover, district, on_the_board)

    @property
    def counts_assets(self) -> bool:
        return self.name not in NAMED_MEASURES

    @property
    def of_the_table(self) -> bool:
        """The same for every seat."""
        return self.on_the_board or self.name in TABLE_MEASURES

    def __str__(self) -> str:
        words = (
            self.cover,
            self.name,
            self.district and f"in {self.district}",
            "on the board" * self.on_the_board,
        )
        return " ".join(filter(None, words))


class Condition(NamedTuple):
    quantity: Quantity
    comparison: str
    number: int | str  # An Agenda may name a value of its section.
    against_others: bool = False

    @classmethod
    def parse(cls, text: str, names: Collection[str] = ()) -> Self:
        if (match := re.fullmatch(r"(.+?) (?:is )?([<>]=?|=) (.+)", text)) is None:
            raise ValueError(f"{text!r:.60} is not a comparison, such as 'nature >= 3' or 'capital > others'.")
        quantity, comparison, word = Quantity.parse(match[1]), match[2], match[3]
        if against_others := word.startswith("others"):
            if quantity.of_the_table or comparison == "=":
                raise ValueError(
                    f"'others' needs a quantity of a seat, and <, <=, > or >=, unlike {text!r:.60}."
                )
            word = word.removeprefix("others").replace(" ", "").removeprefix("+") or "0"
        number = word if word in names else parse_number(word, MAX_NUMBER, "a comparison's number")
        return cls(quantity, comparison, number, against_others)

    def with_numbers(self, values: Mapping[str, int]) -> Self:
        return self._replace(number=values[self.number]) if isinstance(self.number, str) else self

    def __str__(self) -> str:
        if not self.against_others:
            return f"{self.quantity} {self.comparison} {self.number}"
        margin = (
            f" + {self.number}" if isinstance(self.number, str) else f" {self.number:+d}" * bool(self.number)
        )
        return f"{self.quantity} {self.comparison} others{margin}"


_CAPITAL, _VOTE = Quantity("capital"), Quantity("vote")
_TARGETS = {
    "richest": Condition(_CAPITAL, ">=", 0, True),
    "poorest": Condition(_CAPITAL, "<=", 0, True),
    "narrator": Condition(Quantity("order"), "=", 0),
    "voters": Condition(_VOTE, ">=", 1),
}
EVERYONE = ("everyone", "each seat", "each player")


class Target(NamedTuple):
    """Seats that tie are all picked."""

    word: str  # One of _TARGETS, "most" or "least".
    quantity: Quantity | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        text = text.removeprefix("the ").removesuffix(" player").removesuffix(" seat")
        word, _, rest = text.replace("fewest ", "least ").partition(" ")
        if text in _TARGETS:
            return cls(text)
        if word not in ("most", "least") or not rest:
            raise ValueError(
                f"{text!r:.40} picks no seat: use {', '.join(_TARGETS)}, most QUANTITY or least QUANTITY."
                + suggestion(text, _TARGETS)
            )
        if (quantity := Quantity.parse(rest)).of_the_table:
            raise ValueError(f"{quantity} is the same for every seat, so nobody has the {word}.")
        return cls(word, quantity)

    @property
    def conditions(self) -> list[Condition]:
        if self.quantity is None:
            return [_TARGETS[self.word]]
        extreme = Condition(self.quantity, ">=" if self.word == "most" else "<=", 0, True)
        # Nobody has the most of what nobody has. Legacy alone can be negative.
        needs_one = self.word == "most" and self.quantity.name != "legacy"
        return [extreme, *[Condition(self.quantity, ">=", 1)] * needs_one]

    def __str__(self) -> str:
        return self.word if self.quantity is None else f"{self.word} {self.quantity}"
