import numpy as np
import pytest
import torch
from sb3_contrib.common.maskable.evaluation import evaluate_policy

from commonground.agents import Lineup, load_bot
from commonground.envs import common_ground_v0
from commonground.envs.common_ground.constants import BARON
from commonground.envs.registry import find_game
from commonground.evaluation.core.estimates import mean
from commonground.training import train
from commonground.training.decisions import Decisions, seat_advantages
from commonground.training.league import SNAPSHOTS
from commonground.training.policy import Minibatch
from commonground.training.ppo import SelfPlayPPO
from seat_scores import seat_scores
from tests.training.quick import quick


@pytest.fixture(scope="module")
def run():
    return quick(3000, config={"ppo": {"learning_rate": 0.01}})


@pytest.fixture(scope="module")
def decisions():
    batch, random = common_ground_v0.batch(64, seed=1), np.random.default_rng(0)
    for _ in range(40):
        observations, masks, _ = batch.observe()
        actions = ((1 + random.random(masks.shape)) * masks).argmax(axis=1)
        batch.step(actions)
    return observations, masks, actions


def batches_of(**arguments):
    """What the learner saw in each batch of a short run."""
    seen = []

    def keep(games, decisions):
        seen.append((games, decisions))
        return 0.0

    quick(extra_reward=keep, **arguments)
    return seen


def test_each_trajectory_follows_one_seat():
    # Seat 0 wins and seat 1 loses; their moves alternate, and the loser moves last.
    rows = Decisions(np.zeros(4, int), np.array([0, 1, 0, 1]), *[None] * 6)
    advantages = seat_advantages(rows, np.float32([0.2, 0.4, 0.6, 0.1]), np.array([[1.0, 0.0]]), gae_lambda=0.5)
    assert advantages == pytest.approx([0.4 + 0.5 * 0.4, -0.3 + 0.5 * -0.1, 0.4, -0.1])


def test_the_extra_heads_learn_through_the_unchanged_update(run, decisions):
    observations, masks, actions = decisions
    policy = run.model.policy
    lesson = Minibatch(observations, np.ones((64, 2)), np.ones(64, int), np.zeros(64), np.ones(64), 0)
    policy.zero_grad()
    (0 * policy.evaluate_actions(lesson, torch.tensor(actions), masks)[0].sum()).backward()
    gradient = policy.layers[-1].bias.grad
    assert gradient[policy.head.beliefs][1] < 0
    assert (gradient[policy.head.forecasts] != 0).all()
    assert (gradient[policy.head.parts] == 0).all()


def test_the_model_saves_loads_and_plays_as_any_sb3_model(run, decisions, tmp_path):
    observations, masks, _ = decisions
    run.model.save(tmp_path / "model.zip")
    loaded = SelfPlayPPO.load(tmp_path / "model.zip", device="cpu")
    moves = [
        model.predict(observations, action_masks=masks, deterministic=True)[0] for model in (run.model, loaded)
    ]
    assert (moves[0] == moves[1]).all()
    assert masks[np.arange(64), moves[0]].all()
    assert 0 <= evaluate_policy(run.model, run.model.get_env(), 2, warn=False)[0] <= 1


def test_a_frozen_role_is_never_learned_from():
    for games, decisions in batches_of(frozen={"baron": "random"}):
        assert (games.roles[decisions.games, decisions.seats] != BARON).all()


def test_a_lone_learner_takes_one_seat_a_game_and_avoids_what_is_forbidden():
    everyone = {"citizen": "random", "baron": "random"}
    names = np.array(common_ground_v0.env().action_names)
    for _, decisions in batches_of(
        decisions=500, frozen=everyone, config={"lone_role": "citizen", "forbid": ["seize", "b* logging_camp"]}
    ):
        assert len(set(zip(decisions.games, decisions.seats, strict=True))) == len(set(decisions.games))
        taken = set(names[decisions.actions])
        assert any(name.startswith("build") for name in taken)
        assert not any(name.startswith(("seize", "build logging_camp")) for name in taken)


def test_options_that_are_not_given_vary():
    config = {"mix": 1, "ppo": {"games_per_batch": 64}}
    setups = batches_of(decisions=10, config=config, talk=True)[0][0].states["public"]["setup"]
    assert set(setups["players"]) == {4}
    assert setups["talk"].all()
    assert set(setups["unmasking"]) == {False, True}
    assert len(set(setups["ambition"])) > 1


def test_shaping_and_handicap_are_off_by_the_end(run):
    self_play = run.model.self_play
    seen = []
    self_play.extra_reward = lambda games, _: seen.append(games) or 0.0
    early, late = (self_play.play(run.bot.network, progress) for progress in (0.0, 0.96))
    self_play.extra_reward = None
    assert (early.rewards != seen[0].rewards).any()
    assert seen[0].states["public"]["setup"]["difficulty"].any()
    assert (late.rewards == seen[1].rewards).all()
    assert not seen[1].states["public"]["setup"]["difficulty"].any()


def test_the_league_seats_snapshots_and_styles():
    run = quick(4000, config={"league": {"snapshot_share": 0.3, "style_share": 0.3}})
    league, roles = run.model.self_play.league, np.tile([0, 0, 1, 0, -1, -1], (300, 1))
    bots, seating = league.seat(run.bot, roles, np.arange(300, dtype=np.uint64), np.random.default_rng(0))
    assert 1 < len(league.snapshots) <= SNAPSHOTS
    assert [bot.name for bot in bots[1:]] == ["snapshot", "random", "random"]
    assert set(seating[:, :4].ravel()) >= {0, 1, 2, 3}
    assert (seating[:, 4:] == -1).all()


@pytest.mark.slow
def test_a_short_run_already_beats_random_play():
    config = {"mix": 0, "ppo": {"hidden": [64], "games_per_batch": 256, "minibatch": 256}}
    bot = train("tragedy", 60_000, 1, config=config, players=4).bot
    table, rival = find_game("tragedy").table(players=4), load_bot("tragedy", "random")
    wins = seat_scores(table, Lineup("tragedy", farmer=[bot, rival]), "farmer", 3000, seed=9)["win"]
    assert mean(wins)["low"] > 0.27


def test_cover_charges_only_a_secret_baron_under_unmasking():
    run = quick(config={"mix": 1, "ppo": {"games_per_batch": 64}, "aids": {"shaping": 0}})
    batch = run.model.self_play.play(run.bot.network, 0.0)
    charged = run.bot.game.layout.named(batch.decisions.observations)[batch.penalties != 0]
    assert len(charged)
    assert (charged["is_baron"] & charged["unmasking"] & ~charged["open_roles"]).all()
    assert not run.model.self_play.play(run.bot.network, 0.96).penalties.any()
