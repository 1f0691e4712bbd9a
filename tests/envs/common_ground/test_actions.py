"""Actions in detail."""

import pytest

from tests.envs.common_ground.scene import PLANT, UNOWNED, Scene

COST_YIELD_LEGACY_HEAT_SUPPLY = {
    "fossil_fuel_plant": (4, 5, -2, 1, 12),
    "oil_refinery": (6, 7, -2, 1, 4),
    "logging_camp": (2, 3, -1, 1, 4),
    "monoculture_farm": (3, 4, -1, 1, 4),
    "motorway": (5, 6, -1, 1, 4),
    "solar_farm": (8, 1, 1, -1, 8),
    "wind_farm": (10, 1, 2, -1, 6),
    "nuclear_plant": (16, 2, 4, -1, 3),
    "rail_line": (12, 1, 3, -1, 4),
    "regenerative_farm": (9, 1, 2, -1, 5),
    "forest_reserve": (7, 0, 1, -1, 8),
    "nature_park": (11, 0, 3, -1, 6),
    "landmark": (12, 0, 6, 0, 12),
}


def offered(scene, verb):
    return {move.removeprefix(verb + " ") for move in scene.legal if move.split()[0] == verb}


def test_a_turn_is_two_actions_and_may_repeat_one():
    scene = Scene().play("fundraise")
    assert scene.to_act == 0
    assert scene.play("fundraise").to_act == 1


def test_passing_ends_the_turn():
    scene = Scene().play("pass")
    assert scene.to_act == 1
    assert scene.play("fundraise", "pass").to_act == 2


def test_fundraising_takes_one_capital_and_needs_none():
    scene = Scene().give(0, PLANT, "rim").give(UNOWNED, PLANT, "rim").set_seats(capital=[0, 8, 8])
    assert scene.legal == ["pass", "fundraise"]
    assert scene.play("fundraise").each("capital") == [1, 8, 8]


@pytest.mark.parametrize("asset", COST_YIELD_LEGACY_HEAT_SUPPLY)
def test_building_places_a_tile_from_the_supply_at_its_cost(asset):
    cost, income, legacy, heat, supply = COST_YIELD_LEGACY_HEAT_SUPPLY[asset]
    scene = Scene(2).set_seats(capital=[cost, 8]).play(f"build {asset} verge")
    assert scene.assets(0) == {f"{asset} verge": 1}
    assert (scene.each("capital")[0], scene.each("legacy")[0]) == (0, legacy)
    assert scene.view()["supply"][asset] == supply - 1
    assert (scene.next_world_turn(), scene.each("capital")[0]) == (heat, income)


def test_a_seat_may_build_what_it_can_afford_in_any_district():
    districts = ("delta", "reach", "verge", "rim")
    affordable = {f"{asset} {each}" for asset in ("logging_camp", "monoculture_farm") for each in districts}
    assert offered(Scene().set_seats(capital=[3, 8, 8]), "build") == affordable


def test_a_district_holds_any_number_of_assets_until_the_supply_runs_out():
    scene = Scene().give(1, PLANT, "rim", 11).play(f"build {PLANT} rim")
    assert not any(PLANT in place for place in offered(scene, "build"))


def test_buying_takes_over_an_unowned_asset_where_it_stands():
    scene = Scene().give(UNOWNED, PLANT, "reach", 2).play(f"buy {PLANT} reach")
    assert scene.assets(0) == scene.assets(UNOWNED) == {f"{PLANT} reach": 1}
    assert (scene.each("capital")[0], scene.view()["supply"][PLANT]) == (8 - 4, 10)
    assert scene.next_world_turn() == 2


def test_a_bought_forest_starts_to_cool():
    assert Scene().give(UNOWNED, "forest_reserve", "rim").play("buy forest_reserve rim").next_world_turn() == -1


def test_only_affordable_unowned_assets_are_for_sale_even_with_the_supply_gone():
    scene = Scene().seize().give(UNOWNED, "motorway", "rim", 4).give(UNOWNED, "landmark", "rim")
    assert offered(scene.give(1, "logging_camp", "rim"), "buy") == {"motorway rim"}


def test_defending_costs_one_and_covers_one_of_your_own_undefended_assets():
    scene = Scene().give(0, "solar_farm", "rim", 2).give(0, PLANT, "delta", defended=1).give(1, PLANT, "verge")
    assert offered(scene, "defend") == {"solar_farm rim"}
    scene.play("defend solar_farm rim")
    assert (scene.each("capital")[0], scene.defended(0)) == (7, 2)
    assert offered(scene, "defend") == {"solar_farm rim"}


def test_a_defence_lasts_through_any_number_of_storms():
    scene = Scene().give(0, PLANT, "delta").play(f"defend {PLANT} delta")
    scene.begin(2, card="category_six").begin(3, card="category_six")
    assert (scene.assets(0), scene.defended(0)) == ({f"{PLANT} delta": 1}, 1)


def test_retiring_costs_one_and_returns_one_of_your_own_dirty_assets_to_the_supply():
    scene = Scene().give(0, PLANT, "rim").give(0, "landmark", "rim").give(1, PLANT, "delta")
    assert offered(scene.give(0, "solar_farm", "rim"), "retire") == {f"{PLANT} rim"}
    scene.play(f"retire {PLANT} rim")
    assert set(scene.assets(0)) == {"landmark rim", "solar_farm rim"}
    assert (scene.each("capital")[0], scene.view()["supply"][PLANT]) == (7, 11)


def test_retiring_takes_an_undefended_tile_first_and_then_the_defence_too():
    scene = Scene().give(0, PLANT, "rim", 2, defended=1)
    assert scene.play(f"retire {PLANT} rim").defended(0) == 1
    assert scene.play(f"retire {PLANT} rim").give(0, PLANT, "rim").defended(0) == 0
