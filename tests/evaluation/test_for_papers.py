"""Datasets, the yardstick and several training seeds."""

import numpy as np
import pandas as pd
import pytest

from commonground.envs import GameEnv, find_game
from commonground.envs.core.chance import game_seeds
from commonground.evaluation import datasets
from commonground.evaluation.strength import train_seeds, yardstick
from tests.cli.running import run
from tests.integrations.examples import example
from tests.training.quick import TINY


def test_the_curves_of_seeds_show_a_baron_and_its_rival_though_they_take_turns(tmp_path):
    config = TINY | {"league": {"rival_share": 0.5}, "aids": {"shaping": 0}}
    curves = train_seeds("common-ground", 2, tmp_path, 5, decisions=3000, config=config).curves
    assert np.isfinite([point.value for name in ("wins_baron", "wins_rival") for point in curves[name]]).all()


def test_a_dataset_s_rows_replay_as_the_games_that_they_came_from(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "_GAMES_AT_ONCE", 2)
    monkeypatch.setattr(datasets, "_GAMES_A_FILE", 4)
    words = ["dataset", "common-ground", "--games", 5, "--seed", 2, "--out", tmp_path]
    about = run(*words, "--json").json()
    rows, env = pd.read_parquet(tmp_path / "data"), GameEnv(find_game("common-ground").table())
    assert (len(rows), len(about["files"]), rows.game.nunique()) == (about["decisions"], 2, 5)
    for number, game in rows.groupby("game"):
        env.reset(seed=int(game_seeds(2, 1, number)[0]))
        assert game.step.tolist() == list(range(len(game)))
        for row in game.itertuples():
            seen = env.observe(f"player_{row.seat}")
            assert np.array_equal(row.observation, seen["observation"])
            assert np.array_equal(row.mask, seen["action_mask"])
            assert env.action_names[row.action] == row.action_name
            env.step(row.action)
        last = game[game.done].sort_values("seat")
        assert last.reward.tolist() == list(env.rewards.values())
        assert last.hidden_role.tolist() == list(last.hidden_roles.iloc[0]) == env.result()["roles"]
        assert last.step.tolist() == game.groupby("seat").step.max().tolist()
    assert "--overwrite" in run(*words).err


@pytest.mark.slow
def test_hugging_face_opens_it_and_a_clone_learns_from_it(tmp_path, monkeypatch):
    for name, value in (("HF_HUB_OFFLINE", "1"), ("HF_HOME", str(tmp_path / "cache"))):
        monkeypatch.setenv(name, value)
    from datasets import load_dataset

    assert run("dataset", "tragedy", "--games", 400, "--seed", 1, "--out", tmp_path / "games").code == 0
    assert len(load_dataset(str(tmp_path / "games"), split="train")) == 400 * 28
    ratings = example("clone_from_dataset").main(tmp_path / "games", 3, 500).ratings["farmer"]
    assert ratings["clone"]["low"] > ratings["random"]["high"]


@pytest.mark.slow
def test_minari_opens_one_seat_s_episodes(tmp_path, monkeypatch):
    import minari

    about = run("dataset", "tragedy", "--minari", "--games", 3, "--out", tmp_path, "--json").json()
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    dataset = minari.load_dataset(about["files"][0])
    assert (dataset.total_episodes, dataset.total_steps) == (3, 21)
    assert dataset[0].infos["action_mask"][np.arange(7), dataset[0].actions].all()
    assert dataset.recover_environment().reset(seed=0)[0].shape == dataset[0].observations[0].shape


def test_the_yardstick_is_frozen_and_pools_the_seeds(tmp_path):
    result = run(
        "yardstick", "tragedy", "--bots", "counter,random", "--games", 60, "--json", "--out", tmp_path
    ).json()
    assert (result["yardstick"], result["standard"]) == ("tragedy yardstick v1 (b415c242)", False)
    overall = result["overall"]
    assert overall["by_seed"][0] > overall["by_seed"][1] == overall["random"]["value"]
    assert overall["reward"]["low"] <= overall["by_seed"][1]
    assert (tmp_path / "scores.csv").exists()


def test_a_failed_game_scores_nothing_on_the_yardstick():
    quitter = type("Quitter", (), {"act": lambda self, view: "resign"})()
    result, failures = yardstick("common-ground", quitter, 6)
    assert result.yardstick == "common-ground yardstick v1 (50b3a2e6)"
    assert (result.overall.reward.value, result.overall.reward.games) == (0, 6)
    assert result.failed_games == len(failures) > 0


def test_the_yardstick_scores_one_role_on_the_same_deals():
    whole, _ = yardstick("common-ground", "sleeper", 6)
    ran = run("yardstick", "common-ground", "--bots", "sleeper", "--games", 6, "--role", "Baron", "--json")
    scores = {each["scenario"]: each["reward"]["value"] for each in ran.json()["scores"]}
    assert scores == {each.scenario: each.reward.value for each in whole.scores if "baron" in each.scenario[:5]}
    assert (len(scores), ran.json()["role"], whole.role) == (4, "baron", None)
    assert "its roles are farmer" in run("yardstick", "tragedy", "--role", "baron").err


@pytest.mark.slow
def test_several_seeds_train_side_by_side_wherever_they_run(tmp_path):
    words = ["train", "tragedy", "--seeds", 2, "--seed", 5, "--decisions", 9000, "--workers", 1, "--players", 2]
    here = run(*words, "--out", tmp_path / "here", "--json").json()
    assert (here["seeds"], here["curves"]["wins_farmer"][-1]["games"]) == ([5, 6], 2)
    assert "Wins as a farmer" in (tmp_path / "here" / "report.html").read_text()
    for resume in (False, True):
        far = train_seeds(
            "tragedy", 2, tmp_path / "far", 5, shared_disk=False, decisions=9000, players=2, resume=resume
        )
        assert far.curves == here["curves"]
    files = [
        (tmp_path / run / "farmer.safetensors").read_bytes()
        for run in ("here/seed_5", "far/seed_5", "far/seed_6")
    ]
    assert files[0] == files[1] != files[2]
