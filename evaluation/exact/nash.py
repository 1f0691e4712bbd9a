"""How far bots are from equilibrium in a reduced game, by OpenSpiel's NashConv."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.neural import NeuralBot
from commonground.agents.rollout import note_illegal
from commonground.agents.scripted import RandomBot
from commonground.envs.core.chance import checked_seed, game_seeds
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.exact.tree import Tree, grow_tree

# Cards 1 to 4 and three rounds, with limits cut in about the same proportion: at two seats the common
# holds 6 cows for the game or 4 a round.
REDUCED_RULES = {
    "deck": {"cards": [1, 2, 3, 4], "discards": 1},
    "private": {"limit": 4},
    "common": {"game_limit": 12, "round_limit": 8},
}

# Pure self-play. A high entropy bonus that fades keeps both seats from chasing each other in circles.
SELF_PLAY = {
    "mix": 0,
    "evaluation_games": 0,
    "ppo": {
        "hidden": [64, 64],
        "games_per_batch": 1024,
        "minibatch": 1024,
        "learning_rate": [2e-3, 1e-4],
        "entropy": [0.1, 0.01],
    },
    "aids": {"shaping": 0},
    "league": {"snapshot_share": 0, "style_share": 0},
}
MAX_DECISIONS = 10**9
MAX_CFR_ITERATIONS = 100_000
MAX_SAMPLES = 10_000


def nash_conv(
    table: Table,
    bots: Sequence[BotSource] = (),
    seed: int | None = None,
    *,
    cfr_iterations: int = 100,
    decisions: int = 2_000_000,
    samples: int = 32,
    progress: Callable[[int], None] | None = None,
) -> dict[str, Any]:
    """The NashConv of uniform play, CFR, a policy trained here by self-play, and `bots`, as plain JSON.

    NashConv is the sum over seats of what a best response would gain, in the table's reward. Zero
    `cfr_iterations` or `decisions` leaves that row out. `progress` is told of each row done.
    """
    from commonground.evaluation.exact.openspiel import SpielGame

    limits = {
        "decisions": (decisions, 0, MAX_DECISIONS),
        "cfr_iterations": (cfr_iterations, 0, MAX_CFR_ITERATIONS),
        "samples": (samples, 2, MAX_SAMPLES),
    }
    for name, (value, least, most) in limits.items():
        if not least <= value <= most:
            raise InputError(f"{name} is {least} to {most:,}, not {value}.")
    seed = checked_seed(seed)
    loaded = [load_bot(table.game, bot, seed) for bot in bots]
    tree = grow_tree(table)
    spiel = SpielGame(tree)
    rows: list[dict[str, Any]] = []

    def add(name: str, policy: Any, sampled: bool = False) -> None:
        rows.append({"policy": name, "nash_conv": spiel.nash_conv(policy), "sampled": sampled})
        if progress is not None:
            progress(1)

    add("uniform", spiel.uniform())
    if decisions:
        add("self-play", spiel.policy(move_chances(_self_play(table, decisions, seed), tree)[0]))
    if cfr_iterations:
        add("CFR", spiel.cfr(cfr_iterations))
    for bot in loaded:
        chances, sampled = move_chances(bot, tree, samples, seed)
        add(bot.name, spiel.policy(chances), sampled)
    uniform = rows[0]["nash_conv"]
    return {
        "options": table.options.model_dump(),
        "rules": table.ruleset.changes(),
        "seed": seed,
        "endings": len(tree.rewards),
        "information_sets": len(tree.seats),
        "cfr_iterations": cfr_iterations,
        "decisions": decisions,
        "samples": samples,
        "policies": [
            row | {"of_uniform": row["nash_conv"] / uniform if uniform > 1e-9 else None} for row in rows
        ],
    }


def move_chances(bot: Bot, tree: Tree, samples: int = 32, seed: int = 0) -> tuple[Array, bool]:
    """[information set, action], and whether it is only an estimate, from a bot whose answers varied."""
    if isinstance(bot, NeuralBot):
        bot.check_ruleset(tree.table)
        outputs = bot.network.outputs(tree.observations)
        return bot.network.head.probabilities(outputs, tree.observations, tree.masks, bot.temperature), False
    if isinstance(bot, RandomBot):
        return tree.masks / tree.masks.sum(axis=1, keepdims=True), False
    rows, counts = np.arange(len(tree.seats)), np.zeros(tree.masks.shape)
    for sample in range(samples):
        luck = game_seeds(seed, len(rows), sample * len(rows))
        turns = Turns(
            tree.table,
            rows,
            tree.seats,
            tree.observations,
            tree.masks,
            luck,
            lambda: (tree.public, tree.private),
        )
        actions = np.ascontiguousarray(bot.choose(turns), np.int64)
        note_illegal(turns, actions)
        for reason in turns.failures.values():
            raise InputError(f"The bot '{bot.name}' {reason}.")
        counts[rows, actions] += 1
    return counts / samples, bool((counts.max(axis=1) < samples).any())


def _self_play(table: Table, decisions: int, seed: int) -> NeuralBot:
    from commonground.training import train

    options = table.options.model_dump()
    return train(table.game, decisions, seed, config=SELF_PLAY, ruleset=table.ruleset, **options).bot
