"""Run by test_third_game.py, in a Python that has the game installed."""

import pytest
from fastapi.testclient import TestClient

from commonground.agents.serving.http import create_app
from commonground.agents.serving.roster import Roster
from commonground.agents.serving.web import Tables, add_web_table
from tests.cli.running import run

QUICK = ("--seed", 1, "--workers", 1, "--json")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert run("train", "dyke", "--decisions", 60_000, "--seed", 1, "--out", folder).code == 0
    return folder


def test_play_and_replay(tmp_path):
    ran = run("play", "dyke", "--seed", 1, "--out", tmp_path / "game.json", stdin="work\n" * 3)
    assert "The dyke" in ran.out
    assert "random play stands in" in ran.err
    assert "chooses to work" in run("replay", tmp_path / "game.json").out


def test_trained_villagers_beat_random_ones(trained):
    rated = run("tournament", "dyke", "--bots", f"{trained},random", "--games", 300, *QUICK).json()["ratings"]
    assert rated["villager"][str(trained)]["low"] > rated["villager"]["random"]["high"]


def test_exploit():
    found = run("exploit", "dyke", "--bots", "random", "--decisions", 5000, "--games", 2000, *QUICK).json()
    assert found["roles"]["villager"]["gain"]["low"] > 0


def test_balance(trained, tmp_path):
    result = run("balance", "dyke", "--bots", trained, "--games", 60, "--out", tmp_path, *QUICK).json()
    assert [size["players"] for size in result["sizes"]] == [3, 4, 5]
    assert list(result["sections"]) == ["outcomes", "seat_order", "skill", "metrics", "basis"]
    assert "Wins of a mole" in run("balance", "dyke", "--games", 20).out


def test_what_ifs(trained, tmp_path):
    small = ("--bots", trained, "--games", 400, "--decisions", 500, "--repeats", 2, *QUICK)
    result = run("compare", "dyke", "--set", "dyke.height=10", *small, "--out", tmp_path).json()
    assert result["frozen"]["mole_wins"]["b"]["value"] == 1
    assert (
        run("restrict", "dyke", "--forbid", "work", *small).json()["restrictions"][0]["frozen"]["uses"]["b"][
            "value"
        ]
        == 0
    )
    assert len(run("sweep", "dyke", "--vary", "dyke.height=4,5", "--games", 20, *QUICK).json()["cells"]) == 2
    assert "mole_wins" in run("outcomes", "dyke").out
    assert "house" in run("rules", "dyke").out


def test_study_and_dataset(tmp_path):
    result = run("study", "dyke", "--minutes", 0.003, "--seeds", 2, "--out", tmp_path, *QUICK).json()
    assert [seed["start"] for seed in result["seeds"]] == ["scratch"] * 2
    assert run("dataset", "dyke", "--games", 2, "--out", tmp_path / "games", "--json").json()["decisions"] == 24


def test_serve():
    app = create_app(roster := Roster())
    add_web_table(app, Tables(roster, None, {}, 5, 60))
    with TestClient(app) as client:
        table = client.post("/tables", json={"game": "dyke", "seed": 1}).json()
        assert client.post("/v1/act", json={"game": "dyke", "view": table["view"]}).json()["action"] in (
            "rest",
            "work",
        )
        for _ in range(3):
            table = client.post(f"/tables/{table['id']}/moves", json={"action": "work"}).json()
        assert "The dyke" in table["board"]
        assert "view.legal" in client.get("/static/table-of-dyke.js").text
        assert client.get("/openapi.json").status_code == 200


@pytest.mark.parametrize(
    "words",
    [
        ("bluff",),
        ("exact",),
        ("nashconv",),
        ("schema",),
        ("beliefs",),
        ("yardstick",),
        ("playtests", "."),
        ("export", "--out", "dyke.onnx"),
    ],
)
def test_a_verb_that_the_game_cannot_support_says_so(words):
    ran = run(words[0], "dyke", *words[1:])
    assert ran.code == 2
    assert ran.err.splitlines()[-1].startswith("Error: dyke has no ")
