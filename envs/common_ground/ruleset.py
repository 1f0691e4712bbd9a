"""A Common Ground ruleset: its checked values, and what the shared code asks of them."""

from pathlib import Path
from typing import ClassVar

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ACTIONS
from commonground.envs.common_ground.rules.packing import pack
from commonground.envs.common_ground.rules.values import RuleValues
from commonground.envs.core.records import Array


class CommonGroundRuleset(RuleValues):
    default_file: ClassVar[Path] = Path(__file__).with_name("default.toml")

    def name_actions(self) -> tuple[str, ...]:
        return tuple(action.name(self.asset_keys) for action in ACTIONS)

    def is_variant(self) -> bool:
        """The cards are nearly all ours, yet a deck with other cards is another game too."""
        changed = (value.key.split(".") for value in self.origins() if value.changed)
        return super().is_variant() or any(key[0] in c.DECKS and key[-1] != "title" for key in changed)

    def pack(self) -> Array:
        return pack(self)
