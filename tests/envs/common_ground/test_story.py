"""Story cards: the deck, Weather, Scenarios, Wildcards and their effects."""

import pytest

from tests.envs.common_ground.scene import PINNED, PLANT, STILL, UNOWNED, Scene


def cards_of_rounds(scene, round_number, draws):
    return [scene.begin(round_number).view()["card"] for _ in range(draws)]


def test_the_story_deck_is_drawn_without_replacement_and_reshuffled_when_empty():
    keys = ["cheap_flights_for_all", "methane_burp", "quiet_recession", "school_strike"]
    scene = Scene(2, rules={"scenarios.quiet_day.copies": 0} | {f"scenarios.{key}.copies": 1 for key in keys})
    drawn = [scene.view()["card"], *cards_of_rounds(scene, 2, 7)]
    assert sorted(drawn[:4]) == sorted(drawn[4:]) == keys


# Weather.


@pytest.mark.parametrize(
    ("die", "district"), [(1, "delta"), (2, "delta"), (3, "reach"), (4, "verge"), (5, "rim")]
)
def test_the_die_picks_the_district(die, district):
    scene = Scene().begin(card="long_drought", die=die)
    assert (scene.view()["struck"], scene.phase) == (district, "action")


def test_on_a_six_the_narrator_must_pick_the_district_before_income():
    scene = Scene().give(1, PLANT, "verge").begin(card="grid_heatwave", die=6)
    assert (scene.to_act, scene.legal) == (0, ["strike delta", "strike reach", "strike verge", "strike rim"])
    assert scene.each("capital") == [8, 8, 8]
    assert scene.play("strike verge").each("capital") == [8, 7, 8]


def test_the_named_kinds_in_the_struck_district_produce_nothing():
    scene = Scene().give(0, PLANT, "delta").give(0, "solar_farm", "delta")
    assert scene.begin(card="grid_heatwave").each("capital")[0] == 8 - 1


def test_other_kinds_and_other_districts_still_produce():
    scene = Scene().give(0, "logging_camp", "delta").give(1, PLANT, "rim")
    assert scene.begin(card="grid_heatwave").each("capital") == [8 - 1 + 3, 8 + 5, 8]


def test_a_defended_asset_still_produces_but_its_owner_pays_repairs():
    scene = Scene().give(0, PLANT, "delta", 2, defended=1)
    assert scene.begin(card="grid_heatwave").each("capital")[0] == 8 - 1 + 5


def test_weather_lasts_one_round():
    scene = Scene().give(0, PLANT, "delta").begin(card="grid_heatwave").begin(3)
    assert scene.each("capital")[0] == 8 - 1 + 5


def test_repairs_are_one_a_seat_however_many_assets_of_whatever_kind():
    scene = Scene().give(0, "landmark", "delta", 3).give(1, "landmark", "rim")
    assert scene.begin(card="long_drought").each("capital") == [7, 8, 8]


def test_repairs_come_before_income_and_take_only_what_a_seat_has():
    scene = Scene().give(0, "logging_camp", "delta").set_seats(capital=[0, 8, 8])
    assert scene.begin(card="grid_heatwave").each("capital")[0] == 3


def test_mild_weather_destroys_nothing():
    assert Scene().give(0, PLANT, "delta").begin(card="grid_heatwave").assets(0) == {f"{PLANT} delta": 1}


def test_severe_weather_returns_each_seats_cheapest_exposed_asset_to_the_supply():
    scene = Scene().give(0, "solar_farm", "delta").give(0, "oil_refinery", "delta", 2)
    scene.give(0, "logging_camp", "delta").give(0, PLANT, "rim").give(1, "wind_farm", "delta")
    scene.begin(card="category_six")
    assert scene.assets(0) == {
        "solar_farm delta": 1,
        "oil_refinery delta": 1,
        "logging_camp delta": 1,
        f"{PLANT} rim": 1,
    }
    assert scene.assets(1) == {}
    assert [scene.view()["supply"][key] for key in ("oil_refinery", "wind_farm")] == [3, 6]


def test_the_cheapest_asset_is_judged_by_cost_and_not_by_table_order():
    scene = Scene().give(0, "rail_line", "delta").give(0, "landmark", "delta")
    dearer = (
        Scene(rules={"assets.rail_line.cost": 13}).give(0, "rail_line", "delta").give(0, "landmark", "delta")
    )
    assert scene.begin(card="landslide").assets(0) == {"landmark delta": 1}  # Both cost 12.
    assert dearer.begin(card="landslide").assets(0) == {"rail_line delta": 1}


def test_severe_weather_spares_defended_and_unowned_assets():
    scene = Scene().give(0, PLANT, "delta", defended=1).give(0, "solar_farm", "delta")
    scene.give(UNOWNED, PLANT, "delta").begin(card="category_six")
    assert scene.assets(0) == scene.assets(UNOWNED) == {f"{PLANT} delta": 1}


def test_a_seat_pays_repairs_for_the_asset_that_it_then_loses():
    assert Scene().give(0, PLANT, "delta").begin(card="category_six").each("capital")[0] == 7


def test_community_assets_are_untouched_by_weather():
    scene = Scene().seize().begin(card="category_six")
    assert (len(scene.view()["community"]), scene.each("capital")[0]) == (1, 8 - 1 + 1)


# Scenarios and Wildcards.


def test_the_flooded_reactor_costs_everyone_two_capital_or_what_they_have():
    scene = Scene().set_seats(capital=[8, 1, 0]).begin(card="reactor_at_high_tide")
    assert scene.each("capital") == [6, 0, 0]


def test_the_giant_fans_remove_six_ppm_and_draw_another_card():
    scene = Scene(rules={"scenarios.quiet_day.effects": ["capital +1"]}).begin(card="very_large_fans")
    assert (scene.ppm, scene.view()["card"], scene.each("capital")) == (444, "quiet_day", [8 + 1 + 1] * 3)


def test_the_mars_ship_adds_five_ppm():
    assert Scene().begin(card="last_ship_to_mars").ppm == 455


def test_a_scenario_comes_before_income():
    scene = Scene().set_seats(capital=[0, 0, 0]).give(0, PLANT, "rim").begin(card="reactor_at_high_tide")
    assert scene.each("capital")[0] == 5


def test_a_second_card_may_be_an_initiative_and_income_is_still_paid_once():
    scene = Scene(rules={"scenarios.quiet_day.copies": 0, "initiatives.leak_patrol.copies": 1})
    scene.pass_while("vote")
    scene.give(0, "logging_camp", "rim").begin(card="very_large_fans")
    assert (scene.phase, scene.each("capital")[0]) == ("vote", 8 + 3)


@pytest.mark.parametrize(("round_number", "card", "ppm"), [(7, "methane_burp", 453), (8, "blue_arctic", 456)])
def test_from_round_8_a_wildcard_replaces_a_scenario(round_number, card, ppm):
    scene = Scene().stack("blue_arctic").begin(round_number, card="methane_burp")
    assert (scene.view()["card"], scene.ppm) == (card, ppm)


@pytest.mark.parametrize("card", ["long_drought", "leak_patrol"])
def test_weather_and_initiatives_go_on_from_round_8(card):
    assert Scene().begin(8, card=card).view()["card"] == card


def test_a_wildcard_that_draws_takes_a_story_card_which_is_replaced_in_turn():
    scene = Scene().stack("billionaire_repents").begin(8)
    assert (scene.view()["card"], scene.each("capital")) == ("quiet_year", [11] * 3)
    assert sum("gives way to a Wildcard" in line for line in scene.env.history("player_0")) == 2


def test_the_wildcards_are_drawn_without_replacement_and_reshuffled_when_empty():
    scene = Scene(2, rules={"wildcards.blue_arctic.copies": 1, "wildcards.kelp_miracle.copies": 1})
    drawn = cards_of_rounds(scene, 9, 6)
    assert sorted(drawn[:3]) == sorted(drawn[3:]) == ["blue_arctic", "kelp_miracle", "quiet_year"]


# Effects.


def with_card(*effects):
    """A scene with no income, whose card "test" has these effects."""
    no_income = {f"assets.{key}.yield": 0 for key in STILL.assets} | {"income.votes": 0}
    card = {"title": "Test", "copies": 0, "effects": list(effects)}
    return Scene(rules={"scenarios.test": card, **no_income})


def test_a_votes_effect_reaches_every_seat_and_stops_at_zero():
    assert with_card("votes -3").set_seats(votes=[5, 3, 1]).begin(card="test").each("votes") == [2, 0, 0]


@pytest.mark.parametrize(
    ("effect", "capital"),
    [
        ("per_asset fossil +2", [12, 8, 8]),
        ("per_asset dirty -3", [0, 8, 8]),
        ("per_asset clean +1", [8, 10, 8]),
    ],
)
def test_per_asset_counts_a_seats_own_assets_of_the_group(effect, capital):
    scene = with_card(effect).give(0, PLANT, "rim").give(0, "oil_refinery", "delta").give(0, "motorway", "rim")
    scene.give(1, "solar_farm", "rim").give(1, "nature_park", "rim").give(2, "landmark", "rim")
    assert scene.give(UNOWNED, PLANT, "rim").begin(card="test").each("capital") == capital


def test_effects_apply_in_the_order_written():
    assert with_card("capital -10", "capital +2").begin(card="test").each("capital") == [2] * 3
    assert with_card("capital +2", "capital -10").begin(card="test").each("capital") == [0] * 3


def test_spawn_places_an_unowned_asset_while_the_supply_lasts():
    scene = with_card("spawn motorway verge", "spawn motorway rim").give(0, "motorway", "delta", 3)
    assert scene.begin(card="test").assets(UNOWNED) == {"motorway verge": 1}
    assert scene.view()["supply"]["motorway"] == 0


def test_close_takes_the_first_unowned_dirty_asset_by_district_then_table_order():
    scene = with_card("close").give(0, PLANT, "delta").give(UNOWNED, "forest_reserve", "delta")
    scene.give(UNOWNED, "motorway", "reach").give(UNOWNED, "logging_camp", "reach").give(
        UNOWNED, PLANT, "verge"
    )
    scene.begin(card="test")
    assert set(scene.assets(UNOWNED)) == {"forest_reserve delta", "motorway reach", f"{PLANT} verge"}
    assert (scene.view()["supply"]["logging_camp"], scene.assets(0)) == (4, {f"{PLANT} delta": 1})


def test_privatise_makes_the_oldest_community_asset_unowned():
    scene = (
        with_card("privatise").seize(PLANT, "rim", joiners=[1]).seize("motorway", "delta").begin(card="test")
    )
    assert [held["asset"] for held in scene.view()["community"]] == ["motorway"]
    assert scene.assets(UNOWNED) == {f"{PLANT} rim": 1}


def test_a_privatised_asset_stops_paying_and_scoring_heats_again_and_is_for_the_taking():
    scene = with_card("privatise").seize().begin(card="test")
    assert (scene.each("capital")[0], scene.each("legacy")[0]) == (7, 0)
    assert {f"buy {PLANT} delta", f"seize {PLANT} delta bank"} <= set(scene.legal)
    assert scene.next_world_turn(3) == 1


def test_close_and_privatise_do_nothing_without_a_target():
    scene = with_card("close", "privatise").begin(card="test")
    assert (scene.assets(UNOWNED), scene.view()["community"]) == ({}, [])
    assert scene.view()["supply"] == {key: asset.supply for key, asset in PINNED.assets.items()}
