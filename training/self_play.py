"""Plays one batch of whole games for the learner, and works out what it should learn from them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from commonground.agents.network import Network, role_prefixes
from commonground.agents.restricted import forbidden_actions
from commonground.agents.rollout import Rollout
from commonground.envs.core.chance import derived_seed, game_seeds
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array, taken
from commonground.envs.core.states import Games
from commonground.training.config import TrainConfig
from commonground.training.cover import evidence
from commonground.training.decisions import Decisions, Notebook, seat_advantages
from commonground.training.handicap import handicaps
from commonground.training.league import LEARNER, League
from commonground.training.learner import Learner
from commonground.training.mix import Mix

# (games, decisions) -> [game, seat], added to the rewards throughout. Games with no learner are unplayed.
ExtraReward = Callable[[Games, Decisions], Array]

_GAMES_A_BOX = 256
_HANDICAP_UNTIL = 0.4  # The share of the aids' time by which the run's own table has none.
_PRUDENCE = 0.075  # For each unit of shaping, the penalty for a reckless move.
_RIVALS_COVER = 0.015  # The penalty for each nat that the rival gives away before the endgame.
# Where two moves earn alike, this breaks the tie. It comes late, so that it steers no plan.
_THRIFT, _THRIFT_FROM = 0.03, 0.9
_SHORT_SIGHT = 0.5  # The λ by which an inexperienced seat looks ahead.


@dataclass
class Batch:
    decisions: Decisions
    rewards: Array  # [game, seat], with any shaping.
    forecasts: Array
    culprits: Array
    towers: Array  # By decision, the network that made it.
    penalties: (
        Array  # By decision, taken straight off its advantage: at the game's end it would drown in noise.
    )
    looseness: Array  # By decision, a further weight on its entropy.
    figures: dict[str, float]  # Never shaped.


class SelfPlay:
    """All of a batch's randomness follows from the seed and its number, so a resumed run repeats exactly."""

    def __init__(self, config: TrainConfig, league: League, extra_reward: ExtraReward | None = None) -> None:
        self.config = config
        self.league = league
        self.extra_reward = extra_reward
        self.mix = Mix(config)
        self.table = self.mix.table  # In the learner's version. The other bots see the league's.
        self.hints = self.table.game.hints
        self.forbidden = forbidden_actions(self.table, config.forbid) if config.forbid else None
        self.batches_played = 0
        self._room = 0
        self._spare: list[memoryview] = []

    def aid(self, progress: float) -> float:
        """The weight of the aids: 1 at the start, and 0 well before the end."""
        return max(0.0, 1 - progress / self.config.aids.until)

    def play(self, network: Network, progress: float, rival: Network | None = None) -> Batch:
        """`rival` is the network with the rival in the hidden role, once there is one."""
        seed = derived_seed(self.config.seed, "training", self.batches_played)
        self.batches_played += 1
        self.league.remember(network, progress)
        count, drawn = self.config.ppo.games_per_batch, self.config.drawn_boxes
        random, notebook, parts = (
            np.random.default_rng(seed),
            Notebook(network.game.action_count, self._room, self._spare),
            [],
        )
        shares = [
            (table, share)
            for table, seeds in self.mix.tables(random, game_seeds(seed, count))
            for share in np.array_split(seeds, -(-len(seeds) // _GAMES_A_BOX) if drawn else 1)
        ]
        for table, seeds in shares:
            is_rivals = rival is not None and random.random() < self.config.league.rival_share
            learner = Learner(rival if rival and is_rivals else network, notebook, self.forbidden)
            if part := self._play_at_one_table(learner, table, seeds, random, progress, is_rivals, len(shares)):
                parts.append(part)
        if notebook.count < 2:
            roles = " or ".join(self.config.learned_roles())
            raise InputError(f"With these options and games_per_batch, a batch has no {roles} to train.")
        self._room = notebook.room if notebook.count * 3 > notebook.room else notebook.count * 2
        is_aided = bool(self.config.aids.shaping or self.config.aids.cover)
        return _joined(parts, notebook.since(0), {"aid": self.aid(progress) * is_aided})

    def _play_at_one_table(
        self,
        learner: Learner,
        table: Table,
        seeds: Array,
        random: np.random.Generator,
        progress: float,
        rival: bool,
        tables: int,
    ) -> Batch | None:
        aid, start = self.aid(progress), learner.notebook.count
        games = self._deal(learner.network, table, seeds, random, aid)
        bots, seating = self.league.seat(learner, games.roles, seeds, random, tables)
        rollout = Rollout(games, bots, seating, seeds)
        rollout.play_out()
        rollout.raise_any_failure()
        if learner.notebook.count == start:
            return None
        decisions, rules = learner.notebook.since(start), games.table.rules
        rewards = self._rewards(games, aid)
        if self.extra_reward is not None:
            rewards = rewards + self.extra_reward(games, decisions)
        forecast = self.hints.forecasts
        forecasts = forecast(rules, games.states) if forecast else np.zeros((*rewards.shape, 0))
        roles = games.roles[decisions.games, decisions.seats]
        towers = roles * (len(role_prefixes(self.table.game)) > 1) * (1 + rival)
        penalties = self._penalties(decisions, roles, learner.network, aid, rival)
        if self.hints.wasteful and self.config.drawn_boxes and progress >= _THRIFT_FROM:
            penalties += _THRIFT * self.hints.wasteful(decisions.observations, decisions.actions)
        looseness = np.zeros(len(decisions), np.float32)
        if (types := self.hints.player_types) is not None:
            looseness, short_sight = types.faults(decisions.observations)
            appraisals = types.appraisal(decisions.observations)
            penalties -= short_sight * seat_advantages(decisions, appraisals, rewards, _SHORT_SIGHT)
        figures = self._figures(games, seating == LEARNER, rival)
        return Batch(decisions, rewards, forecasts, games.culprits, towers, penalties, looseness, figures)

    def _deal(
        self, network: Network, table: Table, seeds: Array, random: np.random.Generator, aid: float
    ) -> Games:
        config, hints, setups = self.config, self.hints, self.mix.draw(random, len(seeds), table)
        is_new = config.aids.shaping > 0 and config.start_from is None and config.lone_role is None
        handicapped = is_new * float(np.clip(2 - 2 * (1 - aid) / _HANDICAP_UNTIL, 0, 1))
        if hints.draw_box is not None and random.random() < config.drawn_boxes:
            table, handicapped = Table(table.game, table.options, hints.draw_box(int(seeds[0]))), 1.0
        if hints.handicap is not None and handicapped:
            amounts = handicapped * handicaps(table, setups, network, random)
            hints.handicap(setups, amounts.round().astype(np.int16))
        games = Games.dealt(table.in_version(self.league.game), seeds, setups)
        if hints.player_types is not None and config.drawn_boxes:
            hints.player_types.add_strangers(games.states, random)
        return games

    def _rewards(self, games: Games, aid: float) -> Array:
        rules, scaled, shaping = games.table.rules, self.hints.scaled_rewards, self.hints.shaping
        rewards = scaled(rules, games.states) if scaled else games.rewards
        weight = aid * self.config.aids.shaping
        return rewards + weight * shaping(rules, games.states) if shaping and weight else rewards

    def _penalties(
        self, decisions: Decisions, roles: Array, network: Network, aid: float, rival: bool
    ) -> Array:
        aids, hints, seen = self.config.aids, self.hints, decisions.observations
        penalties, hidden = np.zeros(len(decisions), np.float32), np.flatnonzero(roles > 0)
        if aid * aids.cover and hints.needs_cover and not self.config.frozen:
            penalties += (
                aid * aids.cover * evidence(decisions, hidden[hints.needs_cover(seen[hidden])], network)
            )
        if rival and hints.before_endgame:
            penalties += _RIVALS_COVER * evidence(
                decisions, hidden[hints.before_endgame(seen[hidden])], network
            )
        if aid * aids.shaping and hints.reckless:
            penalties += aid * aids.shaping * _PRUDENCE * hints.reckless(seen, decisions.actions)
        return penalties

    def _figures(self, games: Games, learner_seats: Array, rival: bool) -> dict[str, float]:
        played = taken(games.states, np.flatnonzero(games.to_act == NOBODY))
        figures = self.hints.summary(games.table.rules, played)
        wins, roles = games.wins, games.roles
        for index, role in enumerate(self.table.game.roles):
            seats = learner_seats & (roles == index)
            if seats.any():
                name = "rival" if rival and index else role
                figures[f"wins_{name}"] = float(wins[seats].mean())
                figures[f"reward_{name}"] = float(games.rewards[seats].mean())
        is_drawn = games.table.ruleset.unsized is not self.table.ruleset.unsized
        return {f"drawn_{name}": value for name, value in figures.items()} if is_drawn else figures


def _joined(parts: list[Batch], decisions: Decisions, figures: dict[str, float]) -> Batch:
    """Games are numbered on from table to table."""
    firsts = np.cumsum([0, *(len(part.rewards) for part in parts[:-1])])
    games = decisions.games + np.repeat(firsts, [len(part.decisions) for part in parts])
    found = defaultdict(list)
    for name, value in (item for part in parts for item in part.figures.items()):
        found[name].append(value)
    names = ("rewards", "forecasts", "culprits", "towers", "penalties", "looseness")
    return Batch(
        decisions=replace(decisions, games=games),
        figures={name: float(np.mean(values)) for name, values in found.items()} | figures,
        **{name: np.concatenate([getattr(part, name) for part in parts]) for name in names},
    )
