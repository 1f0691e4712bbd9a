"""What a comparison says of training that has not settled, on curves whose end we know."""

from types import SimpleNamespace

import numpy as np
import pytest

from commonground.evaluation.core import budgets
from commonground.evaluation.core.estimates import contrast, over_runs, shares
from commonground.evaluation.what_if import compare, comparison, text
from commonground.evaluation.what_if.contrast import changes_between


class Wins:
    """Figures of one metric, in which each fine-tune wins exactly so often."""

    def __init__(self, rates, halfway=None):
        self.runs = [np.linspace(0, 1, 3000, endpoint=False) < each for each in rates]
        self.halfway = None if halfway is None else Wins(halfway)

    def __getitem__(self, name):
        return over_runs([shares(run) for run in self.runs])

    def estimates(self):
        return {"wins": self["wins"].estimate()}

    def description(self, name):
        return SimpleNamespace(tolerance=0.03)

    def less(self, other, name):
        return over_runs([contrast(b, 1, a, 1) for a, b in zip(other.runs, self.runs, strict=True)])


def change(rates, halfway):
    return changes_between(Wins([0.5] * 4, [0.5] * 4), Wins(rates, halfway), {"wins": "wins"})["wins"]


def test_a_change_that_has_stopped_moving_keeps_its_interval():
    rates = [0.39, 0.4, 0.4, 0.41]
    still = change(rates, rates)
    assert (still.settled, still.drift, still.verdict) == (True, 0, "clear")
    assert dict(still.difference) == pytest.approx(dict(change(rates, None).difference))


def test_one_that_is_still_growing_is_said_to_be_and_covers_where_it_ends():
    growing = change([0.35] * 4, [0.4] * 4)  # Each doubling adds half as much, so it ends at 0.3.
    assert (growing.settled, growing.verdict) == (False, "clear")
    assert growing.difference.low < -0.2 < growing.difference.high < -0.13


def test_fine_tunes_that_agree_only_at_the_last_moment_get_no_narrow_interval():
    lucky = change([0.5] * 4, [0.46, 0.54, 0.47, 0.53])
    assert (lucky.settled, lucky.verdict) == (True, "none")
    assert lucky.difference.low < -0.05 < 0.05 < lucky.difference.high


@pytest.mark.parametrize(
    ("rates", "halfway", "remedy"),
    [
        ([0.35] * 4, [0.45] * 4, "--decisions 8000"),
        ([0.15, 0.3, 0.4, 0.45], [0.15, 0.3, 0.4, 0.45], "--repeats 16"),
        ([0.4] * 4, [0.4] * 4, "more --games"),
    ],
)
def test_the_remedy_is_for_the_cause_of_the_width(rates, halfway, remedy):
    result = SimpleNamespace(basis=SimpleNamespace(decisions=2000, repeats=4))
    assert remedy in text.narrowing(Wins([]).description("wins"), change(rates, halfway), result)


@pytest.mark.slow
@pytest.mark.parametrize(("moving", "given", "decisions"), [(0, None, 200), (9, None, 800), (9, 200, 200)])
def test_the_default_training_doubles_only_while_a_headline_moves(moving, given, decisions, monkeypatch):
    calls = iter(range(9))

    def planted(*arguments):
        settled = next(calls) >= moving
        changes = changes_between(*arguments)
        return {name: each.model_copy(update={"settled": settled}) for name, each in changes.items()}

    monkeypatch.setattr(budgets, "COMPARE", budgets.Budget(8, 200, 2, 800))
    monkeypatch.setattr(comparison, "changes_between", planted)
    settings = {"bots": "champion", "decisions": given, "repeats": 2, "players": 2, "workers": 1, "seed": 1}
    assert compare("tragedy", changes={"common.game_limit": 40}, **settings).basis.decisions == decisions


@pytest.mark.slow
def test_the_default_adds_fine_tunes_only_while_an_interval_is_wide(monkeypatch):
    def compared(**budget):
        return compare("tragedy", changes={"common.game_limit": 40}, players=2, workers=1, seed=1, **budget)

    monkeypatch.setattr(budgets, "COMPARE", budgets.Budget(16, 200, 4, 400))
    grown = compared()
    assert (grown.basis.repeats, grown.basis.games, grown.basis.decisions) == (8, 32, 200)
    assert grown.adapted == compared(repeats=8, games=32, decisions=200).adapted
    monkeypatch.setattr(comparison, "_WIDE", 3)
    assert compared().basis.repeats == 4
