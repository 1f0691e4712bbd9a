"""The patch notes."""

from collections.abc import Sequence

from commonground.envs.core.by_seats import general_key, key_at
from commonground.envs.core.game import Table
from commonground.evaluation.balance.provenance import ruleset_name, table_caveats
from commonground.evaluation.core.figures import percent
from commonground.evaluation.fix.results import Confirmed, Fix, ProblemOutcome, TriedPatch
from commonground.evaluation.lab.edits import Edit
from commonground.evaluation.lab.groups import group_of, reseated
from commonground.evaluation.lab.side_effects import Effect
from commonground.evaluation.report import (
    Block,
    Bullets,
    Details,
    Finding,
    Grid,
    Page,
    Report,
    Section,
    line_chart,
)
from commonground.evaluation.report.english import listed, option_text, seats
from commonground.evaluation.study.machine import VARIABLE

RULESET_FILE, WORKBOOK_FILE = "fixed.toml", "fixed.xlsx"
_MOST_SIDE_EFFECTS_PRINTED = 5
_VERBS = {"mended": "mends", "eased": "eases", "worse": "worsens"}


def verdict_of(confirmed: Confirmed, tables: Sequence[Table]) -> list[str]:
    sizes = sorted({each.players for each in tables})
    whom = f"for {listed(dict.fromkeys(map(group_of, tables)))} groups at {seats(*sizes)}"
    if confirmed.status == "too short":
        return ["This run was too short to confirm any problem, so it changes nothing. Give it more --minutes."]
    if confirmed.status == "nothing wrong":
        return [f"No firm problem was found {whom}, so nothing is changed."]
    if confirmed.status == "no cure":
        nearest = (
            "The patch below came nearest." if confirmed.patches else "No value that may be changed helps."
        )
        return [f"No patch was found that works {whom}, so nothing is changed.", nearest]
    best = confirmed.patches[-1]
    statuses, new = [each.status for each in best.problems], len(confirmed.new_problems)
    done = [f"{verb} {statuses.count(status)}" for status, verb in _VERBS.items() if status in statuses]
    done += [f"brings {new} new one{'s' * (new > 1)}"] * bool(new)
    printed = [each for each in best.edits if each.printed]
    return [
        f"Of {len(statuses)} problem{'s' * (len(statuses) > 1)} {whom}, a patch of {len(best.edits)} "
        f"edit{'s' * (len(best.edits) > 1)} {listed(done)}.",
        f"It departs from {len(printed)} printed value{'s' * (len(printed) > 1)}."
        if printed
        else "It departs from no printed value.",
    ]


def fix_report(result: Fix, table: Table) -> Report[Fix]:
    best = result.patches[-1] if result.patches else None
    edits = [_edit(each, best) for each in best.edits] if best else []
    effects, title = best.side_effects if best else [], "The patch" if result.patch else "What came nearest"
    wrong = ["New: " * each.startswith(tuple(result.new_problems)) + each for each in result.still_wrong]
    grids = [grid for grid in (_aims(result), _balance(result)) if grid.rows]

    def page() -> Page:
        sections: dict[str, Sequence[Block]] = {
            "The other problems that it moves": [Bullets("", others)] * bool(others),
            "Still wrong": [Bullets("", wrong)] * bool(wrong),
            "At every table": grids,
            "Every side effect": _side_effects(effects, result.groups) * bool(best),
            "Smaller patches": [block for each in result.patches[:-1] for block in _smaller(each)],
            "What it rests on": _method(result, table),
        }
        series = {
            f"{when}, {group}": [each[when] for each in result.balance if each.group == group]
            for group in result.groups
            for when in ("before", "after")[: 1 + bool(best)]
        }
        sizes, about = list(dict.fromkeys(each.players for each in result.balance)), result.description
        return Page(
            f"Patch notes: {table.game.title}",
            [" ".join(result.verdict)],
            {"Ruleset": ruleset_name(table), "Groups": listed(result.groups), "Tables": seats(*result.seats)},
            edits or None,
            sections=[Section(name, blocks) for name, blocks in sections.items() if blocks],
            findings_title=title,
            beside=[line_chart(about.meaning, sizes, series, "Seats", "%" * about.share, scale=about.scale)],
        )

    meant = {each.effect.outcome for each in (best.problems if best else ()) if each.keys_}
    largest = {each.outcome: each for each in reversed(effects) if each.outcome not in meant}
    printed = [f"{each.words}{_where(each)}." for each in effects if each is largest.get(each.outcome)]
    printed = printed[:_MOST_SIDE_EFFECTS_PRINTED]
    others = [
        _bought(each)
        for each in (best.problems if best else ())
        if not each.keys_ and each.status != "unchanged"
    ]
    printed += [f"The page has {len(effects) - len(printed)} more."] * (len(effects) > len(printed))
    text: list[str | Grid | Bullets] = [
        " ".join(result.verdict),
        Bullets(title, [f"{each.claim}{f' ({each.tag})' * bool(each.tag)} {each.evidence}" for each in edits]),
        Bullets("Side effects", [*others, *printed]),
        Bullets("Still wrong", wrong),
        *grids,
    ]
    return Report(result, text, page, others=[RULESET_FILE, WORKBOOK_FILE])


def _where(effect: Effect) -> str:
    return f", for {effect.group} groups at {seats(effect.players)}"


def _bought(outcome: ProblemOutcome) -> str:
    effect = outcome.effect
    before, after = map(effect.description.figure, (effect.before, effect.after))
    figures = f"{effect.description.meaning}: from {before} to {after}{_where(effect)}."
    return f'{outcome.status.capitalize()}: "{outcome.claim}" {figures}'


def _bought_by(edit: Edit, option: TriedPatch) -> list[str]:
    """A problem is told at its worst table size, where an edit for another size does nothing."""
    general, meant = general_key(edit.key), [each for each in option.problems if edit.key in each.keys_]
    return [_bought(each) for each in meant if edit.key in (general, key_at(each.effect.players, general))]


def _edit(edit: Edit, option: TriedPatch) -> Finding:
    meant, bought = [each for each in option.problems if edit.key in each.keys_], _bought_by(edit, option)
    first = next(place for place, each in enumerate(option.edits) if _bought_by(each, option) == bought)
    if bought and option.edits[first] is not edit:
        evidence = f"It works with edit {first + 1}, and the figures there are for both."
    elif meant:
        evidence = " ".join(bought) or f'It is aimed at this size\'s case of "{meant[0].claim}"'
    else:
        evidence = "It keeps the sides in balance, which the other edits would tip."
    return Finding(
        f"{edit.words}.", evidence, f"In the ruleset this is {edit.key}.", tag="a printed value" * edit.printed
    )


def _side_effects(effects: Sequence[Effect], groups: Sequence[str]) -> list[Block]:
    own, others = ([each for each in effects if (each.group in groups) == way] for way in (True, False))
    blocks: list[Block] = [_effects(own) if own else "No other figure clearly moves for your groups."]
    return blocks + [Details("For the groups that were not judged", [_effects(others)])] * bool(others)


def _effects(effects: Sequence[Effect]) -> Grid:
    sizes, spans = sorted({each.players for each in effects}), dict[tuple[str, str], dict[int, str]]()
    for each in effects:
        spans.setdefault((each.description.meaning, each.group), {})[each.players] = each.span
    rows = [[*figure, *(by_size.get(size, "") for size in sizes)] for figure, by_size in spans.items()]
    note = (
        "Each figure that all the bots move the same way, by enough to matter and more than the deals explain. "
        "The JSON has the intervals."
    )
    return Grid("From before to after", ["Figure", "Group", *map(seats, sizes)], rows, note)


def _smaller(option: TriedPatch) -> list[Block]:
    bought = [_bought(each) for each in option.problems if each.keys_]
    lines = [f"{each.words}{' (a printed value)' * each.printed}." for each in option.edits]
    effects = [_effects(option.side_effects)] * bool(option.side_effects)
    return [Details(f"{len(lines)} edit{'s' * (len(lines) > 1)}", [Bullets("", lines), *bought, *effects])]


def _aims(result: Fix) -> Grid:
    rows = [
        [each.aim, each.group, each.players, percent(each.before), percent(each.after), each.verdict]
        for each in result.aims
    ]
    note = "An aim is met if the whole interval is inside it, and near if some is."
    return Grid("Your aims", ["Aim", "Group", "Seats", "Before", "After", "Verdict"], rows, note)


def _balance(result: Fix) -> Grid:
    whens, about = ("before", "after")[: 1 + bool(result.patches)], result.description
    rows = [
        [
            f"{each.players}{' (not judged)' * (each.players not in result.seats)}",
            f"{each.group}{' (not judged)' * (each.group not in result.groups)}",
            *(about.figure(each[when]) for when in whens),
        ]
        for each in result.balance
    ]
    return Grid(about.meaning, ["Seats", "Group", *map(str.capitalize, whens)], rows)


def _method(result: Fix, table: Table) -> list[Block]:
    each = result.budget.examining
    return [
        f"The search screened {result.candidates:,} candidates, and none of its games is evidence here. For "
        "the box "
        f"and again for the patch, each seed trained for {each.decisions:,} decisions, faced exploiters, and "
        f"played {each.games:,} fresh deals at each table. For a smaller patch they trained for "
        f"{result.budget.decisions:,}, "
        f"and faced none. Brackets hold 95% intervals. The options are {option_text(table)}, and --seed "
        f"{result.seed} repeats this run, with {VARIABLE}={result.speed:g} on another machine.",
        f"{RULESET_FILE} and {WORKBOOK_FILE}, beside this page, hold the whole box. The changed cells are "
        "marked.",
        " ".join(
            ["People may play otherwise than these bots.", *table_caveats([reseated(table, result.groups[0])])]
        ),
    ]
