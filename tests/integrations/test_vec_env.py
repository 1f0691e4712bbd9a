import gymnasium
import numpy as np
import pytest
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv

from commonground.agents import Lineup, play_games
from commonground.agents.gym_env import OneSeatEnv
from commonground.envs import IllegalMoveError, InputError, find_game
from commonground.training import OneSeatVecEnv, as_bot
from tests.integrations.examples import example


def last_legal(masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


@pytest.mark.parametrize(("game", "name"), [("common-ground", "CommonGround"), ("tragedy", "Tragedy")])
def test_it_plays_as_the_gymnasium_environment_and_keeps_terminal_observations(game, name):
    vec, single = (
        OneSeatVecEnv.make(game, 1, bots="random"),
        gymnasium.make(f"commonground/{name}-v0", bots="random"),
    )
    assert (vec.observation_space, vec.action_space) == (single.observation_space, single.action_space)
    vec.seed(4)
    observations, (observation, _), games = vec.reset(), single.reset(seed=4), 0
    while games < 3:
        assert np.array_equal(observations[0], observation)
        actions = last_legal(get_action_masks(vec))
        observations, rewards, dones, infos = vec.step(actions)
        observation, reward, done, _, _ = single.step(actions[0])
        assert (rewards[0], dones[0], "terminal_observation" in infos[0]) == (np.float32(reward), done, done)
        if done:
            assert np.array_equal(infos[0]["terminal_observation"], observation)
            observation, games = single.reset()[0], games + 1


def test_each_slot_keeps_its_role_and_its_own_ending():
    vec = OneSeatVecEnv.make("common-ground", 16, role="baron", bots="random", players=4)
    vec.seed(0)
    layout, endings = vec._games.table.game.layout, 0
    is_baron, phase = layout.slices["is_baron"].start, layout.slices["phase"]
    assert is_masking_supported(vec)
    vec.reset()
    while endings < 32:
        observations, _, dones, infos = vec.step(last_legal(vec.action_masks()))
        assert observations[:, is_baron].all()
        assert observations[:, phase.start : phase.start + phase.size].any(axis=1).all()
        assert ["terminal_observation" in info for info in infos] == dones.tolist()
        for game in np.flatnonzero(dones):
            assert not infos[game]["terminal_observation"][phase.start : phase.start + phase.size].any()
            endings += 1


def test_bad_calls_are_refused_and_move_nothing():
    for games in (0, 2.5, 10**9):
        with pytest.raises(InputError, match="games"):
            OneSeatVecEnv.make("tragedy", games)
    vec = OneSeatVecEnv.make("tragedy", 4, bots="random")
    with pytest.raises(InputError, match="reset"):
        vec.step(np.ones(4, int))
    vec.reset()
    before = vec._games.games.states.tobytes()
    with pytest.raises(IllegalMoveError, match="game 2"):
        vec.step(np.array([1, 1, 5, 1]))
    assert vec._games.games.states.tobytes() == before


@pytest.mark.slow
@pytest.mark.parametrize("game", ["common-ground", "tragedy"])
def test_the_example_trains(game, capsys):
    model = example("sb3_vec_env").main(game, 1)
    assert model._n_updates == 4
    assert all(weights.isfinite().all() for weights in model.policy.parameters())
    assert 0 < float(capsys.readouterr().out.split()[-1]) < 1


def test_its_methods_keep_to_their_indices_as_dummy_vec_env_s_do():
    dummy = DummyVecEnv([lambda: OneSeatEnv("tragedy", bots="random")] * 3)
    seen = []
    for vec in (OneSeatVecEnv.make("tragedy", 3, bots="random"), dummy):
        vec.seed(0)
        vec.reset()
        infos = vec.step(np.ones(3, int))[3]
        before = vec.env_method("view")
        ((observation, info),) = vec.env_method("reset", seed=9, indices=[1])
        after = vec.env_method("view")
        assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, True]
        vec.set_attr("note", 5, indices=2)
        assert (vec.get_attr("note", [2]), vec.has_attr("note"), vec.has_attr("action_masks")) == (
            [5],
            False,
            True,
        )
        assert [each["TimeLimit.truncated"] for each in infos] == [False] * 3
        assert vec.env_is_wrapped(gymnasium.Wrapper, 0) == [False]
        seen.append(
            (
                observation.tolist(),
                info["action_mask"].tolist(),
                vec.env_method("action_masks", indices=1)[0].tolist(),
            )
        )
    assert seen[0] == seen[1]


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_learner_without_masks_trains_and_becomes_a_bot(algorithm):
    vec = OneSeatVecEnv.make("tragedy", 4, bots="random", illegal="random", illegal_penalty=0.1)
    model = algorithm("MlpPolicy", vec, seed=0, **({"n_steps": 32} if algorithm is PPO else {})).learn(128)
    played = play_games(
        find_game("tragedy").table(talk=True), Lineup("tragedy", as_bot("tragedy", model)), 20, 0
    )
    assert (len(played.games), played.failures) == (20, [])
