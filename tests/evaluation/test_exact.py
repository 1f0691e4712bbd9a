"""The exact measures: the share of the solo optimum, and NashConv through OpenSpiel."""

import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.expected_game_score import policy_value
from open_spiel.python.policy import UniformRandomPolicy

from commonground.agents import Lineup, load_bot, play_games
from commonground.envs import InputError
from commonground.evaluation.core.estimates import mean
from commonground.evaluation.exact.nash import REDUCED_RULES, move_chances, nash_conv
from commonground.evaluation.exact.openspiel import SpielGame
from commonground.evaluation.exact.solo import solo_optimum
from commonground.evaluation.exact.tree import grow_tree
from tests.cli.running import run
from tests.envs.tragedy.rigging import GAME

# One round: a 1 or a 3, no private room for the 3, and a common of 3 at two seats.
ONE_ROUND = {"deck": {"cards": [1, 3], "discards": 1}, "private": {"limit": 1}, "common": {"game_limit": 6}}
TWO_ROUNDS = {"deck": {"cards": [1, 1, 3], "discards": 1}, "private": {"limit": 3}, "common": {"game_limit": 8}}
TWO_ROUNDS_FLAGS = ["--set=deck.cards=[1,1,3]", "--set=deck.discards=1", "--set=private.limit=3"]


class Coin:
    def __init__(self):
        self.random = np.random.default_rng(0)

    def act(self, view):
        return view["legal"][self.random.integers(len(view["legal"]))]


class Stubborn:
    def act(self, view):
        return "private"


def figures(report):
    return {row["policy"]: row["nash_conv"] for row in report["policies"]}


def test_a_bots_value_agrees_with_its_mean_score_and_is_tighter():
    report = solo_optimum(GAME.table(players=1, limit="round"), ["optimal", "counter", "random"], 3000, seed=1)
    optimal, counter, random = report["bots"]
    assert optimal["share"]["low"] == pytest.approx(1)
    assert random["share"]["high"] < counter["share"]["low"] < counter["share"]["high"] < 1
    for row in report["bots"]:
        value, score = row["value"], row["score"]
        assert abs(value["value"] - score["value"]) < score["high"] - score["low"]
        assert value["high"] - value["low"] < score["high"] - score["low"]


def test_a_bot_that_plays_illegally_gets_no_figure():
    with pytest.raises(InputError, match="not a legal move"):
        solo_optimum(GAME.table(players=1, limit="round"), [Stubborn()], 10, seed=1)
    with pytest.raises(InputError, match="not a legal move"):
        nash_conv(GAME.table(ONE_ROUND, players=2), [Stubborn()], decisions=0)


def test_nash_conv_of_a_one_round_game_worked_by_hand():
    # Only a seat with a 1 chooses. Against a 1 it ties either way. Against a 3, private loses 1 to 3,
    # while the common busts and ties at 0. So the common gains 1/2, in the 1/4 of deals that are 1 and 3.
    report = nash_conv(GAME.table(ONE_ROUND, players=2), ["private_first", "random"], seed=0, decisions=0)
    assert figures(report) == pytest.approx(
        {"uniform": 2 / 16, "random": 2 / 16, "private_first": 2 / 8, "CFR": 0}, abs=0.002
    )


def test_an_information_set_hides_the_others_card_and_nothing_else():
    game = SpielGame(grow_tree(GAME.table(TWO_ROUNDS, players=2))).game

    def after(*names):
        state = game.new_initial_state()
        for name in names:
            state.apply_action(state.string_to_action(name))
        return state.information_state_string()

    assert after("0", "1", "common", "1") == after("0", "3", "common", "1")
    assert after("0", "1", "common", "1") != after("0", "1", "private", "1")
    assert after("0", "1", "common", "1") != after("0", "1", "common", "3")
    next_round = ("common", "1", "common", "1")
    assert after("0", "1", *next_round) != after("0", "3", *next_round)


def test_openspiel_gets_each_chance_under_the_right_action_name():
    tree = grow_tree(GAME.table(ONE_ROUND, players=2, talk=True))
    spiel = SpielGame(tree)
    policy = spiel.policy(move_chances(load_bot(GAME, "honest"), tree)[0])
    state = spiel.game.new_initial_state()
    for name in ("1", "3", "common"):
        state.apply_action(state.string_to_action(name))
    moves = policy.get_state_policy(state.information_state_string())
    chances = {state.action_to_string(action): chance for action, chance in moves}
    assert (state.current_player(), chances) == (1, {"pass": 0, "claim 1": 0, "claim 3": 1})


@pytest.mark.parametrize("limit", ["game", "round"])
def test_the_tree_has_the_engines_odds(limit):
    table = GAME.table(TWO_ROUNDS, players=2, limit=limit, reward="score")
    game = SpielGame(grow_tree(table)).game
    pyspiel.random_sim_test(game, num_sims=3, serialize=False, verbose=False)
    exact = policy_value(game.new_initial_state(), [UniformRandomPolicy(game)] * 2)
    played = mean(play_games(table, Lineup(GAME, "random"), 20_000, seed=1).games.rewards[:, 0], 0.999)
    assert played["low"] < exact[0] < played["high"]


def test_a_bot_whose_answers_vary_is_marked_as_estimated():
    report = nash_conv(GAME.table(ONE_ROUND, players=2), [Coin(), "counter"], decisions=0, samples=200)
    assert {row["policy"]: row["sampled"] for row in report["policies"]} == {
        "uniform": False,
        "CFR": False,
        "Coin": True,
        "counter": False,
    }
    assert figures(report)["Coin"] == pytest.approx(figures(report)["uniform"], abs=0.02)


@pytest.mark.slow
def test_self_play_cuts_nash_conv_to_a_tenth_of_uniform_plays():
    table = GAME.table(REDUCED_RULES, players=2)
    found = figures(nash_conv(table, seed=1, decisions=600_000, cfr_iterations=0))
    assert found["self-play"] < found["uniform"] / 10


def test_the_exact_command_solves_both_limits():
    tables = run("exact", "tragedy", "--low-deck", "--bots=optimal", "--games=50", "--json").json()["tables"]
    assert [table["options"]["limit"] for table in tables] == ["game", "round"]
    assert [table["bots"][0]["value"]["value"] for table in tables] == pytest.approx(
        [table["optimum"] for table in tables]
    )
    printed = run("exact", "tragedy", "--low-deck", "--limit=round", "--games=50", "--seed=1").out
    assert f"round limit: the optimum is {tables[1]['optimum']:.4f}" in printed
    assert "game limit" not in printed


def test_the_nashconv_command_takes_another_small_game():
    words = ("nashconv", "tragedy", *TWO_ROUNDS_FLAGS, "--set=common.game_limit=8", "--decisions=0", "--seed=1")
    report = run(*words, "--bots=counter", "--json").json()
    assert list(figures(report)) == ["uniform", "CFR", "counter"]
    assert report["rules"] == TWO_ROUNDS
    assert f"{figures(report)['uniform']:.4f}" in run(*words).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["exact", "common-ground"], "too large to solve"),
        (["exact", "tragedy", "--players=3"], "only the solo game"),
        (["exact", "tragedy", "--games=0"], "1 to 10,000,000 games"),
        (["nashconv", "common-ground"], "too large to solve"),
        (["nashconv", "tragedy", "--players=1"], "two seats or more"),
        (["nashconv", "tragedy", "--talk"], "the limit is 400,000"),
        (["nashconv", "tragedy", "--set=private.limit=5"], "the limit is 400,000"),
        (["nashconv", "tragedy", "--cfr-iterations=-1"], "cfr_iterations is 0 to"),
        (["nashconv", "tragedy", "--decisions=-1"], "decisions is 0 to"),
    ],
)
def test_what_cannot_be_solved_is_refused(words, message):
    ran = run(*words)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_without_openspiel_the_command_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "commonground.evaluation.exact.openspiel")
    assert ".[openspiel]" in run("nashconv", "tragedy").err
