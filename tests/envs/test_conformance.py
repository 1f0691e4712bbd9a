"""PettingZoo's own checks, and the promises that saved bots rely on."""

import hashlib
import json
import subprocess
import sys
from importlib import import_module

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, seed_test

from commonground.envs import InputError
from commonground.envs.core.aec import GameEnv
from commonground.envs.registry import find_game
from tests.envs.tables import every_game, every_size, every_table, finished, started, table_of, usual_tables

# Saved bots index these layouts. To change one, make a new version of the environment.
LAYOUTS = {"common-ground": ("c6f5cc06f1f3", "62eae0dd1ff8"), "tragedy": ("b4e145cc1faf", "2be96d020edd")}


@every_size
@pytest.mark.filterwarnings("error")
def test_pettingzoo_api_test_passes_without_warnings(table):
    api_test(GameEnv(table), num_cycles=300)


@every_size
@pytest.mark.filterwarnings("error")
def test_pettingzoo_seed_test_passes_without_warnings(table):
    seed_test(lambda: GameEnv(table), num_cycles=100)


@every_game
def test_the_observation_layout_and_action_names_never_change(game):
    actions = hashlib.sha256("\n".join(game.table().action_names).encode()).hexdigest()[:12]
    assert (game.layout.fingerprint, actions) == LAYOUTS[game.name]


@every_game
def test_named_slices_cover_the_observation_and_action_names_differ(game):
    slices = list(game.layout.slices.values())
    assert [place for piece in slices for place in range(piece.start, piece.start + piece.size)] == list(
        range(game.layout.size)
    )
    assert all(piece.meaning for piece in slices)
    assert len(set(game.table().action_names)) == game.action_count


@every_table
def test_spaces_are_the_same_at_every_table(table):
    env, usual = GameEnv(table), GameEnv(table.game.table())
    assert env.possible_agents == [f"player_{seat}" for seat in range(table.players)]
    for agent in env.possible_agents:
        assert env.observation_space(agent) == usual.observation_space("player_0")
        assert env.action_space(agent) == usual.action_space("player_0")
    assert env.action_names == usual.action_names


@usual_tables
def test_any_seat_can_look_at_any_time_but_only_the_one_to_act_has_a_mask(table):
    for env, acting in [(started(table, moves=moves), True) for moves in (0, 5, 11)] + [
        (finished(table), False)
    ]:
        assert env.state_space.contains(env.state())
        for agent in env.possible_agents:
            observed, view = env.observe(agent), env.view(agent)
            assert env.observation_space(agent).contains(observed)
            assert observed["action_mask"].any() == (acting and agent == env.agent_selection)
            assert view["legal"] == [env.action_names[i] for i in np.flatnonzero(observed["action_mask"])]
            assert json.loads(json.dumps(view)) == view


@every_table
def test_a_finished_game_has_a_plain_result_and_a_readable_history(table):
    env = finished(table)
    assert json.loads(json.dumps(env.result())) == env.result()
    assert len(env.result()["scores"]) == table.players
    assert all(line.endswith(".") and "{" not in line for line in env.history("player_0"))


@every_game
def test_the_public_module_and_the_pettingzoo_registry_make_the_game(game):
    module = import_module(f"commonground.envs.{game.env_name}")
    made = pettingzoo.make("aec", f"commonground/{game.package}-v0", players=3)
    assert made.table.options == module.env(players=3).table.options == module.batch(2, players=3).table.options
    assert module.env().table.options == game.options()
    assert find_game(game.env_name) is find_game(game.name.upper()) is game


@every_game
@pytest.mark.parametrize(
    "options", [{"players": 0}, {"players": 7}, {"players": 2.5}, {"talk": "maybe"}, {"colour": 1}]
)
def test_a_bad_option_is_refused_by_name(game, options):
    with pytest.raises(InputError, match=next(iter(options))):
        table_of(game, **options)


@pytest.mark.slow
def test_playing_never_imports_torch():
    script = """
import sys
from importlib import import_module
from commonground.agents import Lineup, bot_names, load_bot, play_games
from commonground.envs.registry import all_games

for game in all_games():
    env = import_module(f"commonground.envs.{game.env_name}").env(players=game.seat_counts[0])
    for name in bot_names(game):
        env.reset(seed=0)
        env.step(load_bot(game, name, seed=0).act(env.view(env.agent_selection)))
    assert len(play_games(env.table, Lineup(game, "random"), 2, seed=0).results()) == 2
print(sorted({"torch", "stable_baselines3", "sb3_contrib"} & set(sys.modules)))
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert ran.stdout == "[]\n", ran.stderr
