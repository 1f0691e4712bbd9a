"""Studies, sweeps and tunes go on, and report again, after our bots and defaults have changed.

The samples in stored_v1 were written by earlier releases. Their studies began from a panel of tiny networks.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from commonground.agents.botfile import save_bot
from commonground.agents.games import common_ground, tragedy
from commonground.envs import InputError
from commonground.evaluation.core import budgets
from commonground.evaluation.lab.arms import Arm
from commonground.evaluation.report import Page, Report
from commonground.evaluation.study import budgeting, study
from commonground.evaluation.what_if import sweep, tune
from tests.agents.untrained import untrained
from tests.cli.running import run
from tests.evaluation.conftest import stop_at

SAMPLES = Path(__file__).parents[1] / "samples" / "stored_v1"
SWEEP = ("common-ground", {"players": [3, 4, 5]})
TUNE = ("tragedy", {"common.game_limit": "20..80"}, {"busts": 0.2})
GRID = ("tragedy", {"players": [2, 3, 4]})


@pytest.fixture(autouse=True)
def ship(tmp_path_factory, monkeypatch):
    """Other bots become ours."""

    def ship(seed, members=4):
        folder = tmp_path_factory.mktemp("panel")
        for game, module in (("common-ground", common_ground), ("tragedy", tragedy)):
            files = [folder / f"{game}_{number}.safetensors" for number in range(members)]
            for number, file in enumerate(files):
                bot = untrained(game, seed + number)
                save_bot(file, bot.network, bot.info)
            monkeypatch.setattr(module, "PANEL", replace(module.PANEL, files=files))

    ship(100)
    return ship


@pytest.fixture(autouse=True)
def without_charts(monkeypatch, request):
    """They are most of the time. Tests whose names end in "page" keep them."""
    if not request.node.name.endswith("page"):
        write = Report.write
        monkeypatch.setattr(
            Report, "write", lambda self, output: write(replace(self, page=lambda: Page("")), output)
        )


def sample(name, tmp_path):
    return shutil.copytree(SAMPLES / name, tmp_path / name)


def reported(name):
    return json.loads((SAMPLES / name / "report.json").read_text())


def holds(now, then):
    """All that was reported then is so now, whatever has been added."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_a_finished_sweep_reports_again(tmp_path, jobs, ship):
    ship(7, members=3)
    result, then = sweep(*SWEEP, out=sample("sweep_finished", tmp_path)), reported("sweep_finished")
    assert holds(result, {key: then[key] for key in ("basis", "cells")})
    assert (jobs, result.basis.unfinished) == ([], 0)


def test_a_sweep_from_before_the_panel_reports_again(tmp_path, jobs):
    words = ("--vary", "players=3,4", "--out", sample("sweep_of_one_champion", tmp_path), "--json")
    result, then = run("sweep", "tragedy", *words).json(), reported("sweep_of_one_champion")
    assert holds(result["cells"], then["cells"])
    assert (jobs, result["basis"]["bots"]) == ([], "champion")


def test_a_finished_tune_reports_again(tmp_path, jobs):
    result, then = tune(*TUNE, out=(out := sample("tune_finished", tmp_path))), reported("tune_finished")
    assert holds(result, {key: then[key] for key in ("basis", "values", "targets", "confirmed", "trials")})
    assert (jobs, (out / "tuned.toml").exists()) == ([], True)


def test_a_sweep_whose_bots_are_gone_keeps_its_finished_cells_and_says_so_on_the_page(tmp_path, jobs):
    out = sample("sweep_unfinished", tmp_path)
    result = sweep(*SWEEP, outcomes="baron_wins", games=16, decisions=300, seed=1, out=out)
    assert holds(result.cells[:2], reported("sweep_finished")["cells"][:2])
    assert not any(figure.games for figure in result.cells[2].figures.values())
    assert (jobs, result.basis.unfinished) == ([], 1)
    assert "began with are gone" in (out / "report.html").read_text()
    assert (out / "state.json").read_bytes() == (SAMPLES / out.name / "state.json").read_bytes()


def test_a_tune_whose_bots_are_gone_keeps_its_trials_and_claims_nothing_on_the_page(tmp_path, jobs):
    result = tune(*TUNE, trials=6, out=(out := sample("tune_unfinished", tmp_path)))
    assert result.trials == reported("tune_finished")["trials"][:3]
    assert (jobs, result.basis.unfinished, result.targets[0].verdict) == ([], 4, "unconfirmed")
    assert "not confirmed" in (out / "report.html").read_text()


def test_a_sweep_with_neither_bots_nor_cells_says_how_to_start_again(tmp_path):
    state = json.loads((SAMPLES / "sweep_unfinished" / "state.json").read_text())
    (tmp_path / "state.json").write_text(json.dumps(state | {"cells": {}}))
    with pytest.raises(InputError, match="nothing finished"):
        sweep(*SWEEP, out=tmp_path)


def test_a_stored_sweep_with_many_failed_games_gives_no_verdict(tmp_path):
    state = json.loads((SAMPLES / "sweep_finished" / "state.json").read_text())
    (tmp_path / "state.json").write_text(json.dumps(state | {"failed_games": 1}))
    with pytest.raises(InputError, match="failed in 1 of 48"):
        sweep(*SWEEP, out=tmp_path)


def test_a_finished_study_reports_again(tmp_path, jobs, ship):
    ship(7, members=3)
    result = study("common-ground", sample("study_finished", tmp_path), players=3, workers=1)
    then = reported("study_finished")
    assert holds(result, {key: then[key] for key in ("seed", "minutes", "budget")})
    assert holds(result.seeds, [{key: seed[key] for key in ("start", "exploiters")} for seed in then["seeds"]])
    assert holds(
        {name: figure.value for name, figure in result.metrics.items()},
        {name: pytest.approx(figure["value"]) for name, figure in then["metrics"].items()},
    )
    assert all(isinstance(job[0], Arm) for job in jobs)  # Nothing is trained again.


@pytest.mark.slow
def test_a_study_whose_panel_is_gone_keeps_every_seed_that_had_begun(tmp_path, jobs):
    out = sample("study_unfinished", tmp_path)
    with pytest.warns(UserWarning, match="seed_3 had not begun"):
        result = study("common-ground", out, minutes=0.005, seeds=3, seed=1, players=3, workers=1)
    assert [seed.start for seed in result.seeds] == [
        "champion_1",
        "champion_2",
        "champion_3 of a later release",
    ]
    resumed, begun = jobs[:2]
    assert (resumed[4].name, begun[1].name) == ("seed_2.training", "champion_3 of a later release")
    assert (out / "seed_1.safetensors").read_bytes() == (SAMPLES / out.name / "seed_1.safetensors").read_bytes()


@pytest.mark.parametrize("bots", ["panel", "champion,random", "champion@2"])
def test_a_sweep_goes_on_with_its_own_bots_and_budget(tmp_path, ship, monkeypatch, bots):
    monkeypatch.setattr(budgets, "SWEEP", budgets.Budget(8, 0, 2))
    whole = sweep(*GRID, bots=bots, seed=1, workers=1)
    with pytest.raises(KeyboardInterrupt):
        sweep(*GRID, bots=bots, seed=1, out=tmp_path, workers=1, progress=stop_at(0.4))
    ship(7, members=3)
    monkeypatch.setattr(budgets, "SWEEP", budgets.Budget(12, 500, 6))
    assert sweep(*GRID, bots=bots, out=tmp_path, workers=1) == whole


def test_a_sweep_of_version_1_gains_copies_of_its_bots_while_they_are_here(tmp_path, ship):
    settings = {"games": 8, "decisions": 0, "seed": 1, "workers": 1}
    whole = sweep(*GRID, **settings)
    with pytest.raises(KeyboardInterrupt):
        sweep(*GRID, out=tmp_path, progress=stop_at(0.4), **settings)
    state = json.loads((tmp_path / "state.json").read_text())
    old = {"settings": state["settings"] | {"study": "sweep"}, "cells": state["results"]}
    (tmp_path / "state.json").write_text(json.dumps({"format": "commonground-study", "version": 1, **old}))
    shutil.rmtree(tmp_path / ".unfinished")
    shutil.rmtree(tmp_path / "bots")
    with pytest.raises(KeyboardInterrupt):
        sweep(*GRID, out=tmp_path, progress=stop_at(0.7), **settings)
    ship(7)
    assert sweep(*GRID, out=tmp_path, **settings) == whole


def test_a_users_bot_file_may_go_but_not_change(tmp_path):
    file, out = tmp_path / "mine.safetensors", tmp_path / "out"
    settings = {"bots": file, "games": 8, "decisions": 0, "seed": 1, "workers": 1}
    first, second = untrained("tragedy", 1), untrained("tragedy", 2)
    save_bot(file, first.network, first.info)
    whole = sweep(*GRID, **settings)
    with pytest.raises(KeyboardInterrupt):
        sweep(*GRID, out=out, progress=stop_at(0.4), **settings)
    save_bot(file, second.network, second.info)
    with pytest.raises(InputError, match="other settings: weights"):
        sweep(*GRID, out=out, **settings)
    file.unlink()
    assert sweep(*GRID, out=out, **settings) == whole


@pytest.mark.slow
def test_a_study_goes_on_with_its_own_bots_and_budget(tmp_path, ship, monkeypatch):
    settings = {"players": 2, "workers": 1}
    whole = study("tragedy", minutes=0.002, seeds=2, seed=1, **settings)
    with pytest.raises(KeyboardInterrupt):
        study("tragedy", tmp_path, minutes=0.002, seeds=2, seed=1, progress=stop_at(0), **settings)
    ship(7, members=1)
    monkeypatch.setattr(budgeting, "_LEARNING", 1e-6)
    monkeypatch.setenv("COMMONGROUND_SPEED", "17")
    assert study("tragedy", tmp_path, **settings) == whole


def test_a_stopped_overwrite_leaves_no_old_seed_among_the_new(tmp_path):
    out = sample("study_finished", tmp_path)
    with pytest.raises(KeyboardInterrupt):
        study("common-ground", out, overwrite=True, seeds=2, workers=1, progress=stop_at(0))
    left = sorted(path.relative_to(out).as_posix() for path in out.rglob("*"))
    assert left == ["bots", "bots/start_1.safetensors", "bots/start_2.safetensors", "state.json"]


def test_a_stored_sweep_of_version_2_goes_on(tmp_path, jobs):
    out = shutil.copytree(SAMPLES.with_name("sweep_v2"), tmp_path / "out")
    result = sweep(*GRID, bots="champion", out=out, workers=1)
    assert [cell.figures["score"].games for cell in result.cells] == [8, 8, 8]
    assert (len(jobs), result.basis.weights) == (
        2,
        json.loads((out / "state.json").read_text())["settings"]["weights"],
    )
