"""Common Ground's public history as counts: what each seat was seen to do, round by round.

A round is read up to the end of its actions, so a Reckoning counts toward the round after it.
"""

from typing import NamedTuple

import numpy as np

from commonground.agents.head import part_table
from commonground.agents.match import Played
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.records import NOBODY, Array

_RECKONING_PHASES = (c.SUSPECT, c.ACCUSE, c.CONFRONT)


class History:
    """The events that the whole table saw before the roles were shown, as columns."""

    def __init__(self, played: Played) -> None:
        assert played.events is not None
        assert played.event_rows is not None
        self.table = played.games.table
        self.shape = (len(played.games), int(self.table.rules[0]["setup_rounds"]), self.table.players)
        events = played.events
        public = ~events["secret"] & ~np.isin(events["kind"], (c.ROLE_SHOWN, c.ENDED))
        self.game = played.event_rows[public]
        self.kind, self.seat, self.what, self.amount = (
            events[name][public].astype(np.int64) for name in ("kind", "seat", "what", "amount")
        )
        self.round = events["round_number"][public].astype(np.int64) - 1

    def moves(self, *phases: int) -> Array:
        marked: Array = (self.kind == c.MOVED) & np.isin(self.amount, phases)
        return marked

    def total(self, events: Array, amounts: Array | int = 1, seats: Array | None = None) -> Array:
        """[game, round, seat]: the sum of `amounts` over the marked events, at their own seats or `seats`."""
        seats = self.seat if seats is None else seats
        rows = np.flatnonzero(events & (seats != NOBODY))
        cells = np.ravel_multi_index((self.game[rows], self.round[rows], seats[rows]), self.shape)
        weights = amounts[rows] if isinstance(amounts, np.ndarray) else None
        return np.bincount(cells, weights, int(np.prod(self.shape))).astype(np.int64).reshape(self.shape)

    def by_round(self, events: Array) -> Array:
        """[game, round]: how many of the marked events there were, whatever their seats."""
        return self.total(events, 1, np.zeros_like(self.seat))[..., 0]

    def of_moves(self, by_action: Array) -> Array:
        """A field of each event's action, such as its tokens; 0 for events that are not moves."""
        return np.where(self.kind == c.MOVED, by_action[np.where(self.kind == c.MOVED, self.what, 0)], 0)

    def targets(self) -> Array:
        """The seat that each event's move is aimed at, or NOBODY."""
        places = self.of_moves(a.TARGETS)
        return np.where(places > 0, (self.seat + places) % self.table.players, NOBODY)


class Words(NamedTuple):
    """[game, round, seat]: where a seat spoke, and where it then did otherwise."""

    pledged: Array
    voted_less: Array
    voted_more: Array
    spoke_of_suspects: Array
    switched: Array


def words_and_deeds(history: History) -> Words:
    pledges, namings, tokens = history.moves(c.PLEDGE), history.moves(c.SUSPECT), history.of_moves(a.TOKENS)
    pledged, spoke = history.total(pledges) > 0, history.total(namings) > 0
    beyond = history.total(history.moves(c.VOTE), tokens) - history.total(pledges, tokens)
    named = history.total(namings, history.targets() + 1)
    accused = history.total(history.kind == c.ACCUSED, history.what + 1)
    return Words(pledged, pledged & (beyond < 0), pledged & (beyond > 0), spoke, spoke & (named != accused))


def unrevealed(history: History) -> Array:
    """[game, round, seat]: the seats still unrevealed when the actions of a round that was played end."""
    reveals = history.total(history.kind == c.REVEALED)
    claims = history.total(history.moves(c.CLAIM) & (history.what == a.DO_CLAIM))
    acted = history.by_round(history.moves(c.ACTION))[..., None] > 0
    still: Array = acted & ((claims + _a_round_later(reveals)).cumsum(axis=1) == 0)
    return still


def conduct(history: History) -> Array:
    """[game, round, seat, feature]: how often the seat did each thing in that round, or had it done to it."""
    kind, tokens, words = history.kind, history.of_moves(a.TOKENS), words_and_deeds(history)
    moved, passes, targets = kind == c.MOVED, history.what == a.PASS, history.targets()
    reckoning, accusations = history.moves(*_RECKONING_PHASES), kind == c.ACCUSED
    heating = _heating_rounds(history)
    votes = history.total(history.moves(c.VOTE), tokens)
    in_the_round = [
        *(history.total(history.moves(phase) & passes) for phase in range(c.PLEDGE, c.CLAIM)),
        history.total(history.moves(c.ACTION), 1, targets),
        history.total(kind == c.INCOME_PAID, history.amount),
        history.total(kind == c.VOTE_COUNTED),
        votes * heating,
        history.total(history.moves(c.VOTE) & passes) * heating,
        words.voted_less,
        words.voted_more,
    ]
    at_the_reckoning = [
        history.total(history.moves(c.SUSPECT) & ~passes),
        history.total(history.moves(c.SUSPECT), 1, targets),
        history.total(history.moves(c.CONFRONT) & (history.what == a.PAY)),
        history.total(accusations),
        history.total(accusations, history.amount),
        history.total(accusations, history.amount, np.where(accusations, history.what, NOBODY)),
        words.switched,
    ]
    columns = np.stack([*in_the_round, *map(_a_round_later, at_the_reckoning)], axis=-1)
    parts = _parts_of_moves(history, np.flatnonzero(moved & ~reckoning & ~passes))
    return np.concatenate([columns.clip(0, 255).astype(np.uint8), parts], axis=-1)


def _parts_of_moves(history: History, rows: Array) -> Array:
    """A move counts once for each of its parts: verb, asset, district and target."""
    parts = part_table(history.table.game)
    counts = np.zeros((*history.shape, parts.max() + 2), np.uint8)  # NOBODY indexes the spare last column.
    cells = (index[rows, None] for index in (history.game, history.round, history.seat))
    np.add.at(counts, (*cells, parts[history.what[rows]]), np.uint8(1))
    return counts[..., :-1]


def _heating_rounds(history: History) -> Array:
    """[game, round, 1]: whether the round's Initiative would raise the Dial."""
    rules = history.table.rules[0]
    cards, effects = rules["cards"], rules["cards"]["effects"]
    dial = (effects["amount"] * ((effects["operation"] == c.DIAL) & ~effects["on_fail"])).sum(axis=1) + rules[
        "vote_dial"
    ]
    draws = (history.kind == c.CARD_DRAWN) & np.isin(
        history.what, np.flatnonzero((cards["deck"] == c.INITIATIVE) & (dial > 0))
    )
    heating: Array = history.by_round(draws)[..., None] > 0
    return heating


def _a_round_later(counts: Array) -> Array:
    return np.concatenate([np.zeros_like(counts[:, :1]), counts[:, :-1]], axis=1)
