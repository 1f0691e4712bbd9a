"""What training costs, and what each part of the learner is worth. Both are judged against a frozen bot."""

import time
from functools import cache
from typing import Annotated, Any

import typer
from stable_baselines3.common.callbacks import BaseCallback

from commonground.agents.bot import Bot
from commonground.agents.match import Measured
from commonground.evaluation.core.estimates import rate
from commonground.evaluation.core.figures import number, percent
from commonground.evaluation.strength import yardstick
from commonground.training import train
from commonground.training.recurrent import Gru
from strength_rows import GAME, MEASURES, REFERENCE, gain, head, in_one_seat, scores, show, written

WITHOUT: dict[str, dict[str, Any]] = {
    "nothing": {},
    "mix": {"mix": 1},
    "kept_share": {"ppo": {"kept_share": 1}},
    "shaping": {"aids": {"shaping": 0}},
    "snapshots": {"league": {"snapshot_share": 0}},
    "styles": {"league": {"style_share": 0}},
}
_COLUMNS = "Baron: points of wins", "one Citizen: reward", "its Baron wins at its own table"


def _judge(bot: Bot, games: int) -> tuple[list[str], bool]:
    """The columns, and whether it beats the reference bot in both roles at the reference bot's table."""
    away = {role: in_one_seat(role, games, REFERENCE, bot) for role in MEASURES}
    gains = {role: gain(role, away[role], _at_home(role, games)) for role in MEASURES}
    cells = [*(written(*each) for each in gains.items()), percent(rate(scores("baron", games, bot)["win"]))]
    return cells, all(each.sign > 0 for each in gains.values())


@cache
def _at_home(role: str, games: int) -> Measured:
    return in_one_seat(role, games, REFERENCE, REFERENCE)


def time_to_strength(budgets: str = "10,20,40,80", seed: int = 1, games: int = 12_000) -> None:
    """Core-seconds until a fresh run beats the reference bot in both roles, at its own table.

    Schedules are stretched to a run's length, so each budget, in millions of decisions, is a run of its own.
    """
    head("decisions", "core-seconds", *_COLUMNS)
    for budget in map(float, budgets.split(",")):
        started = time.process_time()
        bot = train(GAME, int(budget * 1e6), seed).bot
        seconds = time.process_time() - started
        cells, is_stronger = _judge(bot, games)
        show(f"{budget:g}M", f"{seconds:.0f}", *cells)
        if is_stronger:
            print(f"\nTime to strength: {seconds:.0f} core-seconds.")
            return
    print("\nNo budget beat the reference bot in both roles.")


class _OnTheClock(BaseCallback):
    """Sets the run's progress by its CPU time, so that every variant gets the same compute."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds, self.started = seconds, time.process_time()

    def _on_step(self) -> bool:
        share = (time.process_time() - self.started) / self.seconds
        self.model.num_timesteps = int(share * self.model._total_timesteps)
        return True


def parts(
    without: Annotated[list[str] | None, typer.Argument()] = None,
    seconds: float = 120,
    seeds: str = "1,2",
    games: int = 4000,
) -> None:
    """The default recipe with one part left out, at equal compute."""
    train(GAME, 1, 0)  # Loading the kernels is not on any variant's clock.
    head("without", "seed", *_COLUMNS)
    for part in without or WITHOUT:
        for seed in map(int, seeds.split(",")):
            bot = train(GAME, 10**9, seed, config=WITHOUT[part], callback=_OnTheClock(seconds)).bot
            show(part, seed, *_judge(bot, games)[0])


class Forgetful(Gru):
    """The same layers and the same updates, with the state wiped at every decision."""

    def forward(self, observations: Any, state: Any) -> Any:
        return super().forward(observations, 0 * state)


def memory(
    game: str = "common-ground", decisions: int = 2_000_000, seeds: str = "1,2", games: int = 2000
) -> None:
    """The recurrent example with and without its memory, on the yardstick."""
    head("network", "seed", "mean reward on the yardstick")
    for network in (Gru, Forgetful):
        for seed in map(int, seeds.split(",")):
            bot = train(game, decisions, seed, network=network).bot
            show(network.__name__, seed, number(yardstick(game, bot, games)[0].overall.reward, 3))
