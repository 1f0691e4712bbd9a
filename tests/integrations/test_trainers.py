"""TorchRL, Tianshou and the one-file PPO. Rewards come with the last move, and every seat must get its own."""

import numpy as np
import pytest
import torch

from commonground.envs.registry import GAME_PACKAGES
from tests.integrations.examples import example

pytestmark = pytest.mark.slow
every_game = pytest.mark.parametrize("game", GAME_PACKAGES)
MOST_GAMES = 30


@every_game
@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
def test_torchrl_trains_and_every_seat_gets_its_final_reward(game):
    script = example("torchrl_ppo")
    env, actor, losses = script.main(game, 1, 1)
    assert np.isfinite(losses).all()
    assert min(losses[1:]) < losses[0]
    for _ in range(MOST_GAMES):
        with torch.no_grad():
            played = env.rollout(10_000, actor)
        paid = env._env.games.rewards[0, : env._env.max_num_agents].astype(np.float32)
        movers = played["seats", "mask"].int().argmax(-1).numpy()
        assert np.array_equal(played["next", "seats", "reward"].sum(0)[:, 0], paid)
        assert np.array_equal(script.decisions_of(played)["value_target"][:, 0], paid[movers])
        if np.delete(paid, movers[-1]).any():
            return
    pytest.fail("No game paid a seat other than the last to move.")


@every_game
@pytest.mark.usefixtures("tianshou_compiles_on_demand")
def test_tianshou_trains_and_every_decision_is_credited_with_its_seats_final_reward(game):
    algorithm, buffer, losses = example("tianshou_dqn").main(game, 1, 8)
    assert np.isfinite(losses).all()
    assert min(losses[1:]) < losses[0]
    batch, rows = buffer.sample(0)
    ends = np.flatnonzero(batch.done)
    assert len(ends) == 8
    end_of = ends[np.searchsorted(ends, np.arange(len(batch)))]
    targets, paid_from_afar = algorithm._preprocess_batch(batch, buffer, rows), 0
    for seat, agent in enumerate(algorithm.policy.policies):
        mine = end_of[batch.obs.agent_id == agent]
        assert np.allclose(targets[agent].returns.flatten(), batch.rew[mine, seat])
        paid_from_afar += batch.rew[mine, seat][batch.obs.agent_id[mine] != agent].sum()
    assert paid_from_afar > 0


def test_the_one_file_ppo_follows_each_seat():
    # One game of two seats: 0, 1, 0 and the end, which pays seat 1; then 1, 0, 1 of the next game.
    seats, values = np.array([[0, 1, 0, 1, 0, 1]]).T, np.array([[0.1, 0.2, 0.3, 0.4, 0.5, 0.6]]).T
    rewards, done = np.zeros((6, 1, 2)), np.zeros((6, 1), bool)
    rewards[2, 0, 1], done[2] = 1, True
    advantages, known = example("cleanrl_ppo").advantages_by_seat(values, seats, rewards, done, 1.0)
    assert known[:, 0].tolist() == [True] * 4 + [False] * 2
    assert (advantages + values)[known] == pytest.approx([0, 1, 0, 0.6])


def test_the_one_file_ppo_learns_solo_tragedy():
    script = example("cleanrl_ppo")
    args = script.Args("tragedy", 1, decisions=72_000, steps=14, minibatch=256, reward_scale=0.02)
    curve = script.main(args)[1]
    assert np.mean(curve[-3:]) > curve[0] + 1


def test_the_one_file_ppo_runs_on_common_ground():
    script = example("cleanrl_ppo")
    agent, curve = script.main(script.Args(decisions=1, games=16, steps=400))
    assert 0 <= curve[0] <= 1
    assert all(weights.isfinite().all() for weights in agent.parameters())
