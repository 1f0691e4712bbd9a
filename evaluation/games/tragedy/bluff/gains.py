"""What lying gains: a bot against itself with its lies put right, on the same deals."""

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import Measured, Played, measure_games
from commonground.envs.core.chance import bots_seed
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.bluff.matches import Columns
from commonground.evaluation.core.scores import MISSED, failed_in, for_every_deal


class Corrected(Bot):
    """Plays as `bot` does, but may lie only from the given places in a round's order. Silence is no lie."""

    def __init__(self, bot: Bot, places: list[int]) -> None:
        super().__init__(bot.game, bot.name, 0)
        self.bot = bot
        self.places = places

    def choose(self, turns: Turns) -> Array:
        actions, (public, private) = self.bot.choose(turns), turns.known
        may_lie = np.isin((turns.seats - public["start_seat"]) % turns.table.players, self.places)
        return np.where((actions >= c.CLAIM_ZERO) & ~may_lie, c.CLAIM_ZERO + private["card"], actions)


def play_gains(table: Table, bot: BotSource, others: BotSource, games: int, seed: int) -> Measured:
    """Columns are [game, way]: never lying, lying freely, and then lying from each place alone."""
    places, failures, missed = list(range(table.players)), [], np.zeros(games)
    ways: list[Columns] = []
    for allowed in ([], places, *([place] for place in places)):
        if len(ways) >= 2 and not np.nansum(ways[1]["lies"]):  # It never lies, so each way is the same.
            ways.append(ways[0])
            continue
        lineup = Lineup(
            table.game, farmer=[Corrected(load_bot(table.game, bot, bots_seed(seed)), allowed), others]
        )
        measured = measure_games(table, lineup, games, seed, _takings)
        ways.append(measured.by_deal(games).columns)
        failures += measured.failures
        missed += measured[MISSED]
    columns = {name: np.stack([way[name] for way in ways], axis=1) for name in ("win", "score", "lost")}
    return Measured(columns | {MISSED: missed}, failures)


def _takings(played: Played) -> Columns:
    own = np.arange(len(played.games)), (played.seating == 0).argmax(axis=1)
    seat = played.games.states["public"]["seats"][own]
    takings = {"win": played.games.wins[own], "score": seat["score"], "lies": seat["conduct"][:, c.LIES]}
    columns, lost = for_every_deal(played, takings), failed_in(played, played.dealt.seating == 0)
    columns["win"][lost] = columns["score"][lost] = 0
    return columns | {"lost": lost}
