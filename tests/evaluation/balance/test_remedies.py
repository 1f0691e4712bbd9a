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
from commonground.evaluation.lab.edits import advice_of, edit_of, patched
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


def flags_of(match):
    return [(check, flag) for check in checks_of(match) for flag in (check.below, check.above) if flag]


def test_every_check_is_an_outcome(match):
    assert {check.outcome or check.metric for check in checks_of(match)} <= {
        *match.listed,
        *nameable(match.table),
    }


def test_every_knob_is_told_in_words_and_its_first_turn_makes_a_box(match):
    turns = {knob.key: knob.values[0] for _, flag in flags_of(match) for knob in flag.knobs if knob.values}
    for key, value in turns.items():
        assert patched([match.table], {key: value})[0].ruleset != match.table.ruleset
        assert key not in edit_of(match.table, key, value).words
    assert all(flag.knobs or flag.advice for _, flag in flags_of(match))


def test_suggested_commands_run_on_the_same_table(match):
    advice = [advice_of(check, flag) for check, flag in flags_of(match)]
    commands = [shlex.split(each)[1:] for words in advice for each in re.findall("`(.*?)`", words)]
    for words in {(words[0], words[-1][:5]): words for words in commands}.values():
        basis = run(*words, "--games", 8, "--seed", 1, "--repeats", 2, "--bots", "random", "--json").json()[
            "basis"
        ]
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
