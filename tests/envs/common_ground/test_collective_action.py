"""Collective Action. Unless a test says otherwise, seat 0 proposes and seat 1 owns the target."""

import pytest

from tests.envs.common_ground.scene import PLANT, UNOWNED, Scene

ATTACK = f"seize {PLANT} rim seat+1"


def targets(scene):
    return {move.removeprefix("seize ") for move in scene.legal if move.startswith("seize")}


def contest(attackers, defenders, roll, rules=None):
    """Whether the seizure succeeds. `defenders` counts the owner."""
    scene = Scene(attackers + defenders, rules=rules).give(1, PLANT, "rim").load_dice(roll)
    scene.play(ATTACK, *["join"] * (attackers - 1), *["pass"] * (defenders - 1))
    scene.play("recruit", *["support"] * (defenders - 1))
    return len(scene.view()["community"]) == 1


def test_any_fossil_logging_monoculture_or_motorway_asset_is_a_target():
    dirty = [PLANT, "oil_refinery", "logging_camp", "monoculture_farm", "motorway"]
    scene = Scene().give(UNOWNED, PLANT, "delta").give(UNOWNED, "forest_reserve", "delta")
    for asset in (*dirty, "solar_farm", "landmark"):
        scene.give(2, asset, "rim")
    assert targets(scene) == {f"{PLANT} delta bank", *(f"{asset} rim seat+2" for asset in dirty)}


def test_your_own_assets_and_community_assets_are_never_targets():
    assert targets(Scene().seize().give(0, PLANT, "rim")) == set()


@pytest.mark.parametrize(("round_number", "allowed"), [(8, True), (9, False), (10, False)])
def test_none_may_be_proposed_in_rounds_9_and_10(round_number, allowed):
    assert bool(targets(Scene().give(1, PLANT, "rim").skip_to(round_number))) is allowed


def test_proposing_needs_one_capital():
    assert not targets(Scene().give(1, PLANT, "rim").set_seats(capital=[0, 8, 8]))
    assert targets(Scene().give(1, PLANT, "rim").set_seats(capital=[1, 8, 8]))


def test_the_proposer_pays_once_and_each_joiner_pays_one():
    assert Scene(4).seize(joiners=[1, 3]).each("capital") == [7, 7, 8, 7]


def test_it_resolves_at_once_and_uses_one_of_the_proposers_actions_and_none_of_the_joiners():
    scene = Scene().seize(joiners=[1])
    assert (scene.to_act, scene.view()["actions_left"], len(scene.view()["community"])) == (0, 1, 1)
    assert (scene.play("fundraise").to_act, scene.view()["actions_left"]) == (1, 2)


def test_as_a_second_action_it_ends_the_turn():
    scene = Scene(2).give(UNOWNED, PLANT, "rim").play("fundraise", f"seize {PLANT} rim bank", "join")
    assert (scene.phase, scene.to_act) == ("action", 1)


def test_everyone_but_the_owner_who_has_capital_is_asked_to_join_clockwise_from_the_proposer():
    scene = Scene(6).give(4, PLANT, "rim").set_seats(capital=[0, 1, 8, 8, 8, 8]).play("pass", "pass")
    assert scene.play(f"seize {PLANT} rim seat+2").pass_while("join") == [3, 5, 1]


def test_the_owner_may_recruit_those_not_attacking_who_have_capital_clockwise_from_the_owner():
    scene = Scene(6).give(3, PLANT, "rim").set_seats(capital=[8, 8, 8, 0, 0, 1])
    scene.play(f"seize {PLANT} rim seat+3", "pass", "join", "pass")
    assert (scene.to_act, scene.legal) == (3, ["pass", "recruit"])
    assert scene.play("recruit").pass_while("support") == [5, 1]


def test_nobody_defends_unless_the_owner_recruits():
    assert Scene().give(1, PLANT, "rim").play(ATTACK, "pass", "pass").phase == "action"


def test_each_recruit_pays_one_and_the_owner_nothing():
    scene = Scene(4).give(1, PLANT, "rim").play(ATTACK, "pass", "pass", "recruit", "support", "pass")
    assert scene.each("capital") == [7, 8, 7, 8]


def test_the_bank_is_the_one_defender_of_an_unowned_asset_and_never_recruits():
    failed, succeeded = Scene().seize(roll=6), Scene().seize(roll=7)
    assert (failed.phase, failed.view()["community"]) == ("action", [])
    assert len(succeeded.view()["community"]) == 1


@pytest.mark.parametrize(
    ("attackers", "defenders", "needed"), [(1, 1, 7), (2, 1, 6), (5, 1, 3), (1, 2, 8), (1, 5, 11), (3, 2, 6)]
)
def test_seven_is_needed_less_each_extra_attacker_plus_each_extra_defender(attackers, defenders, needed):
    assert contest(attackers, defenders, needed)
    assert not contest(attackers, defenders, needed - 1)


def test_the_roll_needed_is_never_below_three():
    everyone = range(6)
    assert not Scene(6).seize(joiners=everyone, roll=2).view()["community"]
    assert Scene(6).seize(joiners=everyone, roll=3).view()["community"]


def test_the_roll_needed_is_never_above_eleven():
    # Six seats reach 11 at most from the printed 7, so the cap shows only from a higher start.
    assert contest(1, 4, 11, rules={"collective.needed": 9})
    assert not contest(1, 4, 10, rules={"collective.needed": 9})


def test_a_weather_defence_is_no_help():
    scene = Scene(2).give(1, PLANT, "rim", defended=1).load_dice(7).play(ATTACK, "pass")
    assert scene.assets(1) == {}


def test_an_undefended_tile_is_seized_first():
    scene = Scene(2).give(1, PLANT, "rim", 2, defended=1).load_dice(7).play(ATTACK, "pass")
    assert (scene.assets(1), scene.defended(1)) == ({f"{PLANT} rim": 1}, 1)


def test_success_makes_a_community_asset_that_no_longer_heats_and_pays_only_the_attackers():
    scene = Scene(4).give(1, PLANT, "rim").load_dice(12).play(ATTACK, "join", "pass", "recruit", "support")
    assert scene.view()["community"] == [{"asset": PLANT, "district": "rim", "round": 1, "seizers": [0, 2]}]
    assert (scene.assets(1), scene.view()["supply"][PLANT]) == ({}, 11)
    assert scene.next_world_turn() == 0
    assert scene.each("capital") == [7 + 1, 8, 7 + 1, 7]


def test_failure_changes_nothing_but_the_capital_spent():
    scene = Scene(4).give(1, PLANT, "rim").load_dice(2).play(ATTACK, "join", "pass", "recruit", "support")
    assert (scene.assets(1), scene.view()["community"]) == ({f"{PLANT} rim": 1}, [])
    assert scene.each("capital") == [7, 8, 7, 7]


def test_sides_do_not_carry_over_to_the_next_attempt():
    scene = Scene(4).give(1, PLANT, "rim").load_dice(2).play(ATTACK, "join", "pass", "recruit", "support")
    assert scene.load_dice(7).play(ATTACK).pass_while("join") == [2, 3]
    assert scene.play("pass").view()["community"][0]["seizers"] == [0]


@pytest.mark.parametrize(("shunned", "known", "asked"), [(1, 1, [2]), (1, 0, [1, 2]), (0, 1, [1, 2])])
def test_by_another_ruling_a_known_baron_is_not_asked_to_join(shunned, known, asked):
    scene = Scene(3, 1, rules={"rulings.known_baron_is_shunned": bool(shunned)}, open_roles=bool(known))
    scene.give(UNOWNED, "motorway", "rim").play("seize motorway rim bank")
    assert scene.pass_while("join") == asked
