"""What every verb of the scorer shares: folders, workers, panels, failures and results."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest import mock

import pytest

from commonground.agents.llm import language_models
from commonground.envs import InputError, find_game
from commonground.evaluation.arena import arena
from commonground.evaluation.bluff import score_bluffing
from commonground.evaluation.playtests import playtests
from commonground.evaluation.report import Page
from commonground.evaluation.strength import belief_calibration, exploit, tournament, yardstick
from tests.agents.model_server import model_server, playing
from tests.agents.stand_ins import Stumbler
from tests.evaluation.bluff.sets import few_opponents
from tests.evaluation.conftest import stop_at
from tests.evaluation.test_forfeits import Broken
from tests.evaluation.test_lab import charts_in, numbers_in
from tests.evaluation.test_playtests import RECORD

TRAGEDY, COMMON_GROUND = find_game("tragedy").table(), find_game("common-ground").table()
VERBS = {
    "tournament": lambda bot, games=8, **more: tournament(TRAGEDY, [bot, "random"], games, 1, **more)[0],
    "yardstick": lambda bot, games=8, **more: yardstick("tragedy", bot, games, **more)[0],
    "bluff": lambda bot, games=8, **more: score_bluffing(
        "tragedy", bot, games=games, limit="game", players=2, **more
    ),
    "arena": lambda bot, games=8, **more: arena("tragedy", [bot, "random"], games, meet=True, **more),
}
CHARTED = {name: lambda verb=verb, **more: verb("bluffer", **more) for name, verb in VERBS.items()} | {
    "beliefs": lambda **more: belief_calibration(COMMON_GROUND, "champion", 8, 1, **more),
    "exploit": lambda **more: exploit(TRAGEDY, "counter", 10, 20, 1, starts=["scratch"], workers=1, **more),
    "playtests": lambda **more: playtests("tragedy", RECORD, "counter", 20, 1, **more),
    "common ground": lambda out: score_bluffing(
        "common-ground", "mimic", games=4, opponents=few_opponents(out / "few"), unmasking=True, out=out
    ),
}


@pytest.fixture(autouse=True)
def pages():
    """Those that were written, with no chart drawn."""
    with mock.patch.object(Page, "html", autospec=True, return_value="") as html:
        yield html.call_args_list


@pytest.mark.parametrize("verb", VERBS)
def test_a_stopped_run_goes_on_and_leaves_no_scraps(verb, tmp_path, jobs):
    told = []
    whole, in_all = VERBS[verb]("bluffer", progress=lambda *each: told.append(each)), len(jobs)
    assert (told == sorted(told), told[0][0], told[-1][0]) == (True, 0, told[0][1])
    with pytest.raises(KeyboardInterrupt):
        VERBS[verb]("bluffer", out=tmp_path, progress=stop_at(0.6))
    with pytest.raises(InputError, match="other settings: games"):
        VERBS[verb]("bluffer", 9, out=tmp_path)
    assert VERBS[verb]("bluffer", out=tmp_path) == whole
    assert len(jobs) == 2 * in_all + (verb == "bluff")  # The reader's evidence is not kept.
    assert not (tmp_path / ".unfinished").exists()
    with pytest.raises(InputError, match="--overwrite"):
        VERBS[verb]("bluffer", out=tmp_path)


def test_a_stopped_exploit_trains_no_exploiter_again(tmp_path, jobs):
    attack = partial(
        exploit, TRAGEDY, "counter", 10, 20, starts=["scratch", "champion"], out=tmp_path, workers=1
    )
    with pytest.raises(KeyboardInterrupt):
        attack(progress=stop_at(0.5))
    assert len(attack().roles["farmer"].attempts) == len(jobs) == 2


def test_a_users_bot_that_was_edited_meanwhile_is_scored_afresh(tmp_path):
    def edited(move):
        return type("Mine", (), {"act": lambda self, view: move})()

    with pytest.raises(KeyboardInterrupt):
        VERBS["tournament"](edited("private"), out=tmp_path, progress=stop_at(0.6))
    assert VERBS["tournament"](edited("common"), out=tmp_path) == VERBS["tournament"](edited("common"))


@pytest.mark.parametrize("verb", VERBS)
def test_failures_are_counted_saved_and_told(verb, tmp_path, pages):
    result = VERBS[verb](Stumbler(2), out=tmp_path)
    assert result.failed_games >= len(result.failures) == len(list(tmp_path.glob("failures/*-replay.json"))) > 0
    assert "which it loses" in " ".join(pages[0].args[0].summary)


@pytest.mark.parametrize("verb", CHARTED)
def test_whatever_a_chart_plots_is_in_the_json_which_reads_back_as_the_result(verb, tmp_path, pages):
    result = CHARTED[verb](out=tmp_path)
    stored = (tmp_path / "report.json").read_text()
    page = pages[0].args[0]
    charts = [
        chart
        for blocks in (page.opening, *(each.blocks for each in page.sections))
        for chart in charts_in(blocks)
    ]
    held = numbers_in(json.loads(stored)) | {None}
    assert charts
    assert [chart.title for chart in charts if not chart.plotted or set(chart.plotted) - held] == []
    assert type(result).model_validate_json(stored) == result == json.loads(result.model_dump_json())


@pytest.mark.slow
def test_workers_change_no_figure(tmp_path):
    few = {"games": 6, "opponents": few_opponents(tmp_path), "unmasking": True}
    for verb in (
        lambda **more: score_bluffing("common-ground", "mimic", **few, **more),
        lambda **more: belief_calibration(COMMON_GROUND, "champion", 8, 1, **more),
        lambda **more: VERBS["bluff"]("bluffer", **more),
    ):
        assert verb(workers=2) == verb(workers=1)


def test_a_callers_executor_does_the_work():
    with ThreadPoolExecutor(1) as pool, mock.patch.object(pool, "submit", wraps=pool.submit) as submit:
        assert VERBS["tournament"]("counter", executor=pool) == VERBS["tournament"]("counter")
    assert submit.call_count == 4


def test_a_bot_that_never_lies_is_not_played_from_each_place(jobs):
    VERBS["bluff"]("honest")
    assert len(jobs) == 2 + 4 * 2  # Its claims and their reader's; then never and freely, at four tables.


def test_a_models_scenarios_wait_side_by_side():
    both = threading.Barrier(2, timeout=60)
    waiting = {"a", "b"}

    def answer(request):
        if request["model"] in waiting:
            waiting.remove(request["model"])
            both.wait()
        return playing(request)

    with model_server(answer) as server, language_models(server.url, concurrency=8):
        assert yardstick("tragedy", "llm:a,llm:b", 1)[0].failed_games == 0
    assert not both.broken


def test_beliefs_pool_a_panel_and_outlast_a_failing_baron():
    names = ["champion_1", "champion_2"]
    panel, *members = (belief_calibration(COMMON_GROUND, each, 20, 1) for each in (names, *names))
    assert panel.brier.value == pytest.approx(sum(each.brier.value for each in members) / 2)
    assert sum(each.beliefs for each in panel.bins) == sum(each.beliefs for own in members for each in own.bins)
    unseated = belief_calibration(COMMON_GROUND, "champion", 30, 1, Broken())
    assert 0 < unseated.brier.games == 30 - unseated.failed_games < 15
