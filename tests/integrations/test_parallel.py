import pickle

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from commonground.envs import IllegalMoveError, common_ground_v0, tragedy_v0
from tests.integrations.examples import example

TABLES = [(common_ground_v0, {"talk": True}), (common_ground_v0, {"flat": True}), (tragedy_v0, {"talk": True})]


def sampled(env):
    return {agent: env.action_space(agent).sample() for agent in env.agents}


def seeded(module, seed, **options):
    env = module.parallel_env(**options)
    for agent in env.possible_agents:
        env.action_space(agent).seed(seed)
    return env, *env.reset(seed=seed)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("module", "options"), TABLES)
def test_pettingzoo_has_no_complaint(module, options):
    parallel_api_test(module.parallel_env(**options))
    parallel_seed_test(lambda: module.parallel_env(**options))


@pytest.mark.parametrize("module", [common_ground_v0, tragedy_v0])
@pytest.mark.parametrize("seed", range(3))
def test_it_is_the_aec_game_with_sealed_choices_in_one_step(module, seed):
    (env, seen, infos), aec, together = seeded(module, seed), module.env(), set()
    aec.reset(seed=seed)
    while env.agents:
        actions, asked = sampled(env), {agent for agent in env.agents if infos[agent]["asked"]}
        assert all(seen[agent]["action_mask"].sum() == 1 for agent in set(env.agents) - asked)
        together |= {aec.view("player_0")["phase"]} if len(asked) > 1 else set()
        for _ in asked:
            agent = aec.agent_selection
            assert agent in asked
            assert all(np.array_equal(seen[agent][key], each) for key, each in aec.observe(agent).items())
            aec.step(actions[agent])
        seen, rewards, ended, _, infos = env.step(actions)
    assert (rewards, ended) == (aec.rewards, aec.terminations)
    assert together == ({"accuse"} if module is common_ground_v0 else set())


def test_one_illegal_sealed_choice_raises_and_moves_no_seat():
    env, _, infos = seeded(common_ground_v0, 0)
    while sum(info["asked"] for info in infos.values()) < 2:
        *_, infos = env.step(sampled(env))
    before = env.aec.record()
    for agent in (agent for agent in env.agents if infos[agent]["asked"]):
        for bad in ("fundraise", None, 10**6, 0.5):
            with pytest.raises(IllegalMoveError, match=agent):
                env.step(sampled(env) | {agent: bad})
    assert env.aec.record() == before
    copy = pickle.loads(pickle.dumps(env))
    assert sampled(copy) == sampled(env)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["common_ground", "tragedy"])
def test_the_examples_train(game):
    assert example("supersuit_ppo").main(game, 1)._n_updates > 0
    losses = example("torchrl_mappo").main(game, 1, 64)
    assert np.isfinite(losses).all()
    assert losses[-1] != losses[0]
