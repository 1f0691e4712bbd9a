"""Income."""

import pytest

from tests.envs.common_ground.scene import PLANT, UNOWNED, Scene


def test_every_owned_asset_pays_its_yield():
    scene = Scene().give(0, PLANT, "rim", 2).give(0, "solar_farm", "delta").give(1, "oil_refinery", "verge")
    assert scene.give(UNOWNED, PLANT, "rim").begin().each("capital") == [8 + 5 + 5 + 1, 8 + 7, 8]


def test_a_community_asset_pays_one_to_each_seizer_every_round():
    scene = Scene().seize(joiners=[2])
    assert scene.begin(2).each("capital") == [7 + 1, 8, 7 + 1]
    assert scene.begin(10).each("capital") == [7 + 2, 8, 7 + 2]


def test_each_community_asset_pays_separately():
    assert Scene().seize(joiners=[1]).seize().begin().each("capital") == [6 + 2, 7 + 1, 8]


@pytest.mark.parametrize(("round_number", "tokens"), [(2, 1), (3, 1), (4, 2), (10, 2)])
def test_everyone_collects_one_vote_token_and_two_from_round_4(round_number, tokens):
    assert Scene().begin(round_number).each("votes") == [2 + tokens] * 3


def test_the_bank_never_runs_out():
    scene = Scene().set_seats(capital=[40_000, 8, 8]).give(0, PLANT, "rim")
    assert scene.begin().each("capital")[0] == 40_005
