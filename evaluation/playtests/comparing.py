"""`playtests`: the same figures for people and for bots, at the same mix of tables."""

import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import load_bot
from commonground.agents.match import Match, Played, check_game_count, play_matches
from commonground.envs.core.chance import checked_seed, derived_seed
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game
from commonground.envs.core.records import Array
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.core.estimates import Tally, allowing_for, difference, means, over_runs, shares
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.metrics import Description
from commonground.evaluation.core.panels import PANEL, Bots, members_of
from commonground.evaluation.core.result import Result
from commonground.evaluation.core.scores import games_failed, missed
from commonground.evaluation.core.workers import worker_pool
from commonground.evaluation.playtests.reading import Ending, Playtest, read_playtests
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
from commonground.evaluation.report.failures import check_few_failed
from commonground.outputs import Output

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
    models: dict[str, Any]
    figures: dict[str, SideBySide]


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
    progress: Callable[[int], None] | None = None,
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
        progress: Is told each number of games that has been played.
        **options: Those of the score sheets' games.
    """
    table, seed = find_game(game).table(ruleset, **options), checked_seed(seed)
    measures = table.game.require("playtests").measures
    check_game_count(games)
    played, skipped = read_playtests(table, options, [paths] if isinstance(paths, str | os.PathLike) else paths)
    output = Output(out, "playtests", overwrite)
    tables: dict[tuple[str, Any], list[Playtest]] = {}
    for each in played:
        tables.setdefault((each.table.ruleset.fingerprint, each.table.options), []).append(each)
    commonest = max(tables.values(), key=len)[0].table
    lineups = [Lineup(table.game, member) for member in members_of(table.game, bots, commonest.ruleset)]
    matches = [
        Match(
            own[0].table,
            lineup,
            math.ceil(games * len(own) / len(played) / len(lineups)),
            derived_seed(seed, member, index),
            _columns,
        )
        for member, lineup in enumerate(lineups)
        for index, own in enumerate(tables.values())
    ]
    with worker_pool(table, lineups[:1], games=games, workers=workers, scheduler=scheduler) as pool:
        measured = list(play_matches(matches, pool, progress))
    failures = [failure for each in measured for failure in each.failures]
    failed = sum(map(games_failed, measured))
    check_few_failed(failed, sum(match.games for match in matches), "by the bots", failures)
    runs = [measured[first : first + len(tables)] for first in range(0, len(measured), len(tables))]
    figures = {}
    for name, measure in measures.items():
        by_table = [_values(measure.of, [each.ending for each in own]) for own in tables.values()]
        # A table at which nobody noted this figure is left out of the bots' too.
        weights = [np.mean(~np.isnan(values)) for values in by_table]
        tally = shares if measure.description.share else means
        of_bots = [
            tally(
                np.concatenate(
                    [
                        part[name][: math.ceil(weight * len(part[name]))]
                        for part, weight in zip(run, weights, strict=True)
                    ]
                )
            )
            for run in runs
        ]
        if any(weights):
            figures[name] = _compared(
                measure.description, tally(np.concatenate(by_table)), over_runs(of_bots), len(measures)
            )
    recorded = sum(each.recorded for each in played)
    result = Playtests(
        game=table.game.name,
        seed=seed,
        bots=[load_bot(table.game, lineup.sources[0]).name for lineup in lineups],
        seats=sorted({each.table.players for each in played}),
        options=sorted({option_text(each.table) for each in played}),
        recorded_games=recorded,
        noted_games=len(played) - recorded,
        skipped_records=skipped,
        failed_games=sum(len(each.failures) for each in measured),
        models=conditions_of(lineup.sources[0] for lineup in lineups),
        figures=figures,
    )
    return playtests_report(result).write(output)


def _values(measure: Callable[[Ending], float | None], endings: Sequence[Ending]) -> Array:
    return np.array([measure(ending) for ending in endings], np.float64)


def _columns(played: Played) -> dict[str, Array]:
    endings, measures = played.results(), played.games.table.game.require("playtests").measures
    return {name: _values(measure.of, endings) for name, measure in measures.items()} | missed(played)


def _compared(description: Description, people: Tally, bots: Tally, comparisons: int) -> SideBySide:
    own, gap, verdict, needed = people.estimate(), difference(people, bots), "too few games", None
    if people.games >= _FEWEST_GAMES and gap.low is not None and gap.high is not None:
        if difference(people, bots, allowing_for(comparisons)).sign:
            verdict = "differ"
        elif max(-gap.low, gap.high) <= description.tolerance:
            verdict = "alike"
        else:
            reach = (own["high"] - own["low"]) / 2
            needed = max(2 * people.games, math.ceil(people.games * (reach / description.tolerance) ** 2))
    return SideBySide(
        description=description,
        people=own,
        bots=bots.estimate(),
        difference=gap,
        verdict=verdict,
        games_needed=needed,
    )


def playtests_report(result: Playtests) -> Report[Playtests]:
    summary = [
        f"{result.recorded_games:,} recorded games and {result.noted_games:,} from score sheets, at "
        f"{seats(*result.seats)}. {listed(result.bots)} played the same mix of tables, with seed {result.seed}."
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
            summary,
            {},
            findings,
            sections=[Section("Figures", [grid, *charts])],
        )

    return Report(result, [grid, in_bullets(findings), " ".join(summary)], page)
