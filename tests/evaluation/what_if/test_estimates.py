"""Intervals cover the truth as often as they claim, when fine-tunes differ as well as deals."""

import numpy as np
import pytest

from commonground.evaluation.core.estimates import contrast, over_runs, shares
from commonground.evaluation.what_if.contrast import verdict


def level(blocks):
    return over_runs([shares(*block.T) for block in blocks]).estimate()


def change(before, after):
    return over_runs([contrast(*b.T, *a.T) for a, b in zip(before, after, strict=True)])


def pooled(blocks):
    return [np.concatenate(blocks)]


def blocks(random, chance, spread, seated=1.0):
    """Six fine-tunes, each with its own true rate, of 300 games each."""
    made = []
    for own in random.normal(chance, spread, 6):
        chances = random.random(300) < seated
        made.append(np.column_stack([(random.random(300) < own) & chances, chances]).astype(np.float32))
    return made


def covers(estimate, truth):
    return estimate["low"] <= truth <= estimate["high"]


def test_only_the_interval_over_fine_tunes_covers_a_true_difference():
    random = np.random.default_rng(0)
    pairs = [(blocks(random, 0.4, 0.08, seated=0.8), blocks(random, 0.5, 0.08)) for _ in range(400)]
    assert 0.92 < np.mean([covers(change(a, b).estimate(), 0.1) for a, b in pairs]) < 0.99
    assert 0.92 < np.mean([covers(level(a), 0.4) for a, _ in pairs]) < 0.99
    assert np.mean([covers(change(pooled(a), pooled(b)).estimate(), 0.1) for a, b in pairs]) < 0.7


def test_twelve_outcomes_that_do_not_change_seldom_raise_a_clear_verdict():
    random = np.random.default_rng(1)
    studies = [
        [verdict(change(blocks(random, 0.5, 0.05), blocks(random, 0.5, 0.05)), 12) for _ in range(12)]
        for _ in range(100)
    ]
    assert sum("clear" in study for study in studies) <= 8
    assert sum("possible" in study for study in studies) > 25


def test_fine_tunes_that_agree_by_chance_leave_the_luck_of_the_deals():
    same = blocks(np.random.default_rng(2), 0.5, 0)[:1] * 6
    estimate = level(same)
    assert estimate["high"] - estimate["value"] == pytest.approx(1.96 * 0.5 / 1800**0.5, rel=0.02)


def test_what_never_happened_is_not_certain_and_what_never_could_has_no_figure():
    never, impossible = [np.array([[0, 1]] * 50)] * 2, [np.zeros((50, 2))] * 2
    assert level(never)["high"] > 0.03
    assert change(never, impossible).estimate()["value"] is None


def test_four_deals_in_a_hundred_that_differ_are_no_change():
    before, after = ([np.column_stack([np.arange(100) < wins, np.ones(100)])] for wins in (48, 52))
    assert verdict(change(before, after), 1) == "none"
    assert change(before, before).estimate()["high"] > 0.02
