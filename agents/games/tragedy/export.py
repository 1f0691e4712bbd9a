"""Tragedy's observation as a graph. Tests hold it equal to the view reader and `observe` together."""

from itertools import product

import numpy as np

from commonground.agents.export.inputs import Encoding, Inputs, clockwise_from, places_after
from commonground.agents.export.tensors import Operand, Tensor
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS
from commonground.envs.tragedy import constants as c

_SWITCHES = ("private_bonus", "common_bonus", "face_cards", "low_deck", "talk")
_NUMBERS, _SEATS = np.arange(c.NUMBERS), np.arange(MAX_SEATS)
_LIKELY_REACH = 30


def encode(inputs: Inputs, table: Table) -> Encoding:
    field, graph = inputs.field, inputs.graph
    seat, players, round_number = map(field, ("seat", "seats", "round"))
    options = {name: field(f"options.{name}", default=0) for name in _SWITCHES}
    options["round_limit"] = field("options.limit", names=("game", "round"), default=0)
    options["score_reward"] = field("options.reward", names=("win", "score"), default=0).at_least(players < 2)
    setup = _setup(table, players, options)

    decks, seated, me = players.at_least(c.DUMMY + 1), players > _SEATS, seat.one_hot(MAX_SEATS)
    others = (decks > _SEATS) - me
    private, common, lost = (_pile(inputs, pile) for pile in c.PILES)
    unseen = (private + common + lost) * -1 + setup["deck"]
    cards = [private.sum(), (common + lost).sum()]
    score = (private + common) @ _NUMBERS
    for pasture, option in enumerate(("private_bonus", "common_bonus")):
        earned = cards[pasture] >= table.rules[0].bonus_cards[pasture]
        score = score + earned * options[option] * table.rules[0].bonus_points[pasture]
    score = score * seated

    card = field("card")
    cows, private_room = card.at_least(0), setup["private_limit"] - private @ _NUMBERS
    common_left = setup["common_limit"] - (common @ _NUMBERS).sum() * ~options["round_limit"] - cows
    placed, claim = inputs.choice("seats.*.placed", names=c.PILES[: c.LOST]), field("seats.*.claim", default=-1)
    face_down, unseen_cows = placed[:, c.COMMON] * others, unseen @ _NUMBERS
    likely_cows = face_down @ unseen_cows // (setup["deck"].sum() - round_number + 1)
    sight: dict[str, Operand] = {
        **options,
        "phase": inputs.choice("phase", names=c.PHASES)[: c.OVER],
        "rounds_left": (setup["rounds"] - round_number).at_most(9).one_hot(10),
        "players": (players - 1).one_hot(MAX_SEATS),
        "spare": np.zeros(4),
        "card": card.one_hot(c.NUMBERS),
        "cows": cows,
        "private_left": (me @ private_room - cows).at_most(c.MAX_NUMBER).one_hot(c.NUMBERS),
        "common_left": common_left,
        "face_down": face_down.sum(),
        "to_come": others @ ~placed.sum(),
        "likely_left": (common_left - likely_cows).within(-_LIKELY_REACH, _LIKELY_REACH),
        "claimed_cows": face_down @ claim.at_least(0),
        "lead": (me @ score - (score * others).max()) * (players > 1),
    }
    tallies = [field(f"seats.*.conduct.{name}", default=0) for name in c.CONDUCT]
    seen = {
        "seated": seated,
        "order": places_after(field("start_seat"), decks),
        "placed": placed,
        "claim": claim + 1,
        "score": (score - others * (me @ score)) * seated,
        "private_room": private_room,
        "cards": graph.columns(cards),
        "unseen": unseen,
        "unseen_cows": unseen_cows,
        "forced": (unseen * (private_room[:, None] < _NUMBERS)).sum(),
        "overflowing": unseen @ (common_left < _NUMBERS),
        "conduct": graph.columns(tallies),
    }
    return Encoding(sight, seen, clockwise_from(seat, decks))


def _setup(table: Table, players: Tensor, options: dict[str, Tensor]) -> dict[str, Tensor]:
    """The deck and the limits, looked up among those of every table that the options can make."""
    tables = product(table.game.seat_counts, ("game", "round"), (False, True), (False, True))
    setups = [
        table.game.table(table.ruleset, players=seats, limit=limit, face_cards=faces, low_deck=low).setup[0]
        for seats, limit, faces, low in tables
    ]
    row = (players - 1) * 8 + options["round_limit"] * 4 + options["face_cards"] * 2 + options["low_deck"]
    chosen = row.one_hot(len(setups))
    return {
        name: chosen @ [each[name] for each in setups]
        for name in ("deck", "rounds", "private_limit", "common_limit")
    }


def _pile(inputs: Inputs, pile: str) -> Tensor:
    """[seat, number]: how many shown cards lie there. The dummy's are in its seat."""
    counts = inputs.field(f"seats.*.{pile}.*", c.MAX_DECK).one_hot(c.NUMBERS).sum(1)
    if pile == "private":
        return counts
    dummy = inputs.field(f"dummy.{pile}.*", c.MAX_DECK).one_hot(c.NUMBERS).sum(0)
    return counts + dummy * (_SEATS == c.DUMMY)[:, None]
