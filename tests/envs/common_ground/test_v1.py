"""common_ground_v1: the same games in larger spaces, chosen when a box needs them."""

import hashlib
import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test

from commonground.envs import InputError, common_ground_v0, common_ground_v1, find_game
from commonground.envs.common_ground import actions
from tests.envs.common_ground.scene import BOX, PINNED, Scene
from tests.envs.tables import is_over, random_move

V0, V1 = find_game("common-ground"), find_game("common_ground_v1")


def test_its_layout_and_actions_never_change():
    names = hashlib.sha256("\n".join(V1.table().action_names).encode()).hexdigest()[:12]
    assert (V1.layout.fingerprint, names) == ("174fe6177afd", "53c74fe7994d")


def test_it_plays_v0_s_games_and_shows_all_that_v0_does():
    old, new, random = (
        common_ground_v0.env(talk=True),
        common_ground_v1.env(talk=True),
        np.random.default_rng(0),
    )
    for env in (old, new):
        env.reset(seed=3)
    while not is_over(old):
        one, other = (env.observe(env.agent_selection) for env in (old, new))
        assert np.array_equal(one["action_mask"].nonzero(), other["action_mask"].nonzero())
        for name, piece in V0.layout.slices.items():
            start = V1.layout.slices[name].start
            assert (
                one["observation"][piece.start :][: piece.size] == other["observation"][start:][: piece.size]
            ).all()
        move = random_move(old, random)
        old.step(move)
        new.step(move)
    assert old.record() == new.record()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({f"assets.{key}": PINNED.assets["motorway"].model_dump() for key in "ab"}, "more than 6 dirty"),
        ({"assets.motorway.supply": 25}, "48 dirty tiles"),
        ({"agendas.commons.legacy": 1}, "Agendas of its own"),
        ({"scenarios.methane_burp.effects": ["richest: capital 1"]}, "'richest: capital [+]1'"),
    ],
)
def test_a_box_that_has_outgrown_v0_gets_v1_unless_v0_was_asked_for(values, cause):
    table = V0.table(PINNED.with_values(values))
    assert table.game is pickle.loads(pickle.dumps(table)).game is V1
    with pytest.raises(InputError, match=f"{cause}.*needs common_ground_v1"):
        common_ground_v0.env(ruleset=table.ruleset)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_pettingzoo_s_checks_pass():
    api_test(common_ground_v1.env(ruleset=BOX), num_cycles=200)
    parallel_api_test(common_ground_v1.parallel_env(ruleset=BOX), num_cycles=50)


def test_a_policy_sees_prices_modifiers_and_its_agenda():
    mine = {
        "scenarios.sale": {
            "title": "Sale",
            "effects": ["cost energy -2 for 3 rounds", "ban motorway for good"],
        },
        "agendas.miser": {"title": "Miser", "goals": ["capital >= 20"], "legacy": 5},
    }
    scene = Scene(rules=mine).deal_agenda(0, "miser").begin(card="sale")
    obs, slot = V1.layout.named(scene.env.observe("player_0")["observation"]), scene.ruleset.asset_keys.index
    solar = [obs[name][slot("solar_farm")] for name in ("costs", "yields", "legacies", "heats", "banned")]
    assert (solar, obs["banned"].nonzero()[0].tolist()) == ([8 - 2, 1, 1, -1, 0], [slot("motorway")])
    assert (obs["modifiers"][:3].tolist(), obs["modifier_rounds"][:3].tolist()) == ([-2, 0, 1], [3, 0, 9])
    assert (obs["agenda"].argmax(), obs["agenda_gap"], obs["agenda_bonus"]) == (6, 12, 2)


def test_v0_s_tables_of_actions_still_fit_its_masks():
    tables = actions.VERB_OF, actions.ASSET_OF, actions.DISTRICT_OF, actions.TARGET_OF, actions.TOKENS_OF
    assert {len(each) for each in tables} == {V0.action_count}
