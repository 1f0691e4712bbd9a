"""The Dial and tipping points. With the Baron option off, the first era moves 11 + 2 for Ice Loss."""

import pytest

from tests.envs.common_ground.scene import PINNED, PLANT, QUIET, UNOWNED, Scene


def test_the_world_turns_in_round_one_with_ice_loss_already_flipped():
    scene = Scene(ruleset=QUIET, rules={"setup.unowned": PINNED.setup.unowned})
    assert scene.ppm == 450 + 11 + 4 + 2


@pytest.mark.parametrize(
    ("round_number", "off", "on"), [(3, 11, 10), (4, 14, 13), (7, 14, 13), (8, 17, 16), (10, 17, 16)]
)
def test_the_baseline_follows_the_era_and_the_baron_option(round_number, off, on):
    assert Scene(2, ruleset=QUIET).next_world_turn(round_number) == off + 2
    assert Scene(2, ruleset=QUIET, baron_seat=1).next_world_turn(round_number) == on + 2


def test_the_baron_option_sets_the_baseline_even_if_no_baron_was_dealt():
    assert Scene(ruleset=QUIET, baron=True).next_world_turn() == 10 + 2


@pytest.mark.parametrize(("players", "extra"), [(2, 0), (3, 0), (4, 1), (5, 2), (6, 3)])
def test_each_seat_above_three_adds_one(players, extra):
    assert Scene(players, ruleset=QUIET).ppm == 450 + 13 + extra


@pytest.mark.parametrize(("difficulty", "extra"), [("easy", -1), ("standard", 0), ("hard", 1)])
def test_easy_is_one_less_and_hard_one_more(difficulty, extra):
    assert Scene(ruleset=QUIET, difficulty=difficulty).next_world_turn() == 13 + extra


def test_owned_and_unowned_dirty_assets_both_heat():
    assert Scene().give(0, PLANT, "rim", 2).give(UNOWNED, "motorway", "delta").next_world_turn() == 3


def test_one_owned_clean_asset_cancels_one_dirty():
    scene = Scene().give(0, PLANT, "rim", 3).give(1, "solar_farm", "delta").give(2, "nature_park", "verge")
    assert scene.next_world_turn() == 1


def test_unowned_clean_assets_do_not_cool():
    assert Scene().give(UNOWNED, "forest_reserve", "verge", 2).next_world_turn() == 0


def test_neutral_assets_neither_heat_nor_cool():
    assert Scene().give(0, "landmark", "rim").next_world_turn() == 0


def test_assets_heat_by_eleven_at_most():
    assert Scene(ruleset=QUIET).give(0, PLANT, "rim", 12).next_world_turn() == 13 + 11


def test_assets_cool_by_eleven_at_most():
    scene = Scene(ruleset=QUIET).give(0, "solar_farm", "rim", 8).give(1, "wind_farm", "rim", 4)
    assert scene.next_world_turn() == 13 - 11


def test_the_cap_applies_to_the_net_of_dirty_and_clean():
    assert Scene().give(0, PLANT, "rim", 12).give(1, "solar_farm", "rim", 2).next_world_turn() == 10


@pytest.mark.parametrize(
    ("ppm", "flipped"), [(499, 0), (500, 1), (539, 1), (540, 2), (549, 2), (550, 3), (574, 3), (575, 4)]
)
def test_a_tipping_token_flips_at_its_mark(ppm, flipped):
    scene = Scene(2, ruleset=QUIET).set_table(ppm=ppm - 13).begin()
    assert scene.view()["tipped"] == [500, 540, 550, 575][:flipped]


def test_each_flipped_token_adds_two_from_the_next_world_turn_on():
    scene = Scene(ruleset=QUIET).set_table(ppm=528)
    assert scene.next_world_turn(2) == 13
    assert scene.next_world_turn(3) == 13 + 2 * 2


def test_a_card_can_flip_a_tipping_token():
    assert Scene().set_table(ppm=495).begin(card="last_ship_to_mars").view()["tipped"] == [500]


def test_a_tipping_token_stays_flipped_when_the_needle_falls():
    scene = Scene().set_table(ppm=500).begin(card="very_large_fans")
    assert (scene.ppm, scene.view()["tipped"]) == (494, [500])
    assert scene.next_world_turn(3) == 2
