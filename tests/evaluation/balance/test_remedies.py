"""Every finding can be measured by a what-if, and every remedy can be tried."""

import re
import shlex

import pytest

from commonground.agents import Lineup
from commonground.envs import find_game
from commonground.evaluation.balance import measure_balance
from commonground.evaluation.balance.topics import topics_of
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.lab.arms import Arm, in_turn
from commonground.evaluation.lab.running import Lab
from commonground.evaluation.lab.topics import Survey, details_of
from commonground.evaluation.what_if import compare
from commonground.evaluation.what_if.outcomes import nameable
from tests.cli.running import run

TABLES = {
    "common-ground": {"ruleset": "lean", "players": 4, "unmasking": True, "ambition": 0.25},
    "tragedy": {"players": 3, "private_bonus": True, "limit": "round"},
}


@pytest.fixture(scope="module", params=TABLES)
def match(request):
    table = find_game(request.param).table(**TABLES[request.param])
    runs, lab = (
        in_turn([Lineup(table.game, "champion")], 40, 1),
        Lab("balance", table, None, False, 1, None, None),
    )
    with lab.working([], 40):
        (figures,) = lab.run([Arm("", table, runs, metrics_of(table), "", details_of(table, topics_of(table)))])
    return figures


def checks_of(match):
    return [check for topic in topics_of(match.table) for check in topic.check(Survey(match, [match], {}))]


def advice_of(match):
    return [flag.advice for check in checks_of(match) for flag in (check.below, check.above) if flag]


def test_every_check_is_an_outcome(match):
    assert {check.outcome or check.metric for check in checks_of(match)} <= {
        *match.listed,
        *nameable(match.table),
    }


def test_every_remedy_names_a_setting(match):
    settings = [*match.table.ruleset.flat(), *(f"option {name}" for name in match.table.options.model_dump())]
    assert [
        advice for advice in advice_of(match) if not any(key in advice for key in [*settings, "--forbid"])
    ] == []


def test_suggested_commands_run_on_the_same_table(match):
    commands = [shlex.split(each)[1:] for advice in advice_of(match) for each in re.findall("`(.*?)`", advice)]
    for words in {(words[0], words[-1][:5]): words for words in commands}.values():
        quick = [
            "--games",
            32,
            "--seed",
            1,
            "--repeats",
            2,
            "--bots",
            "random",
            "--json",
            *["--trials", 1] * (words[0] == "tune"),
        ]
        quick += ["--bots", "cooperator"] * (words[0] == "tune")
        basis = run(*words, *quick).json()["basis"]
        assert basis["options"] == match.table.options.model_dump()
        assert basis["ruleset"] == match.table.ruleset.fingerprint
    assert commands


def test_a_checked_figure_is_measured_as_the_report_measures_it():
    changes = {"assets.solar_farm.cost": 100, "setup.capital": [30, 0]}
    names = ["assets.solar_farm.used", "initiatives.passed"]
    changed = compare(
        "common-ground", changes=changes, outcomes=names, bots="cooperator", games=200, seed=1
    ).frozen
    assert changed[names[0]].a.value > 0.9 > 0.1 > changed[names[0]].b.value
    assert changed[names[1]].a == changed["initiatives_passed"].a
    assert changed["seat.1"].difference.sign == changed["early_seat_edge"].difference.sign == 1
    assert sum(changed[f"seat.{place}"].a.value for place in range(1, 6)) == pytest.approx(1)


def test_a_report_checks_its_option_rows_and_lists_what_came_nearest(tmp_path):
    result = measure_balance("tragedy", "counter", 400, 1, tmp_path, players=4, workers=1)
    checks = {check.key: check for check in result.checks}
    assert (
        checks["busts.4.low_deck"].estimate == result.sections["outcomes"]["by_option"]["Low deck on"]["busts"]
    )
    assert "came nearest" in (tmp_path / "report.html").read_text()
