import base64
import io
import json
import pickle
import zipfile
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.gym_env import OneSeatEnv
from commonground.agents.sb3_bot import ACTIVATIONS
from commonground.envs import InputError, find_game
from tests.agents.onnx_client import client_of
from tests.agents.serving.positions import EXAMPLES
from tests.cli.running import run


def saved(folder, game="tragedy", algorithm=MaskablePPO, wrap=lambda env: env, scaled=True, **policy):
    """A model whose weights are large enough to have opinions, its environment and its zip."""
    env = OneSeatEnv(game, bots="random", scaled=scaled)
    policy = {"net_arch": {"pi": [16, 8], "vf": [4]} if algorithm is not DQN else [4], **policy}
    model = algorithm("MlpPolicy", wrap(env), policy_kwargs=policy, seed=0, device="cpu")
    if model.get_vec_normalize_env():
        model.learn(0)
    with torch.no_grad():
        for weights in model.policy.parameters():
            weights.normal_(0, 1.5 * weights.shape[-1] ** -0.5)
    model.save(folder / "model.zip")
    return model, env, folder / "model.zip"


def moments(model, env, count=25):
    """(view, mask, SB3's own chances, its value)"""
    observation, _ = env.reset(seed=0)
    for _ in range(count):
        given, mask = model.policy.obs_to_tensor(observation)[0], env.action_masks()
        with torch.no_grad():
            chances = model.policy.get_distribution(given).distribution.probs[0].double().numpy() * mask
            yield env.view(), mask, chances / chances.sum(), model.policy.predict_values(given).item()
        observation, _, done, *_ = env.step(chances.argmax())
        observation = env.reset()[0] if done else observation


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("common_ground_v0", {}),
        ("common_ground_v1", {"scaled": False}),
        ("common_ground_v2", {"net_arch": []}),
        ("tragedy_v0", {"algorithm": PPO, "features_extractor_class": FlattenExtractor}),
        *(("tragedy_v0", {"activation_fn": getattr(torch.nn, name)}) for name in ACTIVATIONS),
    ],
)
def test_a_zip_plays_with_the_model_s_own_chances(game, settings, tmp_path):
    model, env, path = saved(tmp_path, game, **settings)
    first = find_game(env.table.game.name)
    bot = load_bot(first, path, 0)
    assert bot.game.env_name == game
    for view, mask, chances, _ in moments(model, env):
        turns = bot.turns_at(first.read_view(view))
        seen = turns.at_table(bot.sees(turns.table))
        assert bot.action_probabilities(seen.observations, mask[None])[0] == pytest.approx(chances, abs=1e-5)
        assert bot.act(view) in view["legal"]
    lineup = pickle.loads(pickle.dumps(Lineup(first, path)))  # As it travels to a worker.
    assert not play_games(first.table(), lineup, 4, 0).failures


@pytest.mark.parametrize(
    "settings", [{"scaled": False}, *({"activation_fn": getattr(torch.nn, x)} for x in ("LeakyReLU", "ELU"))]
)
def test_a_zip_is_exported(settings, tmp_path):
    model, env, path = saved(tmp_path, **settings)
    assert run("export", "tragedy", "--bot", path, "--out", tmp_path / "a.onnx").code == 0
    outputs, _ = client_of((tmp_path / "a.onnx").read_bytes())
    for view, _, chances, value in moments(model, env):
        assert outputs(view)["probabilities"] == pytest.approx(chances, abs=1e-5)
        assert outputs(view)["value"][0] == pytest.approx(value, abs=1e-4)


class Doubling(FlattenExtractor):
    def forward(self, observations):
        return 2 * observations


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"features_extractor_class": Doubling}, "a features extractor of its own"),
        ({"activation_fn": partial(torch.nn.LeakyReLU, 0.3)}, "its activation is functools.partial"),
        ({"activation_fn": torch.nn.Mish}, "not one of Tanh, ReLU"),
        ({"algorithm": partial(DQN, buffer_size=10), "net_arch": [4]}, "not the MlpPolicy of PPO"),
        ({"wrap": lambda env: VecNormalize(DummyVecEnv([lambda: env]))}, "VecNormalize"),
        ({"wrap": gymnasium.wrappers.NormalizeObservation}, "rescaled by a wrapper"),
        (
            {"wrap": partial(gymnasium.wrappers.FrameStackObservation, stack_size=2)},
            "observations of shape [2, ",
        ),
        ({"game": "common-ground"}, "but tragedy_v0 has "),
    ],
)
def test_a_model_that_would_play_otherwise_than_it_learned_is_refused(settings, said, tmp_path):
    with pytest.raises(InputError, match="cannot be a bot") as refusal:
        load_bot("tragedy", saved(tmp_path, **settings)[2])
    assert said in str(refusal.value)


def test_a_table_beyond_its_version_is_refused(tmp_path):
    path = saved(tmp_path, "common-ground")[2]
    with pytest.raises(InputError, match="trained on common_ground_v0, and this ruleset needs common_ground_v"):
        play_games(find_game("common-ground").table(EXAMPLES / "box"), Lineup("common-ground", path), 1, 0)
    with pytest.raises(InputError, match="the hobby group needs common_ground_v2"):
        play_games(find_game("common-ground").table(group="hobby"), Lineup("common-ground", path), 1, 0)


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def rewritten(path, **changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, changes.get(name.removesuffix(".pth"), lambda same: same)(content))


def test_no_pickle_in_the_zip_is_run(tmp_path):
    path, mark = saved(tmp_path)[2], tmp_path / "mark"

    def with_other_pickles(content):
        planted = {":serialized:": base64.b64encode(pickle.dumps(Touches(mark))).decode()}
        data = json.loads(content)
        return json.dumps({key: x | planted if isinstance(x, dict) else x for key, x in data.items()})

    rewritten(path, data=with_other_pickles)
    load_bot("tragedy", path)
    torch.save({"action_net.bias": Touches(mark)}, weights := io.BytesIO())
    rewritten(path, policy=lambda _: weights.getvalue())
    with pytest.raises(InputError, match="holds more than weights"):
        load_bot("tragedy", path)
    assert not mark.exists()


def test_a_damaged_zip_gets_a_plain_error(tmp_path):
    model, _, path = saved(tmp_path)
    for damage, said in [
        (lambda: path.write_bytes(path.read_bytes()[:2000]), "is truncated"),
        (lambda: rewritten(path, data=lambda _: "[]"), "does not describe a model"),
        (lambda: (model.policy.action_net.bias.data.fill_(np.nan), model.save(path)), "diverged"),
        (path.unlink, "Cannot read"),
    ]:
        model.save(path)
        damage()
        with pytest.raises(InputError, match=said):
            load_bot("tragedy", path)
