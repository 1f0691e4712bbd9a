"""Tragedy's view as a contract: it round-trips, may be sparse, and is refused by field when wrong."""

import copy
import json
import random
from pathlib import Path

import numpy as np
import pytest

from commonground.agents import load_bot
from commonground.agents.rollout import Rollout
from commonground.envs import InputError, tragedy_v0
from commonground.envs.core.states import Games
from commonground.envs.tragedy.view_model import ViewModel
from tests.envs.tragedy.rigging import GAME, Rigged

SAMPLE = Path(__file__).parents[2] / "samples" / "tragedy_view_v1.json"


def midgame():
    """Seat 1 is to place a 3; seat 2 started this round, and seat 0 followed."""
    game = Rigged(players=3, talk=True).rounds("10c10 9c2 8c-", "9c9 10c- 10p1")
    return game.move("4p4").move("2c8").hand(3)


def solo():
    return Rigged(players=1).rounds("10p 10", "9p 9", "8c 8").hand(1)


def seen_in(view):
    position = GAME.read_view(view)
    observations, masks = position.table.look(position.public, position.private, np.array([position.seat]))
    return observations[0].tolist(), masks[0].tolist()


def changed(view, path, value):
    view = target = copy.deepcopy(view)
    *parents, last = (int(part) if part.isdigit() else part for part in path.split("."))
    for part in parents:
        target = target[part]
    target[last] = value
    return view


@pytest.mark.parametrize(
    "options",
    [
        {"players": 1, "talk": True, "face_cards": True, "common_bonus": True},
        {"players": 3, "talk": True, "limit": "round", "low_deck": True, "private_bonus": True},
        {"players": 2, "reward": "score", "ruleset": {"deck": {"discards": 0}, "common": {"game_limit": 1000}}},
    ],
)
def test_every_seats_view_reads_back_to_its_observation_and_mask(options):
    env, bot = tragedy_v0.env(**options), load_bot("tragedy", "random", seed=0)
    env.reset(seed=2)
    for acting in env.agent_iter():
        for agent in env.possible_agents:
            view, seen = json.loads(json.dumps(env.view(agent))), env.observe(agent)
            assert seen_in(view) == (seen["observation"].tolist(), seen["action_mask"].tolist())
            assert GAME.read_view(view).filled == ()
        env.step(None if env.terminations[acting] else bot.act(env.view(acting)))


def test_a_stored_version_1_view_still_reads():
    view = json.loads(SAMPLE.read_text())
    assert seen_in(view) == tuple(part.tolist() for part in midgame().look(1))
    assert ViewModel.model_json_schema()["properties"].keys() >= view.keys()


def test_a_client_may_send_only_what_lies_on_its_table():
    view = {
        "version": 1,
        "game": "tragedy",
        "options": {"players": 2},
        "seat": 1,
        "card": 7,
        "round": 4,
        "phase": "place",
        "to_act": 1,
        "start_seat": 1,
        "seats": [
            {"private": [], "common": [10, 3], "lost": [9], "placed": None, "claim": None},
            {"private": [8, 6], "common": [], "lost": [10], "placed": None, "claim": None},
        ],
    }
    game = Rigged(players=2).rounds("10c 8p", "3c 6p", "9c 10c").hand(7)
    assert seen_in(view) == seen_in(game.view(1))
    assert {"legal", "busts", "common_cows", "seats.*.conduct"} <= set(GAME.read_view(view).filled)
    assert load_bot("tragedy", "private_first").act(view) == "common"


@pytest.mark.parametrize(
    ("game", "path", "value", "named"),
    [
        (midgame, "version", 2, "version"),
        (midgame, "game", "common-ground", "game"),
        (midgame, "options.players", 4, "seats"),
        (midgame, "options.talk", False, "seats.0.claim"),
        (midgame, "rules", {"private": {"limit": -1}}, "rules: private.limit"),
        (midgame, "seat", 3, "seat"),
        (midgame, "seat", None, "seat"),
        (midgame, "card", 11, "card"),
        (midgame, "card", 9, "card"),
        (midgame, "card", None, "card"),
        (midgame, "card", "3", "card"),
        (midgame, "round", 8, "round"),
        (midgame, "round", 2, "seats.0"),
        (midgame, "to_act", None, "to_act"),
        (midgame, "start_seat", 0, "seats.2.placed"),
        (midgame, "common_cows", 5, "common_cows"),
        (midgame, "common_limit", 60, "common_limit"),
        (midgame, "busts", 0, "busts"),
        (midgame, "legal", ["common"], "legal"),
        (midgame, "result", {"scores": [1, 2, 3]}, "result"),
        (midgame, "dummy", {"common": [], "lost": []}, "dummy"),
        (midgame, "seats.0.lost", [10], "seats.0.common"),
        (midgame, "seats.0.claim", 0, "seats.0.claim"),
        (midgame, "seats.0.score", 19, "seats.0.score"),
        (midgame, "seats.0.unseen", [1], "seats.0.unseen"),
        (midgame, "seats.1.placed", "common", "seats.1.placed"),
        (midgame, "seats.1.conduct.claims", 3, "seats.1.conduct.claims"),
        (midgame, "seats.1.conduct.lies", 2, "seats.1.conduct.lies"),
        (midgame, "seats.1.conduct.understated", 0, "seats.1.conduct"),
        (midgame, "rules", {"private": {"limit": 10}}, "seats.2.placed"),
        (midgame, "rules", {"private": {"limit": 9}}, "seats.2.private"),
        (midgame, "rules", {"common": {"game_limit": 20}}, "seats"),
        (solo, "dummy", None, "dummy"),
        (solo, "phase", "claim", "phase"),
        (solo, "dummy", {"common": [10, 9, 8], "lost": []}, "dummy.lost"),
        (solo, "dummy.lost", [], "dummy"),
    ],
)
def test_a_wrong_view_is_refused_with_the_field_named(game, path, value, named):
    with pytest.raises(InputError, match=f"^view: {named}: "):
        GAME.read_view(changed(game().view(), path, value))


def leaves(value, path=""):
    entries = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, entry in entries:
        yield f"{path}{key}"
        yield from leaves(entry, f"{path}{key}.")


def test_whatever_view_is_accepted_can_be_played_to_a_sound_end():
    chance, bot, accepted = random.Random(0), load_bot("tragedy", "bluffer"), 0
    values = [*range(-1, 12), None, True, "common", "private", "claim", "over", [], [5], {}, 1.5, 10**30]
    computed = {"unseen", "score", "common_cows", "common_limit", "private_limit", "rounds", "legal", "busts"}
    for game in (midgame, solo):
        text = json.dumps(game().view())
        view = json.loads(
            text, object_hook=lambda part: {key: part[key] for key in part if key not in computed}
        )
        for path in chance.choices(list(leaves(view)), k=700):
            try:
                table, public, private, seat, *_ = GAME.read_view(changed(view, path, chance.choice(values)))
            except InputError:
                continue
            accepted += 1
            seeds = np.zeros(1, np.uint64)
            games = Games.imagined(table, public, private, np.array([seat]), np.array([-1]), seeds)
            Rollout(games, [bot], np.zeros((1, 6), np.int64), seeds).play_out()
            seats = games.states["public"]["seats"][0, : table.players]
            assert (seats["unseen"] >= 0).all()
            assert (seats["unseen"].sum(axis=1) == 3).all()
    assert accepted > 40


def test_the_text_shows_a_seat_its_own_card_and_a_spectator_every_card():
    game = midgame()
    own = GAME.draw_text(game.view(1), [])
    assert all(part in own for part in ("round 3 of 7", "27 of 45 cows", "holds 3", "? in common, claims 8"))
    assert "2 in common, claims 8" in GAME.draw_text(game.view(1), [game.view(0)])


def test_the_picture_changes_with_a_known_card_and_not_with_a_hidden_one():
    one, other = (Rigged(players=2).move(f"{card}c").hand(5) for card in (1, 9))

    def pixels(game, seat):
        return GAME.draw_picture(game.view(seat), []).tobytes()

    assert pixels(one, 1) == pixels(other, 1)
    assert pixels(one, 0) != pixels(other, 0)
    assert GAME.draw_picture(solo().view(), []).size == GAME.draw_picture(midgame().view(), []).size
