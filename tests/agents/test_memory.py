"""Bots with memory and bots that answer in batches, and what any outside bot is handed."""

import json
import sys
from typing import ClassVar

import numpy as np
import pytest
import torch
from fastapi.testclient import TestClient

from commonground.agents import Bot, Lineup, load_bot, play_games
from commonground.agents.gym_env import OneSeatEnv
from commonground.agents.restricted import RestrictedBot
from commonground.agents.serving.http import create_app
from commonground.agents.serving.roster import Roster, opening_view
from commonground.agents.serving.session import Session
from commonground.envs import GameEnv, InputError, find_game
from commonground.envs.core.chance import game_seeds, scrambled
from commonground.evaluation.balance import measure_balance
from commonground.evaluation.bluff import score_bluffing
from commonground.training import as_bot
from tests.cli.running import run

GAME, TRAGEDY = find_game("common-ground"), find_game("tragedy")


class Diarist:
    finished: ClassVar[list] = []
    seeds: ClassVar[list] = []

    def __init__(self, seed=None):
        self.seeds.append(seed)
        self.heard, self.seats = [], set()

    def on_start(self, view):
        assert not self.heard

    def on_events(self, events):
        self.heard += events

    def act(self, view):
        self.seats.add(view["seat"])
        return view["legal"][len(self.heard) % len(view["legal"])]

    def on_end(self, view):
        self.finished.append((self, view))


@pytest.fixture(autouse=True)
def _fresh_diaries():
    Diarist.finished.clear()
    Diarist.seeds.clear()


def heard():
    return sorted([event["text"] for event in diarist.heard] for diarist, _ in Diarist.finished)


@pytest.mark.parametrize("source", [Diarist(), f"{__name__}:Diarist"])
@pytest.mark.parametrize("game", [GAME, TRAGEDY])
def test_each_seat_of_each_game_has_its_own_instance_and_hears_just_its_own_history(game, source):
    table, histories = game.table(players=4, talk=True), []
    played = play_games(table, Lineup(game, source), 3, 1, events=True)
    for row, seed in enumerate(played.seeds):
        env = GameEnv(table)
        env.reset(seed=int(seed))
        for action in played.moves.actions[played.moves.rows == row]:
            env.step(action)
        histories += map(env.history, env.possible_agents)
    assert heard() == sorted(histories)
    assert all(diarist.seats == {view["seat"]} and view["result"] for diarist, view in Diarist.finished)


def test_it_hears_the_learner_s_moves_and_a_person_s_too():
    env = OneSeatEnv("tragedy", bots=Diarist(), players=2)
    for _ in range(2):
        env.reset()
        while not env.step("common")[2]:
            pass
    session = Session.dealt(TRAGEDY.table(players=2), 0, load_bot(TRAGEDY, Diarist()), None, 1)
    session.let_the_bots_play()
    while not session.over:
        session.play("common")
        session.let_the_bots_play()
    placements = [sum(event["kind"] == "placed" for event in diarist.heard) for diarist, _ in Diarist.finished]
    assert placements == [14] * 3


def test_a_program_with_memory_gets_a_line_for_each_start_move_and_end(tmp_path):
    script, log = tmp_path / "bot.py", tmp_path / "log"
    script.write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    print(line, end='', file=open(sys.argv[1], 'a'), flush=True)\n"
        "    print(json.dumps({'action': 'common'}), flush=True)\n"
    )
    lineup = Lineup(TRAGEDY, f"exec+memory:{sys.executable} {script} {log}")
    assert not play_games(TRAGEDY.table(players=2), lineup, 2, 0).failures
    by_player = {}
    for message in map(json.loads, log.read_text().splitlines()):
        by_player.setdefault(message["player"], []).append(message["type"])
    assert list(by_player.values()) == [["start", *["act"] * 7, "end"]] * 4

    # Our own `bot` verb speaks the same lines.
    answers = run("bot", "tragedy", "--bot", f"{__name__}:Diarist", stdin=log.read_text()).out
    assert "error" not in answers
    assert [sum(event["kind"] == "drew" for event in each.heard) for each, _ in Diarist.finished] == [7] * 4


def test_http_keeps_each_named_player_apart_until_its_end():
    asked = {"game": "tragedy", "bot": "mine", "view": opening_view(TRAGEDY)}
    with TestClient(create_app(Roster([f"mine={__name__}:Diarist"]))) as client:
        for player, text in ("a1", "b2", "a3"):
            assert client.post(
                "/v1/act", json=asked | {"player": player, "events": [{"text": text}]}
            ).is_success
        for player in "aba":
            assert client.post("/v1/notify", json=asked | {"player": player, "type": "end"}).json() == {}
        assert client.post("/v1/notify", json=asked | {"type": "end"}).status_code == 422
    assert heard() == [["1", "3"], ["2"]]


def test_no_outside_bot_is_handed_the_seed_of_a_deal():
    name = f"{__name__}:Diarist"
    OneSeatEnv("tragedy", bots=name).reset(seed=77)
    measure_balance("tragedy", name, 2, 77, players=2, workers=1)
    run("play", "tragedy", "--bots", name, "--seed", 77, "--out", "/dev/null/none")
    assert Diarist.seeds
    assert not {77, *game_seeds(77, 2).tolist()} & set(Diarist.seeds)


@pytest.mark.parametrize("wrapped", [False, True])
def test_the_luck_of_an_outside_bot_is_not_the_scrambled_deal(wrapped):
    class Spy(Bot):
        def choose(self, turns):
            seen.extend(turns.seeds.tolist())
            return turns.masks.argmax(axis=1)

    seen, spy = [], Spy(TRAGEDY, "spy")
    bot = RestrictedBot(spy, np.zeros(TRAGEDY.action_count, bool)) if wrapped else spy
    seeds = play_games(TRAGEDY.table(), Lineup(TRAGEDY, bot), 2, 0).seeds
    invertible = scrambled(scrambled(seeds, "luck")[:, None] + np.arange(6, dtype=np.uint64), "")
    assert len(set(seen)) == 56
    assert not set(seen) & set((invertible[..., None] + np.arange(8, dtype=np.uint64)).ravel().tolist())


class FirstLegal:
    calls = 0

    def act_batch(self, observations, masks):
        assert observations.dtype == np.int8
        self.calls += 1
        return masks.argmax(axis=1)


def test_an_object_with_act_batch_is_a_bot_everywhere():
    bot = FirstLegal()
    assert len(play_games(TRAGEDY.table(), Lineup(TRAGEDY, bot), 100, 0).games) == 100
    assert bot.calls == 28
    assert load_bot(TRAGEDY, bot).act(opening_view(TRAGEDY)) == "private"
    assert measure_balance("tragedy", f"{__name__}:FirstLegal", 8, 1, players=2).failed_games == 0
    assert score_bluffing("tragedy", bot, games=8, limit="round").failed_games == 0


@pytest.mark.parametrize(
    "answer", [lambda masks: masks.argmin(axis=1), lambda masks: masks * 1.0, lambda masks: 1 / 0]
)
def test_a_bad_batch_fails_its_games_and_no_more(answer):
    bot = type("Bad", (), {"act_batch": lambda self, observations, masks: answer(masks)})()
    assert len(play_games(TRAGEDY.table(), Lineup(TRAGEDY, bot), 3, 0).failures) == 3


def test_our_bots_answer_batches_with_the_odds_that_they_state():
    env = GameEnv(GAME.table())
    env.reset(seed=1)
    bot, seen = load_bot(GAME, seed=0), env.observe(env.agent_selection)
    observations, masks = (np.tile(seen[key], (2000, 1)) for key in ("observation", "action_mask"))
    odds = bot.action_probabilities(observations[:1], masks[:1])[0]
    assert np.bincount(bot.act_batch(observations, masks), minlength=len(odds)) / 2000 == pytest.approx(
        odds, abs=0.04
    )
    assert bot.action_probabilities(observations[:1] * GAME.layout.scale, masks[:1])[0] == pytest.approx(odds)
    with pytest.raises(InputError, match="rows"):
        bot.act_batch(seen["observation"], seen["action_mask"])


def test_a_torch_module_becomes_a_bot_in_one_line():
    module = torch.nn.Linear(TRAGEDY.layout.size, TRAGEDY.action_count)
    module.bias.data[:] = torch.arange(TRAGEDY.action_count) * 100.0
    played = play_games(TRAGEDY.table(), Lineup(TRAGEDY, as_bot("tragedy", module)), 5, 0, events=True)
    assert set(played.moves.actions) == {TRAGEDY.table().action_index["common"]}
    with pytest.raises(InputError, match="inputs"):
        as_bot("common-ground", module)
