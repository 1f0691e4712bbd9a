"""How well a trained bot's beliefs about the hidden role match the truth."""

from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import CHUNK, check_game_count, play_games
from commonground.agents.network import softmax
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.envs.core.states import Games
from commonground.evaluation.statistics import ratio

__all__ = ["belief_calibration"]

BINS = 10


def belief_calibration(
    table: Table,
    bots: BotSource = "champion",
    games: int = 4000,
    seed: int | None = None,
    hidden: BotSource | None = None,
) -> dict[str, Any]:
    """Scores the beliefs held at every decision at which the role's holder is in doubt, as plain JSON.

    `hidden` seats another bot in the hidden role. Brier scores sum over the seats and "nobody"; the
    uninformed one spreads its belief evenly over whoever is not ruled out.
    """
    check_game_count(games)
    game, seed, bot = table.game, checked_seed(seed), load_bot(table.game, bots)
    if game.hints.suspects is None:
        raise InputError(f"{game.name} has no hidden role to hold beliefs about.")
    if not isinstance(bot, NeuralBot):
        raise InputError(f"The bot '{bot.name}' holds no beliefs about roles; a trained policy does.")
    tally, lineup = _Tally(bot, games), Lineup(game, bot, **{game.roles[1]: hidden})
    for tally.first in range(0, games, CHUNK):
        played = play_games(
            table, lineup, min(CHUNK, games - tally.first), seed, first=tally.first, watch=tally
        )
        if played.failures:
            raise InputError(f"The bot '{played.failures[0].bot}' {played.failures[0].reason}.")
    if not tally.decisions.any():
        raise InputError("With these options nobody is ever in doubt about the roles.")
    bins = [
        {
            "believed": float(believed.sum() / count.sum()),
            "true": ratio(true, count),
            "beliefs": int(count.sum()),
        }
        for count, believed, true in tally.bins.transpose(2, 0, 1)
        if count.any()
    ]
    _, believed, true = tally.bins.sum(axis=1)
    return {
        "format": "commonground-beliefs",
        "version": 1,
        "game": game.name,
        "bots": bot.name,
        "options": table.options.model_dump(),
        "seed": seed,
        "brier": ratio(tally.brier[0], tally.decisions),
        "uninformed_brier": ratio(tally.brier[1], tally.decisions),
        "calibration_error": float(np.abs(believed - true).sum() / tally.bins[0].sum()),
        "bins": bins,
    }


class _Tally:
    """Sums by game, so that intervals can be by game."""

    def __init__(self, bot: NeuralBot, games: int) -> None:
        self.bot = bot
        self.first = 0
        self.decisions = np.zeros(games)
        self.brier = np.zeros((2, games))
        self.bins = np.zeros((3, games, BINS))  # Count, sum of beliefs, count that were true.

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        network, suspects = self.bot.network, self.bot.game.hints.suspects
        assert suspects is not None
        in_doubt = np.flatnonzero(suspects(turns.observations).sum(axis=1) > 1)
        turns = turns.only(in_doubt)
        possible, rows = suspects(turns.observations), self.first + turns.games
        beliefs = network.beliefs(network.outputs(turns.observations), turns.observations)
        truth = np.eye(MAX_SEATS + 1)[games.culprits[turns.games, turns.seats]]
        self.decisions[rows] += 1
        for scores, guess in zip(self.brier, (beliefs, softmax(np.zeros_like(beliefs), possible)), strict=True):
            scores[rows] += ((guess - truth) ** 2).sum(axis=1)
        row, column = np.nonzero(possible)
        cells = rows[row], np.minimum((beliefs[row, column] * BINS).astype(int), BINS - 1)
        for sums, amount in zip(
            self.bins, (np.ones(len(row)), beliefs[row, column], truth[row, column]), strict=True
        ):
            np.add.at(sums, cells, amount)
