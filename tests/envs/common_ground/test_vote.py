"""Initiative: the vote. Adaptation Fund costs everyone 1 Capital; Leak Patrol takes 2 ppm off."""

import pytest

from tests.envs.common_ground.scene import PLANT, Scene


def voted(*tokens, card="adaptation_fund"):
    """Each seat holds 3 tokens when it votes."""
    return Scene(len(tokens)).begin(card=card).play(*(f"vote {count}" if count else "pass" for count in tokens))


def test_income_is_collected_before_the_vote():
    scene = Scene().give(0, PLANT, "rim").set_seats(votes=[0, 0, 0]).begin(card="leak_patrol")
    assert (scene.phase, scene.each("capital")[0], scene.each("votes")) == ("vote", 13, [1, 1, 1])


def test_the_vote_goes_once_clockwise_from_the_narrator():
    scene = Scene(4).stack("leak_patrol").end_actions(1)
    assert scene.pass_while("vote") == [1, 2, 3, 0]


def test_a_seat_commits_none_to_two_of_the_tokens_it_has():
    scene = Scene().set_seats(votes=[5, 0, 0]).begin(card="leak_patrol")
    assert scene.legal == ["pass", "vote 1", "vote 2"]
    assert scene.play("pass").legal == ["pass", "vote 1"]


def test_a_seat_without_tokens_is_not_asked():
    scene = Scene(rules={"income.votes": 0}).set_seats(votes=[1, 0, 1]).begin(card="leak_patrol")
    assert scene.pass_while("vote") == [0, 2]


def test_votes_are_open():
    scene = Scene().begin(card="leak_patrol").play("vote 2", "pass")
    assert [seat["vote"] for seat in scene.view(2)["seats"]] == [2, 0, None]


@pytest.mark.parametrize("players", [2, 4, 6])
def test_it_passes_with_one_more_token_than_seats_for_minus_nine(players):
    assert voted(*[1] * players).ppm == 450
    assert voted(2, *[1] * (players - 1)).ppm == 441


def test_the_cards_effect_comes_on_top_only_if_it_passes():
    assert voted(2, 2, 0, card="leak_patrol").ppm == 450 - 9 - 2
    assert voted(2, 2, 0).each("capital") == [7, 7, 7]
    assert voted(2, 1, 0).each("capital") == [8, 8, 8]


@pytest.mark.parametrize(("tokens", "legacy"), [((2, 1, 1), [2, 0, 0]), ((1, 1, 2), [0, 0, 2])])
def test_the_single_largest_contributor_scores_two(tokens, legacy):
    assert voted(*tokens).each("legacy") == legacy


@pytest.mark.parametrize("tokens", [(2, 2, 1), (2, 0, 2), (2, 2, 2)])
def test_on_a_tie_nobody_scores(tokens):
    assert voted(*tokens).each("legacy") == [0, 0, 0]


def test_a_failed_initiative_scores_nobody():
    assert voted(2, 1, 0).each("legacy") == [0, 0, 0]


def test_tokens_are_spent_pass_or_fail():
    assert voted(2, 2, 0).each("votes") == [1, 1, 3]
    assert voted(2, 1, 0).each("votes") == [1, 2, 3]


def test_each_initiative_is_counted_afresh():
    scene = voted(2, 1, 0).begin(3, card="leak_patrol").play("pass", "pass", "vote 2")
    assert scene.ppm == 450
