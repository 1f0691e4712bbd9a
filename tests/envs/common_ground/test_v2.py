"""common_ground_v2: offers, types, and an observation that knows no piece by its name or slot."""

import hashlib
import json
import re
from collections import Counter

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test, seed_test

import commonground.agents  # noqa: F401 (It registers the Gymnasium ids.)
from commonground.envs import (
    InputError,
    all_games,
    common_ground_v0,
    common_ground_v1,
    common_ground_v2,
    find_game,
)
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.rules.players import GROUP_TYPES, SKILLS
from commonground.envs.common_ground.view.v2.parts import UNREAD
from commonground.envs.core.states import Games
from tests.envs.common_ground.random_boxes import random_table
from tests.envs.common_ground.scene import CHOICES, PINNED, Scene
from tests.envs.tables import is_over, random_move, started

V0, V1, V2 = find_game("common-ground").versions


def test_its_layout_and_actions_never_change():
    names = hashlib.sha256("\n".join(V2.table().action_names).encode()).hexdigest()[:12]
    assert (V2.layout.fingerprint, names) == ("9dd86cd0f0a1", "bc66bc6fae74")


def test_it_plays_v1_s_games_and_begins_with_its_observation():
    old, new = common_ground_v1.env(talk=True), common_ground_v2.env(talk=True)
    random = np.random.default_rng(0)
    for env in (old, new):
        env.reset(seed=3)
    while not is_over(old):
        one, other = (env.observe(env.agent_selection) for env in (old, new))
        assert np.array_equal(one["action_mask"].nonzero(), other["action_mask"].nonzero())
        assert np.array_equal(one["observation"], other["observation"][: V1.layout.size])
        old.step(move := random_move(old, random))
        new.step(move)
    assert old.record() == new.record()


@pytest.mark.parametrize("module", [common_ground_v0, common_ground_v1])
@pytest.mark.parametrize(
    ("options", "cause"), [({"ruleset": CHOICES}, "the offer"), ({"group": "family"}, "the family group")]
)
def test_an_offer_or_a_group_gets_v2_unless_another_was_asked_for(module, options, cause):
    assert V0.table(**options).game is V2
    with pytest.raises(InputError, match=f"{cause}.*needs common_ground_v2"):
        module.env(**options)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_pettingzoo_s_checks_pass():
    options = {"ruleset": CHOICES, "group": "hobby"}
    api_test(common_ground_v2.env(**options), num_cycles=200)
    seed_test(lambda: common_ground_v2.env(**options), num_cycles=100)
    parallel_api_test(common_ground_v2.parallel_env(**options), num_cycles=50)


@pytest.mark.filterwarnings("ignore:.*is out of date")
def test_every_version_is_registered_with_pettingzoo_and_gymnasium():
    for game in (each for first in all_games() for each in first.versions):
        package, version = game.env_name.rsplit("_", 1)
        made = [pettingzoo.make(kind, f"commonground/{package}-{version}") for kind in ("aec", "parallel")]
        name = package.title().replace("_", "")
        made.append(gymnasium.make(f"commonground/{name}-{version}", bots="random").unwrapped)
        assert {env.table.game for env in made} == {game}


@pytest.mark.slow
@pytest.mark.parametrize("group", ["family", "hobby", "cutthroat"])
def test_a_group_deals_its_own_types(group):
    private = Games.dealt(V2.table(group=group), np.arange(400, dtype=np.uint64)).states["private"][:, :5]
    dealt = private["own_ambition"] - 1, len(SKILLS) - 1 - private["inexperience"]
    for drawn, lots in zip(dealt, GROUP_TYPES[group], strict=True):
        shares = {value: count / drawn.size for value, count in Counter(drawn.ravel().tolist()).items()}
        assert shares == pytest.approx({value: lots.count(value) / len(lots) for value in lots}, abs=0.04)


@pytest.mark.parametrize("group", ["family", "hobby", "cutthroat"])
def test_a_group_changes_nothing_else_of_the_deal(group):
    seeds = np.arange(30, dtype=np.uint64)
    states, experts = (Games.dealt(V2.table(group=each), seeds).states for each in (group, "expert"))
    states["private"]["own_ambition"] = states["private"]["inexperience"] = 0
    states["public"]["setup"]["group"] = 0
    assert states.tobytes() == experts.tobytes()


def test_each_seat_is_paid_by_its_own_ambition_and_told_its_own_type():
    scene = Scene(group="hobby").give(1, "landmark", "rim")
    scene.state.private["own_ambition"][:3] = 1 + np.array([20, 35, 80])
    scene.state.private["inexperience"][:3] = 0, 3, 1
    assert scene.view(1)["type"] == {"ambition": 0.35, "skill": "beginner"}
    obs = V2.layout.named(scene.env.observe("player_1")["observation"])
    assert (obs["ambition"], obs["inexperience"]) == (35, 3)
    scene.finish()
    assert scene.rewards == pytest.approx([0.8, 1, 0.2])


def test_experts_have_no_type_in_their_views_and_a_group_has_no_one_ambition():
    expert, family = (started(V2.table(PINNED, group=group)).view("player_0") for group in ("expert", "Family"))
    assert ("type" in expert, "group" in expert["options"], "ambition" in family["options"]) == (False,) * 3
    assert V0.read_view(family).filled == ()
    assert V0.read_view({key: value for key, value in family.items() if key != "type"}).filled == ("type",)
    with pytest.raises(InputError, match="leave ambition out"):
        V2.table(group="family", ambition=1)


def renamed(view):
    """Under keys that sort the other way round."""

    def other_key(found):
        return f"{found[1]}_{999 - int(found[2])}"

    return json.loads(re.sub(rf"(tile|aim|{'|'.join(c.DECKS)})_(\d+)", other_key, json.dumps(view)))


def observation_in(view):
    """By slice, with what is listed by slot put in the order of the pieces' first keys."""
    position = V0.read_view(view)
    table = position.table.in_version(V2)
    observation = table.look(position.public, position.private, np.array([position.seat]))[0][0]
    obs = {name: observation[at.start : at.start + at.size] for name, at in V2.layout.slices.items()}
    return obs, table.ruleset


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The Agenda")
@pytest.mark.parametrize("seed", range(1, 5))
def test_renaming_and_reordering_the_pieces_only_permutes_what_is_listed_by_slot(seed):
    random, moved = np.random.default_rng(seed), set()
    env = started(random_table(seed), seed)
    while not is_over(env):
        view = env.view(env.agent_selection)
        if view["phase"] == "choose" or random.random() < 0.1:
            (old, old_box), (new, new_box) = observation_in(view), observation_in(renamed(view))
            for name, values in old.items():
                if not np.array_equal(values, new[name]):
                    moved.add(name)
                    keys = "agenda_keys" if name == "agenda" else "asset_keys"
                    assert by_key(values, renamed(getattr(old_box, keys)), keys) == by_key(
                        new[name], getattr(new_box, keys), keys
                    ), name
        env.step(random_move(env, random))
    assert {name.rpartition(".")[2] for name in moved} <= UNREAD
    assert moved or len(env.table.ruleset.assets) == 1


def by_key(values, keys, kind):
    rows = values.reshape(c.MAX_AGENDAS if kind == "agenda_keys" else c.MAX_ASSETS, -1)
    return {key: row.tolist() for key, row in zip(keys, rows, strict=False) if row.any()}
