"""A seat never learns its own discards, nor a number that another seat placed this round."""

import copy

import numpy as np
import pytest

from commonground.envs import tragedy_v0
from commonground.envs.core.states import Games
from commonground.envs.tragedy import constants as c
from tests.envs.tragedy.rigging import GAME, Rigged


def known(game, seat):
    observation, mask = game.look(seat)
    return observation.tolist(), mask.tolist(), game.view(seat), GAME.draw_text(game.view(seat), [])


@pytest.mark.parametrize("pasture", ["p", "c"])
def test_a_number_placed_this_round_is_known_only_to_its_seat(pasture):
    low, high = (Rigged(players=3, talk=True).move(f"{card}{pasture}5").hand(4) for card in (1, 9))
    assert known(low, 1) == known(high, 1)
    assert known(low, 2) == known(high, 2)
    assert known(low, 0)[0] != known(high, 0)[0]
    for game in (low, high):
        game.move("4c-").move("4c-").hand(2)
    assert known(low, 2)[0] != known(high, 2)[0]


def test_a_forced_placement_is_asked_for_and_looks_like_a_chosen_one():
    forced, free = (Rigged(players=2).rounds("10p 1c", "7p 2c").hand(card) for card in (9, 1))
    assert (forced.legal(), free.legal()) == (["common"], ["private", "common"])
    assert known(forced, 1) == known(free, 1)
    assert known(forced.step("common").hand(5), 1) == known(free.step("common").hand(5), 1)


def test_the_dummys_card_is_hidden_until_the_player_has_placed():
    low, high = (Rigged(players=1).hand(5).hand(card, c.DUMMY) for card in (1, 10))
    assert known(low, 0) == known(high, 0)


def test_a_seat_cannot_tell_its_discards_from_the_cards_it_will_draw():
    env = tragedy_v0.env(players=2)
    env.reset(seed=5)
    for _ in range(6):
        env.step("common")
    agent, discards = env.agent_selection, set()
    for shuffle in range(12):
        other = copy.deepcopy(env)
        other.games.states["hidden"]["streams"] += np.uint64(shuffle)
        other = copy.deepcopy(other)  # A copy looks at its state afresh.
        assert other.view(agent) == env.view(agent)
        assert (other.observe(agent)["observation"] == env.observe(agent)["observation"]).all()
        while other.view(agent)["phase"] != "over":
            other.step("common")
        view = other.view(agent)
        discards.add(tuple(view["seats"][view["seat"]]["unseen"]))
    assert len(discards) > 5


def test_a_history_names_only_its_own_draws_until_the_cards_show():
    env = tragedy_v0.env(players=3)
    env.reset(seed=1)
    first = env.agent_selection
    card = env.view(first)["card"]
    env.step("private")
    second = env.agent_selection
    assert env.history(first)[1].startswith(f"{first} draws {card} cow")
    assert [line for line in env.history(second)[1:] if first in line] == [
        f"{first} places a card in its private pasture."
    ]
    env.step("common")
    env.step("common")
    assert any(line.startswith(f"{first} shows {card} cow") for line in env.history(second))


def imagined(game, seat, count=300):
    seats = np.full(count, seat)
    public, private = game.games.known(np.zeros(count, np.int64), seats)
    games = Games.imagined(game.table, public, private, seats, seats * 0 - 1, np.arange(count, dtype=np.uint64))
    return [set(cards) for cards in games.states["private"]["card"].T.tolist()]


def test_imagined_cards_are_all_those_that_the_seat_cannot_rule_out():
    game = Rigged().rounds("1p 10p 10p 1p", "2p 2p 6p 2p").move("3p").move("9c").hand(5)
    any_of = set(range(3, 11))
    assert imagined(game, 0)[:4] == [{5}, {-1}, {1, 2, 3, 4}, any_of]
    assert imagined(game, 1)[:4] == [any_of, {-1}, {1, 2, 3, 4}, any_of]


def test_the_dummys_card_is_imagined_too():
    assert imagined(Rigged(players=1).rounds("1p 10").hand(2), 0)[:2] == [{2}, set(range(1, 10))]
