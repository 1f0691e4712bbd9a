"""The games, by name: ours, and those that other packages install. Each is imported when first asked for."""

import copyreg
import warnings
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name

from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game

ENTRY_POINTS = "commonground.games"
GAME_PACKAGES = ("common_ground", "tragedy")  # Ours. Each has a `<name>_v0` module too.
_OURS = {package: f"commonground.envs.{package}.description:GAME" for package in GAME_PACKAGES}


def find_game(name: str | Game) -> Game:
    """One of our games, or an installed one.

    Args:
        name: Such as "common-ground", "common_ground" or "common_ground_v0". A Game is returned as it is.
    """
    if isinstance(name, Game):
        return name
    package = plain_name(str(name)).removesuffix("_v0")
    reference = _OURS.get(package) or _installed().get(package)
    if reference is None:
        known = ", ".join(each.replace("_", "-") for each in _OURS | _installed())
        raise InputError(f"There is no game {name!r:.60}. The games are {known}.")
    return _loaded(package, reference)


def all_games() -> list[Game]:
    """Ours first. An installed game that cannot be loaded is left out, with a warning."""
    games = []
    for package in _OURS | _installed():
        try:
            games.append(find_game(package))
        except InputError as error:
            warnings.warn(str(error), stacklevel=1)
    return games


@cache
def _installed() -> dict[str, str]:
    return dict(sorted((plain_name(point.name), point.value) for point in entry_points(group=ENTRY_POINTS)))


@cache
def _loaded(package: str, reference: str) -> Game:
    try:
        game = resolve_name(reference)
    except Exception as error:
        if package in _OURS:
            raise
        raise InputError(f"The game {package} cannot be loaded from {reference}: {error!r}") from error
    if not isinstance(game, Game) or game.package != package:
        raise InputError(f"The entry point {package} must name a Game of that name, and {reference} is not.")
    return game


copyreg.pickle(Game, lambda game: (find_game, (game.name,)))  # A worker has the game; it needs the name.
