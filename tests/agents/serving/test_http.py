import json
import re
import socket
from collections import Counter

import numpy as np
import pytest
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.strategies import one_of
from schemathesis.specs.openapi.checks import positive_data_acceptance

from commonground.agents.serving.answers import MAX_QUESTION_BYTES
from commonground.agents.serving.bodies import MAX_BATCH
from commonground.agents.serving.http import create_app
from commonground.agents.serving.roster import Roster
from commonground.agents.serving.server import listen
from commonground.envs import InputError
from tests.agents.serving.positions import GAMES, decisions, first_view, moments, save_untrained, sparse

pytestmark = pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")


class Clumsy:
    def act(self, view):
        return "resign"


@pytest.fixture(scope="module")
def roster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bots")
    mine = [f"mine={save_untrained(game, folder / f'{game}.safetensors')}" for game in GAMES]
    return Roster([*mine, f"clumsy={__name__}:Clumsy"])


@pytest.fixture(scope="module")
def client(roster):
    with TestClient(create_app(roster, ["https://table.example"])) as client:
        yield client


def asking(phase="action", **fields):
    return {"game": "common-ground", "bot": "mine", "view": first_view("common-ground", phase), **fields}


@pytest.mark.parametrize("game", GAMES)
def test_every_built_in_bot_answers_with_a_legal_move(client, game):
    names = client.get("/v1/bots").json()["bots"][game]
    assert {"champion", "random", "mine"} <= set(names)
    assert "optimal" not in names
    for name in set(names) - {"clumsy"}:
        for view in decisions(game)[:200:100]:
            told = client.post("/v1/act", json={"game": game, "bot": name, "view": view}).json()
            assert told["action"] in view["legal"]


def test_an_answer_holds_odds_a_value_and_beliefs(client, roster):
    asked = asking(bot="Mine")
    told = client.post("/v1/act", json=asked).json()
    assert sorted(told["probabilities"]) == sorted(asked["view"]["legal"])
    assert list(told["probabilities"].values()) == sorted(told["probabilities"].values(), reverse=True)
    assert sum(told["probabilities"].values()) == pytest.approx(1)
    assert told["beliefs"] == next(iter(roster.bots.values()))["mine"].beliefs(asked["view"])
    assert (type(told["value"]), told["filled"], told["warnings"]) == (float, [], [])


def test_an_answer_names_what_was_filled_in_and_warns_of_other_rules(client):
    view = sparse(first_view("common-ground", "action", variant=True))
    del view["legal"]
    told = client.post("/v1/act", json=asking(view=view)).json()
    assert {"legal", "seats.*.conduct"} <= set(told["filled"])
    assert "another ruleset" in told["warnings"][0]


def test_seeds_repeat_and_follow_the_odds_and_a_batch_answers_as_lone_requests_do(client):
    requests = [asking("vote", seed=seed) for seed in range(MAX_BATCH - 2)]
    requests += [asking(temperature=0), {"game": "tragedy", "view": first_view("tragedy", "place"), "seed": 1}]
    answers = client.post("/v1/act/batch", json={"requests": requests}).json()["answers"]
    for index in (0, 1, 2, -2, -1):
        assert client.post("/v1/act", json=requests[index]).json() == answers[index]
    counts = Counter(told["action"] for told in answers[:-2])
    for move, chance in answers[0]["probabilities"].items():
        assert counts[move] / counts.total() == pytest.approx(chance, abs=0.12)
    assert answers[-2]["probabilities"][answers[-2]["action"]] == 1


def test_one_seed_for_every_move_does_not_always_draw_the_same_side(client):
    views = [view for view in decisions("common-ground") if view["phase"] == "join"][:60]
    requests = [asking("join", view=view, seed=7, temperature=100) for view in views]
    answers = client.post("/v1/act/batch", json={"requests": requests}).json()["answers"]
    assert 0.25 < np.mean([told["action"] == "join" for told in answers]) < 0.75


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"game": "chess"}, "game: "),
        ({"bot": "champoin"}, "Did you mean 'champion'"),
        ({"seed": -1}, "seed"),
        ({"temperature": -1}, "temperature"),
        ({"view": {}}, "view: seat is missing"),
        ({"game": "tragedy"}, "view: game"),
        ({"veiw": 1}, "veiw"),
    ],
)
def test_a_bad_request_is_told_why(client, fields, said):
    response = client.post("/v1/act", json=asking(**fields))
    assert (response.status_code, said in response.json()["error"]) == (422, True)


def test_a_seat_that_is_not_to_act_gets_no_move(client):
    view = next(view for view, _, mask in moments("common-ground") if not mask.any())
    response = client.post("/v1/act/batch", json={"requests": [asking(), asking(view=view)]})
    assert response.json()["error"].startswith("requests.1: view: to_act")


def test_a_request_cannot_name_a_file_a_module_or_a_program(client, tmp_path):
    file, marker = save_untrained("common-ground", tmp_path / "b.safetensors"), tmp_path / "ran"
    for name in (str(file), f"{__name__}:Clumsy", f"exec:touch {marker}", "champion@64"):
        assert client.post("/v1/act", json=asking(bot=name)).status_code == 422
    assert not marker.exists()


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b'{"view": {}}\0', b"\xff", b"[" * 5000, b'{"\\ud800": 1}', b'{"seed": NaN}'],
    ids=len,
)
def test_a_body_that_is_no_request_is_refused(client, body):
    assert client.post("/v1/act", content=body).status_code == 422


def test_a_body_needs_no_content_type_and_may_start_with_a_byte_order_mark(client):
    assert client.post("/v1/act", content=json.dumps(asking()).encode("utf-8-sig")).status_code == 200


@pytest.mark.parametrize(
    ("plain", "unusual"),
    [
        ('"view"', r'"vi\u0065w"'),
        ('"view"', '"view": {"seat": 9}, "view"'),
        ('"view"', '"events": [{"view": {"text": "} ü"}}], "view"'),
        ('"seat": ', '"terms": {"}": 0}, "seat": '),
        ('"seat": ', '"terms": {"{": 0}, "seat": '),
        ('"action"', r'"\u0061ction"'),
        ('"seat": ', '"seat": 9, "seat": '),
    ],
)
def test_unusual_json_gets_the_same_answer(client, plain, unusual):
    body = json.dumps(asking(seed=1))
    told, odd = client.post("/v1/act", content=body).json(), body.replace(plain, unusual, 1)
    assert client.post("/v1/act", content=odd).json() == told
    assert (
        client.post("/v1/act/batch", content=f'{{"requests": [{odd}, {body}]}}').json()["answers"] == [told] * 2
    )


def test_a_batch_of_many_tables_and_seats_answers_each_as_if_alone(client):
    views = [view for game in GAMES for view in decisions(game)[::45]]
    requests = [{"game": view["game"], "bot": "mine", "view": view, "seed": 3} for view in views]
    answers = client.post("/v1/act/batch", json={"requests": requests}).json()["answers"]
    assert answers == [client.post("/v1/act", json=each).json() for each in requests]


def test_requests_past_the_limits_are_refused(client):
    assert client.post("/v1/act", content=b" " * (MAX_QUESTION_BYTES + 1)).status_code == 413
    assert client.post("/v1/act", content=iter([b" " * MAX_QUESTION_BYTES] * 2)).status_code == 413
    assert client.post("/v1/act/batch", content=b" " * 4_000_001).status_code == 413
    assert (
        client.post("/v1/act/batch", json={"requests": [asking("vote")] * (MAX_BATCH + 1)}).status_code == 422
    )


def test_the_failure_of_an_operators_bot_is_not_blamed_on_the_client(client):
    response = client.post("/v1/act", json=asking(bot="clumsy"))
    assert (response.status_code, "resign" in response.json()["error"]) == (502, True)


def test_only_the_allowed_origins_may_call(client):
    def allowed(origin):
        asks = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return client.options("/v1/act", headers=asks).headers.get("access-control-allow-origin")

    assert (allowed("https://table.example"), allowed("https://other.example")) == (
        "https://table.example",
        None,
    )


def test_the_docs_need_no_other_site_and_their_examples_work(client):
    page = client.get("/docs").text
    assert "//" not in page
    assert all(client.get(path).is_success for path in re.findall(r'(?:src|href)="(.*?)"', page))
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        if "post" in methods:
            for example in methods["post"]["requestBody"]["content"]["application/json"]["examples"].values():
                assert client.post(path, json=example["value"]).is_success
    assert client.get("/v1/health").json()["status"] == "ok"
    assert client.get("/v1/schemas/tragedy").json()["$id"] == "urn:commonground:tragedy:view:1"


def test_a_bot_that_cannot_be_loaded_stops_the_start():
    with pytest.raises(InputError, match="Cannot read"):
        Roster(["mine=missing.safetensors"])


@pytest.mark.slow
def test_schemathesis_finds_nothing(roster):
    api = schemathesis.openapi.from_asgi("/openapi.json", create_app(roster))
    for operation in (found.ok() for found in api.get_all_operations()):
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @settings(
            max_examples=5,
            deadline=None,
            derandomize=True,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(one_of(modes if operation.method == "post" else modes[:1]))
        def check(case):
            # A view can fit the schema and still be no position, which is refused.
            case.call_and_validate(excluded_checks=[positive_data_acceptance])

        check()


def test_connections_do_not_wait_to_fill_a_packet():
    with (
        listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as served,
    ):
        assert served.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_docs_offer_the_games_names(client):
    (game,) = client.get("/openapi.json").json()["paths"]["/v1/schemas/{game}"]["get"]["parameters"]
    assert game["schema"]["enum"] == list(GAMES)
