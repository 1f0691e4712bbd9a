"""What the analyses read from finished Tragedy games."""

import numpy as np

from commonground.agents.match import Played
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.estimates import Contrast, contrast
from commonground.evaluation.core.metrics import events_of


class Finished:
    """Arrays [game, seat], and of the cards [game, round, place in that round's order]. No dummy is in them."""

    def __init__(self, played: Played) -> None:
        self.played = played
        self.table = played.games.table
        self.count, self.players = len(played.games), self.table.players
        self.rounds = int(self.table.setup["rounds"][0])
        self.seats = played.games.states["public"]["seats"][:, : self.players]
        self.wins = played.games.wins[:, : self.players]
        shown = self.by_turn(c.SHOWN, max(self.players, c.DUMMY + 1))
        self.cards, self.in_common = shown["what"], shown["amount"] == c.COMMON
        self.bust = np.zeros((self.count, self.rounds), np.bool_)
        busts, rows = events_of(played, c.BUST)
        self.bust[rows, busts["round_number"] - 1] = True

    def by_turn(self, kind: int, each_round: int) -> Array:
        return events_of(self.played, kind)[0].reshape(self.count, self.rounds, each_round)[..., : self.players]

    def wins_of(self, these: Array, others: Array) -> Contrast:
        """The share of wins of two kinds of seat, each marked [game, seat, thing]. Solo has none."""
        wins, has_rivals = self.wins[..., None], self.players > 1
        return contrast(
            (wins * these).sum(axis=1),
            these.sum(axis=1) * has_rivals,
            (wins * others).sum(axis=1),
            others.sum(axis=1) * has_rivals,
        )
