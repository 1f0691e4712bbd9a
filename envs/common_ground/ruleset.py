"""A Common Ground ruleset: its checked values, and what the shared code asks of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ACTIONS
from commonground.envs.common_ground.rules.cards import EFFECT_FORMS
from commonground.envs.common_ground.rules.packing import pack
from commonground.envs.common_ground.rules.values import RuleValues
from commonground.envs.core.records import Array
from commonground.envs.core.sheets import entries, text, truth, whole_number
from commonground.envs.core.workbook import Column, Pieces

_ASSETS_NOTE = (
    f"These rows are all the assets: up to {c.DIRTY_SLOTS} dirty and {c.ASSET_SLOTS - c.DIRTY_SLOTS} others. "
    "A blank key is made from the name."
)
_CARDS_NOTE = (
    "These rows are all the cards. Weather has kinds and severe. The others have effects, with commas between: "
    f"{EFFECT_FORMS}; or none."
)


class CommonGroundRuleset(RuleValues):
    default_file: ClassVar[Path] = Path(__file__).with_name("default.toml")
    collections: ClassVar[Sequence[str]] = ("assets", *c.DECKS)
    own_sheets: ClassVar[Sequence[str]] = ("agendas",)

    def name_actions(self) -> tuple[str, ...]:
        return tuple(action.name(self.asset_keys) for action in ACTIONS)

    @classmethod
    def pieces(cls) -> Sequence[Pieces]:
        assets = {"name": Column(text), "kind": Column(text, c.KINDS), "heat": Column(text, c.HEATS)}
        assets |= dict.fromkeys(("cost", "yield", "legacy", "supply"), Column(whole_number))
        cards = {
            "title": Column(text),
            "copies": Column(whole_number, optional=True),
            "effects": Column(entries, optional=True),
            "kinds": Column(entries, optional=True),
            "severe": Column(truth, ("yes", "no"), optional=True),
        }
        return [
            Pieces("Assets", _ASSETS_NOTE, ["assets"], assets),
            Pieces("Cards", _CARDS_NOTE, c.DECKS, cards, "deck"),
        ]

    def pack(self) -> Array:
        return pack(self)
