"""The options that no rulebook prints: `talk`, `open_roles` and `unmasking`."""

import pytest

from commonground.envs import common_ground_v0
from tests.envs.common_ground.scene import PLANT, QUIET, Scene

# Table talk.


def test_without_talk_nobody_is_asked_to_speak():
    assert Scene().begin(card="leak_patrol").phase == "vote"
    assert Scene().end_actions(3).phase == "accuse"


def test_each_seat_pledges_clockwise_from_the_narrator_before_the_vote():
    scene = Scene(talk=True).stack("leak_patrol").end_actions(1)
    assert (scene.pass_while("pledge"), scene.phase) == ([1, 2, 0], "vote")


def test_a_pledge_may_be_more_than_the_seat_holds():
    scene = Scene(talk=True, rules={"income.votes": 0}).set_seats(votes=[0, 0, 0]).begin(card="leak_patrol")
    assert scene.legal == ["pass", "pledge 1", "pledge 2"]


def test_a_pledge_binds_nobody_and_stays_visible_beside_the_vote():
    scene = Scene(talk=True).begin(card="leak_patrol").play("pledge 2", "pledge 2", "pass")
    assert scene.each("votes") == [3, 3, 3]
    scene.play("pass", "vote 2", "vote 1").begin(3)
    assert (scene.ppm, scene.each("pledge"), scene.each("vote")) == (450, [2, 2, 0], [0, 2, 1])
    assert [conduct["pledges_broken"] for conduct in scene.each("conduct")] == [1, 0, 1]


def test_each_seat_names_a_suspect_or_nobody_clockwise_from_the_narrator_before_a_reckoning():
    scene = Scene(talk=True).set_table(narrator=2).set_seats(votes=[0, 2, 2]).end_actions(3)
    assert scene.legal == ["pass", "suspect seat+1", "suspect seat+2"]
    assert (scene.pass_while("suspect"), scene.phase) == ([2, 0, 1], "accuse")


def test_naming_a_suspect_binds_nobody_and_stays_visible_beside_the_accusation():
    scene = Scene(talk=True).end_actions(3).play("suspect seat+1", "suspect seat+2", "pass")
    scene.play("accuse seat+2 2", "accuse seat+2 1", "pass")
    assert (scene.view()["confronted"], scene.each("suspect")) == (2, [1, 0, None])
    assert [conduct["suspects_switched"] for conduct in scene.each("conduct")] == [1, 0, 0]


# Open roles.


def test_open_roles_shows_every_role_from_the_start_but_no_agenda():
    env, tables = common_ground_v0.env(2, baron=True, open_roles=True, ruleset=QUIET), set()
    for seed in range(12):
        env.reset(seed=seed)
        mine, theirs = env.view("player_0"), env.view("player_1")
        assert [seat["role"] for seat in mine["seats"]] == [mine["role"], theirs["role"]]
        assert not any(seat["revealed"] for seat in mine["seats"])
        assert theirs["agenda"] is None or theirs["agenda"] not in str(env.history("player_0")).lower()
        tables.add((mine["role"], theirs["role"]))
    assert len(tables) == 3


def test_with_open_roles_everyone_is_still_asked_about_a_claim():
    scene = Scene(baron_seat=2, open_roles=True).seize(roll=2).play("pass", "pass")
    assert (scene.to_act, scene.legal) == (2, ["pass", "claim"])


def test_with_open_roles_a_seat_can_still_be_accused_and_pay_or_reveal():
    scene = Scene(2, baron_seat=1, open_roles=True).end_actions(3).play("accuse seat+1 1", "pass")
    assert scene.legal == ["reveal", "pay"]
    assert scene.play("reveal").each("legacy") == [1, 0]


def test_open_roles_do_not_unmask_the_baron():
    scene = Scene(baron_seat=1, open_roles=True, unmasking=True)
    assert scene.pass_while("action") == [0, 1, 2]
    assert scene.finish(550)["outcome"] == "baron"


# Unmasking.


def unmasked(**options):
    """Seat 0 is the Baron, found out by claiming a plant in the Delta."""
    return Scene(baron_seat=0, unmasking=True, **options).seize(roll=2).play("claim")


@pytest.mark.parametrize(("baron_seat", "role"), [(1, "baron"), (0, "citizen")])
def test_a_confronted_seat_must_reveal(baron_seat, role):
    scene = Scene(2, baron_seat, unmasking=True).end_actions(3).play("accuse seat+1 1", "pass")
    assert (scene.view()["round"], scene.each("role")) == (4, [None, role])
    assert scene.pass_while("action") == ([0] if role == "baron" else [1, 0])


def test_an_unmasked_baron_loses_the_rest_of_their_turn_and_every_later_one():
    scene = unmasked()
    assert scene.pass_while("action") == scene.pass_while("action") == [1, 2]


def test_an_unmasked_baron_keeps_their_assets_and_income():
    scene = unmasked().begin()
    assert (scene.assets(0), scene.each("capital")[0], scene.each("votes")[0]) == ({f"{PLANT} delta": 1}, 12, 3)


def test_an_unmasked_baron_neither_talks_votes_nor_accuses():
    scene = unmasked(talk=True).begin(card="leak_patrol")
    assert scene.pass_while("pledge") == scene.pass_while("vote") == [1, 2]
    assert scene.end_actions(3).pass_while("suspect") == scene.pass_while("accuse") == [1, 2]


def test_an_unmasked_baron_neither_joins_defends_nor_recruits():
    scene = unmasked().give(2, PLANT, "rim").load_dice(2)
    assert scene.play(f"seize {PLANT} rim seat+1", "recruit").phase == "action"
    assert scene.play(f"seize {PLANT} delta seat+2").pass_while("join") == [2]
    assert scene.phase == "action"


def test_an_unmasked_narrator_still_picks_the_struck_district():
    scene = unmasked().begin(card="long_drought", die=6)
    assert (scene.phase, scene.to_act) == ("strike", 0)


def test_an_unmasked_baron_still_counts_toward_the_votes_needed():
    assert unmasked().begin(card="adaptation_fund").play("vote 2", "vote 1").ppm == 451
    assert unmasked().begin(card="adaptation_fund").play("vote 2", "vote 2").ppm == 451 - 9


def test_an_unmasked_baron_cannot_win_score_the_eight_or_be_champion():
    scene = unmasked().give(0, "landmark", "rim")
    result = scene.finish(550)
    assert (result["outcome"], result["scores"], result["champion"]) == ("failed", [6 - 2, 0, 0], 1)
    assert scene.rewards == [0, 0.5, 0]


def test_an_unmasked_baron_cannot_win_a_collapse():
    scene = unmasked().set_seats(capital=[20, 8, 8]).set_table(ppm=599).begin()
    assert scene.env.result()["outcome"] == "collapse"


@pytest.mark.parametrize(("baron", "baseline"), [(True, 20), (False, 11)])
def test_unmasking_has_its_own_baselines_with_the_baron_option_on(baron, baseline):
    scene = Scene(ruleset=QUIET, rules={"baselines.unmasking": [20, 0, 0]}, baron=baron, unmasking=True)
    assert scene.ppm == 450 + baseline + 2
