"""What every verb of the lab shares: going on after a stop, topics, and results."""

import json
import shutil
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from pydantic import BaseModel

from commonground.envs import InputError
from commonground.evaluation import metric
from commonground.evaluation.balance import Check, Flag, Told, Topic, interval_chart, measure_balance
from commonground.evaluation.report import Chart, Details, Page
from commonground.evaluation.study import study
from commonground.evaluation.what_if import compare, restrict, sweep, tune
from tests.agents.stand_ins import Stumbler
from tests.evaluation.conftest import stop_at

QUICK = {"games": 40, "workers": 1, "players": 3}
VERBS = {
    "balance": lambda **more: measure_balance("tragedy", "counter", **QUICK, **more),
    "compare": lambda **more: compare("tragedy", changes={"limit": "round"}, decisions=300, **QUICK, **more),
    "restrict": lambda **more: restrict("tragedy", "private", decisions=0, **QUICK, **more),
    "sweep": lambda **more: sweep("tragedy", {"private.limit": [15, 20]}, decisions=0, **QUICK, **more),
    "tune": lambda **more: tune(
        "tragedy", {"private.limit": [15, 20]}, {"score": "max"}, decisions=0, **QUICK, **more
    ),
}
CHARTED = VERBS | {
    "study": lambda **more: study("tragedy", minutes=0.002, seeds=2, workers=1, talk=True, **more),
    "common ground": lambda **more: measure_balance("common-ground", "cooperator,overt", **QUICK, **more),
}


@pytest.fixture(autouse=True)
def pages():
    """Those that were written, with no chart drawn."""
    with mock.patch.object(Page, "html", autospec=True, return_value="") as html:
        yield html.call_args_list


@pytest.mark.parametrize("verb", VERBS)
def test_a_stopped_run_goes_on_with_its_seed_repeats_no_job_and_leaves_no_scraps(verb, tmp_path, jobs):
    with pytest.raises(KeyboardInterrupt):
        VERBS[verb](out=tmp_path / "stopped", progress=stop_at(0.6))
    with pytest.raises(InputError, match="other settings: seed"):
        VERBS[verb](out=tmp_path / "stopped", seed=1)
    resumed, in_all = VERBS[verb](out=tmp_path / "stopped"), len(jobs)
    assert resumed == VERBS[verb](out=tmp_path / "whole", seed=resumed.get("basis", resumed)["seed"])
    assert len(jobs) == 2 * in_all
    assert not (tmp_path / "stopped" / ".unfinished").exists()
    for sheet in (tmp_path / "whole").glob("*.csv"):
        assert (tmp_path / "stopped" / sheet.name).read_bytes() == sheet.read_bytes()


def test_a_stopped_overwrite_leaves_the_last_report_whole(tmp_path):
    VERBS["balance"](out=tmp_path, seed=1)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*") if path.is_file()}
    with pytest.raises(KeyboardInterrupt):
        VERBS["balance"](out=tmp_path, seed=2, overwrite=True, progress=stop_at(0.5))
    assert {path: path.read_bytes() for path in before} == before


def test_a_run_that_gave_no_verdict_does_not_bind_the_mended_bot(tmp_path):
    with pytest.raises(InputError, match="no verdict"):
        compare("tragedy", changes={"limit": "round"}, bots=Stumbler(3), out=tmp_path, **QUICK)
    assert (
        compare("tragedy", changes={"limit": "round"}, bots="counter", out=tmp_path, **QUICK).basis.games == 40
    )


def numbers_in(document):
    if isinstance(document, dict | list):
        return {
            each
            for part in (document.values() if isinstance(document, dict) else document)
            for each in numbers_in(part)
        }
    return {document}


def charts_in(blocks):
    inner = [chart for block in blocks if isinstance(block, Details) for chart in charts_in(block.blocks)]
    return inner + [block for block in blocks if isinstance(block, Chart)]


@pytest.mark.parametrize("verb", CHARTED)
def test_whatever_a_chart_plots_is_in_the_json_which_reads_back_as_the_result(verb, tmp_path, pages):
    result = CHARTED[verb](out=tmp_path, seed=1)
    stored = (tmp_path / "report.json").read_text()
    charts = [chart for section in pages[0].args[0].sections for chart in charts_in(section.blocks)]
    held = numbers_in(json.loads(stored)) | {None}
    assert charts
    assert [chart.title for chart in charts if not chart.plotted or set(chart.plotted) - held] == []
    assert isinstance(result, BaseModel)
    assert type(result).model_validate_json(stored) == result == json.loads(result.model_dump_json())


def hoards(threshold):
    topic = Topic("hoards", "Hoards")

    @topic.add("Seats with so many {} cows", over=lambda table: ["private", "common"])
    def hoard(played):
        cows = played.games.states["public"]["seats"]["cows"][:, :3, :2]
        return (cows >= threshold).sum(axis=1), 3

    @topic.checks
    def checks(survey):
        yield Check(survey.focus, "hoard.private", "", above=Flag(0.5, "Most seats hoard."))

    @topic.section
    def section(survey):
        figures = survey.focus["hoard"].estimates()
        return Told(figures, [interval_chart("Hoards", ["private", "common"], {"": figures}, "%")])

    return topic


@pytest.mark.parametrize(("threshold", "share", "claims"), [(0, 1, ["Most seats hoard."]), (999, 0, [])])
def test_a_topic_brings_its_metric_its_check_and_its_chart(threshold, share, claims, tmp_path, pages):
    result = VERBS["balance"](out=tmp_path, seed=1, topics=[hoards(threshold)])
    assert [each.value for each in result.sections["hoards"]] == [share, share]
    assert [each.claim for each in result.findings if each.key == "hoard.private"] == claims
    assert "Hoards" in [section.title for section in pages[0].args[0].sections]


def test_a_users_vector_is_compared_piece_by_piece():
    @metric("Chairs, {}", share=False, over=lambda table: ["once", "twice"])
    def chairs(played):
        return played.games.table.players * np.array([1, 2])

    changes = compare(
        "tragedy", changes={"players": 4}, bots="counter", metrics=[chairs], seed=1, **QUICK
    ).frozen
    assert [changes[f"chairs.{piece}"].difference.value for piece in ("once", "twice")] == [1, 2]


def test_the_scores_of_every_member_are_charted(tmp_path):
    scores = measure_balance("tragedy", "counter,random", seed=1, out=tmp_path, **QUICK).sections["scores"]
    assert (sum(scores["seats_by_score"]), sum(scores["winners_by_score"])) == (120, 40)


def test_a_stored_unfinished_comparison_goes_on(tmp_path, jobs):
    out = shutil.copytree(Path(__file__).parents[1] / "samples" / "lab_v1", tmp_path / "out")
    question = {"changes": {"limit": "round"}, "bots": "counter", "workers": 1}
    resumed = compare("tragedy", out=out, **question)
    assert len(jobs) == 3
    assert resumed == compare("tragedy", games=8, repeats=2, seed=1, **question)


class Edited:
    def __init__(self, place):
        self.place = place

    def act(self, view):
        return view["legal"][self.place]


@pytest.mark.parametrize("verb", [measure_balance, partial(compare, changes={"limit": "round"})])
def test_a_users_bot_that_was_edited_after_a_stop_plays_every_game_again(verb, tmp_path):
    settings = {"games": 8, "workers": 1, "players": 3, "seed": 1}
    with pytest.raises(KeyboardInterrupt):
        verb("tragedy", bots=Edited(0), out=tmp_path / "stopped", progress=stop_at(0.6), **settings)
    resumed, whole = (
        verb("tragedy", bots=Edited(-1), out=tmp_path / name, **settings) for name in ("stopped", "whole")
    )
    assert resumed == whole
