"""A study's folder: each seed's bot and each exploiter's result are stored as they finish."""

import json
import shutil
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from commonground.agents.botfile import SUFFIX, read_bot, save_bot
from commonground.agents.neural import NeuralBot
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, write_atomically
from commonground.envs.core.game import Game
from commonground.evaluation.core.resuming import STATE_FILE, check_same, read_state
from commonground.evaluation.report import prepare_folder
from commonground.evaluation.strength.exploiters import Attempt


class State(BaseModel):
    format: Literal["commonground-study-state"] = "commonground-study-state"
    version: Literal[1] = 1
    settings: dict[str, Any] = {}
    trained: list[str] = []
    attempts: dict[str, dict[str, Any]] = {}  # By seed, role and start.


class StudyFolder:
    """With no path, it keeps nothing."""

    def __init__(self, out: PathLike | None, resume: bool) -> None:
        self.path = None if out is None else Path(out)
        self.state = read_state(State, self.path if resume else None) or State()

    def open(self, settings: dict[str, Any], names: list[str]) -> None:
        """Begin, or go on if the stored settings are the same."""
        settings = json.loads(json.dumps(settings))
        check_same(self.state.settings or settings, settings, self.path)
        if self.path is not None:
            prepare_folder(self.path)
            for name in () if self.state.settings else names:
                self._drop_checkpoints(name)
        self.state.settings = settings
        self._save()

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
        self._save()
        self._drop_checkpoints(name)
        return self.bot(bot.game, name) or NeuralBot(name, bot.network, bot.info, 0)

    def attempt(self, key: str) -> Attempt:
        try:
            return Attempt.from_json(self.state.attempts[key])
        except (KeyError, TypeError):
            raise InputError(
                f"{STATE_FILE} in {self.path} is damaged at {key}; --overwrite starts again."
            ) from None

    def keep_attempt(self, key: str, attempt: Attempt) -> None:
        self.state.attempts[key] = json.loads(json.dumps(attempt))
        self._save()

    def _drop_checkpoints(self, name: str) -> None:
        if folder := self.checkpoints(name):
            shutil.rmtree(folder, ignore_errors=True)

    def _save(self) -> None:
        if self.path is not None:
            write_atomically(self.path / STATE_FILE, self.state.model_dump_json())
