"""A frozen set of opponents, with its own ruleset and bot files, so that its scores never move."""

import hashlib
import json
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from commonground.agents.bot import Bot
from commonground.agents.botfile import SUFFIX, read_bot
from commonground.agents.loading import BotSource, bot_names
from commonground.agents.neural import NeuralBot
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import PathLike, plain_name, read_json, read_toml
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import Ruleset
from commonground.envs.registry import find_game
from commonground.evaluation.scoring.scenarios import Player

SETS = {name: Path(__file__).with_name("sets") / name for name in ("v1", "v2", "v3")}
STANDARD_SET = SETS["v3"]
MANIFEST_FILE, RULESET_FILE, REFERENCE_FILE = "manifest.json", "ruleset.toml", "reference.json"

Name = Annotated[str, Field(pattern=r"^[a-z0-9_]{1,40}$")]


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["commonground-opponents"] = "commonground-opponents"
    version: Literal[1, 2] = 1  # A set of version 1 rates Common Ground's bots by their wins.
    name: str
    game: str
    options: dict[str, Any]
    games: int  # For each pairing, in a standard run.
    seed: int
    ruleset_hash: str
    files: dict[Name, str]  # The SHA-256 of each trained bot.
    # Who takes each part, such as "barons", or which files make up a bot. Any other name is a scripted bot's.
    casts: dict[str, list[Name]]


class Opponents:
    """`Opponents("common-ground").bot("pillar")` is something that `load_bot` and `Lineup` take.

    Args:
        game: Its name.
        folder: "v3", which is the default, "v1", "v2", or the folder of a frozen set of your own.
    """

    def __init__(self, game: str | Game, folder: PathLike | None = None) -> None:
        self.game = find_game(game)
        self.benchmark = self.game.require("bluffing")
        named = Path(folder or STANDARD_SET)
        own = (named / self.game.package).is_dir()  # A folder of that name comes first.
        self.folder = (named if own else SETS.get(plain_name(str(named)), named)).absolute() / self.game.package
        manifest = self.folder / MANIFEST_FILE
        self.manifest = validated(Manifest, read_json(manifest), str(manifest))
        # Read whole and not laid over the default ruleset, which may change.
        rules = self.folder / RULESET_FILE
        self.ruleset: Ruleset = validated(self.game.ruleset, read_toml(rules), str(rules))
        if self.ruleset.fingerprint != self.manifest.ruleset_hash:
            raise _changed(rules)

    def cast(self, part: str) -> list[str]:
        """The names of the bots that take a part.

        Args:
            part: Such as "barons".
        """
        if not self.manifest.casts.get(part):
            raise InputError(f"{self.folder / MANIFEST_FILE}: casts.{part} is missing.")
        return self.manifest.casts[part]

    @property
    def host(self) -> str:
        """The name of its reference bot, which takes the other seats where only one opponent is met."""
        name: str = self.manifest.casts.get("host", [self.benchmark.arena_host])[0]
        return name

    def bot(self, source: BotSource) -> BotSource:
        """The set's own bot of that name, or else the first set's that has one. Any other comes back as it is.

        Args:
            source: A name in the set, or any bot.
        """
        if not isinstance(name := plain_name(source), str):
            return source
        if (own := self._own(name)) is not None or name in bot_names(self.game):
            return own or source
        shipped = (Opponents(self.game, each) for each in SETS.values() if (each / self.game.package).is_dir())
        return next(filter(None, (each._own(name) for each in shipped)), source)

    def _own(self, name: str) -> Bot | None:
        derived: Bot | None = self.benchmark.derived_bot(self, name)
        return derived or (self.trained(name) if name in self.manifest.files else None)

    def trained(self, name: str) -> NeuralBot:
        """One of the set's bot files, checked against its hash.

        Args:
            name: Without the suffix.
        """
        file = self.folder / f"{name}{SUFFIX}"
        bot = NeuralBot(name, *read_bot(file, self.game), 0)
        if sha256_of(file) != self.manifest.files.get(name):
            raise _changed(file)
        return bot

    def table(self, ruleset: Any = None, **options: Any) -> Table:
        """The set's own table.

        Args:
            ruleset: Another ruleset.
            **options: Other options.
        """
        return self.game.table(
            self.ruleset if ruleset is None else ruleset, **(self.manifest.options | options)
        )

    def is_variant(self, table: Table) -> bool:
        """The set's own ruleset keeps to the rulebook, however the default one has moved since.

        Args:
            table: The table to be played.
        """
        return table.ruleset.fingerprint != self.ruleset.fingerprint and bool(table.ruleset.is_variant())

    def reference(self) -> list[dict[str, Any]]:
        """The headline figures of the set's own bots, as measured by a standard run when it was built."""
        file = self.folder / REFERENCE_FILE
        return list(read_json(file)["rows"]) if file.exists() else []

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.manifest.model_dump(), sort_keys=True).encode()).hexdigest()[:12]


def players_of(frozen: Opponents) -> Callable[[str], Player]:
    """Gives the set's bots by name, and reads each file once."""
    return cache(lambda name: Player(name, frozen.bot(name), f"{name} of {frozen.fingerprint}"))


def sha256_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _changed(file: Path) -> InputError:
    return InputError(f"{file} is not the file that this set of opponents was frozen with.")
