"""Keys and answers stay with their own server, and a server's faults and habits are not the model's."""

import json
import os
from itertools import count
from pathlib import Path

import pytest

from commonground.agents import load_bot
from commonground.agents.llm import RunStopped, language_models
from commonground.agents.llm.journal import Journal
from commonground.envs.core.errors import InputError
from commonground.evaluation.arena import arena
from tests.agents.model_server import completion, model_server, playing, refusal
from tests.cli.running import run

SAMPLES = Path(__file__).parents[1] / "samples"
KEYS = {"OPENAI_API_KEY": "the-usual-key", "KEY_A": "the-key-of-a", "KEY_B": "the-key-of-b"}
CHAT, SCHEMA = [{"role": "user", "content": "Move."}], {"properties": {"move": {"enum": ["common"]}}}


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    monkeypatch.setattr("commonground.agents.patience.WAITS", (0,) * 7)


@pytest.fixture
def one():
    with model_server() as server:
        yield server


@pytest.fixture
def other():
    with model_server() as server:
        yield server


def ask(url, models="m", times=1, **settings):
    with language_models(url, **settings) as calls:
        return [calls.ask(model, CHAT, SCHEMA, time) for model in models for time in range(times)]


def keys_shown(server):
    return {key for key in KEYS.values() if key in "".join(server.headers)}


def failing(faults, first=0):
    numbers = count(-first)
    return lambda request: faults[number] if 0 <= (number := next(numbers)) < len(faults) else playing(request)


@pytest.mark.parametrize(
    ("named", "shown"),
    [
        ([], [set(), set()]),
        (["a=KEY_A"], [{"the-key-of-a"}, set()]),
        (["llm:a=KEY_A", "b=OPENAI_API_KEY"], [{"the-key-of-a"}, {"the-usual-key"}]),
    ],
)
def test_of_several_servers_each_gets_only_the_key_named_for_it(named, shown, one, other, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "api-key: the-key-of-b\nauthorization: Bearer the-key-of-b")
    monkeypatch.setenv("OPENAI_ORG_ID", "the-key-of-b")
    words = ["arena", "tragedy", "--bots", "llm:a,llm:b", "--games", 1, "--json"]
    words += ["--llm-url", f"a={one.url}", "--llm-url", f"b={other.url}"]
    result = run(*words, *(word for each in named for word in ("--llm-key-env", each))).json()
    assert [keys_shown(one), keys_shown(other)] == shown
    assert result["models"]["servers"] == {"a": one.url, "b": other.url}


def test_the_usual_key_goes_to_the_usual_server_or_else_to_the_only_one(one, other, monkeypatch):
    ask({"a": one.url, "b": f"{one.url}/"}, "ab")
    assert [each["authorization"] for each in one.requests] == ["Bearer the-usual-key"] * 2
    monkeypatch.setenv("OPENAI_BASE_URL", one.url)
    ask(other.url)
    ask({"a": other.url}, "ab")
    ask({"a": other.url}, "ab", key_env="KEY_B")
    assert [each["authorization"] for each in one.requests[2:]] == [
        "Bearer the-usual-key",
        "Bearer the-key-of-b",
    ]
    assert not keys_shown(other)


def test_a_key_named_for_a_misspelt_model_is_not_made_up_for_with_the_usual_one(one):
    ask(one.url, key_env={"n": "KEY_A"})
    assert one.requests
    assert not keys_shown(one)


def test_a_key_or_a_server_that_is_in_doubt_is_refused(one, other):
    for url, key_env, message in [
        ([("a", one.url), ("llm:a", other.url)], None, "two servers"),
        ([("", one.url), ("", other.url)], None, "two servers"),
        ({"a": one.url, "b": other.url}, "KEY_A", "whose key"),
        (one.url, "typed_in_its_place", "is not set"),
    ]:
        with pytest.raises(InputError, match=message) as error, language_models(url, key_env=key_env):
            load_bot("tragedy", "llm:a")
        assert "typed_in_its_place" not in str(error.value)
    words = ["--llm-url", f"m={one.url}", "--llm-url", f"m={other.url}"]
    assert "two servers" in run("arena", "tragedy", "--bots", "llm:m", *words).err
    assert not one.requests + other.requests


def test_a_redirect_is_not_followed(one, other):
    one.answer = lambda request: (307, {}, {"Location": f"{other.url}/chat/completions"})
    with pytest.raises(RunStopped):
        ask(one.url)
    assert not other.requests


def test_a_journal_answers_only_for_the_server_that_gave_the_answer(one, other, tmp_path):
    for url in (one.url, other.url, f"{one.url}/", other.url):
        ask(url, out=tmp_path)
    assert len(one.requests) == len(other.requests) == 1


def test_answers_of_version_1_go_to_the_first_server_that_asks_for_them(one, other, tmp_path):
    ask(one.url, times=3, out=tmp_path)
    file = tmp_path / "calls.jsonl"
    entries = [json.loads(line) | {"version": 1} for line in file.read_text().splitlines()]
    entries[2]["reply"]["text"] = ""  # As a reply that the server broke off was kept.
    file.write_text("".join(json.dumps({k: v for k, v in e.items() if k != "server"}) + "\n" for e in entries))
    file.chmod(0o644)
    with pytest.warns(UserWarning, match="names no server"):
        ask(one.url, out=tmp_path)
    assert os.name != "posix" or file.stat().st_mode & 0o077 == 0
    ask(other.url, times=3, out=tmp_path)
    ask(one.url, times=3, out=tmp_path)
    assert (len(one.requests), len(other.requests)) == (3 + 1, 3)


def test_a_journal_of_version_2_opens():
    assert [server for server, _ in Journal(SAMPLES / "calls_v2.jsonl").answers] == ["http://127.0.0.1:8080/v1"]


def test_files_name_the_server_without_its_credentials_and_those_with_prompts_are_private(one, tmp_path):
    one.answer = failing([refusal(500, "No such user: me:sesame")] * 3)
    with language_models(one.url.replace("//", "//me:sesame@"), out=tmp_path):
        assert arena("tragedy", "llm:m", 1, out=tmp_path).models["servers"] == {"m": one.url}
    assert one.url in (tmp_path / "report.html").read_text("utf-8")
    assert not any(b"sesame" in file.read_bytes() for file in tmp_path.iterdir())
    for name in ("calls.jsonl", "transcripts.jsonl") if os.name == "posix" else ():
        assert (tmp_path / name).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "faults",
    [
        [refusal(429)] * 18,
        [refusal(503)] * 9,
        [completion("", "error")] * 4,
        [completion('{"reasoning": "I', "abort")] * 4,
        [completion(None, "content_filter"), completion(None, None), (200, {"error": {"code": 502}})] * 2,
        [refusal(400)],
    ],
    ids=["429", "503", "error", "abort", "mixed", "400"],
)
def test_a_fault_that_passes_changes_no_figure(faults, one, tmp_path):
    def scored(**settings):
        with language_models(one.url, **settings):
            return arena("tragedy", "llm:m", 1)

    clean = scored()
    one.answer = failing(faults, first=2)
    assert scored(out=tmp_path) == clean == scored(out=tmp_path, max_calls=0)


@pytest.mark.parametrize("fault", [refusal(429), refusal(400, "Too long."), completion("", "error")])
def test_a_fault_that_lasts_stops_the_run_and_it_goes_on_later(fault, one, tmp_path):
    words = ["arena", "tragedy", "--bots", "llm:m", "--games", 1, "--llm-url", one.url, "--out", tmp_path]
    one.answer = failing([fault] * 99, first=2)
    stopped = run(*words)
    assert (stopped.code, stopped.out) == (2, "")
    assert "The same command goes on from here" in stopped.err
    one.answer = playing
    (row,) = run(*words, "--json").json()["rows"]
    assert row["forfeits"] == row["figures"]["not_legal"]["value"] == 0


def test_content_may_be_a_list_of_thinking_and_text(one):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Not private."}]}
    texts = [{"type": "text", "text": text} for text in ('{"move": ', '"common"}')]
    one.answer = lambda request: completion([thinking, *texts])
    (reply,) = ask(one.url)
    assert (reply.text, reply.reasoning) == ('{"move": "common"}', "Not private.")


@pytest.mark.parametrize("message", ["response_format is not supported", "No."])
def test_a_server_that_takes_no_schema_is_asked_without_and_the_result_says_so(message, one, tmp_path):
    one.answer = lambda request: refusal(400, message) if "response_format" in request else completion("common")
    words = ["tournament", "tragedy", "--bots", "llm:m,random", "--games", 1, "--llm-url", one.url, "--json"]
    for _ in ("asked", "from the journal"):
        ran = run(*words, "--out", tmp_path, "--concurrency", 1)  # Each call in flight would offer it.
        assert (ran.json()["models"]["without_schema"], ran.json()["failed_games"]) == (["m"], 0)
        assert "refused a JSON schema" in ran.err
    assert sum("response_format" in each for each in one.requests) <= 6


def test_two_unrelated_refusals_cost_the_schema_for_that_call_alone(one):
    one.answer = lambda request: refusal(400) if len(one.requests) < 3 else completion("common")
    with pytest.warns(UserWarning, match="JSON schema"):
        assert [reply.without_schema for reply in ask(one.url, times=3)] == [True, False, False]


@pytest.mark.parametrize("options", [{}, {"max_tokens": 9}, {"max_completion_tokens": 9}])
@pytest.mark.parametrize(
    ("taken", "refused", "answer"),
    [
        ("max_tokens", "max_completion_tokens", refusal(422, "Extra inputs are not permitted")),
        ("max_completion_tokens", "max_tokens", refusal(400, "Unsupported parameter: 'max_tokens'")),
    ],
)
def test_the_cap_is_sent_by_the_name_that_the_server_takes(options, taken, refused, answer, one):
    one.answer = lambda request: answer if refused in request else playing(request)
    assert not any(reply.without_schema for reply in ask(one.url, times=2, options=options))
    assert [each[taken] for each in one.requests[-2:]] == [9 if options else 1024] * 2


@pytest.mark.parametrize(
    "words",
    [("arena",), ("balance", "--players", 2), ("sweep", "--vary", "players=1,2", "--decisions", 0)],
    ids=lambda words: words[0],
)
def test_another_server_neither_inherits_nor_replaces_a_folders_results(words, one, other, tmp_path):
    command = [words[0], "tragedy", *words[1:], "--bots", "llm:m", "--games", 4, "--out", tmp_path, "--json"]
    assert one.url in json.dumps(run(*command, "--llm-url", one.url).json())
    assert "--overwrite" in run(*command, "--llm-url", other.url).err
    told = json.dumps(run(*command, "--llm-url", other.url, "--overwrite").json())
    assert (other.url in told, one.url in told, len(other.requests)) == (True, False, len(one.requests))


def test_a_sweep_never_mixes_or_relabels_cells_that_were_asked_for_in_other_words(one, tmp_path, monkeypatch):
    words = ["sweep", "tragedy", "--vary", "players=1,2", "--bots", "llm:m", "--games", 4, "--json"]
    words += ["--llm-url", one.url, "--out", tmp_path]
    first, asked = run(*words).json(), len(one.requests)
    assert "options was" in run(*words, "--llm-option", "temperature=1").err
    monkeypatch.setattr("commonground.agents.llm.prompt.VERSION", "v99")
    assert run(*words).json() == first
    state = json.loads((tmp_path / "state.json").read_text())
    state["results"].popitem()
    (tmp_path / "state.json").write_text(json.dumps(state))
    assert (run(*words).json()["basis"]["unfinished"], len(one.requests)) == (1, asked)
