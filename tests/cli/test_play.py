import json
import os
import shutil

import pytest

from commonground.agents.botfile import save_bot
from commonground.cli.play import moves_meant
from commonground.envs import replay
from tests.agents.serving.positions import GAMES, SAMPLES
from tests.agents.untrained import untrained
from tests.cli.running import run

FIRST_MOVES = "1\n" * 400


def golden(game):
    return SAMPLES / f"{game.replace('-', '_')}_record_v1.json"


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_game_is_played_and_saved(game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = run("play", game, "--seed", 1, "--seat", 2, stdin="hint\nmoves\nresign\n" + FIRST_MOVES)
    (file,) = (tmp_path / "games").iterdir()
    env = replay(file)
    assert (ran.code, file.name in ran.err, env.record()["seed"]) == (0, True, 1)
    assert all(said in ran.out for said in ("The bot would play", "'resign' is not a legal move"))
    printed, seen = iter(ran.out.splitlines()), env.history("player_2")
    assert all(line in printed for line in seen)
    assert not (set(env.history(None)) - set(seen)) & set(ran.out.splitlines())
    assert ("Whom each bot took for the Baron" in ran.out) == (game == "common-ground")


def test_a_game_left_half_way_goes_on_as_it_would_have(tmp_path):
    whole, broken = tmp_path / "whole.json", tmp_path / "broken.json"
    run("play", "tragedy", "--talk", "--seed", 4, "--out", whole, stdin=FIRST_MOVES)
    assert "--resume" in run("play", "tragedy", "--talk", "--seed", 4, "--out", broken, stdin="1\n1\n1\n").err
    assert json.loads(broken.read_text())["result"] is None
    run("play", "tragedy", "--resume", broken, stdin=FIRST_MOVES)
    assert broken.read_text() == whole.read_text()


@pytest.mark.skipif(os.name != "posix", reason="Modes are POSIX's.")
def test_only_its_owner_can_read_a_record_until_the_game_ends(tmp_path):
    record, usual = tmp_path / "game.json", tmp_path / "usual"
    usual.touch()
    run("play", "tragedy", "--bots", "random", "--out", record, stdin="1\n")
    assert record.stat().st_mode & 0o077 == 0
    run("play", "tragedy", "--resume", record, stdin=FIRST_MOVES)
    assert record.stat().st_mode == usual.stat().st_mode


def test_a_resumed_game_keeps_its_seat_and_bots_from_any_folder(tmp_path, monkeypatch):
    bot, whole, broken = untrained(), tmp_path / "whole.json", tmp_path / "broken.json"
    save_bot(tmp_path / "mine.safetensors", bot.network, bot.info)
    monkeypatch.chdir(tmp_path)
    words = (
        "play",
        "common-ground",
        "--seed",
        4,
        "--seat",
        2,
        "--bots",
        "mine.safetensors",
        "--baron",
        "overt",
    )
    run(*words, "--out", whole, stdin=FIRST_MOVES)
    run(*words, "--out", broken, stdin="1\n1\n")
    monkeypatch.chdir(tmp_path.parent)
    assert "Your seat" in run("play", "common-ground", "--resume", broken, "--seat", 0).err
    ran = run("play", "common-ground", "--resume", broken, stdin=FIRST_MOVES)
    assert "You are player_2" in ran.out
    assert "You are player_0" not in ran.out
    assert broken.read_text() == whole.read_text()


def test_a_record_of_version_1_goes_on_once_its_seat_is_given(tmp_path):
    replay(golden("tragedy"), 5).save(file := tmp_path / "g.json")
    ran = run("play", "tragedy", "--resume", file)
    assert (ran.code, ran.out, "--seat" in ran.err) == (2, "", True)
    assert run("play", "tragedy", "--resume", file, "--seat", 1, "--bots", "random").code == 0
    assert json.loads(file.read_text())["sitting"] == {"seat": 1, "bots": {"farmer": "random"}}


def test_a_record_of_version_2_goes_on_but_never_runs_code_that_it_names(tmp_path):
    text, file = (SAMPLES / "tragedy_record_v2.json").read_text(), tmp_path / "g.json"
    file.write_text(text.replace('"counter"', '"tests.agents.stand_ins:Anything"'))
    assert "name it with --bots" in run("play", "tragedy", "--resume", file).err
    file.write_text(text)
    assert "player_1 (you)" in run("play", "tragedy", "--resume", file, stdin=FIRST_MOVES).out
    assert replay(file).record()["result"]


def test_a_record_is_replaced_only_when_asked(tmp_path):
    file, other = (shutil.copy(golden("tragedy"), tmp_path / name) for name in ("g.json", "other.json"))
    assert "--overwrite" in run("play", "tragedy", "--out", file).err
    assert "--overwrite" in run("play", "tragedy", "--resume", other, "--seat", 0, "--out", file).err
    assert run("play", "tragedy", "--resume", file, "--seat", 0).code == 0
    assert file.read_bytes() == golden("tragedy").read_bytes()
    assert run("play", "tragedy", "--out", file, "--overwrite").code == 0
    assert json.loads(file.read_text())["result"] is None


def test_a_role_can_be_asked_for(tmp_path):
    ran = run("play", "common-ground", "--role", "Baron", "--bots", "random", "--out", tmp_path / "g.json")
    assert "You are player_0, the Baron" in ran.out


@pytest.mark.parametrize("words", [["--seat", 4], ["--role", "baron"], ["--resume", golden("common-ground")]])
def test_a_game_that_cannot_be_set_saves_nothing(words, tmp_path):
    assert run("play", "tragedy", "--out", tmp_path / "g.json", *words).code == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2", [1]),
        ("0", []),
        ("9", []),
        ("b sol d", [1]),
        ("build solar-farm rim", [2]),
        ("b sol", [1, 2]),
        ("claim 1", [3]),
        ("_", []),
    ],
)
def test_moves_are_typed_by_number_name_or_abbreviation(typed, meant):
    legal = ["pass", "build solar_farm delta", "build solar_farm rim", "claim 1", "claim 10"]
    assert moves_meant(typed, legal) == [legal[index] for index in meant]


@pytest.mark.parametrize("game", GAMES)
def test_a_golden_record_replays_from_a_seats_view(game):
    env = replay(golden(game), 5)
    shown = run("replay", game, golden(game), "--seat", 1, "--move", 5, "--json").json()
    assert shown == {"moves": 5, "history": env.history("player_1"), "views": [env.view("player_1")]}
    secret = next(line for line in env.history("player_0") if line not in env.history("player_1"))
    assert secret in run("replay", golden(game)).out
    assert secret not in run("replay", golden(game), "--seat", 1, "--move", 5).out


def test_stepping_goes_forward_back_and_to_another_seat():
    file = golden("tragedy")
    ran = run("replay", file, "--step", "--seat", 0, stdin="\n\nback\nnonsense\n6\nseat 1\nend\n\n")
    last = len(replay(file).record()["moves"])
    prompts = [line.split()[1] for line in ran.out.splitlines() if line.startswith("move ")]
    assert prompts == [*"0121166", str(last)]
    assert replay(file, 6, "ansi").render("player_1") in ran.out


def test_a_record_that_no_longer_fits_names_the_move(tmp_path):
    record = json.loads(golden("common-ground").read_text())
    record["moves"][9] = "reveal"
    (tmp_path / "g.json").write_text(json.dumps(record))
    ran = run("replay", tmp_path / "g.json")
    assert (ran.code, "at move 10" in ran.err) == (2, True)
    assert run("replay", tmp_path / "g.json", "--move", 9).code == 0


@pytest.mark.parametrize("words", [["common-ground"], ["--seat", 6], ["--move", 9999], ["--move", -1]])
def test_what_is_not_in_the_record_is_refused(words):
    assert run("replay", *words, golden("tragedy")).code == 2
