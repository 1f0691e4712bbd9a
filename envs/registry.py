"""The games, by name. Each is imported when first asked for."""

from importlib import import_module

from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game

# Each name is a subpackage whose `description` module holds GAME, beside a `<name>_v0` module.
GAME_PACKAGES = ("common_ground", "tragedy")


def find_game(name: str | Game) -> Game:
    """Takes "common-ground", "common_ground" or "common_ground_v0" alike."""
    if isinstance(name, Game):
        return name
    package = plain_name(str(name)).removesuffix("_v0")
    if package not in GAME_PACKAGES:
        known = ", ".join(each.replace("_", "-") for each in GAME_PACKAGES)
        raise InputError(f"There is no game {name!r:.60}. The games are {known}.")
    game: Game = import_module(f"commonground.envs.{package}.description").GAME
    return game


def all_games() -> list[Game]:
    return [find_game(package) for package in GAME_PACKAGES]
