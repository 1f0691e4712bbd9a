"""A fixed yardstick for papers: one seat at frozen tables, as in Melting Pot, over a user's training seeds."""

import hashlib
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import load_bot
from commonground.agents.match import Failure, Match, Measured, play_matches
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import plain_name, read_json
from commonground.envs.core.game import Game
from commonground.envs.core.records import Array
from commonground.envs.registry import find_game
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.core.estimates import means, over_members
from commonground.evaluation.core.figures import Estimate, number
from commonground.evaluation.core.panels import PANEL, Bots, members_of
from commonground.evaluation.core.result import Result
from commonground.evaluation.core.scores import bot_scores, games_failed
from commonground.evaluation.report import Document, Grid, Page, Report, Rows, Section, interval_chart
from commonground.evaluation.report.models import models_told

FOLDER = Path(__file__).with_name("yardsticks") / "v1"
SEED = 20_260_101  # Part of the version: every paper plays the same deals.


class _Scenario(BaseModel):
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
    scenarios: list[_Scenario]


class Score(Result):
    """The seat's mean reward."""

    scenario: str
    about: str
    reward: Estimate
    by_seed: list[float | None]
    random: Estimate
    resident: Estimate  # Of the frozen bot whose place it takes.


class Yardstick(Document):
    format: str = "commonground-yardstick-scores"
    version: int = 1
    game: str
    yardstick: str  # Its name and hash, to cite.
    role: str | None = None  # If only its scenarios were played.
    bots: list[str]
    games: int
    standard: bool  # Whether that is its own number of games.
    scores: list[Score]
    overall: Score
    failed_games: int
    models: dict[str, Any]


def yardstick(
    game: str | Game,
    bots: Bots = PANEL,
    games: int | None = None,
    *,
    role: str | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> tuple[Yardstick, list[Failure]]:
    """The scores, and the games that a bot failed in, each of which scores 0.

    Args:
        game: Its name.
        bots: One for each of your training seeds.
        games: For each scenario and seed; the yardstick's own number by default.
        role: Play only this role's scenarios, for bots that learned no other.
        executor: Where the games are played; in this process by default.
        progress: Is told the matches played so far and their total.
    """
    game = find_game(game)
    if not (file := FOLDER / f"{game.package}.json").exists():
        raise InputError(f"{game.name} has no yardstick.")
    definition, frozen = validated(_Definition, read_json(file), str(file)), Opponents(game)
    role = plain_name(role)
    if not (scenarios := [each for each in definition.scenarios if role in (None, each.role)]):
        raise InputError(f"{game.name} has no role {role!r:.40}; its roles are {', '.join(game.roles)}.")
    members, count = members_of(game, bots), definition.games if games is None else games
    names, matches = [load_bot(game, member).name for member in members], []
    for scenario in scenarios:
        others: dict[str, Any] = {role: frozen.bot(name) for role, name in scenario.others.items()}
        table = frozen.table(**scenario.options)
        for guest in (*members, "random", others[scenario.role]):
            lineup = Lineup(game, **others).with_guest(scenario.role, guest)
            matches.append(Match(table, lineup, count, SEED, partial(bot_scores, lineup.index(scenario.role))))
    played: list[Measured] = []
    for measured in play_matches(matches, executor):
        played.append(measured)
        if progress is not None:
            progress(len(played), len(matches))
    rewards = np.array([np.where(each["seated"], each["reward"], np.nan) for each in played])
    rewards = rewards.reshape(len(scenarios), -1, count)
    failures = [failure for each in played for failure in each.failures]
    digest = hashlib.sha256((definition.model_dump_json() + frozen.fingerprint).encode()).hexdigest()[:8]
    result = Yardstick(
        game=game.name,
        yardstick=f"{game.name} yardstick {definition.name} ({digest})",
        role=role,
        bots=names,
        games=count,
        standard=count == definition.games,
        scores=[_score(each.name, each.about, own[None]) for each, own in zip(scenarios, rewards, strict=True)],
        overall=_score("overall", f"every {role or 'seat'} that was played", rewards),
        failed_games=sum(map(games_failed, played)),
        models=conditions_of(members),
    )
    return result, failures


def _score(name: str, about: str, rewards: Array) -> Score:
    """From [scenario, bot, deal]. Scenarios share their deals, so a deal is the unit."""
    totals, seats = np.nansum(rewards, axis=0), (~np.isnan(rewards)).sum(axis=0)
    *seeds, random, resident = means(totals.T, seats.T, 0, 1).estimates()
    return Score(
        scenario=name,
        about=about,
        reward=over_members(seeds) if seeds[1:] else seeds[0],
        by_seed=[each.value for each in seeds],
        random=random,
        resident=resident,
    )


def yardstick_report(result: Yardstick) -> Report[Yardstick]:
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
    summary += [f"{result.failed_games:,} games failed, and score 0."] * bool(result.failed_games)
    summary += models_told(result.models)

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
