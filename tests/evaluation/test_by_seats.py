"""One box with values by table size, in all that plays it at several."""

import pytest

from commonground.agents.guide import guide_of
from commonground.envs import InputError
from commonground.evaluation.balance import measure_balance
from commonground.evaluation.playtests import playtests
from commonground.evaluation.what_if import compare, sweep, tune
from commonground.evaluation.what_if.values import current_values, differences, varied
from tests.cli.running import run
from tests.envs.test_by_seats import BOX, FILE, GAME, OWN, plain

QUICK = {"bots": "random", "games": 8, "repeats": 2, "seed": 1, "workers": 1}


def first_era(table):
    return [table.ruleset.at(players).baselines.baron_on[0] for players in OWN]


def test_balance_plays_each_size_under_its_own_values():
    def figures(ruleset, *more):
        words = ["--ruleset", ruleset, "--bots", "random", "--games", 20, "--seed", 1, "--workers", 1, "--json"]
        return run("balance", GAME.name, *words, *more).json()

    whole = figures(FILE)
    assert (whole["ruleset"]["hash"], whole["ruleset"]["changes"]) == (BOX.fingerprint, BOX.changes())
    for size in whole["sizes"]:
        alone = measure_balance(
            GAME,
            ruleset=plain(size["players"]),
            players=size["players"],
            bots="random",
            games=20,
            seed=1,
            workers=1,
        )
        assert size["metrics"]["final_ppm"] == alone["sizes"][0]["metrics"]["final_ppm"]
    changed = figures(FILE, "--players", 3, "--set", "setup.rounds=9")["ruleset"]["changes"]
    assert (changed["by_seats"]["3"]["setup"]["rounds"], "setup" in changed) == (9, False)


def test_the_rules_in_words_are_those_of_the_table():
    def told(box, players):
        table = GAME.table(box, players=players)
        return guide_of(table).rules(table)

    assert [told(BOX, players) for players in OWN] == [told(plain(players), players) for players in OWN]
    assert "after round 8" in told(BOX, 3)["The goal"][0]


def test_a_what_if_changes_the_values_in_play_or_those_that_it_names():
    five = GAME.table(BOX)
    assert first_era(varied(five, {"baselines.baron_on+": 2})) == [10, 4, 10, 10, 9]
    assert first_era(varied(five, {"baselines.baron_on+": 2, "players": 3})) == [8, 6, 8, 8, 9]
    assert first_era(varied(five, {"by_seats.3-5.baselines.baron_on+": 1})) == [8, 5, 9, 9, 9]
    assert first_era(varied(five, {"by_seats.4.baselines.baron_on.0": 1})) == [8, 4, 1, 8, 9]
    keys = ["by_seats.3.baselines.baron_on.1", "by_seats.4.setup.rounds+", "setup.rounds"]
    assert list(current_values(five, keys).values()) == [7, 10, 10]
    three = GAME.table(BOX, players=3)
    (difference,) = differences(three, varied(three, {"setup.rounds": 9}))
    assert (difference.key, difference.a, difference.b) == ("by_seats.3.setup.rounds", 8, 9)


def test_a_sweep_moves_only_the_size_that_its_key_names():
    swept = sweep(
        GAME,
        {"players": [3, 4], "by_seats.3.setup.rounds": [8, 1]},
        ruleset={"agendas": {"smokestack_rounds": 1}},
        **QUICK,
    )
    ppm = [cell.figures["final_ppm"]["value"] for cell in swept.cells]
    assert ppm[0] < 500 < ppm[1]
    assert ppm[2] == ppm[3]


def test_tune_writes_the_whole_box_with_one_size_changed(tmp_path):
    key = "by_seats.4.baselines.baron_on+"
    tune(GAME, {key: [-20, 0]}, {"final_ppm": "min"}, ruleset=FILE, players=4, out=tmp_path, **QUICK)
    expected = BOX.with_values({"by_seats.4.baselines.baron_on": [-12, -9, -7]})
    assert GAME.ruleset.load(tmp_path / "tuned.toml") == expected


@pytest.mark.parametrize(
    "ask",
    [
        lambda: sweep(GAME, {"by_seats.3.vote.margin": [0, 1]}, **QUICK),
        lambda: tune(GAME, {"by_seats.3.vote.margin": [0, 1]}, {"final_ppm": "min"}, **QUICK),
        lambda: compare(GAME, changes={"by_seats.3.vote.margin": 0, "vote.legacy": 1}, **QUICK),
        lambda: compare(GAME, None, {"by_seats": {"3": {"vote": {"margin": 0}}}}, **QUICK),
    ],
)
def test_a_what_if_about_a_size_that_is_not_played_is_refused(ask):
    with pytest.raises(
        InputError, match=r"by_seats.3.vote.margin changes nothing at 5 seats. Give --players 3"
    ):
        ask()


def test_a_score_sheet_is_checked_against_the_dial_of_its_own_size(tmp_path):
    box = {"by_seats": {"3": {"baselines": {"baron_off": [60, 60, 60]}}}}
    (tmp_path / "games.csv").write_text("seats,outcome,final dial\n3,collapse,670\n2,collapse,670\n")
    with pytest.raises(InputError) as error:
        playtests(GAME, tmp_path / "games.csv", ruleset=box, bots="random", games=8, seed=1, workers=1)
    (problem,) = str(error.value).splitlines()[1:]
    assert "games!C3: the Dial cannot end at 670" in problem
