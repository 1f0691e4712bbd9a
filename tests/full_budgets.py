"""The main verbs at their default budgets. Too slow for CI, so it runs only when named."""

import pytest

from commonground.evaluation.study import study
from commonground.evaluation.what_if import compare, sweep

pytestmark = pytest.mark.slow


def test_a_study_of_the_default_rules_gives_firm_findings(tmp_path):
    firm = {
        finding.key for finding in study("common-ground", tmp_path, seed=1).findings if finding.status == "firm"
    }
    assert {"agendas.smokestack.completed", "agendas.commons.completed"} <= firm


def test_a_comparison_finds_what_a_ruling_changes():
    result = compare("common-ground", changes={"rulings.smokestack_counts_community": True}, seed=1)
    change = result.adapted["agenda.smokestack"]
    assert (change.verdict, change.difference.sign) == ("clear", 1)


def test_a_sweep_finds_that_a_larger_common_busts_less():
    small, large = (
        cell.figures["busts"] for cell in sweep("tragedy", {"common.game_limit": [40, 80]}, seed=1).cells
    )
    assert small.low > large.high
