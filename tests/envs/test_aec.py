"""The AEC environment: moves, rewards, seeds, copies and the arrays that it hands out."""

import copy
import pickle

import numpy as np
import pytest

from commonground.envs import IllegalMoveError, InputError
from commonground.envs.core.aec import GameEnv
from tests.envs.tables import (
    every_game,
    every_table,
    finished,
    is_over,
    random_move,
    seen_by_all,
    started,
    table_of,
    usual_tables,
)

COPIERS = {"deepcopy": copy.deepcopy, "pickle": lambda thing: pickle.loads(pickle.dumps(thing))}


def owed(options, result):
    """Each seat's reward, worked out from the result alone."""
    if "outcome" not in result:
        scores = np.array(result["scores"], float)
        best = scores == scores.max()
        return (scores if options.reward == "score" else best / best.sum()).tolist()
    table_won, baron_won = result["outcome"] == "table", result["outcome"] == "baron"
    return [
        float(baron_won)
        if role == "baron"
        else (1 - options.ambition) * table_won
        + options.ambition * (result["champion"] == seat and not baron_won)
        for seat, role in enumerate(result["roles"])
    ]


@every_table
def test_each_seats_summed_rewards_are_what_it_is_owed(table):
    env, random = GameEnv(table), np.random.default_rng(0)
    for seed in range(4):
        env.reset(seed=seed)
        summed = dict.fromkeys(env.possible_agents, 0.0)
        for agent in env.agent_iter():
            _, reward, terminated, truncated, _ = env.last()
            assert not truncated
            assert terminated or reward == 0
            summed[agent] += reward
            env.step(None if terminated else random_move(env, random))
        assert list(summed.values()) == pytest.approx(owed(table.options, env.result()))


@every_game
@pytest.mark.parametrize("form", [int, np.int16, np.uint64, np.array, "name"])
def test_a_move_is_a_name_or_any_integer(game, form):
    env, twin = started(table_of(game)), started(table_of(game))
    move = random_move(env, np.random.default_rng(0))
    env.step(env.action_names[move] if form == "name" else form(move))
    twin.step(move)
    assert seen_by_all(env) == seen_by_all(twin)
    assert env.record()["moves"] == [env.action_names[move]]


@usual_tables
def test_every_illegal_or_malformed_move_raises_says_what_is_legal_and_changes_nothing(table):
    env = started(table, moves=9)
    legal, before, state = env.view(env.agent_selection)["legal"], seen_by_all(env), env.games.states.tobytes()
    illegal = [action for action, name in enumerate(env.action_names) if name not in legal]
    first = env.action_names.index(legal[0])
    malformed = [None, True, False, np.True_, float(first), str(first), [first], np.array([first]), b"pass", ""]
    out_of_range = [-1, first - len(env.action_names), len(env.action_names), 2**70, np.uint64(2**64 - 1)]
    for move in [*illegal, *(env.action_names[action] for action in illegal), *malformed, *out_of_range]:
        with pytest.raises(IllegalMoveError) as refusal:
            env.step(move)
        assert str(refusal.value).endswith(f"Legal: {', '.join(legal)}.")
    assert (seen_by_all(env), env.games.states.tobytes()) == (before, state)
    assert len(env.record()["moves"]) == 9


@every_game
def test_a_misspelt_move_is_answered_with_the_nearest(game):
    env = started(table_of(game))
    name = env.view(env.agent_selection)["legal"][0]
    with pytest.raises(IllegalMoveError, match=f"Did you mean '{name}'"):
        env.step(name + "s")


@every_game
def test_after_the_end_each_agent_steps_once_with_none(game):
    env = finished(table_of(game))
    result = env.result()
    with pytest.raises(IllegalMoveError, match="over"):
        env.step(0)
    for _ in env.possible_agents:
        env.step(None)
    with pytest.raises(IllegalMoveError, match="over"):
        env.step(None)
    assert (env.agents, env.result()) == ([], result)


@every_game
def test_calls_out_of_order_are_refused(game):
    env = GameEnv(table_of(game))
    for call in (env.view, env.observe, env.history, lambda _: env.step(0), lambda _: env.record()):
        with pytest.raises(InputError, match="reset"):
            call("player_0")
    env.reset()
    with pytest.raises(InputError, match="until it is over"):
        env.result()
    with pytest.raises(InputError, match="player_0, player_1"):
        env.view("player_9")


@every_game
@pytest.mark.parametrize("seed", [-1, 2**64, 1.5, "7"])
def test_a_bad_seed_is_refused_and_the_game_goes_on(game, seed):
    env = started(table_of(game), moves=3)
    before = env.record()
    with pytest.raises(InputError, match="seed"):
        env.reset(seed=seed)
    assert env.record() == before


@every_game
def test_resets_without_a_seed_give_new_games_that_follow_from_the_last_seed(game):
    def next_three(seed):
        env = started(table_of(game), seed)
        return [env.reset() or env.games.states.tobytes() for _ in range(3)]

    assert next_three(5) == next_three(5)
    assert len({*next_three(5), *next_three(6)}) == 6


@every_game
def test_a_reset_leaves_nothing_of_the_last_game(game):
    env = finished(table_of(game), seed=1)
    env.reset(seed=2**64 - 1)
    assert seen_by_all(env) == seen_by_all(started(table_of(game), seed=2**64 - 1))


@usual_tables
@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_made_mid_game_plays_on_alike_and_apart(table, copier):
    env = started(table, moves=13)
    twin, before, random = COPIERS[copier](env), seen_by_all(env), np.random.default_rng(1)
    assert seen_by_all(twin) == before
    moves = []
    while not is_over(twin):
        moves.append(random_move(twin, random))
        twin.step(moves[-1])
    assert seen_by_all(env) == before
    for move in moves:
        env.step(move)
    assert (seen_by_all(env), env.record()) == (seen_by_all(twin), twin.record())


@every_game
@pytest.mark.parametrize("copier", COPIERS)
def test_copies_work_before_the_deal_and_after_the_end(game, copier):
    fresh, over = COPIERS[copier](GameEnv(table_of(game))), finished(table_of(game))
    fresh.reset(seed=0)
    assert seen_by_all(fresh) == seen_by_all(started(table_of(game)))
    over.step(None)
    twin = COPIERS[copier](over)
    assert (twin.result(), twin.agent_selection, twin.last()[1:]) == (
        over.result(),
        "player_1",
        over.last()[1:],
    )


@every_game
def test_what_is_handed_out_never_changes_afterwards(game):
    env, random, handed = started(table_of(game)), np.random.default_rng(0), []
    while not is_over(env):
        things = [env.last()[0], env.observe("player_0"), env.state(), env.view("player_0"), env.rewards]
        handed.append((things, copy.deepcopy(things)))
        env.step(random_move(env, random))
    env.reset()
    for things, copies in handed:
        np.testing.assert_equal(things, copies)


@every_game
def test_scribbling_on_what_is_handed_out_changes_nothing(game):
    def scribble(thing):
        if isinstance(thing, np.ndarray):
            thing[:] = 1
        elif isinstance(thing, dict | list):
            for part in thing.values() if isinstance(thing, dict) else thing:
                scribble(part)
            thing.clear()

    env = started(table_of(game), moves=20)
    agent, before = env.agent_selection, copy.deepcopy((seen_by_all(env), env.record()))
    scribble([env.observe(agent), env.state(), env.view(agent), env.history(agent), env.record()])
    assert (seen_by_all(env), env.record()) == before
