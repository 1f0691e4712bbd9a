"""`playtests`: the same figures for people and for bots, at the same mix of tables."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import load_bot
from commonground.agents.match import Played, check_game_count
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game
from commonground.envs.core.records import Array
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.core.counting import once
from commonground.evaluation.core.estimates import Tally, allowing_for, difference, means, over_runs, shares
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Description, Metric
from commonground.evaluation.core.panels import PANEL, Bots, members_of
from commonground.evaluation.core.result import Result
from commonground.evaluation.lab.arms import Arm, Run
from commonground.evaluation.lab.groups import groups_of, plays_groups, reseated
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.running import Lab, Progress
from commonground.evaluation.playtests.likeness import Evidence, Likeness, likeness
from commonground.evaluation.playtests.reading import Ending, Measure, Playtest, read_playtests
from commonground.evaluation.report import (
    Document,
    Finding,
    Grid,
    Page,
    Report,
    Section,
    in_bullets,
    interval_chart,
)
from commonground.evaluation.report.english import listed, option_text, seats
from commonground.evaluation.report.failures import SavedFailure, save_failures

_FEWEST_GAMES = 5  # To call a difference on.
_WORDS = {"differ": "differ", "alike": "are alike", "too few games": "have too few games to tell"}


class SideBySide(Result):
    description: Description
    people: Estimate
    bots: Estimate
    difference: Estimate  # People less bots.
    verdict: str  # "differ", "alike" or "too few games".
    games_needed: int | None  # Of people's, in all, to measure it to within its tolerance.


class Playtests(Document):
    format: str = "commonground-playtests"
    version: int = 1
    game: str
    seed: int
    bots: list[str]
    seats: list[int]
    options: list[str]  # Of each kind of table, in words.
    recorded_games: int
    noted_games: int
    skipped_records: int
    failed_games: int
    failures: list[SavedFailure]
    models: dict[str, Any]
    figures: dict[str, SideBySide]
    most_like: Likeness | None  # None with bots that play no groups.


def playtests(
    game: str | Game,
    paths: PathLike | Sequence[PathLike],
    bots: Bots = PANEL,
    games: int = 4000,
    seed: int | None = None,
    out: PathLike | None = None,
    *,
    ruleset: RulesetSource = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Playtests:
    """Where people and bots differ, as `commonground playtests --json` prints it.

    Args:
        game: Its name.
        paths: Game records, score sheets (workbooks or CSV), or folders of them.
        bots: A panel, or one bot.
        games: For the bots, shared among the tables as people's games are.
        seed: Makes the result repeatable.
        out: A folder for the report.
        overwrite: Replace the run that `out` holds.
        ruleset: That of the score sheets' games. A record has its own.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the work done and its total.
        **options: Those of the score sheets' games.
    """
    table = find_game(game).table(ruleset, **options)
    measures = table.game.require("playtests").measures
    check_game_count(games)
    played, skipped = read_playtests(table, options, [paths] if isinstance(paths, str | os.PathLike) else paths)
    lab = Lab("playtests", table, out, overwrite, workers, scheduler, progress)
    seed, by_table = lab.seed(seed), dict[tuple[str, Any], list[Playtest]]()
    for each in played:
        by_table.setdefault((each.table.ruleset.fingerprint, each.table.options), []).append(each)
    batches = list(by_table.values())
    members = members_of(table.game, bots)
    lineups = [Lineup(table.game, member) for member in members]
    metrics = [
        Metric(name, measure.description.meaning, partial(_of_games, measure.of), measure.description.share)
        for name, measure in measures.items()
    ]

    def arm(group: str | None, index: int, batch: list[Playtest]) -> Arm:
        own, count = reseated(batch[0].table, group), math.ceil(games * len(batch) / len(played) / len(lineups))
        runs = [
            Run(each, derived_seed(seed, member, index), count, 0, member)
            for member, each in enumerate(lineups)
        ]
        where = f"at {seats(own.players)}, with {option_text(own)}"
        return Arm(f"{index}, {group}", own, runs, metrics, where, paired=True, stored=False)

    groups = groups_of(table.game) if all(plays_groups(load_bot(table.game, each)) for each in members) else []
    arms = {group: [arm(group, *each) for each in enumerate(batches)] for group in [None, *groups]}
    with lab.working(lineups[:1], sum(each.games for own in arms.values() for each in own), games * len(arms)):
        by_bots, *by_group = (list(lab.run(own)) for own in arms.values())
    evidence = {group: _evidence(measures, batches, own) for group, own in zip(groups, by_group, strict=True)}
    tallies = {name: _tallies(name, measure, batches, by_bots) for name, measure in measures.items()}
    figures = {
        name: _compared(measures[name].description, people, of_bots, len(measures))
        for name, (people, of_bots) in tallies.items()
        if people.games
    }
    recorded = sum(each.recorded for each in played)
    result = Playtests(
        game=table.game.name,
        seed=seed,
        bots=[load_bot(table.game, member).name for member in members],
        seats=sorted({each.table.players for each in played}),
        options=sorted({option_text(each.table) for each in played}),
        recorded_games=recorded,
        noted_games=len(played) - recorded,
        skipped_records=skipped,
        failed_games=lab.failed_games,
        failures=save_failures(lab.first_failures, lab.cache.output),
        models=conditions_of(members),
        figures=figures,
        most_like=likeness(evidence) if evidence else None,
    )
    return lab.publish(_report(result))


def _values(measure: Callable[[Ending], float | None], endings: Sequence[Ending]) -> Array:
    return np.array([measure(ending) for ending in endings], np.float64)


@once
def _endings(played: Played) -> Sequence[Ending]:
    return played.results()


def _of_games(measure: Callable[[Ending], float | None], played: Played) -> Array:
    return _values(measure, _endings(played))


def _tallies(
    name: str, measure: Measure, batches: Sequence[Sequence[Playtest]], by_bots: Sequence[Figures]
) -> tuple[Tally, Tally]:
    """People's and the bots'. Of a table's games, the bots' count in the share in which people noted it."""
    tally = shares if measure.description.share else means
    people = [_values(measure.of, [each.ending for each in batch]) for batch in batches]
    noted = [np.mean(~np.isnan(values)) for values in people]
    members = [
        np.concatenate([own[: math.ceil(share * len(own))] for own, share in zip(tables, noted, strict=True)])
        for tables in zip(*(figures.deals(name) for figures in by_bots), strict=True)
    ]
    return tally(np.concatenate(people)), over_runs([tally(*own.T) for own in members])


def _evidence(
    measures: Mapping[str, Measure], batches: Sequence[Sequence[Playtest]], by_bots: Sequence[Figures]
) -> Evidence:
    def of_bots(figures: Figures) -> list[Array]:
        by_member = (np.stack(own, axis=1) for own in zip(*map(figures.deals, measures), strict=True))
        return [np.where(own[..., 1] > 0, own[..., 0], np.nan).astype(np.float64) for own in by_member]

    return [
        (
            np.stack([_values(each.of, [game.ending for game in batch]) for each in measures.values()], axis=1),
            of_bots(figures),
        )
        for batch, figures in zip(batches, by_bots, strict=True)
    ]


def _compared(description: Description, people: Tally, bots: Tally, comparisons: int) -> SideBySide:
    own, gap, verdict, needed = people.estimate(), difference(people, bots), "too few games", None
    if people.games >= _FEWEST_GAMES and gap.low is not None and gap.high is not None:
        if difference(people, bots, allowing_for(comparisons)).sign:
            verdict = "differ"
        elif max(-gap.low, gap.high) <= description.tolerance:
            verdict = "alike"
        else:
            reach = own.width / 2
            needed = max(2 * people.games, math.ceil(people.games * (reach / description.tolerance) ** 2))
    return SideBySide(
        description=description,
        people=own,
        bots=bots.estimate(),
        difference=gap,
        verdict=verdict,
        games_needed=needed,
    )


def _report(result: Playtests) -> Report[Playtests]:
    summary = [
        f"{result.recorded_games:,} recorded games and {result.noted_games:,} from score sheets, at "
        f"{seats(*result.seats)}. {listed(result.bots)} played the same mix of tables, which --seed "
        f"{result.seed} repeats."
    ]
    summary.append(f"Those tables had {'; or '.join(result.options)}.")
    if result.recorded_games:
        summary.append("A recorded game has bots in its other seats, which brings it nearer to their figures.")
    if result.skipped_records:
        summary.append(f"Left out: {result.skipped_records:,} unfinished, repeated or other games' records.")
    if result.failed_games:
        summary.append(f"A bot failed in {result.failed_games:,} games, which are left out.")
    summary.append("The 95% intervals take people's games to be independent, which one group's are not.")
    figures = sorted(result.figures.values(), key=lambda each: list(_WORDS).index(each.verdict))
    findings = [
        Finding(
            f"{each.description.meaning}: people and bots {_WORDS[each.verdict]}.",
            "People have {} and bots {}.".format(*map(each.description.figure, (each.people, each.bots))),
            f"About {each.games_needed:,} games in all would tell." if each.games_needed else "",
        )
        for each in figures
    ]
    rows = [
        [
            each.description.meaning,
            each.people.games,
            *map(each.description.figure, (each.people, each.bots)),
            each.description.figure(each.difference, True),
        ]
        for each in figures
    ]
    grid = Grid("People beside bots", ["", "games", "people", "bots", "people less bots"], rows)

    most_like = [result.most_like.words] if result.most_like else []

    def page() -> Page:
        charts = [
            interval_chart(
                each.description.meaning,
                ["people", "bots"],
                {"": [each.people, each.bots]},
                "%" * each.description.share,
                scale=each.description.scale,
            )
            for each in figures
        ]
        return Page(
            f"Playtests: {find_game(result.game).title}",
            [*most_like, *summary],
            {},
            findings,
            sections=[Section("Figures", [grid, *charts])],
        )

    return Report(result, [*most_like, grid, in_bullets(findings), " ".join(summary)], page)
