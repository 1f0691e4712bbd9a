"""Training over drawn boxes and player types, and beside a rival Baron."""

from itertools import pairwise

import numpy as np
import pytest
from stable_baselines3.common.callbacks import ConvertCallback

from commonground.agents import load_bot
from commonground.envs import find_game
from commonground.training.cover import as_a_sleeper, evidence
from commonground.training.handicap import handicaps
from tests.training.quick import first_batch, quick, same_weights

GAME = find_game("common-ground")
RIVAL = {"aids": {"shaping": 0, "cover": 0}, "league": {"rival_share": 0.5, "style_share": 0}}


def test_drawn_boxes_take_their_share_and_never_the_held_out_ones():
    tables = []
    run = quick(
        8000, config={"drawn_boxes": 0.5}, extra_reward=lambda games, _: tables.append(games.table) or 0
    )
    boxes = [table.ruleset.fingerprint for table in tables]
    drawn = [box for box in boxes if box != GAME.ruleset.default().fingerprint]
    held_out = {run.bot.game.hints.draw_box(seed).fingerprint for seed in range(10)}
    assert 0 < len(set(drawn)) == len(drawn) < len(boxes)
    assert not held_out & set(drawn)
    assert (run.bot.game.env_name, run.bot.info.reads_any_box) == ("common_ground_v2", True)


def test_only_the_inexperienced_are_loose_and_short_sighted():
    _, batch, obs = first_batch(1.0, options={"group": "hobby"})
    steps = obs["inexperience"]
    assert np.all(np.diff([batch.looseness[steps == step].mean() for step in np.unique(steps)]) > 0)
    assert not batch.looseness[steps == 0].any()
    assert not batch.penalties[steps == 0].any()
    assert batch.penalties[steps > 0].any()


def test_a_handicap_makes_up_for_a_hot_box():
    network, random = load_bot(GAME).network, np.random.default_rng(0)
    table = GAME.table()
    means = []
    for heat in (0, 6):
        setups = np.repeat(table.setup, 200)
        setups["difficulty"] += heat
        means.append(handicaps(table, setups, network, random).mean())
    assert means[1] < means[0] - 2


def test_a_sleeper_s_first_moves_give_less_away_than_the_baron_s_own():
    champion = load_bot(GAME)
    self_play, nats = (
        quick(10, start_from=champion, config={"ppo": {"games_per_batch": 32}}).model.self_play,
        [],
    )
    for network in (champion.network, as_a_sleeper(champion.network)):
        batch = self_play.play(network, 1.0)
        rows = np.flatnonzero(batch.towers)
        nats.append(evidence(batch.decisions, rows, champion.network)[rows].mean())
    assert 0 <= nats[1] < nats[0] / 3


def test_a_rival_learns_at_its_own_tables_pays_for_early_evidence_and_is_in_no_bot_file():
    names, history = ["baron.layers.0.weight", "rival.layers.0.weight"], []

    def note(known, _):
        weights, batch = known["self"].policy.weights(), known["batch"]
        late = ~GAME.hints.before_endgame(batch.decisions.observations)
        assert not batch.penalties[(batch.towers < 2) | late].any()
        history.append(([weights[name].copy() for name in names], batch.towers.max(), batch.penalties.any()))
        return True

    run = quick(8000, config=RIVAL, callback=ConvertCallback(note))
    for (before, tower, _), (after, *_) in pairwise(history[4:]):
        assert [(x != y).any() for x, y in zip(before, after, strict=True)] == [tower == 1, tower == 2]
    assert {(tower, charged) for _, tower, charged in history[4:]} >= {(1, False), (2, True)}
    assert not any("rival" in name for name in run.bot.network.weights)


@pytest.mark.parametrize("config", [RIVAL, {"drawn_boxes": 0.5, "league": {"snapshot_share": 0.5}}])
def test_such_a_run_is_resumed_exactly(tmp_path, config):
    config = {**config, "checkpoint_every": 1}
    stop = ConvertCallback(lambda known, _: known["self"].self_play.batches_played < 2)
    assert quick(4000, out=tmp_path, config=config, callback=stop).model.num_timesteps < 3500
    resumed = quick(4000, out=tmp_path, config=config, resume=True)
    assert same_weights(resumed.bot, quick(4000, config=config).bot)


def test_the_worse_twin_is_penalised_only_in_the_last_tenth():
    solar = GAME.ruleset.default().assets["solar_farm"].model_dump()
    box = {"assets": {"dear": solar | {"cost": solar["cost"] + 1}}}
    config = {"drawn_boxes": 1e-9, "ruleset": box, "mix": {"group": {"expert": 1}}}
    (run, late, named), early = first_batch(0.9, **config), first_batch(0.89, **config)[1]
    expert, names = named["inexperience"] == 0, np.array(run.config.table().action_names)
    penalised = names[late.decisions.actions[expert & (late.penalties > 0)]]
    assert any(name.startswith("build dear") for name in penalised)
    assert not any(name.startswith("build solar_farm") for name in penalised)
    assert not early.penalties[early.looseness == 0].any()
