import itertools
import sys
from unittest import mock

import numpy as np
import pettingzoo
import pytest
from pettingzoo import test as checks
from pettingzoo.utils import wrappers
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

from commonground.envs import IllegalMoveError
from commonground.envs.registry import GAME_PACKAGES
from tests.integrations.examples import example

pytestmark = pytest.mark.parametrize("game", GAME_PACKAGES)


def make(game, **options):
    return pettingzoo.make("aec", f"commonground/{game}-v0", **options)


def standard(env):
    env = wrappers.TerminateIllegalWrapper(env, illegal_reward=-1)
    return wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(env))


def play(env, encode=int):
    """Returns all that `last` showed."""
    random, seen = np.random.default_rng(0), []
    env.reset(seed=5)
    for agent in env.agent_iter():
        observation, reward, done, _, _ = env.last()
        seen.append((agent, observation["observation"].tobytes(), reward, done))
        env.step(None if done else encode(random.choice(np.flatnonzero(observation["action_mask"]))))
    return seen


def test_the_registry_passes_options_on(game):
    env = make(game, players=3, talk=True)
    assert (str(env), env.max_num_agents, env.table.options.talk) == (f"{game}_v0", 3, True)


def test_render_test(game):
    checks.render_test(lambda render_mode: make(game, render_mode=render_mode))


@pytest.mark.filterwarnings("error:State")
def test_state_test(game):
    checks.state_test(standard(make(game)), turn_based_aec_to_parallel(standard(make(game))))


def test_state_is_every_seats_observation_throughout(game):
    env = make(game, players=3)
    env.reset(seed=1)
    for _ in env.agent_iter():
        state = env.state()
        rows = state.reshape(6, -1)
        assert state in env.state_space
        assert np.array_equal(rows[:3], [env.observe(agent)["observation"] for agent in env.possible_agents])
        assert not rows[3:].any()
        observation, _, done, _, _ = env.last()
        env.step(None if done else observation["action_mask"].argmax())


def test_performance_benchmark(game, capsys):
    # It runs for five seconds of its clock, which here ticks once a cycle.
    clock = mock.Mock(time=itertools.count(step=0.01).__next__)
    with mock.patch.object(sys.modules[checks.performance_benchmark.__module__], "time", clock):
        checks.performance_benchmark(make(game))
    assert "turns per second" in capsys.readouterr().out


def test_the_standard_wrappers_change_nothing_and_pass_our_methods_through(game):
    bare, wrapped = make(game), standard(make(game))
    assert play(wrapped) == play(bare)
    assert wrapped.result() == bare.result()
    assert wrapped.record() == bare.record()
    assert wrapped.view("player_1") == bare.view("player_1")
    assert wrapped.history("player_1") == bare.history("player_1")
    assert np.array_equal(wrapped.state(), bare.state())


def test_names_and_refusals_pass_through_the_order_enforcing_wrapper(game):
    env = wrappers.OrderEnforcingWrapper(make(game))
    assert play(env, env.action_names.__getitem__) == play(make(game))
    env.reset(seed=0)
    with pytest.raises(IllegalMoveError):
        env.step(env.last()[0]["action_mask"].argmin())


def test_terminate_illegal_ends_the_game_and_the_next_is_sound(game):
    env, rewards = standard(make(game)), {}
    env.reset(seed=0)
    culprit = env.agent_selection
    env.step(env.last()[0]["action_mask"].argmin())
    for agent in env.agent_iter():
        rewards[agent] = env.last()[1]
        env.step(None)
    assert rewards == dict.fromkeys(env.possible_agents, 0) | {culprit: -1}
    assert play(env) == play(make(game))


def test_multi_episode_clip_reward_and_capture_stdout_wrappers(game):
    env = make(game)
    assert sum(done for *_, done in play(wrappers.MultiEpisodeEnv(env, 3))) == 3 * env.max_num_agents
    clipped = play(wrappers.ClipRewardV1(make(game), -1, 0.01))
    assert [min(reward, 0.01) for _, _, reward, _ in play(env)] == pytest.approx([step[2] for step in clipped])
    captured, plain = (
        wrappers.CaptureStdoutWrapper(make(game, render_mode="human")),
        make(game, render_mode="ansi"),
    )
    captured.reset(seed=0)
    plain.reset(seed=0)
    assert captured.render() == plain.render() + "\n"


def test_the_example_plays_to_the_end(game):
    env, rewards = example("pettingzoo_loop").main(game)
    assert [rewards[agent] for agent in env.possible_agents] == env.games.rewards[0, :4].tolist()
    assert env.result()["scores"]
