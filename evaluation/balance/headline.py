"""What `balance` always prints: outcomes and seat order by table size, and the verdict."""

from collections.abc import Sequence

from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.comparing import outcome_grid, size_label
from commonground.evaluation.balance.results import MatchResult, Survey
from commonground.evaluation.balance.seat_order import seat_grid, seat_verdict
from commonground.evaluation.core.panels import policy_of
from commonground.evaluation.report import Grid
from commonground.evaluation.report.english import listed, seats


def headline_grids(survey: Survey) -> list[Grid]:
    by_size = {size_label(match): match for match in survey.sizes}
    analysis = analysis_for(survey.table)
    others = [
        name for name, metric in survey.metrics.items() if metric.headline and name not in analysis.measures
    ]
    grids = [outcome_grid("Outcomes by table size", "Seats", by_size), seat_grid(survey.sizes)]
    grids += [*analysis.more_grids(survey.sizes), metric_grid("Other metrics", survey, others)]
    return [grid for grid in grids if grid.rows]


def verdict(survey: Survey) -> list[str]:
    sizes = [match for match in survey.sizes if match.games]
    *outcomes, caveats = summary(survey)
    return [*outcomes, *seat_verdict(sizes), *analysis_for(survey.table).fairness(sizes), caveats]


def summary(survey: Survey) -> list[str]:
    """The verdict on the outcomes, and then what it rests on."""
    sizes = [match for match in survey.sizes if match.games]
    return [*analysis_for(survey.table).verdict(sizes), " ".join(_caveats(survey, sizes))]


def metric_grid(title: str, survey: Survey, names: Sequence[str]) -> Grid:
    """Without the metrics that no game had."""
    rows = [
        [
            f"{metric.meaning} ({name})",
            *(
                metric.figure(match.metrics[name].estimate()) if name in match.metrics else ""
                for match in survey.sizes
            ),
        ]
        for name, metric in survey.metrics.items()
        if name in names and any(name in match.metrics and match.metrics[name].games for match in survey.sizes)
    ]
    return Grid(title, ["Metric", *(seats(match.table.players) for match in survey.sizes)], rows)


def _caveats(survey: Survey, sizes: Sequence[MatchResult]) -> list[str]:
    names, ruleset = survey.focus.bots, survey.table.ruleset
    who = listed(f"'{name}' as {role.title()}" for role, name in names.items())
    if len(set(names.values())) == 1:
        who = f"'{next(iter(names.values()))}' in every seat"
    scope = "Its figures are about that bot alone, and another training seed may give others."
    if len(survey.panel) > 1:
        scope = f"Intervals cover the spread among the panel's {len(survey.panel)} members, and among deals."
    caveats = [f"This is how the game plays with {who}; people may play it otherwise.", scope]
    policies = [policy_of(bot, role) for role, bots in survey.bots.items() for bot in bots]
    if any(policy and policy.info and policy.info.ruleset_hash != ruleset.fingerprint for policy in policies):
        caveats.append("The bots were trained on another ruleset, and have not adapted to this one.")
    caveats += analysis_for(survey.table).caveats(sizes)
    if ruleset.is_variant():
        caveats.append("The ruleset departs from the printed game, so this is a variant.")
    if failed := sum(len(match.failures) for match in survey.sizes):
        caveats.append(f"A bot failed in {failed:,} games. They are left out, which may skew the figures.")
    return caveats
