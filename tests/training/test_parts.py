"""The parts of the learner, each against a plain statement of what it should do."""

import numpy as np
import pytest
import torch
from stable_baselines3.common.callbacks import ConvertCallback

from commonground.agents import load_bot
from commonground.envs import InputError, find_game
from commonground.envs.common_ground import actions as a
from commonground.training import acceleration, train
from commonground.training.acceleration import TorchNetwork, bfloat16_is_faster
from commonground.training.buffer import SeatBuffer
from commonground.training.muon import orthogonalised
from commonground.training.policy import Lesson
from commonground.training.quantised import Int8Network
from tests.training.quick import quick, same_weights

GAME = find_game("common-ground")
UNAIDED = {"shaping": 0, "cover": 0, "prudence": 0}


def first_batch(progress=0.0, **config):
    run = quick(10, config={"ppo": {"games_per_batch": 48, "bfloat16": False}, **config})
    batch = run.model.arena.play(run.bot.network, progress)
    return run, batch, GAME.layout.named(batch.decisions.observations)


@pytest.mark.parametrize("by_verb", [False, True])
def test_the_sparse_gradient_is_that_of_the_dense_masked_softmax(by_verb):
    run, batch, _ = first_batch()
    policy, rows = run.model.policy, slice(0, 3000, 11)
    observations, actions = (
        torch.tensor(each[rows]) for each in (batch.decisions.observations, batch.decisions.actions)
    )
    masks, (pull, weights) = (
        batch.decisions.masks[rows],
        torch.rand(2, len(actions), generator=torch.manual_seed(0)),
    )
    policy.forecast_weight, policy.belief_weight, policy.entropy_by_verb = 0, 0, by_verb

    def gradient(values, log_chances, entropy, scale):
        policy.zero_grad()
        (scale * (values.ravel() ** 2 + pull * log_chances + entropy)).sum().backward()
        return torch.cat([each.grad.ravel() for each in policy.parameters()]).numpy()

    dense = policy.get_distribution(observations, masks)
    verbs = np.array([parts[0] for parts in GAME.action_parts])
    variants = torch.tensor(masks @ (verbs[:, None] == verbs).astype(np.float32)).clamp(min=1)
    entropy = dense.entropy() - by_verb * (dense.distribution.probs * variants.log()).sum(axis=1)
    expected = gradient(policy.predict_values(observations), dense.log_prob(actions), entropy, weights)
    lesson = Lesson(observations, np.zeros((len(actions), 2)), np.zeros(len(actions), int), weights.numpy())
    assert gradient(*policy.evaluate_actions(lesson, actions, masks), 1) == pytest.approx(expected, abs=2e-4)


def test_thinning_keeps_about_its_share_and_leaves_means_unbiased():
    _, batch, _ = first_batch()
    buffer = SeatBuffer(0, None, None, torch.device("cpu"), gae_lambda=0.9, kept_share=0.3)
    buffer.fill(batch.decisions, batch.rewards, batch.forecasts, batch.culprits, 0)
    drawn = [each for _ in range(40) for each in buffer.get(10**6)]
    assert np.mean([len(each.actions) for each in drawn]) == pytest.approx(0.3 * len(batch.decisions), rel=0.05)
    sizes = [(each.advantages.abs().numpy(), each.observations.weights) for each in drawn]
    whole = np.abs((buffer.advantages - buffer.advantages.mean()) / buffer.advantages.std()).mean()
    assert np.mean([(size * weights).mean() for size, weights in sizes]) == pytest.approx(whole, rel=0.03)
    assert np.mean([size.mean() for size, _ in sizes]) > 1.2 * whole


def test_muon_brings_singular_values_near_one():
    matrix = torch.randn(40, 12, generator=torch.manual_seed(0)) * torch.linspace(0.2, 3, 12)
    assert torch.linalg.svdvals(orthogonalised(matrix)).numpy() == pytest.approx(np.ones(12), abs=0.35)


@pytest.mark.parametrize(("dtype", "error"), [(torch.float32, 1e-5), (torch.bfloat16, 0.02)])
def test_rollouts_compute_what_the_shipped_network_does(dtype, error):
    run, batch, _ = first_batch()
    seen = batch.decisions.observations[:1001]
    assert TorchNetwork(run.bot.network, dtype).outputs(seen) == pytest.approx(
        run.bot.network.outputs(seen), abs=error
    )


def test_only_frozen_bots_play_in_int8_so_the_learner_s_values_are_the_update_s(monkeypatch):
    monkeypatch.setattr(acceleration, "get_host_cpu_features", lambda: {"avx512vnni": True})
    run = quick(10, frozen={"baron": "champion"}, config={"ppo": {"learning_rate": 0, "games_per_batch": 48}})
    seen, network = run.model.rollout_buffer.decisions, run.bot.network
    assert isinstance(run.model.arena.league.frozen["baron"].network, Int8Network)
    assert seen.values == pytest.approx(network.values(network.outputs(seen.observations)), abs=1e-6)


def test_rollouts_in_int8_play_nearly_as_a_trained_network_does():
    seen, exact = first_batch()[1].decisions, load_bot(GAME, "champion").network
    ours, theirs = (each.outputs(seen.observations[:1001]) for each in (Int8Network(exact), exact))
    chances = [exact.probabilities(each, seen.masks[:1001]) for each in (ours, theirs)]
    assert 0 < np.abs(chances[0] - chances[1]).sum(axis=1).mean() / 2 < 0.03
    assert np.abs(exact.values(ours) - exact.values(theirs)).mean() < 0.01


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


def test_each_role_learns_in_its_own_network_and_both_start_from_a_shared_one():
    start = quick(10, config={"version": 1}).bot
    bot = quick(600, start_from=start, frozen={"citizen": "random"}).bot
    before, after = start.network.weights["layers.0.weight"], bot.network.weights
    assert (start.info.version, bot.info.version) == (1, 2)
    assert (after["layers.0.weight"] == before).all()
    assert 0 < np.abs(after["baron.layers.0.weight"] - before).max() < 0.05


def test_a_sleeper_is_held_back_early_and_charged_only_then():
    _, batch, sight = first_batch(aids=UNAIDED, league={"sleeper_share": 1, "style_share": 0})
    overt, baron = (
        GAME.hints.lying_low.overt_actions(GAME.table())[batch.decisions.actions],
        sight["is_baron"] > 0,
    )
    rounds_left = sight["rounds_left"].argmax(axis=1)
    assert not (overt & baron & (rounds_left >= 8)).any()
    assert (overt & baron).any()
    assert batch.charges[baron].any()
    assert not batch.charges[~baron | (rounds_left < 2)].any()


def test_exploiters_start_as_citizens_take_the_baron_s_seat_and_are_resumed_exactly(tmp_path):
    config = {
        "league": {"exploiters": 2, "exploiter_decisions": 1, "exploiter_share": 1},
        "checkpoint_every": 1,
    }
    whole = quick(4000, config=config)
    first, second = (each.weights for each in whole.model.arena.league.exploiters)
    assert 0 < np.abs(first["baron.layers.0.weight"] - first["layers.0.weight"]).max() < 0.05
    assert (second["baron.layers.0.weight"] != first["baron.layers.0.weight"]).any()
    seen = whole.model.arena.play(whole.bot.network, 1).decisions.observations
    assert not GAME.layout.named(seen)["is_baron"].any()
    stop = ConvertCallback(lambda known, _: not known["self"].arena.league.exploiters)
    assert quick(4000, out=tmp_path, config=config, callback=stop).model.num_timesteps < 4000
    assert same_weights(quick(4000, out=tmp_path, config=config, resume=True).bot, whole.bot)
    with pytest.raises(InputError, match="learns two roles"):
        quick(10, config=config, frozen={"baron": "idle"})


def test_a_rival_starts_as_a_citizen_learns_in_its_own_batches_and_is_in_no_bot_file():
    start, history = quick(10).bot, []
    names = ["layers.0.weight", "baron.layers.0.weight", "rival.layers.0.weight"]

    def note(known, _):
        weights, batch = known["self"].policy.weights(), known["batch"]
        history.append(([weights[name].copy() for name in names], batch))
        return True

    config = {"league": {"rival_share": 0.5, "sleeper_share": 0, "style_share": 0, "snapshot_share": 0}}
    run = quick(4000, config=config, start_from=start, callback=ConvertCallback(note))
    (first, own), (second, rivals), (third, _) = history[:3]
    assert (first[2] == start.network.weights[names[0]]).all()
    assert [(x != y).any() for x, y in zip(first, second, strict=True)] == [True, True, False]
    assert [(x != y).any() for x, y in zip(second, third, strict=True)] == [True, False, True]
    assert ("wins_baron" in own.figures, "wins_baron" in rivals.figures) == (True, False)
    assert "wins_rival" in rivals.figures
    sight = GAME.layout.named(rivals.decisions.observations)
    early = (sight["is_baron"] > 0) & (sight["rounds_left"].argmax(axis=1) >= 8)
    assert not GAME.hints.lying_low.overt_actions(GAME.table())[rivals.decisions.actions[early]].any()
    assert set(run.bot.network.weights) == set(start.network.weights)
    policy = run.model.policy
    assert (policy.to_network(rival=True).weights[names[1]] == policy.weights()[names[2]]).all()


def test_a_run_with_a_rival_is_resumed_exactly(tmp_path):
    config = {"league": {"rival_share": 0.5}, "checkpoint_every": 1}
    stop = ConvertCallback(lambda known, _: known["self"].arena.batches_played < 2)
    assert quick(4000, out=tmp_path, config=config, callback=stop).model.num_timesteps < 3000
    resumed = quick(4000, out=tmp_path, config=config, resume=True)
    assert same_weights(resumed.bot, quick(4000, config=config).bot)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"league": {"rival_share": 0.5}, "frozen": {"baron": "idle"}}, "learns two roles"),
        ({"league": {"rival_share": 0.5}, "ppo": {"role_networks": False}}, "role_networks"),
        ({"mix": {"seats": {4: 1}}}, "it takes players"),
        ({"mix": {"players": {7: 1}}}, "for 2, 3, 4, 5, 6"),
        ({"mix": {"talk": {True: 0}}}, "not all 0"),
    ],
)
def test_a_rival_or_a_mix_that_cannot_be_is_refused(config, message):
    with pytest.raises(InputError, match=message):
        quick(10, config=config)


def test_a_mix_takes_the_place_of_an_options_weights_and_its_focus():
    mix = {"Talk": {True: 3, "FALSE": 1}, "difficulty": {"hard": 1}}
    arena = quick(10, config={"vary": True, "focus": 1, "mix": mix}).model.arena
    setups = arena._draw_setups(np.random.default_rng(0), 2000, 0)
    assert setups["talk"].mean() == pytest.approx(0.75, abs=0.03)
    assert (setups["difficulty"] == 1).all()
    assert not setups["unmasking"].any()


def test_the_hidden_role_s_entropy_counts_as_many_times_as_asked():
    run, batch, _ = first_batch(ppo={"hidden_role_entropy": 3})
    policy, seen = run.model.policy, batch.decisions
    lesson = Lesson(torch.tensor(seen.observations[:9]), np.zeros((9, 2)), np.zeros(9, int))

    def entropy(tower):
        scores = policy.evaluate_actions(
            lesson._replace(tower=tower), torch.tensor(seen.actions[:9]), seen.masks[:9]
        )
        return scores[2].detach().numpy()

    weighted = [entropy(0), entropy(1) / 3]
    policy.hidden_role_entropy = 1
    assert np.array(weighted) == pytest.approx(np.array([entropy(0), entropy(1)]), abs=1e-6)


def test_prudence_charges_a_citizens_vote_for_warming_until_the_aids_end():
    config = {"aids": UNAIDED | {"prudence": 0.5}, "league": {"sleeper_share": 0}}
    _, batch, sight = first_batch(**config)
    votes = (a.VERB_OF[batch.decisions.actions] == a.DO_VOTE) & (sight["is_baron"] == 0)
    assert (batch.charges == 0.5 * (votes & (sight["initiative_dial"] > 0))).all()
    assert batch.charges.any()
    assert not first_batch(0.96, **config)[1].charges.any()


def test_focus_is_the_least_share_of_games_at_an_options_default():
    arena = quick(10, config={"vary": True, "focus": 0.8}).model.arena
    setups = arena._draw_setups(np.random.default_rng(0), 2000, 0)
    assert setups["talk"].mean() == pytest.approx(0.2 * 0.25, abs=0.015)


def test_a_config_of_version_1_keeps_the_defaults_that_it_was_written_against():
    config = train("common-ground", 10, 1, config={"version": 1, "ppo": {"games_per_batch": 4}}).config
    assert (config.focus, config.league.sleeper_share, config.aids.prudence, config.aids.until) == (
        0,
        0,
        0,
        0.7,
    )
    assert (config.ppo.optimiser, config.ppo.hidden, config.ppo.learning_rate) == (
        "adam",
        [192, 128],
        (1e-3, 1e-4),
    )
