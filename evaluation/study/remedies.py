"""For each of the worst problems, the change that screens best is tried with bots that adapt to it."""

from collections.abc import Sequence
from functools import partial

from commonground.evaluation.lab.adapting import Adapted, adapt
from commonground.evaluation.lab.edits import Edit, edit_of, patched
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.side_effects import clear_effects, effect_on, largest_first
from commonground.evaluation.study.budgeting import CANDIDATES, PROBLEMS
from commonground.evaluation.study.examining import Examined, Inquiry, verdict_metric
from commonground.evaluation.study.judging import Case
from commonground.evaluation.study.results import Remedy
from commonground.evaluation.study.screening import Goals, screen

_THRIFT = 0.02  # What the largest turn of a knob must gain over the smallest.


def problems_in(cases: Sequence[Case]) -> list[Case]:
    """The worst firm finding about each piece, worst first."""
    by_piece: dict[str, Case] = {}
    for case in cases:
        if case.severity and not case.obstacle[0]:
            by_piece.setdefault(case.lead.check.piece, case)
    return list(by_piece.values())


def remedies_for(inquiry: Inquiry, examined: Examined) -> dict[str, Remedy]:
    """By the key of each of the worst problems that has a knob."""
    cases = problems_in(examined.cases)[:PROBLEMS]
    return inquiry.lab.once("remedies", dict[str, Remedy], partial(_tried, inquiry, examined, cases))


def _tried(inquiry: Inquiry, examined: Examined, cases: Sequence[Case]) -> dict[str, Remedy]:
    edits = [(case, edit) for case in cases if (edit := _likeliest(inquiry, examined, case))]
    trainees, befores = [], []
    for case, edit in edits:
        befores.append(sorted(examined.figures, key=lambda figures: figures.table is not case.lead.table))
        tables = patched([figures.table for figures in befores[-1]], {edit.key: edit.after})
        trainees.append(
            inquiry.trainees(f"remedy {case.key}", tables, examined.bots, inquiry.each.trial_games // 2)
        )
    adapted = adapt(inquiry.lab, trainees, inquiry.each.trial_decisions)
    tried = zip(edits, befores, adapted, strict=True)
    return {case.key: _remedy(case, edit, before, after) for (case, edit), before, after in tried}


def _likeliest(inquiry: Inquiry, examined: Examined, case: Case) -> Edit | None:
    lead, table = case.lead, case.lead.table
    turns = [
        (table.ruleset.key_in_play(key), value, place / len(values))
        for key, values in lead.flag.knobs
        for place, value in enumerate(values)
    ]
    turns = turns[:: max(1, -(-len(turns) // CANDIDATES))]
    goals = Goals(inquiry, {lead.check.piece: 1}, [lead.check.name], [lead.check.figures])
    games = inquiry.each.screening_games * CANDIDATES // max(len(turns), CANDIDATES // 2)
    losses = screen(
        goals, f"screening {case.key}", [table], examined.bots, games, [{k: v} for k, v, _ in turns]
    )
    scored = [
        (loss + _THRIFT * turn[2], place)
        for place, (turn, loss) in enumerate(zip(turns, losses, strict=True))
        if loss is not None
    ]
    return edit_of(table, *turns[min(scored)[1]][:2]) if scored else None


def _remedy(case: Case, edit: Edit, before: Sequence[Figures], adapted: Adapted) -> Remedy:
    """In the other groups, only the sides' balance is looked at."""
    lead, (after, *others) = case.lead, adapted.figures
    effect, drift = effect_on(lead.judged.outcome, before[0], after), after.drift(lead.judged.outcome)
    moved = after.since(before[0], lead.check.metric)
    assert effect is not None
    own = (lead.judged.outcome, f".{lead.check.piece.rpartition('.')[2]}")
    side_effects = clear_effects([name for name in after.listed if not name.endswith(own)], before[0], after)
    for one, other in zip(before[1:], others, strict=True):
        side_effects += clear_effects([verdict_metric(after)], one, other)
    return Remedy(
        edit=edit,
        effect=effect,
        helped=moved is not None and moved.sign == (-1 if lead.side == "above" else 1),
        settled=drift is not None and not drift.sign,
        side_effects=largest_first(side_effects),
    )
