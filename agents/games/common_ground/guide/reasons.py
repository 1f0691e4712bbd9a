"""Why a move might be made: what it changes, found by playing it, and whom the bot suspects."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from commonground.agents.games.common_ground.guide.moves import explain_move, seat_named
from commonground.agents.games.common_ground.guide.votes import imagined, net_effects, possible_counts
from commonground.agents.guide import Suspicions, counted, listed, percent
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.rules.agendas import agenda_gap
from commonground.envs.common_ground.rules.collective import roll_needed
from commonground.envs.common_ground.rules.dial import projected_ppm
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import Array, taken

_ROLLS = 128  # Among which a seizure succeeds, even at long odds.
_SEIZING = (c.JOIN, c.RECRUIT, c.SUPPORT, c.CLAIM)
# Conduct that a table holds against a seat.
_TELLS = {
    "dirty_acquired": ("taken on", "dirty asset"),
    "votes_withheld": ("held back", "vote token"),
    "refusals": ("stayed out of", "seizure"),
    "defences": ("defended another's dirty asset", "time"),
    "pledges_broken": ("broken", "pledge"),
    "payoffs": ("paid off accusers", "time"),
}


def explain_reasons(table: Table, view: View, move: str, beliefs: Suspicions | None) -> list[str]:
    verb, *words = move.split()
    if verb in ("seize", "join"):
        reasons = _of_an_attack(table, view, move)
    elif view["phase"] == "action":
        reasons = _of_an_action(table, view, move)
    elif view["phase"] == "vote":
        reasons = _of_a_vote(table, view, move)
    elif view["phase"] in ("join", "recruit", "support"):
        reasons = _of_taking_sides(table, view, move)
    elif verb == "strike":
        reasons = _of_a_strike(table, view, words[0])
    elif verb in ("accuse", "suspect"):
        reasons = _of_an_accusation(table, view, move, beliefs)
    else:
        reasons = iter([explain_move(table, view, move).effect])
    return list(reasons)


def explain_suspicion(table: Table, view: View, beliefs: Suspicions | None) -> str:
    """The conduct is the public record, which the bot reads too."""
    seats, known = view["seats"], [seat["role"] for seat in view["seats"]]
    if view["role"] == "baron" or beliefs is None or beliefs["nobody"] == 1:
        return ""
    if "baron" in known:
        return f"player_{known.index('baron')} is known to be the Baron."
    chances = beliefs["seats"]
    suspect = int(np.argmax(chances))
    if round(100 * beliefs["nobody"]) >= 99:
        return "The bot is all but sure that there is no Baron."
    others = [chance for seat, chance in enumerate(chances) if seat not in (suspect, view["seat"])]
    nobody = f"It puts the chance of no Baron at {percent(beliefs['nobody'])}."
    if others and chances[suspect] - max(others) < 0.03:
        return f"The bot suspects no one seat most: the likeliest is at {percent(chances[suspect])}. {nobody}"
    record = _record_of(seats[suspect]["conduct"])
    return f"The bot suspects player_{suspect} most, at {percent(chances[suspect])}.{record} {nobody}"


def _record_of(conduct: Mapping[str, int]) -> str:
    deeds = [f"{did} {counted(conduct[name], noun)}" for name, (did, noun) in _TELLS.items() if conduct[name]]
    return f" That seat has {listed(deeds)}." if deeds else ""


def _played(table: Table, view: View, move: str, worlds: int = 1) -> tuple[Any, Any]:
    """The public record before, and the games after. A spare action keeps the turn from passing on."""
    games = imagined(table, view, worlds)
    before = taken(games.states["public"], np.zeros(1, np.int64))[0]
    games.states["public"]["actions_left"] += 1
    games.play(np.arange(worlds), np.full(worlds, table.action_index[move]))
    return before, games


def _of_an_action(table: Table, view: View, move: str) -> Iterator[str]:
    capital, (verb, *words) = view["seats"][view["seat"]]["capital"], move.split()
    if verb == "pass":
        last = view["round"] == table.ruleset.setup.rounds
        yield f"You keep your {capital} Capital{', which scores nothing' if last else ' for a later round'}."
        yield f"It leaves {counted(view['actions_left'], 'action')} unused."
        return
    before, games = _played(table, view, move)
    after = games.states["public"][0]
    yield from (changes := list(_changes(table, view, before, after)))
    if verb == "fundraise":
        yield _within_reach(table, view, capital, int(after.seats[view["seat"]].capital))
    elif verb == "defend":
        yield _weather_to_come(table, before, words[0])
    elif not changes:
        yield explain_move(table, view, move).effect


def _changes(table: Table, view: View, before: Any, after: Any) -> Iterator[str]:
    rules, seat, ruleset = table.rules[0], view["seat"], table.ruleset
    was, now, rounds = before.seats[seat], after.seats[seat], ruleset.setup.rounds - view["round"]
    if view["agenda"] is not None:
        index = ruleset.agenda_keys.index(view["agenda"])
        gap, new_gap = (agenda_gap(rules, public, seat, index) for public in (before, after))
        worth = f"your Agenda, which is worth {ruleset.agenda_cards[index].legacy} Legacy"
        if new_gap != gap:
            does = "meets" if new_gap == 0 else "brings you nearer to" if new_gap < gap else "sets back"
            yield f"It {does} {worth}."
    legacies = [_legacy(each) for each in after.seats[: table.players]]
    if (own := legacies.pop(seat)) != _legacy(was):
        yield f"It takes your Legacy from {_legacy(was)} to {own}; the best of the others has {max(legacies)}."
    if income := rounds and _income(table, now) - _income(table, was):
        spent = int(was.capital - now.capital)
        total = f": {income * rounds} by the end if nothing interferes, for {spent} spent" * (income > 0)
        printed = ", at its printed yield" * bool(view.get("modifiers"))
        yield f"It {'adds' if income > 0 else 'loses'} {abs(income)} Capital a round{printed}{total}."
    if (end := projected_ppm(rules, after)) != (old_end := projected_ppm(rules, before)):
        goal = (
            f"you need {ruleset.dial.danger} or more"
            if view["role"] == "baron"
            else f"you need it below {ruleset.dial.danger}"
        )
        yield (
            f"It {'cools' if end < old_end else 'warms'} the world: with no more cards or building, "
            f"the Dial would end at {end} ppm, not {old_end}, and {goal}."
        )


def _legacy(seat: Any) -> int:
    return int(seat.asset_legacy + seat.community_legacy + seat.awards)


def _income(table: Table, seat: Any) -> int:
    return int(seat.asset_income + seat.shares * table.ruleset.income.community)


def _within_reach(table: Table, view: View, capital: int, raised: int) -> str:
    terms = view.get("terms", {})
    beyond = {
        asset.name: asset.cost - raised
        for key, asset in table.ruleset.under(terms).assets.items()
        if capital < asset.cost and view["supply"][key] and not terms.get(f"assets.{key}.banned")
    }
    said = f"It takes your Capital to {raised}"
    if reached := [name for name, short in beyond.items() if short <= 0]:
        return f"{said}, enough for {listed(reached, 'or')}."
    nearest = min(beyond, key=beyond.__getitem__, default=None)
    return f"{said}, {beyond[nearest]} short of {nearest}." if nearest else f"{said}."


def _weather_to_come(table: Table, public: Any, asset: str) -> str:
    cards, bit = table.rules["cards"][0], 1 << table.ruleset.asset_keys.index(asset)
    story: Array = public.undrawn * (cards["deck"] != c.WILDCARD)
    naming = story * (cards["assets"] & bit > 0)
    return (
        f"Of the {story.sum()} Story cards not yet drawn, {naming.sum()} would harm it if they struck its "
        f"district, and {(naming * cards['severe']).sum()} of those could destroy it."
    )


def _odds(table: Table, public: Any) -> str:
    needed = roll_needed(table.rules[0], public)
    return f"{np.mean(np.add.outer(range(1, 7), range(1, 7)) >= needed):.0%}"


def _of_an_attack(table: Table, view: View, move: str) -> Iterator[str]:
    before, games = _played(table, view, move, _ROLLS)
    public = games.states["public"]
    while len(asked := np.flatnonzero(np.isin(public["phase"], _SEIZING))):
        games.play(asked, np.full(len(asked), a.PASS))
    if move == "join":
        without = _odds(table, before)
        before.seizure.attackers += 1
        yield f"As the sides stand, you raise its chance from {without} to {_odds(table, before)}."
    else:
        before.seizure.attackers = before.seizure.defenders = 1
        yield f"Alone you succeed {_odds(table, before)} of the time, and others may join either side."
    for won in np.flatnonzero(public["community_count"] > before.community_count)[:1]:
        if changes := " ".join(_changes(table, view, before, public[won])):
            yield f"If it succeeds: {changes}"


def _of_taking_sides(table: Table, view: View, move: str) -> Iterator[str]:
    public = table.game.read_view(view).public[0]
    stands = f"As the sides stand, the attack succeeds {_odds(table, public)} of the time"
    public.seizure.defenders += 1
    if move == "pass":
        yield f"{stands}."
        if view["phase"] != "recruit":
            yield f"You keep your {view['seats'][view['seat']]['capital']} Capital."
    else:
        help_of = "one more defender" if move == "recruit" else "you against it"
        yield f"{stands}, and with {help_of} {_odds(table, public)}."
        yield "If it fails, the asset stays dirty."


def _of_a_vote(table: Table, view: View, move: str) -> Iterator[str]:
    counts, held = possible_counts(table, view), view["seats"][view["seat"]]["votes"]
    with_it, without = (
        {count.passed for count in counts if count.first_move == each} for each in (move, "pass")
    )
    given = 0 if move == "pass" else int(move.split()[1])
    if without == {True}:
        yield "The Initiative passes without your tokens."
    elif with_it == {True}:
        yield "This passes the Initiative, whatever the others give."
    elif not any(count.passed for count in counts):
        yield "The Initiative cannot pass, whatever you give."
    elif with_it == {False}:
        yield "The Initiative then fails, whatever the others give."
    else:
        short = (
            table.players + table.ruleset.vote.margin - given - sum(seat["vote"] or 0 for seat in view["seats"])
        )
        cannot = " Without yours it cannot pass." * (without == {False})
        yield f"The Initiative then needs {short} more, which those after you can give.{cannot}"
    if any(count.passed for count in counts):
        yield from (f"{line}." for line in net_effects(table, view))
    yield f"You keep {counted(held - given, 'token')}, for later votes and Reckonings."


def _of_a_strike(table: Table, view: View, district: str) -> Iterator[str]:
    card, keys = table.game.read_view(view).public["card"][0], table.ruleset.asset_keys
    named = int(table.rules["cards"]["assets"][0, card])
    exposed = [
        sum(
            stack["count"] - stack["defended"]
            for stack in seat["assets"]
            if stack["district"] == district and named >> keys.index(stack["asset"]) & 1
        )
        for seat in view["seats"]
    ]
    owners = [any(stack["district"] == district for stack in seat["assets"]) for seat in view["seats"]]
    own, pays = exposed.pop(view["seat"]), owners.pop(view["seat"])
    yield f"The card would harm {counted(own, 'asset')} of yours there, and {sum(exposed)} of the others'."
    yield f"Repairs fall on {counted(sum(owners), 'other seat')}, and {'on you too' if pays else 'not on you'}."


def _of_an_accusation(table: Table, view: View, move: str, beliefs: Suspicions | None) -> Iterator[str]:
    target = seat_named(view, move.split()[1])
    if view["role"] == "baron":
        yield "Only the seat with the most tokens on it is confronted, and a tie confronts nobody."
    elif beliefs is not None:
        chance = percent(beliefs["seats"][target])
        yield f"The bot puts the chance that player_{target} is the Baron at {chance}."
    yield explain_move(table, view, move).effect
