"""`restrict`: what it costs one seat to do without an asset, an action or its vote."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import Played
from commonground.agents.neural import NeuralBot
from commonground.agents.outsider import OutsiderBot
from commonground.agents.restricted import RestrictedBot, forbidden_actions
from commonground.agents.scripted import RandomBot
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import PathLike, plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.core import budgets
from commonground.evaluation.core.counting import by_game, over_seats
from commonground.evaluation.core.game_metrics import game_metrics
from commonground.evaluation.core.metrics import Counts, Metric, described
from commonground.evaluation.core.panels import PANEL, Bots, dealt_roles
from commonground.evaluation.lab.adapting import Trainees, adapt
from commonground.evaluation.lab.running import Lab, Progress
from commonground.evaluation.what_if.contrast import changes_between
from commonground.evaluation.what_if.experiment import TRIAL, Experiment
from commonground.evaluation.what_if.reports import report_of
from commonground.evaluation.what_if.results import (
    Cost,
    Restriction,
)
from commonground.evaluation.what_if.values import starting_table

MAX_RESTRICTIONS = 50
_DEALS_TO_FIND_A_ROLE = 200


def restrict(
    game: str | Game,
    forbid: str | Sequence[str],
    *,
    role: str | None = None,
    ruleset: RulesetSource = None,
    bots: Bots = PANEL,
    games: int | None = None,
    decisions: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Restriction:
    """One seat under each restriction (B) against the same seat left free (A), as `restrict --json` prints it.

    The other seats stay frozen. The free seat is fine-tuned as well, so that practice is not taken for gain.

    Args:
        game: Its name.
        forbid: Each is an asset, a group of them or an action's first words; commas join several into one.
        role: The seat's; the game's first by default.
        ruleset: A TOML file or a mapping of the rule values that differ.
        bots: A panel (a list of bots), or one bot. By default, the game's own panel.
        games: Behind each figure, shared out among the repeats.
        decisions: Of each fine-tune. With 0, or scripted bots, they stay frozen.
        repeats: Fine-tunes behind each figure, rounded up so that every member has as many.
        seed: Makes the result repeatable.
        out: A folder for the report. A run that was stopped there goes on.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the jobs done and their total.
        **options: The game's options.
    """
    table = starting_table(game, ruleset, options)
    role = dealt_roles(table, [role] if role else None)[0]
    bans = {text.strip(): _patterns(table, text) for text in ([forbid] if isinstance(forbid, str) else forbid)}
    if not 1 <= len(bans) <= MAX_RESTRICTIONS:
        raise InputError(f"Give 1 to {MAX_RESTRICTIONS} things to --forbid, such as an asset or an action.")
    lab = Lab("restrict", table, out, overwrite, workers, scheduler, progress)
    experiment = Experiment(
        lab, bots, games, decisions, repeats, seed, budgets.RESTRICT, forbid=bans, role=role
    )
    for member, name in zip(experiment.members.sources, experiment.members.names, strict=True):
        if not isinstance(load_bot(table.game, member, 0), NeuralBot | RandomBot | OutsiderBot):
            raise InputError(f"'{name}' would not keep to a restriction. Use one trained bot, or your own.")

    metrics, uses = _of_the_seat(table, role, bans)
    costs: dict[str, dict[str, Any]] = {ban: {} for ban in bans}

    def trainees(key: str, adapting: int, patterns: Sequence[str]) -> Trainees:
        seating = partial(_one_seat, table, role, patterns)
        own = experiment.trainees(key, table, adapting, TRIAL, seating, [*metrics, *uses.values()], paired=True)
        alone = {"lone_role": role, "forbid": patterns}
        return own._replace(
            settings=[alone | {"frozen": dict.fromkeys(table.game.roles, bot)} for bot in own.bots]
        )

    cost = sum(experiment.cost(each, alone=True) for each in experiment.stages.values())
    with experiment.working(cost * (1 + len(bans))):
        for stage, adapting in experiment.stages.items():
            every = [trainees(f"{stage} {ban}", adapting, each) for ban, each in [("", []), *bans.items()]]
            figures = (each.figures[0] for each in adapt(lab, every, adapting))
            free = next(figures)
            for ban in bans:
                names = {each.name: each.name for each in metrics} | {"uses": uses[ban].name}
                costs[ban][stage] = changes_between(free, next(figures), names, len(bans))
    result = Restriction(
        basis=experiment.basis(),
        variant=table.ruleset.is_variant(),
        role=role,
        outcomes=described(table, [*metrics, replace(uses[ban], name="uses")]),
        restrictions=[Cost(forbid=ban, actions=bans[ban], **stages) for ban, stages in costs.items()],
    )
    return lab.publish(report_of(result))


def _one_seat(table: Table, role: str, patterns: Sequence[str], others: BotSource, seat: BotSource) -> Lineup:
    restricted = RestrictedBot(load_bot(table.game, seat, 0), forbidden_actions(table, patterns), 0)
    return Lineup(table.game, others).with_guest(role, restricted)


def _of_the_seat(
    table: Table, role: str, bans: Mapping[str, Sequence[str]]
) -> tuple[list[Metric], dict[str, Metric]]:
    """What it plays for, and by ban, how often it makes such moves."""
    bot = table.game.roles.index(role)  # Each earlier role has one bot in the lineup.
    own = [
        replace(each, count=partial(_in_its_seat, bot, each))
        for each in game_metrics(table.game).of_seat(table)
    ]
    counts = {ban: partial(_uses, bot, forbidden_actions(table, patterns)) for ban, patterns in bans.items()}
    return own, {
        ban: Metric(f"uses {ban}", "Such moves a game", each, False, 0.25, False)
        for ban, each in counts.items()
    }


def _in_its_seat(bot: int, metric: Metric, played: Played) -> Counts:
    return over_seats(np.asarray(metric.count(played)), played.seating[:, : played.games.table.players] == bot)


def _uses(bot: int, forbidden: Array, played: Played) -> Counts:
    rows, seats, actions = played.moves
    used = forbidden[actions] & (played.seating[rows, seats] == bot)
    return by_game(played, rows, used), (played.seating == bot).any(axis=1)


def _patterns(table: Table, text: str) -> list[str]:
    groups, patterns = game_metrics(table.game).action_groups(table), []
    for part in text.split(","):
        if plain_name(part) in groups:
            patterns += groups[plain_name(part)]
            continue
        try:
            forbidden_actions(table, [part])
        except InputError:
            known = [*groups, *table.action_names, *(name.split()[0] for name in table.action_names)]
            hint = suggestion(part.strip().lower(), known)
            raise InputError(f"There is no asset or action {part.strip()!r:.60} to forbid.{hint}") from None
        patterns.append(part.strip())
    return patterns
