"""Bots at boxes that they never trained on, against specialists that trained on just that box."""

from pathlib import Path

import numpy as np

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.loading import BotSource
from commonground.envs.common_ground.drawn_boxes import draw_box
from commonground.envs.core.game import Table
from commonground.envs.core.ruleset import Ruleset
from commonground.evaluation.core.panels import members_of
from commonground.training import fine_tune
from strength_rows import GAME, SEED, gain, head, in_one_seat, show, written

EXAMPLE = Path(__file__).parents[2] / "examples" / "box"
DRAWN = range(10)  # Training draws its boxes from 64-bit seeds.
# Bold steps. A timid fine-tune finds little, and would flatter the bot that it began as.
_SPECIALIST = {"ppo": {"learning_rate": [2e-3, 1e-5], "entropy": [0.015, 0.0005], "minibatch": 2560}}
_STEPS, _PILOT_GAMES = (8, 4, 2, 1), 256


def evened(box: Ruleset, bot: BotSource) -> Ruleset:
    """With its baselines shifted until the table wins about half, as its designer would have them."""

    def shifted(shift: int) -> Ruleset:
        return box.with_values({"baselines.baron_on": [each + shift for each in box.baselines.baron_on]})

    shift = 0
    for step in _STEPS:
        games = play_games(GAME.table(shifted(shift)), Lineup(GAME, bot), _PILOT_GAMES, SEED).games
        shift += step if games.wins[games.roles == 0].mean() > 0.5 else -step
    return shifted(shift)


def held_out_tables(bot: BotSource) -> dict[str, Table]:
    drawn = {f"drawn {seed}": evened(draw_box(seed), bot) for seed in DRAWN}
    return {name: GAME.table(box) for name, box in {"lean": "lean", "example": EXAMPLE, **drawn}.items()}


def specialists(
    bots: str = "panel", decisions: int = 10_000_000, games: int = 6000, out: Path = Path("runs/specialists")
) -> None:
    """One Citizen's reward at a specialist's table, less the specialist's own there.

    Each specialist starts from the first of `bots`, and is kept in `out`.
    """
    members = [load_bot(GAME, member) for member in members_of(GAME, bots)]
    head(f"{games:,} games", *(bot.name for bot in members))
    gaps = []
    for name, table in held_out_tables(members[0]).items():
        folder = out / name.replace(" ", "_")
        specialist = fine_tune(table, members[0], decisions, SEED, config=_SPECIALIST, out=folder)
        own = in_one_seat("citizen", games, specialist, specialist, table)
        row = [gain("citizen", in_one_seat("citizen", games, specialist, bot, table), own) for bot in members]
        show(name, *(written("citizen", each) for each in row))
        gaps.append([each.value for each in row])
    for name, summary in (("mean", np.mean), ("worst", np.min)):
        show(name, *(f"{each:+.3f}" for each in summary(gaps, axis=0)))


def visits(hosts: list[str], bots: str = "panel", games: int = 12_000) -> None:
    """Each bot in one seat at each host's table, less the host's own figure there."""
    members = members_of(GAME, bots)
    for role in GAME.roles:
        head(f"as {role}, {games:,} deals", *map(str, members))
        for host in hosts:
            own = in_one_seat(role, games, host, host)
            gains = (gain(role, in_one_seat(role, games, host, bot), own) for bot in members)
            show(Path(host).stem, *(written(role, each) for each in gains))
