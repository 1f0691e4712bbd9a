"""The sheets of a Common Ground workbook, and the headings that designers give their columns."""

from collections.abc import Callable, Collection
from typing import Any

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.effect_lists import read_effects, write_effects
from commonground.envs.common_ground.language.effects import FORMS, OFFER_FORMS, parse_effect
from commonground.envs.common_ground.rules.cards import parse_goal
from commonground.envs.core.cells import entries, one_line, truth, whole_number, word
from commonground.envs.core.headers import Heading
from commonground.envs.core.workbook import Column, Pieces

_ASSETS_NOTE = f"These rows are all the assets: up to {c.MAX_ASSETS}. A blank key is made from the name."
_CARDS_NOTE = (
    "These rows are all the cards. Weather has kinds and severe. The others have effects, with semicolons "
    "between, or none. Each effect may start with 'on fail:', 'if dial >= 520:', 'else:' or a target such as "
    f"'richest:'. It is one of: {'; '.join(FORMS.values())}. A duration is 'this round', 'for N rounds' or "
    f"'for good'. A card offers a choice with: {'; '.join(OFFER_FORMS)}. Within a choice, 'and' joins effects."
)
_AGENDAS_NOTE = (
    f"These rows are all the Agendas: up to {c.MAX_AGENDAS}. Goals have commas between, such as "
    "'nature >= 3, nature > others'. A blank legacy is agendas.legacy, on the Values sheet."
)
_COUNTS = ("qty", "quantity", "count", "copies", "copy")
_POINTS = ("points", "legacy points", "pts", "vp", "vps", "victory points")


def _among(words: Collection[str]) -> Callable[[Any], bool]:
    return lambda cell: any(word(entry) in words for entry in entries(cell))


def _starts_with(parse: Callable[[str], Any]) -> Callable[[Any], bool]:
    return lambda cell: bool(found := entries(cell)) and parse(found[0]) is not None


def _is_small(cell: Any) -> bool:
    return 0 <= whole_number(cell) <= 30


_ASSETS = {
    "name": Column(one_line, Heading(("asset", "asset name", "title", "tile", "tile name"))),
    "kind": Column(word, Heading(("type", "asset type", "asset kind", "category"), _among(c.KINDS)), c.KINDS),
    "heat": Column(word, Heading((), _among(c.HEATS)), c.HEATS),
    "cost": Column(whole_number, Heading(("price", "build cost", "capital cost"), whole_number)),
    "yield": Column(whole_number, Heading(("income", "yield per round", "income per round"), whole_number)),
    "legacy": Column(whole_number, Heading(_POINTS, whole_number)),
    "supply": Column(whole_number, Heading((*_COUNTS, "tiles", "stock", "in supply"), whole_number)),
}
_CARDS = {
    "title": Column(one_line, Heading(("name", "card", "card name", "card title"))),
    "copies": Column(whole_number, Heading((*_COUNTS, "cards"), _is_small, optional=True)),
    "effects": Column(
        read_effects,
        Heading(("card effects",), _starts_with(parse_effect), optional=True, several=True, spills=True),
        write=write_effects,
    ),
    "kinds": Column(
        entries,
        Heading(("hits", "affects", "kinds hit"), _among(c.KINDS), optional=True, several=True, spills=True),
    ),
    "severe": Column(truth, Heading(("severe weather",), truth, optional=True), ("yes", "no")),
}
_AGENDAS = {
    "title": Column(one_line, Heading(("name", "agenda", "agenda name", "agenda title"))),
    "goals": Column(
        entries,
        Heading(
            ("conditions", "requirements", "objectives"), _starts_with(parse_goal), several=True, spills=True
        ),
    ),
    "legacy": Column(whole_number, Heading((*_POINTS, "reward"), _is_small, optional=True)),
}
PIECES = (
    Pieces("Assets", _ASSETS_NOTE, ["assets"], _ASSETS),
    Pieces("Cards", _CARDS_NOTE, c.DECKS, _CARDS, "deck"),
    Pieces("Agendas", _AGENDAS_NOTE, ["agendas"], _AGENDAS),
)
