"""The loop that asks bots for moves."""

import numpy as np
import pytest

from commonground.agents.rollout import Rollout
from commonground.envs import InputError
from commonground.envs.core.chance import game_seeds
from commonground.envs.core.records import MAX_SEATS, NOBODY
from commonground.envs.core.states import Games
from commonground.envs.registry import find_game
from tests.agents.stand_ins import Noting
from tests.envs.tables import every_game, table_of


def rollout_for(game, bots, seating, count=6):
    seeds = game_seeds(0, count)
    return Rollout(
        Games.dealt(table_of(game), seeds), bots, np.broadcast_to(seating, (count, MAX_SEATS)), seeds
    )


def column(bot, name):
    return np.concatenate([getattr(turns, name) for turns in bot.asked])


@every_game
def test_each_bot_is_asked_for_its_own_seats_only_until_every_game_ends(game):
    one, rest = Noting(game), Noting(game)
    rollout = rollout_for(game, [rest, one], [0, 1, 0, 0, 0, 0])
    rollout.play_out()
    assert (rollout.games.to_act == NOBODY).all()
    assert set(column(one, "seats")) == {1}
    assert set(column(rest, "seats")) == set(range(table_of(game).players)) - {1}


@every_game
def test_every_decision_has_a_seed_of_its_own(game):
    bot = Noting(game)
    rollout_for(game, [bot], 0).play_out()
    assert len(set(column(bot, "seeds"))) == len(column(bot, "seeds")) > 100


def test_a_bot_listed_twice_answers_all_its_rows_at_once():
    bot = Noting(find_game("tragedy"))
    assert len(rollout_for(bot.game, [bot, bot], [0, 1, 0, 1, 0, 1]).step()) == 6
    assert len(bot.asked) == 1


@every_game
def test_a_game_waits_at_a_seat_without_a_bot(game):
    rollout = rollout_for(game, [Noting(game)], [0, 0, NOBODY, 0, 0, 0])
    rollout.play_out()
    assert (rollout.games.to_act == 2).all()


@every_game
def test_the_watcher_sees_each_decision_before_it_is_played(game):
    def watch(games, turns, actions):
        assert np.array_equal(games.look(turns.games, turns.seats)[0], turns.observations)
        watched.extend(actions)

    bot, watched = Noting(game), []
    rollout_for(game, [bot], 0, count=2).play_out(watch)
    assert watched == column(bot, "masks").argmax(axis=1).tolist()


@every_game
@pytest.mark.parametrize("action", [-1, 10_000, "masked"])
def test_an_illegal_action_never_reaches_the_engine_and_stops_only_its_own_game(game, action):
    class Clumsy(Noting):
        def choose(self, turns):
            wrong = turns.masks.argmin(axis=1) if action == "masked" else action
            return np.where(np.isin(turns.games, [1, 2, 5]), wrong, super().choose(turns))

    rollout = rollout_for(game, [Clumsy(game, "clumsy")], 0)
    rollout.raise_any_failure()
    before = [state.tobytes() for state in rollout.games.states]
    rollout.play_out()
    assert [failed.game for failed in rollout.failed_moves] == rollout.games.waiting()[0].tolist() == [1, 2, 5]
    assert all(rollout.games.states[row].tobytes() == before[row] for row in (1, 2, 5))
    with pytest.raises(InputError, match=r"The bot 'clumsy' chose action -?\d+, which is not legal"):
        rollout.raise_any_failure()
