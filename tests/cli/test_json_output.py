import json
import subprocess
import sys

import pytest

NOISY = """
import os

class Noisy:
    def act(self, view):
        print("thinking")
        os.write(1, b"aloud\\n")
        return view["legal"][0]
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "words", [("balance", "--workers", "2"), ("compare", "--set", "private.limit=9", "--workers", "1")]
)
def test_whatever_a_bot_prints_stays_out_of_the_json(words, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    (tmp_path / "noisy.py").write_text(NOISY)
    flags = "--bots", "noisy:Noisy", "--players", "2", "--games", "6", "--seed", "1", "--json"
    command = [sys.executable, "-m", "commonground", words[0], "tragedy", *words[1:], *flags]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["version"] == 1
    assert "thinking" in done.stderr
    assert "aloud" in done.stderr
