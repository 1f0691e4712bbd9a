"""`commonground exact` and `commonground nashconv`: bots against answers that are known exactly."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from commonground.cli.app import app, console, print_json, print_table, progress_bar
from commonground.cli.flags import AsJson, GameCount, Request, Seed, seed_or_drawn, with_game_flags
from commonground.cli.model_flags import with_model_flags

Judged = Annotated[list[str] | None, typer.Option("--bots", help="A bot to judge; may be repeated.")]


@app.command()
@with_model_flags()
@with_game_flags
def exact(
    request: Request, bots: Judged = None, games: GameCount = 20_000, seed: Seed = None, as_json: AsJson = False
) -> None:
    """Solve solo tragedy, and show each bot's share of the optimum. Without --limit, under both limits."""
    from commonground.evaluation.core.figures import number, percent
    from commonground.evaluation.exact.solo import solo_optimum

    request.game.require("exact")
    bots, seed = bots or ["champion", "optimal", "counter", "private_first", "random"], seed_or_drawn(seed)
    limits = [request.options["limit"]] if "limit" in request.options else ["game", "round"]
    with progress_bar("Playing", len(limits) * len(bots) * games) as advance:
        reports = [
            solo_optimum(request.table(players=1, limit=limit), bots, games, seed, progress=advance)
            for limit in limits
        ]
    if as_json:
        print_json({"game": request.game.name, "tables": reports})
        return
    for report in reports:
        print_table(
            f"Solo, {report['options']['limit']} limit: the optimum is {report['optimum']:.4f} "
            f"({report['positions']:,} positions)",
            ["bot", "share of the optimum", "expected score", "mean score as dealt"],
            (
                (row["bot"], percent(row["share"]), number(row["value"], 3), number(row["score"], 3))
                for row in report["bots"]
            ),
        )
    console().print(
        f"{games:,} games each, 95% intervals. The expected score is the optimum less what each move gave away."
    )


@app.command()
@with_model_flags()
@with_game_flags
def nashconv(
    request: Request,
    bots: Judged = None,
    decisions: Annotated[int, typer.Option(help="Of self-play on this game; 0 leaves it out.")] = 2_000_000,
    cfr_iterations: Annotated[int, typer.Option(help="Of OpenSpiel's CFR; 0 leaves it out.")] = 100,
    samples: Annotated[
        int, typer.Option(help="Answers asked at each information set of a bot that has no network.")
    ] = 32,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Measure exploitability in a reduced two-seat tragedy, by OpenSpiel's NashConv.

    The game has cards 1 to 4 and three rounds, unless --ruleset or --set describes another small one.
    """
    from commonground.evaluation.exact.nash import REDUCED_RULES, nash_conv

    request.game.require("exact")
    if not request.ruleset_given:
        request = replace(request, ruleset=request.game.ruleset.load(REDUCED_RULES))
    table, bots, seed = request.table(players=2), bots or [], seed_or_drawn(seed)
    with progress_bar("Policies", 1 + bool(decisions) + bool(cfr_iterations) + len(bots)) as advance:
        report = nash_conv(
            table,
            bots,
            seed,
            cfr_iterations=cfr_iterations,
            decisions=decisions,
            samples=samples,
            progress=advance,
        )
    if as_json:
        print_json({"game": request.game.name, **report})
        return
    notes = {"self-play": f"{decisions:,} decisions", "CFR": f"{cfr_iterations:,} iterations"}
    print_table(
        f"{table.players} seats, {table.options.limit} limit: {report['endings']:,} endings, "
        f"{report['information_sets']:,} information sets",
        ["policy", "NashConv", "of uniform play's", ""],
        (
            _row(
                row,
                f"estimated from {samples} answers a set" if row["sampled"] else notes.get(row["policy"], ""),
            )
            for row in report["policies"]
        ),
    )
    unit = "shares of the win" if table.options.reward == "win" else "points"
    console().print(f"NashConv is what best responses would gain, summed over the seats, in {unit}.")


def _row(row: dict[str, Any], note: str) -> tuple[str, ...]:
    ratio = "-" if row["of_uniform"] is None else f"{row['of_uniform']:.1%}"
    return row["policy"], f"{row['nash_conv']:.4f}", ratio, note
