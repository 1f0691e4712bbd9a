import numpy as np
import pytest

from commonground.evaluation.core.estimates import contrast, mean, means, rate, share_of, shares
from commonground.evaluation.core.findings import Check, Flag, findings_of


def test_sums_of_chunks_give_the_usual_intervals():
    random = np.random.default_rng(0)
    wins, scores = random.random(500) < 0.3, random.normal(540, 20, 500)
    assert (shares(wins[:100]) + shares(wins[100:])).estimate() == pytest.approx(rate(wins))
    assert (means(scores[:100]) + means(scores[100:])).estimate() == pytest.approx(mean(scores))
    assert share_of(int(wins.sum()), 500).estimate() == pytest.approx(rate(wins))


def test_five_seats_that_always_agree_count_as_one_game():
    wins = np.arange(200) % 4 == 0
    assert shares(5 * wins, 5).estimate() == pytest.approx(rate(wins))


def test_what_never_happened_is_not_certain_and_what_had_no_chance_has_no_figure():
    assert shares(np.zeros(50), 3).estimate() == pytest.approx(rate(np.zeros(50)))
    assert shares(np.ones(50), 0).estimate() == rate([])
    assert means([1] + [0] * 99, least=0).estimate()["low"] == 0


def test_a_contrast_of_rivals_covers_the_truth_95_times_in_100():
    # One seat's win is the other's loss, which intervals that took them as independent would miss.
    first_wins = np.random.default_rng(1).random((200, 1000)) < 0.6
    estimates = contrast(first_wins, 1, ~first_wins, 1).estimates()
    assert 0.93 < np.mean([each["low"] < 0.2 < each["high"] for each in estimates]) < 0.97


def check(key, count, games=1000, **more):
    flags = {"below": Flag(0.5, "low"), "above": Flag(0.5, "high")}
    return Check({key: share_of(int(count), games)}, key, "", **flags, **more)


def test_a_hundred_fair_coins_raise_a_finding_in_at_most_one_report_in_twenty():
    reports = [
        [check("coin", heads) for heads in row]
        for row in np.random.default_rng(2).binomial(1000, 0.5, (200, 100))
    ]
    assert sum(bool(findings_of(checks)) for checks in reports) <= 15
    assert any(findings_of([alone]) for alone in reports[0])  # Judged one by one, they would.


def test_findings_are_ranked_by_size_and_told_once_for_each_subject():
    checks = [check("a", 600, subject="s"), check("b", 100), check("c", 700, subject="s"), check("d", 505)]
    findings = findings_of([*checks, check("too few games", 20, 20)])
    assert [(each["key"], each["claim"]) for each in findings] == [("b", "low"), ("c", "high")]
    assert [each["key"] for each in findings[1]["related"]] == ["a"]
