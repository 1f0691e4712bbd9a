import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common import callbacks
from torch import nn

from commonground.agents import Lineup, load_bot, play_games
from commonground.envs import InputError, find_game
from commonground.training import OneSeatVecEnv, fine_tune
from commonground.training.recurrent import Gru
from tests.cli.running import run
from tests.training.quick import quick, same_weights

GAME = find_game("common-ground")


def small(size):
    return nn.Sequential(nn.Linear(size, 8), nn.LayerNorm(8), nn.Tanh())


class StopSoon(callbacks.BaseCallback):
    def _on_step(self):
        return self.n_calls < 2


@pytest.mark.parametrize("network", [small, Gru])
def test_it_trains_with_league_and_aids_resumes_exactly_and_plays(network, tmp_path):
    config = {"league": {"snapshot_share": 0.5}}
    whole = quick(2500, config=config, network=network)
    quick(2500, out=tmp_path, config=config, network=network, callback=StopSoon())
    resumed = quick(2500, out=tmp_path, config=config, resume=True)
    assert resumed.model.self_play.league.snapshots
    assert same_weights(whole.bot, resumed.bot)
    assert not same_weights(whole.bot, quick(10, config=config, network=network).bot)
    bot = load_bot(GAME, f"{tmp_path}#{network.__module__}:{network.__name__}")
    assert same_weights(bot, whole.bot)
    assert not play_games(GAME.table(), Lineup(GAME, bot), 4, 0).failures
    assert fine_tune(GAME.table(), bot, 10, 0).network.factory is network


def test_a_file_never_runs_the_code_that_it_names(tmp_path):
    quick(10, out=tmp_path, config={"network": f"{__name__}:small"})
    assert f"#{__name__}:small" in run("balance", "common-ground", "--bots", tmp_path).err


def test_the_update_unrolls_each_seat_s_memory_just_as_the_games_did():
    model = quick(1500, network=Gru).model
    batch, buffer = model.self_play.play(model.policy.to_network(), 1.0), model.rollout_buffer
    buffer.fill(batch, 0)
    rows = 0
    for minibatch in buffer.get(200):
        values, log_chances, _ = model.policy.evaluate_actions(
            minibatch.observations, minibatch.actions, minibatch.action_masks
        )
        assert torch.allclose(values.flatten(), minibatch.old_values, atol=1e-5)
        assert torch.allclose(log_chances, minibatch.old_log_prob, atol=1e-5)
        forgetful = model.policy.predict_values(torch.tensor(minibatch.observations.observations)).flatten()
        assert not torch.allclose(forgetful, minibatch.old_values, atol=1e-5)
        rows += len(values)
    assert rows == len(batch.towers) + 3 * batch.towers.sum()  # The Baron's are passed over four times.


@pytest.mark.parametrize("network", [lambda size: nn.Linear(3, 3), lambda: None, "no_such_module:net"])
def test_a_bad_network_is_refused_in_a_sentence(network):
    with pytest.raises(InputError, match=r"factory|no_such_module"):
        quick(10, network=network)


def test_the_model_takes_scaled_observations_and_its_saved_copy_learns_on(tmp_path):
    model, env = quick().model, gymnasium.make("commonground/CommonGround-v0", bots="random")
    scaled = env.reset(seed=1)[0][None]
    raw = (scaled / GAME.layout.scale).round().astype(np.int8)
    values = [
        model.policy.predict_values(torch.tensor(each)).item() for each in (raw, scaled, raw.astype(np.float32))
    ]
    assert values == [values[0]] * 3
    model.save(tmp_path / "model")
    for given in (model.get_env(), env):
        loaded = MaskablePPO.load(tmp_path / "model", given, n_steps=16, batch_size=16)
        assert loaded.policy.predict_values(torch.tensor(raw)).item() == pytest.approx(values[0], abs=0.02)
        assert loaded.learn(16)._n_updates > model._n_updates


@pytest.mark.filterwarnings("ignore:Evaluation environment", "ignore::tqdm.TqdmExperimentalWarning")
def test_every_stock_callback_works(tmp_path):
    def judge(kind, after, **settings):
        env = OneSeatVecEnv.make("common-ground", 1, bots="random", **settings)
        return kind(env, eval_freq=1, n_eval_episodes=1, best_model_save_path=tmp_path, verbose=0, **after)

    stock = [
        callbacks.StopTrainingOnMaxEpisodes(12),
        callbacks.CheckpointCallback(1, tmp_path),
        callbacks.EveryNTimesteps(1, callbacks.ConvertCallback(lambda *_: True)),
        callbacks.LogEveryNTimesteps(1),
        callbacks.ProgressBarCallback(),
        judge(MaskableEvalCallback, {"callback_on_new_best": callbacks.StopTrainingOnRewardThreshold(2)}),
        judge(
            callbacks.EvalCallback,
            {"callback_after_eval": callbacks.StopTrainingOnNoModelImprovement(9)},
            illegal="random",
        ),
    ]
    assert quick(10**6, callback=stock).model.self_play.batches_played == 2
    assert len(list(tmp_path.glob("*.zip"))) == 3
