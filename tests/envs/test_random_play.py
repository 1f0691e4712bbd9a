"""What holds in every state that seeded random play reaches."""

import numpy as np
import pytest

from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import game_seeds
from commonground.envs.core.records import NOBODY, taken
from commonground.envs.core.states import Games
from commonground.envs.registry import find_game
from tests.envs.invariants import INVARIANTS
from tests.envs.tables import every_game, every_size, every_table, random_actions, random_play, table_of


@every_table
def test_every_game_ends_and_the_invariants_hold_all_the_way(table):
    for games, _ in random_play(table, 24):
        INVARIANTS[table.game.name](table, games.states)
        assert not games.rewards[games.to_act != NOBODY].any()


@every_size
def test_every_legal_action_works(table):
    for step, (games, _) in enumerate(random_play(table, 2)):
        waiting, seats = games.waiting()
        if step % 2 == 0 and len(waiting):
            rows, actions = np.nonzero(games.look(waiting, seats)[1])
            tried = Games(table, taken(games.states, waiting[rows]))
            tried.play(np.arange(len(rows)), np.ascontiguousarray(actions))
            INVARIANTS[table.game.name](table, tried.states)
            assert tried.look(*tried.waiting())[1].any(axis=1).all()


def test_random_play_reaches_every_phase_event_and_ending_of_common_ground():
    phases, events = set(), set()
    for games, moved in random_play(table_of(find_game("common-ground"), talk=True), 200):
        phases |= set(games.states["public"]["phase"].tolist())
        events |= set(games.events(moved)[0]["kind"].tolist())
    assert {c.PHASES[phase] for phase in phases} == set(c.PHASES) - {
        "world",
        "choose",
    }  # No default card offers one.
    assert events == set(range(c.PRICE_CHANGED))  # The later kinds need cards that the default box lacks.
    assert {games.result(game)["outcome"] for game in range(200)} == set(c.OUTCOMES)


@every_size
def test_an_imagined_game_agrees_with_what_the_seat_knows_and_plays_to_its_end(table):
    imagined, random = [], np.random.default_rng(0)
    for step, (games, _) in enumerate(random_play(table, 6)):
        rows, seats = games.waiting()
        barons = games.roles[rows] == 1
        culprits = np.where(barons.any(axis=1), barons.argmax(axis=1), NOBODY)
        guess = Games.imagined(table, *games.known(rows, seats), seats, culprits, game_seeds(step, len(rows)))
        everywhere = np.arange(len(rows))
        np.testing.assert_equal(guess.look(everywhere, seats), games.look(rows, seats))
        assert guess.states["private"][everywhere, seats].tobytes() == games.known(rows, seats)[1].tobytes()
        assert np.array_equal(guess.roles, games.roles[rows])
        imagined.append(guess.states)
    guess = Games(table, np.concatenate(imagined, dtype=imagined[0].dtype))
    INVARIANTS[table.game.name](table, guess.states)
    guess = Games(table, taken(guess.states, np.arange(0, len(guess), 1 + len(guess) // 40)))
    while len((waiting := guess.waiting())[0]):
        guess.play(waiting[0], random_actions(table, guess.look(*waiting)[1], random))
    INVARIANTS[table.game.name](table, guess.states)


@every_game
def test_imagined_secrets_follow_the_seed_given(game):
    games = Games.dealt(table_of(game), game_seeds(0, 1))
    rows, seats = np.zeros(3, np.int64), np.repeat(games.waiting()[1], 3)
    culprits = np.where(games.roles[0, seats] == 1, seats, NOBODY)
    guess = Games.imagined(games.table, *games.known(rows, seats), seats, culprits, np.uint64([1, 1, 2]))
    first, same, other = (state.tobytes() for state in guess.states)
    assert first == same != other


@pytest.mark.parametrize("options", [{}, {"baron": False, "difficulty": "hard", "talk": True}], ids=str)
def test_a_seed_gives_the_same_deal_cards_and_weather_whatever_is_played(options):
    def fortunes(luck, **options):
        table = table_of(find_game("common-ground"), **options)
        drawn = [[] for _ in range(30)]
        for games, moved in random_play(table, 30, luck=luck):
            for event, game in zip(*games.events(moved), strict=True):
                if event.kind in (c.ROUND_BEGAN, c.CARD_DRAWN, c.CARD_REPLACED):
                    drawn[game].append((event.kind, event.seat, event.what))
                elif event.kind == c.STRUCK:
                    move = games.states[game].log.events[0]
                    chosen = move.kind == c.MOVED and move.amount == c.STRIKE
                    drawn[game].append("chosen" if chosen else event.what)
        return games.states["private"]["agenda"], drawn

    (agendas, drawn), (other_agendas, other_drawn) = fortunes(0), fortunes(1, **options)
    assert ((agendas == other_agendas) | (agendas == NOBODY)).all()
    for one, other in zip(drawn, other_drawn, strict=True):
        shared = min(len(one), len(other))  # Either may have collapsed early.
        assert shared > 12
        assert one[:shared] == other[:shared]
