"""The report of each kind of what-if: a page, the JSON document and a CSV of its figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from commonground.evaluation.report import Block, Details, Grid, Page, Section, write_csv, write_json
from commonground.evaluation.what_if import plots, wording
from commonground.evaluation.what_if.values import written
from commonground.evaluation.what_if.wording import Document

RULESET_FILE = "tuned.toml"
_FIGURE = ("value", "low", "high", "games")


def write_report(folder: Path, document: Document) -> None:
    page, rows = _KINDS[document["format"]]
    write_json(folder / "report.json", document)
    header, *body = rows(document)
    write_csv(folder / "figures.csv", header, body)
    _with_basis(page(document), document).write(folder / "report.html")


def _with_basis(page: Page, document: Document) -> Page:
    basis = document["basis"]
    meanings = [[name, outcome["meaning"]] for name, outcome in document["outcomes"].items()]
    glossary = Details("What each outcome means", [Grid("Outcomes", ["outcome", "meaning"], meanings)])
    facts = {"bots": f"{basis['bots']}, {wording.best_stage(document)}", "games": f"{basis['games']:,}"}
    rests_on = Section("What this rests on", [*wording.basis_sentences(document), glossary])
    return replace(page, facts=facts | {"seed": basis["seed"]}, sections=[*page.sections, rests_on])


def _comparison_page(document: Document) -> Page:
    headlines, details = (wording.by_headline(document["outcomes"], headline) for headline in (True, False))
    changed = [[each["key"], written(each["a"]), written(each["b"])] for each in document["differences"]]
    sections = [
        Section(
            title,
            [*plots.changes(some, document), wording.contrast_grid("Figures", some, document, ("A", "B"))],
        )
        for title, some in (("Outcomes", headlines), ("Details", details))
    ]
    if changed:
        sections.append(Section("What differs", [Grid("Options and rule values", ["key", "A", "B"], changed)]))
    return Page(
        wording.title_of(document, "what if"),
        wording.comparison_summary(document),
        findings=wording.comparison_findings(document) or None,
        sections=sections,
    )


def _restriction_page(document: Document) -> Page:
    return Page(
        wording.title_of(document, "restricted play"),
        wording.restriction_summary(document),
        findings=wording.restriction_findings(document),
        sections=[Section("Costs", [*plots.costs(document), *wording.restriction_grids(document)])],
    )


def _sweep_page(document: Document) -> Page:
    shown = wording.sweep_names(document, document["shown"])
    others = [name for name in document["outcomes"] if name not in shown]
    tables: list[Block] = [
        *wording.sweep_grids(document, shown),
        Details("The other outcomes", wording.sweep_grids(document, others)),
    ]
    return Page(
        wording.title_of(document, "a sweep"),
        wording.sweep_summary(document),
        sections=[
            Section("Plots", [plots.over_grid(document, name) for name in shown]),
            Section("Figures", tables),
        ],
    )


def _tuning_page(document: Document) -> Page:
    confirmed, trials = wording.tuning_grids(document)
    return Page(
        wording.title_of(document, "tuning"),
        [*wording.tuning_summary(document), f"The ruleset is {RULESET_FILE}, beside this page."],
        findings=wording.tuning_findings(document),
        sections=[Section("The result", [confirmed]), Section("The search", [*plots.search(document), trials])],
    )


def _contrast_rows(stages: Document) -> Iterator[list[Any]]:
    for stage in ("frozen", "adapted"):
        for name, row in (stages[stage] or {}).items():
            for side in ("a", "b", "difference"):
                yield [stage, name, side, *(row[side][part] for part in _FIGURE)]


def _comparison_rows(document: Document) -> list[Sequence[Any]]:
    return [["bots", "outcome", "side", *_FIGURE], *_contrast_rows(document)]


def _restriction_rows(document: Document) -> list[Sequence[Any]]:
    rows = ([each["forbid"], *row] for each in document["restrictions"] for row in _contrast_rows(each))
    return [["forbid", "bots", "outcome", "side", *_FIGURE], *rows]


def _sweep_rows(document: Document) -> list[Sequence[Any]]:
    rows = (
        [*cell["values"].values(), name, *(figure[part] for part in _FIGURE)]
        for cell in document["cells"]
        for name, figure in cell["figures"].items()
    )
    return [[*document["vary"], "outcome", *_FIGURE], *rows]


def _tuning_rows(document: Document) -> list[Sequence[Any]]:
    trials = document["trials"]
    rows = ([*trial["values"].values(), *trial["reached"].values(), trial["loss"]] for trial in trials)
    return [[*document["vary"], *trials[0]["reached"], "loss"], *rows]


_KINDS = {
    "commonground-comparison": (_comparison_page, _comparison_rows),
    "commonground-restriction": (_restriction_page, _restriction_rows),
    "commonground-sweep": (_sweep_page, _sweep_rows),
    "commonground-tuning": (_tuning_page, _tuning_rows),
}
