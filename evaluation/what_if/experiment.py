"""What a what-if's arms share. Repeat k has the same member, deals and training seed in each."""

import json
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import BotSource
from commonground.agents.neural import RulesetWarning
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.game import Table
from commonground.evaluation.core.budgets import Budget
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Metric, described
from commonground.evaluation.core.panels import Bots, shared_out
from commonground.evaluation.lab.arms import Arm, Run, adapted
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.members import members_for
from commonground.evaluation.lab.running import Lab, settings_of
from commonground.evaluation.report.failures import check_few_failed, save_failures
from commonground.evaluation.what_if.results import Basis, Values
from commonground.evaluation.what_if.text import changes_in_words
from commonground.evaluation.what_if.values import differences, varied

MAX_GAMES = 200_000
MAX_REPEATS = 100
MAX_DECISIONS = 10**10
TRIAL, SEARCH = "trial", "search"  # Stages. One of the search is a single repeat.
Seating = Callable[[BotSource, int, int], Lineup]  # Takes a member, its decisions of adapting, and a seed.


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
        lab.failed_games, trials = cache.state.failed_games, len(self.finished(SEARCH))
        played = self.games * (len(cache.state.results) - trials) + -(-self.games // self.repeats) * trials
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
        return 1 if stage == SEARCH else self.repeats

    @contextmanager
    def working(self, repeats: int) -> Iterator[None]:
        """Progress is counted in repeats, of which there are so many in all."""
        members = self.members
        if members.sources:
            self.lab.begin(self._question | self._settings(), members.names, members.sources)
        lineups = [Lineup(self.table.game, member) for member in members.sources[:1]]
        with (
            warnings.catch_warnings(action="ignore", category=RulesetWarning),  # Other rules are the point.
            self.lab.working(
                lineups, repeats, None if self.decisions else repeats * self.games // self.repeats
            ),
        ):
            yield

    def arm(
        self,
        key: str,
        table: Table,
        decisions: int,
        stage: str = TRIAL,
        seating: Seating | None = None,
        **rest: Any,
    ) -> Arm:
        """Every seat adapts, unless `seating` says otherwise. Each stage has its own deals and seeds."""
        sources, runs = self.members.sources, []
        # One bot's fine-tunes differ as members would.
        members = self.repeats if len(sources) == 1 and decisions else len(sources)
        for repeat, games in enumerate(shared_out(self.games, self.repeats)[: self.repeats_in(stage)]):
            bot, seed = sources[repeat % len(sources)], derived_seed(self.seed, stage, repeat)
            seated = partial(
                seating or partial(_in_every_seat, table), bot, decisions, derived_seed(seed, "fine-tune")
            )
            bots = seated if decisions or seating else seated()
            runs.append(Run(bots, derived_seed(seed, "deals"), games, member=repeat % members))
        changes = changes_in_words(differences(self.table, table))
        where = f"after changing {changes}" if changes else "at the starting table"
        metrics = rest.pop("metrics", metrics_of(table, self.own_metrics))
        return Arm(
            key, table, runs, metrics, where, stored=self.members.repeatable and not self.own_metrics, **rest
        )

    def run(self, arms: Sequence[Arm]) -> Iterator[Figures]:
        return self.lab.run(arms, self.repeats / self.games)

    def finished(self, stage: str) -> list[Values]:
        """The values of its stored cells, in the order in which they were played."""
        return [values for own, values in map(json.loads, self.lab.cache.state.results) if own == stage]

    def cells(self, cells: Sequence[Mapping[str, Any]], stage: str = TRIAL) -> list[dict[str, Estimate]]:
        """The metrics with each cell's values set. Only new cells are played, and each is stored at once."""
        lab, state = self.lab, self.lab.cache.state
        keys = [json.dumps([stage, values], sort_keys=True) for values in cells]
        new = {key: values for key, values in zip(keys, cells, strict=True) if key not in lab.cache}
        if not self.members.sources:
            self.unfinished, new = self.unfinished + len(new), {}
        lab.advance((len(cells) - len(new)) * self.repeats_in(stage))
        arms = [self.arm(key, varied(self.table, values), self.decisions, stage) for key, values in new.items()]
        for key, figures in zip(new, self.run(arms), strict=True):
            state.failed_games = lab.failed_games
            if models := conditions_of(self.members.sources):
                unheld = sorted({*models["without_schema"], *state.models.get("without_schema", ())})
                state.models = models | {"without_schema": unheld}
            lab.cache.put(key, figures.estimates())
        # A metric that is newer than a stored cell has no figure there.
        unmeasured = dict.fromkeys(described(self.table, metrics_of(self.table, self.own_metrics)), Estimate())
        return [
            unmeasured | (lab.cache.get(key, dict[str, Estimate]) if key in lab.cache else {}) for key in keys
        ]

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


def _in_every_seat(table: Table, bot: BotSource, decisions: int, seed: int) -> Lineup:
    return Lineup(table.game, adapted(table, bot, decisions, seed))
