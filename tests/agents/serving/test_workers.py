"""`serve --workers`: what has state exists once, whichever process a request reaches."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from itertools import count

import psutil
import pytest

from tests.agents.serving.positions import first_view

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="workers are forked")]
COUNTER = """
class Counter:
    moves = 0

    def act(self, view):
        self.moves += 1
        return view["legal"][self.moves % 2]
"""


def connection_to(process, port):
    """The first whose other end that process holds."""
    for _ in range(500):
        connection = HTTPConnection("127.0.0.1", port, timeout=60)
        ask(connection, "GET", "/v1/health")
        own = connection.sock.getsockname()
        if any(each.raddr == own for each in process.net_connections()):
            return connection
        connection.close()
    raise AssertionError("That process takes no connection.")


def ask(connection, method, path, body=None):
    connection.request(method, path, body and json.dumps(body), {"Content-Type": "application/json"})
    response = connection.getresponse()
    content = response.read()
    return response.status, json.loads(content) if content.startswith((b"{", b"[")) else content


def test_a_game_and_a_bot_with_state_are_the_same_through_either_process(tmp_path):
    (tmp_path / "counter.py").write_text(COUNTER)
    flags = ["--port", "0", "--workers", "2", "--bot", "counter=counter:Counter"]
    command = [sys.executable, "-m", "commonground", "serve", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=tmp_path) as running:
        try:
            address = next(line for line in running.stderr if line.startswith("Serving")).split()[2]
            first, port = psutil.Process(running.pid), int(address.rsplit(":")[-1])
            (second,) = first.children()
            with closing(connection_to(first, port)) as one, closing(connection_to(second, port)) as other:
                asked = {"game": "tragedy", "view": first_view("tragedy", "place"), "seed": 1}
                assert ask(one, "POST", "/v1/act", asked) == ask(other, "POST", "/v1/act", asked)
                moves = [ask(each, "POST", "/v1/act", asked | {"bot": "counter"}) for each in (one, other, one)]
                assert [told["action"] for _, told in moves] == ["common", "private", "common"]
                for path in ("/", "/static/main.js", "/tables/none", "/v1/act", "/lobby"):
                    assert ask(one, "GET", path) == ask(other, "GET", path)
                status, table = ask(other, "POST", "/tables", {"game": "tragedy"})
                assert (status, ask(other, "GET", f"/tables/{table['id']}/hint?seen=0")[0]) == (201, 409)
                for number in count():
                    if table["ending"]:
                        break
                    path = f"/tables/{table['id']}/moves"
                    _, table = ask((one, other)[number % 2], "POST", path, {"action": "common"})
                assert ask(other, "DELETE", f"/tables/{table['id']}") == (204, b"")
            assert (number, len(list(tmp_path.glob("games/*.json")))) == (7, 1)
            running.send_signal(signal.SIGKILL)
            assert running.stderr.read() == ""  # It ends only when the worker has gone too.
        finally:
            running.terminate()
