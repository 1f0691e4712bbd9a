"""Golden playthroughs: whole games as text, with every seat's observation and mask at every step.

Released versions are frozen, so a stored playthrough never changes. `python -m tests.envs.playthroughs` writes
those that are missing.
"""

import zlib
from pathlib import Path

import numpy as np

from commonground.envs import common_ground_v0, common_ground_v2, tragedy_v0

FOLDER = Path(__file__).parents[1] / "samples" / "playthroughs"
COOL = {"setup": {"ppm": 380}}  # Random seats then reach the last round.
OFFERS = ["may: sell dirty for 5", "choose: capital -3 or dial +2", "narrator picks: legacy -2"]
OFFERING = {
    "setup": {"ppm": 380},
    "scenarios": {"offers": {"title": "Offers", "copies": 12, "effects": OFFERS}},
}
GAMES = {
    "common_ground_default": (common_ground_v0, 1, {}),
    "common_ground_talk_unmasking": (
        common_ground_v0,
        2,
        {"players": 4, "talk": True, "unmasking": True, "ruleset": COOL},
    ),
    "common_ground_two_seats": (
        common_ground_v0,
        3,
        {"players": 2, "baron": True, "open_roles": True, "ruleset": COOL},
    ),
    "common_ground_offers_hobby": (common_ground_v2, 23, {"players": 3, "group": "hobby", "ruleset": OFFERING}),
    "tragedy_default": (tragedy_v0, 1, {}),
    "tragedy_talk": (tragedy_v0, 2, {"players": 3, "talk": True, "limit": "round", "private_bonus": True}),
    "tragedy_solo": (tragedy_v0, 3, {"players": 1}),
}


def playthrough(name):
    """A seat's line lists the slices that differ from its last observation, which starts as zeros."""
    module, seed, options = GAMES[name]
    env, lines = module.env(**options), [f"seed {seed}, {options}"]
    env.reset(seed=seed)
    slices = env.table.game.layout.slices.values()
    before = dict.fromkeys(env.possible_agents, np.zeros(env.table.game.layout.size, np.int8))
    while True:
        for agent in env.possible_agents:
            seen = env.observe(agent)
            now, legal = seen["observation"], np.flatnonzero(seen["action_mask"]).tolist()
            parts = ((each.name, slice(each.start, each.start + each.size)) for each in slices)
            changes = [
                f"{key}={','.join(map(str, now[at]))}"
                for key, at in parts
                if (now[at] != before[agent][at]).any()
            ]
            lines.append(
                " ".join([f"  {agent}:", *changes, *[f"mask={','.join(map(str, legal))}"] * bool(legal)])
            )
            before[agent] = now
        if all(env.terminations.values()):
            return "\n".join([*lines, f"rewards {list(env.rewards.values())}", ""])
        legal, luck = env.view(env.agent_selection)["legal"], zlib.crc32(f"{seed} {len(lines)}".encode())
        verbs = sorted({move.split()[0] for move in legal})  # By verb first, or nearly every move would build.
        moves = [move for move in legal if move.split()[0] == verbs[luck % len(verbs)]]
        lines.append(f"{env.agent_selection} plays {(move := moves[luck // 97 % len(moves)])}")
        env.step(move)


if __name__ == "__main__":
    for name in GAMES:
        if not (file := FOLDER / f"{name}.txt").exists():
            file.write_text(playthrough(name))
