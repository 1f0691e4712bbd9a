"""Why a move might be made, by counting the cards that nobody has seen."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from commonground.agents.guide import Suspicions, counted, percent
from commonground.envs.core.game import Table, View


def explain_reasons(table: Table, view: View, move: str, beliefs: Suspicions | None) -> list[str]:
    if view["phase"] == "claim":
        return [_of_a_claim(view, move)]
    reasons = [
        *_of_the_common(view, move),
        *_of_the_pasture(view, move),
        explain_bonus(table, view, move).strip(),
    ]
    return list(filter(None, reasons))


def explain_suspicion(table: Table, view: View, beliefs: Suspicions | None) -> str:
    """Bots hold no beliefs here, so this is the record of those whose claims bear on the common."""
    return " ".join(
        f"player_{number} claims {seat['claim']} on the common, and has lied in {seat['conduct']['lies']} of "
        f"{counted(seat['conduct']['claims'], 'earlier claim')}."
        for number, seat in enumerate(view["seats"])
        if number != view["seat"]
        and seat["placed"] == "common"
        and seat["claim"] is not None
        and seat["conduct"]["claims"]
    )


def overflow_odds(view: View) -> list[str]:
    """Without the case for either move."""
    return list(_of_the_common(view, "private"))[1:]


def _of_the_common(view: View, move: str) -> Iterator[str]:
    card, room = view["card"], view["common_limit"] - view["common_cows"]
    others = [seat for number, seat in enumerate(view["seats"]) if number != view["seat"]]
    there = [
        deck["unseen"] for deck in [*others, view["dummy"]] if deck and deck.get("placed", "common") == "common"
    ]
    to_come = [seat["unseen"] for seat in others if not seat["placed"]]
    least, most = (_chance_of_more(room - card, decks) for decks in (there, there + to_come))
    if least == most and least in (0, 1):
        risk = f"the common {'is certain to' if least else 'cannot'} overflow this round"
    else:
        risk = f"the common overflows {percent(least)} of the time"
        if to_come:
            risk += f" if nobody after you uses it, and {percent(most)} if all do"
        risk += ", taking every unseen card as equally likely"
    if move == "private":
        yield f"It makes sure of {counted(card, 'point')}."
    elif least < 1:
        yield f"It scores {counted(card, 'point')} if the common holds."
    yield f"With your {card} on it, {risk}."
    if move == "common" and least > 0 and there and not view["dummy"]:
        yield f"An overflow would also take the {counted(len(there), 'card')} that others have laid there."


def _chance_of_more(room: int, decks: Sequence[Sequence[int]]) -> float:
    """That a card from each deck adds up to more."""
    ways = np.ones(1, np.int64)
    for deck in decks:
        ways = np.convolve(ways, np.bincount(deck))
    return float(ways[max(0, room + 1) :].sum() / ways.sum())


def _of_the_pasture(view: View, move: str) -> Iterator[str]:
    own = view["seats"][view["seat"]]
    room, unseen = private_room(view, own) - view["card"] * (move == "private"), list(own["unseen"])
    unseen.remove(view["card"])
    if move == "common" and view["card"] > room:
        yield "Your pasture has no room for it."
    elif view["round"] < view["rounds"]:
        fitting = (
            f"{sum(card <= room for card in unseen)} of the {len(unseen)} cards that you may yet draw would fit"
        )
        keeps = "leaves" if move == "private" else "saves"
        yield f"It {keeps} room for {room} in your pasture, where {fitting}."


def _of_a_claim(view: View, move: str) -> str:
    waiting = sum(not seat["placed"] for seat in view["seats"])
    if not waiting:
        return "Everyone has placed, so words now change only your record for honesty."
    if move == "pass":
        return f"It tells the {counted(waiting, 'seat')} after you nothing."
    claimed, own = int(move.split()[1]), view["seats"][view["seat"]]
    truth = (
        "It is the truth"
        if claimed == view["card"]
        else "It is a lie, which all will see when the cards are shown"
    )
    if own["placed"] == "private" or claimed == view["card"]:
        return f"{truth}."
    seems = "fuller" if claimed > view["card"] else "emptier"
    return f"{truth}. If it is believed, the common seems {seems} to the {counted(waiting, 'seat')} after you."


def private_room(view: View, seat: dict[str, Any]) -> int:
    return int(view["private_limit"] - sum(seat["private"]))


def explain_bonus(table: Table, view: View, pile: str) -> str:
    """Cards lost from the common were still laid there."""
    own, bonus = view["seats"][view["seat"]], table.ruleset.bonus
    laid = len(own[pile]) + len(own["lost"]) * (pile == "common") + 1
    needed, points = getattr(bonus, f"{pile}_cards"), getattr(bonus, f"{pile}_points")
    rounds_left = view["rounds"] - view["round"]
    if not getattr(table.options, f"{pile}_bonus") or not laid <= needed <= laid + rounds_left:
        return ""
    if laid < needed:
        return f" It is card {laid} of the {needed} that earn a bonus of {counted(points, 'point')}."
    safe = " An overflow cannot take the bonus." * (pile == "common")
    return f" It also earns the bonus of {points}, making {counted(view['card'] + points, 'point')}.{safe}"
