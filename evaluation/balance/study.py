"""Which matches a balance report needs, and their results."""

from collections.abc import Callable, Mapping
from typing import Any

from commonground.agents.bot import Bot
from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, BotSource, bot_names
from commonground.agents.match import Failure, check_game_count
from commonground.envs.core.game import Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.playing import Match, play_matches
from commonground.evaluation.workers import worker_pool

OWN_BOTS = "this report's"
_ASIDE_SHARE, _FEWEST_ASIDE, _MOST_ASIDE = 10, 400, 2000


class Study:
    """`games` games at each table size, or at the one that `options` names.

    In `full`, one of those sizes is analysed in detail, and smaller matches vary the options and the bots.
    """

    def __init__(
        self,
        lineup: Lineup,
        games: int,
        seed: int,
        ruleset: RulesetSource,
        options: Mapping[str, Any],
        full: bool,
    ) -> None:
        check_game_count(games)
        game = lineup.game
        self.lineup, self.games, self.seed, self._options = lineup, int(games), seed, dict(options)
        self.table = game.table(ruleset, **options)
        self.analysis = analysis_for(self.table)
        self.bots: dict[str, list[Bot]] = self._by_role(lineup.load(seed))
        self.aside_games = min(self.games, max(_FEWEST_ASIDE, min(self.games // _ASIDE_SHARE, _MOST_ASIDE)))

        counts = [self.table.players] if "players" in options else game.seat_counts
        self.sizes = [Match(self._table(players=count), lineup, self.games, with_rows=full) for count in counts]
        self._by_options = {match.table.options: match for match in self.sizes}
        self.focus = self.at()
        self.focus.in_detail = full
        # By level of skill: whole tables, and one guest of a role among this report's bots.
        self.tables: dict[str, Match] = {}
        self.guests: dict[tuple[str, str], Match] = {}
        if full:
            for changes in [{"players": count} for count in game.seat_counts] + self.analysis.variations():
                table = self._table(**changes)
                self._by_options.setdefault(table.options, Match(table, lineup, self.aside_games, aside=True))
            self._plan_skill()

    @property
    def matches(self) -> list[Match]:
        everything = [*self._by_options.values(), *self.tables.values(), *self.guests.values()]
        return list(dict.fromkeys(everything))

    @property
    def total_games(self) -> int:
        return sum(match.wanted for match in self.matches)

    @property
    def failed(self) -> int:
        return sum(match.failed for match in self.matches)

    @property
    def failures(self) -> list[Failure]:
        return [failure for match in self.matches for failure in match.failures]

    def play(self, workers: int | None, scheduler: str | None, progress: Callable[[int], None]) -> None:
        lineups = [self.lineup, *(match.lineup for match in self.tables.values() if match is not self.focus)]
        with worker_pool(
            self.table, lineups, games=self.total_games, workers=workers, scheduler=scheduler
        ) as executor:
            play_matches(self.matches, self.seed, executor, progress)

    def at(self, **changes: Any) -> Match:
        """The match of this report's bots with these options changed."""
        return self._by_options[self._table(**changes).options]

    def bot_names(self) -> dict[str, str]:
        return {role: ", ".join(bot.name for bot in bots) for role, bots in self.bots.items()}

    def _table(self, **changes: Any) -> Table:
        return self.table.game.table(self.table.ruleset, **(self._options | changes))

    def _by_role(self, things: list[Any]) -> dict[str, list[Any]]:
        roles = self.table.game.roles
        ends = [*map(self.lineup.index, roles), len(things)]
        return {role: things[ends[index] : ends[index + 1]] for index, role in enumerate(roles)}

    def _plan_skill(self) -> None:
        game, names = self.table.game, self.bot_names()
        own: dict[str, list[BotSource]] = self._by_role(self.lineup.sources)
        levels = {"random": dict.fromkeys(game.roles, "random"), "scripted": dict(self.analysis.scripted)}
        if DEFAULT_BOT in bot_names(game):
            levels["trained"] = dict.fromkeys(game.roles, DEFAULT_BOT)

        def match(bots: Mapping[str, Any]) -> Match:
            return Match(self.table, Lineup(game, **bots), self.aside_games, aside=True)

        for level, bots in levels.items():
            if bots:
                self.tables[level] = self.focus if bots == names else match(bots)
            for role, bot in bots.items():
                if bot != names[role] and role in self.analysis.roles_dealt():
                    self.guests[role, bot] = match(own | {role: [bot, *own[role]]})
        if self.focus not in self.tables.values():
            self.tables[OWN_BOTS] = self.focus
