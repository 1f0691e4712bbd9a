"""The Baron's claim. The Baron's wins are with the endings."""

import pytest

from tests.envs.common_ground.scene import PLANT, UNOWNED, Scene


def test_the_baron_plays_by_the_normal_rules():
    scenes = [Scene(baron_seat=seat).give(UNOWNED, PLANT, "rim") for seat in (0, 1)]
    assert scenes[0].legal == scenes[1].legal


def test_after_a_failed_action_against_a_fossil_asset_the_baron_may_reveal_and_claim_it_for_free():
    scene = Scene(baron_seat=1).seize("oil_refinery", roll=2).play("pass")
    assert (scene.to_act, scene.legal) == (1, ["pass", "claim"])
    scene.play("claim")
    assert (scene.assets(1), scene.assets(UNOWNED)) == ({"oil_refinery delta": 1}, {})
    assert (scene.each("role"), scene.each("capital")) == ([None, "baron", None], [7, 8, 8])
    assert (scene.phase, scene.to_act, scene.each("legacy")[0]) == ("action", 0, 0)


def test_the_baron_may_claim_another_seats_asset_and_its_defence_ends():
    scene = Scene(2, baron_seat=0).give(1, PLANT, "rim", defended=1).load_dice(2)
    scene.play(f"seize {PLANT} rim seat+1", "pass", "claim")
    assert (scene.assets(0), scene.assets(1), scene.defended(0)) == ({f"{PLANT} rim": 1}, {}, 0)


def test_a_baron_who_declines_stays_hidden_and_may_claim_later():
    scene = Scene(baron_seat=0).seize(roll=2)
    scene.pass_while("claim")
    assert (scene.each("role"), scene.assets(0)) == ([None] * 3, {})
    assert "claim" in scene.seize(roll=2).legal


def test_the_claim_is_once_a_game():
    assert Scene(baron_seat=0).seize(roll=2).play("claim").seize(roll=2).phase == "action"


def test_a_baron_revealed_at_a_reckoning_cannot_claim():
    scene = Scene(2, baron_seat=1).end_actions(3).play("accuse seat+1 1", "pass", "reveal")
    assert scene.begin(5).seize(roll=2).phase == "action"


@pytest.mark.parametrize("asset", ["logging_camp", "monoculture_farm", "motorway"])
def test_only_fossil_assets_can_be_claimed(asset):
    assert Scene(baron_seat=0).seize(asset, roll=2).phase == "action"


def test_a_seized_asset_cannot_be_claimed():
    assert Scene(baron_seat=0).seize(roll=12).phase == "action"


def test_nobody_is_asked_with_the_baron_option_off():
    assert Scene().seize(roll=2).phase == "action"


@pytest.mark.parametrize("baron_seat", [None, 0, 2, 3])
def test_everyone_but_the_owner_is_asked_from_the_proposer_whoever_is_the_baron(baron_seat):
    scene = Scene(4, baron_seat, baron=True).give(3, PLANT, "rim").load_dice(2)
    scene.play("pass", f"seize {PLANT} rim seat+2", "pass", "pass", "pass")
    assert scene.pass_while("claim") == [1, 2, 0]


def test_a_citizen_can_only_decline():
    assert Scene(baron_seat=1).seize(roll=2).legal == ["pass"]


def test_a_revealed_citizen_is_not_asked():
    scene = Scene(baron_seat=2).end_actions(3).play("accuse seat+1 1", "pass", "pass", "reveal")
    assert scene.begin(5).seize(roll=2).pass_while("claim") == [0, 2]
