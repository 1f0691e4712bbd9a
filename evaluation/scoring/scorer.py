"""Plays scenarios in the lab, so that every verb treats bots, failures, workers and folders alike."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, ClassVar, TypeVar

from commonground.agents.bot import Bot, ByRole
from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import LanguageBot, conditions_of
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import Failure
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import bots_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Table
from commonground.evaluation.core.panels import Bots, is_repeatable, members_of, weights_hash
from commonground.evaluation.lab.arms import Arm
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.running import Lab, Progress
from commonground.evaluation.report import Document
from commonground.evaluation.report.failures import SavedFailure, save_failures
from commonground.evaluation.report.models import models_told
from commonground.evaluation.scoring.opponents import Opponents
from commonground.evaluation.scoring.scenarios import Player, Scenario

_MOST_AT_ONCE = 32  # Scenarios that wait for language models.
Value = TypeVar("Value")


class Scorecard(Document):
    """What every result of the scorer says of its run."""

    FATE: ClassVar[str] = "it loses"  # Of the games that a bot fails in.

    format: str
    version: int = 1
    game: str
    failed_games: int  # Those too in which a move had to be made for a language model.
    failures: list[SavedFailure]
    models: dict[str, Any]  # How the language models were asked, and at which servers, if any played.

    def cautions(self) -> list[str]:
        failed = f"A bot failed in {self.failed_games:,} of the games, which {self.FATE}."
        return [failed] * bool(self.failed_games) + models_told(self.models)


class Scorer(Lab):
    """One verb's scoring: `enter` the bots, `play` their scenarios, and `publish` a `Scorecard`."""

    def __init__(
        self,
        verb: str,
        table: Table,
        out: PathLike | None,
        overwrite: bool,
        workers: int | None,
        scheduler: str | None,
        progress: Progress | None,
        executor: Executor | None = None,
    ) -> None:
        if executor is not None and (workers, scheduler) != (None, None):
            raise InputError("Give an executor, or workers or a scheduler, but not both.")
        super().__init__(verb, table, out, overwrite, workers, scheduler, progress)
        self.failures: list[Failure] = []
        self._given = executor
        self._entered: list[tuple[Player, Bot]] = []
        self._unknown = False  # Whether a bot might play otherwise when the run goes on.

    def enter(self, bots: Bots, seed: int, frozen: Opponents | None = None) -> list[Player]:
        """The members of a panel, or one bot. The names of a frozen set come first."""
        players = []
        for given in members_of(self.table.game, bots):
            source = frozen.bot(given) if frozen else given
            bot = load_bot(self.table.game, source, bots_seed(seed))
            if not isinstance(given, str | os.PathLike) and (self.workers, self.scheduler) == (None, None):
                self.workers = 1  # An object may hold state, or a connection, that must not be copied.
            self._unknown |= source is given and not is_repeatable(bot)
            # A file is read once: a run may rewrite it meanwhile, and a distant worker may not have it.
            seated = bot if isinstance(bot, NeuralBot | ByRole | LanguageBot) else source
            players.append(Player(bot.name, seated, f"bot {len(self._entered)}"))
            self._entered.append((players[-1], bot))
        return players

    def play(self, scenarios: Iterable[Scenario], **settings: Any) -> dict[Scenario, Figures]:
        """`settings` are those that must stay the same for a stopped run to go on."""
        asked, distinct = list(scenarios), dict[str, Scenario]()
        for each in asked:
            distinct.setdefault(each.key, each)
        waiting = [(each, each.pilot) for each in distinct.values() if each.pilot]
        first = {pilot.scenario.key: pilot.scenario for _, pilot in waiting}
        first |= {key: each for key, each in distinct.items() if not each.pilot}
        games = sum(each.games for each in first.values()) + sum(each.games for each, _ in waiting)
        others = (player.source for each in asked for own in each.players.values() for player in own)
        with self._working(settings, others, games, games):
            played, revised = dict[str, Figures](), dict[str, Scenario]()
            for key, figures in self._figures(first):
                revised |= {
                    each.key: pilot.revise(each, figures)
                    for each, pilot in waiting
                    if pilot.scenario.key == key
                }
                if key in distinct:  # The evidence of the others is let go.
                    played[key] = figures
            self.advance(sum(each.games for each in revised.values() if each.key in played))
            played |= self._figures({each.key: each for each in revised.values() if each.key not in played})
        return {each: played[revised.get(each.key, each).key] for each in asked}

    def work(self, jobs: Mapping[str, Callable[[], Value]], kind: type[Value], **settings: Any) -> list[Value]:
        """For jobs that train before they score."""
        with self._working(settings, (), len(jobs), None):
            return list(self.counting(self.do(jobs, kind, jobs if self._unknown else ()), 1))

    def record(self) -> dict[str, Any]:
        """The fields of a `Scorecard`. It saves the first failures, so call it once."""
        return {
            "game": self.table.game.name,
            "failed_games": self.failed_games,
            "failures": save_failures(self.failures, self.cache.output),
            "models": conditions_of(bot for _, bot in self._entered),
        }

    def note_failures(self, arm: Arm, figures: Figures) -> None:
        """The scores count them as lost, so there may be any number."""
        self.failed_games += figures.failed_games
        self.failures += figures.failures

    def _figures(self, scenarios: Mapping[str, Scenario]) -> Iterator[tuple[str, Figures]]:
        arms = [each.arm(stored=not self._unknown) for each in scenarios.values()]
        return zip(scenarios, self.run(arms), strict=True)

    @contextmanager
    def _working(
        self, settings: Mapping[str, Any], others: Iterable[BotSource], total: int, games: int | None
    ) -> Iterator[None]:
        bots = [bot for _, bot in self._entered]
        names = [bot.name for bot in bots]
        if not self._unknown:
            self.begin({**settings, "bots": names, "weights": weights_hash(bots)}, names, ())
        # One bot of each kind is enough to compile every kernel before the workers start.
        kinds = {type(source): source for source in reversed(list(others))}
        sources = [*(player.source for player, _ in self._entered), *kinds.values()]
        lineups = [Lineup(self.table.game, each) for each in sources]
        if self._given is not None:
            self.workers = 1
        with self.working(lineups, total, games), ExitStack() as stack:
            if self._given is not None:
                self.executor = self._given
            elif games is not None and (threads := _side_by_side(bots)) > 1:
                self.executor = ThreadPoolExecutor(threads)
                stack.callback(self.executor.shutdown, wait=False, cancel_futures=True)
            yield


def _side_by_side(bots: Sequence[Bot]) -> int:
    """Scenarios that wait for models overlap, to keep the calls in flight. Users' bots may not be shared."""
    calls = [bot.calls for bot in bots if isinstance(bot, LanguageBot) and not bot.calls.dry_run]
    shareable = all(isinstance(bot, LanguageBot) or is_repeatable(bot) for bot in bots)
    return _MOST_AT_ONCE if shareable and any(each.concurrency > 1 for each in calls) else 1
