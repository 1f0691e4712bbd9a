"""Which questions a language model may answer ahead, and when the table talks."""

import numpy as np

from commonground.agents.guide import Debate, Plan
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import Array

ROUTINE = ("join", "support", "recruit", "claim")


def plan(table: Table, view: View) -> Plan | None:
    legal, own = view["legal"], view["seats"][view["seat"]]
    if view["phase"] == "action" and view["actions_left"] > 1:
        gained = [move.split(maxsplit=1)[1] for move in legal if move.startswith(("build ", "buy "))]
        moves = dict.fromkeys([*legal, *(f"defend {tile}" for tile in gained)])
        about = "your other actions this turn. You may defend what you have just built"
        return Plan("action", list(moves), view["actions_left"] - 1, about)
    if view["phase"] == "pledge":
        tokens = range(1, min(own["votes"], table.ruleset.vote.max_tokens) + 1)
        return Plan(
            "vote", ["pass", *(f"vote {count}" for count in tokens)], 1, 'your vote: "vote N" or "pass"'
        )
    if view["phase"] == "suspect":
        tokens = range(1, min(own["votes"], table.ruleset.reckoning.max_tokens) + 1)
        moves = dict.fromkeys(f"accuse {move.split()[1]} {count}" for move in legal[1:] for count in tokens)
        return Plan("accuse", ["pass", *moves], 1, 'your secret accusation: "accuse seat+N TOKENS" or "pass"')
    return None


def _is_a_reckoning(public: Array) -> Array:
    return np.isin(public["phase"], (c.SUSPECT, c.ACCUSE))


def _suspects(view: View) -> list[int]:
    return [seat for seat, known in enumerate(view["seats"]) if seat != view["seat"] and known["role"] is None]


def _is_in_doubt(view: View) -> bool:
    return view["role"] != "baron" and all(seat["role"] != "baron" for seat in view["seats"])


DEBATE = Debate(
    "the Reckoning", _is_a_reckoning, lambda public: int(public["narrator"]), _suspects, _is_in_doubt
)
