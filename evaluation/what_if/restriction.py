"""`restrict`: what it costs one seat to do without an asset, an action or its vote."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.bot import Bot
from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, BotSource, load_bot
from commonground.agents.match import Played
from commonground.agents.neural import NeuralBot
from commonground.agents.outsider import OutsiderBot
from commonground.agents.restricted import RestrictedBot, forbidden_actions
from commonground.agents.scripted import RandomBot
from commonground.envs.core.chance import game_seeds
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import PathLike, plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.core.states import Games
from commonground.evaluation import budgets
from commonground.evaluation.adapting import adapt
from commonground.evaluation.outcomes import module_of
from commonground.evaluation.outcomes.outcome import Counts, Outcome, by_game
from commonground.evaluation.report import prepare_folder
from commonground.evaluation.what_if.contrast import contrast, described
from commonground.evaluation.what_if.pages import write_report
from commonground.evaluation.what_if.trials import Bench, Progress, Trial, ticker
from commonground.evaluation.what_if.values import starting_table

MAX_RESTRICTIONS = 50
_DEALS_TO_FIND_A_ROLE = 200


def restrict(
    game: str | Game,
    forbid: str | Sequence[str],
    *,
    role: str | None = None,
    ruleset: RulesetSource = None,
    bots: BotSource = DEFAULT_BOT,
    games: int = budgets.RESTRICT.games,
    decisions: int | None = None,
    repeats: int = budgets.RESTRICT.repeats,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """One seat of `role` under each restriction (B) against the same seat left free (A), as `--json` prints.

    A restriction is an asset, a group of them or an action's first words; commas join several into one.
    The other seats stay frozen. The free seat is fine-tuned as well, so that practice is not taken for gain.
    """
    table = starting_table(game, ruleset, options)
    role = _checked_role(table, role)
    bans = {text.strip(): _patterns(table, text) for text in ([forbid] if isinstance(forbid, str) else forbid)}
    if not 1 <= len(bans) <= MAX_RESTRICTIONS:
        raise InputError(f"Give 1 to {MAX_RESTRICTIONS} things to --forbid, such as an asset or an action.")
    bench = Bench.checked(table, bots, games, decisions, budgets.RESTRICT.decisions, repeats, seed)
    if not isinstance(load_bot(table.game, bench.bot, 0), NeuralBot | RandomBot | OutsiderBot):
        raise InputError(f"'{bench.name}' would not keep to a restriction. Use one trained bot, or your own.")
    folder = None if out is None else prepare_folder(out)
    stages = {"frozen": 0} | ({"adapted": bench.decisions} if bench.decisions else {})
    trials = [SeatTrial(table, budget, role, bans, ban) for budget in stages.values() for ban in (None, *bans)]
    outcomes = trials[0].outcomes()
    shared = {name: outcome for name, outcome in outcomes.items() if name not in map(_uses_name, bans)}
    rows: dict[str, dict[str, Any]] = {
        ban: {"forbid": ban, "actions": list(patterns), "frozen": None, "adapted": None}
        for ban, patterns in bans.items()
    }
    with bench.pool(len(trials), workers, scheduler) as executor:
        results = bench.run(executor, trials, ticker(progress, len(trials) * bench.repeats))
        for stage, budget in stages.items():
            free = next(results)
            for ban in bans:
                sides = [{**side, "uses": side[_uses_name(ban)]} for side in (free, next(results))]
                shown = shared | {"uses": outcomes[_uses_name(ban)]}
                rows[ban][stage] = contrast(shown, sides[0], sides[1], budget > 0, len(bans))
    document = {
        "format": "commonground-restriction",
        "version": 1,
        "basis": bench.basis(out),
        "variant": table.ruleset.is_variant(),
        "role": role,
        "outcomes": described(shown),
        "restrictions": list(rows.values()),
    }
    if folder is not None:
        write_report(folder, document)
    return document


@dataclass(frozen=True)
class SeatTrial(Trial):
    """One seat learns and is measured, under `ban` if there is one. Its use of all `bans` is counted."""

    role: str
    bans: Mapping[str, Sequence[str]]
    ban: str | None

    def lineup(self, bot: BotSource, seed: int) -> Lineup:
        game, patterns = self.table.game, () if self.ban is None else self.bans[self.ban]
        others = load_bot(game, bot, seed)
        seat: Bot = others
        if self.decisions:
            frozen = dict.fromkeys(game.roles, others)
            seat = adapt(
                self.table, bot, self.decisions, seed, frozen=frozen, lone_role=self.role, forbid=patterns
            )
        return Lineup(
            game,
            others,
            **{self.role: [RestrictedBot(seat, forbidden_actions(self.table, patterns), 0), others]},
        )

    def outcomes(self) -> Mapping[str, Outcome]:
        # Each earlier role has one bot in the lineup, so the seat's bot has its role's number.
        bot = self.table.game.roles.index(self.role)
        outcomes = {
            outcome.name: replace(outcome, count=partial(_of_seat, bot, outcome.count))
            for outcome in module_of(self.table.game).seat_outcomes(self.table)
        }
        for ban, patterns in self.bans.items():
            count = partial(_uses, bot, forbidden_actions(self.table, patterns))
            outcomes[_uses_name(ban)] = Outcome("uses", "Such moves a game", count, False, 0.25, headline=False)
        return outcomes


def _uses_name(ban: str) -> str:
    return f"uses {ban}"


def _of_seat(bot: int, count: Callable[[Played], Counts], played: Played) -> Counts:
    seats = played.seating == bot
    return (seats * np.asarray(count(played)[0])).sum(axis=1), seats.any(axis=1)


def _uses(bot: int, forbidden: Array, played: Played) -> Counts:
    rows, seats, actions = module_of(played.games.table.game).moves(played)
    used = forbidden[actions] & (played.seating[rows, seats] == bot)
    return by_game(played, rows, used), (played.seating == bot).any(axis=1)


def _patterns(table: Table, text: str) -> list[str]:
    groups, patterns = module_of(table.game).action_groups(table), []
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
