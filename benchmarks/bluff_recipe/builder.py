"""Trains and stores the bots of a new set of opponents."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from commonground.agents.botfile import SUFFIX, BotInfo, read_bot, write_tensors
from commonground.agents.loading import DEFAULT_BOT, BotSource, load_bot
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import write_atomically
from commonground.envs.core.game import Game
from commonground.evaluation.report import write_json
from commonground.evaluation.scoring.opponents import MANIFEST_FILE, RULESET_FILE, Manifest, sha256_of
from commonground.training import fine_tune

_PPO = {"learning_rate": (3e-4, 3e-5), "minibatch": 1024, "games_per_batch": 128}
_STANDARD_SEED = 0


class SetBuilder:
    """`effort` scales every training budget. The set takes the ruleset that its champion was trained on."""

    def __init__(
        self,
        game: Game,
        folder: Path,
        champion: BotSource,
        effort: float,
        seed: int,
        tell: Callable[[str], None],
    ) -> None:
        bot = load_bot(game, champion)
        if not isinstance(bot, NeuralBot) or bot.info is None or bot.path is None:
            raise InputError(f"A set is built from one bot file for every role, which '{bot.name}' is not.")
        self.game, self.folder = game, folder / game.package
        self.effort, self.seed, self.tell = effort, seed, tell
        if (self.folder / MANIFEST_FILE).exists():
            raise InputError(f"{self.folder} holds a frozen set. Build a new one in another folder.")
        self.ruleset = game.ruleset.default()
        if bot.info.ruleset_hash != self.ruleset.fingerprint:
            self.ruleset = game.ruleset.load(bot.info.config.get("ruleset"))
        self._entropy = bot.info.config["ppo"]["entropy"][-1]  # More would loosen the champion's play.
        self.files: dict[str, Path] = {}
        copy, weights = self._file(DEFAULT_BOT), bot.path.read_bytes()
        if copy.exists() and copy.read_bytes() != weights:
            raise InputError(f"{self.folder} holds an unfinished set from another champion. Empty it first.")
        write_atomically(copy, weights)
        self.champion = self._stored(DEFAULT_BOT)
        panel = {f"member_{number}": file for number, file in enumerate(game.part("panel").files, 1)}
        self.members = [name for name, file in panel.items() if file != bot.path and bot.path in panel.values()]
        for name in self.members:  # So that a rating does not rest on one training seed.
            self._store(name, *read_bot(panel[name], game))

    def train(
        self,
        name: str,
        start: NeuralBot,
        decisions: int,
        options: Mapping[str, Any],
        frozen: Mapping[str, BotSource] | None = None,
        aids: list[BaseCallback] | None = None,
        lone_role: str | None = None,
        ppo: Mapping[str, Any] | None = None,
    ) -> NeuralBot:
        """Fine-tune on the true rewards, with options that are not given varying. Returns the bot as stored."""
        if self._file(name).exists():  # From a build that was stopped.
            return self._stored(name)
        self.tell(f"Training {name}")
        small = {"games_per_batch": 16} if self.effort < 0.1 else {}  # A trial must not wait for a full batch.
        config = {"ppo": {**_PPO, "entropy": self._entropy, **(ppo or {}), **small}}
        bot = fine_tune(
            self.game.table(self.ruleset, **options),
            start,
            max(1, int(decisions * self.effort)),
            derived_seed(self.seed, name),
            frozen=frozen,
            lone_role=lone_role,
            config=config,
            callback=aids,
            varying=[option for option in self.game.options.model_fields if option not in options],
        )
        assert bot.info is not None
        self._store(name, bot.network, bot.info)
        return self._stored(name)

    def freeze(self, options: Mapping[str, Any], games: int, casts: dict[str, list[str]]) -> None:
        write_atomically(self.folder / RULESET_FILE, self.ruleset.to_toml())
        manifest = Manifest(
            name=self.folder.parent.name,
            game=self.game.name,
            options=dict(options),
            games=games,
            seed=_STANDARD_SEED,
            ruleset_hash=self.ruleset.fingerprint,
            files={name: sha256_of(file) for name, file in self.files.items()},
            casts=casts,
        )
        write_json(self.folder / MANIFEST_FILE, manifest.model_dump())

    def _file(self, name: str) -> Path:
        return self.files.setdefault(name, self.folder / f"{name}{SUFFIX}")

    def _store(self, name: str, network: Network, info: BotInfo) -> None:
        halves = {key: weights.astype(np.float16) for key, weights in network.weights.items()}
        write_tensors(self._file(name), halves, info)

    def _stored(self, name: str) -> NeuralBot:
        return NeuralBot(name, *read_bot(self._file(name), self.game), 0)
