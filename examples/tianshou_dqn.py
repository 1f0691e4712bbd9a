"""Tianshou's DQN on the AEC environment, one network for every seat. Arguments: game, updates, games each."""

import sys

import numpy as np
import pettingzoo
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import commonground.envs  # noqa: F401 (registers the games)

# Tianshou counts every seat's moves as steps, and the rewards come with the last. With a horizon shorter
# than a game, a seat's target would be the value of some other seat's position in place of its own reward.
HORIZON = 1000
ENVS = 4


class ScaledNet(Net):
    def __init__(self, scale, actions):
        super().__init__(state_shape=len(scale), action_shape=actions, hidden_sizes=[128, 128])
        self.scale = scale

    def forward(self, obs, state=None, info=None):
        return super().forward(obs * self.scale, state, info)


def main(game="common_ground", updates=20, games=8):
    def make():
        return PettingZooEnv(pettingzoo.make("aec", f"commonground/{game}-v0"))

    torch.manual_seed(0)
    np.random.seed(0)
    env, envs = make(), DummyVectorEnv([make] * ENVS)
    network = ScaledNet(env.env.table.game.layout.scale, env.action_space.n)
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.2)
    dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1.0, n_step_return_horizon=HORIZON)
    algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * len(env.agents), env=env)
    collector = Collector(algorithm, envs, VectorReplayBuffer(40_000, ENVS), exploration_noise=True)
    envs.seed(0)
    collector.reset()
    losses = []
    with policy_within_training_step(algorithm.policy), policy_within_training_step(policy):
        for update in range(int(updates)):
            played = collector.collect(n_episode=int(games))
            for _ in range(4):
                by_seat = algorithm.update(collector.buffer, sample_size=512).get_loss_stats_dict()
                losses.append(np.mean(list(by_seat.values())))
            print(f"update {update}: {played.n_collected_steps} decisions, loss {losses[-1]:.3f}")
    return algorithm, collector.buffer, losses


if __name__ == "__main__":
    main(*sys.argv[1:])
