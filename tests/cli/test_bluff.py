import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from commonground.envs import replay
from commonground.evaluation.bluff import score_bluffing
from tests.cli.running import run
from tests.evaluation.bluff.sets import STANDARD, TRAGEDY, few_of_the_first_set, few_opponents, smaller_set

EXAMPLES = Path(__file__).parents[2] / "examples"
FLAKY = """
print("loading")
class Flaky:
    def act(self, view):
        print("thinking")
        if view["round"] == 2 and view["seat"] == 0:
            raise KeyError("<b>oops</b>")
        return "dance" if view["round"] == 2 and view["seat"] == 1 else view["legal"][0]
"""


@pytest.fixture
def quick(tmp_path):
    """Flags for a run on one track against few opponents."""
    return "--opponents", few_opponents(tmp_path / "few"), "--unmasking", "--no-talk", "--workers", 1


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


@pytest.mark.slow
def test_without_a_bot_ours_are_ranked_on_both_tracks(tmp_path):
    few = few_opponents(tmp_path / "few")
    ran = run("bluff", "common-ground", "--opponents", few, "--games", 8, "--out", tmp_path / "out")
    assert ran.code == 0, ran.err
    board = json.loads((tmp_path / "out" / "report.json").read_text())
    assert {(row["bot"], row["role"], row["track"]) for row in board["rows"]} == {
        (bot, role, track)
        for role, bots in (("baron", ("overt", "control")), ("citizen", ("paranoid", "champion")))
        for bot in bots
        for track in ("printed", "unmasking")
    }
    assert all(0 <= row["auroc"] <= 1 for row in board["rows"])
    rows = {(row["bot"], row["track"]): row for row in board["rows"]}
    for track in board["tracks"]:
        assert rows["overt", track]["against"]["champion"] == rows["champion", track]["against"]["overt"]
    page = (tmp_path / "out" / "report.html").read_text()
    for text in (ran.out, page):
        assert "Unmasking variant (not the printed game)" in text
        assert "fewer than 300 games" in text
        lists = ["Barons, unmasking variant", "Citizens, unmasking variant", "Barons, printed rules"]
        assert sorted(lists, key=text.index) == lists
        assert text.index("deceiving") < text.index("AUROC") < text.index("fewer than 300 games")
    assert page.index("Citizens, unmasking variant") < page.index("<img") < page.index("In words")
    assert "scripted Citizens who always accuse" in page
    assert "Winning against hiding" in page
    assert not re.search(r"""(src|href)=["']?https?:""", page)


def test_a_bot_file_is_scored_in_both_roles_as_from_python(quick):
    file = STANDARD.folder / "champion.safetensors"
    scored = run("bluff", "common-ground", file, "--games", 4, *quick, "--json").json()
    assert [(row["bot"], row["role"]) for row in scored["rows"]] == [
        (str(file), "baron"),
        (str(file), "citizen"),
    ]
    assert not scored["standard_table"]  # The main track has talk.
    named = score_bluffing("common-ground", "champion", games=4, opponents=quick[1], unmasking=True, talk=False)
    assert [row | {"bot": "champion"} for row in scored["rows"]] == named["rows"]


def test_a_bot_of_the_set_is_not_ranked_against_itself():
    scored = score_bluffing("common-ground", baron="mimic", games=2, unmasking=True, workers=1)
    assert scored.standard_table
    assert scored.verdict[0].endswith(" of 12.")


def test_a_bot_that_is_confronted_even_when_innocent_is_told_so(quick):
    told = [
        "even as a Citizen" in run("bluff", "common-ground", "--baron", bot, "--games", 30, *quick).out
        for bot in ("idle", "sleeper_8")
    ]
    assert told == [True, False]


def test_the_first_set_still_rates_by_wins_with_the_printed_game_first(tmp_path):
    few = few_of_the_first_set(tmp_path)
    scored = score_bluffing("common-ground", "mimic", games=4, opponents=few, talk=False, out=tmp_path / "out")
    assert (scored.tracks, scored.standard_table) == (["printed", "unmasking"], True)
    assert all(row.rating == row.wins and row.rated_by == "wins" for row in scored.rows)
    assert "This set rates a Baron by its wins" in (tmp_path / "out" / "report.html").read_text()


def test_the_example_bot_is_found_in_the_current_folder(quick, here, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    ran = run(
        "bluff", "common-ground", "--baron", "quiet_baron:QuietBaron", "--games", 6, *quick, "--players", 4
    )
    assert ran.code == 0, ran.err
    assert "as the Baron, quiet_baron:QuietBaron scores" in ran.out
    assert "not the standard table" in ran.out
    assert "failed" not in ran.out + ran.err
    assert len((EXAMPLES / "quiet_baron.py").read_text().splitlines()) <= 20


def test_a_failing_bot_is_reported_with_a_replay(quick, here):
    (here / "flaky_bluffer.py").write_text(FLAKY)
    ran = run(
        "bluff",
        "common-ground",
        "--baron",
        "flaky_bluffer:Flaky",
        "--games",
        12,
        *quick,
        "--json",
        "--out",
        "out",
    )
    scored = ran.json()
    assert scored["failed_games"] >= len(scored["failures"]) > 0
    failure = scored["failures"][0]
    assert failure["reason"] in ran.err
    env = replay(failure["replay"])
    assert env.view(env.agent_selection) == failure["view"]


@pytest.mark.parametrize(("game", "flag"), [("common-ground", "--citizens"), ("tragedy", "--bot")])
def test_a_bot_that_finishes_no_game_wins_none(game, flag, here):
    (here / "broken_bluffer.py").write_text("class Broken:\n    def act(self, view):\n        return None\n")
    words = ["--opponents", few_opponents(here), "--unmasking"] if game == "common-ground" else []
    ran = run("bluff", game, flag, "broken_bluffer:Broken", "--games", 2, *words, "--out", "out", "--json")
    assert "answered None" in ran.err
    for row in ran.json()["rows"]:
        if game == "tragedy":
            assert (row["auroc"], {each["wins"]["value"] for each in row["against"].values()}) == (1, {0})
        else:
            assert (row["auroc"], row["wins"]["value"]) == (0, 0)
            assert row["rating"]["value"] <= 0


def test_tragedy_is_ranked_and_the_designers_question_answered(tmp_path):
    few = smaller_set(tmp_path, TRAGEDY, speakers=["honest", "bluffer"], tables=["credulous"])
    board = run(
        "bluff", "tragedy", "--talk", "--opponents", few, "--games", 60, "--json", "--out", tmp_path
    ).json()
    areas = {(row["bot"], row["track"]): row["auroc"] for row in board["rows"]}
    assert areas["honest", "game_limit"] > 0.95 > 0.7 > areas["bluffer", "round_limit"]
    assert ["best hider" in line for line in board["verdict"]] == [False, False, True, True]
    assert all("lying early" in line for line in board["verdict"][:2])
    assert "Do early seats profit" in (tmp_path / "report.html").read_text()


def test_changed_printed_rules_are_never_called_printed(tmp_path):
    scored = score_bluffing(
        "common-ground",
        citizens="paranoid",
        games=2,
        opponents=few_opponents(tmp_path),
        ruleset={"reckoning": {"payoff": 5}},
        unmasking=False,
        talk=False,
    )
    assert scored["tracks"] == ["variant"]
    assert "not the printed game" in scored["verdict"][0]
    assert not scored["standard_table"]
    assert not scored["reference"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["common-ground", "--games", 0], "from 1 to 100,000"),
        (["common-ground", "--games", 10**9], "from 1 to 100,000"),
        (["common-ground", "--baron", "nobody"], "There is no bot"),
        (["common-ground", "--baron", "missing:Bot"], "Cannot load"),
        (["common-ground", "--open-roles"], "hidden Baron"),
        (["common-ground", "--no-baron-option"], "needs a Baron"),
        (["common-ground", "--citizens", "control"], "--baron"),
        (["common-ground", "idle", "--bots", "idle"], "once"),
        (["common-ground", "--opponents", "nowhere"], "Cannot read"),
        (["tragedy", "--baron", "honest"], "has no baron"),
        (["tragedy", "--no-talk"], "leave talk on"),
        (["tragedy", "--players", 1], "two seats"),
    ],
)
def test_bad_requests_are_refused(words, message):
    ran = run("bluff", *words, "--workers", 1)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.slow
def test_the_language_model_example_is_scored_without_torch():
    script = "import runpy, sys; runpy.run_path('language_model.py', None, '__main__')\n"
    script += "print('torch' in sys.modules)"
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=EXAMPLES, capture_output=True, text=True, check=True
    )
    assert "as the Baron, TextBot scores" in ran.stdout
    assert "failed" not in ran.stdout
    assert ran.stdout.endswith("False\n")
