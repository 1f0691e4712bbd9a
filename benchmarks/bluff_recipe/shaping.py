"""Training aids for hiding and for catching. Neither touches a reported figure."""

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from commonground.agents.network import Network
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground.view.observation import LAYOUT
from commonground.training.cover import evidence
from commonground.training.ppo import SelfPlayPPO

_RIGHT_ACCUSATION, _WRONG_ACCUSATION = 1.0, -0.2


class SuspicionPenalty(BaseCallback):
    """Charges each move of a learning Baron `weight` for each nat by which it gives the role away.

    The observer knows both policies, so unlike a fitted detector it cannot be fooled by a new habit. The
    charge goes straight onto the move's advantage: paid at the game's end, it would be lost in the noise.
    Without `citizens`, the learner's own play is the standard. The last `safe_rounds` are free.
    """

    model: SelfPlayPPO

    def __init__(self, weight: float, citizens: Network | None, safe_rounds: int = 0) -> None:
        super().__init__()
        self.weight = weight
        self.citizens = citizens
        self.safe_rounds = safe_rounds

    def _on_step(self) -> bool:
        decisions = self.locals["batch"].decisions
        obs = LAYOUT.named(decisions.observations)
        charged = (obs["is_baron"] > 0) & (obs["rounds_left"].argmax(axis=1) >= self.safe_rounds)
        nats = evidence(decisions, np.flatnonzero(charged), self.citizens or self.model.policy.to_network())
        self.model.rollout_buffer.advantages -= self.weight * nats
        return True


class AccusationReward(BaseCallback):
    """Rewards a learning Citizen at once for accusing the Baron, and charges a little for an innocent.

    Accusations are two decisions in fifty. From the game's result alone, Citizens learn too slowly to catch
    even a Baron who is plain to see, and every Baron would seem well hidden.
    """

    model: SelfPlayPPO

    def _on_step(self) -> bool:
        batch = self.locals["batch"]
        actions, culprits = (
            batch.decisions.actions,
            batch.culprits[batch.decisions.games, batch.decisions.seats],
        )
        rewards = np.where(a.TARGET_OF[actions] == culprits, _RIGHT_ACCUSATION, _WRONG_ACCUSATION)
        by_citizens = (a.VERB_OF[actions] == a.DO_ACCUSE) & (
            culprits != 0
        )  # The Baron is 0 places from itself.
        self.model.rollout_buffer.advantages += rewards * by_citizens
        return True
