"""The standard opponents, and a set small enough to play a whole leaderboard in a test."""

import json
import shutil

from commonground.evaluation.bluff import Opponents

COMMON_GROUND, TRAGEDY = Opponents("common-ground"), Opponents("tragedy")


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
        printed_overt=["overt"],
        unmasking_overt=["overt"],
    )
