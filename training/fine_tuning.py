"""The one fine-tuner: more training at one table, for what-ifs, exploiters and the bluffing set alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback

from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import play_games
from commonground.agents.neural import NeuralBot
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, merged
from commonground.envs.core.game import Table
from commonground.training.run import train
from commonground.training.self_play import ExtraReward

LEARNING_RATE = (6e-4, 5e-5)
_BATCHES = 25  # Small budgets get small batches, so that the seats still answer each other many times.
_GAMES_A_BATCH = (16, 2048)


def fine_tune(
    table: Table,
    bot: BotSource | None,
    decisions: int,
    seed: int,
    *,
    frozen: Mapping[str, BotSource] | None = None,
    lone_role: str | None = None,
    forbid: Sequence[str] = (),
    config: Mapping[str, Any] | None = None,
    callback: BaseCallback | list[BaseCallback] | None = None,
    varying: Sequence[str] = (),
    out: PathLike | None = None,
    whole_recipe: bool = False,
    extra_reward: ExtraReward | None = None,
) -> NeuralBot:
    """A bot after more self-play at one table, on the true rewards and with no other opponents.

    Args:
        table: The game with its options and ruleset.
        bot: The trained bot to start from, which is left as it is. None starts from scratch.
        decisions: How many of its own to learn from.
        seed: Of the training.
        frozen: By role, a bot that plays it instead of the learner.
        lone_role: Learn in only one seat of this role; `frozen` then names every role.
        forbid: Actions that the learner may not take. The result does not itself keep to them.
        config: Training config values that take precedence over those chosen here.
        callback: Stable-Baselines3 callbacks, which step once a batch.
        varying: Options that vary from game to game, instead of keeping the table's value.
        out: A run's folder to checkpoint in, and to go on from.
        whole_recipe: Keep `train`'s own aids, league and step sizes, as a fresh network needs.
        extra_reward: (games, decisions) -> [game, seat], added to the rewards.
    """
    game, start = table.game, None if bot is None else load_bot(table.game, bot)
    if start is not None and not isinstance(start, NeuralBot):
        raise InputError(f"Only one trained bot for every role can be fine-tuned, which '{start.name}' is not.")
    ppo = {
        "learning_rate": LEARNING_RATE,
        "minibatch": 1024,
        "games_per_batch": _games_a_batch(table, start, decisions, lone_role),
    }
    learned = start.info.config.get("ppo", {}) if start is not None and start.info is not None else {}
    if entropy := learned.get("entropy"):
        ppo["entropy"] = entropy[-1]  # More would loosen its play.
    own = {
        "mix": {} if varying else 0,
        "lone_role": lone_role,
        "forbid": list(forbid),
        "ppo": ppo,
        "evaluation_games": 0,
        "aids": {"shaping": 0, "cover": 0},
        "league": {"snapshot_share": 0, "style_share": 0, "styles": {role: [] for role in game.roles}},
    }
    if whole_recipe:
        own = {key: own[key] for key in ("mix", "lone_role", "forbid", "evaluation_games")}
    tuned = train(
        game,
        decisions,
        seed,
        out,
        resume=out is not None,
        config=merged(own, config or {}),
        ruleset=table.ruleset,
        frozen=frozen,
        start_from=start,
        callback=callback,
        extra_reward=extra_reward,
        **{name: value for name, value in table.options if name not in varying},
    ).bot
    tuned.name = "trained" if start is None else f"{start.name} (adapted)"
    return tuned


def _games_a_batch(table: Table, bot: NeuralBot | None, decisions: int, lone_role: str | None) -> int:
    """A few games tell how many decisions a game takes."""
    (fewest, most), seats = _GAMES_A_BATCH, table.players if lone_role else 1
    # Without its info, it does not warn of the ruleset that it will learn.
    silent = "random" if bot is None else NeuralBot(bot.name, bot.network_at(table), seed=0)
    made = len(play_games(table, Lineup(table.game, silent), fewest, 0, events=True).moves.rows)
    return min(
        max(decisions * seats * fewest // (_BATCHES * max(made, 1)), fewest), most if lone_role else most // 4
    )
