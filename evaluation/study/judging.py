"""Which findings are firm: every seed agrees, and better play could not close the margin."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from commonground.evaluation.core.estimates import allowing_for
from commonground.evaluation.core.findings import FEWEST_GAMES, Check, Judged, judge
from commonground.evaluation.scoring.exploiters import BestAttempt
from commonground.evaluation.study.results import StudyFinding

_LONGER = 4  # A study this many times as long is the next one worth running.
_MOST_SEEDS_ADVISED = 32
FEWEST_TO_ATTACK = 100_000  # Decisions, below which an exploiter that gains nothing proves nothing.


def exploiter_reach(by_seed: Sequence[Mapping[str, BestAttempt]], rewards_are_shares: bool) -> float:
    """The seeds' mean gain in the role where that is largest, each at the top of its interval.

    A gain that was still climbing is added once more.
    """

    def share(best: BestAttempt) -> float:
        whole = 1 if best.measure == "win" or rewards_are_shares else abs(best.attempts[0].frozen["value"]) or 1
        return float(max(0, best.gain["high"]) + max(0, best.gain["value"]) * best.still_climbing) / whole

    return max(float(np.mean([share(seed[role]) for seed in by_seed])) for role in by_seed[0])


def study_findings(
    checks: Sequence[Check], reach: float, minutes: float, attacked: bool = True
) -> list[StudyFinding]:
    """Firm ones first. Among each kind the verdict leads, and then the widest margins."""
    by_key, findings = {check.name: check for check in checks}, []
    for judged in judge(checks):
        check = by_key[judged.key]
        if judged.size > 0 or check.within or _some_seed_is_clearly_past(check, judged, len(checks)):
            findings.append(_finding(judged, "" if judged.size > 0 else check.within, reach, minutes, attacked))
    return sorted(
        findings,
        key=lambda each: (each.status != "firm", not by_key[each.key].within, each.correlation, -each.margin),
    )


def _some_seed_is_clearly_past(check: Check, judged: Judged, checks: int) -> bool:
    """A report on that seed alone would have raised it."""
    runs = (run.estimate(allowing_for(checks)) for run in check.figure.by_run())
    return any(
        each.games >= FEWEST_GAMES and min(map(judged.past, (each["low"], each["high"]))) > 0 for each in runs
    )


def _finding(judged: Judged, within: str, reach: float, minutes: float, attacked: bool) -> StudyFinding:
    way, estimate = -1 if within else 1, judged.estimate
    margin, seeds = way * judged.size, len(judged.by_seed)
    agreeing = sum(value is not None and way * judged.past(value) > 0 for value in judged.by_seed)
    clearance = min(way * judged.past(judged.widened[end]) for end in ("low", "high"))
    longer, settle = f"--minutes {_LONGER * minutes:g}", ""
    if agreeing < seeds:
        settle = (
            f"Only {agreeing} of {seeds} seeds show it. Train them longer ({longer}), and see if they agree."
        )
    elif not attacked:
        settle = f"The exploiters had too little training to test it. Give the study longer ({longer})."
    elif margin <= reach:
        settle = (
            f"Its margin of {100 * margin:.1f} points is within the {100 * reach:.1f} that better play "
            f"might move it. It needs bots that are harder to exploit: train longer ({longer})."
        )
    elif clearance <= 0:
        needed = min(math.ceil(seeds * ((margin - clearance) / margin) ** 2) + 1, _MOST_SEEDS_ADVISED)
        settle = (
            "Every seed shows it, but its interval reaches the mark. "
            f"Try --seeds {needed} --minutes {minutes * needed / seeds:.3g}."
        )
    return StudyFinding(
        key=judged.key,
        status="unsettled" if settle else "firm",
        value=estimate["value"],
        low=estimate["low"],
        high=estimate["high"],
        by_seed=judged.by_seed,
        games=estimate.games,
        claim=within or judged.claim,
        evidence=judged.evidence,
        advice="" if within else judged.advice,
        side="within" if within else judged.side,
        mark=judged.mark,
        margin=margin,
        settle=settle,
        outcome=judged.outcome,
        subject=judged.subject,
        gap=judged.gap,
        correlation=judged.correlation,
    )
