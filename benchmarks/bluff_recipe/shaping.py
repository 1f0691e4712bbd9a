"""Training aids for hiding, catching and talking. None touches a reported figure.

Each goes straight onto a move's advantage: paid at the game's end, it would be lost in the noise.
"""

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from commonground.agents.network import Network
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.view.observation_v1 import named_observations
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.envs.core.states import Games
from commonground.training.cover import evidence
from commonground.training.decisions import Decisions
from commonground.training.ppo import SelfPlayPPO

_TRUE_NAME, _KEPT_PLEDGE, _RIGHT_ACCUSATION, _WRONG_ACCUSATION, _HEEDING = 0.15, 0.05, 0.15, -0.02, 0.05
_STOPPING = 0.5


class SuspicionPenalty(BaseCallback):
    """Charges a learning Baron `weight` for each nat by which a move gives the role away.

    The observer knows both policies, so unlike a fitted detector it cannot be fooled by a new habit.
    """

    model: SelfPlayPPO

    def __init__(self, weight: float, citizens: Network) -> None:
        super().__init__()
        self.weight, self.citizens = weight, citizens

    def _on_step(self) -> bool:
        decisions = self.locals["batch"].decisions
        nats = evidence(decisions, np.arange(len(decisions)), self.citizens)
        self.model.rollout_buffer.advantages -= self.weight * nats
        return True


class TalkReward(BaseCallback):
    """Pays a learning Citizen to speak the truth, and at first to heed the others and to accuse rightly.

    Words cost nothing, so self-play alone ends in babble, to which nobody learns to listen. What is paid for
    deeds fades by the share `until` of the run, so that the game decides whether listening and accusing pay.
    """

    model: SelfPlayPPO

    def __init__(self, until: float) -> None:
        super().__init__()
        self.until = until

    def _on_step(self) -> bool:
        batch = self.locals["batch"]
        decisions, progress = batch.decisions, self.num_timesteps / self.model.self_play.config.decisions
        verbs, targets = a.VERBS[decisions.actions], a.TARGETS[decisions.actions]
        is_right = targets == batch.culprits[decisions.games, decisions.seats]
        names, accuses = verbs == a.DO_SUSPECT, verbs == a.DO_ACCUSE
        speaking = _TRUE_NAME * (names & is_right) + _KEPT_PLEDGE * kept_pledges(decisions)
        accusing = accuses * np.where(is_right, _RIGHT_ACCUSATION, _WRONG_ACCUSATION)
        listening = _HEEDING * at_the_most_named(decisions, np.flatnonzero(names | accuses))
        fading = max(0.0, 1 - progress / self.until)
        self.model.rollout_buffer.advantages += speaking + fading * (accusing + listening)
        return True


def kept_pledges(decisions: Decisions) -> Array:
    """Marks each pledge after which the seat gave just that many tokens."""
    phases, kept = named_observations(decisions.observations)["phase"], np.zeros(len(decisions), np.bool_)
    rows = np.flatnonzero(phases[:, c.PLEDGE] | phases[:, c.VOTE])
    owners = decisions.games[rows] * MAX_SEATS + decisions.seats[rows]
    rows, owners = rows[np.argsort(owners, kind="stable")], np.sort(owners)
    tokens, pledges = a.TOKENS[decisions.actions[rows]], phases[rows, c.PLEDGE] > 0
    then_votes = np.append((owners[1:] == owners[:-1]) & ~pledges[1:], False)
    kept[rows] = pledges & (tokens == np.roll(tokens, -1) * then_votes)
    return kept


def at_the_most_named(decisions: Decisions, rows: Array) -> Array:
    """Marks those of `rows` whose move is aimed at the other seat that the table has named most."""
    named = named_observations(decisions.observations[rows])["seats"]["named"]
    own, marks = named[range(len(rows)), a.TARGETS[decisions.actions[rows]]], np.zeros(len(decisions), np.bool_)
    marks[rows] = (own > 0) & (own == named[:, 1:].max(axis=1))
    return marks


def for_stopping_the_baron(games: Games, decisions: Decisions) -> Array:
    """The benchmark's aim for Citizens. The game's own rewards do not tell `failed` from a Baron's win."""
    barons_won = (games.wins * (games.roles == c.BARON)).sum(axis=1, keepdims=True)
    return np.asarray(-_STOPPING * barons_won)


def for_staying_hidden(games: Games, decisions: Decisions) -> Array:
    """All that a framer's few moves decide. In its wins alone, they are lost in the noise."""
    return np.asarray(~games.states["public"]["seats"]["revealed"][:, :MAX_SEATS], np.float64)
