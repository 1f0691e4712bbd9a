"""What there is to mend: a box's firm problems, found now or by a study, and the aims that it misses."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import PathLike, read_json
from commonground.envs.core.game import Table
from commonground.evaluation.balance.provenance import RulesetFacts
from commonground.evaluation.fix.aims import Aim
from commonground.evaluation.lab.groups import group_of
from commonground.evaluation.study.examining import Examined, Inquiry, examine
from commonground.evaluation.study.judging import Case
from commonground.evaluation.study.probing import probe


class _StoredFinding(BaseModel):
    key: str
    status: str
    side: str
    groups: list[str] | None = None  # Version 1 played one group.


class StoredStudy(BaseModel):
    format: Literal["commonground-study-report"]
    version: Literal[1, 2]
    game: str
    options: dict[str, Any]
    ruleset: RulesetFacts
    findings: list[_StoredFinding]

    @classmethod
    def read(cls, folder: PathLike) -> "StoredStudy":
        if not (path := Path(folder) / "report.json").is_file():
            raise InputError(f"{folder} holds no finished study: it has no report.json.")
        return validated(cls, read_json(path), str(path))

    def holds(self, case: Case) -> bool:
        name, group = case.lead.check.name, group_of(case.lead.table)
        return any(
            (each.status, each.side) == ("firm", case.lead.side)
            and name in (each.key, each.key.rpartition(".")[0])
            for each in self.findings
            if each.groups is None or group in each.groups
        )


class Diagnosis(NamedTuple):
    examined: Examined
    faults: list[Case]  # Worst first.

    @property
    def problems(self) -> list[Case]:
        """The worst of each piece."""
        return list({case.lead.check.piece: case for case in reversed(self.faults)}.values())[::-1]

    @property
    def causes(self) -> list[str]:
        return [case.lead.check.name for case in self.faults if case.lead.check.correlation]


def diagnose(
    inquiry: Inquiry,
    tables: Sequence[Table],
    starts: Sequence[Any],
    aims: Sequence[Aim],
    study: StoredStudy | None,
) -> Diagnosis:
    """A study stands in for the probes. An aim needs none: it is missed or it is not."""
    examined = examine(inquiry, tables, starts, [f"bots/before_{seed}" for seed in range(1, len(starts) + 1)])
    if study is None:
        probe(inquiry, examined)

    def is_firm(case: Case) -> bool:
        is_aimed_at = any(aim.covers(lead.check) for aim in aims for lead in case.leads)
        return is_aimed_at or not case.obstacle[0] or (study is not None and study.holds(case))

    return Diagnosis(examined, [case for case in examined.cases if case.severity and is_firm(case)])
