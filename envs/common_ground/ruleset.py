"""A Common Ground ruleset: its checked values, and what the shared code asks of them."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ACTIONS, ALL_ACTIONS
from commonground.envs.common_ground.language.effects import FORMS
from commonground.envs.common_ground.rules.packing import pack
from commonground.envs.common_ground.rules.values import RuleValues, spare_key
from commonground.envs.common_ground.rules.wording import agenda_goal, card_effects, sentence
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.envs.core.records import Array
from commonground.envs.core.sheets import entries, text, truth, whole_number
from commonground.envs.core.workbook import Column, Pieces

_ASSETS_NOTE = f"These rows are all the assets: up to {c.MAX_ASSETS}. A blank key is made from the name."
_CARDS_NOTE = (
    "These rows are all the cards. Weather has kinds and severe. The others have effects, with commas between, "
    "or none. An effect may start with 'on fail:', 'if dial >= 520:', 'else:' or a target such as 'richest:'. "
    f"It is one of: {'; '.join(FORMS.values())}. A duration is 'this round', 'for N rounds' or 'for good'."
)
_AGENDAS_NOTE = (
    f"These rows are all the Agendas: up to {c.MAX_AGENDAS}. Goals have commas between, such as "
    "'nature >= 3, nature > others'. A blank legacy is agendas.legacy, on the Values sheet."
)


class CommonGroundRuleset(RuleValues):
    collections: ClassVar[Sequence[str]] = ("assets", *c.DECKS, "agendas")

    def name_actions(self) -> tuple[str, ...]:
        return (
            self.name_all_actions() if self.beyond_v0 else tuple(each.name(self.asset_keys) for each in ACTIONS)
        )

    def name_all_actions(self) -> tuple[str, ...]:
        keys = (*self.asset_keys, *map(spare_key, range(len(self.asset_keys), c.MAX_ASSETS)))
        return tuple(action.name(keys) for action in ALL_ACTIONS)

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
        agendas = {
            "title": Column(text),
            "goals": Column(entries),
            "legacy": Column(whole_number, optional=True),
        }
        return [
            Pieces("Assets", _ASSETS_NOTE, ["assets"], assets),
            Pieces("Cards", _CARDS_NOTE, c.DECKS, cards, "deck"),
            Pieces("Agendas", _AGENDAS_NOTE, ["agendas"], agendas),
        ]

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
