"""Which matches a balance report needs. Playing them gives a `Survey`."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, islice
from typing import Any

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, panel_names
from commonground.agents.match import Match, Measured, Played, check_game_count, play_matches
from commonground.envs.core.chance import bots_seed
from commonground.envs.core.game import Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.results import OWN_BOTS, MatchResult, Sums, Survey
from commonground.evaluation.core.metrics import Metric, metrics_of
from commonground.evaluation.core.panels import PANEL, shared_out
from commonground.evaluation.core.scores import MISSED, games_failed, missed
from commonground.evaluation.core.workers import worker_pool
from commonground.evaluation.report.english import option_text, seats
from commonground.evaluation.report.failures import check_few_failed

_ASIDE_SHARE, _FEWEST_ASIDE, _MOST_ASIDE = 10, 400, 2000


@dataclass(eq=False)
class _Setting:
    """One table's games, which its lineups share out."""

    table: Table
    lineups: Sequence[Lineup]
    bots: Mapping[str, str]
    games: int
    aside: bool = True  # Only for comparison.


class Plan:
    """`games` games at each table size, or at the one that `options` names, with a lineup for each member.

    In `full`, one of those sizes is analysed in detail, and smaller matches vary the options and the bots.
    """

    def __init__(
        self,
        lineups: Sequence[Lineup],
        games: int,
        seed: int,
        ruleset: RulesetSource,
        options: Mapping[str, Any],
        full: bool,
        metrics: Sequence[Metric] = (),
    ) -> None:
        check_game_count(games)
        game = lineups[0].game
        self.lineups, self.games, self.seed, self.options = lineups[:games], int(games), seed, dict(options)
        self.table, self.full, self.own_metrics = game.table(ruleset, **options), full, metrics
        self.metrics = metrics_of(self.table, metrics)
        self.members = [lineup.by_role(lineup.load(bots_seed(seed))) for lineup in self.lineups]
        self.bots = {role: [bot for member in self.members for bot in member[role]] for role in game.roles}
        named = {role: list(dict.fromkeys(bot.name for bot in bots)) for role, bots in self.bots.items()}
        self.names = {
            role: PANEL if all_ == panel_names(game, self.table.ruleset) else ", ".join(all_)
            for role, all_ in named.items()
        }
        fewest = _FEWEST_ASIDE * min(2, len(self.lineups))
        self.aside_games = min(self.games, max(fewest, min(self.games // _ASIDE_SHARE, _MOST_ASIDE)))

        self.by_options: dict[Any, _Setting] = {}
        counts = [self.table.players] if "players" in options else game.seat_counts
        self.sizes = [self._own({"players": count}, aside=False) for count in counts]
        self.focus = self._own({})
        self.tables: dict[str, _Setting] = {}
        self.guests: dict[tuple[str, str], _Setting] = {}
        if full:
            for changes in [{"players": count} for count in game.seat_counts] + analysis_for(
                self.table
            ).variations():
                self._own(changes)
            self._plan_skill()
        self.settings = list(
            dict.fromkeys([*self.by_options.values(), *self.tables.values(), *self.guests.values()])
        )

    def play(
        self, workers: int | None, scheduler: str | None, progress: Callable[[int], None] | None
    ) -> Survey:
        matches = {setting: self._matches(setting) for setting in self.settings}
        rehearsed = [self.lineups[0], *(setting.lineups[0] for setting in self.tables.values())]
        with worker_pool(
            self.table, rehearsed, games=self.total_games, workers=workers, scheduler=scheduler
        ) as pool:
            measured = play_matches([match for own in matches.values() for match in own], pool, progress)
            results = {
                setting: _result(setting, list(islice(measured, len(own)))) for setting, own in matches.items()
            }

        def played(settings: Mapping[Any, _Setting]) -> dict[Any, MatchResult]:
            return {key: results[setting] for key, setting in settings.items()}

        return Survey(
            self.table,
            self.options,
            self.games,
            self.aside_games,
            self.seed,
            self.bots,
            [
                ", ".join(dict.fromkeys(bot.name for bots in each.values() for bot in bots))
                for each in self.members
            ],
            {name: metric.description for name, metric in self.metrics.items()},
            [results[setting] for setting in self.sizes],
            *map(played, (self.by_options, self.tables, self.guests)),
        )

    @property
    def total_games(self) -> int:
        return sum(setting.games for setting in self.settings)

    def _own(self, changes: Mapping[str, Any], aside: bool = True) -> _Setting:
        table = self.table.game.table(self.table.ruleset, **{**self.options, **changes})
        games = self.aside_games if aside else self.games
        return self.by_options.setdefault(
            table.options, _Setting(table, self.lineups, self.names, games, aside)
        )

    def _plan_skill(self) -> None:
        game, analysis = self.table.game, analysis_for(self.table)
        levels = {"random": dict.fromkeys(game.roles, "random"), "scripted": dict(analysis.scripted)}
        members = panel_names(game, self.table.ruleset)
        trained = DEFAULT_BOT if members == panel_names(game) else members[0]
        if members:
            levels["trained"] = dict.fromkeys(game.roles, trained)
        for level, bots in levels.items():
            others = {
                role: bot for role, bot in bots.items() if bot != self.names[role].replace(PANEL, trained)
            }
            if bots:
                whole = _Setting(self.table, [Lineup(game, **bots)], bots, self.aside_games)
                self.tables[level] = whole if others else self.focus
            for role in (role for role in others if role in analysis.roles_dealt()):
                lineups = [lineup.with_guest(role, bots[role]) for lineup in self.lineups]
                self.guests[role, bots[role]] = _Setting(self.table, lineups, self.names, self.aside_games)
        if self.focus not in self.tables.values():
            self.tables[OWN_BOTS] = self.focus

    def _matches(self, setting: _Setting) -> list[Match]:
        return _matches(setting, self.seed, self.own_metrics, self.full and setting is self.focus, self.full)


def play_table(
    table: Table,
    lineups: Sequence[Lineup],
    games: int,
    seed: int,
    metrics: Sequence[Metric],
    executor: Executor | None,
    progress: Callable[[int], None] | None,
) -> MatchResult:
    """One table in detail, with no others to compare it with."""
    setting = _Setting(table, lineups, dict.fromkeys(table.game.roles, PANEL), games, aside=False)
    return _result(
        setting, list(play_matches(_matches(setting, seed, metrics, True, False), executor, progress))
    )


def in_detail(played: Played) -> MatchResult:
    """One chunk's figures, which still know each game's part in them. It must have been watched."""
    table = played.games.table
    measured = _measure([0] * len(table.game.roles), (), True, False, played)
    return MatchResult(table, {}, [len(played.games)], measured["sums"], measured["metrics"], {}, [], "")


def _matches(setting: _Setting, seed: int, own: Sequence[Metric], detailed: bool, rows: bool) -> list[Match]:
    """Each lineup plays its own stretch of the deals, so that the runs are independent."""
    watcher = analysis_for(setting.table).watcher if detailed else None
    sizes, matches = shared_out(setting.games, len(setting.lineups)), []
    for lineup, games, first in zip(setting.lineups, sizes, accumulate([0, *sizes]), strict=False):
        places = [lineup.index(role) for role in lineup.game.roles]
        measure = partial(_measure, places, own, detailed, rows and not setting.aside)
        matches.append(Match(setting.table, lineup, games, seed, measure, True, first, watcher, setting.aside))
    return matches


def _measure(
    first_bots: Sequence[int], own: Sequence[Metric], detailed: bool, with_rows: bool, played: Played
) -> dict[str, Any]:
    analysis = analysis_for(played.games.table)
    sums = analysis.outcomes(played) | analysis.common_outcomes(played, first_bots)
    metrics = {name: each.tally(each.column(played)) for name, each in metrics_of(analysis.table, own).items()}
    return {
        "sums": Sums(sums | (analysis.details(played, *played.watched) if detailed else {})),
        "metrics": Sums(metrics),
        **missed(played),
        **(analysis.rows(played) if with_rows else {}),
    }


def _result(setting: _Setting, runs: Sequence[Measured]) -> MatchResult:
    columns = [name for name in runs[0].columns if name not in ("number", "sums", "metrics", MISSED)]
    failures, table = [failure for run in runs for failure in run.failures], setting.table
    where = f"at {seats(table.players)}, with {option_text(table)}"
    check_few_failed(sum(map(games_failed, runs)), setting.games, where, failures)
    return MatchResult(
        setting.table,
        setting.bots,
        [len(run["number"]) for run in runs],
        Sums.over_runs([run["sums"] for run in runs]),
        Sums.over_runs([run["metrics"] for run in runs]),
        {name: np.concatenate([run[name] for run in runs]) for name in columns},
        failures,
        max(run.refusal for run in runs),
    )
