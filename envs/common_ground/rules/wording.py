"""Effects, cards and Agendas in plain words."""

import re
from collections.abc import Sequence

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.conditions import (
    ANY_ASSET,
    ONE_DISTRICT,
    Condition,
    Quantity,
    Target,
)
from commonground.envs.common_ground.language.effects import FOR_GOOD, ParsedEffect, delay_of
from commonground.envs.common_ground.rules.values import Agenda, RuleValues

# "(s)" is dropped for one of them.
_NOUNS = {
    "capital": "Capital",
    "legacy": "Legacy",
    "income": "Capital of income",
    "votes": "vote token(s)",
    "shares": "share(s) in Community assets",
    "seizures": "successful seizure(s)",
    "dirty_income_rounds": "round(s) of income from a dirty asset",
    "lost_to_weather": "loss(es) to the Weather",
    "vote": "token(s) given to the latest Initiative",
    "order": "place(s) after the Narrator",
    "first_seizure_round": "round(s) up to its first seizure",
    "dial": "ppm on the Dial",
    "round": "round(s) begun",
    "seats": "seat(s) at the table",
    "votes_given": "token(s) given to Initiatives",
    "votes_withheld": "token(s) withheld from Initiatives",
    "dirty_acquired": "dirty asset(s) acquired",
    "clean_acquired": "clean asset(s) acquired",
    "dirty_retired": "dirty asset(s) retired",
    "proposals": "Collective Action(s) proposed",
    "joins": "Collective Action(s) joined",
    "refusals": "Collective Action(s) declined",
    "recruitments": "call(s) for defenders",
    "defences": "defence(s) of another's asset",
    "actions_passed": "action(s) left unused",
    "accusations_made": "token(s) put on others at Reckonings",
    "accusations_received": "token(s) received at Reckonings",
    "payoffs": "payoff(s) to accusers",
    "pledges_broken": "broken pledge(s)",
    "suspects_switched": "accusation(s) of another than the suspect named",
}
_AMOUNTS = {
    ">=": "{} or more",
    ">": "more than {}",
    "<=": "{} or fewer",
    "<": "fewer than {}",
    "=": "exactly {}",
}
_UNCOUNTED = ("capital", "legacy", "income", "dial")
_TARGETS = {
    "richest": "the richest seat",
    "poorest": "the poorest seat",
    "narrator": "the Narrator",
    "voters": "each seat that gave a token",
}
_MOVES = {"cost defend": "defending", "cost retire": "retiring", "cost seize": "a part in a Collective Action"}
_TO_DO = {"gains": "gain", "loses": "lose", "gives": "give", "has": "have"}
_TO_YOU = {"that they": "that you", "of their": "of your"}


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def _numbered(noun: str, count: int) -> str:
    if abs(count) == 1:
        return noun.replace("(es)", "").replace("(s)", "")
    return noun.replace("(es)", "es").replace("(s)", "s")


def _noun(ruleset: RuleValues, quantity: Quantity, count: int = 2) -> str:
    name = quantity.name
    if not quantity.counts_assets:
        noun = _numbered(_NOUNS[name], count) + " among all seats" * quantity.on_the_board
        shared = name == "dirty_income_rounds" and ruleset.rulings.smokestack_counts_community
        return noun.replace("dirty", "dirty or Community") if shared else noun
    if name in (ANY_ASSET, *c.KINDS, *c.HEATS):
        things = _numbered(f"{name} asset(s)".removeprefix(f"{ANY_ASSET} "), count)
    else:
        things = f"{ruleset.assets[name].name} {_numbered('tile(s)', count)}"
    place = quantity.district if quantity.district == ONE_DISTRICT else f"the {quantity.district.title()}"
    where = f"in {place}" if quantity.district else ""
    everyone = (", whoever owns them" if where else " on the board") * quantity.on_the_board
    return " ".join(filter(None, [quantity.cover, things, where])) + everyone


def holding(ruleset: RuleValues, condition: Condition) -> str:
    """What a seat that meets it has: "3 or more nature assets"."""
    quantity, comparison, number = condition.quantity, condition.comparison, int(condition.number)
    fewer, many = ("less", "much") if quantity.name in _UNCOUNTED else ("fewer", "many")
    if condition.against_others:
        way, behind, sign = ("more", fewer, 1) if ">" in comparison else (fewer, "more", -1)
        lead = sign * number + ("=" not in comparison)
        if lead == 0:
            return f"at {'least' if sign > 0 else 'most'} as {many} {_noun(ruleset, quantity)} as anyone else"
        margin = f"at least {lead} " * (lead > 1) + way if lead > 0 else f"at most {-lead} {behind}"
        return f"{margin} {_noun(ruleset, quantity, lead if lead < 0 else 2)} than anyone else"
    if quantity.name == "first_seizure_round" and comparison == "<=":
        return f"a first successful seizure by round {number}"
    if (comparison, number) in (("=", 0), ("<=", 0), ("<", 1)) and quantity.name != "legacy":
        return f"no {_noun(ruleset, quantity)}"
    amount = _AMOUNTS[comparison].format(number).replace("fewer", fewer)
    return f"{amount} {_noun(ruleset, quantity, number if amount[-1].isdigit() else 2)}"


def _circumstance(ruleset: RuleValues, condition: Condition) -> str:
    """Of the table: "the Dial is at 520 or more"."""
    amount, name = _AMOUNTS[condition.comparison].format(condition.number), condition.quantity.name
    if name == "dial":
        return f"the Dial is at {amount.replace('fewer', 'less')}"
    if name == "round":
        times = {
            ">=": "round {} or later",
            ">": "after round {}",
            "<=": "round {} or earlier",
            "<": "before round {}",
        }
        return f"it is {times.get(condition.comparison, 'round {}').format(condition.number)}"
    return f"there are {holding(ruleset, condition)}"


def agenda_goal(ruleset: RuleValues, agenda: Agenda) -> str:
    own = [holding(ruleset, goal) for goal in agenda.goals if not goal.quantity.of_the_table]
    table = [_circumstance(ruleset, goal) for goal in agenda.goals if goal.quantity.of_the_table]
    return "end" + f" with {', and '.join(own)}" * bool(own) + f" while {' and '.join(table)}" * bool(table)


def amount_of(ruleset: RuleValues, quantity: Quantity, count: int) -> str:
    """ "2 nature assets"."""
    if quantity.name == "first_seizure_round":
        return "no first seizure yet" if count == c.NEVER else f"a first seizure in round {count}"
    return f"{count} {_noun(ruleset, quantity, count)}"


def _target(ruleset: RuleValues, target: Target) -> str:
    if target.quantity is None:
        return _TARGETS[target.word]
    word = "fewest" if target.word == "least" and target.quantity.name not in _UNCOUNTED else target.word
    return f"the seat with the {word} {_noun(ruleset, target.quantity)}"


def _who(ruleset: RuleValues, effect: ParsedEffect, the_others: bool) -> str:
    own = " and ".join(holding(ruleset, each) for each in effect.conditions if not each.quantity.of_the_table)
    if effect.target:
        ties = " (all who tie)" * (effect.target.word not in ("narrator", "voters"))
        return (
            _target(ruleset, effect.target)
            + ties
            + f", if it has {own}," * bool(own)
            + ", if not picked before," * the_others
        )
    if the_others:
        return "each other seat" + f" with {own}" * bool(own)
    return f"each seat with {own}" if own else "everyone"


def describe_effect(ruleset: RuleValues, effect: ParsedEffect, deck: str = "", the_others: bool = False) -> str:
    """`the_others` says that its "else" is about the seats that an earlier effect left out."""
    table = " and ".join(
        _circumstance(ruleset, each) for each in effect.conditions if each.quantity.of_the_table
    )
    before = [
        "if it fails" * effect.on_fail,
        "otherwise" * (effect.otherwise and not the_others),
        table and f"if {table}",
    ]
    who = _who(ruleset, effect, the_others)
    deed = describe_offer(ruleset, effect, deck, who) if effect.options else _clause(ruleset, effect, deck, who)
    return ", ".join([*filter(None, before), deed])


def _clause(ruleset: RuleValues, effect: ParsedEffect, deck: str, who: str) -> str:
    if effect.rounds:
        return _modifier(ruleset, effect, who) + _duration(effect, deck)
    return _deed(ruleset, effect, who)


def describe_offer(ruleset: RuleValues, offer: ParsedEffect, deck: str, who: str) -> str:
    """Options have the numbers by which moves name them."""
    who, verb = "each seat" if who == "everyone" else who, "may" if offer.may_decline else "must"
    if offer.operation == "pick":
        whom = "another seat" if offer.not_self else "any seat"
        return f"{who} {verb} pick {whom}, and {describe_pick(ruleset, offer, deck, 'that seat')}"
    options = [describe_option(ruleset, option, deck) for option in offer.options]
    if len(options) == 1:
        return f"{who} {verb} {options[0]}"
    numbered = ", or ".join(f"({number}) {words}" for number, words in enumerate(options, 1))
    return f"{who} {verb} choose one: {numbered}"


def describe_pick(ruleset: RuleValues, offer: ParsedEffect, deck: str, who: str) -> str:
    """What befalls `who` on being picked."""
    return " and ".join(_clause(ruleset, effect, deck, who) for effect in offer.options[0])


def describe_option(ruleset: RuleValues, option: Sequence[ParsedEffect], deck: str, you: bool = False) -> str:
    """As something to do: "pay 3 Capital and gain 2 Legacy". With `you` it speaks to the seat that is asked."""
    words = " and ".join(_to_do(ruleset, effect, deck, "you" if you else "that seat") for effect in option)
    return re.sub("|".join(_TO_YOU), lambda found: _TO_YOU[found[0]], words) if you else words


def _to_do(ruleset: RuleValues, effect: ParsedEffect, deck: str, who: str) -> str:
    amount = effect.amount or 0
    match effect.operation:
        case "sell":
            tile = _noun(ruleset, Quantity(effect.subject, effect.cover, effect.district), 1)
            return f"sell one {tile} for {amount} Capital"
        case "dial":
            return f"{'lower' if amount < 0 else 'raise'} the Dial by {abs(amount)} ppm{_per(ruleset, effect)}"
        case "spawn":
            return f"place an unowned {ruleset.assets[effect.subject].name} in the {effect.district.title()}"
        case "close":
            return "close an unowned dirty asset"
        case "privatise":
            return "make the oldest Community asset unowned"
    clause = _clause(ruleset, effect, deck, who)
    verb, _, rest = clause.removeprefix(f"{who} ").partition(" ")
    if effect.rounds and effect.operation != "actions":
        return f"accept that {clause}"
    return (
        f"{'pay' if verb == 'loses' and effect.operation in ('capital', 'per_asset') else _TO_DO[verb]} {rest}"
    )


def _per(ruleset: RuleValues, effect: ParsedEffect) -> str:
    if effect.per is None:
        return ""
    each = f"every {effect.step}" if effect.step > 1 else "each"
    theirs, most = " that they have" * (not effect.per.of_the_table), f", by {effect.limit} at most"
    return f" for {each} {_noun(ruleset, effect.per, effect.step)}{theirs}{most * bool(effect.limit)}"


def _deed(ruleset: RuleValues, effect: ParsedEffect, who: str) -> str:
    amount, per = effect.amount or 0, _per(ruleset, effect)
    change = f"{'loses' if amount < 0 else 'gains'} {abs(amount)}"
    tiles = Quantity(effect.subject, effect.cover, effect.district)
    match effect.operation:
        case "dial":
            return f"the Dial {'falls' if amount < 0 else 'rises'} {abs(amount)} ppm{per}"
        case "capital" | "votes" | "legacy":
            return f"{who} {change} {_numbered(_NOUNS[effect.operation], amount)}{per}"
        case "per_asset":
            return f"{who} {change} Capital for each {effect.subject} asset that they own"
        case "give" if effect.taker:
            taker = _target(ruleset, effect.taker)
            return f"{who} gives {amount} Capital to {taker} (in a tie, the first from the Narrator)"
        case "destroy" if who == "everyone" and not amount and not effect.otherwise:
            return f"every {_noun(ruleset, tiles, 1)} is destroyed, owned or not"
        case "destroy" | "defend":
            some = f"{amount or 'all'} of their {_noun(ruleset, tiles)}"
            if effect.operation == "destroy":
                return f"{who} loses {some}{', cheapest first' * bool(amount)}"
            return f"{who} has {some} defended{', dearest first' * bool(amount)}"
        case "spawn":
            return f"an unowned {ruleset.assets[effect.subject].name} appears in the {effect.district.title()}"
        case "close":
            return "an unowned dirty asset closes"
        case "privatise":
            return "the oldest Community asset becomes unowned"
    return "another card is drawn"


def _modifier(ruleset: RuleValues, effect: ParsedEffect, who: str) -> str:
    """Without its duration."""
    amount, whom = effect.amount or 0, "" if who == "everyone" else f" for {who}"
    change = f"{abs(amount)} {'less' if amount < 0 else 'more'}"
    if effect.multiplies:
        change = {0: "nothing", 1: "the same", 2: "double"}.get(amount, f"{amount} times as much")
    group = _noun(ruleset, Quantity(effect.subject)) if effect.subject else ""
    nobody, theirs = ("nobody may", "") if who == "everyone" else (f"{who} may not", f" proposed by {who}")
    last_round = ruleset.collective.last_round
    return {
        "cost": f"{group} cost {change}{whom}",
        "yield": f"{group} yield {change}{whom}",
        **{operation: f"{move} costs {change}{whom}" for operation, move in _MOVES.items()},
        "ban": f"{nobody} build {group}",
        "drift": f"the Dial rises {change.replace(' ', ' ppm ')} when the world turns",
        "actions": f"{who} has {change.replace('less', 'fewer')} {_numbered('action(s)', amount)}",
        "roll": f"Collective Actions{theirs} need {change} on the dice",
        "ban seizures": f"{nobody} propose a Collective Action",
        "allow seizures": f"{who} may propose Collective Actions, even after round {last_round},",
        "reckoning": "a Reckoning is held after the actions",
    }[effect.operation]


def in_force(
    ruleset: RuleValues, card: int, place: int, played_in: int, seats: Sequence[int], players: int
) -> str:
    """A lasting effect, once its seats and its rounds are known."""
    deck, key, _ = ruleset.cards[card]
    effect = getattr(ruleset, deck)[key].parsed_effects[place]
    named = " and ".join(f"player_{seat}" for seat in seats)
    who = "everyone" if len(seats) == players else f"each of {named}" if len(seats) > 1 else named
    first = played_in + delay_of(effect, deck)
    last = first + effect.rounds - 1
    when = (
        f"in round {first}"
        if first == last
        else f"from round {first} " + ("on" if last >= ruleset.setup.rounds else f"to {last}")
    )
    return f"{_modifier(ruleset, effect, who)} {when} ({ruleset.cards[card][2].title})"


def _duration(effect: ParsedEffect, deck: str) -> str:
    later = delay_of(effect, deck)
    if effect.rounds == FOR_GOOD:
        return f"{', from next round,' * later} for the rest of the game"
    if effect.rounds == 1:
        return " next round" if later else " this round"
    return (
        f" in the next {effect.rounds} rounds" if later else f" for {effect.rounds} rounds, this one included"
    )


def card_effects(ruleset: RuleValues, index: int) -> list[str]:
    deck, key, _ = ruleset.cards[index]
    if deck == "weather":
        weather = ruleset.weather[key]
        stops = f"undefended {', '.join(weather.kinds) or 'no'} assets in one district pay nothing"
        return [stops, *["each owner loses the cheapest of them"] * weather.severe]
    effects = [ParsedEffect("dial", amount=ruleset.vote.dial)] * (deck == "initiatives")
    words, about_seats = [], False
    for effect in effects + getattr(ruleset, deck)[key].parsed_effects:
        if effect.option:  # Its offer has told of it.
            continue
        about_seats = about_seats if effect.otherwise else effect.picks_seats
        words.append(describe_effect(ruleset, effect, deck, effect.otherwise and about_seats))
    return words
