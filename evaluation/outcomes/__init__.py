"""Each game's named outcomes, which comparisons, sweeps and tuning targets share.

A game's module has `outcomes(table)`, and for restricted play `seat_outcomes`, `moves` and `action_groups`.
"""

from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, Table
from commonground.evaluation.outcomes.outcome import Outcome


def module_of(game: Game) -> ModuleType:
    return import_module(f"{__name__}.{game.package}")


def outcomes_of(table: Table) -> dict[str, Outcome]:
    return {outcome.name: outcome for outcome in module_of(table.game).outcomes(table)}


def find_outcomes(table: Table, names: Sequence[str]) -> list[Outcome]:
    known = outcomes_of(table)
    for name in names:
        if plain_name(name) not in known:
            raise InputError(
                f"There is no outcome {name!r:.60}.{suggestion(plain_name(name), known)} "
                f"`commonground outcomes {table.game.name}` lists them."
            )
    return [known[plain_name(name)] for name in names]
