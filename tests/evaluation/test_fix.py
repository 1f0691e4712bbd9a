import json
from types import SimpleNamespace

import pytest
from openpyxl import load_workbook

from commonground.envs import InputError, find_game
from commonground.evaluation.balance import seat_order
from commonground.evaluation.core.estimates import share_of
from commonground.evaluation.fix import confirming, fix, report, running, searching
from commonground.evaluation.fix.aims import read_aim
from commonground.evaluation.fix.results import FixWorkload, TriedPatch
from commonground.evaluation.lab.edits import edit_of
from commonground.evaluation.lab.groups import groups_of
from commonground.evaluation.study import study
from tests.cli.running import run
from tests.evaluation.study.quick import with_token_training

GAME, TRAGEDY = find_game("common-ground"), find_game("tragedy")
ROOMY = {"common": {"game_limit": 140}}  # It never busts.
QUICK = {"players": 4, "seed": 1, "workers": 1}


@pytest.fixture
def quick(monkeypatch):
    with_token_training(monkeypatch, 300)
    examining = running.workload_for()
    budget = FixWorkload(examining=examining, candidate_games=120, decisions=1000, games=200)
    monkeypatch.setattr(running, "_budget", lambda *_: budget)
    for name, count in {"ALONE": 24, "TOGETHER": 4, "AGAIN": 4, "RACED": 2, "PROMISING": 1}.items():
        monkeypatch.setattr(searching, name, count)


@pytest.mark.slow
def test_a_planted_fault_is_mended_on_deals_that_the_search_never_saw_and_a_stop_changes_nothing(
    quick, tmp_path, jobs
):
    def stop_in_the_search(done, total):
        if len(jobs) > 60:
            raise KeyboardInterrupt

    asked = {"ruleset": ROOMY, "keep": "deck", "max_edits": 1, **QUICK}
    with pytest.raises(KeyboardInterrupt):
        fix("tragedy", tmp_path, progress=stop_in_the_search, **asked)
    result = fix("tragedy", tmp_path, **asked)
    (limit,) = result.patch.values()
    assert (result.status, list(result.patch)) == ("patched", ["common.game_limit"])
    assert 40 < limit < 125
    assert {each.key: each.status for each in result.patches[-1].problems}["any_bust.4"] == "mended"
    assert [each.players for each in result.balance if each.group == "hobby"] == [2, 3, 4, 5, 6]
    assert {each.group for each in result.balance if each.players == 4} == set(groups_of(TRAGEDY))
    assert "cows_lost" in [each.outcome for each in result.patches[-1].side_effects]
    assert result.patches[-1].edits[0].printed
    played = [(job[0].key, job[1].seed) for job in jobs if hasattr(job[0], "key")]
    fresh = {
        seed
        for key, seed in played[next(at for at, (key, _) in enumerate(played) if key.startswith("before")) :]
    }
    assert len(fresh) == 1
    assert not fresh & {seed for key, seed in played if not key.startswith(("before", "after", "the seeds"))}

    for name in ("fixed.toml", "fixed.xlsx"):
        assert TRAGEDY.ruleset.load(tmp_path / name).changes() == {"common": {"game_limit": limit}}
    rows = load_workbook(tmp_path / "fixed.xlsx")["Values"].iter_rows()
    assert [row[0].value for row in rows if row[1].fill.fill_type] == ["common.game_limit"]
    assert fix("tragedy", tmp_path, **asked) == result == json.loads((tmp_path / "report.json").read_text())


@pytest.mark.slow
def test_with_nothing_wrong_or_nothing_that_may_change_it_changes_nothing(quick, tmp_path):
    sound = fix("tragedy", ruleset={"deck": {"discards": 2}, "common": {"game_limit": 60}}, **QUICK)
    assert (sound.status, sound.patch, sound.candidates) == ("nothing wrong", {}, 0)
    study("tragedy", tmp_path / "study", ruleset=ROOMY, **QUICK)
    words = ["--study", tmp_path / "study", "--keep", "common.*,private,deck", "--players", 4, "--workers", 1]
    ran = run("fix", "tragedy", *words, "--out", tmp_path / "fix")
    assert "No patch was found that works" in ran.out
    assert "hardly ever busts" in ran.out
    assert TRAGEDY.ruleset.load(tmp_path / "fix" / "fixed.toml").changes() == ROOMY
    with pytest.raises(InputError, match="another box"):
        fix("tragedy", ruleset={}, study=tmp_path / "study")


@pytest.mark.slow
def test_an_aim_takes_the_place_of_our_mark(quick):
    result = fix(
        "tragedy", aims="rounds bust 10 to 20% for experts", keep=["deck", "private"], max_edits=1, **QUICK
    )
    (aim,) = result.aims
    assert (result.groups, result.status) == (["expert"], "patched")
    assert aim.before.value > 0.3 > 0.23 > aim.after.value > 0.07


@pytest.mark.parametrize(
    ("text", "read"),
    [
        (
            "the Baron wins 35 to 45% for families at 4 to 6 seats",
            ("baron_wins", 0.35, 0.45, ["family"], [4, 5, 6]),
        ),
        ("A seated baron wins 35%-45% of games at 3 players.", ("baron_wins", 0.35, 0.45, [], [3])),
        (
            "baron_wins=35%..45% at 4..5 for hobby, experts",
            ("baron_wins", 0.35, 0.45, ["hobby", "expert"], [4, 5]),
        ),
        ("the table wins between 40 and 50%", ("table_wins", 0.4, 0.5, [], [])),
        ("the Agendas are within 8 points", ("holder", -1, 0.08, [], [])),
        ("seats within 10", ("seat", -1, 0.1, [], [])),
    ],
)
def test_an_aim_is_read_as_it_is_said(text, read):
    aim = read_aim(GAME.table(), text)
    assert (*aim.target, aim.groups, aim.sizes) == read


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--aim", "make it fun"), "An aim reads like"),
        (("--aim", "the barn wins 35 to 45%"), "Did you mean 'baron wins'"),
        (("--aim", "the Baron wins 35 to 45"), "45% or 0.45"),
        (("--aim", "the Baron wins 35 to 45% for children"), "no group 'children'"),
        (("--aim", "the Baron wins 35 to 45% at 9 seats"), "not a table size"),
        (("--aim", "seizures_won=10%..20%"), "commonground tune"),
        (("--keep", "baselines.baron_onn"), "Did you mean 'baselines.baron_on'"),
        (("--max-edits", 0), "max_edits is a whole number"),
        (("--study", "nowhere"), "holds no finished study"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, words, message):
    ran = run("fix", "common-ground", *words, "--out", tmp_path / "out")
    assert (ran.code, message in ran.err, (tmp_path / "out").exists()) == (2, True, False), ran.err


@pytest.mark.parametrize(
    ("key", "value", "words", "printed"),
    [
        ("agendas.commons_seizures", 4, "Ask Commons for 4 or more successful seizures, not 2", True),
        ("agendas.commons.legacy", 1, "Make Commons worth 1 Legacy, not 3", True),
        ("assets.solar_farm.cost", 6, "Make the Solar Farm cost 6, not 11", False),
        ("by_seats.3.actions.fundraise", 2, "At 3 seats, make fundraising pay 2, not 1", False),
    ],
)
def test_an_edit_is_told_in_the_games_words(key, value, words, printed):
    edit = edit_of(GAME.table(), key, value)
    assert (edit.words, edit.printed) == (words, printed)


@pytest.mark.parametrize(("key", "printed"), [("setup.capital", 8), ("agendas.heartland.legacy", 3)])
def test_going_back_to_a_printed_value_is_no_departure_from_it(key, printed):
    table = GAME.table(GAME.ruleset.default().with_values({key: 12}))
    assert [edit_of(table, key, value).printed for value in (printed, printed + 1)] == [False, True]


def evidence_for(patch):
    """Each edit's, where all are for one problem that is worst at six seats."""
    figure = {"value": 0.3, "low": 0.2, "high": 0.4, "games": 100}
    effect = {
        "before": figure,
        "after": figure,
        "by_seed": [0.0],
        "sign": 0,
        "outcome": "seat.1",
        "description": {"meaning": "The 1st seat wins", "share": True, "tolerance": 0.03, "headline": False},
        "group": "hobby",
        "players": 6,
    }
    problem = {"key": "seats", "piece": "seats", "claim": "Unfair.", "status": "eased", "keys": list(patch)}
    edits = [edit_of(GAME.table(), key, value) for key, value in patch.items()]
    option = TriedPatch(patch=patch, edits=edits, problems=[problem | {"effect": effect}], side_effects=[])
    return [report._edit(edit, option).evidence for edit in edits]


def test_an_edit_for_one_size_is_not_credited_with_what_happens_at_another():
    evidence = evidence_for({f"by_seats.{size}.setup.capital": 9 for size in (5, 6)})
    assert ["at 6 seats" in each for each in evidence] == [False, True]


def test_two_edits_for_one_problem_share_its_figures():
    first, second = evidence_for({"setup.capital": 9, "actions.fundraise": 2})
    assert ("30.0%" in first, "30.0%" in second, "with edit 1" in second) == (True, False, True)


def test_a_new_favourite_is_a_new_problem_though_the_seats_were_uneven_before():
    def case(name, side):
        return SimpleNamespace(severity=1, lead=SimpleNamespace(check=SimpleNamespace(name=name), side=side))

    old, moved, swung = case("seats.6.6", "above"), case("seats.6.1", "above"), case("seats.6.6", "below")
    assert confirming._new([old, moved, swung], [old]) == [moved, swung]


def test_the_seat_that_leads_once_the_rich_one_is_cured_gets_its_own_candidates():
    table, key = GAME.table(players=3), "setup.capital"
    wins = share_of([[300], [500], [200]], 1000)
    figures = {"seat": wins} | {f"seat.{place + 1}": wins[place] for place in range(3)}
    figures = type("Figures", (dict,), {"table": table})(figures)
    checks = [seat_order._check(figures, place, place) for place in "123"]
    goals = SimpleNamespace(inquiry=SimpleNamespace(checks=lambda figures: checks))
    search = searching.Search(goals, [table], {key: searching.Axis("seats", [None, 8], False)}, None, 4)
    starts = [each[key] for each in search._for_what_is_left({key: 8}, [figures])]
    assert starts == search.axes[key].values[2:] != []
    assert all(second < third for _, second, third in starts)
