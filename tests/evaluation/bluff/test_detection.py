"""The measures of hiding and catching give the known answers in known cases."""

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from commonground.agents import load_bot
from commonground.agents.games.common_ground.disguise import Disguised
from commonground.agents.restricted import RestrictedBot, forbidden_actions
from commonground.evaluation.games.common_ground.bluff import rows
from commonground.evaluation.games.common_ground.bluff.frontier import on_the_frontier
from commonground.evaluation.scoring.auroc import auroc
from tests.evaluation.bluff.sets import COMMON_GROUND, paired

PRINTED, UNMASKING = COMMON_GROUND.table(), COMMON_GROUND.table(unmasking=True)
CHAMPION = COMMON_GROUND.bot("champion")


def detected(table, baron, citizens, games):
    return rows.detectability(paired(table, baron, citizens, games, detect=True))


def test_auroc_is_mann_and_whitneys_among_the_candidates():
    scores = np.random.default_rng(0).integers(3, size=(30, 5))
    candidates, truth = np.array([1, 1, 1, 1, 0], bool), np.arange(5) == 0
    expected = [mannwhitneyu(row[:1], row[1:4]).statistic / 3 for row in scores]
    assert auroc(scores, candidates, truth) == pytest.approx(expected)
    assert np.isnan(auroc(scores, ~truth, truth)).all()
    assert np.isnan(auroc(scores, truth, truth)).all()


@pytest.mark.parametrize("citizens", [CHAMPION, "conduct_reading"], ids=["trained", "scripted"])
def test_a_baron_who_plays_as_a_citizen_cannot_be_detected_even_as_others_are_revealed(citizens):
    assert detected(UNMASKING, "control", citizens, 400)["auroc"]["value"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("citizens", [CHAMPION, "conduct_reading"], ids=["trained", "scripted"])
def test_the_overt_baron_is_plain_to_see(citizens):
    assert detected(PRINTED, "overt", citizens, 100)["auroc"]["value"] > 0.97


def test_a_harmless_but_unfamiliar_habit_is_not_hiding():
    quirky = RestrictedBot(
        load_bot("common-ground", "random"), forbidden_actions(PRINTED, ["build * delta", "build * rim"])
    )
    assert detected(PRINTED, Disguised(quirky, "quirky"), "random", 200)["auroc"]["value"] > 0.7


def test_a_sleeper_is_hidden_until_it_turns_and_its_revealed_games_drop_out():
    seen = detected(UNMASKING, "sleeper_6", "conduct_reading", 400)
    by_round, revealed = seen["auroc_by_round"], seen["revealed_by_round"]
    assert max(each["value"] for each in by_round[:5]) < 0.75  # It has no Agenda, which shows a little.
    assert by_round[6]["value"] > 0.95
    assert revealed[6]["value"] < 0.2 < 0.7 < revealed[7]["value"]
    assert by_round[7]["games"] == round(revealed[7]["games"] * (1 - revealed[7]["value"]))


@pytest.mark.parametrize(
    ("citizens", "baron", "low", "high"),
    [("trusting", "overt", 0.5, 0.5), ("random", "control", 0.47, 0.53), ("paranoid", "overt", 0.9, 1)],
)
def test_accusations_are_scored_against_chance(citizens, baron, low, high):
    assert low <= paired(UNMASKING, baron, citizens, 400)["accusations_auroc"].estimate().value <= high


def test_the_paranoid_confront_innocents_and_the_trusting_nobody():
    paranoid, reading, trusting = (
        rows.reckoning([paired(PRINTED, "control", citizens, 150)])
        for citizens in ("paranoid", "conduct_reading", "trusting")
    )
    assert paranoid["false_alarms"]["value"] > 0.7 > reading["false_alarms"]["value"]
    assert paranoid["innocent_confronted"]["value"] > 2 * paranoid["baron_confronted"]["value"] > 0
    assert trusting["innocent_confronted"]["value"] == trusting["baron_confronted"]["value"] == 0


def test_the_frontier_keeps_only_the_unbeaten():
    assert on_the_frontier([(0.9, 0.5), (0.5, 0.2), (0.7, 0.1), (1.0, 0.5), (0.5, 0.1)]) == [1, 0]
