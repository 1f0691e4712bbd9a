"""`fix`: diagnose, search, confirm and tell."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from commonground.agents.lineup import Lineup
from commonground.agents.neural import RulesetWarning
from commonground.envs.core.by_seats import general_key
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.errors import InputError, checked_count, suggestion
from commonground.envs.core.files import PathLike, plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.core.workbook import workbook_of
from commonground.envs.registry import find_game
from commonground.evaluation.balance.provenance import RulesetFacts
from commonground.evaluation.balance.topics import topics_of
from commonground.evaluation.core.budgets import FIX_EDITS, FIX_MINUTES
from commonground.evaluation.core.findings import Check
from commonground.evaluation.fix import searching
from commonground.evaluation.fix.aims import Aim, read_aim, read_groups, read_sizes
from commonground.evaluation.fix.confirming import confirm
from commonground.evaluation.fix.diagnosis import Diagnosis, StoredStudy, diagnose
from commonground.evaluation.fix.report import RULESET_FILE, WORKBOOK_FILE, fix_report, verdict_of
from commonground.evaluation.fix.results import Fix, FixWorkload
from commonground.evaluation.fix.searching import Search, axes_of
from commonground.evaluation.lab.edits import patched
from commonground.evaluation.lab.groups import EVERYONE, group_of, groups_of, reseated
from commonground.evaluation.lab.measuring import Figures, measure
from commonground.evaluation.lab.running import Lab, Progress, log
from commonground.evaluation.lab.topics import analysis_of
from commonground.evaluation.study.budgeting import (
    Rates,
    checked_minutes,
    decisions_in,
    say_if_too_short,
    workload_for,
)
from commonground.evaluation.study.examining import Inquiry, attacks_at
from commonground.evaluation.study.judging import YOURS, importance
from commonground.evaluation.study.machine import speed_for
from commonground.evaluation.study.screening import Goals
from commonground.evaluation.study.seeds import Seeds, starts_for

MAX_EDITS = 20
DEFAULT_GROUP = "hobby"
# Shares of the time. Examining is as a study of that share, less its remedies, and the second time its probes.
_EXAMINING, _SCREENING, _ADAPTING = 0.33, 0.24, 0.2
_PLAYING = 0.25  # Of the last.


def fix(
    game: str | Game,
    out: PathLike | None = None,
    *,
    ruleset: RulesetSource = None,
    study: PathLike | None = None,
    aims: str | Sequence[str] = (),
    groups: str | Sequence[str] = (),
    seats: str | Sequence[int] = (),
    keep: str | Sequence[str] = (),
    max_edits: int | None = None,
    minutes: float | None = None,
    seeds: int | None = None,
    seed: int | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Fix:
    """The smallest patch that mends a box, and all that it does, as `commonground fix --json` prints it.

    Args:
        game: Its name.
        out: A folder for the mended box, the patch notes and the work so far. A run that is there goes on.
        ruleset: A TOML file, a workbook, or a mapping of the rule values that differ.
        study: A study's folder, from which to take the firm problems, and the box unless it is given.
        aims: Such as "the Baron wins 35 to 45% for families at 4 to 6 seats", or several.
        groups: For whom to mend it; "hobby" by default.
        seats: The table sizes that the box is for, such as "3..6". The `players` option means that one alone.
        keep: Rule values to leave alone. A key also locks all that is under it, and * stands for any letters.
        max_edits: The most values to change; 4 by default.
        minutes: How much work to do, as its time on two of this machine's cores; 20 by default.
        seeds: Training runs behind each figure; 4 by default.
        seed: Makes the result repeatable.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the work done and its total.
        **options: The game's options.
    """
    stored = None if study is None else StoredStudy.read(study)
    table = _starting_table(find_game(game), ruleset, options, stored)
    wanted = [read_aim(table, each) for each in ([aims] if isinstance(aims, str) else aims)]
    tables, kept = _tables(table, options, groups, seats, wanted), _checked_keep(table, keep)
    lab = Lab("fix", table, out, overwrite, workers, scheduler, progress)
    max_edits = checked_count("max_edits", lab.cache.setting("max_edits", max_edits, FIX_EDITS), 1, MAX_EDITS)
    minutes = checked_minutes(lab.cache.setting("minutes", minutes, FIX_MINUTES))
    starts, seed, speed = starts_for(lab, seeds, False), lab.seed(seed), speed_for(lab)
    rates = Rates.at(tables[0], speed or 1)
    budget = FixWorkload(**lab.cache.setting("budget", None, _budget(rates, minutes, len(starts), tables)))
    inquiry = Inquiry(lab, topics_of(table), budget.examining, minutes, seed, marks=partial(_marked, wanted))
    _check_aims(inquiry, tables, wanted)
    whom = {
        "groups": list(dict.fromkeys(map(group_of, tables))),
        "seats": sorted({each.players for each in tables}),
    }
    asked = {
        "aims": [aim.words for aim in wanted],
        "keep": kept,
        "max_edits": max_edits,
        "study": stored and stored.model_dump(),
    }
    work = {"minutes": minutes, "speed": speed, "starts": starts, "seed": seed, "budget": budget}
    bots = Seeds(lab, work | whom | asked).bots
    say_if_too_short(budget.examining, minutes)

    lab.cost_a_game, lineups = rates.a_game, [Lineup(table.game, bots[0] or "random")]
    with (
        warnings.catch_warnings(action="ignore", category=RulesetWarning),
        lab.working(lineups, rates.a_minute * minutes),
    ):
        log.info("Finding what is wrong.")
        found = diagnose(inquiry, tables, bots, wanted, stored)
        search = _search(inquiry, found, wanted, kept, budget, max_edits)
        if found.faults:
            log.info(f"Searching {len(search.axes)} rule values for a patch.")
        patches = search.patches(bots if all(bots) else found.examined.bots) if found.faults else []
        if patches:
            log.info("Confirming it afresh.")
        confirmed = confirm(
            replace(inquiry, seed=derived_seed(seed, "confirmation")), found, search, patches, bots, wanted
        )

    result = Fix(
        game=table.game.name,
        options=table.options.model_dump(),
        ruleset=RulesetFacts.of(table),
        seed=seed,
        minutes=minutes,
        speed=speed or 1,
        budget=budget,
        verdict=verdict_of(confirmed, tables),
        candidates=search.judged,
        **whom,
        **confirmed,
    )
    if lab.cache.path:
        box = patched([table], result.patch)[0].ruleset.unsized
        lab.cache.output.drafts |= {
            RULESET_FILE: box.to_toml(),
            WORKBOOK_FILE: workbook_of(box, marked=result.patch),
        }
    return lab.publish(fix_report(result, table))


def _starting_table(
    game: Game, ruleset: RulesetSource, options: Mapping[str, Any], study: StoredStudy | None
) -> Table:
    if study is None:
        return game.table(ruleset, **options)
    if study.game != game.name:
        raise InputError(f"That study is of {study.game:.40}, not of {game.name}.")
    table = game.table(study.ruleset.changes if ruleset is None else ruleset, **study.options | dict(options))
    if table.ruleset.fingerprint != study.ruleset.hash:
        raise InputError(
            "That study is of another box. Leave out --ruleset to mend its own, or leave out --study."
        )
    return table


def _tables(
    table: Table,
    options: Mapping[str, Any],
    groups: str | Sequence[str],
    seats: str | Sequence[int],
    aims: Sequence[Aim],
) -> list[Table]:
    """Those at which a patch is judged. The first has the table's own size, if that is among them."""
    game, box = table.game, table.ruleset.unsized
    usual_group = group_of(table) if "group" in options or groups_of(game) == [EVERYONE] else DEFAULT_GROUP
    for_aims = [group for aim in aims for group in aim.groups]
    whom = dict.fromkeys(
        [*read_groups(game, groups), *for_aims, *[usual_group] * ("group" in options)] or [usual_group]
    )
    usual = [*(analysis_of(game).sizes or game.seat_counts), *map(int, box.by_seats)]
    sizes = set(read_sizes(game, seats) or ([table.players] if "players" in options else usual))
    sizes |= {size for aim in aims for size in aim.sizes}
    in_order = sorted(sizes, key=lambda size: (size != table.players, size))
    return [reseated(table, group, size) for size in in_order for group in whom]


def _checked_keep(table: Table, keep: str | Sequence[str]) -> list[str]:
    keys = list(table.ruleset.unsized.flat_values)
    typed = [
        each for text in ([keep] if isinstance(keep, str) else keep) for each in text.split(",") if each.strip()
    ]
    kept = [
        "*".join(".".join(map(plain_name, part.split("."))) for part in each.strip().split("*"))
        for each in typed
    ]
    for each in kept:
        # A piece may have no value of its own yet.
        stems = {each, general_key(each), each.removesuffix(".legacy")}
        if not any(fnmatchcase(f"{key}.", f"{stem}.*") for key in keys for stem in stems):
            raise InputError(f"--keep: there is no rule value {each!r:.60}.{suggestion(each, keys)}")
    return kept


def _budget(rates: Rates, minutes: float, seeds: int, tables: Sequence[Table]) -> FixWorkload:
    work = rates.a_minute * minutes
    a_patch = work * _ADAPTING / (searching.PROMISING + 2) / seeds
    return FixWorkload(
        examining=workload_for(rates, minutes * _EXAMINING, seeds, attacks_at(tables[0]), len(tables)),
        candidate_games=rates.games(work * _SCREENING / searching.CANDIDATES),
        decisions=decisions_in(a_patch * (1 - _PLAYING)),
        games=rates.games(a_patch * _PLAYING / len(tables)),
    )


def _marked(aims: Sequence[Aim], check: Check) -> Check:
    return next((aim.marked(check) for aim in reversed(aims) if aim.covers(check)), check)


def _check_aims(inquiry: Inquiry, tables: Sequence[Table], aims: Sequence[Aim]) -> None:
    """A few random games show which checks there are."""
    for aim in aims:
        arm = inquiry.arm("", next(filter(aim.is_for, tables)), ["random"], 2)
        checks = inquiry.checks(Figures(arm, [(run, measure(arm, run)) for run in arm.runs]))
        if not any(aim.covers(check) for check in checks):
            raise InputError(
                f"No rule value is known to bear on the aim {aim.words!r} at this table. "
                "Name some yourself, with `commonground tune`."
            )


def _search(
    inquiry: Inquiry,
    found: Diagnosis,
    aims: Sequence[Aim],
    keep: Sequence[str],
    budget: FixWorkload,
    max_edits: int,
) -> Search:
    figures, leads = found.examined.figures, [lead for case in found.faults for lead in case.leads]
    pieces: dict[str, float] = {}
    for lead in leads:
        weight = YOURS if any(aim.covers(lead.check) for aim in aims) else importance(lead.check, lead.flag)
        pieces[lead.check.piece] = max(weight, pieces.get(lead.check.piece, 0))
    verdicts = [check for each in figures for check in inquiry.checks(each) if check.within]
    axes = axes_of([(lead.check, lead.flag) for lead in leads], verdicts, keep)
    goals = Goals(inquiry, pieces, found.causes, figures)
    return Search(goals, [each.table for each in figures], axes, budget, max_edits)
