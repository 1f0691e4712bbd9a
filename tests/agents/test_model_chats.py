"""What a model is told, what it may answer ahead, and what a small context does to its chat."""

import hashlib
import json
import re
import threading
import zlib
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.guide import Plan, guide_of
from commonground.agents.llm import RunStopped, language_models
from commonground.agents.llm.answers import Question
from commonground.agents.llm.journal import Journal
from commonground.agents.llm.overflow import overflow_in
from commonground.agents.llm.prompt import SHORT_PROMPT, Prompt, Recollection, size_of
from commonground.agents.llm.server import Reply
from commonground.agents.serving.review import moments
from commonground.envs import find_game
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.description import GAME_V2
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.errors import InputError
from tests.agents.model_server import model_server, playing, refusal

SAMPLES = Path(__file__).parents[1] / "samples"
GAME = find_game("common-ground")
TABLE = GAME.table(talk=True)


class Model:
    """Moves by the prompt alone, with whatever `more` adds to that."""

    def __init__(self, more=lambda keys: {}):
        self.more, self.asked = more, []

    def complete(self, messages, schema):
        self.asked.append((messages, keys := schema["properties"]))
        legal = keys["move"]["enum"]
        move = legal[zlib.crc32(messages[-1]["content"].encode()) % len(legal)]
        return Reply(json.dumps({"move": move} | self.more(keys)), prompt_tokens=size_of(messages))

    def questions(self):
        return [messages[-1]["content"] for messages, _ in self.asked]


def play(model, table=TABLE, **settings):
    """The model's moves in one seat, as phase and name."""
    with language_models(servers={"m": model}, concurrency=1, **settings) as calls:
        lineup = Lineup(GAME, "cooperator", citizen=["llm:m", "cooperator"])
        played = play_games(table, lineup, 1, 1, events=True)
    own = played.events[
        (played.events["kind"] == c.MOVED) & (played.events["seat"] == list(played.seating[0]).index(0))
    ]
    return [(c.PHASES[each["amount"]], table.action_names[each["what"]]) for each in own], calls


@cache
def finished():
    env, bot = GameEnv(GAME_V2.table(talk=True)), load_bot(GAME, "cooperator", 1)
    env.reset(seed=3)
    while (view := env.view(env.agent_selection))["legal"]:
        env.step(bot.act(view))
    return env


def test_the_briefing_has_the_figures_of_the_true_observation():
    checked = set()
    for env, number, _ in moments(finished()):
        view = env.view(env.agent_selection)
        if (number, view["phase"]) in checked:
            continue
        checked.add((number, view["phase"]))
        obs = GAME_V2.layout.named(env.observe(env.agent_selection)["observation"][None])[0]
        facts, matter, moves = guide_of(env.table).briefing(env.table, view)
        end, cards, cooling = map(int, re.findall(r"[-+]?\d+", facts["Forecast"])[:3])
        assert (min(end - 550, 127), cards, cooling) == (
            obs["projected"],
            obs["cards_dial"],
            obs["cards_cooling"],
        )
        assert (f"drifts {obs['drift']:+d}" in facts["Dial"]) == (number < 10)
        assert facts["Cards to come"].startswith("{} Weather, {} Scenarios, {} Init".format(*obs["deck"]))
        seats = np.roll(obs["seats"][:5], view["seat"])
        rows = {
            name.replace("_", " ").capitalize(): seats["conduct"][:, at] for at, name in enumerate(c.CONDUCT)
        }
        for name, row in (rows | {"Capital a round": seats["income"]}).items():
            assert facts.get(name, "0 0 0 0 0") == " ".join(map(str, row))
        if obs["agenda_distance"]:
            assert f"About {obs['agenda_distance'] / 4:g} step" in str(facts)
        assert (f"the dice need {obs['roll_needed']} (" in str(matter)) == bool(view["seizure"])
        if view["phase"] == "vote":
            assert f"It is {max(0, obs['votes_short'])} token" in str(matter)
        for move in (move for move in moves if move.startswith("build")):
            _, asset, district = move.split()
            place = 4 * env.table.ruleset.asset_keys.index(asset) + c.DISTRICTS.index(district)
            assert ("Helps your Agenda" in moves[move]) == (obs["agenda_by_owning"][place] > 0)
            checked.add("Helps" in moves[move])
    assert {True, False} < checked
    assert {"vote", "join", "accuse"} < {each[1] for each in checked - {True, False}}


def test_a_prompt_is_the_same_whatever_the_secrets_of_others_and_differs_with_its_own():
    def asked(env):
        view = env.view(env.agent_selection)
        return prompt.asking(env.table, view, Question(view["legal"]), Recollection(), True, 16_000).messages

    prompt, phases = Prompt(), set()
    for env, _, _ in moments(finished()):
        view, state = env.view(env.agent_selection), env.games.states
        if view["phase"] in phases or view["role"] == "baron":
            continue
        phases.add(view["phase"])
        before, true = asked(env), state.copy()
        others = np.arange(5) != view["seat"]
        for name, size in (("role", 2), ("agenda", 6), ("sealed_target", 5), ("sealed_tokens", 3)):
            state["private"][name][0, :5][others] = (state["private"][name][0, :5][others] + 1) % size
        state["hidden"]["streams"] += 1
        assert asked(env) == before
        state["private"]["agenda"][0, view["seat"]] = (true["private"]["agenda"][0, view["seat"]] + 1) % 6
        assert asked(env) != before
        state[:] = true
    assert {"action", "vote", "join", "accuse"} <= phases


def test_a_chat_only_grows_until_it_is_full_and_its_changes_add_up_to_the_table():
    def told(messages):
        tables = [each["content"].partition("# The table now\n")[2] for each in messages]
        facts = dict(re.findall(r"(?m)^([^:\n]+): (.*)$", "\n".join(tables)))
        return {name: fact for name, fact in facts.items() if fact != "none" and re.search(kept, name)}

    kept = r" in (delta|reach|verge|rim)$|^(Dial|Forecast|Capital|Joins|Last vote)$"
    long, short = (Model(lambda keys: {"move": keys["move"]["enum"][-1]}) for _ in range(2))
    assert play(long, max_prompt_tokens=9000)[0] == play(short, max_prompt_tokens=2000)[0]
    chats = [messages for messages, _ in long.asked]
    grown = [later[: len(first)] == first for first, later in pairwise(chats)]
    assert 0 < grown.count(False) < len(grown) / 4
    assert 8000 < max(map(size_of, chats)) <= 9000
    assert list(map(told, chats)) == [told(messages) for messages, _ in short.asked]
    assert any(": none\n" in each for each in long.questions())


def test_a_plan_is_played_without_a_call_unless_it_can_no_longer_be():
    def planner(second):
        def more(keys):
            legal, later = keys["move"]["enum"], keys.get("then", {}).get("items", {}).get("enum", [])
            if "fundraise" in legal:
                return {"move": "fundraise", "then": [move for move in later if move.startswith(second)][:1]}
            return {"move": legal[0], "then": later[-1:]}

        return Model(more)

    moves, calls = play(model := planner("pass"))
    actions = [move for phase, move in moves if phase == "action"]
    assert actions == ["fundraise", "pass"] * (len(actions) // 2)
    assert {("pledge", "pass"), ("vote", "vote 2")} <= set(moves)
    assert any(move.startswith("accuse") for _, move in moves)
    assert not re.search(r"\(1 left|is to vote|secret accusation\.", str(model.questions()))
    assert calls.spent["m"]["decisions"] - calls.spent["m"]["ahead"] == len(model.asked)
    moves, _ = play(model := planner("defend"))  # Of what it never built.
    assert {move for phase, move in moves if phase == "action"} == {"fundraise"}
    assert "(1 left" in str(model.questions())


def test_a_planned_vote_that_has_become_certain_to_lose_is_asked_again(monkeypatch):
    guide = guide_of(TABLE)
    monkeypatch.setitem(vars(guide), "losing", lambda table, view: {"pass"} if view["phase"] == "vote" else ())
    play(model := Model(lambda keys: {"then": ["pass"]}))
    assert "is to vote" in str(model.questions())
    assert "(1 left" not in str(model.questions())


def test_a_standing_answer_holds_until_it_is_withdrawn():
    def more(keys):
        is_late = int(re.findall(r"Round: (\d+)", str(model.questions()))[-1]) > 3
        move = "fundraise" if "fundraise" in keys["move"]["enum"] else "pass"
        return {"move": move, "standing": ["bribe all", "ask join" if is_late else "always join"]}

    moves, calls = play(model := Model(more))
    joins = [move for phase, move in moves if phase == "join"]
    assert re.fullmatch("(pass)?(join)+(pass)+", "".join(joins))
    assert calls.spent["m"]["ahead"] == joins.count("join")
    assert all(f"Your standing answers: {each}" in str(model.questions()) for each in ("always join", "none"))


@pytest.mark.parametrize(
    ("then", "kept"),
    [(["B", "a", "b"], ["b", "a"]), ("a", ["a"]), (["c", "a"], []), ([["a"]], []), (None, []), ({"a": 1}, [])],
)
def test_a_plan_ends_at_its_first_move_that_was_not_offered(then, kept):
    question = Question(["a"], plan=Plan("action", ["a", "b"], 2, ""))
    assert question.read(Reply(json.dumps({"move": "a", "then": then}))).then == kept


def test_a_bot_that_is_shown_views_alone_carries_nothing_from_one_to_the_next():
    views = [env.view(env.agent_selection) for env, number, _ in moments(finished()) if number == 1]
    with language_models(servers={"m": (model := Model(lambda keys: {"standing": ["never join"]}))}):
        bot = load_bot(GAME, "llm:m")
        for view in views:
            bot.act(view)
    assert len(model.asked) == sum(len(view["legal"]) > 1 for view in views)
    assert {(len(messages), *keys) for messages, keys in model.asked} == {(2, "reasoning", "note", "move")}


def test_a_copy_of_the_released_template_is_filled_and_answered_as_it_was():
    template = SAMPLES / "prompt_v1.jinja"
    play(model := Model(), prompt=template, table_talk=True)
    heard = json.dumps([(messages, list(keys)) for messages, keys in model.asked])
    assert hashlib.sha256(heard.encode()).hexdigest()[:8] == "21baf378"
    with pytest.raises(InputError, match="does not use `discussion`"):
        play(model, prompt=template, discussion=1)


class Small(Model):
    def __init__(self, context, way):
        super().__init__()
        self.context, self.way, self.answered = context, way, []

    def complete(self, messages, schema):
        size, reply = size_of(messages), super().complete(messages, schema)
        if size <= self.context:
            self.answered.append(size)
            return reply
        while size_of(messages) > self.context and len(messages) > 2:
            messages = [messages[0], *messages[2:]]
        return {
            "refuses": Reply(too_long="Too long."),
            "drops": Reply(reply.text, prompt_tokens=min(size_of(messages), self.context)),
            "cuts": Reply('{"reasoning": "I', cut_off=True, prompt_tokens=size, answer_tokens=5),
        }[self.way]


@pytest.mark.parametrize("way", ["refuses", "drops", "cuts"])
def test_a_small_context_shortens_the_chat_and_stops_a_run_that_named_a_size(way, tmp_path):
    with pytest.warns(UserWarning, match="too small a context"):
        moves, calls = play(small := Small(6144, way), out=tmp_path)
    assert len(small.answered) == calls.spent["m"]["legal"] == len(small.asked) - 1
    assert max(small.answered[-10:]) > SHORT_PROMPT
    with pytest.warns(UserWarning, match="too small a context"):
        assert play(small, out=tmp_path, max_calls=0)[0] == moves
    with pytest.raises(RunStopped, match="does not fit the model's context"):
        play(small, out=tmp_path, max_prompt_tokens=9000)
    play(Model(), out=tmp_path, max_prompt_tokens=9000)  # The server has been given more.


def test_a_context_that_holds_no_prompt_stops_the_run():
    with pytest.raises(RunStopped, match="read only 1,024 of"):
        play(Small(1024, "drops"))
    too_long = refusal(400, "the request exceeds the available context size, try increasing it")
    with (
        model_server(lambda request: too_long) as server,
        language_models(server.url),
        pytest.raises(RunStopped, match="does not fit"),
    ):
        play_games(TABLE, Lineup(GAME, "llm:m"), 1, 1)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("counted", "read"), [(2100, 2500), (3000, 520), (2600, 3072), (3000, 1024), (10, 10), (0, 0)]
)
def test_a_thrifty_count_or_one_without_the_cache_is_no_overflow(counted, read):
    sizes = {"system": 1500, "user": 1500, "assistant": 20, "user ": 500}
    messages = [{"role": role, "content": "a " * size} for role, size in sizes.items()]
    assert not overflow_in(Reply("pass", prompt_tokens=read), messages, counted, 1024)


def test_a_journal_holds_each_message_once_and_its_version_3_opens(tmp_path):
    with model_server(playing) as server, language_models(server.url, out=tmp_path):
        play_games(find_game("tragedy").table(players=1), Lineup("tragedy", "llm:m"), 1, 1)
    entries = map(json.loads, (tmp_path / "calls.jsonl").read_text().splitlines())
    assert [each for entry in entries for each in entry["messages"]] == server.requests[-1]["messages"]
    assert len(Journal(SAMPLES / "calls_v3.jsonl").answers) == 2


def test_the_earliest_game_is_asked_first_so_that_few_chats_need_be_cached():
    order, gate = [], threading.Event()
    with language_models(concurrency=1) as calls:
        calls.submit(gate.wait)
        for game in (7, 2, 5):
            calls.submit(partial(order.append, game), game)
        gate.set()
    assert order == [2, 5, 7]
