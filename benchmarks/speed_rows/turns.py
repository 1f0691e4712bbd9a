"""One game at a time: our AEC loop, PettingZoo's tic-tac-toe and OpenSpiel's Hanabi."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pettingzoo
import pyspiel
from open_spiel.python.observation import make_observation

from speed_rows.timing import TABLES, Effort, Work, race

Pick = Callable[[Any], int]  # From a mask to one of its actions.
Loop = Callable[[Pick], int]  # Plays the same seeded games each time; returns the decisions made.


def aec_loop(env: Any, games: int) -> Loop:
    def play(pick: Pick) -> int:
        decisions = 0
        env.reset(seed=0)
        for _ in range(games):
            for _ in env.agent_iter():
                observation, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    env.step(pick(observation["action_mask"]))
                    decisions += 1
            env.reset()
        return decisions

    return play


def parallel_loop(env: Any, games: int) -> Loop:
    """Only the seats that are asked count as decisions."""

    def play(pick: Pick) -> int:
        decisions = 0
        for game in range(games):
            seen, infos = env.reset(seed=game)
            while env.agents:
                asked = {agent: pick(seen[agent]["action_mask"]) for agent in seen if infos[agent]["asked"]}
                seen, _, _, _, infos = env.step(asked)
                decisions += len(asked)
        return decisions

    return play


def hanabi_loop(games: int) -> Loop:
    """Uses OpenSpiel's reusable observation buffer, which is faster than `observation_tensor`."""
    game = pyspiel.load_game("hanabi", {"players": 4})
    observation = make_observation(game)

    def play(pick: Pick) -> int:
        decisions, chance = 0, random.Random(0)
        for _ in range(games):
            state = game.new_initial_state()
            while not state.is_terminal():
                if state.is_chance_node():
                    state.apply_action(pyspiel.sample_action(state.chance_outcomes(), chance.random())[0])
                else:
                    observation.set_from(state, state.current_player())
                    state.apply_action(pick(state.legal_actions_mask()))
                    decisions += 1
        return decisions

    return play


def random_pick() -> Pick:
    uniform = random.Random(0).random

    def pick(mask: Any) -> int:
        legal = np.asarray(mask).nonzero()[0]
        return int(legal[int(uniform() * len(legal))])

    return pick


def picked(loop: Loop) -> Work:
    return lambda: loop(random_pick())


def replayed(loop: Loop) -> Work:
    """The games of `picked`, with the moves chosen beforehand."""
    moves, pick = [], random_pick()

    def remember(mask: Any) -> int:
        moves.append(pick(mask))
        return moves[-1]

    def work() -> int:
        following = iter(moves).__next__
        return loop(lambda mask: following())

    loop(remember)
    return work


def measure(effort: Effort) -> dict[str, float]:
    loops = {name: aec_loop(game.env(players=players), 100) for name, (game, players) in TABLES.items()}
    for name, (game, players) in TABLES.items():
        loops[f"{name}.parallel"] = parallel_loop(game.parallel_env(players=players), 10)
    loops["tic_tac_toe"] = aec_loop(pettingzoo.make("aec", "classic/tictactoe-v3"), 100)
    loops["bare_tic_tac_toe"] = aec_loop(pettingzoo.make("aec", "classic/tictactoe-v3").unwrapped, 100)
    loops["hanabi"] = hanabi_loop(100)
    contestants = {
        f"{name}.{way.__name__}": way(loop) for name, loop in loops.items() for way in (replayed, picked)
    }
    return race(contestants, effort)
