"""Events in words."""

from typing import Any

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ACTIONS
from commonground.envs.common_ground.rules.cards import WeatherCard
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY

ENDINGS = {
    "table": "The table wins together",
    "baron": "The Baron wins alone",
    "failed": "The table fails its goal",
    "collapse": "The world collapses and nobody wins",
}
_DEEDS = {
    "fundraise": "fundraises",
    "build": "builds {asset} in the {district}",
    "buy": "buys the {asset} in the {district}",
    "defend": "defends their {asset} in the {district}",
    "retire": "retires their {asset} in the {district}",
    "seize": "proposes to seize {owner} {asset} in the {district}",
    "join": "joins the attack",
    "recruit": "recruits defenders",
    "support": "defends the owner",
    "claim": "claims the asset",
    "reveal": "will not pay",
    "pay": "pays off the accusers",
    "strike": "picks the {district}",
    "pledge": "pledges {tokens}",
    "vote": "votes {tokens}",
    "suspect": "names {target} as a suspect",
    "accuse": "secretly puts {tokens} on {target}",
}
_PASSES = {
    c.PLEDGE: "pledges 0",
    c.VOTE: "votes 0",
    c.ACTION: "passes",
    c.JOIN: "does not join",
    c.RECRUIT: "recruits nobody",
    c.SUPPORT: "does not defend",
    c.CLAIM: "makes no claim",
    c.SUSPECT: "names nobody",
    c.ACCUSE: "secretly accuses nobody",
}
_TILE_EVENTS = {
    c.ASSET_LOST: "{who} loses their {asset} in the {district} to the Weather.",
    c.SPAWNED: "An unowned {asset} appears in the {district}.",
    c.CLOSED: "The unowned {asset} in the {district} closes.",
    c.PRIVATISED: "The Community's {asset} in the {district} is privatised.",
}


def describe_card(ruleset: CommonGroundRuleset, index: int) -> str:
    deck, _, card = ruleset.cards[index]
    if isinstance(card, WeatherCard):
        return f"{'Severe ' if card.severe else ''}Weather: {card.title} ({', '.join(card.kinds)})"
    effects = [f"dial {ruleset.vote.dial:+d}"] * (deck == "initiatives") + card.effects
    return f"{deck[:-1].title()}: {card.title} ({', '.join(effects) or 'no effect'})"


def describe_event(table: Table, event: Any) -> str:
    kind, seat, _, round_number, what, amount = event.item()
    who = f"player_{seat}"
    if kind in _TILE_EVENTS:
        return _TILE_EVENTS[kind].format(
            who=who, asset=_asset(table, what), district=c.DISTRICTS[amount].title()
        )
    match kind:
        case c.MOVED:
            return f"{who} {_deed(table, seat, what, amount)}."
        case c.DEALT | c.ROLE_SHOWN:
            agenda = "" if amount == NOBODY else f", with the Agenda {c.AGENDAS[amount].title()}"
            return f"{who} is {'dealt' if kind == c.DEALT else 'shown to be'} {_role(what)}{agenda}."
        case c.ROUND_BEGAN:
            return f"Round {round_number} begins; {who} narrates."
        case c.WORLD_TURNED:
            return f"The world turns: {what:+d} to {amount} ppm."
        case c.DIAL_MOVED:
            return f"The Dial moves {what:+d} to {amount} ppm."
        case c.TIPPED:
            return f"The tipping token at {what} flips."
        case c.CARD_DRAWN:
            return f"{describe_card(table.ruleset, what)}."
        case c.CARD_REPLACED:
            return f"The Scenario {table.ruleset.cards[what][2].title} gives way to a Wildcard."
        case c.STRUCK:
            return f"The Weather strikes the {c.DISTRICTS[what].title()}."
        case c.INCOME_PAID:
            return f"{who} collects {amount} Capital and {what} vote token{'s' * (what != 1)}."
        case c.VOTE_COUNTED:
            award = "" if seat == NOBODY else f"; {who} gave the most and scores"
            return f"The Initiative {'passes' if what >= amount else 'fails'} with {what} of {amount}{award}."
        case c.DICE_ROLLED:
            result = "succeeds" if what >= amount else "fails"
            return f"The dice show {what}, needing {amount}: the seizure {result}."
        case c.ACCUSED:
            return f"{who} put {amount} on player_{what}."
        case c.CONFRONTED:
            return "The Reckoning confronts nobody." if seat == NOBODY else f"The Reckoning confronts {who}."
        case c.REVEALED:
            return f"{who} is revealed as {_role(what)}."
    champion = "" if seat == NOBODY else f" The champion is {who}."
    return f"{ENDINGS[c.OUTCOMES[what]]}, at {amount} ppm.{champion}"


def _deed(table: Table, seat: int, index: int, phase: int) -> str:
    action = ACTIONS[index]
    if action.verb == "pass":
        return _PASSES[phase]
    target = f"player_{(seat + action.target) % table.players}"
    return _DEEDS[action.verb].format(
        asset="" if action.asset == NOBODY else _asset(table, action.asset),
        district=c.DISTRICTS[action.district].title(),
        owner=f"{target}'s" if action.target else "the unowned",
        target=target,
        tokens=action.tokens,
    )


def _asset(table: Table, slot: int) -> str:
    return str(table.ruleset.assets[table.ruleset.asset_keys[slot]].name)


def _role(role: int) -> str:
    return "the Baron" if role == c.BARON else "a Citizen"
