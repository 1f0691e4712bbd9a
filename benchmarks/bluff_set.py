"""Builds a frozen set of opponents for `commonground bluff` from the champions, and measures its leaderboards.

python benchmarks/bluff_set.py evaluation/scoring/sets/v3 --reports reports
python benchmarks/bluff_set.py runs/trial --effort 0.01 --games 50     a quick trial of the recipe

A build that was stopped goes on from the bots in its folder. A set that has been released is never
rebuilt: its scores must keep their meaning.
"""

import argparse
import sys
import time
from importlib import import_module
from pathlib import Path

from bluff_recipe.builder import SetBuilder
from commonground.envs.core.errors import InputError
from commonground.envs.registry import all_games, find_game
from commonground.evaluation.bluff import score_bluffing
from commonground.evaluation.games.common_ground.bluff.frontier import standing
from commonground.evaluation.report import write_json
from commonground.evaluation.scoring.opponents import REFERENCE_FILE


def tell(message: str) -> None:
    print(f"{time.process_time():4.0f} CPU-s  {message}", file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the set goes; its name becomes the set's")
    parser.add_argument("--game", help="only this game")
    parser.add_argument("--champion", default="champion", help="a bot file to build from instead")
    parser.add_argument("--effort", type=float, default=1.0, help="scales every training budget")
    parser.add_argument("--games", type=int, help="for each pairing of the leaderboard; 0 leaves it out")
    parser.add_argument("--seed", type=int, default=1, help="of the training")
    parser.add_argument("--reports", type=Path, help="a folder for the leaderboards' reports")
    given = parser.parse_args()
    for game in [find_game(given.game)] if given.game else all_games():
        builder = SetBuilder(game, given.folder, given.champion, given.effort, given.seed, tell)
        import_module(f"bluff_recipe.{game.package}").build(builder)
        if given.games == 0:
            continue
        tell(f"Playing the leaderboard of {game.name}")
        out = given.reports and given.reports / game.name
        board = score_bluffing(
            game, games=given.games, opponents=given.folder, out=out, overwrite=True, workers=1
        )
        if "rating" in board["rows"][0]:
            reference = {
                "games": board["games"],
                "seed": board["seed"],
                "rows": list(map(standing, board["rows"])),
            }
            write_json(builder.folder / REFERENCE_FILE, reference)
        tell("\n".join(["Done.", *board["verdict"]]))


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(f"Error: {error}")
