"""Web games on disk."""

import json
import os
import shutil

import pytest
from fastapi.testclient import TestClient

from commonground.agents.serving.roster import Roster
from tests.agents.serving.positions import SAMPLES, save_untrained
from tests.agents.serving.test_web_table import finish, links, web_app

TRAGEDY = {"game": "tragedy", "options": {"players": 2}}


def modes(folder):
    return [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())]


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_only_the_server_s_user_can_read_games_in_play_even_those_stored_before(roster, tmp_path):
    folder = tmp_path / "in-play"
    TestClient(web_app(roster, in_play=folder)).post("/tables", json=TRAGEDY)
    assert modes(folder) == [0o700, 0o600]
    shutil.copyfile(SAMPLES / "web_table_v1.json", folder / "old.json")
    folder.chmod(0o755)
    web_app(roster, in_play=folder)
    assert modes(folder) == [0o700, 0o600, 0o600]


def test_an_idle_game_frees_its_table_and_can_be_resumed_or_joined_for_ever(roster, tmp_path):
    now, folder = [0], tmp_path / "in-play"
    client = TestClient(web_app(roster, tmp_path, limit=1, clock=lambda: now[0], in_play=folder))
    idle = client.post("/tables", json={**TRAGEDY, "people": 2}).json()
    assert client.post("/tables", json=TRAGEDY).status_code == 429
    now[0] = 10**8
    other = client.post("/tables", json=TRAGEDY).json()
    assert client.get(f"/tables/{idle['id']}").json() == idle
    list(finish(client, other))
    now[0] *= 2
    assert client.post(f"/invitations/{links(idle)[0]}").json()["view"]["seat"] == 1
    assert len(list(folder.iterdir())) == len(list(tmp_path.glob("*.json"))) == 1  # The other is a record now.


def test_a_game_whose_record_or_file_could_not_be_written_is_not_dropped(roster, tmp_path):
    (blocked := tmp_path / "file").write_text("")
    now = [0]
    for records, in_play in ((blocked, tmp_path / "in-play"), (blocked, blocked)):
        client = TestClient(web_app(roster, records, clock=lambda: now[0], in_play=in_play))
        *_, last = finish(client, client.post("/tables", json=TRAGEDY).json())
        now[0] += 10**8
        assert client.get(f"/tables/{last['id']}/record").json()["result"] == last["view"]["result"]


def test_a_game_goes_on_when_its_bots_have_changed_or_gone(roster, tmp_path):
    folder, own = tmp_path / "in-play", save_untrained("tragedy", tmp_path / "own.safetensors", seed=1)
    before = TestClient(web_app(Roster([f"champion={own}", f"own={own}"]), in_play=folder))
    tables = [before.post("/tables", json={**TRAGEDY, "bot": bot}).json() for bot in ("champion", "own")]
    tables = [before.post(f"/tables/{each['id']}/moves", json={"action": "common"}).json() for each in tables]
    after = TestClient(web_app(roster, in_play=folder))
    for table, told in zip(tables, (0, 1), strict=True):
        first, *_, last = finish(after, after.get(f"/tables/{table['id']}").json())
        assert (first["view"], first["history"]) == (table["view"], table["history"])
        assert (len(first["notices"]), bool(last["view"]["result"])) == (told, True)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_game_of_each_version_resumes(roster, tmp_path, version):
    sample = shutil.copy(SAMPLES / f"web_table_v{version}.json", tmp_path / "game.json")
    (tmp_path / "damaged.json").write_text("{")
    client = TestClient(web_app(roster, in_play=tmp_path))
    first, *_ = finish(client, client.get("/tables/sample").json())
    assert (first["view"]["legal"], len(first["notices"])) == (["private", "common"], int(version > 1))
    assert json.loads(sample.read_text())["record"]["result"]
    assert (tmp_path / "damaged.json").read_text() == "{"
