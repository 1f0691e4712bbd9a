"""Flags that verbs share. A game's options become flags without being listed again."""

import inspect
import tomllib
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from commonground.cli.app import notice, stdout_reserved_for_json
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_dotted
from commonground.envs.core.game import Game, Table, option_flag
from commonground.envs.core.ruleset import Ruleset
from commonground.envs.registry import all_games, find_game

_BOT = "a built-in name, a bot file, a training folder, module:Class, exec:COMMAND or llm:MODEL"

GameName = Annotated[str, typer.Argument(metavar="GAME", help=" or ".join(game.name for game in all_games()))]
RulesetFile = Annotated[
    Path | None,
    typer.Option("--ruleset", help="A TOML file, workbook or CSV folder of rule values, lean or balanced."),
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one rule value; may be repeated.")
]
Seed = Annotated[int | None, typer.Option(help="Makes the run repeatable. Without it, one is drawn and named.")]
Resume = Annotated[
    bool, typer.Option("--resume/--overwrite", help="Go on with the work in --out, or replace it.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what --out holds.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document instead.")]
GameCount = Annotated[int, typer.Option("--games", help="Games to play for each figure.")]
Bots = Annotated[str, typer.Option(help=f"The bot in every seat: {_BOT}.")]
Panel = Annotated[
    str, typer.Option(help=f"`panel`, one bot, or your own panel with commas between. A bot is {_BOT}.")
]
CitizenBot = Annotated[str | None, typer.Option("--citizens", help="Another bot for the Citizens.")]
BaronBot = Annotated[str | None, typer.Option("--baron", help="Another bot for the Baron.")]


@dataclass(frozen=True)
class Request:
    """The game as asked for on the command line."""

    game: Game
    options: dict[str, Any]  # Only those that were given.
    ruleset: Ruleset
    ruleset_given: bool

    def table(self, **defaults: Any) -> Table:
        return self.game.table(self.ruleset, **(defaults | self.options))


def seed_or_drawn(seed: int | None) -> int:
    chosen = checked_seed(seed)
    if seed is None:
        notice(f"Using --seed {chosen}.")
    return chosen


def parse_settings(settings: list[str] | None, flag: str = "--set") -> dict[str, Any]:
    """["a.b=3"] is {"a.b": 3}. Values are written as in TOML, but a lone word needs no quotes."""
    values = {}
    for setting in settings or []:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"{flag} takes KEY=VALUE, not {setting!r}.")
        try:
            values[key.strip()] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            values[key.strip()] = text.strip()
    return values


def load_ruleset(
    game: Game, file: Path | None, settings: list[str] | None, players: int | None = None
) -> Ruleset:
    """With `players`, the settings are of the values in play at that table size."""
    ruleset, values = game.ruleset.load(file), parse_settings(settings)
    if not values:
        return ruleset
    if players is not None:
        return game.table(ruleset, players=players).ruleset.with_values(values)
    keys = list(map(plain_dotted, values))
    in_play = (ruleset.at(size).key_in_play(key) for key in keys for size in game.seat_counts)
    if kept := [key for key in in_play if key not in keys]:
        notice(f"Some table sizes keep their own values, whatever --set says: {', '.join(kept)}.")
    return ruleset.with_values(values)


def with_game_flags(verb: Callable[..., None]) -> Callable[..., None]:
    """Replaces a verb's first parameter, a Request, with GAME, --ruleset, --set and every game's options.

    A verb that has `settings` of its own is left to apply them.
    """
    option_flags, own = _option_flags(), list(inspect.signature(verb).parameters.values())[1:]
    applies_settings = "settings" not in inspect.signature(verb).parameters

    @wraps(verb)
    def command(game: str, ruleset: Path | None, **flags: Any) -> None:
        chosen, settings = find_game(game), flags.pop("settings") if applies_settings else None
        given = {name.removeprefix("option_"): flags.pop(name) for name in option_flags}
        options = {name: value for name, value in given.items() if value is not None}
        for name in options.keys() - chosen.options.model_fields.keys():
            raise InputError(f"{chosen.name} has no option {option_flag(name)}.")
        rules = load_ruleset(chosen, ruleset, settings, options.get("players"))
        request = Request(chosen, options, rules, ruleset is not None or bool(settings))
        request.table()  # Bad options are refused before any work.
        with stdout_reserved_for_json() if flags.get("as_json") else nullcontext():
            verb(request, **flags)

    shared = {"ruleset": RulesetFile, **({"settings": Settings} if applies_settings else {}), **option_flags}
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [
        inspect.Parameter("game", keyword, annotation=GameName),
        *(parameter.replace(kind=keyword) for parameter in own),
        *(inspect.Parameter(name, keyword, default=None, annotation=hint) for name, hint in shared.items()),
    ]
    return taking(command, parameters)


def taking(command: Callable[..., None], parameters: list[inspect.Parameter]) -> Callable[..., None]:
    """Typer reads a command's flags from both its signature and its annotations."""
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _option_flags() -> dict[str, Any]:
    games = all_games()
    flags: dict[str, Any] = {}
    for game in games:
        for name, option in game.options.model_fields.items():
            kinds = (option.annotation, *get_args(option.annotation))
            kind: Any = next((kind for kind in (bool, int, float) if kind in kinds), str)
            flag = option_flag(name)
            if kind is bool:
                flag += "/--no-" + flag.removeprefix("--")
            owners = [each.name for each in games if name in each.options.model_fields]
            scope = "" if len(owners) == len(games) else f"({', '.join(owners)}) "
            described = typer.Option(flag, help=f"{scope}{option.description}", show_default=False)
            flags.setdefault(f"option_{name}", Annotated[kind | None, described])
    return flags
