"""What a sweep, a tune and a comparison say of their results."""

import pytest

from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.what_if import compare, sweep, text, tune
from commonground.evaluation.what_if.plots import over_grid
from commonground.evaluation.what_if.results import Change
from tests.cli.running import run

QUICK = {"bots": "counter", "games": 200, "seed": 1, "workers": 1}


@pytest.mark.charts
def test_a_sweep_tells_its_result_marks_today_and_points_out_an_unused_value():
    result = sweep(
        "tragedy", {"common.game_limit+": "-30,0,30", "common.round_limit": "10,20"}, outcomes="busts", **QUICK
    )
    summary = " ".join(text.sweep_summary(result))
    assert "Today common.game_limit is 60, common.round_limit is 20." in summary
    assert "common.round_limit changes no figure" in summary
    assert "common.game_limit changes no" not in summary
    assert "at common.game_limit+=30, common.round_limit=10 to" in summary
    chart = over_grid(result, "busts")
    assert b"Common, game limit: added to 60" in chart.svg
    assert "today's value" in chart.note


def test_a_heat_map_shows_its_uncertainty():
    result = sweep(
        "tragedy", {"common.game_limit": "25..60:5", "private.limit": "13..20"}, **QUICK | {"games": 8}
    )
    note = over_grid(result, "busts").note
    assert "points either way" in note
    assert "boxed" in note


def test_a_tune_never_tries_a_setting_twice():
    result = tune("tragedy", {"common.game_limit": "40..70"}, {"busts": 0.3}, trials=24, **QUICK)
    assert len({trial.values_["common.game_limit"] for trial in result.trials}) == len(result.trials) == 24


def test_a_comparison_never_opens_by_denying_a_large_change():
    words = ["compare", "tragedy", "--games", 2000, "--decisions", 0, "--seed", 1, "--set"]
    opening = run(*words, "limit=round", "--bots", "counter,champion").out.split("Outcomes")[0]
    assert "No outcome" not in opening
    assert "goes over its limit: down from" in opening
    assert "never uses that change" in run(*words, "common.round_limit=5").out


@pytest.mark.parametrize(
    ("after", "words"), [(0.4, "up from 30.0% to 40.0%"), (0.2, "down from 30.0% to 20.0%")]
)
def test_a_change_whose_interval_spans_zero_is_told_in_its_own_direction(after, words):
    result = compare("tragedy", changes={"limit": "round"}, decisions=0, **QUICK)
    change = Estimate(after - 0.3, -0.2, 0.2, 200)
    result.frozen["busts"] = Change(
        a=Estimate(0.3, games=200), b=Estimate(after, games=200), difference=change, verdict="possible"
    )
    assert words in " ".join(text.comparison_summary(result))
