import json
import shutil
from pathlib import Path

import pytest

from commonground.envs.core.errors import InputError
from commonground.envs.registry import find_game
from commonground.evaluation.what_if import sweep, tune
from tests.agents.untrained import untrained
from tests.cli.running import run
from tests.envs.common_ground.scene import PINNED
from tests.evaluation.conftest import stop_at

SAMPLE = Path(__file__).parents[2] / "samples" / "tragedy_sweep_state_v1.json"
PINNED_FILE = SAMPLE.with_name("common_ground_ruleset_v1.toml")
QUICK = {"bots": "random", "games": 120, "repeats": 2, "workers": 1}
GRID = {"common.game_limit": "20..80:20"}


def test_a_sweep_crosses_options_with_rule_values(tmp_path):
    words = ("--vary", "common.round_limit=5,40", "--vary", "limit=game,round", "--outcome", "Busts")
    ran = run("sweep", "tragedy", *words, "--bots", "random", "--games", 90, "--out", tmp_path, "--json")
    busts = {tuple(cell["values"].values()): cell["figures"]["busts"]["value"] for cell in ran.json()["cells"]}
    assert busts[5, "game"] == busts[40, "game"]  # The same deals, and a value that plays no part.
    assert busts[5, "round"] > 0.5 > busts[40, "round"] == 0
    assert (tmp_path / "report.html").read_text().count("<img") == 1


def test_a_wide_grid_becomes_a_heat_map(tmp_path):
    grid = {"common.game_limit": range(8), "private.limit": range(8)}
    result = sweep("tragedy", grid, outcomes="score", out=tmp_path, **QUICK | {"games": 2})
    assert len((tmp_path / "figures.csv").read_text().splitlines()) == 1 + 64 * len(result["outcomes"])
    assert "<img" in (tmp_path / "report.html").read_text()


def test_a_stopped_sweep_goes_on_with_its_drawn_seed(tmp_path, jobs):
    study = QUICK | {"bots": untrained("tragedy"), "decisions": 400, "outcomes": "score"}
    with pytest.raises(KeyboardInterrupt):
        sweep("tragedy", GRID, out=tmp_path, progress=stop_at(5 / 8), **study)
    jobs.clear()
    resumed = sweep("tragedy", GRID, out=tmp_path, **study)
    after_the_stop = len(jobs)
    assert resumed == sweep("tragedy", GRID, seed=resumed["basis"]["seed"], **study)
    assert 0 < after_the_stop < (len(jobs) - after_the_stop) / 2
    with pytest.raises(InputError, match="other settings: weights"):
        sweep("tragedy", GRID, out=tmp_path, **study | {"bots": untrained("tragedy", seed=1)})


def test_a_stored_sweep_of_version_1_resumes(tmp_path, jobs):
    shutil.copy(SAMPLE, tmp_path / "state.json")
    result = sweep("tragedy", {"players": [2, 3]}, outcomes="score", out=tmp_path, **QUICK)
    (stored,) = json.loads(SAMPLE.read_text())["cells"].values()
    assert result["cells"][0]["figures"]["score"] == stored["score"]
    assert [arm.table.players for arm, _ in jobs] == [3, 3]


@pytest.mark.parametrize(
    "change",
    [{"seed": 2}, {"games": 122}, {"talk": True}, {"ruleset": {"private": {"limit": 9}}}, {"bots": "counter"}],
)
def test_a_folder_with_other_settings_is_refused_and_kept(tmp_path, change):
    shutil.copy(SAMPLE, tmp_path / "state.json")
    with pytest.raises(InputError, match="other settings"):
        sweep("tragedy", {"players": [2, 3]}, out=tmp_path, **QUICK | change)
    assert (tmp_path / "state.json").read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize("content", ["{", '{"version": 2, "settings": {}}', "[]"])
def test_a_state_that_cannot_be_read_is_refused_until_overwritten(tmp_path, content):
    (tmp_path / "state.json").write_text(content)
    words = ("sweep", "tragedy", "--vary", "players=2", "--outcome", "score", "--bots", "random", "--games", 6)
    assert "Cannot resume" in run(*words, "--out", tmp_path).err
    assert run(*words, "--out", tmp_path, "--overwrite").code == 0


def test_tuning_finds_a_planted_value_and_resumes(tmp_path, jobs):
    study = QUICK | {"games": 800, "seed": 1}
    planted = sweep("tragedy", {"common.game_limit": [44]}, **study)["cells"][0]["figures"]["busts"]["value"]
    search = ("tragedy", {"common.game_limit": "0..150"}, {"busts": planted})
    with pytest.raises(KeyboardInterrupt):
        tune(*search, out=tmp_path, progress=stop_at(0.5), **study)
    jobs.clear()
    resumed, replayed = tune(*search, out=tmp_path, **study), len(jobs)
    assert resumed == tune(*search, **study)
    assert replayed <= len(jobs) - replayed - 9
    limit = find_game("tragedy").ruleset.load(tmp_path / "tuned.toml").common.game_limit
    assert limit == resumed["values"]["common.game_limit"] == pytest.approx(44, abs=4)
    assert resumed["targets"][0]["verdict"] != "missed"
    searched, confirmed = (
        {run.seed for arm, run in jobs if stage in arm.key} for stage in ("search", "confirmation")
    )
    assert searched
    assert confirmed
    assert not searched & confirmed
    assert list(resumed.sizes) == ["2", "3", "5", "6"]


def test_a_target_out_of_reach_is_said_to_be_missed(tmp_path):
    words = ("--vary", "baselines.baron_on+=8..9", "--target", "baron_wins=10%..20%", "--ruleset", PINNED_FILE)
    ran = run(
        "tune", "common-ground", *words, "--bots", "overt", "--games", 120, "--seed", 1, "--out", tmp_path
    )
    assert "misses the target (10.0% to 20.0%)" in ran.out
    assert "misses the target" in (tmp_path / "report.html").read_text()


def test_tuning_skips_values_that_do_not_go_together_or_give_no_figure():
    space = {"collective.easiest": [3, 9], "collective.hardest": [4, 11], "baron": [False, True]}
    result = tune(
        "common-ground", space, {"baron_wins": "min"}, ruleset=PINNED, seed=1, **QUICK | {"games": 20}
    )
    tried = [tuple(trial["values"].values()) for trial in result["trials"]]
    assert tried == [(3, 4, True), (3, 11, True), (9, 11, True)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("sweep", "--vary", "players"), "--vary takes NAME="),
        (("sweep", "--vary", "players=1..7"), "players"),
        (("sweep", "--vary", "private.limit=1..50", "--vary", "common.game_limit=1..50"), "400 cells at most"),
        (("sweep", "--vary", "players=2,3", "--outcome", "bust"), "Did you mean 'busts'"),
        (("tune", "--vary", "private.limt=1..9", "--target", "busts=min"), "Did you mean 'limit'"),
        (("tune", "--vary", "players=2,3", "--target", "busts=45"), "45% or 0.45"),
        (("tune", "--vary", "players=2,3", "--target", "score=45%"), "not a share"),
        (("tune", "--vary", "players=2,3", "--target", "score=nan"), "a target is a figure"),
        (("tune", "--vary", "players=2,3", "--target", "score=max", "--target", "busts=0.1"), "the only one"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, words, message):
    ran = run(words[0], "tragedy", *words[1:], "--bots", "random", "--out", tmp_path / "out")
    assert ran.code == 2
    assert message in ran.err
    assert not (tmp_path / "out").exists()


def test_the_outcomes_are_listed():
    assert run("outcomes", "tragedy", "--json").json()["busts"]["share"] is True
    assert "agenda.smokestack" in run("outcomes", "common-ground").out
