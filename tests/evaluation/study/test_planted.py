"""Each of a study's measures, on a box where we know its answer."""

import json
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest

from commonground.agents import Lineup, load_bot, play_games
from commonground.envs import find_game
from commonground.envs.common_ground import constants as c
from commonground.evaluation.balance.topics import topics_of
from commonground.evaluation.core.game_metrics import game_metrics
from commonground.evaluation.games.common_ground.balance.plans import PLANS
from commonground.evaluation.games.common_ground.balance.story import _legacy_gained
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.lab.arms import Arm, Run
from commonground.evaluation.lab.measuring import Figures, measure
from commonground.evaluation.lab.running import Lab
from commonground.evaluation.study import probing, remedies
from commonground.evaluation.study.examining import Inquiry, survey_of
from commonground.evaluation.study.judging import Standard, cases_of
from commonground.evaluation.study.pace import PACE
from commonground.evaluation.study.results import Workload
from tests.browser import accessibility_faults, browser_page
from tests.cli.running import run
from tests.evaluation.study.quick import with_token_training

pytestmark = pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")
GAME, TRAGEDY = find_game("common-ground"), find_game("tragedy")
DOOMED = {"baselines.baron_on": [20, 22, 24]}  # No Citizen is ever paid.


def measured(table, bot, games, topic):
    arm = Arm("", table, [Run(Lineup(table.game, bot), 1, games)], [], "", topic.metrics)
    return Figures(arm, [(arm.runs[0], measure(arm, arm.runs[0]))])


@pytest.mark.slow
def test_a_planted_fault_heads_a_short_report_with_a_change_that_was_tried(monkeypatch, tmp_path):
    with_token_training(monkeypatch, 100)
    monkeypatch.setattr(probing, "PROBES", 1)
    monkeypatch.setattr(remedies, "CANDIDATES", 6)
    name = "<b>Heart</b>land {}"
    words = ["--set", "agendas.heartland.legacy=25", "--set", f"agendas.heartland.title={name}", "--seed", 1]
    ran = run("study", "common-ground", *words, "--workers", 1, "--out", tmp_path)
    result = json.loads((tmp_path / "report.json").read_text())
    problem, findings = result["problems"][0], {each["key"]: each for each in result["findings"]}
    assert (problem["key"], findings[problem["key"]]["test"]["verdict"]) == (
        "agendas.heartland.champion",
        "goes",
    )
    remedy = problem["remedy"]
    assert remedy["helped"]
    assert remedy["effect"]["after"]["value"] < remedy["effect"]["before"]["value"] - 0.1
    assert list(result["groups"]) == ["family", "hobby", "expert", "cutthroat"]
    assert (
        result["groups"]["cutthroat"]["baron_wins"]["value"] > result["groups"]["family"]["baron_wins"]["value"]
    )
    assert 20 <= len(result["typical_game"]) <= 35
    assert len(ran.out.split()) <= 400
    assert sum(len(line) // 80 + 1 for line in ran.out.splitlines()) <= 40
    assert not re.search("seed|exploiter", ran.out)
    again = run(*shlex.split(remedy["command"])[1:], "--decisions", 0, "--games", 8, "--json").json()
    assert [each["b"] for each in again["differences"]] == [remedy["edit"]["after"]]
    with browser_page(1280, 900) as page:
        page.goto((tmp_path / "report.html").as_uri())
        assert name in page.inner_text("#findings")
        assert page.evaluate("document.querySelector('#findings').getBoundingClientRect().bottom") <= 900
        assert "An exploiter is" in page.inner_text("footer")
        assert accessibility_faults(page) == []


def probed(values, key, games=150, control=None):
    """What its probe says of one check, whether or not the figure is past its mark."""
    table, bots = GAME.table(GAME.ruleset.default().with_values(values)), [load_bot(GAME, "champion")] * 4
    each = Workload(
        decisions=0, exploiter_decisions=0, exploiter_games=0, games=0, trial_decisions=500, trial_games=games
    )
    inquiry = Inquiry(lab := Lab("study", table, None, False, 1, None, None), topics_of(table), each, 1, 1)
    with lab.working([], 1):
        (figures,) = lab.run([inquiry.arm("", table, bots, games)])
        (check,) = (each for each in inquiry.checks(figures) if each.name == key)
        if control:
            check = replace(check, above=check.above._replace(probe=check.above.probe._replace(values=control)))
        side = "above" if check.above and key.endswith(("champion", "sold_out")) else "below"
        flag = check.flag(side)._replace(mark=(-1 if side == "above" else 2) if not control else 0.02)
        (case,) = cases_of([[replace(check, **{"below": None, "above": None, side: flag})]], Standard(0, 1))
        return probing._tried(inquiry, bots, {"it": [case]})[key]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("values", "key", "verdict"),
    [
        ({"agendas.commons_seizures": 30}, "agendas.commons.completed", "out of reach"),
        ({"assets.rail_line.legacy": -9, "assets.rail_line.cost": 9}, "assets.rail_line.used", "not worth it"),
        ({}, "actions.retire.used", "not worth it"),
        ({"assets.rail_line.legacy": 20, "assets.rail_line.supply": 30}, "assets.rail_line.sold_out", "costs"),
        ({"assets.rail_line.cost": 100}, "assets.rail_line.sold_out", "free"),
        (
            DOOMED | {"assets.rail_line.legacy": 20, "assets.rail_line.supply": 30},
            "assets.rail_line.sold_out",
            "costs",
        ),
        (DOOMED | {"assets.rail_line.cost": 100}, "assets.rail_line.sold_out", "free"),
    ],
)
def test_one_seat_shows_why_a_piece_is_dead_and_whether_it_is_a_cause(values, key, verdict):
    assert probed(values, key, games=30 + 40 * (verdict == "costs")).verdict == verdict


@pytest.mark.slow
def test_an_effect_that_outlasts_its_control_is_not_blamed_on_the_piece():
    tested = probed(
        {"agendas.heartland.legacy": 25}, "agendas.heartland.champion", 40, {"actions.retire_cost": 2}
    )
    assert (tested.verdict, tested.passed) == ("stays", False)


def test_nobody_is_a_kingmaker_at_two_seats_and_a_last_player_who_picks_the_winner_always_is(monkeypatch):
    assert measured(TRAGEDY.table(players=2), "random", 160, PACE)["kingmaking"].estimate().value == 0

    def by_the_third_seats_cards(played):
        is_odd = played.games.states["public"]["seats"]["cards"][:, 2, 0] % 2
        return np.stack([is_odd, 1 - is_odd, 0 * is_odd], axis=1)

    metrics = game_metrics(TRAGEDY)
    monkeypatch.setattr(metrics, "prize", metrics.prize._replace(winners=by_the_third_seats_cards))
    figures = measured(TRAGEDY.table({"private": {"limit": 100}}, players=3), "random", 160, PACE)
    assert figures["kingmaking"].estimate().value == 1
    assert [figures[name].estimate().value for name in ("decisions", "forced", "minutes")] == [
        7,
        0,
        21 * 15 / 60,
    ]


def test_with_no_private_pasture_every_move_is_forced():
    assert (
        measured(TRAGEDY.table({"private": {"limit": 0}}), "random", 16, PACE)["forced"].estimate().value == 1
    )


def test_a_plan_dominates_where_it_is_all_that_scores():
    table = GAME.table({"assets": {"landmark": {"cost": 8, "legacy": 12}}})
    told = PLANS.tell(survey_of(measured(table, "champion", 60, PLANS))).figures
    assert told["citizen"]["dominant"] == "score most from neutral assets"


def test_the_story_counts_legacy_as_the_game_does():
    played = play_games(table := GAME.table(), Lineup(GAME, "champion"), 12, 1, events=True)
    ending = finished(played).ending
    for row in np.flatnonzero(ending["outcome"] != c.COLLAPSE):
        assert (
            _legacy_gained(table, played.events[played.event_rows == row]).tolist()
            == ending["scores"][row, :5].tolist()
        )
