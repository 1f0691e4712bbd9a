"""The game that is most like the others, among some that a seed plays."""

import numpy as np

from commonground.agents.bot import Bot
from commonground.agents.lineup import Lineup
from commonground.agents.match import play_games
from commonground.envs.core.game import Table
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.lab.topics import analysis_of

_GAMES = 100


def typical_game(table: Table, bot: Bot, seed: int) -> list[str]:
    """It has every role that the table deals, and is nearest to the middle game in the headline figures."""
    played = play_games(table, Lineup(table.game, bot), _GAMES, seed, events=True)
    roles = played.games.roles.max(axis=1)
    distance = np.where(roles == roles.max(), 0, np.inf)
    for metric in metrics_of(table):
        if metric.headline and metric.over is None:
            counts, chances = metric.column(played).T
            if len(values := counts[chances > 0] / chances[chances > 0]) and values.std():
                distance[chances > 0] += np.abs(values - np.median(values)) / values.std()
    return analysis_of(table.game).story(played, int(distance.argmin()))
