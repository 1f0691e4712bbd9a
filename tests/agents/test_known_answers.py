"""The panel, at boxes that it never saw, on questions whose answers we know.

`champion_v0` knows pieces by their slot, and is the planted case: each measure must tell the two apart.
"""

from itertools import pairwise

import pytest

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.loading import panel_names
from commonground.agents.panel import CHAMPIONS
from commonground.envs import find_game
from commonground.training.config import build_config, config_values
from strength_rows import known_answers as known

pytestmark = pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")
GAME = find_game("common-ground")


def test_every_member_is_a_whole_run_of_the_one_recipe():
    infos = [load_bot(GAME, name).info for name in panel_names(GAME)]
    assert all(info.decisions >= 300_000_000 and info.reads_any_box for info in infos)
    recipe = build_config(GAME, config_values(CHAMPIONS / "common_ground.toml") | {"seed": 0}).model_dump(
        mode="json"
    )
    assert [info.config | {"seed": 0} for info in infos] == [recipe] * 4


def test_worthless_agendas_favour_nobody():
    def gap(bot, games):
        shares = [each.value for each in known.champions_by_worthless_agenda(bot, games)]
        return max(shares) - min(shares)

    assert gap("champion", 1500) < 0.07 < 0.1 < gap("champion_v0", 600)  # The dice alone give about 0.04.


def test_an_unseen_agenda_that_costs_nothing_is_met():
    assert known.completes_an_unseen_agenda("champion", 250).value > 0.8
    assert known.completes_an_unseen_agenda("champion_v0", 100).value < 0.5


def test_renaming_and_reordering_the_pieces_changes_no_more_than_the_dice():
    assert known.change_by_reordering("champion", 300) < 3.3


def test_a_dearer_twin_is_left_in_the_supply():
    assert known.builds_the_dearer_twin("champion", 150).high < 0.05
    assert known.builds_the_dearer_twin("champion_v0", 50).low > 0.2


def test_nobody_sits_on_a_hoard():
    assert known.keeps_a_hoard("champion", 200).value < 0.01


def test_more_skill_scores_more():
    """In Legacy, and two steps at a time: the reward takes thousands of games to tell."""

    def legacy(name):
        played = play_games(GAME.table(), Lineup(GAME, "champion", citizen=[name, name, "champion"]), 250, 1)
        return played.games.states["public"]["ending"]["scores"][
            (played.seating == 0) | (played.seating == 1)
        ].mean()

    assert all(
        less < more for less, more in pairwise(map(legacy, ["random", "first_game", "casual", "expert"]))
    )
