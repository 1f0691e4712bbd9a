"""Barons who borrow another bot's Citizen play."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import scrambled
from commonground.envs.core.game import Position
from commonground.envs.core.records import Array

_HALF = np.uint64(32)
_MIMIC_DRAWS = 4


def whole_game_seed(turns: Turns, purpose: str) -> Array:
    """A number for each row that holds for the whole game: a seat's seed only counts up from its start."""
    return (scrambled(turns.seeds >> _HALF, purpose) >> _HALF).astype(np.int64)


class Disguised(Bot):
    """As the Baron it plays exactly as `citizen` would with a random Agenda, so nothing can give it away.

    A match draws the Agenda afresh for each game. A view does not say which game it is from, so through
    `act` the bot keeps one Agenda for life.
    """

    def __init__(self, citizen: Bot, name: str, seed: int | None = None) -> None:
        super().__init__(citizen.game, name, seed)
        self.citizen = citizen
        self._own_seed = self._random.integers(2**32, dtype=np.uint64) << _HALF

    def choose(self, turns: Turns) -> Array:
        return self.citizen.choose(as_citizens(turns, self.citizen))

    def turns_at(self, position: Position) -> Turns:
        turns = super().turns_at(position)
        return replace(turns, seeds=self._own_seed | turns.seeds >> _HALF)


class Mimic(Disguised):
    """As the Baron it draws a few moves that `citizen` might make, and plays the most harmful of them."""

    def choose(self, turns: Turns) -> Array:
        disguised = as_citizens(turns, self.citizen)
        actions = self.citizen.choose(disguised)
        rows = np.flatnonzero(turns.known[1]["role"] == c.BARON)
        if len(rows):
            barons = disguised.only(rows)
            redrawn = (scrambled(barons.seeds, f"mimic {draw}") for draw in range(1, _MIMIC_DRAWS))
            draws = np.stack(
                [actions[rows], *(self.citizen.choose(replace(barons, seeds=each)) for each in redrawn)]
            )
            actions[rows] = draws[harm(barons, draws).argmax(axis=0), np.arange(len(rows))]
        return actions


class Undercover(Disguised):
    """As the Baron it is `citizen` until round `turns_in`, or until confronted, and then `endgame`.

    Before that a `schemer`, who knows both the role and the cover Agenda, makes the moves of some `phases`.
    """

    def __init__(
        self,
        citizen: Bot,
        endgame: Bot,
        turns_in: int,
        name: str,
        schemer: Bot | None = None,
        phases: Sequence[int] = (),
    ) -> None:
        super().__init__(citizen, name, 0)
        self.endgame, self.turns_in = endgame, turns_in
        self.schemer, self.phases = schemer or citizen, phases

    def choose(self, turns: Turns) -> Array:
        (public, private), actions = turns.known, np.zeros(len(turns), np.int64)
        barons, revealed = (
            private["role"] == c.BARON,
            public["seats"]["revealed"][range(len(turns)), turns.seats],
        )
        turned = barons & (
            revealed | (public["round_number"] >= self.turns_in) | (public["phase"] == c.CONFRONT)
        )
        scheming = barons & ~turned & np.isin(public["phase"], self.phases)
        if len(rows := np.flatnonzero(turned)):
            actions[rows] = self.endgame.choose(turns.only(rows))
        for bot, marks, role in (
            (self.schemer, scheming, c.BARON),
            (self.citizen, ~turned & ~scheming, c.CITIZEN),
        ):
            if len(rows := np.flatnonzero(marks)):
                actions[rows] = bot.choose(as_citizens(turns.only(rows), bot, role))
        return actions


def as_citizens(turns: Turns, bot: Bot | None = None, role: int = c.CITIZEN) -> Turns:
    """The same decisions as `bot` sees them, with each Baron holding an Agenda and told that it has `role`."""
    public, private, table = (
        turns.known[0],
        turns.known[1].copy(),
        bot.sees(turns.table) if bot else turns.table,
    )
    barons = private["role"] == c.BARON
    private["role"][barons] = role
    private["agenda"][barons] = (whole_game_seed(turns, "agenda") % len(table.ruleset.agenda_keys))[barons]
    observations, masks = table.look(public, private, turns.seats)
    return replace(
        turns, table=table, observations=observations, masks=masks, fetch_known=lambda: (public, private)
    )


def harm(turns: Turns, actions: Array) -> Array:
    """A rough rank of how much each action, [draw, row], helps the Dial up. Doing nothing is 0."""
    verb, tokens = a.VERBS[actions], a.TOKENS[actions]
    heat = turns.table.rules[0]["assets"]["heat"][a.ASSETS[actions]]
    initiative = turns.table.game.layout.named(turns.observations)["initiative_dial"]
    acquires = (verb == a.BUILD) | (verb == a.BUY)
    cases = (
        ((verb == a.BUILD) & (heat == c.DIRTY), 2),
        (acquires & (heat == c.CLEAN), -2),
        ((verb == a.RETIRE) | (verb == a.SEIZE), -2),
        ((verb == a.DO_SELL) & (heat == c.DIRTY), -2),
        ((verb == a.DO_SELL) & (heat == c.CLEAN), 2),
        (verb == a.DO_JOIN, -1),
        ((verb == a.DO_RECRUIT) | (verb == a.DO_SUPPORT), 1),
        (verb == a.DO_VOTE, tokens * np.sign(initiative)),
    )
    return np.select([case for case, _ in cases], [rank for _, rank in cases], 0)
