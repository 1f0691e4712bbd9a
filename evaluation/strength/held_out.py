"""`yardstick`: one seat at frozen tables, as in Melting Pot, over a user's training seeds."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from commonground.agents.match import Failure, check_game_count
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import PathLike, plain_name, read_json
from commonground.envs.core.game import Game
from commonground.envs.registry import find_game
from commonground.evaluation.core.figures import Estimate, number
from commonground.evaluation.core.panels import PANEL, Bots
from commonground.evaluation.core.result import Result
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.running import Progress
from commonground.evaluation.report import Grid, Page, Report, Rows, Section, interval_chart
from commonground.evaluation.scoring.opponents import Opponents, players_of
from commonground.evaluation.scoring.pooling import pooled, together
from commonground.evaluation.scoring.scenarios import Player, Scenario
from commonground.evaluation.scoring.scorer import Scorecard, Scorer
from commonground.evaluation.scoring.scores import REWARD

FOLDER = Path(__file__).with_name("yardsticks") / "v1"
SEED = 20_260_101  # Part of the version: every paper plays the same deals.


class _Seat(BaseModel):
    name: str
    role: str
    others: dict[str, str]  # By role: a bot of the frozen bluffing set.
    options: dict[str, Any]
    about: str


class _Definition(BaseModel):
    format: Literal["commonground-yardstick"]
    version: Literal[1]
    name: str
    games: int
    scenarios: list[_Seat]


class Rewards(Result):
    """The seat's mean reward."""

    scenario: str
    about: str
    reward: Estimate
    by_seed: list[float | None]
    random: Estimate
    resident: Estimate  # Of the frozen bot whose place it takes.


class Yardstick(Scorecard):
    format: str = "commonground-yardstick-scores"
    yardstick: str  # Its name and hash, to cite.
    role: str | None = None  # If only its scenarios were played.
    bots: list[str]
    games: int
    standard: bool  # Whether that is its own number of games.
    scores: list[Rewards]
    overall: Rewards


def yardstick(
    game: str | Game,
    bots: Bots = PANEL,
    games: int | None = None,
    *,
    role: str | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> tuple[Yardstick, list[Failure]]:
    """The scores, and the games that a bot failed in, each of which scores 0.

    Args:
        game: Its name.
        bots: One for each of your training seeds.
        games: For each scenario and seed; the yardstick's own number by default.
        role: Play only this role's scenarios, for bots that learned no other.
        out: A folder for report.html, report.json and scores.csv.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        executor: Your own, in place of either.
        progress: Is told the work done and its total.
    """
    game = find_game(game)
    if not (file := FOLDER / f"{game.package}.json").exists():
        raise InputError(f"{game.name} has no yardstick.")
    definition, frozen = validated(_Definition, read_json(file), str(file)), Opponents(game, "v1")
    role = plain_name(role)
    if not (seats := [each for each in definition.scenarios if role in (None, each.role)]):
        raise InputError(f"{game.name} has no role {role!r:.40}; its roles are {', '.join(game.roles)}.")
    check_game_count(count := definition.games if games is None else games)
    scorer = Scorer("yardstick", frozen.table(), out, overwrite, workers, scheduler, progress, executor)
    members, named = scorer.enter(bots, SEED), players_of(frozen)

    def scenarios_of(seat: _Seat) -> list[Scenario]:
        table, others = frozen.table(**seat.options), {role: named(name) for role, name in seat.others.items()}
        guests = [*members, Player.of("random"), others[seat.role]]
        return [Scenario(table, seat.role, each, others, [REWARD], count, SEED, alone=True) for each in guests]

    scenarios = list(map(scenarios_of, seats))
    played = scorer.play(chain(*scenarios), games=count)
    figures = [[played[each] for each in own] for own in scenarios]
    digest = hashlib.sha256((definition.model_dump_json() + frozen.fingerprint).encode()).hexdigest()[:8]
    result = Yardstick(
        **scorer.record(),
        yardstick=f"{game.name} yardstick {definition.name} ({digest})",
        role=role,
        bots=[member.name for member in members],
        games=count,
        standard=count == definition.games,
        scores=[_rewards(seat.name, seat.about, [own]) for seat, own in zip(seats, figures, strict=True)],
        overall=_rewards("overall", f"every {role or 'seat'} that was played", figures),
    )
    return scorer.publish(_report(result)), scorer.failures


def _rewards(name: str, about: str, figures: Sequence[Sequence[Figures]]) -> Rewards:
    """From [scenario, guest]."""
    *seeds, random, resident = (together(own, "reward") for own in zip(*figures, strict=True))
    return Rewards(
        scenario=name,
        about=about,
        reward=pooled(seeds),
        by_seed=[each.value for each in seeds],
        random=random,
        resident=resident,
    )


def _report(result: Yardstick) -> Report[Yardstick]:
    scores, seeds = [*result.scores, result.overall], len(result.bots)
    rows = [
        [
            each.scenario,
            number(each.reward, 3),
            number(each.resident, 3).value,
            number(each.random, 3).value,
            each.about,
        ]
        for each in scores
    ]
    grid = Grid("Mean reward of one seat", ["scenario", "yours", "resident", "random", "the table"], rows)
    spread = f"over {seeds} training seeds and the deals" if seeds > 1 else "over the deals, for that bot alone"
    cited = result.yardstick + f", {result.role} only" * bool(result.role)
    summary = [f"Cite as: {cited}, {result.games:,} deals a scenario, 95% intervals {spread}."]
    summary += ["That is not the yardstick's own number of deals."] * (not result.standard)
    summary += result.cautions()

    def page() -> Page:
        series = {
            name: [each[key] for each in scores]
            for name, key in (("yours", "reward"), ("resident", "resident"), ("random", "random"))
        }
        chart = interval_chart(
            "By scenario", [each.scenario for each in scores], series, "Mean reward", scale=1
        )
        return Page(
            cited,
            summary,
            {"bots": ", ".join(result.bots)},
            sections=[Section("Scores", [grid, chart])],
        )

    def sheet() -> Rows:
        yield ["scenario", "value", "low", "high", "games", "resident", "random", *result.bots]
        yield from (
            [each.scenario, *each.reward.values(), each.resident.value, each.random.value, *each.by_seed]
            for each in scores
        )

    return Report(result, [grid, " ".join(summary)], page, {"scores.csv": sheet})
