"""Estimates against known values."""

import json

import numpy as np
import pytest
from scipy import stats

from commonground.evaluation.core.estimates import (
    contrast,
    mean,
    means,
    rate,
    ratio,
    shares,
    wilson,
)
from commonground.evaluation.core.figures import number, percent
from commonground.evaluation.scoring.ratings import ratings

NOTHING = {"value": None, "low": None, "high": None, "games": 0}


def bounds(estimate):
    return estimate["low"], estimate["high"]


@pytest.mark.parametrize(("wins", "games"), [(81, 263), (1, 29), (0, 20), (20, 20), (1, 1)])
@pytest.mark.parametrize("confidence", [0.95, 0.99])
def test_a_rate_has_wilsons_interval(wins, games, confidence):
    estimate = rate(np.arange(games) < wins, confidence)
    assert (estimate["value"], estimate["games"]) == (wins / games, games)
    assert bounds(estimate) == pytest.approx(stats.binomtest(wins, games).proportion_ci(confidence, "wilson"))
    assert 0 <= estimate["low"] <= estimate["value"] <= estimate["high"] <= 1


def test_half_of_a_hundred_games_is_40_to_60_percent():
    assert bounds(rate([1, 0] * 50)) == pytest.approx((0.4038, 0.5962), abs=5e-5)


def test_shared_wins_count_as_fractions():
    assert rate([0.5] * 100) == rate([1, 0] * 50)


def test_a_mean_has_students_interval():
    # The standard error is sqrt(2.5 / 5), and t is 2.7764 at four degrees of freedom.
    assert mean([1, 2, 3, 4, 5]) == pytest.approx(
        {"value": 3, "low": 1.0368, "high": 4.9632, "games": 5}, abs=5e-5
    )
    values = np.random.default_rng(0).normal(size=40)
    assert bounds(mean(values, 0.9)) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(0.9))


def test_too_few_games_give_no_figure_or_no_interval():
    assert rate([]) == mean([]) == ratio([], []) == ratio([0, 0], [0, 0]) == NOTHING
    assert mean([7]) == {"value": 7, "low": None, "high": None, "games": 1}


def test_a_ratio_is_total_over_total_among_the_games_that_had_a_chance():
    estimate = ratio([1, 0, 3, 0], [1, 3, 4, 0])
    assert (estimate["value"], estimate["games"]) == (pytest.approx(0.5), 3)
    assert bounds(estimate) == pytest.approx(wilson(0.5, 3))  # Three games vouch for no more than three trials.
    # The residuals are 0.5, -1.5 and 1 over 8 chances, which spread as 4.57 independent trials would.
    many = ratio([1, 0, 3] * 1000, [1, 3, 4] * 1000)
    assert bounds(many) == pytest.approx(wilson(0.5, 1000 * 0.25 / (3.5 / 64)), abs=1e-5)


def test_a_rare_ratio_stays_above_zero_and_a_game_without_the_figure_is_left_out():
    assert ratio([1] + [0] * 30, [4] * 31)["low"] > 0
    assert mean([1, np.nan, 3]) == mean([1, 3])


@pytest.mark.parametrize("counts", [[0] * 10, [3] * 10])
def test_a_ratio_of_never_or_always_is_not_certain(counts):
    assert ratio(counts, [3] * 10) == rate([counts[0] / 3] * 10)


def test_a_ratios_interval_covers_the_truth_95_times_in_100_though_a_games_chances_go_together():
    random, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        chances = random.integers(0, 9, 200)
        low, high = bounds(ratio(random.binomial(chances, random.beta(0.3, 0.7, 200)), chances))
        covered += low <= 0.3 <= high
    assert 930 <= covered <= 970


def coverage(tallies, truth):
    return np.mean([each.low <= truth <= each.high for each in tallies.estimates()])


@pytest.mark.parametrize(
    ("deals", "both", "first_only", "second_only"),
    [(100, 0.5, gap, 0) for gap in (0.01, 0.02, 0.03)] + [(30, 0.3, 0.03, 0.02), (8, 0.3, 0.2, 0.1)],
)
def test_paired_shares_cover_the_truth_though_few_deals_differ(deals, both, first_only, second_only):
    luck = np.random.default_rng(0).random((deals, 400))
    first, second = luck < both + first_only, (luck < both) | (luck > 1 - second_only)
    assert coverage(contrast(first, 1, second, 1), first_only - second_only) >= 0.93


@pytest.mark.parametrize(("won", "lost"), [(0, 0), (4, 0), (5, 0), (6, 0), (6, 1), (10, 1), (12, 6), (25, 10)])
def test_paired_shares_differ_clearly_only_when_mcnemars_exact_test_says_so(won, lost):
    first, second = np.repeat([[1.0, 1, 0, 0], [1, 0, 1, 0]], [48, won, lost, 52 - won - lost], axis=1)
    assert contrast(first, 1, second, 1).estimate().sign == (
        won > 0 and stats.binomtest(won, won + lost).pvalue < 0.05
    )


def test_the_correlation_of_paired_shares_has_newcombes_continuity_term():
    first, second = np.repeat([[1.0, 1, 0, 0], [1, 0, 1, 0]], [20, 12, 2, 16], axis=1)
    correlation = (20 * 16 - 12 * 2 - 50 / 2) / (32 * 18 * 22 * 28) ** 0.5
    down, up = 0.64 - wilson(0.64, 50)[0], wilson(0.44, 50)[1] - 0.44
    reach = (down**2 + up**2 - 2 * correlation * down * up) ** 0.5
    assert contrast(first, 1, second, 1).estimate().low == pytest.approx(0.2 - reach)


@pytest.mark.parametrize(("games", "chance"), [(8, 0.1), (30, 0.03), (100, 0.03)])
def test_a_mean_of_figures_from_0_to_1_covers_a_rare_truth(games, chance):
    assert coverage(means(np.random.default_rng(0).random((games, 500)) < chance, 1, 0, 1), chance) >= 0.93


def test_a_ratio_from_eight_games_covers_the_truth():
    random = np.random.default_rng(0)
    chances = random.integers(1, 12, (8, 1000))
    assert coverage(shares(random.binomial(chances, random.beta(0.3, 0.7, (8, 1000))), chances), 0.3) >= 0.9


def test_a_rating_from_games_that_all_went_one_way_is_not_certain():
    for row in ratings(np.repeat([[[1.0]] * 2, [[0.0]] * 2], 2, axis=2))[0]:
        assert row["high"] - row["low"] > 200


def test_estimates_are_plain_json():
    for estimate in (
        rate(np.ones(3, bool)),
        mean(np.arange(3, dtype=np.int8)),
        ratio(np.arange(3), np.full(3, 4)),
    ):
        assert json.loads(json.dumps(dict(estimate), allow_nan=False)) == estimate


def test_how_estimates_are_written():
    share = {"value": 0.412, "low": -0.009, "high": 0.4344, "games": 9}
    assert percent(share) == "41.2% (-0.9 to 43.4)"
    assert percent(share, signed=True) == "+41.2 (-0.9 to +43.4)"
    assert number(share, digits=2, signed=True) == "+0.41 (-0.01 to +0.43)"
    assert (number(mean([531.24])), number(NOTHING), percent(NOTHING)) == ("531.2", "-", "-")
