import csv
import json

import pytest

from commonground.envs import InputError
from commonground.evaluation.core.budgets import COMPARE
from commonground.evaluation.lab.adapting import adapt
from commonground.evaluation.lab.running import Lab
from commonground.evaluation.what_if import compare, restrict, sweep, tune
from commonground.evaluation.what_if.contrast import changes_between
from commonground.evaluation.what_if.experiment import Experiment
from commonground.evaluation.what_if.values import starting_table
from tests.agents.stand_ins import Stumbler
from tests.agents.untrained import untrained
from tests.browser import browser_page
from tests.cli.running import run
from tests.envs.common_ground.scene import PINNED

QUICK = ("--bots", "counter", "--games", 120, "--seed", 1)


@pytest.mark.parametrize("game", ["common-ground", "tragedy"])
def test_a_ruleset_against_itself_shows_nothing(game):
    result = compare(game, bots=untrained(game), games=40, decisions=1000, repeats=2, seed=1, workers=1)
    for stage in ("frozen", "adapted"):
        assert {row["verdict"] for row in result[stage].values()} == {"none"}
        assert {row["difference"]["value"] for row in result[stage].values()} <= {0, None}
    assert result["adapted"] != result["frozen"]


@pytest.mark.slow
def test_nor_does_it_when_each_side_has_other_fine_tunes_and_deals():
    table = starting_table("tragedy", None, {})
    lab = Lab("compare", table, None, False, 1, None, None)
    experiment = Experiment(lab, untrained("tragedy"), 1800, 4000, 6, 1, COMPARE)
    with experiment.working(3600):
        trainees = [experiment.trainees(stage, table, 4000, stage, paired=True) for stage in "ab"]
        a, b = (each.figures[0] for each in adapt(lab, trainees, 4000))
    figures = changes_between(a, b, {name: name for name in a.listed})
    assert figures["score"]["difference"]["value"] != 0
    assert "clear" not in {row["verdict"] for row in figures.values()}


@pytest.mark.slow
def test_adapted_bots_find_what_frozen_ones_miss():
    """A frozen bot sees a large bonus for the common only in the scores, and does not reach for it."""
    result = compare(
        "tragedy",
        {"bonus": {"common_points": 0, "common_cards": 5}, "common": {"game_limit": 0}},
        changes={"bonus.common_points": 100},
        bots=untrained("tragedy"),
        games=900,
        decisions=20_000,
        repeats=3,
        seed=1,
        workers=1,
        common_bonus=True,
        reward="score",
    )
    assert result["frozen"]["common_use"]["difference"]["value"] == pytest.approx(0, abs=0.005)
    assert result["adapted"]["common_use"]["difference"]["low"] > 0.005


def test_set_changes_an_option_on_side_b_alone():
    result = run("compare", "tragedy", "--set", "Limit=Round", "--players", 3, *QUICK, "--json").json()
    assert result["differences"] == [{"key": "limit", "a": "game", "b": "round"}]
    assert (result["b"]["options"]["players"], result["b"]["variant"], result["adapted"]) == (3, False, None)
    assert result["frozen"]["busts"]["verdict"] == "clear"


def test_one_file_is_compared_with_the_default_or_with_itself_changed(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_bytes(b"\xef\xbb\xbf[Common]\r\nGame-Limit = 40\r\n")

    def changed(*words):
        differences = run("compare", "tragedy", *words, *QUICK, "--json").json()["differences"]
        return [(each["a"], each["b"]) for each in differences]

    assert changed(file) == [(60, 40)]
    assert changed(file, "--set", "common.game_limit=50") == [(40, 50)]
    assert changed(file, file) == []
    text = run("compare", "tragedy", file, *QUICK).out
    assert "B is a variant" in text
    assert "were frozen" in text


def test_an_outcome_that_one_side_lacks_has_no_difference():
    result = compare("common-ground", PINNED, changes={"baron": False}, bots="cooperator", games=60, seed=1)
    baron_wins = result["frozen"]["baron_wins"]
    assert baron_wins["a"]["games"] > 0
    assert (baron_wins["b"]["value"], baron_wins["difference"]["value"]) == (None, None)


def test_games_that_a_bot_fails_in_are_counted_and_saved(tmp_path):
    result = compare("tragedy", changes={"players": 2}, bots=Stumbler(1), games=100, seed=1, out=tmp_path)
    finished = sum(result["frozen"]["score"][side]["games"] for side in "ab")
    assert result["basis"]["failed_games"] == 200 - finished == 1
    assert "sulk" in result["basis"]["failures"][0]["reason"]
    assert (tmp_path / "failures" / "1-view.json").exists()


@pytest.mark.parametrize(
    ("ask", "question"),
    [
        (compare, {"changes": {"players": 2}}),
        (restrict, {"forbid": "private"}),
        (sweep, {"vary": {"players": [2, 3]}}),
        (tune, {"vary": {"players": [2, 3]}, "targets": {"score": "max"}}),
    ],
)
def test_one_arm_with_over_a_game_in_a_hundred_failed_gives_no_verdict(tmp_path, ask, question):
    with pytest.raises(InputError, match=r"failed in 2 of (100|25)\. Above 1% there is no verdict.*sulk"):
        ask("tragedy", bots=Stumbler(2), games=100, seed=1, out=tmp_path, workers=1, **question)
    assert not list(tmp_path.glob("report.*"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "one or two ruleset files"),
        (("--set", "limt=round"), "Did you mean 'limit'"),
        (("--set", "players=3", "--decisions", 10), "cannot adapt"),
        (("--set", "players=3", "--repeats", 1), "repeats is a whole number from 2"),
        (("--set", "players=3", "--games", 10**9), "games is a whole number"),
        (("absent.toml",), "Cannot read absent.toml"),
    ],
)
def test_bad_input_is_refused(words, message):
    ran = run("compare", "tragedy", *QUICK, *words)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.slow
def test_the_report_calls_new_cards_no_variant_and_keeps_names_as_text(tmp_path):
    name = "=<script>boom()</script>"
    tile = {"name": name, "kind": "civic", "heat": "neutral", "cost": 1, "yield": 1, "legacy": 9, "supply": 9}
    card = {"title": name, "copies": 3, "effects": ["dial -9"]}
    changes = {"assets.statue": tile, "scenarios.miracle": card}
    result = compare("common-ground", PINNED, changes=changes, bots="random", games=120, seed=1, out=tmp_path)
    assert json.loads((tmp_path / "report.json").read_text()) == result
    with (tmp_path / "figures.csv").open(encoding="utf-8-sig") as file:
        rows = {(row["outcome"], row["side"]): row["value"] for row in csv.DictReader(file)}
    assert float(rows["asset.statue", "b"]) == result["frozen"]["asset.statue"]["b"]["value"] > 0
    with browser_page(width=380) as page:
        page.goto((tmp_path / "report.html").as_uri())
        assert "B is a variant" not in page.inner_text("body")
        assert name in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
