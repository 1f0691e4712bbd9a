"""The one rule: a folder holds one run, and nothing else in it is replaced or deleted unasked."""

import errno
import json
import os
import resource
import subprocess
import sys
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import pytest
import tomlkit
import typer

from commonground.cli.app import ProgressBar, app
from commonground.envs import InputError
from commonground.evaluation import datasets
from commonground.evaluation.report import Page, report
from commonground.outputs import Output
from tests.cli.running import run

SAMPLES = Path(__file__).parent / "samples"
RANDOM = ("tragedy", "--bots", "random", "--games", 4)
TRAIN = ("train", "tragedy", "--decisions", 10, "--config", "tiny.toml")
VERBS = {
    "arena": ("arena", *RANDOM),
    "balance": ("balance", *RANDOM, "--players", 2),
    "beliefs": ("beliefs", "common-ground", "--games", 8),
    "bluff": ("bluff", *RANDOM, "--workers", 1),
    "compare": ("compare", *RANDOM, "--set", "players=2"),
    "dataset": ("dataset", *RANDOM),
    "exploit": ("exploit", *RANDOM, "--decisions", 10, "--start", "scratch", "--workers", 1),
    "playtests": ("playtests", *RANDOM, SAMPLES / "tragedy_record_v1.json"),
    "restrict": ("restrict", *RANDOM, "--forbid", "private"),
    "study": ("study", "tragedy", "--players", 2, "--minutes", 0.001, "--seeds", 2, "--workers", 1),
    "sweep": ("sweep", *RANDOM, "--vary", "players=2"),
    "tournament": ("tournament", "tragedy", "--bots", "random,counter", "--games", 4),
    "train": TRAIN,
    "train --seeds": (*TRAIN, "--seeds", 2, "--workers", 1),
    "tune": ("tune", *RANDOM, "--vary", "players=2", "--target", "score=max"),
    "yardstick": ("yardstick", *RANDOM),
}
MINE = {"notes.txt": b"1", "data/mine.parquet": b"2", "tensorboard/other/events.out.tfevents.1": b"3"}
OLD = {"report.json": b'{"format": "commonground-balance"}', "report.html": b"old", "games.csv": b"old"}
NEW = {
    "report.json": b'{"format": "commonground-bluff"}',
    "report.html": b"new",
    "failures/1-view.json": b"new",
}


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def held(folder, hidden=True):
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if hidden or not name.startswith(".")}


def publish(folder, overwrite=True):
    output = Output(folder, "bluff", overwrite)
    output.drafts |= NEW
    output.publish()


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Pages are left blank, since their charts are most of the time."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(report.Report, "__getattribute__", blank_page, raising=False)
    Path("tiny.toml").write_text(
        tomlkit.dumps({"evaluation_games": 0, "ppo": {"hidden": [2], "games_per_batch": 4}})
    )
    return tmp_path


def blank_page(self, name):
    return (lambda: Page("")) if name == "page" else object.__getattribute__(self, name)


def test_every_verb_with_an_out_can_be_told_to_overwrite():
    for verb, command in typer.main.get_command(app).commands.items():
        flags = {flag for each in command.params for flag in each.opts + each.secondary_opts}
        assert "--out" not in flags or "--overwrite" in flags or verb == "serve", verb


@pytest.mark.parametrize("verb", VERBS)
def test_a_verb_replaces_a_run_only_when_asked_and_is_replaced_without_a_trace(here, verb):
    out = put(here / "out", MINE | OLD)
    ran = run(*VERBS[verb], "--out", out)
    assert (ran.code, "a run of `balance`" in ran.err, held(out)) == (2, True, MINE | OLD)
    ran = run(*VERBS[verb], "--out", out, "--overwrite")
    assert ran.code == 0, ran.err
    assert not held(out).items() & OLD.items()
    with pytest.raises(InputError, match=f"a run of `{verb}`"):
        publish(out, overwrite=False)
    publish(out)
    assert held(out) == MINE | NEW


@pytest.mark.parametrize(
    ("verb", "name"), [("balance", "games.csv"), ("dataset", "README.md"), ("tune", "tuned.toml")]
)
def test_a_users_file_is_in_the_way_only_of_a_verb_that_writes_that_name(here, verb, name):
    out = put(here / "out", {name: b"mine"})
    assert f"--overwrite to delete {name}" in run(*VERBS[verb], "--out", out).err
    publish(out, overwrite=False)
    publish(out)
    assert held(out) == NEW | {name: b"mine"}


def test_a_run_that_arrives_during_the_work_is_kept(tmp_path):
    output = Output(tmp_path, "bluff")
    put(tmp_path, OLD)
    output.drafts |= NEW
    with pytest.raises(InputError, match="already holds"):
        output.publish()
    assert held(tmp_path) == OLD


def test_what_is_no_file_or_no_folder_is_refused(tmp_path):
    put(tmp_path, {"report.html/mine": b"1", "taken": b"2"})
    with pytest.raises(InputError, match="it is a folder"):
        publish(tmp_path)
    with pytest.raises(InputError, match="Cannot write to the folder"):
        Output(tmp_path / "taken" / "out", "bluff")
    assert held(tmp_path) == {"report.html/mine": b"1", "taken": b"2"}


def test_an_error_at_any_step_leaves_the_old_and_a_kill_never_a_mix(tmp_path, monkeypatch):
    replace = Path.replace

    for step in count():
        out, steps, at_the_kill = put(tmp_path / f"out{step}", MINE | OLD), count(), {}

        def failing(source, target, step=step, out=out, steps=steps, at_the_kill=at_the_kill):
            if next(steps) == step:
                at_the_kill |= held(out)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", failing)
            try:
                publish(out)
                break
            except InputError as error:
                assert "No space left" in str(error)  # noqa: PT017
        assert held(out) == MINE | OLD
        killed = put(tmp_path / f"killed{step}", at_the_kill)
        assert any(held(killed, hidden=False).items() <= (MINE | each).items() for each in (OLD, NEW))
        Output(killed, "bluff", overwrite=True)
        assert held(killed, hidden=False) in (MINE | OLD, MINE | NEW)
        publish(killed)
        assert held(killed) == MINE | NEW
    assert step > len(OLD) + len(NEW)


def test_a_stopped_dataset_leaves_the_old_one(here, monkeypatch):
    run(*VERBS["dataset"], "--out", "out")
    before = held(here / "out")
    monkeypatch.setattr(datasets, "_GAMES_A_FILE", 2)
    monkeypatch.setattr(ProgressBar, "__call__", Mock(side_effect=[None, KeyboardInterrupt]))
    assert run(*VERBS["dataset"], "--out", "out", "--overwrite").code != 0
    assert held(here / "out") == before


def test_a_minari_root_holds_a_dataset_for_each_game(here):
    words = ("--bots", "random", "--minari", "--out", "out", "--games")
    assert [run("dataset", game, *words, 2).code for game in ("tragedy", "common-ground", "tragedy")] == [
        0,
        0,
        2,
    ]
    assert run("dataset", "tragedy", *words, 1, "--overwrite").code == 0
    about = {path.parts[-4]: json.loads(path.read_text()) for path in here.rglob("data/metadata.json")}
    assert {game: each["total_episodes"] for game, each in about.items()} == {"tragedy": 1, "common_ground": 2}


def test_seeds_of_two_runs_never_share_a_folder(here):
    words = (*VERBS["train --seeds"], "--out", "out")
    run(*words)
    before = held(here / "out")
    assert "not among these seeds" in run(*words, "--seed", 5, "--resume").err
    assert "no bot 'nobody'" in run(*words, "--start-from", "nobody", "--overwrite").err
    assert "no such GPU" in run(*words, "--device", "cuda:99", "--overwrite").err
    assert held(here / "out") == before
    assert run(*words, "--seed", 5, "--start-from", "out/seed_1", "--overwrite").code == 0
    assert sorted(path.name for path in here.glob("out/seed_*")) == ["seed_5", "seed_6"]


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (("export", "tragedy", "--out", "out/a.onnx"), "a.onnx.json"),
        (("transcript", SAMPLES / "transcripts_v1.jsonl", "--out", "out/a.html"), "a.html"),
    ],
)
def test_a_single_file_is_replaced_only_when_asked(here, words, name):
    out = put(here / "out", {name: b"mine"})
    assert ("--overwrite" in run(*words).err, held(out)) == (True, {name: b"mine"})
    assert [run(*words, "--overwrite").code, run(*words).code] == [0, 0]
    assert held(out)[name] != b"mine"


@pytest.mark.parametrize(
    "words",
    [
        *(VERBS[verb] for verb in ("balance", "dataset", "sweep", "train")),
        ("dataset", "tragedy", "--games", 30, "--minari"),
    ],
)
def test_a_full_disk_is_a_plain_error_that_leaves_the_old_run(here, words, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a cut-off .pyc.
    out, limits = put(here / "out", OLD), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (60_000 if "--minari" in words else 200, limits[1]))
    try:
        ran = run(*words, "--seed", 1, "--out", out, "--overwrite")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (ran.code, ran.err.startswith("Error: Cannot write"), held(out)) == (2, True, OLD)


def test_a_workbook_is_replaced_only_when_asked(here):
    words, out = ("rules", "tragedy", "--xlsx", "out/box.xlsx"), put(here / "out", {"box.xlsx": b"mine"})
    assert ("--overwrite" in run(*words).err, held(out)) == (True, {"box.xlsx": b"mine"})
    assert (run(*words, "--overwrite").code, held(out)["box.xlsx"][:2]) == (0, b"PK")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a device that is always full.")
def test_a_full_disk_under_stdout_is_a_plain_error():
    with Path("/dev/full").open("w") as full:
        words = [sys.executable, "-m", "commonground", "rules", "tragedy", "--toml"]
        ran = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr) == (2, "Error: No space left on device.\n")
