"""Trains and stores the bots of a new set of opponents."""

from collections.abc import Callable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from commonground.agents.botfile import SUFFIX, BotInfo, read_bot, write_tensors
from commonground.agents.loading import DEFAULT_BOT, BotSource, load_bot
from commonground.agents.network import role_prefixes
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import merged, write_atomically
from commonground.envs.core.game import Game
from commonground.envs.core.records import Array
from commonground.evaluation.report import write_json
from commonground.evaluation.scoring.opponents import MANIFEST_FILE, RULESET_FILE, Manifest, sha256_of
from commonground.training import fine_tune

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
        self.files: dict[str, Path] = {}
        if self._file(DEFAULT_BOT).exists() and self._stored(DEFAULT_BOT).info != bot.info:
            raise InputError(f"{self.folder} holds an unfinished set from another champion. Empty it first.")
        self.champion = self._store(DEFAULT_BOT, bot.network.weights, bot.info)

    def train(
        self,
        name: str,
        start: NeuralBot,
        decisions: int,
        options: Mapping[str, Any],
        config: Mapping[str, Any],
        **settings: Any,
    ) -> NeuralBot:
        """`fine_tune` with these `settings`, and with options that are not given varying.

        Only the network of the role that learned is kept. Returns the bot as stored.
        """
        if self._file(name).exists():  # From a build that was stopped.
            return self._stored(name)
        self.tell(f"Training {name}")
        small = {"games_per_batch": 16} if self.effort < 0.1 else {}  # A trial must not wait for a full batch.
        bot = fine_tune(
            self.game.table(self.ruleset, **options),
            start,
            max(1, int(decisions * self.effort)),
            derived_seed(self.seed, name),
            config=merged(config, {"ppo": small}),
            varying=[option for option in self.game.options.model_fields if option not in options],
            **settings,
        )
        assert bot.info is not None
        prefix = role_prefixes(self.game)[self.game.roles.index(bot.info.roles[0])]
        weights = bot.network.weights.items()
        own = {key.removeprefix(prefix): each for key, each in weights if key.startswith(f"{prefix}layers.")}
        return self._store(name, own, bot.info)

    def freeze(self, options: Mapping[str, Any], games: int, casts: dict[str, list[str]]) -> None:
        """Files that no cast names were only steps on the way."""
        for name in self.files.keys() - {DEFAULT_BOT, *chain(*casts.values())}:
            self.files.pop(name).unlink()
        write_atomically(self.folder / RULESET_FILE, self.ruleset.to_toml())
        manifest = Manifest(
            version=2,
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

    def _store(self, name: str, weights: Mapping[str, Array], info: BotInfo) -> NeuralBot:
        write_tensors(self._file(name), {key: each.astype(np.float16) for key, each in weights.items()}, info)
        return self._stored(name)

    def _stored(self, name: str) -> NeuralBot:
        return NeuralBot(name, *read_bot(self._file(name), self.game), 0)
