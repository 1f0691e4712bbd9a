"""What every game's view reader needs: refusals that name a field, and the table that a view describes."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Options, Position, Table

MAX_RULES_CHARACTERS = 150_000


def refusal(field: str, reason: str) -> InputError:
    return InputError(f"view: {field}: {reason}")


def table_for(game: Game, options: Options, rules: Mapping[str, Any]) -> Table:
    """The same object for the same options and rules, since checking and packing a ruleset is slow."""
    text = json.dumps(rules) if rules else ""
    if len(text) > MAX_RULES_CHARACTERS:
        raise refusal("rules", f"longer than the limit of {MAX_RULES_CHARACTERS:,} characters.")
    return _table(game, options, text)


@lru_cache(maxsize=128)
def _table(game: Game, options: Options, rules: str) -> Table:
    ruleset = game.ruleset.default()
    if rules:
        try:
            ruleset = game.ruleset.load(json.loads(rules))
        except InputError as error:
            raise refusal("rules", str(error).removeprefix("ruleset: ")) from None
    return Table(game, options, ruleset)


def check_legal(position: Position, listed: Sequence[str]) -> None:
    """A client whose list differs from ours plays other rules, or has described its table wrongly."""
    table = position.table
    masks = table.look(position.public, position.private, np.array([position.seat]))[1]
    legal = table.names_of(masks[0])
    if legal == listed:
        return
    if wrong := sorted(set(listed) - set(legal)):
        raise refusal("legal", f"{wrong[0]!r} is not legal in this position.")
    if missing := sorted(set(legal) - set(listed)):
        raise refusal("legal", f"{missing[0]!r} is legal in this position, but is not listed.")
