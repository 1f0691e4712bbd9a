"""Personal Agendas. Seat 0 holds the one under test."""

import pytest

from commonground.envs import InputError, common_ground_v1
from tests.envs.common_ground.scene import PINNED, PLANT, UNOWNED, Scene


def completes(agenda, scene):
    return scene.deal_agenda(0, agenda).finish()["agendas_completed"][0]


def test_a_completed_agenda_is_worth_three_legacy_and_shows_only_at_the_end():
    scene = Scene().deal_agenda(0, "unbroken")
    assert scene.each("legacy") == [0, 0, 0]
    result = scene.finish()
    assert (result["scores"], result["agendas"]) == ([3, 0, 0], ["unbroken", "smokestack", "smokestack"])


def test_the_baron_has_no_agenda_to_complete():
    result = Scene(baron_seat=0).finish()
    assert (result["agendas"][0], result["agendas_completed"][0], result["scores"][0]) == (None, False, 0)


@pytest.mark.parametrize(
    ("forests", "parks", "rival", "met"), [(2, 1, 2, True), (1, 1, 0, False), (2, 1, 3, False), (0, 4, 3, True)]
)
def test_sanctuary_is_three_parks_or_forests_and_more_than_anyone_else(forests, parks, rival, met):
    scene = Scene().give(0, "forest_reserve", "rim", forests).give(0, "nature_park", "delta", parks)
    scene.give(0, "regenerative_farm", "rim").give(2, "forest_reserve", "verge", rival)
    assert completes("sanctuary", scene) is met


def test_unowned_assets_are_no_rival_for_sanctuary_or_heartland():
    for agenda in ("sanctuary", "heartland"):
        assert completes(
            agenda, Scene().give(0, "nature_park", "rim", 3).give(UNOWNED, "nature_park", "rim", 3)
        )


@pytest.mark.parametrize(("own", "rivals", "met"), [(2, 0, True), (1, 0, False), (3, 1, True), (3, 2, False)])
def test_heartland_is_a_lead_of_two_over_each_other_seat_in_one_district(own, rivals, met):
    scene = Scene().give(0, "landmark", "verge", own).give(0, PLANT, "rim").give(1, PLANT, "delta", 5)
    assert completes("heartland", scene.give(1, PLANT, "verge", rivals).give(2, PLANT, "verge", rivals)) is met


def test_community_assets_do_not_count_for_heartland():
    assert not completes("heartland", Scene().seize().seize())


@pytest.mark.parametrize(("rounds", "met"), [(7, False), (8, True)])
def test_smokestack_is_dirty_income_in_eight_different_rounds(rounds, met):
    scene = Scene(2).give(0, "logging_camp", "rim", 2)
    for round_number in range(2, 2 + rounds):
        scene.begin(round_number)
    assert completes("smokestack", scene) is met


def test_smokestack_counts_only_income_that_an_owned_dirty_asset_paid():
    scene = Scene(4).seize().give(1, "solar_farm", "rim").give(2, PLANT, "delta").give(3, PLANT, "rim")
    progress = scene.begin(card="grid_heatwave").each("progress")
    assert [seat["dirty_income_rounds"] for seat in progress] == [0, 0, 0, 1]


@pytest.mark.parametrize(("card", "met"), [("grid_heatwave", True), ("category_six", False)])
def test_unbroken_is_never_losing_an_asset_to_weather(card, met):
    assert completes("unbroken", Scene().give(0, "solar_farm", "delta").begin(card=card)) is met


def test_retiring_an_asset_or_losing_it_to_a_seizure_does_not_break_unbroken():
    scene = Scene(2).give(0, PLANT, "rim", 2).load_dice(12)
    scene.play(f"retire {PLANT} rim", "pass", f"seize {PLANT} rim seat+1", "pass")
    assert scene.assets(0) == {}
    assert completes("unbroken", scene)


@pytest.mark.parametrize(
    ("district", "defended", "met"), [("rim", 1, True), ("delta", 1, False), ("rim", 0, False)]
)
def test_bulwark_is_two_defended_assets_in_one_district(district, defended, met):
    scene = Scene().give(0, PLANT, "rim", defended=1).give(0, "landmark", district, defended=defended)
    assert completes("bulwark", scene) is met


def test_bulwark_counts_only_what_is_defended_at_the_finish():
    assert not completes("bulwark", Scene().give(0, PLANT, "rim", 2, defended=2).play(f"retire {PLANT} rim"))


@pytest.mark.parametrize(("rounds", "met"), [((5, 8), True), ((6, 7), False), ((1,), False), ((2, 2), True)])
def test_commons_is_two_seizures_the_first_by_round_five(rounds, met):
    scene = Scene(2)
    for round_number in rounds:
        scene.skip_to(round_number).seize()
    assert completes("commons", scene) is met


def test_commons_counts_joining_but_not_failing():
    scene = Scene().seize(joiners=[1, 2]).seize(joiners=[1]).seize(joiners=[2], roll=2)
    result = scene.deal_agenda(1, "commons").deal_agenda(2, "commons").finish()
    assert result["agendas_completed"][1:] == [True, False]


def test_commons_counts_a_seizure_that_was_later_privatised():
    scene = Scene(2).seize().seize().stack("everything_must_go").begin(9)
    assert scene.view()["community"] == []
    assert completes("commons", scene)


def test_by_another_ruling_smokestack_counts_community_income():
    scene = Scene(3, rules={"rulings.smokestack_counts_community": True}).seize(joiners=[2])
    assert [seat["dirty_income_rounds"] for seat in scene.begin().each("progress")] == [1, 0, 1]


def own_agenda(*goals, **values):
    scene = Scene(rules={"agendas.mine": {"title": "Mine", "goals": list(goals), **values}})
    return scene.deal_agenda(0, "mine")


@pytest.mark.parametrize(
    ("goal", "met"),
    [
        ("capital > others", False),
        ("capital >= others", True),
        ("capital >= others +1", False),
        ("capital <= others +2", True),
        ("capital < 9", False),
        ("capital = 9 and civic in rim = 2", True),
        ("undefended landmark >= 2", False),
        ("assets in one district <= others -1", False),
        ("assets on the board = 3", True),
        ("dial < 500", False),
    ],
)
def test_an_agenda_of_your_own_compares_a_quantity_and_pays_its_own_reward(goal, met):
    scene = own_agenda(goal, legacy=5).set_seats(capital=[9, 9, 7]).give(0, "landmark", "rim", 2, 1)
    result = scene.give(1, "motorway", "delta").finish()
    assert (result["agendas"][0], result["agendas_completed"][0]) == ("mine", met)
    assert result["scores"][0] == 12 + 5 * met


def test_a_printed_agenda_typed_with_its_numbers_is_the_printed_one():
    retyped = PINNED.with_values({"agendas.sanctuary.goals": ["Nature assets at least 3 and nature > others"]})
    assert retyped == PINNED
    harder = PINNED.with_values({"agendas.sanctuary.goals": ["nature >= 4", "nature > others"]})
    assert (harder.is_variant(), harder.fingerprint != PINNED.fingerprint) == (True, True)


def test_agendas_can_replace_ours_and_too_few_are_dealt_again():
    mine = {key: {"title": key, "goals": ["votes > 1"]} for key in ("b", "a")}
    ruleset = PINNED.changed({"replace": ["Agendas"], "agendas": mine})
    env = common_ground_v1.env(players=4, baron=False, ruleset=ruleset)
    env.reset(seed=0)
    assert sorted(env.view(agent)["agenda"] for agent in env.agents) == ["a", "a", "b", "b"]
    with pytest.raises(InputError, match="1 to 12 Agendas, not 0"):
        PINNED.changed({"replace": ["agendas"]})
    with pytest.raises(InputError, match="Did you mean 'sanctuary_assets'"):
        PINNED.with_values({"agendas.sanctuary_asets": 2})
