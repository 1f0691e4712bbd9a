"""The rules of The Tragedy of the Commons, with figures worked from the rulebook."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from commonground.agents import Lineup, play_games
from commonground.envs import InputError, tragedy_v0
from commonground.envs.core.states import Games
from commonground.envs.tragedy import constants as c
from tests.envs.tragedy.rigging import GAME, Rigged


@pytest.mark.parametrize(
    ("options", "deck", "rounds"),
    [
        ({}, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], 7),
        ({"face_cards": True}, [0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10], 10),
        ({"low_deck": True}, [1, 1, 2, 2, 3, 3, 4, 4, 5, 5], 7),
        ({"low_deck": True, "face_cards": True}, [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5], 10),
    ],
)
def test_each_seat_plays_its_own_deck_less_three_discards(options, deck, rounds):
    played = play_games(GAME.table(**options), Lineup(GAME, "random"), 1, seed=3)
    state = played.games.states[0]
    view = GAME.write_view(played.games.table, state.public, None, None, [])
    assert view["round"] == rounds
    for seat in view["seats"]:
        assert len(seat["unseen"]) == 3
        assert sorted(seat["private"] + seat["common"] + seat["lost"] + seat["unseen"]) == deck


@pytest.mark.parametrize(
    ("options", "by_seats", "private"),
    [
        ({}, [30, 30, 45, 60, 75, 90], 20),
        ({"limit": "round"}, [10, 10, 15, 20, 25, 30], 20),
        ({"low_deck": True}, [15, 15, 22, 30, 37, 45], 10),
        ({"low_deck": True, "limit": "round"}, [5, 5, 7, 10, 12, 15], 10),
    ],
)
def test_the_common_grows_with_the_seats_and_the_private_pasture_does_not(options, by_seats, private):
    views = [Rigged(players=players, **options).view() for players in range(1, 7)]
    assert [view["common_limit"] for view in views] == by_seats
    assert {view["private_limit"] for view in views} == {private}


@pytest.mark.slow
def test_the_start_seat_and_each_draw_are_uniform():
    table = GAME.table(players=3, low_deck=True, face_cards=True)
    played = play_games(table, Lineup(GAME, "private_first"), 600, seed=1, events=True)
    events = played.events
    starts = events[(events["kind"] == c.ROUND_BEGAN) & (events["round_number"] == 1)]["seat"]
    assert chisquare(np.bincount(starts)).pvalue > 0.001
    for round_number in (1, 10):
        cards = events[(events["kind"] == c.DREW) & (events["round_number"] == round_number)]["what"]
        assert chisquare(np.bincount(cards), np.array([3, 2, 2, 2, 2, 2]) * len(cards) / 13).pvalue > 0.001


def test_a_seed_deals_the_same_cards_whatever_the_seats_do():
    def cards(bot):
        events = play_games(GAME.table(), Lineup(GAME, bot), 5, seed=2, events=True).events
        return events[events["kind"] == c.DREW]["what"].tolist()

    assert cards("random") == cards("private_first")


def test_play_goes_clockwise_and_the_start_moves_one_seat_a_round():
    game, order = Rigged(players=3), []
    for _ in range(12):
        order.append(game.view()["to_act"])
        game.step("common")
    assert order == [0, 1, 2, 1, 2, 0, 2, 0, 1, 0, 1, 2]


def test_the_private_pasture_takes_20_cows_and_no_more():
    game = Rigged(players=1).rounds("10p 1", "7p 2")
    assert game.hand(3).legal() == ["private", "common"]
    assert game.hand(4).legal() == ["common"]


def test_a_face_card_fits_in_a_full_private_pasture():
    game = Rigged(players=1, face_cards=True).rounds("10p 1", "7p 2", "3p 3")
    assert game.hand(0).legal() == ["private", "common"]
    assert game.hand(1).legal() == ["common"]


def test_the_round_limit_never_empties_the_private_pasture():
    assert Rigged(players=1, limit="round").rounds("10p 1", "9p 2").hand(2).legal() == ["common"]


def test_the_common_holds_exactly_60():
    game = Rigged().rounds("10c 10c 10c 10c", "5c 5c 5c 5c")
    assert (game.view()["common_cows"], game.view()["busts"]) == (60, 0)
    assert game.scores() == [15, 15, 15, 15]


def test_at_61_that_rounds_cows_run_and_the_earlier_ones_stay():
    game = Rigged().rounds("10c 10c 10c 10c", "7c 7c 7c 9p")
    assert (game.view()["common_cows"], game.view()["busts"]) == (40, 1)
    assert game.scores() == [10, 10, 10, 19]
    assert [seat["lost"] for seat in game.view()["seats"]] == [[7], [7], [7], []]


def test_after_a_bust_the_common_fills_on_from_the_earlier_total():
    game = Rigged().rounds("10c 10c 10c 10c", "9c 9c 9c 9c", "8c 6c 4c 2c")
    assert game.view()["common_cows"] == 60
    assert game.scores() == [18, 16, 14, 12]


def test_the_round_limit_banks_20_and_loses_21():
    game = Rigged(limit="round").rounds("5c 5c 5c 5c", "8c 6c 4c 2c", "7c 7c 7c 1p")
    assert (game.view()["common_cows"], game.view()["busts"]) == (0, 1)
    assert game.scores() == [13, 11, 9, 8]


FOUR_PRIVATE = ("1p 1p", "2p 2p", "3p 3p", "4p 4c", "5c 5c", "6c 6c", "7c 7c")  # The last round busts, at 40.
SIX_COMMON = ("1p 1p", "2c 2p", "3c 3c", "4c 4c", "5c 5c", "6c 6c", "7c 7c")  # The last two bust.


@pytest.mark.parametrize(
    ("rounds", "options", "scores"),
    [
        (FOUR_PRIVATE, {}, [21, 21]),
        (FOUR_PRIVATE, {"private_bonus": True}, [31, 21]),
        (FOUR_PRIVATE, {"common_bonus": True}, [21, 21]),
        (SIX_COMMON, {}, [15, 15]),
        (SIX_COMMON, {"common_bonus": True}, [25, 15]),
        (SIX_COMMON, {"private_bonus": True}, [15, 15]),
    ],
)
def test_bonuses_need_4_private_cards_or_6_common_ones_lost_or_not(rounds, options, scores):
    assert Rigged(players=2, **options).rounds(*rounds).result()["scores"] == scores


def test_face_cards_count_for_both_bonuses_in_one_game():
    game = Rigged(players=1, face_cards=True, private_bonus=True, common_bonus=True, limit="round")
    game.rounds("0p 10", "0p 9", "0p 8", "10p 7", "1c 0", "2c 0", "3c 0", "4c 1", "5c 2", "9c 3")
    assert game.result() == {
        "scores": [45],
        "winners": [0],
        "private_cows": [10],
        "common_cows": [15],
        "lost_cows": [9],
        "bonuses": [20],
        "busts": 1,
    }


def test_the_highest_score_takes_the_win_and_ties_share_it():
    assert Rigged(players=2, private_bonus=True).rounds(*FOUR_PRIVATE).rewards() == [1, 0]
    tied = Rigged(players=2).rounds(*FOUR_PRIVATE)
    assert (tied.rewards(), tied.result()["winners"]) == ([0.5, 0.5], [0, 1])


def test_the_score_reward_pays_the_score_and_only_at_the_end():
    game = Rigged(players=2, private_bonus=True, reward="score").rounds(*FOUR_PRIVATE[:-1])
    assert game.rewards() == [0, 0]
    assert game.rounds(FOUR_PRIVATE[-1]).rewards() == [31, 21]


def test_the_dummy_fills_the_common_and_scores_for_nobody():
    game = Rigged(players=1, reward="win").rounds("5c 10", "6p 9", "4c 3")
    view = game.view()
    assert (view["common_cows"], view["dummy"]["common"], view["dummy"]["lost"]) == (24, [9, 10], [3])
    game.rounds("1p 7", "2c 4", "3p 1", "10p 2")
    assert game.result()["busts"] == 4
    assert game.rewards() == [27]


@pytest.mark.parametrize(
    ("options", "numbers"),
    [({}, range(1, 11)), ({"face_cards": True}, range(11)), ({"low_deck": True}, range(1, 6))],
)
def test_after_placing_a_seat_may_claim_any_number_of_a_full_deck(options, numbers):
    game = Rigged(players=1, talk=True, **options).rounds("5c5 1").move("2p")
    assert game.legal() == ["pass", *(f"claim {number}" for number in numbers)]


def test_claims_bind_nobody_and_are_tallied_when_the_cards_show():
    game = Rigged(players=3, talk=True).move("2c9")
    assert game.view(1)["seats"][0]["claim"] == 9
    assert game.view(1)["seats"][0]["conduct"]["lies"] == 0
    game.move("7p7").move("4c-").rounds("8c5 1c- 1c-")
    assert game.scores() == [10, 8, 5]
    assert [list(seat["conduct"].values()) for seat in game.view()["seats"]] == [
        [2, 2, 7, 3],
        [1, 0, 0, 0],
        [0, 0, 0, 0],
    ]


def test_limits_bonuses_and_decks_are_ruleset_values():
    ruleset = {
        "deck": {"cards": [2, 4, 9], "discards": 1},
        "private": {"limit": 4},
        "common": {"game_limit": 25},
        "bonus": {"private_cards": 1, "private_points": 3},
    }
    game = Rigged(ruleset, players=2, private_bonus=True)
    assert (game.view()["common_limit"], game.hand(9).legal()) == (12, ["common"])
    assert game.rounds("4p 9c", "9c 2c").result()["scores"] == [7, 9]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"players": 7}, "players"),
        ({"limit": "turn"}, "limit"),
        ({"reward": "cows"}, "reward"),
        ({"ruleset": {"deck": {"discards": 10}}}, "deck.discards"),
        ({"ruleset": {"deck": {"cards": [1, 2, 3, 11]}}}, "deck.cards.3"),
        ({"ruleset": {"deck": {"face_cards": 11}}}, "deck.face_cards"),
        ({"ruleset": {"private": {"limt": 5}}}, "Did you mean 'limit'"),
    ],
)
def test_bad_options_and_rule_values_are_refused_by_name(arguments, named):
    with pytest.raises(InputError, match=named):
        tragedy_v0.env(**arguments)


@pytest.mark.parametrize("limit", ["game", "round"])
@pytest.mark.parametrize("players", [1, 2, 5])
def test_the_shown_cards_of_random_games_add_up_to_their_results(players, limit):
    table = GAME.table(players=players, limit=limit, private_bonus=True, common_bonus=True, talk=True)
    played = play_games(table, Lineup(GAME, "random"), 20, seed=4, events=True)
    most = max(players, 2) * (15 if limit == "game" else 5)
    for row, result in enumerate(played.results()):
        events = played.events[played.event_rows == row]
        cows, private_cards, grazing, busts = Counter(), Counter(), 0, []
        for number in range(1, 8):
            shown = events[(events["kind"] == c.SHOWN) & (events["round_number"] == number)]
            added = int(shown["what"][shown["amount"] == c.COMMON].sum())
            holds = grazing + added <= most
            grazing += added if holds and limit == "game" else 0
            busts += [] if holds else [added]
            for seat, card, pasture in shown[["seat", "what", "amount"]].tolist():
                cows[seat] += card if holds or pasture == c.PRIVATE else 0
                private_cards[seat] += pasture == c.PRIVATE
        bonuses = [10 * (private_cards[seat] >= 4) + 10 * (private_cards[seat] <= 1) for seat in range(players)]
        assert result["scores"] == [cows[seat] + bonuses[seat] for seat in range(players)]
        assert events[events["kind"] == c.BUST]["what"].tolist() == busts


def test_games_with_different_options_share_a_batch():
    tables = [GAME.table(players=1, low_deck=True), GAME.table(players=6, face_cards=True)]
    setups = np.concatenate([table.setup for table in tables], dtype=tables[0].setup.dtype)
    games, moves = Games.dealt(tables[0], np.arange(2), setups), np.zeros(2, int)
    while len(waiting := games.waiting()[0]):
        games.play(waiting, np.full(len(waiting), c.COMMON))
        moves[waiting] += 1
    assert moves.tolist() == [7, 60]
