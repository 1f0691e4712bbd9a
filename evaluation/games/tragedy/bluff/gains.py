"""What lying gains: a bot against itself with its lies put right, on the same deals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.lineup import Lineup
from commonground.agents.loading import load_bot
from commonground.agents.match import Played
from commonground.envs.core.chance import bots_seed
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.metrics import Metric
from commonground.evaluation.scoring.scores import FORFEITS, FRACTION, WINS, Score


class Corrected(Bot):
    """Plays as `bot` does, but may lie only from the given places in a round's order. Silence is no lie."""

    def __init__(self, bot: Bot, places: Sequence[int]) -> None:
        super().__init__(bot.game, bot.name, 0)
        self.bot = bot
        self.places = places

    def choose(self, turns: Turns) -> Array:
        actions, (public, private) = self.bot.choose(turns), turns.known
        may_lie = np.isin((turns.seats - public["start_seat"]) % turns.table.players, self.places)
        return np.where((actions >= c.CLAIM_ZERO) & ~may_lie, c.CLAIM_ZERO + private["card"], actions)


def lying_from(places: Sequence[int], seed: int, lineup: Lineup) -> Lineup:
    bot, others = lineup.sources
    return Lineup(lineup.game, farmer=[Corrected(load_bot(lineup.game, bot, bots_seed(seed)), places), others])


def _scores(played: Played) -> Array:
    return np.asarray(played.games.states["public"]["seats"]["score"])


def _lies(played: Played) -> Array:
    lies = played.games.states["public"]["seats"]["conduct"][..., c.LIES]
    return np.asarray((lies * (played.seating == 0)).sum(axis=1))


TAKINGS = [
    replace(WINS, **FRACTION),
    Score("score", "Its score", _scores, share=False, worst=0, is_result=True, by_seat=True),
    Metric("lies", "Its lies", _lies, share=False),
    FORFEITS,
]
