"""Plays one batch of whole games for the learner, and works out what it should learn from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from commonground.agents.network import Network
from commonground.agents.restricted import forbidden_actions
from commonground.agents.rollout import Rollout
from commonground.envs.core.chance import derived_seed, game_seeds
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.envs.core.records import NOBODY, Array, taken
from commonground.envs.core.states import Games
from commonground.training.buffer import Decisions
from commonground.training.config import TrainConfig
from commonground.training.cover import evidence
from commonground.training.league import LEARNER, League
from commonground.training.learner import Learner, held_back

# (games, decisions) -> [game, seat], added to the rewards throughout. Games with no learner are unplayed.
ExtraReward = Callable[[Games, Decisions], Array]

_HANDICAP_RANGE = (-20.0, 8.0)
_HANDICAP_STEP = 6.0
_HANDICAP_SPREAD = 2.0
_ENDGAME = 0.55  # The share of a game after which a sleeper turns.


@dataclass
class Batch:
    decisions: Decisions
    rewards: Array  # [game, seat], with any shaping.
    forecasts: Array
    culprits: Array
    charges: Array  # By decision, taken straight off its advantage: at the game's end it would drown in noise.
    figures: dict[str, float]  # Never shaped.


class Arena:
    """All of a batch's randomness follows from the seed and its number, so a resumed run repeats exactly."""

    def __init__(self, config: TrainConfig, league: League, extra_reward: ExtraReward | None = None) -> None:
        self.config = config
        self.league = league
        self.extra_reward = extra_reward
        self.table = config.table()
        self.hints = self.table.game.hints
        self.forbidden = forbidden_actions(self.table, config.forbid) if config.forbid else None
        self.batches_played = 0
        self.handicap = 0.0  # Where the first role would win about half its games.
        self._setups, self._setup_chances = self._option_mix()

    def aid(self, progress: float) -> float:
        """The weight of the aids: 1 at the start, and 0 well before the end."""
        return max(0.0, 1 - progress / self.config.aids.until)

    def play(self, network: Network, progress: float, rival: bool = False) -> Batch:
        seed = derived_seed(self.config.seed, "training", self.batches_played)
        self.batches_played += 1
        self.league.remember(network, progress)
        random, aid = np.random.default_rng(seed), self.aid(progress)
        seeds = game_seeds(seed, self.config.ppo.games_per_batch)
        games = Games.dealt(self.table, seeds, self._draw_setups(random, len(seeds), aid))
        studied = self._studied_seats(games.roles, progress, seed)
        learner = Learner(network, studied, self.forbidden, self.league.sleepers(games.roles, seed, rival))
        bots, seating = self.league.seat(learner, games.roles, seeds, random)
        rollout = Rollout(games, bots, seating, seeds)
        rollout.play_out()
        rollout.raise_any_failure()
        decisions = learner.decisions()
        if decisions is None or len(decisions) < 2:
            roles = " or ".join(self.config.learned_roles())
            raise InputError(f"With these options and games_per_batch, a batch has no {roles} to train.")
        figures = self._figures(games, seating == LEARNER, rival)
        first_role_wins = figures.get(f"wins_{self.table.game.roles[0]}", 0.5) if aid else 0.5
        self.handicap = float(
            np.clip(self.handicap + _HANDICAP_STEP * (first_role_wins - 0.5), *_HANDICAP_RANGE)
        )
        rewards = self._rewards(games, aid)
        if self.extra_reward is not None:
            rewards = rewards + self.extra_reward(games, decisions)
        forecast = self.hints.forecasts
        forecasts = forecast(self.table.rules, games.states) if forecast else np.zeros((*rewards.shape, 0))
        charges = self._charges(games, decisions, learner, progress)
        return Batch(decisions, rewards, forecasts, games.culprits, charges, figures | {"aid": aid})

    def _option_mix(self) -> tuple[Array, Array]:
        """Every combination of the options that vary, and its chance."""
        config, game = self.config, self.table.game
        mix = {name: weights for name, weights in self.hints.option_mix.items() if name not in config.options}
        mix = {name: self._focused(name, weights) for name, weights in mix.items()} if config.vary else {}
        setups, chances = [], []
        for values in product(*mix.values()):
            try:
                table = game.table(self.table.ruleset, **config.options, **dict(zip(mix, values, strict=True)))
            except InputError:
                continue  # These options do not go together.
            setups.append(table.setup)
            chances.append(
                np.prod([weights[value] for weights, value in zip(mix.values(), values, strict=True)])
            )
        if not any(chances):
            raise InputError("The option values that the config's mix gives weight to do not go together.")
        return np.concatenate(setups, dtype=self.table.setup.dtype), np.array(chances) / np.sum(chances)

    def _focused(self, option: str, weights: Mapping[Any, float]) -> dict[Any, float]:
        if option in self.config.mix:
            return {value: self.config.mix[option].get(plain_name(str(value)), 0) for value in weights}
        focus, default = self.config.focus, getattr(self.table.options, option)
        shares = {value: (1 - focus) * weight / sum(weights.values()) for value, weight in weights.items()}
        return shares | {default: shares.get(default, 0) + focus}

    def _draw_setups(self, random: np.random.Generator, count: int, aid: float) -> Array:
        setups = taken(self._setups, random.choice(len(self._setups), count, p=self._setup_chances))
        aid = max(0.0, 1 - (1 - aid) / self.config.aids.handicap_until)
        if self.config.aids.handicap and self.hints.handicap and aid > 0:
            amounts = random.normal(self.handicap, _HANDICAP_SPREAD, count) * min(1.0, 2 * aid)
            self.hints.handicap(setups, amounts.round().astype(np.int16))
        return setups

    def _studied_seats(self, roles: Array, progress: float, seed: int) -> Array:
        share = np.interp(progress, (0, 1), self.config.ppo.first_role_share)
        studied: Array = (roles > 0) | (np.random.default_rng([seed, 1]).random(roles.shape) < share)
        return studied

    def _rewards(self, games: Games, aid: float) -> Array:
        rules, scaled, shaping = self.table.rules, self.hints.scaled_rewards, self.hints.shaping
        rewards = scaled(rules, games.states) if scaled else games.rewards
        weight = aid * self.config.aids.shaping
        return rewards + weight * shaping(rules, games.states) if shaping and weight else rewards

    def _charges(self, games: Games, decisions: Decisions, learner: Learner, progress: float) -> Array:
        aid, mimicry = self.aid(progress), np.interp(progress, (0, 1), self.config.league.mimicry)
        aids, hints, seen = self.config.aids, self.hints, decisions.observations
        charges = np.zeros(len(decisions), np.float32)
        if aid * aids.cover and hints.needs_cover and not self.config.frozen:
            exposed = np.flatnonzero(hints.needs_cover(seen))
            charges += aid * aids.cover * evidence(decisions, exposed, learner.network)
        if aid * aids.prudence and hints.reckless:
            charges += aid * aids.prudence * hints.reckless(seen, decisions.actions)
        if aid * aids.lie_low and hints.lying_low:
            hidden = games.roles[decisions.games, decisions.seats] > 0
            overt = np.flatnonzero(hidden & hints.lying_low.overt_actions(self.table)[decisions.actions])
            charges[overt] += aid * aids.lie_low * (hints.lying_low.elapsed(seen[overt]) < _ENDGAME)
        if mimicry and hints.lying_low and learner.sleepers is not None:
            held = held_back(hints.lying_low, learner.sleepers[decisions.games, decisions.seats], seen)
            charges += float(mimicry) * evidence(decisions, held, self.league.ordinary or learner.network)
        return charges

    def _figures(self, games: Games, learner_seats: Array, rival: bool) -> dict[str, float]:
        played = Games(self.table, taken(games.states, np.flatnonzero(games.to_act == NOBODY)))
        figures = self.hints.summary(self.table.rules, played.states)
        wins, roles = games.wins, games.roles
        for index, role in enumerate(self.table.game.roles):
            seats = learner_seats & (roles == index)
            if seats.any():
                name = "rival" if rival and index else role
                figures[f"wins_{name}"] = float(wins[seats].mean())
                figures[f"reward_{name}"] = float(games.rewards[seats].mean())
        return figures
