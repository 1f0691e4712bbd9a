"""A report on a box whose cards offer a choice, at a table that is not of experts."""

import pytest

from tests.evaluation.balance.reports import PINNED, report

CARDS = {
    "scenarios.bill": {"title": "Bill", "copies": 12, "effects": ["choose: capital -6 or dial +1"]},
    "scenarios.blame": {"title": "Blame", "copies": 12, "effects": ["narrator may pick another: votes -1"]},
}


class Payer:
    """Pays whenever it can, and otherwise passes."""

    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)


@pytest.mark.slow
def test_each_answer_is_counted_only_where_another_was_open(tmp_path):
    rules = PINNED.with_values(CARDS)
    result = report("common-ground", Payer(), 120, tmp_path, ruleset=rules, players=2, group="family")
    answers = result.sections["offers"]["by_answer"]
    assert {key: (each["answer"], each["given"]["value"]) for key, each in answers.items()} == {
        "scenarios.bill.0.1": ("pay 6 Capital", 1),
        "scenarios.bill.0.2": ("raise the Dial by 1 ppm", 0),
        "scenarios.blame.0.another": ("pick another seat", 0),
        "scenarios.blame.0.decline": ("decline", 1),
    }
    assert {each.claim for each in result.checks if each.key.endswith(".given") and each.size > 0} == {
        f"The card {title} is hardly a choice." for title in ("Bill", "Blame")
    }
    actions = result.sections["actions"]["by_action"]
    assert (actions["choose"]["used"]["value"] > 0.5, "pick" in actions, "sell" in actions) == (
        True,
        True,
        False,
    )
    assert "The group is family." in result.verdict[-1]
    assert {each["options"].get("group", "expert") for each in result.sections["ambition"]} == {"expert"}
