"""The review of a finished web game, and other slow work."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi.testclient import TestClient

from commonground.agents.serving import web_game
from commonground.agents.serving.review import clear_costs
from commonground.agents.serving.roster import Roster
from commonground.envs.registry import find_game
from tests.agents.serving.test_web_table import finish, web_app

BEGUN, RELEASED = threading.Event(), threading.Event()


def held_up(*_):
    BEGUN.set()
    assert RELEASED.wait(60)
    return {}


class Slow:
    def act(self, view):
        held_up()
        return view["legal"][0]


@pytest.fixture(scope="module")
def shipped():
    return Roster([f"slow={__name__}:Slow"])


@pytest.mark.parametrize("planted", [[], [7]])
def test_of_forty_noisy_costs_only_a_real_one_is_reported_at_its_true_size(planted):
    """One batch is off by 0.04, so the dearest of forty harmless moves seems to cost about 0.09."""
    random = np.random.default_rng(0)

    def cost_in(row, batches):
        return random.normal(0.12 * (row in planted), 0.04, len(batches))

    trials = [dict(clear_costs(range(40), cost_in)) for _ in range(200)]
    assert np.mean([bool(found.keys() - planted) for found in trials]) < 0.05
    for row in planted:
        costs = [found[row] for found in trials if row in found]
        assert (len(costs) > 180, np.mean(costs)) == (True, pytest.approx(0.12, abs=0.005))


@pytest.mark.parametrize(("players", "unit"), [(1, " points"), (2, "% of a win")])
def test_the_review_finds_the_moves_that_threw_cows_away(shipped, players, unit):
    with TestClient(web_app(shipped, rules={find_game("tragedy"): None})) as client:
        wanted = {"game": "tragedy", "seed": 3, "options": {"players": players}}
        table, cards = client.post("/tables", json=wanted).json(), {}
        path = f"/tables/{table['id']}"
        assert client.get(f"{path}/review").status_code == 409
        while table["view"]["legal"]:
            cards[table["view"]["round"]] = table["view"]["card"]
            table = client.post(f"{path}/moves", json={"action": "common"}).json()
        review = client.get(f"{path}/review").json()
    assert [view["round"] for view in review["rounds"]] == list(range(1, 8))
    moves = review["costly_moves"]
    assert {(each["played"], each["better"]) for each in moves} == {("The common", "Your private pasture")}
    assert all(each["setting"].startswith(f"Your card has {cards[each['round']]} cow") for each in moves)
    assert all(each["worth"].endswith(unit) for each in moves)
    assert all(each["reasons"][0].startswith("It makes sure of") for each in moves)


@pytest.mark.parametrize("work", ["review", "bot"])
def test_slow_work_holds_up_no_other_table(shipped, monkeypatch, work):
    monkeypatch.setattr(web_game, "review", held_up)
    BEGUN.clear()
    RELEASED.clear()
    with TestClient(web_app(shipped)) as client, ThreadPoolExecutor(1) as visitor:

        def slow():
            wanted = {"game": "tragedy", "bot": "slow" if work == "bot" else "random"}
            *_, last = finish(client, client.post("/tables", json=wanted).json())
            return client.get(f"/tables/{last['id']}/review")

        waiting = visitor.submit(slow)
        try:
            assert BEGUN.wait(60)
            *_, last = finish(client, client.post("/tables", json={"game": "tragedy"}).json())
            assert (bool(last["ending"]), waiting.done()) == (True, False)
        finally:
            RELEASED.set()
        assert waiting.result().is_success
