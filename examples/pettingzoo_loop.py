"""A game from PettingZoo's registry, behind its standard wrappers, played by a bot. Argument: the game."""

import sys

import pettingzoo
from pettingzoo.utils import wrappers

from commonground.agents import load_bot  # Any import from commonground.envs or .agents registers the games.


def main(game="common_ground"):
    env = pettingzoo.make("aec", f"commonground/{game}-v0", players=4, render_mode="ansi")
    env = wrappers.TerminateIllegalWrapper(env, illegal_reward=-1)
    env = wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(env))
    bot, rewards = load_bot(game, "random", seed=0), {}
    env.reset(seed=7)
    for agent in env.agent_iter():
        _, rewards[agent], terminated, _, _ = env.last()
        # The first two wrappers look an action up before the game sees it, so they need its index.
        env.step(None if terminated else env.action_names.index(bot.act(env.view(agent))))
    print(env.render(), rewards, f"A centralised critic sees {env.state().size} numbers.", sep="\n")
    return env, rewards


if __name__ == "__main__":
    main(*sys.argv[1:])
