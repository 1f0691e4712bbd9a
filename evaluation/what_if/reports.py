"""The report of each kind of what-if."""

from collections.abc import Callable, Sequence
from functools import partial, singledispatch
from typing import Any, TypeVar

from commonground.evaluation.report import Details, Finding, Grid, Page, Report, Rows, Section, in_bullets
from commonground.evaluation.what_if import plots, text
from commonground.evaluation.what_if.results import Comparison, Restriction, Stages, Sweep, Tuning, WhatIf
from commonground.evaluation.what_if.values import written

RULESET_FILE = "tuned.toml"
_FIGURE = ("value", "low", "high", "games")

Told = TypeVar("Told", bound=WhatIf)


@singledispatch
def report_of(result: WhatIf) -> Report[Any]:
    raise TypeError(f"{type(result).__name__} is not the result of a what-if.")


@report_of.register
def _comparison(result: Comparison) -> Report[Comparison]:
    groups = {
        "Outcomes": text.by_headline(result.outcomes, True),
        "Details": text.by_headline(result.outcomes, False),
    }
    grids = {
        title: text.contrast_grid(title, some, result, ("A", "B")) for title, some in groups.items() if some
    }
    changed = [[each.key, written(each.a), written(each.b)] for each in result.differences]

    def sections() -> list[Section]:
        differs = Section("What differs", [Grid("Options and rule values", ["key", "A", "B"], changed)])
        shown = [Section(title, [*plots.changes(groups[title], result), grid]) for title, grid in grids.items()]
        return shown + [differs] * bool(changed)

    def rows() -> Rows:
        yield ["bots", "outcome", "side", *_FIGURE]
        yield from _contrast_rows(result)

    summary, findings = text.comparison_summary(result), text.comparison_findings(result)
    return _report(result, "what if", summary, findings, list(grids.values()), sections, rows)


@report_of.register
def _restriction(result: Restriction) -> Report[Restriction]:
    grids = text.restriction_grids(result)

    def sections() -> list[Section]:
        return [Section("Costs", [*plots.costs(result), *grids])]

    def rows() -> Rows:
        yield ["forbid", "bots", "outcome", "side", *_FIGURE]
        yield from ([each.forbid, *row] for each in result.restrictions for row in _contrast_rows(each))

    summary, findings = text.restriction_summary(result), text.restriction_findings(result)
    return _report(result, "restricted play", summary, findings, grids, sections, rows)


@report_of.register
def _sweep(result: Sweep) -> Report[Sweep]:
    shown = text.sweep_names(result, result.shown)
    grids, others = text.sweep_grids(result, shown), [name for name in result.outcomes if name not in shown]

    def sections() -> list[Section]:
        return [
            Section("Plots", list(map(partial(plots.over_grid, result), shown))),
            Section("Figures", [*grids, Details("The other outcomes", text.sweep_grids(result, others))]),
        ]

    def rows() -> Rows:
        yield [*result.vary, "outcome", *_FIGURE]
        for cell in result.cells:
            yield from ([*cell.values_.values(), name, *each.values()] for name, each in cell.figures.items())

    return _report(result, "a sweep", text.sweep_summary(result), [], grids, sections, rows)


@report_of.register
def _tuning(result: Tuning) -> Report[Tuning]:
    confirmed, by_size, trials = text.tuning_grids(result)
    of_winner = [grid for grid in (confirmed, by_size) if grid.rows]
    grids = [*of_winner, trials]

    def sections() -> list[Section]:
        where = f"The ruleset is {RULESET_FILE}, beside this page."
        return [
            Section("The result", [where, *of_winner]),
            Section("The search", [*plots.search(result), trials]),
        ]

    def rows() -> Rows:
        yield [*result.vary, *result.trials[0].reached, "loss"]
        yield from ([*each.values_.values(), *each.reached.values(), each.loss] for each in result.trials)

    return _report(
        result, "tuning", text.tuning_summary(result), text.tuning_findings(result), grids, sections, rows
    )


def _report(
    result: Told,
    kind: str,
    summary: Sequence[str],
    findings: Sequence[Finding],
    grids: Sequence[Grid],
    sections: Callable[[], list[Section]],
    rows: Callable[[], Rows],
) -> Report[Told]:
    basis, rests_on = result.basis, text.basis_sentences(result)
    summary = [*text.unfinished_sentences(basis.unfinished), *summary]

    def page() -> Page:
        meanings = [[name, outcome.meaning] for name, outcome in result.outcomes.items()]
        glossary = Details("What each outcome means", [Grid("Outcomes", ["outcome", "meaning"], meanings)])
        facts = {
            "bots": f"{basis.bots}, {text.best_stage(result)}",
            "games": f"{basis.games:,}",
            "seed": basis.seed,
        }
        every = [*sections(), Section("What this rests on", [*rests_on, glossary])]
        return Page(text.title_of(result, kind), summary, facts, findings or None, sections=every)

    notes = dict.fromkeys(grid.note for grid in grids if grid.note)
    return Report(
        result, [*summary, in_bullets(findings), *grids, *notes, *rests_on], page, {"figures.csv": rows}
    )


def _contrast_rows(stages: Stages) -> list[list[Any]]:
    return [
        [stage, name, side, *change[side].values()]
        for stage, changes in stages.measured.items()
        for name, change in changes.items()
        for side in ("a", "b", "difference")
    ]
