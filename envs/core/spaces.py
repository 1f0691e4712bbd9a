"""The spaces of the Gymnasium-style environments, and what those do with an action that is not legal."""

from typing import Any

import numpy as np
from gymnasium import spaces

from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game
from commonground.envs.core.layout import LIMIT
from commonground.envs.core.records import Array


def observation_scale(game: Game, scaled: bool) -> Array:
    """What observations are multiplied by: float32 near -1 to 1, or the environments' own int8."""
    return game.layout.scale if scaled else np.ones(game.layout.size, np.int8)


def scaled_space(scale: Array) -> spaces.Box:
    """Holds every observation once it is multiplied by `scale`."""
    return spaces.Box(-LIMIT * scale, LIMIT * scale, dtype=scale.dtype)


class LegalActions(spaces.Discrete):
    """`sample()` picks among the actions that are legal now, unless it is given a mask or probabilities.

    A copy is a plain `Discrete`: it could not follow the game, and a saved model must load without us.
    """

    legal: Array | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(self.legal if mask is None and probability is None else mask, probability)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return (
            spaces.Discrete,
            (int(self.n),),
            {key: each for key, each in vars(self).items() if key != "legal"},
        )

    @classmethod
    def revived(cls, copy: spaces.Discrete, legal: Array | None) -> "LegalActions":
        """For the copy of an environment, which does follow its game."""
        space = cls(int(copy.n))
        vars(space).update(vars(copy), legal=legal)
        return space


def with_no_op(game: Game, masks: Array) -> Array:
    """Learners cannot take an empty mask, so a seat that is not asked gets one action."""
    masks = masks.copy()
    masks[..., game.no_op] |= ~masks.any(axis=-1)
    return masks


def checked_illegal(illegal: str, *ways: str) -> str:
    if illegal not in ways:
        raise InputError(f"illegal is one of {', '.join(ways)}, not {illegal!r:.40}.")
    return illegal


def made_legal(masks: Array, actions: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """The actions with a random legal one for each that is not, and which those were."""
    actions = np.array(actions)
    illegal = ~masks[np.arange(len(masks)), actions]
    actions[illegal] = (random.random(masks[illegal].shape) + masks[illegal]).argmax(axis=1)
    return actions, illegal
