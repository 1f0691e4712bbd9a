"""A change of a rule value, as a designer would say it. {} stands for the new value."""

from typing import Any

from commonground.envs.common_ground.rules.cards import AGENDA_NUMBERS, parse_goal
from commonground.envs.common_ground.rules.wording import card_effects, holding
from commonground.envs.common_ground.ruleset import CommonGroundRuleset

_RISE = "Set the Dial's rise a round, in the three eras, to {}"
_OF_THE_BOX = {
    "baselines.baron_on": _RISE,
    "baselines.baron_off": _RISE,
    "baselines.unmasking": _RISE,
    "setup.capital": "Set the starting Capital, in turn order, to {}",
    "agendas.legacy": "Set an Agenda's Legacy to {}",
    "actions.defend_cost": "Make defending cost {}",
    "actions.retire_cost": "Make retiring cost {}",
    "actions.fundraise": "Make fundraising pay {}",
    "collective.cost": "Make a part in a Collective Action cost {}",
    "collective.needed": "Make a seizure need a roll of {}",
    "collective.full_rounds": "Set the rounds until a Community asset scores in full to {}",
    "vote.margin": "Set the tokens that an Initiative needs, beyond one a seat, to {}",
    "vote.dial": "Make a passed Initiative move the Dial by {}",
    "income.later_votes": "Set the vote tokens paid in the later rounds to {}",
    "story.wildcard_round": "Start the Wildcards in round {}",
    "rulings.smokestack_counts_community": "Count income from a Community asset towards Smokestack",
}
_OF_AN_ASSET = {
    "cost": "Make the NAME cost {}",
    "legacy": "Set the NAME's Legacy to {}",
    "yield": "Make the NAME yield {}",
    "supply": "Set the supply of the NAME to {}",
}


def wording(rules: CommonGroundRuleset, key: str, value: Any) -> str:
    match key.split("."):
        case ["assets", asset, name] if name in _OF_AN_ASSET:
            return _OF_AN_ASSET[name].replace("NAME", rules.assets[asset].name)
        case ["agendas", agenda, "legacy"]:
            return f"Make {rules.agenda(agenda).title} worth {value} Legacy, not {rules.agenda(agenda).legacy}"
        case ["agendas", agenda, "goals"]:
            return _asked(rules, agenda, rules.with_values({key: value}))
        case ["agendas", name] if name in AGENDA_NUMBERS:
            users = (each for each in rules.agenda_keys if name in numbers_of(rules, each))
            return next((_asked(rules, each, rules.with_values({key: value})) for each in users), "")
        case ["initiatives", card, "effects"]:
            index = [each[:2] for each in rules.cards].index(("initiatives", card))
            old, new = (
                " and ".join(card_effects(box, index)) for box in (rules, rules.with_values({key: value}))
            )
            return f'Make {rules.initiatives[card].title} say "{new}", not "{old}"'
    return _OF_THE_BOX.get(key, "")


def numbers_of(rules: CommonGroundRuleset, agenda: str) -> list[int | str]:
    """In each of its goals: a number, or the name of a value that holds it."""
    return [parse_goal(goal).number for goal in rules.flat_values[f"agendas.{agenda}.goals"]]


def _asked(rules: CommonGroundRuleset, agenda: str, after: CommonGroundRuleset) -> str:
    pairs = zip(rules.agenda(agenda).goals, after.agenda(agenda).goals, strict=True)
    old, new = next(((old, new) for old, new in pairs if old != new), (None, None))
    if old is None or new is None:
        return ""
    return f"Ask {rules.agenda(agenda).title} for {holding(after, new)}, not {old.number}"
