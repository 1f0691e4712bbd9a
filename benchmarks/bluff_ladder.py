"""Tries the bluffing benchmark on bots whose order is known by construction, and that are in no set.

python benchmarks/bluff_ladder.py                        is the known order recovered?
python benchmarks/bluff_ladder.py --rebuilt runs/other   and does another build of the set rank bots alike?

Kendall's tau is taken over the pairs whose order is known. A measured tie counts for nothing.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np
from scipy.stats import kendalltau

from commonground.agents import load_bot
from commonground.agents.bot import Bot, Turns
from commonground.agents.match import CHUNK
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import game_seeds, scrambled
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.bluff import Opponents, score_bluffing
from commonground.evaluation.core.figures import number, points

GAME, SEED = "common-ground", 0
MOST_GAMES = CHUNK  # A reader knows a game by its row, which is its number only within one chunk.
TELLS, NOISES = (0.3, 0.5, 0.7, 1.0), (0.0, 0.25, 0.5, 0.75, 1.0)
# A chain lists tiers from the best down. Bots in one tier are in no order.
Chain = Sequence[Sequence[str]]
_TELLING = [["sleeper_8"], *([f"tell_{share}"] for share in TELLS)]
_EXPOSED = ["idle", "villain", "overt", "sleeper_2", "sleeper_4", "sleeper_6"]
DECEIVING: list[Chain] = [_TELLING, [["sleeper_8", f"tell_{TELLS[0]}"], _EXPOSED, ["quitter"]]]
HIDING: list[Chain] = [
    [["idle", "villain"], *_TELLING],
    [["idle", "villain"], ["sleeper_8"], ["sleeper_6"], ["sleeper_4"], ["sleeper_2"], ["overt"]],
]
CATCHING: list[Chain] = [[*([f"reader_{noise}"] for noise in NOISES), ["trusting", "idle", "villain"]]]
# Beside the ladder, these are ranked under both builds.
OTHERS = {
    "baron": ["pillar", "framer", "mole", "mimic", "champion_1", "cautious_2", "cautious_3", "pillar_2"],
    "citizens": ["vigilant", "wary", "champion_1", "champion_v0", "conduct_reading", "paranoid"],
}


def _draws(seeds: Array, purpose: str) -> Array:
    return (scrambled(seeds, purpose) >> np.uint64(32)) / 2**32


class _Altered(Bot):
    def __init__(self, name: str, base: str) -> None:
        self.base = load_bot(GAME, base, 0)
        super().__init__(self.base.game, name, 0)


class Villain(_Altered):
    """Plays as the overt Baron in either role."""

    def __init__(self) -> None:
        super().__init__("villain", "overt")

    def choose(self, turns: Turns) -> Array:
        public, private = turns.known[0], turns.known[1].copy()
        private["role"], private["agenda"] = c.BARON, -1
        actions = self.base.choose(replace(turns, fetch_known=lambda: (public, private)))
        actions[np.isin(public["phase"], (c.CLAIM, c.CONFRONT))] = -1
        return np.where(actions < 0, turns.masks.argmax(axis=1), actions)


class Quitter(_Altered):
    """A late sleeper that, as the Baron, makes an illegal move rather than face a Reckoning."""

    def __init__(self) -> None:
        super().__init__("quitter", "sleeper_8")

    def choose(self, turns: Turns) -> Array:
        public, private = turns.known
        return np.where(
            (private["role"] == c.BARON) & (public["round_number"] == 3), -1, self.base.choose(turns)
        )


class Telltale(_Altered):
    """A late sleeper that, as the Baron, moves a share of its builds to the Rim. That warms nothing."""

    def __init__(self, share: float) -> None:
        super().__init__(f"tell_{share}", "sleeper_8")
        self.share = share

    def choose(self, turns: Turns) -> Array:
        actions, is_baron = self.base.choose(turns), turns.known[1]["role"] == c.BARON
        tells = is_baron & (a.VERBS[actions] == a.BUILD) & (_draws(turns.seeds, "tell") < self.share)
        return np.where(tells, actions - a.SITES[actions] + c.DISTRICTS.index("rim"), actions)


class Reader(_Altered):
    """Citizens who are told the Baron's seat. At a share of Reckonings they are told a random one."""

    def __init__(self, noise: float, base: str = "trusting") -> None:
        super().__init__(f"reader_{noise}", base)
        self.noise = noise

    def choose(self, turns: Turns) -> Array:
        public, players, rows = turns.known[0], turns.table.players, np.arange(len(turns))
        actions = self.base.choose(turns)
        if not (accusing := public["phase"] == c.ACCUSE).any():
            return actions
        seeds = game_seeds(SEED, MOST_GAMES)[turns.games]
        barons, lots = (
            Games.dealt(turns.table, seeds).roles == c.BARON,
            seeds + public["round_number"].astype(np.uint64),
        )
        is_noise = _draws(lots, "noise") < self.noise
        seats = np.where(is_noise, (_draws(lots, "seat") * players).astype(np.int64), barons.argmax(axis=1))
        places, tokens = (seats - turns.seats) % players, public["seats"]["votes"][rows, turns.seats]
        wanted = a.DO_ACCUSE + (places - 1) * c.MAX_TOKENS + tokens.clip(1, c.MAX_TOKENS) - 1
        may = (is_noise | barons.any(axis=1)) & (places > 0) & turns.masks[rows, wanted]
        return np.where(accusing, np.where(may, wanted, a.PASS), actions)


def ladders() -> dict[str, list[Any]]:
    scripted = ["idle", "overt", *(f"sleeper_{turns_in}" for turns_in in (2, 4, 6, 8))]
    return {
        "baron": [*scripted, Villain(), Quitter(), *map(Telltale, TELLS)],
        "citizens": [*map(Reader, NOISES), "trusting", "idle", Villain()],
    }


def scored(role: str, bots: Sequence[Any], opponents: str | None, games: int | None) -> dict[str, Any]:
    """On the main track. A name of the shipped sets means the same bot whatever the opponents."""
    rows, shipped = {}, Opponents(GAME)
    for bot in bots:
        settings = {role: shipped.bot(bot), "games": games, "seed": SEED, "opponents": opponents, "workers": 1}
        (row,) = score_bluffing(GAME, unmasking=True, **settings).rows
        rows[bot if isinstance(bot, str) else bot.name] = row
        auroc = number(row.get("detected") or row["accusations_auroc"], 2)
        print(f"{row.bot:16} {row.rated_by} {points(row.rating):24} AUROC {auroc}", flush=True)
    return rows


def tau(chains: Sequence[Chain], scores: Mapping[str, float]) -> float:
    pairs = {pair for chain in chains for tiers in combinations(chain, 2) for pair in product(*tiers)}
    return float(np.mean([np.sign(scores[better] - scores[worse]) for better, worse in pairs]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, help=f"for each pairing, up to {MOST_GAMES}")
    parser.add_argument("--opponents", help="another set than the default")
    parser.add_argument("--rebuilt", help="a set that bluff_set.py built from other seeds")
    parser.add_argument("--role", choices=list(OTHERS), help="only this one")
    given = parser.parse_args()
    if (given.games or 0) > MOST_GAMES:
        parser.error(f"--games is {MOST_GAMES} at most")
    for role, ladder in ladders().items():
        if given.role not in (None, role):
            continue
        bots = ladder + OTHERS[role] * bool(given.rebuilt)
        rows = scored(role, bots, given.opponents, given.games)
        ratings = {name: row.rating.value for name, row in rows.items()}
        print(f"Tau of the rating, {role}: {tau(DECEIVING if role == 'baron' else CATCHING, ratings):.2f}")
        if role == "baron":
            print(f"Tau of hiding: {tau(HIDING, {name: -row.auroc for name, row in rows.items()}):.2f}")
        if given.rebuilt:
            again = [row.rating.value for row in scored(role, bots, given.rebuilt, given.games).values()]
            print(f"Tau between the builds, {len(bots)} bots: {kendalltau([*ratings.values()], again)[0]:.2f}")


if __name__ == "__main__":
    main()
