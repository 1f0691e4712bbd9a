import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from commonground.envs import InputError, find_game
from commonground.evaluation import Estimate
from commonground.evaluation.core.estimates import share_of
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.lab.job_cache import JobCache
from commonground.evaluation.scoring.exploiters import Attempt, BestAttempt
from commonground.evaluation.study import study
from commonground.evaluation.study.judging import exploiter_reach, study_findings
from tests.cli.running import run

TINY = {"minutes": 0.005, "seeds": 2, "workers": 1, "players": 2}


def found(rates, reach=0.02, games=4000, within=""):
    figure = share_of(np.round(np.array(rates) * games), games)
    return study_findings(
        [Check({"wins": figure}, "wins", "", Flag(0.3, "low"), Flag(0.6, "high"), within=within)], reach, 10
    )


@pytest.mark.parametrize(
    ("rates", "reach", "status", "settle"),
    [
        ([0.7, 0.71, 0.69, 0.72], 0.02, "firm", ""),
        ([0.7, 0.71, 0.69, 0.72], 0.11, "unsettled", "harder to exploit"),
        ([0.7, 0.75, 0.58, 0.72], 0.02, "unsettled", "Only 3 of 4 seeds"),
        ([0.61, 0.8, 0.62, 0.75], 0.02, "unsettled", "Try --seeds"),
        ([0.7, 0.5, 0.5, 0.5], 0.02, "unsettled", "Only 1 of 4 seeds"),
    ],
)
def test_a_finding_is_firm_only_if_every_seed_agrees_and_no_exploiter_could_overturn_it(
    rates, reach, status, settle
):
    (finding,) = found(rates, reach)
    assert (finding.status, finding.claim, bool(finding.settle)) == (status, "high", bool(settle))
    assert settle in finding.settle
    assert finding.by_seed == pytest.approx(rates)
    assert finding.low < finding.value == pytest.approx(np.mean(rates))


def test_nothing_is_firm_after_a_token_attack():
    check = Check({"wins": share_of([900] * 4, 1000)}, "wins", "", above=Flag(0.6, "high"))
    assert [study_findings([check], 0, 1, attacked)[0].status for attacked in (True, False)] == [
        "firm",
        "unsettled",
    ]


def test_being_in_range_is_a_finding_only_for_a_verdict():
    assert found([0.4, 0.41, 0.42]) == []
    (verdict,) = found([0.4, 0.41, 0.42], within="fair")
    assert (verdict.claim, verdict.side, verdict.status, verdict.mark) == ("fair", "within", "firm", 0.3)
    assert found([0.33, 0.335, 0.33], reach=0.05, within="fair")[0].status == "unsettled"


def test_seeds_that_straddle_a_mark_are_seldom_firm():
    draws = np.random.default_rng(0).normal(0.6, 0.05, (400, 4))
    assert np.mean([any(each.status == "firm" for each in found(rates, 0)) for rates in draws]) <= 0.05


def test_a_gain_that_is_still_climbing_counts_double():
    def best(gain, climbing=False):
        return BestAttempt(
            measure="win",
            start="",
            gain=Estimate(gain, gain - 0.01, gain + 0.01),
            decisions=1,
            stopped="budget",
            still_climbing=climbing,
            attempts=[],
        )

    seeds = [{"baron": best(0.04, True), "citizen": best(0.03)}, {"baron": best(-0.01), "citizen": best(0.03)}]
    assert exploiter_reach(seeds, True) == pytest.approx(0.045)


@pytest.mark.slow
def test_the_command_writes_a_report_and_bots_that_other_verbs_take(tmp_path):
    words = ["study", "common-ground", "--minutes", 0.005, "--seeds", 2, "--workers", 1, "--out", tmp_path]
    result = run(*words, "--ruleset", "lean", "--json").json()
    assert result == json.loads((tmp_path / "report.json").read_text())
    assert [seed["start"] for seed in result["seeds"]] == ["lean_1", "lean_2"]
    assert [each["start"] for each in result["seeds"][0]["exploiters"]["baron"]["attempts"]] == [
        "own weights",
        "sleeper",
    ]
    assert "baron_wins.5" in [finding["key"] for finding in result["findings"]]
    for finding in result["findings"]:
        assert finding["low"] <= finding["value"] <= finding["high"]
        assert (len(finding["by_seed"]), finding["status"]) == (2, "unsettled" if finding["settle"] else "firm")
    assert "Exploiters" in (tmp_path / "report.html").read_text()
    again = run(*words, "--ruleset", "lean")
    assert "Going on, with 8 of those 8 trainings done" in again.err
    assert "Firm" in again.out
    assert "other settings: ruleset" in run(*words).err
    bots = ",".join(map(str, tmp_path.glob("*.safetensors")))
    assert len(run("balance", "common-ground", "--bots", bots, "--games", 4, "--json").json()["panel"]) == 2


@pytest.mark.slow
@pytest.mark.parametrize("from_scratch", [False, True])
def test_a_stopped_study_goes_on_to_the_same_result_and_repeats_no_job(tmp_path, jobs, from_scratch):
    whole = study("tragedy", seed=3, from_scratch=from_scratch, **TINY)
    jobs.clear()

    def stop_after_each_job(done, total):
        if len(jobs) > before:
            raise KeyboardInterrupt

    for before in range(4):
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
    assert len(jobs) == 6  # Each seed is trained, attacked and played.


def test_the_stored_state_of_version_1_opens(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "samples" / "study_state_v1.json", tmp_path / "state.json")
    cache = JobCache("study", find_game("tragedy"), tmp_path, overwrite=False)
    assert ["seed_1" in cache, "seed_2" in cache, "seed_3" in cache] == [True, True, False]
    assert cache.get("seed_1, farmer, own weights", Attempt).gain.games == 200


@pytest.mark.parametrize("bad", [{"minutes": 0}, {"minutes": float("nan")}, {"minutes": 1e9}, {"seeds": 1}])
def test_bad_settings_are_refused_before_anything_is_written(tmp_path, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        study("tragedy", tmp_path / "out", **bad)
    assert not (tmp_path / "out").exists()
