import json

import pytest
from fastapi.testclient import TestClient

from commonground.agents.serving.http import create_app
from commonground.agents.serving.web import Tables, add_web_table
from commonground.envs import replay
from commonground.envs.registry import find_game
from commonground.evaluation.playtests import playtests
from tests.agents.serving.positions import GAMES, ruleset_of


def web_app(roster, records=None, limit=10, clock=float, rules=None, in_play=None):
    rulesets = {find_game(game): ruleset_of(game) for game in GAMES} | (rules or {})
    app = create_app(roster)
    add_web_table(app, Tables(roster, records, rulesets, limit, 100, clock, in_play))
    return app


def links(table):
    return [guest["invitation"] for guest in table["guests"]]


def finish(client, table):
    """Yields every state that the browser is sent."""
    while True:
        yield table
        if table["view"]["result"]:
            return
        table = client.post(f"/tables/{table['id']}/moves", json={"action": table["view"]["legal"][0]}).json()


@pytest.mark.parametrize("game", GAMES)
def test_the_browser_gets_only_its_seats_view_until_the_end_and_the_game_is_saved(roster, game, tmp_path):
    with TestClient(web_app(roster, tmp_path)) as client:
        first = client.post("/tables", json={"game": game, "seat": 1, "seed": 123456789}).json()
        assert client.get(f"/tables/{first['id']}/record").status_code == 409
        *during, last = finish(client, first)
        record = client.get(f"/tables/{first['id']}/record").json()
    assert [json.loads(file.read_text()) for file in tmp_path.iterdir()] == [record]
    env, sent = replay(record, 0), iter(during)
    for move in record["moves"]:
        if env.agent_selection == "player_1":
            state = next(sent)
            assert (state.pop("view"), state.pop("history")) == (env.view("player_1"), env.history("player_1"))
            of_the_table = {
                "id",
                "bot",
                "skill",
                "ruleset",
                "rules",
                "people",
                "absent",
                "guests",
                "notices",
                "seeded",
            }
            assert state.keys() == of_the_table | {
                "floor",
                "talk",
                "observed",
                "outcome",
                "progress",
                "board",
                "card",
                "in_force",
                "moves",
                "ending",
                "suspicions",
            }
            assert state["ending"] is None
            assert state["suspicions"] is None
            assert "123456789" not in json.dumps(state)
        env.step(move)
    assert last["view"] == env.view("player_1")
    if game == "common-ground":
        assert last["suspicions"][0]["round"] == 1
        assert [each is None for each in last["suspicions"][-1]["beliefs"]] == [
            False,
            True,
            False,
            False,
            False,
        ]


def test_a_bad_or_stale_move_changes_nothing_and_neither_does_a_hint(roster):
    with TestClient(web_app(roster)) as client:
        table, twin = (client.post("/tables", json={"game": "tragedy", "seed": 5}).json() for _ in range(2))
        path = f"/tables/{table['id']}"
        assert client.post(f"{path}/moves", json={"action": "claim 3"}).status_code == 422
        assert client.post(f"{path}/moves", json={"action": "common", "seen": 0}).status_code == 409
        assert client.get(f"{path}/hint").json()["action"] in table["view"]["legal"]
        assert client.get(f"{path}/hint?seen=0").status_code == 409
        assert client.get(path).json() == table
        assert [each["view"] for each in finish(client, table)] == [
            each["view"] for each in finish(client, twin)
        ]


@pytest.mark.parametrize(
    "wanted",
    [
        {"seat": 5},
        {"seat": -1},
        {"people": 6},
        {"bot": "x:Y"},
        {"options": {"ruleset": "x"}},
        {"role": "baron", "options": {"baron": False}},
    ],
)
def test_a_table_that_cannot_be_set_is_refused(roster, wanted):
    response = TestClient(web_app(roster)).post("/tables", json={"game": "common-ground", **wanted})
    assert (response.status_code, list(response.json())) == (422, ["error"])


def test_tables_are_limited_and_expire_where_nothing_is_saved(roster):
    now = [0]
    with TestClient(web_app(roster, limit=2, clock=lambda: now[0])) as client:

        def opened():
            return client.post("/tables", json={"game": "tragedy"})

        idle, finished = opened().json(), opened().json()
        assert opened().status_code == 429
        list(finish(client, finished))
        used = opened().json()
        now[0] = 60
        assert client.get(f"/tables/{used['id']}").is_success
        now[0] = 120
        assert [client.get(f"/tables/{each['id']}").status_code for each in (idle, finished, used)] == [
            404,
            404,
            200,
        ]


def test_a_game_ends_well_where_it_cannot_be_saved(roster, tmp_path, caplog):
    (tmp_path / "file").write_text("")
    with TestClient(web_app(roster, tmp_path / "file")) as client:
        *_, last = finish(client, client.post("/tables", json={"game": "tragedy"}).json())
    assert last["view"]["result"]["winners"]
    assert "Cannot write" in caplog.text


def test_each_person_gets_only_their_own_seat_and_games_outlast_the_server(roster, tmp_path):
    def restarted():
        return TestClient(web_app(roster, tmp_path, in_play=tmp_path / "in-play"))

    host = restarted().post("/tables", json={"game": "common-ground", "people": 3, "seed": 4}).json()
    client = restarted()
    guests = [client.post(f"/invitations/{token}").json() for token in links(host)]
    assert {client.post(f"/invitations/{token}").status_code for token in links(host)} == {404}
    keys, sent = [each["id"] for each in (host, *guests)], []
    assert not any(key in file.read_text() for key in keys for file in tmp_path.glob("in-play/*"))
    while not (tables := [client.get(f"/tables/{key}").json() for key in keys])[0]["view"]["result"]:
        sent.append(tables)
        (mover,) = (table for table in tables if table["view"]["legal"])
        idle = next(table for table in tables if table is not mover)
        assert client.post(f"/tables/{idle['id']}/moves", json={"action": "pass"}).status_code == 422
        client.post(f"/tables/{mover['id']}/moves", json={"action": mover["view"]["legal"][0]})
        client = restarted() if len(sent) == 10 else client
    (record,) = (json.loads(file.read_text()) for file in tmp_path.glob("*.json"))
    env, moments = replay(record, 0), iter(sent)
    for move in record["moves"]:
        for seat, table in enumerate(next(moments) if env.games.to_act[0] < 3 else ()):
            assert (table["view"], table["history"]) == (
                env.view(f"player_{seat}"),
                env.history(f"player_{seat}"),
            )
            assert [key in json.dumps(table) for key in keys] == [other == seat for other in range(3)]
        env.step(move)
    assert playtests("common-ground", tmp_path, "random", 4, 1).recorded_games == 1
