"""A report on a box whose cards offer a choice, at a table that is not of experts."""

import pytest

from commonground.agents import Lineup
from commonground.envs import find_game
from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.plan import play_table
from commonground.evaluation.core.findings import findings_of
from tests.evaluation.balance.reports import PINNED

CARDS = {
    "scenarios.bill": {"title": "Bill", "copies": 12, "effects": ["choose: capital -6 or dial +1"]},
    "scenarios.blame": {"title": "Blame", "copies": 12, "effects": ["narrator may pick another: votes -1"]},
}


class Payer:
    """Pays whenever it can, and otherwise passes."""

    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)


@pytest.mark.slow
def test_each_answer_is_counted_only_where_another_was_open():
    table = find_game("common-ground").table(PINNED.with_values(CARDS), players=2, group="family")
    match, analysis = (
        play_table(table, [Lineup(table.game, Payer())], 400, 1, (), None, None),
        analysis_for(table),
    )
    parts = {part.key: part for part in analysis.table_parts(match)}
    answers = parts["offers"].figures["by_answer"]
    assert {key: (each["answer"], each["given"]["value"]) for key, each in answers.items()} == {
        "scenarios.bill.0.1": ("pay 6 Capital", 1),
        "scenarios.bill.0.2": ("raise the Dial by 1 ppm", 0),
        "scenarios.blame.0.another": ("pick another seat", 0),
        "scenarios.blame.0.decline": ("decline", 1),
    }
    (finding,) = findings_of(parts["offers"].checks)
    assert {each.claim for each in (finding, *finding.related)} == {
        f"The card {title} is hardly a choice." for title in ("Bill", "Blame")
    }
    actions = parts["actions"].figures["by_action"]
    assert (actions["choose"]["used"]["value"] > 0.5, "pick" in actions, "sell" in actions) == (
        True,
        True,
        False,
    )
    assert analysis.caveats([match])[0].startswith("The group is family.")


def test_ambition_is_varied_among_experts():
    table = find_game("common-ground").table(group="family")
    tables = [table.game.table(**{"group": "family"} | each) for each in analysis_for(table).variations()]
    assert {each.options.ambition for each in tables} >= {0, 1}
