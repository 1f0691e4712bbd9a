"""Who plays: each seat's type, which is its ambition and its skill, and the groups that deal types."""

import numpy as np

from commonground.envs.common_ground.records import Private, Public, State
from commonground.envs.core.chance import scramble
from commonground.envs.core.kernel import inlined, kernel

SKILLS = ("first_game", "beginner", "casual", "regular", "expert")
EXPERT = len(SKILLS) - 1

# A seat draws one of its group's ambitions, in hundredths, and one of its skills. Experts draw nothing:
# they have the table's `ambition`.
GROUP_TYPES = {
    "expert": ((50, 50, 50, 50, 50), (4, 4, 4, 4, 4)),
    "family": ((0, 10, 25, 25, 50), (0, 0, 1, 1, 2)),
    "hobby": ((20, 35, 50, 65, 80), (1, 2, 3, 3, 4)),
    "cutthroat": ((70, 80, 90, 100, 100), (3, 3, 4, 4, 4)),
}
GROUPS = tuple(GROUP_TYPES)
_TYPES = np.array(list(GROUP_TYPES.values()))
_DRAWS = np.uint64(_TYPES.shape[-1])


@kernel
def deal_types(state: State, seed: np.uint64, observer: int) -> None:
    """To every seat but `observer`. They come from the seed alone, so every group meets the same deals."""
    group, lot = state.public.setup.group, scramble(~np.uint64(seed))
    for number in range(state.public.setup.players if group else 0):
        lot = scramble(lot)
        if number != observer:
            state.private[number].own_ambition = 1 + _TYPES[group, 0, lot % _DRAWS]
            state.private[number].inexperience = EXPERT - _TYPES[group, 1, lot // _DRAWS % _DRAWS]


@inlined
def ambition_of(public: Public, private: Private) -> float:
    return (private.own_ambition - 1) / 100 if private.own_ambition else float(public.setup.ambition)
