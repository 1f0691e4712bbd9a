import numpy as np
import pytest

from commonground.envs.core.errors import InputError
from commonground.envs.registry import find_game
from commonground.training.fine_tuning import fine_tune
from tests.agents.untrained import untrained


def test_a_fine_tune_holds_the_table_uses_no_aid_and_leaves_its_start_alone():
    table, start = find_game("common-ground").table({"setup": {"capital": 9}}, players=3), untrained()
    start.info.config["ppo"] = {"entropy": [0.03, 0.007]}
    bot = fine_tune(table, start, 500, 1)
    config, name = bot.info.config, "layers.0.weight"
    assert bot.info.ruleset_hash == table.ruleset.fingerprint
    assert (config["mix"], config["options"]) == ({"others": 0}, dict(table.options))
    assert not any(value for aid, value in config["aids"].items() if not aid.endswith("until"))
    assert config["ppo"]["entropy"] == [0.007, 0.007]
    assert np.array_equal(start.network.weights[name], untrained().network.weights[name])
    assert 0 < np.abs(bot.network.weights[name] - start.network.weights[name]).max() < 0.01


def test_a_scripted_bot_cannot_adapt():
    with pytest.raises(InputError, match="'counter' is not"):
        fine_tune(find_game("tragedy").table(), "counter", 100, 1)
