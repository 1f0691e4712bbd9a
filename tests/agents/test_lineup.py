"""Who sits where."""

import numpy as np
import pytest
from scipy.stats import chisquare

from commonground.agents import Lineup
from commonground.envs import InputError
from commonground.envs.core.chance import game_seeds
from commonground.envs.core.records import NOBODY

GAMES = 2000
ROLES = np.tile([0, 0, 1, 0, 0, NOBODY], (GAMES, 1))


def seated(lineup):
    """[game, seat]: the name of each seat's bot, at five seats of which the third is the Baron."""
    return np.array([*lineup.sources, ""])[lineup.seating(ROLES, game_seeds(0, GAMES))]


def test_each_role_gets_its_bot_and_the_rest_the_common_one():
    assert (
        seated(Lineup("common-ground", "idle", baron="overt")) == ["idle"] * 2 + ["overt"] + ["idle"] * 2 + [""]
    ).all()
    assert set(seated(Lineup("common-ground", "idle", baron=None, citizen="random"))[:, 2]) == {"idle"}


def test_a_list_seats_its_first_bots_once_each_and_the_last_in_the_other_seats():
    lineup = Lineup("common-ground", "overt", citizen=["random", "idle", "cooperator"])
    assert (np.sort(seated(lineup)) == ["", "cooperator", "cooperator", "idle", "overt", "random"]).all()
    assert [lineup.sources[lineup.index(*place)] for place in [("citizen", 1), ("baron",)]] == ["idle", "overt"]


def test_a_lone_bot_takes_each_of_its_roles_seats_equally_often():
    counts = (seated(Lineup("common-ground", "idle", citizen=["random", "idle"])) == "random").sum(axis=0)
    assert counts[[2, 5]].tolist() == [0, 0]
    assert chisquare(counts[[0, 1, 3, 4]]).pvalue > 0.01


def test_a_source_named_twice_is_loaded_once():
    first, second, baron = Lineup("common-ground", "idle", citizen=["idle", "random"]).load(seed=0)
    assert first is baron is not second


def test_a_role_that_the_game_lacks_is_refused_unless_left_empty():
    assert Lineup("tragedy", "random", baron=None).sources == ["random"]
    with pytest.raises(InputError, match="tragedy has no baron; its roles are farmer"):
        Lineup("tragedy", "random", baron="overt")
