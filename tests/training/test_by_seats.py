"""Training on a box whose values differ with the table's size."""

from collections import Counter

import numpy as np

from commonground.training import train
from commonground.training.config import build_config
from commonground.training.mix import Mix
from tests.envs.test_by_seats import BOX, GAME, plain

TINY = {
    "evaluation_games": 0,
    "mix": {"players": {"3": 1, "6": 1}},
    "ppo": {"hidden": [16], "games_per_batch": 12, "minibatch": 256},
    "league": {"styles": {"citizen": ["random"], "baron": ["random"]}},
}


def test_every_game_is_played_under_the_values_of_its_size_and_the_run_keeps_the_box(tmp_path):
    sizes = Counter()

    def watch(games, decisions):
        (players,) = np.unique(games.states["public"]["setup"]["players"]).tolist()
        assert games.table.rules.tobytes() == plain(players).pack().tobytes()
        sizes[players] += len(games)
        return np.zeros_like(games.rewards)

    trained = train(GAME, 10, 3, tmp_path, config=TINY, ruleset=BOX, extra_reward=watch)
    assert (sorted(sizes), sizes.total()) == ([3, 6], 12)
    for info in (trained.bot.info, train(GAME, 10, 3, tmp_path, resume=True).bot.info):
        assert (info.ruleset_hash, GAME.ruleset.load(info.config["ruleset"])) == (BOX.fingerprint, BOX)


def test_sizes_keep_their_shares_and_their_own_setups():
    box = {"by_seats": {"3": {"difficulty": dict.fromkeys(("easy", "standard", "hard"), 7)}}}
    mix = Mix(build_config(GAME, {"ruleset": box, "mix": {"players": {"3": 1, "6": 3}}}))
    random = np.random.default_rng(1)
    (three, few), (six, many) = mix.tables(random, np.arange(4000))
    assert sorted([*few, *many]) == list(range(4000))
    assert 900 < len(few) < 1100
    assert set(mix.draw(random, 50, three)["difficulty"]) == {7}
    assert set(mix.draw(random, 50, six)["difficulty"]) <= {-1, 0, 1}


def test_any_other_box_has_one_table_and_draws_no_lot_for_it():
    mix, random = Mix(build_config(GAME, {"ruleset": plain(3)})), np.random.default_rng(1)
    ((table, seeds),) = mix.tables(random, np.arange(9))
    assert (len(seeds), random.random()) == (9, np.random.default_rng(1).random())
    assert len(set(mix.draw(random, 500, table)["players"])) == 5
