"""The parts of the learner, each against a plain statement of what it should do."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from commonground.agents import load_bot
from commonground.agents.sparse import in_bfloat16
from commonground.envs import InputError
from commonground.envs.common_ground import actions as a
from commonground.training.acceleration import bfloat16_is_faster
from commonground.training.buffer import SeatBuffer
from commonground.training.decisions import Notebook
from commonground.training.muon import orthogonalised
from commonground.training.policy import Minibatch
from tests.training.quick import SAMPLES, first_batch, quick

VERSIONS = pytest.mark.parametrize("version", ["common_ground_v0", "common_ground_v2"])


@VERSIONS
def test_play_and_the_update_compute_the_same_policy(version):
    run, _, _ = first_batch(game=version, ppo={"learning_rate": 0.02})
    policy = run.model.policy
    policy.hidden_dtype = torch.float32
    policy.load_weights(run.bot.network.weights)  # Those that play are rounded.
    seen = run.model.self_play.play(run.bot.network, 1.0).decisions
    observations, actions = torch.tensor(seen.observations), torch.tensor(seen.actions)
    with torch.no_grad():
        values, log_chances, _ = policy.evaluate_actions(observations, actions, seen.masks)
        dense = policy.get_distribution(observations, seen.masks).distribution.probs
    assert log_chances.numpy() == pytest.approx(seen.log_chances, abs=1e-4)
    assert values.numpy().ravel() == pytest.approx(seen.values, abs=1e-4)
    assert np.abs(dense.numpy() - run.bot.action_probabilities(seen.observations, seen.masks)).max() < 1e-4


@VERSIONS
def test_the_sparse_gradient_is_that_of_the_dense_masked_softmax(version):
    run, batch, _ = first_batch(game=version)
    policy, rows = run.model.policy, np.flatnonzero(batch.towers == 0)[:3000:11]
    seen, masks = batch.decisions.observations[rows], batch.decisions.masks_of(rows)
    actions = torch.tensor(batch.decisions.actions[rows])
    pull, weights, looseness = torch.rand(3, len(rows), generator=torch.manual_seed(0))
    policy.forecast_weight, policy.belief_weight, policy.hidden_dtype = 0, 0, torch.float32

    def gradient(values, log_chances, entropy):
        policy.zero_grad()
        (values + pull * log_chances + entropy).sum().backward()
        return torch.cat([each.grad.ravel() for each in policy.layers.parameters()]).numpy()

    dense = policy.get_distribution(torch.tensor(seen), masks)
    verbs = np.array([parts[0] for parts in run.bot.game.action_parts])
    variants = torch.tensor(masks @ (verbs[:, None] == verbs).astype(np.float32)).clamp(min=1)
    by_verb = dense.entropy() - (dense.distribution.probs * variants.log()).sum(axis=1)
    terms = policy.predict_values(torch.tensor(seen)).ravel(), dense.log_prob(actions), by_verb
    expected = gradient(weights * terms[0], weights * terms[1], weights * (1 - looseness) * terms[2])
    answers = np.zeros((len(rows), 2)), np.zeros(len(rows), int)
    minibatch = Minibatch(seen, *answers, len(rows) * looseness.numpy(), weights.numpy(), 0)
    values, log_chances, entropy = policy.evaluate_actions(minibatch, actions, masks)
    assert np.abs(gradient(values.ravel(), log_chances, entropy) - expected).max() < 1e-3 < expected.std()


def test_thinning_keeps_about_its_share_and_leaves_means_unbiased():
    _, batch, _ = first_batch()
    buffer = SeatBuffer(0, None, None, torch.device("cpu"), gae_lambda=0.9, kept_share=0.3)
    buffer.fill(replace(batch, towers=0 * batch.towers), 0)
    drawn = [each for _ in range(40) for each in buffer.get(10**6)]
    assert np.mean([len(each.actions) for each in drawn]) == pytest.approx(0.3 * len(batch.decisions), rel=0.05)
    sizes = [(each.advantages.abs().numpy(), each.observations.weights) for each in drawn]
    whole = np.abs((buffer.advantages - buffer.advantages.mean()) / buffer.advantages.std()).mean()
    assert np.mean([(size * weights).mean() for size, weights in sizes]) == pytest.approx(whole, rel=0.03)
    assert np.mean([size.mean() for size, _ in sizes]) > 1.1 * whole


def test_a_notebook_s_memory_is_used_again_only_once_nothing_refers_to_it():
    def written(value):
        notebook = Notebook(8, 16, spare)
        notebook.write(*[np.full(4, value)] * 3, np.ones((4, 8), bool), *[np.zeros(4)] * 3)
        return notebook.since(0).games

    spare = []
    kept, address = written(1), written(2).ctypes.data
    assert written(3).ctypes.data == address
    assert kept.tolist() == [1] * 4


def test_muon_brings_singular_values_near_one():
    matrix = torch.randn(40, 12, generator=torch.manual_seed(0)) * torch.linspace(0.2, 3, 12)
    assert torch.linalg.svdvals(orthogonalised(matrix)).numpy() == pytest.approx(np.ones(12), abs=0.35)


@pytest.mark.parametrize(
    ("features", "faster"),
    [("avx512bf16 amx-bf16", True), ("avx512bf16 sse4a", True), ("avx512bf16", False), ("sse4a", False)],
)
def test_bfloat16_is_used_only_on_the_cpus_that_it_speeds_up(features, faster):
    assert bfloat16_is_faster(dict.fromkeys(features.split(), True)) is faster


def test_denormals_are_flushed_while_training_and_only_then():
    def tiny():
        return float(torch.tensor(1e-30) * 1e-10)

    seen = []
    quick(10, progress=lambda *_: seen.append(tiny()))
    assert seen == [0]
    assert tiny() > 0


@pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")
def test_each_role_learns_in_its_own_network_and_both_start_from_a_shared_one():
    start = load_bot("common-ground", SAMPLES / "run_v1" / "citizen.safetensors")
    bot = quick(600, start_from=start, frozen={"citizen": "random"}).bot
    before, after = in_bfloat16(start.network.weights["layers.0.weight"]), bot.network.weights
    assert (start.info.version, bot.info.version) == (1, 2)
    assert (after["layers.0.weight"] == before).all()
    assert 0 < np.abs(after["baron.layers.0.weight"] - before).max() < 0.1


def test_a_citizen_is_charged_for_a_vote_that_warms_until_the_aids_end():
    _, batch, obs = first_batch(aids={"cover": 0})
    votes = (a.VERBS[batch.decisions.actions] == a.DO_VOTE) & (obs["is_baron"] == 0)
    assert ((batch.penalties > 0) == (votes & (obs["initiative_dial"] > 0))).all()
    assert batch.penalties.any()
    assert not first_batch(0.96)[1].penalties.any()


def drawn_by(mix):
    self_play = quick(10, config={"mix": mix}).model.self_play
    return self_play.mix.draw(np.random.default_rng(0), 2000, self_play.table)


def test_a_mix_takes_the_place_of_an_options_weights():
    mix = {"others": 0, "Talk": {True: 3, "FALSE": 1}, "difficulty": {"hard": 1}}
    setups = drawn_by(mix)
    assert setups["talk"].mean() == pytest.approx(0.75, abs=0.03)
    assert (setups["difficulty"] == 1).all()
    assert not setups["unmasking"].any()


def test_other_options_are_drawn_by_the_game_s_own_weights_in_their_share_of_games():
    setups = drawn_by(0.2)
    assert setups["talk"].mean() == pytest.approx(0.2 * 0.25, abs=0.015)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"league": {"rival_share": 0.5}, "frozen": {"baron": "idle"}}, "learns two roles"),
        ({"drawn_boxes": 0.5, "forbid": ["seize"]}, "does not go with forbid"),
        ({"mix": {"seats": {4: 1}}}, "it takes players"),
        ({"mix": {"players": {7: 1}}}, "for 2, 3, 4, 5, 6"),
        ({"mix": {"talk": {True: 0}}}, "not all 0"),
    ],
)
def test_what_cannot_be_is_refused(config, message):
    with pytest.raises(InputError, match=message):
        quick(10, config=config)
