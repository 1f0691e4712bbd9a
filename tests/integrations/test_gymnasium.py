import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from commonground.agents import gym_env, load_bot
from commonground.envs import IllegalMoveError, InputError
from tests.integrations.examples import example

IDS = ["commonground/CommonGround-v0", "commonground/Tragedy-v0"]
every_id = pytest.mark.parametrize("name", IDS)


def make(name=IDS[0], **arguments):
    return gymnasium.make(name, **{"bots": "random", **arguments}).unwrapped


def play_out(env):
    rewards, done = [], False
    while not done:
        observation, reward, done, truncated, info = env.step(env.action_space.sample())
        assert observation in env.observation_space
        assert not truncated
        assert not info["illegal_move"]
        assert np.array_equal(info["action_mask"], env.action_masks())
        rewards.append(reward)
    return rewards


@every_id
@pytest.mark.filterwarnings("error", "ignore:Action .* is not legal", "ignore:.*is out of date")
def test_check_env_has_no_complaint(name):
    check_env(make(name))


@pytest.mark.slow
def test_the_id_with_its_module_needs_no_import_and_no_torch():
    program = "import sys, gymnasium; gymnasium.make(sys.argv[1]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", program, f"commonground.agents:{IDS[1]}"], check=True)


@pytest.mark.parametrize("role", ["citizen", "baron"])
def test_the_seat_holds_the_role_and_is_paid_for_it(role):
    env, seats = make(role=role, players=4, ambition=0, bots={"citizen": "cooperator", "baron": "idle"}), set()
    env.action_space.seed(0)
    for seed in range(10):
        env.reset(seed=seed)
        assert env.view()["role"] == role
        seats.add(env.view()["seat"])
        *early, last = play_out(env)
        assert not any(early)
        assert last == (env.result()["outcome"] == {"citizen": "table", "baron": "baron"}[role])
    assert len(seats) > 1


def test_the_other_seats_go_to_the_chosen_bots():
    class Grazer:
        def act(self, view):
            seats.add(view["seat"])
            return "common"

    seats, env = set(), make(IDS[1], bots=Grazer(), players=3, reward="score")
    env.reset(seed=1)
    reward = play_out(env)[-1]
    assert seats == {0, 1, 2} - {env.view()["seat"]}
    assert reward == env.result()["scores"][env.view()["seat"]]


@every_id
def test_observations_are_the_views_own_scaled(name):
    env = make(name)
    observation, _ = env.reset(seed=3)
    game = env.table.game
    position = game.read_view(env.view())
    raw = position.table.look(position.public, position.private, np.array([position.seat]))[0][0]
    assert observation.dtype == np.float32
    assert np.array_equal(observation, raw * game.layout.scale)
    assert not env.step(load_bot(game, "random", seed=0).act(env.view()))[4]["illegal_move"]


@every_id
def test_an_illegal_move_changes_nothing_and_warns_until_a_stuck_learner_is_stopped(name, monkeypatch):
    monkeypatch.setattr(gym_env, "_MOST_IGNORED", 2)
    env = make(name)
    for seed in range(2):
        before, _ = env.reset(seed=seed)
        view, illegal = env.view(), env.action_masks().argmin()
        with pytest.warns(RuntimeWarning, match="not legal"):
            observation, reward, done, _, info = env.step(illegal)
        assert (reward, done, info["illegal_move"]) == (0, False, True)
        assert np.array_equal(observation, before)
        with pytest.raises(IllegalMoveError, match="action_masks"):
            env.step(illegal)
        assert env.view() == view


@pytest.mark.parametrize("action", [-1, 10**30, 1.0, True, None, "no such move", [0]])
def test_what_is_no_action_raises_at_once(action):
    env = make()
    env.reset(seed=0)
    with pytest.raises(IllegalMoveError):
        env.step(action)


def test_calls_out_of_order_and_bad_arguments_are_refused():
    env = make(IDS[1])
    for call in (lambda: env.step(0), env.view, env.result):
        with pytest.raises(InputError):
            call()
    env.reset(seed=0)
    play_out(env)
    with pytest.raises(IllegalMoveError, match="over"):
        env.step(0)
    for arguments in (
        {"role": "king"},
        {"bots": {"king": "random"}},
        {"players": 9},
        {"role": "baron", "baron": False},
    ):
        with pytest.raises(InputError):
            make(**arguments).reset(seed=0)


def test_a_pickled_environment_plays_on_alike():
    env = make()
    env.reset(seed=2)
    env.action_space.seed(2)
    copy = pickle.loads(pickle.dumps(env))
    assert play_out(env) == play_out(copy)
    assert env.view() == copy.view()


def test_it_renders_only_its_own_seats_secrets():
    env = make(role="citizen", render_mode="ansi")
    env.reset(seed=0)
    assert env.render().count("role hidden") == 4


def test_gymnasiums_vector_environment_restarts_games():
    envs, ended = gymnasium.make_vec(IDS[1], 3, bots="random"), 0
    _, info = envs.reset(seed=0)
    for _ in range(20):
        _, _, done, _, info = envs.step(info["action_mask"].argmax(axis=1))
        ended += done.sum()
    assert ended == 6


@pytest.mark.slow
@every_id
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_stable_baselines_check_env_passes(name):
    from stable_baselines3.common.env_checker import check_env

    check_env(make(name), warn=False)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_stock_maskable_ppo_trains_and_its_model_reloads(tmp_path):
    ran = example("gymnasium_maskable_ppo", "256")
    assert ran.model._n_updates > 0
    assert len(ran.model.ep_info_buffer) >= 2
    assert 0 <= ran.mean <= 1
    ran.model.save(tmp_path / "model")
    observation, info = ran.env.reset(seed=5)
    action, _ = ran.MaskablePPO.load(tmp_path / "model", ran.env).predict(
        observation, action_masks=info["action_mask"]
    )
    assert not ran.env.step(action)[4]["illegal_move"]


def test_learners_without_masks_can_opt_in_to_random_moves_in_place_of_illegal_ones():
    env, strict = make(IDS[1], illegal="random", illegal_penalty=0.5, scaled=False), make(illegal="raise")
    assert env.reset(seed=0)[0].dtype == env.observation_space.dtype == np.int8
    steps = [env.step("claim 3") for _ in range(7)]
    assert [(reward, done, info["illegal_move"]) for _, reward, done, _, info in steps[:6]] == [
        (-0.5, False, True)
    ] * 6
    assert steps[-1][2]
    strict.reset(seed=0)
    with pytest.raises(IllegalMoveError):
        strict.step(strict.action_masks().argmin())


@pytest.mark.filterwarnings("ignore:Action .* is not legal")
def test_a_vector_environment_takes_its_own_samples_and_never_gives_an_empty_mask():
    envs, ended = gymnasium.make_vec(IDS[1], 3, bots="random"), 0
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(200):
        _, _, done, _, info = envs.step(envs.action_space.sample())
        assert info["action_mask"].any(axis=1).all()
        ended += done.sum()
    assert ended


def test_a_copy_of_the_action_space_needs_nothing_of_ours():
    env = make()
    env.reset(seed=0)
    assert b"commonground" not in pickle.dumps(env.action_space)
    assert pickle.loads(pickle.dumps(env.action_space)) == env.action_space


def test_an_unknown_option_is_both_a_type_error_and_ours():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as raised:
        make(frameskip=1)
    assert isinstance(raised.value, InputError)


@pytest.mark.slow
def test_torchrl_opens_it_by_name():
    from torchrl.envs import GymEnv

    assert GymEnv(IDS[1], bots="random", illegal="random").rollout(50)["next", "done"][-1]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Action .* is not legal")
@pytest.mark.usefixtures("tianshou_compiles_on_demand")
def test_tianshou_warms_up_at_random_in_subprocesses():
    from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm as Random
    from tianshou.data import Collector
    from tianshou.env import SubprocVectorEnv

    envs = SubprocVectorEnv([lambda: make(IDS[1])], context="fork")
    collector = Collector(Random(envs.action_space[0]), envs)
    assert collector.collect(n_episode=2, random=True, reset_before_collect=True).n_collected_episodes == 2
    envs.close()
