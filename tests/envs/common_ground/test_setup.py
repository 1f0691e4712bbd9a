"""Setup, and the order of a round."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy.stats import chisquare

from commonground.envs import InputError, common_ground_v0
from commonground.envs.common_ground import constants as c
from commonground.envs.core.states import Games
from tests.envs.common_ground.scene import PINNED, QUIET, UNOWNED, Scene

DEALS = 240


@cache
def deals(players, baron, count=DEALS):
    table = common_ground_v0.env(players, baron, ruleset=QUIET).table
    return Games.dealt(table, np.arange(count, dtype=np.uint64))


def test_the_needle_starts_at_450():
    assert Scene().ppm == 450


def test_four_plants_and_two_forests_start_unowned_and_come_from_the_supply():
    scene = Scene(rules={"setup.unowned": PINNED.setup.unowned})
    assert scene.assets(UNOWNED) == {
        "fossil_fuel_plant reach": 2,
        "fossil_fuel_plant delta": 1,
        "fossil_fuel_plant rim": 1,
        "forest_reserve verge": 2,
    }
    supply = scene.view()["supply"]
    assert (supply["fossil_fuel_plant"], supply["forest_reserve"]) == (12 - 4, 8 - 2)


def test_each_seat_starts_with_8_capital_one_vote_token_and_no_assets():
    scene = Scene(rules={"income.votes": 0})
    assert (scene.each("capital"), scene.each("votes"), scene.each("assets")) == ([8] * 3, [1] * 3, [[]] * 3)


def test_there_are_thirteen_assets_and_dirty_ones_pay_best():
    assets = PINNED.default().assets.values()
    assert len(assets) == 13
    dirty = [asset.income for asset in assets if asset.heat == "dirty"]
    assert min(dirty) > max(asset.income for asset in assets if asset.heat != "dirty")


@pytest.mark.parametrize("players", [1, 7])
def test_a_table_has_two_to_six_seats(players):
    with pytest.raises(InputError, match="players"):
        common_ground_v0.env(players)


@pytest.mark.parametrize(("players", "on"), [(2, False), (3, False), (4, True), (6, True)])
def test_the_baron_option_is_on_from_four_seats_unless_switched(players, on):
    assert common_ground_v0.env(players).table.options.baron is on
    assert common_ground_v0.env(players, baron=not on).table.options.baron is not on


def test_the_baron_is_one_of_one_more_role_cards_than_seats():
    barons = deals(3, True).roles == c.BARON
    assert barons.sum(axis=1).max() == 1
    held = barons.sum(axis=0)[:3].tolist()
    assert chisquare([*held, DEALS - sum(held)]).pvalue > 0.01


def test_with_the_baron_option_off_everyone_is_a_citizen():
    assert (deals(6, False, 30).roles == c.CITIZEN).all()


def test_each_citizen_has_an_agenda_and_the_baron_has_none():
    private = deals(3, True).states["private"][:, :3]
    assert ((private["agenda"] < 0) == (private["role"] == c.BARON)).all()
    assert chisquare(np.bincount(private["agenda"][private["role"] == c.CITIZEN], minlength=6)).pvalue > 0.01


def test_the_six_agendas_are_dealt_without_replacement_even_with_the_baron_option_off():
    assert (np.sort(deals(6, False, 30).states["private"]["agenda"]) == np.arange(6)).all()


def test_a_seat_sees_its_own_role_and_nobody_elses():
    scene = Scene(baron_seat=1)
    assert [scene.view(seat)["role"] for seat in range(3)] == ["citizen", "baron", "citizen"]
    assert scene.each("role") == [None] * 3


def test_the_first_narrator_is_uniformly_random():
    assert chisquare(np.bincount(deals(3, True).states["public"]["narrator"], minlength=3)).pvalue > 0.01


def test_the_story_deck_holds_twelve_of_each_kind_and_twelve_wildcards_are_set_aside():
    copies = Counter()
    for deck, _, card in PINNED.cards:
        copies[deck] += card.copies
    assert copies == {"weather": 12, "scenarios": 12, "initiatives": 12, "wildcards": 12}
    assert sum(card.copies for card in PINNED.default().wildcards.values()) == 12


def test_the_narrator_passes_clockwise_and_turns_go_clockwise_from_them():
    scene = Scene()
    orders = [(scene.view()["narrator"], scene.pass_while("action")) for _ in range(3)]
    assert orders == [(0, [0, 1, 2]), (1, [1, 2, 0]), (2, [2, 0, 1])]


def test_a_round_is_world_then_card_then_income_then_vote_then_actions():
    scene = Scene(players=2)
    seen = len(scene.env.history("player_0"))
    scene.begin(card="leak_patrol").play("pass", "pass", "fundraise")
    steps = ["passes", "Round 2", "world turns", "Initiative: ", "collects", "collects", "votes 0", "votes 0"]
    steps += ["Initiative fails", "fundraises"]
    for step, line in zip(steps, scene.env.history("player_0")[seen:], strict=True):
        assert step in line


def test_a_game_is_ten_rounds_with_a_reckoning_after_rounds_3_and_7():
    scene, reckonings = Scene(players=2), []
    for round_number in range(1, 11):
        assert scene.view()["round"] == round_number
        scene.pass_while("action")
        reckonings += [round_number] * bool(scene.pass_while("accuse"))
    assert reckonings == [3, 7]
    assert scene.env.result()["round"] == 10
