import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.botfile import save_bot, write_tensors
from commonground.agents.loading import champion_file, panel_names
from commonground.agents.network import Network, columns_read
from commonground.agents.neural import RulesetWarning
from commonground.agents.sparse import in_bfloat16
from commonground.envs import InputError, common_ground_v0, find_game
from commonground.envs.registry import all_games
from tests.agents.untrained import untrained

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def bot_file(tmp_path):
    bot = untrained()
    save_bot(tmp_path / "bot.safetensors", bot.network, bot.info)
    return tmp_path / "bot.safetensors"


def views(seed=0, **options):
    env = common_ground_v0.env(**options)
    env.reset(seed=seed)
    return [env.view(agent) for agent in env.agents]


def test_moves_are_sampled_with_the_stated_probabilities():
    network, batch = untrained().network, common_ground_v0.batch(32, seed=1)
    observations, masks, _ = batch.observe()
    row = masks.sum(axis=1).argmax()
    given = [
        np.repeat(each[[row]], 40_000, axis=0) for each in (network.outputs(observations), observations, masks)
    ]
    first, luck = [each[:50] for each in given], np.arange(40_000, dtype=np.uint64)
    chances, (actions, log_chances) = network.head.probabilities(*first)[0], network.head.sample(*given, luck)
    assert masks[row, actions].all()
    assert np.bincount(actions, minlength=len(chances)) / 40_000 == pytest.approx(chances, abs=0.006)
    assert np.exp(log_chances) == pytest.approx(chances[actions], abs=1e-6)
    assert set(network.head.sample(*first, luck[:50], temperature=0)[0]) == {chances.argmax()}


@pytest.mark.parametrize("rounding", [np.asarray, in_bfloat16])
@pytest.mark.parametrize("name", ["common_ground_v0", "common_ground_v2", "tragedy"])
def test_the_sparse_forward_pass_is_the_dense_one_whatever_rows_come_together(name, rounding):
    game, weights = find_game(name), untrained(name).network.weights
    weights = {key: rounding(each) for key, each in weights.items()}
    random, network = np.random.default_rng(0), Network(game, weights)
    seen = (random.integers(-9, 9, (50, game.layout.size)) * (random.random(game.layout.size) < 0.3)).astype(
        "i1"
    )
    scaled = (seen * game.layout.scale)[:, columns_read(game)]
    hidden = np.maximum(scaled @ weights["layers.0.weight"].T + weights["layers.0.bias"], 0)
    dense = hidden @ weights["layers.1.weight"].T + weights["layers.1.bias"]
    assert network.outputs(seen) == pytest.approx(dense, abs=1e-4)
    assert (network.outputs(seen[7:8]) == network.outputs(seen)[7]).all()


@pytest.mark.parametrize("seed", range(4))
def test_beliefs_sum_to_one_and_respect_what_the_seat_knows(seed):
    bot = untrained()
    for view in views(seed):
        beliefs = json.loads(json.dumps(bot.beliefs(view)))
        assert sum(beliefs["seats"]) + beliefs["nobody"] == pytest.approx(1)
        assert beliefs["seats"][view["seat"]] == (view["role"] == "baron")
    for view in views(seed, open_roles=True):
        assert bot.beliefs(view)["seats"] == [seat["role"] == "baron" for seat in view["seats"]]
    assert bot.beliefs(views(seed, baron=False)[0]) == {"seats": [0] * 5, "nobody": 1}


def test_another_ruleset_warns_once_and_the_trained_one_never(bot_file):
    bot = load_bot("common-ground", bot_file)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        bot.beliefs(views()[0])
        bot.beliefs(views(ruleset={"assets": {"landmark": {"name": "Folly"}}})[0])
    changed = next(view for view in views(ruleset={"vote": {"legacy": 9}}) if view["legal"])
    with pytest.warns(RulesetWarning) as caught:
        assert {bot.act(changed), bot.act(changed)} <= set(changed["legal"])
    assert len(caught) == 1


def test_truncated_foreign_and_damaged_files_get_clear_errors(bot_file, tmp_path):
    bot, other = untrained(), tmp_path / "other.safetensors"
    with pytest.raises(InputError, match="for common-ground, not for tragedy"):
        load_bot("tragedy", bot_file)
    for content in (bot_file.read_bytes()[:-9], b"", b"PK\x03\x04 a zip"):
        other.write_bytes(content)
        with pytest.raises(InputError, match="truncated, or is not a bot file"):
            load_bot("common-ground", other)
    save_file({"weight": np.zeros(3)}, other)
    with pytest.raises(InputError, match="not a commonground bot file"):
        load_bot("common-ground", other)
    weights = bot.network.weights
    for tensors, changes, message in [
        (weights, {"version": 4}, "format version 4"),
        (weights, {"layout": "0"}, "observation layout"),
        ({**weights, "layers.1.bias": np.zeros(3, np.float32)}, {}, "damaged"),
        ({**weights, "layers.0.bias": np.full(12, np.nan, np.float32)}, {}, "damaged"),
    ]:
        write_tensors(other, tensors, bot.info.model_copy(update=changes))
        with pytest.raises(InputError, match=message):
            load_bot("common-ground", other)


def test_a_stored_bot_of_format_1_gives_the_outputs_that_it_always_did():
    bot = load_bot("common-ground", SAMPLES / "run_v1" / "citizen.safetensors")
    observation = np.resize(np.int8([3, -1, 0, 7, 2]), (1, bot.game.layout.size))
    chances = bot.action_probabilities(observation, np.ones((1, bot.game.action_count), bool))
    assert chances[0, ::65] == pytest.approx(
        json.loads((SAMPLES / "run_v1" / "expected.json").read_text()), rel=1e-4
    )


@pytest.mark.parametrize("game", all_games(), ids=lambda game: game.name)
def test_each_game_ships_a_small_panel_of_independent_seeds(game):
    assert champion_file(game) in game.part("panel").files
    bots = [load_bot(game, name) for name in panel_names(game)]
    assert [bot.info.config["seed"] for bot in bots] == [1, 2, 3, 4]
    for bot in bots:
        assert bot.path.stat().st_size <= 2_000_000
        assert (bot.info.ruleset_hash, bot.info.roles) == (game.ruleset.default().fingerprint, list(game.roles))
        assert '"/' not in json.dumps(bot.info.config)


def test_the_champion_answers_bare_v0_arrays_as_champion_v0_does():
    observations, masks, _ = common_ground_v0.batch(8, seed=1).observe()
    new, old = (
        load_bot("common-ground", name).action_probabilities(observations, masks)
        for name in ("champion", "champion_v0")
    )
    assert new.shape == masks.shape
    assert (new == old).all()


def test_tragedys_groups_choose_more_loosely_the_less_skill_they_have():
    def score(group):
        table = find_game("tragedy").table(group=group)
        return (
            play_games(table, Lineup("tragedy"), 600, 1)
            .games.states["public"]["seats"]["cows"][:, :4, 0]
            .mean()
        )

    assert score("family") < score("hobby") < score("expert")
