import json
from pathlib import Path

import pytest

from commonground.agents import Lineup, match
from commonground.envs.core import aec
from commonground.evaluation.balance import measure_balance
from tests.cli.running import run

SAMPLES = Path(__file__).parents[1] / "samples"
RULES = SAMPLES / "common_ground_ruleset_v1.toml"
QUICK = ("balance", "common-ground", "--bots", "cooperator", "--seed", 1, "--ruleset", RULES, "--games", 40)


class Clumsy:
    """Fails whenever its first card is a 10."""

    def act(self, view):
        return "sulk" if view["round"] == 1 and view["card"] == 10 else "common"


class FailsOnce:
    has_failed = False

    def act(self, view):
        move, FailsOnce.has_failed = "common" if FailsOnce.has_failed else "sulk", True
        return move


class Hopeless:
    def act(self, view):
        raise RuntimeError("no idea")


def test_it_prints_every_table_size_and_closes_with_a_verdict(monkeypatch):
    sizes, play = [], match.play_games

    def noted(table, lineup, games, *rest, **more):
        sizes.append((table.players, games))
        return play(table, lineup, games, *rest, **more)

    monkeypatch.setattr(match, "play_games", noted)
    ran = run(*QUICK)
    tables, verdict = ran.out.split("Verdict")
    assert sizes == [(players, 40) for players in range(2, 7)]
    assert all(words in tables for words in ("A seated Baron wins", "first Narrator", "Smokestack", "6 seats"))
    assert "ambition 0.5" in verdict
    assert "provisional" in verdict


def test_json_is_what_python_returns_and_keeps_the_keys_of_version_1():
    document = run(*QUICK, "--players", 4, "--citizens", "free_rider", "--baron", "overt", "--json").json()
    lineup = Lineup("common-ground", citizen="free_rider", baron="overt")
    assert document == measure_balance("common-ground", lineup, 40, 1, ruleset=RULES, players=4)
    assert document["bots"] == {"citizen": "free_rider", "baron": "overt"}
    sample = json.loads((SAMPLES / "balance_v1.json").read_text())
    assert document["version"] == sample["version"]
    assert sample.keys() <= document.keys()
    assert sample["sizes"][0].keys() <= document["sizes"][0].keys()


def test_the_verdict_follows_the_figures():
    def verdict(baseline):
        flags = (
            "--players",
            4,
            "--no-baron-option",
            "--set",
            f"baselines.baron_off={[baseline] * 3}",
            "--json",
        )
        return run(*QUICK, *flags).json()["verdict"][0]

    assert "too easy" in verdict(0)
    assert "too hard" in verdict(40)


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        (("--players", 5), []),
        (("--players", 3, "--baron-option"), ["provisional"]),
        (("--players", 5, "--unmasking"), ["variant"]),
        (("--players", 5, "--set", "setup.capital=9"), ["variant"]),
    ],
)
def test_departures_from_the_printed_game_are_named(flags, labels):
    document = run("balance", "common-ground", "--bots", "random", "--games", 5, "--json", *flags).json()
    assert document["sizes"][0]["labels"] == labels
    assert [word for word in ("provisional", "variant") if word in document["verdict"][-1]] == labels


def test_failed_games_are_reported_with_a_replay_and_the_others_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(FailsOnce, "has_failed", False)
    words = ("--players", 2, "--games", 100, "--workers", 1, "--out", tmp_path, "--json")
    ran = run("balance", "tragedy", "--bots", f"{__name__}:FailsOnce", *words)
    document = ran.json()
    size, failure = document["sizes"][0], document["failures"][0]
    assert size["failed_games"] == 100 - size["games"] == 1
    assert "left out" in document["verdict"][-1]
    assert "answered 'sulk'" in ran.err
    assert failure["replay"] in ran.err
    env = aec.replay(failure["replay"])
    assert (
        env.view(env.agent_selection) == failure["view"] == json.loads(Path(failure["view_file"]).read_text())
    )


def test_many_failed_games_give_no_verdict(tmp_path):
    words = ("--players", 2, "--games", 40, "--seed", 1, "--out", tmp_path)
    ran = run("balance", "tragedy", "--bots", f"{__name__}:Clumsy", *words)
    assert (ran.code, ran.out, list(tmp_path.iterdir())) == (2, "", [])
    assert "there is no verdict" in ran.err
    assert aec.replay(ran.err.split()[-1]).record()["result"] is None


def test_a_bot_that_finishes_no_game_is_an_error(tmp_path):
    ran = run("balance", "tragedy", "--bots", f"{__name__}:Hopeless", "--games", 2, "--out", tmp_path)
    assert (ran.code, ran.out) == (2, "")
    assert "RuntimeError: no idea" in ran.err
    assert "No game was finished" in ran.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("common-ground", "--bots", "coperator"), "Did you mean 'cooperator'"),
        (("common-ground", "--bots", "random", "--games", 0), "not 0"),
        (("tragedy", "--baron", "random"), "tragedy has no baron"),
        (("tragedy", "--out", RULES), "Cannot write to the folder"),
    ],
)
def test_bad_input_is_refused_before_any_game(words, message, monkeypatch):
    monkeypatch.delattr(match, "play_games")
    ran = run("balance", *words)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
