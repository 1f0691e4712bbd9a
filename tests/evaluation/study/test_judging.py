import numpy as np
import pytest

from commonground.envs import find_game
from commonground.evaluation import Estimate
from commonground.evaluation.core.estimates import share_of
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.probes import Control
from commonground.evaluation.core.shifts import shift
from commonground.evaluation.scoring.exploiters import BestAttempt
from commonground.evaluation.study.judging import Standard, cases_of, exploiter_reach

GAME, HIGH = find_game("tragedy"), [0.7, 0.71, 0.69, 0.72]


def tally(rates, games=4000):
    return share_of(np.round(np.array(rates) * games), games)


class Measured(dict):
    def __init__(self, rates, halfway=None, group="expert"):
        super().__init__(wins=tally(rates))
        self.table, self.halfway = GAME.table(group=group), tally(halfway or rates)

    def drift(self, name):
        return shift(self.halfway, self[name], 0.03)


def found(*measured, reach=0.02, within="", correlation=False, probe=None, **standard):
    flags = Flag(0.3, "Low.", "Raise it."), Flag(0.6, "High.", "Lower it.", probe=probe)
    checks = [[Check(each, "wins", "", *flags, within=within, correlation=correlation)] for each in measured]
    return [case.finding() for case in cases_of(checks, Standard(reach, 10, **standard))]


@pytest.mark.parametrize(
    ("measured", "settings", "failed", "settle"),
    [
        (Measured(HIGH), {}, "", ""),
        (Measured(HIGH), {"reach": 0.11}, "better play", "harder to beat"),
        (Measured([0.7, 0.75, 0.58, 0.72]), {}, "agreement", "Only 3 of the 4"),
        (Measured([0.7, 0.5, 0.5, 0.5]), {}, "agreement", "Only 1 of the 4"),
        (Measured([0.61, 0.8, 0.62, 0.75]), {}, "interval", "Try --seeds"),
        (Measured(HIGH), {"attacked": False}, "effort", "--minutes 40"),
        (Measured(HIGH), {"trained": False}, "effort", "--minutes 40"),
        (
            Measured(HIGH, [0.8, 0.82, 0.8, 0.83]),
            {},
            "settled",
            "-11 points in the later half. It needs about --minutes 40",
        ),
        (Measured(HIGH, [0.8, 0.6, 0.8, 0.83]), {}, "", ""),
        (Measured(HIGH), {"correlation": True}, "cause", "correlation"),
        (Measured(HIGH), {"probe": Control({}, "")}, "untried", "not put to its test"),
    ],
)
def test_a_finding_is_firm_and_has_a_remedy_only_if_it_passes_every_test(measured, settings, failed, settle):
    (finding,) = found(measured, **settings)
    assert (finding.failed, finding.claim, bool(finding.settle)) == (failed, "High.", bool(failed))
    assert (finding.status, finding.advice) == (("unsettled", "") if failed else ("firm", "Lower it."))
    assert settle in finding.settle


def test_a_finding_says_for_whom_it_holds():
    rates = {"expert": [0.45] * 4, "family": [0.1] * 4, "hobby": [0.44] * 4, "cutthroat": HIGH}
    findings = found(*(Measured(each, group=group) for group, each in rates.items()), within="Fair.")
    assert {each.key: (each.claim, each.groups) for each in findings} == {
        "wins": ("Fair for hobby and expert groups.", ["expert", "hobby"]),
        "wins.family": ("Low for family groups.", ["family"]),
        "wins.cutthroat": ("High for cutthroat groups.", ["cutthroat"]),
    }
    (everyone,) = found(*(Measured([0.45] * 4, group=group) for group in rates), within="Fair.")
    assert everyone.claim == "Fair."


def test_being_in_range_is_a_finding_only_for_a_verdict():
    assert found(Measured([0.4, 0.41, 0.42])) == []
    (verdict,) = found(Measured([0.4, 0.41, 0.42]), within="Fair.")
    assert (verdict.side, verdict.status, verdict.mark) == ("within", "firm", 0.3)
    assert found(Measured([0.33, 0.335, 0.33]), reach=0.05, within="Fair.")[0].status == "unsettled"


def test_seeds_that_straddle_a_mark_are_seldom_firm():
    draws = np.random.default_rng(0).normal(0.6, 0.05, (200, 4)).tolist()
    assert (
        np.mean([any(each.status == "firm" for each in found(Measured(rates), reach=0)) for rates in draws])
        <= 0.05
    )


@pytest.mark.parametrize(("change", "least", "most"), [(0, 0, 0.1), (0.1, 0.9, 1)])
def test_a_figure_is_called_moving_when_it_is_and_seldom_for_the_luck_of_training(change, least, most):
    draws = np.random.default_rng(0).normal(0.5, 0.025, (200, 2, 4))
    moving = [shift(tally(before), tally(after + change), 0.03).sign != 0 for before, after in draws]
    assert least <= np.mean(moving) <= most


def test_a_gain_that_is_still_climbing_counts_double():
    def best(gain, climbing=False):
        return BestAttempt(
            measure="win",
            start="",
            gain=Estimate(gain, gain - 0.01, gain + 0.01),
            decisions=1,
            stopped="budget",
            still_climbing=climbing,
            attempts=[],
        )

    seeds = [{"baron": best(0.04, True), "citizen": best(0.03)}, {"baron": best(-0.01), "citizen": best(0.03)}]
    assert exploiter_reach(seeds, True) == pytest.approx(0.045)
