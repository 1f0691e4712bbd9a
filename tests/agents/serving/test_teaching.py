"""Opponents of a group and a skill, and the reasons that Hint and the review give."""

import re
from itertools import product

import numpy as np
import pytest
from fastapi.testclient import TestClient

from commonground.agents.guide import guide_of
from commonground.agents.serving import session
from commonground.agents.serving.answers import answer
from commonground.agents.serving.roster import Roster
from commonground.envs import find_game
from commonground.envs.core.aec import GameEnv
from tests.agents.serving.positions import GAMES, decisions, save_untrained
from tests.agents.serving.test_web_table import finish, web_app
from tests.envs.common_ground.test_view_reading import JOINING, PLANT, VOTING, view_with

FAMILY = {"game": "common-ground", "bot": "typed", "options": {"group": "family"}, "seed": 2}


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    folder, versions = tmp_path_factory.mktemp("bots"), {"typed": "common_ground_v2", "plain": "common-ground"}
    return Roster(
        [f"{name}={save_untrained(game, folder / f'{name}.safetensors')}" for name, game in versions.items()]
    )


@pytest.fixture
def skills_played(monkeypatch):
    """By seat: the steps below an expert at which a network was asked to play it."""
    played = {}

    def noted(bot, position, *arguments, **keywords):
        played[position.seat] = int(bot.delegate(position)[1].private["inexperience"][0])
        return answer(bot, position, *arguments, **keywords)

    monkeypatch.setattr(session, "answer", noted)
    return played


def test_the_lobby_says_which_bots_play_types(typed):
    lobby = {entry["game"]: entry for entry in TestClient(web_app(typed)).get("/lobby").json()}
    able = {each["name"]: each["types"] for each in lobby["common-ground"]["opponents"]}
    assert (able["typed"], able["plain"], able["cooperator"]) == (True, False, False)
    assert list(lobby["common-ground"]["groups"]) == lobby["common-ground"]["options"]["group"]["enum"]
    assert not any(each["types"] for each in lobby["tragedy"]["opponents"])


@pytest.mark.parametrize(("skill", "steps"), [("regular", {1}), (None, {2, 3, 4})])
def test_the_group_and_skill_outlast_the_server_and_hints_stay_expert(
    typed, tmp_path, skills_played, skill, steps
):
    table = TestClient(web_app(typed, in_play=tmp_path)).post("/tables", json=FAMILY | {"skill": skill}).json()
    client, path = TestClient(web_app(typed, in_play=tmp_path)), f"/tables/{table['id']}"
    assert client.get(path).json() == table
    assert (table["skill"], table["view"]["options"]["group"]) == (skill, "family")
    skills_played.clear()
    assert client.get(f"{path}/hint").json()["reasons"]
    assert skills_played.pop(0) == 0
    *_, last = finish(client, table)
    assert (len(skills_played), set(skills_played.values()) <= steps, bool(last["suspicions"])) == (
        4,
        True,
        True,
    )


@pytest.mark.parametrize(
    "wanted",
    [
        {"bot": "plain"},
        {"bot": "cooperator", "skill": "casual"},
        {"bot": "plain", "options": {}, "skill": "casual"},
        {"skill": "best"},
    ],
)
def test_a_type_that_the_bots_would_not_play_is_refused(typed, wanted):
    response = TestClient(web_app(typed)).post("/tables", json=FAMILY | wanted)
    assert (response.status_code, response.json()["error"].startswith(("bot:", "skill:"))) == (422, True)


def reasons(view, move, beliefs=None):
    position = find_game(view.get("game", "common-ground")).read_view(view)
    table = position.table
    legal = table.names_of(table.look(position.public, position.private, np.array([position.seat]))[1][0])
    whole = table.game.write_view(table, position.public[0], position.private[0], position.seat, legal)
    assert move in legal
    guide = guide_of(table)
    return " ".join([*guide.reasons(table, whole, move, beliefs), guide.suspicion(table, whole, beliefs)])


SUSPECTING = {"seats": [0, 0.1, 0.6, 0.1], "nobody": 0.2}
RESERVE = {"asset": "forest_reserve", "district": "rim"}


@pytest.mark.parametrize(
    ("changes", "move", "said"),
    [
        ({"seats.0.capital": 30}, "build solar_farm rim", "It cools the world"),
        ({"seats.0.capital": 30}, "build fossil_fuel_plant rim", "It warms the world"),
        (
            {"seats.0.capital": 30, "agenda": "sanctuary", "seats.0.assets": [RESERVE]},
            "build nature_park rim",
            "your Agenda",
        ),
        (
            {"agenda": "bulwark", "seats.0.assets": [PLANT | {"defended": 1}]},
            "retire fossil_fuel_plant rim",
            "It sets back your Agenda",
        ),
        ({}, "seize fossil_fuel_plant rim seat+1", "It takes your Legacy from 1 to 2"),
        (JOINING, "join", "you raise its chance from"),
        (VOTING | {"seats.3.vote": 2, "seats.0.votes": 2}, "vote 2", "You keep 0 tokens"),
        (VOTING, "pass", "The Initiative cannot pass, whatever you give."),
        ({"phase": "accuse", "actions_left": 0}, "accuse seat+2 1", "that player_2 is the Baron at 60%"),
        (
            {"seats.2.conduct": {"votes_withheld": 3, "dirty_acquired": 0}},
            "pass",
            "suspects player_2 most, at 60%. That seat has held back 3",
        ),
    ],
)
def test_a_reason_tells_what_the_move_does(changes, move, said):
    assert said in reasons(view_with(changes), move, SUSPECTING)


def test_a_baron_is_told_of_no_suspect():
    assert "suspects" not in reasons(view_with({"role": "baron", "agenda": None}), "pass", SUSPECTING)


@pytest.mark.parametrize("game", GAMES)
def test_every_kind_of_move_has_a_reason(game):
    kinds = {
        (view["phase"], move.split()[0]): (view, move)
        for view in decisions(game, True)
        for move in view["legal"]
    }
    assert len(kinds) > 3
    assert all(reasons(view, move).strip().endswith(".") for view, move in kinds.values())


def test_the_legacy_income_and_agenda_that_a_reason_promises_are_what_playing_it_gives():
    env, luck, checked = (
        GameEnv(find_game("common-ground").table({"setup": {"capital": 30}})),
        np.random.default_rng(0),
        0,
    )
    env.reset(seed=0)
    while (view := env.view(agent := env.agent_selection))["legal"]:
        move = luck.choice([each for each in view["legal"] if not each.startswith("seize")])
        said = reasons(view, move) if view["actions_left"] == 2 else ""
        env.step(str(move))
        if said and move != "pass":
            after = env.view(agent)
            was, now = (each["seats"][view["seat"]]["legacy"] for each in (view, after))
            assert (f"Legacy from {was} to {now};" in said) == (was != now)
            met = ["Met," in "".join(guide_of(env.table).progress(env.table, each)) for each in (view, after)]
            assert ("It meets your Agenda" in said) == (met == [False, True])
            checked += 1
    assert checked > 15


def test_the_chance_of_an_overflow_is_that_of_counting_every_draw():
    risks = set()
    for view in [each for each in decisions("tragedy") if each["phase"] == "place"]:
        decks = [seat["unseen"] for seat in view["seats"] if seat["placed"] == "common"]
        decks += [view["dummy"]["unseen"]] if view["dummy"] else []
        if len(decks) < 4 and (told := re.search(r"overflows (\d+)%", reasons(view, "common"))):
            room = view["common_limit"] - view["common_cows"] - view["card"]
            risks.add(int(told[1]))
            assert int(told[1]) == pytest.approx(
                100 * np.mean([sum(cards) > room for cards in product(*decks)]), abs=0.51
            )
    assert len(risks) > 3
