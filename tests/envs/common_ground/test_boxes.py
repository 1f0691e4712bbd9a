"""Starting Capital by place, the rulings' switches and the second box."""

import pytest

from commonground.envs import InputError, common_ground_v0
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.ruleset import CommonGroundRuleset as Ruleset
from tests.envs.common_ground.scene import STILL

LEAN = Ruleset.load("lean")


@pytest.mark.parametrize("seed", range(4))
def test_starting_capital_goes_clockwise_from_the_first_narrator(seed):
    env = common_ground_v0.env(players=5, ruleset=STILL.with_values({"setup.capital": [3, 5, 9]}))
    env.reset(seed=seed)
    view = env.view("player_0")
    assert [view["seats"][(view["narrator"] + place) % 5]["capital"] for place in range(5)] == [3, 5, 9, 9, 9]


@pytest.mark.parametrize("capital", [[], [8] * 7, [8, -1], [8, "9"], True, 101])
def test_bad_starting_capital_names_the_key(capital):
    with pytest.raises(InputError, match=r"setup\.capital"):
        Ruleset.default().with_values({"setup.capital": capital})


def test_the_default_keeps_its_hash_and_each_switch_has_its_own():
    default = Ruleset.default()
    assert default.fingerprint == default.with_values({"setup.capital": [8, 8]}).fingerprint == "97d97122830a"
    switched = [default.with_values({f"rulings.{name}": True}) for name in default.rulings.model_dump()]
    assert len({each.fingerprint for each in [default, *switched]}) == 4
    assert not any(each.is_variant() for each in switched)


def test_lean_keeps_every_printed_value_and_follows_the_hints():
    default = {value.key: value for value in Ruleset.default().origins()}
    assert all(
        default[key].origin == "house" for key, value in LEAN.flat().items() if value != default[key].value
    )
    assert not LEAN.is_variant()
    for card in LEAN.initiatives.values():
        assert all(effect.amount < 0 for effect in card.parsed_effects if effect.operation == "dial")
    returns = {key: asset.income / asset.cost for key, asset in LEAN.assets.items()}
    assert min(returns[key] for key in c.DIRTY_ASSETS) > max(returns[key] for key in c.OTHER_ASSETS)
    assert min(LEAN.baselines.baron_on) + LEAN.dial.ice_loss > LEAN.dial.asset_cap


def test_balanced_is_a_variant_with_its_own_values_at_three_seats():
    box = Ruleset.load("balanced")
    assert (box.box, box.is_variant(), box.fingerprint) == ("balanced", True, "d0a6068626bc")
    assert [list(box.at(size).baselines.baron_on) for size in (3, 4)] == [[5, 8, 9], [8, 11, 13]]


def test_a_ruleset_knows_the_box_that_it_was_made_from(tmp_path, monkeypatch):
    mine = LEAN.with_values({"assets.solar_farm.cost": 4})
    assert (mine.box, Ruleset.default().with_values({"assets.solar_farm.cost": 5}).box) == ("lean", "default")
    assert [value.key for value in mine.origins() if value.changed] == ["assets.solar_farm.cost"]
    assert mine.to_toml().count("# yours") == 1
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lean").write_text(mine.to_toml())
    assert (Ruleset.load("lean"), Ruleset.load(" Lean")) == (mine, LEAN)  # A file of that name comes first.
