"""Minutes become work by the machine's speed."""

import pytest

from commonground.envs import InputError, find_game
from commonground.evaluation.lab.adapting import ALONE
from commonground.evaluation.study import machine, study
from commonground.evaluation.study.budgeting import (
    PROBES,
    PROBLEMS,
    Rates,
    say_if_too_short,
    with_longer_attacks,
    workload_for,
)

QUICK = {"minutes": 0.004, "players": 2, "seeds": 2, "seed": 1, "workers": 1}


@pytest.fixture
def untimed(monkeypatch, tmp_path):
    monkeypatch.delenv(machine.VARIABLE)
    monkeypatch.setattr(machine, "user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "commonground"


def rate_is(monkeypatch, speed):
    monkeypatch.setattr(machine, "_training_rate", lambda *_: speed * machine._AT_SPEED_ONE / 0.5)


def test_a_quicker_machine_does_more_and_is_timed_only_once(untimed, monkeypatch):
    rate_is(monkeypatch, 3)
    first = study("tragedy", **QUICK)
    rate_is(monkeypatch, 2)
    assert (first.speed, study("tragedy", **QUICK)) == (3, first)
    monkeypatch.setenv(machine.VARIABLE, "1")
    assert first.budget.decisions == pytest.approx(3 * study("tragedy", **QUICK).budget.decisions, rel=0.1)


def test_a_damaged_timing_is_made_again_by_real_training(untimed, monkeypatch):
    game = find_game("tragedy")
    monkeypatch.setattr(machine, "_DECISIONS", 10)
    machine._remembered(game, 1)
    (file,) = untimed.iterdir()
    file.write_text("-4")
    assert machine._remembered(game, 1) == float(file.read_text()) > 0


@pytest.mark.parametrize("given", ["fast", "0", "nan", "1e9"])
def test_a_bad_speed_is_refused(given, monkeypatch):
    monkeypatch.setenv(machine.VARIABLE, given)
    with pytest.raises(InputError, match=machine.VARIABLE):
        study("tragedy", **QUICK)


def test_a_box_that_needs_no_trial_is_attacked_for_longer():
    each = workload_for(Rates(1e7, 50), 10, 4, 3, 4)
    assert with_longer_attacks(each, PROBES + PROBLEMS, 3) == each
    gained = with_longer_attacks(each, 0, 3).exploiter_decisions - each.exploiter_decisions
    assert 3 * ALONE * gained == pytest.approx(0.27 * 1e7 * 10 / 4, rel=0.1)


@pytest.mark.parametrize("minutes", [0.3, 1, 2])
def test_a_run_that_is_too_short_says_at_once_how_long_will_do(minutes, monkeypatch):
    def advise(minutes):
        say_if_too_short(workload_for(Rates(7e6, 50), minutes, 4, 3, 4), minutes)

    said = []
    monkeypatch.setattr(machine.log, "info", said.append)
    advise(minutes)
    advise(int(said[0].rstrip(".").split()[-1]))
    assert len(said) == 1
