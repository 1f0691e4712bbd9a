"""Which findings are firm, and for whom: every seed agrees, training has settled, and no play undoes it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from commonground.envs.core.by_seats import general_key
from commonground.envs.core.game import Table
from commonground.evaluation.core.estimates import allowing_for
from commonground.evaluation.core.findings import FEWEST_GAMES, SMALL, Check, Flag, Judged, judge
from commonground.evaluation.core.probes import Pursuit
from commonground.evaluation.lab.adapting import doublings_needed
from commonground.evaluation.lab.edits import advice_of
from commonground.evaluation.lab.groups import for_whom, group_of
from commonground.evaluation.scoring.exploiters import BestAttempt
from commonground.evaluation.study.results import StudyFinding, Tested

_LONGER = 4  # A study this many times as long is the next one worth running.
_MOST_SEEDS_ADVISED = 32
_MOST_DRIFT = 1 / 3  # Of its margin: a figure that moved less has settled as far as its claim goes.
YOURS = 3  # A problem with a piece that the designer has changed counts so many times.
FEWEST_TO_ATTACK = 100_000  # Decisions, below which an exploiter that gains nothing proves nothing.


class Standard(NamedTuple):
    """What a study's training and attacks allow it to claim."""

    reach: float
    minutes: float
    attacked: bool = True  # For long enough to tell,
    trained: bool = True  # and the same of its training.


class Lead(NamedTuple):
    """One check at one table."""

    check: Check
    judged: Judged
    side: str  # Or "within" its marks.
    margin: float
    failed: str  # The first test that it fails,
    settle: str  # and what would settle that.

    @property
    def table(self) -> Table:
        table: Table = self.check.figures.table
        return table

    @property
    def flag(self) -> Flag:
        return self.check.flag(self.judged.side)


@dataclass
class Case:
    """One claim, at every table where it is checked."""

    key: str
    leads: Sequence[Lead]  # Where its figure is on the claim's side. The first speaks for them.
    among: Sequence[Table]
    tested: Tested | None = None

    @property
    def lead(self) -> Lead:
        return self.leads[0]

    @property
    def is_a_fault(self) -> bool:
        return self.lead.side != "within"

    @property
    def awaits_its_probe(self) -> bool:
        return self.is_a_fault and not self.lead.failed and self.lead.flag.probe is not None and not self.tested

    @property
    def severity(self) -> float:
        lead = self.lead
        past = sum(max(0, each.margin) for each in self.leads) / len(self.among)
        return self.is_a_fault * lead.flag.weight * past * importance(lead.check, lead.flag)

    @property
    def obstacle(self) -> tuple[str, str]:
        """The first test that it fails, and what to say of that."""
        if self.lead.failed:
            return self.lead.failed, self.lead.settle
        if self.tested:
            return ("", "") if self.tested.passed else (self.tested.kind, self.tested.words)
        if self.is_a_fault and self.lead.check.correlation:
            return "cause", "It is a correlation, which restricted play has not confirmed."
        if self.awaits_its_probe:
            return "untried", "Worse problems took the time for trials, so it was not put to its test."
        return "", ""

    def finding(self) -> StudyFinding:
        (failed, settle), lead = self.obstacle, self.lead
        judged, tables = lead.judged, [each.table for each in self.leads if not each.failed] or [lead.table]
        claim = judged.claim if self.is_a_fault else lead.check.within
        whom, drift = for_whom(tables, self.among), lead.check.figures.drift(lead.check.metric)
        if self.tested and self.tested.kind == "pursuit" and self.tested.passed:
            whom += f": it is {self.tested.verdict}"
        return StudyFinding(
            **judged.estimate,
            **{name: judged[name] for name in ("by_seed", "mark", "outcome", "subject", "gap", "correlation")},
            key=self.key,
            status="unsettled" if failed else "firm",
            claim=f"{claim.removesuffix('.')}{whom}.",
            evidence=judged.evidence,
            advice=advice_of(lead.check, lead.flag) if self.is_a_fault and not failed else "",
            side=lead.side,
            margin=lead.margin,
            settle=settle,
            piece=lead.check.piece,
            group=group_of(lead.table),
            groups=[] if failed else list(dict.fromkeys(map(group_of, tables))),
            failed=failed,
            drift=drift.size if drift else None,
            severity=self.severity,
            test=self.tested,
        )


def importance(check: Check, flag: Flag) -> int:
    """Our box's faults are known, so those that bear on a designer's own changes come first."""
    box = check.figures.table.ruleset.unsized
    ours, keys = box.boxes()[box.box].flat_values, [knob.key for knob in flag.knobs]
    changed = [general_key(key) for key, value in box.flat_values.items() if value != ours.get(key)]
    return YOURS if any(key in keys or key.startswith(f"{check.piece}.") for key in changed) else 1


def exploiter_reach(by_seed: Sequence[Mapping[str, BestAttempt]], rewards_are_shares: bool) -> float:
    """The seeds' mean gain in the role where that is largest, each at the top of its interval.

    A gain that was still climbing is added once more.
    """

    def share(best: BestAttempt) -> float:
        whole = 1 if best.measure == "win" or rewards_are_shares else abs(best.attempts[0].frozen["value"]) or 1
        return float(max(0, best.gain["high"]) + max(0, best.gain["value"]) * best.still_climbing) / whole

    return max(float(np.mean([share(seed[role]) for seed in by_seed])) for role in by_seed[0])


def cases_of(by_table: Sequence[Sequence[Check]], standard: Standard) -> list[Case]:
    """The verdicts, and then the faults, worst first. The first table speaks for a claim where it can."""
    leads: dict[tuple[str, str], list[Lead]] = {}
    among: dict[str, list[Table]] = {}
    for checks in by_table:
        by_key = {check.name: check for check in checks}
        for judged in judge(checks):
            check = by_key[judged.key]
            among.setdefault(check.name, []).append(check.figures.table)
            if judged.size > 0 or check.within or _some_seed_is_clearly_past(check, judged, len(checks)):
                lead = _lead(check, judged, standard)
                leads.setdefault((check.name, lead.side), []).append(lead)
    cases, taken = [], set()
    for (key, _), own in leads.items():
        own.sort(key=lambda lead: (bool(lead.failed), lead.table is not among[key][0], -lead.margin))
        cases.append(Case(f"{key}.{group_of(own[0].table)}" if key in taken else key, own, among[key]))
        taken.add(key)
    return sorted(cases, key=lambda case: (case.is_a_fault, -case.severity))


def _some_seed_is_clearly_past(check: Check, judged: Judged, checks: int) -> bool:
    """A report on that seed alone would have raised it."""
    runs = (run.estimate(allowing_for(checks)) for run in check.figure.by_run())
    return any(
        each.games >= FEWEST_GAMES and min(map(judged.past, (each["low"], each["high"]))) > 0 for each in runs
    )


def _lead(check: Check, judged: Judged, standard: Standard) -> Lead:
    is_within = judged.size <= 0 and bool(check.within)
    way = -1 if is_within else 1
    failed, settle = _first_failure(check, judged, way, standard)
    return Lead(check, judged, "within" if is_within else judged.side, way * judged.size, failed, settle)


def _first_failure(check: Check, judged: Judged, way: int, standard: Standard) -> tuple[str, str]:
    margin, seeds, minutes = way * judged.size, len(judged.by_seed), standard.minutes
    agreeing = sum(value is not None and way * judged.past(value) > 0 for value in judged.by_seed)
    clearance = min(way * judged.past(judged.widened[end]) for end in ("low", "high"))
    longer, drift = f"--minutes {_LONGER * minutes:g}", check.figures.drift(check.metric)
    if agreeing < seeds:
        return "agreement", f"Only {agreeing} of the {seeds} bots show it. See if they agree after {longer}."
    if not (standard.attacked and standard.trained):
        return "effort", f"The bots had too little training to test it. Give the study longer ({longer})."
    if drift and drift.sign and abs(drift.size) > (allowed := max(SMALL, _MOST_DRIFT * margin)):
        return "settled", (
            f"Training has not settled: it moved {100 * drift.size:+.0f} points in the later half. "
            f"It needs about --minutes {minutes * 2 ** doublings_needed(drift.size, allowed):g}."
        )
    # Where nobody does a thing, a seat that is paid to do it is the better play.
    if margin <= standard.reach and not (way > 0 and isinstance(check.flag(judged.side).probe, Pursuit)):
        return "better play", (
            f"Its margin of {100 * margin:.1f} points is within the {100 * standard.reach:.1f} that better "
            f"play might move it. It needs bots that are harder to beat: train longer ({longer})."
        )
    if clearance <= 0:
        needed = min(math.ceil(seeds * ((margin - clearance) / margin) ** 2) + 1, _MOST_SEEDS_ADVISED)
        return "interval", (
            "Every bot shows it, but its interval reaches the mark. "
            f"Try --seeds {needed} --minutes {minutes * needed / seeds:.3g}."
        )
    return "", ""
