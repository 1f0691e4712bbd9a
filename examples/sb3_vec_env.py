"""Stock MaskablePPO on the native VecEnv: one seat in each of 256 games. Arguments: the game and the steps."""

import sys

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor

from commonground.training import OneSeatVecEnv


def main(game="common-ground", steps=300_000):
    env = VecMonitor(OneSeatVecEnv.make(game, 256, bots="random"))
    model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=1024, n_epochs=4, gamma=1.0, seed=0)
    model.learn(int(steps))
    env.seed(1)  # Deals that it did not train on.
    mean, _ = evaluate_policy(model, env, n_eval_episodes=512, deterministic=False)
    print(f"Mean reward over 512 games among random bots: {mean:.2f}")
    return model


if __name__ == "__main__":
    main(*sys.argv[1:])
