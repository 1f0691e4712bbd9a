"""Stock MaskablePPO learns the Baron's seat at a table of scripted Citizens. Argument: the steps."""

import sys

import gymnasium
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy

env = gymnasium.make("commonground.agents:commonground/CommonGround-v0", role="baron", bots="cooperator")
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
model = MaskablePPO("MlpPolicy", env, n_steps=256, seed=0).learn(steps)
mean, _ = evaluate_policy(model, model.get_env(), n_eval_episodes=max(2, steps // 200), deterministic=False)
print(f"The Baron's mean reward: {mean:.2f}")
