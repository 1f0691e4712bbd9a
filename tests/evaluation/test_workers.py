"""Work gives the same results in this process, on local processes and on a Dask cluster that loses a worker."""

import os
import signal
import socket
import subprocess
import sys

import dask
import pytest
from distributed import Client, LocalCluster

from commonground.agents import Lineup
from commonground.envs.core.errors import InputError
from commonground.envs.registry import find_game
from commonground.evaluation.core import workers
from commonground.evaluation.core.workers import worker_pool
from commonground.evaluation.study import study
from commonground.evaluation.what_if import compare, sweep
from tests.agents.untrained import untrained

TABLE = find_game("tragedy").table()
LINEUPS = [Lineup("tragedy", "random")]
OWN_BOT = "class Last:\n    def act(self, view):\n        return view['legal'][-1]\n"
KILLED_SCRIPT = """
import os, signal
from commonground.envs.registry import find_game
from commonground.evaluation.core.workers import worker_pool
with worker_pool(find_game("tragedy").table(), [], workers=2) as executor:
    print(executor.submit(os.getpid).result() != os.getpid(), flush=True)
    os.kill(os.getpid(), signal.SIGKILL)
"""
UNGUARDED_SCRIPT = """
from commonground.evaluation.what_if import compare
print("started")
one, two = (
    compare("tragedy", changes={"players": 3}, bots="own_bot:Last", games=12, seed=1, workers=count)
    for count in (1, 2)
)
print(one == two, one["frozen"]["common_use"]["a"]["value"])
"""


@pytest.mark.parametrize("choice", [{"workers": 1}, {"games": 100}])
def test_one_worker_or_few_games_start_no_process(choice):
    with worker_pool(TABLE, LINEUPS, **choice) as executor:
        assert executor.submit(os.getpid).result() == os.getpid()


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"workers": 0}, "workers is 1 to"),
        ({"workers": 2, "scheduler": "127.0.0.1:1"}, "not both"),
        ({"scheduler": " "}, "takes an address"),
    ],
)
def test_bad_choices_are_refused(choice, message):
    with pytest.raises(InputError, match=message), worker_pool(TABLE, LINEUPS, **choice):
        pass


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswering:
        unanswering.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswering.getsockname()[1]}"
        with pytest.raises(InputError, match=address), worker_pool(TABLE, LINEUPS, scheduler=address):
            pass


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_may_seat_a_bot_from_its_folder(tmp_path):
    (tmp_path / "own_bot.py").write_text(OWN_BOT)
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    ran = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert ran.stdout == "started\nTrue 1.0\n", ran.stderr


@pytest.mark.slow
def test_workers_end_when_their_parent_is_killed():
    # The workers share the script's stdout, which reaches its end only when all of them are gone.
    ran = subprocess.run([sys.executable, "-c", KILLED_SCRIPT], capture_output=True, timeout=120, check=False)
    assert (ran.returncode, ran.stdout) == (-signal.SIGKILL, b"True\n")


@pytest.fixture(scope="module")
def cluster():
    settings = {"n_workers": 2, "threads_per_worker": 2, "host": "127.0.0.1", "scheduler_port": 0}
    # Even without a dashboard the scheduler serves a few pages, so they get a free local port.
    with (
        dask.config.set({"distributed.worker.profile.enabled": False}),
        LocalCluster(
            **settings, dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False}
        ) as local,
    ):
        yield local


@pytest.mark.slow
class TestOnACluster:
    def test_a_study_is_the_same_there(self, cluster):
        settings = {"minutes": 0.005, "seeds": 2, "seed": 1, "players": 2}
        there = study("tragedy", scheduler=cluster.scheduler_address, **settings)
        assert there == study("tragedy", workers=1, **settings)

    def test_a_bot_from_the_current_folder_is_sent_along(self, cluster, tmp_path, monkeypatch):
        (tmp_path / "travelling_bot.py").write_text(OWN_BOT)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "path", list(sys.path))
        effort = {"changes": {"players": 3}, "bots": "travelling_bot:Last", "games": 12, "seed": 1}
        assert compare("tragedy", scheduler=cluster.scheduler_address, **effort) == compare("tragedy", **effort)

    def test_a_worker_killed_midway_changes_nothing(self, cluster):
        effort = {"bots": untrained("tragedy"), "games": 60, "decisions": 3000, "repeats": 3, "seed": 4}
        grid, killed = {"common.game_limit": "40..70:10"}, []

        def kill_a_busy_worker(done, total):
            if done and not killed:
                busy = next(worker for worker, jobs in client.processing().items() if jobs)
                killed.append(pids[busy])
                os.kill(pids[busy], signal.SIGKILL)

        for nanny in cluster.workers.values():
            nanny.close_gracefully()  # It then starts no other worker in the place of a dead one.
        with Client(cluster, set_as_default=False) as client:
            pids = client.run(os.getpid)
            there = sweep(
                "tragedy", grid, scheduler=cluster.scheduler_address, progress=kill_a_busy_worker, **effort
            )
            assert killed[0] not in client.run(os.getpid).values()
        assert there == sweep("tragedy", grid, workers=1, **effort)
