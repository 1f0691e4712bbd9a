"""What people note of a game of Common Ground on cardboard."""

from typing import Any

from commonground.envs.common_ground.constants import OUTCOMES
from commonground.envs.core import sheets
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Table
from commonground.envs.core.sheets import Row
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.playtests.reading import Ending, Measure, ScoreSheet, score_measures

_COLUMNS = {
    "outcome": ("result",),
    "final_dial": ("dial", "ppm", "final_ppm"),
    "baron_seated": ("baron", "baron_dealt"),
}


def _outcome(cell: Any) -> str:
    word = plain_name(sheets.text(cell)).removeprefix("the_").removesuffix("_won").removesuffix("_wins")
    word = {"citizens": "table", "collapsed": "collapse", "fail": "failed"}.get(word, word)
    if word not in OUTCOMES:
        raise ValueError(f"{sheets.text(cell)!r:.40} is not one of {', '.join(OUTCOMES)}.")
    return str(word)


def _read(row: Row, table: Table) -> dict[str, Any]:
    outcome, dial = row.read("outcome", _outcome), table.ruleset.dial
    ppm = (
        row.read("final_dial", lambda cell: sheets.whole_number(sheets.text(cell).lower().removesuffix("ppm")))
        if row.has("final_dial")
        else None
    )
    seated = row.read("baron_seated", sheets.truth) if row.has("baron_seated") else None
    if outcome and ppm is not None and (outcome == "table") != (ppm < dial.danger):
        row.problems.add(
            row.where("final_dial"), f"the outcome is {outcome}, yet the table wins just below {dial.danger}."
        )
    if outcome == "baron" and (seated is False or not table.options.baron):
        row.problems.add(
            row.where("outcome"), "the Baron won, yet there was none. Under four seats, give --baron-option."
        )
    return {"outcome": outcome, "ppm": ppm, "roles": ["baron"] if seated else []}


def _baron_wins(ending: Ending) -> float | None:
    """Only where the sheet says so, since counting every win but not every loss would flatter the Baron."""
    return ending["outcome"] == "baron" if "baron" in ending["roles"] else None


SCORE_SHEET = ScoreSheet(
    {
        "table_wins": Measure(
            Description("The table wins", True, 0.1, True), lambda ending: ending["outcome"] == "table"
        ),
        "baron_wins": Measure(Description("A seated Baron wins", True, 0.1, True), _baron_wins),
        "final_ppm": Measure(
            Description("The Dial at the end, in ppm", False, 5, True), lambda ending: ending["ppm"]
        ),
        **score_measures("Legacy", 3),
    },
    _COLUMNS,
    _read,
)
