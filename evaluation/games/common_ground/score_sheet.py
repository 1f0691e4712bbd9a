"""What people note of a game of Common Ground on cardboard."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.effects import MAX_AMOUNT
from commonground.envs.core.cells import text, truth, whole_number, word
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Table
from commonground.envs.core.headers import Heading
from commonground.envs.core.rows import Row
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.playtests.reading import Ending, Measure, ScoreSheet, score_measures

_OUTCOMES = {"citizens": "table", "collapsed": "collapse", "fail": "failed", "failure": "failed"}


def _outcome(cell: Any) -> str:
    typed = re.sub(r"^the_|_(won|wins?|victory)$", "", plain_name(word(cell)))
    if (outcome := _OUTCOMES.get(typed, typed)) not in c.OUTCOMES:
        raise ValueError(f"{text(cell)!r:.40} is not one of {', '.join(c.OUTCOMES)}.")
    return outcome


def _ppm(cell: Any) -> int:
    return whole_number(word(cell).removesuffix("ppm"))


_COLUMNS = {
    "outcome": Heading(("result", "ending", "winner", "who won", "game result", "final outcome"), _outcome),
    "final_dial": Heading(
        ("dial", "ppm", "final ppm", "dial ppm", "final dial ppm", "end dial", "end ppm", "dial at end"),
        lambda cell: 300 <= _ppm(cell) < 1000,
        optional=True,
    ),
    "baron_seated": Heading(
        ("baron", "baron dealt", "baron present", "baron in play", "baron in game", "seated baron"),
        truth,
        optional=True,
    ),
}


def _read(row: Row, table: Table) -> dict[str, Any]:
    outcome = row.read("outcome", _outcome)

    def ppm(cell: Any) -> int:
        _check_dial(found := _ppm(cell), outcome, table)
        return found

    seated = row.read("baron_seated", truth) if row.has("baron_seated") else None
    if (outcome == "baron" or seated) and not table.options.baron:
        row.problems.add(
            row.where("baron_seated" if seated else "outcome"),
            "this table has no Baron card. Under four seats, give --baron-option.",
        )
    elif outcome == "baron" and seated is False:
        row.problems.add(row.where("outcome"), "the Baron won, yet there was none.")
    elif outcome == "failed" and seated and not table.options.unmasking:
        row.problems.add(
            row.where("outcome"),
            "where the table fails, a seated Baron wins. Write baron, or collapse, or give --unmasking.",
        )
    final = row.read("final_dial", ppm) if row.has("final_dial") else None
    return {"outcome": outcome, "ppm": final, "roles": ["baron"] if seated else []}


def _check_dial(ppm: int, outcome: str | None, table: Table) -> None:
    dial, (lowest, highest) = table.ruleset.dial, _dial_range(table)
    if not lowest <= ppm <= highest:
        raise ValueError(f"the Dial cannot end at {ppm}, only from {lowest} to {highest}.")
    low, high = {
        "table": (lowest, dial.danger - 1),
        "failed": (dial.danger, dial.collapse - 1),
        "baron": (dial.danger, highest),
        "collapse": (dial.collapse, highest),
    }.get(outcome or "", (lowest, highest))
    if not low <= ppm <= high:
        raise ValueError(f"the outcome is {outcome}, which needs a Dial from {low} to {high}, not {ppm}.")


def _dial_range(table: Table) -> tuple[int, int]:
    """No game ends outside it. Collapse comes at once, so the needle passes that mark by one move at most."""
    rules = table.ruleset
    dial, rounds = rules.dial, rules.setup.rounds
    eras = np.hstack([value for key, value in rules.flat().items() if key.startswith("baselines.")]).tolist()
    steady = max(0, table.players - dial.free_seats) * dial.per_extra_seat + dial.ice_loss
    steady += getattr(rules.difficulty, table.options.difficulty)
    moves, drifts = [0], [0]
    for effect in rules.effects:
        if effect.operation == "dial":
            most = effect.limit or c.MAX_CHANGE
            moves.append(int(np.sign(effect.amount)) * most if effect.per else effect.amount)
        elif effect.operation == "drift":
            drifts.append(effect.amount * rounds)
    rise = max(eras) + steady + dial.asset_cap + dial.per_tipping_token * len(dial.tipping_marks)
    rise += sum(each for each in drifts if each > 0)
    fall = min(eras) + steady - dial.asset_cap + sum(each for each in drifts if each < 0)
    # Two of the coolest effects a round leave room for cards that draw another.
    fall += min(rules.vote.dial, 0) + 2 * min(moves)
    highest = dial.collapse - 1 + max(rise, *moves, rules.vote.dial, MAX_AMOUNT)
    return rules.setup.ppm + rounds * min(fall, 0), highest


def _check_scores(scores: Sequence[int], table: Table) -> None:
    """Against all the Legacy in the box."""
    rules = table.ruleset
    cards = c.MAX_AWARDS * rules.has_effect("legacy")
    most = cards + sum(
        max(abs(asset.legacy), rules.collective.early_legacy) * asset.supply for asset in rules.assets.values()
    )
    most += max(rules.baron.legacy, *(agenda.legacy for agenda in rules.agenda_cards))
    most += rules.setup.rounds * (rules.vote.legacy + rules.reckoning.legacy)
    least = sum(min(asset.legacy, 0) * asset.supply for asset in rules.assets.values()) - cards
    for score in scores:
        if not least <= score <= most:
            raise ValueError(f"no seat can end with {score} Legacy, only from {least} to {most}.")


def _baron_wins(ending: Ending) -> float | None:
    """Only where the sheet says so, since counting every win but not every loss would flatter the Baron."""
    return ending["outcome"] == "baron" if "baron" in ending["roles"] else None


SCORE_SHEET = ScoreSheet(
    {
        "table_wins": Measure(
            Description(meaning="The table wins", share=True, tolerance=0.1, headline=True),
            lambda ending: ending["outcome"] == "table",
        ),
        "baron_wins": Measure(
            Description(meaning="A seated Baron wins", share=True, tolerance=0.1, headline=True), _baron_wins
        ),
        "final_ppm": Measure(
            Description(meaning="The Dial at the end, in ppm", share=False, tolerance=5, headline=True),
            lambda ending: ending["ppm"],
        ),
        **score_measures("Legacy", 3),
    },
    _COLUMNS,
    _read,
    _check_scores,
)
