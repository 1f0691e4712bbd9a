"""A study's two opening sentences: for whom the sides are in balance, and how much is wrong."""

from commonground.evaluation.lab.groups import for_whom
from commonground.evaluation.report.english import seats
from commonground.evaluation.study.budgeting import PROBLEMS
from commonground.evaluation.study.examining import Examined
from commonground.evaluation.study.remedies import problems_in


def verdict_of(examined: Examined) -> list[str]:
    return [_balance(examined), _faults(examined)]


def _balance(examined: Examined) -> str:
    tables = [figures.table for figures in examined.figures]
    where, clauses, open_tables = f"At {seats(tables[0].players)} ", [], list(tables)
    cases = [case for case in examined.cases if case.lead.check.within]
    for case in cases:
        if holds := [lead.table for lead in case.leads if not lead.failed]:
            claim = case.lead.judged.claim if case.is_a_fault else case.lead.check.within
            clauses.append(claim.removeprefix(where).removesuffix(".") + for_whom(holds, tables))
            open_tables = [table for table in open_tables if table not in holds]
    if not cases:
        return f"{where}we have no mark by which to call the sides even."
    if open_tables:
        clauses.append(f"this study cannot call the balance{for_whom(open_tables, tables)}")
    return f"{where}{'; '.join(clauses)}."


def _faults(examined: Examined) -> str:
    if count := len(problems_in(examined.cases)):
        more = f", and the worst {PROBLEMS} are below" * (count > PROBLEMS)
        return f"{count} problem{'s' * (count > 1)} passed every test{more}."
    if any(case.obstacle[0] == "effort" for case in examined.cases):
        return "It was too short to confirm any problem: give it more --minutes."
    return "No problem was found that passes every test."
