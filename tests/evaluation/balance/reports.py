"""Shared by the balance tests."""

import csv
import warnings
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

from commonground.agents.neural import RulesetWarning
from commonground.envs.registry import find_game
from commonground.evaluation.balance import measure_balance

PINNED = find_game("common-ground").ruleset.load(
    Path(__file__).parents[2] / "samples" / "common_ground_ruleset_v1.toml"
)


def report(game, bots, games, out, drawn=False, **more):
    """Rendering the charts takes most of the time, so it is left to the tests that look at them."""
    with warnings.catch_warnings(), nullcontext() if drawn else mock.patch("matplotlib.figure.Figure.savefig"):
        warnings.simplefilter("ignore", RulesetWarning)  # The champion sits at the table of trained bots.
        return measure_balance(game, bots, games, 1, out, workers=1, **more)


def raised(document):
    """Every finding by its key, also those that are told under another."""
    return {each["key"]: each for finding in document["findings"] for each in (finding, *finding["related"])}


def game_rows(folder):
    with (folder / "games.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
