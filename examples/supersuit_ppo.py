"""Plain PPO for every seat, through the Parallel API and SuperSuit. Arguments: game, steps."""

import sys

import pettingzoo
import supersuit
from stable_baselines3 import PPO

import commonground.envs  # noqa: F401 (registers the games)


def main(game="tragedy", steps=20_000):
    # This learner takes no mask, so a random legal move stands in for each illegal one.
    env = pettingzoo.make("parallel", f"commonground/{game}-v0", flat=True, illegal="random")
    env = supersuit.frame_stack_v2(supersuit.agent_indicator_v0(env), 2)
    seats = supersuit.concat_vec_envs_v1(
        supersuit.pettingzoo_env_to_vec_env_v1(env), 4, base_class="stable_baselines3"
    )
    model = PPO("MlpPolicy", seats, n_steps=64, gamma=1.0).learn(int(steps))
    print(f"Learned from {model.num_timesteps:,} steps of {seats.num_envs} seats.")
    return model


if __name__ == "__main__":
    main(*sys.argv[1:])
