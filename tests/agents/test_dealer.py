"""The loop that asks bots for moves."""

import numpy as np
import pytest

from commonground.agents.dealer import Dealer
from commonground.envs import InputError
from commonground.envs.core.chance import game_seeds
from commonground.envs.core.games import Games
from commonground.envs.core.records import MAX_SEATS, NOBODY
from commonground.envs.registry import find_game
from tests.agents.stand_ins import Noting
from tests.envs.tables import every_game, table_of


def dealer_for(game, bots, seating, count=6):
    seeds = game_seeds(0, count)
    return Dealer(Games.dealt(table_of(game), seeds), bots, np.broadcast_to(seating, (count, MAX_SEATS)), seeds)


def column(bot, name):
    return np.concatenate([getattr(turns, name) for turns in bot.asked])


@every_game
def test_each_bot_is_asked_for_its_own_seats_only_until_every_game_ends(game):
    one, rest = Noting(game), Noting(game)
    dealer = dealer_for(game, [rest, one], [0, 1, 0, 0, 0, 0])
    dealer.play_out()
    assert (dealer.games.to_act == NOBODY).all()
    assert set(column(one, "seats")) == {1}
    assert set(column(rest, "seats")) == set(range(table_of(game).players)) - {1}


@every_game
def test_every_decision_has_luck_of_its_own(game):
    bot = Noting(game)
    dealer_for(game, [bot], 0).play_out()
    assert len(set(column(bot, "luck"))) == len(column(bot, "luck")) > 100


def test_a_bot_listed_twice_answers_all_its_rows_at_once():
    bot = Noting(find_game("tragedy"))
    assert len(dealer_for(bot.game, [bot, bot], [0, 1, 0, 1, 0, 1]).step()) == 6
    assert len(bot.asked) == 1


@every_game
def test_a_game_waits_at_a_seat_without_a_bot(game):
    dealer = dealer_for(game, [Noting(game)], [0, 0, NOBODY, 0, 0, 0])
    dealer.play_out()
    assert (dealer.games.to_act == 2).all()


@every_game
def test_the_watcher_sees_each_decision_before_it_is_played(game):
    def watch(games, turns, actions):
        assert np.array_equal(games.look(turns.games, turns.seats)[0], turns.observations)
        watched.extend(actions)

    bot, watched = Noting(game), []
    dealer_for(game, [bot], 0, count=2).play_out(watch)
    assert watched == column(bot, "masks").argmax(axis=1).tolist()


@every_game
@pytest.mark.parametrize("action", [-1, 10_000, "masked"])
def test_an_illegal_action_never_reaches_the_engine_and_stops_only_its_own_game(game, action):
    class Clumsy(Noting):
        def choose(self, turns):
            wrong = turns.masks.argmin(axis=1) if action == "masked" else action
            return np.where(np.isin(turns.games, [1, 2, 5]), wrong, super().choose(turns))

    dealer = dealer_for(game, [Clumsy(game, "clumsy")], 0)
    dealer.raise_any_stumble()
    before = [state.tobytes() for state in dealer.games.states]
    dealer.play_out()
    assert [stumble.game for stumble in dealer.stumbles] == dealer.games.waiting()[0].tolist() == [1, 2, 5]
    assert all(dealer.games.states[row].tobytes() == before[row] for row in (1, 2, 5))
    with pytest.raises(InputError, match=r"The bot 'clumsy' chose action -?\d+, which is not legal"):
        dealer.raise_any_stumble()
