"""The solo solver against brute force on the engine, and against its own bot."""

import numpy as np
import pytest

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.games.tragedy.solver import solve
from commonground.envs import InputError
from commonground.envs.core.records import NOBODY, taken
from commonground.envs.core.states import Games
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.estimates import mean
from tests.envs.tragedy.rigging import GAME, Rigged

TINY = {
    "deck": {"cards": [1, 2, 4, 7], "low_cards": [1, 1, 3, 3], "face_cards": 1, "discards": 1},
    "private": {"limit": 7, "low_deck_limit": 3},
    "common": {"game_limit": 20, "round_limit": 12, "low_deck_game_limit": 14, "low_deck_round_limit": 6},
    "bonus": {"private_cards": 2, "private_points": 3, "common_cards": 3, "common_points": 5},
}


def brute_force(games):
    """Each game's best expected score: every card, placement and dummy's card, played on the engine."""
    if games.to_act[0] == NOBODY:
        return games.rewards[:, 0]
    unseen = games.states["public"]["seats"]["unseen"]
    chances = unseen[:, :2] / unseen[0, 0].sum()
    game, card, pasture, dummy = np.nonzero(
        chances[:, 0, :, None, None] * np.ones((2, 1)) * chances[:, 1, None, None]
    )
    after = Games(games.table, taken(games.states, game))
    after.states["private"]["card"][:, :2] = np.column_stack([card, dummy])
    rows = np.arange(len(after))
    legal = after.look(rows, rows * 0)[1][rows, pasture]
    game, card, pasture, dummy = game[legal], card[legal], pasture[legal], dummy[legal]
    after = Games(games.table, taken(after.states, rows[legal]))
    after.play(np.arange(len(after)), pasture)
    worth = np.zeros((len(games), c.NUMBERS, 2))  # No score is below 0, so an illegal move is never best.
    np.add.at(worth, (game, card, pasture), chances[game, 1, dummy] * brute_force(after))
    return (worth.max(axis=2) * chances[:, 0]).sum(axis=1)


@pytest.mark.parametrize("limit", ["game", "round"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"private_bonus": True},
        {"common_bonus": True},
        {"low_deck": True, "face_cards": True, "private_bonus": True, "common_bonus": True},
    ],
)
def test_the_optimum_equals_brute_force_on_a_tiny_deck(limit, options):
    game = Rigged(TINY, players=1, limit=limit, **options)
    assert solve(game.table).value == pytest.approx(brute_force(game.games)[0], abs=1e-5)


def test_the_optimum_of_a_one_card_game_worked_by_hand():
    # A 2 fits in private. A 5 must go to the common of 8, and stays only beside the dummy's 2.
    ruleset = {"deck": {"cards": [2, 5], "discards": 1}, "private": {"limit": 4}, "common": {"game_limit": 16}}
    assert solve(GAME.table(ruleset, players=1)).value == pytest.approx((2 + 5 / 2) / 2)


@pytest.mark.parametrize(
    "options",
    [
        {"limit": "game"},
        {"limit": "round", "talk": True},
        {"low_deck": True, "face_cards": True, "private_bonus": True, "common_bonus": True},
    ],
)
def test_the_optimal_bots_mean_score_is_the_computed_value(options):
    table = GAME.table(players=1, **options)
    score = mean(play_games(table, Lineup(GAME, "optimal"), 8000, seed=1).games.rewards[:, 0], confidence=0.999)
    assert score["low"] < solve(table).value < score["high"]
    assert score["high"] - score["low"] < 0.5


def test_each_placement_is_valued_as_a_final_score():
    # The common holds 6. Of the dummy's 2 and 7, only the 2 leaves room for this last card.
    game = Rigged(TINY, players=1, limit="round").rounds("1p 1", "2c 4").hand(4)
    values = solve(game.table).action_values(game.games.states["public"], np.array([4]))
    assert values.tolist() == [[1 + 2 + 4, 1 + 2 + 4 / 2]]
    assert load_bot("tragedy", "optimal").act(game.view()) == "private"
    assert load_bot("tragedy", "optimal").act(game.hand(7).view()) == "common"


def test_the_optimal_bot_refuses_a_table_that_is_not_solo():
    with pytest.raises(InputError, match="only the solo game is solved"):
        load_bot("tragedy", "optimal").act(Rigged(players=2).view())


def test_a_game_that_is_too_large_is_refused():
    table = GAME.table({"deck": {"cards": [*range(1, 11), *range(1, 11)], "face_cards": 0}}, players=1)
    with pytest.raises(InputError, match="too large to solve"):
        solve(table)


def test_a_position_that_no_game_reaches_is_refused():
    view = Rigged(players=1, low_deck=True).rounds("1p 5").hand(2).view()
    view |= {"dummy": {"common": [], "lost": [5]}, "common_cows": None, "busts": None}
    with pytest.raises(InputError, match="no solo game leaves"):
        load_bot("tragedy", "optimal").act(view)
