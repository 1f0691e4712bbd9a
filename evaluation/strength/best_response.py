"""`exploit`: what the best of several exploiters gains over a frozen bot, in each role."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

from commonground.agents.loading import DEFAULT_BOT, BotSource, load_bot
from commonground.agents.match import check_game_count
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Table
from commonground.evaluation.core.figures import number, percent
from commonground.evaluation.lab.running import Progress
from commonground.evaluation.report import Chart, Grid, Report, chart
from commonground.evaluation.scoring.exploitability import gain_text, short_trend, trend_of
from commonground.evaluation.scoring.exploiters import Attempt, BestAttempt, attacks_on, best_of, run_attack
from commonground.evaluation.scoring.scorer import Scorecard, Scorer
from commonground.evaluation.strength.reports import plain_report


class Exploitation(Scorecard):
    format: str = "commonground-exploit"
    bots: str
    options: dict[str, Any]
    ruleset_hash: str
    decisions: int
    seed: int
    roles: dict[str, BestAttempt]


def exploit(
    table: Table,
    bots: BotSource = DEFAULT_BOT,
    decisions: int = 1_000_000,
    games: int = 10_000,
    seed: int | None = None,
    *,
    starts: Sequence[str] | None = None,
    roles: Sequence[str] | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Exploitation:
    """For each role, the largest gain of several exploiters, as `commonground exploit --json` prints it.

    A hidden role's gain is in win rate and any other's in reward.

    Args:
        table: The game with its options and ruleset.
        bots: The frozen bot, in every seat but the exploiter's.
        decisions: Each exploiter's budget. It stops sooner if its curve is flat.
        games: Fresh deals that the exploiter and the bot both play.
        seed: Makes the result repeatable.
        starts: "scratch", "own weights", "sleeper" or trained bots. By default the first three, where they
            apply, and the panel: its other members, or its first for a bot that is no member.
        roles: Those to attack; every one that is dealt by default.
        out: A folder for report.html and report.json.
        overwrite: Replace the run that `out` holds.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        executor: Your own, in place of either.
        progress: Is told the work done and its total.
    """
    check_game_count(games)
    scorer = Scorer("exploit", table, out, overwrite, workers, scheduler, progress, executor)
    seed = scorer.seed(seed)
    frozen, *more = scorer.enter([bots], seed)
    if more:
        raise InputError("exploit attacks one bot. `study` attacks each of its training seeds.")
    attacks = attacks_on(table, load_bot(table.game, frozen.source), starts, roles)
    if not attacks:
        raise InputError(
            "No such start applies. Own weights and a sleeper need a trained bot, and a sleeper a hidden role."
        )
    job = partial(run_attack, table, frozen.source, decisions, games, seed)
    jobs = {f"{each.role} from {each.start}": partial(job, each) for each in attacks}
    found = scorer.work(jobs, Attempt, decisions=decisions, games=games, seed=seed, exploiters=list(jobs))
    result = Exploitation(
        **scorer.record(),
        bots=frozen.name,
        options=table.options.model_dump(),
        ruleset_hash=table.ruleset.fingerprint,
        decisions=decisions,
        seed=seed,
        roles={
            attack.role: best_of([each for each in found if each.role == attack.role]) for attack in attacks
        },
    )
    return scorer.publish(_report(table, result))


def _report(table: Table, result: Exploitation) -> Report[Exploitation]:
    header = ["exploiter", "gain", "ended", "decisions", "measure", "frozen bot", "trained", "games"]
    grid = Grid("Exploiters", header, [_row(each) for best in result.roles.values() for each in best.attempts])
    summary = [
        f"As a {role}, the best exploiter gains {gain_text(best)} over {result.bots}; {trend_of(best)}."
        for role, best in result.roles.items()
    ]
    summary.append(f"That is a lower bound, from at most {result.decisions:,} decisions each.")
    charts = [_curves(role, best) for role, best in result.roles.items()]
    return plain_report(f"Exploiting {result.bots}", table, result, summary, [grid], charts)


def _row(attempt: Attempt) -> list[object]:
    def written(key: str) -> str:
        estimate, signed = attempt[key], key == "gain"
        return percent(estimate, signed) if attempt.measure == "win" else number(estimate, 3, signed)

    return [
        f"{attempt.role}, from {attempt.start}",
        written("gain"),
        short_trend(attempt),
        f"{attempt.decisions:,}",
        attempt.measure,
        written("frozen"),
        written("exploiter"),
        attempt.gain.games,
    ]


def _curves(role: str, best: BestAttempt) -> Chart:
    def draw(axes: Any) -> None:
        for each in best.attempts:
            axes.plot(*zip(*(point.values() for point in each.curve), strict=True), "o-", label=each.start)
        axes.axhline(best.attempts[0].frozen.value, color="#555555", linestyle="--", label="frozen bot")
        axes.set(xlabel="decisions", ylabel=f"{best.measure} in training games")
        axes.legend()

    plotted = [point.value for each in best.attempts for point in each.curve]
    return chart(f"Learning as a {role}", draw, plotted)
