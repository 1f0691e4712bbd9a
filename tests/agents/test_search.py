import numpy as np
import pytest

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.rollout import Rollout
from commonground.agents.search import SearchBot
from commonground.envs import InputError, tragedy_v0
from commonground.envs.core.states import Games
from commonground.envs.registry import all_games, find_game
from commonground.evaluation.core.estimates import mean
from seat_scores import paired_gain, seat_scores
from tests.agents.untrained import untrained


@pytest.mark.parametrize("game", all_games(), ids=lambda game: game.name)
def test_search_plays_legally_to_the_end(game):
    searcher = SearchBot("search", untrained(game.name), 4)
    played = play_games(
        game.table(players=4, talk=True), Lineup(game, "random", **{game.roles[0]: [searcher, "random"]}), 2, 1
    )
    assert (len(played.games), played.failures) == (2, [])


def test_search_chooses_the_same_whatever_the_true_secrets_are():
    table, seeds = find_game("common-ground").table(), np.arange(12, dtype=np.uint64)
    true = Games.dealt(table, seeds)
    rows, seats = true.waiting()
    is_baron = true.roles[rows, seats] == 1
    twin = Games.imagined(
        table, *true.known(rows, seats), seats, np.where(is_baron, seats, (seats + 2) % 5), seeds + 99
    )
    assert (twin.roles != true.roles).any()
    searcher, chosen = SearchBot("search", untrained(), 8), []
    for games in (true, twin):
        Rollout(games, [searcher], np.zeros((12, 6), int), seeds).step(
            lambda _, __, actions: chosen.append(actions)
        )
    assert (chosen[0] == chosen[1]).all()


def test_search_improves_on_a_poor_policy():
    policy, table = untrained("tragedy"), find_game("tragedy").table(players=1)
    bare, searching = (
        seat_scores(table, Lineup("tragedy", bot), "farmer", 150, 5)
        for bot in (policy, SearchBot("search", policy, 32))
    )
    assert mean(paired_gain(searching, bare, "reward"))["low"] > 1


def test_a_name_with_a_budget_loads_a_search():
    env = tragedy_v0.env()
    env.reset(seed=1)
    bot, view = load_bot("tragedy", "champion@8", seed=0), env.view(env.agent_selection)
    assert bot.simulations == 8
    assert bot.act(view) in view["legal"]
    with pytest.raises(InputError, match="needs one trained policy"):
        load_bot("tragedy", "random@8")
    with pytest.raises(InputError, match="2 to 65,536"):
        load_bot("tragedy", "champion@99999999")
