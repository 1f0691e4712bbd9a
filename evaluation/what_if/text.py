"""Results in plain words and tables, for the terminal and the report alike."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from commonground.envs.registry import find_game
from commonground.evaluation.core.budgets import MAX_REPEATS
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.lab.adapting import doublings_needed
from commonground.evaluation.report import Finding, Grid
from commonground.evaluation.report.english import listed
from commonground.evaluation.report.models import models_told
from commonground.evaluation.what_if.results import (
    Cell,
    Change,
    Comparison,
    Difference,
    Restriction,
    Stages,
    Sweep,
    Tuning,
    Values,
    WhatIf,
)
from commonground.evaluation.what_if.values import label, unchanged, written

_VERDICTS = {"clear": "clear", "possible": "possible", "none": "-"}
_MOST_DIFFERENCES_NAMED = 12
_MOST_TRIALS_SHOWN = 20
_MOST_POSSIBLE_NAMED = _MOST_SPANS = 3
_WIDE, _MOSTLY_DEALS = 6, 1.5  # An interval of so many tolerances; and so many times that of the deals alone.
_UNUSED = "With these options and bots, play never uses {}."


def best_stage(result: WhatIf) -> str:
    return "adapted" if result.basis.decisions else "frozen"


def title_of(result: WhatIf, kind: str) -> str:
    return f"{find_game(result.basis.game).title}: {kind}"


def basis_sentences(result: WhatIf) -> list[str]:
    basis = result.basis
    members = len(basis.panel)
    bots = (
        f"This is a rough look. The bots ('{basis.bots}') were frozen, so players who have learned the "
        "change may do otherwise."
    )
    if basis.decisions:
        bots = (
            f"Adapted figures come from {basis.repeats} separate fine-tunes of '{basis.bots}', "
            f"{basis.decisions:,} decisions each."
        )
    if members > 1:
        bots += f" The 95% intervals include the spread among the panel's {members} members."
    else:
        spread = " include the spread among the fine-tunes, but" * (basis.decisions > 0)
        bots += f" The 95% intervals{spread} are about that bot alone."
    sentences = [
        f"Each figure rests on {basis.games:,} games, which --seed {basis.seed} repeats. {bots}",
        f"Starting options: {label(basis.options)}. Ruleset {basis.ruleset}.",
    ]
    if "group" in find_game(basis.game).options.model_fields and "group" not in result.get("vary", ()):
        sentences.append(f"It is about {basis.options.get('group', 'expert')} groups; --group asks of another.")
    if basis.failed_games:
        sentences.append(f"A bot failed in {basis.failed_games:,} games, which are left out.")
    return sentences + models_told(basis.models)


def unfinished_sentences(cells: int) -> list[str]:
    return [
        f"This run stopped with {cells:,} of its steps still to measure, and the bots that it began with are "
        "gone. These are its finished figures. Other bots' would not compare with them: for the whole, run "
        "it again in another folder."
    ] * bool(cells)


def variant_sentences(subject: str, is_variant: bool) -> list[str]:
    return [f"{subject} a variant of the game: it changes a printed value."] * is_variant


def changes_in_words(differences: Sequence[Difference]) -> str:
    named = [f"{each.key} from {written(each.a)} to {written(each.b)}" for each in differences]
    rest = len(named) - _MOST_DIFFERENCES_NAMED
    return "; ".join(named[:_MOST_DIFFERENCES_NAMED]) + (f"; and {rest} more" if rest > 0 else "")


def contrast_grid(
    title: str, outcomes: Mapping[str, Description], stages: Stages, sides: tuple[str, str]
) -> Grid:
    """With adapted bots, if there are any."""
    last = stages.best
    rows = [
        [
            name,
            *(outcome.figure(last[name][side]) for side in "ab"),
            outcome.figure(last[name].difference, signed=True),
            _VERDICTS[last[name].verdict] + ", moving" * (not last[name].settled),
        ]
        for name, outcome in outcomes.items()
        if last[name].a.games or last[name].b.games
    ]
    header = ["outcome", *sides, "change", "evidence"]
    note = (
        "Shares change in points. A clear change stands after allowing for the number of comparisons, or is "
        "plain in every bot."
    )
    return Grid(title, header, rows, note)


def by_headline(outcomes: Mapping[str, Description], headline: bool) -> dict[str, Description]:
    return {name: outcome for name, outcome in outcomes.items() if outcome.headline == headline}


def comparison_summary(result: Comparison) -> list[str]:
    differences = result.differences
    sentences = [f"B changes {changes_in_words(differences)}." if differences else "A and B are the same game."]
    for side in "ab":
        sentences += variant_sentences(f"{side.upper()} is", result[side].variant)
    changes = [row.difference for row in result.best.values() if row.difference.games]
    possible = sorted(
        (name for name, row in result.best.items() if row.verdict == "possible"), key=partial(_rank, result)
    )
    # A share's interval never closes, so it takes a mean to show that no game differed.
    alike = not any(each.value for each in changes) and any(each.low == each.high == 0 for each in changes)
    if differences and alike:
        sentences.append(f"Every game went exactly the same on both sides. {_UNUSED.format('that change')}")
    elif possible:
        moves = "; ".join(_move(result, name) for name in possible[:_MOST_POSSIBLE_NAMED])
        sentences.append(
            f"Possible changes: {moves}."
            + f" The table has {len(possible) - _MOST_POSSIBLE_NAMED} more."
            * (len(possible) > _MOST_POSSIBLE_NAMED)
            + f" {narrowing(result.outcomes[possible[0]], result.best[possible[0]], result)}"
        )
    elif not comparison_findings(result):
        sentences.append("No outcome shows a change. The intervals say how large a change could have hidden.")
    return sentences


def _rank(result: Comparison, name: str) -> tuple[bool, float]:
    """Headline outcomes first, and the largest change first."""
    outcome = result.outcomes[name]
    return not outcome.headline, -abs(result.best[name].difference.value or 0) / outcome.tolerance


def _move(result: Comparison, name: str) -> str:
    outcome, row = result.outcomes[name], result.best[name]
    before, after = (outcome.bare(row[side].value) for side in "ab")
    # Not the difference's sign, which is 0 where its interval spans 0.
    rose = (row.b.value or 0) > (row.a.value or 0)
    return f"{outcome.meaning}: {'up' if rose else 'down'} from {before} to {after}"


def comparison_findings(result: Comparison) -> list[Finding]:
    clear = [name for name, row in result.best.items() if row.verdict == "clear"]
    return [
        Finding(
            f"{_move(result, name)}.",
            _evidence(result.outcomes[name], result.best[name]),
            narrowing(result.outcomes[name], result.best[name], result)
            * _is_vague(result.outcomes[name], result.best[name]),
            tag=name,
        )
        for name in sorted(clear, key=partial(_rank, result))
    ]


def _evidence(outcome: Description, change: Change) -> str:
    """Where the bots differ, their range says more than an interval that may span 0."""
    size, unit = outcome.figure(change.difference, True), " points" * outcome.share
    each = sorted(value for value in change.by_seed if value is not None)
    if len(each) > 1 and (each[0] > 0 or each[-1] < 0):
        least, most = (outcome.figure(Estimate(value), True) for value in (each[0], each[-1]))
        return (
            f"All {len(each)} bots show it, by {least} to {most}{unit}, over {change.difference.games:,} games."
        )
    return f"The change is {size}{unit}, over {change.difference.games:,} games."


def _is_vague(outcome: Description, change: Change) -> bool:
    return not change.settled or change.difference.width > _WIDE * outcome.tolerance


def narrowing(outcome: Description, change: Change, result: WhatIf) -> str:
    """What would really narrow it: training, bots or games."""
    decisions = result.basis.decisions
    if not change.settled:
        needed = decisions * 2 ** doublings_needed(change.drift or 0, outcome.tolerance)
        return f"It was still moving as the bots trained, and needs about --decisions {needed}."
    if change.difference.width < _MOSTLY_DEALS * change.deals_alone.width:
        return "Its width is the luck of the deal, which more --games would narrow."
    # Long fine-tunes differ from each other as much as short ones do.
    repeats = min(4 * result.basis.repeats, MAX_REPEATS)
    more = f"more fine-tunes (--repeats {repeats})" if decisions else "bots that adapt"
    cause = "Its width comes from the bots, which differ."
    return f"{cause} More games would not narrow it; {more} or more --bots would."


def _unsettled(result: WhatIf, names: Sequence[str]) -> list[str]:
    meanings, decisions = [result.outcomes[name].meaning for name in names], 4 * result.basis.decisions
    return [f"Still moving as the bots trained: {'; '.join(meanings)}. Try --decisions {decisions}."] * bool(
        names
    )


def restriction_summary(result: Restriction) -> list[str]:
    others = "It and the free seat are fine-tuned alike; the other seats stay frozen."
    return [
        f"One {result.role} does without each of these in turn. It is compared with the same seat left "
        f"free, on the same deals. {others if result.basis.decisions else ''}".strip(),
        *variant_sentences("The ruleset is", result.variant),
    ]


def restriction_findings(result: Restriction) -> list[Finding]:
    """One for each restriction, the costliest first, judged by what the seat plays for."""
    name, outcome = next(iter(result.outcomes.items()))
    findings = []
    for row in sorted(result.restrictions, key=lambda row: row.best[name].difference.value or 0):
        change, uses = row.best[name], row.best["uses"]
        effect = "hurts" if (change.difference.value or 0) < 0 else "helps"
        effects = {"clear": effect, "possible": f"possibly {effect}", "none": "shows no clear cost to"}
        before, after = (outcome.bare(change[side].value) for side in "ab")
        evidence = (
            f"{outcome.meaning} goes from {before} to {after}. {_evidence(outcome, change)} "
            f"The free seat makes {uses.a.value or 0:.2f} such moves a game."
        )
        forced = "Where nothing else was legal, the seat still made such a move." if uses.b.value else ""
        claim = f"Doing without {row.forbid} {effects[change.verdict]} a {result.role}."
        findings.append(Finding(claim, evidence, forced))
    return findings


def restriction_grids(result: Restriction) -> list[Grid]:
    return [
        contrast_grid(f"Without {row.forbid}", result.outcomes, row, ("free", "restricted"))
        for row in result.restrictions
    ]


def sweep_summary(result: Sweep) -> list[str]:
    cells, names = result.cells, sweep_names(result, result.shown)
    played = [cell for cell in cells if any(figure.games for figure in cell.figures.values())]
    variants = sum(cell.variant for cell in cells)
    today = ", ".join(f"{key.rstrip('+')} is {written(value)}" for key, value in result.today.items())
    return [
        f"{len(cells)} settings of {' and '.join(result.vary)}, on the same deals. Today {today}.",
        *_unused(result.vary, [(cell.values_, cell.figures) for cell in played]),
        *(
            _span(result, name)
            for name in sorted(names, key=partial(_reach, result), reverse=True)[:_MOST_SPANS]
        ),
        *_unsettled(result, [name for name in names if any(name in cell.moving for cell in cells)]),
        *variant_sentences(f"Each of {variants} of them is", variants > 0),
    ]


def _ends(result: Sweep, name: str) -> tuple[Cell, Cell]:
    cells = sorted(
        (cell for cell in result.cells if cell.figures[name].games),
        key=lambda cell: cell.figures[name]["value"],
    )
    return cells[0], cells[-1]


def _reach(result: Sweep, name: str) -> float:
    least, most = (cell.figures[name]["value"] for cell in _ends(result, name))
    return float(most - least) / result.outcomes[name].tolerance


def _span(result: Sweep, name: str) -> str:
    outcome, ends = result.outcomes[name], _ends(result, name)
    least, most = (cell.figures[name] for cell in ends)
    if sum(cell.figures[name].games > 0 for cell in result.cells) == 1:
        return f"{outcome.meaning}: {outcome.figure(least)} at {label(ends[0].values_)}."
    if least.value == most.value:
        return f"{outcome.meaning}: {outcome.figure(least)} throughout."
    apart = least.high is not None and most.low is not None and least.high < most.low
    return (
        f"{outcome.meaning}: from {outcome.figure(least)} at {label(ends[0].values_)} to "
        f"{outcome.figure(most)} at {label(ends[1].values_)}."
        + " Those intervals overlap, so this may be luck."
        * (not apart)
    )


def _unused(keys: Iterable[str], cells: Sequence[tuple[Values, Any]]) -> list[str]:
    """Deals and training seeds are shared, so a value that play never reads changes no figure at all."""
    sentences = []
    for key in keys:
        groups: dict[str, list[Any]] = {}
        for values, figures in cells:
            groups.setdefault(repr({**values, key: None}), []).append(figures)
        pairs = [pair for group in groups.values() for pair in pairwise(group)]
        if pairs and all(one == other for one, other in pairs):
            sentences.append(f"{key.rstrip('+')} changes no figure at all. {_UNUSED.format('it')}")
    return sentences


def sweep_names(result: Sweep, names: Sequence[str]) -> list[str]:
    """Those of the outcomes that some game had."""
    return [name for name in names if any(cell.figures[name].games for cell in result.cells)]


def sweep_grids(result: Sweep, names: Sequence[str], across: int = 3) -> list[Grid]:
    """A row for each cell, and a few outcomes to a table."""
    names, outcomes = sweep_names(result, names), result.outcomes
    return [
        Grid(
            ", ".join(some),
            [*result.vary, *some],
            [
                [
                    *(
                        written(value) + " (today)" * (value == unchanged(key, result.today))
                        for key, value in cell.values_.items()
                    ),
                    *(outcomes[n].figure(cell.figures[n]) for n in some),
                ]
                for cell in result.cells
            ],
        )
        for some in (names[first : first + across] for first in range(0, len(names), across))
    ]


def tuning_summary(result: Tuning) -> list[str]:
    changes = changes_in_words(result.differences)
    sentences = [
        f"The best of {len(result.trials)} settings tried is {label(result.values_)}. "
        + (f"It changes {changes}." if changes else "It changes nothing."),
        *_unused(result.vary, [(trial.values_, trial.reached) for trial in result.trials]),
        *_unsettled(result, [each.outcome for each in result.targets if each.outcome in result.moving]),
        *_at_other_sizes(result),
        *variant_sentences("The result is", result.variant),
    ]
    if options := {key: value for key, value in result.values_.items() if key in result.options}:
        sentences.append(f"A ruleset holds no options, so set {label(options)} when you play.")
    return sentences


def _at_other_sizes(result: Tuning) -> list[str]:
    return [
        f"{outcome.meaning}, with that change: "
        + listed(
            f"{outcome.bare(at[target.outcome].value)} at {size} seats" for size, at in result.sizes.items()
        )
        + "."
        for target in result.targets
        if result.sizes and (outcome := result.outcomes[target.outcome])
    ]


def tuning_findings(result: Tuning) -> list[Finding]:
    words = {
        "met": ("meets the target", ""),
        "near": (
            "is near the target",
            "Its interval reaches past the target. Longer training (--decisions) or more --bots narrow it.",
        ),
        "missed": ("misses the target", "Widen the ranges, vary another value, or allow more trials."),
        "best found": ("is the best found", ""),
        "unconfirmed": ("not confirmed against the target", "The best trial may owe its place to luck."),
    }
    findings = []
    for target in result.targets:
        outcome, aim, (verdict, advice) = (
            result.outcomes[target.outcome],
            target.aim,
            words[target.verdict],
        )
        wanted = aim if isinstance(aim, str) else " to ".join(outcome.bare(end) for end in aim)
        if target.verdict == "unconfirmed":
            findings.append(Finding(f"{outcome.meaning}: {verdict} ({wanted}).", advice, tag=target.outcome))
            continue
        claim = f"{outcome.meaning}: {outcome.bare(target.figure.value)} {verdict} ({wanted})."
        evidence = (
            f"{outcome.figure(target.figure)} over {target.figure.games:,} games, with deals and training that "
            "the search never saw."
        )
        findings.append(Finding(claim, evidence, advice, tag=target.outcome))
    return findings


def tuning_grids(result: Tuning) -> list[Grid]:
    outcomes, names = result.outcomes, [target.outcome for target in result.targets]
    confirmed = [
        [name, outcome.meaning, outcome.figure(result.confirmed[name])]
        for name, outcome in outcomes.items()
        if (outcome.headline or name in names) and result.confirmed[name].games
    ]
    trials = [
        [*map(written, trial.values_.values()), *(outcomes[n].bare(trial.reached[n]) for n in names)]
        for trial in sorted(result.trials, key=lambda trial: trial.loss)[:_MOST_TRIALS_SHOWN]
    ]
    by_size = [[size, *(outcomes[n].figure(at[n]) for n in names)] for size, at in result.sizes.items()]
    rough = "Each is one small trial, and the best of many flatters itself. Trust the confirmed figures."
    return [
        Grid("The winner, confirmed afresh", ["outcome", "meaning", "figure"], confirmed),
        Grid("At the other table sizes", ["seats", *names], by_size),
        Grid("The search's best trials", [*result.vary, *names], trials, rough),
    ]
