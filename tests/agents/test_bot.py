"""What a bot is handed, and bots by role."""

import numpy as np
import pytest
from scipy.stats import chisquare

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.bot import ByRole, Turns
from commonground.envs import InputError
from commonground.envs.registry import find_game
from tests.agents.stand_ins import FirstLegal, LastLegal, Noting
from tests.envs.common_ground.scene import Scene
from tests.envs.tables import every_game, finished, started, table_of

GAME = find_game("common-ground")


@every_game
def test_act_hands_choose_what_the_environment_shows_that_seat(game):
    env, bot = started(table_of(game), moves=17), Noting(game)
    view, observed = env.view(env.agent_selection), env.last()[0]
    assert bot.act(view) == view["legal"][0]
    (turns,) = bot.asked
    assert np.array_equal(turns.observations[0], observed["observation"])
    assert np.array_equal(turns.masks[0], observed["action_mask"])
    assert turns.view(0) == view


@every_game
def test_a_view_without_a_move_is_refused(game):
    env, bot = started(table_of(game)), load_bot(game, "random")
    idle = next(agent for agent in env.agents if agent != env.agent_selection)
    for view in (env.view(idle), finished(table_of(game)).view("player_0")):
        with pytest.raises(InputError, match="not to act"):
            bot.act(view)


@every_game
def test_a_bots_seed_makes_its_choices_repeatable(game):
    env = started(table_of(game))
    view = env.view(env.agent_selection)
    first, same, other = (
        [bot.act(view) for _ in range(30)] for bot in (load_bot(game, "random", s) for s in (1, 1, 2))
    )
    assert first == same != other


def test_the_random_bot_picks_uniformly_among_the_legal_moves():
    turns = Turns.at(GAME.read_view(Scene().view()), np.zeros(1, np.uint64)).only(np.zeros(3000, np.int64))
    turns.seeds = np.arange(3000, dtype=np.uint64)
    counts = np.bincount(load_bot(GAME, "random").choose(turns), minlength=GAME.action_count)
    assert np.array_equal(counts > 0, turns.masks[0])
    assert chisquare(counts[turns.masks[0]]).pvalue > 0.01


def test_a_scripted_bot_says_that_it_holds_no_beliefs():
    with pytest.raises(InputError, match="'cooperator' holds no beliefs"):
        load_bot(GAME, "cooperator").beliefs(Scene().view())


def test_some_rows_of_turns_keep_their_own_views():
    def check(games, turns, actions):
        rows = np.arange(len(turns))[::-2]
        assert [turns.only(rows).view(row) for row in range(len(rows))] == [turns.view(row) for row in rows]
        checked.append(len(rows))

    checked = []
    play_games(table_of(find_game("tragedy")), Lineup("tragedy", "random"), 3, seed=0, watch=check)
    assert set(checked) == {2}


def by_role(citizen, baron):
    return ByRole(GAME, "both", [load_bot(GAME, citizen), load_bot(GAME, baron)])


def test_by_role_answers_a_view_with_that_roles_bot():
    bot, as_citizen, as_baron = by_role(FirstLegal(), LastLegal()), Scene().view(), Scene(baron_seat=0).view()
    assert (bot.act(as_citizen), bot.act(as_baron)) == (as_citizen["legal"][0], as_baron["legal"][-1])


def test_by_role_plays_a_match_as_the_two_bots_would():
    together = play_games(table_of(GAME), Lineup(GAME, by_role("free_rider", "overt")), 20, seed=0)
    apart = play_games(table_of(GAME), Lineup(GAME, "free_rider", baron="overt"), 20, seed=0)
    assert together.results() == apart.results()


def test_by_role_passes_on_a_failure_for_the_right_game():
    class Mute:
        def act(self, view):
            return None

    played = play_games(table_of(GAME), Lineup(GAME, by_role("idle", Mute())), 20, seed=0)
    assert not any("baron" in result["roles"] for result in played.results())
    assert 0 < len(played.failures) < 20
    assert {failure.view["role"] for failure in played.failures if failure.view} == {"baron"}
