"""Long work that goes on after a kill. Its folder keeps its settings, its finished jobs and its first bots."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel

from commonground.agents.bot import Bot, ByRole
from commonground.agents.botfile import SUFFIX, read_bot, save_bot
from commonground.agents.loading import BotSource, bot_names, load_bot
from commonground.agents.neural import NeuralBot
from commonground.agents.search import SearchBot
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import PathLike, write_atomically
from commonground.envs.core.game import Game
from commonground.evaluation.core.panels import policies_in
from commonground.outputs import Output, runs_in

STATE_FILE = "state.json"


class RunState(BaseModel):
    format: str
    version: Literal[1, 2] = 2  # 1 kept no bots.
    settings: dict[str, Any] = {}
    panel: list[str] = []  # The members' names.
    kept: list[str] = []  # The names of the trained bots in bots/, in order.


State = TypeVar("State", bound=RunState)


class StoredRun(Generic[State]):
    """With no folder, it keeps its jobs in memory only."""

    def __init__(self, kind: type[State], out: PathLike | None, verb: str, overwrite: bool) -> None:
        self.path = None if out is None else Path(out)
        stored = None if self.path is None or overwrite else _read(kind, self.path, verb)
        self.output = Output(out, verb, overwrite, resume=stored is not None)
        self.state = stored or kind.model_validate({})

    def setting(self, key: str, given: Any, default: Any = None) -> Any:
        """What is left out is as the run began, whatever the default has become."""
        return self.state.settings.get(key, default) if given is None else given

    def check(self, game: Game, settings: Mapping[str, Any]) -> None:
        """Refuse to go on with other settings than the stored ones."""
        stored = dict(self.state.settings)
        if stored.get("game") == game.name:  # An option that is newer than the run has its default.
            stored["options"] = validated(game.options, stored.get("options"), STATE_FILE).model_dump()
        for key, value in settings.items() if stored else ():
            self.check_setting(key, stored.get(key), value)

    def check_setting(self, key: str, stored: Any, given: Any) -> None:
        if stored != (given := json.loads(json.dumps(given))):
            raise InputError(
                f"{self.path} holds a run with other settings: {key} was {stored!r:.200}, and "
                f"is now {given!r:.200}. Give the same settings, another folder, or --overwrite."
            )

    def begin(self, settings: Mapping[str, Any], panel: Sequence[str], bots: Sequence[BotSource]) -> None:
        """Store the settings and a copy of each trained bot, unless the folder has them."""
        state = self.state
        if state.panel:
            return
        policies = [policy for bot in bots for policy in policies_in(bot) if policy.info]
        state.settings = state.settings or json.loads(json.dumps(settings))
        state.version, state.panel, state.kept = 2, list(panel), [policy.name for policy in policies]
        if self.path is not None:
            with nullcontext(self.path) if self.output.going_on else self.output.drafting() as folder:
                for place, policy in enumerate(policies):
                    assert policy.info is not None
                    save_bot(_copy(folder, place), policy.network, policy.info)
                write_atomically(folder / STATE_FILE, state.model_dump_json())

    def load(self, game: Game, source: BotSource) -> Bot:
        """Copies stand in for our own bots, which change between releases, and for files that are gone."""
        try:
            return self._as_it_began(load_bot(game, source, 0))
        except InputError:
            if isinstance(source, str | os.PathLike) and os.fspath(source) in self.state.kept:
                return self._kept(game, os.fspath(source))
            raise

    def save(self) -> None:
        if self.path is not None:
            write_atomically(self.path / STATE_FILE, self.state.model_dump_json())

    def _as_it_began(self, bot: Bot) -> Bot:
        if isinstance(bot, ByRole):
            return ByRole(bot.game, bot.name, list(map(self._as_it_began, bot.bots)), 0)
        if isinstance(bot, SearchBot):
            (policy,) = policies_in(self._as_it_began(bot.policy))
            return SearchBot(bot.name, policy, bot.simulations, 0)
        is_ours = bot.name in self.state.kept and bot.name in bot_names(bot.game)
        return self._kept(bot.game, bot.name) if is_ours else bot

    def _kept(self, game: Game, name: str) -> NeuralBot:
        assert self.path is not None
        return NeuralBot(name, *read_bot(_copy(self.path, self.state.kept.index(name)), game), 0)


def _copy(folder: Path, place: int) -> Path:
    return folder / "bots" / f"start_{place + 1}{SUFFIX}"


def _read(kind: type[State], folder: Path, verb: str) -> State | None:
    """None also where another verb's run is there, which `Output` then names."""
    runs, path = runs_in(folder), folder / STATE_FILE
    if not path.is_file() or (runs and verb not in runs):
        return None
    try:
        state = validated(kind, json.loads(path.read_bytes()), str(path))
        if not runs:
            raise InputError(f"It is not the state of `{verb}`.")
        return state
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot resume from {path}; --overwrite starts again. {error}") from None
