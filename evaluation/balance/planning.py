"""`balance`: an arm for each table size and, for a full report, smaller ones with other options and bots."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from commonground.agents.bot import Bot
from commonground.agents.lineup import Lineup
from commonground.agents.loading import panel_names
from commonground.agents.match import check_game_count
from commonground.agents.neural import NeuralBot, RulesetWarning
from commonground.envs.core.chance import bots_seed, derived_seed
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.balance.game_rows import columns_of
from commonground.evaluation.balance.provenance import Basis
from commonground.evaluation.balance.report import Balance, balance_report
from commonground.evaluation.balance.skill import of_a_guest
from commonground.evaluation.balance.topics import topics_of
from commonground.evaluation.core.budgets import BALANCE_DECISIONS
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import Metric
from commonground.evaluation.core.panels import PANEL, Bots, is_repeatable, label_of, members_of, weights_hash
from commonground.evaluation.lab.adapting import A_GAME, MAX_DECISIONS, Trainees, adapt
from commonground.evaluation.lab.arms import Arm, in_turn
from commonground.evaluation.lab.groups import across, group_of
from commonground.evaluation.lab.running import Lab, Progress
from commonground.evaluation.lab.topics import Survey, Topic, Variation, details_of
from commonground.evaluation.report.english import option_text, seats
from commonground.evaluation.report.failures import save_failures

_VARIATION_SHARE, _FEWEST_IN_A_VARIATION, _MOST_IN_A_VARIATION = 10, 400, 2000


def measure_balance(
    game: str | Game,
    bots: Bots | Lineup | Sequence[Lineup] = PANEL,
    games: int = 2000,
    seed: int | None = None,
    out: PathLike | None = None,
    *,
    ruleset: RulesetSource = None,
    metrics: Sequence[Metric] = (),
    topics: Sequence[Topic] = (),
    decisions: int | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Balance:
    """Judge a game's balance, and return what `commonground balance --json` prints.

    Args:
        game: Its name.
        bots: A panel (a list of bots, each of which fills every seat in its share of the games), one bot, or
            a `Lineup` that mixes bots by role. By default, the game's own panel.
        games: At each table size, or at `players` seats if that option is given.
        seed: Makes the result repeatable.
        out: A folder for the full report, whose findings and sections are then returned too.
        ruleset: A TOML file or a mapping of the rule values that differ.
        metrics: Your own, which are measured beside the game's.
        topics: Your own sections of the full report, with their metrics and checks.
        decisions: For which each bot first adapts. By default, our own panel adapts to another box or group.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the work done and its total.
        **options: The game's options.
    """
    check_game_count(games)
    table, is_full = find_game(game).table(ruleset, **options), out is not None
    lab = Lab("balance", table, out, overwrite, workers, scheduler, progress)
    seed, lineups = lab.seed(seed), _lineups(lab, bots)[:games]
    members = [lineup.by_role(lineup.load(bots_seed(seed))) for lineup in lineups]
    names = {
        role: label_of(table, list(dict.fromkeys(bot.name for each in members for bot in each[role])))
        for role in table.game.roles
    }
    loaded = [bot for each in members for own in each.values() for bot in own]
    stored = all(map(is_repeatable, loaded)) and not (metrics or topics)
    decisions = _checked_decisions(lab, members, decisions)
    every_topic = [each for each in topics_of(table, topics) if is_full or each.summarise]
    plan = _Plan(table, options, lineups, int(games), seed, metrics, every_topic, is_full, stored)
    counts = table.game.seat_counts
    sizes = [
        plan.arm(Variation({"players": each}), True)
        for each in ([table.players] if "players" in options else counts)
    ]
    every_size = [plan.arm(Variation({"players": each})) for each in counts if is_full]
    varied = {
        topic: {label: plan.arm(each) for label, each in topic.vary(table, names).items()}
        for topic in every_topic
        if is_full and topic.vary
    }
    arms, total = list(plan.arms.values()), sum(arm.games for arm in plan.arms.values())
    basis = Basis(members, plan.games, plan.variation_games, seed, decisions)
    settings = {
        "games": plan.games,
        "decisions": decisions or None,
        "seed": seed,
        "bots": names,
        "weights": weights_hash(loaded),
        "arms": [*plan.arms],
    }
    lab.begin(settings, basis.panel, loaded)
    lab.cost_a_game = A_GAME
    with (
        warnings.catch_warnings(action="ignore" if decisions else None, category=RulesetWarning),
        lab.working(
            [lineups[0], *plan.others], A_GAME * total + decisions * len(lineups), None if decisions else total
        ),
    ):
        played = plan.with_adapted_bots(lab, [arm.table for arm in sizes], decisions) if decisions else arms
        figures = dict(zip(arms, lab.run(played), strict=True))
    survey = Survey(
        figures[plan.arm(Variation())],
        [figures[arm] for arm in sizes],
        names,
        [figures[arm] for arm in every_size],
        {topic: {label: figures[arm] for label, arm in own.items()} for topic, own in varied.items()},
    )
    failures = save_failures(lab.first_failures, lab.cache.output)
    for failure in failures[:1]:
        problem = f"'{failure.bot}' {failure.reason}. See {failure.replay}"
        warnings.warn(f"{lab.failed_games:,} games are left out. In the first, {problem}", stacklevel=2)
    return lab.publish(balance_report(survey, every_topic, basis, lab.failed_games, failures))


def _checked_decisions(lab: Lab, members: Sequence[Mapping[str, Sequence[Bot]]], given: int | None) -> int:
    table, bots = lab.table, [{bot.name: bot for own in each.values() for bot in own} for each in members]
    is_ours = [name for own in bots for name in own] == panel_names(table.game)
    is_new = table.ruleset.fingerprint != table.ruleset.default().fingerprint or group_of(table) != group_of(
        table.game.table()
    )
    usual = BALANCE_DECISIONS * (is_ours and is_new)
    decisions = checked_count("decisions", lab.cache.setting("decisions", given, usual) or 0, 0, MAX_DECISIONS)
    if decisions and not all(len(own) == 1 and isinstance(next(iter(own.values())), NeuralBot) for own in bots):
        raise InputError("Only one trained bot in every seat can adapt. Leave out --decisions.")
    return decisions


def _lineups(lab: Lab, bots: Any) -> list[Lineup]:
    game, lineups = lab.table.game, []
    for member in [bots] if isinstance(bots, Lineup) else members_of(game, bots):
        lineup = member if isinstance(member, Lineup) else Lineup(game, member)
        if lineup.game.name != game.name:
            raise InputError(f"The lineup is for {lineup.game.name}, not for {game.name}.")
        sources: dict[str, Any] = lineup.by_role(list(map(lab.cache.as_it_began, lineup.sources)))
        lineups.append(Lineup(game, **sources))
    return lineups


@dataclass
class _Plan:
    """Makes each arm once, however many topics ask for it."""

    table: Table
    options: Mapping[str, Any]
    lineups: Sequence[Lineup]
    games: int
    seed: int
    metrics: Sequence[Metric]
    topics: Sequence[Topic]
    keeps_rows: bool
    stored: bool
    arms: dict[str, Arm] = field(default_factory=dict)
    asked: list[tuple[Variation, bool]] = field(default_factory=list)
    others: list[Lineup] = field(default_factory=list)  # Whole tables of other bots.

    @property
    def variation_games(self) -> int:
        fewest = _FEWEST_IN_A_VARIATION * min(2, len(self.lineups))
        return min(self.games, max(fewest, min(self.games // _VARIATION_SHARE, _MOST_IN_A_VARIATION)))

    def with_adapted_bots(self, lab: Lab, tables: Sequence[Table], decisions: int) -> list[Arm]:
        """Its arms again, once each member has learned those tables."""
        bots, settings = [lineup.load(0)[0] for lineup in self.lineups], across([self.table, *tables])
        if "players" in settings.get("varying", ()):  # Options that follow the table's size vary with it.
            settings["varying"] += [
                name for name, own in self.table.options if any(dict(at.options)[name] != own for at in tables)
            ]
        seeds = [derived_seed(self.seed, "fine-tune", member) for member in range(len(bots))]
        trainees = Trainees("the panel", self.table, bots, seeds, lambda now: (), [settings] * len(bots))
        (adapted,) = adapt(lab, [trainees], decisions, in_halves=False)
        again = replace(self, lineups=[Lineup(self.table.game, bot) for bot in adapted.bots], arms={}, asked=[])
        return list(dict.fromkeys(again.arm(*each) for each in self.asked))

    def arm(self, variation: Variation, is_asked_for: bool = False) -> Arm:
        self.asked.append((variation, is_asked_for))
        game = self.table.game
        table = game.table(self.table.ruleset, **{**self.options, **variation.options})
        where = f"at {seats(table.players)}, with {option_text(table)}"
        if (key := f"{where}; {variation.bots or variation.guest}") in self.arms:
            return self.arms[key]
        is_focus = table.options == self.table.options and not (variation.bots or variation.guest)
        details = details_of(table, [each for each in self.topics if is_focus or each.summarise])
        lineups = self.lineups
        if variation.bots:
            self.others += (lineups := [Lineup(game, **variation.bots)])
        elif variation.guest:
            lineups = [lineup.with_guest(*variation.guest) for lineup in lineups]
            details = of_a_guest(lineups[0].index(variation.guest[0]), variation.guest[0])
        self.arms[key] = Arm(
            key,
            table,
            in_turn(lineups, self.games if is_asked_for else self.variation_games, self.seed),
            metrics_of(table, self.metrics),
            where,
            details,
            rows=columns_of if is_asked_for and self.keeps_rows else None,
            optional=not is_asked_for,
            stored=self.stored,
        )
        return self.arms[key]
