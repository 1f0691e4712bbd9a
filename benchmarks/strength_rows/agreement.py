"""Whether independent training seeds agree."""

import numpy as np

from commonground.evaluation.balance import measure_balance
from commonground.evaluation.core.estimates import mean, rate
from commonground.evaluation.core.figures import percent
from commonground.evaluation.core.panels import members_of
from seat_scores import paired_gain
from strength_rows import GAME, REFERENCE, SEED, gain, head, in_one_seat, scores, show, written


def panel(bots: str = "panel", games: int = 12_000) -> None:
    """Each member at its own table, at the others' and at the reference bot's."""
    members = list(map(str, members_of(GAME, bots)))
    sizes = [measure_balance(GAME, each, games, SEED, players=5, workers=1).sizes[0] for each in members]
    rows = {"a seated Baron wins": [size["baron_wins"] for size in sizes]}
    rows |= {
        f"seat {place + 1} is champion": [size["champion_by_place"][place] for size in sizes]
        for place in range(5)
    }
    for agenda in sizes[0]["champion_by_agenda"]:
        rows[f"{agenda.title()}'s holder is champion"] = [size["champion_by_agenda"][agenda] for size in sizes]
    head(f"{games:,} deals", *members, "range, points")
    for name, row in rows.items():
        show(name, *map(percent, row), f"{100 * np.ptp([each.value for each in row]):.1f}")

    head("Baron \\ Citizens", *members, "the reference bot")
    for baron in members:
        show(
            baron,
            *(
                percent(rate(scores("baron", games // 2, table, baron=baron)["win"]))
                for table in [*members, REFERENCE]
            ),
        )

    head(
        "one Citizen's reward",
        "at the reference bot's table, over it",
        "the reference bot at its table, over it",
    )
    at_home = in_one_seat("citizen", games, REFERENCE, REFERENCE)
    for member in members:
        away = gain("citizen", in_one_seat("citizen", games, REFERENCE, member), at_home)
        visited = gain(
            "citizen", *(in_one_seat("citizen", games, member, guest) for guest in (REFERENCE, member))
        )
        show(member, written("citizen", away), written("citizen", visited))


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
