"""Events in words."""

from typing import Any

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ALL_ACTIONS
from commonground.envs.common_ground.rules.cards import WeatherCard
from commonground.envs.common_ground.rules.wording import card_effects, in_force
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
    "choose": "takes the card's option {tokens}",
    "sell": "sells their {asset} in the {district}",
    "pick": "picks {target}",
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
    c.CHOOSE: "declines the card's offer",
}
_TILE_EVENTS = {
    c.ASSET_LOST: "{who} loses their {asset} in the {district} to the Weather{totals}.",
    c.SPAWNED: "An unowned {asset} appears in the {district}.",
    c.CLOSED: "The unowned {asset} in the {district} closes.",
    c.PRIVATISED: "The Community's {asset} in the {district} is privatised.",
}
_ACCOUNTS = {
    c.STARTED: "takes their starting Capital",
    c.REPAIRED: "pays for repairs",
    c.CARD_PAID: "is affected by the card",
    c.SEIZURE_SETTLED: "settles the seizure",
    c.PAID_OFF: "settles the payoff",
    c.REVEAL_SETTLED: "settles the accusation",
    c.SCORED: "scores for their Agenda or role",
    c.PRICE_CHANGED: "pays another price, for a card in force",
}


def in_totals(capital: int = 0, legacy: int = 0) -> str:
    """' (-4 Capital, +1 Legacy)', or nothing. Every change of a seat's totals is told in this form."""
    changes = [f"{amount:+d} {name}" for name, amount in (("Capital", capital), ("Legacy", legacy)) if amount]
    return f" ({', '.join(changes)})" if changes else ""


def describe_card(ruleset: CommonGroundRuleset, index: int) -> str:
    deck, _, card = ruleset.cards[index]
    if isinstance(card, WeatherCard):
        return (
            f"{'Severe ' if card.severe else ''}Weather: {card.title} (against {', '.join(card.kinds)} assets)"
        )
    return f"{deck[:-1].title()}: {card.title} ({'; '.join(card_effects(ruleset, index)) or 'no effect'})"


def describe_event(table: Table, event: Any) -> str:
    kind, seat, _, round_number, what, amount = event.item()
    who = f"player_{seat}"
    if kind in _TILE_EVENTS:
        asset, district = _asset(table, what), c.DISTRICTS[amount].title()
        return _TILE_EVENTS[kind].format(
            who=who, asset=asset.name, district=district, totals=in_totals(legacy=-asset.legacy)
        )
    if kind in _ACCOUNTS:
        return f"{who} {_ACCOUNTS[kind]}{in_totals(amount, what)}."
    match kind:
        case c.MOVED:
            return f"{who} {_deed(table, seat, what, amount)}{in_totals(*price_of(table, what))}."
        case c.MATURED:
            return (
                f"{who} has held a Community asset long enough that it scores by its size, "
                f"{'less' if what < 0 else 'more'} than at first{in_totals(amount, what)}."
            )
        case c.DEALT | c.ROLE_SHOWN:
            agenda = "" if amount == NOBODY else f", with the Agenda {table.ruleset.agenda_cards[amount].title}"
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
            return f"{who} collects income{in_totals(amount)} and {what} vote token{'s' * (what != 1)}."
        case c.VOTE_COUNTED:
            award = (
                "" if seat == NOBODY else f"; {who} gave the most{in_totals(legacy=table.ruleset.vote.legacy)}"
            )
            result = "passes" if what >= amount else "fails"
            return f"The Initiative {result}: it needed {amount} tokens and got {what}{award}."
        case c.DICE_ROLLED:
            result = "succeeds" if what >= amount else "fails"
            return f"The dice show {what}, needing {amount}: the seizure {result}."
        case c.ACCUSED:
            return f"{who} put {amount} token{'s' * (amount != 1)} on player_{what}."
        case c.CONFRONTED if seat == NOBODY:
            why = "the most tokens are tied" if amount else "there is no accusation"
            return f"The Reckoning confronts nobody, as {why}."
        case c.CONFRONTED:
            why = "under unmasking" if table.options.unmasking else "as they cannot afford to pay every accuser"
            forced = f", who must reveal their role {why}" * what
            return f"The Reckoning confronts {who}{forced}."
        case c.MODIFIED:
            seats = [number for number in range(table.players) if amount >> number & 1]
            card, effect = divmod(what, c.MAX_EFFECTS)
            return f"In force: {in_force(table.ruleset, card, effect, round_number, seats, table.players)}."
        case c.DESTROYED | c.PROTECTED:
            whose = "unowned" if seat == NOBODY else f"of {who}'s"
            deed = "destroys" if kind == c.DESTROYED else "defends"
            return f"The card {deed} {what} {whose} asset{'s' * (what != 1 or seat != NOBODY)}."
        case c.REVEALED:
            return f"{who} is revealed as {_role(what)}."
    champion = champion_in(c.OUTCOMES[what], None if seat == NOBODY else seat)
    return f"{ENDINGS[c.OUTCOMES[what]]}, at {amount} ppm.{champion}"


def champion_in(outcome: str, seat: int | None) -> str:
    """Beside a Baron's win the title counts for nothing."""
    if seat is None:
        return ""
    return f" The most Legacy is player_{seat}'s." if outcome == "baron" else f" The champion is player_{seat}."


def _deed(table: Table, seat: int, index: int, phase: int) -> str:
    action = ALL_ACTIONS[index]
    if action.verb == "pass":
        return _PASSES[phase]
    target = f"player_{(seat + action.target) % table.players}"
    return _DEEDS[action.verb].format(
        asset="" if action.asset == NOBODY else _asset(table, action.asset).name,
        district=c.DISTRICTS[action.district].title(),
        owner=f"{target}'s" if action.target else "the unowned",
        target=target,
        tokens=action.tokens,
    )


def price_of(table: Table, index: int) -> tuple[int, int]:
    """What a move at once does to its seat's Capital and Legacy."""
    action, rules = ALL_ACTIONS[index], table.ruleset
    if action.verb in ("build", "buy"):
        return -_asset(table, action.asset).cost, _asset(table, action.asset).legacy
    if action.verb == "retire":
        return -rules.actions.retire_cost, -_asset(table, action.asset).legacy
    prices = dict.fromkeys(("seize", "join", "support"), -rules.collective.cost)
    return (prices | {"defend": -rules.actions.defend_cost, "fundraise": rules.actions.fundraise}).get(
        action.verb, 0
    ), 0


def _asset(table: Table, slot: int) -> Any:
    return table.ruleset.assets[table.ruleset.asset_keys[slot]]


def _role(role: int) -> str:
    return "the Baron" if role == c.BARON else "a Citizen"
