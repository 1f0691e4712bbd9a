"""The words on a drawn board, read from a view. The text and the picture share them."""

from collections.abc import Sequence
from typing import Any

from commonground.envs.common_ground.language.effects import ParsedEffect
from commonground.envs.common_ground.render.history import ENDINGS, champion_in, describe_card
from commonground.envs.common_ground.rules.wording import (
    describe_offer,
    describe_option,
    describe_pick,
    in_force,
)
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from commonground.envs.core.game import View

_TASKS = {
    "strike": "pick the district that the Weather strikes",
    "pledge": "pledge tokens to the Initiative",
    "vote": "vote on the Initiative",
    "action": "act ({actions_left} left this turn)",
    "join": "choose whether to join the attack",
    "recruit": "choose whether to recruit defenders",
    "support": "choose whether to defend the owner",
    "claim": "say whether they claim the asset as the Baron",
    "suspect": "name a suspect aloud",
    "accuse": "make a secret accusation",
    "confront": "reveal their role or pay off the accusers",
    "choose": "answer the card's offer",
}


def player(seat: int) -> str:
    return f"player_{seat}"


def players(seats: Sequence[int]) -> str:
    return ", ".join(map(player, seats))


def modifiers_in(ruleset: CommonGroundRuleset, view: View) -> list[str]:
    keys, count = [key for _, key, _ in ruleset.cards], len(view["seats"])
    return [
        in_force(ruleset, keys.index(each["card"]), each["effect"], each["round"], each["seats"], count)
        for each in view.get("modifiers", ())
    ]


def offer_in(ruleset: CommonGroundRuleset, view: View) -> tuple[ParsedEffect, str]:
    """The offer that is being answered, and its card's deck."""
    deck = next(deck for deck, key, _ in ruleset.cards if key == view["card"])
    return ruleset.effects_of(view["card"])[view["offer"]["effect"]], deck


def answer_in_words(ruleset: CommonGroundRuleset, view: View, move: Sequence[str]) -> str:
    """What a `choose`, `sell` or `pick` would do, told to the seat that is asked."""
    offer, deck = offer_in(ruleset, view)
    if move[0] == "pick":
        places = 0 if move[1] == "self" else int(move[1].removeprefix("seat+"))
        return describe_pick(ruleset, offer, deck, player((view["seat"] + places) % len(view["seats"])))
    selling = (option for option in offer.options if option[0].operation == "sell")
    option = next(selling) if move[0] == "sell" else offer.options[int(move[1]) - 1]
    return describe_option(ruleset, option, deck, you=True)


class Captions:
    """`secrets` are other seats' views, whose roles, Agendas and commitments are shown too."""

    def __init__(self, view: View, secrets: Sequence[View]) -> None:
        self.view = view
        self.rules = CommonGroundRuleset.load(view["rules"] or None).at(len(view["seats"]))
        self.hands = {each["seat"]: each for each in (view, *secrets) if each["seat"] is not None}

    def heading(self) -> str:
        return f"Common Ground, round {self.view['round']} of {self.rules.setup.rounds}"

    def options(self) -> str:
        options = self.view["options"]
        baron = "there may be a Baron" if options["baron"] else "no Baron"
        chosen = [name.replace("_", " ") for name in ("talk", "open_roles", "unmasking") if options[name]]
        group = [f"{options['group']} group"] if "group" in options else []
        return ", ".join([baron, f"{options['difficulty']} difficulty", *chosen, *group])

    def status(self) -> str:
        view, result = self.view, self.view["result"]
        if result is None:
            return f"{player(view['to_act'])} is to {_TASKS[view['phase']].format_map(view)}."
        return f"{ENDINGS[result['outcome']]}.{champion_in(result['outcome'], result['champion'])}"

    def card(self) -> str:
        keys = [key for _, key, _ in self.rules.cards]
        if self.view["card"] is None:
            return "No card is in play."
        struck = f" strikes the {self.view['struck'].title()}" if self.view["struck"] else ""
        return f"{describe_card(self.rules, keys.index(self.view['card']))}{struck}."

    def modifiers(self) -> list[str]:
        return modifiers_in(self.rules, self.view)

    def contest(self) -> str | None:
        """The Collective Action, vote, offer or confrontation under way."""
        view, seizure = self.view, self.view["seizure"]
        if seizure is not None:
            owner = "the unowned" if seizure["owner"] is None else f"{player(seizure['owner'])}'s"
            helpers = f"; defending: {players(seizure['defenders'])}" if seizure["defenders"] else ""
            return (
                f"Collective Action against {owner} {self.asset(seizure)} in the {seizure['district'].title()}."
                f" Attacking: {players(seizure['attackers'])}{helpers}."
            )
        if view["phase"] in ("pledge", "vote"):
            given = sum(seat["vote"] or 0 for seat in view["seats"])
            needed = len(view["seats"]) + self.rules.vote.margin
            return f"The Initiative has {given} of the {needed} tokens that it needs."
        if view["phase"] == "choose":
            return f"Now {describe_offer(self.rules, *offer_in(self.rules, view), player(view['to_act']))}."
        if view["confronted"] is not None:
            return f"The Reckoning confronts {player(view['confronted'])}."
        return None

    def asset(self, tile: dict[str, Any]) -> str:
        return self.rules.assets[tile["asset"]].name

    def heat(self, tile: dict[str, Any]) -> str:
        return self.rules.assets[tile["asset"]].heat

    def role(self, seat: int) -> str | None:
        """None while it is hidden from whoever is looking."""
        role: str | None = self.hands[seat]["role"] if seat in self.hands else self.view["seats"][seat]["role"]
        return role

    def agenda(self, seat: int) -> str | None:
        result = self.view["result"]
        agenda: str | None = result["agendas"][seat] if result else self.hands.get(seat, {}).get("agenda")
        return agenda

    def identity(self, seat: int) -> str:
        role, agenda = self.role(seat), self.agenda(seat)
        if role is None:
            return "role hidden"
        revealed = " (shown)" * self.view["seats"][seat]["revealed"]
        return role.title() + revealed + (f", {self.rules.agenda(agenda).title}" if agenda else "")

    def legacy(self, seat: int) -> int:
        """So far, or the final score."""
        result = self.view["result"]
        return int(result["scores"][seat] if result else self.view["seats"][seat]["legacy"])

    def words(self, seat: int) -> list[str]:
        """What the seat said and did at the latest Initiative and Reckoning."""
        record, sealed = self.view["seats"][seat], self.hands.get(seat, {}).get("sealed")
        said = {"pledged": record["pledge"], "voted": record["vote"]}
        words = [f"{verb} {tokens}" for verb, tokens in said.items() if tokens is not None]
        if record["suspect"] is not None:
            words.append(f"named {player(record['suspect'])}")
        for verb, stake in (("put", record["accusation"]), ("sealed", sealed)):
            if stake is not None:
                words.append(f"{verb} {stake['tokens']} on {player(stake['target'])}")
        return words

    def holdings(self, district: str) -> list[tuple[int | None, list[dict[str, Any]]]]:
        """Each owner's tiles in the district. The unowned ones come last, under None."""
        owned = [(seat, record["assets"]) for seat, record in enumerate(self.view["seats"])]
        everywhere: list[tuple[int | None, list[dict[str, Any]]]] = [*owned, (None, self.view["unowned"])]
        here = [(owner, [t for t in tiles if t["district"] == district]) for owner, tiles in everywhere]
        return [(owner, tiles) for owner, tiles in here if tiles]

    def community(self, district: str) -> list[dict[str, Any]]:
        return [tile for tile in self.view["community"] if tile["district"] == district]
