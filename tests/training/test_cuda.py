"""These run only where torch sees a GPU."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from commonground.agents import Lineup, load_bot, play_games
from commonground.envs import find_game
from commonground.training import fine_tune, train
from commonground.training.recurrent import Gru
from tests.training.quick import quick

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
GAME, CUDA = find_game("common-ground"), {"device": "cuda"}


@pytest.mark.parametrize("network", [None, Gru])
def test_an_update_takes_the_step_that_it_takes_on_the_cpu(network, monkeypatch):
    monkeypatch.setattr("commonground.training.ppo.hidden_dtype", lambda device: torch.float32)
    start = quick(10, network=network).bot

    def step(device):
        after = quick(10, start_from=start, config={"device": device}).model
        assert after.device.type == device
        before = start.network.weights
        return np.concatenate([(each - before[name]).ravel() for name, each in after.policy.weights().items()])

    assert np.corrcoef(step("cpu"), step("cuda"))[0, 1] > 0.99


@pytest.mark.parametrize(("first", "then"), [("cuda", "cpu"), ("cpu", "cuda"), ("cuda", "cuda:0")])
@pytest.mark.parametrize("network", [None, Gru])
def test_a_run_goes_on_with_another_device(first, then, network, tmp_path):
    quick(1500, out=tmp_path, network=network, config={"device": first, "league": {"snapshot_share": 0.5}})
    run = train(GAME, 3000, out=tmp_path, resume=True, config={"device": then})
    assert run.model.num_timesteps >= 3000
    assert not play_games(GAME.table(), Lineup(GAME, run.bot), 4, 0).failures


def test_the_rival_and_drawn_boxes_train_and_the_panel_fine_tunes(tmp_path):
    recipe = {"drawn_boxes": 0.5, "aids": {"until": 0.2}, "league": {"rival_share": 0.5}}
    run = quick(4000, out=tmp_path, config=recipe | CUDA)
    assert run.model.policy.optimizer.state[run.model.policy.towers[-1][0].weight]
    assert not play_games(GAME.table(), Lineup(GAME, load_bot(GAME, tmp_path)), 4, 0).failures
    assert fine_tune(GAME.table(), "champion", 2000, 0, config=CUDA).info.config["device"] == "cuda"


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_saved_model_predicts_and_learns_on(device, tmp_path):
    quick(config=CUDA).model.save(tmp_path / "model")
    env = gymnasium.make("commonground/CommonGround-v0", bots="random")
    loaded = MaskablePPO.load(tmp_path / "model", env, device, n_steps=16, batch_size=16)
    seen, masks = env.reset(seed=1)[0], env.get_wrapper_attr("action_masks")()
    assert masks[loaded.predict(seen, action_masks=masks)[0]]
    assert loaded.learn(16).num_timesteps == 16
