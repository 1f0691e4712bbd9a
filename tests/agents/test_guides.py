"""The rules, moves, endings and histories in plain words."""

import re

import numpy as np
import pytest

from commonground.agents import load_bot
from commonground.agents.guide import guide_of
from commonground.agents.serving.session import Session
from commonground.envs import GameEnv, find_game, tragedy_v0
from tests.agents.serving.positions import GAMES, moments, untrained
from tests.envs.common_ground.random_boxes import random_table
from tests.envs.common_ground.scene import BOX, PLANT, Scene

GAME = find_game("common-ground")
SWITCHES = {f"rulings.{name}": True for name in GAME.ruleset.default().rulings.model_dump()}


@pytest.mark.filterwarnings("ignore::commonground.agents.neural.RulesetWarning")
@pytest.mark.parametrize("seed", range(12))
def test_the_history_adds_up_to_every_seat_s_totals_at_every_step(seed):
    rules = GAME.ruleset.load(["default", "lean"][seed % 2]).with_values(SWITCHES if seed > 5 else {})
    rules = rules if seed < 8 else BOX if seed < 10 else random_table(seed - 10).ruleset
    env, random = (
        GameEnv(GAME.table(rules, players=4 + seed % 3, unmasking=seed == 3)),
        np.random.default_rng(seed),
    )
    env.reset(seed=seed)
    bots, told = [load_bot(GAME, name, seed) for name in ("champion", "paranoid", "random")], 0
    totals = {name: [0] * env.table.players for name in ("Capital", "Legacy")}
    while True:
        for event in env.events(told):
            line, told = GAME.describe_event(env.table, event), told + 1
            for amount, name in re.findall(r"[( ]([+-]\d+) (Capital|Legacy)", line):
                totals[name][int(re.search(r"player_(\d)", line)[1])] += int(amount)
        view = env.view(env.agent_selection)
        assert totals["Capital"] == [seat["capital"] for seat in view["seats"]]
        assert totals["Legacy"] == (view["result"] or {}).get(
            "scores", [seat["legacy"] for seat in view["seats"]]
        )
        if view["result"]:
            break
        env.step(random.choice(bots, p=[0.5, 0.4, 0.1]).act(view))
    assert not re.search(r"per_asset|privatise\b", " ".join(env.history(None)))


@pytest.mark.parametrize("game", GAMES)
def test_every_legal_move_has_its_own_label_and_every_ending_a_verdict(game):
    for view, _, _ in moments(game, True)[::3] + [each for each in moments(game) if each[0]["result"]]:
        table = find_game(game).read_view(view).table
        guide = guide_of(table)
        assert len({guide.move(table, view, move).label for move in view["legal"]}) == len(view["legal"])
        assert not view["result"] or guide.ending(table, view).headline.startswith("You ")


def test_the_rules_give_the_numbers_of_the_table_in_play():
    table = GAME.table({"dial": {"danger": 543}, "assets": {"solar_farm": {"cost": 77}}}, players=3)
    rules = str(guide_of(table).rules(table))
    assert all(words in rules for words in ("below 543", "costs 77 Capital", "passes with 4 in all"))
    assert "may secretly be the Baron" not in rules


def note(scene, move):
    return guide_of(scene.env.table).move(scene.env.table, scene.view(scene.to_act), move)


@pytest.mark.parametrize("unmasking", [False, True])
def test_a_claim_is_certain_to_lose_only_under_unmasking(unmasking):
    scene = Scene(3, 0, unmasking=unmasking).seize(roll=2)
    assert bool(note(scene, "claim").warning) == unmasking
    assert "Only a Baron can" in note(scene.play("pass"), "pass").effect


def test_the_vote_that_would_end_the_last_round_too_hot_is_certain_to_lose():
    scene = (
        Scene(2, rules={"initiatives.town_assembly.effects": ["dial +12"]})
        .set_table(ppm=548)
        .begin(10, "town_assembly")
        .play("vote 2")
    )
    assert [bool(note(scene, move).warning) for move in scene.legal] == [False, True, True]
    assert scene.play("vote 1").ppm >= 550


def last_vote(ppm, effects, round_number=10, **scene):
    """Two seats, of which the first has given 2 of the 3 tokens needed. Passing itself cools 9 ppm."""
    rules = {"initiatives.town_assembly.effects": effects, "vote.dial": -9, "dial.per_tipping_token": 0}
    return Scene(2, rules=rules, **scene).set_table(ppm=ppm).begin(round_number, "town_assembly").play("vote 2")


@pytest.mark.parametrize(
    ("scene", "losing"),
    [
        ({"ppm": 571, "effects": []}, []),  # Every move loses.
        ({"ppm": 555, "effects": []}, ["pass"]),
        ({"ppm": 500, "effects": []}, []),
        ({"ppm": 545, "effects": ["on fail: dial +5"]}, ["pass"]),
        ({"ppm": 548, "effects": ["dial +12"], "round_number": 9}, []),
        ({"ppm": 598, "effects": ["dial +12"], "round_number": 5}, ["vote 1", "vote 2"]),
        ({"ppm": 555, "effects": [], "baron_seat": 1}, ["vote 1", "vote 2"]),
        ({"ppm": 530, "effects": [], "baron_seat": 1}, []),
    ],
)
def test_a_vote_is_marked_only_where_another_avoids_the_loss_and_hint_never_advises_it(scene, losing):
    scene = last_vote(**scene)
    assert [move for move in scene.legal if note(scene, move).warning] == losing
    for adviser in (untrained("common-ground"), *(load_bot(GAME, name) for name in ("idle", "cooperator"))):
        hint = Session(scene.env, 1, adviser).hint()
        assert not {hint.action, *(hint.probabilities or ())} & set(losing)


def test_a_vote_that_others_can_still_rescue_is_not_marked():
    scene = Scene(3, rules={"vote.dial": -9}).set_table(ppm=552).begin(10, "green_bonds")
    assert not any(note(scene, move).warning for move in scene.legal)
    assert [move for move in scene.play("pass").legal if note(scene, move).warning] == ["pass", "vote 1"]


def test_a_vote_s_card_gives_its_net_effect():
    scene = last_vote(500, ["dial +12", "on fail: dial +5"])
    assert guide_of(scene.env.table).card(scene.env.table, scene.view(1))[-2:] == [
        "In all, passing moves the Dial +3, to 503 ppm",
        "In all, failing moves the Dial +5, to 505 ppm",
    ]


def test_progress_toward_an_agenda():
    def progress(scene):
        return guide_of(scene.env.table).progress(scene.env.table, scene.view(0))

    scene = (
        Scene(3).deal_agenda(0, "sanctuary").give(0, "forest_reserve", "rim").give(1, "forest_reserve", "rim")
    )
    assert progress(scene) == ["Not met yet: 1 nature asset (best of the others: 1)."]
    assert progress(scene.give(0, "forest_reserve", "delta", 2))[0].startswith("Met, as things stand: 3 nature")
    scene = Scene(3).deal_agenda(0, "commons")
    assert progress(scene.begin(5))[0].startswith("Not met yet: 0 successful seizures")
    assert progress(scene.begin(6))[0].startswith("It can no longer be met")
    scene = Scene(3).deal_agenda(0, "heartland").give(0, PLANT, "rim").give(1, PLANT, "delta", 3)
    assert progress(scene) == ["Not met yet: 1 asset in one district (1 short of the lead that it asks for)."]
    assert progress(Scene(3, 0)) == []


def outcome(scene, seat=0):
    session = Session(scene.env, seat, None)
    return " ".join(session.guide.outcome(session.events(), seat))


def test_a_seat_is_told_how_its_seizure_or_accusation_came_out_until_it_moves_on():
    scene = Scene(3, 1).seize(roll=2)
    scene.pass_while("claim")
    assert "the seizure fails" in outcome(scene)
    assert outcome(scene.play("fundraise")) == ""
    scene.end_actions(3).play("accuse seat+1 1", "accuse seat+1 1", "pass")
    assert outcome(scene) == "player_0 put 1 token on player_1. " + (
        "The Reckoning confronts nobody, as the most tokens are tied."
    )


def test_the_log_calls_no_loss_an_award():
    scene = Scene(3, rules={"assets.logging_camp.legacy": 0}).seize("logging_camp")
    scene.begin(6)
    (line,) = (line for line in scene.env.history(None) if "Community asset" in line)
    assert line.endswith("less than at first (-1 Legacy).")


def test_an_ending_says_who_won_and_why():
    def ending(scene, ppm):
        scene.finish(ppm)
        return guide_of(scene.env.table).ending(scene.env.table, scene.view(0))

    headline, reasons = ending(Scene(3, 1).set_seats(awards=[20, 0, 0]), 560)
    assert (headline, "counts for nothing" in reasons[1]) == ("You lost.", True)
    assert "8 Capital of the 12 needed, so nobody wins" in ending(Scene(3, 1), 600).reasons[0]
    headline, reasons = ending(Scene(3).set_seats(votes=[3, 1, 1]), 500)
    assert (headline, "more vote tokens" in reasons[1]) == ("You won, and you are the champion.", True)


def test_solo_tragedy_warns_of_a_certain_overflow_and_ends_beside_the_optimum():
    env, warned = tragedy_v0.env(players=1, limit="round", low_deck=True), set()
    env.reset(seed=1)
    guide = guide_of(env.table)
    while not (view := env.view("player_0"))["result"]:
        warned.add(
            bool(guide.move(env.table, view | {"common_cows": 2}, "common").warning)
            == (view["card"] + min(view["dummy"]["unseen"]) > 3)
        )
        env.step("common")
    assert warned == {True}
    assert "Perfect play averages" in guide.ending(env.table, view).reasons[0]


@pytest.mark.parametrize("players", [1, 2])
def test_tragedy_s_moves_give_their_true_points_and_its_warnings_come_true(players):
    env = tragedy_v0.env(players=players, limit="round", private_bonus=True, common_bonus=True)
    guide, random, bonuses, warnings = guide_of(env.table), np.random.default_rng(0), 0, 0
    for seed in range(25):
        env.reset(seed=seed)
        told = {}
        while not (view := env.view(env.agent_selection))["result"]:
            move = random.choice(view["legal"])
            told[view["seat"]] = view, move, guide.move(env.table, view, move)
            env.step(move)
            if len(told) == players:
                after = env.view("player_0")
                for seat, (view, move, said) in told.items():
                    lost = move == "common" and after["busts"] > view["busts"]
                    points = int(re.findall(r"(?:^|making )(\d+)", said.effect)[-1])
                    gained = after["seats"][seat]["score"] - view["seats"][seat]["score"]
                    assert gained == points - lost * view["card"]
                    assert lost or not said.warning
                    bonuses, warnings = bonuses + (points > view["card"]), warnings + bool(said.warning)
                told = {}
    assert min(bonuses, warnings) > 0
