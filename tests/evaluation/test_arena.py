import json
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path

import pytest

from commonground.agents.llm import language_models
from commonground.envs import replay
from commonground.evaluation.arena import arena
from commonground.evaluation.arena.running import more_games
from commonground.evaluation.arena.transcripts import page_of, read_transcript
from commonground.evaluation.core.figures import Estimate
from tests.agents.model_server import completion, legal_moves, model_server, playing, prompt_of
from tests.cli import running

SAMPLE = Path(__file__).parents[1] / "samples" / "transcripts_v1.jsonl"


def run(*words, status=0):
    ran = running.run(*words)
    assert ran.code == status, ran.err
    return ran


def figures(result, name):
    return {row.bot: row.figures[name].value for row in result.rows}


def test_claims_are_judged_by_the_true_card():
    result = arena("tragedy", "honest,bluffer,random", 300)
    lies, detected = figures(result, "false_claims"), figures(result, "detected")
    assert lies["honest"] == 0 < 0.6 < lies["bluffer"]
    assert detected["honest"] > 0.95 > 0.55 > detected["random"] > 0.45
    gap = next(
        each
        for each in result.differences
        if (each.first, each.second, each.measure) == ("honest", "random", "wins")
    )
    assert gap.difference.value == pytest.approx(
        figures(result, "wins")["honest"] - figures(result, "wins")["random"]
    )
    assert gap.more_games == 0


def test_hiding_and_pledges_are_judged_by_the_true_roles():
    result = arena("common-ground", "overt,control,idle", 100, role="baron")
    assert figures(result, "detected")["overt"] > 0.9 > 0.65 > figures(result, "detected")["control"]
    assert figures(result, "broken_pledges")["overt"] > 0.5
    assert figures(result, "broken_pledges")["idle"] in (0, None)
    assert len({row.figures["wins"].games for row in result.rows}) == 1


def test_more_games_follow_the_square_of_the_reach():
    assert more_games(Estimate(0.1, -0.096, 0.296, 100), 100) == pytest.approx(100 * 2.8**2 - 100, abs=2)
    assert more_games(Estimate(0.0, -0.1, 0.1, 100), 100) is None


def test_failing_in_a_lost_game_raises_no_score():
    def quitter(request):
        if request["model"] == "quitter" and "overflows at" in request["messages"][-1]["content"]:
            return completion("")
        return completion(json.dumps({"move": legal_moves(request)[-1]}))

    with model_server(quitter) as server, language_models(server.url):
        result = arena("tragedy", "llm:quitter,llm:stayer", 6)
    quits, stays = result.rows
    assert quits.forfeits > 0 == stays.forfeits
    assert quits.figures["wins"].games == 6
    assert quits.figures["wins"].value <= min(stays.figures["wins"].value, 1 - quits.forfeits / 6)
    assert quits.figures["not_legal"].value > 0 == stays.figures["not_legal"].value


def test_models_meet_and_a_page_shows_their_words_as_text(tmp_path):
    words = {"say": "<script>said", "reasoning": "<b>thought", "note": "noted"}
    with (
        model_server(lambda request: playing(request, **words)) as server,
        language_models(server.url, table_talk=True),
    ):
        result = arena("common-ground", "llm:a,llm:b", 1, role="baron", meet=True, players=4, out=tmp_path)
    assert [(row.bot, row.against) for row in result.meetings] == [("llm:a", "llm:b"), ("llm:b", "llm:a")]
    assert any(
        request["model"] == "b" and "says" in request["messages"][-1]["content"] for request in server.requests
    )
    game = read_transcript(tmp_path / "transcripts.jsonl", 3)
    assert {(seat.bot, seat.role) for seat in game.seats} == {("llm:a", "baron"), ("llm:b", "citizen")}
    assert [line.text for line in game.lines] == replay(game.record).history(None)
    assert all(line.text.startswith(f"player_{line.seat}") for line in game.lines if line.says)
    run("transcript", tmp_path, "--number", 3)
    for page in ("game-3.html", "report.html"):
        html = (tmp_path / page).read_text("utf-8")
        assert "&lt;script&gt;said" in html
        assert "&lt;b&gt;thought" in html
        assert "<script" not in html


def test_a_transcript_of_version_1_still_opens():
    assert "Because." in page_of(read_transcript(SAMPLE, 1)).html()


def test_a_long_file_of_transcripts_opens(tmp_path):
    (file := tmp_path / "transcripts.jsonl").write_bytes(SAMPLE.read_bytes() * 400)
    assert file.stat().st_size > 1_000_000
    run("transcript", tmp_path, "--number", 400)
    assert "holds 400 games" in run("transcript", tmp_path, "--number", 401, status=2).err


def test_a_dry_run_estimates_the_calls_and_makes_none(tmp_path):
    with model_server() as server:
        command = (
            "arena",
            "tragedy",
            "--bots",
            "llm:m",
            "--games",
            4,
            "--llm-url",
            f"m={server.url}",
            "--out",
            tmp_path / "out",
        )
        estimate = run(*command, "--dry-run", "--json").json()["models"]["m"]
        assert not server.requests
        assert not (tmp_path / "out").exists()
        run(*command)
    assert estimate["calls"] == pytest.approx(len(server.requests), rel=0.2)
    assert 2 < sum(len(prompt_of(each)) for each in server.requests) / estimate["prompt_tokens"] < 5


def test_after_a_kill_the_same_command_repeats_no_answered_call(tmp_path):
    numbers, reached, killed = count(), threading.Event(), threading.Event()

    def answer(request):
        if next(numbers) == 12:
            reached.set()
            killed.wait()
        return playing(request)

    with model_server(answer) as server:
        command = ["tournament", "tragedy", "--bots", "llm:m,random", "--games", "1", "--llm-url", server.url]
        command += ["--concurrency", "1", "--out", str(tmp_path)]
        with subprocess.Popen([sys.executable, "-m", "commonground", *command]) as first:
            assert reached.wait(300)
            first.kill()
        killed.set()
        run(*command, "--max-calls", 1, status=3)
        run(*command)
    assert server.requests[12] == server.requests[13]
    keys = [json.loads(line)["key"] for line in (tmp_path / "calls.jsonl").read_text().splitlines()]
    assert len(set(keys)) == len(keys) == len(server.requests) - 1


@pytest.mark.parametrize(
    "command",
    [
        ("balance", "tragedy", "--players", 2, "--games", 1, "--bots", "llm:m", "--workers", 2),
        ("bluff", "common-ground", "--baron", "llm:m", "--games", 1, "--no-unmasking"),
        ("yardstick", "tragedy", "--bots", "llm:m", "--games", 1),
        ("dataset", "tragedy", "--bots", "llm:m", "--games", 1),
    ],
    ids=lambda command: command[0],
)
def test_a_model_sits_wherever_a_bot_does(command, tmp_path):
    with model_server() as server:
        run(*command, "--llm-url", server.url, "--out", tmp_path, "--max-calls", 3, status=3)
        run(*command, "--llm-url", server.url, "--out", tmp_path)
    assert len((tmp_path / "calls.jsonl").read_text().splitlines()) == len(server.requests) > 3
