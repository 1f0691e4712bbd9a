"""Finished jobs, kept in a run's folder with its settings and its first bots, so that it can go on."""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError, model_validator

from commonground.agents.bot import Bot, ByRole
from commonground.agents.botfile import SUFFIX, read_bot, read_tensors, save_bot, write_tensors
from commonground.agents.loading import BotSource, bot_names, load_bot
from commonground.agents.match import Measured
from commonground.agents.neural import NeuralBot
from commonground.agents.search import SearchBot
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import PathLike, write_atomically
from commonground.envs.core.game import Game
from commonground.evaluation.core.panels import policies_in
from commonground.evaluation.report.files import plain_json
from commonground.outputs import Output, runs_in

STATE_FILE = "state.json"
UNFINISHED = ".unfinished"  # What is needed only until the report is written.
_LASTING = ("study", "sweep", "tune", "fix")  # These keep their state, and so can report again.
Value = TypeVar("Value")


class State(BaseModel):
    format: Literal["commonground-lab"]
    version: Literal[1] = 1
    verb: str
    settings: dict[str, Any] = {}
    panel: list[str] = []  # The members' names.
    kept: list[str] = []  # The names of the trained bots in bots/, in order.
    results: dict[str, Any] = {}  # By job. A bot is in a file of the job's name.
    failed_games: int = 0  # In those results.
    models: dict[str, Any] = {}  # How their language models were asked.

    @model_validator(mode="before")
    @classmethod
    def _of_any_format(cls, stored: Any) -> Any:
        now = {"format": "commonground-lab", "version": 1}
        match stored:
            case {"format": "commonground-study-state", "version": 1 | 2}:
                results = dict.fromkeys(stored.get("trained", ())) | stored.get("attempts", {})
                return stored | now | {"verb": "study", "results": results}
            case {"format": "commonground-study", "version": 1 | 2, "settings": {"study": verb, **settings}}:
                return stored | now | {"verb": verb, "settings": settings, "results": stored.get("cells", {})}
        return stored


class _Games(BaseModel):
    format: Literal["commonground-games"] = "commonground-games"
    version: Literal[1] = 1


class JobCache:
    """With no folder, it keeps only JSON, in memory."""

    def __init__(self, verb: str, game: Game, out: PathLike | None, overwrite: bool) -> None:
        self.game, self.path, self._lasts = game, None if out is None else Path(out), verb in _LASTING
        stored = None if self.path is None or overwrite else self._read(self.path, verb)
        self.output = Output(out, verb, overwrite, resume=self._lasts and stored is not None)
        self.state = stored or State(format="commonground-lab", verb=verb)
        self._is_begun = stored is not None

    # Settings

    def setting(self, key: str, given: Any, default: Any = None) -> Any:
        """What is left out is as the run began, whatever the default has become."""
        return self.state.settings.get(key, default) if given is None else given

    def check(self, settings: Mapping[str, Any]) -> None:
        """Refuse to go on with other settings than the stored ones."""
        stored = dict(self.state.settings)
        if stored.get("game") == self.game.name:  # An option that is newer than the run has its default.
            stored["options"] = validated(self.game.options, stored.get("options"), STATE_FILE).model_dump()
        for key, value in settings.items() if stored else ():
            self.check_setting(key, stored.get(key), value)

    def check_setting(self, key: str, stored: Any, given: Any) -> None:
        if stored != (given := plain_json(given)):
            raise InputError(
                f"{self.path} holds a run with other settings: {key} was {stored!r:.200}, and "
                f"is now {given!r:.200}. Give the same settings, another folder, or --overwrite."
            )

    def begin(self, settings: Mapping[str, Any], panel: Sequence[str], bots: Sequence[BotSource]) -> None:
        """Store the settings and a copy of each trained bot, unless the folder has them."""
        state = self.state
        if state.panel:
            return
        policies = list({id(each): each for bot in bots for each in policies_in(bot) if each.info}.values())
        state.settings = state.settings or plain_json(settings)
        state.panel, state.kept = list(panel), [policy.name for policy in policies]
        if self.path is None:
            return
        self._is_begun, is_new = True, self._lasts and not self.output.going_on
        self.clear_unfinished()
        with self.output.drafting() if is_new else nullcontext(self._home) as folder:
            for place, policy in enumerate(policies):
                assert policy.info is not None
                save_bot(_copy(folder, place), policy.network, policy.info)
            write_atomically(folder / STATE_FILE, state.model_dump_json())

    def reported(self, part: str, key: str) -> Any:
        """A fact that only the run's last report holds, or None."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            return json.loads((self._home / "report.json").read_bytes())[part][key]

    # Jobs

    def __contains__(self, key: str) -> bool:
        return key in self.state.results or (self.path is not None and self._passing_file(key).exists())

    def get(self, key: str, kind: type[Value]) -> Value:
        found: Any
        if kind is Measured:
            found = Measured(read_tensors(self._passing_file(key), "games")[0], [])
        elif kind is NeuralBot:
            file = self._home / f"{key}{SUFFIX}" if key in self.state.results else self._passing_file(key)
            found = NeuralBot(key, *read_bot(file, self.game), 0, path=file)
        else:
            try:
                found = TypeAdapter(kind).validate_python(self.state.results[key])
            except ValidationError:
                damage = f"{STATE_FILE} in {self.path} is damaged at {key:.80}; --overwrite starts again."
                raise InputError(damage) from None
        value: Value = found
        return value

    def put(self, key: str, value: Any, is_passing: bool = False) -> Any:
        """Returns it as `get` will. Games in which a bot failed are not kept: its author may mend it.

        Games, and a bot that `is_passing`, are kept only until the report is written.
        """
        if isinstance(value, Measured):
            if self.path is not None and not (value.failed_games or value.refusal):
                write_tensors(self._passing_file(key), value.columns, _Games())
            return value
        if isinstance(value, NeuralBot) and value.info is not None:
            if self.path is None or value.network.factory:  # Reading it back would run a user's code.
                return NeuralBot(key, value.network, value.info, 0)
            file = self._passing_file(key) if is_passing else self._home / f"{key}{SUFFIX}"
            save_bot(file, value.network, value.info)
            if is_passing:
                return self.get(key, NeuralBot)
        self.state.results[key] = None if isinstance(value, NeuralBot) else plain_json(value)
        if self.path is not None:
            write_atomically(self._home / STATE_FILE, self.state.model_dump_json())
        return self.get(key, NeuralBot) if isinstance(value, NeuralBot) else value

    def clear_unfinished(self) -> None:
        if self.path is not None and self._is_begun:
            shutil.rmtree(self.path / UNFINISHED, ignore_errors=True)

    # Bots

    def as_it_began(self, source: BotSource) -> BotSource:
        """Copies stand in for our own bots, which change between releases, and for files that are gone."""
        if not self.state.kept:
            return source
        try:
            bot = self._with_copies(load_bot(self.game, source, 0))
        except InputError:
            if isinstance(source, str | os.PathLike) and os.fspath(source) in self.state.kept:
                return self._kept(os.fspath(source))
            raise
        return bot if policies_in(bot) else source

    def _with_copies(self, bot: Bot) -> Bot:
        if isinstance(bot, ByRole):
            return ByRole(bot.game, bot.name, list(map(self._with_copies, bot.bots)), 0)
        if isinstance(bot, SearchBot):
            (policy,) = policies_in(self._with_copies(bot.policy))
            return SearchBot(bot.name, policy, bot.simulations, 0)
        return self._kept(bot.name) if bot.name in self.state.kept and bot.name in bot_names(bot.game) else bot

    def _kept(self, name: str) -> NeuralBot:
        return NeuralBot(name, *read_bot(_copy(self._home, self.state.kept.index(name)), self.game), 0)

    @property
    def _home(self) -> Path:
        assert self.path is not None
        return self.path if self._lasts else self.path / UNFINISHED

    def _passing_file(self, key: str) -> Path:
        assert self.path is not None
        return self.path / UNFINISHED / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}{SUFFIX}"

    def _read(self, folder: Path, verb: str) -> State | None:
        """None also where another verb's finished or lasting run is there, which `Output` then names."""
        runs, path = runs_in(folder), folder / STATE_FILE
        if is_passing := not (self._lasts and path.is_file()):
            path = folder / UNFINISHED / STATE_FILE
        if not path.is_file() or (runs and verb not in runs):
            return None
        try:
            state = validated(State, json.loads(path.read_bytes()), str(path))
            if is_passing and not (state.results or any(path.parent.glob(f"*{SUFFIX}"))):
                return None  # It finished no job.
            if state.verb != verb:
                raise InputError(f"It is of an unfinished `{state.verb}`.")
            return state
        except (OSError, ValueError, TypeError, RecursionError) as error:
            raise InputError(f"Cannot resume from {path}; --overwrite starts again. {error}") from None


def _copy(folder: Path, place: int) -> Path:
    return folder / "bots" / f"start_{place + 1}{SUFFIX}"
