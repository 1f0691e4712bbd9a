"""The example box's cards, each played on an arranged table, and the language that they are written in."""

import pytest

from commonground.envs import InputError
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.effects import parse_effect
from tests.envs.common_ground.scene import BOX, PLANT, STILL, UNOWNED, Scene

CARDS = STILL.with_values(
    {
        f"{deck}.box_{key}": card.model_dump() | {"copies": 0}
        for deck, key, card in BOX.cards
        if deck != "weather"
    }
    | {f"assets.{key}.yield": {PLANT: 7, "solar_farm": 1}.get(key, 0) for key in STILL.assets}
)


def table(*effects, deck="scenarios", **options):
    """With effects, it also holds them as the card box_mine."""
    mine = {f"{deck}.box_mine": {"title": "Mine", "effects": list(effects), "copies": 0}}
    return Scene(ruleset=CARDS, rules=mine if effects else None, **options)


def drawn(scene, key, round_number=2):
    return scene.begin(round_number, card=f"box_{key}")


def wild(scene, key):
    return drawn(scene, key, 9)


def voted(scene, key, *votes):
    return drawn(scene, key).play(*(f"vote {tokens}" if tokens else "pass" for tokens in votes or (2, 2, 0)))


def test_windfall_levy_takes_from_all_who_tie_for_richest():
    assert drawn(table().set_seats(capital=[9, 4, 9]), "windfall_levy").each("capital") == [6, 4, 6]


def test_hardship_fund_pays_the_poorest():
    assert drawn(table().set_seats(capital=[9, 4, 5]), "hardship_fund").each("capital") == [9, 8, 5]


def test_class_action_costs_the_dirtiest_legacy_and_nobody_if_none_is_dirty():
    scene = table().give(1, "logging_camp", "rim", 2).give(2, "logging_camp", "rim")
    assert drawn(scene, "class_action").each("legacy") == [0, -2 - 2, -1]
    assert drawn(table(), "class_action").each("legacy") == [0, 0, 0]


def test_cheap_panels_lasts_this_round_and_the_next():
    scene = drawn(table().set_seats(capital=[6, 6, 6]), "cheap_panels")
    assert scene.view()["terms"] == {
        "assets.solar_farm.cost": 6,
        "assets.wind_farm.cost": 8,
        "assets.nuclear_plant.cost": 14,
    }
    assert scene.play("build solar_farm rim").each("capital")[0] == 0
    assert "build solar_farm rim" in scene.set_seats(capital=[6, 6, 6]).begin(3).legal
    assert "build solar_farm rim" not in scene.set_seats(capital=[6, 6, 6]).begin(4).legal
    assert "modifiers" not in scene.view()


@pytest.mark.parametrize(("key", "income"), [("fuel_shock", 15), ("grid_failure", 7), ("town_meeting", 8)])
def test_a_yield_is_doubled_or_stopped_for_one_round(key, income):
    scene = drawn(table().give(0, PLANT, "rim").give(0, "solar_farm", "rim"), key)
    assert scene.each("capital")[0] == 8 + income
    assert scene.begin(3).each("capital")[0] == 8 + income + 8


@pytest.mark.parametrize(("before", "after"), [(498, 500), (519, 521), (520, 526)])
def test_thaw_takes_one_branch_by_the_dial_as_it_stood(before, after):
    assert drawn(table().set_table(ppm=before), "thaw").ppm == after


def test_tourist_season_counts_one_kind_in_one_district():
    scene = (
        table().give(0, "forest_reserve", "verge", 2).give(1, "nature_park", "rim").give(2, "landmark", "verge")
    )
    assert drawn(scene, "tourist_season").each("capital") == [10, 8, 8]


def test_town_meeting_favours_the_narrator():
    assert drawn(table(), "town_meeting").each("votes") == [5, 3, 3]


def test_green_bonds_pays_those_with_no_dirty_asset():
    scene = drawn(table().give(1, "motorway", "rim"), "green_bonds")
    assert (scene.each("capital"), scene.each("votes")) == ([10, 8, 10], [4, 3, 4])


def test_insurers_withdraw_for_good():
    scene = drawn(table().give(0, "landmark", "rim"), "insurers_withdraw").begin(10)
    assert scene.play("defend landmark rim").each("capital")[0] == 8 - 3


def test_general_strike_takes_an_action_for_one_round():
    scene = drawn(table(), "general_strike")
    assert scene.play("fundraise").to_act == 1
    assert scene.begin(3).view()["actions_left"] == 2


def test_a_seat_with_no_action_can_only_pass_and_is_not_blamed_for_it():
    scene = drawn(table("narrator: actions -2 this round"), "mine")
    assert scene.legal == ["pass"]
    assert scene.play("pass").each("conduct")[0]["actions_passed"] == 0
    assert scene.view()["actions_left"] == 2


def test_carbon_price_cuts_yields_from_the_next_income_and_only_if_it_passes():
    for votes, capital in (((2, 2, 0), 8 + 7 + 6 + 6), ((2, 0, 0), 8 + 7 * 3)):
        scene = voted(table().give(0, PLANT, "rim"), "carbon_price", *votes)
        assert scene.begin(3).begin(10).each("capital")[0] == capital


def test_coastal_barrier_defends_every_owned_asset_in_the_delta():
    scene = table().give(0, "landmark", "delta", 2, 1).give(1, "motorway", "delta").give(2, "landmark", "rim")
    voted(scene.give(UNOWNED, PLANT, "delta"), "coastal_barrier")
    assert [scene.defended(seat) for seat in range(3)] == [2, 1, 0]


def test_climate_treaty_slows_the_drift_or_on_failing_warms_at_once():
    passed, failed = voted(table(), "climate_treaty"), voted(table(), "climate_treaty", 1, 1, 1)
    assert (passed.ppm, passed.next_world_turn(3), passed.next_world_turn(10)) == (450 - 9, -1, -1)
    assert (failed.ppm, failed.next_world_turn(3)) == (450 + 3, 0)


def test_a_voter_sees_what_passing_is_worth_against_failing():
    scene = drawn(table(), "climate_treaty")
    obs = scene.env.table.game.layout.named(scene.env.observe("player_0")["observation"])
    assert obs["initiative_dial"] == -9 - 8 - 3


def test_citizens_dividend_pays_those_who_gave():
    assert voted(table(), "citizens_dividend", 2, 0, 2).each("capital") == [10, 8, 10]


def test_drilling_ban_stops_building_for_three_rounds_but_not_buying():
    scene = voted(table().give(UNOWNED, PLANT, "rim"), "drilling_ban")
    assert f"buy {PLANT} rim" in scene.legal
    assert "build motorway rim" in scene.legal
    allowed = [f"build {PLANT} rim" in scene.legal]
    allowed += [f"build {PLANT} rim" in scene.begin(number).legal for number in (3, 4, 5)]
    assert allowed == [False, False, False, True]


@pytest.mark.parametrize(("parks", "fall"), [(0, 4), (3, 6)])
def test_rewilding_counts_the_whole_board_up_to_its_limit(parks, fall):
    scene = table().give(UNOWNED, "forest_reserve", "verge", 3).give(1, "forest_reserve", "rim")
    drawn(scene.give(2, "nature_park", "rim", parks), "rewilding")
    before = scene.ppm
    assert scene.play("vote 2", "vote 2", "pass").ppm == before - 9 - fall


def test_storm_surge_destroys_what_is_undefended_owned_or_not_and_leaves_unbroken_whole():
    scene = table().give(0, "landmark", "delta", 3, 1).give(1, "landmark", "rim").give(UNOWNED, PLANT, "delta")
    wild(scene, "storm_surge")
    assert [scene.assets(each) for each in (0, 1, UNOWNED)] == [{"landmark delta": 1}, {"landmark rim": 1}, {}]
    assert not scene.each("progress")[0]["lost_to_weather"]


def test_destroying_a_number_takes_each_seat_s_cheapest():
    scene = table("destroy 1 assets").give(0, "landmark", "rim").give(0, "nature_park", "rim")
    drawn(scene.give(UNOWNED, PLANT, "rim"), "mine")
    assert (scene.assets(0), scene.assets(UNOWNED)) == ({"landmark rim": 1}, {f"{PLANT} rim": 1})


def test_bank_run_takes_half_rounded_down():
    assert wild(table().set_seats(capital=[9, 1, 20]), "bank_run").each("capital") == [5, 1, 10]


def test_tall_poppy_moves_capital_down_and_nothing_when_all_tie():
    assert wild(table().give(1, "landmark", "rim"), "tall_poppy").each("capital") == [10, 6, 8]
    assert wild(table(), "tall_poppy").each("capital") == [8, 8, 8]


def test_last_stand_allows_late_seizures_on_an_easier_roll():
    scene = wild(table(), "last_stand").seize(roll=6)
    assert len(scene.view()["community"]) == 1
    assert not any("seize" in move for move in scene.give(UNOWNED, PLANT, "rim").begin(10).legal)


def test_leaked_papers_calls_a_reckoning():
    assert wild(table(), "leaked_papers").end_actions(9).phase == "accuse"


def test_seats_are_picked_before_any_effect_and_else_takes_the_rest():
    scene = table("poorest: capital +9", "poorest: votes +1", "else: legacy -1").set_seats(capital=[5, 4, 6])
    drawn(scene, "mine")
    assert (scene.each("capital"), scene.each("votes"), scene.each("legacy")) == (
        [5, 13, 6],
        [3, 4, 3],
        [-1, 0, -1],
    )


def test_a_modifier_binds_only_its_target_and_the_oldest_gives_way_at_the_limit():
    scene = drawn(table(*["narrator: cost landmark -1 for good"] * c.MAX_EFFECTS), "mine")
    assert (scene.view(0)["terms"], scene.view(1)["terms"]) == ({"assets.landmark.cost": 12 - 8}, {})
    for number in (3, 4, 5):
        drawn(scene, "mine", number)
    assert [each["round"] for each in scene.view()["modifiers"]] == [3] * 8 + [4] * 8 + [5] * 8
    assert scene.view(0)["terms"] == {"assets.landmark.cost": 0}


WORDS = {
    "Windfall Levy": "The richest seat (all who tie) loses 3 Capital.",
    "Cheap Panels": "Energy assets cost 2 less for 2 rounds, this one included.",
    "Thaw": "If the Dial is at 520 or more, the Dial rises 6 ppm. Otherwise, the Dial rises 2 ppm.",
    "Rewilding": "If it passes, the Dial falls 9 ppm. "
    "The Dial falls 1 ppm for each nature asset on the board, by 6 at most.",
    "Bank Run": "Everyone loses 1 Capital for every 2 Capital that they have.",
    "Power Broker": "End with 2 or more energy assets, "
    "and at least as many energy assets as anyone else, for 4 Legacy.",
}


def test_cards_are_shown_back_in_words_and_no_two_alike():
    shown = {title: words for rows in BOX.in_words().values() for title, words in rows}
    assert {title: shown[title] for title in WORDS} == WORDS
    assert len(set(shown.values())) == len(shown) == len(BOX.cards) + 7


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("The Richest Player:Capital \u2212 3.", "richest: capital -3"),
        ("IF Dial is at least 520: dial 6", "if dial >= 520: dial +6"),
        ("if dial\u2265520 and round<8 : dial 6", "if dial >= 520 and round < 8: dial +6"),
        ("If it fails: everyone: votes -1", "on fail: votes -1"),
        ("yield Fossil assets \u00d7 2 for 1 round", "yield fossil x2 this round"),
        ("cost Solar-Farm -2 for the rest of the game", "cost solar_farm -2 for good"),
        ("destroy all undefended assets in the Delta", "destroy undefended assets in delta"),
        ("defend all in delta", "defend assets in delta"),
        ("fewest clean assets: give 2 Capital to the narrator", "least clean: give 2 to narrator"),
        ("dial +1 per dirty", "dial +1 per dirty on the board"),
    ],
)
def test_an_effect_may_be_typed_loosely(typed, clean):
    assert str(parse_effect(typed)) == clean
    assert parse_effect(clean) == parse_effect(typed)


@pytest.mark.parametrize(
    ("effects", "message"),
    [
        (["richest: dial +1"], "befalls the table"),
        (["if dirty > 1: reckoning"], "befalls the table"),
        (["richest: capital 1", "else: dial +1"], "befalls the table"),
        (["else: capital 1"], "else must follow"),
        (["on fail: dial 1"], "only an Initiative can fail"),
        (["cost energy -2"], "A duration is"),
        (["cost enrgy -2 for good"], "Did you mean 'energy'"),
        (["capital 1 per capitol"], "Did you mean 'capital'"),
        (["richst: capital 1"], "Did you mean 'richest'"),
        (["most dial: capital 1"], "same for every seat"),
        (["if dial: dial 1"], "not a comparison"),
        (["if capital = others: capital 1"], "'others' needs"),
        (["yield dirty x9 for good"], "from 0 to 4"),
        (["drift 1 for 13 rounds"], "from 1 to 12"),
        (["capital 1 per 0 votes"], "from 1 to"),
        (["destroy dirty in moon"], "not one of delta"),
        (["if dial > " + "9" * 150 + ": draw"], "at most 2000"),
        (["dial 1 " * 5000], "200 characters"),
    ],
)
def test_an_effect_that_cannot_be_meant_is_refused_with_the_cause(effects, message):
    with pytest.raises(InputError, match=f"scenarios.box_mine.effects.*{message}"):
        table(*effects)
