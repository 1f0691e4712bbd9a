import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from commonground.envs import InputError, registry

SOURCE = Path(__file__).with_name("third_game")


@pytest.mark.slow
def test_a_game_in_another_package_gets_every_general_verb(tmp_path):
    source = shutil.copytree(SOURCE, tmp_path / "source")
    pip = sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation"
    subprocess.run([*pip, "--target", tmp_path / "site", source], check=True)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", SOURCE / "verbs.py"],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("reference", ["no_such_package:GAME", "os:sep"])
def test_a_broken_plug_in_is_named_and_leaves_the_other_games_working(reference, monkeypatch):
    monkeypatch.setattr(registry, "_installed", lambda: {"broken": reference})
    with pytest.raises(InputError, match=reference):
        registry.find_game("broken")
    with pytest.warns(UserWarning, match="broken"):
        assert [game.name for game in registry.all_games()] == ["common-ground", "tragedy"]
