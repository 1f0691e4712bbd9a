"""Fine-tunes a trained bot to one table, since a bot that has not adapted misjudges a change of rules."""

import threading
from collections.abc import Mapping, Sequence

from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import play_games
from commonground.agents.neural import NeuralBot
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table

LEARNING_RATE = (3e-4, 5e-5)
_BATCHES = 25  # Small budgets get small batches, so that the seats still answer each other many times.
_GAMES_A_BATCH = (16, 384)
# Training sets thread counts for the whole process, and a Dask worker may run jobs on several threads.
_ONE_AT_A_TIME = threading.Lock()


def adapt(
    table: Table,
    bot: BotSource,
    decisions: int,
    seed: int,
    *,
    frozen: Mapping[str, BotSource] | None = None,
    lone_role: str | None = None,
    forbid: Sequence[str] = (),
) -> NeuralBot:
    """`bot` after more self-play at exactly this table, on the true rewards and with no other opponents.

    `frozen`, `lone_role` and `forbid` are as in `train`. The result does not itself keep to `forbid`.
    """
    start = load_bot(table.game, bot)
    if not isinstance(start, NeuralBot):
        raise InputError(f"Only one trained bot for every role can be fine-tuned, which '{start.name}' is not.")
    ppo: dict[str, object] = {
        "learning_rate": LEARNING_RATE,
        "games_per_batch": _games_a_batch(table, start, decisions * (table.players if lone_role else 1)),
    }
    if start.info is not None and (entropy := start.info.config.get("ppo", {}).get("entropy")):
        ppo["entropy"] = entropy[-1]
    config = {
        "vary": False,
        "lone_role": lone_role,
        "forbid": list(forbid),
        "ppo": ppo,
        "aids": {"shaping": 0, "cover": 0, "handicap": False},
        "league": {"snapshot_share": 0, "style_share": 0, "styles": {role: [] for role in table.game.roles}},
    }
    with _ONE_AT_A_TIME:
        from commonground.training import train

        run = train(
            table.game,
            decisions,
            seed,
            config=config,
            ruleset=table.ruleset,
            frozen=frozen,
            start_from=start,
            **table.options.model_dump(),
        )
    run.bot.name = f"{start.name} (adapted)"
    return run.bot


def _games_a_batch(table: Table, bot: NeuralBot, decisions: int) -> int:
    """`decisions` are those of the whole table. A few games tell how many of them a game takes."""
    (fewest, most), made = _GAMES_A_BATCH, []
    silent = NeuralBot(bot.name, bot.network, seed=0)  # It does not warn of the ruleset that it will learn.
    play_games(table, Lineup(table.game, silent), fewest, 0, watch=lambda _, turns, __: made.append(len(turns)))
    return min(max(decisions * fewest // (_BATCHES * max(sum(made), 1)), fewest), most)
