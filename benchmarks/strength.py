"""How strong Common Ground's champion is: against scripted bots, with search, and beside other seeds.

python benchmarks/strength.py scripted
python benchmarks/strength.py search
python benchmarks/strength.py seeds champion runs/seed2 runs/seed3
"""

from typing import Any

import typer

from commonground.agents import Lineup, bot_names
from commonground.agents.match import Measured
from commonground.envs.registry import find_game
from commonground.evaluation.core.estimates import mean, rate
from commonground.evaluation.core.figures import number, percent
from commonground.evaluation.core.scores import paired_gain, seat_scores

GAME = find_game("common-ground")
SEED = 502

app = typer.Typer(help=__doc__)


def scores(role: str, games: int, bots: str, **by_role: Any) -> Measured:
    return seat_scores(GAME.table(), Lineup(GAME, bots, **by_role), role, games, SEED)


def show(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def head(*cells: str) -> None:
    show(*cells)
    print("|---" * len(cells) + "|")


@app.command()
def scripted(bots: str = "champion", games: int = 4000) -> None:
    """What `bots` gains in a scripted bot's place, with the same deals and `bots` in the other seats."""
    head("in place of", "Baron: points of wins", "one Citizen: reward", "all Citizens: points of table wins")
    places = (("baron", "win", False), ("citizen", "reward", True), ("citizen", "win", False))
    ours = [scores(role, games, bots, **{role: [bots, bots] if alone else bots}) for role, _, alone in places]
    for name in bot_names(GAME):
        if name in ("champion", "search"):
            continue
        cells = []
        for own, (role, measure, alone) in zip(ours, places, strict=True):
            gain = mean(
                paired_gain(own, scores(role, games, bots, **{role: [name, bots] if alone else name}), measure)
            )
            cells.append(percent(gain, True) if measure == "win" else number(gain, 3, True))
        show(f"`{name}`", *cells)
    show("games", *(len(each["number"]) for each in ours))


@app.command()
def search(bots: str = "champion", games: int = 1000, budgets: str = "8,32,128") -> None:
    """What search adds in one seat, among copies of the bare policy."""
    head("simulations a move", "Baron: points of wins", "one Citizen: reward")
    bare = {role: scores(role, games, bots, **{role: [bots, bots]}) for role in GAME.roles}
    for budget in budgets.split(","):
        baron, citizen = (
            mean(
                paired_gain(
                    scores(role, games, bots, **{role: [f"{bots}@{budget}", bots]}), bare[role], measure
                )
            )
            for role, measure in (("baron", "win"), ("citizen", "reward"))
        )
        show(
            budget,
            f"{percent(baron, True)}, n={baron['games']}",
            f"{number(citizen, 3, True)}, n={citizen['games']}",
        )


@app.command()
def seeds(runs: list[str], games: int = 6000) -> None:
    """Whether independent runs agree, and whether their Citizens can share a table."""
    head(
        "Baron from",
        "a seated Baron wins",
        "table wins, own Citizens",
        "mixed Citizens",
        "points lost by mixing",
    )
    for run in runs:
        baron, own = rate(scores("baron", games, run)["win"]), scores("citizen", games, run)
        orders = [(runs[turn:] + runs[:turn]) * 2 for turn in range(len(runs))]
        mixed = scores("citizen", games, run, citizen=orders[runs.index(run)])
        lost = mean(paired_gain(own, mixed, "win"))
        show(
            run,
            f"{percent(baron)}, n={baron['games']}",
            percent(rate(own["win"])),
            percent(rate(mixed["win"])),
            f"{percent(lost, True)}, n={lost['games']}",
        )


if __name__ == "__main__":
    app()
