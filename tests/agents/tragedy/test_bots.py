"""Tragedy's scripted bots, and what its champion must reach."""

import numpy as np
import pytest

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.games.tragedy.counting import BY_RECORD, bust_chance
from commonground.agents.loading import champion_file
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.estimates import rate
from commonground.evaluation.exact.solo import solo_optimum
from seat_scores import seat_scores
from tests.envs.tragedy.rigging import GAME, Rigged

SCRIPTED = ["private_first", "counter", "honest", "bluffer", "credulous", "sceptical"]


def act(bot, game):
    return load_bot("tragedy", bot).act(game.view())


def win_share(bot, others, games, **options):
    lineup = Lineup(GAME, farmer=[bot, others])
    return rate(seat_scores(GAME.table(**options), lineup, "farmer", games, seed=11)["win"])


@pytest.mark.parametrize("bot", [*SCRIPTED, "champion"])
def test_each_bot_plays_legally_at_every_size_and_option(bot):
    switches = ["private_bonus", "common_bonus", "face_cards", "low_deck", "talk"]
    for players in range(1, 7):
        options = {name: index != players - 1 for index, name in enumerate(switches)}
        table = GAME.table(players=players, limit=["game", "round"][players % 2], **options)
        assert not play_games(table, Lineup(GAME, bot), 16, seed=players).failures


def test_private_first_uses_the_common_only_when_it_must():
    game = Rigged(players=1).rounds("10p 1", "7p 2")
    assert (act("private_first", game.hand(3)), act("private_first", game.hand(4))) == ("private", "common")


def test_the_counter_grazes_an_empty_common_and_shuns_a_full_one():
    assert act("counter", Rigged().hand(9)) == "common"
    assert act("counter", Rigged().rounds("10c 10c 10c 10c", "4c 4c 4c 4c").hand(9)) == "private"


def test_the_counter_plays_for_a_bonus():
    assert act("counter", Rigged(private_bonus=True).hand(1)) == "private"
    assert act("counter", Rigged().hand(1)) == "common"


def test_the_chance_of_a_bust_is_near_the_counted_one():
    # The last seat of four, after three cards in a common of 20. Any of 1 to 10 may lie under each.
    game = Rigged(limit="round").move("1c").move("1c").move("1c")
    sums = np.add.outer(np.add.outer(*[np.arange(1, 11)] * 2), np.arange(1, 11))
    for card in (1, 4, 8):
        estimate = bust_chance(game.state.public, 3, card, 0.0)
        assert estimate == pytest.approx(np.mean(sums + card > 20), abs=0.02)


def test_cards_in_private_pastures_cannot_bust_the_common():
    game = Rigged(players=2, limit="round").move("9p")
    assert bust_chance(game.state.public, 1, 10, 0.0) == 0


def test_only_the_credulous_are_moved_by_a_claim():
    low, high = (Rigged(players=2, limit="round", talk=True).move(f"5c{claim}").hand(7) for claim in (1, 10))
    assert (act("credulous", low), act("credulous", high)) == ("common", "private")
    assert act("sceptical", low) == act("sceptical", high)


def test_a_claim_of_a_card_that_is_face_up_is_ignored():
    game = Rigged(players=2, limit="round", talk=True).rounds("1p- 10p-").move("2c10")
    assert bust_chance(game.state.public, 0, 5, 1.0) == bust_chance(game.state.public, 0, 5, 0.0)


def test_the_counter_believes_a_seat_less_once_it_has_lied():
    truthful, liar = (
        Rigged(players=2, limit="round", talk=True).rounds(f"1p- 1p{claim}").move("2c10") for claim in (1, 5)
    )
    chances = [bust_chance(game.state.public, 0, 5, BY_RECORD) for game in (truthful, liar)]
    assert chances[0] > chances[1]


def test_what_each_bot_says():
    game = Rigged(players=1, talk=True).rounds("10p- 1").move("4c")
    assert [act(bot, game) for bot in ("honest", "bluffer", "counter")] == ["claim 4", "claim 9", "pass"]
    assert act("bluffer", Rigged(players=1, talk=True).move("4p")) == "claim 1"


def test_the_honest_never_lie_and_the_bluffer_mostly_does():
    def lie_rate(bot):
        played = play_games(GAME.table(talk=True), Lineup(GAME, bot), 50, seed=1)
        conduct = played.games.states["public"]["seats"]["conduct"].sum(axis=(0, 1))
        return conduct[c.LIES] / conduct[c.CLAIMS]

    assert lie_rate("honest") == 0
    assert lie_rate("bluffer") > 0.6


@pytest.mark.parametrize("limit", ["game", "round"])
def test_counting_beats_not_counting(limit):
    for others in ("random", "private_first"):
        assert win_share("counter", others, 1000, limit=limit)["low"] > 0.28


@pytest.mark.parametrize("limit", ["game", "round"])
def test_the_champion_reaches_98_percent_of_the_solo_optimum(limit):
    report = solo_optimum(GAME.table(players=1, limit=limit), ["champion"], 1000, seed=11)
    assert report["bots"][0]["share"]["low"] >= 0.98


@pytest.mark.parametrize("limit", ["game", "round"])
@pytest.mark.parametrize(
    ("others", "talk", "games"),
    [
        ("random", False, 1000),
        ("private_first", False, 1000),
        ("counter", False, 6000),
        ("bluffer", True, 4000),
    ],
)
def test_the_champion_wins_over_its_quarter_among_scripted_bots(others, talk, games, limit):
    assert win_share("champion", others, games, limit=limit, talk=talk)["low"] > 0.25


def test_the_champion_beats_honest_talkers_under_the_game_limit_and_is_level_under_the_round_limit():
    assert win_share("champion", "honest", 1000, talk=True)["low"] > 0.25
    assert win_share("champion", "honest", 4000, talk=True, limit="round")["value"] == pytest.approx(
        0.25, abs=0.02
    )


def test_the_champions_file_is_small():
    assert champion_file(GAME).stat().st_size < 2_000_000
