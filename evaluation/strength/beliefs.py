"""How well a trained bot's beliefs about the hidden role match the truth."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.head import softmax
from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import Match, Played, play_matches
from commonground.agents.memory import Memory
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.envs.core.states import Games
from commonground.evaluation.core.estimates import means, ratio
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result
from commonground.evaluation.report import Document

BINS = 10


class Bin(Result):
    believed: float
    true: Estimate
    beliefs: int


class Calibration(Document):
    format: str = "commonground-beliefs"
    version: int = 1
    game: str
    bots: str
    options: dict[str, Any]
    seed: int
    brier: Estimate
    uninformed_brier: Estimate
    calibration_error: float
    bins: list[Bin]


def belief_calibration(
    table: Table,
    bots: BotSource = "champion",
    games: int = 4000,
    seed: int | None = None,
    hidden: BotSource | None = None,
) -> Calibration:
    """Scores the beliefs held at every decision at which the role's holder is in doubt.

    Brier scores sum over the seats and "nobody"; the uninformed one spreads its belief evenly over whoever
    is not ruled out.

    Args:
        table: The game with its options and ruleset.
        bots: The trained bot whose beliefs are scored.
        games: How many to play.
        seed: Makes the result repeatable.
        hidden: Another bot for the hidden role.
    """
    game, seed, bot = table.game, checked_seed(seed), load_bot(table.game, bots)
    if game.hints.suspects is None:
        raise InputError(f"{game.name} has no hidden role that its bots hold beliefs about.")
    if not isinstance(bot, NeuralBot):
        raise InputError(f"The bot '{bot.name}' holds no beliefs about roles; a trained policy does.")
    lineup, watcher = Lineup(game, bot, **{game.roles[1]: hidden}), partial(_Tally, bot)
    tally = next(play_matches([Match(table, lineup, games, seed, _columns, watcher=watcher)]))
    if tally.failures:
        raise InputError(f"The bot '{tally.failures[0].bot}' {tally.failures[0].reason}.")
    decisions, brier, sums = tally["decisions"], tally["brier"].T, tally["bins"].swapaxes(0, 1)
    if not decisions.any():
        raise InputError("With these options nobody is ever in doubt about the roles.")
    bins = [
        Bin(believed=float(believed.sum() / count.sum()), true=ratio(true, count), beliefs=int(count.sum()))
        for count, believed, true in sums.transpose(2, 0, 1)
        if count.any()
    ]
    _, believed, true = sums.sum(axis=1)
    return Calibration(
        game=game.name,
        bots=bot.name,
        options=table.options.model_dump(),
        seed=seed,
        brier=means(brier[0], decisions, least=0.0).estimate(),
        uninformed_brier=means(brier[1], decisions, least=0.0).estimate(),
        calibration_error=float(np.abs(believed - true).sum() / sums[0].sum()),
        bins=bins,
    )


def _columns(played: Played) -> dict[str, Array]:
    tally, rows = played.watched
    return {
        "decisions": tally.decisions[rows],
        "brier": tally.brier.T[rows],
        "bins": tally.bins.swapaxes(0, 1)[rows],
    }


class _Tally:
    """Sums by game, so that intervals can be by game."""

    def __init__(self, bot: NeuralBot, games: int) -> None:
        self._memory = Memory()  # Its own, or a recurrent network would take each decision twice.
        self.bot = bot
        self.decisions = np.zeros(games)
        self.brier = np.zeros((2, games))
        self.bins = np.zeros((3, games, BINS))  # Count, sum of beliefs, count that were true.

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        network, suspects = self.bot.network_at(turns.table), self.bot.game.hints.suspects
        assert suspects is not None
        in_doubt = np.flatnonzero(suspects(turns.observations).sum(axis=1) > 1)
        turns = self.bot.shown(turns.only(in_doubt))
        possible, rows = suspects(turns.observations), turns.games
        beliefs = network.beliefs(network.step(replace(turns, memory=self._memory)), turns.observations)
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
