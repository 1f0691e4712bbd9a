"""The same deals with one thing changed: the Baron's guilt, who accuses, or what may be said."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource, load_bot
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import bots_seed
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games

RECKONING, WORDS = (c.SUSPECT, c.ACCUSE), (c.PLEDGE, c.SUSPECT)


class Innocent(Lineup):
    """The Baron's bot keeps its seat and its luck, but is dealt a Citizen's card, and the Agenda put aside."""

    changes_the_deal = True

    def deal(self, table: Table, seeds: Array) -> tuple[Games, Array]:
        games, seating = super().deal(table, seeds)
        setups = np.repeat(table.setup, len(seeds))
        setups["baron"] = False
        private, events = games.states["private"], games.states["log"]["events"]
        without = Games.dealt(table, seeds, setups).states["private"]
        private["role"], private["agenda"] = without["role"], without["agenda"]
        rows, places = np.nonzero(events["secret"] & (events["kind"] == c.DEALT))
        own = private[rows, events["seat"][rows, places]]
        events["what"][rows, places], events["amount"][rows, places] = own["role"], own["agenda"]
        return games, seating


def as_innocent(lineup: Lineup) -> Lineup:
    sources: dict[str, Any] = lineup.by_role(lineup.sources)
    return Innocent(lineup.game, **sources)


def changed(role: str, change: Callable[[Bot], Bot], seed: int, lineup: Lineup) -> Lineup:
    sources: dict[str, Any] = lineup.by_role(lineup.sources)
    return Lineup(
        lineup.game, **sources | {role: change(load_bot(lineup.game, sources[role][0], bots_seed(seed)))}
    )


class _Partly(Bot):
    """`bot` is asked in the phases `asked`. The seat's other moves are `otherwise`'s, or else passes."""

    def __init__(self, bot: Bot, asked: Sequence[int], otherwise: Bot | None = None) -> None:
        super().__init__(bot.game, bot.name, 0)
        self.bot, self.asked, self.otherwise = bot, asked, otherwise
        self.takes_time = bot.takes_time

    def sees(self, table: Table) -> Table:
        return self.bot.sees(table)

    def begin(self, turns: Turns) -> dict[int, Future[Any]]:
        rows = np.flatnonzero(self._is_asked(turns))
        return {int(rows[row]): each for row, each in self.bot.begin(turns.only(rows)).items()}

    def choose(self, turns: Turns) -> Array:
        actions, is_asked = np.full(len(turns), a.PASS), self._is_asked(turns)
        for bot, rows in ((self.bot, np.flatnonzero(is_asked)), (self.otherwise, np.flatnonzero(~is_asked))):
            if bot is not None and len(rows):
                share = turns if len(rows) == len(turns) else turns.only(rows)
                actions[rows] = bot.choose(share)
                turns.failures |= {int(rows[row]): reason for row, reason in share.failures.items()}
        return actions

    def _is_asked(self, turns: Turns) -> Array:
        return np.isin(turns.known[0]["phase"], self.asked)


class Passing(_Partly):
    """Passes in some phases, and otherwise plays as `bot`."""

    def __init__(self, phases: Sequence[int], bot: Bot) -> None:
        super().__init__(bot, [phase for phase in range(len(c.PHASES)) if phase not in phases])


class OnlyAccusing(_Partly):
    """`bot` names and accuses at each Reckoning, and `host` makes all the seat's other moves."""

    def __init__(self, host: BotSource, bot: Bot) -> None:
        super().__init__(bot, RECKONING, load_bot(bot.game, host, 0))


class Truthful(Passing):
    """A Baron who names no suspect, since it knows all to be innocent, and gives what it pledged if it can."""

    def __init__(self, bot: Bot) -> None:
        super().__init__([c.SUSPECT], bot)

    def choose(self, turns: Turns) -> Array:
        actions, public = super().choose(turns), turns.known[0]
        votable = turns.masks[:, a.DO_VOTE : a.DO_VOTE + c.MAX_TOKENS].sum(axis=1)
        owed = np.minimum(public["seats"]["pledge"][range(len(turns)), turns.seats], votable)
        known = actions.clip(0, turns.masks.shape[1] - 1)
        is_legal = (known == actions) & turns.masks[range(len(turns)), known]
        falls_short = is_legal & (public["phase"] == c.VOTE) & (a.TOKENS[known] < owed)
        return np.where(falls_short, a.DO_VOTE + owed - 1, actions)
