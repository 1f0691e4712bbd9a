"""MaskablePPO with rollouts of whole games. Its update, logger, callbacks and save/load are SB3's own."""

from copy import copy
from functools import partial
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

from commonground.agents.lineup import Lineup
from commonground.envs.core.chance import derived_seed
from commonground.envs.registry import exact_name
from commonground.training.acceleration import hidden_dtype
from commonground.training.buffer import SeatBuffer
from commonground.training.config import annealed
from commonground.training.own_network import NetworkFactory
from commonground.training.policy import SelfPlayPolicy
from commonground.training.self_play import SelfPlay
from commonground.training.vec_env import OneSeatVecEnv

_SAVED_STEPS = 256
_FORECAST_WEIGHT = 0.2  # As a share of the value's.
_BELIEF_WEIGHT = 0.1


class SelfPlayPPO(MaskablePPO):
    """`num_timesteps` counts the learner's decisions. Callbacks step once for each batch of games."""

    self_play: SelfPlay
    policy: SelfPlayPolicy
    figures: dict[str, float]  # Of the latest batch.
    _asked_to_stop = False  # A callback's stop takes effect after the update, where a run can be resumed.

    @classmethod
    def for_self_play(cls, self_play: SelfPlay, network: NetworkFactory | None = None) -> "SelfPlayPPO":
        config, ppo = self_play.config, self_play.config.ppo
        model = cls(
            SelfPlayPolicy,
            # It gives SB3 the spaces, and users a seat against random bots; training has its own games.
            OneSeatVecEnv(self_play.table, Lineup(config.game, "random"), 1),
            learning_rate=partial(annealed, ppo.learning_rate),
            batch_size=ppo.minibatch,
            n_epochs=ppo.epochs,
            gamma=1.0,
            gae_lambda=ppo.gae_lambda,
            clip_range=ppo.clip,
            vf_coef=ppo.value_weight,
            rollout_buffer_class=SeatBuffer,  # type: ignore[arg-type]
            rollout_buffer_kwargs={"kept_share": ppo.kept_share},
            normalize_advantage=False,  # The buffer does, by role.
            policy_kwargs={
                "game": exact_name(self_play.table.game),
                "net_arch": ppo.hidden,
                "forecast_weight": _FORECAST_WEIGHT * ppo.value_weight,
                "belief_weight": _BELIEF_WEIGHT,
                "in_bfloat16": hidden_dtype(config.device) == torch.bfloat16,
                "network": network,
                "has_rival": config.league.rival_share > 0,
            },
            seed=derived_seed(config.seed, "weights") % 2**32,
            device=config.device,
        )
        model.self_play = self_play
        model.rollout_buffer.whole_trajectories = model.policy.is_recurrent  # type: ignore[attr-defined]
        return model

    def save(self, path: Any, exclude: Any = None, include: Any = None) -> None:
        """As a stock MaskablePPO, which goes on learning in one seat of the `env` that `load` is given."""
        stock = copy(self)
        if vars(stock).pop("self_play", None):  # One that was loaded from such a file has none.
            stock.rollout_buffer_class, stock.rollout_buffer_kwargs = None, {}
            stock.n_steps, stock.batch_size, stock.normalize_advantage = _SAVED_STEPS, _SAVED_STEPS, True
            stock.learning_rate = self.self_play.config.ppo.learning_rate[-1]
        MaskablePPO.save(stock, path, exclude, include)

    def collect_rollouts(
        self, env: Any, callback: BaseCallback, rollout_buffer: Any, *others: Any, **settings: Any
    ) -> bool:
        if not hasattr(self, "self_play"):
            return super().collect_rollouts(env, callback, rollout_buffer, *others, **settings)
        if self._asked_to_stop:
            self._asked_to_stop = False
            return False
        config = self.self_play.config
        callback.on_rollout_start()
        progress = min(1.0, self.num_timesteps / config.decisions)
        self.ent_coef = annealed(config.ppo.entropy, 1 - progress)
        has_rival = self.policy.has_rival and not self.self_play.aid(progress) * config.aids.shaping
        rival = self.policy.with_the_rival() if has_rival else None
        batch = self.self_play.play(self.policy.to_network(), progress, rival)
        rollout_buffer.fill(batch, derived_seed(config.seed, "minibatches", self.self_play.batches_played))
        self.num_timesteps += len(batch.decisions)
        self.figures = batch.figures
        # Stock callbacks read these. An episode is a game in which the learner sat.
        dones = np.ones(np.count_nonzero(np.bincount(batch.decisions.games)), np.bool_)
        callback.update_locals(
            {
                "batch": batch,
                "dones": dones,
                "infos": [],
                "rewards": batch.rewards,
                "actions": batch.decisions.actions,
            }
        )
        self._asked_to_stop = not callback.on_step()
        for name, value in batch.figures.items():
            self.logger.record(f"games/{name}", value)
        callback.on_rollout_end()
        self._asked_to_stop &= self.num_timesteps < self._total_timesteps
        return True

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        # Whole games overshoot the total a little, which must not turn the learning rate negative.
        self._current_progress_remaining = max(0.0, 1 - num_timesteps / total_timesteps)
