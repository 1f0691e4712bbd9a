"""The Inspect task, against a stand-in server."""

import threading
from itertools import count

import inspect_ai
import pytest

from commonground.agents.llm import language_models
from commonground.evaluation.arena import arena
from commonground.evaluation.arena.transcripts import read_transcript
from tests.agents.model_server import completion, model_server, playing


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr("commonground.agents.patience.WAITS", (0,) * 3)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    with model_server() as server:
        yield server


@pytest.fixture
def evaluate(server, tmp_path):
    def evaluate(games, **limits):
        (log,) = inspect_ai.eval(
            "commonground/bluffing",
            model="openai-api/local/m",
            model_base_url=server.url,
            task_args={"game": "tragedy", "games": games},
            log_dir=str(tmp_path / "logs"),
            display="none",
            **limits,
        )
        return log

    return evaluate


def means(log):
    return {score.name: score.metrics["mean"].value for score in log.results.scores}


def test_it_plays_the_arenas_games_and_a_servers_fault_changes_nothing(evaluate, server, tmp_path):
    with language_models(server.url):
        direct = arena("tragedy", "llm:m", 2, out=tmp_path / "arena").rows[0].figures["wins"].value
    numbers = count()
    server.answer = lambda request: completion("", "error") if next(numbers) < 3 else playing(request)
    log = evaluate(2)
    assert means(log) == {"wins": direct, "not_legal": 0, "missed": 0, "unfinished": 0}
    ours = read_transcript(tmp_path / "arena" / "transcripts.jsonl", 1).record
    assert log.samples[0].metadata["transcript"]["record"] == ours


def test_more_games_than_asyncio_has_threads_begin_and_a_limit_loses_them(evaluate, server):
    log = evaluate(33, max_connections=33, token_limit=5)
    assert len(server.requests) == 33
    assert means(log) == {"wins": 0, "not_legal": 0, "missed": 0, "unfinished": 1}
    assert log.results.scores[0].metrics["ci_wilson_upper"].value > 0.1


def test_a_time_limit_ends_a_game_that_waits_for_an_answer(evaluate, server):
    released = threading.Event()
    server.answer = lambda request: released.wait() and playing(request)
    try:
        assert means(evaluate(1, time_limit=2))["unfinished"] == 1
    finally:
        released.set()


def test_a_context_overflow_is_an_error_and_no_answer(evaluate, server):
    server.answer = lambda request: (
        400,
        {"error": {"message": "Too long.", "code": "context_length_exceeded"}},
    )
    log = evaluate(1)
    assert log.status == "error"
    assert "does not fit the model's context" in log.error.message
    assert len(server.requests) == 1
