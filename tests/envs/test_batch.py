"""The batch environment."""

import copy
import pickle

import numpy as np
import pytest

from commonground.envs import IllegalMoveError, InputError
from commonground.envs.core.batch import BatchEnv
from tests.envs.tables import every_game, every_size, is_over, random_actions, started, table_of


def run(batch, steps, luck=0):
    """Every array that the batch hands out under random play."""
    random, handed = np.random.default_rng(luck), []
    for _ in range(steps):
        observations, masks, seats = batch.observe()
        handed.append((observations, masks, seats, *batch.step(random_actions(batch.table, masks, random))))
    return handed


def digest(handed):
    return [array.tobytes() for arrays in handed for array in arrays]


@every_size
def test_a_batch_plays_the_same_games_as_the_aec_environment(table):
    batch, random, endings = BatchEnv(table, 2, seed=3), np.random.default_rng(0), 0
    envs = [started(table, int(seed)) for seed in batch.seeds]
    while endings < 4:
        observations, masks, seats = batch.observe()
        actions = random_actions(table, masks, random)
        rewards, done = batch.step(actions)
        for game, env in enumerate(envs):
            observed = env.observe(f"player_{seats[game]}")
            assert np.array_equal(observed["observation"], observations[game])
            assert np.array_equal(observed["action_mask"], masks[game])
            env.step(actions[game])
            assert done[game] == is_over(env)
            assert np.array_equal(rewards[game], np.float32(list(env.rewards.values())))
            if done[game]:
                endings += 1
                env.reset(seed=batch.seeds[game])


@every_game
@pytest.mark.parametrize("threads", [2, 16])
def test_threads_change_nothing(game, threads):
    alone, shared = (BatchEnv(table_of(game), 50, seed=1, threads=count) for count in (1, threads))
    handed = run(alone, 350)
    assert sum(done.sum() for *_, done in handed) >= 25
    assert digest(run(shared, 350)) == digest(handed)


@every_game
def test_reset_starts_the_seed_again(game):
    batch = BatchEnv(table_of(game), 4, seed=1)
    first = digest(run(batch, 40))
    batch.reset(seed=1)
    assert digest(run(batch, 40)) == first
    batch.reset(seed=2)
    assert digest(run(batch, 40)) != first


@every_game
def test_no_two_games_share_a_random_stream_even_after_restarts_or_on_neighbouring_seeds(game):
    streams = []
    for seed in (0, 1):
        batch, random = BatchEnv(table_of(game), 50, seed), np.random.default_rng(0)
        done = np.ones(50, bool)
        for _ in range(500):
            streams += batch.games.states["hidden"]["streams"][done].ravel().tolist()
            done = batch.step(random_actions(batch.table, batch.observe()[1], random))[1]
    assert len(streams) > 3 * batch.games.states["hidden"]["streams"].size
    # A stream is a counter with a fixed odd step, so two overlap if they lie few steps apart.
    step_inverse = pow(0x9E3779B97F4A7C15, -1, 2**64)
    places = sorted(stream * step_inverse % 2**64 for stream in streams)
    assert min(np.diff(np.array(places, object))) > 10**6


@every_game
def test_arrays_handed_out_never_change_and_scribbling_on_them_changes_nothing(game):
    kept = run(BatchEnv(table_of(game), 3, seed=0), 400)
    batch, random = BatchEnv(table_of(game), 3, seed=0), np.random.default_rng(0)
    for arrays in kept:
        first_look, fresh = batch.observe(), batch.observe()
        actions = random_actions(batch.table, fresh[1], random)
        for array in first_look:
            array[:] = 0
        fresh += batch.step(actions)
        assert digest([fresh]) == digest([arrays])


@every_game
@pytest.mark.parametrize("copier", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_made_mid_game_plays_on_alike_and_apart(game, copier):
    batch = BatchEnv(table_of(game), 20, seed=0, threads=2)
    run(batch, 15)
    twin = copier(batch)
    assert digest(run(twin, 400)) == digest(run(batch, 400))


@every_game
def test_one_illegal_action_names_its_game_and_moves_no_game(game):
    batch = BatchEnv(table_of(game), 3, seed=0)
    masks, before = batch.observe()[1], batch.games.states.tobytes()
    legal = ", ".join(batch.table.names_of(masks[2]))
    for bad in (masks[2].argmin(), -1, game.action_count, 2**62):
        with pytest.raises(IllegalMoveError) as refusal:
            batch.step([*masks[:2].argmax(axis=1), bad])
        assert f"game 2. Legal: {legal}." in str(refusal.value)
    assert batch.games.states.tobytes() == before


@every_game
@pytest.mark.parametrize(
    "actions",
    [0, None, [0], [0, 0, 0], [[0], [0]], [[0], 0], [0.0, 0.0], [False, False], ["pass", "pass"]],
    ids=repr,
)
def test_malformed_actions_are_refused_and_move_no_game(game, actions):
    batch = BatchEnv(table_of(game), 2, seed=0)
    before = batch.games.states.tobytes()
    with pytest.raises(IllegalMoveError, match="2 integers"):
        batch.step(actions)
    assert batch.games.states.tobytes() == before


@every_game
@pytest.mark.parametrize("dtype", [np.int16, np.uint16, np.int32, np.uint64])
def test_actions_may_be_of_any_integer_type_and_stride(game, dtype):
    batch, twin = (BatchEnv(table_of(game), 3, seed=0) for _ in range(2))
    actions = random_actions(batch.table, batch.observe()[1], np.random.default_rng(0))
    batch.step(actions.tolist())
    twin.step(np.repeat(actions, 2).astype(dtype)[::2])
    assert digest([batch.observe()]) == digest([twin.observe()])


@every_game
@pytest.mark.parametrize(("games", "threads"), [(0, 1), (1_000_001, 1), (2.0, 1), (2, 0), (2, 257)])
def test_a_size_past_the_limits_is_refused(game, games, threads):
    with pytest.raises(InputError, match="A batch takes 1 to"):
        BatchEnv(table_of(game), games, threads=threads)
