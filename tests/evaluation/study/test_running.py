import json
import shutil
from pathlib import Path

import pytest

from commonground.envs import InputError, find_game
from commonground.evaluation.lab.arms import Arm
from commonground.evaluation.lab.job_cache import JobCache
from commonground.evaluation.scoring.exploiters import Attempt
from commonground.evaluation.study import study
from tests.cli.running import run

TINY = {"minutes": 0.005, "seeds": 2, "workers": 1, "players": 2}


@pytest.mark.slow
def test_the_command_writes_a_report_and_bots_that_other_verbs_take(tmp_path):
    words = ["study", "common-ground", "--minutes", 0.005, "--seeds", 2, "--workers", 1, "--out", tmp_path]
    result = run(*words, "--ruleset", "lean", "--json").json()
    assert result == json.loads((tmp_path / "report.json").read_text())
    assert [seed["start"] for seed in result["seeds"]] == ["champion_1", "champion_2"]
    assert [each["start"] for each in result["seeds"][0]["exploiters"]["baron"]["attempts"]] == [
        "own weights",
        "sleeper",
    ]
    assert result["findings"]
    for finding in result["findings"]:
        assert finding["low"] <= finding["value"] <= finding["high"]
        assert (len(finding["by_seed"]), finding["status"]) == (2, "unsettled" if finding["settle"] else "firm")
    assert "Exploiters" in (tmp_path / "report.html").read_text()
    again = run(*words, "--ruleset", "lean")
    assert "Going on" in again.err
    assert "too short to confirm" in again.out
    assert "other settings: ruleset" in run(*words).err
    bots = ",".join(map(str, tmp_path.glob("*.safetensors")))
    assert len(run("balance", "common-ground", "--bots", bots, "--games", 4, "--json").json()["panel"]) == 2


@pytest.mark.slow
@pytest.mark.parametrize("from_scratch", [False, True])
def test_a_stopped_study_goes_on_to_the_same_result_and_repeats_no_job(tmp_path, jobs, from_scratch):
    whole = study("tragedy", seed=3, from_scratch=from_scratch, **TINY)
    jobs.clear()

    def stop_after_each_job(done, total):
        if len([job for job in jobs if not isinstance(job[0], Arm)]) > before:
            raise KeyboardInterrupt

    for before in range(0, 6, 2):
        with pytest.raises(KeyboardInterrupt):
            study(
                "tragedy",
                tmp_path,
                seed=None if before else 3,
                from_scratch=from_scratch,
                progress=stop_after_each_job,
                **TINY,
            )
    assert study("tragedy", tmp_path, from_scratch=from_scratch, **TINY) == whole
    # Each seed is trained twice and attacked. Its games are quick to play again.
    assert len([job for job in jobs if not isinstance(job[0], Arm)]) == 6


def test_the_stored_state_of_version_1_opens(tmp_path):
    shutil.copy(Path(__file__).parents[2] / "samples" / "study_state_v1.json", tmp_path / "state.json")
    cache = JobCache("study", find_game("tragedy"), tmp_path, overwrite=False)
    assert ["seed_1" in cache, "seed_2" in cache, "seed_3" in cache] == [True, True, False]
    assert cache.get("seed_1, farmer, own weights", Attempt).gain.games == 200


@pytest.mark.parametrize("bad", [{"minutes": 0}, {"minutes": float("nan")}, {"minutes": 1e9}, {"seeds": 1}])
def test_bad_settings_are_refused_before_anything_is_written(tmp_path, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        study("tragedy", tmp_path / "out", **bad)
    assert not (tmp_path / "out").exists()
