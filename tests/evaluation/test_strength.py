import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from commonground.agents import load_bot
from commonground.agents.botfile import save_bot
from commonground.agents.head import head_of
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.envs.registry import find_game
from commonground.evaluation.scoring.exploitability import stored_exploitability
from commonground.evaluation.scoring.ratings import ELO_PER_LOGIT, ratings
from commonground.evaluation.strength import belief_calibration, exploit
from tests.agents.untrained import untrained
from tests.cli.running import run

SAMPLES = Path(__file__).parents[1] / "samples"
GAME = find_game("common-ground")


def test_ratings_recover_planted_strengths():
    rows, columns = np.array([-1.0, 0.0, 1.0]), np.array([0.5, -0.5])
    wins = np.random.default_rng(0).random((3, 2, 4000)) < expit(rows[:, None] - columns)[..., None]
    for found, planted in zip(ratings(wins), (rows, columns), strict=True):
        assert [each["value"] for each in found] == pytest.approx(planted * ELO_PER_LOGIT, abs=12)
        assert all(each["low"] < each["value"] < each["high"] < each["low"] + 25 for each in found)


def test_a_pairing_that_is_never_won_does_not_decide_the_ratings():
    rates = np.array([[0.5, 0.4, 0.0], [0.3, 0.2, 0.01]])
    wins = np.arange(4000) < 4000 * rates[..., None]
    stronger, weaker = ratings(wins)[0]
    assert stronger["low"] > weaker["high"]


def test_bots_that_play_a_role_alike_are_listed_once_and_tables_fit_100_columns():
    words = ["tournament", "common-ground", "--games", 40, "--seed", 1]
    assert run(*words, "--json").json()["same_as"] == {
        "citizen": {"sleeper": "cooperator", "overt": "cooperator"},
        "baron": {"sleeper": "cooperator"},
    }
    printed = run(*words).out
    assert "cooperator = sleeper = overt" in printed
    assert max(len(line) for line in printed.splitlines() if not line.startswith("Each")) <= 100


def test_a_tournament_rates_by_role_and_writes_its_report(tmp_path):
    words = ["tournament", "common-ground", "--bots", "cooperator, random", "--games", 150, "--seed", 1]
    report = run(*words, "--json", "--out", tmp_path).json()
    citizens = report["ratings"]["citizen"]
    assert citizens["cooperator"]["low"] > citizens["random"]["high"]
    assert report["wins"]["citizen"][1][0]["value"] > 0.3 > report["wins"]["citizen"][1][1]["value"]
    assert 100 < report["wins"]["baron"][0][0]["games"] < 150
    assert "Ratings as a baron" in (tmp_path / "report.html").read_text()
    assert "two or more bots" in run("tournament", "tragedy", "--bots", "random").err


def test_a_bot_among_its_own_copies_wins_its_share():
    words = ["tournament", "tragedy", "--players", 4, "--bots", "random,counter", "--games", 700, "--seed", 2]
    wins = run(*words, "--json").json()["wins"]["farmer"]
    assert all(wins[bot][bot]["low"] < 0.25 < wins[bot][bot]["high"] for bot in (0, 1))
    assert wins[1][0]["low"] > 0.25


def test_even_beliefs_score_as_the_uninformed_guess_and_are_calibrated():
    def believing(logits):
        weights, rows = dict(untrained().network.weights), head_of(GAME).beliefs
        weights["layers.1.weight"][rows], weights["layers.1.bias"][rows] = 0, logits
        return belief_calibration(GAME.table(), NeuralBot("believer", Network(GAME, weights), seed=0), 300, 1)

    even = believing(0)
    assert even["brier"]["value"] == pytest.approx(even["uninformed_brier"]["value"])
    assert even["calibration_error"] < 0.03
    biased = believing(6 * np.eye(7)[1])  # It always blames its neighbour.
    assert biased["brier"]["low"] > even["brier"]["high"]
    assert biased["calibration_error"] > 0.2


def test_the_champion_knows_more_than_an_even_guess(tmp_path):
    report = run("beliefs", "common-ground", "--games", 200, "--seed", 1, "--json", "--out", tmp_path).json()
    assert report["brier"]["high"] < report["uninformed_brier"]["low"]
    assert "no hidden role" in run("beliefs", "tragedy").err


@pytest.mark.slow
def test_an_exploiter_finds_a_large_gain_against_a_weak_bot():
    table = find_game("tragedy").table(players=3)
    found = exploit(table, "private_first", 60_000, 2000, 1, starts=["scratch", "own weights"])["roles"][
        "farmer"
    ]
    assert [attempt["start"] for attempt in found["attempts"]] == ["scratch"]
    assert found["gain"]["low"] > 0.05


@pytest.mark.slow
def test_exploitability_is_stored_for_these_weights_and_this_ruleset_only(tmp_path):
    file, table, bot = tmp_path / "bot.safetensors", GAME.table(players=2, baron=True), untrained()
    save_bot(file, bot.network, bot.info)
    assert stored_exploitability(table, file) is None
    flags = ["--players", 2, "--baron-option", "--decisions", 10, "--games", 50, "--seed", 1, "--workers", 1]
    report = run(
        "exploit", "common-ground", "--bots", file, *flags, "--store", "--json", "--out", tmp_path
    ).json()
    for role, measure in (("citizen", "reward"), ("baron", "win")):
        found, starts = (
            report["roles"][role],
            ["scratch", "own weights", *["sleeper"] * (role == "baron"), "champion_1"],
        )
        assert (found["measure"], found["stopped"]) == (measure, "budget")
        assert [attempt["start"] for attempt in found["attempts"]] == starts
        assert found["gain"]["value"] == max(attempt["gain"]["value"] for attempt in found["attempts"])
        assert stored_exploitability(table, file)["roles"][role] == {
            key: each for key, each in found.items() if key != "attempts"
        }
    assert stored_exploitability(GAME.table({"vote": {"legacy": 9}}), file) is None
    save_bot(file, untrained(seed=1).network, bot.info)
    assert stored_exploitability(table, file) is None


@pytest.mark.parametrize("name", ["common-ground", "tragedy"])
def test_champion_is_the_member_that_exploiters_gained_least_against(name):
    game = find_game(name)
    panel = game.part("panel")
    stored = [stored_exploitability(game.table(), file)["roles"].values() for file in panel.files]
    gains = [max(role["gain"]["value"] for role in roles) for roles in stored]
    assert load_bot(game, "champion").path == panel.files[np.argmin(gains)]


def test_stored_exploitability_of_format_1_opens(tmp_path):
    folder = shutil.copytree(SAMPLES / "run_v1", tmp_path / "run")
    table = GAME.table(SAMPLES / "common_ground_ruleset_v1.toml")
    stored = stored_exploitability(table, load_bot(GAME, folder / "citizen.safetensors"))
    assert (stored["decisions"], stored["roles"]["baron"]["measure"]) == (10, "win")
