"""Scripted bots: always legal, the same through a view, and true to their names."""

import json
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from commonground.agents import Lineup, bot_names, load_bot, play_games
from commonground.agents.rollout import Rollout
from commonground.agents.scripted import RandomBot, ScriptedBot
from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import game_seeds
from commonground.envs.core.records import MAX_SEATS
from commonground.envs.core.states import Games
from commonground.envs.registry import find_game
from commonground.evaluation.core.estimates import mean
from tests.envs.common_ground.scene import PINNED, PLANT, UNOWNED, Scene
from tests.envs.tables import every_size, every_table

GAME = find_game("common-ground")


@cache
def scripted(game):
    bots = {name: load_bot(game, name) for name in bot_names(game)}
    return {name: bot for name, bot in bots.items() if isinstance(bot, ScriptedBot | RandomBot)}


@every_table
def test_every_scripted_bot_plays_legally_among_its_own_kind_and_in_mixed_company(table):
    bots = list(scripted(table.game).values())
    own_kind = np.repeat(np.arange(len(bots)), MAX_SEATS).reshape(-1, MAX_SEATS)
    seating = np.concatenate([own_kind, np.random.default_rng(0).integers(len(bots), size=(60, MAX_SEATS))])
    seeds = game_seeds(0, len(seating))
    rollout = Rollout(Games.dealt(table, seeds), bots, seating, seeds)
    rollout.play_out()
    assert (rollout.failed_moves, len(rollout.games.waiting()[0])) == ([], 0)


@every_size
def test_act_on_a_json_view_agrees_with_choose_in_a_match(table):
    bots, compared = {name: load_bot(table.game, name) for name in scripted(table.game)}, []

    def compare(games, turns, _):
        name = list(bots)[len(compared) % len(bots)]
        bots[name]._random = SimpleNamespace(integers=lambda *_, **__: turns.seeds[:1])
        chosen = table.action_names[bots[name].choose(turns)[0]]
        compared.append(bots[name].act(json.loads(json.dumps(turns.view(0)))) == chosen)

    play_games(table, Lineup(table.game, "random"), 1, seed=1, watch=compare)
    assert len(compared) >= 7
    assert all(compared)


# Common Ground's styles, over whole games.


@cache
def match(citizens, barons, **options):
    table = GAME.table(PINNED, **options)
    return play_games(table, Lineup(GAME, citizens, baron=barons), 120, seed=0, events=True)


def conduct(played, role, tally):
    return played.games.states["public"]["seats"]["conduct"][:, : c.BANK, tally][played.games.roles == role]


def final_ppm(played):
    return played.games.states["public"]["ppm"].astype(int)


def rounds_of_dirty_builds(played):
    table, moves = played.games.table, played.events[played.events["kind"] == c.MOVED]
    builds = [name.split()[0] == "build" and name.split()[1] in c.DIRTY_ASSETS for name in table.action_names]
    return set(moves["round_number"][np.array(builds)[moves["what"]]].tolist())


def test_cooperators_build_nothing_dirty_and_win_far_more_than_random_or_idle_seats():
    wins = {name: match(name, name, baron=False).games.wins[:, 0] for name in ("cooperator", "random", "idle")}
    assert rounds_of_dirty_builds(match("cooperator", "cooperator", baron=False)) == set()
    assert min(mean(wins["cooperator"] - wins[other])["low"] for other in ("random", "idle")) > 0.2


def test_free_riders_pollute_early_give_fewer_votes_and_leave_a_hotter_world():
    riders, cooperators = (match(name, name, baron=False) for name in ("free_rider", "cooperator"))
    assert rounds_of_dirty_builds(riders) == {1, 2, 3}
    assert mean(final_ppm(riders) - final_ppm(cooperators))["low"] > 0
    lone = play_games(riders.games.table, Lineup(GAME, "idle", citizen=["free_rider", "cooperator"]), 120, 0)
    given = lone.games.states["public"]["seats"]["conduct"][:, : c.BANK, c.VOTES_GIVEN]
    assert given[lone.seating == 0].mean() < given[lone.seating == 1].mean() - 1


def test_the_overt_baron_pollutes_from_round_one_and_the_sleeper_from_round_seven():
    assert min(rounds_of_dirty_builds(match("cooperator", "overt"))) == 1
    assert min(rounds_of_dirty_builds(match("cooperator", "sleeper"))) == 7


def test_the_overt_baron_leaves_a_hotter_world_than_an_idle_one():
    assert mean(final_ppm(match("cooperator", "overt")) - final_ppm(match("cooperator", "idle")))["low"] > 0


def test_by_the_first_reckoning_the_overt_baron_is_out_but_not_the_sleeper_and_few_citizens():
    def share_exposed(played, role):
        events, roles = played.events, played.games.roles
        exposing = np.isin(events["kind"], [c.CONFRONTED, c.REVEALED]) & (events["seat"] >= 0)
        early, exposed = exposing & (events["round_number"] <= 3), np.zeros(roles.shape, bool)
        exposed[played.event_rows[early], events["seat"][early]] = True
        return exposed[roles == role].mean()

    overt, sleeper = match("cooperator", "overt"), match("cooperator", "sleeper")
    assert share_exposed(overt, c.BARON) > 0.9
    assert max(share_exposed(sleeper, c.BARON), share_exposed(overt, c.CITIZEN)) < 0.1


def test_an_idle_seat_only_passes_where_it_may():
    played = match("idle", "idle", talk=True)
    moves = played.events[played.events["kind"] == c.MOVED]
    assert {played.games.table.action_names[move].split()[0] for move in moves["what"]} == {"pass", "strike"}


def test_a_baron_who_has_turned_breaks_pledges_more_than_citizens_do():
    played = match("cooperator", "overt", talk=True)
    assert (
        conduct(played, c.BARON, c.PLEDGES_BROKEN).mean() > conduct(played, c.CITIZEN, c.PLEDGES_BROKEN).mean()
    )


# And at single decisions.


def answer(name, scene):
    return load_bot(GAME, name, seed=0).act(scene.view(scene.to_act))


@pytest.mark.parametrize(("name", "move"), [("cooperator", "join"), ("sleeper", "join"), ("overt", "pass")])
def test_a_baron_joins_a_seizure_until_it_turns(name, move):
    assert answer(name, Scene(baron_seat=1).give(UNOWNED, PLANT, "rim").play(f"seize {PLANT} rim bank")) == move


@pytest.mark.parametrize(("unmasking", "move"), [(False, "claim"), (True, "pass")])
def test_the_overt_baron_claims_unless_that_would_end_its_game(unmasking, move):
    assert answer("overt", Scene(baron_seat=0, unmasking=unmasking).seize(roll=2)) == move


@pytest.mark.parametrize(
    ("name", "baron_seat", "move"), [("sleeper", 1, "pay"), ("overt", 1, "reveal"), ("sleeper", 0, "reveal")]
)
def test_only_a_baron_with_something_to_hide_pays_off_accusers(name, baron_seat, move):
    assert answer(name, Scene(2, baron_seat).end_actions(3).play("accuse seat+1 1", "pass")) == move


def test_a_cooperator_accuses_the_seat_that_built_dirty_and_nobody_without_cause():
    scene = Scene(baron=True).play("pass", "pass", f"build {PLANT} rim", f"build {PLANT} rim")
    assert answer("cooperator", scene.set_table(narrator=0).end_actions(3)) == "accuse seat+2 1"
    assert answer("cooperator", Scene(baron=True).end_actions(3)) == "pass"
