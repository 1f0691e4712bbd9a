"""Compiles the kernels once. Each worker would otherwise do it, inside some test's time limit."""

from commonground.agents import Lineup, load_bot, play_games
from commonground.envs import GameEnv, find_game

TABLES = [
    (find_game("common-ground").table(), ["champion", "champion_v0", "sleeper", "random"]),
    (find_game("common_ground_v1").table(), ["idle"]),
    (find_game("common-ground").table(group="hobby"), ["champion", "first_game"]),
    (find_game("tragedy").table(), ["champion", "counter"]),
]

if __name__ == "__main__":
    for table, bots in TABLES:
        env = GameEnv(table)
        env.reset(seed=0)
        for bot in bots:
            play_games(table, Lineup(table.game, bot), 2, 0, events=True)
            load_bot(table.game, bot).act(env.view(env.agent_selection))
