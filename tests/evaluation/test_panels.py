"""Intervals over a panel, by simulation and through the verbs."""

import numpy as np
import pytest

from commonground.agents import panel_names
from commonground.envs import InputError
from commonground.evaluation.balance import measure_balance, planning
from commonground.evaluation.bluff import score_bluffing
from commonground.evaluation.core.estimates import allowing_for, contrast, means, over_runs, shares
from commonground.evaluation.what_if import compare
from commonground.evaluation.what_if.contrast import verdict
from tests.cli.running import run


def covered(tallies, truth):
    return np.mean([each.low <= truth <= each.high for each in tallies.estimates()])


@pytest.mark.parametrize("members", [2, 4, 8])
@pytest.mark.parametrize("spread", [0, 0.02, 0.08])
def test_95_percent_intervals_cover_at_least_90_percent_of_the_time(members, spread):
    random = np.random.default_rng(members)
    own, other = random.normal([[[0.4]], [[0.3]]], spread, (2, members, 600))
    wins, rivals = (random.random((members, 500, 600)) < rates[:, None] for rates in (own, other))
    assert covered(over_runs([shares(each) for each in wins]), 0.4) >= 0.9
    assert covered(over_runs([means(each) for each in wins]), 0.4) >= 0.9
    assert (
        covered(over_runs([contrast(one, 1, two, 1) for one, two in zip(wins, rivals, strict=True)]), 0.1)
        >= 0.9
    )
    if spread > 0.05:
        assert covered(shares(np.concatenate(wins)), 0.4) < 0.7


def test_members_that_disagree_widen_the_interval_and_share_out_the_games():
    def score(bots):
        result = measure_balance("tragedy", bots, 600, 1, players=3, workers=1)
        return result.sizes[0]["score"], " ".join(result.verdict)

    (alone, said), (both, panel_said) = score("counter"), score("counter, random")
    assert alone.games == both.games == 600
    assert both.high - both.low > 10 * (alone.high - alone.low)
    assert "about that bot alone" in said
    assert "the panel's 2 members" in panel_said


def test_the_shipped_panel_is_the_default():
    members = panel_names("tragedy")
    assert len(members) >= 4
    assert run("balance", "tragedy", "--games", 8, "--players", 2, "--json").json()["panel"] == members
    basis = compare("tragedy", changes={"limit": "round"}, games=40, decisions=0, workers=1).basis
    assert (basis.bots, basis.panel, basis.repeats % len(members)) == ("panel", members, 0)


def test_a_member_named_twice_is_refused():
    with pytest.raises(InputError, match="twice"):
        measure_balance("tragedy", ["counter", "counter"])


@pytest.mark.parametrize(
    ("words", "decisions"), [((), 0), (("--group", "family"), 400), (("--set", "private.limit=9"), 400)]
)
def test_balance_adapts_our_panel_to_another_box_or_group(monkeypatch, words, decisions):
    monkeypatch.setattr(planning, "BALANCE_DECISIONS", 400)
    ran = run("balance", "tragedy", "--games", 8, "--workers", 1, "--json", *words)
    assert (ran.json()["decisions"], "another ruleset" in ran.err) == (decisions, False)


def test_a_direction_that_every_member_shows_is_clear_however_they_differ_in_size():
    random = np.random.default_rng(0)
    change = over_runs(
        [
            contrast(random.random(2000) < after, 1, random.random(2000) < 0.15, 1)
            for after in (0.3, 0.9, 0.45, 0.99)
        ]
    )
    assert not change.estimate(allowing_for(40)).sign
    assert verdict(change, 40, 0.03) == "clear"


def test_a_rule_compared_with_itself_is_clear_in_at_most_one_run_in_twenty():
    """Each side is trained afresh, which is harsher than `compare`, whose sides share their seeds."""
    random = np.random.default_rng(0)

    def change():
        wins = random.random((4, 2, 200)) < random.normal(0.4, 0.05, (4, 2, 1))
        return over_runs([contrast(after, 1, before, 1) for after, before in wins])

    runs = [any(verdict(change(), 10) == "clear" for _ in range(10)) for _ in range(200)]
    assert np.mean(runs) <= 0.05


def test_bluffing_pools_a_panel():
    result = score_bluffing("tragedy", "honest,bluffer", games=60, limit="round", workers=1)
    (row,), (honest, bluffer) = result.rows, (member.lies.rate for member in result.members)
    assert (row.bot, result.panel) == ("honest, bluffer", [row])
    assert row.lies.rate.value == pytest.approx((honest.value + bluffer.value) / 2)
    assert 0 <= row.lies.rate.low <= honest.value < bluffer.value <= row.lies.rate.high <= 1
