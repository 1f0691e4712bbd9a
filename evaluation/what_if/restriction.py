"""`restrict`: what it costs one seat to do without an asset, an action or its vote."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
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
from commonground.envs.core.chance import bots_seed, game_seeds
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import PathLike, plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.core.states import Games
from commonground.evaluation.core import budgets
from commonground.evaluation.core.metrics import Counts, Metric, by_game, game_metrics
from commonground.evaluation.core.panels import PANEL, Bots
from commonground.evaluation.what_if.contrast import contrast, described
from commonground.evaluation.what_if.experiment import Arm, Experiment, Progress, ticker
from commonground.evaluation.what_if.reports import report_of
from commonground.evaluation.what_if.results import (
    Cost,
    Restriction,
)
from commonground.evaluation.what_if.values import starting_table
from commonground.outputs import Output

MAX_RESTRICTIONS = 50
_DEALS_TO_FIND_A_ROLE = 200


def restrict(
    game: str | Game,
    forbid: str | Sequence[str],
    *,
    role: str | None = None,
    ruleset: RulesetSource = None,
    bots: Bots = PANEL,
    games: int = budgets.RESTRICT.games,
    decisions: int | None = None,
    repeats: int = budgets.RESTRICT.repeats,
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
        out: A folder for the report.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the jobs done and their total.
        **options: The game's options.
    """
    table = starting_table(game, ruleset, options)
    role = _checked_role(table, role)
    bans = {text.strip(): _patterns(table, text) for text in ([forbid] if isinstance(forbid, str) else forbid)}
    if not 1 <= len(bans) <= MAX_RESTRICTIONS:
        raise InputError(f"Give 1 to {MAX_RESTRICTIONS} things to --forbid, such as an asset or an action.")
    experiment = Experiment.checked(table, bots, games, decisions, budgets.RESTRICT.decisions, repeats, seed)
    for member, name in zip(experiment.members, experiment.names, strict=True):
        if not isinstance(load_bot(table.game, member, 0), NeuralBot | RandomBot | OutsiderBot):
            raise InputError(f"'{name}' would not keep to a restriction. Use one trained bot, or your own.")
    output = Output(out, "restrict", overwrite)
    arms = [
        SeatArm(table, budget, role, bans, ban)
        for budget in experiment.stages.values()
        for ban in (None, *bans)
    ]
    metrics = arms[0].metrics()
    shared = {name: metric for name, metric in metrics.items() if name not in map(_uses_name, bans)}
    costs: dict[str, dict[str, Any]] = {ban: {} for ban in bans}
    with experiment.pool(len(arms), workers, scheduler) as executor:
        results = experiment.run(executor, arms, ticker(progress, len(arms) * experiment.repeats))
        for stage, arm in zip(experiment.stages, arms[:: len(bans) + 1], strict=True):
            free = next(results)
            for ban in bans:
                a, b = ({**side, "uses": side[_uses_name(ban)]} for side in (free, next(results)))
                shown = shared | {"uses": metrics[_uses_name(ban)]}
                costs[ban][stage] = contrast(shown, a, b, experiment.has_runs(arm), len(bans))
    result = Restriction(
        basis=experiment.basis(output),
        variant=table.ruleset.is_variant(),
        role=role,
        outcomes=described(shown),
        restrictions=[Cost(forbid=ban, actions=bans[ban], **stages) for ban, stages in costs.items()],
    )
    report_of(result).write(output)
    return result


@dataclass(frozen=True)
class SeatArm(Arm):
    """One seat learns and is measured, under `ban` if there is one. Its use of all `bans` is counted."""

    role: str
    bans: Mapping[str, Sequence[str]]
    ban: str | None

    def lineup(self, bot: BotSource, seed: int) -> Lineup:
        game, patterns = self.table.game, () if self.ban is None else self.bans[self.ban]
        others = load_bot(game, bot, bots_seed(seed))
        frozen = dict.fromkeys(game.roles, others)
        seat = load_bot(game, self.adapted(others, seed, frozen=frozen, lone_role=self.role, forbid=patterns))
        return Lineup(
            game,
            others,
            **{self.role: [RestrictedBot(seat, forbidden_actions(self.table, patterns), 0), others]},
        )

    def metrics(self) -> Mapping[str, Metric]:
        # Each earlier role has one bot in the lineup, so the seat's bot has its role's number.
        bot = self.table.game.roles.index(self.role)
        outcomes = {
            outcome.name: replace(outcome, count=partial(_of_seat, bot, outcome.count))
            for outcome in game_metrics(self.table.game).of_seat(self.table)
        }
        for ban, patterns in self.bans.items():
            count = partial(_uses, bot, forbidden_actions(self.table, patterns))
            outcomes[_uses_name(ban)] = Metric("uses", "Such moves a game", count, False, 0.25, headline=False)
        return outcomes


def _uses_name(ban: str) -> str:
    return f"uses {ban}"


def _of_seat(bot: int, count: Callable[[Played], Counts], played: Played) -> Counts:
    seats = played.seating == bot
    counted = count(played)
    return (seats * np.asarray(counted[0] if isinstance(counted, tuple) else counted)).sum(axis=1), seats.any(
        axis=1
    )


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


def _checked_role(table: Table, role: str | None) -> str:
    roles = table.game.roles
    name: str = plain_name(role or roles[0])
    if name not in roles:
        raise InputError(f"{table.game.name} has no {role}; its roles are {', '.join(roles)}.")
    if roles.index(name) not in Games.dealt(table, game_seeds(0, _DEALS_TO_FIND_A_ROLE)).roles:
        raise InputError(f"With these options, no seat is ever dealt the {name}.")
    return name
