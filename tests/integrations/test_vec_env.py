import gymnasium
import numpy as np
import pytest
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported

from commonground.envs import IllegalMoveError, InputError
from commonground.training import OneSeatVecEnv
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
