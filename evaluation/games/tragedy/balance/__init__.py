"""What the reports say of The Tragedy of the Commons. Each topic has a file."""

from collections.abc import Sequence
from typing import Any

from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.knobs import Knob
from commonground.evaluation.games.tragedy.balance.claims import CLAIMS
from commonground.evaluation.games.tragedy.balance.commons import COMMON
from commonground.evaluation.games.tragedy.balance.outcomes import OUTCOMES
from commonground.evaluation.games.tragedy.balance.plans import PLANS, story
from commonground.evaluation.games.tragedy.balance.scores import BONUSES, SCORES
from commonground.evaluation.games.tragedy.finished import rounds_at
from commonground.evaluation.lab.topics import Analysis
from commonground.evaluation.report.english import option_text


def _caveats(tables: Sequence[Table]) -> list[str]:
    return [
        f"The options are {option_text(tables[0])}. The rulebook gives no scoring, so that is a house rule."
    ]


def _seat_knobs(table: Table, shares: Sequence[float]) -> list[Knob]:
    """So that every seat starts as many rounds."""
    now, rounds = table.ruleset.deck.discards, rounds_at(table)
    even = [now + rounds - each for each in range(len(shares), rounds + now + 1, len(shares)) if each != rounds]
    return [Knob("deck.discards", sorted(even, key=lambda each: abs(each - now)))]


def _wording(rules: Any, key: str, value: Any) -> str:
    section, name = key.split(".")
    if section == "common" and name.endswith("limit"):
        return f"Set the common's limit {'a round ' * ('round' in name)}at four seats to {{}}"
    if section == "bonus":
        return f"Set the {name.split('_')[1]} for the {name.split('_')[0]} bonus to {{}}"
    return {"private": "Set a private pasture's limit to {}", "deck.discards": "Set the discards to {}"}.get(
        key if section == "deck" else section, ""
    )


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
    seat_knobs=_seat_knobs,
    wording=_wording,
    play=[PLANS],
    story=story,
    aims={"rounds bust": "busts", "common busts": "busts", "games tie": "ties", "seats": "seat"},
    sizes=range(2, 7),
    pace=0.5,
    rewards_are_shares=lambda table: bool(table.options.reward == "win"),
    columns=_columns,
)
