import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import tomlkit
from stable_baselines3.common.callbacks import BaseCallback
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from commonground.agents import load_bot
from commonground.envs import InputError
from commonground.evaluation.scoring.exploitability import stored_exploitability
from commonground.training import train
from commonground.training.checkpointing import read_checkpoint
from tests.cli.running import run as command
from tests.training.quick import SAMPLES, TINY, Remembering, quick, same_weights

OFTEN = {"checkpoint_every": 1000, "league": {"snapshot_share": 0.5}}


class StopAfter(BaseCallback):
    def __init__(self, batches, interrupt):
        super().__init__()
        self.batches, self.interrupt = batches, interrupt

    def _on_step(self):
        if self.n_calls == self.batches and self.interrupt:
            raise KeyboardInterrupt
        return self.n_calls < self.batches


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return quick(4000, out=tmp_path_factory.mktemp("whole"), config={**OFTEN, "evaluation_games": 8})


def test_the_same_seed_gives_the_same_run_and_another_does_not(whole):
    assert same_weights(whole.bot, quick(4000, config=OFTEN).bot)
    assert not same_weights(whole.bot, quick(4000, seed=4, config=OFTEN).bot)


def test_an_interrupted_run_resumes_to_the_same_weights(whole, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        quick(4000, out=tmp_path, config=OFTEN, callback=StopAfter(5, interrupt=True))
    assert 1000 <= read_checkpoint(tmp_path / "checkpoint.safetensors").info.decisions < 4000
    resumed = train("common-ground", out=tmp_path, resume=True)
    assert same_weights(resumed.bot, whole.bot)
    assert resumed.curve == whole.curve


def test_a_run_that_a_callback_stopped_resumes_to_the_same_weights(whole, tmp_path):
    quick(4000, out=tmp_path, config=OFTEN, callback=StopAfter(2, interrupt=False))
    assert same_weights(quick(4000, out=tmp_path, config=OFTEN, resume=True).bot, whole.bot)


@pytest.mark.slow
def test_a_killed_process_leaves_a_checkpoint_to_resume(tmp_path):
    (tmp_path / "tiny.toml").write_text(tomlkit.dumps({**TINY, "checkpoint_every": 1}))
    words = ["train", "common-ground", "--config", tmp_path / "tiny.toml", "--out", tmp_path / "run"]
    with subprocess.Popen(
        [sys.executable, "-m", "commonground", *words, "--decisions", "100000000"]
    ) as process:
        while process.poll() is None and not (tmp_path / "run" / "baron.safetensors").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGKILL)
    reached = read_checkpoint(tmp_path / "run" / "checkpoint.safetensors").info.decisions
    assert reached > 0
    assert command(*words, "--resume", "--decisions", reached + 1, "--json").json()["decisions"] > reached


def test_a_run_is_never_overwritten_unasked(whole, tmp_path):
    folder = shutil.copytree(whole.folder, tmp_path / "run")
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"--resume.*--overwrite"):
        quick(out=folder)
    with pytest.raises(InputError, match="another seed"):
        train("common-ground", seed=99, out=folder, resume=True)
    with pytest.raises(InputError, match="no bot 'nobody'"):
        quick(out=folder, overwrite=True, frozen={"baron": "nobody"})
    assert same_weights(train("common-ground", out=folder, resume=True).bot, whole.bot)
    assert same_weights(load_bot("common-ground", folder), whole.bot)
    replaced = quick(out=folder, overwrite=True, frozen={"baron": "random"})
    assert not (folder / "baron.safetensors").exists()
    assert same_weights(load_bot("common-ground", folder).bots[0], replaced.bot)
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_run_keeps_the_users_config_and_other_logs(tmp_path):
    mine = {"config.toml": "# Mine.\n" + tomlkit.dumps(TINY), "tensorboard/other/events.out.tfevents.1": "log"}
    (tmp_path / "tensorboard" / "other").mkdir(parents=True)
    for name, text in mine.items():
        (tmp_path / name).write_text(text)
    for decisions, again in ((10, {}), (2000, {"resume": True}), (20, {"overwrite": True})):
        train("common-ground", decisions, 1, tmp_path, config=tmp_path / "config.toml", **again)
        assert {name: (tmp_path / name).read_text() for name in mine} == mine
        assert tomlkit.loads((tmp_path / "config.used.toml").read_text())["decisions"] == decisions
    assert len(list(tmp_path.glob("tensorboard/events*"))) == 1


def test_a_runs_own_config_follows_it_until_the_user_edits_it(tmp_path):
    config = tmp_path / "config.toml"
    for decisions, again in ((10, {}), (20, {"overwrite": True}), (2000, {"resume": True})):
        quick(decisions, out=tmp_path, **again)
        assert tomlkit.loads(config.read_text())["decisions"] == decisions
    config.write_text(edited := config.read_text().replace("decisions = 2000", "decisions = 4_000"))
    train("common-ground", out=tmp_path, config=config, resume=True)
    assert config.read_text() == edited


def test_an_overwrite_that_stops_before_its_first_checkpoint_leaves_the_old_run(whole, tmp_path):
    folder = shutil.copytree(whole.folder, tmp_path / "run")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    with pytest.raises(KeyboardInterrupt):
        quick(seed=9, out=folder, overwrite=True, callback=StopAfter(1, interrupt=True))
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


def test_the_saved_config_repeats_the_run(whole):
    assert same_weights(train("common-ground", config=whole.folder / "config.toml").bot, whole.bot)


def test_tensorboard_shows_outcomes_entropy_the_dial_and_fixed_bots(whole):
    tags = EventAccumulator(str(whole.folder / "tensorboard")).Reload().Tags()["scalars"]
    wanted = {"games/outcome_table", "games/final_ppm", "train/entropy_loss", "against_fixed_bots/wins_citizen"}
    assert wanted <= set(tags)


def test_training_can_start_from_a_bots_weights(whole):
    still = quick(10, start_from=whole.folder, config={"ppo": {"learning_rate": 0, "hidden": [8]}})
    assert same_weights(still.bot, whole.bot)


def test_a_config_as_windows_saves_it_reads_the_same(tmp_path):
    text = tomlkit.dumps({"ruleset": "rules.toml", **TINY}).replace("games_per_batch", "Games-Per-Batch")
    (tmp_path / "config.toml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    (tmp_path / "rules.toml").write_text("[vote]\nlegacy = 5\n")
    config = train("common-ground", 10, 1, config=tmp_path / "config.toml").config
    assert (config.ppo.games_per_batch, config.ruleset) == (6, {"vote": {"legacy": 5}})


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("[ppo]\nentropyy = 1", [], "Did you mean 'entropy'"),
        ("[ppo]\nminibatch = 1", [], "ppo.minibatch"),
        ('game = "tragedy"', [], "is for tragedy"),
        ("[options]\nplayers = 9", [], "players"),
        ("", ["--decisions", 0], "decisions"),
        ("", ["--citizens", "random", "--baron", "random"], "nothing to learn"),
        ("", ["--citizens", "random", "--no-baron-option"], "no baron to train"),
        ("", ["--start-from", "random"], "only from a trained bot"),
        ("", ["--device", "cuda:99"], "no such GPU"),
    ],
)
def test_a_wrong_config_is_refused_by_name_and_leaves_no_run(tmp_path, text, flags, message):
    (tmp_path / "config.toml").write_text(text)
    ran = command(
        "train", "common-ground", "--config", tmp_path / "config.toml", "--out", tmp_path / "run", *flags
    )
    assert ran.code == 2
    assert message in ran.err
    assert not list(tmp_path.glob("run/*.safetensors"))


@pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")
def test_a_stored_run_of_format_1_opens_and_resumes(tmp_path):
    folder = shutil.copytree(SAMPLES / "run_v1", tmp_path / "run")
    stored = load_bot("common-ground", folder)
    assert same_weights(train("common-ground", out=folder, resume=True).bot, stored)
    assert (folder / "baron.safetensors").read_bytes() == (SAMPLES / "run_v1/baron.safetensors").read_bytes()
    (folder / "baron.safetensors").unlink()  # As after a kill.
    train("common-ground", out=folder, resume=True)
    assert (folder / "baron.safetensors").exists()
    assert train("common-ground", 10, config=folder / "config.toml").config.ppo.hidden == [2]
    further = train("common-ground", stored.info.decisions + 1, out=folder, resume=True)
    assert further.bot.info.decisions > stored.info.decisions
    assert further.bot.info.ruleset_hash == stored.info.ruleset_hash


@pytest.mark.parametrize(("sample", "version"), [("run_v2", 2), ("run_v3", 3), ("run_v4", 2)])
def test_a_stored_run_of_a_later_format_gives_the_same_outputs_and_resumes(tmp_path, sample, version):
    folder = shutil.copytree(SAMPLES / sample, tmp_path / "run")
    bot = load_bot("common-ground", folder / "citizen.safetensors", network=Remembering)
    assert bot.info.version == version
    outputs = bot.network.outputs(np.repeat(np.int8([[0], [1]]), bot.game.layout.size, axis=1))[:, :3].ravel()
    assert outputs == pytest.approx(json.loads((folder / "expected.json").read_text()), abs=1e-6)
    further = train("common-ground", bot.info.decisions + 1, out=folder, resume=True)
    assert further.bot.info.decisions > bot.info.decisions
    if sample == "run_v2":
        assert stored_exploitability(bot.game.table(), bot)["roles"]["baron"]["stopped"] == "budget"
