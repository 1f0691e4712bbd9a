"""A Tragedy game in which the test chooses the cards."""

import numpy as np

from commonground.envs.core.states import Games
from commonground.envs.registry import find_game
from commonground.envs.tragedy import constants as c

GAME = find_game("tragedy")
ONLY = np.zeros(1, np.int64)


class Rigged:
    """Seat 0 starts. A move is a card and its pasture, such as "7c" or "2p", and with talk "7c9" or "7c-"."""

    def __init__(self, ruleset=None, **options):
        self.table = GAME.table(ruleset, **options)
        dealt = Games.dealt(self.table, np.arange(64, dtype=np.uint64))
        first = int(np.argmax(dealt.to_act == 0))
        self.games = Games(self.table, dealt.states[first : first + 1])
        self.state = self.games.states[0]

    def hand(self, card, seat=None):
        seat = self.state.public.to_act if seat is None else seat
        assert self.state.public.seats[seat].unseen[card], f"seat {seat} has no {card} left"
        self.state.private[seat].card = card
        return self

    def step(self, name):
        assert name in self.legal()
        self.games.play(ONLY, np.array([self.table.action_index[name]]))
        return self

    def move(self, text):
        pasture = "private" if "p" in text else "common"
        card, _, claim = text.partition(pasture[0])
        self.hand(int(card)).step(pasture)
        return self.step("pass" if claim == "-" else f"claim {claim}") if claim else self

    def rounds(self, *rounds):
        """Each round lists its moves in seat order; solo, the dummy's card comes second."""
        for moves in map(str.split, rounds):
            if self.table.players == 1:
                self.hand(int(moves.pop()), c.DUMMY)
            for _ in moves:
                self.move(moves[self.state.public.to_act])
        return self

    def look(self, seat):
        observations, masks = self.games.look(ONLY, np.array([seat]))
        return observations[0], masks[0]

    def legal(self):
        return self.table.names_of(self.look(int(self.state.public.to_act))[1])

    def view(self, seat=None):
        seat = max(int(self.state.public.to_act), 0) if seat is None else seat
        legal = self.table.names_of(self.look(seat)[1])
        return GAME.write_view(self.table, self.state.public, self.state.private[seat], seat, legal)

    def scores(self):
        return [seat["score"] for seat in self.view()["seats"]]

    def rewards(self):
        return self.games.rewards[0, : self.table.players].tolist()

    def result(self):
        return self.games.result(0)
