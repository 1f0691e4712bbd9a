"""The first set of opponents and the standard one, and smaller ones for whole leaderboards."""

import json
import shutil

from commonground.evaluation.bluff import Opponents
from commonground.evaluation.games.common_ground.bluff.scenarios import pairing
from commonground.evaluation.scoring.scenarios import Player

COMMON_GROUND, TRAGEDY = Opponents("common-ground", "v1"), Opponents("tragedy", "v1")
STANDARD = Opponents("common-ground", "v3")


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
    barons, citizens = ["overt", "control"], ["paranoid", "champion"]
    return smaller_set(
        folder, STANDARD, barons=barons, citizens=citizens, rival_barons=["overt"], rival_citizens=["champion"]
    )


def few_of_the_first_set(folder):
    return smaller_set(
        folder,
        COMMON_GROUND,
        barons=["overt", "control"],
        citizens=["paranoid", "champion"],
        watchers=["champion"],
    )
