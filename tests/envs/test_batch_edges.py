"""Batches whose deals may end at once, and threads after a fork."""

import multiprocessing

import numpy as np
import pytest

from commonground.envs import InputError, common_ground_v0, tragedy_v0
from tests.envs.common_ground.scene import PINNED


def starting_at(ppm):
    return PINNED.with_values({"setup.ppm": ppm, "dial.tipping_marks": [], "dial.danger": 600})


def first_moves(batch, steps):
    for _ in range(steps):
        _, masks, seats = batch.observe()
        assert masks.any(axis=1).all()
        assert (seats >= 0).all()
        batch.step(masks.argmax(axis=1))
    return batch.games.states.tobytes()


def test_a_batch_passes_over_deals_that_end_before_any_move():
    ruleset = starting_at(581)  # The first world turn leaves 599, so only some Story cards end the game.
    env, batch = common_ground_v0.env(ruleset=ruleset), common_ground_v0.batch(200, seed=0, ruleset=ruleset)
    passed_over = np.flatnonzero(batch.seeds - batch.seeds.min() >= 200)
    assert len(passed_over)
    env.reset(seed=int(batch.seeds[passed_over[0]]) - 200)
    assert all(env.terminations.values())
    assert env.result()["ppm"] >= 600
    first_moves(batch, 30)


def test_a_batch_that_could_never_ask_for_a_move_is_refused():
    with pytest.raises(InputError, match="before any seat"):
        common_ground_v0.batch(4, ruleset=starting_at(598))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_work_in_a_forked_child():
    def play():
        assert first_moves(tragedy_v0.batch(256, seed=0, threads=2), 40) == expected

    expected = first_moves(tragedy_v0.batch(256, seed=0, threads=2), 40)
    child = multiprocessing.get_context("fork").Process(target=play, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
