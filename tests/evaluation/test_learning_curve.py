"""When an exploiter's curve is called flat."""

from types import SimpleNamespace

import numpy as np

from commonground.evaluation.scoring.learning_curve import LearningCurve


def batches_until_flat(slope, seed, most=300):
    """Of a win rate with the noise of 2,000 games a batch."""
    curve, noise = LearningCurve("wins", 0.01), np.random.default_rng(seed).normal(0, 0.012, most)
    for batch in range(most):
        curve.model = SimpleNamespace(
            num_timesteps=batch, figures={"wins": slope * batch + noise[batch], "aid": 0}
        )
        if not curve._on_step():
            return batch
    return None


def test_noise_does_not_stop_a_slow_climb_and_a_level_curve_is_stopped():
    assert [batches_until_flat(0.0004, seed, 90) for seed in range(20)] == [None] * 20
    assert all(batches_until_flat(0, seed) for seed in range(4))
