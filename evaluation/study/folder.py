"""A study's folder: each seed's bot and each exploiter's result are stored as they finish."""

import json
import shutil
import warnings
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from itertools import chain, repeat
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from commonground.agents.bot import Bot
from commonground.agents.botfile import SUFFIX, read_bot, save_bot
from commonground.agents.loading import load_bot, panel_names
from commonground.agents.neural import NeuralBot
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game, Table
from commonground.evaluation.core.panels import weights_hash
from commonground.evaluation.core.resuming import STATE_FILE, RunState, StoredRun
from commonground.evaluation.strength.exploiters import SCRATCH, Attempt


class State(RunState):
    """Its `panel` names each seed's start."""

    format: Literal["commonground-study-state"] = "commonground-study-state"
    trained: list[str] = Field(default_factory=list)
    attempts: dict[str, dict[str, Any]] = Field(default_factory=dict)  # By seed, role and start.


class StudyFolder(StoredRun[State]):
    def __init__(self, out: PathLike | None, overwrite: bool) -> None:
        super().__init__(State, out, "study", overwrite)
        self._starts: dict[str, Bot] = {}

    def open(self, table: Table, settings: Mapping[str, Any]) -> dict[str, str]:
        """Begin, or go on. It gives each seed's start, by the seed's name."""
        starts = {
            f"seed_{number}": name for number, name in enumerate(self.state.panel or settings["starts"], 1)
        }
        if not self.state.panel:
            with suppress(InputError) if self.state.settings else nullcontext():
                self._starts = {name: load_bot(table.game, name) for name in starts.values() if name != SCRATCH}
            weights = weights_hash(list(self._starts.values()))
            if self.state.settings.get("weights", weights) != weights:
                starts = self._with_todays_panel(table, starts)
            self.begin({**settings, "weights": weights}, list(starts.values()), list(self._starts.values()))
        return starts

    def _with_todays_panel(self, table: Table, starts: Mapping[str, str]) -> dict[str, str]:
        """Version 1 kept no bots. Seeds are independent, so one that has not begun may start from another."""
        self._starts, renewed = {}, dict(starts)
        for seed, today in zip(
            starts, chain(panel_names(table.game, table.ruleset), repeat(SCRATCH)), strict=False
        ):
            if starts[seed] == SCRATCH or seed in self.state.trained or self.has_checkpoint(seed):
                continue
            renewed[seed] = today if today == SCRATCH else f"{today} of a later release"
            if today != SCRATCH:
                self._starts[renewed[seed]] = bot = load_bot(table.game, today)
                bot.name = renewed[seed]
            warnings.warn(
                f"{seed} had not begun, and its {starts[seed]} is gone, so it starts from {renewed[seed]}.",
                stacklevel=2,
            )
        return renewed

    def start(self, game: Game, name: str) -> Bot | None:
        if name != SCRATCH and name not in self._starts and name not in self.state.kept:
            raise InputError(
                f"{name} is gone, so its seed can only go on from its checkpoint. Leave out --scheduler."
            )
        return None if name == SCRATCH else self._starts.get(name) or self.load(game, name)

    def has_checkpoint(self, name: str) -> bool:
        folder = self.checkpoints(name)
        return folder is not None and (folder / f"checkpoint{SUFFIX}").exists()

    def checkpoints(self, name: str) -> Path | None:
        return None if self.path is None else (self.path / f"{name}.training").absolute()

    def bot(self, game: Game, name: str) -> NeuralBot | None:
        if self.path is None or name not in self.state.trained:
            return None
        file = self.path / f"{name}{SUFFIX}"
        return NeuralBot(name, *read_bot(file, game), 0, path=file)

    def keep_bot(self, name: str, bot: NeuralBot) -> NeuralBot:
        assert bot.info is not None
        if self.path is not None:
            save_bot(self.path / f"{name}{SUFFIX}", bot.network, bot.info)
        self.state.trained.append(name)
        self.save()
        if folder := self.checkpoints(name):
            shutil.rmtree(folder, ignore_errors=True)
        return self.bot(bot.game, name) or NeuralBot(name, bot.network, bot.info, 0)

    def attempts(self, seed: str, role: str) -> list[Attempt]:
        key = f"{seed}, {role}, "
        try:
            return [Attempt.from_json(each) for own, each in self.state.attempts.items() if own.startswith(key)]
        except (KeyError, TypeError):
            raise InputError(
                f"{STATE_FILE} in {self.path} is damaged at {seed}; --overwrite starts again."
            ) from None

    def keep_attempt(self, key: str, attempt: Attempt) -> None:
        self.state.attempts[key] = json.loads(json.dumps(attempt))
        self.save()
