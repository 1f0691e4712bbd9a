"""Fits a trained network to a table whose inputs and actions lie otherwise: another box, or another version."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from commonground.agents.head import head_of
from commonground.agents.network import Network, role_prefixes
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array


class CarryOver(NamedTuple):
    """The observation that the network knows is `inputs @ the new one + constant`."""

    game: Game  # The version that it is fitted to: the table's, or one that the table's begins with.
    inputs: Array
    constant: Array
    parts: Mapping[str, str]  # For an action part, the known one that stands for it, if that is another.


@lru_cache(maxsize=32)
def carried_over(network: Network, home: Table, table: Table) -> Network:
    """`home` is where it was trained."""
    find = table.game.part("carry_over")
    if network.factory or not network.towers or find is None:
        if network.game is not table.game:
            raise InputError(
                f"This network of your own was made for {network.game.env_name}, and cannot play "
                f"{table.game.env_name}. Train it on this ruleset."
            )
        return network
    if (carry := find(home, table)) is None:
        return network
    known = {name: row for row, name in enumerate(network.head.names)}
    names = head_of(carry.game).names
    sources = [carry.parts.get(name, name) for name in names]
    rows = [*(known.get(name, 0) for name in sources), *range(network.head.value, network.head.size)]
    # Moves that stand for one known move share its chance between them.
    shares = Counter(carry.parts.values())
    dilution = [log(shares[carry.parts[name]]) if name in carry.parts else 0.0 for name in names]
    weights = dict(network.weights)
    for prefix in role_prefixes(network.game)[: len(network.towers)]:
        first, last = f"{prefix}layers.0", f"{prefix}layers.{len(network.hidden)}"
        matrix = weights[f"{first}.weight"] * network.game.layout.scale
        weights[f"{first}.weight"] = matrix @ carry.inputs / carry.game.layout.scale
        weights[f"{first}.bias"] = weights[f"{first}.bias"] + matrix @ carry.constant
        weights[f"{last}.weight"] = weights[f"{last}.weight"][rows]
        weights[f"{last}.bias"] = weights[f"{last}.bias"][rows] - np.pad(
            dilution, (0, len(rows) - len(dilution))
        )
    return Network(carry.game, weights)
