import json
import shlex
import socket
import subprocess
import sys

import httpx
import pytest

from commonground.agents import Lineup, play_games
from commonground.agents.serving.answers import MAX_QUESTION_BYTES
from commonground.envs.registry import find_game
from tests.agents.serving.positions import GAMES, decisions, first_view
from tests.cli.running import run

COMMAND = [sys.executable, "-m", "commonground"]


def answers(*words, stdin):
    ran = run("bot", *words, stdin=stdin)
    assert ran.code == 0, ran.err
    return [json.loads(line) for line in ran.out.splitlines()]


@pytest.mark.parametrize("game", GAMES)
def test_each_view_gets_a_line_and_a_seed_repeats_them(game):
    views = decisions(game)[:20]
    lines = "\n".join(map(json.dumps, views))
    told = answers(game, "--seed", 3, stdin=lines)
    assert all(each["action"] in view["legal"] for each, view in zip(told, views, strict=True))
    assert answers(game, "--seed", 3, stdin="\ufeff" + lines.replace("\n", " \r\n\r\n")) == told


def test_a_bad_line_gets_an_error_and_the_next_is_answered():
    view = first_view("tragedy", "place")
    request = {"game": "tragedy", "bot": "champion", "view": view, "temperature": 0}
    lines = ["{", "7", "x" * 3 * MAX_QUESTION_BYTES, json.dumps(view | {"round": 0}), json.dumps(request)]
    *errors, told = answers("tragedy", stdin="\n".join(lines))
    for error, said in zip(errors, ["not JSON", "view", "limit", "view: round"], strict=True):
        assert said in error["error"]
    assert told["probabilities"][told["action"]] == 1


def test_a_bad_flag_is_refused_before_any_line():
    assert run("bot", "tragedy", "--temperature", -1).code == 2


@pytest.mark.slow
def test_the_command_can_itself_be_seated():
    bot = f"exec@120:{shlex.join(COMMAND)} bot tragedy --bot random"
    played = play_games(find_game("tragedy").table(), Lineup("tragedy", bot), 3, seed=0)
    assert (played.failures, len(played.games)) == ([], 3)


@pytest.mark.slow
def test_serve_listens_on_loopback(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True, cwd=tmp_path
    ) as server:
        try:
            address = next(line for line in server.stderr if line.startswith("Serving")).split()[2]
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                view = first_view("tragedy", "place")
                assert (
                    client.post("/v1/act", json={"game": "tragedy", "view": view}).json()["action"]
                    in view["legal"]
                )
                assert "main.js" in client.get("/").text
        finally:
            server.terminate()


def test_a_port_in_use_is_a_plain_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = run("serve", "--port", taken.getsockname()[1])
    assert (ran.code, "Cannot listen" in ran.err) == (2, True)
