"""The Reckoning."""

import pytest

from tests.envs.common_ground.scene import Scene


def reckoning(*commitments, scene=None):
    """Each commitment is (target seat, tokens) or None, in seat order."""
    scene = (scene or Scene(len(commitments))).end_actions(3)
    for seat, commitment in enumerate(commitments):
        target, tokens = commitment or (seat, 0)
        scene.play(f"accuse seat+{(target - seat) % scene.players} {tokens}" if tokens else "pass")
    return scene


def two_accuse_seat_2(capital=(8, 8, 8, 8), baron_seat=None):
    """Seats 0 and 1 put 2 and 1 tokens on seat 2; seat 3 accuses another seat."""
    return reckoning((2, 2), (2, 1), None, (0, 1), scene=Scene(4, baron_seat).set_seats(capital=capital))


@pytest.mark.parametrize("baron", [False, True])
def test_it_is_held_with_the_baron_option_on_or_off(baron):
    assert Scene(baron=baron).end_actions(7).pass_while("accuse") == [0, 1, 2]


def test_a_seat_commits_none_to_two_of_its_tokens_against_one_other_seat():
    scene = Scene().set_seats(votes=[5, 1, 0]).end_actions(3)
    assert scene.legal == ["pass", "accuse seat+1 1", "accuse seat+1 2", "accuse seat+2 1", "accuse seat+2 2"]
    assert scene.play("pass").legal == ["pass", "accuse seat+1 1", "accuse seat+2 1"]
    assert scene.play("pass").phase == "action"


def test_nothing_of_a_commitment_shows_until_all_are_in():
    scene = Scene().end_actions(3).play("accuse seat+2 2", "pass")
    assert (scene.each("votes"), scene.each("accusation")) == ([2, 2, 2], [None] * 3)
    assert [scene.view(seat)["sealed"] for seat in range(3)] == [{"target": 2, "tokens": 2}, None, None]
    assert scene.play("pass").each("accusation") == [{"target": 2, "tokens": 2}, None, None]


def test_every_committed_token_is_spent():
    assert two_accuse_seat_2().each("votes") == [0, 1, 2, 1]
    assert reckoning((1, 2), (0, 2)).each("votes") == [0 + 2, 0 + 2]  # A tie, then round 4's income.


@pytest.mark.parametrize(
    ("commitments", "confronted"),
    [
        ([(1, 1), None, None], 1),
        ([(2, 1), (2, 1), (0, 1)], 2),
        ([(1, 1), (0, 1), (3, 2), None], 3),
        ([(3, 1), (0, 2), None, None], 0),
    ],
)
def test_a_unique_highest_total_confronts_that_seat(commitments, confronted):
    scene = reckoning(*commitments)
    assert (scene.phase, scene.to_act, scene.legal) == ("confront", confronted, ["reveal", "pay"])


@pytest.mark.parametrize(
    "commitments", [[(1, 1), (0, 1)], [(2, 1), (2, 1), (0, 2)], [(1, 2), (0, 2), (3, 1), None], [None, None]]
)
def test_a_tie_or_a_total_of_zero_confronts_nobody(commitments):
    scene = reckoning(*commitments)
    assert (scene.view()["round"], any(scene.each("revealed"))) == (4, False)
    assert scene.each("capital") == [8] * len(commitments)


def test_paying_two_to_each_accuser_keeps_the_role_hidden():
    scene = two_accuse_seat_2(capital=[8, 8, 4, 8], baron_seat=2).play("pay")
    assert scene.each("capital") == [10, 10, 0, 8]
    assert (scene.each("role"), scene.each("legacy")) == ([None] * 4, [0] * 4)


def test_a_seat_that_cannot_pay_everyone_reveals_and_pays_nobody():
    scene = two_accuse_seat_2(capital=[8, 8, 3, 8], baron_seat=2)
    assert (scene.each("role")[2], scene.each("capital")) == ("baron", [8, 8, 3, 8])


def test_revealing_the_baron_gives_each_accuser_one_legacy():
    scene = two_accuse_seat_2(baron_seat=2).play("reveal")
    assert (scene.each("legacy"), scene.each("capital")) == ([1, 1, 0, 0], [8] * 4)


def test_revealing_a_citizen_makes_each_accuser_pay_them_one():
    scene = two_accuse_seat_2().play("reveal")
    assert (scene.each("capital"), scene.each("legacy")) == ([7, 7, 10, 8], [0] * 4)


def test_an_accuser_without_capital_pays_nothing():
    assert two_accuse_seat_2(capital=[0, 8, 8, 8]).play("reveal").each("capital") == [0, 7, 9, 8]


def test_a_reveal_is_permanent_and_leaves_the_agenda_hidden():
    scene = Scene().deal_agenda(1, "bulwark")
    reckoning((1, 1), None, None, scene=scene).play("reveal").begin(10)
    assert scene.each("role") == [None, "citizen", None]
    assert "bulwark" not in str([scene.view(0), scene.env.history("player_0")]).lower()


def test_a_revealed_seat_cannot_be_accused_but_still_accuses():
    scene = reckoning((1, 1), None, None).play("reveal").set_table(narrator=0).end_actions(7)
    assert scene.legal == ["pass", "accuse seat+2 1", "accuse seat+2 2"]
    assert scene.pass_while("accuse") == [0, 1, 2]


def test_the_second_reckoning_is_counted_afresh():
    scene = reckoning((1, 2), None, None).play("pay").set_table(narrator=0)
    assert scene.end_actions(7).play("pass", "accuse seat+1 1", "pass").view()["confronted"] == 2


def test_a_revealed_baron_plays_on_and_can_still_win():
    scene = reckoning((1, 1), None, scene=Scene(2, baron_seat=1)).play("reveal")
    assert scene.pass_while("action") == [1, 0]
    assert scene.finish(550)["outcome"] == "baron"


@pytest.mark.parametrize("again", [False, True])
def test_by_another_ruling_a_revealed_baron_is_confronted_again_and_must_pay(again):
    scene = Scene(3, 2, rules={"rulings.revealed_baron_pays_again": again, "income.community": 0})
    scene.set_seats(revealed=[False, True, True], known_role=[-1, 0, 1], capital=[8, 8, 1]).end_actions(3)
    if not again:
        assert scene.to_act == 1  # Seat 0 has nobody left to accuse.
        return
    assert scene.legal == ["pass", "accuse seat+2 1", "accuse seat+2 2"]
    assert scene.play("accuse seat+2 1", "pass", "pass").each("capital") == [9, 8, 0]
