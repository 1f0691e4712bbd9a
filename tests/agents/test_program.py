import gc
import pickle
import shlex
import shutil
import subprocess
import sys

import psutil
import pytest

from commonground.agents import Lineup, load_bot, play_games, program
from commonground.envs import InputError
from commonground.envs.registry import find_game
from tests.agents.serving.positions import EXAMPLES, GAMES, first_view

ANSWER = """echo '{"action": "common"}'"""


def shell(script, seconds=5):
    return f"exec@{seconds}:sh -c {shlex.quote(script)}"


def match(bot, games=4):
    return play_games(find_game("tragedy").table(players=2), Lineup("tragedy", bot), games, seed=0)


def assert_ended(pids):
    assert pids
    for pid in pids:
        # Once killed, an orphan is reaped by init, or stays a zombie in a container without one.
        for _ in range(200):
            try:
                if psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE:
                    break
                psutil.Process(int(pid)).wait(0.05)
            except psutil.NoSuchProcess:
                break
            except psutil.TimeoutExpired:
                continue
        else:
            pytest.fail(f"process {pid} is still running")


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize("game", GAMES)
def test_the_example_program_plays_whole_games(game):
    bot = f"exec:node {shlex.quote(str(EXAMPLES / 'stdio/thrifty.mjs'))}"
    played = play_games(find_game(game).table(talk=True), Lineup(game, bot), 2, seed=0)
    assert (played.failures, len(played.games)) == ([], 2)


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("exit 3", "exited with status 3"),
        ("exec sleep 60", "no answer within"),
        ("while read _; do echo thinking; done", "not one JSON object"),
        ("exec cat /dev/zero", "more than 1,000,000 bytes"),
        ("""while read _; do echo '{"error": "no idea"}'; done""", "no idea"),
        ("""while read _; do echo '{"action": "resign"}'; done""", "not a legal move"),
    ],
)
def test_a_failure_is_noted_and_ends_only_its_game(script, said, monkeypatch):
    monkeypatch.setattr(program, "SECONDS_TO_START", 0)
    failures = match(shell(script, 0.1 if "sleep" in script else 20), games=5).failures
    assert len(failures) == 5
    assert all(said in failure.reason for failure in failures)


def test_a_late_answer_is_never_taken_for_the_next_and_the_program_is_started_again(tmp_path):
    slow_once = f"""[ -e {tmp_path}/was ] || {{ read _; {ANSWER}; touch {tmp_path}/was; read _; sleep 60; }}"""
    played = match(shell(f"{slow_once}; while read _; do {ANSWER}; done", seconds=2))
    assert (len(played.games), ["within 2 s" in failure.reason for failure in played.failures]) == (3, [True])


def test_a_program_that_keeps_failing_is_not_started_for_ever(tmp_path):
    assert len(match(shell(f"echo >> {tmp_path}/starts"), games=20).failures) == 20
    assert (tmp_path / "starts").read_text() == "\n" * 3


def test_blank_lines_and_windows_line_ends_are_accepted_and_the_seed_is_passed():
    script = r"""read _; printf '\r\n{"action": "%s"}\r\n' "$COMMONGROUND_SEED" """
    bot = pickle.loads(pickle.dumps(load_bot("tragedy", shell(script), seed=41)))
    assert bot.act(first_view("tragedy", "place")) == "41"


def stubborn(tmp_path):
    """It has a child of its own, and ignores the end of its input."""
    return shell(f"sleep 60 & echo $$ $! > {tmp_path}/pids; while read _; do {ANSWER}; done; sleep 60")


def test_no_process_outlives_its_match(tmp_path):
    gc.disable()
    try:
        assert not match(stubborn(tmp_path), games=1).failures
        assert_ended((tmp_path / "pids").read_text().split())
    finally:
        gc.enable()


@pytest.mark.slow
def test_no_process_outlives_ours_when_it_is_killed(tmp_path):
    code = (
        "import os, sys; from commonground.agents.program import program_named;"
        "held = program_named(sys.argv[1], None); held.act({}); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code, stubborn(tmp_path)]).returncode == -9
    assert_ended((tmp_path / "pids").read_text().split())


@pytest.mark.parametrize(
    "name", ["exec:", "exec:no-such-program", "exec@0:sh", "exec@nan:sh", "exec@x:sh", "exec:sh '"]
)
def test_a_command_that_cannot_work_is_refused_before_any_game(name):
    with pytest.raises(InputError, match="exec"):
        load_bot("tragedy", name)
