"""What a Common Ground ruleset may add, each of its limits, and play at those limits."""

import re

import numpy as np
import pytest

from commonground.envs import InputError, common_ground_v0
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from tests.envs.common_ground.scene import PINNED, PLANT, QUIET, UNOWNED, Scene
from tests.envs.invariants import common_ground as check_invariants
from tests.envs.tables import is_over, random_move, started


def asset(kind, heat, **values):
    return {"name": "New", "kind": kind, "heat": heat, "cost": 1, "yield": 2, "legacy": 3, "supply": 4} | values


def card(*effects, copies=1):
    return {"title": "New", "effects": list(effects), "copies": copies}


def more_cards(count):
    return {f"scenarios.card_{number}": card() for number in range(count)}


def more_assets(count):
    return {f"assets.tar_{number}": TAR for number in range(count)}


def more_agendas(count):
    return {f"agendas.rich_{number}": {"title": "Rich", "goals": ["capital > 9"]} for number in range(count)}


def goals(count):
    return {"agendas.commons.goals": [" and ".join(["votes > 0"] * count)]}


def without(*decks):
    return {f"{deck}.{key}.copies": 0 for deck, key, _ in PINNED.cards if deck in decks}


TAR, REEF = asset("fossil", "dirty"), asset("nature", "clean")
ADDED = {"assets.tar_sands": TAR, "assets.reef": REEF, "assets.museum": asset("civic", "neutral")}
DIRTY_TILES = {f"assets.{key}.supply": 30 for key in (PLANT, "oil_refinery", "motorway")}
DIRTY_TILES |= {"assets.logging_camp.supply": 2}
EFFECTS = "scenarios.methane_burp.effects"
CARD_ROOM = 160 - len(PINNED.cards)

# The last values accepted, the first refused, and what the refusal says.
LIMITS = {
    "rounds": ({"setup.rounds": 12}, {"setup.rounds": 13}, "setup.rounds"),
    "tokens": ({"vote.max_tokens": 2}, {"vote.max_tokens": 3}, "vote.max_tokens"),
    "actions": ({"actions.per_turn": 4}, {"actions.per_turn": 5}, "actions.per_turn"),
    "marks": ({"dial.tipping_marks": [*range(501, 507)]}, {"dial.tipping_marks": [*range(501, 508)]}, "marks"),
    "rising marks": ({"dial.tipping_marks": []}, {"dial.tipping_marks": [540, 500]}, "tipping_marks must rise"),
    "first mark": ({"setup.ppm": 499}, {"setup.ppm": 500}, "above setup.ppm"),
    "danger": ({"dial.danger": 600}, {"dial.danger": 601}, "dial.danger"),
    "eras": ({"dial.second_era_round": 8}, {"dial.second_era_round": 9}, "dial.second_era_round"),
    "baselines": ({"baselines.baron_on": [1, 2, 3]}, {"baselines.baron_on": [1, 2]}, "baselines.baron_on"),
    "rolls": ({"collective.easiest": 11}, {"collective.easiest": 12}, "collective.easiest"),
    "die": ({"story.die": ["Rim"] * 6}, {"story.die": ["rim"] * 5}, "story.die"),
    "assets": (more_assets(11), more_assets(12), "a box holds 24 at most, not 25"),
    "dirty tiles": (DIRTY_TILES, DIRTY_TILES | {"assets.logging_camp.supply": 3}, "total 96 at most"),
    "agendas": (more_agendas(6), more_agendas(7), "1 to 12 Agendas"),
    "goals": (goals(4), goals(5), "agendas.commons.goals"),
    "busy draws": (
        {"scenarios.a": card("destroy dirty", "draw")},
        {"scenarios.a": card("destroy dirty", "defend clean", "draw", copies=2)},
        "do too much",
    ),
    "set-up tiles": (
        {f"assets.{PLANT}.supply": 4},
        {f"assets.{PLANT}.supply": 3},
        "cover the 4 in setup.unowned",
    ),
    "names": ({"assets.landmark.name": "x" * 80}, {"assets.landmark.name": "x" * 81}, "assets.landmark.name"),
    "keys": ({"scenarios." + "x" * 40: card()}, {"scenarios." + "x" * 41: card()}, "scenarios.xxx"),
    "cards": (more_cards(CARD_ROOM), more_cards(CARD_ROOM + 1), "160 different cards"),
    "copies": ({"weather.firestorm.copies": 12}, {"weather.firestorm.copies": 13}, "weather.firestorm.copies"),
    "effects": ({EFFECTS: ["close"] * 8}, {EFFECTS: ["close"] * 9}, EFFECTS),
    "amounts": ({EFFECTS: ["dial -30"]}, {EFFECTS: ["dial -31"]}, "at most 30"),
    "draws": (
        {"scenarios.a": card("draw", copies=2)},
        {"scenarios.a": card("draw", copies=3)},
        "4 copies with draw",
    ),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_each_limit_is_accepted_and_one_past_it_refused(limit):
    accepted, refused, message = LIMITS[limit]
    assert len(PINNED.with_values(accepted).pack()) == 1
    with pytest.raises(InputError, match=message):
        PINNED.with_values(refused)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"assets.solar_farm.cots": 1}, "assets.solar_farm.cots is not a known key. Did you mean 'cost'"),
        ({"assets.solar_frm.cost": 1}, "solar_frm is new, yet lacks: name, kind, .* Did you mean 'solar_farm'"),
        ({"scenarios.boom.title": "Boom"}, "scenarios.boom is new, yet lacks: effects"),
        ({"assets.solar_farm.kind": "enrgy"}, "assets.solar_farm.kind: .* Did you mean 'energy'"),
        ({"assets.solar_farm.heat": "dirty"}, "assets.solar_farm: heat is dirty for the kinds"),
        ({"assets.spare5": REEF}, "empty slots"),
        ({"assets.landmark.name": "two\nlines"}, "assets.landmark.name"),
        ({"setup.unowned": ["castle rim"]}, "setup.unowned: there is no asset 'castle'"),
        ({"setup.unowned": ["landmark moon"]}, "setup.unowned.0: .* delta, reach, verge, rim"),
        ({"weather.firestorm.kinds": ["dirty"]}, "weather.firestorm.kinds.0"),
        ({"wildcards.firestorm": card()}, "wildcards.firestorm: another deck"),
        ({EFFECTS: ["dail +3"]}, f"{EFFECTS}.0: .* Did you mean 'dial'"),
        ({EFFECTS: ["dial"]}, "is not an effect"),
        ({EFFECTS: [""]}, "is not an effect"),
        ({EFFECTS: ["dial 1.5"]}, "whole number"),
        ({EFFECTS: ["per_asset shiny +1"]}, "'shiny' is not one of"),
        ({EFFECTS: ["spawn landmrk rim"]}, f"{EFFECTS}: there is no asset 'landmrk'. Did you mean 'landmark'"),
        ({EFFECTS: ["draw", "close"]}, "last effect"),
        ({"initiatives.leak_patrol.effects": ["draw"]}, "an Initiative cannot draw"),
        (without("wildcards"), "need a card without draw"),
        (without("weather", "scenarios", "initiatives") | {"scenarios.a": card("draw")}, "without draw"),
    ],
)
def test_a_ruleset_that_cannot_be_played_is_refused_with_the_key(values, message):
    with pytest.raises(InputError, match=message):
        PINNED.with_values(values)


def test_effects_and_places_may_be_typed_loosely():
    loose = {
        EFFECTS: [" DIAL  3", "Per Asset Fossil -1", "spawn Solar Farm Rim"],
        "setup.unowned": ["Rail-Line RIM"],
    }
    ruleset = PINNED.with_values(loose)
    assert ruleset.flat()[EFFECTS] == ["dial +3", "per_asset fossil -1", "spawn solar_farm rim"]
    assert ruleset.setup.unowned == ["rail_line rim"]


def test_deleting_a_card_from_a_whole_file_warns_that_it_stays(tmp_path):
    blocks = CommonGroundRuleset.default().to_toml().split("\n\n")
    (tmp_path / "mine.toml").write_text("\n\n".join(blocks[:-1]))
    with pytest.warns(UserWarning, match="leaves out wildcards.* set its copies or supply to 0"):
        assert CommonGroundRuleset.load(tmp_path / "mine.toml") == CommonGroundRuleset.default()


def test_the_hash_follows_play_and_not_wording_or_the_order_of_entries():
    cards = {"scenarios.a": card("dial +1"), "scenarios.b": card("dial +2")}
    one, other = PINNED.with_values(cards), PINNED.with_values(dict(reversed(cards.items())))
    assert (one.fingerprint, one.pack().tobytes()) == (other.fingerprint, other.pack().tobytes())
    assert PINNED.with_values({"assets.landmark.name": "Tower"}).fingerprint == PINNED.fingerprint
    assert one.fingerprint != PINNED.fingerprint


def test_added_assets_take_spare_actions_and_leave_the_others_as_they_were():
    names = zip(PINNED.name_actions(), PINNED.with_values(ADDED).name_actions(), strict=True)
    assert all((old != new) == ("spare" in old) for old, new in names)


def test_an_added_dirty_asset_pays_heats_and_can_be_seized_and_claimed():
    scene = Scene(baron_seat=0, rules=ADDED).play("build tar_sands rim")
    assert (scene.next_world_turn(), scene.each("capital")[0]) == (1, 8 - 1 + 2)
    assert scene.seize("tar_sands", roll=2).play("claim").assets(0) == {
        "tar_sands delta": 1,
        "tar_sands rim": 1,
    }
    assert scene.seize("tar_sands").view()["community"][0]["asset"] == "tar_sands"


def test_an_added_clean_asset_cools_suffers_its_kinds_weather_and_counts_for_sanctuary():
    scene = (
        Scene(rules=ADDED).give(0, "reef", "delta", 4).give(UNOWNED, "museum", "rim").begin(card="firestorm")
    )
    assert (scene.ppm, scene.assets(0)) == (446, {"reef delta": 3})
    assert "buy museum rim" in scene.legal
    assert scene.deal_agenda(0, "sanctuary").finish()["scores"][0] == 3 * 3 + 3


def test_an_asset_without_supply_is_out_of_the_game():
    assert not any("motorway" in move for move in Scene(rules={"assets.motorway.supply": 0}).legal)


def everything(section, value, *keys):
    return {f"{section}.{key}": value for key in keys}


def every_asset(**values):
    return {f"assets.{key}.{name}": value for key in PINNED.assets for name, value in values.items()}


ERAS = ("baron_off", "baron_on", "unmasking")
PLENTY = {
    **every_asset(cost=0, legacy=30, **{"yield": 30}),
    **{f"assets.{key}.supply": 30 for key, each in PINNED.assets.items() if each.heat != "dirty"},
    **everything("income", 30, "community", "votes", "later_votes"),
    **everything("baselines", [-30] * 3, *ERAS),
    **everything("reckoning", 30, "payoff", "legacy", "apology"),
    "assets.motorway.supply": 24,
    "setup.unowned": ["motorway rim"] * 24 + ["landmark rim"] * 30,
    "setup": {"rounds": 12, "ppm": 100, "capital": 100, "votes": 30},
    "dial": {"per_extra_seat": -10, "free_seats": 0, "asset_cap": 30, "danger": 2000, "collapse": 2000},
    "collective": {"cost": 0, "last_round": 12, "easiest": 2, "hardest": 2, "early_legacy": 30},
    "vote": {"margin": -1, "dial": -30, "legacy": 30},
    "actions.per_turn": 4,
    "reckoning.after_rounds": [*range(1, 13)],
    "scenarios.quiet_day.effects": ["per_asset clean +30"] * 4,
    "initiatives.a": card(*["votes +30"] * 4),
    "initiatives.b": card(*["dial -30"] * 4),
}
POVERTY = {
    **every_asset(cost=100, legacy=-30, **{"yield": 0}),
    **everything("income", 0, "community", "votes", "later_votes"),
    **everything("baselines", [60] * 3, *ERAS),
    "setup": {"capital": 0, "votes": 0, "rounds": 12},
    "dial": {"per_extra_seat": 10, "ice_loss": 30, "per_tipping_token": 30, "danger": 2000, "collapse": 2000},
    "actions": {"per_turn": 1, "fundraise": 0},
    "reckoning.after_rounds": [],
    "scenarios.quiet_day.effects": ["capital -30", "votes -30", "per_asset dirty -30", "dial +30"],
}
# The most events in one step: every card that may draw does, at both ends of a reshuffle.
CHAINS = {
    "story.wildcard_round": 1,
    "wildcards.a": card("dial +1", "spawn landmark rim", "dial -1", "draw", copies=4),
    "scenarios.quiet_day.copies": 12,
}
CROWDED = {f"scenarios.card_{number}": card(copies=12) for number in range(160 - len(QUIET.cards))}


@pytest.mark.filterwarnings("error", "ignore:The Agenda")  # Without the JIT, NumPy warns of an overflow.
@pytest.mark.parametrize(
    ("values", "players"),
    [
        (PLENTY, 2),
        (PLENTY | {"setup.rounds": 2}, 6),
        (POVERTY, 6),
        (CHAINS, 2),
        (CROWDED | {"setup.rounds": 1}, 2),
    ],
    ids=["plenty", "plenty at six seats", "poverty", "chains", "crowded"],
)
def test_an_extreme_ruleset_plays_to_its_end(values, players):
    table = common_ground_v0.env(players, baron=True, ruleset=QUIET.with_values(values)).table
    env, random = started(table), np.random.default_rng(0)
    while not is_over(env):
        assert env.observation_space(env.agent_selection).contains(env.last()[0])
        env.step(random_move(env, random))
    check_invariants(table, env.games.states)
    # A number that wrapped round would not be the sum of its steps.
    movements = re.findall(r"([+-]\d+) to -?\d+ ppm", " ".join(env.history("player_0")))
    assert env.result()["ppm"] == table.ruleset.setup.ppm + sum(map(int, movements))


def test_a_game_that_collapses_before_anyone_is_asked_is_over_at_the_deal():
    ruleset = QUIET.with_values({"dial.danger": 455, "dial.collapse": 455})
    env = common_ground_v0.env(2, ruleset=ruleset)
    env.reset(seed=0)
    assert (is_over(env), env.result()["outcome"]) == (True, "collapse")
    with pytest.raises(InputError, match="before any seat is asked"):
        common_ground_v0.batch(1, players=2, ruleset=ruleset)
