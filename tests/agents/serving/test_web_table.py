import json
import threading
from contextlib import contextmanager
from itertools import count

import pytest
from fastapi.testclient import TestClient

from commonground.agents.serving import server
from commonground.agents.serving.http import create_app
from commonground.agents.serving.roster import Roster
from commonground.agents.serving.web import Tables, add_web_table
from commonground.envs import replay
from commonground.envs.registry import find_game
from tests.agents.serving.positions import GAMES, ruleset_of, save_untrained
from tests.browser import browser_page


@pytest.fixture(scope="module")
def roster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bots")
    return Roster([f"champion={save_untrained(game, folder / f'{game}.safetensors')}" for game in GAMES])


def web_app(roster, records=None, limit=10, clock=float, rules=None):
    rulesets = {find_game(game): ruleset_of(game) for game in GAMES} | (rules or {})
    app = create_app(roster)
    add_web_table(app, Tables(roster, records, rulesets, limit, 100, clock))
    return app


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
            assert state.keys() == {"id", "bot", "ruleset", "observed", "suspicions"}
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
        assert client.get(path).json() == table
        assert [each["view"] for each in finish(client, table)] == [
            each["view"] for each in finish(client, twin)
        ]


@pytest.mark.parametrize(
    "wanted",
    [
        {"seat": 5},
        {"seat": -1},
        {"bot": "x:Y"},
        {"options": {"ruleset": "x"}},
        {"role": "baron", "options": {"baron": False}},
    ],
)
def test_a_table_that_cannot_be_set_is_refused(roster, wanted):
    response = TestClient(web_app(roster)).post("/tables", json={"game": "common-ground", **wanted})
    assert (response.status_code, list(response.json())) == (422, ["error"])


def test_tables_are_limited_and_expire(roster):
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


@contextmanager
def serving(app):
    with server.listen("127.0.0.1", 0) as listener:
        running, address = server.make_server(app), server.address_of(listener)
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield address
        finally:
            running.should_exit = True
            thread.join()


@pytest.mark.slow
def test_whole_games_in_a_browser(roster, tmp_path):
    name = "<img src=x> Plant"
    rules = ruleset_of("common-ground").with_values({"assets.fossil_fuel_plant.name": name})
    app, requested = web_app(roster, tmp_path, rules={find_game("common-ground"): rules}), []
    with serving(app) as address, browser_page() as page:
        page.on("request", lambda request: requested.append(request.url))

        def settle():
            page.wait_for_selector('main[aria-busy="false"]', state="attached")
            assert page.locator("#error").is_hidden(), page.inner_text("#error")

        def shown():
            return page.request.get(f"{address}/tables/{page.url.split('#')[1]}").json()

        page.goto(address)
        for game in GAMES:
            form = page.locator(f".panel.{game}")
            form.locator("summary").click()
            form.locator("[name=seed]").fill("2")
            form.locator("[name=talk]").select_option("true")
            form.locator("button").click()
            settle()
            page.click("#hint")
            settle()
            assert page.locator(".hinted").count() > 0
            page.reload()
            settle()
            for number in count():
                legal = shown()["view"]["legal"]
                offered = page.eval_on_selector_all("[data-move]", "all => all.map(each => each.dataset.move)")
                assert sorted(offered) == sorted(legal)
                if not legal:
                    break
                page.dispatch_event(f'[data-move="{legal[number * 7 % len(legal)]}"]', "click")
                settle()
            result = shown()["view"]["result"]
            assert page.locator(".ending tbody td:last-child").all_inner_texts() == list(
                map(str, result["scores"])
            )
            if game == "common-ground":
                assert page.locator(".ending .role").all_inner_texts() == [
                    role.title() for role in result["roles"]
                ]
                assert page.locator(".suspicions tbody tr").count() == len(shown()["suspicions"]) > 1
                assert (name in page.inner_text("main"), page.locator("main img").count()) == (True, 0)
            page.set_viewport_size({"width": 360, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            page.click("text=Play again")
        page.goto(f"{address}/#gone")
        page.wait_for_selector("#error:has-text('expired')")
    assert all(url.startswith((address, "data:")) for url in requested)
    assert sorted(replay(file).table.game.name for file in tmp_path.iterdir()) == GAMES
