"""What a patch really does, from deals and training that the search never saw."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonground.envs.core.game import Table
from commonground.evaluation.core.estimates import Contrast
from commonground.evaluation.core.probes import Pursuit
from commonground.evaluation.fix.aims import Aim
from commonground.evaluation.fix.diagnosis import Diagnosis
from commonground.evaluation.fix.results import AimOutcome, Confirmed, ProblemOutcome, TriedPatch
from commonground.evaluation.fix.searching import Axis, Search
from commonground.evaluation.lab.adapting import adapt
from commonground.evaluation.lab.edits import edit_of, patched
from commonground.evaluation.lab.groups import group_of, groups_of, reseated
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.side_effects import clear_effects, effect_on, largest_first
from commonground.evaluation.study.examining import Inquiry, examine, verdict_metric
from commonground.evaluation.study.judging import Case
from commonground.evaluation.study.screening import Patch

_LEFT = 1 / 3  # Of what was past the mark: with more left, a problem is only eased.


def confirm(
    inquiry: Inquiry,
    found: Diagnosis,
    search: Search,
    patches: Sequence[Patch],
    starts: Sequence[Any],
    aims: Sequence[Aim],
) -> Confirmed:
    """The last patch is held to a study's standard. The search must never have had the inquiry's seed."""
    tables, cases = search.tables, found.examined.cases
    before = after = _played(inquiry, "before", tables, found.examined.bots, tables)
    options, wrong = [], found.problems
    status = "too short" if any(case.lead.failed == "effort" for case in cases) else "nothing wrong"
    status = "no cure" if found.faults else status
    if patches:
        mended = patched(tables, patches[-1])
        examined = examine(
            inquiry, mended, starts, [f"bots/after_{seed}" for seed in range(1, len(starts) + 1)]
        )
        after = [*examined.figures, *_played(inquiry, "after", mended, examined.bots, [])]
        smaller = [patches[0], patches[len(patches) // 2]][: len(patches) - 1]
        trainees = [
            inquiry.trainees(f"smaller {len(patch)}", patched(tables, patch), starts, search.budget.games)
            for patch in smaller
        ]
        adapted = adapt(inquiry.lab, trainees, search.budget.decisions, in_halves=False)
        tried = zip([*smaller, patches[-1]], [*(each.figures for each in adapted), after], strict=True)
        options = [_option(patch, search.axes, found.problems, before, figures) for patch, figures in tried]
        is_of_use = any(each.keys_ and each.status in ("mended", "eased") for each in options[-1].problems)
        if is_of_use and not _kills(options[-1], cases, examined.cases):
            status, wrong = "patched", _standing(examined.cases, found.causes)
            _tell_what_stands(options[-1], wrong)
            # A problem that the patch leaves alone is still wrong, even if these seeds are less sure of it.
            known = {case.lead.check.piece for case in wrong}
            known |= {each.piece for each in options[-1].problems if each.status in ("mended", "eased")}
            wrong += [case for case in found.problems if case.lead.check.piece not in known]
    name = verdict_metric(before[0])
    pairs = sorted(zip(before, after, strict=True), key=lambda pair: pair[0].table.players)
    return Confirmed(
        status=status,
        patch=dict(patches[-1]) if status == "patched" else {},
        patches=options,
        aims=[
            _reached(aim, *pair)
            for aim in aims
            for pair in pairs
            if pair[0].table in tables and aim.is_for(pair[0].table)
        ],
        still_wrong=[f"{each.claim} {each.evidence}" for each in (case.finding() for case in wrong)],
        new_problems=[case.finding().claim for case in _new(wrong, cases)],
        description=before[0].description(name),
        balance=[each for pair in pairs if (each := effect_on(name, *pair))],
    )


def _played(
    inquiry: Inquiry, key: str, judged: Sequence[Table], bots: Sequence[Any], also: Sequence[Table]
) -> list[Figures]:
    """At `also`, and then at the sizes and for the groups that are not judged, for which fewer games do."""
    first = judged[0]
    sizes = [
        size for size in first.game.seat_counts if size > 1 and size not in [each.players for each in judged]
    ]
    others = [
        reseated(each, players=size) for size in sizes for each in judged if each.players == first.players
    ]
    others += [reseated(first, group) for group in groups_of(first.game) if group not in map(group_of, judged)]
    games = [*[inquiry.each.games] * len(also), *[inquiry.each.games // 2 + 1] * len(others)]
    return list(
        inquiry.lab.run(
            [inquiry.arm(key, at, bots, count) for at, count in zip([*also, *others], games, strict=True)]
        )
    )


def _reached(aim: Aim, before: Figures, after: Figures) -> AimOutcome:
    where = {"aim": aim.words, "group": group_of(after.table), "players": after.table.players}
    return AimOutcome(
        **where,
        before=aim.figure(before),
        after=aim.figure(after),
        verdict=aim.target.verdict(aim.figure(after)),
    )


def _tell_what_stands(option: TriedPatch, standing: Sequence[Case]) -> None:
    """A problem is not mended while its piece has a firm fault, at any table."""
    for each in option.problems:
        if each.status == "mended" and any(case.lead.check.piece == each.piece for case in standing):
            each.status = "eased"


def _option(
    patch: Patch,
    axes: Mapping[str, Axis],
    problems: Sequence[Case],
    before: Sequence[Figures],
    after: Sequence[Figures],
) -> TriedPatch:
    """The two are at the same tables."""
    pairs = {_place(one.table): (one, other) for one, other in zip(before, after, strict=False)}
    outcomes = [
        _outcome(
            case,
            *pairs[_place(case.lead.table)],
            [key for key in patch if axes[key].piece == case.lead.check.piece],
        )
        for case in problems
    ]
    told = {(each.effect.outcome, each.effect.players, each.effect.group) for each in outcomes if each.keys_}
    side_effects = [
        effect
        for place, (one, other) in pairs.items()
        for effect in clear_effects([n for n in one.listed if (n, *place) not in told], one, other)
    ]
    return TriedPatch(
        patch=dict(patch),
        edits=[edit_of(before[0].table, key, value) for key, value in patch.items()],
        problems=outcomes,
        side_effects=largest_first(side_effects),
    )


def _standing(cases: Sequence[Case], causes: Sequence[str]) -> list[Case]:
    """The worst fault of each piece that every seed shows, settled and beyond what better play would undo."""
    by_piece: dict[str, Case] = {}
    for case in cases:
        if (
            case.severity
            and not case.lead.failed
            and (not case.lead.check.correlation or case.lead.check.name in causes)
        ):
            by_piece.setdefault(case.lead.check.piece, case)
    return list(by_piece.values())


def _new(wrong: Sequence[Case], before: Sequence[Case]) -> list[Case]:
    """Also of a piece that had another fault, such as a new favourite seat."""
    had = {(case.lead.check.name, case.lead.side) for case in before if case.severity}
    return [case for case in wrong if (case.lead.check.name, case.lead.side) not in had]


def _kills(option: TriedPatch, before: Sequence[Case], after: Sequence[Case]) -> list[Case]:
    """The pieces that it edits, and that nobody then uses."""

    def dead(cases: Sequence[Case]) -> dict[str, Case]:
        unused = (case for case in cases if case.is_a_fault and isinstance(case.lead.flag.probe, Pursuit))
        return {case.lead.check.piece: case for case in unused if case.lead.judged.raised}

    edited = {each.piece for each in option.problems if each.keys_}
    return [case for piece, case in dead(after).items() if piece in edited and piece not in dead(before)]


def _place(table: Table) -> tuple[int, str]:
    return table.players, group_of(table)


def _outcome(case: Case, before: Figures, after: Figures, keys: list[str]) -> ProblemOutcome:
    lead = case.lead
    effect, moved = effect_on(lead.judged.outcome, before, after), after.since(before, lead.check.metric)
    assert effect is not None
    assert moved is not None
    if isinstance(after[effect.outcome], Contrast) and lead.check.correlation:
        meaning = f"{effect.description.meaning}, less one who does not"
        effect.description = effect.description.model_copy(update={"meaning": meaning})
    status, better = "unchanged", -1 if lead.side == "above" else 1
    if moved.sign == better:
        was, left = (lead.judged.past(each.value or 0) for each in (moved.before, moved.after))
        other = lead.check.flag("below" if lead.side == "above" else "above")
        overshoots = other is not None and better * ((moved.after.value or 0) - other.mark) > _LEFT * was
        status = "mended" if left <= _LEFT * was and not overshoots else "eased"
    elif moved.sign:
        status = "worse"
    return ProblemOutcome(
        key=case.key,
        piece=lead.check.piece,
        claim=case.finding().claim,
        status=status,
        effect=effect,
        keys_=keys,
    )
