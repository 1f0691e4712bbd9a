"""Makes each game about even. Where one side nearly always wins, neither has anything to learn from."""

import numpy as np

from commonground.agents.network import Network
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games

_STEPS = (10.0, 5.0, 2.5, 1.25, 0.6)
# Some games stay lopsided, as a designer's box may be.
_SPREADS, _SPREAD_CHANCES = (1.5, 5.0), (0.8, 0.2)


def handicaps(table: Table, setups: Array, network: Network, random: np.random.Generator) -> Array:
    """For each game, about the handicap at which the network's first forecast is 0, found by bisection.

    It looks at other deals than those to be played, or the handicap would tell a seat their secrets.
    """
    handicap, table = table.game.hints.handicap, table.in_version(network.game)
    assert handicap is not None
    amounts = np.zeros(len(setups))
    for step in _STEPS:
        handicap(tried := setups.copy(), amounts.round().astype(np.int16))
        games = Games.dealt(table, random.integers(2**63, size=len(setups), dtype=np.uint64), tried)
        rows, seats = games.waiting()
        outputs = network.outputs(games.look(rows, seats)[0])
        amounts[rows] -= step * np.sign(outputs[:, network.head.forecasts.start])
    return amounts + random.normal(0, random.choice(_SPREADS, len(setups), p=_SPREAD_CHANCES))
