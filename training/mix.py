"""The options that vary from game to game in training."""

from itertools import product
from typing import Any

import numpy as np
from pydantic import ValidationError

from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array, taken
from commonground.training.config import TrainConfig


class Mix:
    """Every combination of them that goes together, with its chance."""

    def __init__(self, config: TrainConfig) -> None:
        self.table = table = config.table()
        self._by_size: dict[int, Table] = {}  # Only for a box with `by_seats`.
        varying = [name for name in table.game.hints.option_mix if name not in config.options]
        setups, chances = [], []
        for picks in product(*(_weights(config, table.game, name).items() for name in varying)):
            values = {name: value for name, (value, _) in zip(varying, picks, strict=True) if value is not None}
            try:
                options = table.game.options(**config.options, **values)
                setups.append(options.pack(table.ruleset.at(options.players)))
            except (ValidationError, InputError):
                continue
            if table.ruleset.unsized.by_seats and options.players not in self._by_size:
                self._by_size[options.players] = Table(table.game, options, table.ruleset)
            chances.append(np.prod([weight for _, weight in picks]))
        if not setups:
            raise InputError("The option values that the config's mix gives weight to do not go together.")
        self._setups, self._chances = np.concatenate(setups, dtype=table.setup.dtype), chances / np.sum(chances)

    def tables(self, random: np.random.Generator, seeds: Array) -> list[tuple[Table, Array]]:
        """A batch's games by table. Games at one share its rules, so a box with `by_seats` has one a size."""
        if len(self._by_size) < 2:
            return [(next(iter(self._by_size.values()), self.table), seeds)]
        sizes = random.choice(self._setups["players"], len(seeds), p=self._chances)
        return [(self._by_size[size], seeds[sizes == size]) for size in np.unique(sizes).tolist()]

    def draw(self, random: np.random.Generator, count: int, table: Table) -> Array:
        """Setups for the games at one of `tables`."""
        chances = self._chances
        if len(self._by_size) > 1:
            chances = chances * (self._setups["players"] == table.players)
            chances /= chances.sum()
        return taken(self._setups, random.choice(len(self._setups), count, p=chances))


def _weights(config: TrainConfig, game: Game, option: str) -> dict[Any, float]:
    """None stands for the option's default, which may depend on the others."""
    usual = game.hints.option_mix[option]
    if (given := config.mix.weights.get(option)) is not None:
        weights = {value: given.get(plain_name(str(value)), 0.0) for value in usual}
    else:
        weights = {value: config.mix.others * each / sum(usual.values()) for value, each in usual.items()}
        default = game.options.model_fields[option].default
        weights[default] = weights.get(default, 0) + 1 - config.mix.others
    return {value: weight for value, weight in weights.items() if weight}
