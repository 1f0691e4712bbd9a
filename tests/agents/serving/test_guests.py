"""Web games of several people: leaving, and the host's say over guests' seats."""

import pytest
from fastapi.testclient import TestClient

from tests.agents.serving.test_web_table import finish, links, web_app

PAIR = {"game": "tragedy", "people": 2, "seed": 1, "options": {"players": 3}}


@pytest.fixture
def client(roster, tmp_path):
    return TestClient(web_app(roster, limit=1, in_play=tmp_path))


def seated(client):
    host = client.post("/tables", json=PAIR).json()
    return [f"/tables/{each['id']}" for each in (host, client.post(f"/invitations/{links(host)[0]}").json())]


@pytest.mark.parametrize("leaver", [0, 1])
def test_whoever_gives_up_is_replaced_by_a_bot_and_the_other_is_told(client, roster, tmp_path, leaver):
    paths = seated(client)
    assert client.delete(paths[leaver]).status_code == 204
    client = TestClient(web_app(roster, in_play=tmp_path))
    first, *_, last = finish(client, client.get(paths[1 - leaver]).json())
    assert first["notices"] == [f"player_{leaver} has given up, and a bot now plays that seat."]
    assert (first["people"], bool(last["ending"])) == ([1 - leaver], True)
    assert client.get(paths[leaver]).json() == {"error": "You gave up this game."}


def test_the_last_to_give_up_frees_the_table(client, tmp_path):
    for path in seated(client):
        assert client.post("/tables", json=PAIR).status_code == 429
        client.delete(path)
    unopened = client.post("/tables", json=PAIR).json()
    client.delete(f"/tables/{unopened['id']}")
    assert client.post(f"/invitations/{links(unopened)[0]}").status_code == 404
    assert not list(tmp_path.iterdir())


def test_a_new_link_replaces_the_old_until_its_seat_has_moved(client, roster, tmp_path):
    host, checked = seated(client)
    assert client.post(f"{checked}/guests/0/link").status_code == 403
    assert {client.post(f"{host}/guests/{seat}/link").status_code for seat in (0, 2, 9)} == {409}
    unsent, sent = (links(client.post(f"{host}/guests/1/link").json())[0] for _ in range(2))
    assert (client.get(checked).status_code, client.post(f"/invitations/{unsent}").status_code) == (410, 404)
    guest = client.post(f"/invitations/{sent}").json()
    assert (guest["view"]["seat"], guest["guests"]) == (1, [])
    assert ["has seen its secrets" in notice for notice in guest["notices"]] == [True]
    for path in (host, f"/tables/{guest['id']}") * 2:
        client.post(f"{path}/moves", json={"action": "common"})
    for server in (client, TestClient(web_app(roster, in_play=tmp_path))):
        assert server.post(f"{host}/guests/1/link").status_code == 409


def test_the_host_can_give_a_bot_the_seat_of_a_guest_who_never_came(client):
    host = client.post("/tables", json=PAIR).json()
    *_, last = finish(client, client.post(f"/tables/{host['id']}/guests/1/bot").json())
    assert (last["people"], client.post(f"/invitations/{links(host)[0]}").status_code) == ([0], 404)
