"""Where the vote under way, or an answer to an offer, can leave the Dial, found by playing it out."""

from typing import NamedTuple

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import NOBODY, Array, taken
from commonground.envs.core.states import Games


class Count(NamedTuple):
    """One way in which the vote can come out."""

    first_move: str
    passed: bool
    ppm: int
    capital: int  # Of the seat whose view it is.
    settled: bool  # Not if the card now offers the seats a choice, which may move the Dial again.


def imagined(table: Table, view: View, worlds: int = 1) -> Games:
    """For moves that read no secret, so that any deal stands for all. The worlds differ in their dice."""
    position, seat, rows = table.game.read_view(view), view["seat"], np.zeros(worlds, np.int64)
    known, baron = (
        (taken(position.public, rows), taken(position.private, rows)),
        seat if view["role"] == "baron" else NOBODY,
    )
    return Games.imagined(table, *known, rows + seat, rows + baron, np.arange(worlds, dtype=np.uint64))


def possible_counts(table: Table, view: View) -> list[Count]:
    games, seat = imagined(table, view), view["seat"]
    needed, counts = table.players + table.ruleset.vote.margin, []
    firsts: Array | None = None
    while len(games):
        masks = games.look(*games.waiting())[1]
        pledging = games.states["public"]["phase"] == c.PLEDGE
        masks[pledging] &= masks[pledging].cumsum(axis=1) == 1  # Pledges are only words: any one will do.
        rows, actions = map(np.ascontiguousarray, masks.nonzero())
        games, firsts = Games(table, taken(games.states, rows)), actions if firsts is None else firsts[rows]
        games.play(np.arange(len(games)), actions)
        public = games.states["public"]
        goes_on = np.isin(public["phase"], (c.PLEDGE, c.VOTE))
        for row in np.flatnonzero(~goes_on):
            held = public["seats"][row, : table.players]
            passed, capital = bool(held["vote"].sum() >= needed), int(held["capital"][seat])
            ppm, settled = int(public["ppm"][row]), bool(public["phase"][row] != c.CHOOSE)
            counts.append(Count(table.action_names[firsts[row]], passed, ppm, capital, settled))
        games, firsts = Games(table, taken(games.states, np.flatnonzero(goes_on))), firsts[goes_on]
    return counts


def net_effects(table: Table, view: View) -> list[str]:
    """The Dial's moves on the card and for the vote itself, added up."""
    counts, now = possible_counts(table, view), view["ppm"]
    passing, failing = ({count.ppm for count in counts if count.passed == passed} for passed in (True, False))
    lines = [
        f"In all, passing {_to(now, passing)}" if passing else "In all, too few tokens are left for it to pass"
    ]
    lines += [f"In all, failing {_to(now, failing)}"] if failing - {now} else []
    return lines if all(count.settled for count in counts) else [f"{line}, before any choice" for line in lines]


def _to(now: int, ends: set[int]) -> str:
    low, high = min(ends), max(ends)
    if low < high:
        return f"takes the Dial to between {low} and {high} ppm"
    return f"leaves the Dial at {now} ppm" if low == now else f"moves the Dial {low - now:+d}, to {low} ppm"


def losing_moves(table: Table, view: View) -> set[str]:
    """Those after which the seat cannot win, whatever anyone does. None, if that is so of every move."""
    if view["phase"] == "claim" and view["role"] == "baron" and table.options.unmasking:
        return set() if _is_lost(table, view, view["ppm"], 0) else {"claim"} & set(view["legal"])
    if view["phase"] not in ("vote", "choose") or not view["legal"]:
        return set()
    if view["phase"] == "choose":
        hopeful = _hopeful_answers(table, view)
    else:
        hopeful = {
            each.first_move
            for each in possible_counts(table, view)
            if not (each.settled and _is_lost(table, view, each.ppm, each.capital))
        }
    return set(view["legal"]) - hopeful if hopeful else set()


def _hopeful_answers(table: Table, view: View) -> set[str]:
    """There is hope while another seat has yet to answer, or the card goes on to draw another."""
    legal = view["legal"]
    games = imagined(table, view, len(legal))
    games.play(np.arange(len(legal)), np.array([table.action_index[move] for move in legal]))
    public, hopeful = games.states["public"], set()
    for row, move in enumerate(legal):
        drew = c.CARD_DRAWN in games.events(np.array([row]))[0]["kind"]
        ppm, capital = int(public["ppm"][row]), int(public["seats"]["capital"][row, view["seat"]])
        if drew or public["phase"][row] == c.CHOOSE or not _is_lost(table, view, ppm, capital):
            hopeful.add(move)
    return hopeful


def _is_lost(table: Table, view: View, ppm: int, capital: int) -> bool:
    """Nothing moves the Dial after the last round's card, or after a Collapse."""
    rules, is_baron = table.ruleset, view["role"] == "baron"
    if ppm >= rules.dial.collapse:
        return not is_baron or capital < rules.baron.collapse_capital
    return bool(view["round"] == rules.setup.rounds and (ppm >= rules.dial.danger) != is_baron)
