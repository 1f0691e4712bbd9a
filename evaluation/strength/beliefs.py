"""`beliefs`: how well a trained bot's beliefs about the hidden role match the truth."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.head import softmax
from commonground.agents.loading import DEFAULT_BOT, BotSource
from commonground.agents.match import Played, check_game_count
from commonground.agents.memory import Memory
from commonground.agents.neural import NeuralBot
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.envs.core.states import Games
from commonground.evaluation.core.counting import noted
from commonground.evaluation.core.figures import Estimate, number, percent
from commonground.evaluation.core.metrics import Counts, Metric
from commonground.evaluation.core.panels import Bots, label_of
from commonground.evaluation.core.result import Result
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.running import Progress
from commonground.evaluation.report import Grid, Report, line_chart
from commonground.evaluation.scoring.pooling import pooled
from commonground.evaluation.scoring.scenarios import Player, Scenario
from commonground.evaluation.scoring.scorer import Scorecard, Scorer
from commonground.evaluation.scoring.scores import Score
from commonground.evaluation.strength.reports import plain_report

BINS = 10
_WORST_BRIER = 2  # Of being sure, and wrong.


class Bin(Result):
    believed: float
    true: Estimate
    beliefs: int


class Calibration(Scorecard):
    FATE = "the figures leave out"  # Unless the believer itself failed, which a network seldom can.

    format: str = "commonground-beliefs"
    bots: str
    options: dict[str, Any]
    seed: int
    brier: Estimate
    uninformed_brier: Estimate
    calibration_error: float
    bins: list[Bin]


def belief_calibration(
    table: Table,
    bots: Bots = DEFAULT_BOT,
    games: int = 4000,
    seed: int | None = None,
    hidden: BotSource | None = None,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Scores the beliefs held at every decision at which the role's holder is in doubt.

    Brier scores sum over the seats and "nobody"; the uninformed one spreads its belief evenly over whoever
    is not ruled out.

    Args:
        table: The game with its options and ruleset.
        bots: The trained bot whose beliefs are scored, or a panel of them.
        games: For each.
        seed: Makes the result repeatable.
        hidden: Another bot for the hidden role. Games that it stops by failing are left out.
        out: A folder for report.html and report.json.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the work done and its total.
    """
    check_game_count(games)
    if table.game.hints.suspects is None:
        raise InputError(f"{table.game.name} has no hidden role that its bots hold beliefs about.")
    scorer = Scorer("beliefs", table, out, overwrite, workers, scheduler, progress)
    members = scorer.enter(bots, seed := scorer.seed(seed))
    rivals = members if hidden is None else scorer.enter([hidden], seed)
    if len(rivals) not in (1, len(members)):
        raise InputError("Panels for the two roles must have as many members.")
    scenarios = [
        _scenario(table, member, rivals[index % len(rivals)], games, seed)
        for index, member in enumerate(members)
    ]
    played = list(scorer.play(scenarios, games=games, seed=seed).values())
    if not all(each["uninformed_brier"].games for each in played):
        for failure in scorer.failures:
            raise InputError(f"No belief could be scored. The bot '{failure.bot}' {failure.reason}.")
        raise InputError("With these options nobody is ever in doubt about the roles.")
    result = Calibration(
        **scorer.record(),
        bots=label_of(table, [member.name for member in members]),
        options=table.options.model_dump(),
        seed=seed,
        brier=pooled([each["brier"].estimate() for each in played]),
        uninformed_brier=pooled([each["uninformed_brier"].estimate() for each in played]),
        calibration_error=pooled(list(map(_calibration_error, played))),
        bins=[each for index in range(BINS) if (each := _bin(played, index)) is not None],
    )
    return scorer.publish(_report(table, result))


def _scenario(table: Table, believer: Player, rival: Player, games: int, seed: int) -> Scenario:
    if not isinstance(believer.source, NeuralBot):
        raise InputError(f"The bot '{believer.name}' holds no beliefs about roles; a trained policy does.")
    watcher, (crowd, hidden) = partial(_Beliefs, believer.source), table.game.roles[:2]

    def ratio(total: str, chances: str, played: Played) -> Counts:
        return noted(played, watcher, total), noted(played, watcher, chances)

    brier: dict[str, Any] = {"share": False, "least": 0, "watcher": watcher}
    by_bin: dict[str, Any] = {"over": lambda table: map(str, range(BINS)), "watcher": watcher}
    scores = [
        Score("brier", "Its Brier score", partial(ratio, "brier", "decisions"), worst=_WORST_BRIER, **brier),
        Metric("uninformed_brier", "That of an even guess", partial(ratio, "even", "decisions"), **brier),
        Metric("believed", "The mean belief", partial(ratio, "believed", "beliefs"), **by_bin),
        Metric("true", "Beliefs that were true", partial(ratio, "true", "beliefs"), **by_bin),
    ]
    others = dict.fromkeys(table.game.roles, believer) | {hidden: rival}
    return Scenario(table, crowd, believer, others, scores, games, seed)


class _Beliefs:
    """Watches the games, and sums by game so that intervals can be by game."""

    def __init__(self, bot: NeuralBot, table: Table, games: int) -> None:
        self._memory = Memory()  # Its own, or a recurrent network would take each decision twice.
        self.bot = bot
        self.decisions, self.brier, self.even = np.zeros((3, games))
        self.beliefs, self.believed, self.true = np.zeros((3, games, BINS))

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        network, suspects = self.bot.network_at(turns.table), self.bot.game.hints.suspects
        assert suspects is not None
        in_doubt = np.flatnonzero(suspects(turns.observations).sum(axis=1) > 1)
        turns = self.bot.shown(turns.only(in_doubt))
        possible, rows = suspects(turns.observations), turns.games
        beliefs = network.beliefs(network.step(replace(turns, memory=self._memory)), turns.observations)
        truth = np.eye(MAX_SEATS + 1)[games.culprits[turns.games, turns.seats]]
        self.decisions[rows] += 1
        for scores, guess in ((self.brier, beliefs), (self.even, softmax(np.zeros_like(beliefs), possible))):
            scores[rows] += ((guess - truth) ** 2).sum(axis=1)
        row, column = np.nonzero(possible)
        cells = rows[row], np.minimum((beliefs[row, column] * BINS).astype(int), BINS - 1)
        np.add.at(self.beliefs, cells, 1)
        np.add.at(self.believed, cells, beliefs[row, column].clip(0, 1))
        np.add.at(self.true, cells, truth[row, column])


def _calibration_error(figures: Figures) -> float:
    beliefs = [figures["true"][index].chances for index in range(BINS)]
    return float(np.average(abs(figures["believed"].values() - figures["true"].values()), weights=beliefs))


def _bin(members: list[Figures], index: int) -> Bin | None:
    if not (held := [each for each in members if each["true"][index].games]):
        return None
    return Bin(
        believed=pooled([each["believed"][index].estimate().value for each in held]),
        true=pooled([each["true"][index].estimate() for each in held]),
        beliefs=round(sum(each["true"][index].chances for each in held)),
    )


def _report(table: Table, result: Calibration) -> Report[Calibration]:
    rows = [[f"{each.believed:.1%}", percent(each.true), each.beliefs, each.true.games] for each in result.bins]
    grid = Grid("Calibration", ["believed", "true", "beliefs", "games"], rows)
    summary = (
        f"The Brier score is {number(result.brier, 3)} over {result.brier.games:,} games, against "
        f"{number(result.uninformed_brier, 3)} for an even guess. Beliefs are off by "
        f"{100 * result.calibration_error:.1f} points on average."
    )
    believed, true = [round(100 * each.believed) for each in result.bins], [each.true for each in result.bins]
    chart = line_chart("Calibration", believed, {"true": true}, "believed, %", "true, %")
    return plain_report(f"The beliefs of {result.bots}", table, result, [summary], [grid], [chart])
