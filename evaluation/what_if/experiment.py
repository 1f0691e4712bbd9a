"""What a what-if's arms share. Repeat k has the same member, deals and training seed in each."""

import json
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import BotSource
from commonground.agents.neural import RulesetWarning
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.game import Table
from commonground.evaluation.core.budgets import MAX_REPEATS, Budget
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Metric, described
from commonground.evaluation.core.panels import Bots, shared_out
from commonground.evaluation.lab.adapting import A_GAME, ALONE, MAX_DECISIONS, Trainees, adapt
from commonground.evaluation.lab.arms import Arm, Run
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.members import members_for
from commonground.evaluation.lab.running import Lab, settings_of
from commonground.evaluation.report.failures import check_few_failed, save_failures
from commonground.evaluation.what_if.results import Basis, Values
from commonground.evaluation.what_if.text import changes_in_words
from commonground.evaluation.what_if.values import differences, varied

MAX_GAMES = 200_000
TRIAL, SEARCH, SCREENING = "trial", "search", "screening"  # Stages. The last two have a single repeat,
_MOVING = "still moving"  # and this one holds, for a cell of another, the names of such figures.
_CELLS_AT_ONCE, _CELLS_ON_A_CLUSTER = 4, 64  # Their bots are kept until all of them are measured.
Seating = Callable[[BotSource, BotSource], Lineup]  # Takes a member, and the same as it has adapted.


class Experiment:
    """Begins a run in the lab's folder, or goes on with the one that has the same settings and `question`."""

    def __init__(
        self,
        lab: Lab,
        bots: Bots,
        games: int | None,
        decisions: int | None,
        repeats: int | None,
        seed: int | None,
        usual: Budget,
        own_metrics: Sequence[Metric] = (),
        **question: Any,
    ) -> None:
        self.lab, self.table, self.own_metrics, cache = lab, lab.table, own_metrics, lab.cache
        cache.check({key: value for key, value in settings_of(lab.table).items() if key != "options"})
        self.members = members = members_for(lab.table, bots, cache)
        # Unless it is given, the training may go on until the figures settle.
        self.most = (
            cache.state.settings.get("most") if cache.state.settings else usual.most * (decisions is None)
        )
        # Nor is the number of fine-tunes fixed, unless it or that of their games is given.
        self.may_repeat = (
            cache.state.settings.get("may_repeat")
            if cache.state.settings
            else repeats is None and games is None
        )
        decisions = cache.setting("decisions", decisions, 0 if members.untrained else usual.decisions)
        self.decisions = checked_count("decisions", decisions, 0, MAX_DECISIONS)
        if self.decisions and members.untrained:
            name = members.untrained[0]
            raise InputError(f"'{name}' is not one trained bot, so it cannot adapt. Leave out --decisions.")
        repeats = checked_count("repeats", cache.setting("repeats", repeats, usual.repeats), 2, MAX_REPEATS)
        self.repeats = repeats + -repeats % len(members.names)  # Every member gets as many as any other.
        self.games = checked_count("games", cache.setting("games", games, usual.games), self.repeats, MAX_GAMES)
        self.seed = lab.seed(seed)
        self.unfinished = 0  # Cells that were never played, and whose bots are gone.
        self._question = question | ({"metrics": [each.name for each in own_metrics]} if own_metrics else {})
        cache.check(self._question | self._settings())
        if not (members.sources or cache.state.results):
            raise InputError(
                f"{cache.path} has nothing finished, and its bots are gone. --overwrite starts again."
            )
        lab.failed_games, lab.cost_a_game = cache.state.failed_games, A_GAME
        stages = [json.loads(key)[0] for key in cache.state.results]
        played = sum(
            -(-self.games * self.repeats_in(each) // self.repeats) for each in stages if each != _MOVING
        )
        check_few_failed(lab.failed_games, played, f"in {cache.path}")

    def _settings(self) -> dict[str, Any]:
        """All that decides the figures, as JSON."""
        sizes = {"games": self.games, "decisions": self.decisions, "repeats": self.repeats, "seed": self.seed}
        return {**settings_of(self.table), "weights": self.members.weights, "bots": self.members.label, **sizes}

    @property
    def stages(self) -> dict[str, int]:
        """The decisions of adapting in each."""
        return {"frozen": 0} | ({"adapted": self.decisions} if self.decisions else {})

    def repeats_in(self, stage: str) -> int:
        return 1 if stage in (SEARCH, SCREENING) else self.repeats

    def cost(self, decisions: int, stage: str = TRIAL, alone: bool = False) -> float:
        """Of one arm, which is played twice if its bots adapt."""
        games = self.games / self.repeats * (1 + bool(decisions))
        return self.repeats_in(stage) * (decisions * (ALONE if alone else 1) + games * A_GAME)

    @contextmanager
    def working(self, cost: float) -> Iterator[None]:
        members = self.members
        if members.sources:
            growth = {"most": self.most or None, "may_repeat": (self.most and self.may_repeat) or None}
            self.lab.begin(self._question | self._settings() | growth, members.names, members.sources)
        lineups = [Lineup(self.table.game, member) for member in members.sources[:1]]
        with (
            warnings.catch_warnings(action="ignore", category=RulesetWarning),  # Other rules are the point.
            self.lab.working(lineups, cost, None if self.decisions else round(cost / A_GAME)),
        ):
            yield

    def trainees(
        self,
        key: str,
        table: Table,
        decisions: int,
        stage: str = TRIAL,
        seating: Seating | None = None,
        metrics: Sequence[Metric] | None = None,
        paired: bool = False,
        first: int = 0,
    ) -> Trainees:
        """One arm. A bot takes every seat, but for `seating`. Each stage has its own deals and seeds.

        `first` is the number of its first repeat.
        """
        sources, sizes = self.members.sources, shared_out(self.games, self.repeats)[: self.repeats_in(stage)]
        # One bot's fine-tunes differ as members would.
        members = self.repeats if len(sources) == 1 and decisions else len(sources)
        starts = [sources[repeat % len(sources)] for repeat in range(len(sizes))]
        seeds = [derived_seed(self.seed, stage, first + repeat) for repeat in range(len(sizes))]
        changes = changes_in_words(differences(self.table, table))
        where = f"after changing {changes}" if changes else "at the starting table"

        def arms(bots: Sequence[BotSource]) -> list[Arm]:
            lineups = map(seating, starts, bots) if seating else (Lineup(table.game, bot) for bot in bots)
            runs = [
                Run(lineup, derived_seed(seeds[repeat], "deals"), sizes[repeat], member=repeat % members)
                for repeat, lineup in enumerate(lineups)
            ]
            stored = self.members.repeatable and not self.own_metrics
            own = metrics or metrics_of(table, self.own_metrics)
            return [Arm(key, table, runs, own, where, paired=paired, stored=stored)]

        return Trainees(key, table, starts, [derived_seed(seed, "fine-tune") for seed in seeds], arms)

    def finished(self, stage: str) -> list[Values]:
        """The values of its stored cells, in the order in which they were played."""
        return [values for own, values in map(json.loads, self.lab.cache.state.results) if own == stage]

    def cells(
        self, cells: Sequence[Mapping[str, Any]], stage: str = TRIAL, tables: Sequence[Table] = ()
    ) -> list[dict[str, Estimate]]:
        """The metrics with each cell's values set, or at its table. Only new cells are played."""
        lab, state, decisions = self.lab, self.lab.cache.state, self.decisions * (stage != SCREENING)
        keys = [_key(stage, values) for values in cells]
        new = {key: place for place, key in enumerate(keys) if key not in lab.cache}
        if not self.members.sources:
            self.unfinished, new = self.unfinished + len(new), {}
        lab.advance((len(cells) - len(new)) * self.cost(decisions, stage))
        trainees = [
            self.trainees(key, tables[place] if tables else varied(self.table, cells[place]), decisions, stage)
            for key, place in new.items()
        ]
        for key, figures in zip(new, self._measured(trainees, decisions), strict=True):
            state.failed_games = lab.failed_games
            if models := conditions_of(self.members.sources):
                faults = ("without_schema", "shortened")
                state.models = models | {
                    key: sorted({*models[key], *state.models.get(key, ())}) for key in faults
                }
            if moving := [name for name in figures.listed if (drift := figures.drift(name)) and drift.sign]:
                lab.cache.put(_key(_MOVING, [stage, cells[new[key]]]), moving)
            lab.cache.put(key, figures.estimates())
        # A metric that is newer than a stored cell has no figure there.
        unmeasured = dict.fromkeys(described(self.table, metrics_of(self.table, self.own_metrics)), Estimate())
        return [
            unmeasured | (lab.cache.get(key, dict[str, Estimate]) if key in lab.cache else {}) for key in keys
        ]

    def moving(self, values: Mapping[str, Any], stage: str = TRIAL) -> list[str]:
        """The names of a cell's figures that had not settled."""
        return list(self.lab.cache.state.results.get(_key(_MOVING, [stage, values]), ()))

    def _measured(self, trainees: Sequence[Trainees], decisions: int) -> Iterator[Figures]:
        if not decisions:
            yield from self.lab.run([arm for each in trainees for arm in each.arms(each.bots)])
            return
        at_once = _CELLS_ON_A_CLUSTER if self.lab.scheduler else _CELLS_AT_ONCE
        for first in range(0, len(trainees), at_once):
            yield from (
                each.figures[0] for each in adapt(self.lab, trainees[first : first + at_once], decisions)
            )
            self.lab.cache.clear_unfinished()

    def basis(self) -> Basis:
        """The first games that a bot failed in are saved with the report."""
        return Basis(
            **self._settings(),
            panel=self.members.names,
            changed_rules=self.table.ruleset.changes(),
            bots_trained_on=self.members.trained_on,
            unfinished=self.unfinished,
            models=self.lab.cache.state.models or conditions_of(self.members.sources),
            failed_games=self.lab.failed_games,
            failures=save_failures(self.lab.first_failures, self.lab.cache.output),
        )


def _key(stage: str, values: Any) -> str:
    return json.dumps([stage, values], sort_keys=True)
