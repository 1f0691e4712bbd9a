"""A Common Ground ruleset: its checked values, and what the shared code asks of them."""

import warnings
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, ClassVar, Self

from pydantic import ValidationInfo, model_validator

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ACTIONS, ALL_ACTIONS, V1_ACTIONS, Action
from commonground.envs.common_ground.box_sheets import PIECES
from commonground.envs.common_ground.hopeless_agendas import hopeless_agendas
from commonground.envs.common_ground.rules.packing import pack
from commonground.envs.common_ground.rules.values import Baselines, RuleValues, spare_key
from commonground.envs.common_ground.rules.wording import agenda_goal, card_effects, sentence
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.envs.core.records import Array
from commonground.envs.core.ruleset import ONE_SIZE
from commonground.envs.core.workbook import Pieces


class CommonGroundRuleset(RuleValues):
    collections: ClassVar[Sequence[str]] = ("assets", *c.DECKS, "agendas")
    seat_counts: ClassVar[range] = range(2, 7)
    often_by_seats: ClassVar[Sequence[str]] = (
        *(f"baselines.{row}" for row in Baselines.model_fields),
        "setup.capital",
    )

    def name_actions(self) -> tuple[str, ...]:
        return self.names_for(ALL_ACTIONS if self.beyond_v1 else V1_ACTIONS if self.beyond_v0 else ACTIONS)

    def names_for(self, actions: Sequence[Action]) -> tuple[str, ...]:
        keys = (*self.asset_keys, *map(spare_key, range(len(self.asset_keys), c.MAX_ASSETS)))
        return tuple(action.name(keys) for action in actions)

    @classmethod
    def pieces(cls) -> Sequence[Pieces]:
        return PIECES

    @model_validator(mode="after")
    def _warn_of_hopeless_agendas(self, info: ValidationInfo) -> Self:
        if info.context == ONE_SIZE:
            return self
        sizes = self.seat_counts if self.by_seats else self.seat_counts[:1]
        causes = {size: list(hopeless_agendas(self.at(size))) for size in sizes}
        for cause in dict.fromkeys(chain(*causes.values())):
            where = [str(size) for size in sizes if cause in causes[size]]
            warnings.warn(
                cause + f" This is at {', '.join(where)} seats." * (len(where) < len(sizes)), stacklevel=1
            )
        return self

    def changed(self, changes: Mapping[str, Any], source: str = "ruleset") -> Self:
        """A printed Agenda that is typed out with its numbers is that Agenda, and makes no variant."""
        ruleset = super().changed(changes, source)
        given = changes.get("agendas", {})
        if not any(
            key in given for key in ruleset.agenda_keys
        ):  # The printed ones stand in where none is stored.
            if "agendas" in map(plain_name, changes.get("replace", ())):
                raise InputError(f"{source}: agendas: a box holds 1 to {c.MAX_AGENDAS} Agendas, not 0.")
            return ruleset
        printed, ours = {each.key: each.goals for each in ruleset.printed_agendas}, self.default().flat()
        retyped = {
            each.key: {"goals": ours[f"agendas.{each.key}.goals"]}
            for each in ruleset.agenda_cards
            if each.key in given and printed.get(each.key) == each.goals
        }
        return super(CommonGroundRuleset, ruleset).changed({"agendas": retyped}, source) if retyped else ruleset

    def played(self) -> dict[str, Any]:
        """The printed Agendas go without saying, so a hash from before they were data still holds."""
        unsaid = tuple(f"agendas.{key}." for key in c.AGENDAS) if self.has_printed_agendas else ()
        return {key: value for key, value in self.flat().items() if not key.startswith(unsaid)}

    def in_words(self) -> dict[str, list[tuple[str, str]]]:
        decks: dict[str, list[tuple[str, str]]] = {}
        for index, (deck, _, card) in enumerate(self.cards):
            if card.copies:
                first, *others = card_effects(self, index) or ["no effect"]
                words = " ".join(map(sentence, ["if it passes, " * (deck == "initiatives") + first, *others]))
                decks.setdefault(deck.title(), []).append((card.title, words))
        goals = [
            (agenda.title, sentence(f"{agenda_goal(self, agenda)}, for {agenda.legacy} Legacy"))
            for agenda in self.agenda_cards
        ]
        return decks | {"Agendas": goals}

    def pack(self) -> Array:
        return pack(self)
