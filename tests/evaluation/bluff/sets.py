"""The standard opponents, and a set small enough to play a whole leaderboard in a test."""

import json
import shutil

from commonground.evaluation.bluff import Opponents
from commonground.evaluation.games.common_ground.bluff.scenarios import pairing
from commonground.evaluation.scoring.scenarios import Player

COMMON_GROUND, TRAGEDY = Opponents("common-ground"), Opponents("tragedy")


def player(bot):
    return Player(str(bot), bot, str(bot))


def paired(table, baron, citizens, games, seed=1, detect=False):
    """The figures of one Baron against one table of Citizens."""
    return pairing(table, "baron", player(baron), player(citizens), games, seed, detect).play()


def smaller_set(folder, opponents, **casts):
    copy = folder / opponents.game.package
    shutil.copytree(opponents.folder, copy)
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest["casts"] |= casts
    (copy / "manifest.json").write_text(json.dumps(manifest))
    return folder


def few_opponents(folder):
    return smaller_set(
        folder,
        COMMON_GROUND,
        barons=["overt", "control"],
        citizens=["paranoid", "champion"],
        watchers=["champion"],
    )
