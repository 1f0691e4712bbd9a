"""Tables of every registered game, and seeded random play at them."""

from functools import cache

import numpy as np
import pytest

from commonground.envs.core.aec import GameEnv
from commonground.envs.core.chance import game_seeds
from commonground.envs.core.states import Games
from commonground.envs.registry import all_games
from tests.envs.common_ground.scene import PINNED

# Random seats wreck the world by round 8. From this cooler start they reach every round and every ending.
RULESETS = {"common-ground": PINNED.with_values({"setup.ppm": 380})}


@cache
def table_of(game, **options):
    return game.table(RULESETS.get(game.name), **options)


def _params(option_sets):
    return [
        pytest.param(
            table_of(game, **options), id="-".join([game.name, *(f"{k}={v}" for k, v in options.items())])
        )
        for game in all_games()
        for options in option_sets(game)
    ]


def _sizes(game):
    return [{"players": players} for players in game.seat_counts]


def _one_option_changed(game):
    usual = game.options()
    return [
        {name: value}
        for name, values in game.hints.option_mix.items()
        for value in values
        if name != "players" and value != getattr(usual, name) and not isinstance(value, float)
    ]


def _every_switch_on(game):
    switches = {name: True for name, value in game.options() if isinstance(value, bool)}
    return [{"players": players, **switches} for players in (game.seat_counts[0], game.seat_counts[-1])]


def _usual_and_talking(game):
    return [{}, {"talk": True}]


every_game = pytest.mark.parametrize("game", all_games(), ids=lambda game: game.name)
usual_tables = pytest.mark.parametrize("table", _params(_usual_and_talking))
every_size = pytest.mark.parametrize("table", _params(lambda game: _sizes(game) + _every_switch_on(game)))
every_table = pytest.mark.parametrize(
    "table", _params(lambda game: _sizes(game) + _one_option_changed(game) + _every_switch_on(game))
)


@cache
def _verb_weights(action_names):
    verbs = [name.split()[0] for name in action_names]
    return np.array([verbs.count(verb) ** -0.5 for verb in verbs])


def random_actions(table, masks, random):
    """A legal action for each mask. Verbs with few actions are favoured, or nearly every move would build."""
    return (masks * _verb_weights(table.action_names) / random.exponential(size=masks.shape)).argmax(axis=-1)


def random_move(env, random):
    return int(random_actions(env.table, env.observe(env.agent_selection)["action_mask"], random))


def is_over(env):
    return all(env.terminations.values())


def started(table, seed=0, moves=0):
    """An environment after that many random moves, or at the end of its game if that comes first."""
    env, random = GameEnv(table), np.random.default_rng(seed)
    env.reset(seed=seed)
    for _ in range(moves):
        if is_over(env):
            break
        env.step(random_move(env, random))
    return env


def finished(table, seed=0):
    env = started(table, seed, moves=5000)
    assert is_over(env)
    return env


def random_play(table, count, seed=0, luck=0):
    """Yields the games after the deal and after each step, with the rows that moved, until all have ended."""
    games, random = Games.dealt(table, game_seeds(seed, count)), np.random.default_rng(luck)
    moved = np.arange(count)
    for _ in range(5000):
        yield games, moved
        moved, seats = games.waiting()
        if not len(moved):
            return
        masks = games.look(moved, seats)[1]
        assert masks.any(axis=1).all(), "a seat is to act but has no legal action"
        games.play(moved, random_actions(table, masks, random))
    raise AssertionError("a game does not end")


def seen_by(env, agent, history=True):
    """Everything that the environment tells this seat."""
    observed = env.observe(agent)
    return {
        "observation": observed["observation"].tolist(),
        "mask": observed["action_mask"].tolist(),
        "view": env.view(agent),
        "history": env.history(agent) if history else None,
        "info": dict(env.infos[agent]),
        "turn": env.agent_selection,
        "reward": env.rewards[agent],
    }


def seen_by_all(env):
    return [seen_by(env, agent) for agent in env.possible_agents]
