"""What the reports say of The Tragedy of the Commons. Each topic has a file."""

from collections.abc import Sequence

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.games.tragedy.balance.claims import CLAIMS
from commonground.evaluation.games.tragedy.balance.commons import COMMON
from commonground.evaluation.games.tragedy.balance.outcomes import OUTCOMES
from commonground.evaluation.games.tragedy.balance.scores import BONUSES, SCORES
from commonground.evaluation.games.tragedy.finished import rounds_at
from commonground.evaluation.lab.topics import Analysis
from commonground.evaluation.report.english import command, option_text


def _caveats(tables: Sequence[Table]) -> list[str]:
    return [
        f"The options are {option_text(tables[0])}. The rulebook gives no scoring, so that is a house rule."
    ]


def _seat_remedy(table: Table, shares: Sequence[float]) -> str:
    if (over := rounds_at(table) % len(shares)) == 0:
        return "Every seat starts as many rounds, so try the other value of the option limit."
    even = table.ruleset.deck.discards + over if over < rounds_at(table) else 0
    trial = command("compare", table, "--set", f"deck.discards={even}")
    return f"Try a game in which the seats start more nearly as many rounds: {trial}."


def _columns(played: Played) -> dict[str, Array | None]:
    public = played.games.states["public"]
    cows = {f"{pile}_cows": public["seats"]["cows"][..., index] for index, pile in enumerate(c.PILES)}
    return {"role": None, "busts": public["busts"], "score": public["seats"]["score"], **cows}


ANALYSIS = Analysis(
    OUTCOMES,
    [COMMON, SCORES, BONUSES, CLAIMS],
    measures={
        "score": "A seat's score",
        "busts": "Rounds that bust",
        "cows_lost": "Cows lost",
        "common_use": "Cards to the common",
        "ties": "Tied games",
    },
    scripted={"farmer": "counter"},
    caveats=_caveats,
    seat_remedy=_seat_remedy,
    rewards_are_shares=lambda table: bool(table.options.reward == "win"),
    columns=_columns,
)
